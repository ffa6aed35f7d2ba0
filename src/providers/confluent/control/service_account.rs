use async_trait::async_trait;
use futures::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::CONNECTIONS;
use super::client::{ACCOUNTS, ControlPlane, KEYS};
use super::object::{Object, declared, find};
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Created, FieldError, Fields, Form, Forms, Identity, Job, Kind, KindInfo, Live, Observation, Proposal,
    ProviderError, Target, Verdict,
};

pub struct ServiceAccount;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    description: Option<String>,
}

const FORMS: Forms = &[("name", Form::Text), ("description", Form::Text)];

#[async_trait]
impl Kind for ServiceAccount {
    type Spec = Spec;
    type Client = ControlPlane;

    const INFO: KindInfo = KindInfo {
        identity: Identity::Id,
        resettable: &["description"],
        outputs: &["id", "principal"],
        set_by_create: &["description"],
        ..KindInfo::new("ServiceAccount", CONNECTIONS, FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let texts = [("name", name, 64), ("description", spec.description.as_deref().unwrap_or_default(), 128)];
        let too_long = texts.into_iter().filter(|(_, text, longest)| text.chars().count() > *longest);
        let too_long = too_long.map(|(path, _, longest)| {
            FieldError::new(path, format!("the `{path}` of a service account has at most {longest} characters"))
        });
        FieldError::if_blank("name", name).into_iter().chain(too_long).collect()
    }

    fn fields(&self, name: &str, spec: &Spec) -> Fields {
        declared([("name", Some(name.to_owned())), ("description", spec.description.clone())])
    }

    async fn observe(
        &self,
        cloud: &ControlPlane,
        targets: &[Target<'_, Spec>],
    ) -> Result<Vec<Observation>, ProviderError> {
        let accounts = cloud.list(&ACCOUNTS.all()).await?;
        let found = targets.iter().map(|target| find(&accounts, target, |account| account.name() == target.name));
        Ok(cloud
            .confirm(ACCOUNTS, targets, found.map(|found| found.map(|found| found.map(read)).into()).collect())
            .await)
    }

    /// A name is unique in the organisation. A create finds its namesake by the read, and a rename has to look.
    async fn preflight(&self, cloud: &ControlPlane, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        let check = async |proposal: &Proposal<'_, Spec>| {
            if proposal.live.is_none() || proposal.changes.iter().all(|change| change.path != "name") {
                return Ok(());
            }
            let name = proposal.target.name;
            let namesakes = cloud.list(&ACCOUNTS.all().with("display_name", name)).await?;
            let is_renamed = |id: &str| {
                let mut written = proposal.neighbours.iter().filter(|it| it.id == Some(id)).filter_map(|it| it.written);
                written.any(|fields| fields.get("name").is_some_and(|new| new.plain() != Some(name)))
            };
            match namesakes.iter().find(|other| other.name() == name && Some(other.id.as_str()) != proposal.target.id) {
                Some(other) if is_renamed(&other.id) => {
                    Err(ProviderError::refused(format!("{} still has the name `{name}`", other.id))
                        .advising("rename that account in an apply of its own"))
                }
                Some(other) => Err(ProviderError::refused(format!(
                    "{} has the name `{name}`, which is unique in the organisation",
                    other.id
                ))),
                None => Ok(()),
            }
        };
        join_all(proposals.iter().map(check).collect::<Vec<_>>()).await.into_iter().map(Verdict::from).collect()
    }

    async fn create(&self, cloud: &ControlPlane, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        cloud.create(ACCOUNTS, json!({ "display_name": job.target.name, "description": spec.description })).await
    }

    async fn update(
        &self,
        cloud: &ControlPlane,
        _: &Spec,
        live: &Live,
        job: &Job<'_, Spec>,
    ) -> Result<(), ProviderError> {
        let changed = job.changes.iter().map(|change| {
            let field = if change.path == "name" { "display_name" } else { &change.path };
            (field, change.desired.as_deref().unwrap_or_default())
        });
        cloud.patch(live, changed.collect()).await
    }

    async fn delete(
        &self,
        cloud: &ControlPlane,
        live: &Live,
        _: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        cloud.delete(live, permit).await
    }

    async fn cascade(&self, cloud: &ControlPlane, _: &Target<'_, Spec>, live: &Live) -> Result<Cascade, ProviderError> {
        let id = live.id.as_deref().unwrap_or_default();
        let mut objects = super::role_binding::held_by(cloud, id).await?;
        objects.extend(cloud.list(&KEYS.all().with("spec.owner", id)).await?.iter().map(|key| key.dependent("ApiKey")));
        Ok(Cascade { objects, ..Cascade::default() })
    }
}

fn read(account: &Object) -> Live {
    let mut live = account.live(&ACCOUNTS.all(), &[("name", "/display_name"), ("description", "/description")]);
    live.outputs.insert("principal".into(), format!("User:{}", account.id));
    live
}
