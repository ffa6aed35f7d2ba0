use serde_json::json;

use super::*;
use crate::harness::conformance::{Case, conformance};

conformance!(
    conforms,
    Case {
        base: CONNECTION,
        document: CREDENTIAL,
        address: "RancherCredential/aws@rancher",
        update: Some(("s3cret-one", "s3cret-two")),
        drift: Some(|project| edit(
            project,
            "cloudcredentials",
            "aws",
            json!({ "amazonec2credentialConfig": { "accessKey": "AKIA2" } })
        )),
        reads: "/v3/cloudcredentials*",
        count: |project| named(project, "cloudcredentials", "aws").len(),
    }
);

#[test]
fn a_lost_reply_makes_no_duplicate_while_reads_lag() {
    let project = declared(&[CREDENTIAL, "{ kind: RancherProject, name: team, spec: { cluster: local } }"]);
    let scenario = "{ lag: 20s, faults: [{ method: POST, effect: drop, when: after }] }";
    assert_eq!(project.run_under(scenario, "apply --yes --wait timeout=24h").succeeds().writes().len(), 2);
    project.assert_converged();
}

#[test]
fn an_update_keeps_what_others_added_and_resets_what_left_the_spec() {
    let project = applied(&[&CREDENTIAL.replace("AKIA1", "AKIA1, default_region: eu-west-1")]);
    let body = json!({ "annotations": { "owner": "ops" }, "amazonec2credentialConfig": {} });
    edit(&project, "cloudcredentials", "aws", body);
    project.change(", default_region: eu-west-1", "");
    project.change("description: first,", "name: amazon,");
    project.apply().never_says("s3cret-one");
    let live = the(&project, "cloudcredentials", "amazon");
    assert_eq!((&live["annotations"]["owner"], &live["description"]), (&json!("ops"), &json!("")));
    assert_eq!(live["amazonec2credentialConfig"]["defaultRegion"], "");
    assert!(!project.read(".reconcile/sandbox/state.json").contains("s3cret-one"));
    project.assert_converged();
}

#[test]
fn another_cloud_needs_a_replace() {
    let project = applied(&[CREDENTIAL]);
    project.change(
        "aws: { access_key: AKIA1, secret_key: s3cret-one }",
        "google: { auth_encoded_json: '{\"key\": \"s3cret\"}' }",
    );
    project.run("apply --yes").exits(1).says("cannot be changed in place from aws to google").changes_nothing();
    let run = project.run("apply --yes --replace *").succeeds();
    assert!(!json!(run.traffic).to_string().contains("s3cret"));
    assert!(the(&project, "cloudcredentials", "aws")["googlecredentialConfig"].is_object());
    project.assert_converged();
}

#[test]
fn it_is_deleted_only_once_no_cluster_uses_it() {
    let project = applied(&[CREDENTIAL, EKS]);
    project.run("state forget RancherCluster/prod").succeeds();
    project.specs(CONNECTION);
    project.run("plan --prune").exits(1).says("it is still used by the RancherCluster prod");
}

#[test]
fn a_cluster_that_stays_or_that_rancher_built_blocks_its_delete() {
    let project = applied(&[CREDENTIAL, EKS]);
    let replaced = project.fork();
    replaced.change("aws: { access_key: AKIA1, secret_key: s3cret-one }", "google: { auth_encoded_json: s3cret }");
    replaced.run("plan --replace *").exits(1).says("it is still used by the RancherCluster prod");

    let id = &the(&project, "cloudcredentials", "aws")["id"];
    let pool = json!({ "name": "a", "machineConfigRef": { "name": "a" }, "cloudCredentialSecretName": id });
    let built = json!({ "metadata": { "name": "edge" }, "spec": { "rkeConfig": { "machinePools": [pool] } } });
    project.by_hand(
        "POST",
        &format!("{KUBERNETES}/apis/provisioning.cattle.io/v1/namespaces/fleet-default/clusters"),
        &built,
    );
    let run = project.run("destroy --yes --allow-data-loss *").exits(1).changes_nothing();
    run.says("it is still used by the RancherProvisionedCluster edge;");
}

#[test]
fn an_azure_environment_goes_back_to_the_public_cloud() {
    let keys = "client_id: a, client_secret: s3cret, subscription_id: b, environment: AzureChinaCloud";
    let project = applied(&[&format!("{{ kind: RancherCredential, name: azure, spec: {{ azure: {{ {keys} }} }} }}")]);
    project.change(", environment: AzureChinaCloud", "");
    project.apply();
    assert_eq!(the(&project, "cloudcredentials", "azure")["azurecredentialConfig"]["environment"], "AzurePublicCloud");
    project.assert_converged();
}

#[test]
fn a_driver_that_is_not_active_is_warned_of() {
    let inactive = "faults: [{ path: /v3/nodedrivers/*, status: 200, reply: { id: amazonec2, active: false } }]";
    declared(&[CREDENTIAL]).run_under(inactive, "plan").succeeds().says("the driver amazonec2 is not active");
}

#[test]
fn a_cluster_is_switched_to_a_new_one_as_the_old_is_pruned() {
    let project = applied(&[CREDENTIAL, EKS]);
    project.change("name: aws", "name: fresh");
    project.change("credential: aws", "credential: fresh");
    project.run("apply --yes --prune").succeeds();
    assert_eq!(
        the(&project, "clusters", "prod")["eksConfig"]["amazonCredentialSecret"],
        the(&project, "cloudcredentials", "fresh")["id"]
    );
    assert!(named(&project, "cloudcredentials", "aws").is_empty());
}
