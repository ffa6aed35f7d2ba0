use std::collections::HashSet;

use async_trait::async_trait;
use futures::future::try_join_all;
use serde_json::{Value, json};

use super::{all_servers, site};
use crate::providers::azure::arm::{Arm, name_of};
use crate::providers::azure::replication::Server;
use crate::providers::azure::server::parameters::{self, Parameter};
use crate::providers::azure::server::{PostgresServer, settings};
use crate::providers::azure::server_id::ServerId;
use crate::resource::{
    Adoptable, Conversion, Draft, Import, Instance, Level, LiveValue, Placeholder, ProviderError, Released,
    TerraformState,
};

const TYPE: &str = "azurerm_postgresql_flexible_server";
const PARAMETER_TYPE: &str = "azurerm_postgresql_flexible_server_configuration";

const DEFAULTS: [(&str, &str); 3] =
    [("storage_auto_grow", "false"), ("backup.retention_days", "7"), ("backup.geo_redundant", "false")];
/// A replica has these from its source.
const OF_THE_PRIMARY: [&str; 3] = ["version", "administrator", "backup"];

#[async_trait]
impl Adoptable for PostgresServer {
    async fn discover(&self, arm: &Arm, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let servers = all_servers(arm).await?;
        try_join_all(servers.iter().map(|server| discovered(arm, server)).collect::<Vec<_>>()).await
    }

    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        let mut conversions = state.convert_each(&[TYPE], |instance| Ok((site(instance)?, converted(instance)?)));
        for parameter in state.of_types(&[PARAMETER_TYPE]) {
            let server = parameter.text("server_id").and_then(ServerId::parse);
            let mut drafts = conversions.iter_mut().flatten().map(|(_, draft)| draft);
            match drafts
                .find(|draft| draft.id.as_deref().and_then(ServerId::parse) == server)
                .zip(parameter.text("name"))
            {
                Some((draft, name)) => {
                    draft.spec["parameters"][name] = parameter.get("value").clone();
                    draft.absorb(parameter);
                }
                None => conversions.push(Err(parameter
                    .refused("a parameter is part of its PostgresServer, and this state does not hold that server"))),
            }
        }
        conversions
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        let id = released.known_id()?;
        let names = released.applied.keys().filter_map(|path| path.strip_prefix(parameters::PREFIX));
        let parameters =
            names.map(|name| Import { resource_type: PARAMETER_TYPE, id: format!("{id}/configurations/{name}") });
        Ok([Import { resource_type: TYPE, id: id.to_owned() }].into_iter().chain(parameters).collect())
    }

    fn spell(&self, path: &str, value: &str) -> Option<Value> {
        Some(settings::spell(path, value.trim_end_matches(parameters::PENDING)))
    }
}

fn draft(id: &ServerId, mut spec: Value) -> Draft {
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
            *path.split('.').fold(&mut spec, |parent, key| &mut parent[key]) = settings::spell(&path, &value);
        }
    }
    spec["tags"] = server.body["tags"].clone();
    if server.health().level != Level::Failed {
        let all = arm.list(&server.id.route().join(&[parameters::COLLECTION])).await?;
        let own = all.iter().map(Parameter).filter(|own| own.is_overridden() && own.objection(own.value()).is_none());
        spec["parameters"] = own.map(|parameter| (name_of(parameter.0), parameter.value())).collect();
    }
    Ok(draft(&server.id, spec))
}

fn converted(instance: &Instance) -> Result<Draft, String> {
    let id = ServerId::parse(instance.require("id")?).ok_or("its id is not that of a server")?;
    // `source_server_id` is also set on restored servers, on promoted replicas, and on a primary after a switchover.
    let is_replica =
        instance.text("create_mode") == Some("Replica") && instance.text("replication_role") != Some("None");
    let source = instance.text("source_server_id").filter(|_| is_replica).and_then(ServerId::parse);
    let sku = instance.require("sku_name")?;
    let if_on = |path: &str| (instance.get(path) == true).then_some(true);
    let password = instance.text("administrator_password").map(|password| Placeholder::secret(Some(password)));
    let day = instance
        .number("maintenance_window.day_of_week")
        .and_then(|day| settings::DAYS.get(usize::try_from(day).ok()?));
    let spec = json!({
        "resource_group": id.group,
        "location": instance.require("location")?,
        "replica_of": source.map(|source| source.to_string()),
        "version": instance.number("version"),
        "sku": sku.split_once('_').map_or(sku, |(_tier, name)| name),
        "storage_gb": instance.number("storage_mb").map(|megabytes| megabytes / 1024),
        "storage_auto_grow": if_on("auto_grow_enabled"),
        "administrator": instance.text("administrator_login").map(|login| json!({ "login": login, "password": password })),
        "zone": instance.text("zone"),
        "high_availability": {
            "mode": instance.text("high_availability.mode"),
            "standby_zone": instance.text("high_availability.standby_availability_zone"),
        },
        "backup": {
            "retention_days": instance.number("backup_retention_days"),
            "geo_redundant": if_on("geo_redundant_backup_enabled"),
        },
        "network": {
            "public_access": instance.get("public_network_access_enabled"),
            "subnet": instance.text("delegated_subnet_id"),
            "private_dns_zone": instance.text("private_dns_zone_id"),
        },
        "maintenance_window": {
            "day": day,
            "hour": instance.number("maintenance_window.start_hour"),
            "minute": instance.number("maintenance_window.start_minute"),
        },
        "tags": instance.get("tags"),
    });
    Ok(draft(&id, spec))
}
