use super::*;
use crate::adopt::terraform::{resource, tfstate};

const SQL: &str = "INSERT INTO b SELECT * FROM a;\n";

fn made_elsewhere() -> Project {
    let project = Project::empty();
    let properties = json!({ "sql.current-catalog": "shop", "sql.secrets.ai": "their-secret" });
    let spec = json!({ "statement": SQL, "compute_pool_id": "lfcp-1", "principal": "sa-1", "properties": properties });
    submit(&project, "copy", &spec);
    while statement(&project, "copy")["status"]["phase"] != "RUNNING" {}
    let auth_data = json!({ "kind": "PlaintextProvider", "data": r#"{"API_KEY":"their-secret"}"# });
    let spec = json!({ "connection_type": "OPENAI", "endpoint": "https://model.invalid", "auth_data": auth_data });
    project.by_hand("POST", CONNECTIONS, &json!({ "name": "model", "spec": spec }));
    project
}

#[test]
fn discovery_leaves_out_workspaces_and_a_secret_that_comes_later_replaces_nothing() {
    let project = made_elsewhere();
    submit(&project, "workspace-2023-11-15", &json!({ "statement": "SELECT 1" }));
    let server = project.serve("speed: 1000");
    project.specs(&FLINK.replace("http://127.0.0.1:9", &server.url));
    project.set_env("FLINK_API_KEY", "key");
    project.set_env("FLINK_API_SECRET", "flink-secret");
    project.set_env("RECONCILE_STATE_KEY", project.run_direct("state keygen").stdout.trim());
    let report = project.run_direct("adopt --discover -o json").succeeds().json();
    let addresses: Vec<_> = report["resources"].as_array().unwrap().iter().map(|it| &it["address"]).collect();
    assert_eq!(addresses, ["FlinkConnection/model@flink", "FlinkStatement/copy@flink"]);
    let secrets = report["secrets"].as_array().unwrap();
    assert_eq!(secrets.len(), 2, "{report:#}");
    secrets.iter().for_each(|secret| project.set_env(secret["variable"].as_str().unwrap(), "their-secret"));
    assert_eq!(project.run_direct("plan -o json").succeeds().actions(), ["update FlinkConnection/model@flink"]);
}

#[test]
fn terraforms_instances_are_adopted_and_can_be_given_back() {
    let own = json!({
        "rest_endpoint": "http://127.0.0.1:9", "credentials": [{ "key": "KEY", "secret": "flink-secret" }],
        "organization": [{ "id": "org" }], "environment": [{ "id": "env-a" }],
        "compute_pool": [{ "id": "lfcp-1" }], "principal": [{ "id": "sa-1" }],
    });
    // The provider block can hold all of that instead.
    for place in [own, json!({ "rest_endpoint": null, "credentials": [], "organization": null })] {
        let at_place = |attributes: Value| -> Value {
            [&attributes, &place].into_iter().flat_map(|it| it.as_object().unwrap().clone()).collect()
        };
        let statement = at_place(json!({
            "id": "env-a/lfcp-1/copy", "statement_name": "copy", "statement": SQL, "stopped": false, "latest_offsets": {},
            "properties": { "sql.current-catalog": "shop" }, "properties_sensitive": { "sql.secrets.ai": "their-secret" },
        }));
        let connection = at_place(json!({
            "id": "org/env-a/model", "display_name": "model", "type": "OPENAI", "endpoint": "https://model.invalid",
            "api_key": "their-secret", "password": null, "kind": "Connection",
        }));
        let project = made_elsewhere();
        project.set_env("FLINK_REST_ENDPOINT", "http://127.0.0.1:9");
        project.set_env("CONFLUENT_ORGANIZATION_ID", "org");
        let resources = [
            resource("confluent_flink_statement", "copy", &[statement]),
            resource("confluent_flink_connection", "model", &[connection]),
        ];
        project.write("terraform.tfstate", tfstate(&resources));
        let run = project.run("adopt --from-terraform terraform.tfstate").succeeds().changes_nothing();
        run.says("2 adopted").never_says("their-secret").never_says("not carried");
        project.assert_converged();
        (project.run("state forget * --import-blocks").succeeds())
            .says("to = confluent_flink_statement.copy\n  id = \"copy\"")
            .says("to = confluent_flink_connection.model\n  id = \"org/env-a/model\"")
            .says("export IMPORT_FLINK_COMPUTE_POOL_ID='lfcp-1'");
    }
}
