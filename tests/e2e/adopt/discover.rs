use serde_json::json;

use super::{acl, assert_nothing_to_change, files, make_acl, make_connector, make_topic};
use crate::harness::Project;
use crate::kinds::kafka::{self, ACL, CONNECTOR, KAFKA, TOPIC, many_topics};

#[test]
fn what_exists_becomes_specs_that_a_person_would_write() {
    let project = kafka::applied(&[TOPIC, ACL]);
    make_topic(&project, "payments", 12, &[("retention.ms", "259200000"), ("retention.bytes", "1073741824")]);
    make_topic(&project, "_schemas", 1, &[]);
    make_topic(&project, "dlq-lcc-123", 1, &[]);
    for (principal, operation) in [("User:sa-1", "WRITE"), ("User:sa-2", "READ"), ("User:sa-2", "DESCRIBE")] {
        make_acl(&project, &acl(principal, operation, "payments"));
    }
    make_connector(
        &project,
        "Archive to S3",
        &json!({ "aws.secret.access.key": "hunter2-hunter2", "url": "mongodb://app:hunter2@db" }),
    );

    let run = project.run("adopt --discover --out specs/found").succeeds().changes_nothing();
    (run.says("4 adopted").says("ARCHIVE_TO_S3_AWS_SECRET_ACCESS_KEY").never_says("hunter2"))
        .says("left out what Schema Registry keeps for itself:\n    KafkaTopic/_schemas@main\n");

    let topics = "kind: KafkaTopic\nname: payments\nconnection: main\nspec:\n  partitions: 12\n  config:\n    \
                  retention.bytes: 1GiB\n    retention.ms: 3d\n";
    assert_eq!(project.read("specs/found/main-kafka-topics.yaml"), topics);
    let acl = |name: &str, operations: &str| {
        format!(
            "kind: KafkaAcl\nname: {name}\nconnection: main\nspec:\n  principal: User:{name}\n  rules:\n    \
             - {{ resource: topic, name: payments, operations: [{operations}] }}\n"
        )
    };
    assert_eq!(project.read("specs/found/main-kafka-acls.yaml"), acl("sa-2", "describe, read"));
    assert!(project.read("specs/main.yaml").contains("name: payments, operations: [write]"));
    let connectors = "kind: Connector\nname: archive-to-s3\nconnection: connect\nspec:\n  name: Archive to S3\n  \
                      state: running\n  config:\n    connector.class: S3_SINK\n    \
                      aws.secret.access.key: $(secret.ARCHIVE_TO_S3_AWS_SECRET_ACCESS_KEY)\n    tasks.max: 1\n    \
                      topics: orders\n    url: $(secret.ARCHIVE_TO_S3_URL)\n";
    assert_eq!(project.read("specs/found/connect-connectors.yaml"), connectors);
    assert_nothing_to_change(&project);

    let before = files(&project);
    project.run("adopt --discover --out specs/found").succeeds().says("0 adopted");
    assert_eq!(files(&project), before);
}

#[test]
fn no_file_is_overwritten_and_a_dry_run_writes_none() {
    let project = kafka::project(&[]);
    project.write("specs/main-kafka-topics.yaml", "# mine\n");
    make_topic(&project, "payments", 1, &[]);
    let before = files(&project);
    project.run("adopt --discover --dry-run").succeeds().says("would adopt KafkaTopic/payments@main");
    assert_eq!((files(&project), project.records().len()), (before, 0));

    project.run("adopt --discover").succeeds().says("main-kafka-topics-2.yaml");
    assert_eq!(project.read("specs/main-kafka-topics.yaml"), "# mine\n");
    project.assert_converged();
}

#[test]
fn globs_choose_what_is_found_and_what_is_asked() {
    let project = kafka::project(&[TOPIC]);
    for name in ["orders", "orders.eu", "orders.us", "payments"] {
        make_topic(&project, name, 3, &[]);
    }
    let run = project.run("adopt --discover KafkaTopic/orders* --exclude */*.us --out found").succeeds();
    assert!(run.requests().iter().all(|request| request.contains("/topics")), "{:?}", run.requests());
    run.says("add `-f found`");
    let addresses: Vec<_> = project.records().iter().map(|record| record["address"].clone()).collect();
    assert_eq!(addresses, ["KafkaTopic/orders.eu@main"]);
}

#[test]
fn a_list_that_cannot_be_read_is_unknown_and_the_rest_is_adopted() {
    let project = kafka::project(&[]);
    make_topic(&project, "payments", 1, &[]);
    let run = project.run_under("faults: [{ path: '*/acls', status: 403 }]", "adopt --discover").exits(3);
    run.says("unknown KafkaAcl/*@main").says("adopted KafkaTopic/payments@main");
    project.assert_converged();
}

#[test]
fn awkward_names_and_values_come_back_exactly_and_stay_inside_the_folder() {
    let awkward = [
        "no",
        "1.10",
        "$(x)",
        "$$(x)",
        "a: b",
        "../x",
        "two\nlines",
        "line\n",
        " # padded ",
        "заказы",
        "注文",
        "a@b/c",
        "*",
        "null",
        "'\"\\",
        "\u{1b}[0m",
    ];
    let project = kafka::project(&[]);
    for name in ["no", "1.10", "null", "0x1F", "..."] {
        make_topic(&project, name, 1, &[]);
    }
    for text in awkward {
        make_acl(&project, &acl(&format!("User:{text}"), "READ", text));
        make_connector(&project, text, &json!({ "note": text, format!("key {text}"): "1" }));
    }
    let before = files(&project);
    let found = project.run("adopt --discover --out specs/found -o json").succeeds().changes_nothing().json();
    for resource in found["resources"].as_array().unwrap() {
        assert_eq!((&resource["result"], &resource["copied"]), (&json!("adopted"), &json!([])), "{resource}");
    }
    assert_eq!(project.records().len(), 5 + 2 * awkward.len());
    for text in awkward {
        let record = project.records().into_iter().find(|record| record["name"] == text && record["id"].is_string());
        assert_eq!(record.unwrap()["applied"]["config.note"], text);
    }
    let mut outside = files(&project);
    outside.retain(|path, _| !path.starts_with("specs/found/"));
    assert_eq!(outside, before);
    assert_nothing_to_change(&project);
}

#[test]
fn two_thousand_topics_of_mixed_origin_are_found_in_a_few_requests() {
    let project = kafka::applied(&[&many_topics(100)]);
    let batch = |prefix: &str, configs: &str, count: u32| {
        format!(
            "{{ method: POST, path: {KAFKA}/topics, repeat: {count}, body: {{ topic_name: '{prefix}{{n}}', configs: [{configs}] }} }}"
        )
    };
    let edits = [
        batch("orders.", "{ name: retention.ms, value: '86400000' }", 900),
        batch("audit-", "{ name: cleanup.policy, value: compact }", 500),
        batch("x", "", 450),
        batch("_confluent-ksql-", "", 50),
    ];
    let run = project.run_under(&format!("speed: 1\nedits: [{}]", edits.join(", ")), "adopt --discover").succeeds();
    assert!(run.requests().len() < 15, "{:?}", run.requests());
    run.changes_nothing().says("1850 adopted");
    let written: Vec<_> = files(&project).into_keys().filter(|path| path.contains("topics")).collect();
    let expected = ["-audit", "-orders", ""].map(|part| format!("specs/main-kafka-topics{part}.yaml"));
    assert_eq!(written, expected);
    project.assert_converged();
}

#[test]
fn a_secret_that_is_set_after_discovery_is_recorded_by_adopt() {
    let project = kafka::applied(&[CONNECTOR]);
    let server = project.serve("");
    project.specs(&kafka::specs(&[]).replace("http://127.0.0.1:9", &server.url));
    project.set_env("API_SECRET", "secret-of-the-key");
    project.run_direct("adopt --discover").succeeds().says("then run `reconcile adopt`");
    project.run_direct("plan --detailed-exitcode").succeeds().says("not checked");

    project.set_env("SINK_AWS_SECRET_ACCESS_KEY", "first-value");
    project.run_direct("adopt").succeeds().never_says("differs");
    project.run_direct("plan --detailed-exitcode").succeeds().never_says("not checked");
    project.set_env("SINK_AWS_SECRET_ACCESS_KEY", "rotated-value");
    project.run_direct("plan --detailed-exitcode").exits(2);
    project.run_direct("adopt --write").succeeds().never_says("rotated-value");
    project.run_direct("plan --detailed-exitcode").exits(2);
}

#[test]
fn discovery_needs_a_connection() {
    Project::empty().run("adopt --discover").exits(1).says("no Connection");
    Project::empty().run("adopt --discover --write").exits(1).says("cannot be used with");
}

#[test]
fn the_topics_of_connect_and_streams_are_listed_and_not_adopted() {
    let project = kafka::project(&[]);
    for name in ["etl-configs", "etl-offsets", "etl-status", "billing-totals-changelog", "order-status"] {
        make_topic(&project, name, 1, &[]);
    }
    let report = project.run("adopt --discover --exclude */etl-s* -o json").succeeds().json();
    let left_out = [("billing-totals-changelog", "Streams"), ("etl-configs", "Connect"), ("etl-offsets", "Connect")]
        .map(|(name, keeper)| json!({ "address": format!("KafkaTopic/{name}@main"), "kept_by": format!("Kafka {keeper}") }));
    assert_eq!(report["left_out"], json!(left_out));
    assert!(project.records().len() == 1 && project.record("KafkaTopic/order-status@main").is_some());
}
