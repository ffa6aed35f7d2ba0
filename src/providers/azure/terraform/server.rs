use serde_json::json;

use super::{identity_of, site};
use crate::providers::azure::adopt::server::draft;
use crate::providers::azure::assigned_identity;
use crate::providers::azure::pointer::put_at_path;
use crate::providers::azure::server::{PostgresServer, disks, parameters, security, settings};
use crate::providers::azure::server_id::ServerId;
use crate::resource::{
    Conversion, Convertible, Draft, Import, Instance, Instances, Placeholder, Released, TerraformType, Unsupported,
};

const TYPE: &str = "azurerm_postgresql_flexible_server";

const PARAMETER_TYPE: &str = "azurerm_postgresql_flexible_server_configuration";

impl Convertible for PostgresServer {
    const TYPES: &'static [TerraformType] = &[
        TerraformType {
            names: &[TYPE],
            carried: &[
                "id",
                "location",
                "version",
                "sku_name",
                "storage_mb",
                "storage_tier",
                "auto_grow_enabled",
                "administrator_login",
                "administrator_password_wo_version",
                "zone",
                "high_availability.mode",
                "high_availability.standby_availability_zone",
                "backup_retention_days",
                "public_network_access_enabled",
                "delegated_subnet_id",
                "private_dns_zone_id",
                "maintenance_window.day_of_week",
                "maintenance_window.start_hour",
                "maintenance_window.start_minute",
                "tags",
                "replication_role",
                "administrator_password",
                "geo_redundant_backup_enabled",
                "source_server_id",
                "identity.type",
                "identity.identity_ids",
                security::ENTRA,
                security::BY_PASSWORD,
                security::TENANT,
                security::KEY,
                security::KEY_READER,
                security::BACKUP_KEY,
                security::BACKUP_KEY_READER,
            ],
            computed: &["name", "resource_group_name", "fqdn", "identity.principal_id", "identity.tenant_id"],
            unsupported: &[
                Unsupported::TIMEOUTS,
                Unsupported::vital(&["cluster"]),
                Unsupported::minor(&["point_in_time_restore_time_in_utc"]),
                Unsupported::minor(&["create_mode"]).when(|server, _| {
                    !matches!(server.text("create_mode"), None | Some("Default" | "Update" | "Replica"))
                }),
            ],
        },
        TerraformType {
            names: &[PARAMETER_TYPE],
            carried: &["server_id", "name", "value"],
            computed: &["id"],
            unsupported: &[Unsupported::TIMEOUTS],
        },
    ];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        let (servers, parameters): (Vec<_>, Vec<_>) = instances.iter().partition(|it| it.resource_type == TYPE);
        let convert = |server: &Instance| server.converted(|server| Ok((site(server)?, converted(server)?)));
        let mut conversions: Vec<_> = servers.into_iter().map(convert).collect();
        for parameter in parameters {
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
        let parameters = names.map(|name| Import::new(PARAMETER_TYPE, format!("{id}/configurations/{name}")));
        Ok([Import::new(TYPE, id)].into_iter().chain(parameters).collect())
    }
}

fn converted(instance: &Instance) -> Result<Draft, String> {
    let id = ServerId::parse(instance.require("id")?).ok_or("its id is not that of a server")?;
    // `source_server_id` is also set on restored servers, on promoted replicas, and on a primary after a switchover.
    let is_replica =
        instance.text("create_mode") == Some("Replica") && instance.text("replication_role") != Some("None");
    let source = instance.text("source_server_id").filter(|_| is_replica).and_then(ServerId::parse);
    let sku = instance.require("sku_name")?;
    let if_on = |path: &str| instance.is_on(path).then_some(true);
    // A write-only password is not in the state, which only counts its changes.
    let is_write_only = instance.number("administrator_password_wo_version").is_some_and(|version| version > 0);
    let password = instance.text("administrator_password");
    let password = (password.is_some() || is_write_only).then(|| Placeholder::secret(password));
    let size = instance.number("storage_mb").map(|megabytes| megabytes / 1024);
    let usual_tier = size.and_then(disks::default_tier);
    let tier = instance.text("storage_tier").filter(|tier| usual_tier.as_deref() != Some(*tier));
    let day = instance
        .number("maintenance_window.day_of_week")
        .and_then(|day| settings::DAYS.get(usize::try_from(day).ok()?));
    let mut spec = json!({
        "resource_group": id.group,
        "location": instance.require("location")?,
        "replica_of": source.as_ref().map(ServerId::to_string),
        "version": instance.number("version"),
        "sku": sku.split_once('_').map_or(sku, |(_tier, name)| name),
        "storage_gb": size,
        "storage_tier": tier,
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
    spec["identity"] = assigned_identity::spec(&json!({ "identity": identity_of(instance) }));
    spec["authentication"] = json!({
        "active_directory_auth_enabled": if_on(security::ENTRA),
        "password_auth_enabled": (instance.get(security::BY_PASSWORD) == false).then_some(false),
        "tenant_id": if_on(security::ENTRA).and(instance.text(security::TENANT)),
    });
    for path in [security::KEY, security::KEY_READER, security::BACKUP_KEY, security::BACKUP_KEY_READER] {
        put_at_path(&mut spec, path, json!(instance.text(path)));
    }
    let mut draft = draft(&id, spec);
    // A replica's spec has no administrator and no backup, and no other server's has a source.
    let unsaid = [
        ("administrator_password", source.is_some() && password.is_some()),
        ("geo_redundant_backup_enabled", source.is_some() && instance.is_on("geo_redundant_backup_enabled")),
        ("source_server_id", source.is_none() && instance.text("source_server_id").is_some()),
    ];
    unsaid.into_iter().filter(|(_, is_set)| *is_set).for_each(|(attribute, _)| draft.omit(instance, attribute));
    Ok(draft)
}
