use std::collections::{BTreeMap, BTreeSet};

use async_trait::async_trait;
use futures::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;

use super::api::{Api, CLUSTERS, PROJECT_BINDINGS, PROJECTS, Wanted, key, observation};
use super::binding::granted_in;
use super::limits::{CONTAINER_LIMITS, Limits, NAMESPACE_QUOTA, QUOTA, USED_QUOTA, is_above};
use super::namespace::{self, RancherNamespace};
use super::object::{MAPS, Metadata, Object, ParentId, Strings, known, under};
use super::quota::{Rank, excess, preflight};
use super::{project_secrets, reach};
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Cause, Change, Created, Dependent, Diff, FieldError, Fields, Form, Forms, Identity, Job, Kind, KindInfo,
    Live, Observation, Parent, Phase, Proposal, ProviderError, Target, Turn, Verdict, WaitPolicy,
};
use crate::units::minutes;

pub const LIMITS: [Limits; 3] = [QUOTA, NAMESPACE_QUOTA, CONTAINER_LIMITS];

pub struct RancherProject;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The name of a cluster in the specs, or a cluster's id.
    cluster: String,
    /// A description for people to read.
    description: Option<String>,
    /// Labels for it. Only the keys that you declare are compared.
    #[serde(default)]
    labels: Strings,
    /// Annotations for it. Only the keys that you declare are compared.
    #[serde(default)]
    annotations: Strings,
    /// Limits on all of its namespaces together, such as `pods` or `limits_cpu`.
    #[serde(default)]
    quota: Strings,
    /// The quota that each namespace gets by default. It must have the same keys as `quota`, and fit into it.
    #[serde(default)]
    namespace_quota: Strings,
    /// A container's default `limits_cpu`, `limits_memory`, `requests_cpu` and `requests_memory`. No request may be
    /// above its limit.
    #[serde(default)]
    container_limits: Strings,
}

impl Spec {
    fn metadata(&self) -> Metadata<'_> {
        Metadata { description: self.description.as_deref(), labels: &self.labels, annotations: &self.annotations }
    }

    fn limits(&self) -> impl Iterator<Item = (Limits, &Strings)> {
        LIMITS.into_iter().zip([&self.quota, &self.namespace_quota, &self.container_limits])
    }
}

const FORMS: Forms = &[
    ("name", Form::Text),
    ("description", Form::Text),
    ("labels", Form::Text),
    ("annotations", Form::Text),
    ("cluster", Form::Text),
    ("quota", Form::Quantity),
    ("namespace_quota", Form::Quantity),
    ("container_limits", Form::Quantity),
];

#[async_trait]
impl Kind for RancherProject {
    type Spec = Spec;
    type Client = Api;

    const INFO: KindInfo = KindInfo {
        identity: Identity::Id,
        holds_data: true,
        immutable: &["cluster"],
        open_maps: &MAPS,
        resettable: &["description", "labels", "annotations", "quota", "namespace_quota", "container_limits"],
        parents: &[
            Parent { path: "cluster", kind: "RancherCluster", output: "id" },
            Parent { path: "cluster", kind: "RancherProvisionedCluster", output: "cluster_id" },
        ],
        outputs: &["id"],
        ..KindInfo::new("RancherProject", super::CONNECTIONS, FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let mut errors = spec.metadata().errors();
        errors.extend(
            FieldError::if_blank("name", name).into_iter().chain(ParentId::Cluster.check("cluster", &spec.cluster)),
        );
        errors.extend(spec.limits().flat_map(|(limits, declared)| limits.errors(declared)));
        let (own, default) = ((QUOTA.path, &spec.quota), (NAMESPACE_QUOTA.path, &spec.namespace_quota));
        for ((path, limits), (other_path, others)) in [(own, default), (default, own)] {
            let unpaired = limits.keys().filter(|name| !others.contains_key(*name));
            errors.extend(unpaired.map(|name| {
                FieldError::new(format!("{path}.{name}"), format!("Rancher needs `{name}` in `{other_path}` too"))
            }));
        }
        for (name, default) in &spec.namespace_quota {
            errors.extend(spec.quota.get(name).filter(|limit| is_above(default, limit)).map(|limit| {
                let message = format!("a namespace's default of {default} is above the project's `quota` of {limit}");
                FieldError::new(format!("{}.{name}", NAMESPACE_QUOTA.path), message)
            }));
        }
        errors
    }

    fn key(&self, name: &str, spec: &Spec) -> String {
        key(&spec.cluster, name.trim())
    }

    fn fields(&self, name: &str, spec: &Spec) -> Fields {
        let mut fields = spec.metadata().fields(name);
        fields.insert("cluster".into(), spec.cluster.as_str().into());
        fields.extend(spec.limits().flat_map(|(limits, declared)| limits.fields(declared)));
        fields
    }

    async fn observe(&self, api: &Api, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        let wanted: Vec<_> = targets.iter().map(Wanted::from).collect();
        Ok(api.find(PROJECTS, &wanted).await?.into_iter().map(|found| observation(found, to_live)).collect())
    }

    /// Release 0.1.0 left an empty quota in place of one that it removed, and no namespace can move in while it is there.
    fn review(&self, target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
        let is_empty = |project: &Object| project.get(QUOTA.field).is_object() && QUOTA.read(project).is_empty();
        if target.recorded
            && target.spec.is_some_and(|spec| spec.quota.is_empty())
            && Object::of(live).is_ok_and(is_empty)
        {
            diff.changes.push(Change::new(QUOTA.path, Some("{}"), None));
        }
    }

    fn turns(&self, _: &Target<'_, Spec>, live: Option<&Live>, changes: &[Change]) -> Vec<Turn> {
        let project = live.and_then(|live| Object::of(live).ok()).filter(|_| changes_limits(changes));
        Vec::from_iter(project.map(|project| Rank::of_project(project, changes).in_project(project.id())))
    }

    async fn preflight(&self, api: &Api, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        let homes: Vec<_> =
            proposals.iter().map(|it| known(it.target.declared, "cluster").filter(|_| it.live.is_none())).collect();
        let distinct: BTreeSet<_> = homes.iter().flatten().copied().collect();
        let reads = distinct.into_iter().map(async |id| (id, api.existing(CLUSTERS, "cluster", id).await.map(drop)));
        let (clusters, quotas) = tokio::join!(join_all(reads.collect::<Vec<_>>()), preflight::projects(api, proposals));
        let clusters: BTreeMap<_, _> = clusters.into_iter().collect();
        homes.iter().zip(quotas).map(|(home, quota)| home.map_or(quota, |id| clusters[id].clone()).into()).collect()
    }

    async fn create(&self, api: &Api, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let mut body = spec.metadata().creation(job.target.name, job.target.marker);
        body["clusterId"] = spec.cluster.as_str().into();
        spec.limits().for_each(|(limits, declared)| limits.add_to(&mut body, declared));
        Ok(api.create(PROJECTS, &body).await?.made())
    }

    async fn update(&self, api: &Api, _: &Spec, live: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
        let current = api.current(PROJECTS, Object::of(live)?.id()).await?;
        let mut body = current.metadata_update(job.changes);
        body["name"] = job.target.name.into();
        // Rancher checks the two quotas against each other in the request, so all go together.
        for limits in LIMITS.iter().filter(|_| changes_limits(job.changes)) {
            limits.add_to(&mut body, &limits.edited(limits.read(&current), job.changes));
        }
        if QUOTA.is_changed_by(job.changes)
            && let Some(excess) = excess(&QUOTA.edited(QUOTA.read(&current), job.changes), [&USED_QUOTA.read(&current)])
        {
            let error = api.while_room_may_come(ProviderError::refused(format!("over its namespaces, {excess}")));
            // The sum lags behind writes. Once it has had its time, the request is sent for Rancher to judge.
            if error.cause == Cause::Busy {
                return Err(error);
            }
        }
        let drops = |limits: &Limits| under(job.changes, limits.path).any(|(_, value)| value.is_none());
        let has_empty_quota = current.get(QUOTA.field).is_object() && body.get(QUOTA.field).is_none();
        let needs_replacing = LIMITS.iter().any(drops) || (has_empty_quota && changes_limits(job.changes));
        if !needs_replacing {
            return api.update(PROJECTS, current.id(), &body).await;
        }
        // A merge cannot drop a limit, and a replacement must say everything.
        for field in ["clusterId", "description", "labels", "annotations", "enableProjectMonitoring"] {
            if body.get(field).is_none() && !current.get(field).is_null() {
                body[field] = current.get(field).clone();
            }
        }
        api.replace(PROJECTS, current.id(), &body).await
    }

    async fn delete(
        &self,
        api: &Api,
        live: &Live,
        _: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        // One may have been made or moved here since the plan, or its own delete may have been left out.
        match namespaces_in(api, Object::of(live)?).await?.iter().find(|namespace| goes_with_project(namespace)) {
            Some(namespace) => Err(ProviderError::refused(format!(
                "deleting it would take the namespace {} with it; delete or move that first",
                namespace.name()
            ))),
            None => api.delete(PROJECTS, live, permit).await,
        }
    }

    async fn cascade(&self, api: &Api, _: &Target<'_, Spec>, live: &Live) -> Result<Cascade, ProviderError> {
        let project = Object::of(live)?;
        let (namespaces, objects) = tokio::try_join!(namespaces_in(api, project), belongings(api, project))?;
        let mut cascade = Cascade { objects, ..Cascade::default() };
        for namespace in namespaces {
            if goes_with_project(&namespace) {
                let id = namespace::identity(project.id(), namespace.name());
                cascade.objects.push(Dependent { id, ..namespace.dependent(RancherNamespace::INFO.name) });
            } else {
                cascade.notes.push(format!("the namespace {} stays, in no project", namespace.name()));
            }
        }
        Ok(cascade)
    }

    fn wait_policy(&self, _: Option<&Spec>, _: Phase) -> WaitPolicy {
        WaitPolicy { tolerate_failure_for: minutes(2), ..WaitPolicy::default() }
    }
}

fn to_live(project: Object) -> Live {
    let mut live = project.to_live();
    live.set("cluster", project.text("clusterId"));
    LIMITS.iter().for_each(|limits| limits.observe(&project, &mut live));
    live.undeletable = is_system(&project).then(|| {
        "Rancher never deletes a System project; let go of it with `external: true` or `reconcile state forget`".into()
    });
    live
}

pub fn changes_limits(changes: &[Change]) -> bool {
    changes.iter().any(|change| change.path == QUOTA.path) || LIMITS.iter().any(|limits| limits.is_changed_by(changes))
}

/// The bindings and the secrets that go with a project.
pub async fn belongings(api: &Api, project: &Object) -> Result<Vec<Dependent>, ProviderError> {
    let (bindings, secrets) =
        tokio::try_join!(granted_in(api, PROJECT_BINDINGS, project.id()), project_secrets::list(api, project))?;
    Ok([bindings, secrets].concat())
}

pub fn is_system(project: &Object) -> bool {
    project.label("authz.management.cattle.io/system-project") == Some("true")
}

/// `Default` and `System` come and go with their cluster.
pub fn is_built_in(project: &Object) -> bool {
    is_system(project) || project.label("authz.management.cattle.io/default-project") == Some("true")
}

/// Rancher deletes those that were made through it, and only detaches the others.
fn goes_with_project(namespace: &Object) -> bool {
    !namespace.text("creatorId").is_empty()
}

pub async fn namespaces_in(api: &Api, project: &Object) -> Result<Vec<Object>, ProviderError> {
    let id = project.text("clusterId");
    let cluster = api.get(CLUSTERS, id).await;
    // A cluster that has never connected cannot be asked, and has none in any project.
    if cluster.as_ref().is_ok_and(|it| it.as_ref().is_some_and(reach::has_never_connected))
        || !reach::is_reachable(cluster)?
    {
        return Ok(Vec::new());
    }
    namespace::list(api, id, Some(project.id())).await
}
