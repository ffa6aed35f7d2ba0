//! Reading subjects, and what the registry makes of their declared schemas.

use std::collections::BTreeMap;

use futures::future::{OptionFuture, join_all};

use super::client::{Candidate, Content, Contract, SchemaRegistry, Version, unless_unserved};
use super::contract::{METADATA, RULESET};
use super::hard_delete;
use super::settings::unless_denied;
use super::spec::{COMPATIBILITY, Spec};
use super::subject;
use crate::resource::{Live, LiveValue, Observation, ProviderError, Target};

/// Up to this many subjects are read by name, without listing the registry.
const FEW: usize = 10;

pub const VERSION: &str = "version";

/// The detail of a subject that exists.
pub struct Subject {
    pub name: String,
    pub latest: u32,
    pub contract: Contract,
    /// `None` without a complete spec.
    pub standing: Option<Standing>,
    /// The earlier version that the declared schema, metadata and rules are those of.
    pub twin: Option<u32>,
    /// Known where the level was read.
    pub has_other_settings: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Latest,
    Superseded { version: u32 },
    Unregistered,
}

pub async fn observe(
    registry: &SchemaRegistry,
    targets: &[Target<'_, Spec>],
) -> Result<Vec<Observation>, ProviderError> {
    let all_contexts = targets.iter().any(|target| subject::is_qualified(subject::canonical(target.name)));
    let listed = match targets.len() > FEW {
        true => unless_unserved(registry.all_latest(all_contexts).await)?,
        false => BTreeMap::new(),
    };
    let reads = targets.iter().map(|target| read(registry, target, &listed));
    Ok(join_all(reads.collect::<Vec<_>>()).await.into_iter().map(Observation::from).collect())
}

async fn read(
    registry: &SchemaRegistry,
    target: &Target<'_, Spec>,
    listed: &BTreeMap<String, Version>,
) -> Result<Option<Live>, ProviderError> {
    let name = subject::canonical(target.name);
    // The list leaves out aliases, and what the caller may not see.
    let latest = async {
        match listed.get(name) {
            Some(listed) => Ok(Some(listed.clone())),
            None => registry.latest(name).await,
        }
    };
    let settings = OptionFuture::from(target.paths().contains(COMPATIBILITY).then(|| registry.settings(name)));
    let (latest, settings) = tokio::join!(latest, settings);
    let latest = latest?;
    if target.declared.contains_key(COMPATIBILITY) {
        registry.note_declared_level(name);
    }
    let Some(mut latest) = latest else { return half_deleted(registry, target).await };
    let mut live = Live::default();
    hard_delete::show_recorded(target, &mut live);
    let answered_for = subject::canonical(&latest.subject).to_owned();
    if answered_for != name {
        let reason = match unless_denied(registry.settings(name).await)?.redirection() {
            Some(redirection) => redirection,
            // The registry found nothing under the name, and went on to its other contexts.
            None if subject::split(&answered_for).1 == name => return half_deleted(registry, target).await,
            None => format!("the registry answers for it with `{answered_for}`"),
        };
        live.undeletable = Some(format!("{reason}; let go of it with `reconcile state forget`"));
        live.notes.push(reason);
    } else if target.key != name {
        // Release 0.1.0 kept `:.:` in a key, and a document that leaves it out does not match that record.
        live.undeletable = Some(format!("it is `{name}` under another spelling; adopt that, and forget this record"));
    }
    let (mut standing, mut twin) = (None, None);
    if let Some((spec, declared)) = target.spec.and_then(|spec| Some((spec, spec.content()?))) {
        let sent = spec.contract(&latest.contract, &target.paths()).unwrap_or_default();
        standing = Some(standing_of(registry, &answered_for, declared, &sent, &mut latest).await?);
        latest.contract.describe(target, &mut live);
        twin = match standing {
            Some(Standing::Superseded { version }) => Some(version),
            Some(Standing::Latest) if !sent.is_empty() && lacks_contract(target, &live) => {
                let found = registry
                    .look_up(&answered_for, &Candidate { content: &latest.content, contract: &sent }, false)
                    .await?;
                found.map(|found| found.version).filter(|version| *version < latest.version)
            }
            _ => None,
        };
    } else {
        latest.contract.describe(target, &mut live);
    }
    latest.content.fields().into_iter().for_each(|(path, value)| live.set(path, value));
    live.outputs = [("id".into(), latest.id.to_string()), (VERSION.into(), latest.version.to_string())].into();
    let mut has_other_settings = false;
    if let Some(settings) = settings.transpose()? {
        has_other_settings = settings.has_others();
        if let Some(level) = settings.level {
            let seen = if registry.is_default_after_clearing(name, &level).await? {
                LiveValue::Inherited
            } else {
                LiveValue::Set
            };
            live.fields.insert(COMPATIBILITY.into(), seen(level.to_ascii_lowercase()));
        }
    }
    let Version { version, contract, .. } = latest;
    let subject = Subject { name: name.to_owned(), latest: version, contract, standing, twin, has_other_settings };
    Ok(Some(Live { detail: Some(Box::new(subject)), ..live }))
}

/// What is left of a subject between its soft delete and its permanent one.
async fn half_deleted(registry: &SchemaRegistry, target: &Target<'_, Spec>) -> Result<Option<Live>, ProviderError> {
    let remains =
        hard_delete::is_under_way(target) && !registry.numbers(subject::canonical(target.name), true).await?.is_empty();
    Ok(remains.then(Live::default))
}

/// Whether the latest version differs in the metadata or the rules that the target owns.
fn lacks_contract(target: &Target<'_, Spec>, live: &Live) -> bool {
    let seen = |path: &str| match live.fields.get(path) {
        Some(LiveValue::Secret(value)) => value.reveal().ok(),
        _ => live.value(path),
    };
    let mut paths = target.paths().into_iter().filter(|path| path.starts_with(METADATA) || path.starts_with(RULESET));
    paths.any(|path| seen(path) != target.declared.get(path).and_then(|value| value.reveal().ok()))
}

/// Where the declared schema stands among the versions. If it is the latest, that takes its spelling.
async fn standing_of(
    registry: &SchemaRegistry,
    name: &str,
    declared: Content,
    sent: &Contract,
    latest: &mut Version,
) -> Result<Standing, ProviderError> {
    if declared.fields() == latest.content.fields() {
        return Ok(Standing::Latest);
    }
    let inherited = latest.contract.clone();
    // A later version may add only metadata or rules, and whoever registered it may have had it normalised.
    let contracts = [Some(&inherited).filter(|it| !it.is_empty()), Some(sent)];
    let mut standing = Standing::Unregistered;
    for normalize in [false, true] {
        for contract in contracts.into_iter().flatten() {
            match registry.look_up(name, &Candidate { content: &declared, contract }, normalize).await? {
                Some(found) if found.version >= latest.version => {
                    *latest = Version { content: declared, ..found };
                    return Ok(Standing::Latest);
                }
                // A schema is registered as it is written, so only that match would keep it from being the latest.
                Some(found) if !normalize => standing = Standing::Superseded { version: found.version },
                _ => {}
            }
        }
    }
    Ok(standing)
}
