//! Moments of a Connect worker that a real one cannot be made to hold still in. Its replies are scripted.

use crate::harness::{Project, Run};

const INFO: &str = "{ name: sink, config: { name: sink, connector.class: FileStreamSink, topics: a }, tasks: [] }";

fn plan(faults: &str) -> Run {
    run(faults, "plan -o json").1
}

fn run(faults: &str, arguments: &str) -> (Project, Run) {
    let project = Project::empty();
    let worker = project.serve(&format!("faults: [{faults}]"));
    project.specs(&format!(
        "kind: Connection\nname: main\nspec: {{ type: kafka-connect, endpoint: '{}' }}\n---
kind: Connector\nname: sink\nspec: {{ config: {{ connector.class: FileStreamSink, topics: a }} }}",
        worker.url
    ));
    let run = project.run_direct(arguments);
    (project, run)
}

/// The names, and then an expanded list that leaves the connector out.
const LISTS: &str =
    "{ path: /connectors, times: 1, status: 200, reply: [sink] }, { path: /connectors, status: 200, reply: {} }";

#[test]
fn a_connector_that_has_no_status_yet_exists() {
    let run = plan(&format!("{LISTS}, {{ path: /connectors/sink, status: 200, reply: {INFO} }}"));
    assert_eq!(run.actions(), ["adopt Connector/sink@main"]);
}

#[test]
fn a_read_rides_out_a_rebalance() {
    let stale = "{ path: /connectors/sink, times: 1, status: 409, message: stale configuration }";
    let run = plan(&format!("{LISTS}, {stale}, {{ path: /connectors/sink, status: 200, reply: {INFO} }}"));
    assert_eq!(run.actions(), ["adopt Connector/sink@main"]);
}

#[test]
fn a_proxys_404_does_not_mean_absent() {
    let run = plan(&format!("{LISTS}, {{ path: /connectors/sink, status: 404, html: true }}"));
    assert_eq!(run.exits(3).actions(), ["unknown Connector/sink@main"]);
}

#[test]
fn a_key_that_only_its_plugin_calls_a_password_is_neither_shown_nor_written() {
    let info = "{ config: { connector.class: FileStreamSink, topics: hush-1, pin: hush-2, url: 'db://me:hush-3@db' } }";
    let faults = format!(
        "{{ path: '/connectors?expand*', status: 200, reply: {{ sink: {{ info: {info} }}, other: {{ info: {info} }} }} }},
         {{ path: /connectors, status: 200, reply: [sink, other] }},
         {{ path: '*/FileStreamSink/config', status: 200, reply: [{{ name: topics, type: PASSWORD }}, {{ name: pin, type: PASSWORD }}] }}"
    );
    plan(&faults).says("config.topics").never_says("hush");
    let (project, discovery) = run(&faults, "adopt --discover --out found");
    discovery.never_says("hush");
    let files = std::fs::read_dir(project.path("found")).unwrap();
    let written: String = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert!(written.contains("pin: $(secret.") && !written.contains("hush"), "{written}");
}
