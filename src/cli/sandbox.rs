use std::path::PathBuf;

use clap::Subcommand;

use super::exit::{Exit, Failure};
use super::flags::Shared;
use super::signals::Signals;
use crate::report::Ui;
use crate::sandbox::{self, Options, Sandbox};

#[derive(Subcommand)]
pub enum Command {
    /// Serve the simulated cloud on loopback, and print its URL
    Serve {
        /// The port to listen on, or 0 for any free one
        #[arg(long, default_value_t = 0)]
        port: u16,
        /// Serve https under a new CA, and write its certificate to this file
        #[arg(long, value_name = "CA_FILE")]
        tls: Option<PathBuf>,
    },
    /// Delete the simulated cloud and its state
    Reset,
}

pub fn options(flags: &Shared) -> Options {
    Options { scenario: flags.scenario.clone(), traffic_log: flags.traffic_log.clone(), port: 0, tls: None }
}

pub async fn run(flags: &Shared, ui: &Ui, command: &Command) -> Result<Exit, Failure> {
    match command {
        Command::Serve { port, tls } => {
            let mut signals = Signals::listen()?;
            let sandbox = Sandbox::start(&Options { port: *port, tls: tls.clone(), ..options(flags) }).await?;
            ui.raw_result(sandbox.url.as_str().trim_end_matches('/'));
            ui.note(&format!(
                "Serving a simulated cloud, in which time runs {} times faster. Ctrl-C stops it.",
                sandbox.speed
            ));
            signals.next().await;
        }
        Command::Reset => {
            sandbox::reset()?;
            ui.note("The sandbox is empty.");
        }
    }
    Ok(Exit::Done)
}
