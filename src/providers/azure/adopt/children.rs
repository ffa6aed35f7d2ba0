//! Databases, firewall rules, administrators and virtual endpoints.

use std::collections::HashSet;

use async_trait::async_trait;
use futures::future::try_join_all;
use serde_json::{Value, json};

use crate::providers::azure::administrator::{self, PostgresAdministrator};
use crate::providers::azure::arm::{Arm, name_of, text};
use crate::providers::azure::database::{self, PostgresDatabase};
use crate::providers::azure::endpoint::{self, PostgresVirtualEndpoint};
use crate::providers::azure::firewall_rule::{self, PostgresFirewallRule};
use crate::providers::azure::replication::{Server, Servers};
use crate::providers::azure::server_id::ServerId;
use crate::resource::{Adoptable, Draft, Level, Output, ProviderError};

/// A collection of each running server that `fits`. A stopped one cannot tell.
async fn children(
    arm: &Arm,
    collection: &str,
    fits: fn(&Server) -> bool,
) -> Result<Vec<(ServerId, Value)>, ProviderError> {
    let mut servers = Server::all(arm).await?;
    servers.retain(|server| server.health().level != Level::Failed && fits(server));
    let routes: Vec<_> = servers.iter().map(|server| server.id.route().join(&[collection])).collect();
    let lists = try_join_all(routes.iter().map(|route| arm.list(route)).collect::<Vec<_>>()).await?;
    let lists = servers.iter().zip(lists);
    Ok(lists.flat_map(|(server, list)| list.into_iter().map(|child| (server.id.clone(), child))).collect())
}

fn is_primary(server: &Server) -> bool {
    server.source().is_none()
}

/// Its name is unique on its server only.
fn child(server: &ServerId, collection: &str, name: &str, spec: Value) -> Draft {
    Draft::new(name, spec).with_id(server.child(collection, name).id()).labelled(format!("{}-{name}", server.name))
}

pub fn database(server: &ServerId, name: &str, properties: &Value) -> Draft {
    let unless = |key: &str, usual: &str| properties[key].as_str().filter(|value| !value.eq_ignore_ascii_case(usual));
    let (charset, collation) = (unless("charset", "UTF8"), unless("collation", "en_US.utf8"));
    let spec = json!({ "server": server.to_string(), "charset": charset, "collation": collation });
    child(server, database::COLLECTION, name, spec)
}

pub fn rule(server: &ServerId, name: &str, start: &Value, end: &Value) -> Draft {
    let spec = json!({ "server": server.to_string(), "start_ip": start, "end_ip": (end != start).then_some(end) });
    child(server, firewall_rule::COLLECTION, name, spec)
}

pub fn administrator(server: &ServerId, object_id: &str, name: &str, principal_type: &Value, tenant: &Value) -> Draft {
    let principal = Value::from(Output::identifying("AzureResource", "principal_id", object_id));
    let spec = json!({
        "server": server.to_string(), "object_id": principal, "principal_type": principal_type, "tenant_id": tenant,
    });
    let id = server.child(administrator::COLLECTION, &object_id.to_lowercase()).id();
    child(server, administrator::COLLECTION, name, spec).with_id(id)
}

#[async_trait]
impl Adoptable for PostgresAdministrator {
    async fn discover(&self, arm: &Arm, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let found = children(arm, administrator::COLLECTION, Server::has_entra).await?;
        let draft = |(server, body): &(ServerId, Value)| {
            let (id, name) = (text(body, "/properties/objectId")?, text(body, "/properties/principalName")?);
            Some(administrator(server, id, name, &body["properties"]["principalType"], &body["properties"]["tenantId"]))
        };
        Ok(found.iter().filter_map(draft).collect())
    }
}

#[async_trait]
impl Adoptable for PostgresDatabase {
    async fn discover(&self, arm: &Arm, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let mut found = children(arm, database::COLLECTION, is_primary).await?;
        found.retain(|(_, body)| !database::BUILT_IN.contains(&name_of(body)));
        Ok(found.iter().map(|(server, body)| database(server, name_of(body), &body["properties"])).collect())
    }
}

#[async_trait]
impl Adoptable for PostgresFirewallRule {
    async fn discover(&self, arm: &Arm, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let is_public = |server: &Server| server.body["properties"]["network"]["publicNetworkAccess"] != "Disabled";
        let found = children(arm, firewall_rule::COLLECTION, is_public).await?;
        let draft = |(server, body): &(ServerId, Value)| {
            rule(server, name_of(body), &body["properties"]["startIpAddress"], &body["properties"]["endIpAddress"])
        };
        Ok(found.iter().map(draft).collect())
    }
}

#[async_trait]
impl Adoptable for PostgresVirtualEndpoint {
    async fn discover(&self, arm: &Arm, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let servers = Servers::new(arm);
        let mut drafts = Vec::new();
        for (primary, body) in children(arm, endpoint::COLLECTION, is_primary).await? {
            let members = endpoint::member_ids(&servers, &primary, &body, &[]).await?;
            drafts.push(Draft::new(name_of(&body), json!({ "servers": members })));
        }
        Ok(drafts)
    }

    fn spell(&self, _: &str, value: &str) -> Option<Value> {
        Some(value.split(endpoint::SEPARATOR).collect())
    }
}
