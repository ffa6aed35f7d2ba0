//! Whole outputs: the exit status, stdout and stderr of each command, in each format.
//!
//! `INSTA_UPDATE=always cargo test --test e2e snapshots` rewrites `expected/`.

mod commands;
mod offsets;
mod release;

use crate::harness::{Project, Run};

const FORMATS: [&str; 3] = ["text", "json", "markdown"];

/// What depends on the clock or on chance, and what stands for it.
const FILTERS: [(&str, &str); 7] = [
    (r#""seconds": [0-9.]+"#, r#""seconds": 0"#),
    (r"(?m) in \d[0-9hms]*$", " in TIME"),
    (r"(?m)^((?:created|updated|replaced|deleted|adopted|ready|failed) +\S+)  +\d[0-9hms]*", "$1  TIME"),
    (r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", "MOMENT"),
    (r"TIME +", "TIME  "),
    (r"(?m)^(skipped +\S+)  +", "$1  "),
    (r"(?m)^[A-Za-z0-9+/]{43}=$", "KEY"),
];

/// Runs of one project, gathered into one snapshot.
#[derive(Default)]
struct Transcript(String);

impl Transcript {
    fn add(&mut self, run: &Run) {
        let is_progress = |line: &&str| {
            let word = line.split(' ').next().unwrap_or_default();
            ["created", "updated", "replaced", "deleted", "adopted", "ready", "failed", "skipped"].contains(&word)
        };
        // Steps end in any order, and how often one waits is a matter of timing.
        let lines = run.stderr.lines().filter(|line| !line.starts_with("waiting "));
        let (mut progress, others): (Vec<_>, Vec<_>) = lines.partition(is_progress);
        progress.sort_unstable();
        let stderr: String = others.iter().chain(&progress).map(|line| format!("{line}\n")).collect();
        let command = run.arguments.replace(" --traffic-log traffic.jsonl", "");
        let code = run.code.expect("it was not killed");
        self.0 += &format!("$ reconcile {command}\n--- exit {code}\n--- stdout\n{}--- stderr\n{stderr}\n", run.stdout);
    }

    fn run(&mut self, project: &Project, arguments: &str) {
        self.add(&project.run(arguments));
    }

    /// Each format runs on a copy, so that all start alike.
    fn in_each_format(&mut self, project: &Project, arguments: &str) {
        for format in FORMATS {
            self.run(&project.fork(), &format!("{arguments} -o {format}"));
        }
    }

    fn check(self, name: &str) {
        let mut settings = insta::Settings::clone_current();
        settings.set_filters(FILTERS.to_vec());
        settings.set_snapshot_path("expected");
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.bind(|| insta::assert_snapshot!(name, self.0));
    }
}
