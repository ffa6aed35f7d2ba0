//! Under `--sandbox`, the requests of a `kafka` connection for which Kafka REST has no route. Only the sandbox serves these.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::gate::DeletePermit;
use crate::providers::confluent::{KafkaRest, alterations, send_for_nothing};
use crate::providers::kafka::admin::Mode;
use crate::providers::kafka::config_admin::{Alteration, ConfigAdmin, Settings};
use crate::providers::kafka::quota_admin::{Entity, Limits, QuotaAdmin};
use crate::providers::kafka::user_admin::{Login, Logins, Salted, Scram, SignIn, UserAdmin};
use crate::resource::ProviderError;

const ROOT: &str = "stand-in";

pub struct StandIn {
    pub rest: Arc<KafkaRest>,
    pub sign_in: Option<SignIn>,
}

#[derive(Deserialize)]
struct UserRow {
    user: String,
    mechanism: Scram,
    iterations: u32,
}

#[derive(Deserialize)]
struct QuotaRow {
    entity: Entity,
    limits: Limits,
}

impl StandIn {
    async fn post(&self, noun: &str, verb: &str, body: Value, mode: Mode) -> Result<(), ProviderError> {
        let request = self.rest.request(Method::POST, &[ROOT, noun]).verb(verb).json(&body);
        send_for_nothing(if mode == Mode::Write { request } else { request.reading() }, mode).await
    }
}

#[async_trait]
impl UserAdmin for StandIn {
    fn sign_in(&self) -> Option<&SignIn> {
        self.sign_in.as_ref()
    }

    async fn has_users(&self) -> Result<bool, ProviderError> {
        Ok(!self.is_hosted())
    }

    async fn logins(&self, _: bool) -> Result<Logins, ProviderError> {
        let entry = |UserRow { user, mechanism, iterations }| (Login { user, mechanism }, iterations);
        Ok(Arc::new(self.rest.rows(&[ROOT, "users"]).await?.into_iter().map(entry).collect()))
    }

    async fn set_password(&self, login: &Login, salted: Salted) -> Result<(), ProviderError> {
        let body = json!({
            "user": login.user,
            "mechanism": login.mechanism.name(),
            "iterations": salted.iterations,
            "salt": BASE64_STANDARD.encode(salted.salt),
            "salted_password": BASE64_STANDARD.encode(salted.password),
        });
        self.post("users", "alter", body, Mode::Write).await
    }

    async fn delete_login(&self, login: &Login, _: &DeletePermit) -> Result<(), ProviderError> {
        let body = json!({ "user": login.user, "mechanism": login.mechanism.name(), "delete": true });
        self.post("users", "alter", body, Mode::Write).await
    }
}

#[async_trait]
impl QuotaAdmin for StandIn {
    async fn has_quotas(&self) -> Result<bool, ProviderError> {
        Ok(!self.is_hosted())
    }

    async fn quotas(&self, _: bool) -> Result<BTreeMap<Entity, Limits>, ProviderError> {
        let rows = self.rest.rows(&[ROOT, "quotas"]).await?;
        Ok(rows.into_iter().map(|QuotaRow { entity, limits }| (entity, limits)).collect())
    }

    async fn alter_quota(
        &self,
        entity: &Entity,
        limits: &[(&str, Option<f64>)],
        mode: Mode,
    ) -> Result<(), ProviderError> {
        let limits: BTreeMap<_, _> = limits.iter().copied().collect();
        let body = json!({ "entity": entity, "limits": limits, "validate_only": mode == Mode::ValidateOnly });
        self.post("quotas", "alter", body, mode).await
    }
}

#[async_trait]
impl ConfigAdmin for StandIn {
    fn is_hosted(&self) -> bool {
        self.rest.is_hosted()
    }

    async fn broker_ids(&self) -> Result<Vec<u32>, ProviderError> {
        self.rest.broker_ids().await
    }

    async fn settings(&self, broker: Option<u32>, widely: bool) -> Result<Settings, ProviderError> {
        self.rest.settings(broker, widely).await
    }

    async fn validate_settings(
        &self,
        broker: Option<u32>,
        changes: &[Alteration<'_>],
    ) -> Option<Result<(), ProviderError>> {
        let mut body = alterations(changes);
        body["broker"] = json!(broker);
        Some(self.post("configs", "validate", body, Mode::ValidateOnly).await)
    }

    async fn alter_settings(&self, broker: Option<u32>, changes: &[Alteration<'_>]) -> Result<(), ProviderError> {
        self.rest.alter_settings(broker, changes).await
    }
}
