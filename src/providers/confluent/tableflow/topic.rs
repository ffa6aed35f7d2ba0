use std::collections::{BTreeSet, HashSet};

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::connection::{CONNECTIONS, Tableflow};
use super::integration;
use super::wire::{self, Layout, Shape, declared};
use crate::gate::DeletePermit;
use crate::providers::confluent::rest::text;
use crate::providers::kafka::check_name;
use crate::resource::{
    Adoptable, Cascade, Change, Created, Diff, Draft, Effect, FieldError, Fields, Form, Forms, Job, Kind, KindInfo,
    Live, Observation, Phase, ProviderError, Target, WaitPolicy,
};
use crate::secret::Text;

const AZURE: &str = "azure_data_lake_storage_gen_2";
const MANAGED: &str = "managed_storage";
const MODE: &str = "error_handling.mode";
const DAY: i64 = 86_400_000;

pub const LAYOUT: Layout = Layout {
    choice: "storage",
    at: "storage",
    blocks: &[(MANAGED, "Managed"), ("byob_aws", "ByobAws"), (AZURE, "AzureDataLakeStorageGen2")],
    fields: &[
        ("byob_aws.bucket_name", "storage.bucket_name", Shape::Plain),
        ("byob_aws.provider_integration", "storage.provider_integration_id", Shape::Plain),
        ("azure_data_lake_storage_gen_2.storage_account_name", "storage.storage_account_name", Shape::Plain),
        ("azure_data_lake_storage_gen_2.container_name", "storage.container_name", Shape::Plain),
        ("azure_data_lake_storage_gen_2.provider_integration", "storage.provider_integration_id", Shape::Plain),
        ("table_formats", "table_formats", Shape::Words),
        ("retention_ms", "config.retention_ms", Shape::Millis),
        ("data_retention_ms", "config.data_retention_ms", Shape::Millis),
        (MODE, "config.error_handling.mode", Shape::Word),
        ("error_handling.log_target", "config.error_handling.target", Shape::Plain),
        ("metadata_column_naming_scheme", "config.metadata_column_naming_scheme", Shape::Word),
    ],
};

const FORMS: Forms = &[
    ("storage", Form::Text),
    ("byob_aws", Form::Text),
    (AZURE, Form::Text),
    ("table_formats", Form::Set(&Form::Caseless)),
    ("retention_ms", Form::Duration),
    ("data_retention_ms", Form::Duration),
    ("error_handling", Form::Text),
    ("metadata_column_naming_scheme", Form::Caseless),
];

pub struct TableflowTopic;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// Stores the table in an S3 bucket of yours. With neither storage block, Confluent stores it.
    byob_aws: Option<Bucket>,
    /// Stores the table in an Azure storage container of yours.
    azure_data_lake_storage_gen_2: Option<Container>,
    /// The formats of the table. The default is `[iceberg]`. The plan marks dropping one as a risk.
    table_formats: Option<Vec<Format>>,
    /// How long snapshots are kept, which is at least `1d`. The plan marks a shorter time as a risk.
    retention_ms: Option<String>,
    /// How long data is kept, which is at least `30d`. The plan marks a shorter time as a risk.
    data_retention_ms: Option<String>,
    error_handling: Option<ErrorHandling>,
    /// How the metadata columns are named. The plan marks a change as a risk.
    metadata_column_naming_scheme: Option<Scheme>,
}

#[derive(Deserialize, JsonSchema)]
struct Bucket {
    /// The name of the bucket.
    bucket_name: String,
    /// The name of a `ProviderIntegration`, or its id.
    provider_integration: String,
}

#[derive(Deserialize, JsonSchema)]
struct Container {
    /// The name of the storage account.
    storage_account_name: String,
    /// The name of the container.
    container_name: String,
    /// The id of a provider integration.
    provider_integration: String,
}

#[derive(Deserialize, JsonSchema)]
struct ErrorHandling {
    /// What happens when a record cannot be put into the table. The plan marks `skip` as a risk.
    mode: Mode,
    /// The topic to which the mode `log` writes such records.
    log_target: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    Iceberg,
    Delta,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Suspend,
    Skip,
    Log,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Scheme {
    Default,
    Portable,
}

fn word(choice: &impl Serialize) -> String {
    json!(choice).as_str().unwrap_or_default().to_owned()
}

fn millis(text: &str) -> Option<i64> {
    Form::Duration.canonical(text).parse().ok()
}

pub fn is_default(path: &str, value: &str) -> bool {
    matches!(
        (path, value),
        ("table_formats", "iceberg")
            | ("retention_ms", "604800000")
            | ("data_retention_ms", "0" | "-1")
            | (MODE, "suspend")
            | ("metadata_column_naming_scheme", "default")
    )
}

#[async_trait]
impl Kind for TableflowTopic {
    type Spec = Spec;
    type Client = Tableflow;

    const INFO: KindInfo = KindInfo {
        holds_data: true,
        restartable: true,
        immutable: &["storage", "byob_aws", AZURE],
        parents: &[integration("byob_aws.provider_integration")],
        outputs: &["table_path"],
        ..KindInfo::new("TableflowTopic", CONNECTIONS, FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let spans = [("retention_ms", &spec.retention_ms, 1), ("data_retention_ms", &spec.data_retention_ms, 30)];
        let spans = spans.map(|(path, span, days)| {
            let is_too_short = millis(span.as_ref()?).is_none_or(|span| span < days * DAY);
            is_too_short.then(|| FieldError::new(path, format!("`{path}` is a duration of at least {days}d")))
        });
        let aimless = spec.error_handling.as_ref().is_some_and(|it| it.log_target.is_some() && it.mode != Mode::Log);
        let conflicts = [
            (spec.byob_aws.is_some() && spec.azure_data_lake_storage_gen_2.is_some(), AZURE, "a table has one storage"),
            (spec.table_formats.as_ref().is_some_and(Vec::is_empty), "table_formats", "a table needs a format"),
            (aimless, "error_handling.log_target", "`log_target` goes with `mode: log`"),
        ];
        let conflicts = conflicts.map(|(holds, path, message)| holds.then(|| FieldError::new(path, message)));
        [check_name("name", "topic", name)].into_iter().chain(spans).chain(conflicts).flatten().collect()
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        let (aws, azure, errors) =
            (spec.byob_aws.as_ref(), spec.azure_data_lake_storage_gen_2.as_ref(), spec.error_handling.as_ref());
        let formats = spec
            .table_formats
            .as_ref()
            .map(|formats| Vec::from_iter(formats.iter().map(word).collect::<BTreeSet<_>>()).join(", "));
        let fields = [
            ("storage", Some(aws.map(|_| "byob_aws").or(azure.map(|_| AZURE)).unwrap_or(MANAGED).to_owned())),
            ("byob_aws.bucket_name", aws.map(|it| it.bucket_name.clone())),
            ("byob_aws.provider_integration", aws.map(|it| it.provider_integration.clone())),
            ("azure_data_lake_storage_gen_2.storage_account_name", azure.map(|it| it.storage_account_name.clone())),
            ("azure_data_lake_storage_gen_2.container_name", azure.map(|it| it.container_name.clone())),
            ("azure_data_lake_storage_gen_2.provider_integration", azure.map(|it| it.provider_integration.clone())),
            ("table_formats", formats),
            ("retention_ms", spec.retention_ms.clone()),
            ("data_retention_ms", spec.data_retention_ms.clone()),
            (MODE, errors.map(|it| word(&it.mode))),
            ("error_handling.log_target", errors.and_then(|it| it.log_target.clone())),
            ("metadata_column_naming_scheme", spec.metadata_column_naming_scheme.as_ref().map(word)),
        ];
        declared(fields.map(|(path, value)| (path, value.map(Text::from))))
    }

    async fn observe(&self, api: &Tableflow, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        api.topics().observe_named(targets, |topic, _| read(topic)).await
    }

    fn review(&self, _: &Target<'_, Spec>, _: &Live, diff: &mut Diff) {
        for change in diff.changes.iter_mut().filter(|change| change.effect == Effect::Plain) {
            change.effect = risk(change).map_or(Effect::Plain, |risk| Effect::Risk(risk.into()));
        }
    }

    async fn create(&self, api: &Tableflow, _: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let Target { name, declared, .. } = job.target;
        let mut spec = LAYOUT.spec(declared, |path| declared.contains_key(path))?;
        spec["display_name"] = name.into();
        api.topics().create(&api.body(spec)).await.map(|_| Created::default())
    }

    async fn update(&self, api: &Tableflow, _: &Spec, _: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
        let Target { name, declared, .. } = job.target;
        // A block is sent whole.
        let changes = |path: &str| job.changes.iter().any(|it| it.path.split('.').next() == path.split('.').next());
        api.patch(api.topics(), name, LAYOUT.spec(declared, |path| declared.contains_key(path) && changes(path))?).await
    }

    async fn delete(
        &self,
        api: &Tableflow,
        _: &Live,
        job: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        api.topics().delete(job.target.name, permit).await
    }

    async fn restart(&self, api: &Tableflow, target: &Target<'_, Spec>) -> Result<(), ProviderError> {
        api.patch(api.topics(), target.name, json!({ "suspended": false })).await
    }

    async fn cascade(&self, _: &Tableflow, _: &Target<'_, Spec>, _: &Live) -> Result<Cascade, ProviderError> {
        let note = "the topic stays, but a new table could hold only the records that the topic still has";
        Ok(Cascade { notes: vec![note.to_owned()], ..Cascade::default() })
    }

    fn wait_policy(&self, _: Option<&Spec>, _: Phase) -> WaitPolicy {
        wire::wait_policy()
    }
}

fn risk(change: &Change) -> Option<&'static str> {
    let (live, wanted) = (change.live.as_deref().unwrap_or_default(), change.known()?);
    // Without a limit, everything is kept.
    let is_shorter = || millis(live).filter(|span| *span > 0).is_none_or(|span| millis(wanted) < Some(span));
    match change.path.as_str() {
        "retention_ms" if is_shorter() => Some("older snapshots expire"),
        "data_retention_ms" if is_shorter() => Some("older data is deleted from the table"),
        "table_formats" if live.split(", ").any(|format| !wanted.contains(format)) => {
            Some("a format's readers lose the table")
        }
        MODE if wanted == "skip" => Some("bad records are dropped without a trace"),
        "metadata_column_naming_scheme" => Some("the metadata columns get other names"),
        _ => None,
    }
}

fn read(topic: &Value) -> Live {
    let mut live = LAYOUT.read(topic);
    // The setting that `error_handling` succeeds.
    let strategy = text(topic, "/spec/config/record_failure_strategy").filter(|_| !live.fields.contains_key(MODE));
    strategy.into_iter().for_each(|strategy| live.set(MODE, strategy.to_lowercase()));
    live.outputs.extend(text(topic, "/spec/storage/table_path").map(|path| ("table_path".into(), path.into())));
    live
}

#[async_trait]
impl Adoptable for TableflowTopic {
    async fn discover(&self, api: &Tableflow, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let draft = |topic: &Value| {
            let name = text(topic, "/spec/display_name").unwrap_or_default();
            LAYOUT
                .draft(&read(topic), is_default)
                .map_or_else(|| Draft::left_out(name, "Confluent"), |it| Draft::new(name, it))
        };
        Ok(api.topics().list().await?.iter().map(draft).collect())
    }

    fn spell(&self, path: &str, value: &str) -> Option<Value> {
        LAYOUT.spell(path, value)
    }
}
