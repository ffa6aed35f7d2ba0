//! The fixed facts about a kind, from which the engine takes its rules.

use std::time::Duration;

use super::{Form, Forms};
use crate::units::minutes;

/// Start from `KindInfo::new`.
#[derive(Debug)]
pub struct KindInfo {
    pub name: &'static str,
    /// Kinds of one family share their keys: a mirror and a topic of one name are one object.
    pub family: &'static str,
    /// The connection types that can serve it.
    pub connections: &'static [&'static str],
    /// The form of every field.
    pub forms: Forms,
    pub identity: Identity,
    /// Its id follows from its name and place, and so does not tell it from a later object of that name.
    pub derived_id: bool,
    /// Deleting it needs `--allow-data-loss`.
    pub holds_data: bool,
    /// Though it holds no data, one that is not ours keeps what its scope lies in from being deleted.
    pub keeps_its_scope: bool,
    /// The objects of its `cascade` would not go with it: the server refuses the delete while they refer to it.
    pub held_by_referrers: bool,
    /// As an orphan it is warned of.
    pub grants_access: bool,
    /// Where only some of its objects are grants: the parts of a key that mark one. It is warned of too.
    pub granting_keys: &'static [&'static str],
    /// If it vanishes, that is drift, and it is made again without `--replace`.
    pub remade_if_gone: bool,
    /// `--replace` always replaces it, by making the new one before it deletes the old.
    pub rotates: bool,
    /// A replace makes the new one before it deletes the old, so that nothing lapses in between.
    pub successor_first: bool,
    pub restartable: bool,
    /// Paths, or parents of paths, that only a replace can change.
    pub immutable: &'static [&'static str],
    /// Paths besides those, which the first request of a create sets. An object with other values is not that create's.
    pub set_by_create: &'static [&'static str],
    /// Paths, or parents of paths, that are reset when they leave the spec. Others are let be.
    pub resettable: &'static [&'static str],
    /// The maps in which `exclusive` resets every key that the spec lacks.
    pub open_maps: &'static [&'static str],
    /// Paths that only a create sends. The record keeps the value that it was first given.
    pub creation_only: &'static [&'static str],
    /// A path whose change is a long operation, and the key of the spec that is no field but says how it is run.
    /// Such a change is made only if the plan showed it, and a saved plan holds that key.
    pub steering: &'static [(&'static str, &'static str)],
    /// The keys that lead to a required field which an `external` document may leave out, and what stands in for it.
    pub stand_ins: &'static [(&'static [&'static str], &'static str)],
    /// The server may accept a field and never return it, or put back one that was removed.
    pub loose_fields: bool,
    /// Two objects that agree at all of these paths do the same work twice. The first is one that every object has.
    pub same_work: &'static [&'static str],
    pub parents: &'static [Parent],
    /// The top-level parent fields in which an undeclared name is no id, but the name of one managed elsewhere.
    pub looked_up: &'static [&'static str],
    /// Besides `name`, which every kind has.
    pub outputs: &'static [&'static str],
    /// The key of a map in the spec whose keys are further outputs.
    pub outputs_in_spec: Option<&'static str>,
    /// Paths, or parents of paths, whose change makes a new version, with outputs that are known only after the apply.
    pub versioned: &'static [&'static str],
    /// `preflight` is also given specs that wait for an output, to say that they were not checked.
    pub preflights_incomplete: bool,
    /// Its writes of one rank in a queue start together, since only the server can tell whether they clash.
    pub shares_turns: bool,
    /// A path and a value that it is brought to even while what it depends on is down, such as a failover.
    pub urgent: &'static [(&'static str, &'static str)],
    /// Secret outputs that `fetch_secret` reads on request.
    pub fetched_secrets: &'static [&'static str],
    /// Secret outputs that only the reply to a create holds. They are sealed into the state.
    pub issued_secrets: &'static [&'static str],
    /// The path of a secret that every write carries. Where the spec leaves it out, the engine makes one up, seals it
    /// as the output of that name, and hands it over in `Target::secrets`. `generation` and `--replace` renew it in place.
    pub generated_secret: Option<&'static str>,
    /// How long after a create the object may still read as absent.
    pub settling_time: Duration,
    /// How long after a write other calls may still be denied for want of it.
    pub access_lag: Duration,
    /// The connection types whose calls that may concern, outside the scope that was written to.
    pub access_reaches: &'static [&'static str],
}

impl KindInfo {
    /// Its name after "a" or "an".
    pub fn with_article(&self) -> String {
        format!("{} {}", if self.name.starts_with(['A', 'E', 'I', 'O']) { "an" } else { "a" }, self.name)
    }

    pub const fn new(name: &'static str, connections: &'static [&'static str], forms: Forms) -> Self {
        Self {
            name,
            family: name,
            connections,
            forms,
            identity: Identity::Name,
            derived_id: false,
            holds_data: false,
            keeps_its_scope: false,
            held_by_referrers: false,
            grants_access: false,
            granting_keys: &[],
            remade_if_gone: false,
            rotates: false,
            successor_first: false,
            restartable: false,
            immutable: &[],
            set_by_create: &[],
            resettable: &[],
            open_maps: &[],
            creation_only: &[],
            steering: &[],
            stand_ins: &[],
            loose_fields: false,
            same_work: &[],
            parents: &[],
            looked_up: &[],
            outputs: &[],
            outputs_in_spec: None,
            versioned: &[],
            preflights_incomplete: false,
            shares_turns: false,
            urgent: &[],
            fetched_secrets: &[],
            issued_secrets: &[],
            generated_secret: None,
            settling_time: minutes(1),
            access_lag: Duration::ZERO,
            access_reaches: &[],
        }
    }

    pub fn is_a_grant(&self, key: &str) -> bool {
        self.grants_access || self.granting_keys.iter().any(|part| key.contains(part))
    }

    pub fn is_entry_set(&self) -> bool {
        self.identity == Identity::Entries
    }

    /// Whether two values of a field mean the same.
    pub fn same(&self, path: &str, one: &str, other: &str) -> bool {
        one == other || Form::at(self.forms, path).is_some_and(|form| form.same(one, other))
    }

    /// Whether a field that leaves the spec is taken off the object.
    pub fn resets(&self, path: &str) -> bool {
        self.is_entry_set() || is_under(path, self.resettable)
    }

    /// Whether an object can hold more than its spec declares.
    pub fn can_be_exclusive(&self) -> bool {
        self.is_entry_set() || !self.open_maps.is_empty()
    }

    pub fn is_in_open_map(&self, path: &str) -> bool {
        is_under(path, self.open_maps) && !self.is_immutable(path)
    }

    pub fn is_versioned(&self, path: &str) -> bool {
        is_under(path, self.versioned)
    }

    pub fn is_immutable(&self, path: &str) -> bool {
        is_under(path, self.immutable)
    }

    /// Whether these ids prove that a live object is not the recorded one.
    pub fn tells_apart(&self, recorded: Option<&str>, live: Option<&str>) -> bool {
        !self.derived_id && recorded.zip(live).is_some_and(|(recorded, live)| recorded != live)
    }
}

fn is_under(path: &str, parents: &[&str]) -> bool {
    parents.iter().filter_map(|parent| path.strip_prefix(parent)).any(|rest| rest.is_empty() || rest.starts_with('.'))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    /// The key names the object, and the server refuses a second one.
    Name,
    /// The server picks an id, and a repeated create may make a duplicate.
    Id,
    /// There is no object, only entries: each field is one, and documents may share it.
    Entries,
}

/// A field that takes the name of a resource in the specs, or the id of one managed elsewhere.
/// A name is replaced by that resource's output, so the kind only ever sees ids.
#[derive(Debug)]
pub struct Parent {
    /// The keys that lead to it, joined by dots, of which `*` is any key. It may hold a list.
    pub path: &'static str,
    pub kind: &'static str,
    pub output: &'static str,
}
