//! States that the vendors' own providers wrote.

use serde_json::{Value, json};

use crate::adopt::terraform::estate::assert_rotates_and_goes;
use crate::adopt::terraform::made::Made;
use crate::harness::Project;

const ADOPT: &str = "adopt --from-terraform terraform.tfstate -o json";

fn recorded(path: &str) -> String {
    std::fs::read_to_string(format!("{}/../shared/contracts/{path}.tfstate", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn preview(path: &str) -> Value {
    let project = Project::empty();
    project.write("terraform.tfstate", recorded(path));
    project.run_direct(&format!("{ADOPT} --dry-run")).succeeds().never_says("simulated-secret").json()
}

fn items<'a>(object: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    object[key].as_array().unwrap().iter()
}

/// Terraform's addresses of the entries with this result.
fn instances<'a>(report: &'a Value, result: &str) -> Vec<&'a str> {
    let entries = items(report, "resources").filter(|entry| entry["result"] == result);
    entries.flat_map(|entry| items(entry, "terraform")).map(|address| address.as_str().unwrap()).collect()
}

fn not_carried(report: &Value) -> Vec<String> {
    let omissions = items(report, "resources").flat_map(|entry| items(entry, "not_carried"));
    let mut named: Vec<_> =
        omissions.map(|it| format!("{} {}", it["terraform"], it["attribute"]).replace('"', "")).collect();
    named.sort();
    named
}

#[test]
#[ignore = "needs real servers' recordings in ../shared/contracts: see CONTRIBUTING.md"]
fn confluents_estate_is_adopted_whole_and_then_rotated_and_destroyed() {
    let made = Made::from(&recorded("confluent/terraform/estate"));
    let report = made.run(ADOPT).succeeds().changes_nothing().never_says("simulated-secret").json();
    assert_eq!((instances(&report, "adopted").len(), not_carried(&report)), (30, vec![]), "{report:#}");
    assert!(
        items(&report, "resources").all(|entry| entry["copied"] == json!([]) && entry["fields"] == json!([])),
        "{report:#}"
    );
    assert_eq!(report["warnings"], json!([]));
    let fields: Vec<_> = items(&report, "secrets").map(|secret| secret["field"].as_str().unwrap()).collect();
    assert_eq!(fields, ["aws.access.key.id", "aws.secret.access.key"]);
    for (secret, value) in items(&report, "secrets").zip(["made-up-access-key", "made-up-access-secret"]) {
        made.project.set_env(secret["variable"].as_str().unwrap(), value);
    }
    let specs = made.specs();
    assert!(!specs.contains("-00000") && specs.contains("kafka_offset: 100"), "{specs}");
    made.run("plan --detailed-exitcode").succeeds();
    assert_rotates_and_goes(&made, &["/connectors/S3_SINKConnector_0/config", "/links/recovery/configs"]);
}

#[test]
#[ignore = "needs real servers' recordings in ../shared/contracts: see CONTRIBUTING.md"]
fn confluents_edge_cases_are_converted_or_named() {
    let report = preview("confluent/terraform/edge");
    assert_eq!((instances(&report, "adopted").len(), instances(&report, "skipped")), (13, vec![]), "{report:#}");
    let named = ["v1 recreate_on_update", "v1 schema", "v2 hard_delete", "v2 recreate_on_update"];
    assert_eq!(not_carried(&report), named.map(|it| format!("confluent_schema.{it}")));
}

#[test]
#[ignore = "needs real servers' recordings in ../shared/contracts: see CONTRIBUTING.md"]
fn confluents_two_aliases_are_two_places() {
    let report = preview("confluent/terraform/two-aliases");
    let addresses: Vec<_> = items(&report, "resources").map(|entry| &entry["address"]).collect();
    assert_eq!(addresses, ["KafkaTopic/orders@kafka-eu", "KafkaTopic/orders@kafka-us"]);
    assert_eq!(items(&report, "unset_variables").count(), 6);
}

#[test]
#[ignore = "needs real servers' recordings in ../shared/contracts: see CONTRIBUTING.md"]
fn ranchers_and_azures_states_convert_whole() {
    for (vendor, count, named) in [("rancher", 11, 1), ("azure", 8, 0)] {
        let report = preview(&format!("{vendor}/terraform"));
        let omitted = not_carried(&report);
        assert_eq!((instances(&report, "adopted").len(), omitted.len()), (count, named), "{report:#}");
        assert!(omitted.iter().all(|it| it.ends_with("wait_for_cluster")));
    }
}
