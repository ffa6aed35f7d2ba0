use serde_json::json;

use super::*;
use crate::harness::conformance::{Case, conformance};

const SECRET: &str = "{ kind: RancherSecret, name: login, spec: { cluster: local, namespace: fleet-default, labels: { tier: a }, data: { dsn: s3cret-one } } }";
const SECRETS: &str = "rancher.invalid/k8s/clusters/local/api/v1/namespaces/fleet-default/secrets";

fn amend(project: &Project, change: impl FnOnce(&mut Value)) {
    put_back(project, &format!("{SECRETS}/login"), change);
}

conformance!(
    conforms,
    Case {
        base: CONNECTION,
        document: SECRET,
        address: "RancherSecret/login@rancher",
        update: Some(("s3cret-one", "s3cret-two")),
        drift: Some(|project| amend(project, |secret| secret["metadata"]["labels"]["tier"] = json!("b"))),
        reads: "*/secrets*",
        count: |project| project.get(SECRETS)["items"].as_array().unwrap().len(),
    }
);

#[test]
fn a_changed_value_is_drift_and_other_keys_stay_and_nothing_shows() {
    let project = applied(&[SECRET]);
    amend(&project, |secret| secret["data"] = json!({ "dsn": "b3RoZXItb25l", "theirs": "/w==" }));
    let run = project.apply().says("[drift]").never_says("s3cret").never_says("other-one");
    assert_eq!(
        project.get(&format!("{SECRETS}/login"))["data"],
        json!({ "dsn": "czNjcmV0LW9uZQ==", "theirs": "/w==" })
    );
    for written in [json!(run.traffic).to_string(), project.read(".reconcile/sandbox/state.json")] {
        assert!(!written.contains("s3cret") && !written.contains("czNjcmV0"), "{written}");
    }
    amend(&project, |secret| secret["data"] = json!({ "theirs": "/w==" }));
    project.apply().says("data.dsn").says("[drift]");
    project.change("name: login,", "name: login, exclusive: true,");
    project.apply();
    assert_eq!(project.get(&format!("{SECRETS}/login"))["data"], json!({ "dsn": "czNjcmV0LW9uZQ==" }));
}

#[test]
fn an_immutable_secret_needs_a_replace() {
    let project = applied(&[&SECRET.replace("labels:", "immutable: true, labels:")]);
    project.change("s3cret-one", "s3cret-two");
    project.run("apply --yes").exits(1).says("the secret is immutable").changes_nothing();
    project.run("apply --yes --replace *").succeeds();
    project.assert_converged();
}

#[test]
fn secrets_follow_their_namespace_into_a_new_cluster_and_are_read_in_one_list() {
    let project = applied(&[
        CREDENTIAL,
        EKS,
        "{ kind: RancherProject, name: team, spec: { cluster: prod } }",
        "{ kind: RancherNamespace, name: web, spec: { project: team } }",
        "{ kind: RancherSecret, name: 'key-$(each.key)', for_each: [a, b, c, d], spec: { cluster: prod, namespace: web, data: { a: s3cret-one } } }",
    ]);
    let requests = project.run("plan --detailed-exitcode").succeeds().requests();
    let of_secrets: Vec<_> = requests.iter().filter(|it| it.contains("/secrets")).collect();
    assert_eq!(of_secrets, ["GET /k8s/clusters/c-000001/api/v1/namespaces/web/secrets"]);
    project.run("destroy --yes --allow-data-loss *").succeeds();
    assert!(project.records().is_empty());
}
