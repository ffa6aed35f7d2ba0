//! Adopting what Kafka's own tools made.

use serde_json::{Value, json};

use super::proxy::{Protocol, Proxy};
use super::servers::*;
use crate::adopt::terraform::{resource, tfstate};
use crate::harness::Project;

/// A topic, and a principal of the same name that may read it and its transactions.
fn made_by_hand(prefix: &str) -> String {
    let name = unique(prefix);
    kafka_topics(&format!("--create --topic {name} --partitions 2 --config retention.ms=259200000"));
    kafka_acls(&format!(
        "--add --allow-principal User:{name} --operation Describe --topic {name} --transactional-id {name}"
    ));
    name
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn discovery_and_drift_end_in_an_empty_plan_and_write_nothing() {
    let (proxy, name) = (Proxy::start(Protocol::Kafka), made_by_hand("found"));
    let project = Project::with(&brokers(proxy.port, ""));
    project
        .run_direct("adopt --discover")
        .succeeds()
        .says(&format!("KafkaAcl/{name}@"))
        .never_says("adopted KafkaTopic/__");
    let expected = format!(
        "name: {name}\nconnection: main\nspec:\n  partitions: 2\n  replication_factor: 1\n  config:\n    retention.ms: 3d\n"
    );
    let files = std::fs::read_dir(project.path("specs")).unwrap().map(|entry| entry.unwrap().path());
    let file = files.into_iter().find(|path| std::fs::read_to_string(path).unwrap().contains(&expected)).unwrap();
    assert_converged(&project);

    kafka_configs(&format!("--alter --topic {name} --add-config retention.ms=3600000"));
    eventually("the edit", || project.run_direct("plan --detailed-exitcode").code == Some(2));
    project.run_direct("adopt --write").succeeds();
    assert!(std::fs::read_to_string(file).unwrap().contains(&expected.replace("ms: 3d", "ms: 1h")));
    assert_converged(&project);
    assert_eq!(proxy.take_writes(), 0);
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_state_of_mongey_s_provider_is_adopted_and_can_go_back() {
    let (proxy, name) = (Proxy::start(Protocol::Kafka), made_by_hand("mongey"));
    let topic = json!({ "id": name, "name": name, "partitions": 2, "replication_factor": 1, "config": { "retention.ms": "259200000" } });
    let acl = |resource_type: &str| {
        json!({
            "acl_principal": format!("User:{name}"), "acl_host": "*", "acl_operation": "Describe", "acl_permission_type": "Allow",
            "resource_type": resource_type, "resource_name": name, "resource_pattern_type_filter": "Literal",
        })
    };
    let project = Project::empty();
    let resources = [
        resource("kafka_topic", "this", &[topic]),
        resource("kafka_acl", "topic", &[acl("Topic")]),
        resource("kafka_acl", "transactions", &[acl("TransactionalID")]),
    ];
    project.write("terraform.tfstate", tfstate(&resources));
    project.set_env("KAFKA_BOOTSTRAP_SERVERS", &format!("127.0.0.1:{}", proxy.port));
    project
        .run_direct("adopt --from-terraform terraform.tfstate")
        .succeeds()
        .says("2 adopted.")
        .never_says("live value");
    assert_converged(&project);
    project.run_direct("adopt --from-terraform terraform.tfstate").succeeds().says("0 adopted, 2 managed already.");
    assert_eq!(proxy.take_writes(), 0);

    (project.run_direct("state forget * --import-blocks").succeeds())
        .says(&format!("id = \"{name}\""))
        .says(&format!("id = \"User:{name}|*|Describe|Allow|TransactionalID|{name}|Literal\""));
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_worker_s_connector_is_discovered_without_the_secret_that_the_worker_shows() {
    let name = made_by_hand("sink");
    let project = Project::with(&workers(port("WORKER"), ""));
    let config = json!({
        "connector.class": "FileStreamSink", "topics": name, "file": project.path("out.txt"), "some.password": "shown-in-clear",
    });
    worker("POST", "/connectors", &json!({ "name": name, "config": config }));
    let path = format!("/connectors/{name}");
    eventually("its start", || {
        project.run_direct(&format!("adopt --discover Connector/{name} --dry-run")).stdout.contains("1 to adopt")
    });
    project
        .run_direct(&format!("adopt --discover Connector/{name}"))
        .succeeds()
        .says("1 adopted")
        .never_says("in-clear");
    assert!(!project.read("specs/main-connectors.yaml").contains("in-clear"));
    project.set_env(&format!("{}_SOME_PASSWORD", name.to_uppercase().replace('-', "_")), "shown-in-clear");
    let plan = project.run_direct("plan -o json").succeeds().never_says("not checked").json();
    worker("DELETE", &path, &Value::Null);
    assert_eq!([&plan["summary"]["update"], &plan["summary"]["adopt"]], [0, 0]);
}
