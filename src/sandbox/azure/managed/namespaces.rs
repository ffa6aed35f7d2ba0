//! Event Hubs' namespaces.

use serde_json::{Value, json};

use super::{HUBS, NAMESPACES, Resource, first_change, merge, polled_at, require_objects, without};
use crate::sandbox::azure::groups::short_location;
use crate::sandbox::azure::{Answer, Call, error, no_route, require};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;
use crate::units::seconds;

const ROOT_RULE: &str = "RootManageSharedAccessKey";
const KEY: &str = "c2FuZGJveC1rZXktb2YtYS1uYW1lc3BhY2U=";

fn new_namespace(name: &str) -> Value {
    json!({ "sku": { "name": "Standard", "capacity": 1 }, "tags": {}, "properties": {
        "minimumTlsVersion": "1.2", "publicNetworkAccess": "Enabled", "disableLocalAuth": false, "zoneRedundant": true,
        "isAutoInflateEnabled": false, "maximumThroughputUnits": 0, "status": "Active",
        "serviceBusEndpoint": format!("https://{name}.servicebus.windows.net:443/"),
    } })
}

fn check_size(namespace: &Resource) -> Result<(), Reply> {
    let (sku, properties) = (namespace.text("/sku/name"), &namespace.body["properties"]);
    let (capacity, ceiling) =
        (namespace.body["sku"]["capacity"].as_u64(), properties["maximumThroughputUnits"].as_u64());
    require(["Basic", "Standard", "Premium"].contains(&sku), "There is no such SKU.")?;
    if properties["isAutoInflateEnabled"] == true {
        require(sku == "Standard", "Only a Standard namespace inflates.")?;
        require(capacity <= ceiling && ceiling <= Some(40), "The maximum must be between the capacity and 40.")
    } else {
        require(ceiling == Some(0), "A maximum of throughput units needs auto-inflate.")
    }
}

impl Call<'_> {
    pub(super) fn namespace_as_read(&self, namespace: &Resource) -> Value {
        let mut body = namespace.describe(NAMESPACES);
        body["properties"]["provisioningState"] = json!(namespace.state(self.cloud.now));
        if namespace.text("/location") == "westeurope" {
            body["location"] = json!("West Europe");
        }
        body
    }

    pub(super) fn on_namespace(&mut self, group: &str, id: &str, route: &[&str]) -> Answer {
        match (self.request.method.as_str(), route) {
            ("GET", []) => Ok(Reply::json(200, &self.namespace_as_read(&self.existing(NAMESPACES, id)?))),
            ("PUT", []) => self.write_namespace(group, id, self.resource(NAMESPACES, id, View::Current)),
            ("PATCH", []) => self.write_namespace(group, id, Some(self.existing(NAMESPACES, id)?)),
            ("DELETE", []) => self.delete_namespace(id),
            ("GET", ["networkRuleSets", "default"]) => {
                let access = self.existing(NAMESPACES, id)?.body["properties"]["publicNetworkAccess"].take();
                let properties = json!({ "defaultAction": "Allow", "publicNetworkAccess": access, "ipRules": [], "virtualNetworkRules": [] });
                let id = format!("{id}/networkRuleSets/default");
                Ok(Reply::json(200, &json!({ "id": id, "name": "default", "properties": properties })))
            }
            ("POST", ["authorizationRules", ROOT_RULE, "listKeys"]) => {
                let name = self.existing(NAMESPACES, id)?.resource_name;
                let text = format!(
                    "Endpoint=sb://{name}.servicebus.windows.net/;SharedAccessKeyName={ROOT_RULE};SharedAccessKey={KEY}"
                );
                Ok(Reply::json(
                    200,
                    &json!({ "keyName": ROOT_RULE, "primaryKey": KEY, "primaryConnectionString": text }),
                ))
            }
            (_, [word, route @ ..]) if word.eq_ignore_ascii_case("eventhubs") => {
                self.on_hubs(&self.existing(NAMESPACES, id)?, route)
            }
            _ => Err(no_route()),
        }
    }

    fn is_taken(&self, name: &str) -> bool {
        self.resources(NAMESPACES, "", View::Current).iter().any(|it| it.resource_name.eq_ignore_ascii_case(name))
    }

    pub(super) fn check_namespace_name(&self) -> Answer {
        let is_taken = self.is_taken(self.request.body["name"].as_str().unwrap_or_default());
        let reason = if is_taken { "NameInUse" } else { "None" };
        Ok(Reply::json(200, &json!({ "nameAvailable": !is_taken, "reason": reason })))
    }

    pub(super) fn require_quiet(&self, namespace: &Resource) -> Result<(), Reply> {
        let is_busy = namespace.is_busy(self.cloud.now);
        if is_busy { Err(error(409, "Conflict", "Another operation is in progress on the namespace.")) } else { Ok(()) }
    }

    /// The reply has no header to poll by.
    fn write_namespace(&mut self, group: &str, id: &str, earlier: Option<Resource>) -> Answer {
        let request = self.request;
        let given = &request.body;
        require_objects(given, &["", "/properties", "/sku"])?;
        require(given["sku"].is_null() || given["sku"]["name"].is_string(), "A SKU needs a name.")?;
        let mut namespace = earlier.clone().unwrap_or_else(|| Resource::new(id, Value::Null));
        if earlier.is_none() {
            namespace.body = new_namespace(&namespace.resource_name);
        }
        merge(&mut namespace.body, &without(given, &["id", "name", "type"]));
        let (location, sku) = (short_location(namespace.text("/location")), namespace.text("/sku/name").to_owned());
        let derived =
            json!({ "location": location, "sku": { "tier": sku }, "properties": { "kafkaEnabled": sku != "Basic" } });
        merge(&mut namespace.body, &derived);
        if namespace.text("/identity/type") == "None" {
            namespace.body = without(&namespace.body, &["identity"]);
        }
        check_size(&namespace)?;
        if let Some(earlier) = &earlier {
            self.require_quiet(earlier)?;
            let moves =
                first_change(&earlier.body, &namespace.body, &["/location", "/properties/clusterArmId"]).is_some();
            let crosses = (earlier.text("/sku/name") == "Premium") != (sku == "Premium");
            require(!moves && !crosses, "A namespace cannot move, nor change to or from Premium.")?;
        } else {
            require(!location.is_empty(), "A namespace needs a location.")?;
            require(!self.is_taken(&namespace.resource_name), "The name is not available.")?;
            self.ensure_group(group, &location);
        }
        self.start_operation(
            NAMESPACES,
            &mut namespace,
            if earlier.is_some() { "Updating" } else { "Created" },
            seconds(10),
        );
        self.keep(NAMESPACES, &namespace);
        Ok(Reply::json(200, &self.namespace_as_read(&namespace)))
    }

    fn delete_namespace(&mut self, id: &str) -> Answer {
        let Some(mut namespace) = self.resource(NAMESPACES, id, View::Current) else { return Ok(Reply::empty(204)) };
        self.require_quiet(&namespace)?;
        let url = self.start_operation(NAMESPACES, &mut namespace, "Deleting", seconds(10));
        self.remove_under(HUBS, &format!("{id}/"));
        self.keep(NAMESPACES, &namespace);
        polled_at(Reply::empty(202), url)
    }
}
