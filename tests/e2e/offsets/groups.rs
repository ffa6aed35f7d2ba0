//! The sandbox has no groups, so Kafka REST's replies are scripted, with the fields of its API description.

use serde_json::json;

use super::*;

const GROUP: &str = "
{ path: '*/consumer-groups/billing', status: 200, reply: { state: STABLE } },
{ path: '*/billing/consumers', status: 200, reply: { data: [{ consumer_id: a }] } }";

#[test]
fn kafka_rest_shows_lag_where_it_is_served_and_resets_nothing() {
    let project = Project::with(CONNECTIONS);
    let show = |lags: &str| {
        let scenario = format!("faults: [{GROUP}, {{ path: '*/billing/lags', {lags} }}]");
        project.run_under(&scenario, "offsets show --group billing -o json")
    };
    let row = "{ topic_name: orders, partition_id: 2, current_offset: 7, log_end_offset: 12, lag: 5 }";
    let view = show(&format!("status: 200, reply: {{ data: [{row}] }}")).succeeds().json();
    assert_eq!((&view["lag"], &view["members"], &view["state"]), (&json!(5), &json!(1), &json!("STABLE")));
    assert_eq!(view["offsets"][0]["offset"], at("orders", 2, 7)["offset"]);
    show("status: 404").exits(1).says("only on Dedicated clusters");
    show("status: 200, reply: {}").exits(1).says("is not what this API returns");

    let reset = project.run("offsets reset --group billing --topic orders --to latest --yes");
    reset.exits(1).says("add a connection of the type `kafka`").changes_nothing();
}

#[test]
fn the_cluster_is_never_guessed() {
    let brokers = "kind: Connection\nname: local\nspec: { type: kafka, bootstrap_servers: '127.0.0.1:9' }";
    let project = Project::with(&format!("{CONNECTIONS}\n---\n{brokers}"));
    project.run("offsets show --group billing").exits(1).says("pass --connection with one of local, main");
    project.run("offsets show --group billing --connection connect").exits(1).says("is no connection to a Kafka");
    project.run("offsets show --group billing --connection local").exits(1).says("the sandbox has no consumer groups");
    Project::with(WORKERS).run("offsets show --group billing").exits(1).says("no connection to a Kafka cluster");
}
