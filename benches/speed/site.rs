//! A working directory and the sandbox that is served from it.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::{PathBuf, absolute};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::measure::{self, Sample};
use crate::{Options, Outcome};

/// What is measured against.
pub const REALISTIC: &str = "speed: 1\nlatency: 50ms\n";
/// For making what a row then reads.
pub const INSTANT: &str = "speed: 100000\n";
pub const CA_FILE: &str = "ca.pem";
const LOG: &str = "traffic.jsonl";

#[derive(Clone, Copy, PartialEq)]
pub enum Scheme {
    Http,
    Https,
}

pub struct Site {
    pub url: String,
    /// reconcile's environment.
    pub secrets: Vec<(&'static str, &'static str)>,
    scheme: Scheme,
    binary: PathBuf,
    server: Option<Child>,
    folder: TempDir,
}

impl Site {
    pub fn serve(options: &Options, scheme: Scheme, scenario: &str) -> Outcome<Self> {
        // Not the system's temporary folder, which may be memory, where making the state durable is free.
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR"))?;
        let mut site = Self {
            url: String::new(),
            secrets: Vec::new(),
            scheme,
            binary: absolute(&options.binary)?,
            server: None,
            folder,
        };
        site.switch_to(scenario)?;
        Ok(site)
    }

    /// Serves the same world at the same address under another scenario.
    pub fn switch_to(&mut self, scenario: &str) -> Outcome {
        self.stop();
        self.write("scenario.yaml", &format!("log_bodies: false\n{scenario}"))?;
        let port = self.url.rsplit_once(':').map_or("0", |(_, port)| port);
        let mut command =
            self.reconcile(&format!("sandbox serve --port {port} --scenario scenario.yaml --traffic-log {LOG}"));
        if self.scheme == Scheme::Https {
            command.args(["--tls", CA_FILE]);
        }
        let server = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let server =
            self.server.insert(server.map_err(|error| format!("cannot run {}: {error}", self.binary.display()))?);
        let mut line = String::new();
        if BufReader::new(server.stdout.as_mut().ok_or("no stdout")?).read_line(&mut line)? == 0 {
            server.stderr.as_mut().ok_or("no stderr")?.read_to_string(&mut line)?;
            return Err(format!("the sandbox did not start: {line}").into());
        }
        self.url = line.trim().to_owned();
        Ok(())
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    pub fn write(&self, file: &str, content: &str) -> Outcome {
        let path = self.path(file);
        path.parent().map(fs::create_dir_all).transpose()?;
        Ok(fs::write(path, content)?)
    }

    fn reconcile(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.binary);
        command
            .args(arguments.split_whitespace())
            .current_dir(self.folder.path())
            .env_clear()
            .envs(self.secrets.clone());
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome<Sample> {
        self.counting(|| measure::run(&self.reconcile(arguments)))
    }

    /// Adds the requests that the sandbox saw meanwhile.
    pub fn counting(&self, work: impl FnOnce() -> Outcome<Sample>) -> Outcome<Sample> {
        self.write(LOG, "")?;
        let sample = work()?;
        let log = fs::read_to_string(self.path(LOG))?;
        let lines = log.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
        let refused = lines.iter().filter(|line| line["status"] == 429).count();
        Ok(Sample { requests: lines.len() as f64, refused: refused as f64, ..sample })
    }

    /// Whether a request of the current run has changed something.
    pub fn has_seen_a_write(&self) -> bool {
        fs::read_to_string(self.path(LOG)).is_ok_and(|log| log.contains("\"acted\":true"))
    }

    fn stop(&mut self) {
        if let Some(mut server) = self.server.take() {
            server.kill().ok();
            server.wait().ok();
        }
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.stop();
    }
}
