use serde_json::json;

use super::*;

const PLATFORM: &str = "
kind: ConfluentEnvironment\nname: prod\nspec: { stream_governance: essentials }\n---
kind: KafkaCluster\nname: main\nspec: { environment: prod, type: dedicated, cku: 1, cloud: aws, region: eu-west-1 }\n---
kind: ServiceAccount\nname: app\nspec: { description: The app }\n---
kind: RoleBinding\nname: app\nspec: { service_account: app, role: DeveloperRead, environment: prod, cluster: main, topic: 'a*' }\n---
kind: ApiKey\nname: app\nspec: { owner: app, resource: { id: main, environment: prod } }\n---
kind: ClientQuota\nname: app\nspec: { environment: prod, cluster: main, principals: [app, pool-1], ingress: 1MiB, egress: 1000 }";

/// The platform exists, and neither the specs nor the state know of it.
fn unmanaged() -> (Project, String) {
    let project = applied(&[PLATFORM]);
    let crn = output(&project, "RoleBinding/app.crn");
    project.run("state forget *").succeeds();
    project.specs(CLOUD);
    (project, crn)
}

fn written(project: &Project) -> String {
    let files = std::fs::read_dir(project.path("specs/found")).unwrap();
    files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect()
}

#[test]
fn every_kind_is_discovered_but_not_the_key_in_use() {
    let (project, crn) = unmanaged();
    let odd = format!("{}/kek=k", crn.split("/cloud-cluster").next().unwrap());
    project.by_hand(
        "POST",
        "/iam/v2/role-bindings",
        &json!({ "principal": "User:u-1", "role_name": "DeveloperRead", "crn_pattern": odd }),
    );
    let [.., own] =
        [(); 3].map(|()| project.by_hand("POST", "/iam/v2/api-keys", &json!({ "spec": { "owner": { "id": "u-1" } } })));
    let (id, secret) = (&own["id"], &own["spec"]["secret"]);
    project.change("api_key: key, api_secret: cloud-secret", &format!("api_key: {id}, api_secret: {secret}"));

    let synced = "scripts: [{ resource: ApiKey/*, on: now, states: [{ state: WORKING }] }]";
    project.run_under(synced, "adopt --discover --out specs/found").succeeds().changes_nothing();
    assert_eq!(project.records().len(), 6 + 1 + 2, "{}", written(&project));
    assert!(project.records().iter().all(|record| record["id"] != *id));
    project.assert_converged();
    let specs = written(&project);
    assert!(
        specs.contains("environment: prod") && specs.contains("topic:") && !specs.contains("[reconcile:"),
        "{specs}"
    );
}

#[test]
fn every_kind_is_imported_from_terraform_with_the_keys_secret() {
    let (project, crn) = unmanaged();
    let (environment, secret) = (json!([{ "id": "env-000001" }]), "simulated-secret-of-sandboxkey000001");
    let resources = [
        (
            "environment",
            json!({ "id": "env-000001", "display_name": "prod", "stream_governance": [{ "package": "ESSENTIALS" }] }),
        ),
        (
            "kafka_cluster",
            json!({
                "id": "lkc-000001", "display_name": "main", "availability": "SINGLE_ZONE", "cloud": "AWS", "region": "eu-west-1",
                "environment": environment, "basic": [], "dedicated": [{ "cku": 1 }], "network": [{ "id": "" }],
            }),
        ),
        ("service_account", json!({ "id": "sa-000001", "display_name": "app", "description": "The app" })),
        (
            "role_binding",
            json!({ "id": "rb-000001", "principal": "User:sa-000001", "role_name": "DeveloperRead", "crn_pattern": crn }),
        ),
        (
            "api_key",
            json!({
                "id": "SANDBOXKEY000001", "display_name": "app", "secret": secret, "owner": [{ "id": "sa-000001" }],
                "managed_resource": [{ "id": "lkc-000001", "environment": environment }],
            }),
        ),
        (
            "kafka_client_quota",
            json!({
                "id": "cq-000001", "display_name": "app", "principals": ["pool-1", "sa-000001"], "environment": environment,
                "kafka_cluster": [{ "id": "lkc-000001" }], "throughput": [{ "ingress_byte_rate": "1048576", "egress_byte_rate": "1000" }],
            }),
        ),
    ];
    let resources = resources.map(|(kind, attributes)| {
        json!({ "mode": "managed", "type": format!("confluent_{kind}"), "name": "it", "instances": [{ "attributes": attributes }] })
    });
    project.write("terraform.tfstate", json!({ "version": 4, "lineage": "a", "resources": resources }).to_string());
    project
        .run("adopt --from-terraform terraform.tfstate --out specs/found")
        .succeeds()
        .never_says(secret)
        .changes_nothing();
    assert_eq!(project.records().len(), 6);
    project.assert_converged();
    assert_eq!(output(&project, "ApiKey/*.secret"), secret);
    assert!(!written(&project).contains(secret));

    let released = project.run("state forget * --import-blocks").succeeds();
    released.says("\"env-000001/lkc-000001\"").says("\"env-000001/SANDBOXKEY000001\"").says("\"rb-000001\"");
}

#[test]
fn hand_edits_are_written_into_the_specs() {
    let project = applied(&[PLATFORM]);
    let environment = json!({ "id": "env-000001" });
    let resize = json!({ "spec": { "environment": environment, "config": { "kind": "Dedicated", "cku": 3 } } });
    project.by_hand("PATCH", "/cmk/v2/clusters/lkc-000001", &resize);
    let widen =
        json!({ "spec": { "environment": environment, "principals": [{ "id": "pool-1" }, { "id": "pool-2" }] } });
    project.by_hand("PATCH", "/kafka-quotas/v1/client-quotas/cq-000001", &widen);
    project.change("[app, pool-1]", "[pool-1]");
    project.run("adopt --write").succeeds().changes_nothing();
    let specs = project.read("specs/main.yaml");
    assert!(specs.contains("cku: 3") && specs.contains("pool-2"), "{specs}");
    project.assert_converged();
}
