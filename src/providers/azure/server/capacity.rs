//! What a source must never have more of than its replicas, and the order of writes that follows from it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::parameters::{self, Parameter};
use super::settings::family_of;
use crate::providers::azure::arm::text;
use crate::providers::azure::replication::{Server, Servers};
use crate::resource::{Change, Fields, Level, Live, ProviderError, Turn};

/// The size, and the parameters that size PostgreSQL's shared memory.
pub const PATHS: [&str; 6] = [
    "sku",
    "parameters.max_connections",
    "parameters.max_prepared_transactions",
    "parameters.max_locks_per_transaction",
    "parameters.max_wal_senders",
    "parameters.max_worker_processes",
];

/// A server's values at those of `PATHS` that are known.
#[derive(Clone, Default)]
pub struct Capacity {
    values: BTreeMap<&'static str, String>,
    parameters: Arc<Vec<Value>>,
}

impl Capacity {
    pub async fn read(servers: &Servers<'_>, server: &Server) -> Result<Self, ProviderError> {
        // A stopped server does not list its parameters, and a busy one may not.
        let list = async || servers.children(&server.id, parameters::COLLECTION).await;
        let parameters = match server.health().level {
            Level::Ready => list().await?,
            Level::Pending => list().await.unwrap_or_default(),
            Level::Failed => Arc::default(),
        };
        let value = |path: &str| match path.strip_prefix(parameters::PREFIX) {
            Some(name) => Parameter::find(&parameters, name).map(Parameter::value),
            None => text(&server.body, "/sku/name"),
        };
        let values = PATHS.into_iter().filter_map(|path| Some((path, value(path)?.to_owned()))).collect();
        Ok(Self { values, parameters })
    }

    /// Once these fields are written. A parameter that `live` has and they lack is one that is reset.
    pub fn after(&self, written: Option<&Fields>, live: Option<&Live>) -> Self {
        let mut after = self.clone();
        let Some(written) = written else { return after };
        for path in PATHS {
            let reset = || {
                let name =
                    path.strip_prefix(parameters::PREFIX).filter(|_| live.is_some_and(|it| it.value(path).is_some()));
                Parameter::find(&self.parameters, name?).map(Parameter::default)
            };
            let value = written.get(path).and_then(|value| value.plain()).or_else(reset);
            after.values.extend(value.map(|value| (path, value.to_owned())));
        }
        after
    }

    /// The paths at which it has more than `other`.
    pub fn excess<'c>(&'c self, other: &'c Self) -> impl Iterator<Item = &'static str> + 'c {
        PATHS.into_iter().filter(|path| {
            let both = self.amounts(path).zip(other.amounts(path));
            both.is_some_and(|(ours, theirs)| ours.iter().zip(theirs).any(|(ours, theirs)| *ours > theirs))
        })
    }

    pub fn value(&self, path: &str) -> &str {
        self.values.get(path).map_or("", String::as_str)
    }

    /// The amounts to compare. A size has two, its cores and its memory, and a parameter has one.
    fn amounts(&self, path: &str) -> Option<[u64; 2]> {
        let value = self.values.get(path)?.trim();
        if path != "sku" {
            return Some([value.parse().ok()?, 0]);
        }
        let cores: u64 =
            value.split(|letter: char| !letter.is_ascii_digit()).find(|it| !it.is_empty())?.parse().ok()?;
        let gib_per_core = if family_of(value)?.starts_with(['E', 'M']) { 8 } else { 4 };
        Some([cores, cores.saturating_mul(gib_per_core)])
    }
}

/// Where a server stands in its replication set. Read only if its capacity or its disk is to change.
pub struct Position {
    pub primary: String,
    /// 0 for the primary, 1 for its replicas, 2 for theirs.
    pub depth: i8,
    /// It is to have less of something than its source has now.
    pub follows_source: bool,
}

impl Position {
    pub async fn read(
        servers: &Servers<'_>,
        server: &Server,
        declared: &Fields,
        live: &Live,
    ) -> Result<Self, ProviderError> {
        let Some(source) = server.source() else {
            return Ok(Self { primary: server.id.name.clone(), depth: 0, follows_source: false });
        };
        let (source, primary) = (servers.existing(&source).await?, servers.existing_primary(&server.id).await?);
        let planned = Capacity::read(servers, server).await?.after(Some(declared), Some(live));
        let follows_source = Capacity::read(servers, &source).await?.excess(&planned).next().is_some();
        Ok(Self {
            primary: primary.id.name.clone(),
            depth: if source.id == primary.id { 1 } else { 2 },
            follows_source,
        })
    }

    /// When capacity rises, the replicas are written first. When it falls, the primary is.
    pub fn turn(&self, changes: &[Change]) -> Option<Turn> {
        let rank = if self.follows_source { self.depth } else { -self.depth };
        changes
            .iter()
            .any(|change| affects_write_order(&change.path))
            .then(|| Turn { queue: self.primary.clone(), rank })
    }
}

pub fn affects_write_order(path: &str) -> bool {
    path == "storage_gb" || PATHS.contains(&path)
}
