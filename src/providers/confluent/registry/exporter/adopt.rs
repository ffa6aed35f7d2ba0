//! Specs for exporters that the registry or Terraform's state has.

use std::collections::HashSet;

use async_trait::async_trait;
use futures::future::try_join_all;
use serde_json::{Map, Value, json};

use super::spec::{
    CONFIG, CONTEXT, CONTEXT_TYPE, DEFAULTS, ENDPOINT, SOURCE_KEY, STATE, SUBJECT_FORMAT, SUBJECTS, USER_KEY,
};
use super::{SchemaExporter, describe};
use crate::providers::confluent::registry::client::{SchemaRegistry, unless_unserved};
use crate::providers::confluent::registry::terraform::{import, registry_id};
use crate::providers::kafka::terraform::confluent::Places;
use crate::resource::{
    Adoptable, Conversion, Convertible, Draft, Import, Instance, Instances, Live, LiveValue, Output, Placeholder,
    ProviderError, Released, TerraformType, Unsupported,
};

const EXPORTER_TYPE: &str = "confluent_schema_exporter";

#[async_trait]
impl Adoptable for SchemaExporter {
    const NEEDS_FURTHER_RIGHT: bool = true;

    async fn discover(
        &self,
        registry: &SchemaRegistry,
        managed: &HashSet<String>,
    ) -> Result<Vec<Draft>, ProviderError> {
        let names = unless_unserved(registry.exporter_names().await)?;
        let reads = names.iter().filter(|name| !managed.contains(*name)).map(|name| registry.exporter(name));
        let found = try_join_all(reads.collect::<Vec<_>>()).await?.into_iter().flatten();
        Ok(found.map(|(it, status)| Draft::new(it.name.clone(), live_spec(&describe(it, &status)))).collect())
    }

    fn spell(&self, path: &str, value: &str) -> Option<Value> {
        if path == SUBJECTS { serde_json::from_str(value).ok() } else { Some(value.into()) }
    }
}

fn live_spec(live: &Live) -> Value {
    let chosen = |path: &str| match live.fields.get(path)? {
        LiveValue::Set(value) => SchemaExporter.spell(path, value),
        LiveValue::Hidden | LiveValue::Secret(_) => Some(Placeholder::secret(None)),
        LiveValue::Inherited(_) => None,
    };
    let config = live.fields.keys().filter_map(|path| Some((path.strip_prefix("config.")?.to_owned(), chosen(path)?)));
    let mut config: Map<_, _> = config.collect();
    let key = config.shift_remove(USER_KEY).inspect(|_| drop(config.shift_remove(SOURCE_KEY)));
    let mut spec =
        json!({ "destination": { "rest_endpoint": live.value(ENDPOINT), "api_key": key, "api_secret": key } });
    for path in DEFAULTS.map(|(path, ..)| path).into_iter().chain([CONTEXT]) {
        spec[path] = json!(chosen(path));
    }
    (spec[CONFIG], spec[STATE]) = (config.into(), json!(chosen(STATE).filter(|state| state == "paused")));
    spec
}

impl Convertible for SchemaExporter {
    const TYPES: &'static [TerraformType] = &[TerraformType {
        names: &[EXPORTER_TYPE],
        carried: &[
            "id",
            "name",
            SUBJECTS,
            CONTEXT_TYPE,
            CONTEXT,
            SUBJECT_FORMAT,
            CONFIG,
            "status",
            "reset_on_update",
            "destination_schema_registry_cluster.id",
            "destination_schema_registry_cluster.rest_endpoint",
            "destination_schema_registry_cluster.credentials.key",
            "destination_schema_registry_cluster.credentials.secret",
            "schema_registry_cluster.id",
            "rest_endpoint",
            "credentials.key",
            "credentials.secret",
        ],
        computed: &[],
        unsupported: &[Unsupported::TIMEOUTS],
    }];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        let places = Places::of(instances.state);
        instances.convert_each(|instance| {
            let draft = Draft::new(instance.require("name")?, terraform_spec(instance)?);
            Ok((places.registry(registry_id(instance), instance), draft))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        Ok(vec![import(EXPORTER_TYPE, released, Some(released.name))?])
    }
}

fn terraform_spec(instance: &Instance) -> Result<Value, String> {
    let destination = |path: &str| format!("destination_schema_registry_cluster.{path}");
    let secret = |path: &str| instance.text(&destination(path)).map(|value| Placeholder::secret(Some(value)));
    let endpoint = Output::identifying(
        "KafkaCluster",
        "schema_registry_endpoint",
        instance.require(&destination("rest_endpoint"))?,
    );
    let mut config = Map::from_iter(instance.map(CONFIG).map(|(key, value)| (key.to_owned(), value.into())));
    if let Some(id) = instance.text(&destination("id")).filter(|_| secret("credentials.key").is_none()) {
        config.extend(oauth_settings(id));
    }
    let context_type = instance.text(CONTEXT_TYPE).map(str::to_ascii_lowercase).filter(|word| word != "auto");
    Ok(json!({
        "destination": {
            "rest_endpoint": Value::from(endpoint),
            "api_key": secret("credentials.key"),
            "api_secret": secret("credentials.secret"),
        },
        SUBJECTS: instance.get(SUBJECTS),
        CONTEXT_TYPE: context_type,
        CONTEXT: instance.text(CONTEXT).filter(|_| context_type.as_deref() == Some("custom")),
        SUBJECT_FORMAT: instance.text(SUBJECT_FORMAT).filter(|format| *format != "${subject}"),
        CONFIG: config,
        STATE: (instance.text("status") == Some("PAUSED")).then_some("paused"),
        "reset_on_update": instance.is_on("reset_on_update").then_some(true),
    }))
}

/// The provider keeps these out of its state. As with any value that differs, the adoption puts the live one in the
/// place of each stand-in, or drops it.
fn oauth_settings(registry: &str) -> [(String, Value); 7] {
    [
        ("credentials.source", "OAUTHBEARER".into()),
        ("issuer.endpoint.url", "https://oauth.invalid".into()),
        ("client.id", "unknown".into()),
        ("client.secret", Placeholder::secret(None)),
        ("scope", "unknown".into()),
        ("identity.pool.id", "unknown".into()),
        ("logical.cluster", registry.into()),
    ]
    .map(|(key, value)| (format!("bearer.auth.{key}"), value))
}
