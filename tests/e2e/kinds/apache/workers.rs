//! Moments of a Connect worker that a real one cannot be made to hold still in. Its replies are scripted.

use crate::harness::{Project, Run};

const INFO: &str = "{ name: sink, config: { name: sink, connector.class: FileStreamSink, topics: a }, tasks: [] }";

fn plan(faults: &str) -> Run {
    let project = Project::empty();
    let worker = project.serve(&format!("faults: [{faults}]"));
    project.specs(&format!(
        "kind: Connection\nname: main\nspec: {{ type: kafka-connect, endpoint: '{}' }}\n---
kind: Connector\nname: sink\nspec: {{ config: {{ connector.class: FileStreamSink, topics: a }} }}",
        worker.url
    ));
    project.run_direct("plan -o json")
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
