use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::CONNECTIONS;
use super::client::{ACCOUNTS, ControlPlane, KEYS};
use super::object::{Object, declared, find};
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Created, FieldError, Fields, Form, Forms, Identity, Job, Kind, KindInfo, Live, Observation, ProviderError,
    Target,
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

    fn check(&self, name: &str, _: &Spec) -> Vec<FieldError> {
        FieldError::if_blank("name", name).into_iter().collect()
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
