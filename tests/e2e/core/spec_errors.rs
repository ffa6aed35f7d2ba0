//! Bad specs give every error at once, located, before any request.

use crate::harness::Project;
use crate::kinds::kafka::*;

/// `line: message` of each error in a file that holds these documents.
fn errors(documents: &str) -> Vec<String> {
    let project = project(&[]);
    project.write("specs/bad.yaml", documents);
    let plan = project.run("plan -o json").exits(1);
    assert!(plan.requests().is_empty());
    let describe = |error: &serde_json::Value| {
        assert_eq!(error["file"], "specs/bad.yaml", "{plan}");
        let help =
            error["help"].as_str().filter(|help| help.starts_with("did you mean")).map(|help| format!(" ({help})"));
        format!("{}: {}{}", error["line"], error["message"].as_str().unwrap(), help.unwrap_or_default())
    };
    plan.json()["errors"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn every_kind_of_mistake_is_reported_in_one_run() {
    let documents = "\
kind: KafkaTopic
name: a
protct: true
depends_on: [KafkaTopic/b]
spec:
  partitons: 3
  replication_factor: three
  config: { retention.ms: 1d, retention.ms: 2d }
---
kind: KafkaTopic
name: b
depends_on: [KafkaTopic/a, KafkaTopic/bb]
spec: { partitions: $(var.count) }
---
kind: KafkaTopik
name: c
---
kind: KafkaTopic
name: d
spec: { partitions: 1, config: { retention.ms: soon } }
---
kind: KafkaTopic
name: e
spec: { partitions: 1 }
---
kind: KafkaTopic
name: f
spec: { name: e, partitions: 1 }
";
    assert_eq!(
        errors(documents),
        [
            "2: dependency cycle among KafkaTopic/a, KafkaTopic/b",
            "3: unknown key `protct` (did you mean `protect`?)",
            "6: unknown key `partitons` (did you mean `partitions`?)",
            "7: expected a whole number, 0 or more, found `three`",
            "8: duplicate key `retention.ms`",
            "12: `KafkaTopic/bb` is not declared in the specs (did you mean `KafkaTopic/b`?)",
            "13: the variable `count` is not defined",
            "15: unknown kind `KafkaTopik` (did you mean `KafkaTopic`?)",
            "20: `soon` is not a duration; write a number and a unit, such as 500ms, 30s, 5m or 7d",
            "27: KafkaTopic/f@main and KafkaTopic/e@main are the same object",
        ]
    );
}

#[test]
fn an_error_quotes_its_line() {
    let project = Project::with("# é ü\r\nkind: Connection\r\nname: main\r\nspec: { type: kafka-rets }\r\n");
    let expected = "\
error: unknown connection type `kafka-rets`
 --> specs/main.yaml:4:15
  |
4 | spec: { type: kafka-rets }
  |               ^^^^^^^^^^
  |
  = help: did you mean `kafka-rest`?
";
    assert_eq!(project.run_direct("validate").exits(1).stderr, expected);
}

#[test]
fn each_mistake_has_one_error() {
    let topic = |rest: &str| format!("kind: KafkaTopic\nname: t\n{rest}");
    let valid = |rest: &str| topic(&format!("spec: {{ partitions: 1 }}\n{rest}"));
    for (document, expected) in [
        (topic("spec: { config: {} }"), "3: `partitions` is missing here"),
        (topic("spec: { partitions: 0 }"), "3: `partitions` must be between 1 and"),
        (topic("spec: { partitions: 99999999999 }"), "3: expected a smaller number"),
        (
            topic("spec: { partitions: 1, config: { cleanup.policy: compact,delete } }"),
            "3: expected text, found nothing",
        ),
        (topic("spec: { partitions: 1, config: { a: $(secret.X) } }"), "3: this field is shown and stored"),
        (topic("spec: { partitions: 1, config: { a: $(env.UNSET) } }"), "3: the environment variable UNSET is not set"),
        (
            topic("spec: { partitions: 1, config: { a: $(vars.x) } }"),
            "3: unknown expression `$(vars.x)` (did you mean `$(var.x)`?)",
        ),
        (topic("spec: { partitions: 1, config: { a: $(var.x } }"), "3: this `$(` is never closed"),
        (topic("spec: { partitions: 1, config: { a: $(KafkaTopic/t.url) } }"), "3: KafkaTopic has no output `url`"),
        (topic("spec: { partitions: $(each.value) }"), "3: `each` needs a `for_each`"),
        (topic("spec: { name: 'a b', partitions: 1 }"), "3: a topic's name is up to 249"),
        (topic("spec: [1"), "3: this is not valid YAML"),
        (topic("preset: standard"), "3: there is no Preset named `standard`"),
        (valid("wait: patient"), "4: there is no WaitPolicy named `patient`"),
        (valid("wait: { interval: 0s }"), "4: `interval` must be 1ms or more"),
        (valid("connection: connect"), "4: KafkaTopic needs a Connection of type kafka-rest"),
        (valid("connection: mian"), "4: there is no Connection named `mian` (did you mean `main`?)"),
        (valid("depends_on: [KafkaTopic/t]"), "2: dependency cycle: KafkaTopic/t depends on itself"),
        (valid("for_each: [a, b]"), "2: KafkaTopic/t is declared twice"),
        (valid("protect: yes"), "4: expected true or false"),
        ("- just\n- a list".to_owned(), "1: expected a document with `kind`, `name` and `spec`"),
    ] {
        let found = errors(&document);
        assert!(found.len() == 1 && found[0].starts_with(expected), "{document}\n{found:?}");
    }
}

#[test]
fn a_connection_with_a_mistake_is_not_also_missed_by_its_resources() {
    let project = project(&[TOPIC, ACL]);
    project.change("type: kafka-rest", "type: kafka_rest");
    assert_eq!(project.run_direct("validate -o json").exits(1).json()["errors"].as_array().unwrap().len(), 1);
}

#[test]
fn a_usage_error_exits_with_1() {
    let project = project(&[TOPIC]);
    for arguments in [
        "plan --nonsense",
        "apply --concurrency 0",
        "plan --var x",
        "plan --target orders",
        "plan --scenario x.yaml",
        "",
    ] {
        project.run_direct(arguments).exits(1);
    }
    project.run("plan --wait timout=1s").exits(1).says("did you mean `timeout`?");
    project.run_direct("--help").succeeds();
}
