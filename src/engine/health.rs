//! How each recorded resource is doing now.

use super::resource_state::ResourceState;
use super::runtime::Engine;
use crate::resource::{Level, Observation, Phase};
use crate::state::Status;

#[derive(Clone, Copy, PartialEq)]
pub enum Condition {
    Ready,
    Pending,
    Failed,
    Missing,
    Unknown,
    Orphan,
}

impl Condition {
    pub fn word(self) -> &'static str {
        match self {
            Self::Ready => "ready",
            Self::Pending => "pending",
            Self::Failed => "failed",
            Self::Missing => "missing",
            Self::Unknown => "unknown",
            Self::Orphan => "orphan",
        }
    }
}

pub struct Checkup {
    pub condition: Condition,
    /// The server's word.
    pub state: Option<String>,
    pub message: Option<String>,
}

impl Engine<'_> {
    /// `None` for a resource that is not managed.
    pub fn checkup(&self, resource: &ResourceState) -> Option<Checkup> {
        let said =
            |condition, message: &str| Some(Checkup { condition, state: None, message: Some(message.to_owned()) });
        if resource.former.is_some() && !resource.is_external() {
            return said(Condition::Missing, "it is recorded, but has vanished, and another object has its name");
        }
        match (&resource.observation, resource.status()?) {
            (Some(Observation::Present(_)), _) if resource.record.as_ref().is_some_and(|record| record.retired) => {
                said(Condition::Pending, "it has been replaced, and works until an apply deletes it")
            }
            (Some(Observation::Present(live)), _) => {
                let condition = match self.waits().policy(resource, Phase::Update).level(&live.health) {
                    Level::Ready => Condition::Ready,
                    Level::Pending => Condition::Pending,
                    Level::Failed => Condition::Failed,
                };
                let remarks: Vec<_> = live.health.message.iter().chain(&live.notes).cloned().collect();
                let message = (!remarks.is_empty()).then(|| remarks.join("; "));
                Some(Checkup { condition, state: Some(live.health.state.clone()), message })
            }
            (Some(Observation::Absent), Status::Ready | Status::Updating) => {
                said(Condition::Missing, "it is recorded, but has vanished")
            }
            (Some(Observation::Absent), _) => said(Condition::Pending, "an apply left it unfinished"),
            (Some(Observation::Unknown(error)), _) => said(Condition::Unknown, &error.message),
            (None, _) => said(Condition::Orphan, "no connection in the specs reaches it"),
        }
    }
}
