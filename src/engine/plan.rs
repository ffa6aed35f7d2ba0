use std::collections::BTreeSet;
use std::time::Duration;

use serde::Serialize;

use super::entries::Handover;
use super::request::Request;
use super::resource_state::ResourceState;
use crate::address::Address;
use crate::gate::{Case, Decision, DeletePermit, ForgetPermit, Hold};
use crate::resource::Change;
use crate::rules::Violation;
use crate::spec::Resource;
use crate::yaml::Diagnostic;

/// The changes that are made in the state alone.
pub const PROTECT: &str = "protect";
pub const EXTERNAL: &str = "external";
pub const GENERATION: &str = "generation";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Create,
    Update,
    Replace,
    Delete,
    Adopt,
    Wait,
    Orphan,
    Unknown,
    Blocked,
    Unchanged,
    /// Left out by `--target` or `--exclude`.
    Excluded,
}

impl Action {
    pub const COUNTED: [Self; 10] = [
        Self::Create,
        Self::Update,
        Self::Replace,
        Self::Delete,
        Self::Adopt,
        Self::Wait,
        Self::Orphan,
        Self::Unknown,
        Self::Blocked,
        Self::Unchanged,
    ];

    pub fn word(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Update => "update",
            Self::Replace => "replace",
            Self::Delete => "delete",
            Self::Adopt => "adopt",
            Self::Wait => "wait",
            Self::Orphan => "orphan",
            Self::Unknown => "unknown",
            Self::Blocked => "blocked",
            Self::Unchanged => "unchanged",
            Self::Excluded => "excluded",
        }
    }

    /// Whether `apply` has something to do for it.
    pub fn is_work(self) -> bool {
        self <= Self::Wait
    }
}

pub struct Step<'a> {
    pub resource: ResourceState<'a>,
    pub action: Action,
    pub changes: Vec<Change>,
    pub reason: Option<String>,
    /// Facts for the reviewer that call for no change.
    pub notes: Vec<String>,
    /// `--restart-failed` applies to it.
    pub restart: bool,
    /// An orphan that still grants access.
    pub grants_access: bool,
    /// Its action, were it not blocked for a stale checkout.
    pub(super) unless_stale: Option<Action>,
    /// A key or a grant that it depends on is still to come.
    pub(super) awaits_access: bool,
    /// What it deletes, revokes or forgets.
    pub(super) removal: Option<Box<Removal>>,
}

pub struct Removal {
    pub case: Case,
    /// The gate's last word on the case.
    pub decision: Decision,
    /// The steps that must delete their objects before this one deletes its own.
    pub contains: Vec<usize>,
    /// The steps that delete its users. They go first too, although nothing in the specs may say so.
    pub users: Vec<usize>,
    /// The kinds and ids of all that it was seen to hold.
    pub contents: BTreeSet<(&'static str, String)>,
    /// What spoke against it when it was reviewed.
    pub hazards: BTreeSet<String>,
    pub handovers: Vec<Handover>,
}

impl<'a> Step<'a> {
    pub(super) fn new(resource: ResourceState<'a>, action: Action) -> Self {
        Self {
            notes: resource.live().map_or_else(Vec::new, |live| live.notes.clone()),
            resource,
            action,
            changes: Vec::new(),
            reason: None,
            restart: false,
            grants_access: false,
            unless_stale: None,
            awaits_access: false,
            removal: None,
        }
    }

    pub(super) fn delete_permit(&self) -> Option<&DeletePermit> {
        match &self.removal.as_ref()?.decision {
            Decision::Delete(permit) => Some(permit),
            _ => None,
        }
    }

    pub(super) fn forget_permit(&self) -> Option<&ForgetPermit> {
        match &self.removal.as_ref()?.decision {
            Decision::Forget(permit) => Some(permit),
            _ => None,
        }
    }

    pub(super) fn contains(&self) -> &[usize] {
        self.removal.as_ref().map_or(&[], |removal| &removal.contains)
    }

    pub(super) fn handovers(&self) -> &[Handover] {
        self.removal.as_ref().map_or(&[], |removal| &removal.handovers)
    }

    /// Whether it sends a create or an update.
    pub(super) fn writes(&self) -> bool {
        let is_remote = |change: &Change| ![PROTECT, EXTERNAL].contains(&change.path.as_str());
        match self.action {
            Action::Create | Action::Replace => true,
            Action::Update | Action::Adopt | Action::Wait => self.changes.iter().any(is_remote),
            _ => false,
        }
    }

    /// Whether its outputs will be other than they are now.
    pub(super) fn renews_outputs(&self) -> bool {
        let versioned = |change: &Change| self.resource.info().is_versioned(&change.path);
        matches!(self.action, Action::Create | Action::Replace)
            || (self.action.is_work() && self.changes.iter().any(versioned))
    }

    /// Whether it changes its kind's `generated_secret` in place.
    pub(super) fn renews_secret(&self) -> bool {
        self.changes.iter().any(|change| Some(change.path.as_str()) == self.resource.info().generated_secret)
    }

    /// Whether it is updated to have another parent than the object of `container`.
    pub(super) fn moves_out_of(&self, container: &Step) -> bool {
        let parents =
            self.resource.info().parents.iter().filter(|parent| parent.kind == container.resource.info().name);
        let mut moves = parents.filter_map(|parent| self.changes.iter().find(|change| change.path == parent.path));
        let is_from_it = |change: &Change| change.live.is_some() && change.live.as_deref() == container.resource.id();
        self.action == Action::Update && container.action != Action::Replace && moves.any(is_from_it)
    }

    /// What must be applied before it. An urgent change waits only for the outputs that it uses.
    pub(super) fn prerequisites<'r>(&self, document: &'r Resource) -> &'r [Address] {
        let declared = |path: &str| self.resource.desired.as_ref()?.fields.get(path)?.plain();
        let urgent = self.resource.info().urgent.iter().any(|(path, value)| declared(path) == Some(value));
        let in_place = !matches!(self.action, Action::Create | Action::Replace);
        if urgent && in_place { &document.references } else { &document.depends_on }
    }

    pub(super) fn because(mut self, action: Action, reason: impl Into<String>) -> Self {
        (self.action, self.reason) = (action, Some(reason.into()));
        self
    }

    pub(super) fn block(&mut self, reason: String) {
        (self.action, self.reason) = (Action::Blocked, Some(reason));
    }

    /// Follows the gate, if that keeps the object.
    pub(super) fn hold(&mut self, hold: Hold) {
        (self.action, self.reason) = match hold {
            Hold::NeedsContents => return,
            Hold::Excluded => (Action::Excluded, None),
            Hold::Orphan(reason) => (Action::Orphan, Some(reason)),
            Hold::Unknown(reason) => (Action::Unknown, Some(reason)),
            Hold::Blocked(reason) => (Action::Blocked, Some(reason)),
        };
    }

    /// Whether it destroys, revokes or restarts something.
    pub fn is_dangerous(&self) -> bool {
        matches!(self.action, Action::Delete | Action::Replace)
            || (self.action.is_work() && self.changes.iter().any(|change| change.risk().is_some()))
    }

    /// Whether it is worth more than a count.
    pub fn is_listed(&self) -> bool {
        self.action < Action::Unchanged
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Warning {
    pub address: Option<Address>,
    pub message: String,
}

impl Warning {
    pub fn about(resource: &ResourceState, message: impl Into<String>) -> Self {
        Self { address: Some(resource.address.clone()), message: message.into() }
    }

    pub(super) fn of_specs(Diagnostic { span, message, help }: &Diagnostic) -> Self {
        let place = span.as_ref().map(|span| format!("{span}: ")).unwrap_or_default();
        Self::general(format!("{place}{message}{}", help.as_ref().map(|help| format!("; {help}")).unwrap_or_default()))
    }

    pub(super) fn general(message: String) -> Self {
        Self { address: None, message }
    }
}

/// What `apply` never touches.
#[derive(Default)]
pub struct Survey {
    pub found: Vec<Unmanaged>,
    /// Some of it could not be listed. The plan's warnings say what.
    pub incomplete: bool,
}

/// An object that nothing manages, or the undeclared settings of a managed one.
pub struct Unmanaged {
    pub address: Address,
    /// Empty for a whole object.
    pub fields: Vec<Change>,
    /// What a whole entry set consists of.
    pub entries: Vec<String>,
}

pub struct Plan<'a> {
    /// The declared resources in the order of `Specs::resources`, and then the orphans.
    pub steps: Vec<Step<'a>>,
    pub warnings: Vec<Warning>,
    /// Facts that belong to no step.
    pub notes: Vec<String>,
    pub violations: Vec<Violation>,
    /// `None` unless it was asked for.
    pub unmanaged: Option<Survey>,
    pub(super) request: Request,
    /// On the run's clock.
    pub(super) made_at: Duration,
}

impl Plan<'_> {
    pub fn count(&self, action: Action) -> usize {
        self.steps.iter().filter(|step| step.action == action).count()
    }

    pub fn has_work(&self) -> bool {
        self.steps.iter().any(|step| step.action.is_work())
    }

    pub fn is_pending(&self) -> bool {
        let counts_orphans = !self.request.only_drift || self.unmanaged.is_some();
        let is_in_doubt = self.unmanaged.is_some() && self.may_leave_access_behind();
        self.has_work()
            || !self.unmanaged().is_empty()
            || is_in_doubt
            || (counts_orphans && self.leaves_access_behind())
    }

    pub fn unmanaged(&self) -> &[Unmanaged] {
        self.unmanaged.as_ref().map_or(&[], |survey| &survey.found)
    }

    /// Whether something could not be read.
    pub fn is_incomplete(&self) -> bool {
        self.count(Action::Unknown) > 0 || self.unmanaged.as_ref().is_some_and(|survey| survey.incomplete)
    }

    pub fn leaves_access_behind(&self) -> bool {
        self.steps.iter().any(|step| step.grants_access)
    }

    /// Whether a grant has left the specs, and could not be read.
    pub fn may_leave_access_behind(&self) -> bool {
        let orphans = self.steps.iter().map(|step| &step.resource).filter(|it| it.document.is_none() && it.selected);
        let is_unread = |it: &ResourceState| it.observation.is_none() || it.unreadable().is_some();
        orphans.filter(|it| it.is_a_grant() && !it.is_let_go()).any(is_unread)
    }

    /// The orphans that only wait to be asked to go.
    pub fn removable(&self) -> Vec<&ResourceState<'_>> {
        let declared: BTreeSet<_> =
            self.steps.iter().filter_map(|step| Some(&step.resource.document?.address)).collect();
        let kept = self.steps.iter().filter(|step| step.action == Action::Orphan && step.removal.is_none());
        kept.map(|step| &step.resource).filter(|orphan| !declared.contains(&orphan.address)).collect()
    }

    /// The steps to show, with what a reviewer must not miss first.
    pub fn listed(&self) -> Vec<&Step<'_>> {
        let rank = |step: &Step| match step.action {
            Action::Delete => 0,
            Action::Replace => 1,
            Action::Blocked => 2,
            _ if step.is_dangerous() => 3,
            Action::Unknown => 4,
            _ => 5,
        };
        let mut listed: Vec<_> = self.steps.iter().filter(|step| step.is_listed()).collect();
        listed.sort_by_key(|step| (rank(step), step.action, &step.resource.address));
        listed
    }
}
