//! What `plan`, `apply` and `destroy` share: a plan held against the rules, and its display.

use std::collections::HashSet;

use super::exit::Failure;
use super::flags::Format;
use super::workspace::Workspace;
use crate::engine::{Action, Engine, Guards, Plan, Selection};
use crate::report::markdown::Review;
use crate::report::{json, text};
use crate::rules::{Rules, Violation};
use crate::spec::Severity;

pub struct CheckedPlan<'a> {
    pub plan: Plan<'a>,
    pub violations: Vec<Violation>,
}

impl<'a> CheckedPlan<'a> {
    pub async fn new(
        workspace: &Workspace<'_>,
        engine: &Engine<'a>,
        selection: &Selection,
        guards: &Guards,
    ) -> Result<Self, Failure> {
        let mut plan = workspace.unless_interrupted(engine.plan(selection, guards).await)?;
        let violations = Rules::new(engine.specs, workspace.flags.env.as_deref()).plan(&mut plan, guards.destroy);
        Ok(Self { plan, violations })
    }

    pub fn review<'r>(&'r self, workspace: &'r Workspace) -> Review<'r, 'a> {
        let (environment, sandboxed) = (workspace.flags.env.as_deref(), workspace.flags.sandbox);
        Review { plan: &self.plan, violations: &self.violations, environment, sandboxed }
    }

    pub fn text(&self, workspace: &Workspace) -> String {
        text::plan(&self.plan, workspace.flags.verbose)
    }

    /// The plan, as the result of the command.
    pub fn show(&self, workspace: &Workspace) {
        match workspace.flags.output {
            Format::Text => workspace.ui.result(&self.text(workspace)),
            Format::Json => workspace.ui.json(&json::plan(&self.plan, &self.violations)),
            Format::Markdown => {}
        }
        workspace.ui.publish(|| self.review(workspace).plan());
    }

    /// Warnings and violations on stderr, and an annotation for whatever needs attention.
    pub fn report_findings(&self, workspace: &Workspace, engine: &Engine) {
        let ui = workspace.ui;
        let place = |address| engine.specs.position(address).map(|at| &engine.specs.resources[at].span);
        let (mut errors, mut warnings) = (Vec::new(), Vec::new());
        for violation in &self.violations {
            if violation.severity == Severity::Error { &mut errors } else { &mut warnings }
                .push(violation.to_problem());
        }
        ui.problems(&errors);
        ui.cautions(&warnings);
        let ruled_out = self.violations.iter().filter(|violation| violation.severity == Severity::Error);
        let ruled_out: HashSet<_> = ruled_out.map(|violation| &violation.address).collect();
        for step in self.plan.listed() {
            let address = &step.subject.address;
            let annotate = |severity, why: Option<&str>| {
                let why = why.map(|why| format!(": {why}")).unwrap_or_default();
                let span = step.subject.resource.map(|resource| &resource.span);
                ui.annotate(severity, span, &format!("{} {address}{why}", step.action.word()));
            };
            let risk = step.changes.iter().find_map(json::risk);
            match step.action {
                Action::Blocked if ruled_out.contains(address) => {}
                Action::Blocked => annotate(Severity::Error, step.reason.as_deref()),
                Action::Unknown => annotate(Severity::Warning, step.reason.as_deref()),
                _ if step.is_dangerous() => annotate(Severity::Warning, step.reason.as_deref().or(risk)),
                _ => {}
            }
        }
        for warning in &self.plan.warnings {
            ui.warn_at(warning.address.as_ref().and_then(place), &crate::report::warning_text(warning));
        }
    }
}
