//! Whether Rancher would take an import: its name, its credential, and the cloud's cluster must each be usable.

use futures::future::join_all;

use super::Spec;
use crate::providers::rancher::api::{Api, CLUSTERS, CREDENTIALS};
use crate::providers::rancher::credential::{CLOUDS, Cloud};
use crate::providers::rancher::hosting::Import;
use crate::providers::rancher::object::{MARKER_LABEL, Object, known};
use crate::resource::{Cause, Proposal, ProviderError, Verdict};

pub async fn verdicts(api: &Api, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
    let is_new_name = |it: &Proposal<'_, Spec>| it.live.is_none() || it.changes.iter().any(|it| it.path == "name");
    let clusters = if proposals.iter().any(is_new_name) { api.list(CLUSTERS, None).await } else { Ok(Vec::new()) };
    let check = async |at: usize| {
        require_credential(api, &proposals[at]).await?;
        if is_new_name(&proposals[at]) {
            require_unique(&proposals[at], &proposals[..at], clusters.as_ref().map_err(Clone::clone)?)?;
        }
        Ok(())
    };
    join_all((0..proposals.len()).map(check).collect::<Vec<_>>()).await.into_iter().map(Verdict::from).collect()
}

async fn require_credential(api: &Api, proposal: &Proposal<'_, Spec>) -> Result<(), ProviderError> {
    let Some(import) = proposal.spec.imports().next() else { return Ok(()) };
    let path = import.hosting.credential_path();
    if proposal.live.is_some() && proposal.changes.iter().all(|change| change.path != path) {
        return Ok(());
    }
    let cloud = match known(proposal.target.declared, &path) {
        Some(id) => Cloud::of(&api.existing(CREDENTIALS, "credential", id).await?),
        None => {
            let planned = proposal.neighbours.iter().filter(|it| proposal.uses.contains(it.address));
            let paths =
                planned.filter(|it| it.address.kind == "RancherCredential").filter_map(|it| it.written).flatten();
            paths.into_iter().find_map(|(path, _)| CLOUDS.iter().find(|it| path.split('.').next() == Some(it.path)))
        }
    };
    match cloud.filter(|cloud| cloud.path != import.hosting.cloud) {
        Some(other) => Err(ProviderError::refused(format!(
            "`{path}` must hold keys for {}, and that credential is for {}",
            import.hosting.cloud, other.path
        ))),
        None => Ok(()),
    }
}

fn require_unique(
    proposal: &Proposal<'_, Spec>,
    earlier: &[Proposal<'_, Spec>],
    clusters: &[Object],
) -> Result<(), ProviderError> {
    let Proposal { target, spec, live, neighbours, .. } = proposal;
    let is_own =
        |it: &Object| Some(it.id()) == target.id || target.marker.is_some_and(|m| it.label(MARKER_LABEL) == Some(m));
    let others = || clusters.iter().filter(|it| !is_own(it) && !it.is_removing());
    let is_leaving =
        |cluster: &Object| neighbours.iter().any(|it| it.id == Some(cluster.id()) && (it.goes || it.written.is_some()));
    if let Some(other) = others().find(|it| it.name() == target.name && !is_leaving(it)) {
        return Err(ProviderError::refused(format!("the cluster {} is named `{}` already", other.id(), target.name)));
    }
    let Some(import) = spec.imports().next().filter(|_| live.is_none()) else { return Ok(()) };
    if let Some(other) = others().find(|cluster| import.is_imported_as(cluster)) {
        let message = format!(
            "a cloud's cluster can be imported only once, and it is imported as `{}`; give the spec that name, and \
             run `reconcile adopt` unless that cluster is in the state",
            other.name()
        );
        let is_sure = !is_leaving(other) && is_same_account(&import, import.hosting.credential_of(other));
        return Err(ProviderError::new(if is_sure { Cause::Refused } else { Cause::Exists }, message));
    }
    let is_twin = |other: &&Proposal<'_, Spec>| {
        let is_same = |theirs: Import| theirs.is_same_as(&import) && is_same_account(&import, theirs.credential());
        other.live.is_none()
            && (import.hosting.path != "eks" || other.uses == proposal.uses)
            && other.spec.imports().any(is_same)
    };
    earlier.iter().find(is_twin).map_or(Ok(()), |other| {
        let message =
            format!("a cloud's cluster can be imported only once, and `{}` imports it too", other.target.name);
        Err(ProviderError::refused(message))
    })
}

/// Rancher tells EKS clusters apart by their AWS account too, which only the same credential is sure to share.
fn is_same_account(import: &Import, credential: &str) -> bool {
    import.hosting.path != "eks" || import.credential() == credential
}
