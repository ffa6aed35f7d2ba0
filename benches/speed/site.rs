//! A working directory and the sandbox that is served from it.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf, absolute};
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
pub const LOG: &str = "traffic.jsonl";

#[derive(Clone, Copy, PartialEq)]
pub enum Scheme {
    Http,
    Https,
}

pub struct Site {
    pub url: String,
    /// reconcile's environment.
    pub secrets: Vec<(String, String)>,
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

    /// Copies a folder of the repository.
    pub fn import(&self, folder: &str) -> Outcome {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        for entry in walkdir::WalkDir::new(root.join(folder)) {
            let entry = entry?;
            let copy = self.folder.path().join(entry.path().strip_prefix(root)?);
            if entry.file_type().is_dir() {
                fs::create_dir_all(copy)?
            } else {
                fs::copy(entry.path(), copy).map(drop)?
            }
        }
        Ok(())
    }

    /// The medians of several commands, which take turns. Each comes with its name.
    pub fn compare(&self, options: &Options, commands: &[(&str, String)]) -> Outcome<Vec<(String, Sample)>> {
        let mut samples = vec![Vec::new(); commands.len()];
        for _ in 0..options.runs {
            for ((_, arguments), samples) in commands.iter().zip(&mut samples) {
                samples.push(self.run(arguments)?);
            }
        }
        Ok(commands.iter().zip(samples).map(|((name, _), all)| (name.to_string(), Sample::median(&all))).collect())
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
        let lines = self.traffic()?;
        let refused = lines.iter().filter(|line| line["status"] == 429).count();
        Ok(Sample { requests: lines.len() as f64, refused: refused as f64, ..sample })
    }

    /// The requests of the last run.
    pub fn traffic(&self) -> Outcome<Vec<Value>> {
        Ok(fs::read_to_string(self.path(LOG))?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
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
