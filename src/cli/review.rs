//! What `plan`, `apply` and `destroy` share: the display of a plan.

use std::collections::HashSet;

use super::flags::Format;
use super::workspace::Workspace;
use crate::engine::{Action, Plan};
use crate::report::markdown::Review;
use crate::report::{json, text};
use crate::resource::Change;
use crate::spec::{Severity, Specs};

pub struct PlanView<'v, 'a> {
    pub workspace: &'v Workspace<'v>,
    pub plan: &'v Plan<'a>,
}

impl<'a> PlanView<'_, 'a> {
    pub fn review(&self) -> Review<'_, 'a> {
        let flags = self.workspace.flags;
        Review { plan: self.plan, environment: flags.env.as_deref(), sandboxed: flags.sandbox }
    }

    pub fn text(&self) -> String {
        text::plan(self.plan, self.workspace.flags.verbose)
    }

    /// The plan, as the result of the command.
    pub fn show(&self) {
        let ui = self.workspace.ui;
        match self.workspace.flags.output {
            Format::Text => ui.result(&self.text()),
            Format::Json => ui.json(&json::plan(self.plan)),
            Format::Markdown => {}
        }
        ui.publish(|| self.review().plan());
    }

    /// Warnings and violations on stderr, and an annotation for whatever needs attention.
    pub fn report_findings(&self, specs: &Specs) {
        let ui = self.workspace.ui;
        let place = |address| specs.position(address).map(|at| &specs.resources[at].span);
        let (mut errors, mut warnings) = (Vec::new(), Vec::new());
        for violation in &self.plan.violations {
            if violation.severity == Severity::Error { &mut errors } else { &mut warnings }
                .push(violation.to_problem());
        }
        ui.problems(&errors);
        ui.cautions(&warnings);
        let ruled_out = self.plan.violations.iter().filter(|violation| violation.severity == Severity::Error);
        let ruled_out: HashSet<_> = ruled_out.map(|violation| &violation.address).collect();
        for step in self.plan.listed() {
            let address = &step.resource.address;
            let annotate = |severity, why: Option<&str>| {
                let why = why.map(|why| format!(": {why}")).unwrap_or_default();
                let span = step.resource.document.map(|resource| &resource.span);
                ui.annotate(severity, span, &format!("{} {address}{why}", step.action.word()));
            };
            let risk = step.changes.iter().find_map(Change::risk);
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
