use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::connections::Connections;
use super::resource_state::ResourceState;
use super::values::{Secrets, Values};
use super::wait::WaitLayers;
use crate::resource::{Clients, Context, ProviderError, Registry, WaitOverrides};
use crate::secret::Text;
use crate::spec::Specs;
use crate::state::{Folder, State, Vault};

/// One command's view of the specs, the state and the vendors.
pub struct Engine<'a> {
    pub specs: &'a Specs,
    pub registry: &'a Registry,
    pub state: &'a State,
    pub context: Arc<Context>,
    /// From the environment and then the command line: they win over the specs.
    pub wait_overrides: Vec<WaitOverrides>,
    /// Reads also what is set on each object and not declared.
    pub reads_whole: bool,
    /// Where a plan learns what it would undo.
    pub history: Option<Arc<dyn Folder>>,
    pub refuse_stale: bool,
    pub(super) vault: Arc<Vault>,
    /// By name: secrets that are at hand although no variable holds them.
    lent_secrets: HashMap<String, Text>,
    secrets: OnceLock<Arc<Secrets>>,
    pub(super) connections: Connections,
}

impl<'a> Engine<'a> {
    pub fn new(specs: &'a Specs, registry: &'a Registry, state: &'a State, context: Arc<Context>) -> Self {
        Self {
            specs,
            registry,
            state,
            wait_overrides: Vec::new(),
            reads_whole: false,
            history: None,
            refuse_stale: false,
            vault: Arc::new(Vault::new(state, context.sandbox.is_some())),
            lent_secrets: HashMap::new(),
            secrets: OnceLock::new(),
            connections: Connections::new(Arc::clone(&context)),
            context,
        }
    }

    /// The same run, over other specs or another state.
    pub fn over(&self, specs: &'a Specs, state: &'a State) -> Self {
        Self {
            wait_overrides: self.wait_overrides.clone(),
            reads_whole: self.reads_whole,
            vault: Arc::clone(&self.vault),
            ..Self::new(specs, self.registry, state, Arc::clone(&self.context))
        }
    }

    /// These values stand for the variables of their names.
    pub fn lending(self, lent_secrets: HashMap<String, Text>) -> Self {
        Self { lent_secrets, secrets: OnceLock::new(), ..self }
    }

    /// Why no secret can be sealed, if that is so.
    pub fn missing_state_key(&self) -> Option<&str> {
        self.vault.missing_key()
    }

    /// Every secret that the specs use, and no output yet.
    pub(super) fn values(&self) -> Values {
        let gather = || Arc::new(Secrets::gather(self.specs, &self.lent_secrets, self.context.sandbox.is_some()));
        Values::new(self.specs, Arc::clone(self.secrets.get_or_init(gather)), Arc::clone(&self.vault))
    }

    pub(super) fn waits(&self) -> WaitLayers<'_> {
        WaitLayers { defaults: &self.specs.wait_defaults, overrides: &self.wait_overrides }
    }

    /// Those through which the resource was read.
    pub(super) fn clients(&self, resource: &ResourceState) -> Option<Arc<Clients>> {
        self.connections.first_opened(resource.connection?)
    }

    /// The positions of the resources that one call can serve.
    pub(super) fn batches<'s>(
        &self,
        resources: impl Iterator<Item = (usize, &'s ResourceState<'s>)>,
    ) -> Vec<(Arc<Clients>, Vec<usize>)> {
        let mut batches: HashMap<_, Vec<usize>> = HashMap::new();
        for (at, resource) in resources {
            if let Some(connection) = resource.connection {
                batches.entry((connection, resource.info().name)).or_default().push(at);
            }
        }
        let opened = |((connection, _), members)| Some((self.connections.first_opened(connection)?, members));
        batches.into_iter().filter_map(opened).collect()
    }

    /// An output that the state does not hold, from the server.
    pub async fn fetch_secret(&self, resource: &ResourceState<'_>, output: &str) -> Result<Text, ProviderError> {
        match (self.clients(resource), resource.unreadable()) {
            (_, Some(error)) => Err(error.clone()),
            (Some(clients), _) => resource.kind.fetch_secret(&clients, &resource.query().target(), output).await,
            (None, _) => Err(ProviderError::refused("no connection in the specs reaches it")),
        }
    }
}
