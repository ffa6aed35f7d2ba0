//! The kind `FlinkStatement`.

use std::collections::BTreeMap;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::gateway::{CONNECTIONS, Gateway};
use super::{check_name, sql, statement_review};
use crate::gate::DeletePermit;
use crate::providers::confluent::file_text::FileText;
use crate::providers::confluent::rest::text;
use crate::providers::kafka::principal::SERVICE_ACCOUNT;
use crate::resource::{
    Cascade, Created, Dependent, Diff, FieldError, Fields, Form, Forms, Health, Job, Kind, KindInfo, Level, Live,
    LiveValue, Observation, Parent, Phase, ProviderError, Target, WaitPolicy,
};
use crate::secret::Text;
use crate::units::{minutes, seconds};
use crate::yaml::FilePath;

/// The property that names the statement whose offsets a new one starts from.
pub const CARRY_OVER: &str = "sql.tables.initial-offset-from";
const LONGEST: usize = 131_072;

pub struct FlinkStatement;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The SQL. Give this or `file`. Line endings, surrounding space and a final semicolon are not compared.
    statement: Option<Text>,
    /// A file that holds the SQL, relative to the spec file. A change of its content counts as a change of `statement`.
    #[schemars(with = "Option<FilePath>")]
    file: Option<FileText<Text>>,
    /// The name or id of the `FlinkComputePool` that runs it. If you leave it out, the default pool does.
    compute_pool: Option<String>,
    /// The name or id of the `ServiceAccount` that it runs as. By default it runs as whoever the connection signs in
    /// as.
    principal: Option<String>,
    /// The statement's properties, such as `sql.current-catalog`. Those under `sql.secrets.` are secrets, and are
    /// compared with what was last applied.
    #[serde(default)]
    properties: BTreeMap<String, Text>,
    /// Whether the statement should be stopped. If you leave it out, stopping and resuming are not managed.
    stopped: Option<bool>,
}

impl Spec {
    pub fn is_inline(&self) -> bool {
        self.file.is_none()
    }

    fn sql(&self) -> Option<&Text> {
        self.statement.as_ref().or(self.file.as_ref().and_then(|file| file.0.as_ref().ok()))
    }
}

const FORMS: Forms = &[
    ("statement", Form::Own(sql::canonical)),
    ("compute_pool", Form::Text),
    ("principal", Form::Text),
    ("properties", Form::Text),
    ("stopped", Form::Boolean),
];

#[async_trait]
impl Kind for FlinkStatement {
    type Spec = Spec;
    type Client = Gateway;

    const INFO: KindInfo = KindInfo {
        holds_data: true,
        immutable: &["statement", "properties"],
        set_by_create: &["compute_pool", "principal"],
        resettable: &["properties"],
        stand_ins: &[(&["statement"], "unknown")],
        parents: &[
            Parent { path: "compute_pool", kind: "FlinkComputePool", output: "id" },
            Parent { path: "principal", ..SERVICE_ACCOUNT },
        ],
        outputs: &["id"],
        ..KindInfo::new("FlinkStatement", CONNECTIONS, FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let path = if spec.file.is_some() { "file" } else { "statement" };
        let sql = match (&spec.statement, &spec.file, spec.sql().and_then(Text::plain)) {
            (None, None, _) => Some(FieldError::new("", "give the SQL as `statement`, or a `file` that holds it")),
            (Some(_), Some(_), _) => Some(FieldError::new(path, "give `statement` or `file`, not both")),
            (_, Some(FileText(Err(reason))), _) => Some(FieldError::new(path, reason)),
            (.., Some(sql)) if sql::canonical(sql).is_empty() => Some(FieldError::new(path, "the statement is empty")),
            (.., Some(sql)) if sql.chars().count() > LONGEST => {
                Some(FieldError::new(path, format!("a statement has at most {LONGEST} characters")))
            }
            _ => None,
        };
        let from_itself = (spec.properties.get(CARRY_OVER).and_then(Text::plain) == Some(name)).then(|| {
            let message = "a statement cannot take over its own offsets; give the new one another name";
            FieldError::new(format!("properties.{CARRY_OVER}"), message)
        });
        let blank = [("compute_pool", &spec.compute_pool), ("principal", &spec.principal)]
            .map(|(path, value)| FieldError::if_blank(path, value.as_deref()?));
        [check_name(name), sql, from_itself].into_iter().chain(blank).flatten().collect()
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        let own = [
            ("statement", spec.sql().cloned()),
            ("compute_pool", spec.compute_pool.clone().map(Text::from)),
            ("principal", spec.principal.clone().map(Text::from)),
            ("stopped", spec.stopped.map(|stopped| stopped.to_string().into())),
        ];
        let properties = spec.properties.iter().map(|(key, value)| (format!("properties.{key}"), value.clone()));
        own.into_iter().filter_map(|(path, value)| Some((path.to_owned(), value?))).chain(properties).collect()
    }

    async fn observe(&self, flink: &Gateway, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        flink.statements().observe_named(targets, read).await
    }

    fn review(&self, target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
        statement_review::review(target, live, diff);
    }

    async fn create(&self, flink: &Gateway, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let properties = spec.properties.iter().map(|(key, value)| Ok((key.clone(), value.reveal()?.into())));
        let properties = properties.collect::<Result<Map<_, _>, ProviderError>>()?;
        let mut body = json!({ "statement": spec.sql().map(Text::reveal).transpose()?, "properties": properties });
        set_placement(&mut body, spec);
        let stopped = spec.stopped == Some(true);
        if stopped {
            body["stopped"] = true.into();
        }
        let made = flink.statements().create(&json!({ "name": job.target.name, "spec": body })).await?;
        let created = || Created { id: text(&made, "/metadata/uid").map(String::from), ..Created::default() };
        if stopped && made["spec"]["stopped"] != true {
            job.host.created(created()).await?;
            set_stopped(flink, job.target.name, spec, true).await?;
        }
        Ok(created())
    }

    /// The review lets through only a stop, or a resume with what may change along with it.
    async fn update(&self, flink: &Gateway, spec: &Spec, _: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
        let stopped = spec.stopped.ok_or_else(|| ProviderError::refused("only `stopped` changes in place"))?;
        set_stopped(flink, job.target.name, spec, stopped).await
    }

    async fn delete(
        &self,
        flink: &Gateway,
        _: &Live,
        job: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        flink.statements().delete(job.target.name, permit).await
    }

    async fn cascade(&self, flink: &Gateway, target: &Target<'_, Spec>, live: &Live) -> Result<Cascade, ProviderError> {
        let state = live.health.state.as_str();
        if state == "COMPLETED" {
            let notes = vec!["it has completed, and what it made stays".to_owned()];
            return Ok(Cascade { notes, unused: true, ..Cascade::default() });
        }
        let awaits_it =
            |other: &Value| phase(other) == "PENDING" && other["spec"]["properties"][CARRY_OVER] == target.name;
        Ok(Cascade {
            users: dependents(flink, &awaits_it).await?,
            notes: vec![format!(
                "its offsets and its state are lost; to keep the offsets, stop it and declare another statement with the property `{CARRY_OVER}: {}`",
                target.name
            )],
            hazards: (!has_ended(state)).then(|| "it is running".to_owned()).into_iter().collect(),
            ..Cascade::default()
        })
    }

    /// A job can start, fail and recover. A definition has only to complete.
    fn wait_policy(&self, spec: Option<&Spec>, phase: Phase) -> WaitPolicy {
        let runs_on = spec.is_some_and(|spec| {
            spec.stopped != Some(true) && spec.sql().and_then(|sql| sql.reveal().ok()).is_some_and(sql::is_continuous)
        });
        WaitPolicy {
            timeout: minutes(30),
            interval: seconds(1),
            max_interval: seconds(30),
            stable_for: match (runs_on, phase) {
                (true, Phase::Create) => minutes(1),
                (true, Phase::Update) => seconds(30),
                _ => seconds(0),
            },
            tolerate_failure_for: minutes(10),
            // Just after a resume, it may still show the earlier failure.
            tolerate_lasting_failure_for: Some(seconds(if phase == Phase::Create { 0 } else { 60 })),
            ..WaitPolicy::default()
        }
    }
}

/// Sets where and as whom it runs.
fn set_placement(body: &mut Value, spec: &Spec) {
    for (key, value) in [("compute_pool_id", &spec.compute_pool), ("principal", &spec.principal)] {
        value.iter().for_each(|value| body[key] = value.as_str().into());
    }
}

async fn set_stopped(flink: &Gateway, name: &str, spec: &Spec, stopped: bool) -> Result<(), ProviderError> {
    let edit = |statement: &mut Value| {
        let Some(body) = statement.get_mut("spec").filter(|body| body.is_object()) else { return };
        body["stopped"] = stopped.into();
        if !stopped {
            set_placement(body, spec);
        }
    };
    flink.statements().edit(name, edit).await
}

pub fn phase(statement: &Value) -> &str {
    text(statement, "/status/phase").unwrap_or("PENDING")
}

pub fn has_ended(phase: &str) -> bool {
    matches!(phase, "COMPLETED" | "STOPPED" | "FAILED" | "DELETING")
}

/// The statements that fit, whether or not they are in the specs.
pub async fn dependents(
    flink: &Gateway,
    fits: &(dyn Fn(&Value) -> bool + Sync),
) -> Result<Vec<Dependent>, ProviderError> {
    let statements = flink.statements().list().await?;
    let names = statements.iter().filter(|statement| fits(statement)).filter_map(|statement| text(statement, "/name"));
    Ok(names.map(|name| Dependent { kind: FlinkStatement::INFO.name, id: name.into(), name: name.into() }).collect())
}

pub fn properties(statement: &Value) -> impl Iterator<Item = (&str, &str)> {
    let properties = statement["spec"]["properties"].as_object().into_iter().flatten();
    properties.filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)))
}

fn read(statement: &Value, target: &Target<'_, Spec>) -> Live {
    let mut live = Live { id: text(statement, "/metadata/uid").map(String::from), ..Live::default() };
    for (path, key) in [("statement", "statement"), ("compute_pool", "compute_pool_id"), ("principal", "principal")] {
        statement["spec"][key].as_str().into_iter().for_each(|value| live.set(path, value));
    }
    properties(statement).for_each(|(key, value)| live.set(format!("properties.{key}"), value));
    live.set("stopped", (statement["spec"]["stopped"] == true).to_string());
    live.detail = text(statement, "/spec/statement").map(|text| Box::new(sql::is_continuous(text)) as _);
    // The server may mask a secret, and a mask must not pass for a reason to replace the statement.
    let secrets = target.declared.iter().filter(|(path, value)| value.is_secret_at(path));
    live.fields.extend(secrets.map(|(path, _)| (path.clone(), LiveValue::Hidden)));

    let (state, stopped) = (phase(statement), statement["spec"]["stopped"] == true);
    let awaited = statement["spec"]["properties"][CARRY_OVER].as_str().filter(|_| state == "PENDING" && !stopped);
    live.notes.extend(awaited.map(|other| format!("it starts once `{other}` is stopped, from that one's offsets")));
    let level = match state {
        "COMPLETED" => Level::Ready,
        "STOPPED" | "FAILED" if stopped => Level::Ready,
        "RUNNING" if !stopped => Level::Ready,
        _ if awaited.is_some() => Level::Ready,
        "FAILED" | "FAILING" | "DEGRADED" => Level::Failed,
        _ => Level::Pending,
    };
    let health = Health::new(level, state).saying(text(statement, "/status/detail").unwrap_or_default());
    Live { health: Health { lasting: state == "FAILED", ..health }, going: state == "DELETING", ..live }
}
