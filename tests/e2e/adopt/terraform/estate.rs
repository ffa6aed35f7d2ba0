//! A state whose API keys are also the credentials of its other resources.

use serde_json::{Value, json};

use super::made::{ENDPOINT, Made};
use super::{ADOPT, resource, tfstate};

const ENVIRONMENT: &str =
    "crn://confluent.cloud/organization=00000000-0000-4000-8000-000000000000/environment=env-000001";
const KEYS: &str = "/iam/v2/api-keys";
const ALL: &str = "--yes --allow-data-loss *";
/// The one secret that Terraform was given from outside.
const PASSWORD: (&str, &str) = ("ARCHIVE_AWS_SECRET_ACCESS_KEY", "made-up-for-the-bucket");

fn key(number: u8) -> (String, String) {
    (format!("SANDBOXKEY00000{number}"), format!("simulated-secret-of-sandboxkey00000{number}"))
}

/// A block of Confluent's provider. Several instances are numbered.
fn block(address: &str, dependencies: &[&[&str]], instances: &[Value]) -> Value {
    let dependencies: Vec<_> = dependencies.concat().iter().map(|block| format!("confluent_{block}")).collect();
    let instance = |(at, attributes)| json!({ "index_key": (instances.len() > 1).then_some(at), "attributes": attributes, "dependencies": dependencies });
    let (name, label) = address.split_once('.').unwrap();
    resource(&format!("confluent_{name}"), label, &instances.iter().enumerate().map(instance).collect::<Vec<_>>())
}

fn blocks() -> Vec<Value> {
    let environment = json!([{ "id": "env-000001" }]);
    let signed = |number| json!([{ "key": key(number).0, "secret": key(number).1 }]);
    let cluster = |number: u8, name: &str| {
        json!({
            "id": format!("lkc-00000{number}"), "display_name": name, "availability": "SINGLE_ZONE", "cloud": "GCP",
            "region": "europe-west1", "dedicated": [{ "cku": 1 }], "environment": environment, "rest_endpoint": ENDPOINT,
            "bootstrap_endpoint": format!("SASL_SSL://pkc-00000{number}.europe-west1.gcp.confluent.cloud:9092"),
        })
    };
    let api_key = |number, name: &str, opens: &str| {
        json!({
            "id": key(number).0, "secret": key(number).1, "display_name": name, "owner": [{ "id": "sa-000001" }],
            "managed_resource": [{ "id": opens, "environment": environment }],
        })
    };
    let topic = |name: &str| json!({ "id": format!("lkc-000001/{name}"), "topic_name": name, "partitions_count": 2, "rest_endpoint": ENDPOINT, "credentials": signed(1) });
    let mut acl = crate::adopt::acl("User:sa-000001", "READ", "bookings");
    (acl["id"], acl["rest_endpoint"], acl["credentials"]) = (json!("lkc-000001/a"), json!(ENDPOINT), signed(1));
    let standby = json!([{ "id": "lkc-000002", "rest_endpoint": ENDPOINT, "credentials": signed(2) }]);
    let mut registry = block(
        "schema_registry_cluster.this",
        &[],
        &[json!({ "id": "lsrc-000001", "environment": environment, "rest_endpoint": ENDPOINT })],
    );
    registry["mode"] = json!("data");

    let platform = &["environment.live", "service_account.deployer", "kafka_cluster.all", "role_binding.admin"][..];
    let keyed = &[platform, &["api_key.all"]].concat()[..];
    vec![
        block(
            "environment.live",
            &[],
            &[
                json!({ "id": "env-000001", "display_name": "Live", "resource_name": ENVIRONMENT, "stream_governance": [{ "package": "ESSENTIALS" }] }),
            ],
        ),
        block("kafka_cluster.all", &[&platform[..1]], &[cluster(1, "travel"), cluster(2, "Travel standby")]),
        registry,
        block("service_account.deployer", &[], &[json!({ "id": "sa-000001", "display_name": "deployer" })]),
        block(
            "role_binding.admin",
            &[&platform[..2]],
            &[
                json!({ "id": "rb-000001", "principal": "User:sa-000001", "role_name": "EnvironmentAdmin", "crn_pattern": ENVIRONMENT }),
            ],
        ),
        block(
            "api_key.all",
            &[platform],
            &[
                api_key(1, "travel", "lkc-000001"),
                api_key(2, "standby", "lkc-000002"),
                api_key(3, "schemas", "lsrc-000001"),
            ],
        ),
        block("kafka_topic.all", &[keyed], &[topic("bookings"), topic("refunds")]),
        block("kafka_acl.read", &[keyed], &[acl]),
        block(
            "schema.bookings",
            &[keyed],
            &[json!({
                "id": "lsrc-000001/bookings-value/latest", "subject_name": "bookings-value", "format": "AVRO", "version": 1,
                "schema": r#"{"type":"record","name":"Booking","fields":[]}"#, "rest_endpoint": ENDPOINT, "credentials": signed(3),
            })],
        ),
        block(
            "connector.archive",
            &[keyed, &["kafka_topic.all", "kafka_acl.read"]],
            &[json!({
                "id": "lcc-000001", "status": "RUNNING", "environment": environment, "kafka_cluster": [{ "id": "lkc-000001" }],
                "config_nonsensitive": {
                    "name": "archive", "connector.class": "S3_SINK", "topics": "bookings", "tasks.max": "1", "kafka.api.key": key(1).0,
                },
                "config_sensitive": {
                    "kafka.api.secret": key(1).1, "aws.secret.access.key": PASSWORD.1,
                    "value.converter.basic.auth.user.info": format!("{}:{}", key(3).0, key(3).1),
                },
            })],
        ),
        block(
            "cluster_link.standby",
            &[keyed],
            &[json!({
                "id": "lkc-000002/standby", "link_name": "standby", "link_mode": "DESTINATION", "connection_mode": "OUTBOUND",
                "source_kafka_cluster": [{ "id": "lkc-000001", "bootstrap_endpoint": cluster(1, "")["bootstrap_endpoint"], "credentials": signed(1) }],
                "destination_kafka_cluster": standby,
            })],
        ),
        block(
            "kafka_mirror_topic.bookings",
            &[keyed, &["kafka_topic.all", "cluster_link.standby"]],
            &[json!({
                "id": "lkc-000002/standby/bookings", "status": "ACTIVE", "kafka_cluster": standby,
                "source_kafka_topic": [{ "topic_name": "bookings" }], "cluster_link": [{ "link_name": "standby" }],
            })],
        ),
    ]
}

fn made() -> Made {
    let made = Made::from(&tfstate(&blocks()));
    made.project.set_env(PASSWORD.0, PASSWORD.1);
    made
}

pub(super) fn adopted() -> Made {
    let made = made();
    made.run(ADOPT).succeeds().says("15 adopted.");
    made
}

/// Rotates every key and then destroys everything, with whatever variables are set already.
pub fn assert_rotates_and_goes(made: &Made, users: &[&str]) {
    let before = made.list(KEYS);
    let rotation = made.run("apply --yes --replace ApiKey/*").succeeds().never_says("simulated-secret");
    let (after, writes) = (made.list(KEYS), rotation.writes());
    assert!(after.len() == before.len() && after.iter().all(|key| before.iter().all(|old| old["id"] != key["id"])));
    let last_delete = writes.iter().rposition(|write| write.starts_with(&format!("DELETE {KEYS}")));
    for user in users {
        let update = writes.iter().position(|write| write.contains(user));
        assert!(update.is_some() && update < last_delete, "{user} in {writes:#?}");
    }
    made.run("plan --detailed-exitcode").succeeds();

    let writes = made.run(&format!("destroy {ALL}")).succeeds().writes();
    let last_inside = writes.iter().rposition(|write| write.contains("/kafka/v3/") || write.contains("/subjects/"));
    let admin = writes.iter().position(|write| write.ends_with("/role-bindings/rb-000001"));
    assert!(last_inside.is_some() && last_inside < admin, "{writes:#?}");
    assert_eq!([KEYS, "/org/v2/environments", "/iam/v2/service-accounts"].map(|list| made.list(list).len()), [0; 3]);
    made.run("state list").succeeds().says("No records.");
}

#[test]
fn an_adopted_key_is_rotated_and_the_estate_destroyed_with_no_key_set_by_hand() {
    let made = made();
    let report =
        made.run(&format!("{ADOPT} -o json")).succeeds().changes_nothing().never_says("simulated-secret").json();
    let variables: Vec<_> = report["secrets"].as_array().unwrap().iter().map(|secret| &secret["variable"]).collect();
    assert_eq!((variables, &report["warnings"]), (vec![&json!(PASSWORD.0)], &json!([])));
    made.run("plan --detailed-exitcode").succeeds().never_says("not checked");
    assert_rotates_and_goes(&made, &["/connectors/archive/config", "/links/standby/configs"]);
}

#[test]
fn the_estate_is_pruned_from_the_inside_out() {
    let made = adopted();
    let remove = |is_meant: fn(&str) -> bool| {
        let files = super::files(&made.project).into_keys().filter(|path| path.starts_with("specs/") && is_meant(path));
        files.for_each(|path| std::fs::remove_file(made.project.path(path)).unwrap());
    };
    remove(|path| path.starts_with("specs/travel") || path.starts_with("specs/live"));
    made.run(&format!("apply --prune {ALL}")).succeeds();
    remove(|path| path != "specs/main.yaml");
    made.run(&format!("apply --prune {ALL}")).succeeds();
    assert_eq!([KEYS, "/org/v2/environments"].map(|list| made.list(list).len()), [0; 2]);
    made.run("state list").succeeds().says("No records.");
}

#[test]
fn the_specs_have_the_names_references_and_order_that_a_person_would_write() {
    let made = adopted();
    let specs = made.specs();
    for text in [
        "name: travel\nspec:\n  type: kafka-rest\n  endpoint: $(KafkaCluster/travel.rest_endpoint)\n  \
         cluster_id: $(KafkaCluster/travel.id)\n  api_key: $(ApiKey/travel.id)\n  api_secret: $(ApiKey/travel.secret)\n",
        &format!(
            "name: travel-connect\nspec:\n  type: confluent-connect\n  environment: $(ConfluentEnvironment/Live.id)\n  \
             cluster_id: $(KafkaCluster/travel.id)\n  endpoint: {}\n",
            made.server.url
        ),
        "name: live-registry\n",
        "bootstrap_servers: $(KafkaCluster/travel.bootstrap_servers)",
        "user.info: $(ApiKey/schemas.id):$(ApiKey/schemas.secret)\n",
    ] {
        assert!(specs.contains(text), "no {text} in\n{specs}");
    }
    assert!(["-00000", "SANDBOXKEY", "simulated-secret"].iter().all(|id| !specs.contains(id)), "{specs}");
    let mut orders: Vec<_> = specs.lines().filter_map(|line| line.strip_prefix("depends_on: ")).collect();
    orders.sort_unstable();
    let binding = "[RoleBinding/deployer-EnvironmentAdmin-Live]";
    assert_eq!(
        orders,
        ["[KafkaAcl/deployer, KafkaTopic/bookings]", "[KafkaTopic/bookings]", binding, binding, binding]
    );

    made.run(ADOPT).succeeds().says("0 adopted, 15 managed already").never_says("warning");
    assert_eq!(made.specs(), specs);
}

#[test]
fn moving_in_stages_from_the_platform_down_gives_the_same_specs() {
    let (whole, staged) = (adopted(), made());
    staged.run(&format!("{ADOPT} *@cloud")).succeeds().says("8 adopted");
    staged.run(&format!("{ADOPT} --exclude *@cloud")).succeeds().says("7 adopted").never_says("warning");
    assert_eq!(staged.specs().replace(&staged.server.url, ""), whole.specs().replace(&whole.server.url, ""));
}

#[test]
fn a_key_from_another_terraform_state_is_referred_to_if_the_state_key_opens_it() {
    let made = made();
    made.run(&format!("{ADOPT} *@cloud")).succeeds();
    let blocks: Vec<Value> = serde_json::from_value(
        serde_json::from_str::<Value>(&made.project.read("terraform.tfstate")).unwrap()["resources"].take(),
    )
    .unwrap();
    let topics: Vec<_> = blocks.into_iter().filter(|block| block["type"] == "confluent_kafka_topic").collect();
    made.project.write("terraform.tfstate", tfstate(&topics));

    let without_key = made.project.command(ADOPT).env_remove("RECONCILE_STATE_KEY").output().unwrap();
    assert_eq!(without_key.status.code(), Some(3));
    assert!(
        String::from_utf8_lossy(&without_key.stdout).contains("it uses ApiKey/travel@cloud, whose secret is sealed")
    );
    made.run(ADOPT).succeeds().says("2 adopted");
    assert!(made.specs().contains("api_secret: $(ApiKey/travel.secret)"));
}

#[test]
fn a_key_that_was_discovered_first_gets_its_secret_and_is_referred_to() {
    let made = made();
    made.run("adopt --discover").succeeds();
    (made.run(ADOPT).succeeds().says("7 adopted, 8 managed already"))
        .says("applies confluent_role_binding.admin before ApiKey/schemas@cloud, ApiKey/standby@cloud, Api");
    assert!(made.specs().contains("api_secret: $(ApiKey/travel.secret)"));
    made.run("plan --detailed-exitcode").succeeds();
}

#[test]
fn what_a_rotation_would_miss_is_named() {
    let made = made();
    made.run(&format!("{ADOPT} KafkaTopic/*")).succeeds().says("2 adopted").says("TRAVEL_API_SECRET");
    (made.run(&format!("{ADOPT} *@cloud")).succeeds())
        .says("a rotation of ApiKey/travel@cloud would not reach Connection/travel, confluent_cluster_link.standby,");
    made.project.set_env("TRAVEL_API_KEY", &key(1).0);
    made.project.set_env("TRAVEL_API_SECRET", &key(1).1);
    made.run(ADOPT).succeeds().says("a rotation of ApiKey/travel@cloud would not reach Connection/travel;");
}

#[test]
fn what_uses_a_key_that_cannot_be_adopted_now_waits_for_the_next_run() {
    let made = made();
    let without_key = made.project.command(ADOPT).env_remove("RECONCILE_STATE_KEY").output().unwrap();
    let report = String::from_utf8(without_key.stdout).unwrap();
    assert!(without_key.status.code() == Some(3) && report.contains("5 adopted, 10 unknown"), "{report}");
    made.run(ADOPT).succeeds().says("10 adopted");
    assert_eq!(made.specs().matches("$(secret.").count(), 1);
}

#[test]
fn a_key_that_is_gone_takes_nothing_with_it() {
    let made = made();
    made.server.call("DELETE", &format!("{KEYS}/{}", key(3).0), &Value::Null);
    made.project.set_env("LIVE_REGISTRY_API_KEY", "ANOTHER");
    made.project.set_env("LIVE_REGISTRY_API_SECRET", "another-keys-secret");
    made.run(ADOPT).succeeds().says("14 adopted, 1 skipped").says("LIVE_REGISTRY_API_SECRET");
}

#[test]
fn an_endpoint_that_is_not_the_clusters_own_stays_as_it_is() {
    let made = made();
    let private = format!("{}/", made.server.url);
    let state =
        made.project.read("terraform.tfstate").replace(&format!("{}\"", made.server.url), &format!("{private}\""));
    made.project.write("terraform.tfstate", state);
    made.run(ADOPT).succeeds().says("15 adopted.");
    let specs = made.specs();
    assert!(specs.contains(&format!("endpoint: {private}\n  cluster_id: $(KafkaCluster/travel.id)")), "{specs}");
}

#[test]
fn the_key_in_the_providers_variables_is_referred_to_unless_it_opens_the_control_plane() {
    let mut blocks = blocks();
    let cloud_key =
        json!({ "id": key(4).0, "secret": key(4).1, "display_name": "own", "owner": [{ "id": "sa-000001" }] });
    blocks.push(block("api_key.own", &[], &[cloud_key]));
    blocks.retain(|block| {
        !["connector", "link", "mirror", "acl"].iter().any(|it| block["type"].to_string().contains(it))
    });
    let topics = blocks.iter_mut().find(|block| block["type"] == "confluent_kafka_topic").unwrap();
    for topic in topics["instances"].as_array_mut().unwrap() {
        (topic["attributes"]["credentials"], topic["attributes"]["rest_endpoint"]) = (json!([]), Value::Null);
    }
    let made = Made::from(&tfstate(&blocks));
    for (prefix, (id, secret)) in [("KAFKA", key(1)), ("CONFLUENT_CLOUD", key(4))] {
        made.project.set_env(&format!("{prefix}_API_KEY"), &id);
        made.project.set_env(&format!("{prefix}_API_SECRET"), &secret);
    }
    made.project.set_env("KAFKA_REST_ENDPOINT", &made.server.url);
    made.run(ADOPT).succeeds().says("11 adopted, 1 skipped").says("the connection `cloud` signs in with it");
    assert!(made.specs().contains("api_secret: $(ApiKey/travel.secret)"));
    assert!(!made.project.read("specs/hand-off.tf").contains("api_key.own"));
}

#[test]
fn a_dry_run_needs_no_variable_and_names_all_that_the_real_run_needs() {
    let project = crate::harness::Project::empty();
    project.write("terraform.tfstate", tfstate(&blocks()));
    let run = project.run_direct(&format!("{ADOPT} --dry-run -o json")).succeeds().says("set RECONCILE_STATE_KEY");
    let needed = ["CONFLUENT_CLOUD_API_KEY", "CONFLUENT_CLOUD_API_SECRET", "RECONCILE_STATE_KEY"];
    assert_eq!(run.json()["unset_variables"], json!(needed));
    assert!(run.json()["files"].as_array().unwrap().contains(&json!("specs/confluent-environments.yaml")), "{run}");

    let only_topics = project.run_direct(&format!("{ADOPT} --dry-run -o json KafkaTopic/*")).succeeds();
    assert_eq!(only_topics.json()["unset_variables"], json!([]));
}
