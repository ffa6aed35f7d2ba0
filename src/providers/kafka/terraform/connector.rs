use serde_json::json;

use super::site::is_confluent;
use crate::providers::kafka::adopt::connector::draft;
use crate::providers::kafka::connector::Connector;
use crate::resource::{Conversion, Convertible, Import, Instance, Placeholder, Released, Site, TerraformState};

const MONGEY_TYPE: &str = "kafka-connect_connector";

impl Convertible for Connector {
    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        state.convert_each(&["confluent_connector", MONGEY_TYPE], |instance| {
            let (site, plain) = match instance.resource_type.as_str() {
                MONGEY_TYPE => (workers(), "config"),
                _ => (managed_service(instance)?, "config_nonsensitive"),
            };
            let name = instance.require(&format!("{plain}.name"))?;
            let plain = instance.map(plain).map(|(key, value)| (key, value.into()));
            let secret = instance.map("config_sensitive").map(|(key, value)| (key, Placeholder::secret(Some(value))));
            Ok((site, draft(name, plain.chain(secret), instance.text("status").unwrap_or_default())))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        if !is_confluent(released) {
            return Ok(vec![Import { resource_type: MONGEY_TYPE, id: released.name.to_owned() }]);
        }
        let environment = released.connection.get("environment").ok_or("no connection tells its environment")?;
        let id = format!("{environment}/{}/{}", released.scope, released.name);
        Ok(vec![Import { resource_type: "confluent_connector", id }])
    }
}

fn managed_service(instance: &Instance) -> Result<Site, String> {
    let cluster_id = instance.require("kafka_cluster.id")?;
    Ok(Site {
        connection_type: "confluent-connect",
        name: format!("{cluster_id}-connect"),
        scope: Some(cluster_id.to_owned()),
        spec: json!({ "environment": instance.require("environment.id")?, "cluster_id": cluster_id }),
    })
}

fn workers() -> Site {
    let spec = json!({ "endpoint": Placeholder::setting("KAFKA_CONNECT_URL", "https://connect.invalid") });
    Site { connection_type: "kafka-connect", name: "connect".into(), scope: None, spec }
}
