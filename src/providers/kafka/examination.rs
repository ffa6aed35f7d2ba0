//! The reads that show what a connection to Kafka or to Kafka Connect may see.

use super::admin::KafkaAdmin;
use super::config_admin::ConfigAdmin;
use super::connect_api::ConnectApi;
use super::quota_admin::QuotaAdmin;
use super::user_admin::UserAdmin;
use crate::resource::{Cause, Clients, Examination, ProviderError};

pub async fn read_cluster(clients: &Clients, examination: &mut Examination) -> Result<(), ProviderError> {
    let admin = clients.client::<dyn KafkaAdmin>()?;
    examination.list("topic", admin.list_topics().await.map(|all| all.len()))?;
    if examination.serves("KafkaAcl") {
        let advise = |error: ProviderError| match error.cause {
            Cause::Denied => error.advising("grant it `describe` on the cluster"),
            _ => error,
        };
        examination.read("ACLs", admin.list_acls().await.map_err(advise));
    }
    if examination.serves("KafkaClusterConfig") {
        examination.read("the cluster's settings", clients.client::<dyn ConfigAdmin>()?.settings(None, false).await);
    }
    if examination.serves("KafkaUser") {
        examination.read("users", clients.client::<dyn UserAdmin>()?.logins(false).await);
    }
    if examination.serves("KafkaQuota") {
        examination.read("quotas", clients.client::<dyn QuotaAdmin>()?.quotas(false).await);
    }
    Ok(())
}

pub async fn read_connectors(clients: &Clients, examination: &mut Examination) -> Result<(), ProviderError> {
    examination.list("connector", clients.client::<dyn ConnectApi>()?.list().await.map(|all| all.len()))
}
