//! Moments of a Connect worker that a real one cannot be made to hold still in. Its replies are scripted.

use std::io::Write;

use crate::core::raw_server::serve;
use crate::harness::{Project, Run, Server};

const INFO: &str = "{ name: sink, config: { name: sink, connector.class: FileStreamSink, topics: a }, tasks: [] }";

fn plan(faults: &str) -> Run {
    run(faults, "plan -o json").1
}

fn specs(endpoint: &str, settings: &str) -> String {
    format!(
        "kind: Connection\nname: main\nspec: {{ type: kafka-connect, endpoint: '{endpoint}', {settings} }}\n---
kind: Connector\nname: sink\nspec: {{ config: {{ connector.class: FileStreamSink, topics: a }} }}"
    )
}

fn served(faults: &str) -> (Project, Server) {
    let project = Project::empty();
    let worker = project.serve(&format!("faults: [{faults}]"));
    project.specs(&specs(&worker.url, ""));
    (project, worker)
}

fn run(faults: &str, arguments: &str) -> (Project, Run) {
    let (project, _worker) = served(faults);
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

#[test]
fn an_old_worker_is_known_to_take_no_offsets() {
    for (version, code) in [("3.6.2", 1), ("7.6.1-ccs", 1), ("3.7.0", 0), ("7.7.0-ce", 0), ("4.1.0", 0)] {
        let (project, _worker) = served(&format!(
            "{{ path: /, status: 200, reply: {{ version: {version} }} }}, {{ path: '/connectors?e*', status: 200, reply: {{}} }},
             {{ path: /connectors, status: 200, reply: [] }}, {{ path: '*/validate', status: 200, reply: {{ error_count: 0 }} }}"
        ));
        let offsets = "offsets: [{ partition: { kafka_topic: a, kafka_partition: 0 }, offset: { kafka_offset: 1 } }]";
        project.change("{ config:", &format!("{{ {offsets}, config:"));
        let plan = project.run_direct("plan").exits(code);
        assert_eq!(plan.stdout.contains("Kafka 3.7 or later"), code == 1, "{plan}");
    }
}

#[test]
fn a_worker_is_reached_with_a_token_that_is_given_read_or_issued() {
    let url = serve(|request, stream| {
        let (status, body) = match request.head.join("\n").to_lowercase() {
            head if head.starts_with("post /token/ ") && head.contains("authorization: basic") => {
                (200, r#"{"access_token":"hush-1"}"#)
            }
            head if !head.contains("authorization: bearer hush-1") => (401, "{}"),
            head if head.starts_with("get /connectors?") => (200, "{}"),
            head if head.starts_with("get ") => (200, "[]"),
            _ => (200, r#"{"error_count":0}"#),
        };
        write!(stream, "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len())
            .unwrap();
    });
    let oauth = format!("oauth: {{ token_endpoint: '{url}/token/', client_id: me, client_secret: $(secret.TOKEN) }}");
    for (credential, code) in [
        ("token: $(secret.TOKEN)", 2),
        ("token_file: token.txt", 2),
        (&oauth, 2),
        ("token: hush-2", 3),
        ("token: hush-1, token_file: token.txt", 1),
    ] {
        let project = Project::with(&specs(&url, credential));
        project.set_env("TOKEN", "hush-1");
        project.write("specs/token.txt", "hush-1\n");
        project.run_direct("plan -v --detailed-exitcode").exits(code).never_says("hush");
    }
}
