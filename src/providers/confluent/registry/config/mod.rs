//! The kind `RegistryConfig`: some settings of the registry, of a context or of a subject. It owns only those that it names.

mod adopt;
pub mod preflight;
mod spec;
mod terraform;

use async_trait::async_trait;
use futures::future::join_all;
use serde_json::{Map, Value};

use self::spec::{ALIAS, CONTEXT, LEVEL, MODE, OTHERS, SUBJECT, Spec, place, place_field, text_of};
use super::client::SchemaRegistry;
use super::mode::{USUAL_MODE, is_read_only};
use super::order::{self, Rank};
use super::settings::{BUILT_IN_LEVEL, LEVEL_KEY, Settings};
use super::subject::REGISTRY;
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Change, Created, Diff, Effect, FieldError, Fields, Form, Forms, Job, Kind, KindInfo, Live, LiveValue,
    Observation, Proposal, ProviderError, Target, Turn, Verdict,
};

pub struct RegistryConfig;

const FORMS: Forms = &[
    (SUBJECT, Form::Text),
    (CONTEXT, Form::Text),
    (LEVEL, Form::Caseless),
    ("compatibility_group", Form::Text),
    ("normalize", Form::Boolean),
    ("validate_fields", Form::Boolean),
    ("validate_rules", Form::Boolean),
    (ALIAS, Form::Text),
    (MODE, Form::Caseless),
];

#[async_trait]
impl Kind for RegistryConfig {
    type Spec = Spec;
    type Client = SchemaRegistry;

    const INFO: KindInfo = KindInfo {
        remade_if_gone: true,
        shares_turns: true,
        resettable: &[LEVEL, "compatibility_group", "normalize", "validate_fields", "validate_rules", ALIAS, MODE],
        ..KindInfo::new("RegistryConfig", &["schema-registry"], FORMS)
    };

    fn check(&self, _: &str, spec: &Spec) -> Vec<FieldError> {
        spec.errors()
    }

    fn key(&self, _: &str, spec: &Spec) -> String {
        place(&spec.fields())
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        spec.fields()
    }

    async fn observe(
        &self,
        registry: &SchemaRegistry,
        targets: &[Target<'_, Spec>],
    ) -> Result<Vec<Observation>, ProviderError> {
        let reads: Vec<_> = targets.iter().map(|target| read(registry, target)).collect();
        Ok(join_all(reads).await.into_iter().map(Observation::from).collect())
    }

    fn review(&self, target: &Target<'_, Spec>, _: &Live, diff: &mut Diff) {
        self.review_create(target, diff);
    }

    fn review_create(&self, target: &Target<'_, Spec>, diff: &mut Diff) {
        for change in &mut diff.changes {
            let risk = match (change.path.as_str(), change.desired.as_deref()) {
                (LEVEL, Some("none")) => "new versions are no longer checked",
                (MODE, Some("import")) if target.spec.is_some_and(|spec| spec.force) => {
                    "clients can no longer register schemas, and imported ids may clash with those that exist"
                }
                (MODE, Some("import")) => "clients can no longer register schemas, and deleted versions are erased",
                (MODE, Some(mode)) if is_read_only(mode) => "clients can no longer register schemas",
                (ALIAS, _) => "the subject's clients reach another subject from then on",
                _ => continue,
            };
            change.effect = Effect::Risk(risk.into());
        }
    }

    fn turns(&self, target: &Target<'_, Spec>, _: Option<&Live>, changes: &[Change]) -> Vec<Turn> {
        let closes = new_mode(changes).flatten().is_some_and(|mode| !mode.eq_ignore_ascii_case(USUAL_MODE));
        order::turns(target.key, if closes { Rank::Closing } else { Rank::Setting })
    }

    async fn preflight(&self, registry: &SchemaRegistry, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        let answers = join_all(proposals.iter().map(|it| preflight::judge(registry, it)).collect::<Vec<_>>()).await;
        answers.into_iter().map(|answer| answer.unwrap_or_else(|error| Verdict::NotChecked(error.message))).collect()
    }

    async fn create(
        &self,
        registry: &SchemaRegistry,
        spec: &Spec,
        job: &Job<'_, Spec>,
    ) -> Result<Created, ProviderError> {
        write(registry, spec, job, true).await.map(|()| Created::default())
    }

    async fn update(
        &self,
        registry: &SchemaRegistry,
        spec: &Spec,
        _: &Live,
        job: &Job<'_, Spec>,
    ) -> Result<(), ProviderError> {
        write(registry, spec, job, false).await
    }

    async fn delete(
        &self,
        registry: &SchemaRegistry,
        live: &Live,
        job: &Job<'_, Spec>,
        _: &DeletePermit,
    ) -> Result<(), ProviderError> {
        let (place, paths) = (job.target.key, Vec::from_iter(removed(&job.target, live)));
        if paths.contains(&MODE) {
            registry.clear_mode(place).await?;
        }
        let removals = paths.into_iter().filter_map(|path| Some((key_of(path)?.to_owned(), Value::Null)));
        registry.alter_settings(place, removals.collect()).await
    }

    async fn cascade(
        &self,
        registry: &SchemaRegistry,
        target: &Target<'_, Spec>,
        live: &Live,
    ) -> Result<Cascade, ProviderError> {
        let notes = removed(target, live).map(|path| format!("`{path}` is reset")).collect();
        let mode = match removed(target, live).any(|path| path == MODE) {
            true => None,
            false => registry.unusual_mode(target.key).await?.filter(|mode| is_read_only(mode)),
        };
        let refusal = mode.map(|mode| format!("the mode is {mode}; set it to READWRITE first"));
        Ok(Cascade { notes, refusal, ..Cascade::default() })
    }
}

/// What a write to `/config` calls the setting at a path.
fn key_of(path: &str) -> Option<&'static str> {
    OTHERS.into_iter().chain([(LEVEL, LEVEL_KEY)]).find(|(ours, _)| *ours == path).map(|(_, key)| key)
}

/// The change of mode, if there is one. Within that, `None` removes the mode.
fn new_mode(changes: &[Change]) -> Option<Option<&str>> {
    changes.iter().find(|change| change.path == MODE).map(|change| change.desired.as_deref())
}

fn removed<'t>(target: &'t Target<'_, Spec>, live: &'t Live) -> impl Iterator<Item = &'t str> {
    let is_set = |path: &&str| matches!(live.fields.get(*path), Some(LiveValue::Set(_)));
    target.applied.keys().map(String::as_str).filter(is_set).filter(|path| ![SUBJECT, CONTEXT].contains(path))
}

/// A read-only mode refuses a change of settings, so it is set last and lifted first.
async fn write(registry: &SchemaRegistry, spec: &Spec, job: &Job<'_, Spec>, is_new: bool) -> Result<(), ProviderError> {
    let (place, mode) = (job.target.key, new_mode(job.changes));
    let settings = job.changes.iter().filter_map(|it| Some((key_of(&it.path)?.to_owned(), spec.value(&it.path))));
    let settings: Map<_, _> = settings.collect();
    let mut steps = Vec::from_iter(mode.map(Write::Mode));
    steps.extend((!settings.is_empty()).then_some(Write::Settings(settings)));
    if mode.flatten().is_some_and(is_read_only) {
        steps.reverse();
    }
    for (at, step) in steps.into_iter().enumerate() {
        if is_new && at > 0 {
            job.host.created(Created::default()).await?;
        }
        match step {
            Write::Mode(Some(mode)) => registry.set_mode(place, &mode.to_ascii_uppercase(), spec.force).await?,
            Write::Mode(None) => registry.clear_mode(place).await?,
            Write::Settings(settings) => registry.alter_settings(place, settings).await?,
        }
    }
    Ok(())
}

enum Write<'c> {
    Mode(Option<&'c str>),
    Settings(Map<String, Value>),
}

/// A level or a mode is `Inherited` where the registry reports it although nobody may have set it.
fn describe(place: &str, settings: &Settings, mode: Option<&str>) -> Live {
    let mut live = Live::default();
    place_field(place).into_iter().for_each(|(path, name)| live.set(path, name));
    for (path, key) in OTHERS {
        settings.other(key).and_then(text_of).into_iter().for_each(|value| live.set(path, value));
    }
    let is_chosen = settings.chosen_level().is_some_and(|level| place != REGISTRY || level != BUILT_IN_LEVEL);
    let words =
        [(LEVEL, settings.level.as_deref(), is_chosen), (MODE, mode, place != REGISTRY || mode != Some(USUAL_MODE))];
    for (path, word, is_chosen) in words {
        let seen = if is_chosen { LiveValue::Set } else { LiveValue::Inherited };
        live.fields.extend(word.map(|word| (path.to_owned(), seen(word.to_ascii_lowercase()))));
    }
    live
}

/// A place that has only other people's settings is not this resource.
async fn read(registry: &SchemaRegistry, target: &Target<'_, Spec>) -> Result<Option<Live>, ProviderError> {
    let (place, mut paths) = (target.key, target.paths());
    paths.retain(|path| ![SUBJECT, CONTEXT].contains(path));
    if target.declared.contains_key(LEVEL) {
        registry.note_declared_level(place);
    }
    let has_settings = paths.iter().any(|path| *path != MODE);
    let settings = if has_settings { registry.settings(place).await? } else { Settings::default() };
    let mode = if paths.contains(MODE) { registry.own_mode(place).await? } else { None };
    let mut live = describe(place, &settings, mode.as_deref());
    if let Some(level) = &settings.level
        && registry.is_default_after_clearing(place, level).await?
    {
        live.fields.insert(LEVEL.into(), LiveValue::Inherited(level.to_ascii_lowercase()));
    }
    let has = |wanted: fn(&LiveValue) -> bool| paths.iter().any(|path| live.fields.get(*path).is_some_and(wanted));
    let is_met = || target.declared.iter().all(|(path, value)| live.value(path) == value.plain());
    let exists = has(|seen| matches!(seen, LiveValue::Set(_)))
        || (has(|seen| matches!(seen, LiveValue::Inherited(_))) && !target.deleting && (target.recorded || is_met()));
    Ok(exists.then_some(live))
}
