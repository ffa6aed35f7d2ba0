//! `offsets show` and `offsets reset` in the sandbox. Workers and brokers are under `real::kafka`.

mod connectors;
mod groups;
mod refusals;

use serde_json::{Value, json};

use crate::harness::Project;
use crate::kinds::kafka::{CONNECTIONS, CONNECTOR};

const WORKERS: &str = "kind: Connection\nname: connect\nspec: { type: kafka-connect, endpoint: 'http://127.0.0.1:9' }";
const RESET: &str = "offsets reset Connector/sink --yes --to";

pub fn at(topic: &str, partition: u8, offset: impl Into<Option<u64>>) -> Value {
    let offset = offset.into().map(|offset| json!({ "kafka_offset": offset }));
    json!({ "partition": { "kafka_topic": topic, "kafka_partition": partition }, "offset": offset })
}

/// The file that a reset prints.
pub fn printed_way_back(output: &str) -> &str {
    let start = output.rfind("{ \"offsets\"").unwrap_or_else(|| panic!("no old positions in {output}"));
    &output[start..start + output[start..].find("\n] }").unwrap() + 4]
}

/// A sink that has read `orders` up to 10 and 20. Its spec leaves its state unmanaged.
fn sink(connections: &str, state: &str) -> Project {
    let more = format!("  state: {state}\n  offsets: {}\n  config:", json!([at("orders", 0, 10), at("orders", 1, 20)]));
    let project = Project::with(&format!("{connections}\n---\n{}", CONNECTOR.replace("  config:", &more)));
    project.run_under("speed: 1000", "apply --yes --wait timeout=24h").succeeds();
    project.change(&format!("  state: {state}\n"), "");
    project.apply();
    project
}

pub fn on_cloud() -> Project {
    sink(CONNECTIONS, "running")
}

/// Its state, and then its offsets in the order of their partitions.
fn standing(project: &Project) -> String {
    let view = project.run("offsets show Connector/sink -o json").succeeds().changes_nothing().json();
    let offsets = view["offsets"].as_array().unwrap().iter().map(|row| format!(" {}", row["offset"]["kafka_offset"]));
    format!("{}{}", view["state"].as_str().unwrap(), offsets.collect::<String>())
}
