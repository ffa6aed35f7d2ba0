//! Flink's pools and regions, ksqlDB clusters, provider integrations and encryption keys.

use serde_json::{Value, json};

use super::forbidden;
use super::networking::NETWORK;
use super::shapes::{Showing, endpoint};
use super::store::{named, user_of};
use super::table::{
    CLOUDS, Collection, ENVIRONMENT, FOR_EVER, NAME, Outcome, PLAIN, Update, Variant, Variants, require, set,
    set_default, text,
};
use crate::sandbox::exchange::Request;
use crate::units::seconds;

pub const ROWS: &[&Collection] = &[&COMPUTE_POOLS, &KSQL_CLUSTERS, &INTEGRATIONS, &ENCRYPTION_KEYS];

const PROVISIONED: Collection = Collection {
    environment: Some(ENVIRONMENT),
    states: &[("PROVISIONING", seconds(10)), ("PROVISIONED", FOR_EVER)],
    has_phase: true,
    missing: forbidden,
    ..PLAIN
};

fn require_name(body: &Value, punctuation: &str) -> Outcome {
    let name = text(body, NAME);
    let valid = name.chars().all(|it| it.is_ascii_alphanumeric() || punctuation.contains(it));
    require(valid && !name.starts_with(['_', '.']), 400, "display_name holds a character that is not allowed")
}

/// The API description lists some sizes, and allows others.
fn require_size(body: &Value, field: &str) -> Outcome {
    require(
        body["spec"][field].as_u64().is_some_and(|size| size > 0),
        400,
        &format!("{field} is required, as a number"),
    )
}

const COMPUTE_POOLS: Collection = Collection {
    path: "fcpm/v2/compute-pools",
    kind: "ComputePool",
    scripted_as: "FlinkComputePool",
    prefix: "lfcp-",
    crn: "environment={/spec/environment/id}/flink-region={cloud}.{region}/compute-pool={id}",
    filters: &[("spec.region", "/spec/region", false), ("spec.network", NETWORK, false)],
    required: &[NAME, "/spec/cloud", "/spec/region"],
    choices: &[("/spec/cloud", CLOUDS)],
    longest: &[(NAME, 64)],
    update: Update::Patch(&[NAME, "/spec/max_cfu", "/spec/default_pool"]),
    uses: &[NETWORK],
    lingers: true,
    admit: |_, _, body| {
        set_default(body, "/spec/default_pool", false);
        require_name(body, "_.-").and(require_size(body, "max_cfu"))
    },
    show: |_, object| object["status"]["current_cfu"] = 0.into(),
    ..PROVISIONED
};

/// Any region that is asked for has Flink.
pub fn flink_regions(request: &Request) -> Vec<Value> {
    let cloud = request.parameter("cloud").unwrap_or("AZURE".into()).to_lowercase();
    let region = request.parameter("region_name").unwrap_or("westeurope".into());
    vec![json!({
        "api_version": "fcpm/v2",
        "kind": "Region",
        "id": format!("{cloud}.{region}"),
        "metadata": { "self": "" },
        "display_name": region,
        "cloud": cloud.to_uppercase(),
        "region_name": region,
        "http_endpoint": endpoint(request, &format!("flink.{region}.{cloud}.confluent.cloud")),
        "private_http_endpoint": endpoint(request, &format!("flink.{region}.{cloud}.private.confluent.cloud")),
    })]
}

const KAFKA_CLUSTER: &str = "/spec/kafka_cluster/id";

const KSQL_CLUSTERS: Collection = Collection {
    path: "ksqldbcm/v2/clusters",
    kind: "Cluster",
    scripted_as: "KsqlCluster",
    prefix: "lksqlc-",
    crn: "environment={/spec/environment/id}/cloud-cluster={/spec/kafka_cluster/id}/ksql={/spec/display_name}",
    required: &[NAME, KAFKA_CLUSTER, "/spec/credential_identity/id"],
    longest: &[(NAME, 32)],
    uses: &[KAFKA_CLUSTER],
    outputs: &[("/status/topic_prefix", "pksqlc-{number}")],
    admit: |cloud, _, body| {
        set_default(body, "/spec/use_detailed_processing_log", true);
        let near = named(cloud, body, KAFKA_CLUSTER).is_none_or(|it| it.text(ENVIRONMENT) == text(body, ENVIRONMENT));
        require(near, 422, "The Kafka cluster is in another environment")?;
        require_name(body, "_-").and(require_size(body, "csu"))
    },
    show: |it, object| {
        object["status"]["http_endpoint"] = it.endpoint("pksqlc-{number}.{region}.{cloud}.confluent.cloud").into();
        object["status"]["is_paused"] = false.into();
        object["status"]["storage"] = 125.into();
    },
    ..PROVISIONED
};

const INTEGRATIONS: Collection = Collection {
    path: "pim/v1/integrations",
    kind: "Integration",
    scripted_as: "ProviderIntegration",
    prefix: "cspi-",
    environment: Some("/environment/id"),
    filters: &[("provider", "/provider", false)],
    // The vendor's own client writes it in lower case.
    choices: &[("/provider", &["AWS", "aws"])],
    longest: &[("/display_name", 60)],
    unique: Some((&["/environment/id", "/config/customer_iam_role_arn"], "The role is in use by another integration")),
    variants: Some(Variants {
        by: "/config/kind",
        qualifier: "",
        outputs_in: "/config",
        all: &[Variant(
            "AwsIntegrationConfig",
            &["customer_iam_role_arn"],
            &[
                ("iam_role_arn", "arn:aws:iam::000000000000:role/{id}"),
                ("external_id", "00000000-0000-4000-8000-000000{number}"),
            ],
        )],
    }),
    admit: |_, _, body| {
        set(body, "/provider", "AWS");
        set(body, "/usages", json!([]));
        Ok(())
    },
    ..PLAIN
};

const ENCRYPTION_KEYS: Collection = Collection {
    path: "byok/v1/keys",
    kind: "Key",
    scripted_as: "EncryptionKey",
    prefix: "cck-",
    crn: "key={id}",
    filters: &[("display_name", "/display_name", false), ("provider", "/provider", false)],
    variants: Some(Variants {
        by: "/key/kind",
        qualifier: "",
        outputs_in: "/key",
        all: &[
            Variant("AwsKey", &["key_arn"], &[]),
            Variant(
                "AzureKey",
                &["key_id", "key_vault_id", "tenant_id"],
                &[("application_id", "00000000-0000-4000-8000-000000{number}")],
            ),
            Variant("GcpKey", &["key_id"], &[("security_group", "{id}@confluent.io")]),
        ],
    }),
    update: Update::Patch(&["/display_name"]),
    admit: |_, _, body| {
        let provider = match text(body, "/key/kind") {
            "AwsKey" => "AWS",
            "AzureKey" => "Azure",
            _ => "GCP",
        };
        set(body, "/provider", provider);
        Ok(())
    },
    show: show_key,
    ..PLAIN
};

/// A key is validated only once a cluster uses it.
fn show_key(it: &Showing, object: &mut Value) {
    let in_use = user_of(it.cloud, &it.stored.id).is_some();
    let since = jiff::Timestamp::from_microsecond(it.stored.timeline.began).unwrap_or_default().to_string();
    object["state"] = if in_use { "IN_USE" } else { "AVAILABLE" }.into();
    object["validation"] = json!({ "phase": if in_use { "VALID" } else { "INITIALIZING" }, "since": since });
    if object["provider"] == "AWS" {
        object["key"]["roles"] = json!([it.fill("arn:aws:iam::000000000000:role/{id}")]);
    }
}
