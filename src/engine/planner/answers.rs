//! What the planner needs to ask the servers, and what follows from their answers and from the rules.

use std::collections::{BTreeMap, HashMap};

use super::Draft;
use crate::address::Address;
use crate::engine::diff::missing_secret;
use crate::engine::plan::{Action, Step, Warning};
use crate::gate::{self, Contents, Decision, Purpose, Reading};
use crate::history::Lineage;
use crate::resource::{Cascade, Dependent, Effect, Observation, ProviderError, Verdict};
use crate::rules::{self, PlannedChange, Rules, Violation};
use crate::scope::wider;
use crate::spec::Severity;

/// By the positions of steps.
pub struct Questions {
    /// Would the server accept this write?
    pub writes: Vec<usize>,
    /// What would this delete take with it?
    pub deletes: Vec<usize>,
}

#[derive(Default)]
pub struct Answers {
    pub verdicts: Vec<(usize, Verdict)>,
    pub contents: Vec<(usize, Result<Cascade, ProviderError>)>,
    /// Of the commits whose runs the plan undoes, if a stale checkout is to be refused.
    pub lineages: HashMap<String, Lineage>,
}

/// For each delete whose contents were read: those that no record holds, as people call them.
pub(super) type Unmanaged = HashMap<usize, Vec<String>>;

impl Draft<'_, '_> {
    pub fn questions(&self) -> Questions {
        let is_checkable = |Step { resource, .. }: &Step| {
            let complete = resource.desired.as_ref().is_some_and(|desired| {
                (!desired.is_incomplete() || resource.info().preflights_incomplete) && missing_secret(desired).is_none()
            });
            // What cannot be named yet was not read.
            complete && (resource.observation.is_some() || resource.known_key().is_none())
        };
        // A blocked delete is asked about too: the user is deciding whether to allow it.
        let may_delete = |step: &Step| {
            let case = step.removal.as_ref().map(|removal| &removal.case);
            let whole = |purpose| matches!(purpose, Purpose::Delete | Purpose::Replace | Purpose::Finish);
            matches!(step.action, Action::Delete | Action::Replace | Action::Blocked)
                && case.is_some_and(|case| whole(case.purpose) && case.reading == Reading::Present)
        };
        let positions =
            |test: &dyn Fn(&Step) -> bool| (0..self.steps.len()).filter(|at| test(&self.steps[*at])).collect();
        Questions { writes: positions(&|step| step.writes() && is_checkable(step)), deletes: positions(&may_delete) }
    }

    pub(super) fn take_verdicts(&mut self, verdicts: Vec<(usize, Verdict)>) {
        let mut unchecked: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (at, mut verdict) in verdicts {
            while let Verdict::Weighed { path, risk, notes, verdict: rest } = verdict {
                let step = &mut self.steps[at];
                if let Some(change) = step.changes.iter_mut().find(|change| change.path == path) {
                    change.effect = Effect::Risk(risk);
                }
                step.notes.extend(notes);
                verdict = *rest;
            }
            let reason = match verdict {
                Verdict::Accepted | Verdict::Weighed { .. } => continue,
                Verdict::Blocked(reason) => {
                    self.steps[at].block(reason);
                    continue;
                }
                Verdict::Caveat(message) => {
                    self.warnings.push(Warning::about(&self.steps[at].resource, message));
                    continue;
                }
                Verdict::NotChecked(reason) => reason,
                Verdict::Refused(reason) if self.steps[at].awaits_access => {
                    format!("it may need access that this plan gives first; for now, {reason}")
                }
                Verdict::Refused(reason) => {
                    self.steps[at].block(format!("the server would refuse it: {reason}"));
                    continue;
                }
            };
            unchecked.entry(reason).or_default().push(at);
        }
        for (reason, members) in unchecked {
            let others =
                if members.len() > 1 { format!(", nor are {} like it", members.len() - 1) } else { String::new() };
            let message = format!("not checked by the server{others}: {reason}");
            self.warnings.push(Warning::about(&self.steps[members[0]].resource, message));
        }
    }

    /// Tells each delete which steps it holds.
    pub(super) fn take_contents(&mut self, answers: Vec<(usize, Result<Cascade, ProviderError>)>) -> Unmanaged {
        let holds_any =
            answers.iter().any(|(_, answer)| answer.as_ref().is_ok_and(|it| it.objects.len() + it.users.len() > 0));
        let by_identity = if holds_any { self.steps_by_identity() } else { HashMap::new() };
        let mut unmanaged = Unmanaged::new();
        for (at, answer) in answers {
            let in_use = answer.as_ref().ok().and_then(|cascade| self.staying_users(at, cascade, &by_identity));
            let users = answer.iter().flat_map(|it| &it.users).filter_map(|user| self.step_of(at, user, &by_identity));
            let users = users.filter(|user| self.steps[*user].action == Action::Delete).collect();
            let sorted = answer.map(|cascade| (self.sort_contents(at, &cascade, &by_identity), cascade));
            let step = &mut self.steps[at];
            let Some(removal) = &mut step.removal else { continue };
            removal.case.undeletable = removal.case.undeletable.take().or(in_use);
            match sorted {
                Err(error) => removal.case.contents = Contents::Unreadable(error.message),
                Ok(((contains, strangers), cascade)) => {
                    (removal.contains, removal.users) = (contains, users);
                    removal.contents = cascade.objects.into_iter().map(|object| (object.kind, object.id)).collect();
                    removal.case.unused = cascade.unused;
                    removal.hazards = cascade.hazards;
                    removal.case.undeletable = removal.case.undeletable.take().or(cascade.refusal);
                    step.notes.extend(cascade.notes);
                    unmanaged.insert(at, strangers);
                }
            }
        }
        unmanaged
    }

    /// Why it cannot go, if something will still use it.
    fn staying_users(&self, at: usize, cascade: &Cascade, by_identity: &HashMap<[String; 3], usize>) -> Option<String> {
        let step = &self.steps[at];
        // A replace deletes first, before any user has let go.
        let goes = |user: &Step| user.action == Action::Delete && step.action != Action::Replace;
        let lets_go = |user: &Step| user.action == Action::Unknown || goes(user) || user.moves_out_of(step);
        let staying = cascade
            .users
            .iter()
            .filter(|user| !self.step_of(at, user, by_identity).is_some_and(|user| lets_go(&self.steps[user])));
        let names: Vec<_> = staying.map(|user| format!("the {} {}", user.kind, user.name)).collect();
        (!names.is_empty()).then(|| format!("it is still used by {}; change or delete that first", names.join(", ")))
    }

    /// The step of an object that uses the one of the step `at`.
    fn step_of(&self, at: usize, user: &Dependent, by_identity: &HashMap<[String; 3], usize>) -> Option<usize> {
        let scope = self.steps[at].resource.scope.clone().unwrap_or_default();
        by_identity.get(&[scope, user.kind.to_owned(), user.id.clone()]).copied()
    }

    /// By scope, kind, and id or key.
    fn steps_by_identity(&self) -> HashMap<[String; 3], usize> {
        let mut by_identity = HashMap::new();
        for (at, Step { resource, .. }) in self.steps.iter().enumerate() {
            // Where another object has its name, the key is no longer its own.
            let Some(record) = resource.record.as_ref().filter(|_| resource.namesake.is_none()) else { continue };
            // After a lost reply, only the read has the id.
            for id in record.id().into_iter().chain(resource.id()).chain([record.key.as_str()]) {
                let scope = resource.scope.as_ref().unwrap_or(&record.scope);
                by_identity.insert([scope.clone(), record.address.kind.clone(), id.to_owned()], at);
            }
        }
        by_identity
    }

    /// The steps among the contents, and the rest.
    fn sort_contents(
        &self,
        at: usize,
        cascade: &Cascade,
        by_identity: &HashMap<[String; 3], usize>,
    ) -> (Vec<usize>, Vec<String>) {
        let (mut contains, mut strangers) = (Vec::new(), Vec::new());
        for object in &cascade.objects {
            let ids = || [&object.id].into_iter().chain(cascade.aliases.get(&object.id).into_iter().flatten());
            let scopes = cascade.scopes.iter().chain(&cascade.serves).chain(&self.steps[at].resource.scope);
            let mut identities =
                scopes.flat_map(|scope| ids().map(|id| [scope.clone(), object.kind.to_owned(), id.clone()]));
            match identities.find_map(|identity| by_identity.get(&identity)) {
                Some(inner) => contains.push(*inner),
                None => strangers.push(format!("the unmanaged {} {}", object.kind, object.name)),
            }
        }
        if !cascade.scopes.is_empty() {
            let is_inside = |Step { resource, action, .. }: &Step| {
                let scope = resource.record.as_ref().map(|record| resource.scope.as_ref().unwrap_or(&record.scope));
                let foreign = resource.is_external() || resource.former.is_some() || resource.namesake.is_some();
                scope.or(resource.scope.as_ref().filter(|_| foreign || action.is_work())).is_some_and(|scope| {
                    cascade.scopes.iter().any(|gone| gone == scope || Some(&**gone) == wider(scope))
                })
            };
            contains.extend((0..self.steps.len()).filter(|inner| is_inside(&self.steps[*inner])));
        }
        contains.extend(cascade.inner_keys.iter().flat_map(|start| self.keyed_inside(at, start)));
        contains.sort_unstable();
        contains.dedup();
        (contains, strangers)
    }

    /// The steps whose objects may exist under such a key. A replace makes again those that are declared.
    fn keyed_inside(&self, at: usize, start: &str) -> Vec<usize> {
        let outer = &self.steps[at];
        let is_inside = |Step { resource, .. }: &Step| {
            let recorded = resource.record.as_ref().map(|record| record.key.as_str());
            let key = recorded.or(resource.known_key().filter(|_| resource.live().is_some()));
            key.is_some_and(|key| key.starts_with(start))
                && resource.scope == outer.resource.scope
                && !matches!(resource.observation, Some(Observation::Absent))
                && !(outer.action == Action::Replace && resource.document.is_some())
        };
        (0..self.steps.len()).filter(|inner| *inner != at && is_inside(&self.steps[*inner])).collect()
    }

    /// What stays or is unknown keeps what holds it and what it uses, and makes unknown what depends on it,
    /// until nothing more changes. The gate's last word is thus on the plan as it will be run.
    pub(super) fn spread(&mut self, unmanaged: &Unmanaged) {
        let mut first = true;
        loop {
            let needed = self.needed_by_unknown();
            let mut changed = false;
            for at in 0..self.steps.len() {
                let before = self.steps[at].action;
                if let Some(reason) = (!first).then(|| self.unmet_dependency(&self.steps[at])).flatten() {
                    let step = &mut self.steps[at];
                    (step.action, step.reason, step.changes) = (Action::Unknown, Some(reason), Vec::new());
                } else if matches!(before, Action::Delete | Action::Replace) {
                    self.ask_gate_again(at, unmanaged.get(&at), &needed);
                }
                changed |= self.steps[at].action != before;
            }
            if !changed {
                return;
            }
            first = false;
        }
    }

    /// For each address, an unknown resource that has it or uses it.
    fn needed_by_unknown(&self) -> HashMap<Address, Address> {
        let unknown = self.steps.iter().filter(|step| step.action == Action::Unknown).map(|step| &step.resource);
        let needs =
            unknown.flat_map(|user| user.uses().chain([&user.address]).map(|it| (it.clone(), user.address.clone())));
        needs.collect()
    }

    fn ask_gate_again(&mut self, at: usize, unmanaged: Option<&Vec<String>>, needed: &HashMap<Address, Address>) {
        let step = &self.steps[at];
        let inner = || step.contains().iter().map(|inner| &self.steps[*inner]);
        let is_foreign = |inner: &Step| inner.resource.former.is_some() || inner.resource.namesake.is_some();
        let contents = unmanaged.map(|unmanaged| {
            let leaves = |it: &Step| matches!(it.action, Action::Delete | Action::Unknown) || it.moves_out_of(step);
            let staying = inner().filter(|it| is_foreign(it) || !leaves(it));
            Contents::Read {
                staying: unmanaged.iter().cloned().chain(staying.map(|it| it.resource.address.to_string())).collect(),
                unknown: inner().find(|it| it.action == Action::Unknown).map(|it| it.resource.address.clone()),
            }
        });
        let unknown_user = step.resource.addresses().find_map(|address| needed.get(address)).cloned();

        let step = &mut self.steps[at];
        let Some(removal) = &mut step.removal else { return };
        removal.case.unknown_user = unknown_user;
        if let Some(contents) = contents {
            removal.case.contents = contents;
        }
        removal.decision = gate::decide(&removal.case, self.request.flags());
        if let Decision::Keep(hold) = &removal.decision {
            let hold = hold.clone();
            step.hold(hold);
        }
    }

    /// Every rule, over what the plan selects. A step with an error is blocked.
    pub(super) fn apply_rules(&mut self, environment: Option<&str>) -> Vec<Violation> {
        if self.specs.rules.is_empty() {
            return Vec::new();
        }
        let (rules, destroying) = (Rules::new(self.specs, environment), self.request.guards.destroy);
        let mut violations = Vec::new();
        for step in self.steps.iter_mut().filter(|step| step.action != Action::Excluded) {
            let resource = &step.resource;
            let mut found = resource.document.filter(|_| !destroying).map_or_else(Vec::new, |it| rules.declared(it));
            if step.action.is_work() && step.action != Action::Wait {
                found.extend(rules.planned(&PlannedChange {
                    address: &resource.address,
                    document: resource.document,
                    desired: resource.desired.as_deref(),
                    record: resource.record.as_deref(),
                    action: step.action.word(),
                    risky: step.is_dangerous(),
                    changes: &step.changes,
                }));
            }
            step.notes.extend(found.extract_if(.., |it| it.waived.is_some()).filter_map(|it| it.to_note()));
            let errors = found.iter().filter(|violation| violation.severity == Severity::Error);
            let reasons: Vec<_> = errors.map(|error| format!("rule `{}`: {}", error.rule, error.message)).collect();
            if !reasons.is_empty() {
                let earlier = match step.action {
                    Action::Blocked => step.reason.take(),
                    Action::Delete => Some("it would be deleted".to_owned()),
                    Action::Replace => Some("it would be replaced".to_owned()),
                    _ => None,
                };
                step.block(earlier.into_iter().chain(reasons).collect::<Vec<_>>().join("; "));
            }
            violations.extend(found);
        }
        rules::sorted(violations)
    }
}
