use serde_json::{Value, json};

use super::users::{CLUSTER, CONNECTION, applied, project};
use crate::harness::Project;
use crate::harness::conformance::{Case, conformance};

const QUOTA: &str = "kind: KafkaQuota\nname: fraud\nspec: { user: fraud, produce: 1MiB, consume: 5MiB }";

fn quotas(project: &Project) -> Vec<Value> {
    project.get(&format!("{CLUSTER}/stand-in/quotas"))["data"].as_array().unwrap().clone()
}

fn by_hand(project: &Project, limits: Value) {
    let edit = json!({ "entity": { "user": "fraud" }, "limits": limits });
    project.by_hand("POST", &format!("{CLUSTER}/stand-in/quotas:alter"), &edit);
}

conformance!(
    quota,
    Case {
        base: CONNECTION,
        document: QUOTA,
        address: "KafkaQuota/fraud@main",
        update: Some(("consume: 5MiB", "request_percent: 12.5")),
        drift: Some(|project| by_hand(project, json!({ "producer_byte_rate": 1023 }))),
        reads: "*/quotas",
        count: |project| quotas(project).len(),
    }
);

#[test]
fn only_declared_limits_are_owned_unless_it_is_exclusive() {
    let project = project(QUOTA);
    by_hand(&project, json!({ "request_percentage": 50 }));
    project.apply();
    project.run("plan --unmanaged --detailed-exitcode").exits(2).says("request_percent");
    let exclusive = project.fork();
    project.run("destroy --yes").succeeds();
    assert_eq!(quotas(&project)[0]["limits"], json!({ "request_percentage": 50.0 }));

    exclusive.change("name: fraud\n", "name: fraud\nexclusive: true\n");
    exclusive.apply();
    assert_eq!(
        quotas(&exclusive)[0]["limits"],
        json!({ "consumer_byte_rate": 5_242_880.0, "producer_byte_rate": 1_048_576.0 })
    );
}

#[test]
fn every_sort_of_entity_is_applied_and_discovered() {
    let specs = [
        "user: '<default>', produce: 1e18",
        "client_id: '<default>', consume: 1000",
        "user: 'CN=a,O=b%2C', client_id: '<default>', controller_mutations: 0.5",
        "user: a, client_id: b, request_percent: 200",
        "ip: '::1', connection_rate: 10",
        "ip: '<default>', connection_rate: 100",
    ];
    let documents =
        (0..).zip(specs).map(|(n, spec)| format!("{{ kind: KafkaQuota, name: q{n}, spec: {{ {spec} }} }}\n---\n"));
    let project = project(&documents.collect::<String>());
    project.apply().says("it limits every client");
    assert!(quotas(&project).iter().any(|it| it["entity"] == json!({ "client-id": null, "user": "CN=a,O=b%2C" })));
    project.run("state forget *").succeeds();
    project.specs(CONNECTION);
    project.run("adopt --discover").succeeds().says("6 adopted").changes_nothing();
    project.assert_converged();
    project.run("destroy --yes").succeeds();
    assert_eq!(quotas(&project).len(), 0);
}

#[test]
fn a_quota_that_was_removed_by_hand_is_drift() {
    let project = applied(QUOTA);
    by_hand(&project, json!({ "producer_byte_rate": null, "consumer_byte_rate": null }));
    project.apply();
    assert_eq!(quotas(&project).len(), 1);
}

#[test]
fn a_wrong_quota_is_stopped_before_any_write() {
    for (spec, message) in [
        ("produce: 1MiB", "a quota is for a `user`"),
        ("user: a, ip: 10.0.0.1, produce: 1MiB", "a quota is for a `user`"),
        ("user: a", "needs a limit"),
        ("user: a, connection_rate: 1", "is for an `ip`"),
        ("ip: 10.0.0.1, produce: 1MiB", "takes no other limit"),
        ("user: a, produce: 0", "must be above 0"),
        ("user: a, request_percent: NaN", "must be above 0"),
        ("user: a, produce: 1.5", "whole number"),
        ("user: a, consume: fast", "is not a size"),
        ("ip: 10.0.0.0/8, connection_rate: 1", "the server would refuse it"),
    ] {
        let project = project(&format!("kind: KafkaQuota\nname: a\nspec: {{ {spec} }}"));
        project.run("apply --yes").exits(1).says(message).changes_nothing();
    }
}

#[test]
fn a_credential_for_topics_and_acls_alone_still_discovers_those() {
    let project =
        Project::with("kind: Connection\nname: main\nspec: { type: kafka, bootstrap_servers: '127.0.0.1:9' }");
    let denied = "faults: [{ path: '*/stand-in/*', status: 403 }, { path: '*/broker*', status: 403 }]";
    project.run_under(denied, "adopt --discover").succeeds().says("skipped").says("KafkaQuota/*@main");
    project.run_under(denied, "adopt --discover KafkaQuota/*").exits(3).says("unknown");
    project.run_under(denied, "plan --unmanaged").says("KafkaQuota/*@main is not checked");
}

#[test]
fn a_quota_on_a_users_principal_is_warned_of() {
    let project = applied(
        "kind: KafkaUser\nname: fraud\nspec: { mechanism: SCRAM-SHA-512 }\n---\n\
         kind: KafkaQuota\nname: fraud\nspec: { user: $(KafkaUser/fraud.principal), produce: 1MiB }",
    );
    project.run("plan").says("it does not limit the user fraud");
}

#[test]
fn a_discovered_quota_is_named_by_the_words_of_its_entity() {
    let project = Project::with(CONNECTION);
    for entity in [json!({ "user": "CN=a, O=b" }), json!({ "ip": "::1" }), json!({ "user": "*", "client-id": "?" })] {
        let key = if entity["ip"].is_null() { "producer_byte_rate" } else { "connection_creation_rate" };
        let quota = json!({ "entity": entity, "limits": { key: 9 } });
        project.by_hand("POST", &format!("{CLUSTER}/stand-in/quotas:alter"), &quota);
    }
    let run = project.run("adopt --discover").succeeds();
    run.says("KafkaQuota/CN-a-O-b@").says("KafkaQuota/ip-1@").says("KafkaQuota/684888c0-client-id-8a8de823@");
    project.assert_converged();
}
