//! The Terraform incidents that this product must end, replayed from the manual's scenarios.

use crate::harness::Project;
use crate::kinds::kafka::*;

const REPLAY: &str = "apply --yes --scenario scenario.yaml";

#[test]
fn a_connector_that_fails_and_heals_is_ridden_out() {
    let project = Project::copy_of("docs/scenarios/flapping-connector");
    let apply = project.run(REPLAY).succeeds().says("FAILED").says("Unauthorized; error code: 401");
    assert_eq!(apply.writes().len(), 1);
    assert_eq!(project.record("Connector/clicks@connect").unwrap()["status"], "ready");
    project.assert_converged();
}

#[test]
fn a_connector_that_outlasts_the_policy_stays_recorded_and_is_only_waited_for() {
    let project = Project::copy_of("docs/scenarios/flapping-connector");
    project.run(&format!("{REPLAY} --wait tolerate_failure_for=0s")).exits(1).says("it is FAILED");
    assert_eq!(project.record("Connector/clicks@connect").unwrap()["status"], "created");
    let again = project.run("apply --yes --prune --replace * --allow-data-loss * -o json").succeeds().changes_nothing();
    assert_eq!(again.actions(), ["wait Connector/clicks@connect"]);
    project.assert_converged();
}

#[test]
fn new_topics_that_answer_404_under_a_rate_limit_are_all_kept() {
    let project = Project::copy_of("docs/scenarios/lagging-topics");
    let apply = project.run(&format!("{REPLAY} --wait timeout=2h")).succeeds().says("not visible yet");
    assert!(apply.traffic.iter().any(|line| line["status"] == 429), "{apply}");
    assert_eq!(apply.writes().len(), 15);
    assert_eq!(project.records().iter().filter(|record| record["status"] == "ready").count(), 15);
    project.assert_converged();
}

#[test]
fn a_topic_that_never_shows_in_time_is_not_dropped_or_made_twice() {
    let project = project(&[TOPIC]);
    project.run_under("{ speed: 1, lag: 1h }", "apply --yes --wait timeout=50ms").exits(1).says("not visible yet");
    assert_eq!(project.run_under("speed: 1", "plan -o json").succeeds().actions(), ["wait KafkaTopic/orders@main"]);
    project.run_under("speed: 100000", "apply --yes --wait timeout=1m").exits(1).changes_nothing();
    assert_eq!(project.records().len(), 1);
}

#[test]
fn switching_to_the_standby_cluster_and_back_touches_only_the_new_one() {
    let project = Project::copy_of("docs/scenarios/cluster-switch");
    project.run("apply --yes --var cluster=a").succeeds();

    let switch = format!("{REPLAY} --var cluster=b --prune --allow-data-loss *");
    let to_standby = project.run(&switch).succeeds().says("orphan");
    assert_eq!(to_standby.writes(), ["POST /kafka/v3/clusters/lkc-b/topics"]);
    assert!(to_standby.requests().iter().all(|request| request.contains("lkc-b")));
    project.run(&switch).succeeds().changes_nothing();
    project.run("plan --detailed-exitcode --var cluster=b").succeeds();
    project.run("plan --detailed-exitcode --var cluster=a").succeeds();
    project.run("apply --yes --var cluster=a").succeeds().changes_nothing();
    assert_eq!(project.records().iter().map(|record| &record["scope"]).collect::<Vec<_>>(), ["lkc-a", "lkc-b"]);

    project.run("state show KafkaTopic/orders --var cluster=a").succeeds().says("lkc-a");
    project.run("state forget KafkaTopic/orders --var cluster=a --scope lkc-b").succeeds();
    assert_eq!(project.record("KafkaTopic/orders@main").unwrap()["scope"], "lkc-a");
}
