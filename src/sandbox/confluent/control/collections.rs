//! What each collection holds, and its rules for creating, changing and deleting.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{error, forbidden};
use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::exchange::Reply;
use crate::sandbox::script::{Stage, Timeline, Trigger};
use crate::units::seconds;

pub const ORGANIZATION: &str = "00000000-0000-4000-8000-000000000000";
const DELETED: &str = "confluent/deleted";
const FOR_EVER: Duration = Duration::ZERO;

#[derive(Clone, Copy, PartialEq)]
pub enum Collection {
    Environments,
    Clusters,
    Registries,
    Accounts,
    Bindings,
    Keys,
    Quotas,
}

use Collection::{Accounts, Bindings, Clusters, Environments, Keys, Quotas, Registries};

const ALL: [Collection; 7] = [Environments, Clusters, Registries, Accounts, Bindings, Keys, Quotas];

impl Collection {
    pub fn at(path: &str) -> Option<Self> {
        ALL.into_iter().find(|collection| collection.path() == path)
    }

    /// Its path, the API's word for one of them, a scenario's word, and how its ids begin.
    fn words(self) -> [&'static str; 4] {
        match self {
            Environments => ["org/v2/environments", "Environment", "ConfluentEnvironment", "env-"],
            Clusters => ["cmk/v2/clusters", "Cluster", "KafkaCluster", "lkc-"],
            Registries => ["srcm/v3/clusters", "Cluster", "SchemaRegistry", "lsrc-"],
            Accounts => ["iam/v2/service-accounts", "ServiceAccount", "ServiceAccount", "sa-"],
            Bindings => ["iam/v2/role-bindings", "RoleBinding", "RoleBinding", "rb-"],
            Keys => ["iam/v2/api-keys", "ApiKey", "ApiKey", "SANDBOXKEY"],
            Quotas => ["kafka-quotas/v1/client-quotas", "ClientQuota", "ClientQuota", "cq-"],
        }
    }

    pub fn path(self) -> &'static str {
        self.words()[0]
    }

    pub fn kind(self) -> &'static str {
        self.words()[1]
    }

    pub fn api_version(self) -> &'static str {
        self.path().rsplit_once('/').unwrap_or_default().0
    }

    /// Each parameter of a list, what it is compared with, and whether it is required.
    pub fn filters(self) -> &'static [(&'static str, &'static str, bool)] {
        const ENVIRONMENT: (&str, &str, bool) = ("environment", "/spec/environment/id", true);
        match self {
            Environments => &[],
            Clusters | Registries => &[ENVIRONMENT],
            Accounts => &[("display_name", "/display_name", false)],
            Bindings => &[
                ("crn_pattern", "/crn_pattern", true),
                ("principal", "/principal", false),
                ("role_name", "/role_name", false),
            ],
            Keys => &[("spec.owner", "/spec/owner/id", false), ("spec.resource", "/spec/resource/id", false)],
            Quotas => &[ENVIRONMENT, ("spec.cluster", "/spec/cluster/id", true)],
        }
    }

    /// The texts that a create must hold.
    fn required(self) -> &'static [&'static str] {
        match self {
            Environments | Accounts => &["/display_name"],
            Clusters => &[
                "/spec/display_name",
                "/spec/availability",
                "/spec/cloud",
                "/spec/region",
                "/spec/config/kind",
                "/spec/environment/id",
            ],
            Registries => &[],
            Bindings => &["/principal", "/role_name", "/crn_pattern"],
            Keys => &["/spec/owner/id"],
            Quotas => &[
                "/spec/display_name",
                "/spec/cluster/id",
                "/spec/environment/id",
                "/spec/principals/0/id",
                "/spec/throughput/ingress_byte_rate",
                "/spec/throughput/egress_byte_rate",
            ],
        }
    }

    /// What a new one goes through unless a scenario says otherwise.
    fn usual_states(self) -> Vec<(&'static str, Duration)> {
        match self {
            Clusters => vec![("PROVISIONING", seconds(30)), ("PROVISIONED", FOR_EVER)],
            Registries => vec![("PROVISIONING", seconds(45)), ("PROVISIONED", FOR_EVER)],
            Bindings => vec![("SPREADING", seconds(20)), ("WORKING", FOR_EVER)],
            // Brokers learn of a key one by one.
            Keys => {
                vec![("SYNCING", seconds(20)), ("WORKING", seconds(3)), ("SYNCING", seconds(7)), ("WORKING", FOR_EVER)]
            }
            Environments | Accounts | Quotas => Vec::new(),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Stored {
    pub id: String,
    /// As it was sent.
    pub body: Value,
    pub timeline: Timeline,
    /// A dedicated cluster's size until its resize is done.
    pub earlier_cku: Option<u64>,
}

impl Stored {
    pub fn text(&self, pointer: &str) -> &str {
        text(&self.body, pointer)
    }

    pub fn stage(&self, cloud: &Cloud, collection: Collection) -> Stage {
        cloud.stage(&scripted_as(collection, &self.body), &self.timeline)
    }
}

fn text<'b>(body: &'b Value, pointer: &str) -> &'b str {
    body.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

/// A binding has no name, so a script picks it by its role.
fn scripted_as(collection: Collection, body: &Value) -> String {
    let name = ["/display_name", "/spec/display_name", "/role_name"].map(|pointer| text(body, pointer)).concat();
    format!("{}/{name}", collection.words()[2])
}

pub fn all(cloud: &Cloud, collection: Collection) -> impl Iterator<Item = Stored> + use<> {
    cloud.list(collection.path(), View::Current).into_iter().map(|(_, stored)| stored)
}

pub fn is_deleted(cloud: &Cloud, id: &str) -> bool {
    cloud.get::<bool>(DELETED, id, View::Current).is_some()
}

/// The ids of what it lies in or belongs to.
fn holders(body: &Value) -> impl Iterator<Item = &str> {
    let fields = ["/spec/environment/id", "/spec/cluster/id", "/spec/owner/id", "/spec/resource/id"];
    let in_crn = text(body, "/crn_pattern").split(['/', '=']);
    let principal = text(body, "/principal").strip_prefix("User:");
    fields.into_iter().map(|pointer| text(body, pointer)).chain(in_crn).chain(principal)
}

pub fn create(cloud: &mut Cloud, collection: Collection, body: &Value) -> Result<Stored, Reply> {
    if let Some(missing) = collection.required().iter().find(|pointer| text(body, pointer).is_empty()) {
        return Err(error(400, &format!("{missing} is required, as a string")));
    }
    if holders(body).any(|id| is_deleted(cloud, id)) {
        return Err(forbidden());
    }
    let mut body = body.clone();
    if collection == Bindings {
        body["crn_pattern"] = encoded(text(&body, "/crn_pattern")).into();
    }
    check_limits(collection, &body)?;
    let has_twin = || {
        let required = collection.required();
        all(cloud, collection).any(|other| required.iter().all(|pointer| other.text(pointer) == text(&body, pointer)))
    };
    match collection {
        Accounts if has_twin() => return Err(error(409, "Service name is already in use.")),
        Bindings if has_twin() => return Err(error(409, "The role binding already exists")),
        Bindings if !text(&body, "/crn_pattern").starts_with("crn://") => return Err(error(400, "Invalid CRN")),
        Clusters if body["spec"]["config"]["kind"] == "Dedicated" && !body["spec"]["config"]["cku"].is_u64() => {
            return Err(error(400, "cku is required for a Dedicated cluster"));
        }
        Keys if text(&body, "/spec/resource/id").is_empty() => body["spec"]["resource"] = json!({ "id": "cloud" }),
        _ => {}
    }
    let stored = Stored {
        id: cloud.next_id(collection.words()[3]),
        timeline: cloud.begin_timeline(&scripted_as(collection, &body), Trigger::Create, &collection.usual_states()),
        body,
        earlier_cku: None,
    };
    cloud.put(collection.path(), &stored.id, &stored);
    if collection == Clusters {
        provide_registry(cloud, stored.text("/spec/environment/id"))?;
    }
    Ok(stored)
}

/// A CRN is kept with the names in it percent-encoded.
fn encoded(crn: &str) -> String {
    let Some((root, path)) = crn.split_once("/organization=") else { return crn.to_owned() };
    format!("{root}/organization={}", path.replace(':', "%3A").replace(' ', "%20"))
}

fn check_limits(collection: Collection, body: &Value) -> Result<(), Reply> {
    let config = &body["spec"]["config"];
    let spans_zones = matches!(text(body, "/spec/availability"), "HIGH" | "MULTI_ZONE");
    let is_elastic = matches!(text(config, "/kind"), "Enterprise" | "Freight");
    match collection {
        Accounts
            if text(body, "/display_name").chars().count() > 64 || text(body, "/description").chars().count() > 128 =>
        {
            Err(error(422, "The name or the description is too long"))
        }
        Clusters if spans_zones && (config["cku"] == 1 || (is_elastic && config["max_ecku"] == 1)) => {
            Err(error(422, "A cluster that spans zones needs at least two units"))
        }
        _ => Ok(()),
    }
}

/// A governed environment gets its registry once it has a cluster, and in that cluster's region.
fn provide_registry(cloud: &mut Cloud, environment: &str) -> Result<(), Reply> {
    let inside = |stored: &Stored| stored.text("/spec/environment/id") == environment;
    let governed = cloud.get::<Stored>(Environments.path(), environment, View::Current);
    let package = governed.as_ref().map_or("", |governed| governed.text("/stream_governance_config/package"));
    let first = all(cloud, Clusters).find(inside);
    if let Some(cluster) = first.filter(|_| !package.is_empty() && !all(cloud, Registries).any(|other| inside(&other)))
    {
        let spec = json!({
            "display_name": "Stream Governance Package",
            "package": package,
            "cloud": cluster.text("/spec/cloud"),
            "region": cluster.text("/spec/region"),
            "environment": { "id": environment },
        });
        create(cloud, Registries, &json!({ "spec": spec }))?;
    }
    Ok(())
}

pub fn update(cloud: &mut Cloud, collection: Collection, mut stored: Stored, patch: &Value) -> Result<Stored, Reply> {
    let before = stored.body.clone();
    merge(&mut stored.body, patch);
    let changed = |pointer: &str| before.pointer(pointer) != stored.body.pointer(pointer);
    let fixed = ["cloud", "region", "network/id", "byok/id", "environment/id", "cluster/id", "owner/id", "resource/id"];
    if let Some(field) = fixed.into_iter().find(|field| changed(&format!("/spec/{field}"))) {
        return Err(error(422, &format!("{field} is immutable")));
    }
    let kinds = [&before, &stored.body].map(|body| text(body, "/spec/config/kind"));
    if changed("/spec/config/kind") && kinds != ["Basic", "Standard"] {
        return Err(error(422, "Only a Basic cluster can change its type, to Standard"));
    }
    if changed("/spec/config/kind")
        && ["display_name", "availability", "config/max_ecku"].iter().any(|it| changed(&format!("/spec/{it}")))
    {
        return Err(error(422, "A cluster's type changes in a request of its own"));
    }
    let rises = text(&stored.body, "/spec/availability") == "HIGH" && matches!(kinds[1], "Standard" | "Enterprise");
    if changed("/spec/availability") && !rises {
        return Err(error(422, "Availability can only be raised, on a Standard or Enterprise cluster"));
    }
    let has_registry = || all(cloud, Registries).any(|registry| registry.text("/spec/environment/id") == stored.id);
    let package = "/stream_governance_config/package";
    if changed(package) && text(&before, package) == "ADVANCED" && has_registry() {
        return Err(error(422, "The advanced package cannot be downgraded"));
    }
    check_limits(collection, &stored.body)?;
    let name_is_taken = || all(cloud, Accounts).any(|other| other.body["display_name"] == stored.body["display_name"]);
    if collection == Accounts && changed("/display_name") && name_is_taken() {
        return Err(error(409, "Service name is already in use."));
    }
    if changed("/spec/config/cku") {
        let usual = [("RESIZING", seconds(60)), ("PROVISIONED", FOR_EVER)];
        stored.timeline = cloud.begin_timeline(&scripted_as(collection, &stored.body), Trigger::Update, &usual);
        stored.earlier_cku = before["spec"]["config"]["cku"].as_u64();
    }
    cloud.put(collection.path(), &stored.id, &stored);
    if collection == Environments {
        provide_registry(cloud, &stored.id)?;
    }
    Ok(stored)
}

fn merge(object: &mut Value, patch: &Value) {
    let (Some(fields), Some(changes)) = (object.as_object_mut(), patch.as_object()) else { return };
    for (key, change) in changes {
        match fields.get_mut(key).filter(|field| field.is_object()) {
            Some(field) => merge(field, change),
            None => drop(fields.insert(key.clone(), change.clone())),
        }
    }
}

/// Whatever lies in it or belongs to it goes too.
pub fn delete(cloud: &mut Cloud, collection: Collection, id: &str) {
    cloud.remove(collection.path(), id);
    cloud.put(DELETED, id, &true);
    for inner in ALL {
        for held in all(cloud, inner).filter(|stored| holders(&stored.body).any(|holder| holder == id)) {
            delete(cloud, inner, &held.id);
        }
    }
}
