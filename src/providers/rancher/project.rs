use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::api::{Api, CLUSTERS, PROJECT_BINDINGS, PROJECTS, Wanted, key, observation};
use super::binding::granted_in;
use super::limits::{CONTAINER_LIMITS, Limits, NAMESPACE_QUOTA, QUOTA};
use super::namespace::{self, RancherNamespace};
use super::object::{Metadata, Object, ParentId, Strings, under};
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Created, Dependent, FieldError, Fields, Form, Forms, Identity, Job, Kind, KindInfo, Live, Observation,
    Parent, Phase, ProviderError, Target, WaitPolicy,
};
use crate::units::minutes;

pub const LIMITS: [Limits; 3] = [QUOTA, NAMESPACE_QUOTA, CONTAINER_LIMITS];

pub struct RancherProject;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// A RancherCluster's name, or a cluster's id.
    cluster: String,
    description: Option<String>,
    #[serde(default)]
    labels: Strings,
    #[serde(default)]
    annotations: Strings,
    /// Limits on all its namespaces together, such as `pods` or `limits_cpu`.
    #[serde(default)]
    quota: Strings,
    /// What each namespace gets unless it says otherwise. It has the same keys as `quota`.
    #[serde(default)]
    namespace_quota: Strings,
    /// A container's defaults: `limits_cpu`, `limits_memory`, `requests_cpu`, `requests_memory`.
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
        resettable: &["description", "labels", "annotations", "quota", "namespace_quota", "container_limits"],
        parents: &[Parent { path: "cluster", kind: "RancherCluster", output: "id" }],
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
        let edits = || LIMITS.iter().flat_map(|limits| under(job.changes, limits.path));
        // Rancher checks the two quotas against each other in the request, so all go together.
        for limits in LIMITS.iter().filter(|_| edits().next().is_some()) {
            if let Some(value) = limits.edited(Some(&current), under(job.changes, limits.path)) {
                body[limits.field] = value;
            }
        }
        if edits().all(|(_, value)| value.is_some()) {
            return api.update(PROJECTS, current.id(), &body).await;
        }
        // A merge cannot drop a limit, and a replacement must say everything.
        for field in ["clusterId", "description", "labels", "annotations"] {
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
        let (namespaces, objects) =
            tokio::try_join!(namespaces_in(api, project), granted_in(api, PROJECT_BINDINGS, project.id()))?;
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
    live
}

/// `Default` and `System` come and go with their cluster.
pub fn is_built_in(project: &Object) -> bool {
    ["default", "system"]
        .iter()
        .any(|name| project.label(&format!("authz.management.cattle.io/{name}-project")) == Some("true"))
}

/// Rancher deletes those that were made through it, and only detaches the others.
fn goes_with_project(namespace: &Object) -> bool {
    !namespace.text("creatorId").is_empty()
}

async fn namespaces_in(api: &Api, project: &Object) -> Result<Vec<Object>, ProviderError> {
    let cluster = project.text("clusterId");
    // A cluster that has never connected cannot be asked, and has none in any project.
    if api.get(CLUSTERS, cluster).await?.is_none_or(|cluster| cluster.text("state") == "pending") {
        return Ok(Vec::new());
    }
    namespace::list(api, cluster, Some(project.id())).await
}
