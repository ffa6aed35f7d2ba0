//! Specs for keys that the registry or Terraform's state has.

use std::collections::HashSet;

use async_trait::async_trait;
use futures::future::try_join_all;
use serde_json::{Value, json};

use super::{DOC, KMS_KEY_ID, KMS_TYPE, PROPERTIES, SHARED, SchemaKek};
use crate::providers::confluent::registry::client::{SchemaRegistry, unless_unserved};
use crate::providers::confluent::registry::hard_delete::HARD_DELETE;
use crate::providers::confluent::registry::terraform::{import, registry_id};
use crate::providers::kafka::terraform::confluent::Places;
use crate::resource::{
    Adoptable, Conversion, Convertible, Draft, Import, Instances, ProviderError, Released, TerraformType,
};

const KEK_TYPE: &str = "confluent_schema_registry_kek";

#[async_trait]
impl Adoptable for SchemaKek {
    const NEEDS_FURTHER_RIGHT: bool = true;

    async fn discover(
        &self,
        registry: &SchemaRegistry,
        managed: &HashSet<String>,
    ) -> Result<Vec<Draft>, ProviderError> {
        let names = unless_unserved(registry.kek_names().await)?;
        let reads = names.iter().filter(|name| !managed.contains(*name)).map(|name| registry.kek(name, false));
        let drafts = try_join_all(reads.collect::<Vec<_>>()).await?.into_iter().flatten().map(|kek| {
            let spec = json!({
                KMS_TYPE: kek.kms_type,
                KMS_KEY_ID: kek.kms_key_id,
                PROPERTIES: kek.kms_props,
                DOC: Some(kek.doc).filter(|doc| !doc.is_empty()),
                SHARED: kek.shared,
            });
            Draft::new(kek.name, spec)
        });
        Ok(drafts.collect())
    }

    fn spell(&self, path: &str, value: &str) -> Option<Value> {
        Some(if path == SHARED { (value == "true").into() } else { value.into() })
    }
}

impl Convertible for SchemaKek {
    const TYPES: &'static [TerraformType] = &[TerraformType {
        names: &[KEK_TYPE],
        carried: &[
            "id",
            "name",
            KMS_TYPE,
            KMS_KEY_ID,
            PROPERTIES,
            DOC,
            SHARED,
            HARD_DELETE,
            "schema_registry_cluster.id",
            "rest_endpoint",
            "credentials.key",
            "credentials.secret",
        ],
        computed: &[],
        unsupported: &[],
    }];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        let places = Places::of(instances.state);
        instances.convert_each(|instance| {
            let spec = json!({
                KMS_TYPE: instance.require(KMS_TYPE)?,
                KMS_KEY_ID: instance.require(KMS_KEY_ID)?,
                PROPERTIES: instance.get(PROPERTIES),
                DOC: instance.text(DOC),
                SHARED: instance.is_on(SHARED),
                HARD_DELETE: instance.is_on(HARD_DELETE).then_some(true),
            });
            Ok((places.registry(registry_id(instance), instance), Draft::new(instance.require("name")?, spec)))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        Ok(vec![import(KEK_TYPE, released, Some(released.name))?])
    }
}
