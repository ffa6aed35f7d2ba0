use serde_json::{Value, json};

use crate::harness::Project;
use crate::kinds::kafka::*;

/// `[name, spec]` of each rendered topic.
fn topics_in(project: &Project, flags: &str) -> Value {
    let rendered = project.run_direct(&format!("render -o json {flags}")).succeeds().json();
    let topics = rendered["documents"].as_array().unwrap().iter().filter(|document| document["kind"] == "KafkaTopic");
    topics.map(|document| json!([document["name"], document["spec"]])).collect()
}

#[test]
fn untidy_files_read_like_clean_ones() {
    let clean = topics_in(&project(&[TOPIC]), "");
    let merged = "kind: KafkaTopic\nname: orders\nspec:\n  <<: [&a { partitions: 3 }, *a, { partitions: 9, config: { x: y } }]\n  config: { retention.ms: 14d }";
    for text in [
        format!("\u{feff}{}", specs(&[TOPIC])),
        specs(&[TOPIC]).replace('\n', "\r\n"),
        format!("---\n# empty\n---\n{}\n---\n---\n...\n", specs(&[TOPIC])),
        specs(&[merged]),
    ] {
        assert_eq!(topics_in(&Project::with(&text), ""), clean, "{text}");
    }
}

#[test]
fn presets_lie_under_specs_and_for_each_takes_maps_lists_and_variables() {
    let project = project(&["
kind: Preset
name: base
spec: { partitions: 1, config: { retention.ms: 1d, segment.ms: $(each.value.segment) } }
---
kind: KafkaTopic
name: $(env.STAGE).$(each.key)
preset: base
for_each: $(var.topics)
spec: { config: { retention.ms: $(var.keep) } }
---
kind: KafkaTopic
name: n$(each.key)
for_each: [2]
spec: { partitions: $(each.value) }
"]);
    project.write("reconcile.yaml", "vars: { keep: 2d, topics: { a: { segment: 1h } } }");
    project.set_env("STAGE", "dev");
    let expected = json!([["dev.a", { "config": { "retention.ms": "3d", "segment.ms": "1h" }, "partitions": 1 }], ["n2", { "partitions": 2 }]]);
    assert_eq!(topics_in(&project, "--var keep=3d"), expected);
}

#[test]
fn rendered_specs_mean_the_same_as_their_source() {
    let project = Project::empty();
    project.import("specs/kafka", "specs");
    project.apply();
    project.write("rendered.yaml", project.run_direct("render").succeeds().stdout);
    project.run("plan --detailed-exitcode -f rendered.yaml").succeeds().says("5 unchanged");
}

#[test]
fn an_environment_picks_specs_variables_and_state_together() {
    let project = project(&[&TOPIC.replace("partitions: 3", "partitions: $(var.partitions)")]);
    let server = project.serve("");
    project.change("http://127.0.0.1:9", &server.url);
    project.set_env("API_SECRET", "anything");
    project.write("prod/extra.yaml", TOPIC.replace("orders", "audit"));
    let environments = "{ prod: { state: states/prod.json, specs: [specs, prod], vars: { partitions: 12 } }, dev: {} }";
    project.write("reconcile.yaml", format!("vars: {{ partitions: 3 }}\nenvironments: {environments}"));

    assert_eq!(topics_in(&project, "")[0][1]["partitions"], 3);
    assert_eq!(topics_in(&project, "--env prod")[1][1]["partitions"], 12);
    project.run_direct("apply --yes --env prod").succeeds().says("2 done");
    for other in ["", "--env dev"] {
        project
            .run_direct(&format!("plan --state states/prod.json {other}"))
            .exits(1)
            .says("belongs to the environment `prod`");
    }
    project.run_direct("plan --env prd").exits(1).says("did you mean `prod`?");
}

#[test]
fn several_connections_need_a_choice_and_make_addresses_ambiguous() {
    let standby = "kind: Connection\nname: standby\nspec: { type: kafka-rest, endpoint: 'http://127.0.0.1:9', cluster_id: lkc-b }";
    let project = project(&[standby, TOPIC]);
    project.run("validate").exits(1).says("add `connection:` with one of main, standby");
    project.specs(&specs(&[standby, &format!("{TOPIC}connection: $(each.key)\nfor_each: [main, standby]")]));
    project.apply();
    project.run("state show KafkaTopic/orders").exits(1).says("ambiguous");
    project.run("state show KafkaTopic/orders@standby").succeeds().says("lkc-b");
    project.change("lkc-b", "lkc-a");
    project.run("validate").exits(1).says("are the same object");
}
