//! The example in `specs/estate`.

use super::*;
use crate::harness::crash::at_every_write;

const DESTROY: &str = "destroy --yes --allow-data-loss *";
const ROTATE: &str = "apply --yes --replace ApiKey/*";
const FAST: &str = "speed: 1000";
const KEY_COUNT: usize = 3;

fn example() -> Project {
    let project = Project::empty();
    project.import("specs/estate", "specs");
    let specs = ["platform", "payments"].map(|file| format!("specs/{file}.yaml"));
    for file in specs {
        let cloud_key = "  api_key: $(secret.CONFLUENT_CLOUD_API_KEY)";
        project.write(
            &file,
            project.read(&file).replace(cloud_key, &format!("{cloud_key}\n  endpoint: http://127.0.0.1:9")),
        );
    }
    project
}

fn standing() -> Project {
    let project = example();
    project.run_under(FAST, "apply --yes --wait timeout=24h").succeeds();
    project
}

#[track_caller]
fn assert_whole(project: &Project) {
    project.assert_converged();
    let counts = [ENVIRONMENTS, CLUSTERS, ACCOUNTS, BINDINGS, KEYS, QUOTAS].map(|list| listed(project, list).len());
    assert_eq!(counts, [1, 1, 2, 1, KEY_COUNT, 1]);
    let records = project.records();
    assert!(records.iter().all(|record| record["status"] == "ready" && record["retired"] != true), "{records:#?}");
    let sealed = records.iter().filter(|record| record["sealed"]["secret"].is_string());
    assert_eq!(sealed.count(), KEY_COUNT);
}

#[track_caller]
fn assert_gone(project: &Project) {
    assert_eq!(project.records(), Vec::<Value>::new());
    assert_eq!([ENVIRONMENTS, ACCOUNTS, BINDINGS, KEYS].map(|list| listed(project, list).len()), [0; 4]);
}

#[test]
fn one_apply_makes_it_while_every_step_is_slow_and_destroy_removes_it_in_order() {
    let project = example();
    let slow = include_str!("../../../../docs/scenarios/slow-estate/scenario.yaml");
    let apply = project.run_under(slow, "apply --yes").succeeds().never_says("simulated-secret");
    assert!(apply.traffic.iter().any(|line| line["status"] == 401), "no key was ever refused");
    assert_whole(&project);
    assert!(!project.read(".reconcile/sandbox/state.json").contains("simulated-secret"));

    project.run("destroy --yes").exits(1).says("--allow-data-loss").changes_nothing();
    let destroy = project.run_under("{ speed: 400, lag: 10s }", DESTROY).succeeds();
    assert_in_order(
        &destroy,
        &["/connectors/", "/topics/payments.settled", "/role-bindings/", "/org/v2/environments/"],
    );
    assert_in_order(&destroy, &["/acls", "/cmk/v2/clusters/", "/org/v2/environments/"]);
    assert_in_order(&destroy, &["/client-quotas/", "/cmk/v2/clusters/"]);
    assert_eq!(positions(&destroy, "/api-keys/").len(), KEY_COUNT, "each is deleted before what holds it");
    assert_gone(&project);
}

#[test]
fn a_rotation_makes_the_new_keys_then_updates_the_connector_and_then_deletes_the_old() {
    let project = standing();
    let old = output(&project, "ApiKey/payments-ledger.id");
    let rotation = project.run(ROTATE).succeeds();
    assert_in_order(&rotation, &["/payments-to-s3/config", &format!("DELETE /iam/v2/api-keys/{old}")]);
    assert_in_order(&rotation, &["POST /iam/v2/api-keys", "DELETE /iam/v2/api-keys"]);
    assert_ne!(output(&project, "ApiKey/payments-ledger.id"), old);
    assert_whole(&project);
}

#[test]
fn the_old_key_stays_until_what_uses_it_has_been_updated() {
    let project = standing();
    let old = output(&project, "ApiKey/payments-ledger.id");
    let refusing = "faults: [{ method: PUT, path: '*/payments-to-s3/config', status: 400 }]";
    project.run_under(refusing, "apply --yes --replace ApiKey/payments-ledger").exits(1);
    project.run_under(refusing, "apply --yes").exits(1).changes_nothing();
    assert!(listed(&project, KEYS).iter().any(|key| key["id"] == old.as_str()));
    project.apply();
    assert_whole(&project);
}

#[test]
fn a_cluster_is_not_deleted_from_under_what_the_state_does_not_own() {
    let project = standing();
    for address in ["Connector/payments-to-s3", "KafkaTopic/payments.refunded"] {
        let project = project.fork();
        project.run(&format!("state forget {address}")).succeeds();
        project.run(DESTROY).exits(1).says(&format!("the unmanaged {}", address.replace('/', " "))).changes_nothing();
    }
}

#[test]
fn a_rotation_that_lost_its_secret_can_be_followed_by_a_change_or_by_the_destroy() {
    let project = standing();
    let kill = "faults: [{ writes: true, effect: kill, when: after }]";
    assert_eq!(project.run_under(kill, "apply --yes --replace ApiKey/payments-deployer").code, None);

    let doomed = project.fork();
    doomed.run(DESTROY).succeeds();
    assert_gone(&doomed);

    project.write("specs/payments.yaml", project.read("specs/payments.yaml").replace("partitions: 6", "partitions: 7"));
    project.apply();
    assert_whole(&project);
}

macro_rules! survives {
    ($($name:ident: $fault:expr,)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn in_the_first_apply() {
                at_every_write(&example(), "apply --yes", &[$fault], assert_whole);
            }

            #[test]
            fn in_a_rotation() {
                at_every_write(&standing(), ROTATE, &[$fault], assert_whole);
            }

            #[test]
            fn in_the_destroy() {
                at_every_write(&standing(), DESTROY, &[$fault], assert_gone);
            }
        }
    )*};
}

survives! {
    survives_a_kill_before_each_write: "effect: kill, when: before",
    survives_a_kill_after_each_write: "effect: kill, when: after",
    survives_each_lost_reply: "effect: drop, when: after",
}

#[test]
fn an_orphan_whose_connection_awaits_a_key_goes_in_the_next_apply() {
    let project = Project::with(
        "kind: Connection\nname: cloud\nspec: { type: confluent-cloud, endpoint: 'http://127.0.0.1:9', api_key: a, api_secret: $(secret.A) }\n---\n\
         kind: ConfluentEnvironment\nname: production\nspec: {}\n---\n\
         kind: KafkaCluster\nname: payments\nspec: { environment: production, type: basic, cloud: aws, region: eu-west-1 }\n---\n\
         kind: ServiceAccount\nname: ledger\nspec: {}\n---\n\
         kind: RoleBinding\nname: admin\nspec: { service_account: ledger, role: CloudClusterAdmin, environment: production, cluster: payments }\n---\n\
         kind: ApiKey\nname: key\ndepends_on: [RoleBinding/admin]\nspec: { owner: ledger, resource: { id: payments, environment: production } }\n---\n\
         kind: Connection\nname: built\nspec: { type: kafka-rest, endpoint: 'http://127.0.0.1:9', cluster_id: $(KafkaCluster/payments.id), \
         api_key: $(ApiKey/key.id), api_secret: $(ApiKey/key.secret) }",
    );
    let run = |command: &str| project.run_under(FAST, &format!("{command} --wait timeout=24h")).succeeds();
    project.write("specs/topic.yaml", "kind: KafkaTopic\nname: balances\nspec: { partitions: 1 }");
    run("apply --yes");
    project.write("specs/topic.yaml", "");
    run(&format!("{DESTROY} --target ApiKey/key"));
    let prune = "apply --yes --prune --allow-data-loss *";
    let renamed = project.fork();
    renamed.change("name: built", "name: rebuilt");
    renamed.run("plan --prune").succeeds().says("kept until a later apply").never_says("state forget");
    run(prune).says("kept until a later apply").never_says("state forget");
    run(prune).says("deleted  KafkaTopic/balances@built");
}
