use std::collections::BTreeMap;
use std::sync::Arc;

use crate::resource::{
    Address, AnyKind, AnySpec, Applied, Clients, Desired, Fields, Live, Observation, ProviderError, Target,
};
use crate::secret::Text;
use crate::spec::Resource;
use crate::state::{Record, Status, Vault};

/// One resource as the specs, the state and the server each have it.
#[derive(Clone)]
pub struct ResourceState<'a> {
    pub address: Address,
    pub kind: &'static dyn AnyKind,
    /// `None` for a record that has left the specs.
    pub resource: Option<&'a Resource>,
    pub desired: Option<Arc<Desired>>,
    pub record: Option<Arc<Record>>,
    /// `None` while the connection does not exist or has not answered.
    pub scope: Option<String>,
    pub clients: Option<Arc<Clients>>,
    /// `None` if it was not read.
    pub observation: Option<Observation>,
    pub selected: bool,
}

impl ResourceState<'_> {
    pub fn live(&self) -> Option<&Arc<Live>> {
        self.observation.as_ref()?.live()
    }

    pub fn unreadable(&self) -> Option<&ProviderError> {
        match &self.observation {
            Some(Observation::Unknown(error)) => Some(error),
            _ => None,
        }
    }

    /// It is managed elsewhere, and read only for its outputs.
    pub fn is_external(&self) -> bool {
        self.resource.is_some_and(|resource| resource.external)
    }

    pub fn status(&self) -> Option<Status> {
        self.record.as_ref().map(|record| record.status)
    }

    /// Whether its outputs can be relied on. An object that could not be read is taken to be as recorded.
    pub(super) fn exists(&self) -> bool {
        match &self.observation {
            Some(Observation::Present(_)) => !self.lost_its_secret(),
            Some(Observation::Absent) => self.status() == Some(Status::Created),
            Some(Observation::Unknown(_)) | None => self.status().is_some_and(|status| status != Status::Creating),
        }
    }

    /// It was made, but the one reply that held its secret never arrived.
    pub(super) fn lost_its_secret(&self) -> bool {
        self.status() == Some(Status::Creating) && !self.kind.info().issued_secrets.is_empty()
    }

    pub(super) fn query(&self) -> Query {
        let identified = self.desired.clone().filter(|desired| !crate::secret::is_unknown(&desired.key));
        Query { desired: identified, record: self.record.clone() }
    }
}

/// Owns what a `Target` borrows.
#[derive(Clone)]
pub struct Query {
    pub desired: Option<Arc<Desired>>,
    pub record: Option<Arc<Record>>,
}

static NO_FIELDS: Fields = Fields::new();
static NOTHING_APPLIED: Applied = Applied::new();
static NO_OUTPUTS: BTreeMap<String, String> = BTreeMap::new();
static NO_SECRETS: BTreeMap<String, Text> = BTreeMap::new();

impl Query {
    pub fn target(&self) -> Target<'_, AnySpec> {
        let (desired, record) = (self.desired.as_deref(), self.record.as_deref());
        let id = record.and_then(|record| record.id.as_deref());
        Target {
            name: desired.map(|desired| &desired.name).or(record.map(|record| &record.name)).map_or("", String::as_str),
            key: desired.map(|desired| &desired.key).or(record.map(|record| &record.key)).map_or("", String::as_str),
            spec: desired.map(|desired| desired.spec.as_ref()),
            id,
            marker: record.and_then(|record| record.marker.as_deref()).filter(|_| id.is_none()),
            recorded: record.is_some(),
            proven: record.is_some_and(|record| record.status == Status::Ready),
            label: record.map(|record| record.address.name.as_str()),
            deleting: record.is_some_and(|record| record.status == Status::Deleting),
            declared: desired.map_or(&NO_FIELDS, |desired| &desired.fields),
            applied: record.map_or(&NOTHING_APPLIED, |record| &record.applied),
            outputs: record.map_or(&NO_OUTPUTS, |record| &record.outputs),
            secrets: &NO_SECRETS,
        }
    }
}

/// One read for all the queries, in order.
pub async fn observe(kind: &dyn AnyKind, clients: &Clients, queries: &[Query], vault: &Vault) -> Vec<Observation> {
    let unsealed = |query: &Query| -> BTreeMap<_, _> {
        let unproven = query.record.iter().filter(|record| record.status == Status::Created);
        unproven.flat_map(|record| &record.sealed).map(|(name, sealed)| (name.clone(), vault.open(sealed))).collect()
    };
    let secrets: Vec<_> = queries.iter().map(unsealed).collect();
    let targets: Vec<_> =
        queries.iter().zip(&secrets).map(|(query, secrets)| Target { secrets, ..query.target() }).collect();
    let mut observations = kind.observe(clients, &targets).await;
    observations.resize_with(queries.len(), || {
        Observation::Unknown(ProviderError::refused("the provider did not report on it"))
    });
    observations
}
