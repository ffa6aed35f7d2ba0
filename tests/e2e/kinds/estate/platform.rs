//! Environments, clusters and service accounts.

use serde_json::json;

use super::*;

const ENVIRONMENT: &str = "kind: ConfluentEnvironment\nname: prod\nspec: { stream_governance: essentials }";
const CROWD: &str =
    "edits: [{ method: POST, path: /iam/v2/service-accounts, body: { display_name: 'team-{n}' }, repeat: 250 }]";

#[test]
fn every_type_of_cluster_is_made_and_reads_back_as_declared() {
    let project = applied(&["
kind: KafkaCluster
name: $(each.key)
for_each: [basic, standard, enterprise, freight]
spec: { environment: env-000001, type: $(each.key), cloud: AWS, region: eu-west-1, availability: multi_zone, max_ecku: 4 }
---
kind: KafkaCluster
name: dedicated
spec: { environment: env-000001, type: dedicated, cloud: gcp, region: us-east1, cku: 1, network: n-abc, availability: low }"]);
    project.assert_converged();
    let mut kinds: Vec<_> =
        listed(&project, CLUSTERS).iter().map(|row| row["spec"]["config"]["kind"].to_string()).collect();
    kinds.sort();
    assert_eq!(kinds.concat(), r#""Basic""Dedicated""Enterprise""Freight""Standard""#);
    assert!(output(&project, "KafkaCluster/dedicated.bootstrap_servers").starts_with("pkc-"));
    assert!(!output(&project, "KafkaCluster/dedicated.crn").contains("kafka="));

    project.change("cku: 1", "cku: 3");
    project.apply();
    assert!(listed(&project, CLUSTERS).iter().any(|row| row["status"]["cku"] == 3), "the resize is waited for");
}

#[test]
fn only_basic_to_standard_is_a_change_in_place() {
    let project = applied(&[CLUSTER]);
    project.change("basic", "standard");
    assert_eq!(project.apply().writes(), ["PATCH /cmk/v2/clusters/lkc-000001"]);
    for (from, to) in [("standard", "basic"), ("eu-west-1", "eu-west-2"), ("env-000001", "env-other")] {
        let project = project.fork();
        project.change(from, to);
        project.run("apply --yes").exits(1).says("--replace").changes_nothing();
        project.run("apply --yes --replace *").exits(1).says("--allow-data-loss").changes_nothing();
        let replace = project.run("apply --yes --replace * --allow-data-loss *").succeeds();
        assert_eq!(replace.writes(), ["DELETE /cmk/v2/clusters/lkc-000001", "POST /cmk/v2/clusters"]);
        project.assert_converged();
    }
}

#[test]
fn a_lost_reply_leaves_one_cluster_although_lists_lag() {
    let project = project(&[CLUSTER]);
    let lost = "{ lag: 1m, faults: [{ writes: true, times: 1, effect: drop, when: after }] }";
    assert_eq!(project.run_under(lost, "apply --yes").succeeds().writes(), ["POST /cmk/v2/clusters"]);
    project.assert_converged();
}

#[test]
fn two_clusters_of_one_name_are_not_guessed_between() {
    let project = applied(&[CLUSTER]);
    let spec = json!({
        "display_name": "main", "availability": "LOW", "cloud": "AWS", "region": "eu-west-1",
        "config": { "kind": "Basic" }, "environment": { "id": "env-000001" },
    });
    project.by_hand("POST", "/cmk/v2/clusters", &json!({ "spec": spec }));
    project.assert_converged();
    project.run("state forget KafkaCluster/main").succeeds();
    project.run("apply --yes --adopt").exits(3).says("lkc-000001, lkc-000002").changes_nothing();
}

#[test]
fn a_failed_cluster_stays_recorded() {
    let project = project(&[CLUSTER]);
    let failing = "scripts: [{ resource: KafkaCluster/main, states: [{ state: FAILED }] }]";
    project.run_under(failing, "apply --yes").exits(1).says("FAILED");
    project.run("apply --yes").exits(1).changes_nothing();
    assert_eq!(project.record("KafkaCluster/main@cloud").unwrap()["id"], "lkc-000001");
}

#[test]
fn the_registry_comes_with_the_first_cluster() {
    let project = applied(&[ENVIRONMENT, &CLUSTER.replace("env-000001", "prod")]);
    assert_eq!(output(&project, "KafkaCluster/main.schema_registry_id"), "lsrc-000001");
    assert_eq!(project.get("/srcm/v3/clusters?environment=env-000001")["data"][0]["status"]["phase"], "PROVISIONED");
    let key = "kind: ApiKey\nname: registry\nspec: { owner: sa-1, resource: { id: $(ConfluentEnvironment/prod.schema_registry_id), environment: prod } }";
    project.specs(&format!("{}\n---\n{key}", project.read("specs/main.yaml")));
    let unready = "faults: [{ path: /subjects, status: 401, times: 2 }]";
    project.run_under(unready, "apply --yes").succeeds();
    assert_eq!(listed(&project, KEYS)[0]["spec"]["resource"]["id"], "lsrc-000001");
    project.assert_converged();
}

#[test]
fn an_environment_is_not_deleted_with_someone_elses_cluster_in_it() {
    let project = applied(&[ENVIRONMENT, &CLUSTER.replace("env-000001", "prod")]);
    project.run("state forget KafkaCluster/main").succeeds();
    project.run("destroy --yes --allow-data-loss *").exits(1).says("unmanaged KafkaCluster main").changes_nothing();
}

#[test]
fn the_records_of_an_environment_that_was_deleted_by_hand_stay_until_they_are_forgotten() {
    let project = applied(&[ENVIRONMENT, &CLUSTER.replace("env-000001", "prod")]);
    project.by_hand("DELETE", "/org/v2/environments/env-000001", &Value::Null);
    project.run("apply --yes").exits(1).says("vanished").changes_nothing();
    project.run("destroy --yes").exits(3).says("if env-000001 has been deleted");
    project.run("state forget KafkaCluster/main").succeeds();
    project.run("destroy --yes").succeeds().changes_nothing();
    assert_eq!(project.records().len(), 0);
}

#[test]
fn a_403_names_the_role_and_drops_no_record() {
    let project = applied(&[CLUSTER]);
    let records = project.records();
    for (fault, code) in [("method: DELETE", 1), ("path: '/cmk/*'", 3), ("path: '*'", 3)] {
        let denied = format!("faults: [{{ {fault}, status: 403 }}]");
        project.run_under(&denied, "destroy --yes --allow-data-loss *").exits(code).says("managing these takes");
        assert_eq!(project.records(), records);
    }
}

#[test]
fn an_account_on_the_third_page_is_found_and_a_failed_second_page_creates_nothing() {
    let project = project(&["kind: ServiceAccount\nname: team-240"]);
    let plan = project.run_under(CROWD, "plan -o json").succeeds();
    assert_eq!(plan.actions(), ["adopt ServiceAccount/team-240@cloud"]);
    assert_eq!(plan.requests().len(), 4, "the organisation, and three pages");

    let broken = "{ speed: 1000, faults: [{ path: '*page_token=sa-000100', status: 500 }] }";
    let apply = project.run_under(broken, "apply --yes --adopt -o json").exits(3).changes_nothing();
    assert_eq!(apply.actions(), ["unknown ServiceAccount/team-240@cloud"]);
    assert_eq!(project.records().len(), 0);
}

#[test]
fn pages_that_go_round_in_a_circle_are_unknown() {
    let project = project(&["kind: ServiceAccount\nname: app"]);
    let circle = "faults: [{ method: GET, status: 200, reply: { data: [], metadata: { next: 'http://127.0.0.1:9/?page_token=a' } } }]";
    project.run_under(circle, "apply --yes").exits(3).says("no new page").changes_nothing();
}

#[test]
fn mistakes_in_a_cluster_are_found_offline() {
    for (from, to, message) in [("basic", "dedicated", "needs a `cku`"), ("basic", "basic, cku: 2", "only a dedicated")]
    {
        project(&[&CLUSTER.replace(from, to)]).run("validate").exits(1).says(message);
    }
}
