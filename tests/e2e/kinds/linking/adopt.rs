use serde_json::json;

use super::*;

fn addresses(project: &Project) -> Vec<Value> {
    project.records().into_iter().map(|record| record["address"].clone()).collect()
}

fn unmanaged(documents: &[&str]) -> Project {
    let project = applied(documents);
    project.run("state forget *").succeeds();
    project.specs(CONNECTION);
    project
}

#[test]
fn a_running_mirror_is_discovered_as_a_mirror_and_a_stopped_one_as_a_topic() {
    let project = unmanaged(&[LINKED, MIRROR, &MIRROR.replace("orders", "refunds")]);
    let names = json!({ "mirror_topic_names": ["refunds"] });
    project.by_hand("POST", &format!("{STANDBY}/links/recovery/mirrors:failover"), &names);
    while rows(&project, "links/-/mirrors")[1]["mirror_status"] != "STOPPED" {}
    project.run("adopt --discover --out specs/found").succeeds().changes_nothing();
    assert_eq!(
        addresses(&project),
        ["ClusterLink/recovery@standby", "KafkaTopic/refunds@standby", "MirrorTopic/orders@standby"]
    );
    project.assert_converged();
}

#[test]
fn terraforms_link_and_mirror_are_taken_over_without_their_secret() {
    let project = unmanaged(&[LINKED, MIRROR]);
    let standby = json!([{ "id": "lkc-standby", "rest_endpoint": "http://127.0.0.1:9" }]);
    let link = json!({
        "id": "lkc-standby/recovery", "link_name": "recovery", "link_mode": "DESTINATION", "connection_mode": "OUTBOUND",
        "config": { "consumer.offset.sync.ms": "5000" },
        "source_kafka_cluster": [{
            "id": "lkc-primary", "bootstrap_endpoint": "SASL_SSL://127.0.0.1:9",
            "credentials": [{ "key": "LINKKEY", "secret": "the-link-secret" }],
        }],
        "destination_kafka_cluster": standby,
    });
    let mirror = json!({
        "id": "lkc-standby/recovery/orders", "mirror_topic_name": "orders", "status": "ACTIVE", "kafka_cluster": standby,
        "source_kafka_topic": [{ "topic_name": "orders" }], "cluster_link": [{ "link_name": "recovery" }],
    });
    let resources = [("confluent_cluster_link", link), ("confluent_kafka_mirror_topic", mirror)].map(
        |(kind, attributes)| json!({ "mode": "managed", "type": kind, "name": "main", "instances": [{ "attributes": attributes }] }),
    );
    project.write(
        "terraform.tfstate",
        json!({ "version": 4, "terraform_version": "1.9.0", "resources": resources }).to_string(),
    );
    project.run("adopt --from-terraform terraform.tfstate --out specs/found").succeeds().changes_nothing();
    assert_eq!(addresses(&project), ["ClusterLink/recovery@standby", "MirrorTopic/orders@standby"]);
    project.run("render").succeeds().says("lkc-primary").never_says("the-link-secret");
    project.assert_converged();
}
