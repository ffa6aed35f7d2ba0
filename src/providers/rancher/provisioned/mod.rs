//! RKE2 and K3s clusters that Rancher builds, through its provisioning API.

pub mod admission;
pub mod read;
mod review;
mod setting;
pub mod spec;
mod write;

use std::collections::BTreeSet;

use async_trait::async_trait;
use futures::future::join_all;

use self::read::{Built, CLUSTER_ID, clusters_in, is_provisioned, with_configs};
use self::spec::{POOLS, Spec, VARIABLES, VERSION, in_pool};
use self::write::Edit;
use super::access::{self, KUBECONFIG, NODE_COMMAND};
use super::api::{Api, CREDENTIALS, key};
use super::cluster::contents;
use super::json::text_at;
use super::kubernetes::{self, Place};
use super::object::{MAPS, known};
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Created, Diff, FieldError, Fields, Form, Health, Job, Kind, KindInfo, Level, Live, Observation, Parent,
    Phase, Proposal, ProviderError, Target, Verdict, WaitPolicy,
};
use crate::secret::Text;
use crate::units::{minutes, seconds};

pub struct RancherProvisionedCluster;

#[async_trait]
impl Kind for RancherProvisionedCluster {
    type Spec = Spec;
    type Client = Api;

    const INFO: KindInfo = KindInfo {
        holds_data: true,
        set_by_create: &[VERSION],
        open_maps: &MAPS,
        resettable: &[
            "labels",
            "annotations",
            POOLS,
            "credential",
            "machine_global_config",
            "machine_selector_config",
            "chart_values",
            "additional_manifest",
            "registries",
            "etcd",
            "upgrade_strategy",
            "local_auth_endpoint",
            VARIABLES,
            "enable_network_policy",
            "default_cluster_role_for_project_members",
            admission::SECURITY_TEMPLATE,
        ],
        parents: &[
            Parent { path: "credential", kind: "RancherCredential", output: "id" },
            Parent { path: "etcd.s3_config.credential", kind: "RancherCredential", output: "id" },
            Parent { path: "machine_pools.*.credential", kind: "RancherCredential", output: "id" },
        ],
        outputs: &[CLUSTER_ID],
        preflights_incomplete: true,
        fetched_secrets: &[KUBECONFIG, NODE_COMMAND, "insecure_node_command", "windows_node_command"],
        ..KindInfo::new("RancherProvisionedCluster", super::CONNECTIONS, &[("", Form::Text)])
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        spec.errors(name)
    }

    fn cautions(&self, _: &str, spec: &Spec) -> Vec<FieldError> {
        let [members, ..] = spec.machines();
        let message =
            || format!("{members} etcd members survive no more failures than {}; use an odd number", members - 1);
        Vec::from_iter((members > 0 && members.is_multiple_of(2)).then(|| FieldError::new(POOLS, message())))
    }

    fn key(&self, name: &str, spec: &Spec) -> String {
        key(spec.workspace(), name)
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        spec.fields()
    }

    async fn observe(&self, api: &Api, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        let wanted: Vec<_> = targets.iter().map(|target| locate(target.key)).collect();
        let found = kubernetes::find(api, &wanted).await;
        let present: Vec<_> = found.iter().flatten().flatten().cloned().collect();
        let mut built = with_configs(api, &present).await.into_iter();
        let mut examining = Vec::new();
        for (found, target) in found.into_iter().zip(targets) {
            examining.push(examine(api, found.and_then(|it| it.and_then(|_| built.next()).transpose()), target));
        }
        Ok(join_all(examining).await.into_iter().map(Observation::from).collect())
    }

    fn review(&self, target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
        if let (Some(spec), Ok(built)) = (target.spec, Built::of(live)) {
            diff.add_unset_secrets(target, live);
            review::update(spec, built, diff);
        }
    }

    fn review_create(&self, target: &Target<'_, Spec>, diff: &mut Diff) {
        if let Some(spec) = target.spec {
            review::creation(spec, diff);
        }
    }

    async fn preflight(&self, api: &Api, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        join_all(proposals.iter().map(|proposal| dry_run(api, proposal)).collect::<Vec<_>>()).await
    }

    async fn create(&self, api: &Api, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        edit(spec, job).create(api).await
    }

    async fn update(&self, api: &Api, spec: &Spec, live: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
        edit(spec, job).update(api, live).await
    }

    async fn delete(
        &self,
        api: &Api,
        live: &Live,
        job: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        let (place, name) = locate(job.target.key);
        place.delete(api, name, live, permit).await
    }

    async fn cascade(&self, api: &Api, _: &Target<'_, Spec>, live: &Live) -> Result<Cascade, ProviderError> {
        let built = Built::of(live)?;
        let objects =
            if built.cluster_id().is_empty() { Vec::new() } else { contents(api, built.cluster_id()).await? };
        let note = match built.pools.values().map(read::quantity).sum::<u64>() {
            0 => "Kubernetes is removed from its nodes, with all that runs there".to_owned(),
            count => format!("its machines ({count}) are deleted, with their disks"),
        };
        let inner_keys = Some(built.cluster_id()).filter(|id| !id.is_empty()).map(|id| key(id, ""));
        Ok(Cascade { objects, inner_keys, notes: vec![note], ..Cascade::default() })
    }

    async fn fetch_secret(&self, api: &Api, target: &Target<'_, Spec>, output: &str) -> Result<Text, ProviderError> {
        let (place, name) = locate(target.key);
        let cluster = place.get(api, name).await?.filter(|it| target.id.is_none_or(|id| id == kubernetes::uid(it)));
        let cluster = cluster.ok_or_else(|| ProviderError::refused("it is not in Rancher any more"))?;
        access::fetch(api, text_at(&cluster, "status.clusterName"), output).await
    }

    fn wait_policy(&self, _: Option<&Spec>, phase: Phase) -> WaitPolicy {
        WaitPolicy {
            timeout: minutes(60),
            interval: seconds(2),
            // Just after an update, the earlier conditions can still be read.
            stable_for: seconds(if phase == Phase::Update { 20 } else { 0 }),
            tolerate_failure_for: minutes(10),
            ..WaitPolicy::default()
        }
    }
}

fn locate(key: &str) -> (Place, &str) {
    let (workspace, name) = key.split_once('/').unwrap_or_default();
    (clusters_in(workspace), name)
}

fn edit<'a>(spec: &'a Spec, job: &Job<'a, Spec>) -> Edit<'a> {
    Edit { name: job.target.name, spec, paths: job.changes.iter().map(|change| change.path.as_str()).collect() }
}

async fn dry_run(api: &Api, proposal: &Proposal<'_, Spec>) -> Verdict {
    let Proposal { target, spec, live, changes, .. } = proposal;
    let before = live.and_then(|live| live.detail::<Built>());
    let paths: Vec<_> = match before {
        Some(_) => changes.iter().map(|change| change.path.as_str()).collect(),
        None => target.declared.keys().map(String::as_str).collect(),
    };
    let checking = async {
        require_credentials(api, target.declared, &paths).await?;
        Edit { name: target.name, spec, paths }.dry_run(api, before, target.complete).await
    };
    checking.await.into()
}

/// Rancher takes a cluster whose credential does not exist, and then fails to build it.
async fn require_credentials(api: &Api, declared: &Fields, paths: &[&str]) -> Result<(), ProviderError> {
    let names_one =
        |path: &str| matches!(in_pool(path).map_or(path, |it| it.1), "credential" | "etcd.s3_config.credential");
    let ids = paths.iter().filter(|path| names_one(path)).filter_map(|path| known(declared, path));
    for id in ids.filter(|id| id.starts_with("cattle-global-data:")).collect::<BTreeSet<_>>() {
        api.existing(CREDENTIALS, "credential", id).await?;
    }
    Ok(())
}

async fn examine(
    api: &Api,
    found: Result<Option<Built>, ProviderError>,
    target: &Target<'_, Spec>,
) -> Result<Option<Live>, ProviderError> {
    let Some(built) = found? else { return Ok(None) };
    if !is_provisioned(&built.cluster) {
        return Err(ProviderError::refused(
            "Rancher has an imported cluster of that name; declare it as a RancherCluster",
        ));
    }
    let awaits_nodes = built.pools.is_empty() && !built.has_been_ready() && !built.cluster_id().is_empty();
    let id = built.cluster_id().to_owned();
    let mut live = built.into_live();
    // The next step is the user's, and may never be taken.
    if awaits_nodes
        && live.health.level == Level::Pending
        && !live.going
        && (target.proven || access::registration(api, &id, NODE_COMMAND).await?.is_some())
    {
        live.health = Health { level: Level::Ready, state: "pending".into(), ..live.health };
        let name = target.label.unwrap_or(target.name);
        live.notes.push(format!(
            "it waits for nodes: run on each what `reconcile output RancherProvisionedCluster/{name}.{NODE_COMMAND}` \
             prints, with --etcd, --controlplane or --worker"
        ));
    }
    Ok(Some(live))
}
