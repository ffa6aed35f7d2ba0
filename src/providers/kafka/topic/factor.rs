//! A change of the replication factor: what the plan says of it, and what is checked before anything is written.

use futures::future::join_all;
use indicatif::HumanBytes;

use super::Spec;
use super::live::observe;
use super::review::{MIN_IN_SYNC, inherits_minimum, minimum_after};
use crate::providers::kafka::admin::{KafkaAdmin, Mode};
use crate::providers::kafka::cluster_config::keys::raises_minimum;
use crate::providers::kafka::replicas::{Broker, Goal, Mover, Preview, Shift};
use crate::resource::{Cause, Change, Job, Live, Observation, Proposal, ProviderError, Verdict};
use crate::units::{exact_size, parse_size};
use crate::words::counted;

pub const FACTOR: &str = "replication_factor";
pub const THROTTLE: &str = "reassignment_throttle";
/// A plan names this many partitions of a topic.
const MOST_SHOWN: usize = 12;

pub fn parse_rate(text: &str) -> Result<u64, String> {
    match text.trim().parse::<i64>().map_or_else(|_| parse_size(text), |bytes| Ok(bytes.try_into().unwrap_or(0)))? {
        0..1000 => Err(format!("`{THROTTLE}` counts bytes a second and must be 1KB or more, such as 50MiB")),
        rate => Ok(rate),
    }
}

/// `None` if the factor stays.
pub fn goal(name: &str, spec: &Spec, live: &Live, changes: &[Change]) -> Option<Goal> {
    let change = changes.iter().find(|change| change.path == FACTOR)?;
    let factor = spec.replication_factor?;
    // To drop replicas copies nothing.
    let copies = change.live.as_deref().and_then(|from| from.parse::<u32>().ok()).is_none_or(|from| from < factor);
    let rate = spec.reassignment_throttle.as_deref().and_then(|text| parse_rate(text).ok()).filter(|_| copies);
    Some(Goal { topic: name.to_owned(), id: live.id.clone(), factor: factor as usize, rate })
}

pub async fn check_rights(admin: &dyn KafkaAdmin, mover: &dyn Mover, goal: &Goal) -> Result<(), ProviderError> {
    mover.check_rights(goal.rate.is_some()).await?;
    if goal.rate.is_none() {
        return Ok(());
    }
    admin.alter_configs(&goal.topic, &[], Mode::ValidateOnly).await.map_err(|error| match error.cause {
        Cause::Denied => error.advising("a throttle needs `alter_configs` on the topic"),
        _ => error,
    })
}

/// Adds the moves to the verdicts of the writes that change a factor.
pub async fn weigh(admin: &dyn KafkaAdmin, writes: &[Proposal<'_, Spec>], verdicts: &mut [Verdict]) {
    let goal_of = |write: &Proposal<'_, Spec>| goal(write.target.name, write.spec, write.live?, write.changes);
    let (places, goals): (Vec<_>, Vec<_>) =
        writes.iter().enumerate().filter_map(|(at, write)| Some((at, goal_of(write)?))).unzip();
    let Some(mover) = admin.mover().filter(|_| !goals.is_empty()) else { return };
    let checks: Vec<_> = goals.iter().map(|goal| check_rights(admin, mover, goal)).collect();
    let (previews, rights) = tokio::join!(mover.preview(&goals), join_all(checks));
    for ((at, preview), rights) in places.into_iter().zip(previews).zip(rights) {
        let besides = |more: Result<(), ProviderError>| match (&verdicts[at], more) {
            (verdict @ Verdict::Refused(_), _) | (verdict, Ok(())) => verdict.clone(),
            (_, more) => more.into(),
        };
        verdicts[at] = match preview {
            _ if let Some(why) = below_the_clusters_next_minimum(&writes[at]) => Verdict::Blocked(why),
            Ok(preview) => Verdict::Weighed {
                path: FACTOR,
                risk: risk(&preview),
                notes: notes(&preview),
                verdict: Box::new(besides(rights)),
            },
            Err(error) if error.cause == Cause::Refused => Verdict::Blocked(error.message),
            Err(error) => besides(Err(error)),
        };
    }
}

/// A `KafkaClusterConfig` of the same plan may raise or lower the minimum that the topic inherits.
fn below_the_clusters_next_minimum(write: &Proposal<'_, Spec>) -> Option<String> {
    let live = write.live.filter(|live| inherits_minimum(&write.target, live, write.changes))?;
    let factor = write.spec.replication_factor?;
    let mut falls_first = false;
    for settings in write.neighbours.iter().filter(|it| it.address.kind == "KafkaClusterConfig") {
        let Some(change) = settings.changes.iter().find(|change| change.path == MIN_IN_SYNC) else { continue };
        let Some(minimum) = change.known().and_then(|it| it.parse::<u32>().ok()) else { continue };
        if factor < minimum {
            return Some(format!(
                "a replication factor of {factor} is below the `min.insync.replicas` of {minimum} that {} sets; \
                 give the topic a lower one in `config`",
                settings.address
            ));
        }
        let is_of_the_cluster = settings.declared.is_some_and(|fields| !fields.contains_key("broker"));
        falls_first |= is_of_the_cluster && !raises_minimum(change.live.as_deref(), change.known());
    }
    below_the_minimum(factor, live, write.changes).filter(|_| !falls_first)
}

fn below_the_minimum(factor: u32, live: &Live, changes: &[Change]) -> Option<String> {
    let minimum = minimum_after(live.detail()?, changes).filter(|minimum| factor < *minimum)?;
    Some(format!(
        "a replication factor of {factor} is below the cluster's `min.insync.replicas` of {minimum}; \
         lower that in a `KafkaClusterConfig`, or give the topic its own in `config`"
    ))
}

/// The plan counted on the cluster's minimum to fall, which the brokers may take a moment to show.
pub async fn check_minimum(admin: &dyn KafkaAdmin, live: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
    let obstacle = |live: &Live| below_the_minimum(job.target.spec?.replication_factor?, live, job.changes);
    let Some(as_planned) = obstacle(live) else { return Ok(()) };
    let now = observe(admin, std::slice::from_ref(&job.target)).await?;
    let still = now.first().and_then(Observation::live).map_or(Some(as_planned), |live| obstacle(live));
    still.map_or(Ok(()), |why| Err(ProviderError::new(Cause::Busy, why)))
}

fn risk(Preview { shifts, sizes, rate, .. }: &Preview) -> String {
    let amount = |brokers: fn(&Shift) -> Vec<Broker>| {
        let counts = || shifts.iter().map(|shift| brokers(shift).len());
        let bytes = sizes.as_ref().map_or("of unknown size".to_owned(), |sizes| {
            let each = counts().zip(sizes).map(|(count, size)| size.saturating_mul(count as u64));
            format!("with {}", HumanBytes(each.fold(0, u64::saturating_add)))
        });
        Some(counts().sum()).filter(|count| *count > 0).map(|count| format!("{} {bytes}", counted(count, "replica")))
    };
    let pace = rate.map_or(format!("with no `{THROTTLE}`"), |rate| format!("at {}/s a broker", exact_size(rate)));
    let copies = amount(Shift::added).map(|amount| format!("copies {amount}, {pace}"));
    let deletes = amount(Shift::dropped).map(|amount| format!("deletes {amount}"));
    let deeds: Vec<_> = copies.into_iter().chain(deletes).collect();
    if deeds.is_empty() { "its replicas may be moved".into() } else { format!("it {}", deeds.join(", and ")) }
}

fn notes(Preview { shifts, sizes, kept_rates, waits, .. }: &Preview) -> Vec<String> {
    let list = |brokers: &[Broker]| Vec::from_iter(brokers.iter().map(Broker::to_string)).join(",");
    let line = |(at, Shift { partition, from, to }): (usize, &Shift)| {
        let size = sizes.as_ref().ok().and_then(|sizes| sizes.get(at)).map(|size| format!(" ({})", HumanBytes(*size)));
        format!("partition {partition}: brokers {} → {}{}", list(from), list(to), size.unwrap_or_default())
    };
    let mut notes: Vec<_> = shifts.iter().enumerate().take(MOST_SHOWN).map(line).collect();
    let rest = shifts.len().saturating_sub(MOST_SHOWN);
    notes.extend((rest > 0).then(|| format!("and {}", counted(rest, "more partition"))));
    notes.extend(sizes.as_ref().err().map(|error| format!("its size could not be read: {error}")));
    notes.extend(kept_rates.iter().map(|(broker, rate)| {
        let rate = rate.map(|rate| format!(" of {}/s", exact_size(rate))).unwrap_or_default();
        format!("broker {broker} has a throttle{rate} already, which stays and applies to this move")
    }));
    notes.extend(waits.then(|| "another reassignment of it is under way, and is waited for first".to_owned()));
    notes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_is_a_size_that_can_move_something() {
        assert_eq!(["50MiB", "1000"].map(parse_rate), [Ok(50 << 20), Ok(1000)]);
        assert!(["0", "50", "-5000", "fast", "99999999999999999999"].into_iter().all(|text| parse_rate(text).is_err()));
    }
}
