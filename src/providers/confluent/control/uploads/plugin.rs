//! The code of a custom connector. Confluent has two APIs for it.

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{LINK, SENSITIVE, SHORT_DESCRIPTION, SHORT_NAME, archive, storage};
use crate::providers::confluent::control::client::{ADMIN, Collection, ControlPlane};
use crate::providers::confluent::control::rows::{CLOUD, ENVIRONMENT};
use crate::providers::confluent::control::table::{Archive, Hooks, Row, Spec, Table, Type};
use crate::resource::{Import, ProviderError, Released};

pub const KIND: &str = "ConnectorPlugin";
pub const PLUGINS: Collection = Collection::in_environment("ccpm/v1/plugins");

/// One file with one connector, for the whole organisation.
pub static OF_ORGANIZATION: Table = Table {
    name: SHORT_NAME,
    rows: &[
        Row::given("connector_class", "The connector's Java class, or its alias."),
        Row::new(
            "connector_type",
            Type::Word(&["source", "sink"]),
            "Whether the connector writes to Kafka or reads from it.",
        )
        .required()
        .fixed(),
        archive("filename"),
        Row::new(
            "cloud",
            CLOUD.of,
            "The cloud provider on which its connectors run. It is required with `environment`, and otherwise \
             defaults to `aws`.",
        )
        .fixed(),
        SENSITIVE.resettable(),
        SHORT_DESCRIPTION,
        LINK,
    ],
    terraform: &["confluent_custom_connector_plugin"],
    hooks: &Plugin,
    ..Table::new(KIND, "a plugin", Collection::new("connect/v1/custom-connector-plugins", ADMIN))
};

/// Its files are in its versions.
pub static OF_ENVIRONMENT: Table = Table {
    name: SHORT_NAME,
    rows: &[ENVIRONMENT, CLOUD, SHORT_DESCRIPTION],
    terraform: &["confluent_plugin"],
    computed: &["runtime_language"],
    ..Table::in_environment(KIND, "a plugin in an environment", PLUGINS.path)
};

struct Plugin;

#[async_trait]
impl Hooks for Plugin {
    async fn upload(
        &self,
        cloud: &ControlPlane,
        _: &Spec,
        file: Archive<'_>,
        body: &mut Value,
    ) -> Result<(), ProviderError> {
        let request = json!({ "cloud": body["cloud"] });
        body["upload_source"] = storage::upload(cloud, "connect", request, file).await?;
        Ok(())
    }

    fn import(&self, import: &mut Import, released: &Released<'_>) {
        let file = ("IMPORT_CUSTOM_CONNECTOR_PLUGIN_FILENAME", "the `filename` in Terraform's configuration");
        super::import(import, released, &[], file);
    }
}
