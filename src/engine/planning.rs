//! The way to a plan: refresh, draft, ask the servers, finish.

use std::sync::Arc;

use super::plan::Plan;
use super::planner::{self, Snapshot};
use super::questions;
use super::refresh::Orphans;
use super::request::Request;
use super::runtime::Engine;
use crate::state::Record;
use crate::yaml::Diagnostic;

impl<'a> Engine<'a> {
    /// Changes nothing.
    pub async fn plan(&self, request: &Request) -> Result<Plan<'a>, Vec<Diagnostic>> {
        let is_removed = |record: &Arc<Record>| self.specs.removals.of(&record.address).is_some();
        let deletes = request.guards.deletes_orphans() || self.state.records.values().any(is_removed);
        let orphans = if deletes { Orphans::ForDeleting } else { Orphans::Notable };
        let snapshot = Snapshot {
            specs: self.specs,
            state: self.state,
            resources: self.refresh(&request.selection, orphans).await?,
            values: self.values(),
            vault: Arc::clone(&self.vault),
            waits: self.waits(),
        };
        let draft = planner::draft(snapshot, request, self.context.clock.moment())?;
        let answers = questions::ask(self, draft.steps(), draft.questions()).await;
        Ok(draft.finish(answers, self.state.environment.as_deref()))
    }
}
