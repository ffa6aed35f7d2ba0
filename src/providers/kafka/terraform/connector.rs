use serde_json::json;

use super::confluent::Places;
use super::is_confluent;
use crate::providers::kafka::adopt::connector::draft;
use crate::providers::kafka::connector::Connector;
use crate::resource::{
    Conversion, Convertible, Import, Instance, Instances, Placeholder, Released, Site, TerraformType, Unsupported,
};

const CONFLUENT_TYPE: &str = "confluent_connector";
const MONGEY_TYPE: &str = "kafka-connect_connector";

impl Convertible for Connector {
    const TYPES: &'static [TerraformType] = &[
        TerraformType {
            names: &[CONFLUENT_TYPE],
            carried: &[
                "environment.id",
                "kafka_cluster.id",
                "config_nonsensitive",
                "config_sensitive",
                "status",
                "offsets.partition",
                "offsets.offset",
            ],
            computed: &["id"],
            unsupported: &[Unsupported::TIMEOUTS],
        },
        TerraformType {
            names: &[MONGEY_TYPE],
            carried: &["name", "config", "config_sensitive"],
            computed: &["id"],
            unsupported: &[Unsupported::TIMEOUTS],
        },
    ];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        let places = Places::of(instances.state);
        instances.convert_each(|instance| {
            let (site, plain) = match instance.resource_type.as_str() {
                MONGEY_TYPE => (workers(instance), "config"),
                _ => (places.connect(instance)?, "config_nonsensitive"),
            };
            let name = instance.map(plain).find(|(key, _)| *key == "name").map(|(_, name)| name);
            let name = name.map_or_else(|| instance.require("name"), Ok)?;
            let plain =
                instance.map(plain).map(|(key, value)| match instance.is_sensitive(&format!("{plain}.{key}")) {
                    true if key != "connector.class" => (key, Placeholder::secret(Some(value))),
                    _ => (key, value.into()),
                });
            let secret = instance.map("config_sensitive").map(|(key, value)| (key, Placeholder::secret(Some(value))));
            let mut draft = draft(name, plain.chain(secret), instance.text("status").unwrap_or_default());
            let offsets = instance.get("offsets").as_array().into_iter().flatten();
            draft.spec["offsets"] =
                offsets.map(|it| json!({ "partition": it["partition"], "offset": it["offset"] })).collect();
            Ok((site, draft))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        if !is_confluent(released) {
            return Ok(vec![Import::new(MONGEY_TYPE, released.name)]);
        }
        let environment = released.connection.get("environment").ok_or("no connection tells its environment")?;
        let id = format!("{environment}/{}/{}", released.scope, released.name);
        Ok(vec![Import::new(CONFLUENT_TYPE, id).through(Vec::new())])
    }
}

fn workers(instance: &Instance) -> Site {
    let spec = json!({ "endpoint": Placeholder::setting("KAFKA_CONNECT_URL", "https://connect.invalid") });
    Site::new("kafka-connect", "connect", instance, spec)
}
