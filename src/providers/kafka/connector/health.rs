//! How a connector and its tasks are doing.

use crate::providers::kafka::connect_api::{ConnectorInfo, RunState, Status};
use crate::resource::{Health, Level};
use crate::secret::redact;

impl ConnectorInfo {
    /// After a write that is to leave it in the state `goal`.
    pub fn health(&self, goal: Option<RunState>) -> Health {
        of(self, goal, true)
    }
}

/// `just_written` is whether an apply has yet to see it ready.
pub fn of(info: &ConnectorInfo, goal: Option<RunState>, just_written: bool) -> Health {
    let state = info.status.state.as_str();
    let task_in = |states: &[&str]| {
        let (number, Status { state, trace }) =
            info.tasks.iter().enumerate().find(|(_, task)| states.contains(&task.state.as_str()))?;
        Some(format!("task {number} is {state}. {}", summary(trace)))
    };
    let level = match (state, goal) {
        ("RUNNING" | "PAUSED" | "STOPPED", goal) if goal.is_none_or(|goal| goal == RunState::of(state)) => Level::Ready,
        ("FAILED", _) => Level::Failed,
        _ => Level::Pending,
    };
    if let Some(task) = task_in(&["RUNNING", "PAUSED"]).filter(|_| state == "STOPPED") {
        return Health::new(Level::Pending, state).saying(task);
    }
    match (state, task_in(&["FAILED", "USER_ACTIONABLE_ERROR"]), task_in(&["UNASSIGNED", "RESTARTING"])) {
        ("RUNNING", Some(failure), _) => Health::new(Level::Failed, "FAILED").saying(failure),
        ("RUNNING", _, Some(start)) => Health::new(Level::Pending, "STARTING").saying(start),
        // Pausing a broken connector is a success, and no wait would mend its task.
        ("PAUSED", Some(failure), _) if just_written => Health::new(level, state).saying(failure),
        ("PAUSED", Some(failure), _) => {
            Health::new(Level::Failed, "FAILED").saying(format!("it is paused, and {failure}"))
        }
        _ => Health::new(level, state).saying(summary(&info.status.trace)),
    }
}

/// A Java trace without its stack frames.
fn summary(trace: &str) -> String {
    let trace = redact(trace);
    let lines = trace.lines().map(str::trim).filter(|line| !line.starts_with("at ") && !line.starts_with("... "));
    lines.collect::<Vec<_>>().join(" ").chars().take(1000).collect()
}
