//! What to do about a resource that the specs declare.

use std::sync::Arc;

use super::Draft;
use super::removal::another;
use crate::engine::diff::{compare, everything, missing_secret};
use crate::engine::entries::without_revocations;
use crate::engine::generated;
use crate::engine::plan::{Action, EXTERNAL, GENERATION, PROTECT, Step, Warning};
use crate::engine::resource_state::{Query, ResourceState};
use crate::gate::{Case, Hold, Mention, Purpose};
use crate::resource::{Cause, Change, Desired, Diff, Effect, Identity, Level, Live, Observation, Phase};
use crate::spec::{Resource, Wait};
use crate::state::Status;
use crate::words::shell_word;
use crate::yaml::Diagnostic;

const MADE_AGAIN: &str = "it has vanished, and is made again";

impl<'a> Draft<'_, 'a> {
    /// Completes the spec again, with the outputs as planned. If its identity thereby becomes
    /// unknown, it is a new object, and the old one is returned.
    pub(super) fn complete_anew(
        &mut self,
        at: usize,
        resource: &mut ResourceState<'a>,
        document: &Resource,
    ) -> Result<Option<ResourceState<'a>>, Vec<Diagnostic>> {
        if document.references.is_empty() {
            return Ok(None);
        }
        let desired = document.desire(&self.values)?;
        let remade =
            self.steps_of(&document.references).any(|it| matches!(it.action, Action::Create | Action::Replace));
        let connection = &self.specs.connections[&document.address.connection];
        let new_scope = remade
            && resource.live().is_none()
            && self.values.gap_in(&connection.spec).is_some()
            && connection.scope(&self.values)?.is_none();
        let new_key = remade && desired.known_key().is_none() && resource.info().identity == Identity::Name;
        if let Some(earlier) = resource.desired.replace(desired).filter(|_| !new_scope) {
            self.claims.redeclare(at, resource, &earlier);
        }
        if !(new_scope || new_key) {
            return Ok(None);
        }
        let (record, observation) = (resource.record.take(), resource.observation.take());
        let old =
            ResourceState { document: None, desired: None, former: None, record, observation, ..resource.clone() };
        resource.scope.take_if(|_| new_scope);
        Ok(old.record.is_some().then_some(old))
    }

    pub(super) fn declared(&mut self, mut resource: ResourceState<'a>, document: &Resource) -> Step<'a> {
        let gives_access = |step: &Step| step.action.is_work() && !step.resource.info().access_lag.is_zero();
        let awaits_access = self.steps_of(&document.depends_on).any(|step| step.awaits_access || gives_access(step));
        let parent_to_come = self
            .steps_of(&document.references)
            .any(|step| matches!(step.action, Action::Create | Action::Replace | Action::Wait));
        // What this plan makes may be exactly what the read lacked, so it is read again during the apply.
        let passes = |cause| match cause {
            Cause::Denied => awaits_access,
            Cause::Busy => self.has_unfinished_write(&resource),
            _ => false,
        };
        if resource.unreadable().is_some_and(|error| parent_to_come || passes(error.cause)) {
            resource.observation = None;
        }

        let mut step = Step { awaits_access, ..self.decide(resource, document) };
        if let Some(reason) = self.unmet_dependency(&step) {
            step.changes.retain(|change| change.path == EXTERNAL);
            step = step.because(Action::Unknown, reason);
        }
        let resource = &step.resource;
        let has_identity = resource.scope.is_some() && resource.known_key().is_some();
        let is_matched = resource.record.is_some() || resource.former.is_some();
        if matches!(step.action, Action::Unknown | Action::Excluded) && !is_matched && !has_identity {
            self.unidentified.entry(resource.info().family).or_insert_with(|| resource.address.clone());
        }
        if let Some(desired) = resource.desired.as_ref().filter(|_| resource.exists() && !step.renews_outputs()) {
            let live = resource.live().map(Arc::as_ref);
            self.values.learn(&resource.address, &desired.name, resource.record.as_deref(), live);
            if step.action.is_work() && step.renews_secret() && generated::path(resource.info(), desired).is_some() {
                self.values.await_secrets(&resource.address);
            }
        }
        step
    }

    /// Whether an earlier run left a write in this scope that may be what keeps a server busy.
    fn has_unfinished_write(&self, resource: &ResourceState) -> bool {
        let mut records = self.state.records.values();
        records.any(|record| record.status() != Status::Ready && Some(&record.scope) == resource.scope.as_ref())
    }

    /// Why the step cannot be known, if something that it depends on cannot.
    pub(super) fn unmet_dependency(&self, step: &Step) -> Option<String> {
        // An output that could not be read looks like a change, and is no ground for stopping the whole apply.
        let incomplete = || step.resource.desired.as_ref().is_some_and(|desired| desired.is_incomplete());
        let at_stake = step.action.is_work() || (step.action == Action::Blocked && incomplete());
        let document = step.resource.document.filter(|_| at_stake && !self.request.guards.destroy)?;
        self.steps_of(step.prerequisites(document)).find_map(|Step { resource, action, .. }| match action {
            Action::Unknown => Some(format!("it depends on {}, which is unknown", resource.address)),
            Action::Excluded if !resource.exists() => {
                Some(format!("it depends on {}, which is excluded and has not been created", resource.address))
            }
            _ => None,
        })
    }

    fn decide(&mut self, resource: ResourceState<'a>, document: &Resource) -> Step<'a> {
        let (Some(desired), true) = (resource.desired.clone(), resource.selected) else {
            return Step::new(resource, Action::Excluded);
        };
        if document.external {
            return self.external(resource);
        }
        let step = Step::new(resource, Action::Unchanged);
        let mut step = match step.resource.observation.clone() {
            Some(Observation::Unknown(error)) => return step.because(Action::Unknown, error.message),
            None if step.resource.exists() => {
                return step.because(Action::Wait, "it can be read only once what it depends on is ready");
            }
            None => return self.create(step, &desired, false),
            Some(Observation::Absent) => self.absent(step, document, &desired),
            Some(Observation::Present(_)) if step.resource.lost_its_secret() => {
                let reason = "its secret never arrived, so it is deleted and issued again";
                self.create(step.because(Action::Create, reason), &desired, false)
            }
            Some(Observation::Present(live)) => self.present(step, document, &desired, &live),
        };
        self.revoke_dropped_entries(&mut step);
        if step.resource.may_be_going(self.now) && !matches!(step.action, Action::Replace | Action::Blocked) {
            let reason = "an earlier run began to delete it, and whether it goes cannot be seen yet";
            return Step { changes: Vec::new(), ..step.because(Action::Unknown, reason) };
        }
        step
    }

    /// What is managed elsewhere has only to be there.
    fn external(&self, resource: ResourceState<'a>) -> Step<'a> {
        let step = Step::new(resource, Action::Excluded);
        match step.resource.observation.clone() {
            Some(Observation::Present(_)) => self.release(step),
            Some(Observation::Absent) => step.because(
                Action::Blocked,
                "it is named as managed elsewhere, but the server lists none of that name; correct the name, or declare it",
            ),
            unread => {
                let reason = match unread {
                    Some(Observation::Unknown(error)) => error.message,
                    _ => "it can be looked up only once what it depends on has been applied".to_owned(),
                };
                // Letting go needs no read.
                self.release(step).because(Action::Unknown, reason)
            }
        }
    }

    fn create(&mut self, mut step: Step<'a>, desired: &Desired, vanished: bool) -> Step<'a> {
        let resource = &step.resource;
        let mut diff = Diff { changes: everything(resource.info(), desired, vanished), warnings: Vec::new() };
        resource.kind.review_create(&Query::new(resource.desired.clone(), None).target(), &mut diff);
        self.warnings.extend(diff.warnings.into_iter().map(|message| Warning::about(resource, message)));
        (step.action, step.changes) = (Action::Create, diff.changes);
        self.check_creation(&mut step, desired);
        if let Some(reason) = refusal(&step.changes) {
            step.block(reason);
        }
        step
    }

    fn check_creation(&mut self, step: &mut Step, desired: &Desired) {
        if let Some(reason) = missing_secret(desired) {
            let message = format!("not checked, and it cannot be created while {reason}");
            self.warnings.push(Warning::about(&step.resource, message));
        }
        if let Some(reason) = self.vault.missing_key().filter(|_| !step.resource.info().issued_secrets.is_empty()) {
            step.block(format!("its secret is returned only once and has to be sealed into the state, but {reason}"));
        }
        if let Some((path, reason)) = generated::path(step.resource.info(), desired).zip(self.vault.missing_key()) {
            step.block(format!("its {path} is generated and has to be sealed into the state, but {reason}"));
        }
    }

    fn absent(&mut self, step: Step<'a>, document: &Resource, desired: &Desired) -> Step<'a> {
        let resource = &step.resource;
        let resuming = resource.record.as_ref().is_some_and(|record| record.operation().is_some());
        match resource.status() {
            None | Some(Status::Deleting) => self.create(step, desired, false),
            Some(Status::Creating) if !resuming => self.create(step, desired, false),
            Some(_) if resource.is_settling(self.now) => match document.wait {
                Wait::Never if !resuming => step,
                _ if resource.status() == Some(Status::Creating) => step.because(
                    Action::Wait,
                    "an earlier run began to create it; if that comes to nothing, the create is sent again",
                ),
                _ => step.because(Action::Wait, "it was created, and cannot be seen yet"),
            },
            Some(_) if resource.info().remade_if_gone => {
                self.create(step.because(Action::Create, MADE_AGAIN), desired, true)
            }
            Some(_) if self.request.guards.may_replace(resource) => {
                let mut step = self.create(step.because(Action::Create, MADE_AGAIN), desired, true);
                step.action = if step.action == Action::Create { Action::Replace } else { step.action };
                step
            }
            Some(_) => {
                let word = shell_word(&resource.address);
                let reason = format!("it is recorded, but has vanished; to make it again, pass --replace {word}");
                Step { changes: everything(resource.info(), desired, true), ..step.because(Action::Blocked, reason) }
            }
        }
    }

    fn present(&mut self, mut step: Step<'a>, document: &Resource, desired: &Desired, live: &Live) -> Step<'a> {
        let resource = &step.resource;
        let query = Query::new(resource.desired.clone(), resource.record.clone());
        let diff = compare(resource.kind, &query, live, &self.vault);
        self.warnings.extend(diff.warnings.into_iter().map(|message| Warning::about(resource, message)));
        step.changes = without_revocations(diff.changes);

        let Some(record) = resource.record.clone() else {
            let step = self.unrecorded(step, live);
            return self.apply_guards(step, desired);
        };
        if let Some(path) = resource.belies_its_intent() {
            let reason =
                format!("its `{path}` is not what the interrupted create asked for, so it may be someone else's");
            return self.apply_guards(step.because(Action::Adopt, reason), desired);
        }
        for takeover in self.claims.takeovers(resource, live) {
            step.notes.push(format!("`{}` exists already; it is taken over, and revoked with its rule", takeover.path));
            step.changes.push(takeover);
        }
        if let Some(protect) = document.protect.filter(|protect| *protect != record.protect) {
            let effect = if protect { Effect::Plain } else { Effect::Risk("it can be deleted from then on".into()) };
            let change = Change::new(PROTECT, Some(&record.protect.to_string()), Some(&protect.to_string()));
            step.changes.push(Change { effect, ..change });
        }
        if document.generation > 0 && document.generation < record.generation {
            let message =
                format!("it was made for `generation` {}, so only a higher one rotates it", record.generation);
            self.warnings.push(Warning::about(resource, message));
        }
        if resource.is_due_to_rotate() {
            let [from, to] = [record.generation, document.generation].map(|generation| generation.to_string());
            step.changes.push(Change::new(GENERATION, Some(&from), Some(&to)));
        }
        self.renew_secret(&mut step, desired, live);
        let resource = &step.resource;
        let restartable = resource.info().restartable;
        let failed = self.waits.policy(resource, Phase::Update).level(&live.health) == Level::Failed;
        step.restart = failed && restartable && self.request.guards.restart_failed;
        if failed && record.status() == Status::Ready && !step.restart {
            let advice = if restartable { " (`apply --restart-failed` restarts it)" } else { "" };
            self.warnings.push(Warning::about(resource, format!("it was ready and is now {}{advice}", live.health)));
        }
        let unfinished = record.status() != Status::Ready && !matches!(document.wait, Wait::Never);
        step = match (step.restart, step.changes.is_empty()) {
            (true, _) => step.because(Action::Update, format!("it is restarted, as it is {}", live.health)),
            (false, false) => Step { action: Action::Update, ..step },
            (false, true) if unfinished || record.operation().is_some() => {
                step.because(Action::Wait, format!("no apply has waited for it to the end; it is {}", live.health))
            }
            (false, true) => step,
        };
        self.apply_guards(step, desired)
    }

    fn unrecorded(&self, mut step: Step<'a>, live: &Live) -> Step<'a> {
        if self.claims.are_all_recorded(&step.resource, live) {
            return Step { action: Action::Create, ..step };
        }
        let Some(former) = step.resource.former.clone() else {
            return step.because(Action::Adopt, "it exists, and is not in the state");
        };
        let reason =
            format!("the recorded {} is gone, and {} has its name", former.id().unwrap_or("object"), another(live));
        step = step.because(Action::Adopt, reason);
        let case = self.case(Purpose::Supersede, &step.resource, &former);
        self.consult_gate(&mut step, case).into_iter().for_each(|hold| step.hold(hold));
        step
    }

    /// Blocks changes that need a flag.
    fn apply_guards(&mut self, mut step: Step<'a>, desired: &Desired) -> Step<'a> {
        let guards = &self.request.guards;
        let immutable = step.changes.iter().find_map(|change| match &change.effect {
            Effect::Replace(reason) => Some(reason.clone()),
            _ => None,
        });
        let may_replace = guards.may_replace(&step.resource);
        let rotates = may_replace && step.resource.info().rotates && step.resource.record.is_some();
        let restarting = step.changes.iter().find(|change| change.effect == Effect::Restart);

        if let Some(reason) = refusal(&step.changes) {
            step.block(reason);
        } else if let Some(reason) = immutable.or_else(|| rotates.then(|| "it is rotated".to_owned())) {
            step = self.replace(step.because(Action::Replace, reason), may_replace);
            if step.action == Action::Replace {
                self.check_creation(&mut step, desired);
            }
        } else if let Some(reason) = guards.forbidden_loss(&step.resource, &step.changes) {
            step.block(reason);
        } else if let Some(change) = restarting.filter(|_| !guards.may_restart(&step.resource)) {
            step.block(format!("changing `{}` restarts it; pass --allow-restart", change.path));
        }
        self.check_secret_at_hand(&mut step, desired);
        step
    }

    fn replace(&self, mut step: Step<'a>, allowed: bool) -> Step<'a> {
        let hold = match step.resource.record.clone() {
            None => Some(Hold::Blocked(
                "it is not in the state either; make the spec match it, or run `reconcile adopt` first".to_owned(),
            )),
            Some(record) => {
                let pinned_by = self.current_mentions().and_then(|mentions| mentions.pinned_by.clone());
                let case = Case {
                    named_by: pinned_by.map(Mention::InField),
                    ..self.case(Purpose::Replace, &step.resource, &record)
                };
                let hold = self.consult_gate(&mut step, case);
                let word = shell_word(&step.resource.address);
                if allowed || step.resource.belies_its_intent().is_some() {
                    hold
                } else if step.resource.info().holds_data && is_replaced_for_drift(&step.changes) {
                    let advice = "that was done outside the specs, so take it in with `reconcile adopt --write`";
                    Some(Hold::Blocked(advice.to_owned()))
                } else {
                    Some(Hold::Blocked(format!("to delete it and make it again, pass --replace {word}")))
                }
            }
        };
        match hold {
            Some(Hold::Blocked(obstacle)) => {
                step.block(format!("{}; {obstacle}", step.reason.as_deref().unwrap_or_default()))
            }
            Some(hold) => step.hold(hold),
            None => {}
        }
        step
    }
}

fn is_replaced_for_drift(changes: &[Change]) -> bool {
    let mut causes = changes.iter().filter(|change| matches!(change.effect, Effect::Replace(_))).peekable();
    causes.peek().is_some() && causes.all(|change| change.drift)
}

fn refusal(changes: &[Change]) -> Option<String> {
    changes.iter().find_map(|change| match &change.effect {
        Effect::Refused(reason) => Some(reason.clone()),
        _ => None,
    })
}
