use std::collections::BTreeSet;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{ControlPlane, Listing, QUOTAS, objects_of};
use super::object::{Object, declared, find, whereabouts};
use super::{CONNECTIONS, cluster, environment};
use crate::gate::DeletePermit;
use crate::providers::kafka::principal::SERVICE_ACCOUNT;
use crate::resource::{
    Created, FieldError, Fields, Form, Forms, Identity, Job, Kind, KindInfo, Live, Observation, Parent, ProviderError,
    Target,
};
use crate::units::{exact_size, parse_size};

const FIELDS: [(&str, &str); 4] = [
    ("name", "/spec/display_name"),
    ("description", "/spec/description"),
    ("environment", "/spec/environment/id"),
    ("cluster", "/spec/cluster/id"),
];

pub struct ClientQuota;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The name of a `ConfluentEnvironment`, or its id.
    environment: String,
    /// The name of a `KafkaCluster`, or its id.
    cluster: String,
    /// Names of `ServiceAccount`s, ids of accounts or identity pools, or `<default>` for everyone else.
    principals: Vec<String>,
    /// What each principal may write in a second, such as `10MiB`.
    ingress: String,
    /// What each principal may read in a second.
    egress: String,
    description: Option<String>,
}

fn bytes(rate: &str) -> Result<u64, String> {
    rate.trim().parse().or_else(|_| parse_size(rate))
}

pub fn canonical_rate(rate: &str) -> String {
    bytes(rate).map_or_else(|_| rate.to_owned(), exact_size)
}

fn canonical_set<'a>(ids: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(ids.collect::<BTreeSet<_>>()).join(", ")
}

fn listing(target: &Target<'_, Spec>) -> Listing {
    QUOTAS.of_environment(whereabouts(target, "environment")).with("spec.cluster", whereabouts(target, "cluster"))
}

const FORMS: Forms = &[
    ("name", Form::Text),
    ("description", Form::Text),
    ("environment", Form::Text),
    ("cluster", Form::Text),
    ("principals", Form::Set(&Form::Text)),
    ("ingress", Form::Size),
    ("egress", Form::Size),
];

#[async_trait]
impl Kind for ClientQuota {
    type Spec = Spec;
    type Client = ControlPlane;

    const INFO: KindInfo = KindInfo {
        identity: Identity::Id,
        immutable: &["environment", "cluster"],
        resettable: &["description"],
        parents: &[environment::PARENT, cluster::PARENT, Parent { path: "principals", ..SERVICE_ACCOUNT }],
        outputs: &["id"],
        ..KindInfo::new("ClientQuota", CONNECTIONS, FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let texts = [("name", name), ("environment", &spec.environment), ("cluster", &spec.cluster)];
        let mut errors: Vec<_> =
            texts.into_iter().filter_map(|(path, text)| FieldError::if_blank(path, text)).collect();
        for (path, rate) in [("ingress", &spec.ingress), ("egress", &spec.egress)] {
            errors.extend(bytes(rate).err().map(|message| FieldError::new(path, message)));
        }
        if spec.principals.is_empty() || spec.principals.iter().any(|id| id.trim().is_empty() || id.contains(':')) {
            errors.push(FieldError::new(
                "principals",
                "a quota needs principals, each written like `sa-abc123` or `<default>`",
            ));
        }
        errors
    }

    fn key(&self, name: &str, spec: &Spec) -> String {
        format!("{}/{name}", spec.cluster)
    }

    fn fields(&self, name: &str, spec: &Spec) -> Fields {
        declared([
            ("name", Some(name.to_owned())),
            ("description", spec.description.clone()),
            ("environment", Some(spec.environment.clone())),
            ("cluster", Some(spec.cluster.clone())),
            ("principals", Some(canonical_set(spec.principals.iter().map(String::as_str)))),
            ("ingress", Some(canonical_rate(&spec.ingress))),
            ("egress", Some(canonical_rate(&spec.egress))),
        ])
    }

    async fn observe(
        &self,
        cloud: &ControlPlane,
        targets: &[Target<'_, Spec>],
    ) -> Result<Vec<Observation>, ProviderError> {
        let listed = cloud.list_each(targets.iter().map(listing).collect::<Vec<_>>()).await;
        let observation = |target: &Target<Spec>| {
            let listing = listing(target);
            let found = find(objects_of(&listed, &listing)?, target, |quota| quota.name() == target.name)?;
            Ok(found.map(|quota| read(quota, &listing)))
        };
        Ok(cloud.confirm(QUOTAS, targets, targets.iter().map(|target| observation(target).into()).collect()).await)
    }

    async fn create(&self, cloud: &ControlPlane, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let mut body = body(spec, job)?;
        body["spec"]["cluster"] = json!({ "id": spec.cluster });
        cloud.create(QUOTAS, body).await
    }

    async fn update(
        &self,
        cloud: &ControlPlane,
        spec: &Spec,
        live: &Live,
        job: &Job<'_, Spec>,
    ) -> Result<(), ProviderError> {
        cloud.patch(live, body(spec, job)?).await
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
}

fn body(spec: &Spec, job: &Job<'_, Spec>) -> Result<Value, ProviderError> {
    let rate = |text: &str| bytes(text).map(|rate| rate.to_string()).map_err(ProviderError::refused);
    let described = job.changes.iter().any(|change| change.path == "description");
    let principals = spec.principals.iter().collect::<BTreeSet<_>>().into_iter().map(|id| json!({ "id": id }));
    Ok(json!({ "spec": {
        "display_name": job.target.name,
        "description": described.then(|| spec.description.as_deref().unwrap_or_default()),
        "throughput": { "ingress_byte_rate": rate(&spec.ingress)?, "egress_byte_rate": rate(&spec.egress)? },
        "principals": principals.collect::<Value>(),
        "environment": { "id": spec.environment },
    }}))
}

pub fn read(quota: &Object, listing: &Listing) -> Live {
    let mut live = quota.live(listing, &FIELDS);
    for direction in ["ingress", "egress"] {
        let rate = quota.text(&format!("/spec/throughput/{direction}_byte_rate"));
        live.set(direction, canonical_rate(rate.unwrap_or_default()));
    }
    let principals = quota.body["spec"]["principals"].as_array().into_iter().flatten();
    live.set("principals", canonical_set(principals.filter_map(|principal| principal["id"].as_str())));
    live
}
