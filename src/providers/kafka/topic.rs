mod factor;
mod health;
mod live;
mod review;
mod verdicts;

use std::collections::{BTreeMap, BTreeSet};

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use self::factor::{FACTOR, THROTTLE};
use self::live::Facts;
pub use self::live::has_uneven_replicas;
use super::admin::{KafkaAdmin, Mode, NewTopic, Usage};
use super::topic_config::{CLEANUP_POLICY, canonical, form};
use super::{check_name, topic_keys};
use crate::gate::DeletePermit;
use crate::providers::kafka::replicas::REPLICAS_QUEUE;
use crate::resource::{
    Cascade, Change, Created, Diff, FieldError, Fields, Form, Forms, Job, Kind, KindInfo, Live, Observation, Phase,
    Progress, Proposal, ProviderError, Target, Turn, Verdict, WaitPolicy,
};
use crate::secret::Text;
use crate::units::seconds;
use crate::yaml::OrList;

pub struct KafkaTopic;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The number of partitions. It grows in place, but lowering it needs `--replace` and `--allow-data-loss`. An
    /// `external` topic may leave it out.
    partitions: u32,
    /// The number of replicas of each partition. It changes in place over a `kafka` connection, and elsewhere a change
    /// is blocked. Leave it out on Confluent Cloud, where it is always 3.
    replication_factor: Option<u32>,
    /// How many bytes a second, such as `50MiB`, each broker may copy while the replication factor is being raised.
    #[schemars(extend("type" = ["string", "integer", "null"]))]
    reassignment_throttle: Option<String>,
    /// The topic's settings. Keys that end in `.ms` take durations (`ms`, `s`, `m`, `h`, `d`), and keys that end in
    /// `.bytes` take sizes (`KB` to `TB`, `KiB` to `TiB`). Plain numbers work too, and a list is joined with commas.
    #[serde(default)]
    config: BTreeMap<String, OrList<String>>,
}

const FORMS: Forms =
    &[("partitions", Form::Integer), ("replication_factor", Form::Integer), ("config", Form::ByKey(form))];

#[async_trait]
impl Kind for KafkaTopic {
    type Spec = Spec;
    type Client = dyn KafkaAdmin;

    const INFO: KindInfo = KindInfo {
        holds_data: true,
        remade_if_gone: true,
        resettable: &["config"],
        open_maps: &["config"],
        set_by_create: &["partitions", FACTOR],
        steering: &[(FACTOR, THROTTLE)],
        shares_turns: true,
        outputs: &["id"],
        stand_ins: &[(&["partitions"], "1")],
        ..KindInfo::new("KafkaTopic", &["kafka-rest", "kafka"], FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let mut errors = Vec::from_iter(check_name("name", "topic", name));
        for (field, count, most) in [
            ("partitions", Some(spec.partitions), i32::MAX as u32),
            ("replication_factor", spec.replication_factor, 32_767),
        ] {
            if count.is_some_and(|count| !(1..=most).contains(&count)) {
                errors.push(FieldError::new(field, format!("`{field}` must be between 1 and {most}")));
            }
        }
        let rate = spec.reassignment_throttle.as_deref().map(factor::parse_rate);
        errors.extend(rate.and_then(Result::err).map(|message| FieldError::new(THROTTLE, message)));
        errors.extend(spec.config.iter().filter_map(|(key, OrList(value))| {
            Some(FieldError::new(format!("config.{key}"), canonical(key, value).err()?))
        }));
        errors
    }

    fn cautions(&self, _: &str, spec: &Spec) -> Vec<FieldError> {
        let value = |key: &str| canonical(key, &spec.config.get(key)?.0).ok();
        let doubts = spec.config.keys().filter_map(|key| Some((key.as_str(), topic_keys::doubt(key, &value(key)?)?)));
        let [least, most] =
            ["min.compaction.lag.ms", "max.compaction.lag.ms"].map(|key| value(key)?.parse::<i64>().ok());
        let crossed = least.zip(most).filter(|(least, most)| least > most);
        let crossed =
            crossed.map(|_| ("min.compaction.lag.ms", "Kafka refuses this above `max.compaction.lag.ms`".into()));
        doubts.chain(crossed).map(|(key, message)| FieldError::new(format!("config.{key}"), message)).collect()
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        let counts = [("partitions", Some(spec.partitions)), ("replication_factor", spec.replication_factor)];
        let counts = counts.into_iter().filter_map(|(path, count)| Some((path.to_owned(), count?.to_string())));
        let configs =
            spec.config.iter().map(|(key, OrList(value))| (format!("config.{key}"), canonical_or_same(key, value)));
        counts.chain(configs).map(|(path, value)| (path, Text::Plain(value))).collect()
    }

    async fn observe(
        &self,
        admin: &Self::Client,
        targets: &[Target<'_, Spec>],
    ) -> Result<Vec<Observation>, ProviderError> {
        live::observe(admin, targets).await
    }

    fn review(&self, target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
        review::update(target, live, live.detail().unwrap_or(&Facts::default()), diff);
    }

    fn review_create(&self, target: &Target<'_, Spec>, diff: &mut Diff) {
        review::create(target, diff);
    }

    fn turns(&self, _: &Target<'_, Spec>, live: Option<&Live>, changes: &[Change]) -> Vec<Turn> {
        let moves = live.is_some() && changes.iter().any(|change| change.path == FACTOR);
        Vec::from_iter(moves.then(|| Turn { queue: REPLICAS_QUEUE.into(), rank: 0 }))
    }

    async fn preflight(&self, admin: &Self::Client, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        let mut verdicts = verdicts::of(admin, proposals).await;
        factor::weigh(admin, proposals, &mut verdicts).await;
        verdicts
    }

    async fn create(&self, admin: &Self::Client, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let id = admin.create_topic(&new_topic(&job.target, spec), Mode::Write).await?;
        Ok(Created { id, ..Created::default() })
    }

    async fn update(
        &self,
        admin: &Self::Client,
        spec: &Spec,
        live: &Live,
        job: &Job<'_, Spec>,
    ) -> Result<(), ProviderError> {
        let mut changes = job.changes.to_vec();
        if let Some((mover, goal)) = admin.mover().zip(factor::goal(job.target.name, spec, live, job.changes)) {
            factor::check_rights(admin, mover, &goal).await?;
            factor::check_minimum(admin, live, job).await?;
            // A shorter retention leaves less to copy, but a higher minimum would stop producers until the move ends.
            let first: Vec<_> = changes.extract_if(.., |change| !review::raises_minimum(change, live)).collect();
            configure(admin, job.target.name, &first).await?;
            mover.carry_out(goal, job.host).await?;
        }
        configure(admin, job.target.name, &changes).await?;
        // New partitions come last, and so are made with the new factor.
        if job.changes.iter().any(|change| change.path == "partitions") {
            admin.grow_partitions(job.target.name, spec.partitions).await?;
        }
        Ok(())
    }

    async fn delete(
        &self,
        admin: &Self::Client,
        live: &Live,
        job: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        admin.delete_topic(job.target.name, live.id.as_deref(), permit).await
    }

    async fn progress(&self, admin: &Self::Client, checkpoint: &serde_json::Value) -> Result<Progress, ProviderError> {
        let lost = "an earlier run began to move its replicas, and only a `kafka` connection can finish that";
        admin.mover().ok_or_else(|| ProviderError::refused(lost))?.progress(checkpoint).await
    }

    async fn cascade(
        &self,
        admin: &Self::Client,
        target: &Target<'_, Spec>,
        _: &Live,
    ) -> Result<Cascade, ProviderError> {
        let usage = admin.usage(target.name).await?;
        Ok(usage.map_or_else(Cascade::default, |usage| {
            let hazards = hazards(&usage);
            Cascade { unused: hazards.is_empty(), hazards, notes: usage_notes(usage), ..Cascade::default() }
        }))
    }

    /// A partition is without a leader for a moment when it is new, and during an election.
    fn wait_policy(&self, _: Option<&Spec>, _: Phase) -> WaitPolicy {
        WaitPolicy { tolerate_failure_for: seconds(60), ..WaitPolicy::default() }
    }
}

/// What could not be read counts as the worst, so that no later reading of it is news.
fn hazards(Usage { records, groups, committed }: &Usage) -> BTreeSet<String> {
    let holds = (!matches!(records, Ok(0))).then_some("it may hold records");
    let consumed = (!groups.as_ref().is_ok_and(BTreeSet::is_empty)).then_some("a consumer group may be active on it");
    // An active group may commit at any moment, which is then no news.
    let may_return = consumed.is_some() || !committed.as_ref().is_ok_and(BTreeSet::is_empty);
    let remembered = may_return.then_some("a consumer group may have offsets on it");
    holds.into_iter().chain(consumed).chain(remembered).map(String::from).collect()
}

/// What could not be read is said, and does not stand in the way: a broken topic must be deletable.
fn usage_notes(Usage { records, groups, committed }: Usage) -> Vec<String> {
    let records = match records {
        Ok(0) => "it holds no records".to_owned(),
        Ok(1) => "it holds 1 record".to_owned(),
        Ok(count) => format!("it holds {count} records"),
        Err(error) => format!("its records could not be counted: {error}"),
    };
    let idle = match (committed, &groups) {
        (Ok(committed), active) => {
            let is_idle = |group: &String| !active.as_ref().is_ok_and(|active| active.contains(group));
            let idle: Vec<_> = committed.into_iter().filter(is_idle).collect();
            let only = if active.is_ok() { "only " } else { "" };
            (!idle.is_empty()).then(|| format!("consumer groups that {only}have offsets on it: {}", idle.join(", ")))
        }
        (Err(error), Ok(_)) => Some(format!("the offsets that groups have on it could not be read: {error}")),
        (Err(_), Err(_)) => None,
    };
    let groups = match groups.map(Vec::from_iter) {
        Ok(groups) if groups.is_empty() => "no consumer group is seen to be active on it".to_owned(),
        Ok(groups) => format!("consumer groups active on it: {}", groups.join(", ")),
        Err(error) => format!("its consumer groups could not be read: {error}"),
    };
    [records, groups].into_iter().chain(idle).collect()
}

fn config_key(path: &str) -> Option<&str> {
    path.strip_prefix("config.")
}

fn canonical_or_same(key: &str, value: &str) -> String {
    canonical(key, value).unwrap_or_else(|_| value.to_owned())
}

fn new_topic<'a>(target: &Target<'a, Spec>, spec: &Spec) -> NewTopic<'a> {
    NewTopic {
        name: target.name,
        partitions: spec.partitions,
        replication_factor: spec.replication_factor,
        configs: target.declared.iter().filter_map(|(path, value)| Some((config_key(path)?, value.plain()?))).collect(),
    }
}

async fn configure(admin: &dyn KafkaAdmin, topic: &str, changes: &[Change]) -> Result<(), ProviderError> {
    for step in config_steps(changes) {
        admin.alter_configs(topic, &step, Mode::Write).await?;
    }
    Ok(())
}

/// The requests that make the config changes. Confluent Cloud goes from `delete` to both policies only by way of `compact`.
fn config_steps(changes: &[Change]) -> Vec<Vec<(&str, Option<&str>)>> {
    let mut first = Vec::new();
    let mut second = Vec::new();
    for Change { path, live, desired, .. } in changes {
        match (config_key(path), live.as_deref(), desired.as_deref()) {
            (Some(CLEANUP_POLICY), Some("delete"), both @ Some("compact,delete")) => {
                first.push((CLEANUP_POLICY, Some("compact")));
                second.push((CLEANUP_POLICY, both));
            }
            (Some(key), _, value) => first.push((key, value)),
            (None, ..) => {}
        }
    }
    [first, second].into_iter().filter(|step| !step.is_empty()).collect()
}
