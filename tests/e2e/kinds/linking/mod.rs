//! Cluster links and mirror topics, in the simulated cloud.

mod adopt;
mod drill;
mod half;
mod link;
mod mirror;
mod proof;

use serde_json::Value;

use crate::harness::Project;

const STANDBY: &str = "/kafka/v3/clusters/lkc-standby";

macro_rules! connection {
    () => {
        "
kind: Connection
name: standby
spec: { type: kafka-rest, endpoint: 'http://127.0.0.1:9', cluster_id: lkc-standby }
"
    };
}
macro_rules! link {
    () => {
        "
kind: ClusterLink
name: recovery
spec:
  source:
    cluster_id: lkc-primary
    bootstrap_servers: SASL_SSL://127.0.0.1:9
    api_key: LINKKEY
    api_secret: $(secret.LINK_SECRET)
  config:
    consumer.offset.sync.ms: 5s
"
    };
}
const CONNECTION: &str = connection!();
const LINK: &str = link!();
const LINKED: &str = concat!(connection!(), "---", link!());
const MIRROR: &str = "
kind: MirrorTopic
name: orders
spec: { link: recovery, state: active }
";
const SOURCE_DOWN: &str = "scripts: [{ resource: ClusterLink/*, on: now, states: [{ state: UNAVAILABLE }] }]";

fn applied(documents: &[&str]) -> Project {
    let project = Project::with(&documents.join("---"));
    project.apply();
    project
}

fn rows(project: &Project, route: &str) -> Vec<Value> {
    project.get(&format!("{STANDBY}/{route}"))["data"].as_array().unwrap().clone()
}

fn status(project: &Project) -> Value {
    rows(project, "links/-/mirrors")[0]["mirror_status"].clone()
}
