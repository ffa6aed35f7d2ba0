mod health;
mod review;

use std::collections::BTreeMap;

use async_trait::async_trait;
use futures::future::join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::connect_api::{AWAITS_OFFSETS, Config, ConnectApi, ConnectorInfo, RunState};
use super::connect_masks::is_mask;
use super::connect_offsets::UnfinishedReset;
use super::connect_replies::unexpected;
use crate::gate::DeletePermit;
use crate::resource::{
    Cause, Change, Created, DIGEST_PREFIX, Diff, FieldError, Fields, Form, Forms, Job, Kind, KindInfo, Live, LiveValue,
    Observation, Phase, Proposal, ProviderError, Target, Verdict, WaitPolicy,
};
use crate::secret::{Text, is_reference, note_password};
use crate::units::{minutes, seconds};
use crate::yaml::OrList;

const CLASS: &str = "connector.class";
const OFFSETS: &str = "offsets";

pub struct Connector;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The connector's settings, which are sent as you typed them, with `name` added. A list is joined with commas, and
    /// JSON can be pasted in as it is.
    config: BTreeMap<String, OrList<Text>>,
    /// Whether the connector should run. A stopped connector has no tasks. If you leave it out, a new connector
    /// starts running, and its state is not managed after that.
    state: Option<RunState>,
    /// The positions that a new connector starts from. They are used only when it is created.
    offsets: Option<Vec<Offset>>,
}

impl Spec {
    fn value(&self, key: &str) -> Option<&Text> {
        self.config.get(key).map(|OrList(value)| value)
    }

    fn offsets(&self) -> Option<Value> {
        self.offsets.as_ref().filter(|offsets| !offsets.is_empty()).map(|offsets| serde_json::json!(offsets))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Offset {
    /// What the position is in. A sink takes `kafka_topic` and `kafka_partition`, and a source has keys of its own.
    partition: Map<String, Value>,
    /// The position in that partition. A sink takes `kafka_offset`, and a source has keys of its own.
    offset: Map<String, Value>,
}

/// The live keys that a user set. An update sends those that the spec does not own back as they are.
struct UserKeys {
    values: BTreeMap<String, Option<String>>,
    /// The service can change some keys and leave the rest.
    patches: bool,
}

const FORMS: Forms = &[("config", Form::ByKey(review::form)), ("state", Form::Text), (OFFSETS, Form::Json)];

#[async_trait]
impl Kind for Connector {
    type Spec = Spec;
    type Client = dyn ConnectApi;

    const INFO: KindInfo = KindInfo {
        holds_data: true,
        restartable: true,
        immutable: &["config.connector.class"],
        resettable: &["config"],
        open_maps: &["config"],
        creation_only: &[OFFSETS],
        stand_ins: &[(&["config", CLASS], "unknown")],
        loose_fields: true,
        same_work: &[
            "config.connector.class",
            "config.topics",
            "config.topics.regex",
            "config.topic",
            "config.kafka.topic",
            "config.topic.prefix",
        ],
        outputs: &["id"],
        ..KindInfo::new("Connector", &["confluent-connect", "kafka-connect"], FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let mut errors = Vec::new();
        if matches!(name, "" | "." | "..") {
            errors.push(FieldError::new("name", format!("`{name}` cannot name a connector")));
        }
        if spec.value(CLASS).and_then(Text::plain).is_none_or(str::is_empty) {
            errors.push(FieldError::new(
                "config.connector.class",
                "a connector's config needs `connector.class`, as plain text",
            ));
        }
        if spec.value("name").is_some_and(|given| given.plain() != Some(name)) {
            errors.push(FieldError::new(
                "config.name",
                format!("this differs from the connector's name, `{name}`; leave it out"),
            ));
        }
        if spec.config.contains_key(AWAITS_OFFSETS) {
            errors.push(FieldError::new(offsets_mark(), "this key marks a create that is unfinished; leave it out"));
        }
        let masked = typed_values(spec).into_iter().filter(|(key, value)| is_mask(key, value, false));
        errors.extend(masked.map(|(key, _)| {
            FieldError::new(format!("config.{key}"), "this is a server's mask and not a value; use $(secret.NAME)")
        }));
        errors
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        let config = spec.config.iter().filter(|(key, _)| *key != "name");
        let config = config.map(|(key, OrList(value))| (format!("config.{key}"), value.clone()));
        let offsets = spec.offsets().map(|offsets| (OFFSETS.to_owned(), offsets.to_string().into()));
        config.chain(spec.state.map(|state| ("state".to_owned(), state.word().into()))).chain(offsets).collect()
    }

    async fn observe(
        &self,
        api: &Self::Client,
        targets: &[Target<'_, Spec>],
    ) -> Result<Vec<Observation>, ProviderError> {
        let connectors = api.list().await?;
        let is_new = |target: &&Target<Spec>| !target.recorded && !connectors.contains_key(target.name);
        ask_plugins(
            api,
            targets.iter().filter(is_new).filter_map(|target| Some((target.name, target.spec?))).collect(),
        )
        .await;
        let reads = targets.iter().map(|target| observe_one(api, connectors.get(target.name), target));
        Ok(join_all(reads.collect::<Vec<_>>()).await.into_iter().map(Observation::from).collect())
    }

    fn review(&self, target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
        review::update(target, live, diff);
        if reconfigures(&diff.changes) && !live.detail::<UserKeys>().is_some_and(|keys| keys.patches) {
            diff.warnings.extend(masked_keys(target, live).into_iter().map(|key| {
                format!("the secret `{key}` is not in the spec, so the update goes without it; declare it")
            }));
        }
    }

    fn review_create(&self, target: &Target<'_, Spec>, diff: &mut Diff) {
        review::create(target, diff);
    }

    async fn preflight(&self, api: &Self::Client, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        let validations: Vec<_> = proposals.iter().map(|proposal| validate(api, proposal)).collect();
        join_all(validations).await.into_iter().map(Verdict::from).collect()
    }

    async fn create(&self, api: &Self::Client, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let name = job.target.name;
        let state = spec.state.unwrap_or(RunState::Running);
        admit_state(api, spec).await?;
        api.admits(name, spec.offsets().is_some()).await?;
        let as_asked = api.create(name, &whole_config(&job.target, spec, None)?, spec.offsets(), state).await?;
        if !as_asked {
            job.host.created(Created::default()).await?;
            api.set_state(name, state).await.map_err(too_early)?;
        }
        Ok(Created::default())
    }

    async fn update(
        &self,
        api: &Self::Client,
        spec: &Spec,
        live: &Live,
        job: &Job<'_, Spec>,
    ) -> Result<(), ProviderError> {
        let name = job.target.name;
        let config = reconfigures(job.changes).then(|| whole_config(&job.target, spec, Some(live))).transpose()?;
        let new_state = spec.state.filter(|_| job.changes.iter().any(|change| change.path == "state"));
        // Until a worker has published that it is stopped, it has no state at all.
        let unstarted = live.fields.contains_key(&offsets_mark()) && matches!(&*live.health.state, "STOPPED" | "NONE");
        if let Some(offsets) = spec.offsets().filter(|_| unstarted) {
            api.start_at(name, offsets, spec.state.unwrap_or(RunState::Running)).await?;
        }
        // Either way, a connector that is or should be at rest never runs with the other config.
        if let Some(state) = new_state.filter(|state| *state != RunState::Running) {
            admit_state(api, spec).await?;
            let provisioning = live.health.state == "PROVISIONING";
            api.set_state(name, state).await.map_err(|error| if provisioning { too_early(error) } else { error })?;
        }
        match config {
            Some(config) if api.patches() && !masked_keys(&job.target, live).is_empty() => {
                let removed =
                    job.changes.iter().filter_map(|change| Some((change.path.strip_prefix("config.")?, None)));
                let set = config.into_iter().map(|(key, value)| (key, Some(value)));
                api.patch(name, &removed.chain(set).collect()).await?;
            }
            Some(config) => api.configure(name, &config).await?,
            None => {}
        }
        if new_state == Some(RunState::Running) {
            api.set_state(name, RunState::Running).await?;
        }
        Ok(())
    }

    async fn delete(
        &self,
        api: &Self::Client,
        _: &Live,
        job: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        api.delete(job.target.name, permit).await
    }

    async fn restart(&self, api: &Self::Client, target: &Target<'_, Spec>) -> Result<(), ProviderError> {
        api.restart(target.name).await
    }

    /// On Confluent Cloud, a new connector can run, fail, and heal by itself minutes later.
    fn wait_policy(&self, _: Option<&Spec>, phase: Phase) -> WaitPolicy {
        WaitPolicy {
            timeout: minutes(30),
            interval: seconds(1),
            max_interval: seconds(30),
            stable_for: if phase == Phase::Create { minutes(3) } else { seconds(30) },
            tolerate_failure_for: minutes(10),
            // A worker may show the earlier failure until its tasks have restarted.
            tolerate_lasting_failure_for: Some(minutes(1)),
            ..WaitPolicy::default()
        }
    }
}

async fn validate(api: &dyn ConnectApi, proposal: &Proposal<'_, Spec>) -> Result<(), ProviderError> {
    let Proposal { target, spec, live, changes, .. } = proposal;
    admit_state(api, spec).await?;
    match live {
        Some(_) if !reconfigures(changes) => return Ok(()),
        Some(_) => {}
        None => api.admits(target.name, spec.offsets().is_some()).await?,
    }
    let config = whole_config(target, spec, *live)?;
    let kept = live.filter(|_| api.patches()).and_then(|live| masked_keys(target, live).pop());
    api.validate(&config).await.map_err(|error| match kept {
        Some(key) => ProviderError::new(Cause::Unreachable, format!("without the masked `{key}`, it says {error}")),
        None => error,
    })
}

async fn admit_state(api: &dyn ConnectApi, spec: &Spec) -> Result<(), ProviderError> {
    if spec.state == Some(RunState::Stopped) { api.admits_stop().await } else { Ok(()) }
}

/// Whether a connector that is still starting accepts a pause is not documented.
fn too_early(error: ProviderError) -> ProviderError {
    if error.cause == Cause::Refused { error.because(Cause::Busy) } else { error }
}

fn offsets_mark() -> String {
    format!("config.{AWAITS_OFFSETS}")
}

fn reconfigures(changes: &[Change]) -> bool {
    changes.iter().any(|change| change.path.starts_with("config."))
}

/// The keys that others set, and that cannot be sent back.
fn masked_keys<'a>(target: &Target<'a, Spec>, live: &'a Live) -> Vec<&'a str> {
    unowned(target, live).filter(|(_, value)| value.is_none()).map(|(key, _)| key).collect()
}

fn unowned<'a>(target: &Target<'a, Spec>, live: &'a Live) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
    let owned = target.paths();
    let keys = live.detail::<UserKeys>().into_iter().flat_map(|keys| &keys.values);
    let is_kept = !target.exclusive;
    keys.filter(move |(key, _)| is_kept && !owned.contains(format!("config.{key}").as_str()))
        .map(|(key, value)| (key.as_str(), value.as_deref()))
}

fn whole_config<'a>(
    target: &Target<'a, Spec>,
    spec: &'a Spec,
    live: Option<&'a Live>,
) -> Result<Config<'a>, ProviderError> {
    let mut config: Config = live
        .into_iter()
        .flat_map(|live| unowned(target, live))
        .filter_map(|(key, value)| Some((key, value?)))
        .collect();
    for (key, OrList(value)) in &spec.config {
        if is_mask(key, value.reveal()?, false) {
            return Err(ProviderError::refused(format!(
                "the secret for `{key}` holds a server's mask; set it to the value"
            )));
        }
        config.insert(key, value.reveal()?);
    }
    config.insert("name", target.name);
    Ok(config)
}

async fn observe_one(
    api: &dyn ConnectApi,
    listed: Option<&ConnectorInfo>,
    target: &Target<'_, Spec>,
) -> Result<Option<Live>, ProviderError> {
    let complete = |info: &ConnectorInfo| match info.lacks {
        Some(part) => Err(unexpected(Cause::Unreachable, &format!("lacks the connector's {part}"))),
        None => Ok(to_live(api, info, target)),
    };
    // An empty list is a valid reply, so it alone must not cost a connector its record.
    if listed.is_some() || !(target.confirming || target.deleting) {
        return listed.map(complete).transpose();
    }
    match api.find(target.name).await? {
        // Only the list tells whether it is the recorded one.
        Some(_) if target.id.is_some() => {
            Err(ProviderError::new(Cause::Unreachable, "it exists, but the list of connectors leaves it out"))
        }
        found => found.as_ref().map(complete).transpose(),
    }
}

/// Learns which values of new connectors are passwords, before a plan shows them. One request serves each class.
async fn ask_plugins(api: &dyn ConnectApi, connectors: Vec<(&str, &Spec)>) {
    let mut by_class: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (name, spec) in connectors {
        let typed = by_class.entry(spec.value(CLASS).map(Text::shown)).or_default();
        typed.extend(typed_values(spec).into_iter().chain([("name", name)]));
    }
    let questions = by_class.into_values().map(|typed| async move {
        let keys = api.password_keys(&typed.iter().copied().collect()).await;
        typed.into_iter().filter(|(key, _)| keys.contains(*key)).for_each(|(key, value)| note_password(key, value));
    });
    join_all(questions.collect::<Vec<_>>()).await;
}

fn typed_values(spec: &Spec) -> Vec<(&str, &str)> {
    spec.config.iter().filter_map(|(key, OrList(value))| Some((key.as_str(), value.plain()?))).collect()
}

fn to_live(api: &dyn ConnectApi, info: &ConnectorInfo, target: &Target<Spec>) -> Live {
    let mut live = Live { id: info.id.clone(), ..Live::default() };
    // A worker returns secrets in clear, and a trace may quote one that the spec no longer holds.
    let is_managed_secret = |path: &str| {
        target.declared.get(path).is_some_and(Text::is_secret)
            || target.applied.get(path).and_then(Option::as_ref).is_some_and(|last| last.starts_with(DIGEST_PREFIX))
    };
    for (key, value) in target.spec.map(typed_values).unwrap_or_default() {
        if info.password_keys.contains(key) || info.config.get(key) == Some(&None) {
            note_password(key, value);
        }
    }
    for (key, value) in &info.config {
        let path = format!("config.{key}");
        let seen = match value {
            None => LiveValue::Hidden,
            Some(value) if info.is_secret(key, value) || (is_managed_secret(&path) && !is_reference(value)) => {
                LiveValue::Secret(Text::secret(value.clone()))
            }
            Some(value) => LiveValue::Set(value.clone()),
        };
        live.fields.insert(path, seen);
    }
    live.mark_automatic("config", |key| key == "name" || api.adds_key(key));
    live.fills_in = api.may_add_other_keys();
    live.set("state", RunState::of(&info.status.state).word());
    // Offsets move by themselves, so the declared ones are compared with those of the create.
    live.fields.extend(target.declared.contains_key(OFFSETS).then(|| (OFFSETS.to_owned(), LiveValue::Hidden)));
    live.health = health::of(info, target.spec.and_then(|spec| spec.state), !target.proven);
    live.health.lasting = !api.heals();
    if let Some(reset) =
        UnfinishedReset::among(target.outputs).filter(|_| UnfinishedReset::may_hold(&info.status.state))
    {
        let was = reset.was.word();
        live.notes
            .push(format!("an `offsets reset` is unfinished; run it again to finish it and leave the connector {was}"));
        live.outputs.extend([reset.as_output()]);
        live.left_halfway = true;
    }
    let user_keys =
        info.config.iter().filter(|(key, _)| !api.adds_key(key)).map(|(key, value)| (key.clone(), value.clone()));
    Live { detail: Some(Box::new(UserKeys { values: user_keys.collect(), patches: api.patches() })), ..live }
}
