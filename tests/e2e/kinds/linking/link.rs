use serde_json::json;

use super::*;
use crate::harness::conformance::{Case, conformance};

conformance!(
    conforms,
    Case {
        base: CONNECTION,
        document: LINK,
        address: "ClusterLink/recovery@standby",
        update: Some(("5s", "10s")),
        drift: Some(|project| {
            let edit = json!({ "data": [{ "name": "consumer.offset.sync.ms", "value": "1000" }] });
            project.by_hand("PUT", &format!("{STANDBY}/links/recovery/configs:alter"), &edit);
        }),
        reads: "*/links",
        count: |project| rows(project, "links").len(),
    }
);

#[test]
fn a_new_secret_is_sent_in_place_and_never_shown_or_stored() {
    let project = applied(&[LINKED]);
    project.change("$(secret.LINK_SECRET)", "$(secret.ROTATED)");
    let echo = "faults: [{ method: PUT, status: 400, echo: true }]";
    project.run_under(echo, "plan").exits(1).says("PlainLoginModule").never_says("stand-in-for");
    let rotated = project.apply().never_says("stand-in-for");
    assert_eq!(rotated.writes(), [format!("PUT {STANDBY}/links/recovery/configs:alter")]);
    assert!(!project.read(".reconcile/sandbox/state.json").contains("stand-in-for"));
    project.assert_converged();
}

#[test]
fn a_config_that_the_server_refuses_fails_the_plan_and_one_that_leaves_is_reset() {
    let project = applied(&[LINKED]);
    project.change("consumer.offset.sync.ms: 5s", "acl.sync.enable: maybe");
    project.run("plan").exits(1).says("Invalid value maybe");
    project.change("maybe", "True");
    project.apply();
    let configs = rows(&project, "links/recovery/configs");
    assert_eq!(configs.iter().find(|row| row["name"] == "consumer.offset.sync.ms").unwrap()["is_default"], true);
    project.assert_converged();
}

#[test]
fn it_is_neither_deleted_nor_replaced_under_a_running_mirror() {
    let project = applied(&[LINKED, MIRROR]);
    project.change("lkc-primary", "lkc-other");
    project.run("apply --yes").exits(1).says("--replace").changes_nothing();
    project.run("apply --yes --replace *").exits(1).says("MirrorTopic/orders@standby").changes_nothing();
    project.specs(&[CONNECTION, MIRROR].join("---"));
    project.run("apply --yes --prune").exits(1).says("MirrorTopic/orders@standby").changes_nothing();
    let destroyed = project.run("destroy --yes --allow-data-loss *").succeeds();
    assert_eq!(
        destroyed.writes(),
        ["topics/orders", "links/recovery"].map(|route| format!("DELETE {STANDBY}/{route}"))
    );
}

#[test]
fn a_bidirectional_link_names_its_peer_as_remote() {
    let project = applied(&[&format!("{LINKED}    link.mode: bidirectional\n")]);
    assert_eq!(rows(&project, "links")[0]["source_cluster_id"], Value::Null);
    project.assert_converged();
}

#[test]
fn one_that_cannot_reach_its_source_fails_with_the_reason_and_stays_recorded() {
    let project = Project::with(LINKED);
    let scenario = "{ speed: 1000, scripts: [{ resource: '*', states: [{ state: FAILED, message: bad password }] }] }";
    project.run_under(scenario, "apply --yes").exits(1).says("FAILED: bad password");
    assert_eq!(project.records()[0]["status"], "created");
}

#[test]
fn other_spellings_of_its_fields_plan_nothing() {
    let config = "    acl.filters: '{ \"aclFilters\": [], \"b\": 1 }'\n    topic.config.sync.include: a, b\n    num.cluster.link.fetchers: '02'\n";
    let project = applied(&[&format!("{LINKED}{config}").replace("127.0.0.1:9\n", "One.invalid:9,two.invalid:9\n")]);
    let reported = [
        ("acl.filters", r#"{"b":1,"aclFilters":[]}"#),
        ("topic.config.sync.include", "b,a"),
        ("bootstrap.servers", "two.invalid:9, one.invalid:9"),
    ];
    let data = reported.map(|(name, value)| json!({ "name": name, "value": value }));
    project.by_hand("PUT", &format!("{STANDBY}/links/recovery/configs:alter"), &json!({ "data": data }));
    project.change("'02'", "2");
    project.assert_converged();
}

#[test]
fn a_key_that_is_implied_anyway_may_leave_the_spec() {
    let implied = "    link.mode: destination\n    security.protocol: sasl_ssl\n    sasl.mechanism: SCRAM-SHA-512\n";
    let project = applied(&[&format!("{LINKED}{implied}")]);
    project.specs(LINKED);
    project.apply();
    project.assert_converged();
    let configs = rows(&project, "links/recovery/configs");
    let value = |key: &str| configs.iter().find(|row| row["name"] == key).unwrap()["value"].clone();
    assert_eq!([value("security.protocol"), value("sasl.mechanism")], ["SASL_SSL", "PLAIN"]);
}

#[test]
fn a_link_may_be_initiated_by_its_source() {
    let project = applied(&[&format!("{LINKED}    connection.mode: INBOUND\n")]);
    let configs = [("link.mode", "SOURCE"), ("local.sasl.jaas.config", "hunter2")];
    let configs = configs.map(|(name, value)| json!({ "name": name, "value": value }));
    let links = "/kafka/v3/clusters/lkc-primary/links";
    let half = json!({ "destination_cluster_id": "lkc-standby", "configs": configs });
    project.by_hand("POST", &format!("{links}?link_name=recovery"), &half);
    let half = project.get(&format!("{links}/recovery"));
    assert_eq!((&half["source_cluster_id"], &half["destination_cluster_id"]), (&Value::Null, &json!("lkc-standby")));
    assert_eq!(half["cluster_link_id"], rows(&project, "links")[0]["cluster_link_id"]);
    assert!(!project.get(&format!("{links}/recovery/configs")).to_string().contains("hunter2"));
}
