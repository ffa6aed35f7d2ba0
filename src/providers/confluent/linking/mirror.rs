//! The kind `MirrorTopic`: a read-only copy of a topic, until it is promoted or failed over.

use std::collections::HashMap;

use async_trait::async_trait;
use futures::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;

use super::api::{MirrorRow, STOPPED};
use super::link::ClusterLink;
use super::link_spec::PREFIX;
use crate::gate::DeletePermit;
use crate::providers::confluent::kafka_rest::KafkaRest;
use crate::providers::kafka::admin::{KafkaAdmin, Mode, TopicQuery};
use crate::providers::kafka::check_name;
use crate::resource::{
    Change, Created, Diff, Effect, FieldError, Fields, Form, Forms, Health, Job, Kind, KindInfo, Level, Live,
    Observation, Parent, Phase, Proposal, ProviderError, Target, Verdict, WaitPolicy,
};

pub const LINK: &str = "link";
pub const SOURCE_TOPIC: &str = "source_topic";
pub const STATE: &str = "state";
const STOPPING: &str = "PENDING_STOPPED";

pub struct MirrorTopic;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The name of a `ClusterLink` in the specs, or of a link that is managed elsewhere.
    link: String,
    /// The topic to copy. The default is the mirror's own name. The two names may differ only by the link's
    /// `cluster.link.prefix`, which the plan checks if the link is in the specs.
    source_topic: Option<String>,
    /// The state that the mirror should be in. `promoted` and `failed_over` cannot be undone. If you leave it out, the
    /// state is not managed.
    state: Option<State>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "MirrorState")]
enum State {
    Active,
    Paused,
    Promoted,
    FailedOver,
}

impl State {
    const fn word(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Paused => "paused",
            Self::Promoted => "promoted",
            Self::FailedOver => "failed_over",
        }
    }

    fn verb(self) -> &'static str {
        match self {
            Self::Active => "resume",
            Self::Paused => "pause",
            Self::Promoted => "promote",
            Self::FailedOver => "failover",
        }
    }

    fn is_final(self) -> bool {
        matches!(self, Self::Promoted | Self::FailedOver)
    }
}

/// How many records the mirror was behind its source when they last spoke.
struct Behind(i64);

impl Spec {
    fn source_topic<'a>(&'a self, name: &'a str) -> &'a str {
        self.source_topic.as_deref().unwrap_or(name)
    }

    /// Stopping a mirror that was only just made would leave an empty topic that passes for a copy.
    fn may_be_created(&self) -> Result<(), ProviderError> {
        self.state.filter(|state| state.is_final()).map_or(Ok(()), |state| {
            let word = state.word();
            Err(ProviderError::refused(format!(
                "a new mirror cannot be `{word}`; apply it as `active` and let it catch up first"
            )))
        })
    }
}

const FORMS: Forms = &[("link", Form::Text), ("source_topic", Form::Text), ("state", Form::Text)];

#[async_trait]
impl Kind for MirrorTopic {
    type Spec = Spec;
    type Client = KafkaRest;

    const INFO: KindInfo = KindInfo {
        family: "KafkaTopic",
        holds_data: true,
        immutable: &[LINK, SOURCE_TOPIC],
        parents: &[Parent { path: LINK, kind: "ClusterLink", output: "name" }],
        outputs: &[LINK],
        urgent: &[(STATE, State::FailedOver.word())],
        ..KindInfo::new("MirrorTopic", &["kafka-rest"], FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let names = [("name", Some(name)), (LINK, Some(&spec.link)), (SOURCE_TOPIC, spec.source_topic.as_deref())];
        names
            .into_iter()
            .filter_map(|(path, name)| check_name(path, if path == LINK { "link" } else { "topic" }, name?))
            .collect()
    }

    fn fields(&self, name: &str, spec: &Spec) -> Fields {
        let fields = [(LINK, spec.link.as_str()), (SOURCE_TOPIC, spec.source_topic(name))];
        let state = spec.state.map(|state| (STATE, state.word()));
        fields.into_iter().chain(state).map(|(path, value)| (path.to_owned(), value.into())).collect()
    }

    async fn observe(&self, rest: &KafkaRest, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        let rows = rest.mirrors().await?;
        let mirrors: HashMap<_, _> = rows.iter().map(|row| (row.mirror_topic_name.as_str(), row)).collect();
        // A stopped mirror leaves the list with its link, and lives on as a topic.
        let unlisted = targets.iter().filter(|target| !mirrors.contains_key(target.name));
        let mut topics = rest.describe_topics(&unlisted.map(TopicQuery::of).collect::<Vec<_>>()).await?.into_iter();
        let reads = targets.iter().map(|target| {
            let row = mirrors.get(target.name);
            let topic = row.is_none().then(|| topics.next()).flatten();
            async move {
                match (row, topic.unwrap_or(Ok(None))?) {
                    (Some(row), _) => Ok(Some(mirror(row, target.spec.and_then(|spec| spec.state)))),
                    (None, Some(_)) => unlisted_topic(rest, target).await.map(Some),
                    (None, None) => Ok(None),
                }
            }
        });
        Ok(join_all(reads.collect::<Vec<_>>()).await.into_iter().map(Observation::from).collect())
    }

    fn review(&self, target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
        let wanted = target.spec.and_then(|spec| spec.state);
        let stopping = live.health.state == STOPPING && wanted != Some(State::FailedOver);
        if live.health.state == STOPPED || stopping {
            // It may hold the only copy of what has been written since, so nothing may call for a replace.
            diff.changes.clear();
            if !wanted.is_some_and(State::is_final) {
                let advice = "it is never mirrored again, so declare it as a KafkaTopic";
                diff.warnings
                    .push(format!("it has been promoted or failed over, and is now a writable topic; {advice}"));
            }
            return;
        }
        let behind = live.detail::<Behind>().map_or(0, |behind| behind.0);
        for Change { path, effect, live: current, .. } in &mut diff.changes {
            *effect = match (path.as_str(), wanted) {
                (LINK | SOURCE_TOPIC, _) if current.is_none() => {
                    Effect::Replace("a topic of this name exists, and cannot become a mirror".into())
                }
                (STATE, Some(State::Promoted)) => Effect::Risk(
                    "one-way: it catches up with its source, stops mirroring for good and becomes writable".into(),
                ),
                (STATE, Some(State::FailedOver)) => Effect::Risk(format!(
                    "one-way: it stops mirroring for good and becomes writable, without the records that it has not \
                     copied ({behind} when last measured)"
                )),
                _ => continue,
            };
        }
    }

    /// A failover is not asked about, so that no answer can stand in its way.
    async fn preflight(&self, rest: &KafkaRest, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        let answers = proposals.iter().map(|proposal @ Proposal { target, spec, live, .. }| async move {
            match (live, spec.state) {
                (None, _) => spec.may_be_created().and_then(|()| is_named_after_its_source(proposal)),
                (Some(_), Some(State::Promoted)) => rest
                    .shift_mirror(&spec.link, target.name, State::Promoted.verb(), Mode::ValidateOnly)
                    .await
                    .map_err(|error| error.advising("if the source is down, use `state: failed_over`")),
                _ => Ok(()),
            }
        });
        join_all(answers.collect::<Vec<_>>()).await.into_iter().map(Verdict::from).collect()
    }

    async fn create(&self, rest: &KafkaRest, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let name = job.target.name;
        spec.may_be_created()?;
        rest.create_mirror(&spec.link, spec.source_topic(name), name).await?;
        if spec.state == Some(State::Paused) {
            job.host.created(Created::default()).await?;
            rest.shift_mirror(&spec.link, name, State::Paused.verb(), Mode::Write).await?;
        }
        Ok(Created::default())
    }

    async fn update(&self, rest: &KafkaRest, spec: &Spec, _: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
        let Some(state) = spec.state else { return Ok(()) };
        rest.shift_mirror(&spec.link, job.target.name, state.verb(), Mode::Write).await
    }

    async fn delete(
        &self,
        rest: &KafkaRest,
        _: &Live,
        job: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        rest.delete_topic(job.target.name, None, permit).await
    }

    fn wait_policy(&self, _: Option<&Spec>, _: Phase) -> WaitPolicy {
        super::wait_policy()
    }
}

/// Judged only where the plan knows the link, and so its prefix.
fn is_named_after_its_source(
    Proposal { target, spec, neighbours, .. }: &Proposal<'_, Spec>,
) -> Result<(), ProviderError> {
    let link = neighbours.iter().find(|it| it.address.kind == ClusterLink::INFO.name && it.address.name == spec.link);
    let prefix = link.and_then(|link| match link.written.and_then(|fields| fields.get(PREFIX)) {
        Some(declared) => declared.plain(),
        None if link.live.is_none() => link.written.map(|_| ""),
        // A replace would drop a prefix that is not declared, and an update would keep it.
        None => Some(link.live?.value(PREFIX).unwrap_or_default()).filter(|it| it.is_empty() || link.written.is_none()),
    });
    let source = spec.source_topic(target.name);
    match prefix.map(|prefix| format!("{prefix}{source}")).filter(|name| name != target.name) {
        Some(name) => Err(ProviderError::refused(format!(
            "a mirror's name is its link's `cluster.link.prefix` and then its source's name, so that of `{source}` must be `{name}`"
        ))),
        None => Ok(()),
    }
}

fn mirror(row: &MirrorRow, wanted: Option<State>) -> Live {
    let status = row.mirror_status.as_str();
    let (state, level) = match status {
        "ACTIVE" => (State::Active, Level::Ready),
        "PAUSED" => (State::Paused, Level::Ready),
        // The link's pause hides the mirror's own state.
        "LINK_PAUSED" => (wanted.filter(|state| !state.is_final()).unwrap_or(State::Active), Level::Ready),
        // A read cannot tell which of the two stopped it.
        STOPPED => (wanted.filter(|state| state.is_final()).unwrap_or(State::Promoted), Level::Ready),
        STOPPING => (State::Promoted, Level::Pending),
        "FAILED" | "LINK_FAILED" | "SOURCE_UNAVAILABLE" => (State::Active, Level::Failed),
        _ => (State::Active, Level::Pending),
    };
    let error = row.mirror_topic_error.as_deref().filter(|error| !matches!(*error, "NO_ERROR" | "NOT_SET"));
    let behind = row.mirror_lags.iter().fold(0, |sum: i64, partition| sum.saturating_add(partition.lag.max(0)));
    let mut live = Live {
        health: Health::new(level, status).saying(error.unwrap_or_default()),
        outputs: [(LINK.to_owned(), row.link_name.clone())].into(),
        detail: Some(Box::new(Behind(behind))),
        ..Live::default()
    };
    live.set(LINK, &row.link_name);
    live.set(SOURCE_TOPIC, &row.source_topic_name);
    live.set(STATE, state.word());
    live
}

/// One list that lacks a mirror does not prove that it is gone, or that it needs no failover, so it is asked for by name.
async fn unlisted_topic(rest: &KafkaRest, target: &Target<'_, Spec>) -> Result<Live, ProviderError> {
    let applied = |path: &str| target.applied.get(path)?.as_deref();
    let wanted = target.spec.and_then(|spec| spec.state);
    let is_to_stop =
        wanted.is_some_and(|state| state.is_final() && !(target.proven && applied(STATE) == Some(state.word())));
    let link = target.outputs.get(LINK).or(target.spec.map(|spec| &spec.link)).map(String::as_str).or(applied(LINK));
    let row = match link.filter(|_| target.confirming || target.deleting || is_to_stop) {
        Some(link) => rest.mirror(link, target.name).await?,
        None => None,
    };
    Ok(row.map_or_else(|| ordinary_topic(target), |row| mirror(&row, wanted)))
}

/// What to make of a topic of the target's name that no link lists.
fn ordinary_topic(target: &Target<'_, Spec>) -> Live {
    // Only a sighting as a mirror records this output.
    let seen_on = target.outputs.get(LINK);
    let declared_on = target.spec.filter(|spec| spec.state.is_some_and(State::is_final)).map(|spec| &spec.link);
    if let Some(link) = seen_on.or(declared_on) {
        let outputs = [(LINK.to_owned(), link.clone())].into();
        return Live { health: Health::new(Level::Ready, STOPPED), outputs, ..Live::default() };
    }
    // The topic of a mirror that is being made may show before the mirror does, or be someone else's.
    let being_made = target.applied.get(LINK).is_some_and(Option::is_some);
    Live { is_another: being_made, ..Live::default() }
}
