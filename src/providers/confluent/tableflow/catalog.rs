//! The kind `CatalogIntegration`: an outside catalog that lists a cluster's tables.

use std::collections::HashSet;
use std::sync::OnceLock;

use async_trait::async_trait;
use futures::future::join_all;
use serde_json::{Value, json};

use super::connection::{CONNECTIONS, Tableflow};
use super::integration;
use super::table::{self, HasTable, SpecOf, Table};
use crate::gate::DeletePermit;
use crate::providers::confluent::rest::text;
use crate::providers::table::{Layout, Row, Type};
use crate::resource::{
    Adoptable, Created, Draft, FieldError, Fields, Form, Forms, Identity, Job, Kind, KindInfo, Live, Observation,
    Phase, ProviderError, Target, WaitPolicy,
};
use crate::secret::Text;

const NAME: &str = "/spec/display_name";

pub static TABLE: Table = Table {
    noun: "a catalog integration",
    remark: "Give exactly one of the blocks `aws_glue`, `snowflake` and `unity`.",
    choice: "catalog",
    at: "config",
    blocks: &[("aws_glue", "AwsGlue"), ("snowflake", "Snowflake"), ("unity", "Unity")],
    name: Some(Row::text("name", "").at("/display_name").required()),
    rows: &[
        Row::text(
            "aws_glue.provider_integration",
            "The name of the `ProviderIntegration` that reaches AWS Glue, or its id.",
        )
        .at("/config/provider_integration_id")
        .required(),
        Row::text("aws_glue.custom_database", "The Glue database to use in place of the default one.")
            .at("/config/custom_database"),
        Row::text("snowflake.endpoint", "The URL of the Snowflake Open Catalog.").at("/config/endpoint").required(),
        Row::new("snowflake.client_id", Type::Secret, "The client id with which Confluent signs in.")
            .at("/config/client_id")
            .required(),
        Row::new("snowflake.client_secret", Type::Secret, "The secret of that client.")
            .at("/config/client_secret")
            .required(),
        Row::text("snowflake.warehouse", "The name of the Open Catalog's warehouse.")
            .at("/config/warehouse")
            .required(),
        Row::text("snowflake.allowed_scope", "The allowed scope in the Open Catalog, such as `session:role:R1`.")
            .at("/config/allowed_scope")
            .required(),
        Row::text("snowflake.custom_namespace", "The namespace to use in place of the default one.")
            .at("/config/custom_namespace"),
        Row::text("unity.workspace_endpoint", "The URL of the Databricks workspace that has the Unity Catalog.")
            .at("/config/workspace_endpoint")
            .required(),
        Row::text("unity.catalog_name", "The name of the catalog within Unity Catalog.")
            .at("/config/catalog_name")
            .required(),
        Row::new("unity.client_id", Type::Secret, "The OAuth client id with which Confluent signs in.")
            .at("/config/client_id")
            .required(),
        Row::new("unity.client_secret", Type::Secret, "The secret of that client.")
            .at("/config/client_secret")
            .required(),
        Row::text("unity.custom_schema", "The schema to use in place of the default one.").at("/config/custom_schema"),
    ],
    keys: OnceLock::new(),
};

const FORMS: Forms = &[
    ("name", Form::Text),
    ("catalog", Form::Text),
    ("aws_glue", Form::Text),
    ("snowflake", Form::Text),
    ("unity", Form::Text),
];

pub struct CatalogIntegration;

type Spec = SpecOf<CatalogIntegration>;

impl HasTable for CatalogIntegration {
    fn table() -> &'static Table {
        &TABLE
    }
}

#[async_trait]
impl Kind for CatalogIntegration {
    type Spec = Spec;
    type Client = Tableflow;

    const INFO: KindInfo = KindInfo {
        identity: Identity::Id,
        keeps_its_scope: true,
        restartable: true,
        immutable: &["catalog", "aws_glue.provider_integration"],
        set_by_create: &["snowflake.endpoint", "unity.workspace_endpoint"],
        resettable: &["aws_glue.custom_database", "snowflake.custom_namespace", "unity.custom_schema"],
        parents: &[integration("aws_glue.provider_integration")],
        outputs: &["id"],
        ..KindInfo::new("CatalogIntegration", CONNECTIONS, FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let (fields, blocks) = (self.fields(name, spec), TABLE.blocks_in(&spec.given));
        let [block] = blocks.as_slice() else {
            let message = format!("{} needs exactly one of `aws_glue`, `snowflake`, `unity`", TABLE.noun);
            return vec![FieldError::new(blocks.last().copied().unwrap_or_default(), message)];
        };
        let paths = TABLE.every_row().into_iter().filter(|row| row.required).map(|row| row.key);
        let required = paths.filter(|path| *path == "name" || path.starts_with(block));
        required.filter_map(|path| FieldError::if_blank(path, fields.get(path).map_or("", Text::shown))).collect()
    }

    fn fields(&self, name: &str, spec: &Spec) -> Fields {
        TABLE.fields(name, TABLE.blocks_in(&spec.given).pop(), &spec.given)
    }

    async fn observe(&self, api: &Tableflow, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        let listed = api.catalogs().list().await?;
        let observe = async |target: &Target<'_, Spec>| {
            let is_meant = |it: &&Value| target.id.map_or(text(it, NAME) == Some(target.name), |id| it["id"] == id);
            match (listed.iter().filter(is_meant).collect::<Vec<_>>().as_slice(), target.id) {
                ([only], _) => Ok(Some(TABLE.read(only))),
                ([], Some(id)) if target.confirming => Ok(api.catalogs().unlisted(id).await?.map(|it| TABLE.read(&it))),
                ([], _) => Ok(None),
                _ => Err(ProviderError::refused("several have its name; rename or delete all but one")),
            }
        };
        Ok(join_all(targets.iter().map(observe).collect::<Vec<_>>()).await.into_iter().map(Observation::from).collect())
    }

    async fn create(&self, api: &Tableflow, _: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let spec = TABLE.spec(job.target.declared, |path| job.target.declared.contains_key(path))?;
        let made = api.catalogs().create(&api.body(spec)).await?;
        Ok(Created { id: text(&made, "/id").map(String::from), ..Created::default() })
    }

    async fn update(&self, api: &Tableflow, _: &Spec, live: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
        // Terraform's provider always sends the catalog's kind, so the server may count on it.
        let is_sent = |path: &str| path == TABLE.choice || job.changes.iter().any(|change| change.path == path);
        let spec = TABLE.spec(job.target.declared, is_sent)?;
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
        table::wait_policy()
    }
}

#[async_trait]
impl Adoptable for CatalogIntegration {
    async fn discover(&self, api: &Tableflow, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let draft = |catalog: &Value| {
            let [name, id] = [NAME, "/id"].map(|pointer| text(catalog, pointer).unwrap_or_default());
            let spec = TABLE.draft(&TABLE.read(catalog), |_, _| false);
            spec.map_or_else(|| Draft::left_out(name, "Confluent"), |spec| Draft::new(name, spec).with_id(id))
        };
        Ok(api.catalogs().list().await?.iter().map(draft).collect())
    }

    fn spell(&self, path: &str, value: &str) -> Option<Value> {
        TABLE.spell(path, value)
    }
}
