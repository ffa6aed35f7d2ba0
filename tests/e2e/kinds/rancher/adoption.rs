use serde_json::json;

use super::*;

#[test]
fn discovery_writes_specs_for_all_but_the_built_in() {
    let project = Project::empty();
    project.import("specs/rancher", "examples");
    project.run("apply --yes -f examples").succeeds();
    let ids = |project: &Project| {
        project.records().iter().map(|record| record["id"].to_string()).collect::<std::collections::BTreeSet<_>>()
    };
    let made = ids(&project);
    std::fs::remove_file(project.path(".reconcile/sandbox/state.json")).unwrap();
    project.specs(&CONNECTION.replace("rancher.invalid", "rancher.example.com"));
    project.run("adopt --discover --out specs/found").succeeds().changes_nothing();
    assert_eq!(ids(&project), made);
    project.assert_converged();
    project
        .run("render")
        .succeeds()
        .says("$(RancherCluster/production@rancher.id)")
        .says("limits_cpu")
        .never_says("cattle.io")
        .never_says("marker");
}

#[test]
fn a_terraform_state_is_converted_and_handed_back() {
    let project = declared(&[]);
    let make =
        |collection: &str, body: Value| project.by_hand("POST", &format!("{V3}/{collection}"), &body)["id"].take();
    let credential =
        make("cloudcredentials", json!({ "name": "aws", "amazonec2credentialConfig": { "accessKey": "AKIA1" } }));
    let eks =
        json!({ "imported": true, "amazonCredentialSecret": credential, "displayName": "shop", "region": "eu-west-1" });
    let cluster = make("clusters", json!({ "name": "prod", "eksConfig": eks }));
    let team = make(
        "projects",
        json!({ "name": "Team A", "clusterId": "local", "containerDefaultResourceLimit": { "limitsCpu": "1" } }),
    );
    make("clusters/local/namespaces", json!({ "name": "app", "projectId": team }));
    let binding = make(
        "projectroletemplatebindings",
        json!({ "name": "dev", "projectId": team, "roleTemplateId": "read-only", "userId": "u-a" }),
    );

    let eks = |imported| json!([{ "imported": imported, "cloud_credential_id": credential, "name": "shop", "region": "eu-west-1", "node_groups": [] }]);
    let keys = json!([{ "access_key": "AKIA1", "secret_key": "s3cret-one", "default_region": "" }]);
    let labels = json!({ "cattle.io/creator": "norman", "kubernetes.io/metadata.name": "app" });
    let resources = [
        (
            "cloud_credential",
            json!({ "id": credential, "name": "aws", "description": "", "amazonec2_credential_config": keys }),
        ),
        (
            "cluster",
            json!({ "id": cluster, "name": "prod", "driver": "EKS", "eks_config_v2": eks(true), "aks_config_v2": [] }),
        ),
        (
            "project",
            json!({ "id": team, "name": "Team A", "cluster_id": "local", "resource_quota": [], "container_resource_limit": [{ "limits_cpu": "1", "limits_memory": "" }] }),
        ),
        ("namespace", json!({ "id": "app", "name": "app", "project_id": team, "labels": labels })),
        (
            "project_role_template_binding",
            json!({ "id": binding, "name": "dev", "project_id": team, "role_template_id": "read-only", "user_id": "u-a", "user_principal_id": "local://u-a", "group_id": "" }),
        ),
        ("cluster", json!({ "id": "c-built", "name": "built", "driver": "EKS", "eks_config_v2": eks(false) })),
    ];
    let resources = resources.map(|(kind, attributes)| {
        let name = attributes["name"].as_str().unwrap().replace(' ', "_");
        json!({ "mode": "managed", "type": format!("rancher2_{kind}"), "name": name, "instances": [{ "attributes": attributes }] })
    });
    project.write("terraform.tfstate", json!({ "version": 4, "lineage": "l", "resources": resources }).to_string());

    let run = project.run("adopt --from-terraform terraform.tfstate --out specs/found").changes_nothing();
    let run = run.says("it is not an imported cluster").never_says("s3cret-one");
    assert_eq!(project.records().len(), 5, "{run}");
    project.apply().changes_nothing();
    project.assert_converged();
    project
        .run("render")
        .succeeds()
        .says("$(RancherCredential/aws@rancher.id)")
        .never_says("s3cret-one")
        .never_says("cattle.io");

    let released = project.run("state forget * --import-blocks").succeeds();
    for (id, suffix) in [(credential, ".amazonec2"), (cluster, ""), (team.clone(), ""), (team, ".app"), (binding, "")] {
        assert!(released.stdout.contains(&format!("\"{}{suffix}\"", id.as_str().unwrap())), "{id} in {released}");
    }
}
