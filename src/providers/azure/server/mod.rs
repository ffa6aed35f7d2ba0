//! A flexible server: a primary, or a replica.

mod capacity;
pub mod disks;
pub mod parameters;
mod preflight;
mod read;
mod restore;
mod review;
pub mod security;
pub mod settings;
mod spec;
mod write;

use async_trait::async_trait;
use futures::future::join_all;
use serde_json::Value;

use self::read::Detail;
use self::spec::Spec;
use self::write::Writer;
use super::arm::{Arm, FEW, name_of};
use super::assigned_identity::{self, resource_field};
use super::replication::{Servers, Turn};
use super::server_id::{ServerId, child_key, server_field};
use super::{administrator, cascade, database, endpoint, firewall_rule};
use crate::gate::DeletePermit;
use crate::resource::{
    self, Cascade, Cause, Change, Created, Dependent, Diff, FieldError, Fields, Form, Forms, Job, Kind, KindInfo, Live,
    Observation, Parent, Phase, Progress, Proposal, ProviderError, Target, Verdict, WaitPolicy,
};
use crate::units::{minutes, seconds};

pub struct PostgresServer;

const FORMS: Forms = &[
    ("resource_group", Form::Caseless),
    ("location", Form::Own(super::spelling::region)),
    ("replica_of", Form::Caseless),
    ("version", Form::Integer),
    ("sku", Form::Caseless),
    ("storage_gb", Form::Integer),
    ("storage_auto_grow", Form::Boolean),
    ("storage_tier", Form::Caseless),
    ("administrator", Form::Text),
    ("zone", Form::Text),
    ("high_availability", Form::Caseless),
    ("backup.retention_days", Form::Integer),
    ("backup.geo_redundant", Form::Boolean),
    ("network.public_access", Form::Boolean),
    ("network.subnet", Form::Caseless),
    ("network.private_dns_zone", Form::Caseless),
    ("maintenance_window.day", Form::Text),
    ("maintenance_window.hour", Form::Integer),
    ("maintenance_window.minute", Form::Integer),
    (security::ENTRA, Form::Boolean),
    (security::BY_PASSWORD, Form::Boolean),
    (security::TENANT, Form::Caseless),
    assigned_identity::TYPE_FORM,
    assigned_identity::IDS_FORM,
    ("customer_managed_key", Form::Caseless),
    (restore::SOURCE, Form::Caseless),
    (restore::TIME, Form::Own(restore::instant)),
    ("parameters", Form::Text),
    ("tags", Form::Text),
];

#[async_trait]
impl Kind for PostgresServer {
    type Spec = Spec;
    type Client = Arm;

    const INFO: KindInfo = KindInfo {
        derived_id: true,
        holds_data: true,
        immutable: &["resource_group", "location", "administrator.login", "backup.geo_redundant", "network.subnet"],
        resettable: &["tags", "parameters", "maintenance_window", "high_availability.mode"],
        open_maps: &["tags", "parameters"],
        parents: &[
            Parent { path: "resource_group", kind: "ResourceGroup", output: "name" },
            server_field("replica_of"),
            server_field(restore::SOURCE),
            resource_field("network.subnet"),
            resource_field("network.private_dns_zone"),
            resource_field(assigned_identity::IDS),
            resource_field(security::KEY_READER),
            resource_field(security::BACKUP_KEY_READER),
        ],
        outputs: &["id", "fqdn", "principal_id"],
        preflights_incomplete: true,
        settling_time: minutes(3),
        ..KindInfo::new("PostgresServer", &["azure"], FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        spec.errors(name)
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        spec.fields()
    }

    async fn observe(&self, arm: &Arm, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        let servers = Servers::new(arm);
        // The list may trail a write.
        if targets.len() > FEW && targets.iter().all(|target| target.proven) {
            servers.preload().await?;
        }
        let reads: Vec<_> = targets.iter().map(|target| read::read(&servers, target)).collect();
        Ok(join_all(reads).await.into_iter().map(Observation::from).collect())
    }

    fn review(&self, target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
        review::review(target, live, diff);
    }

    fn review_create(&self, target: &Target<'_, Spec>, diff: &mut Diff) {
        review::review_create(target, diff);
    }

    fn turns(&self, _: &Target<'_, Spec>, live: Option<&Live>, changes: &[Change]) -> Vec<resource::Turn> {
        let position = live.and_then(|live| Detail::of(live).ok()?.position.as_ref());
        position.and_then(|position| position.turn(changes)).into_iter().collect()
    }

    async fn preflight(&self, arm: &Arm, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        let servers = Servers::new(arm);
        let checks: Vec<_> = (0..proposals.len()).map(|at| preflight::check(&servers, proposals, at)).collect();
        join_all(checks).await.into_iter().map(Verdict::from).collect()
    }

    async fn create(&self, arm: &Arm, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let id = ServerId::new(&arm.subscription, &spec.resource_group, job.target.name);
        Writer { arm, id, spec, job }.create().await
    }

    async fn update(&self, arm: &Arm, spec: &Spec, live: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
        Writer { arm, id: Detail::of(live)?.server.id.clone(), spec, job }.update().await
    }

    async fn delete(
        &self,
        arm: &Arm,
        live: &Live,
        job: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        let planned = &Detail::of(live)?.server;
        // An earlier attempt may finish at any moment.
        let Some(turn) = Turn::take_unless_gone(arm, &planned.id, job.host).await? else { return Ok(()) };
        if turn.primary.id == planned.id && planned.source().is_some() {
            return Err(ProviderError::refused("it has become a primary since the plan was made; plan again"));
        }
        arm.delete(&planned.id.route(), job.host, permit).await.map_err(|error| {
            // The plan deletes them first, and Azure may take a moment to notice.
            if error.has_code("ReadReplicaServersExistForSourceServer") { error.because(Cause::Busy) } else { error }
        })
    }

    async fn progress(&self, arm: &Arm, checkpoint: &Value) -> Result<Progress, ProviderError> {
        arm.progress(checkpoint).await
    }

    /// By the live roles: a replica takes no database with it, whatever it was made as.
    async fn cascade(&self, arm: &Arm, _: &Target<'_, Spec>, live: &Live) -> Result<Cascade, ProviderError> {
        let (servers, server) = (Servers::new(arm), &Detail::of(live)?.server);
        let mut cascade = cascade::complete(Cascade::default(), arm, live).await;
        if live.going {
            return Ok(cascade);
        }
        let named = |kind, name: &str| Dependent { kind, id: name.to_lowercase(), name: name.to_owned() };
        let replicas = servers.replicas(&server.id).await?;
        cascade.objects.extend(replicas.iter().map(|replica| named("PostgresServer", &replica.id.name)));
        let rules = servers.children(&server.id, firewall_rule::COLLECTION).await?;
        let rules: Vec<_> = rules.iter().map(name_of).collect();
        cascade.notes.extend((!rules.is_empty()).then(|| format!("its firewall rules go too: {}", rules.join(", "))));
        if server.has_entra() && server.ensure_ready().is_ok() {
            let administrators = servers.children(&server.id, administrator::COLLECTION).await?;
            let names = Vec::from_iter(administrators.iter().map(name_of)).join(", ");
            cascade.notes.extend((!names.is_empty()).then(|| format!("its administrators go too: {names}")));
        }
        if server.source().is_some() {
            return Ok(cascade);
        }
        let endpoints = servers.children(&server.id, endpoint::COLLECTION).await?;
        cascade.objects.extend(endpoints.iter().map(|endpoint| named("PostgresVirtualEndpoint", name_of(endpoint))));
        let databases = servers.children(&server.id, database::COLLECTION).await?;
        for name in databases.iter().map(name_of).filter(|name| !database::BUILT_IN.contains(name)) {
            let id = server.id.child(database::COLLECTION, name).id();
            let members = replicas.iter().chain([server]);
            cascade.aliases.insert(id.clone(), members.map(|member| child_key(&member.id.name, name)).collect());
            cascade.objects.push(Dependent { kind: "PostgresDatabase", id, name: name.to_owned() });
        }
        Ok(cascade)
    }

    /// A restore, or a replica in another region, can take hours to fill.
    fn wait_policy(&self, spec: Option<&Spec>, phase: Phase) -> WaitPolicy {
        let fills =
            phase == Phase::Create && spec.is_some_and(|spec| spec.replica_of.is_some() || spec.restore_of.is_some());
        WaitPolicy { timeout: minutes(if fills { 12 * 60 } else { 120 }), ..child_wait_policy() }
    }
}

/// A small write may have to wait for a long one on the same replication set.
pub fn child_wait_policy() -> WaitPolicy {
    WaitPolicy { timeout: minutes(120), interval: seconds(3), max_interval: seconds(30), ..WaitPolicy::default() }
}
