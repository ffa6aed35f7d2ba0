//! The kind `SchemaExporter`, which keeps copying subjects to another registry.

mod adopt;
mod api;
mod spec;

use std::collections::{BTreeMap, BTreeSet};

use async_trait::async_trait;
use futures::future::join_all;
use serde_json::json;

use self::api::{Exporter, HIDDEN, Status};
use self::spec::{
    API_KEY, API_SECRET, CONFIG, CONTEXT, CONTEXT_TYPE, DEFAULTS, ENDPOINT, KEK_FORMAT, SOURCE_KEY, STATE,
    SUBJECT_FORMAT, SUBJECTS, Spec, URL_KEY, USER_KEY, config_path, state_word,
};
use super::client::SchemaRegistry;
use crate::gate::DeletePermit;
use crate::http::canonical_endpoint;
use crate::resource::{
    Cause, Change, Created, Diff, Effect, FieldError, Fields, Form, Forms, Health, Job, Kind, KindInfo, Level, Live,
    LiveValue, Observation, Parent, Phase, ProviderError, Target, WaitPolicy,
};
use crate::units::{minutes, seconds};

pub struct SchemaExporter;

const FORMS: Forms = &[
    ("destination", Form::Text),
    (ENDPOINT, Form::Own(|url| canonical_endpoint(url).unwrap_or_else(|| url.to_owned()))),
    (SUBJECTS, Form::Json),
    (CONTEXT_TYPE, Form::Caseless),
    (CONTEXT, Form::Own(|context| context.trim_start_matches('.').to_owned())),
    (SUBJECT_FORMAT, Form::Text),
    (KEK_FORMAT, Form::Text),
    (CONFIG, Form::Text),
    (STATE, Form::Text),
];

#[async_trait]
impl Kind for SchemaExporter {
    type Spec = Spec;
    type Client = SchemaRegistry;

    const INFO: KindInfo = KindInfo {
        resettable: &[SUBJECTS, CONTEXT_TYPE, SUBJECT_FORMAT, KEK_FORMAT, CONFIG, API_KEY, API_SECRET],
        open_maps: &[CONFIG],
        parents: &[Parent { path: SUBJECTS, kind: "Schema", output: "name" }],
        ..KindInfo::new("SchemaExporter", &["schema-registry"], FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        spec.errors().into_iter().chain(FieldError::if_blank("name", name)).collect()
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        spec.fields()
    }

    async fn observe(
        &self,
        registry: &SchemaRegistry,
        targets: &[Target<'_, Spec>],
    ) -> Result<Vec<Observation>, ProviderError> {
        let reads = targets.iter().map(|target| async move {
            let found = registry.exporter(target.name).await;
            Observation::from(found.map(|found| found.map(|(exporter, status)| read(exporter, &status, target))))
        });
        Ok(join_all(reads.collect::<Vec<_>>()).await)
    }

    fn review(&self, target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
        diff.add_unset_secrets(target, live);
        let is_lost = |(path, seen): &(&String, &LiveValue)| {
            let is_foreign = !target.paths().contains(path.as_str()) && !live.automatic.contains(*path);
            let is_reset = diff.changes.iter().any(|change| change.path == **path);
            matches!(seen, LiveValue::Hidden) && path.starts_with(CONFIG) && is_foreign && !is_reset
        };
        let lost = live.fields.iter().find(is_lost).map(|(path, _)| path);
        let resets = target.spec.is_some_and(|spec| spec.reset_on_update);
        let Some(change) = diff.changes.iter_mut().find(|change| change.path != STATE) else { return };
        if let Some(path) = lost {
            change.effect = Effect::Refused(format!(
                "a change sends all of its settings, and the registry does not give out `{path}`; declare that too"
            ));
        } else if resets {
            change.effect = Effect::Risk("it exports everything again".into());
        }
    }

    async fn create(
        &self,
        registry: &SchemaRegistry,
        spec: &Spec,
        job: &Job<'_, Spec>,
    ) -> Result<Created, ProviderError> {
        let mut body = spec.body(|path, usual| (path == SUBJECTS).then_some(usual), BTreeMap::new())?;
        body["name"] = job.target.name.into();
        registry.create_exporter(&body).await?;
        if spec.is_paused() {
            job.host.created(Created::default()).await?;
            registry.pause_exporter(job.target.name).await?;
        }
        Ok(Created::default())
    }

    /// Only a paused exporter can be changed. A run that ends in between leaves a `state` that the next one mends.
    async fn update(
        &self,
        registry: &SchemaRegistry,
        spec: &Spec,
        live: &Live,
        job: &Job<'_, Spec>,
    ) -> Result<(), ProviderError> {
        let name = job.target.name;
        if job.changes.iter().any(|change| change.path != STATE) {
            let body = revised(spec, live, job.changes)?;
            registry.pause_exporter(name).await?;
            // Once the new settings are in, nothing would tell a later run that the reset is still due.
            let altered = async {
                if spec.reset_on_update {
                    registry.reset_exporter(name).await?;
                }
                registry.update_exporter(name, &body).await
            };
            if let Err(error) = altered.await {
                let was_running = live.value(STATE) == Some(state_word(false));
                if was_running
                    && matches!(error.cause, Cause::Refused | Cause::Denied)
                    && registry.resume_exporter(name).await.is_err()
                {
                    return Err(error.advising("it is left paused"));
                }
                return Err(error);
            }
        } else if spec.is_paused() {
            registry.pause_exporter(name).await?;
        }
        if spec.is_paused() { Ok(()) } else { registry.resume_exporter(name).await }
    }

    async fn delete(
        &self,
        registry: &SchemaRegistry,
        _: &Live,
        job: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        registry.delete_exporter(job.target.name, permit).await
    }

    /// It starts before it has tried the destination, and a read may still show why it stopped before.
    fn wait_policy(&self, _: Option<&Spec>, phase: Phase) -> WaitPolicy {
        let stable_for = if phase == Phase::Delete { seconds(0) } else { seconds(10) };
        WaitPolicy {
            timeout: minutes(30),
            interval: seconds(1),
            stable_for,
            tolerate_failure_for: minutes(1),
            ..WaitPolicy::default()
        }
    }
}

/// The declared settings, over those of the live ones that are not to be reset.
fn revised(spec: &Spec, live: &Live, changes: &[Change]) -> Result<serde_json::Value, ProviderError> {
    let is_changed = |path: &str| changes.iter().any(|change| change.path == path);
    let kept = live.fields.keys().filter(|path| !is_changed(path) && !live.automatic.contains(*path));
    let config = kept.filter_map(|path| Some((path.strip_prefix("config.")?, live.value(path)?.to_owned())));
    let unsaid = |path: &str, usual: &'static str| match live.fields.get(path) {
        _ if is_changed(path) || (path == SUBJECTS && !matches!(live.fields.get(path), Some(LiveValue::Set(_)))) => {
            Some(usual)
        }
        Some(LiveValue::Set(value)) if path != CONTEXT || !is_changed(CONTEXT_TYPE) => Some(value.as_str()),
        _ => None,
    };
    spec.body(unsaid, config.collect())
}

fn describe(exporter: Exporter, status: &Status) -> Live {
    let mut live = Live::default();
    let subjects = (!exporter.subjects.is_empty()).then(|| json!(BTreeSet::from_iter(exporter.subjects)).to_string());
    let context_type = exporter.context_type.map(|word| word.to_ascii_lowercase());
    if let Some(context) = exporter.context.filter(|_| context_type.as_deref() == Some("custom")) {
        live.set(CONTEXT, context);
    }
    let values = [subjects, context_type, exporter.subject_rename_format, exporter.kek_rename_format];
    for ((path, _, usual), value) in DEFAULTS.into_iter().zip(values) {
        let chosen = value.filter(|value| value != usual && !value.is_empty());
        live.fields.insert(path.into(), chosen.map_or_else(|| LiveValue::Inherited(usual.into()), LiveValue::Set));
    }
    for (key, value) in exporter.config {
        let path = if key == URL_KEY { ENDPOINT.to_owned() } else { config_path(&key) };
        live.fields
            .insert(path, if value == HIDDEN || key == USER_KEY { LiveValue::Hidden } else { LiveValue::Set(value) });
    }
    live.set(STATE, state_word(status.state != "RUNNING" && status.state != "STARTING"));
    live
}

fn read(exporter: Exporter, status: &Status, target: &Target<'_, Spec>) -> Live {
    let mut live = describe(exporter, status);
    let is_keyed = target.paths().contains(API_KEY);
    live.mark_automatic(CONFIG, |key| is_keyed && [SOURCE_KEY, USER_KEY].contains(&key));
    // Where the spec now sets the same in `config`, the key that has left it is not still there.
    if live.fields.contains_key(&config_path(USER_KEY)) && !target.declared.contains_key(&config_path(USER_KEY)) {
        live.fields.extend([API_KEY, API_SECRET].map(|path| (path.to_owned(), LiveValue::Hidden)));
    }
    let is_meant_to_rest = target.spec.is_some_and(Spec::is_paused);
    let level = match status.state.as_str() {
        "RUNNING" => Level::Ready,
        "PAUSED" if status.trace.is_empty() || is_meant_to_rest => Level::Ready,
        "PAUSED" | "ERROR" => Level::Failed,
        _ => Level::Pending,
    };
    let reason = status.trace.lines().next().filter(|_| level == Level::Failed).unwrap_or_default();
    Live { health: Health::new(level, &status.state).saying(reason), ..live }
}
