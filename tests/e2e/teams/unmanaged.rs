//! `plan --unmanaged`, and taking in what it finds.

use serde_json::{Value, json};

use super::{grant_by_hand, make_topic_by_hand};
use crate::harness::Project;
use crate::kinds::kafka::*;

const NIGHTLY: &str = "plan --unmanaged --only-drift --detailed-exitcode";

fn meddled_with() -> Project {
    let project = applied(&[TOPIC, ACL]);
    project.run(NIGHTLY).succeeds().says("No changes");
    set_topic_config(&project, "orders", "retention.bytes", "1024");
    make_topic_by_hand(&project, "scratch");
    make_topic_by_hand(&project, "_schemas");
    grant_by_hand(&project, "User:sa-1", "WRITE", "orders");
    grant_by_hand(&project, "User:mallory", "ALL", "*");
    project
}

fn listed(project: &Project, flags: &str) -> Vec<String> {
    let plan = project.run(&format!("plan --unmanaged -o json {flags}")).succeeds().never_says("no effect").json();
    plan["unmanaged"].as_array().unwrap().iter().map(|found| found["address"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn objects_and_settings_are_listed_and_never_touched() {
    let project = meddled_with();
    project.assert_converged();
    let field = |path: &str, live: &str| json!([{ "path": path, "live": live, "desired": null, "drift": true }]);
    assert_eq!(
        project.run(&format!("{NIGHTLY} -o json")).exits(2).changes_nothing().json()["unmanaged"],
        json!([
            { "address": "KafkaAcl/app@main", "fields": field("allow User:sa-1 to write topic orders", "present"), "entries": [] },
            { "address": "KafkaAcl/mallory@main", "fields": [], "entries": ["allow User:mallory to all topic *"] },
            { "address": "KafkaTopic/orders@main", "fields": field("config.retention.bytes", "1024"), "entries": [] },
            { "address": "KafkaTopic/scratch@main", "fields": [], "entries": [] },
        ])
    );
    for format in ["text", "markdown"] {
        let run = project.run(&format!("{NIGHTLY} -o {format}")).exits(2).never_says("No changes");
        run.says("4 unmanaged").says("allow User:mallory to all topic *").says("config.retention.bytes: 1024 (1KiB)");
    }
    project.run("plan --unmanaged --exclude KafkaTopic/scratch --out plan.json").succeeds();
    project.run("apply --plan plan.json").succeeds().changes_nothing();
}

#[test]
fn the_selection_applies() {
    let project = meddled_with();
    assert_eq!(listed(&project, "--exclude KafkaAcl/* --exclude KafkaTopic/scratch"), ["KafkaTopic/orders@main"]);
    assert_eq!(listed(&project, "--exclude KafkaTopic/* --exclude KafkaAcl/app"), ["KafkaAcl/mallory@main"]);
    assert_eq!(listed(&project, "--target KafkaTopic/scr*"), ["KafkaTopic/scratch@main"]);
    project.run("plan --unmanaged --target KafkaTopic/scartch").exits(1).says("matches nothing");
    project.change("name: orders\nspec", "name: orders\nlabels: { team: shop }\nspec");
    assert_eq!(listed(&project, "--select team=shop"), ["KafkaTopic/orders@main"]);
}

#[test]
fn what_is_external_or_orphaned_is_not_unmanaged_and_left_access_is_no_all_clear() {
    let project = applied(&[TOPIC, ACL]);
    make_topic_by_hand(&project, "theirs");
    set_topic_config(&project, "theirs", "retention.bytes", "1024");
    project.specs(&specs(&["kind: KafkaTopic\nname: theirs\nexternal: true\nexclusive: true"]));
    assert_eq!(listed(&project, ""), [""; 0]);
    project.run(NIGHTLY).exits(2).says("Access is left behind");
    project.run("plan --only-drift --detailed-exitcode").succeeds().never_says("No changes");
    project.specs(&specs(&["kind: Removed\nname: unapplied\nspec: { addresses: [KafkaAcl/app] }"]));
    project.run(&format!("{NIGHTLY} --exclude KafkaTopic/*")).exits(2).says("Access is left behind");
    project.specs(&CONNECTIONS.replace("lkc-a", "lkc-b"));
    project.run("plan --detailed-exitcode").succeeds().says("Access may be left behind");
    project.run(NIGHTLY).exits(2);
}

#[test]
fn what_cannot_be_listed_is_no_all_clear() {
    let project = applied(&[TOPIC]);
    let run = project.run_under("faults: [{ path: '*/connectors', status: 403 }]", &format!("{NIGHTLY} -o json"));
    assert!(run.exits(3).json()["not_checked"][0].as_str().unwrap().starts_with("Connector/*@connect"));
    project.run_under("faults: [{ path: '*/acls', status: 403 }]", NIGHTLY).exits(3).never_says("No changes");
}

#[test]
fn an_object_that_was_made_again_is_drift() {
    let project = applied(&[CONNECTOR]);
    let mut config = connectors(&project)["sink"]["info"]["config"].clone();
    config["aws.secret.access.key"] = "by-hand".into();
    project.by_hand("DELETE", &format!("{CONNECT}/connectors/sink"), &Value::Null);
    project.by_hand("POST", &format!("{CONNECT}/connectors"), &json!({ "name": "sink", "config": config }));
    let plan = project.run("plan --only-drift --detailed-exitcode -o json").exits(2).json();
    let field = &plan["changes"][0]["fields"][0];
    assert_eq!((&field["path"], &field["drift"]), (&json!("id"), &json!(true)));
    project.specs(CONNECTIONS);
    assert_eq!(listed(&project, ""), ["Connector/sink@connect"]);
}

#[test]
fn discovery_adds_a_principals_further_entries_to_its_document() {
    let project = meddled_with();
    grant_by_hand(&project, "User:sa-1", "READ", "$(odd)");
    project.change("[read, describe] }", "[read, describe, alter] }  # not applied yet");
    let before = project.read("specs/main.yaml");
    project.run("adopt --discover --dry-run").succeeds().says("+ allow User:sa-1 to write topic orders");
    project.fork().run("adopt --discover --exclude KafkaAcl/app").succeeds().never_says("main.yaml");
    project.fork().run("adopt --discover --out elsewhere").succeeds().never_says("main.yaml");
    assert_eq!(project.read("specs/main.yaml"), before);

    let run = project.run("adopt --discover -o json").succeeds().changes_nothing();
    assert!(run.json()["files"].as_array().unwrap().contains(&json!("specs/main.yaml")), "{run}");
    let added = project.read("specs/main.yaml").strip_prefix(&before).unwrap().to_owned();
    assert_eq!(added.lines().last(), Some("    - { resource: topic, name: orders, operations: [write] }"));
    assert_eq!(project.records().len(), 4);
    let plan = project.run("plan -o json").succeeds().json();
    assert_eq!(plan["changes"][0]["fields"].as_array().unwrap().len(), 1, "only the edit is left: {plan:#}");

    // The entries are the document's from now on.
    project.write("specs/main.yaml", before);
    project.apply();
    assert_eq!(grants(&project), ["ALL *", "ALTER orders", "DESCRIBE orders", "READ orders"]);
}

#[test]
fn rules_that_come_from_elsewhere_are_not_edited() {
    let rules = "rules: [{ resource: topic, name: orders, operations: [read] }]";
    for documents in [
        format!(
            "{{ kind: Preset, name: p, spec: {{ {rules} }} }}\n---\n{{ kind: KafkaAcl, name: app, preset: p, spec: {{ principal: 'User:sa-1' }} }}"
        ),
        format!(
            "{{ kind: KafkaAcl, name: $(each.key), for_each: [sa-1, sa-2], spec: {{ principal: 'User:$(each.key)', {rules} }} }}"
        ),
        format!(
            "{{ kind: Overlay, name: o, spec: {{ applies_to: [KafkaAcl/app], set: {{ spec: {{ {rules} }} }} }} }}\n---\n{{ kind: KafkaAcl, name: app, spec: {{ principal: 'User:sa-1' }} }}"
        ),
    ] {
        let project = applied(&[&documents]);
        let before = project.read("specs/main.yaml");
        grant_by_hand(&project, "User:sa-1", "WRITE", "orders");
        project.run("adopt --write --unmanaged").succeeds().says("is not copied");
        project.run("adopt --discover").succeeds().says("1 adopted");
        assert_eq!(project.read("specs/main.yaml"), before);
        project.run(NIGHTLY).succeeds();
    }
}
