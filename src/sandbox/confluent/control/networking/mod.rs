//! What networks and gateways have in common.

mod gateways;
mod networks;

use serde_json::Value;

pub use self::gateways::ACCESS_POINTS;
pub use self::networks::zones_in;
use super::shapes::SETTLED;
use super::store::named;
use super::table::{Collection, ENVIRONMENT, FOR_EVER, NAME, Outcome, PLAIN, Update, require, text};
use crate::sandbox::cloud::Cloud;
use crate::units::seconds;

pub const ROWS: &[&Collection] = &[
    &networks::NETWORKS,
    &networks::PEERINGS,
    &networks::TRANSIT_GATEWAY_ATTACHMENTS,
    &networks::PRIVATE_LINK_ACCESSES,
    &networks::LINK_SERVICES,
    &networks::LINK_ENDPOINTS,
    &networks::ATTACHMENTS,
    &networks::CONNECTIONS,
    &gateways::GATEWAYS,
    &gateways::ACCESS_POINTS,
    &gateways::DNS_FORWARDERS,
    &gateways::DNS_RECORDS,
];

pub const NETWORK: &str = "/spec/network/id";
pub const GATEWAY: &str = "/spec/gateway/id";
const CLOUD_KIND: &str = "/spec/cloud/kind";
const CONFIG_KIND: &str = "/spec/config/kind";
/// As the recorded replies of the older routes have it.
const QUALIFIER: &str = "networking.v1.";

const BY_NAME: (&str, &str, bool) = ("spec.display_name", NAME, false);

const ACCOUNT: &str = "000000000000";
const SUBSCRIPTION: &str = "00000000-0000-4000-8000-000000000000";
const PROJECT: &str = "confluent-sandbox";
const AWS_SERVICE: &str = "com.amazonaws.vpce.{region}.vpce-svc-{number}";
const AZURE_ALIAS: &str = "pls-{number}.{region}.azure.privatelinkservice";
const AZURE_SERVICE: &str = "/subscriptions/00000000-0000-4000-8000-000000000000/resourceGroups/confluent/providers/Microsoft.Network/privateLinkServices/pls-{number}";
const GCP_SERVICE: &str = "projects/confluent-sandbox/regions/{region}/serviceAttachments/psc-{number}";

const NETWORKING: Collection = Collection {
    environment: Some(ENVIRONMENT),
    update: Update::Patch(&[NAME]),
    states: &[("PROVISIONING", seconds(10)), ("READY", FOR_EVER)],
    has_phase: true,
    lingers: true,
    ..PLAIN
};

const SETTLING: Collection = Collection { states: &[("PROVISIONING", seconds(10)), (SETTLED, FOR_EVER)], ..NETWORKING };

/// It must be in the environment and the cloud of what it connects to.
fn admit_under(cloud: &Cloud, body: &Value, pointer: &str) -> Outcome {
    let Some(parent) = named(cloud, body, pointer) else { return Ok(()) };
    let near = parent.text(ENVIRONMENT) == text(body, ENVIRONMENT);
    require(near, 422, &format!("{} is in another environment", parent.id))?;
    let cloud_of = |body: &Value| {
        let words = ["/spec/cloud", CLOUD_KIND, CONFIG_KIND].map(|pointer| text(body, pointer).to_lowercase());
        ["aws", "azure", "gcp"].into_iter().find(|cloud| words.iter().any(|word| word.starts_with(cloud)))
    };
    let fits = cloud_of(body).is_none_or(|own| Some(own) == cloud_of(&parent.body));
    require(fits, 422, &format!("{} is in another cloud", parent.id))
}
