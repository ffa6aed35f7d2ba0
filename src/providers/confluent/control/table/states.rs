//! What the phases of an object mean.

use std::time::Duration;

use crate::providers::confluent::control::object::Object;
use crate::resource::{Health, Level, Live, Phase, WaitPolicy};
use crate::units::{format_duration, minutes, seconds};
use crate::words::listed;

const FAILURES: [&str; 4] = ["FAILED", "ERROR", "EXPIRED", "DISCONNECTED"];
/// Stands for a phase that the reply lacks.
const UNKNOWN: &str = "UNKNOWN";

#[derive(Clone, Copy)]
pub struct States {
    /// The JSON pointer of the phase.
    pub at: &'static str,
    pub ready: &'static [&'static str],
    /// Phases that count as done since the next step is someone else's, and what that is.
    /// Each `{name}` is an output or a field. Of several for one phase, the first that has all of its values is said.
    pub awaiting: &'static [(&'static str, &'static str)],
    pub timeout: Duration,
    pub delete_timeout: Duration,
}

impl States {
    pub const NETWORKING: Self = Self {
        at: "/status/phase",
        ready: &["READY"],
        awaiting: &[],
        timeout: minutes(120),
        delete_timeout: minutes(300),
    };

    pub const fn provisioned_within(timeout: Duration) -> Self {
        Self { ready: &["PROVISIONED"], timeout, delete_timeout: minutes(60), ..Self::NETWORKING }
    }

    pub(super) fn judge(&self, object: &Object, live: &mut Live) {
        let phase = object.text(self.at).unwrap_or(UNKNOWN);
        let steps = || self.awaiting.iter().filter(|(awaiting, _)| *awaiting == phase);
        let level = match phase {
            _ if self.ready.contains(&phase) || steps().next().is_some() => Level::Ready,
            _ if FAILURES.contains(&phase) => Level::Failed,
            _ => Level::Pending,
        };
        let next_step = steps().find_map(|(_, advice)| filled_in(advice, live));
        live.notes.extend(next_step.map(|step| format!("it is {phase}: {step}")));
        live.going = phase == "DEPROVISIONING";
        let said = object.text("/status/error_message").or_else(|| object.text("/status/error_code"));
        live.health = Health::new(level, phase).saying(said.unwrap_or_default());
    }

    pub(super) fn described(&self) -> String {
        let mut done = Vec::from_iter(self.ready.iter().copied().chain(self.awaiting.iter().map(|it| it.0)));
        done.dedup();
        format!("An apply waits up to {} for it to be {}.", format_duration(self.timeout), listed(done, "or"))
    }

    pub(super) fn wait_policy(&self, phase: Phase) -> WaitPolicy {
        let timeout = if phase == Phase::Delete { self.delete_timeout } else { self.timeout };
        WaitPolicy { timeout, interval: seconds(2), max_interval: seconds(30), ..WaitPolicy::default() }
    }
}

fn filled_in(advice: &str, live: &Live) -> Option<String> {
    let value = |name: &str| live.outputs.get(name).map(String::as_str).or_else(|| live.value(name));
    let pieces = advice.split(['{', '}']).enumerate();
    pieces.map(|(at, piece)| if at % 2 == 0 { Some(piece) } else { value(piece) }).collect()
}
