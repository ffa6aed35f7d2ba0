//! The examples under `specs/` hold every kind, so they stand for a whole estate.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::harness::Project;

fn applied_examples() -> Project {
    let project = Project::empty();
    project.import("specs", "specs");
    project.apply();
    project
}

/// The applied examples with only their connections left in the specs, no state, and the records that were lost.
fn unmanaged_estate() -> (Project, Vec<Value>) {
    let project = applied_examples();
    let rendered = project.run("render -o json").succeeds().json();
    let mut connections = Vec::new();
    for mut document in rendered["documents"].as_array().unwrap().clone() {
        if document["kind"] == "Connection" {
            for value in document["spec"].as_object_mut().unwrap().values_mut() {
                let expression = value.as_str().and_then(|text| text.strip_suffix(')')?.split_once("$("));
                if let Some((start, output)) = expression.filter(|(_, expression)| expression.contains('/')) {
                    let end = project.run(&format!("output {output}")).succeeds().stdout;
                    *value = format!("{start}{}", end.trim()).into();
                }
            }
            connections.push(document.to_string());
        }
    }
    let records = project.records();
    let blocks = project.run("state forget * --import-blocks").succeeds().stdout;
    // The examples' registries do not give their ids, which Terraform needs, and it has no importer for the others.
    let one_way = ["# Schema", "# RegistryConfig/", "# KafkaQuota/", "# KafkaClusterConfig/"];
    assert!(
        blocks
            .lines()
            .filter(|line| line.contains("cannot be imported"))
            .all(|line| one_way.iter().any(|it| line.starts_with(it))),
        "{blocks}"
    );
    std::fs::remove_dir_all(project.path("specs")).unwrap();
    project.specs(&connections.join("\n---\n"));
    (project, records)
}

fn kind_of(record: &Value) -> &str {
    record["address"].as_str().unwrap().split('/').next().unwrap()
}

/// What tells each object, or each ACL entry, from all others.
fn identities(records: &[Value]) -> BTreeSet<String> {
    let of_record = |record: &Value| {
        let marks: Vec<String> = match kind_of(record) {
            "KafkaAcl" => record["applied"].as_object().unwrap().keys().cloned().collect(),
            _ => vec![record.get("id").unwrap_or(&record["key"]).to_string()],
        };
        marks.iter().map(|mark| format!("{} {} {mark}", kind_of(record), record["scope"])).collect::<Vec<_>>()
    };
    records.iter().flat_map(of_record).collect()
}

#[test]
fn every_kind_is_discovered_and_then_the_plan_is_empty() {
    let (project, lost) = unmanaged_estate();
    let listed = project.run("plan --unmanaged --detailed-exitcode -o json").exits(2).changes_nothing().json();
    let run = project.run("adopt --discover --out specs/found").succeeds().changes_nothing();
    let run = run.never_says("skipped").never_says("live value");
    project.run("plan --unmanaged --detailed-exitcode").succeeds();

    let records = project.records();
    let addresses = |all: &[Value]| all.iter().map(|it| it["address"].to_string()).collect::<BTreeSet<_>>();
    assert_eq!(addresses(listed["unmanaged"].as_array().unwrap()), addresses(&records));
    assert_eq!(identities(&records), identities(&lost), "{run}");
    let schema = project.run_direct("schema").json();
    let kinds = schema["properties"]["kind"]["enum"].as_array().unwrap().iter().map(|kind| kind.as_str().unwrap());
    let kinds: BTreeSet<_> = kinds
        .filter(|kind| !["Connection", "WaitPolicy", "Preset", "Rule", "Overlay", "Removed"].contains(kind))
        .collect();
    assert_eq!(records.iter().map(kind_of).collect::<BTreeSet<_>>(), kinds);

    project.run("adopt --discover --out specs/found").succeeds().says("0 adopted").never_says("skipped");
}

#[test]
fn discovered_specs_refer_to_each_other_by_name() {
    let (project, lost) = unmanaged_estate();
    project.run("adopt --discover --out specs/found").succeeds();
    assert!(project.record("RoleBinding/payments-deployer-EnvironmentAdmin-production@estate").is_some());
    let assigned = lost.iter().filter(|record| record["id"].is_string() && record["id"] != record["name"]);
    let ids: Vec<_> =
        assigned.filter(|record| kind_of(record) != "ApiKey").map(|record| record["id"].as_str().unwrap()).collect();
    for (path, content) in super::files(&project).into_iter().filter(|(path, _)| path.starts_with("specs/found")) {
        let text = String::from_utf8(content).unwrap();
        let words: Vec<_> = text.split([' ', '\n', ':', ',', '[', ']']).collect();
        let is_raw = |id: &&&str| words.contains(id) || (id.contains(':') && text.contains(**id));
        assert_eq!(ids.iter().find(is_raw), None, "{path}:\n{text}");
    }
}

#[test]
fn import_blocks_give_the_ids_that_terraforms_providers_document() {
    let project = applied_examples();
    let server = |name: &str| {
        let group = format!("/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/{name}");
        format!("{group}/providers/Microsoft.DBforPostgreSQL/flexibleServers/{name}")
    };
    let (primary, replica) = (server("shop-central"), server("shop-east"));
    let blocks = project.run("state forget * --import-blocks").succeeds().stdout;
    for (to, id) in [
        ("confluent_cluster_link.from_shop", "from-shop/DESTINATION/OUTBOUND/lkc-shop/lkc-analytics".to_owned()),
        ("confluent_kafka_mirror_topic.shop_clicks", "lkc-analytics/from-shop/shop.clicks".to_owned()),
        ("azurerm_postgresql_flexible_server.shop_east", replica.clone()),
        ("azurerm_postgresql_flexible_server_database.shop", format!("{primary}/databases/shop")),
        (
            "azurerm_postgresql_flexible_server_virtual_endpoint.shop",
            format!("{primary}/virtualEndpoints/shop|{replica}/virtualEndpoints/shop"),
        ),
    ] {
        assert!(blocks.contains(&format!("to = {to}\n  id = \"{id}\"")), "{to} {id}\n{blocks}");
    }
}
