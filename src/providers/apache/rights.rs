//! Asks the brokers what the connection's principal may do, which they tell without a write being tried.

use std::collections::{BTreeMap, HashSet};

use kafka_protocol::ResponseError as Code;
use kafka_protocol::messages::DescribeClusterRequest;

use super::acls::OPERATIONS;
use super::calls::metadata_of;
use super::cluster::{Cluster, Route};
use super::cluster_wide::serves;
use super::errors::is_unknown_topic;
use crate::resource::{Examination, Grade, ProviderError};
use crate::words::some_of;

/// What changing each of these kinds takes on the cluster.
const ON_THE_CLUSTER: [(&str, &str); 4] = [
    ("KafkaAcl", "alter"),
    ("KafkaUser", "alter"),
    ("KafkaQuota", "alter_configs"),
    ("KafkaClusterConfig", "alter_configs"),
];

/// A bit for each operation, by its code. `None` if the broker does not say.
#[derive(Clone, Copy)]
struct Allowed(Option<i32>);

impl Allowed {
    fn of(bits: i32) -> Self {
        Self(Some(bits).filter(|bits| *bits != i32::MIN))
    }

    fn lacks(self, operation: &str) -> bool {
        self.0.zip(OPERATIONS.code(&operation.to_uppercase()).ok()).is_some_and(|(bits, code)| bits & (1 << code) == 0)
    }
}

pub async fn examine(cluster: &Cluster, examination: &mut Examination) -> Result<(), ProviderError> {
    let mut on_cluster = Allowed(None);
    if serves::<DescribeClusterRequest>(cluster).await? {
        let request = DescribeClusterRequest::default().with_include_cluster_authorized_operations(true);
        let reply = cluster.read(Route::Controller, &request).await?;
        on_cluster = Allowed::of(reply.cluster_authorized_operations);
    }
    for (kind, operation) in ON_THE_CLUSTER {
        if examination.manages(kind) && on_cluster.lacks(operation) {
            // Without `describe` the brokers name no right at all.
            let lacks = if on_cluster.lacks("describe") { "may lack" } else { "lacks" };
            let message = format!("{lacks} `{operation}` on the cluster; grant that to change a {kind}");
            examination.note(Grade::Warning, message);
        }
    }
    examine_topics(cluster, !on_cluster.lacks("create"), examination).await
}

async fn examine_topics(
    cluster: &Cluster,
    may_create: bool,
    examination: &mut Examination,
) -> Result<(), ProviderError> {
    let topics = examination.served.iter().filter(|it| it.kind == "KafkaTopic" && it.desired.known_key().is_some());
    let managed: HashSet<_> = topics.clone().filter(|it| !it.external).map(|it| it.desired.name.clone()).collect();
    let asked: Vec<_> = topics.map(|it| it.desired.name.as_str()).collect();
    if asked.is_empty() {
        return Ok(());
    }
    let request = metadata_of(asked).with_include_topic_authorized_operations(true);
    let mut lacking: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut is_told = true;
    for topic in cluster.read(Route::Controller, &request).await?.topics {
        let Some(name) = topic.name.map(|name| name.to_string()) else { continue };
        let is_hidden = topic.error_code == Code::TopicAuthorizationFailed.code();
        let allowed = Allowed::of(if is_hidden { 0 } else { topic.topic_authorized_operations });
        is_told &= allowed.0.is_some();
        let to_change: &[&str] = match is_unknown_topic(topic.error_code) {
            _ if is_hidden || !managed.contains(&name) => &[],
            true if may_create => &[],
            true => &["create"],
            false => &["alter", "alter_configs", "delete"],
        };
        for (grade, needed) in [(Grade::Failed, &["describe", "describe_configs"][..]), (Grade::Warning, to_change)] {
            let missing: Vec<_> = needed.iter().filter(|it| allowed.lacks(it)).map(|it| format!("`{it}`")).collect();
            if !missing.is_empty() {
                lacking.entry((grade, missing.join(", "))).or_default().push(name.clone());
            }
        }
    }
    if lacking.is_empty() && is_told {
        examination.note(Grade::Ok, "has the rights that the topics in the specs need");
    }
    for ((grade, operations), mut names) in lacking.into_iter().rev() {
        names.sort_unstable();
        let (noun, them) = if names.len() == 1 { ("topic", "it") } else { ("topics", "them") };
        let purpose = if grade == Grade::Failed { "plan" } else { "change" };
        let message = format!("lacks {operations} on the {noun} {}; grant that to {purpose} {them}", some_of(&names));
        examination.note(grade, message);
    }
    Ok(())
}
