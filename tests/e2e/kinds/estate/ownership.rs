//! What keeps an environment, a cluster or an account from being deleted, and a grant from being forgotten.

use super::*;

const ENVIRONMENT: &str = "kind: ConfluentEnvironment\nname: prod";
const DESTROY: &str = "destroy --yes --allow-data-loss * -o json";

/// The cluster names its environment by id.
fn estate(cluster: &str) -> Project {
    let project = applied(&[ENVIRONMENT]);
    project.specs(&[CLOUD, ENVIRONMENT, cluster].join("\n---\n"));
    project.apply();
    project
}

#[test]
fn an_environment_stays_with_a_cluster_whose_contents_cannot_be_read() {
    let run =
        estate(CLUSTER).run_under("faults: [{ path: '/connect/*', status: 403 }]", DESTROY).exits(3).changes_nothing();
    assert_eq!(run.actions(), ["unknown ConfluentEnvironment/prod@cloud", "unknown KafkaCluster/main@cloud"]);
    run.says("it holds KafkaCluster/main@cloud, which is unknown");
}

#[test]
fn confluents_own_protection_blocks_the_plan() {
    let project = estate(&CLUSTER.replace("type: basic", "type: basic, deletion_protection: true"));
    let run = project.run(DESTROY).exits(1).changes_nothing().says("deletion_protection: false");
    assert_eq!(run.actions(), ["blocked ConfluentEnvironment/prod@cloud", "blocked KafkaCluster/main@cloud"]);
    project.change("deletion_protection: true", "deletion_protection: false");
    project.apply();
    project.run(DESTROY).succeeds();
}

#[test]
fn an_account_that_a_document_names_by_id_is_kept_selected_or_not() {
    let project = applied(&["kind: ServiceAccount\nname: app"]);
    project.specs(&format!("{CLOUD}---\n{{ kind: ApiKey, name: key, spec: {{ owner: sa-000001 }} }}"));
    project.run("apply --yes --prune --exclude ApiKey/key").exits(1).says("such as ApiKey/key@cloud").changes_nothing();
}

#[test]
fn an_object_renamed_by_hand_is_kept_for_its_excluded_document() {
    let project = applied(&["kind: ServiceAccount\nname: app"]);
    project.by_hand("PATCH", "/iam/v2/service-accounts/sa-000001", &serde_json::json!({ "display_name": "shop" }));
    project.change("name: app", "name: shop");
    project.run("apply --yes --prune --exclude ServiceAccount/shop").succeeds().changes_nothing();
    assert_eq!(project.records().len(), 1);
}

#[test]
fn no_record_is_dropped_while_its_object_can_be_read_by_id() {
    let project = applied(&["kind: ServiceAccount\nname: app"]);
    let stale = "faults: [{ path: '*service-accounts?page_size*', status: 200, reply: { data: [], metadata: {} } }]";
    project.run_under(stale, DESTROY).exits(3).says("can still be read by its id");
    assert_eq!(project.records().len(), 1);
}

#[test]
fn a_key_and_a_binding_are_revoked_although_no_read_shows_them() {
    let project = applied(&[
        "{ kind: ApiKey, name: key, spec: { owner: sa-1 } }",
        "{ kind: RoleBinding, name: role, spec: { principal: 'User:sa-1', role: EnvironmentAdmin, environment: env-a } }",
    ]);
    let blind = "faults: [{ method: GET, path: '/iam/*page_size*', status: 200, reply: { data: [], metadata: {} } },
                          { method: GET, path: '/iam/*', status: 403 }]";
    project.run_under(blind, DESTROY).succeeds();
    assert_eq!((listed(&project, KEYS).len(), listed(&project, BINDINGS).len(), project.records().len()), (0, 0, 0));
}

#[test]
fn the_words_for_an_unknown_value_are_only_text() {
    let project =
        applied(&["{ kind: ServiceAccount, name: a (known after apply), spec: { description: (known after apply) } }"]);
    project.assert_converged();
    assert_eq!(listed(&project, ACCOUNTS)[0]["description"], "(known after apply)");
}

#[test]
fn a_cluster_is_kept_while_a_document_is_to_be_created_on_it() {
    let project = applied(&[CLUSTER]);
    let connection = "{ kind: Connection, name: k, spec: { type: kafka-rest, endpoint: 'http://127.0.0.1:9', cluster_id: lkc-000001 } }";
    project.specs(&[CLOUD, connection, "{ kind: KafkaTopic, name: orders, spec: { partitions: 1 } }"].join("\n---\n"));
    project
        .run("apply --yes --prune --allow-data-loss *")
        .exits(1)
        .says("would take KafkaTopic/orders@k")
        .changes_nothing();
}

#[test]
fn a_binding_that_stays_keeps_its_account_its_cluster_and_its_environment() {
    let binding = "{ kind: RoleBinding, name: role, spec: { principal: 'User:sa-000001', role: CloudClusterAdmin, environment: env-000001, cluster: lkc-000001 } }";
    let project = estate(&[CLUSTER, "kind: ServiceAccount\nname: app"].join("\n---\n"));
    project.write("specs/binding.yaml", binding);
    project.apply();
    project.fork().run(DESTROY).succeeds();
    project.run("state forget RoleBinding/role").succeeds();
    let run = project
        .run(DESTROY)
        .exits(1)
        .changes_nothing()
        .says("the unmanaged RoleBinding CloudClusterAdmin of User:sa-000001");
    assert_eq!(run.json()["summary"]["blocked"], 3);
}

#[test]
fn a_cluster_is_read_through_any_connection_to_it_or_said_to_be_unread() {
    let project = applied(&[CLUSTER]);
    project.by_hand("POST", "/kafka/v3/clusters/lkc-000001/topics", &serde_json::json!({ "topic_name": "theirs" }));
    project.run("destroy --allow-data-loss *").exits(1).says("so they were not read");
    project.write("specs/k.yaml", "{ kind: Connection, name: k, spec: { type: kafka-rest, endpoint: 'http://127.0.0.1:9', cluster_id: $(KafkaCluster/main.id) } }");
    project.run(DESTROY).exits(1).says("the unmanaged KafkaTopic theirs").changes_nothing();
}

#[test]
fn a_key_is_kept_for_a_connector_that_stays_with_it() {
    let connect = "{ kind: Connection, name: connect, spec: { type: confluent-connect, endpoint: 'http://127.0.0.1:9', environment: env-a, cluster_id: lkc-a } }";
    let sink = "{ kind: Connector, name: sink, spec: { config: { connector.class: S3_SINK, topics: orders, tasks.max: 1, aws.secret.access.key: $(ApiKey/app.secret) } } }";
    let project = applied(&[KEY_IN_USE, connect, sink]);
    project.run("destroy --yes --target ApiKey/app").exits(1).says("other resources still name it").changes_nothing();
    for (left, keys) in
        [(String::new(), 2), (sink.replace("name: sink,", "name: sink, external: true,"), 2), (sink.into(), 1)]
    {
        let project = project.fork();
        project.specs(&[CLOUD, KEY_IN_USE, connect, &left].join("\n---\n"));
        project.run("apply --yes --replace ApiKey/app");
        assert_eq!(listed(&project, KEYS).len(), keys, "with {left}");
    }
}

#[test]
fn an_intent_without_its_organisation_is_carried_out() {
    let project = project(&[ENVIRONMENT]);
    project.run_under("faults: [{ writes: true, effect: kill }]", "apply --yes");
    let (state, scope) = (".reconcile/sandbox/state.json", project.records()[0]["scope"].as_str().unwrap().to_owned());
    project.write(state, project.read(state).replace(&scope, "confluent-cloud"));
    assert_eq!(project.apply().writes(), ["POST /org/v2/environments"]);
    assert_eq!(project.records()[0]["scope"], scope);
}

#[test]
fn an_interrupted_create_is_found_under_its_old_name_after_a_rename() {
    let project = project(&["kind: ServiceAccount\nname: ledger"]);
    let killed = project.run_under("faults: [{ writes: true, effect: kill, when: after }]", "apply --yes");
    assert_eq!(killed.code, None);
    project.change("name: ledger", "name: books\npreviously: [ledger]");
    project.apply();
    let [account] = listed(&project, ACCOUNTS).try_into().unwrap();
    assert_eq!(account["display_name"], "books");
    project.assert_converged();
}
