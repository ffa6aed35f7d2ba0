use std::collections::BTreeMap;

use async_trait::async_trait;
use futures::future::join_all;
use reqwest::Method;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::api::{Api, Collection, Found, PROJECTS, Wanted};
use super::labels::check_dns_label;
use super::limits::{CONTAINER_LIMITS, Limits, NAMESPACE_QUOTA, QUOTA};
use super::object::{MAPS, Metadata, Object, ParentId, Strings, changes_path, cluster_of, known, under};
use super::quota::{Rank, Room, completed, lowered, preflight};
use super::reach;
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Cause, Change, Created, Diff, Effect, FieldError, Fields, Form, Forms, Health, Identity, Job, Kind,
    KindInfo, Level, Live, LiveValue, Observation, Parent, Phase, Proposal, ProviderError, Target, Turn, Verdict,
    WaitPolicy,
};
use crate::units::seconds;

/// Kubernetes sets it to the namespace's name.
const NAME_LABEL: &str = "kubernetes.io/metadata.name";
const PERMANENT: [&str; 3] = ["default", "kube-system", "kube-public"];

/// Each map of limits, and the project's that a namespace falls back to.
pub const LIMITS: [(Limits, Limits); 2] = [(QUOTA, NAMESPACE_QUOTA), (CONTAINER_LIMITS, CONTAINER_LIMITS)];

pub struct RancherNamespace;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The name of a `RancherProject`, or a project's id. Changing it moves the namespace.
    project: String,
    /// A description for people to read.
    description: Option<String>,
    /// Labels for it. Only the keys that you declare are compared.
    #[serde(default)]
    labels: Strings,
    /// Annotations for it. Only the keys that you declare are compared.
    #[serde(default)]
    annotations: Strings,
    /// The namespace's share of the project's quota. A key that you leave out gets the project's default.
    #[serde(default)]
    quota: Strings,
    /// A container's default `limits_cpu`, `limits_memory`, `requests_cpu` and `requests_memory`. No request may be
    /// above its limit.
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

pub fn route(cluster: &str) -> [&str; 3] {
    ["clusters", cluster, "namespaces"]
}

pub fn within<'a>(route: &'a [&'a str]) -> Collection<'a> {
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
        open_maps: &MAPS,
        resettable: &["description", "labels", "annotations", "quota", "container_limits"],
        parents: &[Parent { path: "project", kind: "RancherProject", output: "id" }],
        preflights_incomplete: true,
        // Only a project with a quota takes them one at a time, and `create` and `update` see to that.
        shares_turns: true,
        ..KindInfo::new("RancherNamespace", super::CONNECTIONS, FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let mut errors = spec.metadata().errors();
        errors.extend(check_dns_label(name).into_iter().chain(ParentId::Project.check("project", &spec.project)));
        errors.extend(spec.limits().into_iter().flat_map(|(limits, declared)| limits.errors(declared)));
        if spec.labels.get(NAME_LABEL).is_some_and(|value| value.trim() != name) {
            let message = "Kubernetes sets this label to the namespace's name; leave it out";
            errors.push(FieldError::new(format!("labels.{NAME_LABEL}"), message));
        }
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
        let clusters = reach::clusters(api, &Vec::from_iter(by_cluster.keys().copied())).await;
        let reads = by_cluster.into_iter().zip(clusters).map(async |((cluster, members), exists)| {
            let (places, wanted): (Vec<_>, Vec<_>) = members.into_iter().unzip();
            let mut observations = Vec::new();
            for (at, found) in places.into_iter().zip(find(api, cluster, exists, &wanted).await) {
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

    fn turns(&self, target: &Target<'_, Spec>, live: Option<&Live>, changes: &[Change]) -> Vec<Turn> {
        let (project, rank) = match live {
            None => (known(target.declared, "project"), Rank::NamespaceGrows),
            Some(live) if changes.iter().any(|change| change.path == "project") => {
                (live.value("project"), Rank::MovesOut)
            }
            Some(live) if QUOTA.is_changed_by(changes) => (live.value("project"), Rank::of_namespace(live, changes)),
            Some(_) => return Vec::new(),
        };
        Vec::from_iter(project.map(|project| rank.in_project(project)))
    }

    async fn preflight(&self, api: &Api, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        preflight::namespaces(api, proposals).await
    }

    async fn create(&self, api: &Api, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let mut body = spec.metadata().creation(job.target.name, None);
        body["projectId"] = spec.project.as_str().into();
        CONTAINER_LIMITS.add_to(&mut body, &spec.container_limits);
        let project = project_of(api, spec).await?;
        // In full, so that it counts against the next one at once.
        let quota = share_of(project.as_ref(), spec, spec.quota.clone())?;
        QUOTA.add_to(&mut body, &quota);
        let room = Room::reserve(api, project.as_ref(), job).await?;
        room.iter().try_for_each(|room| room.require(api, &quota))?;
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
        let project = project_of(api, spec).await?;
        if changes_path(job, "project") {
            if let Some(project) = project.as_ref().filter(|project| !project.get(QUOTA.field).is_null()) {
                return Err(refuse_move(project.name()));
            }
            let request = api.request(Method::POST, within(&route), Some(name)).query("action", "move");
            api.write(request.json(&json!({ "projectId": spec.project }))).await?;
        }
        if job.changes.iter().all(|change| change.path == "project") {
            return Ok(());
        }
        let room = Room::reserve(api, project.as_ref(), job).await?;
        let current = api.current(within(&route), name).await?;
        let mut body = current.metadata_update(job.changes);
        // The description and the limits are kept as annotations, and sending them alone would erase the others.
        body["annotations"] = current.overlaid("annotations", job.changes);
        // Left out, limits may be overwritten by the project's.
        let now = CONTAINER_LIMITS.read(&current);
        if !now.is_empty() {
            body[CONTAINER_LIMITS.field] = json!({});
        }
        let mut containers = project.as_ref().map(|project| CONTAINER_LIMITS.read(project)).unwrap_or_default();
        containers.retain(|name, _| under(job.changes, CONTAINER_LIMITS.path).any(|(changed, _)| changed == name));
        containers.extend(CONTAINER_LIMITS.edited(now, job.changes));
        CONTAINER_LIMITS.add_to(&mut body, &containers);

        let now = QUOTA.read(&current);
        let quota = share_of(project.as_ref(), spec, QUOTA.edited(now.clone(), job.changes))?;
        if let Some((room, Err(no_room))) = room.as_ref().map(|room| (room, room.require(api, &quota))) {
            // Two namespaces that trade one resource for another each have to give before they can take.
            let lower = lowered(&now, &quota);
            if no_room.cause == Cause::Busy && lower != now && room.require(api, &lower).is_ok() {
                QUOTA.add_to(&mut body, &lower);
                api.update(within(&route), name, &body).await?;
            }
            return Err(no_room);
        }
        QUOTA.add_to(&mut body, &quota);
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

    async fn cascade(&self, _: &Api, target: &Target<'_, Spec>, _: &Live) -> Result<Cascade, ProviderError> {
        Ok(Cascade {
            inner_keys: target.key.split_once(':').map(|(cluster, name)| format!("{cluster}/{name}/")),
            notes: vec!["every workload, volume claim and secret in it goes too".into()],
            ..Cascade::default()
        })
    }

    fn wait_policy(&self, _: Option<&Spec>, _: Phase) -> WaitPolicy {
        WaitPolicy { tolerate_failure_for: seconds(30), ..WaitPolicy::default() }
    }
}

/// One cluster that is away leaves the others' namespaces readable. Those of one that is gone are gone from Rancher.
async fn find(api: &Api, cluster: &str, exists: Result<bool, ProviderError>, wanted: &[Wanted<'_>]) -> Vec<Found> {
    let for_all = |answer: Found| vec![answer; wanted.len()];
    let found = match exists {
        Ok(true) => api.find(within(&route(cluster)), wanted).await.unwrap_or_else(|error| for_all(Err(error))),
        away => for_all(away.map(|_| None)),
    };
    let unless_gone = |error| if reach::is_gone(&error, cluster) { Ok(None) } else { Err(error) };
    found.into_iter().map(|found| found.or_else(unless_gone)).collect()
}

async fn examine(
    api: &Api,
    cluster: &str,
    found: Found,
    target: &Target<'_, Spec>,
) -> Result<Option<Live>, ProviderError> {
    let Some(mut namespace) = found? else { return Ok(None) };
    // A limit that has left the spec goes back to the project's default.
    let is_limit = |path: &str| LIMITS.iter().any(|(limits, _)| path.starts_with(limits.path));
    let dropped = target.spec.is_some()
        && target.applied.keys().any(|path| is_limit(path) && !target.declared.contains_key(path));
    let project_id = Some(namespace.text("projectId").to_owned()).filter(|project| !project.is_empty());
    let project = match project_id.as_ref().filter(|_| dropped) {
        Some(id) => api.get(PROJECTS, id).await?,
        None => None,
    };
    // It tells whether such a limit goes up or down.
    project.iter().for_each(|it| namespace.note(NAMESPACE_QUOTA.field, it.get(NAMESPACE_QUOTA.field).clone()));

    let mut live = Live { id: Some(identity(cluster, namespace.id())), ..namespace.to_live() };
    project_id.into_iter().for_each(|project| live.set("project", project));
    for (limits, fallback) in LIMITS {
        limits.observe(&namespace, &mut live);
        for (name, default) in project.iter().flat_map(|project| fallback.read(project)) {
            let path = format!("{}.{name}", limits.path);
            if live.value(&path).is_some_and(|value| Form::Quantity.same(value, &default)) {
                live.fields.insert(path, LiveValue::Inherited(default));
            }
        }
    }
    if let Some(health) = quota_health(&namespace).filter(|_| live.health.level == Level::Ready) {
        live.health = health;
    }
    live.undeletable = PERMANENT.contains(&namespace.id()).then(|| {
        "Kubernetes never deletes this namespace; let go of it with `external: true` or `reconcile state forget`".into()
    });
    Ok(Some(live))
}

/// A namespace stays `active` when a controller finds no room for its quota, and only an annotation tells.
fn quota_health(namespace: &Object) -> Option<Health> {
    let status =
        namespace.get("annotations")["cattle.io/status"].as_str().filter(|_| !QUOTA.read(namespace).is_empty())?;
    let status: Value = serde_json::from_str(status).ok()?;
    // Rancher writes the keys in lower case at first, and with capitals later.
    fn field<'v>(object: &'v Value, name: &str) -> Option<&'v Value> {
        object.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }
    let mut conditions = field(&status, "conditions")?.as_array()?.iter();
    let validated = conditions.find(|it| field(it, "type").is_some_and(|name| name == "ResourceQuotaValidated"))?;
    let message = field(validated, "message").and_then(Value::as_str).unwrap_or_default();
    match field(validated, "status")?.as_str()? {
        "True" => None,
        "False" => Some(Health::new(Level::Failed, "over its project's quota").saying(format!(
            "{message}, so Rancher holds it at zero or at its earlier quota; raise the project's, or lower a namespace's"
        ))),
        _ => Some(Health::new(Level::Pending, "validating its quota")),
    }
}

/// `None` for a token that works only inside the cluster. Rancher then checks the write by itself.
async fn project_of(api: &Api, spec: &Spec) -> Result<Option<Object>, ProviderError> {
    match api.existing(PROJECTS, "project", &spec.project).await {
        Err(error) if error.cause == Cause::Denied => Ok(None),
        project => project.map(Some),
    }
}

/// The quota to send, which must have exactly the project's keys.
fn share_of(project: Option<&Object>, spec: &Spec, own: Strings) -> Result<Strings, ProviderError> {
    let Some(project) = project else { return Ok(own) };
    let share = completed(&own, &NAMESPACE_QUOTA.read(project));
    match spec.quota.keys().find(|name| !share.contains_key(*name)) {
        Some(name) => Err(ProviderError::outdated(&format!("the project {} has no limit on `{name}`", project.name()))),
        None => Ok(share),
    }
}

/// Rancher answers it by a 500, which would leave its outcome in doubt.
pub fn refuse_move(project: &str) -> ProviderError {
    ProviderError::refused(format!(
        "no namespace can move into a project with a quota, and {project} has one; move it first, and add the quota \
         afterwards"
    ))
}
