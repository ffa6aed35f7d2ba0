//! Azure's kinds, and the documents and hand edits that their tests share.

mod adoption;
mod children;
mod failover;
mod operations;
mod parameters;
mod replicas;
mod server;
mod sign_in;

use serde_json::{Value, json};

use crate::harness::{Project, Run};

const SUBSCRIPTION: &str = "/subscriptions/00000000-0000-0000-0000-000000000001";
const FAST: &str = "speed: 1000";

macro_rules! connection {
    () => {
        "kind: Connection\nname: azure\nspec: { type: azure, subscription_id: 00000000-0000-0000-0000-000000000001 }\n"
    };
}
macro_rules! primary {
    () => {
        "---
kind: PostgresServer
name: orders-central
spec:
  resource_group: central
  location: centralus
  version: 16
  sku: Standard_D2ads_v5
  storage_gb: 64
  administrator: { login: orders_admin, password: $(secret.ORDERS_PASSWORD) }
  tags: { team: orders }
"
    };
}
macro_rules! replica {
    () => {
        "---
kind: PostgresServer
name: orders-east
spec: { resource_group: east, location: eastus2, replica_of: orders-central }
"
    };
}

// These use the macros above.
mod clusters;
mod generic;
mod security;

const CONNECTION: &str = connection!();
const PRIMARY: &str = primary!();
const REPLICA: &str = replica!();
const WITH_PRIMARY: &str = concat!(connection!(), primary!());
const WITH_REPLICA: &str = concat!(connection!(), primary!(), replica!());
const DATABASE: &str = "---\nkind: PostgresDatabase\nname: orders\nspec: { server: orders-central, charset: utf8 }\n";
const RULE: &str =
    "---\nkind: PostgresFirewallRule\nname: office\nspec: { server: orders-central, start_ip: 203.0.113.7 }\n";
const ENDPOINT: &str =
    "---\nkind: PostgresVirtualEndpoint\nname: orders\nspec: { servers: [orders-central, orders-east] }\n";

fn server_id(group: &str, name: &str) -> String {
    format!("{SUBSCRIPTION}/resourceGroups/{group}/providers/Microsoft.DBforPostgreSQL/flexibleServers/{name}")
}

fn central() -> String {
    server_id("central", "orders-central")
}

fn east() -> String {
    server_id("east", "orders-east")
}

/// A command at a speed that makes long operations short, with no deadline that a slow machine could miss.
fn quickly(project: &Project, command: &str) -> Run {
    project.run_under(FAST, &format!("{command} --wait timeout=24h"))
}

fn applied(documents: &[&str]) -> Project {
    let project = Project::with(&documents.concat());
    quickly(&project, "apply --yes").succeeds();
    project
}

/// Gives `orders-central` more fields.
fn extend(project: &Project, fields: &str) {
    project.change("  version: 16\n", &format!("  version: 16\n  {fields}\n"));
}

fn parameter(project: &Project, name: &str) -> Value {
    project.get(&format!("{}/configurations/{name}", central()))["properties"].take()
}

fn count(project: &Project, list: &str) -> usize {
    project.call("GET", list, &Value::Null).1["value"].as_array().map_or(0, Vec::len)
}

fn make_server(project: &Project, id: &str) {
    let properties = json!({ "version": "16", "administratorLogin": "other", "administratorLoginPassword": "x", "storage": { "storageSizeGB": 32 } });
    let sku = json!({ "name": "Standard_D2ads_v5", "tier": "GeneralPurpose" });
    project.by_hand("PUT", id, &json!({ "location": "centralus", "sku": sku, "properties": properties }));
}

fn make_replica(project: &Project, id: &str, source: &str) {
    let properties = json!({ "createMode": "Replica", "sourceServerResourceId": source });
    project.by_hand("PUT", id, &json!({ "location": "eastus2", "properties": properties }));
}

fn promote(project: &Project, replica: &str, mode: &str) {
    let promotion = json!({ "promoteMode": mode, "promoteOption": "Planned" });
    project.by_hand("PATCH", replica, &json!({ "properties": { "replica": promotion } }));
}
