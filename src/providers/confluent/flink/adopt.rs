//! Specs for the statements and connections that exist already.

use std::collections::HashSet;

use async_trait::async_trait;
use serde_json::{Map, Value, json};

use super::connection::{FlinkConnection, required_credentials};
use super::gateway::Gateway;
use super::statement::{FlinkStatement, Spec, dependents, phase, properties};
use crate::providers::confluent::rest::text;
use crate::resource::{Adoptable, Change, Draft, Live, Placeholder, ProviderError, Rewrite};
use crate::secret::is_secret;

#[async_trait]
impl Adoptable for FlinkStatement {
    async fn discover(&self, flink: &Gateway, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let draft = |statement: &Value| {
            let (name, spec) = (text(statement, "/name").unwrap_or_default(), &statement["spec"]);
            if name.starts_with("workspace-") {
                return Draft::left_out(name, "a SQL workspace");
            }
            let property = |(key, value): (&str, &str)| match is_secret(key, "unknown") {
                true => (key.to_owned(), Placeholder::secret(None)),
                false => (key.to_owned(), value.into()),
            };
            let spec = json!({
                "compute_pool": text(spec, "/compute_pool_id"),
                "principal": text(spec, "/principal"),
                "stopped": (spec["stopped"] == true).then_some(true),
                "properties": properties(statement).map(property).collect::<Map<_, _>>(),
                "statement": spec["statement"],
            });
            Draft { id: text(statement, "/metadata/uid").map(String::from), ..Draft::new(name, spec) }
        };
        Ok(flink.statements().list().await?.iter().filter(|it| phase(it) != "DELETING").map(draft).collect())
    }

    /// One that has completed has nothing left to lose. A stopped or a failed one still has its offsets.
    async fn at_stake(&self, flink: &Gateway, pool: Option<&str>) -> Result<Option<Vec<String>>, ProviderError> {
        let is_at_stake = |statement: &Value| {
            !matches!(phase(statement), "COMPLETED" | "DELETING")
                && pool.is_none_or(|pool| statement["spec"]["compute_pool_id"] == pool)
        };
        Ok(Some(dependents(flink, &is_at_stake).await?.into_iter().map(|statement| statement.name).collect()))
    }

    fn spell(&self, path: &str, value: &str) -> Option<Value> {
        if path == "stopped" { value.parse().ok() } else { Some(value.into()) }
    }

    /// SQL that is in a file of its own is not written.
    fn rewrite(&self, spec: &Spec, live: &Live, changes: &[Change]) -> Vec<Rewrite> {
        let mut rewrites = Rewrite::each(live, changes, |path, value| self.spell(path, value));
        rewrites.retain(|rewrite| spec.is_inline() || rewrite.path != "statement");
        rewrites
    }
}

#[async_trait]
impl Adoptable for FlinkConnection {
    async fn discover(&self, flink: &Gateway, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let draft = |connection: &Value| {
            let service = text(connection, "/spec/connection_type").unwrap_or_default().to_lowercase();
            let mut spec = json!({ "type": service, "endpoint": text(connection, "/spec/endpoint") });
            required_credentials(&service).iter().for_each(|field| spec[field] = Placeholder::secret(None));
            let name = text(connection, "/name").unwrap_or_default();
            Draft { id: text(connection, "/metadata/uid").map(String::from), ..Draft::new(name, spec) }
        };
        Ok(flink.connections().list().await?.iter().map(draft).collect())
    }
}
