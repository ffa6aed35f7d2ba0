//! The connections that Terraform's Kafka resources need.

use serde_json::json;

use crate::resource::{Instance, Placeholder, Released, Site};

/// `block` is the attribute that holds `rest_endpoint` and `credentials`, or empty if the instance itself does.
pub fn kafka_rest(cluster_id: &str, instance: &Instance, block: &str) -> Site {
    let text = |path: &str| instance.text(format!("{block}.{path}").trim_start_matches('.'));
    let credential = |path: &str| text(path).map(|value| Placeholder::secret(Some(value)));
    let endpoint = text("rest_endpoint").or_else(|| text("http_endpoint")).map_or_else(
        || Placeholder::setting("KAFKA_REST_ENDPOINT", "https://kafka.invalid"),
        |endpoint| endpoint.into(),
    );
    Site {
        connection_type: "kafka-rest",
        name: cluster_id.to_owned(),
        scope: Some(cluster_id.to_owned()),
        spec: json!({
            "endpoint": endpoint,
            "cluster_id": cluster_id,
            "api_key": credential("credentials.key"),
            "api_secret": credential("credentials.secret"),
        }),
    }
}

/// The cluster of a Confluent topic or ACL. Only its id is sure to name it.
pub(super) fn confluent_cluster(instance: &Instance) -> Result<Site, String> {
    let cluster_id = instance.text("id").and_then(|id| id.split_once('/')).map(|(cluster_id, _)| cluster_id);
    let cluster_id = cluster_id.or_else(|| instance.text("kafka_cluster"));
    Ok(kafka_rest(cluster_id.map_or_else(|| instance.require("kafka_cluster.id"), Ok)?, instance, ""))
}

/// Mongey's provider keeps nothing about the cluster in the state.
pub(super) fn brokers() -> Site {
    let spec = json!({ "bootstrap_servers": Placeholder::setting("KAFKA_BOOTSTRAP_SERVERS", "kafka.invalid:9092") });
    Site { connection_type: "kafka", name: "kafka".into(), scope: None, spec }
}

/// Whether Confluent's provider, and not Mongey's, is the one for this record.
pub(super) fn is_confluent(released: &Released) -> bool {
    match released.connection.get("type") {
        Some(connection_type) => !matches!(connection_type.as_str(), "kafka" | "kafka-connect"),
        None => released.scope.starts_with("lkc-"),
    }
}
