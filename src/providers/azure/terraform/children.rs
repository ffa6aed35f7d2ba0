//! Databases, firewall rules, administrators and virtual endpoints.

use serde_json::json;

use super::{import_by_id, site};
use crate::providers::azure::administrator::PostgresAdministrator;
use crate::providers::azure::adopt::children::{administrator, database, rule};
use crate::providers::azure::database::PostgresDatabase;
use crate::providers::azure::endpoint::{self, PostgresVirtualEndpoint};
use crate::providers::azure::firewall_rule::PostgresFirewallRule;
use crate::providers::azure::server_id::ServerId;
use crate::resource::{
    Conversion, Convertible, Draft, Import, Instance, Instances, Released, TerraformType, Unsupported,
};

const DATABASE_TYPE: &str = "azurerm_postgresql_flexible_server_database";

const RULE_TYPE: &str = "azurerm_postgresql_flexible_server_firewall_rule";

const ENDPOINT_TYPE: &str = "azurerm_postgresql_flexible_server_virtual_endpoint";

const ADMINISTRATOR_TYPE: &str = "azurerm_postgresql_flexible_server_active_directory_administrator";

fn server_of(instance: &Instance) -> Result<ServerId, String> {
    ServerId::parse(instance.require("server_id")?).ok_or_else(|| "its `server_id` is not that of a server".into())
}

impl Convertible for PostgresDatabase {
    const TYPES: &'static [TerraformType] = &[TerraformType {
        names: &[DATABASE_TYPE],
        carried: &["id", "name", "server_id", "charset", "collation"],
        computed: &[],
        unsupported: &[Unsupported::TIMEOUTS],
    }];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        instances.convert_each(|instance| {
            Ok((site(instance)?, database(&server_of(instance)?, instance.require("name")?, &instance.attributes)))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        import_by_id(DATABASE_TYPE, released)
    }
}

impl Convertible for PostgresFirewallRule {
    const TYPES: &'static [TerraformType] = &[TerraformType {
        names: &[RULE_TYPE],
        carried: &["id", "name", "server_id", "start_ip_address", "end_ip_address"],
        computed: &[],
        unsupported: &[Unsupported::TIMEOUTS],
    }];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        instances.convert_each(|instance| {
            let (start, end) = (instance.get("start_ip_address"), instance.get("end_ip_address"));
            Ok((site(instance)?, rule(&server_of(instance)?, instance.require("name")?, start, end)))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        import_by_id(RULE_TYPE, released)
    }
}

impl Convertible for PostgresAdministrator {
    const TYPES: &'static [TerraformType] = &[TerraformType {
        names: &[ADMINISTRATOR_TYPE],
        carried: &["id", "object_id", "principal_name", "principal_type", "tenant_id"],
        computed: &["server_name", "resource_group_name"],
        unsupported: &[Unsupported::TIMEOUTS],
    }];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        instances.convert_each(|instance| {
            let server = ServerId::above(instance.require("id")?).ok_or("its id names no server")?;
            let (id, name) = (instance.require("object_id")?, instance.require("principal_name")?);
            let draft = administrator(&server, id, name, instance.get("principal_type"), instance.get("tenant_id"));
            Ok((site(instance)?, draft))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        import_by_id(ADMINISTRATOR_TYPE, released)
    }
}

impl Convertible for PostgresVirtualEndpoint {
    const TYPES: &'static [TerraformType] = &[TerraformType {
        names: &[ENDPOINT_TYPE],
        carried: &["id", "name", "replica_server_id"],
        computed: &["source_server_id"],
        unsupported: &[
            Unsupported::TIMEOUTS,
            Unsupported::minor(&["type"]).when(|endpoint, _| endpoint.text("type").is_some_and(|it| it != "ReadWrite")),
        ],
    }];

    /// After a switchover across groups only the halves of its id are still right.
    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        instances.convert_each(|instance| {
            let halves = instance.require("id")?.split('|').chain(instance.text("replica_server_id")).take(2);
            let mut servers: Vec<_> = halves.filter_map(ServerId::above).map(|server| server.to_string()).collect();
            servers.dedup();
            Ok((site(instance)?, Draft::new(instance.require("name")?, json!({ "servers": servers }))))
        })
    }

    /// The primary's half comes first.
    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        let primary = ServerId::above(released.known_id()?).ok_or("its id names no server")?;
        let members = released.applied.get("servers").and_then(Option::as_deref).unwrap_or_default();
        let reader = members.split(endpoint::SEPARATOR).filter_map(ServerId::parse).find(|member| *member != primary);
        let halves = [&primary, reader.as_ref().unwrap_or(&primary)];
        let id = halves.map(|server| server.child("virtualEndpoints", released.name).id()).join("|");
        Ok(vec![Import::new(ENDPOINT_TYPE, id)])
    }
}
