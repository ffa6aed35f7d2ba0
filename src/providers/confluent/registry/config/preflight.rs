//! Whether the registry would take new settings, and what the plan's settings mean for a subject.

use super::spec::{ALIAS, LEVEL, MODE, OTHERS, SUBJECT, Spec, place};
use super::{RegistryConfig, key_of, new_mode};
use crate::address::Address;
use crate::providers::confluent::registry::client::SchemaRegistry;
use crate::providers::confluent::registry::mode::{USUAL_MODE, is_read_only};
use crate::providers::confluent::registry::order;
use crate::providers::confluent::registry::reading::Subject;
use crate::providers::confluent::registry::settings::BUILT_IN_LEVEL;
use crate::providers::confluent::registry::spec::COMPATIBILITY;
use crate::providers::confluent::registry::subject::REGISTRY;
use crate::resource::{Kind, Neighbour, Proposal, ProviderError, Verdict};

/// The `RegistryConfig` documents of a plan, with their places.
pub struct Planned<'a>(Vec<(String, &'a Neighbour<'a>)>);

impl<'a> Planned<'a> {
    pub fn among(neighbours: &'a [Neighbour<'a>]) -> Self {
        let configs = neighbours.iter().filter(|it| it.address.kind == RegistryConfig::INFO.name && !it.goes);
        Self(configs.filter_map(|it| Some((place(it.declared?), it))).collect())
    }

    /// Those that are written at this place or above it.
    fn over(&self, name: &str) -> impl Iterator<Item = &'a Neighbour<'a>> {
        let levels = order::levels(name);
        self.0.iter().filter(move |(place, it)| levels.contains(&&**place) && it.written.is_some()).map(|(_, it)| *it)
    }

    /// Whether the plan lifts a mode before this place is written to.
    pub fn opens(&self, name: &str) -> bool {
        let is_open = |mode: Option<&str>| mode.is_none_or(|mode| mode.eq_ignore_ascii_case(USUAL_MODE));
        self.over(name).any(|it| new_mode(it.changes).is_some_and(is_open))
    }

    /// Whether the plan changes a setting that the subject's next version is checked under.
    pub fn alters_checks(&self, subject: &str) -> bool {
        let mut changes = self.over(subject).flat_map(|it| it.changes);
        changes.any(|change| [LEVEL, "compatibility_group"].contains(&change.path.as_str()))
    }

    fn declaring(&self, subject: &str, path: &str) -> Option<&'a Address> {
        let declares = |it: &Neighbour| !it.spared && it.declared.is_some_and(|fields| fields.contains_key(path));
        self.0.iter().find(|(place, it)| place == subject && declares(it)).map(|(_, it)| it.address)
    }

    pub fn level_owner(&self, subject: &str) -> Option<&'a Address> {
        self.declaring(subject, LEVEL)
    }

    pub fn alias_owner(&self, subject: &str) -> Option<&'a Address> {
        self.declaring(subject, ALIAS)
    }
}

pub fn two_owners(other: &Address) -> Verdict {
    Verdict::Blocked(format!(
        "{other} declares this subject's level too; declare it in one of them, and move it over in two applies"
    ))
}

pub(super) async fn judge(registry: &SchemaRegistry, proposal: &Proposal<'_, Spec>) -> Result<Verdict, ProviderError> {
    let Proposal { target, spec, changes, neighbours, .. } = proposal;
    let place = target.key;
    let has_the_level = |it: &&Neighbour| {
        it.live.and_then(|live| live.detail::<Subject>()).is_some_and(|subject| subject.name == place)
            && it.declared.is_some_and(|fields| fields.contains_key(COMPATIBILITY))
            && !it.goes
    };
    let schema = neighbours.iter().find(has_the_level);
    if let Some(schema) = schema.filter(|_| changes.iter().any(|change| change.path == LEVEL)) {
        return Ok(two_owners(schema.address));
    }
    let (imports, alters) =
        (new_mode(changes) == Some(Some("import")), changes.iter().any(|it| key_of(&it.path).is_some()));
    if !imports && !alters {
        return Ok(Verdict::Accepted);
    }
    let mode = registry.unusual_mode(place).await?;
    if imports && !spec.force && mode.as_deref() != Some("IMPORT") && registry.has_schemas(place).await? {
        return Ok(Verdict::Refused("it has schemas, so the mode `import` needs `force: true`".into()));
    }
    let is_lifted = || imports || Planned::among(neighbours).opens(place);
    if let Some(mode) = mode.filter(|mode| alters && is_read_only(mode) && !is_lifted()) {
        return Ok(Verdict::Refused(format!("the mode is {mode}; set `{MODE}: readwrite` for this apply")));
    }
    let declares = |path: &str| target.declared.contains_key(path);
    let lacks_level = !declares(LEVEL) && !declares(ALIAS) && OTHERS.iter().any(|(path, _)| declares(path));
    if !alters || !lacks_level || place == REGISTRY || schema.is_some() {
        return Ok(Verdict::Accepted);
    }
    let drops_level = changes.iter().any(|change| change.path == LEVEL);
    let loses_level = drops_level
        || (registry.settings(place).await?.level.is_none()
            && registry.settings_in_force(place).await?.level.is_some_and(|level| level != BUILT_IN_LEVEL));
    let holder = if declares(SUBJECT) { "subject" } else { "context" };
    Ok(match loses_level {
        true => Verdict::Caveat(format!(
            "a {holder} with settings and no level gets the server's default level (usually `backward`), and not the \
             one above it; declare `{LEVEL}`"
        )),
        false => Verdict::Accepted,
    })
}
