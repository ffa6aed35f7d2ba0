//! Gives each topic a verdict of its own, without a request for each of thousands.
//!
//! Topics that get the same write are alike, yet a server may refuse one of them for its name or for the settings
//! that it has. A small group is asked about in full. Of a large one a sample is asked about, and more if that fails.

use std::collections::{BTreeMap, HashMap, HashSet};

use futures::future::join_all;

use super::review::{MIN_IN_SYNC, danger, ignored};
use super::{Spec, config_steps, new_topic};
use crate::providers::kafka::admin::{Foresight, KafkaAdmin, Mode, NewTopic};
use crate::resource::{Cause, LiveValue, Proposal, ProviderError, Verdict};

/// The largest group that is asked about in full, and the largest sample.
const FEW: usize = 10;
/// The same where validations share a request. They still cost the controller time, and count against its quota.
const FEW_IN_ONE_REQUEST: usize = 200;
/// How many more are asked about, one request each, once one has failed.
const SECOND_SAMPLE: usize = 20;

type Write<'a> = Proposal<'a, Spec>;
/// By the position of the proposal.
type Verdicts = BTreeMap<usize, Verdict>;

pub async fn of(admin: &dyn KafkaAdmin, writes: &[Write<'_>]) -> Vec<Verdict> {
    let mut groups: HashMap<_, Vec<usize>> = HashMap::new();
    for (at, write) in writes.iter().enumerate() {
        groups.entry((write.live.is_none(), content(write))).or_default().push(at);
    }
    let few = if admin.batches_validations() { FEW_IN_ONE_REQUEST } else { FEW };
    let sampled = groups.iter().filter(|((creates, _), group)| *creates && group.len() > few);
    let mut verdicts = collisions(admin, writes, sampled.flat_map(|(_, group)| group).copied().collect()).await;
    groups.values_mut().for_each(|group| group.retain(|at| !verdicts.contains_key(at)));
    let asking: Vec<_> = groups.values().map(|group| of_group(admin, writes, group, few)).collect();
    verdicts.extend(join_all(asking).await.into_iter().flatten());
    refuse_twins(writes, &mut verdicts);
    let foresight = admin.foresight();
    let qualified = |(at, verdict)| match verdict {
        Verdict::Accepted => caveat(&writes[at], &foresight).map_or(Verdict::Accepted, Verdict::Caveat),
        verdict => verdict,
    };
    verdicts.into_iter().map(qualified).collect()
}

/// What the validations have shown of how the cluster would make a new topic.
fn caveat(write: &Write<'_>, foresight: &Foresight) -> Option<String> {
    let Write { spec, target, live: None, .. } = write else { return None };
    let unlisted = spec.config.keys().filter(|key| foresight.unlisted.contains(*key)).map(|key| ignored(key));
    let in_sync = target.declared.get(MIN_IN_SYNC).filter(|_| spec.replication_factor.is_none());
    let too_few = in_sync.and_then(|count| danger(MIN_IN_SYNC, count.plain()?, foresight.replication_factor));
    Some(unlisted.chain(too_few).collect::<Vec<_>>().join("; ")).filter(|caveats| !caveats.is_empty())
}

fn growth<'a>(write: &Write<'a>) -> Option<(&'a str, Option<&'a str>)> {
    write.changes.iter().find(|change| change.path == "partitions").map(|change| ("partitions", change.known()))
}

fn content<'a>(write: &Write<'a>) -> Vec<(&'a str, Option<&'a str>)> {
    match write.live {
        None => write.target.declared.iter().map(|(path, value)| (path.as_str(), value.plain())).collect(),
        Some(_) => config_steps(write.changes).into_iter().take(1).flatten().chain(growth(write)).collect(),
    }
}

/// Kafka's metrics spell a dot as an underscore, so it refuses a second name of one spelling.
fn spelling(name: &str) -> String {
    name.replace('.', "_")
}

/// The verdicts of those among `new` that are spelt like a topic on the cluster, which a sample would miss.
async fn collisions(admin: &dyn KafkaAdmin, writes: &[Write<'_>], mut new: Vec<usize>) -> Verdicts {
    new.retain(|at| writes[*at].target.name.contains(['.', '_']));
    if new.is_empty() {
        return Verdicts::new();
    }
    let taken: HashMap<_, _> = match admin.list_topics().await {
        Ok(names) => names.into_iter().map(|name| (spelling(&name), name)).collect(),
        Err(error) => return new.into_iter().map(|at| (at, Verdict::NotChecked(error.message.clone()))).collect(),
    };
    new.retain(|at| taken.get(&spelling(writes[*at].target.name)).is_some_and(|it| it != writes[*at].target.name));
    ask(admin, writes, new).await
}

/// A validation knows nothing of the other topics that the plan creates.
fn refuse_twins(writes: &[Write<'_>], verdicts: &mut Verdicts) {
    let mut first_of = HashMap::new();
    for (at, verdict) in verdicts {
        let Write { target, live, .. } = &writes[*at];
        if live.is_none() && !matches!(verdict, Verdict::Refused(_)) {
            let first = *first_of.entry(spelling(target.name)).or_insert(target.name);
            if first != target.name {
                *verdict =
                    Verdict::Refused(format!("its name collides with the new topic {first}, as `.` counts as `_`"));
            }
        }
    }
}

async fn of_group(admin: &dyn KafkaAdmin, writes: &[Write<'_>], group: &[usize], few: usize) -> Verdicts {
    let mut verdicts = ask(admin, writes, sample(writes, group, few)).await;
    let unasked = |verdicts: &Verdicts| Vec::from_iter(group.iter().copied().filter(|at| !verdicts.contains_key(at)));
    let all_are = |verdicts: &Verdicts, test: fn(&Verdict) -> bool| verdicts.values().all(test);
    let accepted = all_are(&verdicts, |it| matches!(it, Verdict::Accepted));
    if !accepted && !all_are(&verdicts, |it| matches!(it, Verdict::NotChecked(_))) {
        let rest = unasked(&verdicts);
        let step = if admin.batches_validations() { 1 } else { rest.len().div_ceil(SECOND_SAMPLE).max(1) };
        verdicts.extend(ask(admin, writes, rest.into_iter().step_by(step).collect()).await);
    }
    let like = match verdicts.iter().next() {
        Some((at, Verdict::Refused(reason))) if all_are(&verdicts, |it| matches!(it, Verdict::Refused(_))) => {
            let name = writes[*at].target.name;
            Verdict::Refused(format!("it refuses every like topic that it was asked about, such as {name}: {reason}"))
        }
        Some((_, same)) if accepted || all_are(&verdicts, |it| matches!(it, Verdict::NotChecked(_))) => same.clone(),
        _ => Verdict::NotChecked("its answer differs among like topics, which are too many to ask about each".into()),
    };
    let rest = unasked(&verdicts);
    verdicts.extend(rest.into_iter().map(|at| (at, like.clone())));
    verdicts
}

/// The last, and the first of each sort. Rights and naming policies go by a name's first word, and some settings
/// are checked against those that the topic has.
fn sample(writes: &[Write<'_>], group: &[usize], few: usize) -> Vec<usize> {
    let Some((last, rest)) = group.split_last().filter(|_| group.len() > few) else { return group.to_vec() };
    let mut sorts = HashSet::new();
    let is_new_sort = |at: &&usize| {
        let Write { target, live, .. } = &writes[**at];
        let word = target.name.split(|letter: char| !letter.is_ascii_alphabetic()).next();
        let overrides = live.iter().flat_map(|live| &live.fields).filter_map(|(path, value)| match value {
            LiveValue::Set(value) => Some((path, value)),
            _ => None,
        });
        sorts.insert((word, overrides.collect::<Vec<_>>()))
    };
    rest.iter().filter(is_new_sort).take(few - 1).chain([last]).copied().collect()
}

async fn ask(admin: &dyn KafkaAdmin, writes: &[Write<'_>], which: Vec<usize>) -> Verdicts {
    let answers = join_all(which.iter().map(|at| validate(admin, &writes[*at])).collect::<Vec<_>>()).await;
    which.into_iter().zip(answers).collect()
}

async fn validate(admin: &dyn KafkaAdmin, write: &Write<'_>) -> Verdict {
    let answer = match (write.live, config_steps(write.changes).first()) {
        (None, _) => validate_create(admin, new_topic(&write.target, write.spec)).await,
        (Some(_), Some(step)) => admin.alter_configs(write.target.name, step, Mode::ValidateOnly).await,
        (Some(_), None) => Ok(()),
    };
    match answer {
        Ok(()) if write.live.is_some() && growth(write).is_some() => {
            admin.validate_growth(write.target.name, write.spec.partitions).await.into()
        }
        answer => answer.into(),
    }
}

async fn validate_create(admin: &dyn KafkaAdmin, topic: NewTopic<'_>) -> Result<(), ProviderError> {
    match admin.create_topic(&topic, Mode::ValidateOnly).await {
        // A replace must not delete a topic and then have its successor refused, but the name is taken until then.
        Err(error) if error.cause == Cause::Exists => {
            let name = format!("{:.230}.reconcile-check", topic.name);
            admin.create_topic(&NewTopic { name: &name, ..topic }, Mode::ValidateOnly).await
        }
        answer => answer,
    }
    .map(drop)
}
