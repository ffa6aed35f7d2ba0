use serde_json::{Value, json};

use super::kafka::*;
use crate::harness::Run;
use crate::harness::conformance::{Case, conformance};

conformance!(
    conforms,
    Case {
        base: CONNECTIONS,
        document: TOPIC,
        address: "KafkaTopic/orders@main",
        update: Some(("3\n  config:\n    retention.ms: 14d", "6\n  config:\n    segment.ms: 1h")),
        drift: Some(|project| set_topic_config(project, "orders", "segment.ms", "700000")),
        reads: "*/topics*",
        count: |project| topics(project).len(),
    }
);

#[test]
fn a_plan_has_the_documented_json() {
    let project = applied(&[TOPIC]);
    set_topic_config(&project, "orders", "retention.ms", "1000");
    let plan = project.run("plan -o json").succeeds().json();
    let summary = json!({ "create": 0, "update": 1, "replace": 0, "delete": 0, "adopt": 0, "wait": 0, "orphan": 0, "unknown": 0, "blocked": 0, "unchanged": 0 });
    let field = json!({ "path": "config.retention.ms", "live": "1000", "desired": "1209600000", "drift": true });
    let change = json!({ "address": "KafkaTopic/orders@main", "action": "update", "scope": "lkc-a", "fields": [field], "reason": null });
    assert_eq!(
        plan,
        json!({ "format_version": 1, "summary": summary, "changes": [change], "warnings": [], "notes": [],
                "not_checked": [], "violations": [] })
    );
}

#[test]
fn a_removed_setting_is_reset_and_one_that_was_never_declared_is_left() {
    let project = applied(&[TOPIC]);
    set_topic_config(&project, "orders", "segment.ms", "700000");
    project.assert_converged();
    project.change("retention.ms: 14d", "");
    project.apply().says("- config.retention.ms: 1209600000 (14d)").says("risk: retention falls back");
    assert_eq!(topic_override(&project, "orders", "retention.ms"), None);
    assert_eq!(topic_override(&project, "orders", "segment.ms").as_deref(), Some("700000"));
    assert_eq!(topic_override(&project, "orders", "confluent.topic.type").as_deref(), Some("standard"));

    set_topic_config(&project, "orders", "retention.ms", "5000");
    project.assert_converged();
}

#[test]
fn another_spelling_of_a_value_plans_nothing() {
    let project = applied(&[TOPIC]);
    for spelling in ["1209600000", "'1209600000'", "336h", "+01209600000", "[14d]"] {
        project.specs(&specs(&[&TOPIC.replace("14d", spelling)]));
        project.assert_converged();
    }
}

#[test]
fn fewer_partitions_need_both_guards() {
    let project = applied(&[TOPIC]);
    project.change("partitions: 3", "partitions: 2");
    project.run("plan").exits(1).says("Kafka cannot remove any").says("--replace 'KafkaTopic/orders@main'");
    project.run("apply --yes --replace *").exits(1).says("--allow-data-loss").changes_nothing();
    project.run("apply --yes --allow-data-loss *").exits(1).changes_nothing();
    let replace =
        project.run_under("lag: 20s", "apply --yes --replace * --allow-data-loss KafkaTopic/orders").succeeds();
    assert_eq!(replace.writes(), [format!("DELETE {KAFKA}/topics/orders"), format!("POST {KAFKA}/topics")]);
    assert_eq!(project.get(&format!("{KAFKA}/topics/orders"))["partitions_count"], 2);
}

#[test]
fn a_replace_whose_create_would_be_refused_deletes_nothing() {
    let project = applied(&[TOPIC]);
    project.change("partitions: 3", "partitions: 3\n  replication_factor: 2");
    project
        .run("apply --yes --replace * --allow-data-loss *")
        .exits(1)
        .says("replication factor must be 3")
        .changes_nothing();
}

#[test]
fn what_the_server_would_refuse_fails_in_the_plan() {
    let misspelt = TOPIC.replace("retention.ms", "retension.ms");
    project(&[&misspelt]).run("plan").exits(1).says("Unknown topic config name: retension.ms");
    let existing = applied(&[TOPIC]);
    existing.change("retention.ms", "retension.ms");
    existing.run("apply --yes").exits(1).says("blocked").says("retension.ms cannot be found").changes_nothing();
}

#[test]
fn many_like_topics_share_a_few_validations() {
    let plan = project(&[&many_topics(200), TOPIC]).run("plan").succeeds();
    assert_eq!(validations(&plan), 3);
}

fn validations(run: &Run) -> usize {
    run.traffic.iter().filter(|line| line["request"]["validate_only"] == true).count()
}

fn blocked(plan: &Run) -> Vec<String> {
    let name = |action: &str| Some(action.strip_prefix("blocked KafkaTopic/")?.strip_suffix("@main")?.to_owned());
    plan.actions().iter().filter_map(|action| name(action)).collect()
}

#[test]
fn like_topics_each_have_their_own_verdict() {
    for (count, refused) in [(3, "t0000"), (3, "t0001"), (3, "t0002"), (2000, "t0000"), (2000, "t1999")] {
        let names = Vec::from_iter((0..count).map(|number| format!("t{number:04}"))).join(", ");
        let project = project(&[&many_topics(1).replace("t0", &names)]);
        let policy = format!("faults: [{{ method: POST, body: {refused}, status: 400, code: 40002 }}]");
        let plan = project.run_under(&policy, "plan -o json").exits(1);
        assert_eq!(blocked(&plan), [refused]);
        assert!(validations(&plan) <= 30);
    }
}

#[test]
fn what_is_wrong_with_all_like_topics_blocks_all() {
    let plan = project(&[&many_topics(200).replace("retention", "retension")]).run("plan -o json").exits(1);
    assert_eq!((blocked(&plan).len(), validations(&plan) <= 30), (200, true));
}

#[test]
fn a_name_that_collides_is_found_among_many_and_among_new_ones() {
    let project = project(&[&many_topics(200).replace("$(each.key)", "a_$(each.key)")]);
    project.by_hand("POST", &format!("{KAFKA}/topics"), &json!({ "topic_name": "a.t77" }));
    let plan = project.run("plan -o json").exits(1).never_says("not checked");
    assert_eq!((blocked(&plan), validations(&plan)), (vec!["a_t77".to_owned()], 3));

    project.specs(&specs(&[&many_topics(1).replace("t0", "b.c, b_c")]));
    assert_eq!(blocked(&project.run("plan -o json").exits(1)), ["b_c"]);
}

#[test]
fn one_change_to_like_topics_is_judged_by_the_settings_that_each_has() {
    let project = applied(&[&many_topics(30)]);
    set_topic_config(&project, "t17", "max.compaction.lag.ms", "21600000");
    project.change("retention.ms: 1d", "retention.ms: 1d, min.compaction.lag.ms: 1d");
    assert_eq!(blocked(&project.run("plan -o json").exits(1)), ["t17"]);
}

#[test]
fn a_reply_that_is_not_the_whole_document_is_unknown() {
    for (count, path, reply) in [
        (5, "*/topics", "{}"),
        (5, "*/topics", "{ kind: KafkaTopicList }"),
        (5, "*/topics", "{ data: [], metadata: { next: more } }"),
        (5, "*/configs", "{ data: [] }"),
        (1, "*/configs", "{}"),
        (1, "*/topics/t0", "{}"),
        (1, "*/topics/t0", "{ topic_name: other, partitions_count: 1, replication_factor: 3 }"),
    ] {
        let project = applied(&[&many_topics(count)]);
        let scenario = format!("faults: [{{ method: GET, path: '{path}', status: 200, reply: {reply} }}]");
        project.run_under(&scenario, "destroy --yes --allow-data-loss *").exits(3).changes_nothing();
        assert_eq!(project.records().len(), count);
    }
}

#[test]
fn a_write_that_is_answered_with_another_document_is_sent_again() {
    let hollow = "faults: [{ writes: true, times: 1, status: 200, reply: {} }]";
    for (document, from, to) in
        [(TOPIC, "14d", "15d"), (TOPIC, "partitions: 3", "partitions: 4"), (ACL, ", describe", "")]
    {
        let project = project(&[document]);
        let sent_again = |command: &str| {
            let run = project.run_under(hollow, &format!("{command} --yes --wait timeout=5m")).succeeds();
            assert_eq!(run.writes().len(), 1, "{run}");
        };
        sent_again("apply");
        project.change(from, to);
        sent_again("apply");
        sent_again("destroy --allow-data-loss *");
    }
}

#[test]
fn a_record_outlives_reads_that_lack_a_topic_which_the_controller_has() {
    let project = applied(&[TOPIC]);
    let by_name = "{ method: GET, path: '*/topics/orders*', status: 404, code: 40403 }";
    let by_list = "{ method: GET, path: '*/topics', status: 200, reply: { data: [] } }";
    for faults in [format!("{by_name}, {by_list}"), format!("{by_name}, {{ method: POST, status: 403 }}")] {
        project.run_under(&format!("faults: [{faults}]"), "destroy --yes --allow-data-loss *").exits(3);
        assert_eq!(project.records().len(), 1);
    }
}

#[test]
fn a_delete_that_got_no_answer_is_not_proven_by_one_read() {
    let project = applied(&[TOPIC]);
    let scenario = "faults: [{ method: DELETE, times: 1, effect: drop }, \
                    { method: GET, path: '*/topics/orders', skip: 1, status: 404, code: 40403 }]";
    project.run_under(scenario, "destroy --yes --allow-data-loss * --wait timeout=1m");
    assert_eq!((project.records().len(), topics(&project).len()), (1, 1));
}

#[test]
fn a_record_with_an_id_works_over_rest_which_gives_none() {
    const STATE: &str = ".reconcile/sandbox/state.json";
    let project = applied(&[TOPIC]);
    let mut state: Value = serde_json::from_str(&project.read(STATE)).unwrap();
    state["resources"][0]["id"] = "qz0HDEV-Qz2B5aPFpcWQJQ".into();
    project.write(STATE, state.to_string());
    project.change("14d", "15d");
    project.apply();
    assert_eq!(project.records()[0]["id"], state["resources"][0]["id"]);
    project.change("partitions: 3", "partitions: 2");
    project.run("apply --yes --replace * --allow-data-loss *").succeeds();
    assert_eq!(project.records()[0]["id"], Value::Null);
}

#[test]
fn a_credential_that_may_not_validate_says_not_checked() {
    project(&[TOPIC])
        .run_under("faults: [{ method: POST, status: 403 }]", "plan --detailed-exitcode")
        .exits(2)
        .says("not checked");
}

#[test]
fn both_cleanup_policies_are_reached_by_way_of_compact() {
    let project = applied(&[TOPIC]);
    project.change("14d", "14d\n    cleanup.policy: delete, compact");
    project.apply().says("risk: compaction");
    assert_eq!(topic_override(&project, "orders", "cleanup.policy").as_deref(), Some("compact,delete"));
    project.assert_converged();
}

#[test]
fn a_vanished_topic_is_drift_and_is_made_again() {
    let project = applied(&[TOPIC]);
    project.by_hand("DELETE", &format!("{KAFKA}/topics/orders"), &Value::Null);
    project.run("status").exits(1).says("vanished");
    project.apply().says("[drift]");
    assert_eq!(topics(&project), ["orders"]);
}

#[test]
fn a_write_that_did_not_take_is_no_success() {
    let project = applied(&[TOPIC]);
    project.change("14d", "15d");
    let ignored = "faults: [{ path: '*:alter', writes: true, status: 204 }]";
    project
        .run_under(ignored, "apply --yes --wait timeout=20s")
        .exits(1)
        .says("`config.retention.ms` reads 1209600000, not 1296000000");
}

#[test]
fn only_the_404_about_a_topic_means_absent() {
    let project = applied(&[TOPIC]);
    let unknown_cluster = "faults: [{ status: 404, message: Cluster lkc-a cannot be found. }]";
    project.run_under(unknown_cluster, "apply --yes").exits(3).says("belong together").changes_nothing();
}

#[test]
fn a_recorded_topic_that_the_list_hides_is_unknown() {
    let project = applied(&[&many_topics(5)]);
    let hidden =
        "faults: [{ path: '*/topics', status: 200, reply: { data: [] } }, { path: '*/topics/t*', status: 403 }]";
    assert_eq!(project.run_under(hidden, "plan -o json").exits(3).json()["summary"]["unknown"], 5);
}

#[test]
fn topics_are_read_singly_when_the_bulk_read_fails() {
    let project = applied(&[&many_topics(5)]);
    project
        .run_under("faults: [{ path: '*/-/configs', status: 404, code: 40403 }]", "plan --detailed-exitcode")
        .succeeds();
}

#[test]
fn a_topic_made_by_someone_else_after_the_plan_is_not_claimed() {
    let project = project(&[TOPIC]);
    let taken = "faults: [{ writes: true, status: 400, code: 40002, message: Topic 'orders' already exists. }]";
    project.run_under(taken, "apply --yes").exits(1).says("someone else has made it");
    assert!(project.records().is_empty());
}

#[test]
fn a_value_that_equals_the_default_is_pinned_unless_it_is_read_only() {
    let project = applied(&[TOPIC]);
    project.change("14d", "14d\n    min.insync.replicas: 2\n    compression.type: producer");
    project.run("adopt --write");
    project.apply().says("+ config.min.insync.replicas: 2").never_says("compression.type");
    assert_eq!(topic_override(&project, "orders", "min.insync.replicas").as_deref(), Some("2"));
    project.assert_converged();
}

#[test]
fn a_setting_that_was_reset_by_hand_leaves_the_spec_when_adopted() {
    let project = applied(&[TOPIC]);
    let reset = json!({ "data": [{ "name": "retention.ms", "operation": "DELETE" }] });
    project.by_hand("POST", &format!("{KAFKA}/topics/orders/configs:alter"), &reset);
    project.run("adopt --write").succeeds();
    assert!(!project.read("specs/main.yaml").contains("retention.ms"));
    project.assert_converged();
}

#[test]
fn partitions_that_were_added_by_hand_call_for_adopting_them() {
    let project = applied(&[TOPIC]);
    project.by_hand("PATCH", &format!("{KAFKA}/topics/orders"), &json!({ "partitions_count": 6 }));
    project.run("plan").exits(1).says("adopt --write").never_says("--replace");
    project.fork().run("apply --yes --replace * --allow-data-loss *").succeeds();
    project.run("adopt --write").succeeds();
    project.assert_converged();
}

#[test]
fn what_kafka_would_refuse_is_warned_of_without_a_server() {
    for (setting, warning) in [
        ("retension.ms: 1d", "did you mean `retention.ms`?"),
        ("cleanup.policy: compacted", "compact, delete or both"),
        ("segment.bytes: 4GiB", "to 2147483647"),
        ("min.compaction.lag.ms: 2d\n    max.compaction.lag.ms: 1d", "above `max.compaction.lag.ms`"),
    ] {
        let project = project(&[&TOPIC.replace("retention.ms: 14d", setting)]);
        project.run("validate").succeeds().says(warning).says("specs/main.yaml:");
        project.run_under("faults: [{ method: POST, status: 403 }]", "plan").says(warning);
    }
    project(&[&TOPIC.replace("retention.ms: 14d", "confluent.value.schema.validation: true")])
        .run("validate")
        .never_says("warning");
}

#[test]
fn more_partitions_are_a_risk_only_on_a_compacted_topic() {
    let project = applied(&[TOPIC]);
    project.change("partitions: 3", "partitions: 4");
    project.run("plan").succeeds().never_says("risk");
    set_topic_config(&project, "orders", "cleanup.policy", "compact");
    project.run("plan").succeeds().says("risk: keys move to other partitions");
}

#[test]
fn an_external_topic_needs_no_partitions() {
    let project = project(&["kind: KafkaTopic\nname: theirs\nexternal: true"]);
    project.by_hand("POST", &format!("{KAFKA}/topics"), &json!({ "topic_name": "theirs", "partitions_count": 6 }));
    project.apply().changes_nothing();
    project.change("external: true", "spec: {}");
    project.run("validate").exits(1).says("`partitions` is missing");
}
