//! `exclusive: true`.

use serde_json::json;

use super::grant_by_hand;
use crate::harness::Project;
use crate::harness::crash::{KILLS, LOST_REPLIES, at_every_write};
use crate::kinds::kafka::*;

const RANCHER: &str = "{ kind: Connection, name: rancher, spec: { type: rancher, endpoint: 'http://127.0.0.1:9' } }";
const AZURE: &str =
    "{ kind: Connection, name: azure, spec: { type: azure, subscription_id: 00000000-0000-0000-0000-000000000001 } }";
const SERVER: &str = "resource_group: g, location: centralus, version: 16, sku: Standard_D2ads_v5, storage_gb: 64, \
    administrator: { login: boss, password: $(secret.PW) }";
const LINK: &str =
    "source: { cluster_id: lkc-b, bootstrap_servers: '127.0.0.1:9', api_key: K, api_secret: $(secret.S) }";
const CLASS: &str = "connector.class: S3_SINK, topics: orders";

fn exclusive(document: &str) -> String {
    document.replacen("\nspec:", "\nexclusive: true\nspec:", 1)
}

/// The kind, its connection, its spec without the map, that map's name, what the map holds, and a further setting.
const KINDS: [[&str; 6]; 10] = [
    ["KafkaTopic", CONNECTIONS, "partitions: 1", "config", "", "segment.ms: 1h"],
    ["Connector", CONNECTIONS, "state: running", "config", CLASS, "flush.size: '2000'"],
    ["ClusterLink", CONNECTIONS, LINK, "config", "", "acl.sync.enable: 'true'"],
    ["ResourceGroup", AZURE, "location: centralus", "tags", "", "Owner: ana"],
    ["PostgresServer", AZURE, SERVER, "tags", "", "owner: ana"],
    ["PostgresServer", AZURE, SERVER, "parameters", "", "work_mem: '8192'"],
    ["RancherProject", RANCHER, "cluster: c-abc12", "labels", "", "example.com/tier: gold"],
    ["RancherCluster", RANCHER, "description: bare", "annotations", "", "note: by hand"],
    ["RancherCredential", RANCHER, "aws: { access_key: AKIA1, secret_key: $(secret.S) }", "labels", "", "tier: gold"],
    ["RancherNamespace", RANCHER, "project: p", "labels", "", "tier: gold"],
];

#[test]
fn an_undeclared_setting_of_any_kind_is_listed_taken_in_or_reset() {
    for [kind, connection, spec, map, own, setting] in KINDS {
        println!("{kind} {map}");
        let parent = "---\n{ kind: RancherProject, name: p, spec: { cluster: c-abc12 } }\n";
        let parent = if kind == "RancherNamespace" { parent } else { "" };
        let specs = |envelope: &str, settings: &[&str]| {
            let settings: Vec<_> = settings.iter().copied().filter(|it| !it.is_empty()).collect();
            let map =
                if settings.is_empty() { String::new() } else { format!(", {map}: {{ {} }}", settings.join(", ")) };
            format!("{connection}\n{parent}---\nkind: {kind}\nname: one\n{envelope}\nspec: {{ {spec}{map} }}\n")
        };
        // Adoption owns only what is declared, so the further setting is as if it were made by hand.
        let project = Project::with(&specs("", &[own, setting]));
        project.apply();
        project.run(&format!("state forget {kind}/one")).succeeds();
        project.specs(&specs("", &[own]));
        project.run("adopt --write").succeeds().says("Copied 0");
        project.assert_converged();

        let path = format!("{map}.{}", setting.split(':').next().unwrap());
        let survey = format!("plan --unmanaged --only-drift --detailed-exitcode --target {kind}/one -o json");
        let found = project.run(&survey).exits(2).json()["unmanaged"].clone();
        assert_eq!((&found[0]["fields"][0]["path"], &found[0]["fields"][1]), (&json!(path), &json!(null)));

        for (envelope, command) in [("", "adopt --write --unmanaged"), ("exclusive: true", "adopt --write")] {
            let taken_in = project.fork();
            taken_in.specs(&specs(envelope, &[own]));
            taken_in.run(command).succeeds().says("Copied 1 live value").changes_nothing();
            taken_in.run(&survey).succeeds();
            taken_in.assert_converged();
        }

        project.specs(&specs("exclusive: true", &[own]));
        let plan = project.run(&survey).exits(2).json();
        let field = &plan["changes"][0]["fields"][0];
        assert_eq!((&field["path"], &field["drift"], &plan["unmanaged"]), (&json!(path), &json!(true), &json!([])));
        project.apply();
        project.assert_converged();
        project.specs(&specs("", &[own]));
        project.run(&survey).succeeds();
    }
}

#[test]
fn what_the_cluster_sets_stays() {
    let project = applied(&[&exclusive(TOPIC)]);
    project.run("plan --unmanaged --detailed-exitcode").succeeds();
    set_topic_config(&project, "orders", "segment.ms", "700000");
    at_every_write(&project, "apply --yes", &[&KILLS[..], &LOST_REPLIES].concat(), |project| {
        assert_eq!(topic_override(project, "orders", "segment.ms"), None);
        assert_eq!(topic_override(project, "orders", "confluent.topic.type").unwrap(), "standard");
        project.assert_converged();
    });
}

#[test]
fn a_replica_keeps_the_parameters_that_it_was_made_with() {
    let primary =
        format!("{{ kind: PostgresServer, name: west, spec: {{ {SERVER}, parameters: {{ work_mem: 8192 }} }} }}");
    let replica = "{ kind: PostgresServer, name: east, exclusive: true, spec: { resource_group: g, location: eastus2, replica_of: west } }";
    let project = Project::with(&[AZURE, &primary, replica].join("\n---\n"));
    project.apply();
    project.assert_converged();
    project.change("work_mem: 8192", "");
    project.apply();
    project.run("plan --detailed-exitcode").exits(2).says("update PostgresServer/east").says("- parameters.work_mem");
}

#[test]
fn a_key_that_the_service_puts_back_is_its_own_until_someone_changes_it() {
    let defaults = "connector_defaults: { errors.tolerance: none }";
    let config = |tolerance: &str| {
        json!({ "name": "sink", "connector.class": "S3_SINK", "topics": "orders", "tasks.max": "1",
            "aws.secret.access.key": "x", "errors.tolerance": tolerance, "extra.password": "by-hand-secret" })
    };
    let project = project(&[&exclusive(CONNECTOR)]);
    project.run_under(defaults, "apply --yes").succeeds();
    project.run("plan --unmanaged --detailed-exitcode").succeeds();

    project.by_hand("PUT", &format!("{CONNECT}/connectors/sink/config"), &config("all"));
    project.fork().run("adopt --write").succeeds().says("declare it with $(secret.NAME)").never_says("by-hand-secret");
    project
        .run_under(defaults, "apply --yes")
        .succeeds()
        .says("- config.errors.tolerance: all")
        .never_says("by-hand-secret");
    let live = &connectors(&project)["sink"]["info"]["config"];
    assert_eq!((&live["errors.tolerance"], &live["extra.password"]), (&json!("none"), &json!(null)));
    project.assert_converged();
}

#[test]
fn adoption_owns_no_undeclared_setting_and_a_saved_plan_resets_only_what_it_showed() {
    let project = applied(&[&exclusive(TOPIC)]);
    set_topic_config(&project, "orders", "segment.ms", "700000");
    let edited = project.fork();
    edited.change("retention.ms: 14d", "retention.ms: 14d\n    segment.ms: 1d");
    edited.run("plan --only-drift --detailed-exitcode").exits(2);
    project.run("plan --out plan.json").succeeds();
    set_topic_config(&project, "orders", "retention.bytes", "1000");
    project.run("apply --plan plan.json").exits(1).says("retention.bytes").changes_nothing();

    project.run("state forget KafkaTopic/orders").succeeds();
    project.run("adopt").succeeds().says("- config.segment.ms");
    project.change("exclusive: true", "");
    project.assert_converged();
}

#[test]
fn it_is_an_error_where_it_means_nothing() {
    let cloud = "kind: Connection\nname: cloud\nspec: { type: confluent-cloud }\n---\nkind: ServiceAccount\nname: a\n";
    Project::with(&format!("{cloud}exclusive: true"))
        .run("validate")
        .exits(1)
        .says("means nothing")
        .says("main.yaml:7");
    Project::with(&format!("{cloud}exclusive: false")).run("validate").succeeds();
}

#[test]
fn a_principals_other_entries_are_revoked_whatever_happens() {
    let project = applied(&[&exclusive(ACL)]);
    grant_by_hand(&project, "User:sa-1", "ALL", "*");
    grant_by_hand(&project, "User:sa-2", "WRITE", "theirs");
    project.run("plan --only-drift --detailed-exitcode").exits(2).says("- allow User:sa-1 to all topic *  [drift]");
    project.run("apply --yes --exclude KafkaAcl/app").succeeds().changes_nothing();
    project.change("[read, describe]", "[read, alter]");
    at_every_write(&project, "apply --yes", &[&KILLS[..], &LOST_REPLIES].concat(), |project| {
        assert_eq!(grants(project), ["ALTER orders", "READ orders", "WRITE theirs"]);
        project.assert_converged();
    });
}

#[test]
fn a_principal_that_is_swapped_for_another_keeps_nothing() {
    let project = applied(&[&exclusive(ACL)]);
    grant_by_hand(&project, "User:sa-1", "ALL", "*");
    project.change("User:sa-1", "User:sa-2");
    project.fork().run("adopt --discover").succeeds().never_says("main.yaml");
    project.apply();
    assert_eq!(grants(&project), ["DESCRIBE orders", "READ orders"]);
}

#[test]
fn a_new_document_clears_its_principal_in_one_apply() {
    let project = applied(&[]);
    grant_by_hand(&project, "User:sa-1", "ALL", "*");
    project.specs(&specs(&[&exclusive(ACL)]));
    at_every_write(&project, "apply --yes", &KILLS, |project| {
        assert_eq!(grants(project), ["DESCRIBE orders", "READ orders"]);
        project.assert_converged();
    });
}

#[test]
fn an_entry_that_anything_else_claims_stays() {
    let other = ACL.replace("name: app", "name: other").replace("read, describe", "write");
    let second_connection =
        "kind: Connection\nname: again\nspec: { type: kafka-rest, endpoint: 'http://127.0.0.1:9', cluster_id: lkc-a }";
    let on = |document: &str, connection: &str| {
        document.replacen("\nspec:", &format!("\nconnection: {connection}\nspec:"), 1)
    };
    let app = on(&exclusive(ACL), "main");
    for (claim, flags) in [
        (on(&other, "main"), "--target KafkaAcl/app"),
        (on(&other, "main"), "--exclude KafkaAcl/other"),
        (on(&exclusive(&other), "main"), "--adopt"),
        (on(&other, "main\nexternal: true"), ""),
        (on(&other, "again"), "--target KafkaAcl/app"),
    ] {
        let project = applied(&[&app]);
        grant_by_hand(&project, "User:sa-1", "WRITE", "orders");
        project.specs(&specs(&[second_connection, &app, &claim]));
        project.run(&format!("apply --yes {flags}")).succeeds().changes_nothing();
    }
    // An orphan's entry goes only when that is asked for.
    let project = applied(&[&exclusive(ACL), &other]);
    project.specs(&specs(&[&exclusive(ACL)]));
    project.apply().says("still grants access").changes_nothing();
    project
        .specs(&specs(&[&exclusive(ACL), "kind: Removed\nname: r\nspec: { addresses: [KafkaAcl/other], keep: true }"]));
    project.run("apply --yes").exits(1).says("would revoke the entries that are to be kept");
}

#[test]
fn an_entry_stays_while_a_document_that_may_declare_it_is_not_worked_out() {
    let cloud = "kind: Connection\nname: cloud\nspec: { type: confluent-cloud, endpoint: 'http://127.0.0.1:9' }";
    let project = applied(&[cloud]);
    let account = project.by_hand("POST", "/iam/v2/service-accounts", &json!({ "display_name": "billing" }));
    let principal = format!("User:{}", account["id"].as_str().unwrap());
    grant_by_hand(&project, &principal, "WRITE", "invoices");
    let by_name = "kind: KafkaAcl\nname: other\nspec: { service_account: billing, rules: [{ resource: topic, name: invoices, operations: [write] }] }";
    project.specs(&specs(&[cloud, &exclusive(ACL).replace("User:sa-1", &principal), by_name]));
    project.run("apply --yes --target KafkaAcl/app").succeeds().says("KafkaAcl/other@main may declare it");
    assert_eq!(grants(&project), ["DESCRIBE orders", "READ orders", "WRITE invoices"]);
}

#[test]
fn a_list_that_fails_revokes_nothing_and_is_no_all_clear() {
    let project = applied(&[&exclusive(ACL)]);
    grant_by_hand(&project, "User:sa-1", "ALL", "*");
    let second_read_fails = "faults: [{ path: '*/acls', writes: false, skip: 1, status: 403 }]";
    project.run_under(second_read_fails, "apply --yes").exits(3).says("unknown KafkaAcl/app").changes_nothing();
}

#[test]
fn offboarding_leaves_an_exclusive_principal_nothing_and_keeping_leaves_it_all() {
    let removed = "kind: Removed\nname: gone\nspec: { addresses: [KafkaAcl/app], keep: false }";
    let project = applied(&[&exclusive(ACL)]);
    grant_by_hand(&project, "User:sa-1", "ALL", "*");
    project.specs(&specs(&[&removed.replace("false", "true")]));
    project.fork().apply().changes_nothing();
    project.specs(&specs(&[removed]));
    at_every_write(&project, "apply --yes", &KILLS, |project| {
        assert_eq!((grants(project).len(), project.records().len()), (0, 0));
    });
}
