use serde::Serialize;

use super::ResourceState;
use crate::resource::{Address, Change, Effect, Pattern};
use crate::spec::Resource;

/// What the user has allowed.
#[derive(Clone, Default)]
pub struct Guards {
    pub prune: bool,
    pub adopt: bool,
    pub allow_data_loss: Vec<Pattern>,
    pub replace: Vec<Pattern>,
    pub allow_restart: bool,
    pub restart_failed: bool,
    /// Delete what is recorded, declared or not.
    pub destroy: bool,
}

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
    pub subject: ResourceState<'a>,
    pub action: Action,
    pub changes: Vec<Change>,
    pub reason: Option<String>,
    /// Facts for the reviewer that call for no change.
    pub notes: Vec<String>,
    /// `--restart-failed` applies to it.
    pub restart: bool,
    /// An orphan that still grants access.
    pub grants_access: bool,
    /// The steps that must delete their objects before this one deletes its own.
    pub(super) contains: Vec<usize>,
}

impl<'a> Step<'a> {
    pub(super) fn new(subject: ResourceState<'a>, action: Action) -> Self {
        let notes = subject.live().map_or_else(Vec::new, |live| live.notes.clone());
        Self {
            subject,
            action,
            changes: Vec::new(),
            reason: None,
            notes,
            restart: false,
            grants_access: false,
            contains: Vec::new(),
        }
    }

    /// Whether its outputs will be other than they are now.
    pub(super) fn renews_outputs(&self) -> bool {
        let versioned = |change: &Change| self.subject.kind.info().versioned.contains(&change.path.as_str());
        matches!(self.action, Action::Create | Action::Replace)
            || (self.action.is_work() && self.changes.iter().any(versioned))
    }

    /// What must be applied before it. An urgent change waits only for the outputs that it uses.
    pub(super) fn prerequisites<'r>(&self, resource: &'r Resource) -> &'r [Address] {
        let declared = |path: &str| self.subject.desired.as_ref()?.fields.get(path)?.plain();
        let urgent = self.subject.kind.info().urgent.iter().any(|(path, value)| declared(path) == Some(value));
        let in_place = !matches!(self.action, Action::Create | Action::Replace);
        if urgent && in_place { &resource.references } else { &resource.depends_on }
    }

    pub(super) fn because(mut self, action: Action, reason: impl Into<String>) -> Self {
        (self.action, self.reason) = (action, Some(reason.into()));
        self
    }

    pub(super) fn block(&mut self, reason: String) {
        (self.action, self.reason) = (Action::Blocked, Some(reason));
    }

    /// Whether it destroys, revokes or restarts something.
    pub fn is_dangerous(&self) -> bool {
        let risky = |change: &Change| matches!(change.effect, Effect::Risk(_) | Effect::Restart);
        matches!(self.action, Action::Delete | Action::Replace)
            || (self.action.is_work() && self.changes.iter().any(risky))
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
    pub fn about(subject: &ResourceState, message: impl Into<String>) -> Self {
        Self { address: Some(subject.address.clone()), message: message.into() }
    }
}

pub struct Plan<'a> {
    /// The declared resources in the order of `Specs::resources`, and then the orphans.
    pub steps: Vec<Step<'a>>,
    pub warnings: Vec<Warning>,
}

impl Plan<'_> {
    pub fn count(&self, action: Action) -> usize {
        self.steps.iter().filter(|step| step.action == action).count()
    }

    pub fn has_work(&self) -> bool {
        self.steps.iter().any(|step| step.action.is_work())
    }

    pub fn is_pending(&self) -> bool {
        self.has_work() || self.steps.iter().any(|step| step.grants_access)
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
        listed.sort_by_key(|step| (rank(step), step.action, &step.subject.address));
        listed
    }

    /// Narrows the plan to what changed behind the specs' back. Such a plan is only for showing.
    pub fn keep_only_drift(&mut self) {
        for step in self.steps.iter_mut().filter(|step| step.is_listed() && step.action != Action::Unknown) {
            step.changes.retain(|change| change.drift);
            if step.changes.is_empty() {
                (step.action, step.reason, step.grants_access) = (Action::Unchanged, None, false);
            }
        }
    }
}
