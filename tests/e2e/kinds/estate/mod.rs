//! Confluent Cloud's control plane, and estates that are built on its outputs.

mod adopt;
mod conformance;
mod control_plane;
mod grants;
mod keys;
mod limits;
mod oauth;
mod organizations;
mod ownership;
mod platform;
mod whole;

use serde_json::Value;

use crate::harness::{Project, Run};

const ENVIRONMENTS: &str = "/org/v2/environments?";
const CLUSTERS: &str = "/cmk/v2/clusters?environment=env-000001";
const ACCOUNTS: &str = "/iam/v2/service-accounts?";
const BINDINGS: &str = "/iam/v2/role-bindings?crn_pattern=crn";
const KEYS: &str = "/iam/v2/api-keys?";
const QUOTAS: &str = "/kafka-quotas/v1/client-quotas?environment=env-000001&spec.cluster=lkc-000001";

/// Port 9 of loopback serves nothing, so a run that forgot `--sandbox` reaches no one.
const CLOUD: &str = "
kind: Connection
name: cloud
spec: { type: confluent-cloud, endpoint: 'http://127.0.0.1:9', api_key: key, api_secret: cloud-secret }
";

const CLUSTER: &str = "
kind: KafkaCluster
name: main
spec: { environment: env-000001, type: basic, cloud: aws, region: eu-west-1 }
";

/// A key of a cluster that is there from the start, and a topic over a connection built from it.
const KEY_IN_USE: &str = "
kind: ApiKey
name: app
spec: { owner: sa-1, resource: { id: lkc-a, environment: env-a } }
---
kind: Connection
name: main
spec:
  { type: kafka-rest, endpoint: 'http://127.0.0.1:9', cluster_id: lkc-a, api_key: $(ApiKey/app.id), api_secret: $(ApiKey/app.secret) }
---
kind: KafkaTopic
name: orders
spec: { partitions: 1 }
";

fn project(documents: &[&str]) -> Project {
    Project::with(&[&[CLOUD], documents].concat().join("\n---\n"))
}

fn applied(documents: &[&str]) -> Project {
    let project = project(documents);
    project.apply();
    project
}

fn listed(project: &Project, collection: &str) -> Vec<Value> {
    project.get(&format!("{collection}&page_size=100"))["data"].as_array().unwrap().clone()
}

fn output(project: &Project, wanted: &str) -> String {
    project.run(&format!("output {wanted}")).succeeds().stdout.trim().to_owned()
}

/// Where in a run's writes those that hold the text are. There is at least one.
#[track_caller]
fn positions(run: &Run, text: &str) -> Vec<usize> {
    let writes = run.writes().into_iter().enumerate();
    let found: Vec<_> = writes.filter(|(_, write)| write.contains(text)).map(|(at, _)| at).collect();
    assert!(!found.is_empty(), "no `{text}` in {:#?}", run.writes());
    found
}

#[track_caller]
fn assert_in_order(run: &Run, texts: &[&str]) {
    for pair in texts.windows(2) {
        assert!(positions(run, pair[0]).last() < positions(run, pair[1]).first(), "{pair:?} in {:#?}", run.writes());
    }
}
