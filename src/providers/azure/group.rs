use async_trait::async_trait;
use futures::future::join_all;
use reqwest::Method;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::arm::{Arm, FEW, name_of, text};
use super::server_id::ServerId;
use super::spelling::{check_group_name, region};
use super::table::Id;
use super::tags::{self, Tags};
use super::{cascade, generic};
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Cause, Created, Dependent, FieldError, Fields, Form, Forms, Health, Job, Kind, KindInfo, Level, Live,
    Observation, Phase, Progress, ProviderError, Target, WaitPolicy,
};
use crate::units::{minutes, seconds};

pub struct ResourceGroup;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The region, such as `westeurope`.
    location: String,
    /// Its tags. Tags that others set are kept, unless the document is `exclusive`.
    #[serde(default)]
    tags: Tags,
}

const FORMS: Forms = &[("location", Form::Own(region)), ("tags", Form::Text)];

#[async_trait]
impl Kind for ResourceGroup {
    type Spec = Spec;
    type Client = Arm;

    const INFO: KindInfo = KindInfo {
        derived_id: true,
        holds_data: true,
        immutable: &["location"],
        resettable: &["tags"],
        open_maps: &["tags"],
        outputs: &["id", "location"],
        ..KindInfo::new("ResourceGroup", &["azure"], FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        check_group_name("name", name).into_iter().chain(FieldError::if_blank("location", &spec.location)).collect()
    }

    fn key(&self, name: &str, _: &Spec) -> String {
        name.to_lowercase()
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        tags::fields(&spec.tags).chain([("location".into(), region(&spec.location).into())]).collect()
    }

    async fn observe(&self, arm: &Arm, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        let settled = targets.len() > FEW && targets.iter().all(|target| target.proven);
        let listed = if settled { arm.groups().await? } else { Vec::new() };
        let reads: Vec<_> = targets.iter().map(|target| read(arm, &listed, target)).collect();
        Ok(join_all(reads).await.into_iter().map(Observation::from).collect())
    }

    async fn create(&self, arm: &Arm, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let route = arm.root().group(job.target.name);
        // A PUT would overwrite it.
        if arm.get(&route).await?.is_some() {
            return Err(ProviderError::new(Cause::Exists, "the resource group exists"));
        }
        arm.note_made(&route);
        let body = json!({ "location": region(&spec.location), "tags": spec.tags });
        arm.write(Method::PUT, &route, &body, job.host).await.map(|()| Created::default())
    }

    async fn update(&self, arm: &Arm, _: &Spec, _: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
        let route = arm.root().group(job.target.name);
        let group = arm.get(&route).await?.ok_or_else(|| ProviderError::new(Cause::Busy, "it cannot be seen"))?;
        let Some(tags) = tags::changed(&group, job.changes) else { return Ok(()) };
        arm.write(Method::PATCH, &route, &json!({ "tags": tags }), job.host).await
    }

    /// Azure deletes whatever is inside, so the group must be empty at this moment too.
    async fn delete(
        &self,
        arm: &Arm,
        _: &Live,
        job: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        let route = arm.root().group(job.target.name);
        for resource in contents(arm, job.target.name).await? {
            // The list trails the deletion of what it holds.
            let route = server_id(&resource).map(|it| it.route()).or_else(|| Some(table_id(&resource)?.route()));
            let gone = match route {
                Some(route) => arm.get(&route).await?.is_none(),
                None => generic::is_gone(arm, text(&resource, "/id").unwrap_or_default()).await?,
            };
            if !gone {
                let holds = format!("it still holds {}", name_of(&resource));
                let mut ids = ["/id", "/managedBy"].into_iter().filter_map(|pointer| text(&resource, pointer));
                return Err(match ids.any(|id| arm.has_deleted(id)) {
                    true => ProviderError::new(Cause::Busy, holds),
                    false => ProviderError::refused(format!("{holds}; plan again")),
                });
            }
        }
        arm.delete(&route, job.host, permit).await
    }

    async fn progress(&self, arm: &Arm, checkpoint: &Value) -> Result<Progress, ProviderError> {
        arm.progress(checkpoint).await
    }

    async fn cascade(&self, arm: &Arm, target: &Target<'_, Spec>, live: &Live) -> Result<Cascade, ProviderError> {
        let objects = contents(arm, target.name).await?.iter().map(dependent).collect();
        Ok(cascade::complete(Cascade { objects, ..Cascade::default() }, arm, live).await)
    }

    fn wait_policy(&self, _: Option<&Spec>, _: Phase) -> WaitPolicy {
        WaitPolicy { timeout: minutes(90), interval: seconds(1), max_interval: seconds(15), ..WaitPolicy::default() }
    }
}

/// Without what goes with another resource in it, as a private endpoint's network interface does.
async fn contents(arm: &Arm, group: &str) -> Result<Vec<Value>, ProviderError> {
    let mut all = arm.list(&arm.root().group(group).join(&["resources"])).await?;
    let ids: Vec<_> = all.iter().filter_map(|resource| text(resource, "/id")).map(str::to_lowercase).collect();
    all.retain(|resource| text(resource, "/managedBy").is_none_or(|keeper| !ids.contains(&keeper.to_lowercase())));
    Ok(all)
}

fn dependent(resource: &Value) -> Dependent {
    match (table_id(resource), server_id(resource)) {
        (Some(id), _) => id.dependent(),
        (_, Some(server)) => Dependent { kind: "PostgresServer", id: server.name.clone(), name: server.name },
        _ => generic::dependent(resource),
    }
}

fn server_id(resource: &Value) -> Option<ServerId> {
    ServerId::parse(text(resource, "/id")?)
}

fn table_id(resource: &Value) -> Option<Id> {
    Id::of_any_table(text(resource, "/id")?)
}

async fn read(arm: &Arm, listed: &[Value], target: &Target<'_, Spec>) -> Result<Option<Live>, ProviderError> {
    let group = match listed.iter().find(|group| name_of(group).to_lowercase() == target.key) {
        Some(group) => Some(group.clone()),
        None => arm.get(&arm.root().group(target.name)).await?,
    };
    Ok(group.map(|group| {
        let mut live = Live { id: text(&group, "/id").map(String::from), ..Live::default() };
        let location = region(text(&group, "/location").unwrap_or_default());
        live.set("location", &location);
        live.outputs.insert("location".into(), location);
        tags::read(&group, target, &mut live);
        if let Some(state) = text(&group, "/properties/provisioningState").filter(|state| *state != "Succeeded") {
            (live.health, live.going) = (Health::new(Level::Pending, state), state == "Deleting");
        }
        live
    }))
}
