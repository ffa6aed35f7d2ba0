use std::collections::HashSet;

use async_trait::async_trait;
use futures::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::connection::{CONNECTIONS, Tableflow};
use super::integration;
use super::wire::{self, Layout, Shape, declared};
use crate::gate::DeletePermit;
use crate::providers::confluent::rest::text;
use crate::resource::{
    Adoptable, Created, Draft, FieldError, Fields, Form, Forms, Identity, Job, Kind, KindInfo, Live, Observation,
    Phase, ProviderError, Target, WaitPolicy,
};
use crate::secret::Text;

const NAME: &str = "/spec/display_name";

pub const LAYOUT: Layout = Layout {
    choice: "catalog",
    at: "config",
    blocks: &[("aws_glue", "AwsGlue"), ("snowflake", "Snowflake"), ("unity", "Unity")],
    fields: &[
        ("name", "display_name", Shape::Plain),
        ("aws_glue.provider_integration", "config.provider_integration_id", Shape::Plain),
        ("aws_glue.custom_database", "config.custom_database", Shape::Plain),
        ("snowflake.endpoint", "config.endpoint", Shape::Plain),
        ("snowflake.client_id", "config.client_id", Shape::Secret),
        ("snowflake.client_secret", "config.client_secret", Shape::Secret),
        ("snowflake.warehouse", "config.warehouse", Shape::Plain),
        ("snowflake.allowed_scope", "config.allowed_scope", Shape::Plain),
        ("snowflake.custom_namespace", "config.custom_namespace", Shape::Plain),
        ("unity.workspace_endpoint", "config.workspace_endpoint", Shape::Plain),
        ("unity.catalog_name", "config.catalog_name", Shape::Plain),
        ("unity.client_id", "config.client_id", Shape::Secret),
        ("unity.client_secret", "config.client_secret", Shape::Secret),
        ("unity.custom_schema", "config.custom_schema", Shape::Plain),
    ],
};

const FORMS: Forms = &[
    ("name", Form::Text),
    ("catalog", Form::Text),
    ("aws_glue", Form::Text),
    ("snowflake", Form::Text),
    ("unity", Form::Text),
];

pub struct CatalogIntegration;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// Lists the tables in AWS Glue. Give exactly one of `aws_glue`, `snowflake` and `unity`.
    aws_glue: Option<Glue>,
    /// Lists the tables in a Snowflake catalog.
    snowflake: Option<Snowflake>,
    /// Lists the tables in a Unity Catalog.
    unity: Option<Unity>,
}

#[derive(Deserialize, JsonSchema)]
struct Glue {
    /// The name of a `ProviderIntegration`, or its id.
    provider_integration: String,
    /// The Glue database to use in place of the default one.
    custom_database: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Snowflake {
    /// The catalog's URL.
    endpoint: String,
    /// The client id with which Confluent signs in.
    client_id: Text,
    /// The client secret with which Confluent signs in.
    client_secret: Text,
    /// The catalog's warehouse.
    warehouse: String,
    /// The scope that the client is allowed.
    allowed_scope: String,
    /// The namespace to use in place of the default one.
    custom_namespace: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Unity {
    /// The URL of the Databricks workspace.
    workspace_endpoint: String,
    /// The name of the catalog.
    catalog_name: String,
    /// The client id with which Confluent signs in.
    client_id: Text,
    /// The client secret with which Confluent signs in.
    client_secret: Text,
    /// The schema to use in place of the default one.
    custom_schema: Option<String>,
}

impl Spec {
    fn blocks(&self) -> Vec<&'static str> {
        let given = [self.aws_glue.is_some(), self.snowflake.is_some(), self.unity.is_some()];
        LAYOUT.blocks.iter().zip(given).filter(|(_, given)| *given).map(|((block, _), _)| *block).collect()
    }
}

#[async_trait]
impl Kind for CatalogIntegration {
    type Spec = Spec;
    type Client = Tableflow;

    const INFO: KindInfo = KindInfo {
        identity: Identity::Id,
        restartable: true,
        immutable: &["catalog", "aws_glue.provider_integration"],
        set_by_create: &["snowflake.endpoint", "unity.workspace_endpoint"],
        resettable: &["aws_glue.custom_database", "snowflake.custom_namespace", "unity.custom_schema"],
        parents: &[integration("aws_glue.provider_integration")],
        outputs: &["id"],
        ..KindInfo::new("CatalogIntegration", CONNECTIONS, FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let (fields, blocks) = (self.fields(name, spec), spec.blocks());
        let [block] = blocks.as_slice() else {
            let message = "a catalog integration needs exactly one of `aws_glue`, `snowflake`, `unity`";
            return vec![FieldError::new(blocks.last().copied().unwrap_or_default(), message)];
        };
        let paths = LAYOUT.fields.iter().map(|(path, ..)| *path);
        let required = paths.filter(|path| (*path == "name" || path.starts_with(block)) && !Self::INFO.resets(path));
        required.filter_map(|path| FieldError::if_blank(path, fields.get(path).map_or("", Text::shown))).collect()
    }

    fn fields(&self, name: &str, spec: &Spec) -> Fields {
        let (glue, snowflake, unity) = (spec.aws_glue.as_ref(), spec.snowflake.as_ref(), spec.unity.as_ref());
        let plain = |value: Option<&String>| value.cloned().map(Text::from);
        declared([
            ("name", Some(name.into())),
            ("catalog", spec.blocks().pop().map(Text::from)),
            ("aws_glue.provider_integration", plain(glue.map(|it| &it.provider_integration))),
            ("aws_glue.custom_database", plain(glue.and_then(|it| it.custom_database.as_ref()))),
            ("snowflake.endpoint", plain(snowflake.map(|it| &it.endpoint))),
            ("snowflake.client_id", snowflake.map(|it| it.client_id.clone())),
            ("snowflake.client_secret", snowflake.map(|it| it.client_secret.clone())),
            ("snowflake.warehouse", plain(snowflake.map(|it| &it.warehouse))),
            ("snowflake.allowed_scope", plain(snowflake.map(|it| &it.allowed_scope))),
            ("snowflake.custom_namespace", plain(snowflake.and_then(|it| it.custom_namespace.as_ref()))),
            ("unity.workspace_endpoint", plain(unity.map(|it| &it.workspace_endpoint))),
            ("unity.catalog_name", plain(unity.map(|it| &it.catalog_name))),
            ("unity.client_id", unity.map(|it| it.client_id.clone())),
            ("unity.client_secret", unity.map(|it| it.client_secret.clone())),
            ("unity.custom_schema", plain(unity.and_then(|it| it.custom_schema.as_ref()))),
        ])
    }

    async fn observe(&self, api: &Tableflow, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        let listed = api.catalogs().list().await?;
        let observe = async |target: &Target<'_, Spec>| {
            let is_meant = |it: &&Value| target.id.map_or(text(it, NAME) == Some(target.name), |id| it["id"] == id);
            match (listed.iter().filter(is_meant).collect::<Vec<_>>().as_slice(), target.id) {
                ([only], _) => Ok(Some(LAYOUT.read(only))),
                ([], Some(id)) if target.confirming => {
                    Ok(api.catalogs().unlisted(id).await?.map(|it| LAYOUT.read(&it)))
                }
                ([], _) => Ok(None),
                _ => Err(ProviderError::refused("several have its name; rename or delete all but one")),
            }
        };
        Ok(join_all(targets.iter().map(observe).collect::<Vec<_>>()).await.into_iter().map(Observation::from).collect())
    }

    async fn create(&self, api: &Tableflow, _: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let spec = LAYOUT.spec(job.target.declared, |path| job.target.declared.contains_key(path))?;
        let made = api.catalogs().create(&api.body(spec)).await?;
        Ok(Created { id: text(&made, "/id").map(String::from), ..Created::default() })
    }

    async fn update(&self, api: &Tableflow, _: &Spec, live: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
        // Terraform's provider always sends the catalog's kind, so the server may count on it.
        let is_sent = |path: &str| path == LAYOUT.choice || job.changes.iter().any(|change| change.path == path);
        let spec = LAYOUT.spec(job.target.declared, is_sent)?;
        api.patch(api.catalogs(), live.id.as_deref().unwrap_or_default(), spec).await
    }

    async fn delete(
        &self,
        api: &Tableflow,
        live: &Live,
        _: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        api.catalogs().delete(live.id.as_deref().unwrap_or_default(), permit).await
    }

    async fn restart(&self, api: &Tableflow, target: &Target<'_, Spec>) -> Result<(), ProviderError> {
        api.patch(api.catalogs(), target.id.unwrap_or_default(), json!({ "suspended": false })).await
    }

    fn wait_policy(&self, _: Option<&Spec>, _: Phase) -> WaitPolicy {
        wire::wait_policy()
    }
}

#[async_trait]
impl Adoptable for CatalogIntegration {
    async fn discover(&self, api: &Tableflow, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let draft = |catalog: &Value| {
            let [name, id] = [NAME, "/id"].map(|pointer| text(catalog, pointer).unwrap_or_default());
            let spec = LAYOUT.draft(&LAYOUT.read(catalog), |_, _| false);
            spec.map_or_else(|| Draft::left_out(name, "Confluent"), |spec| Draft::new(name, spec).with_id(id))
        };
        Ok(api.catalogs().list().await?.iter().map(draft).collect())
    }

    fn spell(&self, path: &str, value: &str) -> Option<Value> {
        LAYOUT.spell(path, value)
    }
}
