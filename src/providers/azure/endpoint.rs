//! A virtual endpoint is known by its name. Azure keeps it under whichever server is the primary.

use std::sync::Arc;

use async_trait::async_trait;
use futures::future::join_all;
use reqwest::Method;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::arm::{Arm, name_of};
use super::cascade;
use super::replication::{Server, Servers, Turn};
use super::server::child_wait_policy;
use super::server_id::{ServerId, check_server, server_field};
use super::spelling::{check_name, is_made_of};
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Cause, Created, Diff, Effect, FieldError, Fields, Form, Forms, Job, Kind, KindInfo, Live, Observation,
    Phase, Progress, Proposal, ProviderError, Target, Verdict, WaitPolicy,
};

pub const COLLECTION: &str = "virtualendpoints";
pub const SEPARATOR: &str = ", ";

pub struct PostgresVirtualEndpoint;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// A primary and one of its replicas in any order, or a primary alone. Each is the name of a `PostgresServer`, or
    /// its id.
    servers: Vec<String>,
}

impl Spec {
    fn members(&self) -> Vec<ServerId> {
        self.servers.iter().filter_map(|id| ServerId::parse(id)).collect()
    }
}

struct Found {
    primary: ServerId,
    /// Why the declared servers cannot be its members, if they cannot.
    misfit: Option<String>,
}

const FORMS: Forms = &[("servers", Form::Set(&Form::Caseless))];

#[async_trait]
impl Kind for PostgresVirtualEndpoint {
    type Spec = Spec;
    type Client = Arm;

    const INFO: KindInfo = KindInfo {
        derived_id: true,
        parents: &[server_field("servers")],
        outputs: &["writer", "reader", "primary"],
        ..KindInfo::new("PostgresVirtualEndpoint", &["azure"], FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let valid = is_made_of(name, "-", 63) && !name.starts_with('-') && !name.ends_with('-');
        let name = check_name("name", name, valid, "up to 63 letters, digits and `-`, with no `-` at either end");
        let repeated = matches!(&spec.members()[..], [one, other] if one == other);
        let count = (repeated || !(1..=2).contains(&spec.servers.len()))
            .then(|| FieldError::new("servers", "list a primary and one of its replicas, or a primary alone"));
        let servers = spec.servers.iter().enumerate().filter_map(|(at, id)| check_server(&format!("servers.{at}"), id));
        servers.chain(name).chain(count).collect()
    }

    fn key(&self, name: &str, _: &Spec) -> String {
        name.to_lowercase()
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        let canonical = |id: &String| ServerId::parse(id).map_or_else(|| id.clone(), |id| id.to_string());
        Fields::from_iter([("servers".into(), as_set(spec.servers.iter().map(canonical).collect()).into())])
    }

    async fn observe(&self, arm: &Arm, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        let servers = Servers::new(arm);
        let reads: Vec<_> = targets.iter().map(|target| read(&servers, target)).collect();
        Ok(join_all(reads).await.into_iter().map(Observation::from).collect())
    }

    fn review(&self, target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
        let misfit = live.detail::<Found>().and_then(|found| found.misfit.as_ref());
        let Some((misfit, change)) = misfit.zip(diff.changes.first_mut()) else { return };
        if target.applied.get("servers") == Some(&change.desired) {
            diff.warnings.push(format!("{misfit}, so the endpoint is left as it is; bring `servers` up to date"));
            diff.changes.clear();
        } else {
            change.effect = Effect::Refused(format!("{misfit}; list its primary and one of that server's replicas"));
        }
    }

    async fn preflight(&self, arm: &Arm, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        let servers = Servers::new(arm);
        let checks: Vec<_> = proposals.iter().map(|proposal| check_proposal(&servers, proposal)).collect();
        join_all(checks).await.into_iter().map(Verdict::from).collect()
    }

    async fn create(&self, arm: &Arm, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let turn = Turn::take(arm, &ServerId::require(&spec.servers[0])?, job.host).await?;
        if find(&turn.servers, &turn.primary, job.target.name).await?.is_some() {
            return Err(ProviderError::new(Cause::Exists, format!("{} has this endpoint", turn.primary.id.name)));
        }
        point(Method::PUT, &turn, spec, job).await.map(|()| Created::default())
    }

    async fn update(&self, arm: &Arm, spec: &Spec, live: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
        point(Method::PATCH, &Turn::take(arm, holder(live)?, job.host).await?, spec, job).await
    }

    async fn delete(
        &self,
        arm: &Arm,
        live: &Live,
        job: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        let turn = Turn::take(arm, holder(live)?, job.host).await?;
        arm.delete(&turn.primary.id.child(COLLECTION, job.target.name), job.host, permit).await
    }

    async fn cascade(&self, arm: &Arm, _: &Target<'_, Spec>, live: &Live) -> Result<Cascade, ProviderError> {
        Ok(cascade::complete(Cascade::default(), arm, live).await)
    }

    async fn progress(&self, arm: &Arm, checkpoint: &Value) -> Result<Progress, ProviderError> {
        arm.progress(checkpoint).await
    }

    fn wait_policy(&self, _: Option<&Spec>, _: Phase) -> WaitPolicy {
        child_wait_policy()
    }
}

fn as_set(mut ids: Vec<String>) -> String {
    ids.sort_by_key(|id| id.to_lowercase());
    ids.join(SEPARATOR)
}

fn holder(live: &Live) -> Result<&ServerId, ProviderError> {
    live.detail::<Found>().map(|found| &found.primary).ok_or_else(|| ProviderError::refused("its primary is not known"))
}

/// The names of its members. Azure has answered with none for an endpoint that does not exist.
fn members_of(endpoint: &Value) -> Vec<String> {
    let members = endpoint["properties"]["members"].as_array().into_iter().flatten();
    members.filter_map(Value::as_str).map(str::to_lowercase).collect()
}

/// Only a primary that is ready can say that it has none.
async fn find(servers: &Servers<'_>, primary: &Server, name: &str) -> Result<Option<Value>, ProviderError> {
    let read = servers.arm.get(&primary.id.child(COLLECTION, name)).await;
    match read.map(|endpoint| endpoint.filter(|endpoint| !members_of(endpoint).is_empty())) {
        Ok(Some(endpoint)) => Ok(Some(endpoint)),
        other => primary.ensure_ready().and(other),
    }
}

async fn misfit(
    servers: &Servers<'_>,
    primary: &Server,
    members: &[ServerId],
) -> Result<Option<String>, ProviderError> {
    let primary = &primary.id;
    for member in members.iter().filter(|member| *member != primary) {
        let name = &member.name;
        match servers.get(member).await?.map(|server| server.source()) {
            Some(Some(source)) if source == *primary => {}
            Some(None) => return Ok(Some(format!("{name} is a standalone primary, no replica of {}", primary.name))),
            Some(Some(_)) => return Ok(Some(format!("{name} is not a replica of {}", primary.name))),
            None => return Ok(Some(format!("the server {name} does not exist"))),
        }
    }
    Ok((!members.contains(primary)).then(|| format!("its primary is {}, which `servers` does not list", primary.name)))
}

async fn check_proposal(servers: &Servers<'_>, proposal: &Proposal<'_, Spec>) -> Result<(), ProviderError> {
    let primary = servers.existing_primary(&ServerId::require(&proposal.spec.servers[0])?).await?;
    if let Some(misfit) = misfit(servers, &primary, &proposal.spec.members()).await? {
        return Err(ProviderError::refused(misfit));
    }
    let endpoints = servers.children(&primary.id, COLLECTION).await?;
    match endpoints.iter().map(name_of).find(|other| !other.eq_ignore_ascii_case(proposal.target.name)) {
        Some(other) => {
            Err(ProviderError::refused(format!("a replication set has one endpoint, and this one has `{other}`")))
        }
        None => Ok(()),
    }
}

/// Azure is told the reader alone: the writer is always the primary.
async fn point(method: Method, turn: &Turn<'_>, spec: &Spec, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
    let (primary, members) = (&turn.primary, spec.members());
    primary.ensure_ready()?;
    for member in &members {
        turn.servers.existing(member).await?;
    }
    if let Some(misfit) = misfit(&turn.servers, primary, &members).await? {
        return Err(ProviderError::refused(misfit));
    }
    let reader = members.iter().find(|member| **member != primary.id).unwrap_or(&primary.id);
    let body = json!({ "properties": { "endpointType": "ReadWrite", "members": [reader.name] } });
    turn.servers.arm.write(method, &primary.id.child(COLLECTION, job.target.name), &body, job.host).await
}

/// Asks the primary of every server that the spec or the state ties to it.
async fn read(servers: &Servers<'_>, target: &Target<'_, Spec>) -> Result<Option<Live>, ProviderError> {
    let declared = target.spec.map(Spec::members).unwrap_or_default();
    let applied = target.applied.get("servers").and_then(Option::as_deref).unwrap_or_default().split(SEPARATOR);
    let recorded = applied.chain(target.id).filter_map(ServerId::above);
    let known: Vec<_> = declared.iter().cloned().chain(recorded).collect();
    let mut asked = Vec::new();
    let mut doubt = None;
    for member in &known {
        let look = async {
            let primary = servers.primary(member).await?.filter(|primary| !asked.contains(&primary.id));
            let Some(primary) = primary else { return Ok(None) };
            asked.push(primary.id.clone());
            Ok(find(servers, &primary, target.name).await?.map(|endpoint| (primary, endpoint)))
        };
        match look.await {
            Ok(Some((primary, endpoint))) => return to_live(servers, &primary, &endpoint, &declared).await.map(Some),
            Ok(None) => {}
            Err(error) => doubt = doubt.or(Some(error)),
        }
    }
    doubt.map_or(Ok(None), Err)
}

/// The ids of an endpoint's members, which Azure gives as bare names that may be in any resource group.
pub async fn member_ids(
    servers: &Servers<'_>,
    primary: &ServerId,
    endpoint: &Value,
    known: &[ServerId],
) -> Result<Vec<String>, ProviderError> {
    let mut ids = vec![primary.to_string()];
    for name in members_of(endpoint).into_iter().filter(|name| *name != primary.name) {
        let id = match known.iter().find(|id| id.name == name) {
            Some(id) => Some(id.clone()),
            None => servers.replicas(primary).await?.iter().map(|server| server.id.clone()).find(|id| id.name == name),
        };
        ids.push(id.map_or(name, |id| id.to_string()));
    }
    Ok(ids)
}

async fn to_live(
    servers: &Servers<'_>,
    primary: &Arc<Server>,
    endpoint: &Value,
    declared: &[ServerId],
) -> Result<Live, ProviderError> {
    let mut live = Live { id: Some(primary.id.child(COLLECTION, name_of(endpoint)).id()), ..Live::default() };
    let ids = member_ids(servers, &primary.id, endpoint, declared).await?;
    let as_declared = declared.iter().all(|member| ids.iter().any(|id| ServerId::parse(id).as_ref() == Some(member)));
    // While its members are as declared, the other server may be down.
    let misfit = if as_declared && declared.contains(&primary.id) || declared.is_empty() {
        None
    } else {
        misfit(servers, primary, declared).await?
    };
    live.set("servers", as_set(ids));
    let hosts = endpoint["properties"]["virtualEndpoints"].as_array().into_iter().flatten().filter_map(Value::as_str);
    live.outputs.extend(hosts.filter_map(|host| {
        let role = host.split('.').nth(1).filter(|role| matches!(*role, "writer" | "reader"))?;
        Some((role.to_owned(), host.to_owned()))
    }));
    live.outputs.insert("primary".into(), primary.id.name.clone());
    if declared.first().is_some_and(|first| *first != primary.id) {
        live.notes.push(format!("the primary is now {}, so the writer leads there", primary.id.name));
    }
    Ok(Live { detail: Some(Box::new(Found { primary: primary.id.clone(), misfit })), ..live })
}
