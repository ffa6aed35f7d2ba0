//! Observe, plan, apply, adopt, wait. The engine knows no vendor and prints nothing.

mod adopt;
mod apply;
mod checks;
mod claims;
mod compare;
mod connections;
mod doubt;
mod matching;
mod orphans;
mod places;
mod plan;
mod planner;
mod seeds;
mod selection;
mod subject;
mod survey;
mod twins;
mod values;

use std::collections::HashMap;
use std::sync::Arc;

pub use adopt::{Adoption, Finding};
pub use apply::{Event, Outcome, Report, Standing};
pub use places::Places;
pub use plan::{Action, Guards, Plan, Step, Warning};
pub use seeds::Seed;
pub use selection::Selection;
pub use subject::Subject;

use self::connections::Connections;
use self::survey::Orphans;
use crate::resource::{Context, Fault, Registry, WaitOverrides};
use crate::secret::Text;
use crate::spec::Specs;
use crate::state::{State, Vault};
use crate::yaml::Problem;

/// One command's view of the specs, the state and the vendors.
pub struct Engine<'a> {
    pub specs: &'a Specs,
    pub registry: &'a Registry,
    pub state: &'a State,
    pub context: Arc<Context>,
    /// From the environment and then the command line: they win over the specs.
    pub wait_overrides: Vec<WaitOverrides>,
    vault: Arc<Vault>,
    /// By name: secrets that are at hand although no variable holds them.
    lent_secrets: Arc<HashMap<String, Text>>,
    connections: Connections,
}

impl<'a> Engine<'a> {
    pub fn new(specs: &'a Specs, registry: &'a Registry, state: &'a State, context: Arc<Context>) -> Self {
        let vault = Arc::new(Vault::new(state, context.sandbox.is_some()));
        let connections = Connections::new(Arc::clone(&context));
        Self {
            specs,
            registry,
            state,
            context,
            wait_overrides: Vec::new(),
            vault,
            lent_secrets: Arc::default(),
            connections,
        }
    }

    /// Reads, compares, and asks the servers about what would be written. Changes nothing.
    pub async fn plan(&self, selection: &Selection, guards: &Guards) -> Result<Plan<'a>, Vec<Problem>> {
        let orphans = if guards.prune || guards.destroy { Orphans::ReadAll } else { Orphans::ReadNotable };
        let subjects = self.survey(selection, orphans).await?;
        let mut plan = planner::plan(self, subjects, guards)?;
        checks::run(self, &mut plan, guards).await;
        Ok(plan)
    }

    /// What is declared or recorded, as it is now.
    pub async fn observe(&self, selection: &Selection) -> Result<Vec<Subject<'a>>, Vec<Problem>> {
        let mut subjects = self.survey(selection, Orphans::ReadAll).await?;
        subjects.retain(|subject| subject.selected);
        Ok(subjects)
    }

    /// An output that the state does not hold, from the server.
    pub async fn fetch_secret(&self, subject: &Subject<'_>, output: &str) -> Result<Text, Fault> {
        match (&subject.link, subject.unreadable()) {
            (_, Some(fault)) => Err(fault.clone()),
            (Some(link), _) => subject.kind.fetch_secret(link, &subject.query().target(), output).await,
            (None, _) => Err(Fault::refused("no connection in the specs reaches it")),
        }
    }
}
