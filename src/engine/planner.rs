//! Decides what to do about each declared resource. It sends nothing and writes nothing.

use std::collections::HashMap;
use std::sync::Arc;

use super::claims::Claims;
use super::compare::{compare, everything, missing_secret};
use super::connections::Prepared;
use super::values::Values;
use super::{Action, Engine, Guards, Plan, ResourceState, Step, Warning};
use crate::resource::{Address, Cause, Change, Desired, Effect, Identity, Level, Live, Observation, Pattern, Phase};
use crate::secret::is_unknown;
use crate::spec::{Resource, Wait};
use crate::state::{Record, Status};
use crate::yaml::Diagnostic;

pub struct Planner<'e, 'a> {
    pub engine: &'e Engine<'a>,
    pub guards: &'e Guards,
    pub claims: Claims,
    pub steps: Vec<Step<'a>>,
    pub warnings: Vec<Warning>,
    /// By family, a declared resource whose identity could not be worked out.
    pub unidentified: HashMap<&'static str, Address>,
    /// Outputs as they will be: a resource that is to be made has none yet.
    values: Values,
    /// For each declared step: whether a key or grant that it depends on is still to come.
    awaits_access: Vec<bool>,
}

pub fn plan<'a>(
    engine: &Engine<'a>,
    subjects: Vec<ResourceState<'a>>,
    guards: &Guards,
) -> Result<Plan<'a>, Vec<Diagnostic>> {
    let goes =
        |subject: &ResourceState| subject.selected && (guards.destroy || (guards.prune && subject.resource.is_none()));
    let mut planner = Planner {
        engine,
        guards,
        claims: Claims::new(&subjects, goes),
        steps: Vec::with_capacity(subjects.len()),
        warnings: Vec::new(),
        unidentified: HashMap::new(),
        values: Values::new(engine),
        awaits_access: Vec::new(),
    };
    let mut left_behind = Vec::new();
    for mut subject in subjects {
        let step = match subject.resource {
            Some(resource) if !guards.destroy => {
                left_behind.extend(planner.refresh(&mut subject, resource)?);
                planner.declared(subject, resource)
            }
            _ => planner.departing(subject),
        };
        planner.steps.push(step);
    }
    planner.steps.extend(left_behind.into_iter().map(|subject| Step::new(subject, Action::Orphan)));
    planner.warn_of_idle_replaces();
    Ok(Plan { steps: planner.steps, warnings: planner.warnings })
}

impl<'a> Planner<'_, 'a> {
    fn steps_of<'s>(&'s self, addresses: &'s [Address]) -> impl Iterator<Item = (usize, &'s Step<'a>)> {
        addresses.iter().filter_map(|address| self.engine.specs.position(address)).map(|at| (at, &self.steps[at]))
    }

    /// Completes the spec again, with the outputs as planned. If its identity thereby becomes
    /// unknown, it is a new object, and the old one is returned.
    fn refresh(
        &mut self,
        subject: &mut ResourceState<'a>,
        resource: &Resource,
    ) -> Result<Option<ResourceState<'a>>, Vec<Diagnostic>> {
        if resource.references.is_empty() {
            return Ok(None);
        }
        let desired = resource.desire(&self.values)?;
        let remade = self
            .steps_of(&resource.references)
            .any(|(_, step)| matches!(step.action, Action::Create | Action::Replace));
        let connection = &self.engine.specs.connections[&resource.address.connection];
        let new_scope = remade && {
            let prepared = Prepared::new(connection, &self.values)?;
            prepared.scope.is_none() && prepared.gap.is_some() && subject.live().is_none()
        };
        let new_key = remade && is_unknown(&desired.key) && subject.kind.info().identity == Identity::Name;
        if let Some(earlier) = subject.desired.replace(desired).filter(|_| !new_scope) {
            self.claims.redeclare(subject, &earlier);
        }
        if !(new_scope || new_key) {
            return Ok(None);
        }
        let old = ResourceState {
            resource: None,
            desired: None,
            record: subject.record.take(),
            observation: subject.observation.take(),
            ..subject.clone()
        };
        subject.scope.take_if(|_| new_scope);
        Ok(old.record.is_some().then_some(old))
    }

    fn declared(&mut self, mut subject: ResourceState<'a>, resource: &Resource) -> Step<'a> {
        let awaits_access = self.steps_of(&resource.depends_on).any(|(at, step)| {
            self.awaits_access[at] || (step.action.is_work() && !step.subject.kind.info().access_lag.is_zero())
        });
        self.awaits_access.push(awaits_access);
        let parent_to_come = self
            .steps_of(&resource.references)
            .any(|(_, step)| matches!(step.action, Action::Create | Action::Replace | Action::Wait));
        // What this plan makes may be exactly what the read lacked, so it is read again during the apply.
        let passes = |cause| match cause {
            Cause::Denied => awaits_access,
            Cause::Busy => self.has_unfinished_write(&subject),
            _ => false,
        };
        if subject.unreadable().is_some_and(|error| parent_to_come || passes(error.cause)) {
            subject.observation = None;
        }

        let mut step = self.decide(subject, resource);
        // An output that could not be read looks like a change, and is no ground for stopping the whole apply.
        let incomplete = step.subject.desired.as_ref().is_some_and(|desired| desired.is_incomplete());
        if (step.action.is_work() || (step.action == Action::Blocked && incomplete))
            && let Some(reason) = self.unmet_dependency(step.prerequisites(resource))
        {
            step.changes.clear();
            step = step.because(Action::Unknown, reason);
        }
        let subject = &step.subject;
        let has_identity =
            subject.scope.is_some() && subject.desired.as_ref().is_some_and(|desired| !is_unknown(&desired.key));
        if matches!(step.action, Action::Unknown | Action::Excluded) && subject.record.is_none() && !has_identity {
            self.unidentified.entry(subject.kind.info().family).or_insert_with(|| subject.address.clone());
        }
        if let Some(desired) = subject.desired.as_ref().filter(|_| subject.exists() && !step.renews_outputs()) {
            self.values.learn(
                &subject.address,
                &desired.name,
                subject.record.as_deref(),
                subject.live().map(Arc::as_ref),
            );
        }
        step
    }

    /// Whether an earlier run left a write in this scope that may be what keeps a server busy.
    fn has_unfinished_write(&self, subject: &ResourceState) -> bool {
        let mut records = self.engine.state.records.values();
        records.any(|record| record.status != Status::Ready && Some(&record.scope) == subject.scope.as_ref())
    }

    fn unmet_dependency(&self, prerequisites: &[Address]) -> Option<String> {
        self.steps_of(prerequisites).find_map(|(_, step)| match step.action {
            Action::Unknown => Some(format!("it depends on {}, which is unknown", step.subject.address)),
            Action::Excluded if !step.subject.exists() => {
                Some(format!("it depends on {}, which is excluded and has not been created", step.subject.address))
            }
            _ => None,
        })
    }

    fn decide(&mut self, subject: ResourceState<'a>, resource: &Resource) -> Step<'a> {
        let (Some(desired), true) = (subject.desired.clone(), subject.selected) else {
            return Step::new(subject, Action::Excluded);
        };
        if resource.external {
            return external(subject);
        }
        let step = Step::new(subject, Action::Unchanged);
        match step.subject.observation.clone() {
            Some(Observation::Unknown(error)) => step.because(Action::Unknown, error.message),
            None if step.subject.exists() => {
                step.because(Action::Wait, "it can be read only once what it depends on is ready")
            }
            None => self.create(step, &desired, false),
            Some(Observation::Absent) => {
                let mut step = self.absent(step, resource, &desired);
                step.changes.extend(self.unseen_revocations(&step.subject));
                step
            }
            Some(Observation::Present(_)) if step.subject.lost_its_secret() => self.create(
                step.because(Action::Create, "its secret never arrived, so it is deleted and issued again"),
                &desired,
                false,
            ),
            Some(Observation::Present(live)) => match self.present(step, resource, &desired, &live) {
                step if matches!(step.action, Action::Replace | Action::Blocked) => step,
                step if self.engine.may_be_going(&step.subject) => {
                    let reason = "an earlier run began to delete it, and whether it goes cannot be seen yet";
                    Step { changes: Vec::new(), ..step.because(Action::Unknown, reason) }
                }
                step => step,
            },
        }
    }

    fn create(&mut self, mut step: Step<'a>, desired: &Desired, vanished: bool) -> Step<'a> {
        (step.action, step.changes) = (Action::Create, everything(desired, vanished));
        self.check_creation(&mut step, desired);
        step
    }

    fn check_creation(&mut self, step: &mut Step, desired: &Desired) {
        if let Some(reason) = missing_secret(desired) {
            self.warnings
                .push(Warning::about(&step.subject, format!("not checked, and it cannot be created while {reason}")));
        }
        if let Some(reason) =
            self.engine.vault.missing_key().filter(|_| !step.subject.kind.info().issued_secrets.is_empty())
        {
            step.block(format!("its secret is returned only once and has to be sealed into the state, but {reason}"));
        }
    }

    /// Whether a create is so recent that absence proves nothing.
    pub fn is_settling(&self, subject: &ResourceState) -> bool {
        let settling_time = subject.kind.info().settling_time;
        let unseen =
            |record: &Record| record.sent_at.is_some_and(|sent| self.engine.context.clock.since(sent) < settling_time);
        subject.record.as_ref().is_some_and(|record| unseen(record) || record.checkpoint.is_some())
    }

    fn absent(&mut self, step: Step<'a>, resource: &Resource, desired: &Desired) -> Step<'a> {
        let subject = &step.subject;
        let resuming = subject.record.as_ref().is_some_and(|record| record.checkpoint.is_some());
        match subject.status() {
            None | Some(Status::Deleting) => self.create(step, desired, false),
            Some(Status::Creating) if !resuming => self.create(step, desired, false),
            Some(_) if self.is_settling(subject) => match resource.wait {
                Wait::Never if !resuming => step,
                _ => step.because(Action::Wait, "it was created, and cannot be seen yet"),
            },
            Some(_) if subject.kind.info().remade_if_gone => {
                self.create(step.because(Action::Create, "it has vanished, and is made again"), desired, true)
            }
            Some(_) if Pattern::any_matches(&self.guards.replace, &subject.address) => {
                let mut step =
                    self.create(step.because(Action::Create, "it has vanished, and is made again"), desired, true);
                step.action = if step.action == Action::Create { Action::Replace } else { step.action };
                step
            }
            Some(_) => {
                let reason =
                    format!("it is recorded, but has vanished; to make it again, pass --replace '{}'", subject.address);
                Step { changes: everything(desired, true), ..step.because(Action::Blocked, reason) }
            }
        }
    }

    /// The entries that have left the spec, and that an unfinished write may have added although none can be seen.
    fn unseen_revocations(&self, subject: &ResourceState) -> Vec<Change> {
        if subject.kind.info().identity != Identity::Entries || subject.record.is_none() {
            return Vec::new();
        }
        let mut changes = compare(subject.kind, &subject.query(), &Live::default(), &self.engine.vault).changes;
        changes.retain(|change| change.desired.is_none() && !self.claims.is_held(subject, &change.path));
        changes
    }

    fn present(&mut self, mut step: Step<'a>, resource: &Resource, desired: &Desired, live: &Live) -> Step<'a> {
        let subject = &step.subject;
        let info = subject.kind.info();
        let query = super::resource_state::Query { desired: subject.desired.clone(), record: subject.record.clone() };
        let mut diff = compare(subject.kind, &query, live, &self.engine.vault);
        self.warnings.extend(diff.warnings.into_iter().map(|message| Warning::about(subject, message)));
        diff.changes.retain(|change| change.desired.is_some() || !self.claims.is_held(subject, &change.path));
        step.changes = diff.changes;

        let Some(record) = subject.record.clone() else {
            let ours = info.identity == Identity::Entries
                && live.fields.keys().all(|path| self.claims.is_recorded(subject, path));
            step = if ours {
                Step { action: Action::Create, ..step }
            } else {
                step.because(Action::Adopt, "it exists, and is not in the state")
            };
            return self.weigh(step, resource, desired);
        };
        if let Some(protect) = resource.protect.filter(|protect| *protect != record.protect) {
            let effect = if protect { Effect::Plain } else { Effect::Risk("it can be deleted from then on".into()) };
            step.changes.push(Change {
                effect,
                ..Change::new(PROTECT, Some(&record.protect.to_string()), Some(&protect.to_string()))
            });
        }
        let failed = self.engine.wait_policy(subject, Phase::Update).level(&live.health) == Level::Failed;
        step.restart = failed && info.restartable && self.guards.restart_failed;
        if failed && record.status == Status::Ready && !step.restart {
            let advice = if info.restartable { " (`apply --restart-failed` restarts it)" } else { "" };
            self.warnings
                .push(Warning::about(&step.subject, format!("it was ready and is now {}{advice}", live.health)));
        }
        let waits =
            record.checkpoint.is_some() || (record.status != Status::Ready && !matches!(resource.wait, Wait::Never));
        step = match (step.restart, step.changes.is_empty()) {
            (true, _) => step.because(Action::Update, format!("it is restarted, as it is {}", live.health)),
            (false, false) => Step { action: Action::Update, ..step },
            (false, true) if waits => {
                step.because(Action::Wait, format!("no apply has waited for it to the end; it is {}", live.health))
            }
            (false, true) => step,
        };
        self.weigh(step, resource, desired)
    }

    /// Holds the changes against the guards.
    fn weigh(&mut self, mut step: Step<'a>, resource: &Resource, desired: &Desired) -> Step<'a> {
        let address = step.subject.address.clone();
        let find =
            |pick: fn(&Effect) -> Option<&String>| step.changes.iter().find_map(|change| pick(&change.effect)).cloned();
        let refusal = find(|effect| if let Effect::Refused(reason) = effect { Some(reason) } else { None });
        let immutable = find(|effect| if let Effect::Replace(reason) = effect { Some(reason) } else { None });
        let may_replace = Pattern::any_matches(&self.guards.replace, &address);
        let rotation = (may_replace && step.subject.kind.info().rotates && step.subject.record.is_some())
            .then(|| "it is rotated".to_owned());
        let restarting =
            step.changes.iter().find(|change| change.effect == Effect::Restart).map(|change| change.path.clone());

        if let Some(reason) = refusal {
            step.block(reason);
        } else if let Some(reason) = immutable.or(rotation) {
            let obstacle = match (&step.subject.record, may_replace) {
                (None, _) => Some(
                    "it is not in the state either; make the spec match it, or run `reconcile adopt` first".to_owned(),
                ),
                (Some(_), false) => Some(format!("to delete it and make it again, pass --replace '{address}'")),
                (Some(_), true) => self.obstacle_to_deleting(&step.subject, resource.protect),
            };
            match obstacle {
                Some(obstacle) => step.block(format!("{reason}; {obstacle}")),
                None => {
                    step = step.because(Action::Replace, reason);
                    self.check_creation(&mut step, desired);
                }
            }
        } else if let Some(path) = restarting.filter(|_| !self.guards.allow_restart) {
            step.block(format!("changing `{path}` restarts it; pass --allow-restart"));
        }
        step
    }

    fn warn_of_idle_replaces(&mut self) {
        for pattern in &self.guards.replace {
            let used = |step: &Step| {
                matches!(step.action, Action::Replace | Action::Blocked) && pattern.matches(&step.subject.address)
            };
            if !self.steps.iter().any(used) {
                let message = format!("--replace '{pattern}' has no effect: nothing that it matches needs replacing");
                self.warnings.push(Warning { address: None, message });
            }
        }
    }
}

/// What is managed elsewhere has only to be there.
fn external(subject: ResourceState<'_>) -> Step<'_> {
    let step = Step::new(subject, Action::Excluded);
    match step.subject.observation.clone() {
        Some(Observation::Present(_)) => step,
        Some(Observation::Absent) => step.because(
            Action::Blocked,
            "it is named as managed elsewhere, but the server lists none of that name; correct the name, or declare it",
        ),
        Some(Observation::Unknown(error)) => step.because(Action::Unknown, error.message),
        None => step.because(Action::Unknown, "it can be looked up only once what it depends on has been applied"),
    }
}

/// The one change that is made in the state alone.
pub const PROTECT: &str = "protect";
