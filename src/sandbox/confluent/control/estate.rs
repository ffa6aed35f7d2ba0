//! Environments, registries, service accounts, role bindings, API keys and quotas.

use serde_json::{Value, json};

use super::clusters::{CLUSTERS, provide_registry};
use super::forbidden;
use super::shapes::Showing;
use super::store::all;
use super::table::{Collection, ENVIRONMENT, FOR_EVER, NAME, Outcome, PLAIN, Update, require, set, text};
use crate::sandbox::cloud::Cloud;
use crate::sandbox::exchange::Reply;
use crate::units::seconds;

pub const ROWS: &[&Collection] = &[&ENVIRONMENTS, &CLUSTERS, &REGISTRIES, &ACCOUNTS, &BINDINGS, &KEYS, &QUOTAS];
pub const PACKAGE: &str = "/stream_governance_config/package";

pub const ENVIRONMENTS: Collection = Collection {
    path: "org/v2/environments",
    kind: "Environment",
    scripted_as: "ConfluentEnvironment",
    prefix: "env-",
    crn: "environment={id}",
    required: &["/display_name"],
    update: Update::Patch(&["/display_name", PACKAGE]),
    after: |cloud, before, stored| {
        let falls =
            before.is_some_and(|before| text(before, PACKAGE) == "ADVANCED") && stored.text(PACKAGE) != "ADVANCED";
        let has_registry = || all(cloud, &REGISTRIES).any(|registry| registry.text(ENVIRONMENT) == stored.id);
        require(!falls || !has_registry(), 422, "The advanced package cannot be downgraded")?;
        provide_registry(cloud, stored, None)
    },
    ..PLAIN
};

pub const REGISTRIES: Collection = Collection {
    path: "srcm/v3/clusters",
    kind: "Cluster",
    scripted_as: "SchemaRegistry",
    prefix: "lsrc-",
    crn: "environment={/spec/environment/id}/schema-registry={id}",
    environment: Some(ENVIRONMENT),
    states: &[("PROVISIONING", seconds(45)), ("PROVISIONED", FOR_EVER)],
    has_phase: true,
    missing: forbidden,
    show: |it, object| {
        let private = it.endpoint("{id}.{region}.{cloud}.private.confluent.cloud");
        object["spec"]["http_endpoint"] = it.endpoint("psrc-{number}.{region}.{cloud}.confluent.cloud").into();
        object["spec"]["private_networking_config"] = json!({ "regional_endpoints": { it.fill("{region}"): private } });
    },
    ..PLAIN
};

const ACCOUNTS: Collection = Collection {
    path: "iam/v2/service-accounts",
    kind: "ServiceAccount",
    scripted_as: "ServiceAccount",
    prefix: "sa-",
    crn: "service-account={id}",
    filters: &[("display_name", "/display_name", false)],
    required: &["/display_name"],
    longest: &[("/display_name", 64), ("/description", 128)],
    unique: Some((&["/display_name"], "Service name is already in use.")),
    update: Update::Patch(&["/display_name", "/description"]),
    ..PLAIN
};

const GRANT: &[&str] = &["/principal", "/role_name", "/crn_pattern"];

pub const BINDINGS: Collection = Collection {
    path: "iam/v2/role-bindings",
    kind: "RoleBinding",
    scripted_as: "RoleBinding",
    prefix: "rb-",
    crn: "rolebinding={id}",
    filters: &[
        ("crn_pattern", "/crn_pattern", true),
        ("principal", "/principal", false),
        ("role_name", "/role_name", false),
    ],
    required: GRANT,
    unique: Some((GRANT, "The role binding already exists")),
    goes_with: &["/principal", "/crn_pattern"],
    states: &[("SPREADING", seconds(20)), ("WORKING", FOR_EVER)],
    delete_returns_it: true,
    missing: || {
        let message = "Either unauthorized to access role binding or role binding does not exist";
        Reply::json(403, &json!({ "error_code": 40301, "message": message }))
    },
    admit: admit_binding,
    ..PLAIN
};

/// A CRN is kept with the names in it percent-encoded.
fn admit_binding(_: &Cloud, _: Option<&Value>, body: &mut Value) -> Outcome {
    let crn = text(body, "/crn_pattern").to_owned();
    if let Some((root, path)) = crn.split_once("/organization=") {
        set(body, "/crn_pattern", format!("{root}/organization={}", path.replace(':', "%3A").replace(' ', "%20")));
    }
    require(crn.starts_with("crn://"), 400, "Invalid CRN")
}

pub const KEYS: Collection = Collection {
    path: "iam/v2/api-keys",
    kind: "ApiKey",
    scripted_as: "ApiKey",
    prefix: "SANDBOXKEY",
    crn: "service-account={/spec/owner/id}/api-key={id}",
    filters: &[("spec.owner", "/spec/owner/id", false), ("spec.resource", "/spec/resource/id", false)],
    required: &["/spec/owner/id"],
    update: Update::Patch(&[NAME, "/spec/description"]),
    goes_with: &["/spec/owner/id", "/spec/resource/id", "/spec/resource/environment"],
    // Brokers learn of a key one by one.
    states: &[("SYNCING", seconds(20)), ("WORKING", seconds(3)), ("SYNCING", seconds(7)), ("WORKING", FOR_EVER)],
    missing: forbidden,
    admit: |_, _, body| {
        if text(body, "/spec/resource/id").is_empty() {
            set(body, "/spec/resource", json!({ "id": "cloud" }));
        }
        Ok(())
    },
    show: show_key,
    ..PLAIN
};

/// The API version and the kind of what a key opens.
pub fn sort_of(resource: &str) -> (&'static str, &'static str) {
    match resource.split('-').next() {
        Some("lkc") => ("cmk/v2", "Cluster"),
        Some("lsrc") => ("srcm/v3", "SchemaRegistry"),
        Some("lksqlc") => ("ksqldbcm/v2", "ksqlDB"),
        Some("tableflow") => ("tableflow/v1", "Tableflow"),
        Some("global") => ("global/v1", "Global"),
        // Such as `aws.eu-west-1`, or in its older form `env-abc.aws.eu-west-1`.
        _ if resource.contains('.') => ("fcpm/v2", "Region"),
        _ => ("iam/v2", "Cloud"),
    }
}

fn show_key(Showing { stored, .. }: &Showing, object: &mut Value) {
    let (resource, owner) = (stored.text("/spec/resource/id"), stored.text("/spec/owner/id"));
    let (version, kind) = sort_of(resource);
    let owner_kind = if owner.starts_with("u-") { "User" } else { "ServiceAccount" };
    let spec = &mut object["spec"];
    spec["owner"] = json!({ "id": owner, "api_version": "iam/v2", "kind": owner_kind });
    spec["resource"] = json!({ "id": resource, "api_version": version, "kind": kind });
    if let Some(environment) = stored.body.pointer("/spec/resource/environment").filter(|_| kind == "Region") {
        spec["resource"]["environment"] = environment.clone();
    }
    spec["secret"] = "".into();
}

const INGRESS: &str = "/spec/throughput/ingress_byte_rate";
const EGRESS: &str = "/spec/throughput/egress_byte_rate";

const QUOTAS: Collection = Collection {
    path: "kafka-quotas/v1/client-quotas",
    kind: "ClientQuota",
    scripted_as: "ClientQuota",
    prefix: "cq-",
    crn: "client-quota={id}",
    filters: &[("environment", ENVIRONMENT, true), ("spec.cluster", "/spec/cluster/id", true)],
    required: &[NAME, "/spec/cluster/id", ENVIRONMENT, "/spec/principals/0/id", INGRESS, EGRESS],
    update: Update::Patch(&[NAME, "/spec/description", "/spec/principals", INGRESS, EGRESS]),
    goes_with: &[ENVIRONMENT, "/spec/cluster/id"],
    ..PLAIN
};
