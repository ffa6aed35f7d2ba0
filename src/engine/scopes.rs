//! Reaches connections for their own sake, whether or not a resource uses them.

use std::collections::HashSet;
use std::sync::Arc;

use super::connections::Prepared;
use super::request::Selection;
use super::resource_state::ResourceState;
use super::runtime::Engine;
use super::values::Values;
use crate::address::Address;
use crate::resource::{Clients, Desired, ProviderError, SignedInAs};
use crate::spec::{ConnectionSpec, Resource};
use crate::yaml::Diagnostic;

pub struct Scopes<'e> {
    engine: &'e Engine<'e>,
    pub(super) values: Values,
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

    /// Also knows the outputs of these resources. Only those that have no record are read.
    pub async fn scopes_knowing<'r>(
        &self,
        addresses: impl Iterator<Item = &'r Address>,
    ) -> Result<Scopes<'_>, Vec<Diagnostic>> {
        let wanted: HashSet<_> = addresses.collect();
        let records = self.state.records.values().filter(|record| !record.retired && wanted.contains(&record.address));
        let recorded: HashSet<_> = records.clone().map(|record| &record.address).collect();
        let selection = Selection::kinds_of(wanted.iter().copied().filter(|address| !recorded.contains(address)));
        let read = if selection.targets.is_empty() { Vec::new() } else { self.observe(&selection).await? };
        let mut scopes = self.scopes(&read);
        records.for_each(|record| scopes.values.learn(&record.address, &record.name, Some(record), None));
        Ok(scopes)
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

    pub fn signed_in_as(&self, connection: &ConnectionSpec) -> Option<SignedInAs> {
        let (spec, _) = connection.resolve(&self.values).ok()?;
        connection.connection_type.signed_in_as(spec.as_ref(), &self.engine.context)
    }

    pub fn desire(&self, document: &Resource) -> Result<Arc<Desired>, Vec<Diagnostic>> {
        document.desire(&self.values)
    }

    /// The clients and their scope.
    pub async fn open(
        &self,
        connection: &ConnectionSpec,
    ) -> Result<Result<(Arc<Clients>, String), ProviderError>, Vec<Diagnostic>> {
        Ok(self.engine.connections.open(&Prepared::new(connection, &self.values)?).await)
    }
}
