mod preflight;

use async_trait::async_trait;
use futures::future::{join_all, try_join_all};
use schemars::JsonSchema;
use serde::Deserialize;

use super::access::{self, KUBECONFIG, REGISTRATION_COMMAND as COMMAND, registration};
use super::api::{Api, CLUSTER_BINDINGS, CLUSTERS, Found, PROJECTS, Wanted, is_not_found};
use super::binding::granted_in;
use super::hosting::{Aks, Eks, Gke, Hosting, Import, is_imported};
use super::labels::check_dns_label;
use super::object::{MAPS, MARKER_LABEL, Metadata, Object, ParentId, Strings, changes_path, require_same_block};
use super::project::{RancherProject, belongings, is_built_in};
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Cause, Created, Dependent, Diff, FieldError, Fields, Form, Forms, Health, Identity, Job, Kind, KindInfo,
    Level, Live, Observation, Parent, Phase, Proposal, ProviderError, Target, Verdict, WaitPolicy,
};
use crate::secret::Text;
use crate::units::{minutes, seconds};

pub struct RancherCluster;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// A description for people to read.
    description: Option<String>,
    /// Labels for it. Only the keys that you declare are compared.
    #[serde(default)]
    labels: Strings,
    /// Annotations for it. Only the keys that you declare are compared.
    #[serde(default)]
    annotations: Strings,
    /// Imports a cluster from Amazon EKS. Give at most one of `eks`, `aks` and `gke`. With none, the import is a
    /// generic one.
    eks: Option<Eks>,
    /// Imports a cluster from Azure Kubernetes Service.
    aks: Option<Aks>,
    /// Imports a cluster from Google Kubernetes Engine.
    gke: Option<Gke>,
}

impl Spec {
    fn metadata(&self) -> Metadata<'_> {
        Metadata { description: self.description.as_deref(), labels: &self.labels, annotations: &self.annotations }
    }

    fn imports(&self) -> impl Iterator<Item = Import<'_>> {
        Import::all(self.eks.as_ref(), self.aks.as_ref(), self.gke.as_ref())
    }
}

const FORMS: Forms = &[
    ("name", Form::Text),
    ("description", Form::Text),
    ("labels", Form::Text),
    ("annotations", Form::Text),
    ("eks", Form::Text),
    ("aks", Form::Text),
    ("aks.name", Form::Caseless),
    ("aks.resource_group", Form::Caseless),
    ("gke", Form::Text),
];

#[async_trait]
impl Kind for RancherCluster {
    type Spec = Spec;
    type Client = Api;

    const INFO: KindInfo = KindInfo {
        identity: Identity::Id,
        holds_data: true,
        immutable: &[
            "eks.name",
            "eks.region",
            "aks.name",
            "aks.resource_group",
            "aks.location",
            "gke.name",
            "gke.project",
            "gke.region",
            "gke.zone",
        ],
        open_maps: &MAPS,
        resettable: &["description", "labels", "annotations"],
        parents: &[
            Parent { path: "eks.credential", kind: "RancherCredential", output: "id" },
            Parent { path: "aks.credential", kind: "RancherCredential", output: "id" },
            Parent { path: "gke.credential", kind: "RancherCredential", output: "id" },
        ],
        outputs: &["id"],
        preflights_incomplete: true,
        fetched_secrets: &[COMMAND, "insecure_registration_command", "manifest_url", KUBECONFIG],
        ..KindInfo::new("RancherCluster", super::CONNECTIONS, FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let mut errors = spec.metadata().errors();
        errors.extend(check_dns_label(name));
        if let Some(second) = spec.imports().nth(1) {
            errors.push(FieldError::new(second.hosting.path, "a cluster has at most one of `eks`, `aks` and `gke`"));
        }
        for import in spec.imports() {
            errors.extend(ParentId::Credential.check(&import.hosting.credential_path(), import.credential()));
            errors.extend(import.fields().skip(1).filter_map(|(path, value)| FieldError::if_blank(&path, &value)));
            let places = import.fields().filter(|(path, _)| matches!(path.as_str(), "gke.region" | "gke.zone"));
            if import.hosting.path == "gke" && places.count() != 1 {
                errors.push(FieldError::new("gke", "a GKE cluster needs exactly one of `region` and `zone`"));
            }
        }
        errors
    }

    fn fields(&self, name: &str, spec: &Spec) -> Fields {
        let mut fields = spec.metadata().fields(name);
        spec.imports().for_each(|import| fields.extend(import.fields().map(|(path, value)| (path, value.into()))));
        fields
    }

    async fn observe(&self, api: &Api, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        let wanted: Vec<_> = targets.iter().map(Wanted::from).collect();
        let examining = api
            .find(CLUSTERS, &wanted)
            .await?
            .into_iter()
            .zip(targets)
            .map(|(found, target)| examine(api, found, target));
        Ok(join_all(examining.collect::<Vec<_>>()).await.into_iter().map(Observation::from).collect())
    }

    fn review(&self, target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
        if let (Some(spec), Ok(cluster)) = (target.spec, Object::of(live)) {
            let declared = spec.imports().next().map(|import| import.hosting.path);
            require_same_block(Hosting::of(cluster).map(|hosting| hosting.path), declared, diff);
        }
    }

    async fn preflight(&self, api: &Api, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        preflight::verdicts(api, proposals).await
    }

    async fn create(&self, api: &Api, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let mut body = spec.metadata().creation(job.target.name, job.target.marker);
        let Some(import) = spec.imports().next() else { return Ok(api.create(CLUSTERS, &body).await?.made()) };
        body[import.hosting.block] = import.creation();
        match api.create(CLUSTERS, &body).await {
            Ok(cluster) => Ok(cluster.made()),
            Err(error) if error.has_code("InvalidBodyContent") => Err(explain_twin(api, &import, job, error).await),
            Err(error) => Err(explain_credential(&import, error)),
        }
    }

    async fn update(&self, api: &Api, spec: &Spec, live: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
        let current = api.current(CLUSTERS, Object::of(live)?.id()).await?;
        let mut body = current.metadata_update(job.changes);
        body["name"] = job.target.name.into();
        match spec.imports().find(|import| changes_path(job, &import.hosting.credential_path())) {
            Some(import) => {
                body[import.hosting.block] = import.credential_update();
                api.update(CLUSTERS, current.id(), &body).await.map_err(|error| explain_credential(&import, error))
            }
            None => api.update(CLUSTERS, current.id(), &body).await,
        }
    }

    async fn delete(
        &self,
        api: &Api,
        live: &Live,
        _: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        // The plan may be old, and this is the one request that can destroy machines.
        api.get(CLUSTERS, Object::of(live)?.id()).await?.as_ref().map(require_imported).transpose()?;
        api.delete(CLUSTERS, live, permit).await
    }

    async fn cascade(&self, api: &Api, _: &Target<'_, Spec>, live: &Live) -> Result<Cascade, ProviderError> {
        let objects = contents(api, Object::of(live)?.id()).await?;
        let note = "it only leaves Rancher; the Kubernetes cluster itself keeps running".to_owned();
        Ok(Cascade { objects, notes: vec![note], ..Cascade::default() })
    }

    async fn fetch_secret(&self, api: &Api, target: &Target<'_, Spec>, output: &str) -> Result<Text, ProviderError> {
        access::fetch(api, target.id.unwrap_or_default(), output).await
    }

    fn wait_policy(&self, spec: Option<&Spec>, phase: Phase) -> WaitPolicy {
        let hosted = spec.is_some_and(|spec| spec.imports().next().is_some());
        WaitPolicy {
            timeout: minutes(30),
            interval: seconds(1),
            // Just after an update, the earlier `active` can still be read.
            stable_for: seconds(if hosted && phase == Phase::Update { 10 } else { 0 }),
            tolerate_failure_for: minutes(10),
            ..WaitPolicy::default()
        }
    }
}

/// The projects, bindings and project secrets that go with a cluster of either kind.
pub async fn contents(api: &Api, id: &str) -> Result<Vec<Dependent>, ProviderError> {
    let (projects, mut objects) =
        tokio::try_join!(api.list(PROJECTS, Some(("clusterId", id))), granted_in(api, CLUSTER_BINDINGS, id))?;
    let (built_in, others): (Vec<_>, Vec<_>) =
        projects.iter().filter(|project| !project.is_removing()).partition(|project| is_built_in(project));
    objects.extend(others.iter().map(|project| project.dependent(RancherProject::INFO.name)));
    let reads: Vec<_> = built_in.iter().map(|project| belongings(api, project)).collect();
    objects.extend(try_join_all(reads).await?.into_iter().flatten());
    Ok(objects)
}

fn require_imported(cluster: &Object) -> Result<(), ProviderError> {
    if is_imported(cluster) {
        return Ok(());
    }
    Err(ProviderError::refused(format!(
        "{} is not an imported cluster, and deleting it would destroy it, so it is never managed as one; \
         use its id, {}, in `cluster` fields, or a RancherProvisionedCluster if it runs RKE2 or K3s",
        cluster.name(),
        cluster.id()
    )))
}

async fn examine(api: &Api, found: Found, target: &Target<'_, Spec>) -> Result<Option<Live>, ProviderError> {
    let Some(cluster) = found? else { return Ok(None) };
    require_imported(&cluster)?;
    let mut live = cluster.to_live();
    let connected = cluster.is_connected();
    if live.health.level == Level::Ready && !connected {
        live.health =
            Health::new(Level::Pending, "starting").saying("it is active, but its Ready condition is not true yet");
    }
    match Hosting::of(&cluster) {
        Some(hosting) => {
            hosting.read(&cluster).for_each(|(name, value)| live.set(format!("{}.{name}", hosting.path), value));
            let is_private = cluster.get(&format!("{}Status", hosting.path))["privateRequiresTunnel"] == true;
            if is_private && !connected && cluster.text("state") == "waiting" {
                let message = format!("Rancher cannot reach its private endpoint: {}", how_to_register(target));
                live.health = Health::new(Level::Failed, "waiting").saying(message);
            }
        }
        None if live.health.level != Level::Pending || cluster.is_removing() || connected => {}
        // The next step is the user's, and may never be taken.
        None if target.proven || registration(api, cluster.id(), COMMAND).await?.is_some() => {
            if matches!(cluster.text("state"), "active" | "pending") {
                live.health = Health::new(Level::Ready, "pending");
            }
            live.health.level = Level::Ready;
            live.notes.push(format!("it is not connected yet: {}", how_to_register(target)));
        }
        None => live.health = live.health.saying("its registration command has not been issued yet"),
    }
    Ok(Some(live))
}

fn how_to_register(target: &Target<'_, Spec>) -> String {
    let name = target.label.unwrap_or(target.name);
    format!("run on the cluster what `reconcile output RancherCluster/{name}.{COMMAND}` prints")
}

fn explain_credential(import: &Import, error: ProviderError) -> ProviderError {
    if !is_not_found(&error) {
        return error;
    }
    error.advising(&format!("check that the credential {} exists, and that the token may read it", import.credential()))
}

/// Rancher refuses a second import of one cloud cluster, even while the first is being removed.
async fn explain_twin(api: &Api, import: &Import<'_>, job: &Job<'_, Spec>, error: ProviderError) -> ProviderError {
    let clusters = api.list(CLUSTERS, None).await.unwrap_or_default();
    match clusters.iter().find(|cluster| import.is_imported_as(cluster)) {
        None => error,
        Some(other) if other.is_removing() => error.because(Cause::Busy),
        Some(other) if other.label(MARKER_LABEL) == job.target.marker => error.because(Cause::Exists),
        Some(other) => error.advising(&format!(
            "it is imported as `{}`, so give the spec that name and run `reconcile adopt`",
            other.name()
        )),
    }
}
