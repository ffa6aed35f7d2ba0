//! What the manual's pipelines do, as far as that can be run without their hosts.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use wildmatch::WildMatch;

use super::examples::yaml_blocks;
use crate::harness::Project;
use crate::shared_state::promises::{APPLY, assert_converged, fail_after_the_intents};
use crate::shared_state::team::{Backend, Team, recovery_files};

/// The one with this key at its top.
fn pipeline(key: &str) -> Value {
    let blocks = yaml_blocks(&Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/pull-requests.md"));
    blocks.iter().map(|block| serde_yaml::from_str::<Value>(block).unwrap()).find(|it| it.get(key).is_some()).unwrap()
}

fn step(job: &str, name: &str) -> Value {
    let workflow = pipeline("jobs");
    let mut steps = workflow["jobs"][job]["steps"].as_array().unwrap().iter();
    steps.find(|step| step["name"].as_str().is_some_and(|own| own.starts_with(name))).unwrap().clone()
}

#[test]
fn what_a_failed_apply_keeps_lets_a_new_checkout_recover() {
    let team = Team::new(Backend::ImitatedS3, "");
    let (failed, next) = (team.member("orders", 1), team.member("orders", 1));
    fail_after_the_intents(&team);
    failed.run_direct(&format!("{APPLY} --lock-lease 2s")).exits(1);
    team.store.mend();

    let file = format!(".reconcile/{}", recovery_files(&failed, ".reconcile")[0]);
    let (github, gitlab) = (&step("apply", "Keep")["with"], &pipeline("stages")["apply"]["artifacts"]);
    for kept in [&github["path"], &gitlab["paths"][0]] {
        assert!(WildMatch::new(kept.as_str().unwrap()).matches(&file), "{kept}");
    }
    assert_eq!(github["include-hidden-files"], true, "GitHub passes over a folder whose name begins with a dot");
    next.write(&file, failed.read(&file));
    next.run_direct(&format!("{APPLY} --lock-timeout 2m")).succeeds().says("Recovered 1 outcome");
    assert_converged(&next, 1);
}

#[test]
#[ignore = "needs jq: run tests/real/actionlint/run"]
fn the_comment_replaces_only_its_own_predecessor() {
    let (step, project) = (step("check", "Comment"), Project::empty());
    project.write("gh", "#!/bin/sh\ncase \"$*\" in *--method*) echo \"$@\" > sent ;; *) cat pages ;; esac\n");
    std::fs::set_permissions(project.path("gh"), PermissionsExt::from_mode(0o755)).unwrap();
    let [jq, others] = ["RECONCILE_TEST_JQ", "PATH"].map(|name| std::env::var(name).unwrap());
    let sent_beside = |pages: &[Value]| {
        project.write("plan.md", "No changes.\n");
        project.write("pages", pages.iter().map(Value::to_string).collect::<String>());
        let mut bash = Command::new("bash");
        bash.args(["-eo", "pipefail", "-c", step["run"].as_str().unwrap()]).current_dir(project.path("")).env_clear();
        bash.env("PATH", format!("{}:{jq}:{others}", project.path("").display()));
        bash.envs([("GITHUB_REPOSITORY", "a/b"), ("NUMBER", "7"), ("MARK", step["env"]["MARK"].as_str().unwrap())]);
        assert!(bash.status().unwrap().success());
        project.read("sent")
    };
    let comment = |id: u8, login: &str, body: &str| json!({ "id": id, "user": { "login": login }, "body": body });
    let coverage = |id| comment(id, "github-actions[bot]", "Coverage is up.");
    assert!(sent_beside(&[json!([coverage(1)])]).contains("POST repos/a/b/issues/7/comments"));
    let posted = project.read("plan.md");
    let second_page = json!([comment(2, "github-actions[bot]", &posted), comment(3, "ada", &posted), coverage(4)]);
    assert!(sent_beside(&[json!([coverage(1)]), second_page]).contains("PATCH repos/a/b/issues/comments/2 "));
}

/// A saved plan is refused once another apply has run, so nothing may come between a plan and its apply.
#[test]
fn a_plan_and_its_apply_share_one_turn() {
    let (github, gitlab) = (pipeline("jobs"), pipeline("stages"));
    assert!(github["concurrency"]["group"].is_string() && github["concurrency"]["cancel-in-progress"].is_null());
    let checkout = |job: &str| github["jobs"][job]["steps"][0]["with"]["ref"].as_str().unwrap();
    assert!(checkout("check").contains("github.ref") && checkout("apply").contains("needs.check.outputs.commit"));
    assert!(gitlab["apply"]["resource_group"].is_string() && !gitlab["apply"]["script"].to_string().contains("--plan"));
}
