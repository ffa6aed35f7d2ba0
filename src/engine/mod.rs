//! Observe, plan, apply, adopt, wait. The engine knows no vendor and prints nothing.

mod adopt;
mod apply;
mod checks;
mod claims;
mod compare;
mod connections;
mod duplicates;
mod import;
mod matching;
mod orphans;
mod pending_deletes;
mod plan;
mod planner;
mod refresh;
mod resource_state;
mod scopes;
mod selection;
mod values;

use std::collections::HashMap;
use std::sync::Arc;

pub use adopt::{Adoption, Finding};
pub use apply::{Event, Outcome, Report, Standing};
pub use import::Seed;
pub use plan::{Action, Guards, Plan, Step, Warning};
pub use resource_state::ResourceState;
pub use scopes::Scopes;
pub use selection::Selection;

use self::connections::Connections;
use self::refresh::Orphans;
use crate::resource::{Context, ProviderError, Registry, WaitOverrides};
use crate::secret::Text;
use crate::spec::Specs;
use crate::state::{State, Vault};
use crate::yaml::Diagnostic;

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
    pub async fn plan(&self, selection: &Selection, guards: &Guards) -> Result<Plan<'a>, Vec<Diagnostic>> {
        let orphans = if guards.prune || guards.destroy { Orphans::ReadAll } else { Orphans::ReadNotable };
        let subjects = self.refresh(selection, orphans).await?;
        let mut plan = planner::plan(self, subjects, guards)?;
        checks::run(self, &mut plan, guards).await;
        Ok(plan)
    }

    /// What is declared or recorded, as it is now.
    pub async fn observe(&self, selection: &Selection) -> Result<Vec<ResourceState<'a>>, Vec<Diagnostic>> {
        let mut subjects = self.refresh(selection, Orphans::ReadAll).await?;
        subjects.retain(|subject| subject.selected);
        Ok(subjects)
    }

    /// An output that the state does not hold, from the server.
    pub async fn fetch_secret(&self, subject: &ResourceState<'_>, output: &str) -> Result<Text, ProviderError> {
        match (&subject.clients, subject.unreadable()) {
            (_, Some(error)) => Err(error.clone()),
            (Some(clients), _) => subject.kind.fetch_secret(clients, &subject.query().target(), output).await,
            (None, _) => Err(ProviderError::refused("no connection in the specs reaches it")),
        }
    }
}
