//! What is left of a project's quota at the moment of a write.

use tokio::sync::OwnedMutexGuard;

use super::{completed, excess};
use crate::providers::rancher::api::Api;
use crate::providers::rancher::limits::{NAMESPACE_QUOTA, QUOTA};
use crate::providers::rancher::namespace::{route, within};
use crate::providers::rancher::object::{Object, Strings, cluster_of};
use crate::resource::{Cause, Job, ProviderError};

/// While it is held, this run writes no other namespace of the project. Rancher would let writes that arrive together
/// all pass, and then give some of them a quota of zero.
pub struct Room<'p> {
    project: &'p Object,
    /// The other namespaces' shares, and whether each is on its way out.
    others: Vec<(Strings, bool)>,
    _turn: OwnedMutexGuard<()>,
}

impl<'p> Room<'p> {
    /// `None` in a project without a quota.
    pub async fn reserve<S: Sync>(
        api: &Api,
        project: Option<&'p Object>,
        job: &Job<'_, S>,
    ) -> Result<Option<Self>, ProviderError> {
        let Some(project) = project.filter(|project| !QUOTA.read(project).is_empty()) else { return Ok(None) };
        let turn = job.host.exclusive(project.id()).await;
        let namespaces = api.list(within(&route(cluster_of(project.id()))), Some(("projectId", project.id()))).await?;
        let defaults = NAMESPACE_QUOTA.read(project);
        let others = namespaces.iter().filter(|other| other.name() != job.target.name);
        let others = others.map(|other| (completed(&QUOTA.read(other), &defaults), other.is_removing())).collect();
        Ok(Some(Self { project, others, _turn: turn }))
    }

    /// The error is `Busy` while room may yet be made.
    pub fn require(&self, api: &Api, share: &Strings) -> Result<(), ProviderError> {
        let over = |counts_leaving: bool| {
            let others = self.others.iter().filter(move |(_, leaves)| counts_leaving || !leaves);
            excess(&QUOTA.read(self.project), others.map(|(share, _)| share).chain([share]))
        };
        let Some(excess) = over(true) else { return Ok(()) };
        let error =
            ProviderError::refused(format!("over the namespaces of the project {}, {excess}", self.project.name()));
        Err(match over(false) {
            None => error.because(Cause::Busy).advising("one of them is still being removed"),
            Some(_) => api.while_room_may_come(error.advising("raise that, or lower the namespaces' quotas")),
        })
    }
}
