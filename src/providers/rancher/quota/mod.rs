//! A project's quota, which its namespaces share: the sums, and the order of writes that keeps within them.

mod ledger;
pub mod preflight;
mod room;

pub use room::Room;

use super::limits::{NAMESPACE_QUOTA, ONE, QUOTA, is_above};
use super::object::{Object, Strings, under};
use crate::resource::{Change, Live, Turn};
use crate::units::parse_quantity;

/// What makes room goes first.
#[derive(Clone, Copy, PartialEq)]
pub enum Rank {
    MovesOut,
    ProjectGrows,
    NamespaceShrinks,
    ProjectShrinks,
    NamespaceGrows,
}

impl Rank {
    pub fn in_project(self, id: &str) -> Turn {
        Turn { queue: format!("quota of {id}"), rank: self as i8 }
    }

    pub fn of_project(project: &Object, changes: &[Change]) -> Self {
        let now = QUOTA.read(project);
        if lowers(&now, &QUOTA.edited(now.clone(), changes)) { Self::ProjectShrinks } else { Self::ProjectGrows }
    }

    pub fn of_namespace(live: &Live, changes: &[Change]) -> Self {
        let Ok(namespace) = Object::of(live) else { return Self::NamespaceGrows };
        let now = QUOTA.read(namespace);
        let mut then = NAMESPACE_QUOTA.read(namespace);
        then.extend(QUOTA.edited(now.clone(), changes));
        if lowers(&now, &then) { Self::NamespaceShrinks } else { Self::NamespaceGrows }
    }
}

fn lowers(now: &Strings, then: &Strings) -> bool {
    now.iter().any(|(name, now)| then.get(name).is_some_and(|then| is_above(now, then)))
}

/// A namespace's quota as Rancher completes it: exactly the project's keys, with its defaults for those left out.
pub fn completed(own: &Strings, defaults: &Strings) -> Strings {
    defaults.iter().map(|(name, default)| (name.clone(), own.get(name).unwrap_or(default).clone())).collect()
}

/// The part of a change that only makes room.
pub fn lowered(now: &Strings, then: &Strings) -> Strings {
    let lower = |name, then: &String| now.get(name).filter(|now| is_above(then, now)).unwrap_or(then).clone();
    then.iter().map(|(name, then)| (name.clone(), lower(name, then))).collect()
}

/// A limit that the namespaces' shares add up to more than.
pub struct Excess {
    pub name: String,
    limit: String,
    total: i128,
}

pub fn excess<'s>(quota: &Strings, shares: impl IntoIterator<Item = &'s Strings> + Clone) -> Option<Excess> {
    quota.iter().find_map(|(name, limit)| {
        let amounts = shares.clone().into_iter().filter_map(|share| parse_quantity(share.get(name)?));
        let total = amounts.fold(0, i128::saturating_add);
        (total > parse_quantity(limit)?).then(|| Excess { name: name.clone(), limit: limit.clone(), total })
    })
}

impl std::fmt::Display for Excess {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let binary = [("Ti", ONE << 40), ("Gi", ONE << 30), ("Mi", ONE << 20)];
        let units = binary.into_iter().filter(|_| self.limit.ends_with('i')).chain([("", ONE), ("m", ONE / 1000)]);
        let (suffix, size) = units.into_iter().find(|(_, size)| self.total % size == 0).unwrap_or(("n", 1));
        write!(f, "`{}` adds up to {}{suffix}, and the project's quota is {}", self.name, self.total / size, self.limit)
    }
}

/// The names of the limits that a namespace's changes set.
fn set_by(changes: &[Change]) -> impl Iterator<Item = &str> {
    under(changes, QUOTA.path).filter_map(|(name, value)| value.and(Some(name)))
}
