use super::client::Collection;
use super::rows::{DESCRIPTION, ENVIRONMENT};
use super::table::{Codec, Hooks, Place, Row, Spec, Table, Type, Update};
use crate::resource::FieldError;

const QUOTAS: Collection = Collection::new("kafka-quotas/v1/client-quotas", "an admin role that covers the cluster");

pub static TABLE: Table = Table {
    place: Place::Cluster,
    root: "/spec",
    update: Update::Whole,
    rows: &[
        ENVIRONMENT,
        Row::within("cluster", "KafkaCluster").terraform("kafka_cluster.id"),
        Row::parent(
            "principals",
            "ServiceAccount",
            "The names of `ServiceAccount`s, ids of accounts or identity pools, or `<default>` for everyone else.",
        )
        .set()
        .through(Codec::REFERENCES)
        .required(),
        Row::new("ingress", Type::Size, "How many bytes each principal may write in a second, such as `10MiB`.")
            .at("throughput/ingress_byte_rate")
            .terraform("throughput.ingress_byte_rate")
            .required(),
        Row::new("egress", Type::Size, "How many bytes each principal may read in a second.")
            .at("throughput/egress_byte_rate")
            .terraform("throughput.egress_byte_rate")
            .required(),
        DESCRIPTION,
    ],
    terraform: &["confluent_kafka_client_quota"],
    is_optional: false,
    may_go_by_id: false,
    hooks: &Quota,
    ..Table::new("ClientQuota", "a quota", QUOTAS)
};

struct Quota;

impl Hooks for Quota {
    fn check(&self, spec: &Spec) -> Vec<FieldError> {
        let is_wrong = spec.texts("principals").next().is_none() || spec.texts("principals").any(|id| id.contains(':'));
        let message = "a quota needs principals, each written like `sa-abc123` or `<default>`";
        Vec::from_iter(is_wrong.then(|| FieldError::new("principals", message)))
    }
}
