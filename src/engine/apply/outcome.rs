//! What a run reports, as it goes and at its end.

use std::time::Duration;

use crate::address::Address;
use crate::engine::plan::Action;
use crate::resource::Health;
use crate::state::StateError;

pub enum Event<'a> {
    Started { address: &'a Address, action: Action },
    Waiting { address: &'a Address, health: &'a Health, left: Duration },
    Finished(&'a Outcome),
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub address: Address,
    pub scope: Option<String>,
    pub action: Action,
    pub standing: Standing,
    pub elapsed: Duration,
    /// What the user should know or do about an object that was made or changed.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Standing {
    Done,
    Failed(String),
    Skipped(String),
    Interrupted(String),
}

pub struct Report {
    pub outcomes: Vec<Outcome>,
    /// Set if the run stopped because the state could not be written.
    pub state_error: Option<StateError>,
}
