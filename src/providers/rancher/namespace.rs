use std::collections::BTreeMap;

use async_trait::async_trait;
use futures::future::join_all;
use reqwest::Method;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::api::{Api, CLUSTERS, Collection, Found, PROJECTS, Wanted, is_not_found, send};
use super::limits::{CONTAINER_LIMITS, Limits, NAMESPACE_QUOTA, QUOTA};
use super::object::{Metadata, Object, ParentId, Strings, changes_path, check_dns_label, cluster_of, under};
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Cause, Created, Diff, Effect, FieldError, Fields, Form, Forms, Identity, Job, Kind, KindInfo, Live,
    LiveValue, Observation, Parent, Phase, Proposal, ProviderError, Target, Verdict, WaitPolicy,
};
use crate::units::minutes;

/// Each map of limits, and the project's that a namespace falls back to.
pub const LIMITS: [(Limits, Limits); 2] = [(QUOTA, NAMESPACE_QUOTA), (CONTAINER_LIMITS, CONTAINER_LIMITS)];

pub struct RancherNamespace;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// A RancherProject's name, or a project's id. Changing it moves the namespace.
    project: String,
    description: Option<String>,
    #[serde(default)]
    labels: Strings,
    #[serde(default)]
    annotations: Strings,
    /// Its share of the project's quota, with the same keys.
    #[serde(default)]
    quota: Strings,
    /// A container's defaults: `limits_cpu`, `limits_memory`, `requests_cpu`, `requests_memory`.
    #[serde(default)]
    container_limits: Strings,
}

impl Spec {
    fn metadata(&self) -> Metadata<'_> {
        Metadata { description: self.description.as_deref(), labels: &self.labels, annotations: &self.annotations }
    }

    fn limits(&self) -> [(Limits, &Strings); 2] {
        [(QUOTA, &self.quota), (CONTAINER_LIMITS, &self.container_limits)]
    }
}

/// Both its key and its id, since Rancher's own id, the name, holds within one cluster only.
pub fn identity(project: &str, name: &str) -> String {
    format!("{}:{name}", cluster_of(project))
}

fn route(cluster: &str) -> [&str; 3] {
    ["clusters", cluster, "namespaces"]
}

fn within<'a>(route: &'a [&'a str]) -> Collection<'a> {
    Collection { route, parent: None }
}

/// Those that are not on their way out.
pub async fn list(api: &Api, cluster: &str, project: Option<&str>) -> Result<Vec<Object>, ProviderError> {
    let mut namespaces = api.list(within(&route(cluster)), project.map(|id| ("projectId", id))).await?;
    namespaces.retain(|namespace| !namespace.is_removing());
    Ok(namespaces)
}

const FORMS: Forms = &[
    ("name", Form::Text),
    ("description", Form::Text),
    ("labels", Form::Text),
    ("annotations", Form::Text),
    ("project", Form::Text),
    ("quota", Form::Quantity),
    ("container_limits", Form::Quantity),
];

#[async_trait]
impl Kind for RancherNamespace {
    type Spec = Spec;
    type Client = Api;

    const INFO: KindInfo = KindInfo {
        derived_id: true,
        // Matched by address, so that a move into a project that is still to be made is not taken for a new namespace.
        identity: Identity::Id,
        holds_data: true,
        immutable: &["name"],
        resettable: &["description", "labels", "annotations", "quota", "container_limits"],
        parents: &[Parent { path: "project", kind: "RancherProject", output: "id" }],
        ..KindInfo::new("RancherNamespace", super::CONNECTIONS, FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let mut errors = spec.metadata().errors();
        errors.extend(check_dns_label(name).into_iter().chain(ParentId::Project.check("project", &spec.project)));
        errors.extend(spec.limits().into_iter().flat_map(|(limits, declared)| limits.errors(declared)));
        errors
    }

    fn key(&self, name: &str, spec: &Spec) -> String {
        identity(&spec.project, name)
    }

    fn fields(&self, name: &str, spec: &Spec) -> Fields {
        let mut fields = spec.metadata().fields(name);
        fields.insert("project".into(), spec.project.as_str().into());
        fields.extend(spec.limits().into_iter().flat_map(|(limits, declared)| limits.fields(declared)));
        fields
    }

    async fn observe(&self, api: &Api, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        let mut by_cluster: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (at, target) in targets.iter().enumerate() {
            let (cluster, name) = target.id.unwrap_or(target.key).split_once(':').unwrap_or_default();
            let wanted = Wanted { id: target.id.and(Some(name)), marker: None, key: name, deleting: target.deleting };
            by_cluster.entry(cluster).or_default().push((at, wanted));
        }
        let reads = by_cluster.into_iter().map(async |(cluster, members)| {
            let (places, wanted): (Vec<_>, Vec<_>) = members.into_iter().unzip();
            let mut observations = Vec::new();
            for (at, found) in places.into_iter().zip(find(api, cluster, &wanted).await) {
                observations.push((at, Observation::from(examine(api, cluster, found, &targets[at]).await)));
            }
            observations
        });
        let observations: BTreeMap<_, _> = join_all(reads.collect::<Vec<_>>()).await.into_iter().flatten().collect();
        Ok(observations.into_values().collect())
    }

    fn review(&self, _: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
        let home = cluster_of(live.id.as_deref().unwrap_or_default());
        for change in diff.changes.iter_mut().filter(|change| change.path == "project") {
            change.effect = match change.known() {
                Some(project) if cluster_of(project) != home => {
                    Effect::Replace("a namespace cannot move to another cluster".into())
                }
                _ => Effect::Risk("it moves with its workloads, and its old project's members lose access".into()),
            };
        }
    }

    async fn preflight(&self, api: &Api, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        let check = async |Proposal { spec, live, changes, .. }: &Proposal<'_, Spec>| {
            let moves = live.is_some() && changes.iter().any(|change| change.path == "project");
            if moves { require_room_in(api, &spec.project).await } else { Ok(()) }
        };
        join_all(proposals.iter().map(check).collect::<Vec<_>>()).await.into_iter().map(Verdict::from).collect()
    }

    async fn create(&self, api: &Api, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let mut body = spec.metadata().creation(job.target.name, None);
        body["projectId"] = spec.project.as_str().into();
        spec.limits().into_iter().for_each(|(limits, declared)| limits.add_to(&mut body, declared));
        let route = route(cluster_of(&spec.project));
        match api.create(within(&route), &body).await {
            Ok(_) => Ok(Created { id: Some(job.target.key.to_owned()), ..Created::default() }),
            Err(error) if error.cause == Cause::Exists => match api.get(within(&route), job.target.name).await {
                Ok(Some(earlier)) if earlier.is_removing() => Err(error.because(Cause::Busy)),
                _ => Err(error),
            },
            Err(error) => Err(error),
        }
    }

    async fn update(&self, api: &Api, spec: &Spec, _: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
        let (route, name) = (route(cluster_of(&spec.project)), job.target.name);
        if changes_path(job, "project") {
            require_room_in(api, &spec.project).await?;
            let request = api.request(Method::POST, within(&route), Some(name)).query("action", "move");
            send(request.json(&json!({ "projectId": spec.project }))).await?;
        }
        if job.changes.iter().all(|change| change.path == "project") {
            return Ok(());
        }
        let (current, project) =
            tokio::try_join!(api.current(within(&route), name), api.current(PROJECTS, &spec.project))?;
        let mut body = current.metadata_update(job.changes);
        // The description and the limits are kept as annotations, and sending them alone would erase the others.
        body["annotations"] = current.overlaid("annotations", job.changes);
        // Left out, limits may be overwritten by the project's.
        for (limits, fallback) in LIMITS {
            let defaults = fallback.read(&project);
            let edits = under(job.changes, limits.path)
                .map(|(name, value)| (name, value.or(defaults.get(name).map(String::as_str))));
            let emptied = (!limits.read(&current).is_empty()).then(|| json!({}));
            if let Some(value) = limits.edited(Some(&current), edits).or(emptied) {
                body[limits.field] = value;
            }
        }
        api.update(within(&route), name, &body).await
    }

    async fn delete(
        &self,
        api: &Api,
        live: &Live,
        _: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        api.delete(within(&route(cluster_of(live.id.as_deref().unwrap_or_default()))), live, permit).await
    }

    async fn cascade(&self, _: &Api, _: &Target<'_, Spec>, _: &Live) -> Result<Cascade, ProviderError> {
        Ok(Cascade {
            notes: vec!["every workload, volume claim and secret in it goes too".into()],
            ..Cascade::default()
        })
    }

    fn wait_policy(&self, _: Option<&Spec>, _: Phase) -> WaitPolicy {
        WaitPolicy { tolerate_failure_for: minutes(2), ..WaitPolicy::default() }
    }
}

/// One cluster that is down leaves the others' namespaces readable.
async fn find(api: &Api, cluster: &str, wanted: &[Wanted<'_>]) -> Vec<Found> {
    let for_all = match api.find(within(&route(cluster)), wanted).await {
        Ok(found) => return found,
        Err(error) if is_not_found(&error) && matches!(api.get(CLUSTERS, cluster).await, Ok(None)) => Ok(None),
        Err(error) => Err(error),
    };
    vec![for_all; wanted.len()]
}

async fn examine(
    api: &Api,
    cluster: &str,
    found: Found,
    target: &Target<'_, Spec>,
) -> Result<Option<Live>, ProviderError> {
    // Its creator's right to read it arrives a moment after it does.
    let is_new = target.id.is_some() && !target.proven;
    let found =
        found.map_err(|error| if is_new && error.status == Some(403) { error.because(Cause::Busy) } else { error });
    let Some(namespace) = found? else { return Ok(None) };
    let mut live = Live { id: Some(identity(cluster, namespace.id())), ..namespace.to_live() };
    let project = Some(namespace.text("projectId")).filter(|project| !project.is_empty());
    project.into_iter().for_each(|project| live.set("project", project));
    LIMITS.iter().for_each(|(limits, _)| limits.observe(&namespace, &mut live));

    // A limit that has left the spec goes back to the project's default.
    let is_limit = |path: &str| LIMITS.iter().any(|(limits, _)| path.starts_with(limits.path));
    let dropped = target.spec.is_some()
        && target.applied.keys().any(|path| is_limit(path) && !target.declared.contains_key(path));
    if let Some(project) = project.filter(|_| dropped)
        && let Some(project) = api.get(PROJECTS, project).await?
    {
        for (limits, fallback) in LIMITS {
            for (name, default) in fallback.read(&project) {
                let path = format!("{}.{name}", limits.path);
                if live.value(&path) == Some(&default) {
                    live.fields.insert(path, LiveValue::Inherited(default));
                }
            }
        }
    }
    Ok(Some(live))
}

/// Rancher answers a move into a project with a quota by a 500, which would leave its outcome in doubt.
async fn require_room_in(api: &Api, project: &str) -> Result<(), ProviderError> {
    let project = api.current(PROJECTS, project).await?;
    if project.get(QUOTA.field).is_null() {
        return Ok(());
    }
    Err(ProviderError::refused(format!(
        "no namespace can move into a project with a quota, and {} has one; move it first, and add the quota afterwards",
        project.name()
    )))
}
