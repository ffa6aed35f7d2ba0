//! The history, and what a plan learns from it.

mod runs;
mod stale;
mod trouble;
mod undoing;

use std::process::Command;

use serde_json::Value;

use crate::harness::Project;

const FOLDER: &str = ".reconcile/sandbox/state.json.history";
const PRUNE: &str = "apply --yes --prune --allow-data-loss *";

#[track_caller]
pub fn git(project: &Project, arguments: &str) -> String {
    let mut command = Command::new("git");
    command.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(arguments.split_whitespace());
    let output = command.current_dir(project.path("")).env_clear().output().unwrap();
    assert!(output.status.success(), "git {arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// Commits the specs, and returns the commit.
#[track_caller]
fn commit(project: &Project) -> String {
    if !project.path(".git").exists() {
        git(project, "init --initial-branch main");
    }
    git(project, "add specs");
    git(project, &format!("commit --allow-empty --message {}", getrandom::u64().unwrap()));
    git(project, "rev-parse HEAD")
}

#[track_caller]
fn runs(project: &Project, arguments: &str) -> Vec<Value> {
    project.run(&format!("history -o json {arguments}")).succeeds().json()["runs"].as_array().unwrap().clone()
}

/// One line for each run: its command and result, and the action, name and result of each change.
pub fn outline(runs: &[Value]) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let change = |change: &Value| {
        let address = text(&change["address"]);
        format!("{} {} {}", text(&change["action"]), address.split(['/', '@']).nth(1).unwrap(), text(&change["result"]))
    };
    let line = |run: &Value| {
        let changes: Vec<_> = run["changes"].as_array().unwrap().iter().map(change).collect();
        format!("{} {}: {}", text(&run["command"]), text(&run["result"]), changes.join(", "))
    };
    runs.iter().map(line).collect()
}
