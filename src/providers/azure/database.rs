//! A database belongs to a replication set: any member names it, and the primary takes its writes.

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
use super::spelling::{check_name, encoding, is_made_of};
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Cause, Created, Diff, Effect, FieldError, Fields, Form, Forms, Identity, Job, Kind, KindInfo, Live,
    Observation, Phase, Progress, Proposal, ProviderError, Target, Verdict, WaitPolicy,
};

pub const COLLECTION: &str = "databases";
pub const BUILT_IN: [&str; 3] = ["postgres", "azure_sys", "azure_maintenance"];

pub struct PostgresDatabase;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// Any server of the replication set, as the name of a `PostgresServer`, or its id.
    server: String,
    /// The character set. The default is `UTF8`.
    charset: Option<String>,
    /// The collation. The default is `en_US.utf8`.
    collation: Option<String>,
}

const FORMS: Forms = &[
    ("name", Form::Text),
    ("server", Form::Caseless),
    ("charset", Form::Own(encoding)),
    ("collation", Form::Own(encoding)),
];

#[async_trait]
impl Kind for PostgresDatabase {
    type Spec = Spec;
    type Client = Arm;

    const INFO: KindInfo = KindInfo {
        derived_id: true,
        // Its id moves with the primary, and `server` may come to name another member.
        identity: Identity::Id,
        holds_data: true,
        immutable: &["charset", "collation"],
        parents: &[server_field("server")],
        outputs: &["id"],
        ..KindInfo::new("PostgresDatabase", &["azure"], FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let valid = is_made_of(name, "-_", 63) && name.starts_with(|first: char| first.is_alphabetic() || first == '_');
        let rule = "a letter or `_`, then up to 62 letters, digits, `-` and `_`";
        let built_in = BUILT_IN.contains(&name).then(|| FieldError::new("name", format!("`{name}` belongs to Azure")));
        [check_name("name", name, valid, rule), built_in, check_server("server", &spec.server)]
            .into_iter()
            .flatten()
            .collect()
    }

    fn key(&self, name: &str, spec: &Spec) -> String {
        child_key(&spec.server, name)
    }

    fn fields(&self, name: &str, spec: &Spec) -> Fields {
        let fields = [
            ("name", Some(name)),
            ("server", Some(&*spec.server)),
            ("charset", spec.charset.as_deref()),
            ("collation", spec.collation.as_deref()),
        ];
        fields.into_iter().filter_map(|(path, value)| Some((path.to_owned(), value?.into()))).collect()
    }

    async fn observe(&self, arm: &Arm, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        let servers = Servers::new(arm);
        let reads: Vec<_> = targets.iter().map(|target| read(&servers, target)).collect();
        Ok(join_all(reads).await.into_iter().map(Observation::from).collect())
    }

    fn review(&self, _: &Target<'_, Spec>, _: &Live, diff: &mut Diff) {
        for change in diff.changes.iter_mut().filter(|change| matches!(change.path.as_str(), "name" | "server")) {
            change.effect = Effect::Refused(
                "a database cannot be renamed, or moved to another replication set; declare the other one under a \
                 new address, or let go of this one with `reconcile state forget`"
                    .into(),
            );
        }
    }

    async fn preflight(&self, arm: &Arm, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        let servers = Servers::new(arm);
        let check = async |proposal: &Proposal<'_, Spec>| {
            let primary = servers.existing_primary(&ServerId::require(&proposal.spec.server)?).await?;
            PlannedServer::existing(primary, &[]).ensure_running()
        };
        join_all(proposals.iter().map(check).collect::<Vec<_>>()).await.into_iter().map(Verdict::from).collect()
    }

    async fn create(&self, arm: &Arm, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let turn = Turn::take(arm, &ServerId::require(&spec.server)?, job.host).await?;
        turn.primary.ensure_ready()?;
        let name = job.target.name;
        if turn.servers.children(&turn.primary.id, COLLECTION).await?.iter().any(|other| name_of(other) == name) {
            return Err(ProviderError::new(Cause::Exists, format!("{} has a database `{name}`", turn.primary.id.name)));
        }
        let body = json!({ "properties": {
            "charset": spec.charset.as_deref().unwrap_or("UTF8"),
            "collation": spec.collation.as_deref().unwrap_or("en_US.utf8"),
        } });
        let route = turn.primary.id.child(COLLECTION, name);
        arm.write(Method::PUT, &route, &body, job.host).await?;
        Ok(Created { id: Some(route.id()), ..Created::default() })
    }

    async fn update(&self, _: &Arm, _: &Spec, _: &Live, _: &Job<'_, Spec>) -> Result<(), ProviderError> {
        Err(ProviderError::refused("nothing about a database can be changed in place"))
    }

    async fn delete(
        &self,
        arm: &Arm,
        live: &Live,
        job: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        let place = live.id.as_deref().and_then(ServerId::above).zip(live.value("name"));
        let (server, name) = place.ok_or_else(|| ProviderError::refused("its server is not known"))?;
        let turn = Turn::take(arm, &server, job.host).await?;
        arm.delete(&turn.primary.id.child(COLLECTION, name), job.host, permit).await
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

async fn read(servers: &Servers<'_>, target: &Target<'_, Spec>) -> Result<Option<Live>, ProviderError> {
    let applied = |path: &str| target.applied.get(path).and_then(Option::as_deref);
    let name = applied("name").unwrap_or(target.name);
    let declared = target.spec.and_then(|spec| ServerId::parse(&spec.server));
    let members = [applied("server").and_then(ServerId::parse), target.id.and_then(ServerId::above), declared.clone()];
    for member in members.into_iter().flatten() {
        let Some(primary) = servers.primary(&member).await? else { continue };
        let database = match target.confirming {
            true => servers.arm.get(&primary.id.child(COLLECTION, name)).await?,
            false => servers.children(&primary.id, COLLECTION).await?.iter().find(|it| name_of(it) == name).cloned(),
        };
        let Some(database) = &database else {
            return primary.ensure_ready().map(|()| None);
        };
        let mut live = Live { id: Some(primary.id.child(COLLECTION, name).id()), ..Live::default() };
        live.set("name", name);
        live.set("server", primary.id.to_string());
        for path in ["charset", "collation"] {
            live.set(path, text(database, &format!("/properties/{path}")).unwrap_or_default());
        }
        if let Some((spec, declared)) = target.spec.zip(declared) {
            match servers.primary(&declared).await? {
                Some(theirs) if theirs.id != primary.id => {}
                None if target.applied.get("server") != Some(&Some(spec.server.clone())) => {}
                _ => live.set("server", &spec.server),
            }
        }
        return Ok(Some(live));
    }
    Ok(None)
}
