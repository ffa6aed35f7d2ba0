//! A firewall rule belongs to one server, and stays with it whatever its role.

use std::net::Ipv4Addr;

use async_trait::async_trait;
use futures::future::join_all;
use reqwest::Method;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::arm::{Arm, name_of, text};
use super::cascade;
use super::planned::PlannedServer;
use super::replication::{Servers, Turn};
use super::server::child_wait_policy;
use super::server_id::{ServerId, check_server, child_key, server_field};
use super::spelling::{check_name, is_made_of};
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Cause, Created, Diff, Effect, FieldError, Fields, Form, Forms, Job, Kind, KindInfo, Live, Observation,
    Phase, Progress, Proposal, ProviderError, Target, Verdict, WaitPolicy,
};

pub const COLLECTION: &str = "firewallRules";

pub struct PostgresFirewallRule;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The server, as the name of a `PostgresServer`, or its id.
    server: String,
    /// The first IPv4 address that may connect.
    start_ip: String,
    /// The last IPv4 address that may connect. The default is `start_ip`.
    end_ip: Option<String>,
}

impl Spec {
    fn range(&self) -> [(&'static str, &str); 2] {
        [("start_ip", &self.start_ip), ("end_ip", self.end_ip.as_ref().unwrap_or(&self.start_ip))]
    }
}

const FORMS: Forms = &[("server", Form::Caseless), ("start_ip", Form::Text), ("end_ip", Form::Text)];

#[async_trait]
impl Kind for PostgresFirewallRule {
    type Spec = Spec;
    type Client = Arm;

    const INFO: KindInfo = KindInfo {
        derived_id: true,
        grants_access: true,
        remade_if_gone: true,
        immutable: &["server"],
        parents: &[server_field("server")],
        outputs: &["id"],
        preflights_incomplete: true,
        ..KindInfo::new("PostgresFirewallRule", &["azure"], FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let valid = is_made_of(name, "-_", 80) && !name.starts_with(['-', '_']) && !name.ends_with('-');
        let rule = "a letter or digit, then up to 79 of those, `-` and `_`, with no `-` at the end";
        let mut errors: Vec<_> =
            check_name("name", name, valid, rule).into_iter().chain(check_server("server", &spec.server)).collect();
        let mut parse = |path, address: &str| {
            let parsed = address.parse::<Ipv4Addr>().ok();
            if parsed.is_none() {
                errors.push(FieldError::new(path, format!("`{address}` is not an IPv4 address, such as 203.0.113.7")));
            }
            parsed
        };
        let (start, end) = (parse("start_ip", &spec.start_ip), spec.end_ip.as_ref().and_then(|ip| parse("end_ip", ip)));
        if start.zip(end).is_some_and(|(start, end)| end < start) {
            errors.push(FieldError::new("end_ip", "`end_ip` comes before `start_ip`"));
        }
        errors
    }

    fn key(&self, name: &str, spec: &Spec) -> String {
        child_key(&spec.server, &name.to_lowercase())
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        let fields = spec.range().into_iter().chain([("server", &*spec.server)]);
        fields.map(|(path, value)| (path.to_owned(), value.into())).collect()
    }

    async fn observe(&self, arm: &Arm, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        let servers = Servers::new(arm);
        let reads: Vec<_> = targets.iter().map(|target| read(&servers, target)).collect();
        Ok(join_all(reads).await.into_iter().map(Observation::from).collect())
    }

    fn review(&self, target: &Target<'_, Spec>, _: &Live, diff: &mut Diff) {
        self.review_create(target, diff);
    }

    fn review_create(&self, target: &Target<'_, Spec>, diff: &mut Diff) {
        let risk = match target.spec.map(|spec| spec.range().map(|(_, address)| address)) {
            Some(["0.0.0.0", "0.0.0.0"]) => "it admits all of Azure, other customers included",
            Some(["0.0.0.0", "255.255.255.255"]) => "it admits the whole internet",
            _ => return,
        };
        if let Some(change) = diff.changes.iter_mut().find(|change| change.path.ends_with("_ip")) {
            change.effect = Effect::Risk(risk.into());
        }
    }

    async fn preflight(&self, arm: &Arm, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        let servers = Servers::new(arm);
        let checks: Vec<_> = proposals.iter().map(|proposal| check_server_takes_it(&servers, proposal)).collect();
        join_all(checks).await.into_iter().map(Verdict::from).collect()
    }

    async fn create(&self, arm: &Arm, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let server = ServerId::require(&spec.server)?;
        let turn = Turn::take(arm, &server, job.host).await?;
        if !arm.has_made(&server.route()) && find(&turn.servers, &server, job.target.name).await?.is_some() {
            return Err(ProviderError::new(Cause::Exists, format!("{} has a rule `{}`", server.name, job.target.name)));
        }
        put(&turn, &server, spec, job).await.map(|()| Created::default())
    }

    async fn update(&self, arm: &Arm, spec: &Spec, _: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
        let server = ServerId::require(&spec.server)?;
        put(&Turn::take(arm, &server, job.host).await?, &server, spec, job).await
    }

    async fn delete(
        &self,
        arm: &Arm,
        live: &Live,
        job: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        let server = live.value("server").into_iter().chain(live.id.as_deref()).find_map(ServerId::above);
        let server = server.ok_or_else(|| ProviderError::refused("its server is not known"))?;
        let Some(_turn) = Turn::take_unless_gone(arm, &server, job.host).await? else { return Ok(()) };
        arm.delete(&server.child(COLLECTION, job.target.name), job.host, permit).await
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
    if server.value("network.subnet").is_some() {
        let reason = format!("{} is in a subnet, where firewall rules have no effect", server.name());
        return Err(ProviderError::refused(reason).advising("use the subnet's network security group"));
    }
    server.ensure_running()
}

async fn put(turn: &Turn<'_>, server: &ServerId, spec: &Spec, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
    turn.servers.existing(server).await?.ensure_ready()?;
    let [(_, start), (_, end)] = spec.range();
    let body = json!({ "properties": { "startIpAddress": start, "endIpAddress": end } });
    turn.servers.arm.write(Method::PUT, &server.child(COLLECTION, job.target.name), &body, job.host).await
}

async fn find(servers: &Servers<'_>, server: &ServerId, name: &str) -> Result<Option<Value>, ProviderError> {
    let rules = servers.children(server, COLLECTION).await?;
    Ok(rules.iter().find(|rule| name_of(rule).eq_ignore_ascii_case(name)).cloned())
}

async fn read(servers: &Servers<'_>, target: &Target<'_, Spec>) -> Result<Option<Live>, ProviderError> {
    let applied = target.applied.get("server").and_then(Option::as_deref);
    let server = target.spec.map(|spec| &*spec.server).into_iter().chain(applied).chain(target.id);
    let server =
        server.filter_map(ServerId::above).next().ok_or_else(|| ProviderError::refused("its server is not known"))?;
    // A replica starts with copies of its source's rules. On one that this run made, they are nobody else's.
    if !target.recorded && servers.arm.has_made(&server.route()) {
        return Ok(None);
    }
    Ok(find(servers, &server, target.name).await?.map(|rule| {
        let mut live = Live { id: text(&rule, "/id").map(String::from), ..Live::default() };
        live.set("server", server.to_string());
        live.set("start_ip", text(&rule, "/properties/startIpAddress").unwrap_or_default());
        live.set("end_ip", text(&rule, "/properties/endIpAddress").unwrap_or_default());
        live
    }))
}
