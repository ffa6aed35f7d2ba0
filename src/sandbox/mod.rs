//! Simulated vendors on loopback. They share no wire type with the providers, so that a mistake
//! on one side cannot cancel one on the other.

mod azure;
mod cloud;
mod confluent;
mod exchange;
mod rancher;
mod scenario;
mod script;
mod server;
mod simulator;
mod tls;
mod traffic;
mod upload;
mod world;

use std::path::{Path, PathBuf};

use url::Url;

use self::cloud::Cloud;
use self::exchange::{Reply, Request};
use self::scenario::Scenario;
use self::simulator::Simulator;
use crate::yaml::Diagnostic;

const FOLDER: &str = ".reconcile/sandbox";

/// Answers a request if its route is the vendor's.
type Vendor = fn(&mut Cloud, &Request) -> Option<Reply>;

const VENDORS: &[Vendor] = &[confluent::handle, rancher::handle, azure::handle];

pub struct Options {
    pub scenario: Option<PathBuf>,
    pub traffic_log: Option<PathBuf>,
    pub port: u16,
    /// Serve https, and write the CA's certificate to this file.
    pub tls: Option<PathBuf>,
}

/// It serves until the process ends.
pub struct Sandbox {
    pub url: Url,
    pub speed: f64,
}

impl Sandbox {
    pub async fn start(options: &Options) -> Result<Self, Vec<Diagnostic>> {
        let scenario = options.scenario.as_deref().map(Scenario::load).transpose()?.unwrap_or_default();
        let speed = scenario.speed;
        let failed = |error: std::io::Error| vec![Diagnostic::general(format!("cannot start the sandbox: {error}"))];
        let simulator = Simulator::new(Path::new(FOLDER), scenario, options.traffic_log.as_deref()).map_err(failed)?;
        let tls = options.tls.as_deref().map(tls::acceptor).transpose().map_err(failed)?;
        Ok(Self { url: server::serve(simulator, options.port, tls).await.map_err(failed)?, speed })
    }
}

pub fn state_path(environment: Option<&str>) -> PathBuf {
    let escaped = |name| percent_encoding::utf8_percent_encode(name, percent_encoding::NON_ALPHANUMERIC);
    Path::new(FOLDER)
        .join(environment.map_or_else(|| "state.json".to_owned(), |name| format!("state.{}.json", escaped(name))))
}

pub fn reset() -> Result<(), Diagnostic> {
    match std::fs::remove_dir_all(FOLDER) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
            Err(Diagnostic::general(format!("cannot delete {FOLDER}: {error}")))
        }
        _ => Ok(()),
    }
}
