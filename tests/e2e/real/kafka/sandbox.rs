//! The sandbox, held against the real broker: the same specs must give the same plan on both.

use serde_json::Value;

use super::servers::*;
use crate::harness::Project;

/// Around the edges of every setting's range.
const VALUES: [&str; 14] =
    ["-3", "-2", "-1", "0", "1", "3", "4", "10", "18", "23", "1048575", "1048576", "2147483648", "false"];

#[track_caller]
fn assert_same_plan(project: &Project) {
    let summary = |plan: Value| -> Vec<String> {
        let changes = plan["changes"].as_array().unwrap().iter();
        let lines = changes.map(|change| format!("{} {} {}", change["address"], change["action"], change["fields"]));
        // Each side has a history of its own, and a risk quotes the time of its apply.
        let is_no_time = |word: &&str| word.parse::<jiff::Timestamp>().is_err();
        lines.map(|line| Vec::from_iter(line.split(' ').filter(is_no_time)).join(" ")).collect()
    };
    let real = summary(project.run_direct("plan -o json").json());
    let simulated = summary(project.run("plan -o json").json());
    assert!(!real.is_empty());
    let only = |these: &[String], those: &[String]| -> Vec<_> {
        these.iter().filter(|line| !those.contains(line)).cloned().collect()
    };
    assert_eq!(only(&real, &simulated), only(&simulated, &real), "on the broker, and in the sandbox");
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn topic_settings_have_the_same_defaults_and_ranges() {
    let name = unique("settings");
    let project = with_topics(&topic(&name, "partitions: 1"));
    project.apply();
    let listed = kafka_configs(&format!("--describe --all --topic {name}"));
    let keys: Vec<_> = listed.lines().skip(1).map(|line| line.trim().split('=').next().unwrap()).collect();
    assert!(keys.contains(&"retention.ms"), "{listed}");
    let connection = brokers(port("PLAIN"), "");

    // A plan shows the default that each value would replace.
    let all: Vec<_> = keys.iter().map(|key| format!("{key}: -7")).collect();
    project.specs(&(connection.clone() + &topic(&name, &format!("partitions: 1, config: {{ {} }}", all.join(", ")))));
    assert_same_plan(&project);

    let ranged = keys.iter().filter(|key| !key.ends_with("throttled.replicas"));
    let trials = ranged.flat_map(|key| VALUES.map(|value| (key, value)));
    // `validate` itself refuses a word where a duration or a size belongs.
    let trials = trials.filter(|(key, value)| *value != "false" || !(key.ends_with(".ms") || key.ends_with(".bytes")));
    let documents = trials
        .map(|(key, value)| topic(&format!("{key}.{value}"), &format!("partitions: 1, config: {{ {key}: {value} }}")));
    project.specs(&(connection + &documents.collect::<String>()));
    assert_same_plan(&project);
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn the_same_topics_are_refused() {
    let name = unique("same");
    let project = with_topics(&topic(&format!("{name}.a"), "partitions: 2, replication_factor: 1"));
    project.apply();
    for (end, spec) in [
        ("_a", "partitions: 1"),
        (".a", "partitions: 3, config: { cleanup.policy: 'compact,delete', compression.type: zstd }"),
        (".a", "partitions: 2, config: { min.compaction.lag.ms: 2d, max.compaction.lag.ms: 1d }"),
        (".b", "partitions: 2, config: { min.compaction.lag.ms: 2d, max.compaction.lag.ms: 1d }"),
        (".a", "partitions: 2, config: { message.format.version: '3.0' }"),
    ] {
        project.specs(&(brokers(port("PLAIN"), "") + &topic(&format!("{name}{end}"), spec)));
        assert_same_plan(&project);
    }
}

/// Both must accept the specs and then find nothing to do.
#[track_caller]
fn apply_to_both(project: &Project) {
    assert_same_plan(project);
    apply(project);
    assert_converged(project);
    project.apply();
    project.assert_converged();
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn every_sort_of_acl_entry_is_kept_and_revoked_alike() {
    const OPERATIONS: &str = "all, read, write, create, delete, alter, describe, cluster_action, describe_configs, \
                              alter_configs, idempotent_write";
    let name = unique("entries");
    let named = ["topic", "group", "transactional_id", "delegation_token"].map(|it| format!("{it}, name: {name}"));
    let forms = ["pattern: literal", "pattern: prefixed", "permission: deny, host: 10.0.0.1"];
    let rules = named.iter().map(String::as_str).chain(["cluster"]).flat_map(|resource| {
        forms.map(|form| format!("    - {{ resource: {resource}, {form}, operations: [{OPERATIONS}] }}\n"))
    });
    let acl = format!("kind: KafkaAcl\nname: all\nspec:\n  principal: 'User:CN={name}, O=x'\n  rules:\n");
    let project = Project::with(&(brokers(port("PLAIN"), "") + &acl + &rules.collect::<String>()));
    apply_to_both(&project);

    // Neither `all` nor a literal entry may take its neighbours along when it goes.
    project.change("pattern: literal, operations: [all, read, ", "pattern: literal, operations: [");
    apply_to_both(&project);
    project.run_direct("destroy --yes").succeeds();
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn the_same_connector_changes_are_planned_and_refused() {
    let name = unique("alike");
    let project = Project::empty();
    let declare = |config: &str, state: &str| {
        let config = format!("connector.class: FileStreamSink, file: {}, {config}", project.path("out").display());
        let connector = format!("kind: Connector\nname: {name}\nspec: {{ state: {state}, config: {{ {config} }} }}");
        project.specs(&(workers(port("WORKER"), "") + &connector));
    };
    let refused = [
        "tasks.max: 1",
        "topics: ' '",
        "topics: a, topics.regex: b",
        "topics: a, tasks.max: 0",
        "topics: a, tasks.max: many",
        "topics: a, errors.tolerance: some",
        "topics: a, errors.deadletterqueue.topic.name: a",
    ];
    for config in refused {
        declare(config, "running");
        assert_same_plan(&project);
        project.run_direct("plan").exits(1);
    }
    let accepted = [("tasks.max: 1, errors.tolerance: all", "running"), ("tasks.max: 2", "paused"), ("", "running")];
    for (config, state) in accepted {
        declare(&format!("topics.regex: {name}, {config}"), state);
        apply_to_both(&project);
    }
    project.run_direct("destroy --yes --allow-data-loss *").succeeds();
}
