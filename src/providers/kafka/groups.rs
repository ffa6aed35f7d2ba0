//! What consumer groups' offsets need from a cluster.

use std::collections::BTreeMap;

use async_trait::async_trait;

use super::position::Partition;
use crate::resource::ProviderError;

/// For each partition an offset to commit, or `None` to remove the one that it has.
pub type Commits = BTreeMap<Partition, Option<i64>>;

#[async_trait]
pub trait GroupReader: Send + Sync {
    /// `None` if there is no such group.
    async fn lags(&self, group: &str) -> Result<Option<Lags>, ProviderError>;
}

#[async_trait]
pub trait GroupAdmin: Send + Sync {
    /// `None` if there is no such group.
    async fn describe(&self, group: &str) -> Result<Option<Group>, ProviderError>;

    /// That place in every partition of these topics. A time after a partition's last record has none.
    async fn locate(&self, topics: &[&str], place: Place) -> Result<Commits, ProviderError>;

    /// Fails with `Cause::Denied` if the cluster says that it would refuse any of them.
    async fn admits(&self, group: &str, commits: &Commits) -> Result<(), ProviderError>;

    async fn commit(&self, group: &str, commits: &Commits) -> Result<(), ProviderError>;
}

#[derive(Clone, Copy)]
pub enum Place {
    Earliest,
    Latest,
    /// The first record at or after this time.
    At(jiff::Timestamp),
}

pub struct Group {
    /// The server's word.
    pub state: String,
    pub members: usize,
    pub offsets: BTreeMap<Partition, i64>,
}

pub struct Lags {
    pub group: Group,
    /// For each partition on which the group has an offset, and where the API tells, for the others of those topics.
    pub ends: BTreeMap<Partition, Result<i64, ProviderError>>,
    /// What this view may leave out.
    pub caveat: Option<&'static str>,
}
