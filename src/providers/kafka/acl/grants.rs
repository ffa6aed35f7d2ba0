//! ACL entries as `access` and a plan's counts of topics see them.

use std::collections::HashMap;

use async_trait::async_trait;

use super::{KafkaAcl, Spec, lockout};
use crate::providers::kafka::acl_entry::AclEntry;
use crate::providers::kafka::admin::{KafkaAdmin, OwnPrincipal};
use crate::resource::grant::{Grant, Granting, Grants};
use crate::resource::{Change, Clients, Desired, Kind, ProviderError};

const UNSEEN: &str = "The brokers' own settings are not seen: `super.users` may do everything, and with \
                      `allow.everyone.if.no.acl.found` so may anyone on what no ACL matches.";

#[async_trait]
impl Granting for KafkaAcl {
    fn kind_name(&self) -> &'static str {
        Self::INFO.name
    }

    fn is_in_cluster(&self) -> bool {
        true
    }

    async fn list(&self, clients: &Clients, _: &[String]) -> Result<Grants, ProviderError> {
        let admin = clients.client::<dyn KafkaAdmin>()?;
        let is_cloud = admin.is_confluent_cloud();
        Ok(Grants {
            grants: admin.list_acls().await?.into_iter().map(grant).collect(),
            unseen: Vec::from_iter((!is_cloud).then(|| UNSEEN.to_owned())),
            has_roles: is_cloud,
        })
    }

    fn declared(&self, desired: &Desired) -> Vec<(String, String)> {
        let rules = desired.spec.downcast_ref().into_iter().flat_map(Spec::entries_by_rule).enumerate();
        rules.flat_map(|(at, rule)| rule.into_iter().map(move |it| (it.to_string(), format!("rules.{at}")))).collect()
    }

    fn added(&self, _: &Desired, changes: &[Change]) -> Vec<Grant> {
        let added = changes.iter().filter(|change| change.live.is_none() && change.desired.is_some());
        added.filter_map(|change| AclEntry::parse(&change.path)).map(grant).collect()
    }

    async fn lockouts(&self, clients: &Clients, changes: &[&Change]) -> HashMap<String, String> {
        let (Ok(OwnPrincipal(principal)), Ok(admin)) = (clients.client(), clients.client::<dyn KafkaAdmin>()) else {
            return HashMap::new();
        };
        if !lockout::is_possible(principal, changes) {
            return HashMap::new();
        }
        let start = format!("the connection is signed in as {principal}");
        let culprits = match admin.list_acls().await {
            Ok(existing) => lockout::culprits(principal, &existing, changes),
            Err(error) => {
                let doubted = changes.iter().filter(|change| lockout::is_possible(principal, &[change]));
                let reason = format!("{start}, and whether this locks it out could not be read: {error}");
                return doubted.map(|change| (change.path.clone(), reason.clone())).collect();
            }
        };
        let reason = |entry: &AclEntry| {
            let how = if entry.permission == "DENY" { "with" } else { "without" };
            format!("{start}, which could no longer manage ACLs {how} `{entry}`; sign in as another to do this")
        };
        culprits.iter().map(|entry| (entry.to_string(), reason(entry))).collect()
    }

    async fn topics(&self, clients: &Clients) -> Result<Vec<String>, ProviderError> {
        clients.client::<dyn KafkaAdmin>()?.list_topics().await
    }
}

fn grant(entry: AclEntry) -> Grant {
    Grant {
        key: entry.to_string(),
        cluster: None,
        denies: entry.permission == "DENY",
        principal: entry.principal,
        resource: entry.resource_type.to_lowercase(),
        name: entry.resource_name,
        prefixed: entry.pattern_type == "PREFIXED",
        host: entry.host,
        role: None,
        operations: vec![entry.operation.to_lowercase()],
    }
}
