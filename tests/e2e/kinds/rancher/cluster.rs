use serde_json::json;

use super::*;
use crate::harness::conformance::{Case, conformance};

const GENERIC: &str = "{ kind: RancherCluster, name: prod, spec: { description: first } }";

fn case_of(base: &'static str, document: &'static str) -> Case {
    Case {
        base,
        document,
        address: "RancherCluster/prod@rancher",
        update: Some(("first", "second")),
        drift: Some(|project| edit(project, "clusters", "prod", json!({ "name": "prod", "description": "edited" }))),
        reads: "/v3/clusters*",
        count: |project| named(project, "clusters", "prod").len(),
    }
}

conformance!(
    hosted_conforms,
    case_of(
        specs!("{ kind: RancherCredential, name: aws, spec: { aws: { access_key: a, secret_key: s3cret } } }"),
        EKS
    )
);
conformance!(generic_conforms, case_of(CONNECTION, GENERIC));

fn script(states: &str) -> String {
    format!("{{ speed: 1000, scripts: [{{ resource: RancherCluster/*, states: [{states}] }}] }}")
}

#[test]
fn an_import_that_is_already_active_is_done_at_the_first_poll() {
    let project = Project::copy_of("docs/scenarios/already-active-cluster");
    let run = project.run("apply --yes --scenario scenario.yaml").succeeds();
    assert_eq!(run.requests().iter().filter(|request| request.starts_with("GET /v3/clusters/")).count(), 1);
    assert_eq!(project.record("RancherCluster/production@rancher").unwrap()["status"], "ready");
    project.assert_converged();
}

#[test]
fn active_is_not_ready_until_the_condition_says_so() {
    declared(&[CREDENTIAL, EKS])
        .run_under(&script("{ state: active/unready }"), "apply --yes --wait timeout=1m")
        .exits(1)
        .says("Ready condition is not true");
}

#[test]
fn a_timeout_shows_ranchers_message_and_the_next_apply_only_waits() {
    let project = declared(&[CREDENTIAL, EKS]);
    let run = project
        .run_under(&script("{ state: waiting, message: Waiting for API to be available }"), "apply --yes")
        .exits(1);
    let run = run.says("timed out after 30m; it is waiting: Waiting for API to be available");
    assert!(run.stderr.lines().any(|line| line.starts_with("waiting") && line.contains("Waiting for API")), "{run}");
    let healed = "scripts: [{ resource: RancherCluster/*, on: now, states: [{ state: active }] }]";
    project.run_under(healed, "apply --yes").succeeds().changes_nothing();
    project.assert_converged();
}

#[test]
fn an_error_is_ridden_out_if_it_heals_and_ends_the_wait_if_it_stays() {
    let failing = "{ state: provisioning/error, message: the security token is invalid, for: 5m }";
    declared(&[CREDENTIAL, EKS])
        .run_under(&script(&format!("{failing}, {{ state: active }}")), "apply --yes")
        .succeeds();
    declared(&[CREDENTIAL, EKS])
        .run_under(&script(failing), "apply --yes --wait timeout=24h")
        .exits(1)
        .says("stayed failed for 10m")
        .says("the security token is invalid");
}

#[test]
fn a_generic_import_tells_the_user_what_to_run_and_keeps_it_secret() {
    let project = declared(&[GENERIC]);
    let advice = "reconcile output RancherCluster/prod.registration_command";
    project.apply().says(advice).never_says("/v3/import/");
    project.run("plan").succeeds().says(advice);
    assert!(!project.read(".reconcile/sandbox/state.json").contains("/v3/import/"));
    project
        .run("output RancherCluster/prod.registration_command")
        .succeeds()
        .says("kubectl apply -f https://rancher.invalid/v3/import/");

    let now =
        |state: &str| format!("scripts: [{{ resource: RancherCluster/*, on: now, states: [{{ state: {state} }}] }}]");
    project.run_under(&now("active"), "status").succeeds().never_says(advice);
    project.run_under(&now("unavailable, message: agent disconnected"), "status").exits(1).says("agent disconnected");
}

#[test]
fn a_generic_import_waits_for_its_command() {
    let scenario = "faults: [{ path: /v3/clusterregistrationtokens/*, status: 404, code: NotFound }]";
    declared(&[GENERIC]).run_under(scenario, "apply --yes --wait timeout=1m").exits(1).says("has not been issued yet");
}

#[test]
fn a_client_may_race_the_controller_to_make_a_registration_token() {
    const TOKENS: &str = "/v3/clusterregistrationtokens";
    let project = Project::empty();
    let (slow, fast) = (project.serve("speed: 1"), project.serve("speed: 100000"));
    let id = slow.call("POST", "/v3/clusters", &json!({ "name": "prod" })).1["id"].as_str().unwrap().to_owned();
    let make = |name: &str| slow.call("POST", TOKENS, &json!({ "clusterId": id, "name": name })).0;
    let read = |name: &str| fast.call("GET", &format!("{TOKENS}/{id}:{name}"), &Value::Null);
    assert!(matches!(make("default-token"), 201 | 409));
    assert_eq!(make("default-token"), 409);
    assert_eq!([read("own").0, make("own"), read("own").0, make("own")], [404, 201, 200, 409]);
    assert_ne!(read("default-token").1["command"], "");
}

#[test]
fn each_cloud_is_sent_only_what_identifies_the_cluster() {
    let masked = "*".repeat(16);
    for (block, field, sent) in [
        (
            "eks: { region: eu-west-1",
            "eksConfig",
            json!({ "amazonCredentialSecret": masked, "displayName": "shop", "region": "eu-west-1", "imported": true }),
        ),
        (
            "aks: { resource_group: Apps, location: West Europe",
            "aksConfig",
            json!({ "azureCredentialSecret": masked, "clusterName": "shop", "resourceGroup": "Apps", "resourceLocation": "westeurope", "imported": true }),
        ),
        (
            "gke: { project: acme, zone: europe-west1-b",
            "gkeConfig",
            json!({ "googleCredentialSecret": masked, "clusterName": "shop", "projectID": "acme", "zone": "europe-west1-b", "imported": true }),
        ),
    ] {
        let project = declared(&[&format!(
            "{{ kind: RancherCluster, name: prod, spec: {{ {block}, name: shop, credential: 'cattle-global-data:cc-abc12' }} }} }}"
        )]);
        let [mut body] = bodies(&project.apply(), "POST").try_into().unwrap();
        body.as_object_mut().unwrap().remove("labels");
        assert_eq!(body, json!({ "name": "prod", field: sent }));
        project.specs(&project.read("specs/main.yaml").replace("Apps", "apps"));
        project.assert_converged();
    }
}

#[test]
fn an_update_never_echoes_the_hosted_config() {
    let project = applied(&[CREDENTIAL, EKS]);
    let synced = json!({ "nodeGroups": [{ "nodegroupName": "main" }], "tags": { "team": "ops" } });
    edit(&project, "clusters", "prod", json!({ "name": "prod", "eksConfig": synced }));
    project.change("description: first, eks", "description: second, eks");
    assert_eq!(bodies(&project.apply(), "PUT"), [json!({ "name": "prod", "description": "second" })]);
    project.change("credential: aws", "credential: 'cattle-global-data:cc-other'");
    assert_eq!(
        bodies(&project.apply(), "PUT"),
        [json!({ "name": "prod", "eksConfig": { "amazonCredentialSecret": "*".repeat(16) } })]
    );
    assert_eq!(the(&project, "clusters", "prod")["eksConfig"]["nodeGroups"], synced["nodeGroups"]);
}

#[test]
fn an_immutable_change_is_blocked_until_it_is_replaced() {
    let project = applied(&[CREDENTIAL, EKS]);
    let generic = project.fork();
    generic.change(", eks: { credential: aws, name: shop, region: eu-west-1 }", "");
    generic.run("apply --yes").exits(1).says("from eks to generic").changes_nothing();

    project.change("eu-west-1", "eu-west-2");
    project.run("apply --yes").exits(1).says("`eks.region` cannot be changed in place").changes_nothing();
    project.run("apply --yes --replace *").exits(1).says("--allow-data-loss").changes_nothing();
    project.run("apply --yes --replace * --allow-data-loss *").succeeds();
    assert_eq!(the(&project, "clusters", "prod")["eksConfig"]["region"], "eu-west-2");
}

#[test]
fn a_cluster_that_rancher_built_is_neither_adopted_nor_deleted() {
    let eks = json!({ "amazonCredentialSecret": "cattle-global-data:cc-abc12", "displayName": "shop", "region": "eu-west-1" });
    let administrated = json!({ "provisioning.cattle.io/administrated": "true" });
    for (document, body) in [
        (EKS, json!({ "name": "prod", "eksConfig": eks })),
        (GENERIC, json!({ "name": "prod", "annotations": administrated })),
    ] {
        let project = applied(&[CREDENTIAL]);
        let id = project.by_hand("POST", &format!("{V3}/clusters"), &body)["id"].clone();
        project.specs(&[CONNECTION, CREDENTIAL, document].join("\n---\n"));
        project.run("apply --yes --adopt").exits(3).says("is not an imported cluster").changes_nothing();

        // Not even a state that claims it gets it deleted.
        let mut state: Value =
            serde_json::from_str(&applied(&[CREDENTIAL, document]).read(".reconcile/sandbox/state.json")).unwrap();
        state["resources"].as_array_mut().unwrap().retain(|record| record["id"] == id);
        project.write(".reconcile/sandbox/state.json", state.to_string());
        project.run("destroy --yes --allow-data-loss *").exits(3).says("is not an imported cluster").changes_nothing();
    }
}

#[test]
fn a_cluster_with_an_unmanaged_project_is_not_removed() {
    let project = applied(&[GENERIC]);
    project.by_hand(
        "POST",
        &format!("{V3}/projects"),
        &json!({ "name": "theirs", "clusterId": the(&project, "clusters", "prod")["id"] }),
    );
    project
        .run("destroy --yes --allow-data-loss *")
        .exits(1)
        .says("the unmanaged RancherProject theirs")
        .changes_nothing();
}

#[test]
fn a_refused_import_says_why() {
    let project = applied(&[CREDENTIAL, EKS]);
    project.write("specs/twin.yaml", EKS.replace("name: prod", "name: twin"));
    project.run("apply --yes").exits(1).says("it is imported as `prod`").changes_nothing();
    project.write(
        "specs/twin.yaml",
        EKS.replace("name: prod", "name: twin").replace("aws", "'cattle-global-data:cc-999999'"),
    );
    project
        .run("apply --yes")
        .exits(1)
        .says("check that the credential cattle-global-data:cc-999999 exists")
        .changes_nothing();
    assert_eq!(project.record("RancherCluster/twin@rancher"), None);
}

#[test]
fn an_import_that_cannot_work_fails_in_the_plan() {
    let twin = EKS.replace("name: prod", "name: twin");
    declared(&[CREDENTIAL, EKS, &twin]).run("plan").exits(1).says("imports it too");
    let aks = "{ kind: RancherCluster, name: a, spec: { aks: { credential: aws, name: a, resource_group: b, location: c } } }";
    declared(&[CREDENTIAL, aks]).run("plan").exits(1).says("must hold keys for azure");

    let project = applied(&[CREDENTIAL, EKS]);
    project.write("specs/twin.yaml", &twin);
    project.run("plan").exits(1).says("it is imported as `prod`");
    project.write("specs/twin.yaml", "");
    project.by_hand("POST", &format!("{V3}/clusters"), &json!({ "name": "taken" }));
    project.change("description: first, eks", "name: taken, eks");
    project.run("plan").exits(1).says("is named `taken` already");
}

#[test]
fn a_private_endpoint_ends_the_wait_and_says_what_to_run() {
    let eks = json!({ "imported": true, "amazonCredentialSecret": "cattle-global-data:cc-000001", "displayName": "shop", "region": "eu-west-1" });
    let reply = json!({ "id": "c-000001", "name": "prod", "state": "waiting", "eksConfig": eks, "eksStatus": { "privateRequiresTunnel": true } });
    let scenario =
        json!({ "speed": 1000, "faults": [{ "path": "/v3/clusters/c-000001", "status": 200, "reply": reply }] });
    let run = declared(&[CREDENTIAL, EKS]).run_under(&scenario.to_string(), "apply --yes --wait timeout=24h");
    run.exits(1).says("cannot reach its private endpoint").says("RancherCluster/prod.registration_command");
}
