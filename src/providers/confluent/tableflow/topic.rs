//! The kind `TableflowTopic`: a topic that is also kept as a table.

use std::collections::HashSet;
use std::sync::OnceLock;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::connection::{CONNECTIONS, Tableflow};
use super::integration;
use super::table::{self, HasTable, MILLIS, SpecOf, Table};
use crate::gate::DeletePermit;
use crate::providers::confluent::rest::text;
use crate::providers::kafka::check_name;
use crate::providers::table::{Row, Type};
use crate::resource::{
    Adoptable, Cascade, Change, Created, Diff, Draft, Effect, FieldError, Fields, Form, Forms, Job, Kind, KindInfo,
    Live, Observation, Phase, ProviderError, Target, WaitPolicy,
};

const AZURE: &str = "azure_data_lake_storage_gen_2";
const MANAGED: &str = "managed_storage";
const MODE: &str = "error_handling.mode";
const LOG_TARGET: &str = "error_handling.log_target";
const DAY: i64 = 86_400_000;

pub static TABLE: Table = Table {
    noun: "a table",
    remark: "The block `byob_aws` stores the table in S3, and `azure_data_lake_storage_gen_2` in Azure. With \
             neither, Confluent stores it.",
    choice: "storage",
    at: "storage",
    blocks: &[(MANAGED, "Managed"), ("byob_aws", "ByobAws"), (AZURE, "AzureDataLakeStorageGen2")],
    name: None,
    rows: &[
        Row::text("byob_aws.bucket_name", "The name of your S3 bucket.").at("/storage/bucket_name").required(),
        Row::text("byob_aws.provider_integration", "The name of a `ProviderIntegration`, or its id.")
            .at("/storage/provider_integration_id")
            .required(),
        Row::text("azure_data_lake_storage_gen_2.storage_account_name", "The name of your storage account.")
            .at("/storage/storage_account_name")
            .required(),
        Row::text("azure_data_lake_storage_gen_2.container_name", "The name of the container in that account.")
            .at("/storage/container_name")
            .required(),
        Row::text("azure_data_lake_storage_gen_2.provider_integration", "The id of a provider integration.")
            .at("/storage/provider_integration_id")
            .required(),
        Row::new(
            "table_formats",
            Type::Word(&["iceberg", "delta"]),
            "The formats of the table. The default is `[iceberg]`. The plan marks dropping one as a risk.",
        )
        .at("/table_formats")
        .set(),
        Row::text(
            "retention_ms",
            "How long Iceberg's snapshots and Delta's versions are kept, which is at least `1d`. The default is \
             `7d`. The plan marks a shorter time as a risk.",
        )
        .at("/config/retention_ms")
        .through(MILLIS),
        Row::text(
            "data_retention_ms",
            "How long data is kept in the table, which is at least `30d`. The plan marks a shorter time as a risk.",
        )
        .at("/config/data_retention_ms")
        .through(MILLIS),
        Row::new(
            MODE,
            Type::Word(&["suspend", "skip", "log"]),
            "What happens when a record cannot be put into the table. `suspend` is the default and stops the table, \
             `skip` drops the record, and `log` writes it to `log_target`. The plan marks `skip` as a risk.",
        )
        .at("/config/error_handling/mode")
        .required(),
        Row::text(
            LOG_TARGET,
            "The topic to which the mode `log` writes. Confluent makes it if it is missing. The default is \
             `error_log`.",
        )
        .at("/config/error_handling/target"),
        Row::new(
            "metadata_column_naming_scheme",
            Type::Word(&["default", "portable"]),
            "How the metadata columns are named. They begin with `$$` under `default`, and with `cflt_metadata_` \
             under `portable`, for engines such as BigQuery. The plan marks a change as a risk.",
        )
        .at("/config/metadata_column_naming_scheme"),
    ],
    keys: OnceLock::new(),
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

type Spec = SpecOf<TableflowTopic>;

impl HasTable for TableflowTopic {
    fn table() -> &'static Table {
        &TABLE
    }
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

    fn check(&self, name: &str, SpecOf { given, .. }: &Spec) -> Vec<FieldError> {
        let spans = [("retention_ms", 1), ("data_retention_ms", 30)].map(|(path, days)| {
            let is_too_short = millis(given.get(path).as_str()?).is_none_or(|span| span < days * DAY);
            is_too_short.then(|| FieldError::new(path, format!("`{path}` is a duration of at least {days}d")))
        });
        let conflicts = [
            (TABLE.blocks_in(given).len() > 1, AZURE, "a table has one storage"),
            (*given.get("table_formats") == json!([]), "table_formats", "a table needs a format"),
            (given.has(LOG_TARGET) && given.get(MODE) != "log", LOG_TARGET, "`log_target` goes with `mode: log`"),
        ];
        let conflicts = conflicts.map(|(holds, path, message)| holds.then(|| FieldError::new(path, message)));
        [check_name("name", "topic", name)].into_iter().chain(spans).chain(conflicts).flatten().collect()
    }

    fn fields(&self, name: &str, spec: &Spec) -> Fields {
        let storage = TABLE.blocks_in(&spec.given).first().copied().unwrap_or(MANAGED);
        TABLE.fields(name, Some(storage), &spec.given)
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
        let mut spec = TABLE.spec(declared, |path| declared.contains_key(path))?;
        spec["display_name"] = name.into();
        api.topics().create(&api.body(spec)).await.map(|_| Created::default())
    }

    async fn update(&self, api: &Tableflow, _: &Spec, _: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
        let Target { name, declared, .. } = job.target;
        // A block is sent whole.
        let changes = |path: &str| job.changes.iter().any(|it| it.path.split('.').next() == path.split('.').next());
        api.patch(api.topics(), name, TABLE.spec(declared, |path| declared.contains_key(path) && changes(path))?).await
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
        table::wait_policy()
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
    let mut live = TABLE.read(topic);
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
            TABLE
                .draft(&read(topic), is_default)
                .map_or_else(|| Draft::left_out(name, "Confluent"), |it| Draft::new(name, it))
        };
        Ok(api.topics().list().await?.iter().map(draft).collect())
    }

    fn spell(&self, path: &str, value: &str) -> Option<Value> {
        TABLE.spell(path, value)
    }
}
