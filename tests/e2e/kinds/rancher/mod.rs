//! Rancher's kinds, and what their tests share.

mod access;
mod adoption;
mod binding;
mod cluster;
mod connection;
mod credential;
mod namespace;
mod ownership;
mod people;
mod project;
mod provisioned;
mod quota;
mod secret;

use serde_json::Value;

use crate::harness::{Project, Run};

const V3: &str = "rancher.invalid/v3";
const KUBERNETES: &str = "rancher.invalid/k8s/clusters/local";

/// A connection, and then documents.
macro_rules! specs {
    ($($document:literal),*) => {
        concat!("{ kind: Connection, name: rancher, spec: { type: rancher, endpoint: 'https://rancher.invalid' } }", $("\n---\n", $document),*)
    };
}
use specs;

const CONNECTION: &str = specs!();
const CREDENTIAL: &str = "{ kind: RancherCredential, name: aws, spec: { description: first, aws: { access_key: AKIA1, secret_key: s3cret-one } } }";
const EKS: &str = "{ kind: RancherCluster, name: prod, spec: { description: first, eks: { credential: aws, name: shop, region: eu-west-1 } } }";

fn declared(documents: &[&str]) -> Project {
    Project::with(&[&[CONNECTION], documents].concat().join("\n---\n"))
}

fn applied(documents: &[&str]) -> Project {
    let project = declared(documents);
    project.apply();
    project
}

/// The rows of a collection that have this name.
fn named(project: &Project, collection: &str, name: &str) -> Vec<Value> {
    project.get(&format!("{V3}/{collection}?name={name}"))["data"].as_array().unwrap().clone()
}

#[track_caller]
fn the(project: &Project, collection: &str, name: &str) -> Value {
    let [row] = named(project, collection, name).try_into().unwrap();
    row
}

#[track_caller]
fn path_of(project: &Project, collection: &str, name: &str) -> String {
    format!("{V3}/{collection}/{}", the(project, collection, name)["id"].as_str().unwrap())
}

#[track_caller]
fn edit(project: &Project, collection: &str, name: &str, body: Value) {
    project.by_hand("PUT", &path_of(project, collection, name), &body);
}

/// Edits a Kubernetes object by hand.
#[track_caller]
fn put_back(project: &Project, path: &str, change: impl FnOnce(&mut Value)) {
    let mut object = project.get(path);
    change(&mut object);
    project.by_hand("PUT", path, &object);
}

fn bodies(run: &Run, method: &str) -> Vec<Value> {
    run.traffic.iter().filter(|line| line["method"] == method).map(|line| line["request"].clone()).collect()
}

#[test]
fn the_examples_apply_and_are_destroyed() {
    let project = Project::empty();
    project.import("specs/rancher", "specs");
    project.apply();
    project.assert_converged();
    project.run("status").succeeds();
    project.run("destroy --yes --allow-data-loss *").succeeds();
    for collection in ["cloudcredentials", "clusters", "projects", "projectroletemplatebindings", "users"] {
        assert_eq!(project.get(&format!("{V3}/{collection}"))["pagination"]["total"], 0, "{collection}");
    }
}

#[test]
fn mistakes_in_specs_are_found_offline() {
    for (document, message) in [
        ("RancherCredential, name: a, spec: {}", "exactly one of `aws`, `azure` and `google`"),
        ("RancherCluster, name: Prod, spec: {}", "lower-case letters"),
        ("RancherCluster, name: a, spec: { labels: { a.cattle.io/b: c } }", "is reserved"),
        (
            "RancherCluster, name: a, spec: { eks: { credential: asw, name: a, region: b } }",
            "neither a RancherCredential",
        ),
        (
            "RancherCluster, name: a, spec: { gke: { credential: 'a:cc-b', name: a, project: b } }",
            "`region` and `zone`",
        ),
        ("RancherProject, name: a, spec: { cluster: prdo }", "neither a RancherCluster in the specs"),
        ("RancherProject, name: a, spec: { cluster: local, quota: { pods: 1 } }", "`pods` in `namespace_quota` too"),
        ("RancherProject, name: a, spec: { cluster: local, container_limits: { pods: 1 } }", "no limit `pods`"),
        (
            "RancherNamespace, name: a, spec: { project: 'local:p-a', quota: { pods: 4GB } }",
            "not a Kubernetes quantity",
        ),
        ("RancherNamespace, name: a, spec: { project: 'local:p-a', quota: { pods: 1.5 } }", "not a whole number"),
        (
            "RancherProject, name: a, spec: { cluster: local, labels: { owner: Team Payments } }",
            "a label's value must be",
        ),
        ("RancherCluster, name: a, spec: { annotations: { 'a b': c } }", "the key `a b` must be"),
        (
            "RancherNamespace, name: a, spec: { project: 'local:p-a', labels: { kubernetes.io/metadata.name: b } }",
            "Kubernetes sets this label",
        ),
        (
            "RancherProject, name: a, spec: { cluster: local, quota: { pods: 5 }, namespace_quota: { pods: 10 } }",
            "default of 10 is above the project's `quota` of 5",
        ),
        (
            "RancherProject, name: a, spec: { cluster: local, container_limits: { requests_memory: 1Gi, limits_memory: 1G } }",
            "`requests_memory` of 1Gi is above",
        ),
        ("RancherNamespace, name: a, spec: { project: team }", "neither a RancherProject"),
        ("RancherProvisionedCluster, name: a, spec: { kubernetes_version: '1.33' }", "give a whole version"),
        (
            "RancherProvisionedCluster, name: a, spec: { kubernetes_version: v1.33.1+k3s1, machine_pools: { a: { driver: b } } }",
            "a pool needs `etcd_role`",
        ),
        (
            "RancherProvisionedCluster, name: a, spec: { kubernetes_version: v1.33.1+k3s1, machine_pools: { a: { driver: b, machine_config: { root_size: 1 } } } }",
            "as Rancher spells it",
        ),
        (
            "RancherProvisionedCluster, name: local, spec: { kubernetes_version: v1.33.1+k3s1 }",
            "Rancher refuses a name",
        ),
        (
            "RancherProvisionedCluster, name: ab, spec: { kubernetes_version: v1.33.1+k3s1, machine_pools: { a: { driver: b, rolling_update: { max_surge: lots } } } }",
            "give a number of machines",
        ),
        ("RancherSecret, name: a, spec: { cluster: local, namespace: b, data: { 'a b': c } }", "a key must be"),
        (
            "RancherRole, name: a, spec: { context: project, rules: [{ resources: [pods], verbs: [get] }] }",
            "a rule needs",
        ),
        ("RancherGlobalRoleBinding, name: a, spec: { role: user, group: ops }", "give a principal"),
        ("RancherRoleBinding, name: a, spec: { role: b, user: c }", "exactly one of `cluster` and `project`"),
        ("RancherRoleBinding, name: a, spec: { role: b, cluster: local }", "exactly one of `user` and `group`"),
    ] {
        declared(&[&format!("{{ kind: {document} }}")])
            .run_direct("validate")
            .exits(1)
            .says(message)
            .says("main.yaml:3");
    }
}
