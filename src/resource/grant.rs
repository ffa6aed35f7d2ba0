//! Access to a Kafka cluster in one form, whether an ACL or a role gives it.

use std::collections::HashMap;

use async_trait::async_trait;

use super::{Change, Clients, Desired, ProviderError};

/// As a name or a host: every one.
pub const ANY: &str = "*";
/// As an operation: every one.
pub const ALL: &str = "all";

/// The words are those of a `KafkaAcl` spec, such as `transactional_id` and `describe_configs`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Grant {
    /// The cluster's scope. `None` for that of the connection which lists it, and for a role outside any cluster.
    pub cluster: Option<String>,
    pub denies: bool,
    pub principal: String,
    pub resource: String,
    pub name: String,
    pub prefixed: bool,
    pub host: String,
    pub role: Option<String>,
    /// As they were granted, without those that they imply. None for a role whose operations are not known.
    pub operations: Vec<String>,
    /// The entry or the key under which a document or a record would have it.
    pub key: String,
}

impl Grant {
    /// How the names that it reaches begin, unless it reaches only one. In a prefix, `*` is no wildcard.
    pub fn prefix(&self) -> Option<&str> {
        if self.prefixed { Some(&self.name) } else { (self.name == ANY).then_some("") }
    }

    pub fn reaches(&self, name: &str) -> bool {
        self.prefix().map_or(self.name == name, |prefix| name.starts_with(prefix))
    }
}

/// What Kafka ever checks on a type of resource.
pub fn operations_on(resource: &str) -> &'static [&'static str] {
    match resource {
        "topic" => &["read", "write", "create", "delete", "alter", "describe", "describe_configs", "alter_configs"],
        "group" => &["read", "delete", "describe", "describe_configs", "alter_configs"],
        "cluster" => {
            &["create", "alter", "describe", "cluster_action", "describe_configs", "alter_configs", "idempotent_write"]
        }
        "transactional_id" => &["write", "describe", "two_phase_commit"],
        "delegation_token" => &["describe"],
        "user" => &["create_tokens", "describe_tokens"],
        _ => &[],
    }
}

/// What one connection lists.
#[derive(Default)]
pub struct Grants {
    pub grants: Vec<Grant>,
    /// What else decides who has access there, and no request shows.
    pub unseen: Vec<String>,
    /// Roles give access to this cluster too.
    pub has_roles: bool,
}

/// What a provider implements, beside `Kind`, for a kind that gives access to Kafka clusters.
#[async_trait]
pub trait Granting: Send + Sync {
    fn kind_name(&self) -> &'static str;

    /// Whether its connections lead to a cluster, and not to something above clusters.
    fn is_in_cluster(&self) -> bool;

    /// All that are in force, managed or not. `clusters` are the scopes of those that the specs reach.
    async fn list(&self, clients: &Clients, clusters: &[String]) -> Result<Grants, ProviderError>;

    /// The `Grant::key` of each that a document declares, and the path in its spec that says so.
    fn declared(&self, desired: &Desired) -> Vec<(String, String)>;

    /// Those that these changes add, as far as the spec alone tells.
    fn added(&self, desired: &Desired, changes: &[Change]) -> Vec<Grant>;

    /// Of all the plan's changes in one scope: by path, why one would leave this connection unable to take it back.
    async fn lockouts(&self, _clients: &Clients, _changes: &[&Change]) -> HashMap<String, String> {
        HashMap::new()
    }

    /// The cluster's topics, if it `is_in_cluster`.
    async fn topics(&self, _clients: &Clients) -> Result<Vec<String>, ProviderError> {
        Err(ProviderError::refused("its connection lists no topics"))
    }
}
