//! The states that a simulated object goes through.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::units::Period;

#[derive(Deserialize)]
pub struct Script {
    /// A glob over `Kind/name`.
    pub resource: String,
    #[serde(default)]
    pub on: Trigger,
    pub states: Vec<ScriptedState>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    #[default]
    Create,
    Update,
    Restart,
    Delete,
    /// As the scenario is first used.
    Now,
}

#[derive(Deserialize)]
pub struct ScriptedState {
    state: String,
    /// The last state lasts for ever.
    #[serde(rename = "for", default)]
    lasts: Period,
    #[serde(default)]
    message: String,
}

/// A script that has begun. Objects keep theirs, so it plays on in runs without the scenario.
#[derive(Clone, Serialize, Deserialize)]
pub struct Timeline {
    pub began: i64,
    stages: Vec<Stage>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Stage {
    pub state: String,
    pub message: String,
    /// A moment of real time, so that it holds at any speed.
    until: i64,
}

impl Timeline {
    pub fn of_script(script: &Script, began: i64, speed: f64) -> Self {
        Self::new(
            script.states.iter().map(|stage| (stage.state.as_str(), stage.lasts.0, stage.message.as_str())),
            began,
            speed,
        )
    }

    pub fn new<'s>(states: impl Iterator<Item = (&'s str, Duration, &'s str)>, began: i64, speed: f64) -> Self {
        let mut until = began;
        let stage = |(state, lasts, message): (&str, Duration, &str)| {
            until = until.saturating_add(real_microseconds(lasts, speed));
            Stage { state: state.to_owned(), message: message.to_owned(), until }
        };
        Self { began, stages: states.map(stage).collect() }
    }

    pub fn at(&self, now: i64) -> Stage {
        self.stages.iter().find(|stage| now < stage.until).or(self.stages.last()).cloned().unwrap_or_default()
    }
}

pub fn real_microseconds(simulated: Duration, speed: f64) -> i64 {
    simulated.div_f64(speed).as_micros().try_into().unwrap_or(i64::MAX)
}
