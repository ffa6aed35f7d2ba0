use serde_json::json;

use super::*;
use crate::harness::conformance::{Case, conformance};
use crate::harness::crash::{KILLS, LOST_REPLIES, at_every_write};

const ADDRESS: &str = "MirrorTopic/orders@standby";
const EVERY_FLAG: &str = "apply --yes --prune --replace MirrorTopic/* --allow-data-loss *";
const TOPIC: &str = "\nkind: KafkaTopic\nname: orders\nspec: { partitions: 6 }\n";

conformance!(
    conforms,
    Case {
        base: LINKED,
        document: MIRROR,
        address: "MirrorTopic/orders@standby",
        update: Some(("active", "paused")),
        drift: Some(|project| shift_by_hand(project, "resume")),
        reads: "*/mirrors",
        count: |project| rows(project, "topics").len(),
    }
);

fn shift_by_hand(project: &Project, verb: &str) {
    let names = json!({ "mirror_topic_names": ["orders"] });
    project.by_hand("POST", &format!("{STANDBY}/links/recovery/mirrors:{verb}"), &names);
    while status(project) == "PENDING_STOPPED" {}
}

#[test]
fn it_can_start_paused_and_is_resumed_only_when_the_spec_says() {
    let project = applied(&[LINKED, &MIRROR.replace("active", "paused")]);
    assert_eq!(status(&project), "PAUSED");
    project.change(", state: paused", "");
    project.apply().changes_nothing();
    project.change("link: recovery", "link: recovery, state: active");
    project.apply();
    assert_eq!(status(&project), "ACTIVE");
}

#[test]
fn promote_and_failover_are_shown_as_one_way_and_survive_kills_and_lost_replies() {
    for state in ["promoted", "failed_over"] {
        let project = applied(&[LINKED, MIRROR]);
        project.change("active", state);
        project.run("plan").succeeds().says("one-way").changes_nothing();
        at_every_write(&project, "apply --yes", &[&KILLS[..], &LOST_REPLIES].concat(), |project| {
            assert_eq!(status(project), "STOPPED");
            project.assert_converged();
        });
    }
}

#[test]
fn a_promotion_needs_the_source_and_a_failover_does_not() {
    let project = applied(&[LINKED, MIRROR]);
    project.change("active", "promoted");
    project.run_under(SOURCE_DOWN, "apply --yes").exits(1).says("use `state: failed_over`").changes_nothing();
    project.change("promoted", "failed_over");
    project.apply();
    assert_eq!(status(&project), "STOPPED");
}

#[test]
fn a_failover_ends_a_promotion_that_is_stuck() {
    let project = applied(&[LINKED, MIRROR]);
    project.change("active", "promoted");
    let stuck = "scripts: [{ resource: MirrorTopic/*, on: update, states: [{ state: PENDING_STOPPED }] }]";
    project.run_under(stuck, "apply --yes --wait timeout=10s").exits(1).says("PENDING_STOPPED");
    project.change("promoted", "failed_over");
    project.apply();
    assert_eq!(status(&project), "STOPPED");
}

#[test]
fn a_failure_inside_a_successful_reply_is_a_failure() {
    let project = applied(&[LINKED, MIRROR]);
    project.change("active", "paused");
    let scenario = "faults: [{ path: '*:pause', status: 200, reply: { data: [{ mirror_topic_name: orders, error_code: 403, error_message: not yours }] } }]";
    project.run_under(scenario, "apply --yes").exits(1).says("pause failed: not yours");
}

#[test]
fn one_that_someone_promoted_is_never_made_again_even_once_its_link_is_gone() {
    let project = applied(&[LINKED, MIRROR]);
    shift_by_hand(&project, "promote");
    project.run(EVERY_FLAG).succeeds().says("declare it as a KafkaTopic").changes_nothing();
    project.specs(&[CONNECTION, &MIRROR.replace("recovery", "another")].join("---"));
    assert_eq!(project.run(EVERY_FLAG).succeeds().writes(), [format!("DELETE {STANDBY}/links/recovery")]);
    project.run(EVERY_FLAG).succeeds().says("declare it as a KafkaTopic").changes_nothing();
}

#[test]
fn rewritten_as_a_topic_it_is_the_same_object() {
    let project = applied(&[LINKED, MIRROR]);
    shift_by_hand(&project, "failover");
    project.specs(&[LINKED, MIRROR, TOPIC].join("---"));
    project.run("validate").exits(1).says("are the same object");
    project.specs(&[LINKED, &TOPIC.replace('6', "8")].join("---"));
    assert_eq!(project.run(EVERY_FLAG).succeeds().writes(), [format!("PATCH {STANDBY}/topics/orders")]);
    assert!(project.record("MirrorTopic/orders@standby").is_none());
    assert!(project.record("KafkaTopic/orders@standby").is_some());
    project.assert_converged();
}

#[test]
fn a_topic_becomes_a_mirror_only_by_a_replace_that_accepts_the_loss() {
    let project = applied(&[LINKED, TOPIC]);
    project.specs(&[LINKED, MIRROR].join("---"));
    project.run("apply --yes").exits(1).says("cannot become a mirror").changes_nothing();
    project.run("apply --yes --replace *").exits(1).says("--allow-data-loss").changes_nothing();
    project.run(EVERY_FLAG).succeeds();
    assert_eq!(status(&project), "ACTIVE");
    project.assert_converged();
}

#[test]
fn a_plain_topic_under_the_name_of_an_interrupted_create_is_reported_and_kept() {
    let project = applied(&[LINKED]);
    project.specs(&[LINKED, MIRROR].join("---"));
    let kill = "faults: [{ method: POST, path: '*/mirrors', effect: kill, when: before }]";
    assert_eq!(project.run_under(kill, "apply --yes").code, None);
    project.by_hand("POST", &format!("{STANDBY}/topics"), &json!({ "topic_name": "orders" }));

    // Until the create has settled, the topic may be the first sign of the mirror.
    project.run_under("speed: 1", "plan").exits(3).says("another object has its name");
    let (state, sent_at) = (".reconcile/sandbox/state.json", &project.record(ADDRESS).unwrap()["sent_at"]);
    project.write(state, project.read(state).replace(sent_at.as_str().unwrap(), "2020-01-01T00:00:00Z"));
    project.run(EVERY_FLAG).exits(1).says("cannot become a mirror").says("`reconcile adopt` first").changes_nothing();

    let pruned = project.fork();
    pruned.specs(LINKED);
    pruned.run(EVERY_FLAG).succeeds().changes_nothing();
    assert!(pruned.record(ADDRESS).is_none());

    project.run("adopt").succeeds();
    project.run(EVERY_FLAG).succeeds();
    assert_eq!(status(&project), "ACTIVE");
    project.assert_converged();
}

#[test]
fn a_new_mirror_cannot_be_failed_over() {
    let project = Project::with(&[LINKED, &MIRROR.replace("active", "failed_over")].join("---"));
    project.run("apply --yes").exits(1).says("let it catch up first").changes_nothing();
}

#[test]
fn any_error_in_a_row_is_a_failure() {
    let project = applied(&[LINKED, MIRROR]);
    project.change("state: active", "state: paused");
    for (row, reason) in [
        ("error_code: null, error_message: the source is unreachable", "the source is unreachable"),
        ("error_code: 0, error_message: a change is already under way", "already under way"),
        ("error_code: 40002, error_message: null", "code 40002"),
    ] {
        let reply = format!("{{ data: [{{ mirror_topic_name: orders, {row} }}] }}");
        let scenario = format!("faults: [{{ path: '*pause', status: 200, reply: {reply} }}]");
        project.run_under(&scenario, "apply --yes --wait timeout=20s").exits(1).says(reason);
    }
}

#[test]
fn a_name_that_lacks_the_links_prefix_is_blocked_in_the_plan() {
    let project = Project::with(&format!("{LINKED}    cluster.link.prefix: west.\n---{MIRROR}"));
    project.run("apply --yes").exits(1).says("must be `west.orders`").changes_nothing();
    project.change("name: orders\nspec: {", "name: west.orders\nspec: { source_topic: orders,");
    project.apply();
}
