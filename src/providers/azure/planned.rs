//! A server as the plan leaves it, whether it exists, is still to be made, or is managed elsewhere.

use std::sync::Arc;

use super::replication::{Server, Servers};
use super::server::settings;
use super::server_id::ServerId;
use crate::address::Address;
use crate::resource::{Level, LiveValue, Neighbour, Proposal, ProviderError};

pub struct PlannedServer<'a> {
    pub live: Option<Arc<Server>>,
    pub neighbour: Option<&'a Neighbour<'a>>,
}

impl<'a> PlannedServer<'a> {
    pub fn existing(server: Arc<Server>, neighbours: &'a [Neighbour<'a>]) -> Self {
        let is_it = |neighbour: &&Neighbour| neighbour.id.and_then(ServerId::parse).as_ref() == Some(&server.id);
        Self { neighbour: neighbours.iter().find(is_it), live: Some(server) }
    }

    /// The one that a field of the proposal names. `None` if that cannot be told yet.
    pub async fn named<S>(
        servers: &Servers<'_>,
        id: &str,
        proposal: &Proposal<'a, S>,
    ) -> Result<Option<Self>, ProviderError> {
        Self::find(servers, id, proposal.uses, proposal.neighbours).await
    }

    async fn find(
        servers: &Servers<'_>,
        id: &str,
        uses: &[Address],
        neighbours: &'a [Neighbour<'a>],
    ) -> Result<Option<Self>, ProviderError> {
        if let Some(id) = ServerId::parse(id) {
            return Ok(Some(Self::existing(servers.existing(&id).await?, neighbours)));
        }
        let mut used = neighbours.iter().filter(|it| it.address.kind == "PostgresServer" && uses.contains(it.address));
        let only = used.next().filter(|it| it.written.is_some() && used.next().is_none());
        Ok(only.map(|neighbour| Self { live: None, neighbour: Some(neighbour) }))
    }

    pub fn name(&self) -> String {
        let declared = || self.neighbour.map(|neighbour| neighbour.address.name.clone()).unwrap_or_default();
        self.live.as_ref().map_or_else(declared, |server| server.id.name.clone())
    }

    /// A setting, by its path in a spec. A disk never shrinks, whatever the spec says.
    pub fn value(&self, path: &str) -> Option<String> {
        let written = self.neighbour.and_then(|it| it.written?.get(path)?.plain()).map(String::from);
        let live = self.live.as_ref().and_then(|server| match settings::read(&server.body).remove(path)? {
            LiveValue::Set(value) => Some(value),
            _ => None,
        });
        match path {
            "storage_gb" => written.into_iter().chain(live).max_by_key(|size| size.parse::<u32>().ok()),
            _ => written.or(live),
        }
    }

    /// The server that it replicates.
    pub async fn source(
        &self,
        servers: &Servers<'_>,
        neighbours: &'a [Neighbour<'a>],
    ) -> Result<Option<Self>, ProviderError> {
        let (id, uses) = match (&self.live, self.neighbour) {
            (Some(server), _) => (server.source().map(|id| id.to_string()), &[][..]),
            (None, Some(it)) => (it.written.and_then(|it| Some(it.get("replica_of")?.shown().to_owned())), it.uses),
            (None, None) => return Ok(None),
        };
        let Some(id) = id else { return Ok(None) };
        Self::find(servers, &id, uses, neighbours).await
    }

    /// Refuses only a state that needs a person, such as `Stopped`. An apply waits for any other to end.
    pub fn ensure_running(&self) -> Result<(), ProviderError> {
        let stopped = self.live.as_ref().filter(|server| server.health().level == Level::Failed);
        stopped.map_or(Ok(()), |server| server.ensure_ready())
    }
}
