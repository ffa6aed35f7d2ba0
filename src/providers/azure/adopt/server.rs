use std::collections::HashSet;

use async_trait::async_trait;
use futures::future::try_join_all;
use serde_json::{Value, json};

use crate::providers::azure::arm::{Arm, name_of};
use crate::providers::azure::pointer::put_at_path;
use crate::providers::azure::replication::Server;
use crate::providers::azure::server::parameters::{self, Parameter};
use crate::providers::azure::server::{PostgresServer, security, settings};
use crate::providers::azure::server_id::ServerId;
use crate::resource::{Adoptable, Draft, Level, LiveValue, ProviderError};

const DEFAULTS: [(&str, &str); 5] = [
    ("storage_auto_grow", "false"),
    ("backup.retention_days", "7"),
    ("backup.geo_redundant", "false"),
    (security::ENTRA, "false"),
    (security::BY_PASSWORD, "true"),
];
/// A replica has these from its source.
const OF_THE_PRIMARY: [&str; 3] = ["version", "administrator", "backup"];

#[async_trait]
impl Adoptable for PostgresServer {
    async fn discover(&self, arm: &Arm, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let servers = Server::all(arm).await?;
        try_join_all(servers.iter().map(|server| discovered(arm, server)).collect::<Vec<_>>()).await
    }

    fn spell(&self, path: &str, value: &str) -> Option<Value> {
        Some(settings::spell(path, value.trim_end_matches(parameters::PENDING)))
    }
}

pub fn draft(id: &ServerId, mut spec: Value) -> Draft {
    if !spec["replica_of"].is_null() {
        OF_THE_PRIMARY.into_iter().for_each(|key| spec[key] = Value::Null);
    }
    Draft::new(&id.name, spec).with_id(id.to_string())
}

/// By its live role. Its password cannot be read, and so is left unmanaged.
async fn discovered(arm: &Arm, server: &Server) -> Result<Draft, ProviderError> {
    let source = server.source().map(|source| source.to_string());
    let mut spec = json!({ "resource_group": server.id.group, "location": null, "replica_of": source, "version": null, "sku": null, "storage_gb": null });
    for (path, seen) in settings::read(&server.body) {
        let LiveValue::Set(value) = seen else { continue };
        // The tier follows from the size, and Azure picks and swaps the zones.
        let derived = matches!(&*path, "storage_tier" | "zone" | "high_availability.standby_zone");
        if !derived && !DEFAULTS.contains(&(&path, &value)) {
            put_at_path(&mut spec, &path, settings::spell(&path, &value));
        }
    }
    spec["tags"] = server.body["tags"].clone();
    if server.health().level != Level::Failed {
        let all = arm.list(&server.id.route().join(&[parameters::COLLECTION])).await?;
        let own = all.iter().map(Parameter).filter(|own| own.is_declarable());
        spec["parameters"] = own.map(|parameter| (name_of(parameter.0), parameter.value())).collect();
    }
    Ok(draft(&server.id, spec))
}
