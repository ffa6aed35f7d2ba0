use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use super::{Run, Server};

/// Set by `.ci/run`: a folder that collects every traffic log, to hold against the vendors' contracts.
const KEEP_TRAFFIC_IN: &str = "RECONCILE_TEST_TRAFFIC";
const LARGEST_KEPT_LOG: usize = 2 << 20;

/// `RECONCILE_TEST_BINARY` points the tests at another build, such as an earlier release.
fn executable() -> PathBuf {
    std::env::var_os("RECONCILE_TEST_BINARY").map_or(env!("CARGO_BIN_EXE_reconcile").into(), PathBuf::from)
}

/// A working directory of its own, with a cleared environment.
pub struct Project {
    folder: TempDir,
    environment: RefCell<BTreeMap<String, String>>,
    /// Shares the folder's simulated world, and knows no scenario.
    console: OnceCell<Server>,
}

impl Project {
    pub fn empty() -> Self {
        Self { folder: TempDir::new().unwrap(), environment: RefCell::default(), console: OnceCell::new() }
    }

    /// With these documents as `specs/main.yaml`.
    pub fn with(specs: &str) -> Self {
        let project = Self::empty();
        project.specs(specs);
        project
    }

    /// With a copy of a folder of the repository, or of any absolute path.
    pub fn copy_of(folder: impl AsRef<Path>) -> Self {
        let project = Self::empty();
        project.import(folder, "");
        project
    }

    /// A copy with its own world and state.
    pub fn fork(&self) -> Self {
        let fork = Self::copy_of(self.folder.path());
        fork.environment.replace(self.environment.borrow().clone());
        fork
    }

    pub fn import(&self, folder: impl AsRef<Path>, to: &str) {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
        for entry in
            walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file())
        {
            self.write(Path::new(to).join(entry.path().strip_prefix(&root).unwrap()), fs::read(entry.path()).unwrap());
        }
    }

    pub fn path(&self, file: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(file)
    }

    pub fn write(&self, file: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn specs(&self, documents: &str) {
        self.write("specs/main.yaml", documents);
    }

    /// Edits `specs/main.yaml`.
    #[track_caller]
    pub fn change(&self, from: &str, to: &str) {
        let specs = self.read("specs/main.yaml");
        assert!(specs.contains(from), "no `{from}` in\n{specs}");
        self.specs(&specs.replace(from, to));
    }

    pub fn set_env(&self, name: &str, value: &str) {
        self.environment.borrow_mut().insert(name.to_owned(), value.to_owned());
    }

    /// The executable with these arguments, which are split at spaces, and without `--sandbox`.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(executable());
        command.args(arguments.split_whitespace()).current_dir(self.folder.path()).stdin(Stdio::null());
        command.env_clear();
        // Starting git, only to hear that there is no repository, would take a fifteenth of the tests' time.
        if !self.path(".git").exists() {
            command.env("PATH", "no-programs");
        }
        command.envs(self.environment.borrow().iter());
        command
    }

    /// Without `--sandbox`: every endpoint in the specs must be a loopback one.
    pub fn run_direct(&self, arguments: &str) -> Run {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        let run = Run {
            arguments: arguments.to_owned(),
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
            traffic: Vec::new(),
        };
        run.never_says("panicked")
    }

    pub fn run(&self, arguments: &str) -> Run {
        let run = self.run_direct(&format!("{arguments} --sandbox --traffic-log traffic.jsonl"));
        Run { traffic: self.take_traffic("traffic.jsonl"), ..run }
    }

    /// One run in the sandbox, under a scenario.
    pub fn run_under(&self, scenario: &str, arguments: &str) -> Run {
        self.write("scenario.yaml", scenario);
        self.run(&format!("{arguments} --scenario scenario.yaml"))
    }

    /// Reads and empties a traffic log.
    pub fn take_traffic(&self, file: &str) -> Vec<Value> {
        let log = fs::read_to_string(self.path(file)).unwrap_or_default();
        if log.is_empty() {
            return Vec::new();
        }
        self.write(file, "");
        // A kill can cut the last line short.
        let log = &log[..log.rfind('\n').map_or(0, |end| end + 1)];
        if let Some(folder) = std::env::var_os(KEEP_TRAFFIC_IN).filter(|_| (1..LARGEST_KEPT_LOG).contains(&log.len())) {
            fs::write(tempfile::Builder::new().suffix(".jsonl").tempfile_in(folder).unwrap().keep().unwrap().1, log)
                .unwrap();
        }
        log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn apply(&self) -> Run {
        self.run("apply --yes").succeeds()
    }

    #[track_caller]
    pub fn assert_converged(&self) {
        self.run("plan --detailed-exitcode").succeeds().changes_nothing();
    }

    /// The records in the sandbox's state file.
    pub fn records(&self) -> Vec<Value> {
        let Ok(text) = fs::read_to_string(self.path(".reconcile/sandbox/state.json")) else { return Vec::new() };
        serde_json::from_str::<Value>(&text).expect("the state parses")["resources"].as_array().unwrap().clone()
    }

    pub fn record(&self, address: &str) -> Option<Value> {
        self.records().into_iter().find(|record| record["address"] == address)
    }

    /// A sandbox for `run_direct`. It logs to `served.jsonl`.
    pub fn serve(&self, scenario: &str) -> Server {
        self.write("served.yaml", scenario);
        Server::start(self.command("sandbox serve --scenario served.yaml --traffic-log served.jsonl"))
    }

    /// A request by someone else to the simulated cloud.
    pub fn call(&self, method: &str, target: &str, body: &Value) -> (u16, Value) {
        self.console.get_or_init(|| Server::start(self.command("sandbox serve"))).call(method, target, body)
    }

    /// Such a request that must succeed.
    #[track_caller]
    pub fn by_hand(&self, method: &str, target: &str, body: &Value) -> Value {
        let (status, reply) = self.call(method, target, body);
        assert!(status < 300, "{method} {target}: {status} {reply}");
        reply
    }

    #[track_caller]
    pub fn get(&self, target: &str) -> Value {
        self.by_hand("GET", target, &Value::Null)
    }
}
