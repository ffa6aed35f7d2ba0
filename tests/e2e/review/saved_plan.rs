use serde_json::Value;

use crate::harness::Project;
use crate::kinds::kafka::{ACL, CONNECTOR, TOPIC, applied, project, set_topic_config, topic_override, topics};

const DIFFERS: &str = "the changes differ from the saved plan";

#[track_caller]
fn assert_refused(project: &Project, detail: &str) {
    project.run("apply --plan plan.json").exits(1).changes_nothing().says(DIFFERS).says(detail);
}

#[test]
fn a_saved_plan_is_applied_once_with_the_flags_that_it_was_made_with() {
    let project = applied(&[TOPIC]);
    project.change("name: orders", "name: invoices");
    project.change("kind: KafkaTopic", &format!("{ACL}---\nkind: KafkaTopic"));
    project.run("plan --out plan.json --prune --allow-data-loss KafkaTopic/orders --exclude KafkaAcl/*").succeeds();
    project.run("apply --plan plan.json").succeeds().never_says("KafkaAcl");
    assert_eq!(topics(&project), ["invoices"]);
    assert_refused(&project, "`create` was saved, and is not planned now");
}

#[test]
fn it_is_refused_once_the_specs_or_the_live_objects_alter_it() {
    let project = applied(&[TOPIC]);
    project.change("14d", "30d");
    project.run("plan --out plan.json").succeeds();

    let edited = project.fork();
    edited.change("30d", "1d");
    assert_refused(&edited, "config.retention.ms: saved 1209600000 → 2592000000, now 1209600000 → 86400000");
    let grown = project.fork();
    grown.write("specs/more.yaml", ACL);
    assert_refused(&grown, "KafkaAcl/app@main: `create` is planned now, and was not saved");
    let drifted = project.fork();
    set_topic_config(&drifted, "orders", "retention.ms", "5000");
    assert_refused(&drifted, "now 5000 → 2592000000");

    project.change("30d", "720h # the same");
    set_topic_config(&project, "orders", "segment.ms", "86400000");
    project.run("apply --plan plan.json").succeeds();
    assert_eq!(topic_override(&project, "orders", "retention.ms").unwrap(), "2592000000");
}

#[test]
fn it_is_refused_after_an_edit_that_the_fields_do_not_show() {
    let project = project(&[CONNECTOR]);
    project.run("plan --out plan.json").succeeds();
    for (from, to) in [("secret.AWS_SECRET", "secret.OTHER"), ("name: sink", "name: sink\nprotect: true")] {
        let edited = project.fork();
        edited.change(from, to);
        assert_refused(&edited, "its spec differs");
    }
    let edited = project.fork();
    let offset = "{ partition: { kafka_topic: orders, kafka_partition: 0 }, offset: { kafka_offset: 5 } }";
    edited.change("  config:", &format!("  offsets: [{offset}]\n  config:"));
    assert_refused(&edited, "offsets: saved no change");
    project.change("cluster_id: lkc-a", "cluster_id: lkc-b");
    assert_refused(&project, "the scope: saved lkc-a, now lkc-b");
}

#[test]
fn it_holds_no_secret_and_is_accepted_after_credentials_are_rotated() {
    let connector = CONNECTOR.replace("name: sink", "name: sink\nwait: none");
    let project = project(&[TOPIC, &connector.replace("tasks.max: 1", "connection.password: typed-in-clear")]);
    let server = project.serve("{}");
    project.change("http://127.0.0.1:9", &server.url);
    project.set_env("API_SECRET", "first-api-secret");
    project.run_direct("plan --out without.json").succeeds();
    project.set_env("AWS_SECRET", "first-aws-secret");
    project.run_direct("plan --out plan.json").succeeds();
    let saved = project.read("plan.json");
    assert_eq!(saved, project.read("without.json"));
    assert!(!saved.contains("first-") && !saved.contains("typed-in-clear"), "{saved}");

    project.change("api_key: key", "api_key: second");
    project.set_env("API_SECRET", "second-api-secret");
    project.set_env("AWS_SECRET", "second-aws-secret");
    project.run_direct("apply --plan plan.json").succeeds().says("2 done");
}

#[test]
fn a_file_for_another_place_or_release_is_refused_and_no_other_file_is_overwritten() {
    let project = project(&[TOPIC]);
    project.write("reconcile.yaml", "environments: { prod: {} }");
    project.run("plan --out plan.json --env prod").succeeds();
    project.run("apply --plan plan.json").exits(1).changes_nothing().says("was made with --env prod");
    project.run_direct("apply --plan plan.json --env prod").exits(1).says("was made with --sandbox");

    let saved = project.read("plan.json");
    for (text, reason) in [
        (saved.replace("\"format_version\": 2", "\"format_version\": 99"), "from a newer reconcile"),
        (saved.replace("\"changes\"", "\"other\""), "is damaged"),
        (saved[..saved.len() / 2].to_owned(), "is not a saved plan"),
    ] {
        project.write("bad.json", text);
        project.run("apply --plan bad.json --env prod").exits(1).changes_nothing().says(reason);
    }
    project.run("plan --out specs/main.yaml").exits(1).says("exists and is not a saved plan");
    project.run("plan --out plan.json").succeeds();
    assert_eq!(serde_json::from_str::<Value>(&project.read("plan.json")).unwrap()["environment"], Value::Null);
}

/// The fixture is never regenerated: a new format gets a new folder.
#[test]
fn a_plan_saved_in_format_1_is_still_applied() {
    let project = Project::copy_of("tests/fixtures/plan-v1");
    project.run("apply --yes -f before.yaml -f connections.yaml").succeeds();
    project.run("apply --plan plan.json -f after.yaml -f connections.yaml").succeeds().says("3 done");
    assert_eq!(topics(&project), ["orders"]);
}

#[test]
fn a_plan_and_a_state_in_format_2_are_still_applied() {
    let project = Project::copy_of("tests/fixtures/format-2");
    project.import("tests/fixtures/format-2/sandbox", ".reconcile/sandbox");
    let mut account = project.record("ServiceAccount/app@cloud").unwrap();
    account["file"] = "estate.yaml".into();
    project.run("apply --plan plan.json -f after.yaml -f connections.yaml -f estate.yaml").succeeds().says("3 done");
    assert_eq!(topics(&project), ["orders"]);
    assert_eq!(
        (&account["adopted"], project.record("ServiceAccount/app@cloud")),
        (&true.into(), Some(account.clone()))
    );
}

#[test]
fn the_digests_of_a_state_in_format_2_still_tell_whether_a_secret_has_changed() {
    let project = Project::copy_of("tests/fixtures/format-2-secrets");
    project.import("tests/fixtures/format-2-secrets/sandbox", ".reconcile/sandbox");
    let record = project.record("Connector/feed@connect").unwrap();
    assert!(record["fingerprints"].is_object() && record["former_secrets"].is_array(), "{record}");
    project.assert_converged();
    project.change("secret.FIRST", "secret.SECOND");
    project.run("plan --detailed-exitcode").exits(2).says("connection.password");
}

#[test]
fn a_plan_of_format_1_that_makes_a_connector_with_offsets_is_still_applied() {
    let project = Project::copy_of("tests/fixtures/plan-v1-offsets");
    let edited = project.fork();
    edited.change("kafka_offset: 5", "kafka_offset: 6");
    edited.run("apply --plan plan.json").exits(1).changes_nothing();
    project.run("apply --plan plan.json").succeeds().says("1 done");
}
