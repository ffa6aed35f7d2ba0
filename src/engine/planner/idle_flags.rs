//! Patterns on the command line that can have no effect. Whoever typed one believes that it does something.

use crate::address::Pattern;
use crate::engine::plan::{Action, Step, Warning};
use crate::engine::request::Request;
use crate::words::shell_word;

pub fn warnings(steps: &[Step], Request { selection, guards, .. }: &Request) -> Vec<Warning> {
    let idle = |flag: &str, pattern: &Pattern, why: &str| {
        Warning::general(format!("--{flag} {} has no effect: {why}", shell_word(pattern)))
    };
    let current = |pattern: &Pattern| steps.iter().any(|step| pattern.matches(&step.resource.address));
    let renamed = |pattern: &Pattern| steps.iter().find(|step| step.resource.addresses().any(|it| pattern.matches(it)));
    let why_idle = |pattern: &Pattern| match renamed(pattern) {
        Some(step) => format!("what it matches is now {}", step.resource.address),
        None => "it matches nothing in the specs or the state".to_owned(),
    };

    let mut warnings = Vec::new();
    for (flag, patterns) in [("target", &selection.targets), ("allow-data-loss", &guards.allow_data_loss)] {
        let is_checked = !(steps.is_empty() || (flag == "target" && selection.reaches_unmanaged));
        let unmatched = patterns.iter().filter(|pattern| is_checked && !current(pattern));
        warnings.extend(unmatched.map(|pattern| idle(flag, pattern, &why_idle(pattern))));
    }
    let unmatched = selection.excludes.iter().filter(|pattern| {
        !selection.reaches_unmanaged
            && renamed(pattern).is_none()
            && !steps.iter().any(|step| step.resource.reached_as().is_some_and(|it| pattern.matches(&it)))
    });
    warnings.extend(unmatched.map(|pattern| idle("exclude", pattern, &why_idle(pattern))));
    for pattern in &guards.replace {
        let replaced = |step: &&Step| {
            matches!(step.action, Action::Replace | Action::Blocked)
                || (step.action == Action::Update && step.renews_secret())
        };
        if !steps.iter().filter(replaced).any(|step| pattern.matches(&step.resource.address)) {
            warnings.push(idle("replace", pattern, "nothing that it matches needs replacing"));
        }
    }
    warnings
}
