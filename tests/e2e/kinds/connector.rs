use serde_json::{Value, json};

use super::kafka::*;
use crate::harness::Project;
use crate::harness::conformance::{Case, conformance};

conformance!(
    conforms,
    Case {
        base: CONNECTIONS,
        document: CONNECTOR,
        address: "Connector/sink@connect",
        update: Some(("  config:", "  state: paused\n  config:\n    flush.size: 2000")),
        drift: Some(|project| configure(project, &json!({ "tasks.max": "4", "flush.size": "2000" }))),
        reads: "*/connectors",
        count: |project| connectors(project).as_object().unwrap().len(),
    }
);

const BROKEN: &str =
    "scripts: [{ resource: Connector/*, on: now, states: [{ state: FAILED, message: bucket is gone }] }]";

/// Puts the declared config by hand, with some keys changed.
fn configure(project: &Project, changes: &Value) {
    let mut config = json!({ "name": "sink", "connector.class": "S3_SINK", "topics": "orders", "tasks.max": "1", "aws.secret.access.key": "x" });
    config.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    config.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    project.by_hand("PUT", &format!("{CONNECT}/connectors/sink/config"), &config);
}

fn live(project: &Project) -> Value {
    connectors(project)["sink"].clone()
}

#[test]
fn it_is_paused_and_resumed_only_when_the_spec_says() {
    let project = applied(&[&CONNECTOR.replace("  config:", "  state: paused\n  config:")]);
    assert_eq!(live(&project)["status"]["connector"]["state"], "PAUSED");
    project.change("  state: paused\n", "");
    project.apply().changes_nothing();
    project.change("  config:", "  state: running\n  config:");
    assert_eq!(project.apply().writes(), [format!("PUT {CONNECT}/connectors/sink/resume")]);
    assert_eq!(live(&project)["status"]["connector"]["state"], "RUNNING");
}

#[test]
fn confluent_cloud_cannot_stop_one_and_the_plan_says_so() {
    for project in [project(&[CONNECTOR]), applied(&[CONNECTOR])] {
        project.change("  config:", "  state: stopped\n  config:");
        project.run("apply --yes").exits(1).says("blocked").says("use `state: paused`").changes_nothing();
    }
}

#[test]
fn a_failure_after_it_was_ready_warns_and_never_replaces() {
    let project = applied(&[CONNECTOR]);
    project
        .run_under(BROKEN, "apply --yes --prune --replace * --allow-data-loss *")
        .succeeds()
        .says("is now FAILED: bucket is gone")
        .changes_nothing();
    project.run("status").exits(1).says("bucket is gone");
    assert_eq!(
        project.run("apply --yes --restart-failed").succeeds().writes(),
        [format!("POST {CONNECT}/connectors/sink/restart")]
    );
    project.run("status").succeeds();
}

#[test]
fn a_failed_task_is_a_failure() {
    let scenario =
        "scripts: [{ resource: '*', states: [{ state: RUNNING/FAILED, message: \"Boom\\n\\tat a.b(C.java)\" }] }]";
    project(&[CONNECTOR])
        .run_under(scenario, "apply --yes --wait tolerate_failure_for=5s")
        .exits(1)
        .says("task 0 is FAILED. Boom")
        .never_says("C.java");
}

#[test]
fn offsets_are_shown_and_sent_at_creation_and_an_edit_is_warned_of() {
    let offsets = "  offsets: [{ partition: { kafka_topic: '12', kafka_partition: 0 }, offset: { kafka_offset: 1000 } }]\n  config:";
    let project = project(&[&CONNECTOR.replace("  config:", offsets)]);
    project.apply().says("+ offsets: [{").says("1000");
    project.run("plan --detailed-exitcode").succeeds().never_says("offsets");
    let sent =
        json!([{ "partition": { "kafka_topic": "12", "kafka_partition": 0 }, "offset": { "kafka_offset": 1000 } }]);
    assert_eq!(project.get(&format!("{CONNECT}/connectors/sink/offsets"))["offsets"], sent);
    project.change("1000", "5");
    project.change("tasks.max: 1", "tasks.max: 2");
    project.apply().says("these have no effect");
    project.run("plan --detailed-exitcode").succeeds().says("these have no effect");
    assert_eq!(project.get(&format!("{CONNECT}/connectors/sink/offsets"))["offsets"], sent);

    project.change("S3_SINK", "GcsSink");
    project.run("apply --yes --replace * --allow-data-loss *").succeeds().says("+ offsets").never_says("no effect");
    project.run("plan --detailed-exitcode").succeeds().never_says("offsets");
}

#[test]
fn what_a_sink_could_not_start_with_is_blocked() {
    for (from, to, reason) in [
        ("  config:", "  offsets: [{ partition: { topic: a }, offset: { offset: 1 } }]\n  config:", "kafka_partition"),
        ("topics: orders", "topics: orders.*", "belongs in `topics.regex`"),
    ] {
        project(&[&CONNECTOR.replace(from, to)]).run("apply --yes").exits(1).says(reason).changes_nothing();
    }
}

#[test]
fn the_sandbox_patches_and_clears_offsets_one_request_at_a_time() {
    let project = applied(&[CONNECTOR]);
    let route = format!("{CONNECT}/connectors/sink/offsets");
    let row = |partition: u8, at: u8| json!({ "partition": { "kafka_topic": "orders", "kafka_partition": partition }, "offset": { "kafka_offset": at } });
    for (request, expected) in [
        (json!({ "type": "PATCH", "offsets": [row(0, 1), row(1, 1)] }), json!([row(0, 1), row(1, 1)])),
        (json!({ "type": "PATCH", "offsets": [row(1, 9)] }), json!([row(0, 1), row(1, 9)])),
        (json!({ "type": "DELETE" }), json!([])),
    ] {
        assert_eq!(project.call("POST", &format!("{route}/request"), &request).0, 202);
        let applied = |_| project.get(&format!("{route}/request/status"))["status"]["phase"] == "APPLIED";
        assert!((0..1000).inspect(|_| std::thread::sleep(std::time::Duration::from_millis(20))).any(applied));
        assert_eq!(project.get(&route)["offsets"], expected);
    }
    assert_eq!(project.call("POST", &format!("{route}/request"), &json!({ "type": "PATCH" })).0, 400);
}

#[test]
fn a_mask_is_refused_and_a_replacement_is_not() {
    for mask in ["****************", "••••"] {
        let typed = CONNECTOR.replace("$(secret.AWS_SECRET)", &format!("'{mask}'"));
        project(&[&typed]).run("validate").exits(1).says("a server's mask");
    }
    let project = applied(&[&format!("{CONNECTOR}    transforms.m.replacement: '****'")]);
    project.assert_converged();
    configure(&project, &json!({ "transforms.m.replacement": "*****" }));
    project.run("plan").says("**** ").says("[drift]");
}

#[test]
fn a_class_is_the_same_under_its_short_names_and_not_under_another_package() {
    let project = applied(&[&CONNECTOR.replace("S3_SINK", "io.one.JdbcSinkConnector")]);
    for (class, code) in [("JdbcSink", 0), ("JdbcSinkConnector", 0), ("io.other.JdbcSinkConnector", 1), ("DbSink", 1)] {
        project.specs(&specs(&[&CONNECTOR.replace("S3_SINK", class)]));
        project.run("plan --detailed-exitcode").exits(code);
    }
    let project = applied(&[&CONNECTOR.replace("S3_SINK", "JdbcSink")]);
    project.change("JdbcSink", "io.one.JdbcSinkConnector");
    assert_eq!(project.apply().writes(), [format!("PUT {CONNECT}/connectors/sink/config")]);
}

#[test]
fn pasted_json_and_lists_are_read_and_can_be_rewritten() {
    let pasted = "kind: Connector\nname: sink\nspec:\n  config: {\n    \"connector.class\": \"S3_SINK\",\n    \
                  \"topics\": [\"a\", \"b\"],\n    \"tasks.max\": \"1\"\n  }\n";
    let project = applied(&[pasted]);
    assert_eq!(live(&project)["info"]["config"]["topics"], "a,b");
    configure(&project, &json!({ "topics": "b, a" }));
    project.assert_converged();
    configure(&project, &json!({ "topics": "c", "tasks.max": "2" }));
    project.run("adopt --write").succeeds();
    project.assert_converged();
}

#[test]
fn an_external_connector_needs_no_config() {
    let project = project(&["kind: Connector\nname: sink\nexternal: true"]);
    configure(&project, &json!({}));
    project.apply().changes_nothing();
}

#[test]
fn values_are_sent_as_typed() {
    let project = applied(&[&format!(
        "{CONNECTOR}    version: 1.10\n    flag: no\n    dir: raw/${{topic}}\n    literal: $$(x)\n"
    )]);
    let config = live(&project)["info"]["config"].clone();
    assert_eq!(
        [&config["version"], &config["flag"], &config["dir"], &config["literal"]],
        ["1.10", "no", "raw/${topic}", "$(x)"]
    );
}

#[test]
fn an_update_keeps_keys_that_others_set_and_drops_those_that_left_the_spec() {
    let project = applied(&[CONNECTOR]);
    configure(&project, &json!({ "flush.size": "2000" }));
    project.change("    tasks.max: 1\n", "");
    let update = project.apply().traffic.into_iter().find(|line| line["acted"] == true).unwrap();
    let sent: Vec<_> = update["request"].as_object().unwrap().keys().collect();
    assert_eq!(sent, ["aws.secret.access.key", "connector.class", "flush.size", "name", "topics"]);
    project.assert_converged();
}

#[test]
fn a_key_removed_by_hand_is_drift() {
    let project = applied(&[CONNECTOR]);
    configure(&project, &json!({ "tasks.max": null }));
    project.run("plan --detailed-exitcode").exits(2).says("+ config.tasks.max: 1  [drift]");
}

#[test]
fn a_key_that_the_server_never_returns_is_compared_with_what_was_applied() {
    let config = "{ connector.class: S3_SINK, topics: orders, aws.secret.access.key: '****************' }";
    let status = "{ connector: { state: RUNNING } }";
    let reply = format!("{{ sink: {{ id: {{ id: lcc-000001 }}, info: {{ config: {config} }}, status: {status} }} }}");
    let omitting = |skip: u8| format!("faults: [{{ method: GET, skip: {skip}, status: 200, reply: {reply} }}]");
    let project = project(&[CONNECTOR]);
    project.run_under(&omitting(1), "apply --yes").succeeds();
    project.run_under(&omitting(0), "plan --detailed-exitcode").succeeds().says("does not return `config.tasks.max`");
    project.change("tasks.max: 1", "tasks.max: 2");
    project.run_under(&omitting(0), "plan --detailed-exitcode").exits(2).says("config.tasks.max: 1 → 2");
}

#[test]
fn an_invalid_config_fails_in_the_plan() {
    project(&[&CONNECTOR.replace("    topics: orders\n", "")])
        .run("plan")
        .exits(1)
        .says("topics: Must configure one of");
}

#[test]
fn a_vanished_connector_is_not_made_again_unasked() {
    let project = applied(&[CONNECTOR]);
    project.by_hand("DELETE", &format!("{CONNECT}/connectors/sink"), &Value::Null);
    project.run("apply --yes").exits(1).says("has vanished").changes_nothing();
    project.run("apply --yes --replace Connector/sink").succeeds();
    project.assert_converged();
}

#[test]
fn another_class_needs_a_replace() {
    let project = applied(&[CONNECTOR]);
    project.change("S3_SINK", "GcsSink");
    project.run("apply --yes").exits(1).says("cannot be changed in place").changes_nothing();
}

#[test]
fn its_id_completes_a_spec_during_the_apply() {
    let dlq = "kind: KafkaTopic\nname: dlq\nspec: { name: dlq-$(Connector/sink.id), partitions: 1 }";
    let project = applied(&[CONNECTOR, dlq, &ACL.replace("name: orders", "name: $(KafkaTopic/dlq.name)")]);
    assert_eq!(project.run("output Connector/sink.id").succeeds().stdout, "lcc-000001\n");
    assert_eq!(topics(&project), ["dlq-lcc-000001"]);
    assert_eq!(grants(&project), ["DESCRIBE dlq-lcc-000001", "READ dlq-lcc-000001"]);
    project.assert_converged();
}

#[test]
fn an_odd_name_stays_one_segment_of_the_path() {
    let project = applied(&[&CONNECTOR.replace("name: sink", "name: 'a/b c?d'")]);
    project.change("tasks.max: 1", "tasks.max: 2");
    assert_eq!(project.apply().writes(), [format!("PUT {CONNECT}/connectors/a%2Fb%20c%3Fd/config")]);
}

const PRUNE: &str = "apply --yes --prune --allow-data-loss *";
const RECORD: &str = "Connector/sink@connect";

fn orphaned() -> Project {
    let project = applied(&[CONNECTOR]);
    project.specs(CONNECTIONS);
    project
}

#[test]
fn an_empty_list_alone_never_costs_a_record() {
    let empty = |more: &str| format!("faults: [{{ path: '*/connectors', status: 200, reply: {{}}{more} }}]");
    let project = orphaned();
    let run = project.run_under(&empty(""), PRUNE).exits(3).says("leaves it out").changes_nothing();
    assert!(run.requests().contains(&format!("GET {CONNECT}/connectors/sink")));
    assert!(project.record(RECORD).is_some());

    project.run_under(&empty(", times: 1"), PRUNE).succeeds();
    assert_eq!((connectors(&project), project.record(RECORD)), (json!({}), None));
}

#[test]
fn a_read_that_is_not_the_whole_document_is_unknown() {
    let project = orphaned();
    let info = "info: { config: { connector.class: S3_SINK } }";
    let empty_list = "{ path: '*/connectors', status: 200, reply: {} }";
    for faults in [
        "{ status: 200, reply: {} }".to_owned(),
        "{ status: 200, reply: [] }".to_owned(),
        "{ status: 200, reply: { message: ok } }".to_owned(),
        "{ status: 200, reply: { sink: {} } }".to_owned(),
        "{ status: 200, reply: { sink: { id: { id: lcc-000001 }, info: { config: {} } } } }".to_owned(),
        format!("{{ status: 200, reply: {{ sink: {{ {info} }} }} }}"),
        format!("{empty_list}, {{ status: 404, html: true }}"),
    ] {
        let run = project.run_under(&format!("faults: [{faults}]"), &format!("{PRUNE} -o json")).exits(3);
        assert_eq!(run.actions(), [format!("unknown {RECORD}")], "{faults}");
        assert!(project.record(RECORD).is_some(), "{faults}");
    }
}

#[test]
fn a_delete_that_a_proxy_answers_keeps_the_record() {
    let project = orphaned();
    let faults = "faults: [{ method: DELETE, status: 200, reply: {} }, { path: '*/connectors', skip: 1, status: 200, reply: {} }]";
    project.run_under(faults, PRUNE).exits(1).changes_nothing();
    assert!(project.record(RECORD).is_some());
}

#[test]
fn a_create_that_a_proxy_answers_is_sent_again() {
    let project = project(&[CONNECTOR]);
    let faults = "faults: [{ method: POST, times: 1, status: 200, reply: {} }]";
    let run = project.run_under(faults, "apply --yes --wait timeout=10m").succeeds();
    assert_eq!(run.writes(), [format!("POST {CONNECT}/connectors")]);
}

#[test]
fn a_validation_without_a_verdict_is_not_checked() {
    let faults = "faults: [{ path: '*/validate', status: 200, reply: {} }]";
    project(&[CONNECTOR]).run_under(faults, "plan").succeeds().says("not checked by the server");
}

#[test]
fn a_connector_that_someone_made_under_its_name_is_kept() {
    let project = orphaned();
    project.by_hand("DELETE", &format!("{CONNECT}/connectors/sink"), &Value::Null);
    configure(&project, &json!({}));
    project.run(PRUNE).succeeds().says("another object, lcc-000002, has its name and is kept").changes_nothing();
    assert_eq!(live(&project)["id"]["id"], "lcc-000002");
    assert_eq!(project.record(RECORD), None);
}

#[test]
fn a_refusal_that_this_plans_grants_may_lift_is_not_checked() {
    let verdict = "{ error_count: 1, configs: [{ value: { name: topics, errors: [No READ access] } }] }";
    let faults = format!("faults: [{{ path: '*/validate', status: 200, reply: {verdict} }}]");
    project(&[ACL, CONNECTOR]).run_under(&faults, "plan").exits(1).says("the server would refuse it");
    let project = project(&[ACL, &format!("{CONNECTOR}depends_on: [KafkaAcl/app]")]);
    project.run_under(&faults, "apply --yes").succeeds().says("not checked by the server").says("No READ access");
    project.assert_converged();
}

#[test]
fn the_flag_that_is_suggested_for_a_name_with_a_quote_is_one_word() {
    let project = applied(&[&CONNECTOR.replace("name: sink", "name: bob's sink")]);
    let refusal = project.run("destroy --yes -o json").exits(1).json();
    let (_, advice) = refusal["changes"][0]["reason"].as_str().unwrap().split_once("--allow-data-loss ").unwrap();
    let word = shlex::Shlex::new(advice).next().unwrap();
    assert_eq!(word, "Connector/bob's sink@connect");
    assert!(project.command("destroy --yes --sandbox --allow-data-loss").arg(word).output().unwrap().status.success());
    assert_eq!(connectors(&project), json!({}));
}
