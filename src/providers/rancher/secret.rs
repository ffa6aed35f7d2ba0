use std::collections::{BTreeMap, BTreeSet};

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use futures::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::api::Api;
use super::json::{put_under, strings};
use super::kubernetes::{self, LOCAL, Place};
use super::labels::{check_dns_label, is_domain};
use super::object::{Metadata, ParentId, Strings};
use super::provisioned::read::{clusters_in, dependent, has_nodes, is_configured_by};
use super::reach;
use super::settings::{Shape, Table, row};
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Created, Diff, Effect, FieldError, Fields, Form, Job, Kind, KindInfo, Live, LiveValue, Observation,
    Parent, ProviderError, Target,
};
use crate::secret::{Gap, Text};

pub const SETTINGS: Table = Table(&[
    row("labels", "metadata.labels", Shape::Map),
    row("annotations", "metadata.annotations", Shape::Map),
    row("type", "type", Shape::Text),
    row("immutable", "immutable", Shape::Flag),
]);

/// A Kubernetes secret in any cluster that Rancher reaches.
pub struct RancherSecret;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The name of a `RancherCluster` or a `RancherProvisionedCluster` in the specs, or an id such as `local`.
    cluster: String,
    /// The name of a `RancherNamespace`, or of any namespace that exists. Changing it or `cluster` makes a new secret,
    /// and leaves the old one as an orphan.
    namespace: String,
    /// The keys and their values, as text and not in base64. Each value is treated as a secret. One that was changed or
    /// removed in the cluster is drift.
    #[serde(default)]
    data: BTreeMap<String, Text>,
    /// The secret's type, such as `kubernetes.io/tls`. A new secret is `Opaque` by default.
    r#type: Option<String>,
    /// Once this is `true`, changing it or `data` needs `--replace`.
    immutable: Option<bool>,
    /// Labels for it. Only the keys that you declare are compared.
    #[serde(default)]
    labels: Strings,
    /// Annotations for it. Only the keys that you declare are compared.
    #[serde(default)]
    annotations: Strings,
}

impl Spec {
    fn settings(&self) -> Value {
        let Self { labels, annotations, immutable, .. } = self;
        json!({ "labels": labels, "annotations": annotations, "type": self.r#type, "immutable": immutable })
    }

    /// Only what changes is touched, so the other values need not be at hand.
    fn edit(&self, secret: &mut Value, job: &Job<'_, Self>) -> Result<(), ProviderError> {
        let settings = self.settings();
        for change in job.changes {
            SETTINGS.edit(secret, &settings, &change.path);
            if let Some(key) = change.path.strip_prefix("data.") {
                let value = self.data.get(key).map(Text::reveal).transpose()?;
                put_under(secret, &["data", key], value.map(|value| BASE64_STANDARD.encode(value)).into());
            }
        }
        Ok(())
    }
}

pub fn place(cluster: &str, namespace: &str) -> Place {
    Place::new(cluster, "v1", namespace, "secrets")
}

/// The cluster, the namespace and the name.
pub fn parts(key: &str) -> [&str; 3] {
    let mut parts = key.splitn(3, '/');
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

fn locate(key: &str) -> (Place, &str) {
    let [cluster, namespace, name] = parts(key);
    (place(cluster, namespace), name)
}

/// Each key, with its value if that is text.
pub fn data(secret: &Value) -> impl Iterator<Item = (&str, Option<String>)> {
    let decoded = |value: &str| String::from_utf8(BASE64_STANDARD.decode(value).ok()?).ok();
    strings(&secret["data"]).map(move |(key, value)| (key, decoded(value)))
}

#[async_trait]
impl Kind for RancherSecret {
    type Spec = Spec;
    type Client = Api;

    const INFO: KindInfo = KindInfo {
        remade_if_gone: true,
        immutable: &["type"],
        open_maps: &["labels", "annotations", "data"],
        resettable: &["labels", "annotations", "data"],
        parents: &[
            Parent { path: "cluster", kind: "RancherCluster", output: "id" },
            Parent { path: "cluster", kind: "RancherProvisionedCluster", output: "cluster_id" },
            Parent { path: "namespace", kind: "RancherNamespace", output: "name" },
        ],
        ..KindInfo::new("RancherSecret", super::CONNECTIONS, &[("", Form::Text)])
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let mut errors = Metadata { description: None, labels: &spec.labels, annotations: &spec.annotations }.errors();
        errors.extend(ParentId::Cluster.check("cluster", &spec.cluster));
        errors.extend(check_dns_label(&spec.namespace).map(|error| FieldError::new("namespace", error.message)));
        if !is_domain(name) {
            errors.push(FieldError::new("name", format!("`{name}` must be lower-case letters, digits, `-` and `.`")));
        }
        let is_key =
            |key: &str| !key.is_empty() && key.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it));
        for key in spec.data.keys().filter(|key| !is_key(key)) {
            errors.push(FieldError::new(format!("data.{key}"), "a key must be letters, digits, `-`, `_` and `.`"));
        }
        errors
    }

    fn key(&self, name: &str, spec: &Spec) -> String {
        format!("{}/{}/{name}", spec.cluster, spec.namespace)
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        let mut fields = SETTINGS.fields("", &spec.settings());
        fields.insert("cluster".into(), spec.cluster.as_str().into());
        fields.insert("namespace".into(), spec.namespace.as_str().into());
        fields.extend(spec.data.iter().map(|(key, value)| (format!("data.{key}"), value.concealed())));
        fields
    }

    async fn observe(&self, api: &Api, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        let clusters: BTreeSet<_> = targets.iter().map(|it| parts(it.key)[0]).filter(|id| *id != LOCAL).collect();
        let clusters = Vec::from_iter(clusters);
        let answers = reach::clusters(api, &clusters).await;
        let reached: BTreeMap<_, _> = clusters.into_iter().zip(answers).collect();
        let is_there = |key: &str| reached.get(parts(key)[0]).cloned().unwrap_or(Ok(true));
        let wanted: Vec<_> =
            targets.iter().filter(|it| matches!(is_there(it.key), Ok(true))).map(|it| locate(it.key)).collect();
        let mut found = kubernetes::find(api, &wanted).await.into_iter();
        let read = |target: &Target<'_, Spec>| -> Result<Option<Live>, ProviderError> {
            let secret = if is_there(target.key)? { found.next().transpose()?.flatten() } else { None };
            Ok(secret.map(|secret| to_live(&secret, target.key)))
        };
        let reads: Vec<_> = targets.iter().map(read).zip(targets).map(|(live, it)| examine(api, live, it)).collect();
        Ok(join_all(reads).await.into_iter().map(Observation::from).collect())
    }

    fn review(&self, target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
        diff.add_unset_secrets(target, live);
        let values: Vec<_> = diff.changes.iter_mut().filter(|it| it.path.starts_with("data.")).collect();
        if let Some(Restarted(reasons)) = live.detail().filter(|_| !values.is_empty()) {
            values.into_iter().for_each(|change| change.effect = Effect::Restart);
            diff.warnings.extend_from_slice(reasons);
        }
        let frozen = diff.changes.iter_mut().filter(|it| it.path == "immutable" || it.path.starts_with("data."));
        for change in frozen.filter(|_| live.value("immutable") == Some("true")) {
            change.effect = Effect::Replace("the secret is immutable".into());
        }
    }

    async fn create(&self, api: &Api, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let metadata = json!({ "name": job.target.name, "namespace": spec.namespace });
        let mut secret = json!({ "apiVersion": "v1", "kind": "Secret", "metadata": metadata });
        spec.edit(&mut secret, job)?;
        Ok(kubernetes::made(&place(&spec.cluster, &spec.namespace).create(api, &secret).await?))
    }

    async fn update(&self, api: &Api, spec: &Spec, live: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
        let (place, name) = locate(job.target.key);
        let mut secret = place.current(api, name, live).await?;
        spec.edit(&mut secret, job)?;
        place.replace(api, &secret).await
    }

    async fn delete(
        &self,
        api: &Api,
        live: &Live,
        job: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        let (place, name) = locate(job.target.key);
        place.delete(api, name, live, permit).await
    }

    async fn cascade(&self, api: &Api, target: &Target<'_, Spec>, _: &Live) -> Result<Cascade, ProviderError> {
        let clusters = configured_by(api, target.key).await?;
        let notes = Vec::from_iter(clusters.is_none().then(|| format!("{UNLISTED}, and one may still use it")));
        Ok(Cascade { users: clusters.iter().flatten().map(dependent).collect(), notes, ..Cascade::default() })
    }
}

const UNLISTED: &str = "the token may not list the clusters beside it";

/// Why a change of the secret's data restarts nodes, for each cluster.
struct Restarted(Vec<String>);

/// The provisioned clusters that name the secret. `None` if it lies among clusters that the token may not list.
async fn configured_by(api: &Api, key: &str) -> Result<Option<Vec<Value>>, ProviderError> {
    let [LOCAL, namespace, name] = parts(key) else { return Ok(Some(Vec::new())) };
    let mut clusters = match clusters_in(namespace).list(api).await {
        Err(error) if error.status == Some(403) => return Ok((!namespace.starts_with("fleet-")).then(Vec::new)),
        clusters => clusters?,
    };
    clusters.retain(|cluster| is_configured_by(cluster, name) && !kubernetes::is_going(cluster));
    Ok(Some(clusters))
}

/// Clusters are listed only if the data may be about to change.
async fn examine(
    api: &Api,
    live: Result<Option<Live>, ProviderError>,
    target: &Target<'_, Spec>,
) -> Result<Option<Live>, ProviderError> {
    let Some(mut live) = live? else { return Ok(None) };
    let may_change = |path: &String| match (target.declared.get(path).map(Text::reveal), live.fields.get(path)) {
        (None, seen) => seen.is_some() && (target.exclusive || target.applied.contains_key(path)),
        (Some(Err(Gap::Missing(_))), Some(_)) => false,
        (Some(wanted), Some(LiveValue::Secret(seen))) => wanted != seen.reveal(),
        (Some(_), _) => true,
    };
    let mut paths = target.declared.keys().chain(live.fields.keys()).filter(|path| path.starts_with("data."));
    if target.spec.is_some() && paths.any(may_change) {
        let restarts = |cluster: &Value| {
            let name = kubernetes::name(cluster);
            format!("the nodes of the cluster `{name}` hold it, so Kubernetes is restarted on them in turn")
        };
        let reasons = match configured_by(api, target.key).await? {
            Some(clusters) => clusters.iter().filter(|it| has_nodes(it)).map(restarts).collect(),
            None => vec![format!("{UNLISTED}, so nodes that hold it may be restarted")],
        };
        if !reasons.is_empty() {
            live.detail = Some(Box::new(Restarted(reasons)));
        }
    }
    Ok(Some(live))
}

fn to_live(secret: &Value, key: &str) -> Live {
    let mut live = kubernetes::to_live(secret);
    let [cluster, namespace, _] = parts(key);
    live.set("cluster", cluster);
    live.set("namespace", namespace);
    SETTINGS.observe("", secret, &mut live);
    for (key, value) in data(secret) {
        // No spec can hold bytes that are not text, so they equal no declared value.
        let seen = value.map_or_else(|| LiveValue::Set("(binary)".into()), |it| LiveValue::Secret(Text::secret(it)));
        live.fields.insert(format!("data.{key}"), seen);
    }
    live
}
