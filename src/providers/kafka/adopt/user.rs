use std::collections::HashSet;

use async_trait::async_trait;
use serde_json::{Value, json};

use crate::providers::kafka::user::{KafkaUser, USUAL_ITERATIONS};
use crate::providers::kafka::user_admin::{Login, Scram};
use crate::resource::{Adoptable, Draft, ProviderError};

#[async_trait]
impl Adoptable for KafkaUser {
    const NEEDS_FURTHER_RIGHT: bool = true;

    /// No password can be read, so the specs have none, and each user keeps its own.
    async fn discover(&self, admin: &Self::Client, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        if !admin.has_users().await? {
            return Ok(Vec::new());
        }
        let logins = admin.logins(false).await?;
        let found = |(login, iterations): (&Login, &u32)| {
            let has = |mechanism| logins.contains_key(&Login { mechanism, ..login.clone() });
            let draft = draft(login, Some(i64::from(*iterations)), Value::Null);
            match Scram::ALL.into_iter().all(has) {
                true => draft.labelled(format!("{}-{}", login.user, login.mechanism.name().to_lowercase())),
                false => draft,
            }
        };
        Ok(logins.iter().map(found).collect())
    }
}

pub fn draft(login: &Login, iterations: Option<i64>, password: Value) -> Draft {
    let iterations = iterations.filter(|count| *count != i64::from(USUAL_ITERATIONS));
    let spec = json!({ "mechanism": login.mechanism.name(), "password": password, "iterations": iterations });
    Draft::new(&login.user, spec)
}
