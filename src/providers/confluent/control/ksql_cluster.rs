//! A ksqlDB cluster, which runs on a Kafka cluster.

use async_trait::async_trait;
use serde_json::Value;

use super::client::ControlPlane;
use super::rows::ENVIRONMENT;
use super::table::{CRN, Hooks, Row, States, Table, Type, Update};
use crate::resource::{Cascade, ProviderError};
use crate::units::minutes;

pub static TABLE: Table = Table {
    update: Update::Never,
    rows: &[
        ENVIRONMENT,
        Row::within("kafka_cluster", "KafkaCluster"),
        Row::parent(
            "credential_identity",
            "ServiceAccount",
            "The name of the `ServiceAccount` that it acts as, or an id.",
        )
        .required(),
        Row::new("csu", Type::Integer, "Its size in Confluent Streaming Units, such as `4`.")
            .required()
            .limited(1, usize::MAX),
        Row::new(
            "use_detailed_processing_log",
            Type::Boolean,
            "Whether the processing log's topic includes the data of rows, which may be sensitive.",
        )
        .or("true"),
    ],
    outputs: &[
        CRN,
        ("rest_endpoint", "/status/http_endpoint"),
        ("topic_prefix", "/status/topic_prefix"),
        ("storage", "/status/storage"),
    ],
    states: Some(States::provisioned_within(minutes(12 * 60))),
    holds_data: true,
    held_by_referrers: false,
    terraform: &["confluent_ksql_cluster"],
    hooks: &Ksql,
    ..Table::in_environment("KsqlCluster", "a ksqlDB cluster", "ksqldbcm/v2/clusters")
};

struct Ksql;

#[async_trait]
impl Hooks for Ksql {
    /// Terraform's provider fills in what the API description requires of a reference, though it means nothing.
    fn finish(&self, body: &mut Value) {
        body["spec"]["kafka_cluster"]["environment"] = body["spec"]["environment"]["id"].clone();
        for reference in ["environment", "kafka_cluster", "credential_identity"] {
            body["spec"][reference]["related"] = "_".into();
            body["spec"][reference]["resource_name"] = "_".into();
        }
    }

    async fn cascade(&self, cloud: &ControlPlane, id: &str, cascade: &mut Cascade) -> Result<(), ProviderError> {
        cascade.objects.extend(cloud.keys_of("spec.resource", id).await?);
        cascade.notes.push("its queries and their state go too".into());
        Ok(())
    }
}
