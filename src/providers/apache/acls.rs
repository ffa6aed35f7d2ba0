//! Reading, adding and removing ACL entries.

use async_trait::async_trait;
use futures::future::join_all;
use kafka_protocol::messages::create_acls_request::AclCreation;
use kafka_protocol::messages::delete_acls_request::DeleteAclsFilter;
use kafka_protocol::messages::{ApiKey, ApiVersionsRequest, CreateAclsRequest, DeleteAclsRequest, DescribeAclsRequest};

use super::batch::{Answers, Item};
use super::calls::text;
use super::cluster::{Cluster, Route};
use super::errors::{of_read, of_write};
use crate::providers::kafka::acl_entry::AclEntry;
use crate::providers::kafka::admin::Mode;
use crate::resource::ProviderError;

/// In a filter, this code matches every value.
const ANY: i8 = 1;

/// Kafka's words for a field, whose codes count up from `first`. The codes of filters are left out.
pub struct Words {
    first: i8,
    words: &'static [&'static str],
}

const RESOURCES: Words =
    Words { first: 2, words: &["TOPIC", "GROUP", "CLUSTER", "TRANSACTIONAL_ID", "DELEGATION_TOKEN", "USER"] };
const PATTERNS: Words = Words { first: 3, words: &["LITERAL", "PREFIXED"] };
const PERMISSIONS: Words = Words { first: 2, words: &["DENY", "ALLOW"] };
pub const OPERATIONS: Words = Words {
    first: 2,
    words: &[
        "ALL",
        "READ",
        "WRITE",
        "CREATE",
        "DELETE",
        "ALTER",
        "DESCRIBE",
        "CLUSTER_ACTION",
        "DESCRIBE_CONFIGS",
        "ALTER_CONFIGS",
        "IDEMPOTENT_WRITE",
        "CREATE_TOKENS",
        "DESCRIBE_TOKENS",
        "TWO_PHASE_COMMIT",
    ],
};

impl Words {
    fn word(&self, code: i8) -> String {
        let found = (self.first..).zip(self.words).find(|(known, _)| *known == code);
        found.map_or("UNKNOWN", |(_, word)| word).to_owned()
    }

    pub fn code(&self, word: &str) -> Result<i8, ProviderError> {
        let found = (self.first..).zip(self.words).find(|(_, known)| **known == word);
        found.map(|(code, _)| code).ok_or_else(|| ProviderError::refused(format!("Kafka's ACLs have no `{word}`")))
    }
}

/// An entry that any of a few brokers has may still be in force.
pub async fn list_widely(cluster: &Cluster) -> Result<Vec<AclEntry>, ProviderError> {
    let mut entries = list(cluster, Route::Controller).await?;
    let others: Vec<_> = cluster.witnesses().into_iter().map(|route| list(cluster, route)).collect();
    entries.extend(join_all(others).await.into_iter().flatten().flatten());
    Ok(entries)
}

pub async fn list(cluster: &Cluster, route: Route) -> Result<Vec<AclEntry>, ProviderError> {
    let mut entries = list_of(cluster, route, None).await?;
    // Confluent Cloud lists accounts by legacy numbers, and by their ids under this filter.
    if cluster.is_confluent_cloud() && entries.iter().any(AclEntry::is_for_a_number) {
        let by_id = list_of(cluster, route, Some("UserV2:*")).await?;
        entries.retain(|entry| by_id.is_empty() || !entry.is_for_a_number());
        entries.extend(
            by_id.into_iter().map(|it| AclEntry { principal: it.principal.replacen("UserV2:", "User:", 1), ..it }),
        );
    }
    Ok(entries)
}

async fn list_of(cluster: &Cluster, route: Route, principal: Option<&str>) -> Result<Vec<AclEntry>, ProviderError> {
    let everything = DescribeAclsRequest::default()
        .with_resource_type_filter(ANY)
        .with_resource_name_filter(None)
        .with_pattern_type_filter(ANY)
        .with_principal_filter(principal.map(text))
        .with_host_filter(None)
        .with_operation(ANY)
        .with_permission_type(ANY);
    let reply = cluster.read(route, &everything).await?;
    of_read(reply.error_code, reply.error_message.as_ref())?;
    let entries = reply.resources.iter().flat_map(|resource| {
        resource.acls.iter().map(|acl| AclEntry {
            resource_type: RESOURCES.word(resource.resource_type),
            resource_name: resource.resource_name.to_string(),
            pattern_type: PATTERNS.word(resource.pattern_type),
            principal: acl.principal.to_string(),
            host: acl.host.to_string(),
            operation: OPERATIONS.word(acl.operation),
            permission: PERMISSIONS.word(acl.permission_type),
        })
    });
    Ok(entries.collect())
}

/// An older broker hangs up on words that it does not know.
pub async fn check_supported(cluster: &Cluster, entries: &[AclEntry]) -> Result<(), ProviderError> {
    let Some(entry) = entries.iter().find(|entry| entry.is_about_tokens()) else { return Ok(()) };
    let apis = cluster.read(Route::Controller, &ApiVersionsRequest::default()).await?.api_keys;
    match apis.iter().any(|api| api.api_key == ApiKey::CreateAcls as i16 && api.max_version >= 3) {
        true => Ok(()),
        false => Err(ProviderError::refused(format!("`{entry}` needs Kafka 3.3 or later"))),
    }
}

pub fn creation(entry: &AclEntry) -> Result<AclCreation, ProviderError> {
    Ok(AclCreation::default()
        .with_resource_type(RESOURCES.code(&entry.resource_type)?)
        .with_resource_name(text(&entry.resource_name))
        .with_resource_pattern_type(PATTERNS.code(&entry.pattern_type)?)
        .with_principal(text(&entry.principal))
        .with_host(text(&entry.host))
        .with_operation(OPERATIONS.code(&entry.operation)?)
        .with_permission_type(PERMISSIONS.code(&entry.permission)?))
}

#[async_trait]
impl Item for AclCreation {
    type Answer = ();

    async fn send(cluster: &Cluster, creations: Vec<Self>, mode: Mode) -> Result<Answers<()>, ProviderError> {
        let results = cluster.change(&CreateAclsRequest::default().with_creations(creations), mode).await?.results;
        Ok(results.iter().map(|result| of_write(result.error_code, result.error_message.as_ref())).collect())
    }
}

/// A filter that matches this entry alone.
pub fn filter(entry: &AclEntry) -> Result<DeleteAclsFilter, ProviderError> {
    let exact = creation(entry)?;
    Ok(DeleteAclsFilter::default()
        .with_resource_type_filter(exact.resource_type)
        .with_resource_name_filter(Some(exact.resource_name))
        .with_pattern_type_filter(exact.resource_pattern_type)
        .with_principal_filter(Some(exact.principal))
        .with_host_filter(Some(exact.host))
        .with_operation(exact.operation)
        .with_permission_type(exact.permission_type))
}

#[async_trait]
impl Item for DeleteAclsFilter {
    type Answer = ();

    async fn send(cluster: &Cluster, filters: Vec<Self>, mode: Mode) -> Result<Answers<()>, ProviderError> {
        let results = cluster.change(&DeleteAclsRequest::default().with_filters(filters), mode).await?.filter_results;
        let answers = results.iter().map(|result| {
            of_write(result.error_code, result.error_message.as_ref())?;
            result.matching_acls.iter().try_for_each(|acl| of_write(acl.error_code, acl.error_message.as_ref()))
        });
        Ok(answers.collect())
    }
}
