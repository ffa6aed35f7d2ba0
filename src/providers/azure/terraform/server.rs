use serde_json::json;

use super::site;
use crate::providers::azure::adopt::server::draft;
use crate::providers::azure::server::{PostgresServer, parameters, settings};
use crate::providers::azure::server_id::ServerId;
use crate::resource::{Conversion, Convertible, Draft, Import, Instance, Placeholder, Released, TerraformState};

const TYPE: &str = "azurerm_postgresql_flexible_server";

const PARAMETER_TYPE: &str = "azurerm_postgresql_flexible_server_configuration";

impl Convertible for PostgresServer {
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
