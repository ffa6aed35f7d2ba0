//! Topics and ACLs, beyond the conformance suite.

use super::proxy::{Mishap, Protocol, Proxy};
use super::servers::*;
use crate::harness::Project;

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn many_topics_share_few_requests_and_each_has_its_record() {
    let (proxy, prefix) = (Proxy::start(Protocol::Kafka), unique("many"));
    let documents: String = (0..60).map(|number| topic(&format!("{prefix}-{number}"), "partitions: 1")).collect();
    let project = Project::with(&(brokers(proxy.port, "") + &documents));
    apply(&project);
    assert!(proxy.take_writes() < 30);
    assert_eq!((described_topics(&prefix).len(), statuses(&project).len()), (60, 60));
    let plan = project.run_direct("plan -v --detailed-exitcode").succeeds();
    assert_eq!(plan.stderr.matches("DescribeConfigs").count(), 1, "{plan}");
    project.run_direct("destroy --yes --allow-data-loss *").succeeds();
    assert!(proxy.take_writes() < 30);
    assert_eq!(described_topics(&prefix).len(), 0);
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn one_item_of_a_batch_fails_alone() {
    let prefix = unique("item");
    let proxy = Proxy::start(Protocol::Kafka);
    let documents = ["-a", "_b", "-c"].map(|end| topic(&format!("{prefix}{end}"), "partitions: 1"));
    let project = Project::with(&(brokers(proxy.port, "request_timeout: 5m") + &documents.concat()));
    proxy.break_write(0, Mishap::Hold);
    let mut applying = proxy.run_until_struck(&project, "apply --yes");
    // Kafka refuses a name that differs from another only in dots and underscores.
    let _taken = with_topics(&topic(&format!("{prefix}.b"), "partitions: 1"));
    proxy.release();
    assert_eq!(applying.wait().unwrap().code(), Some(1));
    assert_eq!(statuses(&project), ["ready", "ready"]);
    assert_eq!(described_topics(&prefix).len(), 3);
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn like_topics_have_their_own_verdicts_in_few_requests() {
    let prefix = unique("like");
    let _taken = with_topics(&topic(&format!("{prefix}.0002"), "partitions: 1"));
    for (first, count) in [(2, 3), (0, 3), (2, 2000), (0, 2000)] {
        let documents = (first..first + count).map(|number| topic(&format!("{prefix}_{number:04}"), "partitions: 1"));
        let project = Project::with(&(brokers(port("PLAIN"), "") + &documents.collect::<String>()));
        let plan = project.run_direct("plan -v -o json").exits(1).says("collides with");
        let others: Vec<_> = plan.actions().into_iter().filter(|action| !action.starts_with("create")).collect();
        assert_eq!(others, [format!("blocked KafkaTopic/{prefix}_0002@main")]);
        assert!(plan.stderr.matches("CreateTopics").count() < 5, "{}", plan.stderr);
    }
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_change_touches_only_its_own_keys() {
    let name = unique("keys");
    let project =
        with_topics(&topic(&name, "partitions: 1, config: { retention.ms: 30d, min.cleanable.dirty.ratio: 0.250 }"));
    kafka_configs(&format!("--alter --topic {name} --add-config segment.ms=700000"));
    assert_converged(&project);
    project.change("retention.ms: 30d", "cleanup.policy: 'delete, compact'");
    apply(&project).says("risk: compaction");
    assert_converged(&project);
    let configs = kafka_configs(&format!("--describe --topic {name}"));
    let mut set: Vec<_> = configs.lines().skip(1).filter_map(|line| line.split_whitespace().next()).collect();
    set.sort_unstable();
    assert_eq!(set, ["cleanup.policy=compact,delete", "min.cleanable.dirty.ratio=0.25", "segment.ms=700000"]);
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn what_the_broker_would_refuse_fails_in_the_plan() {
    let name = unique("refused");
    let project = with_topics(&topic(&name, "partitions: 2"));
    for (name, spec, message) in [
        (&*name, "partitions: 1", "Kafka cannot remove any"),
        (&name, "partitions: 2, replication_factor: 2", "the cluster has 1 live broker"),
        (&name, "partitions: 2, config: { retension.ms: 1 }", "Unknown topic config name: retension.ms"),
        ("never-made", "partitions: 2, config: { compression.type: zip }", "String must be one of"),
        ("never-made", "partitions: 2, replication_factor: 5", "replication factor of 5 cannot be reached"),
    ] {
        project.specs(&(brokers(port("PLAIN"), "") + &topic(name, spec)));
        project.run_direct("apply --yes").exits(1).says("blocked").says(message);
    }
    assert_eq!(described_topics("never-made").len(), 0);
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn the_plan_of_a_delete_shows_records_and_active_groups() {
    let (busy, idle) = (unique("busy"), unique("idle"));
    let project = with_topics(&(topic(&busy, "partitions: 3") + &topic(&idle, "partitions: 1")));
    produce(&busy, "a\nb\nc\nd\ne");
    let consumers = ["classic", "consumer"].map(|protocol| {
        let arguments =
            format!("--topic {busy} --group {busy}-{protocol} --consumer-property group.protocol={protocol}");
        start_tool("org.apache.kafka.tools.consumer.ConsoleConsumer", &format!("{arguments} --timeout-ms 300000"))
    });
    project.specs(&brokers(port("PLAIN"), ""));
    let both = format!("consumer groups active on it: {busy}-classic, {busy}-consumer");
    eventually("both groups", || project.run_direct("plan --prune").stdout.contains(&both));
    let blocked = project.run_direct(&format!("plan --prune --target KafkaTopic/{busy}"));
    let allowed = project.run_direct(&format!("plan --prune --allow-data-loss * --target KafkaTopic/{idle}"));
    project.specs(&(brokers(port("PLAIN"), "") + &topic(&busy, "partitions: 2")));
    let replaced = project.run_direct("plan");
    for mut consumer in consumers {
        consumer.kill().unwrap();
        consumer.wait().unwrap();
    }
    replaced.exits(1).says("it holds 5 records");
    blocked.exits(1).says("it holds 5 records");
    allowed.succeeds().says("it holds no records").says("no consumer group");
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_topic_that_the_principal_may_not_see_keeps_its_record() {
    let name = unique("hidden");
    let project = with_topics(&topic(&name, "partitions: 1"));
    let limited = brokers(port("SASL"), "sasl: { mechanism: plain, username: limited, password: limited-password }");
    project.specs(&(limited + &topic(&name, "partitions: 1")));
    let grant = |operation: &str| {
        kafka_acls(&format!("--add --allow-principal User:limited --topic {name} --operation {operation}"));
    };
    project.run_direct("apply --yes").exits(3).says("unknown").says("hidden from the connection's principal");
    project.run_direct("destroy --yes --allow-data-loss *").exits(3);
    grant("Describe");
    project.run_direct("apply --yes").exits(3).says("grant it `describe_configs`");
    grant("DescribeConfigs");
    assert_converged(&project);
    project.run_direct("destroy --yes --allow-data-loss *").exits(1).says("lacks this right");
    assert_eq!(statuses(&project), ["ready"]);
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn every_kind_of_rule_is_what_kafka_acls_lists() {
    let name = unique("rules");
    let project = with_topics(&format!(
        "kind: KafkaAcl\nname: app\nspec:\n  principal: User:{name}\n  rules:
    - {{ resource: topic, name: a, pattern: prefixed, operations: [read, write, create, delete, alter, describe] }}
    - {{ resource: group, name: b, permission: deny, host: 127.0.0.2, operations: [all] }}
    - {{ resource: cluster, operations: [cluster_action, describe_configs, alter_configs, idempotent_write] }}
    - {{ resource: transactional_id, name: '*', operations: [write] }}"
    ));
    assert_converged(&project);
    let listed = kafka_acls(&format!("--list --principal User:{name}"));
    for (resource, entry, operations) in [
        (
            "TOPIC, name=a, patternType=PREFIXED",
            "*, operation=?, permissionType=ALLOW",
            "READ WRITE CREATE DELETE ALTER DESCRIBE",
        ),
        ("GROUP, name=b, patternType=LITERAL", "127.0.0.2, operation=?, permissionType=DENY", "ALL"),
        (
            "CLUSTER, name=kafka-cluster",
            "*, operation=?,",
            "CLUSTER_ACTION DESCRIBE_CONFIGS ALTER_CONFIGS IDEMPOTENT_WRITE",
        ),
        ("TRANSACTIONAL_ID, name=*, patternType=LITERAL", "*, operation=?, permissionType=ALLOW", "WRITE"),
    ] {
        let section = listed.split("resourceType=").find(|section| section.starts_with(resource)).expect(&listed);
        assert_eq!(section.matches("host=").count(), operations.split(' ').count(), "{listed}");
        assert!(operations.split(' ').all(|operation| section.contains(&entry.replace('?', operation))), "{listed}");
    }
    project.run_direct("destroy --yes").succeeds();
    assert!(!kafka_acls(&format!("--list --principal User:{name}")).contains("host="));
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn rules_on_users_and_for_two_phase_commits_are_applied_and_discovered() {
    let name = unique("tokens");
    kafka_acls(&format!("--add --allow-principal User:{name} --operation CreateTokens --user-principal User:other"));
    let project = with_topics(&format!(
        "kind: KafkaAcl\nname: app\nspec: {{ principal: 'User:{name}', rules: [\
         {{ resource: user, name: 'User:other', operations: [describe_tokens] }}, \
         {{ resource: transactional_id, name: a, operations: [two_phase_commit] }}] }}"
    ));
    let listed = || kafka_acls(&format!("--list --principal User:{name}"));
    let before = listed();
    assert!(["=DESCRIBE_TOKENS", "=TWO_PHASE_COMMIT"].iter().all(|operation| before.contains(operation)), "{before}");
    assert_eq!(before.matches("resourceType=USER").count(), 1, "{before}");
    let simulated = project.fork();
    simulated.run_direct("apply --yes --sandbox").succeeds();
    project.run_direct(&format!("adopt --discover KafkaAcl/{name}")).succeeds().says("1 adopted");
    assert_converged(&project);
    project.run_direct("destroy --yes").succeeds();
    assert!(!listed().contains("host="));
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_value_that_equals_the_default_is_set_on_the_topic() {
    let name = unique("pinned");
    let project = with_topics(&topic(&name, "partitions: 1"));
    project.change("partitions: 1", "partitions: 1, config: { retention.ms: 7d }");
    apply(&project);
    assert_eq!(described_topics(&name), ["1 retention.ms=604800000"]);
    assert_converged(&project);
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn the_brokers_default_replication_factor_is_held_against_min_insync_replicas() {
    let spec = "partitions: 1, config: { min.insync.replicas: 2 }";
    let project = Project::with(&(brokers(port("PLAIN"), "") + &topic("never-made", spec)));
    project.run_direct("plan").succeeds().says("above the replication factor of 1");
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn an_offline_warning_is_given_for_just_the_values_that_the_broker_refuses() {
    let name = unique("known");
    with_topics(&topic(&name, "partitions: 1"));
    let listed = kafka_configs(&format!("--describe --all --topic {name}"));
    let keys = listed.lines().skip(1).map(|line| line.trim().split('=').next().unwrap());
    let values = ["-3", "-2", "-1", "1", "3", "4", "10", "18", "23", "1048575", "1048576", "2147483648"];
    let trials: Vec<_> = keys.flat_map(|key| values.map(|value| (format!("{key}.{value}"), key, value))).collect();
    let project = Project::with(&brokers(port("PLAIN"), ""));
    for (name, key, value) in &trials {
        project
            .write(format!("specs/{name}.yaml"), topic(name, &format!("partitions: 1, config: {{ {key}: {value} }}")));
    }
    let actions = project.run_direct("plan -o json").actions();
    for (name, ..) in &trials {
        let validation = project.run_direct(&format!("validate -f specs/main.yaml -f specs/{name}.yaml")).succeeds();
        let is_refused = actions.contains(&format!("blocked KafkaTopic/{name}@main"));
        assert_eq!(validation.stderr.contains("warning"), is_refused, "{validation}");
    }
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn more_partitions_are_validated_and_not_made_by_a_plan() {
    let name = unique("growth");
    let project = with_topics(&topic(&name, "partitions: 1"));
    project.change("partitions: 1", "partitions: 2");
    project.run_direct("plan -v").succeeds().says("CreatePartitions").never_says("not checked");
    assert_eq!(described_topics(&name), ["1"]);
}
