//! One project and its namespaces, before and after a plan, and which of the plan's writes Rancher would refuse.

use std::collections::BTreeMap;

use super::{Rank, completed, excess, lowered, set_by};
use crate::providers::rancher::limits::{QUOTA, is_above};
use crate::providers::rancher::object::Strings;
use crate::resource::Change;

#[derive(Default)]
pub struct Quota {
    pub limits: Strings,
    /// What a namespace gets unless it says otherwise.
    pub defaults: Strings,
}

/// A namespace that is in the project when the plan is done.
#[derive(Default)]
pub struct Member<'a> {
    /// `None` if the plan makes it.
    pub now: Option<Strings>,
    /// The quota in its spec.
    pub declared: Strings,
    pub write: Option<(Rank, &'a [Change])>,
}

pub struct Ledger<'a> {
    pub name: String,
    pub before: Quota,
    pub after: Quota,
    /// If the plan changes the project's quota.
    pub rank: Option<Rank>,
    pub members: BTreeMap<String, Member<'a>>,
}

#[derive(Default)]
pub struct Refusals {
    pub project: Option<String>,
    pub namespaces: BTreeMap<String, String>,
}

impl Member<'_> {
    /// Before its own write. One that is still to be made has none.
    fn share(&self, quota: &Quota) -> Strings {
        self.now.as_ref().map_or_else(Strings::new, |now| completed(now, &quota.defaults))
    }

    fn written_share(&self, quota: &Quota) -> Strings {
        let own = match (&self.now, self.write) {
            (None, _) => self.declared.clone(),
            (Some(now), write) => QUOTA.edited(now.clone(), write.map_or(&[], |(_, changes)| changes)),
        };
        completed(&own, &quota.defaults)
    }

    fn shrinks(&self) -> bool {
        self.write.is_some_and(|(rank, _)| rank == Rank::NamespaceShrinks)
    }
}

impl Ledger<'_> {
    pub fn refusals(&self) -> Refusals {
        let mut refusals = Refusals::default();
        for check in [Self::unknown_limits, Self::sums, Self::new_limits, Self::order, Self::already_over] {
            if refusals.project.is_none() && refusals.namespaces.is_empty() {
                check(self, &mut refusals);
            }
        }
        refusals
    }

    fn shares(&self, share: impl Fn(&Member) -> Strings) -> Vec<Strings> {
        self.members.values().map(share).collect()
    }

    fn refuse_writes(&self, refusals: &mut Refusals, reason: &str, picks: impl Fn(&Member) -> bool) {
        let picked = self.members.iter().filter(|(_, member)| member.write.is_some() && picks(member));
        refusals.namespaces.extend(picked.map(|(name, _)| (name.clone(), reason.to_owned())));
    }

    /// Rancher takes from a namespace every limit that its project lacks.
    fn unknown_limits(&self, refusals: &mut Refusals) {
        for (namespace, member) in &self.members {
            let Some(name) = member.declared.keys().find(|name| !self.after.limits.contains_key(*name)) else {
                continue;
            };
            if member.write.is_some() {
                let lacks =
                    if self.after.limits.is_empty() { "no quota".into() } else { format!("no limit on `{name}`") };
                let reason = format!(
                    "the project {} has {lacks}, so `quota.{name}` would be dropped; add it to the project's `quota` \
                     and `namespace_quota`, or leave it out",
                    self.name
                );
                refusals.namespaces.insert(namespace.clone(), reason);
            } else if self.rank.is_some() && self.before.limits.contains_key(name) {
                refusals.project = Some(format!(
                    "the namespace {namespace} would lose the `quota.{name}` that it declares; remove it there too"
                ));
            }
        }
    }

    fn sums(&self, refusals: &mut Refusals) {
        let shares = self.shares(|member| member.written_share(&self.after));
        let Some(excess) = excess(&self.after.limits, &shares) else { return };
        let name = &excess.name;
        let reason = format!(
            "over the {} namespaces of the project {}, {excess}; raise that, or lower the namespaces' quotas",
            shares.len(),
            self.name
        );
        if self.rank.is_some() && self.before.limits.get(name) != self.after.limits.get(name) {
            refusals.project = Some(reason.clone());
        }
        self.refuse_writes(refusals, &reason, |member| {
            let (now, then) = (member.share(&self.after), member.written_share(&self.after));
            now.get(name).zip(then.get(name)).is_none_or(|(now, then)| is_above(then, now))
        });
        // It is over its quota already, and then Rancher takes no write of any namespace.
        if refusals.project.is_none() && refusals.namespaces.is_empty() {
            self.refuse_writes(refusals, &reason, |_| true);
        }
    }

    fn new_limits(&self, refusals: &mut Refusals) {
        let mut added = self.after.limits.clone();
        added.retain(|name, _| !self.before.limits.contains_key(name));
        let existing = self.members.values().filter(|member| member.now.is_some()).map(|_| &self.after.defaults);
        refusals.project = excess(&added, existing).map(|excess| {
            format!(
                "each of its namespaces first gets the default of a new limit, so {excess}; lower `namespace_quota`"
            )
        });
    }

    /// Namespaces that shrink are written before a project that does, and so under its old quota.
    fn order(&self, refusals: &mut Refusals) {
        if self.rank != Some(Rank::ProjectShrinks) {
            return;
        }
        let early =
            self.shares(|it| if it.shrinks() { it.written_share(&self.before) } else { it.share(&self.before) });
        let lacks_room = excess(&self.before.limits, &early).is_some();
        let reason = format!(
            "it makes room for the project {} to shrink, and also needs that project to grow first; apply what grows \
             in the project, and then the rest",
            self.name
        );
        self.refuse_writes(refusals, &reason, |member| {
            let mut set = member.write.into_iter().flat_map(|(_, changes)| set_by(changes));
            member.shrinks() && (lacks_room || set.any(|name| !self.before.limits.contains_key(name)))
        });
    }

    /// In a project that is over its quota, the first write has to bring it within.
    fn already_over(&self, refusals: &mut Refusals) {
        let quota = if self.rank == Some(Rank::ProjectShrinks) { &self.before } else { &self.after };
        let start = self.shares(|member| member.share(quota));
        let Some(over) = excess(&quota.limits, &start) else { return };
        let suffices = |(at, member): (usize, &Member)| {
            let own = lowered(&start[at], &member.written_share(quota));
            member.now.is_some()
                && excess(&quota.limits, start[..at].iter().chain([&own]).chain(&start[at + 1..])).is_none()
        };
        if !self.members.values().enumerate().any(suffices) {
            let reason = format!(
                "in the project {}, {over} already, and no single write brings it within; raise the project's quota \
                 for this apply, and lower it in the next",
                self.name
            );
            self.refuse_writes(refusals, &reason, |_| true);
        }
    }
}
