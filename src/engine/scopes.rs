//! Reaches connections for their own sake, whether or not a resource uses them.

use std::collections::HashSet;
use std::sync::Arc;

use super::connections::Prepared;
use super::values::Values;
use super::{Engine, ResourceState, Selection};
use crate::resource::{Address, Clients, ProviderError};
use crate::spec::ConnectionSpec;
use crate::yaml::Diagnostic;

pub struct Scopes<'e> {
    engine: &'e Engine<'e>,
    values: Values,
}

impl<'a> Engine<'a> {
    /// Connections are completed from the recorded outputs, and from those of `subjects`.
    pub fn scopes(&self, subjects: &[ResourceState]) -> Scopes<'_> {
        let mut values = Values::new(self);
        let used: HashSet<_> = self.specs.connections.values().flat_map(|connection| &connection.references).collect();
        for record in self.state.records.values().filter(|record| !record.retired && used.contains(&record.address)) {
            values.learn(&record.address, &record.name, Some(record), None);
        }
        for subject in subjects {
            if let (Some(desired), Some(live)) = (&subject.desired, subject.live()) {
                values.learn(&subject.address, &desired.name, subject.record.as_deref(), Some(live));
            }
        }
        Scopes { engine: self, values }
    }

    /// Reads the kinds of the declared resources that have no record, since nothing else tells their ids.
    pub async fn observe_unrecorded(&self) -> Result<Vec<ResourceState<'a>>, Vec<Diagnostic>> {
        let recorded: HashSet<_> = self.state.records.values().map(|record| &record.address).collect();
        let unrecorded = self.specs.resources.iter().filter(|resource| !recorded.contains(&resource.address));
        let selection = kinds_of(unrecorded.map(|resource| &resource.address));
        if selection.targets.is_empty() { Ok(Vec::new()) } else { self.observe(&selection).await }
    }
}

impl Scopes<'_> {
    /// As far as it is known without a request.
    pub fn scope(&self, connection: &ConnectionSpec) -> Option<String> {
        Prepared::new(connection, &self.values).ok()?.scope
    }

    /// The link and its scope.
    pub async fn open(
        &self,
        connection: &ConnectionSpec,
    ) -> Result<Result<(Arc<Clients>, String), ProviderError>, Vec<Diagnostic>> {
        Ok(self.engine.connections.open(&Prepared::new(connection, &self.values)?).await)
    }
}

/// Everything of these resources' kinds on their connections: a few globs, however many resources.
pub(super) fn kinds_of<'s>(addresses: impl Iterator<Item = &'s Address>) -> Selection {
    let globs: HashSet<_> = addresses.map(|address| format!("{}/*@{}", address.kind, address.connection)).collect();
    Selection { targets: globs.iter().filter_map(|glob| glob.parse().ok()).collect(), ..Selection::default() }
}
