//! Whether the registry would take the writes of a plan.

use std::collections::{HashMap, HashSet};

use futures::future::join_all;

use super::client::{Candidate, Contract, Objection, SchemaRegistry};
use super::config::preflight::{Planned, two_owners};
use super::mode::is_read_only;
use super::reading::Subject;
use super::schema::{registers, sets_level};
use super::settings::{Settings, UNCHECKED, unless_denied};
use super::spec::Spec;
use super::subject;
use crate::resource::{Live, Proposal, ProviderError, Verdict};

/// What the plan does to the other subjects.
struct Others<'a> {
    /// Those that get a version, with the latest that each has now.
    growing: HashMap<&'a str, Option<u32>>,
    going: HashSet<&'a str>,
    configs: Planned<'a>,
}

pub async fn verdicts(registry: &SchemaRegistry, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
    let growing = proposals.iter().filter(|proposal| proposal.live.is_none() || registers(proposal.changes));
    let growing = growing.map(|it| (subject::canonical(it.target.name), detail(it.live).map(|subject| subject.latest)));
    let going = proposals.iter().take(1).flat_map(|proposal| proposal.neighbours).filter(|neighbour| neighbour.goes);
    let going = going.filter_map(|neighbour| Some(detail(neighbour.live)?.name.as_str()));
    let configs = Planned::among(proposals.first().map_or(&[], |proposal| proposal.neighbours));
    let others = Others { growing: growing.collect(), going: going.collect(), configs };
    let answers = join_all(proposals.iter().map(|proposal| judge(registry, proposal, &others)).collect::<Vec<_>>());
    answers.await.into_iter().map(|answer| answer.unwrap_or_else(|error| Err(error).into())).collect()
}

fn detail(live: Option<&Live>) -> Option<&Subject> {
    live?.detail()
}

async fn judge(
    registry: &SchemaRegistry,
    proposal: &Proposal<'_, Spec>,
    others: &Others<'_>,
) -> Result<Verdict, ProviderError> {
    let Proposal { target, spec, live, changes, .. } = proposal;
    let name = subject::canonical(target.name);
    let grows = others.growing.contains_key(name);
    if !grows && !sets_level(changes) {
        return Ok(Verdict::Accepted);
    }
    if let Some(owner) = others.configs.level_owner(name).filter(|_| sets_level(changes)) {
        return Ok(two_owners(owner));
    }
    if let Some(owner) = others.configs.alias_owner(name) {
        return Ok(Verdict::Blocked(format!("{owner} makes the subject an alias; declare its target instead")));
    }
    let settings = if live.is_some() { registry.settings_in_force(name).await } else { registry.settings(name).await };
    let settings = unless_denied(settings)?;
    if let Some(redirection) = settings.redirection() {
        return Ok(Verdict::Refused(format!("{redirection}; declare that subject instead")));
    }
    let mode = registry.unusual_mode(name).await?.filter(|_| !others.configs.opens(name));
    if let Some(mode) = mode.filter(|mode| grows || is_read_only(mode)) {
        return Ok(Verdict::Refused(format!("the subject's mode is {mode}; set it to READWRITE first")));
    }
    if !grows {
        return Ok(Verdict::Accepted);
    }
    let refers_ahead = refers_ahead(registry, name, spec, others).await?;
    let verdict = match spec.content().filter(|_| target.complete && !refers_ahead) {
        None => Verdict::NotChecked("it refers to a schema that this plan registers first".into()),
        Some(content) => {
            let after = |Subject { contract: latest, .. }: &Subject| {
                let metadata = spec.contract(latest, &target.paths()).ok().and_then(|sent| sent.metadata);
                settings.contract_after(&Contract { metadata: metadata.or(latest.metadata.clone()), rules: None })
            };
            let contract = detail(*live).map(after).unwrap_or_default();
            let new_level = live.is_some() && (sets_level(changes) || others.configs.alters_checks(name));
            match registry.objection(name, &Candidate { content: &content, contract: &contract }).await? {
                Some(Objection::Invalid(reason)) => {
                    return Err(ProviderError::refused(format!("the schema is invalid: {reason}")));
                }
                _ if new_level && spec.level() == Some(UNCHECKED) => Verdict::Accepted,
                _ if new_level => {
                    Verdict::NotChecked("the registry can check it only once its new level is set".into())
                }
                Some(Objection::Incompatible(reason)) => {
                    return Err(ProviderError::refused(format!("the schema is incompatible: {reason}")));
                }
                None => Verdict::Accepted,
            }
        }
    };
    let Some(level) = settings
        .chosen_level()
        .filter(|_| live.is_none() && spec.level().is_none() && !registry.is_level_declared(name))
    else {
        return Ok(verdict);
    };
    Ok(Verdict::Caveat(match is_left_unchecked(registry, name, &settings).await? {
        true => "a deleted subject of this name has left the level `none` behind, which is removed".into(),
        false => format!(
            "the subject has the level `{}` already, which stays; declare `compatibility` to set another",
            level.to_ascii_lowercase()
        ),
    }))
}

/// A soft delete keeps the level, which would then spare a new subject of that name from every check.
pub async fn is_left_unchecked(
    registry: &SchemaRegistry,
    name: &str,
    settings: &Settings,
) -> Result<bool, ProviderError> {
    Ok(settings.level.as_deref() == Some(UNCHECKED)
        && !registry.is_level_declared(name)
        && !registry.numbers(name, true).await?.is_empty())
}

/// Whether a version that it refers to comes with this plan. One that the plan rules out is an error.
async fn refers_ahead(
    registry: &SchemaRegistry,
    name: &str,
    spec: &Spec,
    others: &Others<'_>,
) -> Result<bool, ProviderError> {
    let mut ahead = false;
    for reference in &spec.references {
        let other = subject::resolve(&reference.subject, name);
        if others.going.contains(&*other) {
            return Err(ProviderError::refused(format!("it refers to `{other}`, which this plan deletes")));
        }
        let latest = others.growing.get(&*other).filter(|_| other != name);
        let Some(wanted) = reference.version().filter(|wanted| latest.is_some_and(|latest| Some(*wanted) > *latest))
        else {
            continue;
        };
        ahead = true;
        // Deleted versions keep their numbers.
        let next = registry
            .numbers(&other, true)
            .await
            .ok()
            .map(|taken| taken.last().map_or(1, |last| last.saturating_add(1)));
        if let Some(next) = next.filter(|next| *next != wanted) {
            return Err(ProviderError::refused(format!(
                "it refers to version {wanted} of `{other}`, whose new version will be {next}; \
                 write `version: $(Schema/NAME.version)` to follow it"
            )));
        }
    }
    Ok(ahead)
}
