//! `doctor`: who each connection is, and what it lacks.

use serde_json::{Value, json};

use crate::harness::{Project, Run};

const EVERY_TYPE: &str = "
kind: Connection
name: azure
spec: { type: azure, subscription_id: 11111111-1111-1111-1111-111111111111 }
---
kind: Connection
name: brokers
spec: { type: kafka, bootstrap_servers: 'b:9092', sasl: { mechanism: plain, username: deployer, password: $(secret.PASSWORD) } }
---
kind: Connection
name: cloud
spec: { type: confluent-cloud }
---
kind: Connection
name: connect
spec: { type: confluent-connect, environment: env-1, cluster_id: lkc-1, api_key: CLOUDKEY, api_secret: $(secret.PASSWORD) }
---
kind: Connection
name: flink
spec: { type: confluent-flink, endpoint: 'https://flink.invalid', organization: org, environment: env-1 }
---
kind: Connection
name: rancher
spec: { type: rancher, endpoint: 'https://rancher.invalid' }
---
kind: Connection
name: registry
spec: { type: schema-registry, endpoint: 'https://registry.invalid' }
---
kind: Connection
name: rest
spec: { type: kafka-rest, endpoint: 'https://rest.invalid', cluster_id: lkc-1, api_key: $(secret.KEY), api_secret: $(secret.PASSWORD) }
---
kind: Connection
name: tableflow
spec: { type: confluent-tableflow, environment: env-1, cluster_id: lkc-1 }
---
kind: Connection
name: workers
spec: { type: kafka-connect, endpoint: 'http://workers.invalid' }
---
kind: KafkaAcl
name: reader
connection: rest
spec: { principal: 'User:sa-1', rules: [{ resource: topic, name: orders, operations: [read] }] }
---
kind: ResourceGroup
name: shop
connection: azure
spec: { location: westeurope }
";

/// The result of each connection, by name.
fn results(run: &Run) -> Value {
    let connections = run.json()["connections"].as_array().unwrap().clone();
    connections.iter().map(|it| (it["name"].as_str().unwrap().to_owned(), it["result"].clone())).collect()
}

fn not_ok(run: &Run) -> Value {
    results(run).as_object().unwrap().clone().into_iter().filter(|(_, result)| result != "ok").collect()
}

#[test]
fn every_type_of_connection_is_tried_with_reads_only() {
    let project = Project::with(EVERY_TYPE);
    let run = project.run("doctor -v").succeeds().changes_nothing().never_says("stand-in-for-");
    insta::with_settings!({ snapshot_path => "../snapshots/expected", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!("doctor", run.stdout);
    });
    let others: Vec<_> = run.requests().into_iter().filter(|request| !request.starts_with("GET ")).collect();
    assert_eq!(others, ["POST /sandbox/oauth2/v2.0/token"]);
    assert!(!project.path(".reconcile/sandbox/state.json").exists());
    assert!(!project.path(".reconcile/sandbox/state.json.lock").exists());
}

#[test]
fn one_failure_hides_nothing_else_and_is_not_waited_out() {
    let project = Project::with(EVERY_TYPE);
    let down = "{ host: registry.invalid, status: 503 }";
    let run = project.run_under(&format!("faults: [{down}]"), "doctor -o json").exits(3);
    assert_eq!(not_ok(&run), json!({ "registry": "unknown" }));
    assert_eq!(run.requests().iter().filter(|request| *request == "GET /subjects").count(), 1);

    let denied = "{ path: '*/acls*', status: 403 }, { host: rancher.invalid, status: 401, echo: true }";
    let run = project.run_under(&format!("faults: [{down}, {denied}]"), "doctor -o json").exits(1);
    assert_eq!(not_ok(&run), json!({ "registry": "unknown", "rest": "failed", "rancher": "failed" }));
    run.says("cannot read ACLs").says("grant it `describe` on the cluster").never_says("stand-in-credential");
}

#[test]
fn selection_flags_pick_connections_by_their_resources() {
    let project = Project::with(EVERY_TYPE);
    assert_eq!(results(&project.run("doctor --target KafkaAcl/* -o json")), json!({ "rest": "ok" }));
    let rest = results(&project.run("doctor --exclude *@rest -o json"));
    assert_eq!((rest.get("rest"), rest.as_object().unwrap().len()), (None, 9));
    project.run("doctor --target KafkaAcl/raeder").exits(1).says("matches nothing");
}

#[test]
fn every_missing_variable_is_named_beside_a_state_that_cannot_be_read() {
    let project = Project::empty();
    let server = project.serve("");
    project.specs(
        &"
kind: Connection
name: cloud
spec: { type: confluent-cloud, endpoint: URL }
---
kind: Connection
name: rest
spec: { type: kafka-rest, endpoint: URL, cluster_id: lkc-1, api_key: $(secret.KEY), api_secret: $(secret.PASSWORD) }
---
kind: Connection
name: connect
spec: { type: confluent-connect, endpoint: URL, environment: env-1, cluster_id: lkc-1, api_key: a, api_secret: $(secret.SET) }
---
kind: Connection
name: later
spec: { type: schema-registry, endpoint: URL, api_key: $(ApiKey/app.id), api_secret: $(ApiKey/app.secret) }
---
kind: ApiKey
name: app
connection: cloud
spec: { owner: sa-1 }
---
kind: Connector
name: sink
connection: connect
spec: { config: { connector.class: S3_SINK, db.password: $(secret.DATABASE) } }
"
        .replace("URL", &format!("'{}'", server.url)),
    );
    project.set_env("SET", "open-sesame");
    project.write("reconcile.state.json", "{");
    let mut run = project.run_direct("doctor -o json -v").exits(1).never_says("open-sesame");
    assert_eq!(results(&run), json!({ "cloud": "failed", "connect": "ok", "later": "unknown", "rest": "failed" }));
    for name in ["CONFLUENT_CLOUD_API_KEY", "CONFLUENT_CLOUD_API_SECRET", "KEY", "PASSWORD", "DATABASE"] {
        run = run.says(&format!("set {name}"));
    }
    let run = run.says("for ApiKey/app@cloud: the secret RECONCILE_STATE_KEY is not set").says("is damaged");
    assert_eq!(run.json()["state"]["result"], "failed");
    assert_eq!(project.read("reconcile.state.json"), "{");
    project.take_traffic("served.jsonl");
}

#[test]
fn a_connection_waits_for_its_outputs_and_is_tried_once_they_exist() {
    let project = Project::copy_of("specs/estate");
    let run = project.run("doctor -f platform.yaml -f payments.yaml -o json").succeeds().changes_nothing();
    let waiting = json!({ "payments": "waiting", "payments-connect": "waiting", "payments-registry": "waiting" });
    assert_eq!(not_ok(&run), waiting);
    run.says("needs an output of ApiKey/payments-deployer@estate, KafkaCluster/payments@estate");

    project.run("apply --yes -f platform.yaml -f payments.yaml").succeeds();
    let run = project.run("doctor -f platform.yaml -f payments.yaml -o json").succeeds().changes_nothing();
    assert_eq!(not_ok(&run), json!({}));
    let key = project.record("ApiKey/payments-deployer@estate").unwrap();
    run.says(&format!("the API key {}", key["id"].as_str().unwrap())).never_says("simulated-secret");
}

#[test]
fn a_cloud_key_is_traced_to_its_owner_and_roles() {
    let project = Project::with(
        "
kind: Connection
name: admin
spec: { type: confluent-cloud }
---
kind: ServiceAccount
name: deployer
connection: admin
---
kind: RoleBinding
name: deployer
connection: admin
spec: { service_account: deployer, role: EnvironmentAdmin, environment: env-1 }
---
kind: ApiKey
name: deployer
connection: admin
spec: { owner: deployer }
",
    );
    project.apply();
    let key = "api_key: $(ApiKey/deployer.id), api_secret: $(ApiKey/deployer.secret)";
    let own = format!("kind: Connection\nname: own\nspec: {{ type: confluent-cloud, {key} }}");
    project.write("specs/own.yaml", own + "\n---\nkind: ConfluentEnvironment\nname: more\nconnection: own");
    let account = project.record("ServiceAccount/deployer@admin").unwrap();
    let run = project.run("doctor").succeeds().changes_nothing();
    run.says(&format!("signs in as the service account {}, with the API key", account["id"].as_str().unwrap()))
        .says("holds EnvironmentAdmin on environment=env-1")
        .says("lacks OrganizationAdmin; bind it, or a narrower role that may change ConfluentEnvironment");
}

#[test]
fn rancher_names_the_user_the_expiry_and_a_missing_global_role() {
    let project = Project::with(
        "
kind: Connection
name: rancher
spec: { type: rancher, endpoint: 'https://rancher.invalid', token: 'token-abc:open-sesame' }
---
kind: RancherGlobalRoleBinding
name: auditor
spec: { user: u-abc, role: user-base }
",
    );
    let token =
        "{ path: '/v3/tokens/token-abc*', status: 200, reply: { id: token-abc, expiresAt: '2031-01-01T00:00:00Z' } }";
    let run = project.run_under(&format!("faults: [{token}]"), "doctor -v").succeeds().never_says("open-sesame");
    assert!(run.requests().iter().all(|request| request.starts_with("GET ")), "{:?}", run.requests());
    run.says("signs in as the user ").says("expires at 2031-01-01").says("the global role `users-manage` or `admin`");
}

#[test]
fn azure_names_the_actions_that_no_role_allows() {
    let project = Project::with(EVERY_TYPE);
    project.run("apply --yes --target ResourceGroup/*").succeeds();
    let under = |role: &str| {
        let scenario = format!("faults: [{{ path: '*/permissions*', status: 200, reply: {{ value: [{role}] }} }}]");
        project.run_under(&scenario, "doctor --target ResourceGroup/*")
    };
    let lacks = |verb| format!("lacks Microsoft.Resources/subscriptions/resourceGroups/{verb} in the group shop");
    project.run("doctor --target ResourceGroup/*").succeeds().says("has the rights that the specs need");
    under("{ actions: ['*/read'] }").succeeds().says(&lacks("write")).never_says(&lacks("read"));
    under("{ actions: ['*'], notActions: ['microsoft.resources/*/READ'] }").exits(1).says(&lacks("read"));
}
