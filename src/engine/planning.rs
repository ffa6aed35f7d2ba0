//! The way to a plan: refresh, draft, ask the servers, finish.

use std::collections::HashMap;
use std::sync::Arc;

use super::plan::Plan;
use super::planner::{self, Draft, Snapshot};
use super::refresh::Orphans;
use super::request::Request;
use super::runtime::Engine;
use super::{lockouts, questions, reach};
use crate::history::{Checkout, Journal, Lineage};
use crate::state::Record;
use crate::yaml::Diagnostic;

impl<'a> Engine<'a> {
    /// Changes nothing.
    pub async fn plan(&self, request: &Request) -> Result<Plan<'a>, Vec<Diagnostic>> {
        let is_removed = |record: &Arc<Record>| self.specs.removals.of(&record.address).is_some();
        let deletes = request.guards.deletes_orphans() || self.state.records.values().any(is_removed);
        let orphans = match (deletes, self.reads_whole) {
            (true, _) => Orphans::ForDeleting,
            (false, true) => Orphans::All,
            (false, false) => Orphans::Notable,
        };
        let snapshot = Snapshot {
            specs: self.specs,
            state: self.state,
            resources: self.refresh(&request.selection, orphans).await?,
            values: self.values(),
            vault: Arc::clone(&self.vault),
            waits: self.waits(),
        };
        let mut draft = planner::draft(snapshot, request, self.context.clock.moment())?;
        let mut answers = questions::ask(self, draft.steps(), draft.questions()).await;
        answers.verdicts.extend(lockouts::find(self, &draft).await);
        answers.lineages = self.consult_history(&mut draft, request).await;
        let mut plan = draft.finish(answers, self.state.environment.as_deref());
        reach::note(self, &mut plan.steps).await;
        Ok(plan)
    }

    /// Tells the draft what it undoes, and asks git about those commits if that can block it.
    async fn consult_history(&self, draft: &mut Draft<'_, '_>, request: &Request) -> HashMap<String, Lineage> {
        let Some(folder) = self.history.clone().filter(|_| draft.needs_history()) else { return HashMap::new() };
        let commits = match Journal::open(folder, Some(self.state)).await {
            Ok(journal) => {
                journal.warnings.iter().for_each(|warning| draft.warn(warning.clone()));
                draft.take_history(journal.index())
            }
            Err(problem) => {
                draft.warn(format!("whether this undoes an earlier apply is not checked: {problem}"));
                return HashMap::new();
            }
        };
        if commits.is_empty() || !self.refuse_stale || request.guards.allow_stale {
            return HashMap::new();
        }
        let checkout = Checkout::read();
        let lineage = |commit: &str| checkout.as_ref().map_or(Lineage::Unknown, |checkout| checkout.lineage(commit));
        commits.into_iter().map(|commit| (commit.clone(), lineage(&commit))).collect()
    }
}
