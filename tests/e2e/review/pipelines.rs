//! What the manual's pipelines do, as far as that can be run without their hosts.

use std::path::Path;

use serde_json::Value;
use wildmatch::WildMatch;

use super::examples::yaml_blocks;
use crate::shared_state::promises::{APPLY, assert_converged, fail_after_the_intents};
use crate::shared_state::team::{Backend, Team, recovery_files};

/// The last one with this key at its top.
pub fn pipeline(key: &str) -> Value {
    let blocks = yaml_blocks(&Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/pull-requests.md"));
    blocks.iter().map(|block| serde_yaml::from_str::<Value>(block).unwrap()).rfind(|it| it.get(key).is_some()).unwrap()
}

pub fn step(job: &str, name: &str) -> Value {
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

/// A saved plan is refused once another apply has run, so nothing may come between a plan and its apply.
#[test]
fn a_plan_and_its_apply_share_one_turn() {
    let (github, gitlab) = (pipeline("jobs"), pipeline("stages"));
    assert!(github["concurrency"]["group"].is_string() && github["concurrency"]["cancel-in-progress"].is_null());
    let checkout = |job: &str| github["jobs"][job]["steps"][0]["with"]["ref"].as_str().unwrap();
    assert!(checkout("check").contains("github.ref") && checkout("apply").contains("needs.check.outputs.commit"));
    assert!(gitlab["apply"]["resource_group"].is_string() && !gitlab["apply"]["script"].to_string().contains("--plan"));
}
