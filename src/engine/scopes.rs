//! Reaches connections for their own sake, whether or not a resource uses them.

use std::collections::HashSet;
use std::sync::Arc;

use super::connections::Prepared;
use super::request::Selection;
use super::resource_state::ResourceState;
use super::runtime::Engine;
use super::values::Values;
use crate::resource::{Clients, ProviderError};
use crate::spec::ConnectionSpec;
use crate::yaml::Diagnostic;

pub struct Scopes<'e> {
    engine: &'e Engine<'e>,
    values: Values,
}

impl<'a> Engine<'a> {
    /// Connections are completed from the recorded outputs, and from those of `resources`.
    pub fn scopes(&self, resources: &[ResourceState]) -> Scopes<'_> {
        let mut values = self.values();
        let used: HashSet<_> = self.specs.connections.values().flat_map(|connection| &connection.references).collect();
        for record in self.state.records.values().filter(|record| !record.retired && used.contains(&record.address)) {
            values.learn(&record.address, &record.name, Some(record), None);
        }
        for resource in resources {
            if let (Some(desired), Some(live)) = (&resource.desired, resource.live()) {
                values.learn(&resource.address, &desired.name, resource.record.as_deref(), Some(live));
            }
        }
        Scopes { engine: self, values }
    }

    /// Reads the kinds of the declared resources that have no record, since nothing else tells their ids.
    pub async fn observe_unrecorded(&self) -> Result<Vec<ResourceState<'a>>, Vec<Diagnostic>> {
        let recorded: HashSet<_> = self.state.records.values().map(|record| &record.address).collect();
        let unrecorded = self.specs.resources.iter().filter(|resource| !recorded.contains(&resource.address));
        let selection = Selection::kinds_of(unrecorded.map(|resource| &resource.address));
        if selection.targets.is_empty() { Ok(Vec::new()) } else { self.observe(&selection).await }
    }
}

impl Scopes<'_> {
    /// As far as it is known without a request.
    pub fn scope(&self, connection: &ConnectionSpec) -> Option<String> {
        Prepared::new(connection, &self.values).ok()?.scope
    }

    /// The clients and their scope.
    pub async fn open(
        &self,
        connection: &ConnectionSpec,
    ) -> Result<Result<(Arc<Clients>, String), ProviderError>, Vec<Diagnostic>> {
        Ok(self.engine.connections.open(&Prepared::new(connection, &self.values)?).await)
    }
}
