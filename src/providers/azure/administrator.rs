//! A Microsoft Entra administrator belongs to one server, and stays with it whatever its role.

use async_trait::async_trait;
use futures::future::join_all;
use reqwest::Method;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::arm::{Arm, text};
use super::cascade;
use super::planned::PlannedServer;
use super::replication::{Servers, Turn};
use super::server::child_wait_policy;
use super::server::security::ENTRA;
use super::server_id::{ServerId, check_server, child_key, server_field};
use super::spelling::is_guid;
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Cause, Created, FieldError, Fields, Form, Forms, Job, Kind, KindInfo, Live, Observation, Phase, Progress,
    Proposal, ProviderError, Target, Verdict, WaitPolicy,
};

pub const COLLECTION: &str = "administrators";
const LONGEST_ROLE: usize = 63;

pub struct PostgresAdministrator;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The server, as the name of a `PostgresServer`, or its id.
    server: String,
    /// The principal's object id in Microsoft Entra.
    object_id: String,
    /// The principal's name in Microsoft Entra, with which it signs in. The default is the document's name.
    principal_name: Option<String>,
    /// What sort of principal it is.
    principal_type: PrincipalType,
    /// The principal's tenant. The default is the server's.
    tenant_id: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
enum PrincipalType {
    User,
    Group,
    ServicePrincipal,
}

/// PostgreSQL cuts the name of a role.
fn role_name(name: &str) -> String {
    name[..name.floor_char_boundary(LONGEST_ROLE)].to_owned()
}

const FORMS: Forms = &[
    ("server", Form::Caseless),
    ("object_id", Form::Caseless),
    ("principal_name", Form::Own(role_name)),
    ("principal_type", Form::Caseless),
    ("tenant_id", Form::Caseless),
];

const PROPERTIES: [(&str, &str); 4] = [
    ("object_id", "/properties/objectId"),
    ("principal_name", "/properties/principalName"),
    ("principal_type", "/properties/principalType"),
    ("tenant_id", "/properties/tenantId"),
];

#[async_trait]
impl Kind for PostgresAdministrator {
    type Spec = Spec;
    type Client = Arm;

    const INFO: KindInfo = KindInfo {
        derived_id: true,
        grants_access: true,
        remade_if_gone: true,
        immutable: &["server", "object_id", "principal_name", "principal_type", "tenant_id"],
        parents: &[server_field("server")],
        outputs: &["id"],
        preflights_incomplete: true,
        ..KindInfo::new("PostgresAdministrator", &["azure"], FORMS)
    };

    fn check(&self, _: &str, spec: &Spec) -> Vec<FieldError> {
        let ids = [("object_id", Some(&spec.object_id)), ("tenant_id", spec.tenant_id.as_ref())];
        let odd = ids.into_iter().filter(|(_, id)| id.is_some_and(|id| !is_guid(id)));
        let odd =
            odd.map(|(path, _)| FieldError::new(path, format!("`{path}` is a GUID, as Microsoft Entra shows it")));
        let blank = spec.principal_name.as_ref().and_then(|name| FieldError::if_blank("principal_name", name));
        odd.chain(blank).chain(check_server("server", &spec.server)).collect()
    }

    fn key(&self, _: &str, spec: &Spec) -> String {
        child_key(&spec.server, &spec.object_id.to_lowercase())
    }

    fn fields(&self, name: &str, spec: &Spec) -> Fields {
        let principal_type = format!("{:?}", spec.principal_type);
        let fields = [
            ("server", Some(&*spec.server)),
            ("object_id", Some(&*spec.object_id)),
            ("principal_name", Some(spec.principal_name.as_deref().unwrap_or(name))),
            ("principal_type", Some(&*principal_type)),
            ("tenant_id", spec.tenant_id.as_deref()),
        ];
        fields.into_iter().filter_map(|(path, value)| Some((path.to_owned(), value?.into()))).collect()
    }

    async fn observe(&self, arm: &Arm, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        let servers = Servers::new(arm);
        let reads: Vec<_> = targets.iter().map(|target| read(&servers, target)).collect();
        Ok(join_all(reads).await.into_iter().map(Observation::from).collect())
    }

    async fn preflight(&self, arm: &Arm, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        let servers = Servers::new(arm);
        let checks: Vec<_> = proposals.iter().map(|proposal| check_server_takes_it(&servers, proposal)).collect();
        join_all(checks).await.into_iter().map(Verdict::from).collect()
    }

    async fn create(&self, arm: &Arm, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let id = ServerId::require(&spec.server)?;
        let turn = Turn::take(arm, &id, job.host).await?;
        let server = turn.servers.existing(&id).await?;
        server.ensure_ready()?;
        if find(&turn.servers, &id, &spec.object_id).await?.is_some() {
            return Err(ProviderError::new(Cause::Exists, format!("it is an administrator of {} already", id.name)));
        }
        let tenant = spec.tenant_id.as_deref().or(text(&server.body, "/properties/authConfig/tenantId"));
        let tenant = tenant.ok_or_else(|| ProviderError::refused("the server names no tenant; give `tenant_id`"))?;
        let body = json!({ "properties": {
            "principalName": spec.principal_name.as_deref().unwrap_or(job.target.name),
            "principalType": format!("{:?}", spec.principal_type),
            "tenantId": tenant,
        } });
        let route = id.child(COLLECTION, &spec.object_id);
        arm.write(Method::PUT, &route, &body, job.host).await.map(|()| Created::default())
    }

    async fn update(&self, _: &Arm, _: &Spec, _: &Live, _: &Job<'_, Spec>) -> Result<(), ProviderError> {
        Err(ProviderError::refused("nothing about an administrator can be changed in place"))
    }

    async fn delete(
        &self,
        arm: &Arm,
        _: &Live,
        job: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        let (server, object_id) = place(&job.target)?;
        let Some(_turn) = Turn::take_unless_gone(arm, &server, job.host).await? else { return Ok(()) };
        let deleted = arm.delete(&server.child(COLLECTION, object_id), job.host, permit).await;
        deleted.map_err(|error| match (error.cause, error.status) {
            // Its operation failed.
            (Cause::Refused, None) => {
                error.advising("if its role owns a database or a table, run REASSIGN OWNED first")
            }
            _ => error,
        })
    }

    fn parties(&self, path: &str, value: &str) -> Vec<String> {
        Vec::from_iter((path == "server").then(|| value.to_lowercase()))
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

async fn check_server_takes_it(servers: &Servers<'_>, proposal: &Proposal<'_, Spec>) -> Result<(), ProviderError> {
    let Some(server) = PlannedServer::named(servers, &proposal.spec.server, proposal).await? else { return Ok(()) };
    if server.value(ENTRA).as_deref() != Some("true") {
        let reason = format!("nobody signs in to {} with Microsoft Entra", server.name());
        return Err(ProviderError::refused(reason).advising(&format!("set its `{ENTRA}` to true")));
    }
    server.ensure_running()
}

/// Its server and its object id.
fn place<'t>(target: &Target<'t, Spec>) -> Result<(ServerId, &'t str), ProviderError> {
    let applied = target.applied.get("server").and_then(Option::as_deref);
    let server = target.spec.map(|spec| &*spec.server).into_iter().chain(applied).chain(target.id);
    let place = server.filter_map(ServerId::above).next().zip(target.key.rsplit('/').next());
    place.ok_or_else(|| ProviderError::refused("its server is not known"))
}

/// A reply's `name` is the principal's, and not the last part of its id.
async fn find(servers: &Servers<'_>, server: &ServerId, object_id: &str) -> Result<Option<Value>, ProviderError> {
    let is_it = |it: &&Value| text(it, "/properties/objectId").is_some_and(|id| id.eq_ignore_ascii_case(object_id));
    Ok(servers.children(server, COLLECTION).await?.iter().find(is_it).cloned())
}

async fn read(servers: &Servers<'_>, target: &Target<'_, Spec>) -> Result<Option<Live>, ProviderError> {
    let (server, object_id) = place(target)?;
    let found = match target.confirming {
        true => servers.arm.get(&server.child(COLLECTION, object_id)).await?,
        false => find(servers, &server, object_id).await?,
    };
    Ok(found.map(|administrator| {
        let mut live = Live { id: Some(server.child(COLLECTION, object_id).id()), ..Live::default() };
        live.set("server", server.to_string());
        for (path, pointer) in PROPERTIES {
            live.set(path, text(&administrator, pointer).unwrap_or_default());
        }
        live
    }))
}
