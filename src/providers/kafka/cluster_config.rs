pub mod keys;
mod verdicts;

use std::collections::BTreeMap;

use async_trait::async_trait;
use futures::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;

use self::keys::{canonical, form, is_sensitive, is_throttle, raises_minimum, risk};
use super::config_admin::{Alteration, ConfigAdmin, Settings, Source};
use super::replicas::REPLICAS_QUEUE;
use super::topic_config::MIN_IN_SYNC_KEY;
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Change, Created, Diff, Effect, FieldError, Fields, Form, Forms, Job, Kind, KindInfo, Live, LiveValue,
    Observation, Proposal, ProviderError, Target, Turn, Verdict,
};
use crate::secret::{Text, is_reference};
use crate::yaml::OrList;

pub const CLUSTER: &str = "cluster";

pub struct KafkaClusterConfig;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The id of one broker. If you leave it out, the settings apply to the whole cluster.
    broker: Option<u32>,
    /// At least one of the brokers' settings that can change without a restart. Keys that end in `.ms` take durations
    /// such as `7d`, and keys that end in `.bytes` take sizes such as `1GiB`. A list is joined with commas.
    config: BTreeMap<String, OrList<Text>>,
}

const FORMS: Forms = &[("broker", Form::Integer), ("config", Form::ByKey(form))];

#[async_trait]
impl Kind for KafkaClusterConfig {
    type Spec = Spec;
    type Client = dyn ConfigAdmin;

    const INFO: KindInfo = KindInfo {
        remade_if_gone: true,
        shares_turns: true,
        resettable: &["config"],
        open_maps: &["config"],
        ..KindInfo::new("KafkaClusterConfig", &["kafka", "kafka-rest"], FORMS)
    };

    fn check(&self, _: &str, spec: &Spec) -> Vec<FieldError> {
        let problem = |key: &str, value: &Text| {
            if key.is_empty() || key.contains(|letter: char| letter.is_control() || letter.is_whitespace()) {
                Some("a setting's key cannot be empty, or hold a space or a control character".to_owned())
            } else if key.len().max(value.reveal().map_or(0, str::len)) > i16::MAX as usize {
                Some("a setting cannot be longer than 32767 bytes".to_owned())
            } else {
                canonical(key, value.plain().filter(|_| !is_sensitive(key))?).err()
            }
        };
        let of_keys = spec.config.iter();
        let of_keys =
            of_keys.filter_map(|(key, OrList(value))| Some(FieldError::new(path_of(key), problem(key, value)?)));
        let empty = spec.config.is_empty().then(|| FieldError::new("config", "`config` needs at least one setting"));
        let beyond = spec.broker.filter(|id| i32::try_from(*id).is_err());
        of_keys
            .chain(empty)
            .chain(beyond.map(|id| FieldError::new("broker", format!("{id} is no broker's id"))))
            .collect()
    }

    fn cautions(&self, _: &str, spec: &Spec) -> Vec<FieldError> {
        let message = "a reassignment sets this key and removes it again, so it may not stay as declared";
        spec.config.keys().filter(|key| is_throttle(key)).map(|key| FieldError::new(path_of(key), message)).collect()
    }

    fn key(&self, _: &str, spec: &Spec) -> String {
        spec.broker.map_or_else(|| CLUSTER.to_owned(), |id| id.to_string())
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        let value = |key: &str, value: &Text| match value.plain() {
            Some(text) if is_sensitive(key) && !is_reference(text) => value.concealed(),
            Some(text) => canonical(key, text).map_or_else(|_| value.clone(), Text::Plain),
            None => value.clone(),
        };
        let config = spec.config.iter().map(|(key, OrList(given))| (path_of(key), value(key, given)));
        config.chain(spec.broker.map(|id| ("broker".to_owned(), id.to_string().into()))).collect()
    }

    async fn observe(
        &self,
        admin: &Self::Client,
        targets: &[Target<'_, Spec>],
    ) -> Result<Vec<Observation>, ProviderError> {
        let reads: Vec<_> = targets.iter().map(|target| read(admin, target)).collect();
        Ok(join_all(reads).await.into_iter().map(Observation::from).collect())
    }

    fn review(&self, target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
        diff.add_unset_secrets(target, live);
        let is_pinned = |change: &Change| change.desired.is_none() && stays(target, &change.path);
        if diff.changes.iter().any(is_pinned) {
            diff.changes.retain(|change| !is_pinned(change));
            diff.warnings.push(keeps_its_value());
        }
        self.review_create(target, diff);
    }

    fn review_create(&self, _: &Target<'_, Spec>, diff: &mut Diff) {
        for change in &mut diff.changes {
            let risk =
                key_of(&change.path).and_then(|key| risk(key, change.live.as_deref(), change.desired.as_deref()));
            change.effect = risk.map_or(Effect::Plain, Effect::Risk);
        }
    }

    fn turns(&self, _: &Target<'_, Spec>, _: Option<&Live>, changes: &[Change]) -> Vec<Turn> {
        let minimum = changes.iter().find(|change| key_of(&change.path) == Some(MIN_IN_SYNC_KEY));
        let rank = minimum.map(|change| if raises_minimum(change.live.as_deref(), change.known()) { 1 } else { -1 });
        Vec::from_iter(rank.map(|rank| Turn { queue: REPLICAS_QUEUE.into(), rank }))
    }

    async fn preflight(&self, admin: &Self::Client, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        let asked: Vec<_> = proposals.iter().map(|proposal| verdicts::of(admin, proposal)).collect();
        let unasked = |error: ProviderError| Verdict::NotChecked(error.message);
        join_all(asked).await.into_iter().map(|verdict| verdict.unwrap_or_else(unasked)).collect()
    }

    async fn create(&self, admin: &Self::Client, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        admin.alter_settings(spec.broker, &alterations(&job.target, job.changes)?).await.map(|()| Created::default())
    }

    async fn update(
        &self,
        admin: &Self::Client,
        spec: &Spec,
        _: &Live,
        job: &Job<'_, Spec>,
    ) -> Result<(), ProviderError> {
        admin.alter_settings(spec.broker, &alterations(&job.target, job.changes)?).await
    }

    async fn delete(
        &self,
        admin: &Self::Client,
        live: &Live,
        job: &Job<'_, Spec>,
        _: &DeletePermit,
    ) -> Result<(), ProviderError> {
        let removals: Vec<_> = removed_keys(&job.target, live).map(|key| (key, None)).collect();
        if removals.is_empty() { Ok(()) } else { admin.alter_settings(broker_of(&job.target), &removals).await }
    }

    async fn cascade(
        &self,
        _: &Self::Client,
        target: &Target<'_, Spec>,
        live: &Live,
    ) -> Result<Cascade, ProviderError> {
        let note = |key: &str| match risk(key, live.value(&path_of(key)), None) {
            Some(risk) => format!("`{key}` is reset: {risk}"),
            None => format!("`{key}` is reset"),
        };
        let pinned = target.applied.keys().any(|path| stays(target, path)).then(keeps_its_value);
        Ok(Cascade { notes: removed_keys(target, live).map(note).chain(pinned).collect(), ..Cascade::default() })
    }
}

fn path_of(key: &str) -> String {
    format!("config.{key}")
}

fn key_of(path: &str) -> Option<&str> {
    path.strip_prefix("config.")
}

fn broker_of(target: &Target<'_, Spec>) -> Option<u32> {
    target.key.parse().ok()
}

/// Whether the setting is never removed. Since Kafka 4.1 the controller sets this one, and refuses to remove it.
fn stays(target: &Target<'_, Spec>, path: &str) -> bool {
    target.key == CLUSTER && key_of(path) == Some(MIN_IN_SYNC_KEY)
}

fn keeps_its_value() -> String {
    format!("`{MIN_IN_SYNC_KEY}` keeps its value, since Kafka 4.1 and later do not let a cluster go without it")
}

fn removed_keys<'t>(target: &'t Target<'_, Spec>, live: &'t Live) -> impl Iterator<Item = &'t str> {
    let paths = target.applied.keys().filter(|path| live.fields.contains_key(*path) && !stays(target, path));
    paths.filter_map(|path| key_of(path))
}

/// The values come from the spec, since a change holds no secret.
fn alterations<'t>(target: &Target<'t, Spec>, changes: &'t [Change]) -> Result<Vec<Alteration<'t>>, ProviderError> {
    let alteration = |change: &'t Change| {
        let key = key_of(&change.path)?;
        Some(target.declared.get(&change.path).map(Text::reveal).transpose().map(|value| (key, value)))
    };
    Ok(changes.iter().filter_map(alteration).collect::<Result<_, _>>()?)
}

/// What is set at this very level.
pub fn own_settings(mut settings: Settings, broker: Option<u32>) -> Settings {
    settings.retain(|_, setting| setting.source == broker.map_or(Source::Cluster, |_| Source::Broker));
    settings
}

/// Nobody chose it: a reassignment set it, or it is the controller's own first value.
pub fn is_automatic(broker: Option<u32>, key: &str, value: Option<&str>) -> bool {
    is_throttle(key) || (broker, key, value) == (None, MIN_IN_SYNC_KEY, Some("1"))
}

/// A level that has only other people's settings is not this resource.
async fn read(admin: &dyn ConfigAdmin, target: &Target<'_, Spec>) -> Result<Option<Live>, ProviderError> {
    let (broker, paths) = (broker_of(target), target.paths());
    let mut live = Live::default();
    let mut exists = false;
    broker.into_iter().for_each(|id| live.set("broker", id.to_string()));
    for (key, setting) in own_settings(admin.settings(broker, target.confirming).await?, broker) {
        let path = path_of(&key);
        let is_unchosen =
            is_automatic(broker, &key, setting.value.as_deref()) || (setting.read_only && admin.is_hosted());
        if is_unchosen || stays(target, &path) {
            live.automatic.insert(path.clone());
        }
        exists |= match paths.contains(path.as_str()) {
            true if stays(target, &path) => !target.deleting && (target.recorded || !is_unchosen),
            true => true,
            false => target.exclusive && !live.automatic.contains(&path),
        };
        live.fields.insert(path, setting.value.map_or(LiveValue::Hidden, |value| LiveValue::Set(value.trim().into())));
    }
    Ok(exists.then_some(live))
}
