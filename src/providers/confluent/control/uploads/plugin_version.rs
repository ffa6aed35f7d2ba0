//! One file of a plugin that is in an environment.

use async_trait::async_trait;
use serde_json::{Map, Value, json};

use super::connect_artifact::PROCESSED;
use super::plugin::{KIND, PLUGINS};
use super::{LINK, SENSITIVE, archive, storage, text};
use crate::providers::confluent::control::client::{Collection, ControlPlane};
use crate::providers::confluent::control::rows::ENVIRONMENT;
use crate::providers::confluent::control::table::{Archive, Codec, Hooks, NAME, Place, Row, Spec, Table, Type, Update};
use crate::resource::{FieldError, Import, Origin, ProviderError, Released};

const CLASSES: &str = "connector_classes";

/// The API and Terraform have a list of pairs, under different keys.
const AS_PAIRS: Codec = Codec {
    write: |classes| {
        let classes = classes.as_object().into_iter().flatten();
        classes.map(|(class, sort)| json!({ "class_name": class, "type": text(sort).to_uppercase() })).collect()
    },
    read: |pairs| {
        let either =
            |pair: &Value, ours: &str, terraforms: &str| text(pair.get(ours).unwrap_or(&pair[terraforms])).to_owned();
        let entry = |pair| {
            (
                either(pair, "class_name", "connector_class_name"),
                either(pair, "type", "connector_type").to_lowercase().into(),
            )
        };
        pairs.as_array().into_iter().flatten().map(entry).collect::<Map<_, _>>().into()
    },
};

pub static TABLE: Table = Table {
    collection: Collection::of_parent_in_environment("ccpm/v1/plugins/{}/versions").without_page_size(),
    place: Place::UnderInEnvironment(PLUGINS),
    update: Update::Never,
    name: NAME.at("version").terraform("version").limited(1, 60),
    rows: &[
        ENVIRONMENT,
        Row::within("plugin", KIND).terraform("plugin_id"),
        Row::new(CLASSES, Type::Map, "A map from each connector's Java class to `source` or `sink`.")
            .through(AS_PAIRS)
            .terraform("connector_class")
            .required()
            .limited(1, usize::MAX),
        archive("filename"),
        SENSITIVE,
        LINK,
    ],
    states: Some(PROCESSED),
    terraform: &["confluent_custom_connector_plugin_version"],
    // It repeats the plugin's.
    computed: &["cloud"],
    hooks: &Version,
    ..Table::in_environment("ConnectorPluginVersion", "a plugin's version", "")
};

struct Version;

#[async_trait]
impl Hooks for Version {
    fn check(&self, spec: &Spec) -> Vec<FieldError> {
        let classes = spec.get(CLASSES).as_object().into_iter().flatten();
        let unknown = classes.filter(|(_, sort)| !["source", "sink"].contains(&&*text(sort).to_lowercase()));
        let unknown = unknown
            .map(|(class, _)| FieldError::new(format!("{CLASSES}.{class}"), "a class is a `source` or a `sink`"));
        let misnamed = (!text(spec.get("name")).starts_with('v'))
            .then(|| FieldError::new("name", "a version begins with `v`, as `v1.0.0` does; give it as `spec.name`"));
        unknown.chain(misnamed).collect()
    }

    async fn upload(
        &self,
        cloud: &ControlPlane,
        spec: &Spec,
        file: Archive<'_>,
        body: &mut Value,
    ) -> Result<(), ProviderError> {
        let [plugin, environment] = ["plugin", "environment"].map(|key| text(spec.get(key)));
        let plugins = cloud.list(&PLUGINS.of_environment(environment)).await?;
        let host = plugins.iter().find(|it| it.id == plugin).and_then(|it| it.text("/spec/cloud"));
        let host = host
            .ok_or_else(|| ProviderError::refused(format!("{environment} has no plugin {plugin}; check `plugin`")))?;
        let request = json!({ "cloud": host.to_uppercase(), "environment": { "id": environment } });
        body["spec"]["upload_source"] = storage::upload(cloud, "ccpm", request, file).await?;
        Ok(())
    }

    fn import(&self, import: &mut Import, released: &Released<'_>) {
        let file = ("IMPORT_CUSTOM_CONNECTOR_PLUGIN_VERSION_FILENAME", "the `filename` in Terraform's configuration");
        super::import(import, released, &["environment", "plugin"], file);
        import.variables.push(("IMPORT_CLOUD".to_owned(), Origin::Asked("the plugin's cloud, in capitals")));
    }
}
