//! The routes of a server itself.

use serde_json::{Value, json};

use super::groups::short_location;
use super::server::{SERVERS, Server, last_segment};
use super::{Answer, Call, error, no_route, not_found, require, security};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;
use crate::units::seconds;

/// Each size of disk, with its tier and IOPS.
const DISKS: [(u64, &str, u64); 12] = [
    (32, "P4", 120),
    (64, "P6", 240),
    (128, "P10", 500),
    (256, "P15", 1100),
    (512, "P20", 2300),
    (1024, "P30", 5000),
    (2048, "P40", 7500),
    (4095, "P50", 7500),
    (4096, "P50", 7500),
    (8192, "P60", 16000),
    (16384, "P70", 18000),
    (32767, "P80", 20000),
];
const REGIONS: [&str; 7] =
    ["Canada Central", "Central US", "East US", "East US 2", "North Europe", "West Europe", "West US 2"];
const FIXED: [&str; 4] = [
    "/properties/dataEncryption/type",
    "/properties/availabilityZone",
    "/properties/backup/geoRedundantBackup",
    "/properties/network/delegatedSubnetResourceId",
];
const NEVER_RETURNED: [&str; 6] = [
    "administratorLoginPassword",
    "createMode",
    "pointInTimeUTC",
    "sourceServerResourceId",
    "replica",
    "replicationRole",
];

fn defaults() -> Value {
    json!({ "tags": {}, "properties": {
        "dataEncryption": { "type": "SystemManaged" },
        "storage": { "type": "", "autoGrow": "Disabled" },
        "network": { "publicNetworkAccess": "Enabled" },
        "authConfig": { "activeDirectoryAuth": "Disabled", "passwordAuth": "Enabled" },
        "minorVersion": "3",
        "availabilityZone": "1",
        "backup": { "backupRetentionDays": 7, "geoRedundantBackup": "Disabled" },
        "highAvailability": { "mode": "Disabled" },
        "maintenanceWindow": { "customWindow": "Disabled", "dayOfWeek": 0, "startHour": 0, "startMinute": 0 },
    } })
}

/// Lays what a request gives over the settings. Null and empty text give nothing.
fn merge(settings: &mut Value, given: &Value) {
    match given {
        Value::Null => {}
        Value::String(text) if text.is_empty() => {}
        Value::Object(fields) => {
            for (key, value) in fields.iter().filter(|(key, _)| !NEVER_RETURNED.contains(&key.as_str())) {
                let Some(mut merged) = settings.as_object().map(|own| own.get(key).cloned()) else { continue };
                let merged = merged.get_or_insert(if value.is_object() { json!({}) } else { Value::Null });
                if merged.is_object() == value.is_object() {
                    merge(merged, value);
                }
                if !merged.is_null() {
                    settings[key] = merged.take();
                }
            }
        }
        other => *settings = other.clone(),
    }
}

/// Takes a request's settings, and works out those that follow from them.
fn configure(server: &mut Server, body: &Value) -> Result<(), Reply> {
    let earlier_disk = server.disk();
    merge(&mut server.settings, &json!({ "sku": body["sku"], "properties": body["properties"] }));
    for replaced in ["tags", "identity"].into_iter().filter(|key| body[key].is_object()) {
        server.settings[replaced] = body[replaced].clone();
    }
    security::settle(server)?;
    let disk = DISKS.iter().find(|(size, ..)| *size == server.disk());
    let (size, tier, iops) = disk.ok_or_else(|| error(400, "InvalidParameterValue", "There is no such disk."))?;
    let sku = &server.settings["sku"];
    let tier_of_sku = match sku["name"].as_str().and_then(|name| name.strip_prefix("Standard_")?.chars().next()) {
        Some('B') => "Burstable",
        Some('D') => "GeneralPurpose",
        _ => "MemoryOptimized",
    };
    require(sku["tier"] == tier_of_sku, "The sku's name and tier do not match.")?;

    let properties = &mut server.settings["properties"];
    if *size != earlier_disk {
        let given = body["properties"]["storage"]["tier"].as_str();
        merge(&mut properties["storage"], &json!({ "tier": given.unwrap_or(tier), "iops": iops }));
    }
    let number = |tier: &str| tier.get(1..)?.parse::<u32>().ok();
    let chosen = properties["storage"]["tier"].as_str().and_then(number);
    require(chosen >= number(tier), "The tier is too low for a disk of this size.")?;
    if properties["maintenanceWindow"]["customWindow"] != "Enabled" {
        properties["maintenanceWindow"] = defaults()["properties"]["maintenanceWindow"].take();
    }
    let zone = properties["availabilityZone"].clone();
    let availability = &mut properties["highAvailability"];
    let standby = availability["standbyAvailabilityZone"].clone();
    match availability["mode"].as_str() {
        Some("SameZone") => availability["standbyAvailabilityZone"] = zone,
        Some("ZoneRedundant") if standby.is_null() => {
            availability["standbyAvailabilityZone"] = json!(if zone == "2" { "3" } else { "2" });
        }
        Some("ZoneRedundant") => require(standby != zone, "The standby needs a zone of its own.")?,
        _ => *availability = json!({ "mode": "Disabled" }),
    }
    require(server.source.is_none() || availability["mode"] == "Disabled", "A replica cannot have a standby.")
}

impl Call<'_> {
    pub fn list_servers(&self, group: Option<&str>) -> Answer {
        group.map(|group| self.require_group(group)).transpose()?;
        self.page(self.servers_in(group, View::Lagging).iter().map(|server| self.describe_server(server)))
    }

    pub fn check_name(&self) -> Answer {
        let name = self.request.body["name"].as_str().unwrap_or_default();
        let verdict = match self.server(name, View::Current) {
            Some(_) => {
                json!({ "nameAvailable": false, "reason": "AlreadyExists", "message": "The server name is in use." })
            }
            None => json!({ "nameAvailable": true }),
        };
        Ok(Reply::json(200, &verdict))
    }

    pub fn on_server(&mut self, group: &str, name: &str, route: &[&str]) -> Answer {
        let method = self.request.method.as_str();
        let view = if method == "GET" { View::Lagging } else { View::Current };
        let found = self.server(name, view).filter(|found| {
            let Server { subscription, group: own, .. } = &found.object;
            *subscription == self.subscription
                && own.to_lowercase() == group.to_lowercase()
                && !(found.hidden && method == "GET")
        });
        let Some(found) = found else {
            return match (method, route) {
                ("PUT", []) => self.create_server(group, name),
                ("DELETE", []) => Ok(Reply::empty(204)),
                (_, []) => self.require_group(group).and(Err(not_found(name))),
                _ => Err(error(404, "ParentResourceNotFound", format!("The parent resource '{name}' was not found."))),
            };
        };
        let stopped = self.state(&found) == "Stopped";
        match (method, route) {
            ("GET", []) => return Ok(Reply::json(200, &self.describe_server(&found))),
            ("GET", ["replicas"]) => {
                let replicas = self.replicas(&found.object, view).into_iter().filter(|replica| !replica.hidden);
                return self.page(replicas.map(|replica| self.describe_server(&replica)));
            }
            ("DELETE", []) | ("POST", ["start"]) | ("GET", ["firewallRules" | "virtualendpoints", ..]) => {}
            _ if stopped => return Err(error(400, "ServerStoppedError", format!("The server {name} is stopped."))),
            _ => {}
        }
        let server = found.object;
        if method != "GET" {
            self.ensure_idle(&server)?;
        }
        match (method, route) {
            ("PUT" | "PATCH", []) => self.update_server(server),
            ("DELETE", []) => self.delete_server(&server),
            ("POST", ["restart"]) => self.restart(server),
            ("POST", ["stop"]) => self.change(name, seconds(30), "Stopping", vec![Server { stopped: true, ..server }]),
            ("POST", ["start"]) => {
                self.change(name, seconds(30), "Starting", vec![Server { stopped: false, ..server }])
            }
            (_, ["databases", route @ ..]) => self.on_databases(server, route),
            (_, ["firewallRules", route @ ..]) => self.on_rules(server, route),
            (_, ["administrators", route @ ..]) => self.on_administrators(server, route),
            (_, ["virtualendpoints", route @ ..]) => self.on_endpoints(server, route),
            (_, ["configurations", route @ ..]) => self.on_configurations(server, route),
            _ => Err(no_route()),
        }
    }

    fn create_server(&mut self, group: &str, name: &str) -> Answer {
        if self.server(name, View::Current).is_some() {
            return Err(error(409, "ServerNameAlreadyExists", "The server name is in use."));
        }
        let body = &self.request.body;
        let (given, location) = (&body["properties"], body["location"].as_str().unwrap_or_default());
        require(!location.is_empty(), "A server needs a location.")?;
        require(given["maintenanceWindow"].is_null(), "A maintenance window can be set only by an update.")?;
        let mut server = Server { settings: defaults(), ..Server::default() };
        let mut source = None;
        if given["createMode"] == "Replica" {
            let id = given["sourceServerResourceId"].as_str().unwrap_or_default();
            let original = self.server(&last_segment(id), View::Current).map(|source| source.object);
            let original =
                original.filter(|source| source.id().eq_ignore_ascii_case(id)).ok_or_else(|| not_found(id))?;
            self.ensure_idle(&original)?;
            require(original.settings["sku"]["tier"] != "Burstable", "A burstable server cannot have replicas.")?;
            require(self.replicas(&original, View::Current).len() < 5, "A server has at most five replicas.")?;
            let above = self.source(&original, View::Current);
            require(above.is_none_or(|above| above.object.source.is_none()), "Replicas have at most two levels.")?;
            let copied =
                ["version", "administratorLogin", "storage"].map(|key| (key, original.properties()[key].clone()));
            merge(
                &mut server.settings,
                &json!({ "sku": original.settings["sku"], "properties": Value::from_iter(copied) }),
            );
            // Nothing says that Azure copies this, or the network.
            server.settings["properties"]["storage"]["autoGrow"] = json!("Disabled");
            (server.rules, server.parameters) = (original.rules.clone(), original.parameters.clone());
            server.source = Some(original.id());
            source = Some(original);
        } else if given["createMode"] == "PointInTimeRestore" {
            let original = self.original_to_restore(body)?;
            let copied = ["version", "administratorLogin", "storage", "backup", "authConfig"];
            let copied = Value::from_iter(copied.map(|key| (key, original.properties()[key].clone())));
            merge(&mut server.settings, &json!({ "sku": original.settings["sku"], "properties": copied }));
            server.databases = original.databases;
        } else {
            let needed: &[&str] = match given["authConfig"]["passwordAuth"] == "Disabled" {
                true => &["version"],
                false => &["version", "administratorLogin", "administratorLoginPassword"],
            };
            require(
                needed.iter().all(|key| given[*key].is_string()),
                "A server needs a version, a login and a password.",
            )?;
        }
        (server.subscription, server.group, server.name) = (self.subscription.clone(), group.into(), name.into());
        let region = REGIONS.into_iter().find(|region| short_location(region) == short_location(location));
        server.settings["location"] = json!(region.unwrap_or(location));
        configure(&mut server, body)?;
        require(source.as_ref().is_none_or(|source| source.disk() <= server.disk()), "A replica's disk is too small.")?;

        self.ensure_group(group, location);
        let operation = self.begin(name, seconds(90));
        self.stage(&operation, SERVERS, name, "Provisioning", Some(server));
        if let Some(source) = source {
            self.stage(&operation, SERVERS, &source.name.clone(), "Updating", Some(source));
        }
        self.accepted(&operation)
    }

    fn update_server(&mut self, before: Server) -> Answer {
        let body = &self.request.body;
        let given = &body["properties"];
        if given["replica"]["promoteMode"].is_string() || given["replicationRole"] == "None" {
            return self.promote(before);
        }
        let mut server = before.clone();
        configure(&mut server, body)?;
        let same = |pointer: &str| server.settings.pointer(pointer) == before.settings.pointer(pointer);
        let keeps_its_login =
            before.properties()["administratorLogin"].is_null() || same("/properties/administratorLogin");
        require(
            keeps_its_login && FIXED.into_iter().all(same),
            "A setting that is fixed at creation cannot be changed.",
        )?;
        require(server.disk() >= before.disk(), "A disk cannot shrink.")?;
        let password = given["administratorLoginPassword"].is_string();
        require(server.source.is_none() || !password, "The password can be changed only on the primary.")?;
        let replicas: Vec<_> =
            self.replicas(&server, View::Current).into_iter().map(|replica| replica.object).collect();
        let alone = replicas.is_empty() && server.source.is_none();
        require(alone || same("/properties/version"), "A server in a replication set cannot be upgraded.")?;
        let has_room =
            |replica: &Server, source: &Server| replica.disk() >= source.disk() && replica.grows() >= source.grows();
        require(
            replicas.iter().all(|replica| has_room(replica, &server)),
            "Change the storage of the replicas first.",
        )?;
        let source = self.source(&server, View::Current);
        require(source.is_none_or(|source| has_room(&server, &source.object)), "Change the primary's storage first.")?;
        self.ensure_in_order(&before, &server)?;
        if !same("/sku/name") {
            server.awaiting_restart.clear();
        }
        self.change(&before.name, seconds(20), "Updating", vec![server])
    }

    fn delete_server(&mut self, server: &Server) -> Answer {
        let replicas = self.replicas(server, View::Current).len();
        if replicas > 0 {
            let message = format!("The server '{}' still has {replicas} replicas.", server.name);
            return Err(error(400, "ReadReplicaServersExistForSourceServer", message));
        }
        let operation = self.begin(&server.name, seconds(30));
        self.stage::<Server>(&operation, SERVERS, &server.name, "Dropping", None);
        self.delete_all_within(&operation, &server.id());
        if let Some(source) = self.source(server, View::Current).map(|source| source.object.without(server)) {
            self.stage(&operation, SERVERS, &source.name.clone(), "Updating", Some(source));
        }
        self.accepted(&operation)
    }
}
