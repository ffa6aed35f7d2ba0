//! Decides what to do about each resource, as a function of a snapshot, the request and the time.
//!
//! It has no client, clock or environment. What only a server can say is asked between `draft` and `finish`,
//! and comes back as data.

mod answers;
mod declared;
mod exclusive;
mod idle_flags;
mod mentions;
mod removal;
mod removed;
mod renewal;
mod same_work;
#[cfg(test)]
mod tests;
mod undoing;

use std::collections::HashMap;
use std::sync::Arc;

pub use answers::{Answers, Questions};

use self::mentions::Mentions;
use self::undoing::Undone;
use super::entries::Claims;
use super::plan::{Action, Plan, Step, Warning};
use super::request::Request;
use super::resource_state::ResourceState;
use super::values::Values;
use super::wait::WaitLayers;
use crate::address::Address;
use crate::clock::Moment;
use crate::resource::Change;
use crate::secret::Gap;
use crate::spec::{ConnectionSpec, Specs};
use crate::state::{State, Vault};
use crate::yaml::Diagnostic;

/// All that is known before planning.
pub struct Snapshot<'s, 'a> {
    pub specs: &'a Specs,
    pub state: &'a State,
    /// The declared resources in the order of `Specs::resources`, and then the orphans.
    pub resources: Vec<ResourceState<'a>>,
    /// The secrets that are at hand.
    pub values: Values,
    pub vault: Arc<Vault>,
    pub waits: WaitLayers<'s>,
}

/// A plan that the servers have not been asked about. It holds no leave to delete what may have contents.
pub struct Draft<'s, 'a> {
    specs: &'a Specs,
    state: &'a State,
    vault: Arc<Vault>,
    waits: WaitLayers<'s>,
    request: &'s Request,
    now: Moment,
    /// Outputs as they will be: a resource that is to be made has none yet.
    values: Values,
    claims: Claims,
    /// By the position of each resource that may go.
    mentions: HashMap<usize, Mentions>,
    /// By family, a declared resource whose identity could not be worked out.
    unidentified: HashMap<&'static str, Address>,
    undone: Vec<Undone>,
    steps: Vec<Step<'a>>,
    warnings: Vec<Warning>,
}

pub fn draft<'s, 'a>(
    snapshot: Snapshot<'s, 'a>,
    request: &'s Request,
    now: Moment,
) -> Result<Draft<'s, 'a>, Vec<Diagnostic>> {
    let Snapshot { specs, state, resources, values, vault, waits } = snapshot;
    let mut draft = Draft {
        specs,
        state,
        vault,
        waits,
        request,
        now,
        values,
        claims: Claims::new(&resources, |resource| is_asked_to_go(resource, request)),
        mentions: mentions::find(specs, &resources, request),
        unidentified: HashMap::new(),
        undone: Vec::new(),
        steps: Vec::with_capacity(resources.len()),
        warnings: specs.warnings.iter().map(Warning::of_specs).collect(),
    };
    let mut left_behind = Vec::new();
    for (at, mut resource) in resources.into_iter().enumerate() {
        let step = match resource.document {
            Some(document) if !request.guards.destroy => {
                left_behind.extend(draft.complete_anew(at, &mut resource, document)?);
                draft.declared(resource, document)
            }
            _ => draft.departing(resource),
        };
        draft.steps.push(step);
    }
    draft.steps.extend(left_behind.into_iter().map(|resource| Step::new(resource, Action::Orphan)));
    draft.revoke_unclaimed_entries();
    draft.refuse_to_keep_what_would_be_revoked();
    draft.mark_same_work();
    draft.warnings.extend(idle_flags::warnings(&draft.steps, request));
    Ok(draft)
}

fn is_asked_to_go(resource: &ResourceState, request: &Request) -> bool {
    let guards = &request.guards;
    // A protected document that has a record blocks the plan. One that has none is simply left standing.
    let stands = resource.is_let_go()
        || (resource.record.is_none() && resource.document.is_some_and(|it| it.protect == Some(true)));
    resource.selected
        && !stands
        && (guards.destroy || resource.removed.is_some() || (guards.prune && resource.document.is_none()))
}

impl<'a> Draft<'_, 'a> {
    pub fn steps(&self) -> &[Step<'a>] {
        &self.steps
    }

    /// Whether anything is managed through the connection, during this run or after it.
    pub fn still_needs(&self, connection: &ConnectionSpec) -> bool {
        let mut own =
            self.steps.iter().map(|step| &step.resource).filter(|it| it.address.connection == connection.name);
        own.any(|resource| resource.record.is_some() || !self.request.guards.destroy)
    }

    /// Whether the connection is made of an output that this plan renews.
    pub fn rebuilds(&self, connection: &ConnectionSpec) -> bool {
        self.values.gap_in(&connection.spec) == Some(Gap::Later)
    }

    /// `environment` is the name that rules see.
    pub fn finish(mut self, answers: Answers, environment: Option<&str>) -> Plan<'a> {
        self.take_verdicts(answers.verdicts);
        let contents = self.take_contents(answers.contents);
        self.spread(&contents);
        let violations = if self.request.only_drift { Vec::new() } else { self.apply_rules(environment) };
        if !violations.is_empty() {
            self.spread(&contents);
        }
        self.mark_undoing();
        self.block_stale(&answers.lineages);
        if self.request.only_drift {
            self.note_access_that_awaits_removal();
            self.steps.iter_mut().for_each(keep_only_drift);
        }
        Plan {
            notes: if self.request.only_drift { Vec::new() } else { self.note_finished_removals() },
            steps: self.steps,
            warnings: self.warnings,
            violations,
            unmanaged: None,
            request: self.request.clone(),
            made_at: self.now.into_run,
        }
    }

    /// Of the resource whose step is being drafted.
    fn current_mentions(&self) -> Option<&Mentions> {
        self.mentions.get(&self.steps.len())
    }

    fn steps_of<'d>(&'d self, addresses: &'d [Address]) -> impl Iterator<Item = &'d Step<'a>> {
        addresses.iter().filter_map(|address| self.specs.position(address)).map(|at| &self.steps[at])
    }
}

fn keep_only_drift(step: &mut Step) {
    step.removal = None;
    if step.is_listed() && step.action != Action::Unknown {
        step.changes.retain(|change| change.drift);
        step.changes.extend(remade(&step.resource));
        if step.changes.is_empty() {
            (step.action, step.reason) = (Action::Unchanged, None);
            step.notes = step.resource.live().map_or_else(Vec::new, |live| live.notes.clone());
        }
    }
}

/// The recorded object was deleted, and another was made under its name.
fn remade(resource: &ResourceState) -> Option<Change> {
    let (former, live) = (resource.former.as_ref().filter(|_| !resource.is_external())?, resource.live()?);
    let recorded = former.id().or(former.outputs.get("id").map(String::as_str));
    Some(Change { drift: true, ..Change::new("id", live.id.as_deref(), recorded) })
}
