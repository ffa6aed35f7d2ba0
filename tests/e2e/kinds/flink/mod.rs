//! Flink's statements and connections.

mod adopt;
mod connection;
mod statement;

use serde_json::{Value, json};

use crate::harness::Project;

pub const STATEMENTS: &str = "/sql/v1/organizations/org/environments/env-a/statements";
pub const CONNECTIONS: &str = "/sql/v1/organizations/org/environments/env-a/connections";

const FLINK: &str = "
kind: Connection
name: flink
spec: { type: confluent-flink, endpoint: 'http://127.0.0.1:9', organization: org, environment: env-a }
";

const COPY: &str = "
kind: FlinkStatement
name: copy
spec: { statement: INSERT INTO b SELECT * FROM a, compute_pool: lfcp-1, principal: sa-1, stopped: false, properties: { sql.current-catalog: shop } }
";

const MODEL: &str = "
kind: FlinkConnection
name: model
spec: { type: openai, endpoint: 'https://model.invalid', api_key: $(secret.FIRST) }
";

fn project(documents: &[&str]) -> Project {
    Project::with(&[&[FLINK], documents].concat().join("\n---\n"))
}

fn applied(documents: &[&str]) -> Project {
    let project = project(documents);
    project.apply();
    project
}

fn count(project: &Project, collection: &str) -> usize {
    project.get(collection)["data"].as_array().unwrap().len()
}

fn statement(project: &Project, name: &str) -> Value {
    project.get(&format!("{STATEMENTS}/{name}"))
}

fn submit(project: &Project, name: &str, spec: &Value) {
    project.by_hand("POST", STATEMENTS, &json!({ "name": name, "spec": spec }));
}
