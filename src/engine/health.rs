//! How each recorded resource is doing now.

use std::collections::BTreeMap;

use super::resource_state::ResourceState;
use super::runtime::Engine;
use crate::resource::{Level, Observation, Phase};
use crate::state::Status;

#[derive(Clone, Copy, PartialEq)]
pub enum Condition {
    Ready,
    /// Ready as far as an apply goes, with symptoms.
    Degraded,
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
            Self::Degraded => "degraded",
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
    pub symptoms: BTreeMap<&'static str, usize>,
}

impl Engine<'_> {
    /// `None` for a resource that is not managed.
    pub fn checkup(&self, resource: &ResourceState) -> Option<Checkup> {
        let said = |condition, message: &str| {
            Some(Checkup { condition, state: None, message: Some(message.to_owned()), symptoms: BTreeMap::new() })
        };
        if resource.former.is_some() && !resource.is_external() {
            return said(Condition::Missing, "it is recorded, but has vanished, and another object has its name");
        }
        match (&resource.observation, resource.status()?) {
            (Some(Observation::Present(_)), _) if resource.record.as_ref().is_some_and(|record| record.retired) => {
                said(Condition::Pending, "it has been replaced, and works until an apply deletes it")
            }
            (Some(Observation::Present(live)), _) => {
                let condition = match self.waits().policy(resource, Phase::Update).level(&live.health) {
                    Level::Ready if live.left_halfway => Condition::Pending,
                    Level::Ready if live.symptoms.is_empty() => Condition::Ready,
                    Level::Ready => Condition::Degraded,
                    Level::Pending => Condition::Pending,
                    Level::Failed => Condition::Failed,
                };
                let remarks: Vec<_> = live.health.message.iter().chain(&live.notes).cloned().collect();
                let message = (!remarks.is_empty()).then(|| remarks.join("; "));
                Some(Checkup {
                    condition,
                    state: Some(live.health.state.clone()),
                    message,
                    symptoms: live.symptoms.clone(),
                })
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
