//! What counts as proof that a link or a mirror is ours, is gone, or was changed.

use serde_json::json;

use super::*;

const PRUNE: &str = "apply --yes --prune --allow-data-loss *";

/// Returns the new link's id.
fn remake_link(project: &Project) -> Value {
    project.by_hand("DELETE", &format!("{STANDBY}/links/recovery"), &Value::Null);
    let body = json!({ "source_cluster_id": "lkc-primary" });
    project.by_hand("POST", &format!("{STANDBY}/links?link_name=recovery"), &body);
    rows(project, "links")[0]["cluster_link_id"].clone()
}

fn as_release_0_1_0_recorded_it(project: &Project) {
    const STATE: &str = ".reconcile/sandbox/state.json";
    let mut state: Value = serde_json::from_str(&project.read(STATE)).unwrap();
    assert!(state["resources"][0]["id"].take().is_string());
    project.write(STATE, state.to_string());
}

#[test]
fn a_link_that_someone_remade_is_another_object() {
    let project = applied(&[LINKED]);
    let theirs = remake_link(&project);
    project.fork().run("destroy --yes").succeeds().says("another object").changes_nothing();
    assert_eq!(project.run("plan -o json").actions(), ["adopt ClusterLink/recovery@standby"]);
    project.run("adopt").succeeds();
    assert_eq!(project.records()[0]["id"], theirs);
}

#[test]
fn an_older_record_learns_the_id_and_never_deletes_another_link() {
    let project = applied(&[LINKED]);
    as_release_0_1_0_recorded_it(&project);
    project.apply().changes_nothing();
    as_release_0_1_0_recorded_it(&project);
    remake_link(&project);
    project.specs(CONNECTION);
    project.run(PRUNE).succeeds().changes_nothing();
}

#[test]
fn a_link_that_every_list_lacks_is_asked_for_by_name() {
    let project = applied(&[LINKED]);
    let unlisted = "faults: [{ method: GET, path: '*/links', status: 200, reply: { data: [] } }]";
    project.run_under(unlisted, "plan --detailed-exitcode").succeeds();
    project.run_under(unlisted, "destroy --yes");
    assert_eq!(project.records().len(), rows(&project, "links").len());
}

#[test]
fn a_link_stays_while_its_mirrors_cannot_be_listed() {
    let project = applied(&[LINKED, MIRROR]);
    project.run("state forget MirrorTopic/orders").succeeds();
    project.specs(CONNECTION);
    for (answer, code) in [
        ("status: 403", 3),
        ("status: 404", 3),
        ("status: 200, reply: {}", 3),
        ("status: 200, reply: { data: [], metadata: { next: more } }", 3),
        ("status: 200, reply: { data: [] }", 1),
    ] {
        let run = project.run_under(&format!("faults: [{{ path: '*/-/mirrors', {answer} }}]"), PRUNE).exits(code);
        assert!(!run.requests().iter().any(|request| request.starts_with("DELETE")), "{run}");
    }
}

#[test]
fn a_mirror_that_the_list_lacks_is_still_failed_over() {
    let project = applied(&[LINKED, MIRROR]);
    project.change("active", "failed_over");
    let unlisted = "faults: [{ path: '*/-/mirrors', status: 200, reply: { data: [] } }]";
    project.run_under(unlisted, "apply --yes").succeeds();
    assert_eq!(status(&project), "STOPPED");
}

#[test]
fn a_new_secret_is_sent_again_unless_the_server_took_it() {
    for answer in ["html: true", "reply: {}"] {
        let project = applied(&[LINKED]);
        project.change("$(secret.LINK_SECRET)", "$(secret.ROTATED)");
        let scenario = format!("faults: [{{ writes: true, times: 1, status: 200, {answer} }}]");
        let run = project.run_under(&scenario, "apply --yes").succeeds();
        assert_eq!(run.writes(), [format!("PUT {STANDBY}/links/recovery/configs:alter")]);
    }
}

#[test]
fn a_pause_has_worked_only_if_the_mirrors_own_row_says_so() {
    let project = applied(&[LINKED, MIRROR]);
    project.change("active", "paused");
    let answering =
        |rows: &str| format!("faults: [{{ writes: true, times: 1, status: 200, reply: {{ data: [{rows}] }} }}]");
    let without_code = answering("{ mirror_topic_name: orders, error_code: null, error_message: out of order }");
    project.run_under(&without_code, "apply --yes --wait timeout=1m").exits(1).says("pause failed: out of order");
    project.run_under(&answering(""), "apply --yes --wait timeout=5m").succeeds();
    assert_eq!(status(&project), "PAUSED");
}
