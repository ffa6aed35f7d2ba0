//! The kind `KafkaCluster`.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::CONNECTIONS;
use super::addresses;
use super::client::{CLUSTERS, ControlPlane, ENVIRONMENTS, Listed, Listing, objects_of};
use super::environment::{self, PACKAGE, note_registry, registry_of};
use super::object::{Object, declared, find, whereabouts};
use super::table::contents::{self, Leaving};
use super::table::{Row, Table, or_none};
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Cause, Created, Dependent, Diff, Effect, FieldError, Fields, Form, Forms, Health, Identity, Job, Kind,
    KindInfo, Level, Live, LiveValue, Observation, Parent, Phase, ProviderError, Target, WaitPolicy,
};
use crate::secret::Text;
use crate::units::{minutes, seconds};

pub const PARENT: Parent = Parent { path: "cluster", kind: "KafkaCluster", output: "id" };

/// Tells the delete of a network or of a key which clusters it would break.
pub static PARENTS: Table = Table {
    rows: &[Row::within("network", "ConfluentNetwork"), Row::uses("byok", "EncryptionKey", "")],
    ..Table::in_environment(PARENT.kind, "a cluster", CLUSTERS.path)
};

const FIELDS: [(&str, &str); 8] = [
    ("name", "/spec/display_name"),
    ("environment", "/spec/environment/id"),
    ("region", "/spec/region"),
    ("cku", "/spec/config/cku"),
    ("max_ecku", "/spec/config/max_ecku"),
    ("network", "/spec/network/id"),
    ("byok", "/spec/byok/id"),
    ("deletion_protection", "/spec/deletion_protection"),
];

#[derive(Default)]
pub struct KafkaCluster;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The name of a `ConfluentEnvironment`, or an id such as `env-abc123`.
    environment: String,
    /// The cluster type. A `basic` cluster becomes `standard` in place, and any other change replaces the cluster.
    #[serde(rename = "type")]
    tier: Tier,
    /// The cloud provider.
    cloud: Cloud,
    /// The region, under the cloud provider's name for it, such as `eu-west-1`.
    region: String,
    /// Whether the cluster spans several zones. The default is `high` for `freight`, and otherwise `low`. On `standard`
    /// and `enterprise`, `single_zone` or `low` can be raised in place to `multi_zone` or `high`, which cannot be
    /// undone. Any other change replaces the cluster.
    availability: Option<Availability>,
    /// The size of a `dedicated` cluster. A change is made in place and waited for, and the plan marks shrinking as a
    /// risk.
    cku: Option<u32>,
    /// How far a cluster of any other type may scale. It changes in the same way as `cku`.
    max_ecku: Option<u32>,
    /// The name of a `ConfluentNetwork`, or an id such as `n-abc123`.
    network: Option<String>,
    /// The name of an `EncryptionKey`, or an id such as `cck-abc123`.
    byok: Option<String>,
    /// The name of an `AccessPoint`, or the id of any access point of the cluster. The outputs `rest_endpoint` and
    /// `bootstrap_servers` are then the addresses through it.
    access_point: Option<String>,
    /// With `true`, Confluent refuses to delete the cluster, whoever asks, and the plan blocks a delete.
    deletion_protection: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Tier {
    Basic,
    Standard,
    Enterprise,
    Freight,
    Dedicated,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Cloud {
    Aws,
    Azure,
    Gcp,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Availability {
    SingleZone,
    MultiZone,
    Low,
    High,
}

impl Availability {
    fn spans_zones(self) -> bool {
        matches!(self, Self::MultiZone | Self::High)
    }
}

fn word(value: impl Serialize) -> String {
    json!(value).as_str().unwrap_or_default().to_owned()
}

/// The server may answer with either word for the same thing.
pub fn canonical_availability(word: &str) -> String {
    match word.to_lowercase().as_str() {
        "low" => "single_zone".into(),
        "high" => "multi_zone".into(),
        other => other.into(),
    }
}

impl Spec {
    /// A Freight cluster always spans zones.
    fn availability_at_creation(&self) -> Availability {
        self.availability.unwrap_or(match self.tier {
            Tier::Freight => Availability::High,
            _ => Availability::SingleZone,
        })
    }

    /// In the words that the API description has for this type.
    fn wire_word(&self, availability: Availability) -> String {
        let availability = match (self.tier, availability.spans_zones()) {
            (Tier::Enterprise | Tier::Freight, true) => Availability::High,
            (Tier::Enterprise | Tier::Freight, false) => Availability::Low,
            (Tier::Dedicated, true) => Availability::MultiZone,
            (Tier::Dedicated, false) => Availability::SingleZone,
            (Tier::Basic | Tier::Standard, _) => availability,
        };
        word(availability).to_uppercase()
    }

    fn config(&self) -> Value {
        json!({ "kind": format!("{:?}", self.tier), "cku": self.cku, "max_ecku": self.max_ecku })
    }
}

const FORMS: Forms = &[
    ("name", Form::Text),
    ("environment", Form::Text),
    ("type", Form::Caseless),
    ("cloud", Form::Caseless),
    ("region", Form::Caseless),
    ("availability", Form::Own(canonical_availability)),
    ("cku", Form::Integer),
    ("max_ecku", Form::Integer),
    ("network", Form::Text),
    ("byok", Form::Text),
    ("access_point", Form::Text),
    ("deletion_protection", Form::Boolean),
];

#[async_trait]
impl Kind for KafkaCluster {
    type Spec = Spec;
    type Client = ControlPlane;

    const INFO: KindInfo = KindInfo {
        identity: Identity::Id,
        holds_data: true,
        immutable: &["environment", "cloud", "region", "network", "byok"],
        set_by_create: &["availability"],
        parents: &[
            environment::PARENT,
            Parent { path: "network", kind: "ConfluentNetwork", output: "id" },
            Parent { path: "byok", kind: "EncryptionKey", output: "id" },
            Parent { path: "access_point", kind: "AccessPoint", output: "id" },
        ],
        outputs: &[
            "id",
            "environment",
            "crn",
            "rest_endpoint",
            "bootstrap_servers",
            "endpoints",
            "zones",
            "schema_registry_id",
            "schema_registry_endpoint",
        ],
        settling_time: minutes(2),
        ..KindInfo::new(PARENT.kind, CONNECTIONS, FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let texts = [("name", name), ("environment", &spec.environment), ("region", &spec.region)];
        let mut errors: Vec<_> =
            texts.into_iter().filter_map(|(path, text)| FieldError::if_blank(path, text)).collect();
        let mut flag =
            |wrong: bool, path: &str, message: &str| errors.extend(wrong.then(|| FieldError::new(path, message)));
        let dedicated = spec.tier == Tier::Dedicated;
        let multi_zone = spec.availability.is_some_and(Availability::spans_zones);
        flag(dedicated && spec.cku.is_none_or(|cku| cku == 0), "cku", "a dedicated cluster needs a `cku` of 1 or more");
        flag(dedicated && multi_zone && spec.cku == Some(1), "cku", "a multi-zone cluster needs a `cku` of 2 or more");
        flag(dedicated && spec.max_ecku.is_some(), "max_ecku", "a dedicated cluster is sized by `cku`");
        flag(!dedicated && spec.cku.is_some(), "cku", "only a dedicated cluster has a `cku`; others take `max_ecku`");
        let spans_zones = spec.availability_at_creation().spans_zones();
        let too_small =
            spans_zones && spec.max_ecku == Some(1) && matches!(spec.tier, Tier::Enterprise | Tier::Freight);
        flag(too_small, "max_ecku", "a cluster with high availability needs a `max_ecku` of 2 or more");
        flag(spec.max_ecku == Some(0), "max_ecku", "`max_ecku` must be 1 or more");
        errors
    }

    fn key(&self, name: &str, spec: &Spec) -> String {
        format!("{}/{name}", spec.environment)
    }

    fn fields(&self, name: &str, spec: &Spec) -> Fields {
        declared([
            ("name", Some(name.to_owned())),
            ("environment", Some(spec.environment.clone())),
            ("type", Some(word(spec.tier))),
            ("cloud", Some(word(spec.cloud))),
            ("region", Some(spec.region.to_lowercase())),
            ("availability", spec.availability.map(|availability| canonical_availability(&word(availability)))),
            ("cku", spec.cku.map(|cku| cku.to_string())),
            ("max_ecku", spec.max_ecku.map(|limit| limit.to_string())),
            ("network", spec.network.clone()),
            ("byok", spec.byok.clone()),
            ("access_point", spec.access_point.clone()),
            ("deletion_protection", spec.deletion_protection.map(|on| on.to_string())),
        ])
    }

    /// A cluster has no field for a marker, so after a lost reply its name, just seen free, stands in.
    async fn observe(
        &self,
        cloud: &ControlPlane,
        targets: &[Target<'_, Spec>],
    ) -> Result<Vec<Observation>, ProviderError> {
        let is_new = |target: &Target<Spec>| target.recorded && !target.proven;
        let mut listings = Vec::new();
        for target in targets {
            let environment = whereabouts(target, "environment");
            listings.extend([CLUSTERS.of_environment(environment), registry_of(environment)]);
            listings.extend(is_new(target).then(|| ENVIRONMENTS.all().optional()));
        }
        let listed = cloud.list_each(listings).await;
        let observation = |target: &Target<Spec>| {
            let environment = whereabouts(target, "environment");
            let listing = CLUSTERS.of_environment(environment);
            let found = find(objects_of(&listed, &listing)?, target, |cluster| cluster.name() == target.name)?;
            Ok(found.map(|cluster| {
                let mut live = read(cluster, &listing);
                note_registry(&mut live, target, &listed, environment);
                if let Some(chosen) = target.declared.get("access_point").and_then(Text::plain) {
                    addresses::choose(cluster, chosen, &mut live);
                }
                if is_new(target) && live.health.level == Level::Ready && awaits_registry(&listed, environment) {
                    live.health = Health::new(Level::Pending, "AWAITING_REGISTRY")
                        .saying("it is provisioned, and the Schema Registry of its environment is not yet");
                }
                live
            }))
        };
        Ok(cloud.confirm(CLUSTERS, targets, targets.iter().map(|target| observation(target).into()).collect()).await)
    }

    fn review_create(&self, target: &Target<'_, Spec>, diff: &mut Diff) {
        let Some(spec) = target
            .spec
            .filter(|spec| spec.availability.is_none() && !matches!(spec.tier, Tier::Basic | Tier::Standard))
        else {
            return;
        };
        let least = spec.wire_word(spec.availability_at_creation()).to_lowercase();
        diff.warnings.push(format!("it declares no `availability`, so it is made with `{least}`"));
    }

    fn review(&self, target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
        let tier = target.spec.map(|spec| spec.tier);
        let spans_zones = live.value("availability") == Some("multi_zone");
        let number = |text: Option<&str>| text.and_then(|text| text.parse::<u32>().ok());
        for change in &mut diff.changes {
            change.effect = match (change.path.as_str(), change.live.as_deref(), change.desired.as_deref()) {
                ("type", Some("basic"), Some("standard")) => Effect::Risk("it cannot go back to basic".into()),
                ("type", ..) => Effect::Replace("`type` changes in place only from basic to standard".into()),
                ("availability", _, Some("multi_zone")) if matches!(tier, Some(Tier::Standard | Tier::Enterprise)) => {
                    Effect::Risk("its availability cannot be lowered again".into())
                }
                ("availability", ..) => Effect::Replace(
                    "`availability` changes in place only upwards, on a standard or enterprise cluster".into(),
                ),
                ("cku" | "max_ecku", _, Some("1"))
                    if spans_zones && target.declared.get("availability").is_none() && tier != Some(Tier::Standard) =>
                {
                    Effect::Refused(format!("it spans zones, and so needs a `{}` of 2 or more", change.path))
                }
                ("cku" | "max_ecku", live, desired) if number(desired) < number(live) => {
                    Effect::Risk("the cluster's capacity shrinks".into())
                }
                _ => continue,
            };
        }
    }

    async fn create(&self, cloud: &ControlPlane, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let body = json!({ "spec": {
            "display_name": job.target.name,
            "availability": spec.wire_word(spec.availability_at_creation()),
            "cloud": word(spec.cloud).to_uppercase(),
            "region": spec.region.to_lowercase(),
            "config": spec.config(),
            "environment": { "id": spec.environment },
            "network": spec.network.as_ref().map(|id| json!({ "id": id })),
            "byok": spec.byok.as_ref().map(|id| json!({ "id": id })),
            "deletion_protection": spec.deletion_protection,
        }});
        cloud.create(&CLUSTERS.all(), body).await
    }

    async fn update(
        &self,
        cloud: &ControlPlane,
        spec: &Spec,
        live: &Live,
        job: &Job<'_, Spec>,
    ) -> Result<(), ProviderError> {
        let changed = |paths: &[&str]| job.changes.iter().any(|change| paths.contains(&change.path.as_str()));
        let patch = async |mut fields: Value| {
            fields["environment"] = json!({ "id": spec.environment });
            cloud.patch(live, json!({ "spec": fields })).await
        };
        // The type changes in a request of its own. Availability comes last, as it needs the new type and size.
        if changed(&["type"]) {
            patch(json!({ "config": { "kind": spec.config()["kind"] } })).await?;
        }
        if changed(&["name", "cku", "max_ecku", "deletion_protection"]) {
            patch(json!({
                "display_name": changed(&["name"]).then_some(job.target.name),
                "config": changed(&["cku", "max_ecku"]).then(|| spec.config()),
                "deletion_protection": spec.deletion_protection.filter(|_| changed(&["deletion_protection"])),
            }))
            .await?;
        }
        if changed(&["availability"]) {
            patch(json!({ "availability": "HIGH" })).await?;
        }
        Ok(())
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
        let (id, environment) = (live.id.as_deref().unwrap_or_default(), live.value("environment").unwrap_or_default());
        let (keys, connectors) =
            tokio::join!(cloud.keys_of("spec.resource", id), cloud.connector_names(environment, id));
        let notes = vec!["every topic on it goes too".to_owned()];
        let mut cascade = Cascade { objects: keys?, scopes: vec![id.to_owned()], notes, ..Cascade::default() };
        contents::add(cloud, Leaving { kind: PARENT.kind, id, environment: Some(environment) }, &mut cascade).await?;
        // A cluster that never came up has no connectors.
        let connectors = or_none(connectors)?.into_iter();
        cascade.objects.extend(connectors.map(|name| Dependent { kind: "Connector", id: name.clone(), name }));
        let scope = format!("environment={environment}/cloud-cluster={id}");
        cascade.objects.extend(super::role_binding::bound_on(cloud, &scope).await?);
        Ok(cascade)
    }

    fn wait_policy(&self, spec: Option<&Spec>, _: Phase) -> WaitPolicy {
        let hours = if spec.is_some_and(|spec| spec.tier == Tier::Dedicated) { 72 } else { 1 };
        let timeout = minutes(60 * hours);
        WaitPolicy { timeout, interval: seconds(2), max_interval: seconds(30), ..WaitPolicy::default() }
    }
}

pub fn read(cluster: &Object, listing: &Listing) -> Live {
    let mut live = cluster.live(listing, &FIELDS);
    for (path, pointer) in [("type", "/spec/config/kind"), ("cloud", "/spec/cloud")] {
        live.set(path, cluster.text(pointer).unwrap_or_default().to_lowercase());
    }
    live.set("availability", canonical_availability(cluster.text("/spec/availability").unwrap_or_default()));
    live.fields.entry("deletion_protection".into()).or_insert(LiveValue::Inherited("false".into()));
    live.undeletable = (live.value("deletion_protection") == Some("true")).then(|| {
        "Confluent protects it from deletion; to lift that, declare it with `deletion_protection: false` and apply"
            .into()
    });

    addresses::note(cluster, &mut live);
    let crn = cluster.text("/metadata/resource_name");
    let outputs = [
        ("environment", cluster.text("/spec/environment/id")),
        // Roles on the whole cluster are bound one level above its Kafka.
        ("crn", crn.and_then(|crn| crn.split("/kafka=").next())),
    ];
    live.outputs.extend(outputs.into_iter().filter_map(|(name, value)| Some((name.into(), value?.into()))));

    let sizes = cluster.body.pointer("/status/cku").zip(cluster.body.pointer("/spec/config/cku"));
    live.health = match (cluster.text("/status/phase").unwrap_or("UNKNOWN"), sizes) {
        ("FAILED", _) => Health::new(Level::Failed, "FAILED"),
        ("PROVISIONED", Some((now, wanted))) if now != wanted => {
            Health::new(Level::Pending, "RESIZING").saying(format!("from {now} to {wanted} CKU"))
        }
        ("PROVISIONED", _) => Health::new(Level::Ready, "PROVISIONED"),
        (phase, _) => Health::new(Level::Pending, phase),
    };
    live
}

/// The first cluster of a governed environment brings its registry, whose address is among the outputs.
fn awaits_registry(listed: &Listed, environment: &str) -> bool {
    let governed = objects_of(listed, &ENVIRONMENTS.all().optional())
        .map(|all| all.iter().any(|other| other.id == environment && other.text(PACKAGE).is_some()));
    let provisioned = objects_of(listed, &registry_of(environment))
        .map(|all| all.iter().any(|registry| registry.text("/status/phase") != Some("PROVISIONING")));
    match (governed, provisioned) {
        (Ok(false), _) | (_, Ok(true)) => false,
        (Err(error), _) | (_, Err(error)) => error.cause == Cause::Unreachable,
        (Ok(true), Ok(false)) => true,
    }
}
