mod attributes;
pub mod estate;
pub mod made;
mod order;
mod places;
mod way_back;

use std::fs::File;

use serde_json::{Value, json};

use super::{acl, assert_nothing_to_change, files, make_acl, make_connector, make_topic};
use crate::harness::Project;
use crate::kinds::kafka::{self, TOPIC};

const ADOPT: &str = "adopt --from-terraform terraform.tfstate";

pub fn tfstate(resources: &[Value]) -> String {
    json!({ "version": 4, "terraform_version": "1.9.0", "lineage": "l", "resources": resources }).to_string()
}

/// `instances` are attributes, or whole instances.
pub fn resource(resource_type: &str, name: &str, instances: &[Value]) -> Value {
    let whole =
        |given: &Value| if given.get("attributes").is_some() { given.clone() } else { json!({ "attributes": given }) };
    let instances: Vec<_> = instances.iter().map(whole).collect();
    json!({ "mode": "managed", "type": resource_type, "name": name, "provider": "provider[\"a/b\"]", "instances": instances })
}

fn topic(name: &str, config: &Value) -> Value {
    json!({
        "id": format!("lkc-a/{name}"), "topic_name": name, "partitions_count": 3, "config": config,
        "kafka_cluster": [{ "id": "lkc-a" }], "rest_endpoint": "http://127.0.0.1:9",
        "credentials": [{ "key": "KEYKEYKEY", "secret": "terraform-kafka-secret" }],
    })
}

/// Kafka's resources as Terraform would have made them, some in a module.
fn kafka_estate() -> Project {
    let project = Project::empty();
    make_topic(&project, "orders", 3, &[("retention.ms", "1209600000")]);
    make_topic(&project, "it.s", 3, &[]);
    make_topic(&project, "old", 6, &[]);
    let entries = ["READ", "DESCRIBE"].map(|operation| acl("User:sa-1", operation, "orders"));
    entries.iter().for_each(|entry| make_acl(&project, entry));
    make_connector(&project, "sink", &json!({ "aws.secret.access.key": "terraform-aws-secret" }));

    let mut topics = resource(
        "confluent_kafka_topic",
        "all",
        &[
            json!({ "index_key": "orders", "attributes": topic("orders", &json!({ "retention.ms": "1209600000" })) }),
            json!({ "index_key": "it's", "status": "tainted", "attributes": topic("it.s", &json!({})) }),
        ],
    );
    topics["module"] = json!("module.team[\"a\"]");
    let old = json!({ "id": "lkc-a/old", "kafka_cluster": "lkc-a", "http_endpoint": "http://127.0.0.1:9", "topic_name": "old", "partitions_count": 4 });
    let acls = entries.into_iter().enumerate().map(|(index, mut entry)| {
        entry["id"] = json!("lkc-a/TOPIC#orders");
        json!({ "index_key": index, "attributes": entry })
    });
    let connector = json!({
        "id": "lcc-1", "status": "RUNNING", "environment": [{ "id": "env-a" }], "kafka_cluster": [{ "id": "lkc-a" }],
        "config_nonsensitive": { "name": "sink", "connector.class": "S3_SINK", "topics": "orders", "tasks.max": "1" },
        "config_sensitive": { "aws.secret.access.key": "terraform-aws-secret" },
    });
    let mut data = resource("confluent_kafka_topic", "read", &[topic("elsewhere", &json!({}))]);
    data["mode"] = json!("data");
    let state = tfstate(&[
        topics,
        resource(
            "confluentcloud_kafka_topic",
            "old",
            &[
                json!({ "index_key": 0, "attributes": old }),
                json!({ "index_key": 1, "attributes": topic("gone", &json!({})) }),
            ],
        ),
        resource("confluent_kafka_acl", "app", &acls.collect::<Vec<_>>()),
        resource("confluent_connector", "sink", &[connector]),
        resource("aws_s3_bucket", "archive", &[json!({ "id": "b" })]),
        resource(
            "confluent_kafka_topic",
            "replaced",
            &[json!({ "deposed": "00000001", "attributes": topic("x", &json!({})) })],
        ),
        data,
    ]);
    project.write("terraform.tfstate", state);
    project
}

#[test]
fn every_instance_is_adopted_or_listed_and_no_secret_is_written() {
    let project = kafka_estate();
    (project.run(ADOPT).succeeds().changes_nothing())
        .says("5 adopted, 3 skipped")
        .says("partitions: 4 → 6")
        .says("it does not exist any more")
        .says("no kind for `aws_s3_bucket`")
        .says("(deposed 00000001)")
        .says("LKC_A_API_SECRET")
        .never_says("terraform-");
    assert_nothing_to_change(&project);

    let mut written = files(&project);
    written.remove("terraform.tfstate");
    written.insert("state".into(), project.read(".reconcile/sandbox/state.json").into());
    for (path, content) in written {
        let text = String::from_utf8(content).unwrap();
        assert!(!text.contains("terraform-") && !text.contains("KEYKEY"), "{path}: {text}");
    }
    assert!(project.read("specs/lkc-a-kafka-topics.yaml").contains("retention.ms: 14d"));
    assert!(project.read("specs/lkc-a-kafka-acls.yaml").contains("operations: [describe, read]"));
}

#[test]
fn the_hand_off_covers_what_was_adopted_and_nothing_else() {
    let project = kafka_estate();
    project.run(ADOPT).succeeds();
    let blocks = project.read("specs/hand-off.tf");
    let removed: Vec<_> = blocks.lines().filter_map(|line| line.strip_prefix("  from = ")).collect();
    assert_eq!(
        removed,
        ["confluent_connector.sink", "confluent_kafka_acl.app", "module.team.confluent_kafka_topic.all"]
    );
    assert_eq!(blocks.matches("destroy = false").count(), 3);
    let for_opentofu = project.read("specs/hand-off.tofu");
    assert_eq!(for_opentofu.lines().filter_map(|line| line.strip_prefix("  from = ")).collect::<Vec<_>>(), removed);
    assert!(blocks.contains("Only some instances of confluentcloud_kafka_topic.old"));

    let script = format!("terraform() {{ shift 2; printf '%s\\n' \"$@\"; }}\n{}", project.read("specs/hand-off.sh"));
    let printed = std::process::Command::new("sh").args(["-c", &script]).output().unwrap().stdout;
    assert_eq!(
        String::from_utf8(printed).unwrap().lines().collect::<Vec<_>>(),
        [
            "confluent_connector.sink",
            "confluent_kafka_acl.app[0]",
            "confluent_kafka_acl.app[1]",
            "confluentcloud_kafka_topic.old[0]",
            r#"module.team["a"].confluent_kafka_topic.all["orders"]"#,
            r#"module.team["a"].confluent_kafka_topic.all["it's"]"#,
        ]
    );
}

#[test]
fn declared_connections_and_resources_are_used_and_a_second_run_adds_nothing() {
    let project = kafka_estate();
    project.specs(&kafka::specs(&[TOPIC]));
    project.run(ADOPT).succeeds().says("adopted KafkaTopic/orders@main").says("adopted Connector/sink@connect");
    assert!(!project.path("specs/connections.yaml").exists());
    assert!(!project.read("specs/main-kafka-topics.yaml").contains("orders"));
    assert_nothing_to_change(&project);

    let records = project.records();
    project.run(ADOPT).succeeds().says("0 adopted, 5 managed already").never_says(".yaml").never_says("hand-off-2");
    assert_eq!(project.records(), records);
}

#[test]
fn a_dry_run_reads_a_pipe_needs_no_server_and_writes_nothing() {
    let project = kafka_estate();
    let before = files(&project);
    let mut command = project.command("adopt --from-terraform - --dry-run --sandbox --traffic-log traffic.jsonl");
    let output = command.stdin(File::open(project.path("terraform.tfstate")).unwrap()).output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("6 to adopt, 2 skipped"));
    assert_eq!(project.take_traffic("traffic.jsonl"), Vec::<Value>::new());
    assert_eq!((files(&project), project.records().len()), (before, 0));
}

#[test]
fn terraform_s_own_secrets_serve_the_run_and_are_remembered_as_digests() {
    let project = kafka_estate();
    let server = project.serve("");
    project.write("terraform.tfstate", project.read("terraform.tfstate").replace("http://127.0.0.1:9", &server.url));
    let connect = kafka::CONNECTIONS.split("---").last().unwrap();
    project.specs(&connect.replace("http://127.0.0.1:9", &server.url));
    project.set_env("API_SECRET", "secret-of-the-key");
    project.run_direct(ADOPT).succeeds().says("5 adopted");
    assert!(!project.read("reconcile.state.json").contains("terraform-"));

    project.set_env("LKC_A_API_KEY", "KEYKEYKEY");
    project.set_env("LKC_A_API_SECRET", "terraform-kafka-secret");
    let updates = |secret: &str| {
        project.set_env("SINK_AWS_SECRET_ACCESS_KEY", secret);
        project.run_direct("plan -o json").succeeds().json()["summary"]["update"].clone()
    };
    assert_eq!([updates("terraform-aws-secret"), updates("another-value")], [0, 1]);
}

#[test]
fn a_place_that_the_state_does_not_name_is_asked_for_and_never_guessed() {
    let project = kafka::project(&[]);
    make_topic(&project, "orders", 3, &[]);
    let elsewhere = json!({ "id": "lkc-b/orders", "topic_name": "orders", "partitions_count": 3, "rest_endpoint": "" });
    project.write("terraform.tfstate", tfstate(&[resource("confluent_kafka_topic", "orders", &[elsewhere])]));
    let before = files(&project);
    project.run(&format!("{ADOPT} --dry-run")).succeeds().says("1 to adopt").says("set KAFKA_REST_ENDPOINT");
    project.run(ADOPT).exits(3).says("set KAFKA_REST_ENDPOINT");
    assert_eq!((files(&project), project.records().len()), (before, 0));
}

#[test]
fn a_truncated_foreign_or_newer_state_is_refused_and_nothing_is_written() {
    let project = kafka_estate();
    let good = project.read("terraform.tfstate");
    for (state, reason) in [
        (good[..good.len() / 2].to_owned(), "is cut short"),
        (String::new(), "is empty"),
        ("resource \"a\" \"b\" {}".into(), "is not a Terraform state"),
        (r#"{ "format_version": 1, "serial": 1, "resources": [] }"#.into(), "is not a Terraform state"),
        ("[4]".into(), "is not a Terraform state"),
        (good.replace("\"version\":4", "\"version\":5"), "version 5"),
        (good.replace("\"version\":4", "\"version\":3"), "0.12"),
        (good.replace("\"instances\":[", "\"instances\":[\"terraform-secret\","), "is damaged"),
        (good.replace("\"name\":\"app\"", "\"name\":\"app\\n}\""), "is damaged"),
    ] {
        project.write("terraform.tfstate", state);
        let before = files(&project);
        project.run(ADOPT).exits(1).says(reason).never_says("terraform-");
        assert_eq!((files(&project), project.records().len()), (before, 0));
    }
}
