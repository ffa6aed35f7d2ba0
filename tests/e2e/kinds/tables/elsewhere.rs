//! What a delete would take with it, and only another connection can see.

use serde_json::json;

use super::*;

const DESTROY: &str = "destroy --yes --allow-data-loss *";

const ENVIRONMENT: &str = "
kind: ConfluentEnvironment
name: shop
---
kind: Connection
name: flink
spec: { type: confluent-flink, endpoint: 'http://127.0.0.1:9', organization: org, environment: $(ConfluentEnvironment/shop.id) }
";

const POOLS: &str = "
kind: FlinkComputePool
name: busy
spec: { environment: shop, cloud: aws, region: eu-west-1, max_cfu: 5 }
---
kind: FlinkComputePool
name: idle
spec: { environment: shop, cloud: aws, region: eu-west-1, max_cfu: 5 }
";

const CLUSTER: &str = "
kind: KafkaCluster
name: main
spec: { environment: shop, type: standard, cloud: aws, region: eu-west-1, availability: high }
---
kind: Connection
name: lake
spec: { type: confluent-tableflow, endpoint: 'http://127.0.0.1:9', environment: $(ConfluentEnvironment/shop.id), cluster_id: $(KafkaCluster/main.id) }
";

fn made(documents: &[&str]) -> Project {
    let project = Project::with(&[&[CONNECTION, ENVIRONMENT], documents].concat().join("\n---\n"));
    project.apply();
    project
}

fn id(project: &Project, address: &str) -> String {
    project.record(&format!("{address}@organisation")).unwrap()["id"].as_str().unwrap().to_owned()
}

#[test]
fn a_statement_of_someone_elses_keeps_its_pool_and_its_environment() {
    let project = made(&[POOLS]);
    let statements =
        format!("/sql/v1/organizations/org/environments/{}/statements", id(&project, "ConfluentEnvironment/shop"));
    let submit = |name: &str, pool: &str| {
        let spec = json!({ "statement": "INSERT INTO b SELECT * FROM a", "compute_pool_id": pool });
        project.by_hand("POST", &statements, &json!({ "name": name, "spec": spec }));
    };
    submit("workspace-theirs", &id(&project, "FlinkComputePool/busy"));
    let run = project.run(&format!("{DESTROY} --target FlinkComputePool/* -o json")).exits(1).changes_nothing();
    let mut actions = run.actions();
    actions.sort();
    assert_eq!(actions, ["blocked FlinkComputePool/busy@organisation", "delete FlinkComputePool/idle@organisation"]);
    run.says("the unmanaged FlinkStatement workspace-theirs");

    project.by_hand("DELETE", &format!("{statements}/workspace-theirs"), &Value::Null);
    submit("other", "lfcp-default");
    let unread = "faults: [{ path: '*/statements*', status: 403 }]";
    project.run_under(unread, &format!("{DESTROY} --target FlinkComputePool/*")).exits(3).changes_nothing();
    project.run(&format!("{DESTROY} --target FlinkComputePool/*")).succeeds().never_says("were not read");
    project.run(DESTROY).exits(1).says("the unmanaged FlinkStatement other").changes_nothing();
    project.by_hand("DELETE", &format!("{statements}/other"), &Value::Null);
    project.run(DESTROY).succeeds();
}

#[test]
fn a_statement_of_ours_goes_before_its_pool_or_keeps_it() {
    let statement =
        "kind: FlinkStatement\nname: copy\nspec: { statement: INSERT INTO b SELECT * FROM a, compute_pool: busy }";
    let project = made(&[POOLS, statement]);
    project.change(statement, "");
    project.run(&format!("{DESTROY} --target FlinkComputePool/busy")).exits(1).says("FlinkStatement").changes_nothing();
    let writes = project.run(DESTROY).succeeds().writes();
    let position = |part: &str| writes.iter().rposition(|write| write.contains(part)).unwrap();
    assert!(position("/statements/") < position("/compute-pools/"), "{writes:?}");
}

#[test]
fn a_table_or_a_catalog_of_someone_elses_keeps_its_cluster() {
    for (theirs, spec) in
        [("TableflowTopic", "{}"), ("CatalogIntegration", "{ aws_glue: { provider_integration: cspi-1 } }")]
    {
        let document = format!("kind: {theirs}\nname: theirs\nspec: {spec}");
        let project = made(&[CLUSTER, &document]);
        project.fork().run(DESTROY).succeeds();
        project.run(&format!("state forget {theirs}/theirs")).succeeds();
        project.change(&document, "");
        project.run(DESTROY).exits(1).says(&format!("the unmanaged {theirs} theirs")).changes_nothing();
    }
}
