//! The kind `ApiKey`.

use std::collections::BTreeSet;

use async_trait::async_trait;
use futures::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{ControlPlane, KEYS, Listing, objects_of};
use super::key_probe::KeyScope;
use super::object::{Object, declared, find, whereabouts};
use super::{CONNECTIONS, cluster, environment};
use crate::gate::DeletePermit;
use crate::providers::kafka::principal::SERVICE_ACCOUNT;
use crate::resource::{
    Cause, Created, FieldError, Fields, Form, Forms, Identity, Job, Kind, KindInfo, Live, Observation, Parent, Phase,
    ProviderError, Target, WaitPolicy,
};
use crate::secret::Text;
use crate::units::{minutes, seconds};

/// What a key without a resource reads back as.
pub const CLOUD: &str = "cloud";
/// It opens the control plane, and every cluster too.
pub const GLOBAL: &str = "global";
/// Ends a new key's description, with the marker and a `]`.
const MARKER_OPENING: &str = "[reconcile:";
/// The keys of up to this many owners are read by owner, without listing the organisation's.
const FEW: usize = 3;

const FIELDS: [(&str, &str); 2] = [("name", "/spec/display_name"), ("owner", "/spec/owner/id")];

#[derive(Default)]
pub struct ApiKey;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The name of a `ServiceAccount`, or an id such as `sa-abc123` or `u-abc123`.
    owner: String,
    /// What the key gives access to. If you leave it out, the key is a Cloud API key.
    resource: Option<Resource>,
    /// A description for people to read.
    description: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Resource {
    /// The name of a `KafkaCluster` or a `KsqlCluster`, an id such as `lkc-abc123` or `lsrc-abc123`, a Flink region
    /// such as `aws.eu-west-1`, `tableflow` or `global`.
    #[schemars(with = "String")]
    id: Text,
    /// The name or id of the `ConfluentEnvironment` that holds the resource. It is required for all but `tableflow` and
    /// `global`.
    environment: Option<String>,
}

impl Spec {
    fn resource_id(&self) -> &str {
        self.resource.as_ref().map_or(CLOUD, |resource| resource.id.shown())
    }

    fn environment(&self) -> Option<&str> {
        self.resource.as_ref()?.environment.as_deref()
    }

    /// A region is the same in every environment, so there the environment is part of what the key opens.
    fn flink_environment(&self) -> Option<&str> {
        self.environment().filter(|_| is_flink_region(self.resource_id()))
    }

    /// As Terraform's provider tells the sorts apart.
    fn resource_reference(&self) -> Option<Value> {
        let (kind, api_version) = match self.resource_id() {
            CLOUD => return None,
            GLOBAL => ("Global", Some("global/v1")),
            "tableflow" => ("Tableflow", Some("tableflow/v1")),
            region if is_flink_region(region) => ("Region", Some("fcpm/v2")),
            _ => ("Cluster", None),
        };
        Some(
            json!({ "id": self.resource_id(), "kind": kind, "api_version": api_version, "environment": self.environment() }),
        )
    }
}

const FORMS: Forms =
    &[("name", Form::Text), ("owner", Form::Text), ("resource", Form::Text), ("description", Form::Text)];

#[async_trait]
impl Kind for ApiKey {
    type Spec = Spec;
    type Client = ControlPlane;

    const INFO: KindInfo = KindInfo {
        identity: Identity::Id,
        grants_access: true,
        rotates: true,
        immutable: &["owner", "resource"],
        resettable: &["description"],
        parents: &[
            Parent { path: "owner", ..SERVICE_ACCOUNT },
            Parent { path: "resource.id", ..cluster::PARENT },
            Parent { path: "resource.id", kind: "KsqlCluster", output: "id" },
            Parent { path: "resource.environment", ..environment::PARENT },
        ],
        outputs: &["id"],
        issued_secrets: &["secret"],
        access_lag: minutes(10),
        ..KindInfo::new("ApiKey", CONNECTIONS, FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let texts = [("name", name), ("owner", &spec.owner), ("resource.id", spec.resource_id())];
        let mut errors: Vec<_> =
            texts.into_iter().filter_map(|(path, text)| FieldError::if_blank(path, text)).collect();
        if spec.owner.starts_with("User:") {
            errors.push(FieldError::new("owner", "an owner is an id such as `sa-abc123`, without `User:`"));
        }
        let resource = spec.resource_id();
        let id = spec.resource.as_ref().map(|resource| &resource.id);
        if id.is_some_and(Text::is_secret) {
            errors.push(FieldError::new("resource.id", "this field is shown and stored, so it cannot hold a secret"));
        }
        let in_environment = id.is_some_and(Text::is_unknown)
            || is_flink_region(resource)
            || resource.starts_with("lkc-")
            || resource.starts_with("lsrc-");
        if in_environment && spec.environment().is_none() {
            errors.push(FieldError::new("resource", "`resource` needs the `environment` that it is in"));
        }
        errors
    }

    fn key(&self, name: &str, spec: &Spec) -> String {
        let environment = spec.flink_environment().map(|id| format!("{id}.")).unwrap_or_default();
        format!("{}/{environment}{}/{name}", spec.owner, spec.resource_id())
    }

    fn fields(&self, name: &str, spec: &Spec) -> Fields {
        declared([
            ("name", Some(name.to_owned())),
            ("owner", Some(spec.owner.clone())),
            ("resource.id", Some(spec.resource_id().to_owned())),
            ("resource.environment", spec.flink_environment().map(String::from)),
            ("description", spec.description.clone()),
        ])
    }

    async fn observe(
        &self,
        cloud: &ControlPlane,
        targets: &[Target<'_, Spec>],
    ) -> Result<Vec<Observation>, ProviderError> {
        let owners: BTreeSet<_> = targets.iter().map(|target| whereabouts(target, "owner")).collect();
        let by_owner = |target: &Target<Spec>| KEYS.all().with("spec.owner", whereabouts(target, "owner"));
        // The list of a deleted owner's keys may be refused, which the whole list never is for that reason.
        let few = targets.iter().filter(|_| owners.len() <= FEW);
        let mut listed = cloud.list_each(few.map(|target| by_owner(target).optional()).collect()).await;
        if listed.is_empty() || listed.values().any(Result::is_err) {
            listed = cloud.list_each(vec![KEYS.all()]).await;
        }
        let observation = async |target: &Target<'_, Spec>| {
            let whole = listed.contains_key(&KEYS.all());
            let keys = objects_of(&listed, &if whole { KEYS.all() } else { by_owner(target).optional() })?;
            let Some(key) = find(keys, target, |key| is_meant(key, target))? else { return Ok(None) };
            let mut live = read(key, &by_owner(target));
            if key.id == target.name {
                live.set("name", target.name);
            }
            let environment = target.spec.and_then(Spec::environment).map(String::from);
            let environment = environment.or_else(|| target.outputs.get("environment").cloned());
            if let (Some(id), None) =
                (target.spec.and_then(Spec::flink_environment), live.value("resource.environment"))
            {
                // The reply does not always say, and then the record has to.
                live.set("resource.environment", target.outputs.get("environment").map_or(id, String::as_str));
            }
            let environment = live.value("resource.environment").map(String::from).or(environment);
            live.outputs.extend(environment.map(|id| ("environment".to_owned(), id)));
            if let (false, Some(spec), Some(secret)) = (target.proven, target.spec, target.secrets.get("secret")) {
                let scope =
                    KeyScope { resource: resource_of(key), environment: spec.environment().unwrap_or_default() };
                live.health = cloud.probes.try_key(cloud, &key.id, secret, scope).await;
            }
            Ok(Some(live))
        };
        let listed = join_all(targets.iter().map(observation)).await.into_iter().map(Observation::from).collect();
        Ok(cloud.confirm(KEYS, targets, listed).await)
    }

    async fn create(&self, cloud: &ControlPlane, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let marker = job.target.marker.unwrap_or_default();
        let description = format!("{} {MARKER_OPENING}{marker}]", spec.description.as_deref().unwrap_or_default());
        let owner_kind = if spec.owner.starts_with("u-") { "User" } else { "ServiceAccount" };
        let body = json!({ "spec": {
            "display_name": job.target.name,
            "description": description.strip_prefix(' ').filter(|_| spec.description.is_none()).unwrap_or(&description),
            "owner": { "id": spec.owner, "kind": owner_kind },
            "resource": spec.resource_reference(),
        }});
        let key = cloud.post(&KEYS.all(), body).await?;
        let no_secret = || ProviderError::new(Cause::OutcomeUnknown, "the reply that made the key held no secret");
        let secret = Text::secret(key.text("/spec/secret").ok_or_else(no_secret)?);
        Ok(Created { id: Some(key.id), secrets: [("secret".to_owned(), secret)].into() })
    }

    async fn update(
        &self,
        cloud: &ControlPlane,
        spec: &Spec,
        live: &Live,
        job: &Job<'_, Spec>,
    ) -> Result<(), ProviderError> {
        let changed = |path: &str| job.changes.iter().any(|change| change.path == path);
        let name = changed("name").then_some(job.target.name);
        let description = changed("description").then(|| spec.description.as_deref().unwrap_or_default());
        cloud.patch(live, json!({ "spec": { "display_name": name, "description": description } })).await
    }

    async fn delete(
        &self,
        cloud: &ControlPlane,
        live: &Live,
        _: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        cloud.revoke(KEYS, live, permit).await
    }

    fn wait_policy(&self, _: Option<&Spec>, phase: Phase) -> WaitPolicy {
        // Brokers learn of a key one by one, so a refusal can follow a success.
        let stable_for = seconds(if phase == Phase::Create { 10 } else { 0 });
        let (interval, max_interval) = (seconds(1), seconds(5));
        WaitPolicy { timeout: minutes(20), interval, max_interval, stable_for, ..WaitPolicy::default() }
    }
}

fn resource_of(key: &Object) -> &str {
    place_of(key).1
}

/// The environment, if the reply has it, and the resource. An older Flink key has both in its id.
fn place_of(key: &Object) -> (Option<&str>, &str) {
    let id = key.text("/spec/resource/id").unwrap_or(CLOUD);
    match id.split_once('.').filter(|_| id.starts_with("env-")) {
        Some((environment, region)) => (Some(environment), region),
        None => (key.text("/spec/resource/environment"), id),
    }
}

fn is_flink_region(id: &str) -> bool {
    ["aws.", "azure.", "gcp."].iter().any(|cloud| id.starts_with(cloud))
}

/// The description as the user wrote it, and the marker.
fn description_of(key: &Object) -> (&str, Option<&str>) {
    let whole = key.text("/spec/description").unwrap_or_default();
    let parts = whole.strip_suffix(']').and_then(|rest| rest.rsplit_once(MARKER_OPENING));
    parts.map_or((whole, None), |(text, marker)| (text.strip_suffix(' ').unwrap_or(text), Some(marker)))
}

/// A key and its successor share all but the marker. A key that exists already may be named by its id.
fn is_meant(key: &Object, target: &Target<'_, Spec>) -> bool {
    if target.marker.is_some() {
        return description_of(key).1 == target.marker;
    }
    (key.name() == target.name || key.id == target.name)
        && key.text("/spec/owner/id") == Some(whereabouts(target, "owner"))
        && resource_of(key) == whereabouts(target, "resource.id")
        && place_of(key).0.is_none_or(|id| ["", id].contains(&whereabouts(target, "resource.environment")))
}

pub fn read(key: &Object, listing: &Listing) -> Live {
    let mut live = key.live(listing, &FIELDS);
    live.set("resource.id", resource_of(key));
    if let (Some(environment), true) = (place_of(key).0, is_flink_region(resource_of(key))) {
        live.set("resource.environment", environment);
    }
    let (description, _) = description_of(key);
    if !description.is_empty() {
        live.set("description", description);
    }
    live
}
