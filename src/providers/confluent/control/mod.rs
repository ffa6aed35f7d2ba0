//! The connection type `confluent-cloud`, and the kinds of Confluent Cloud's control plane.

mod addresses;
mod adopt;
mod api_key;
mod client;
mod client_quota;
mod cluster;
mod collection;
mod compute_pool;
mod encryption_key;
mod environment;
mod examination;
mod identity;
mod key_probe;
mod ksql_cluster;
mod networking;
mod object;
mod provider_integration;
mod role_binding;
mod rows;
mod service_account;
mod table;
mod terraform;
mod uploads;

use std::sync::Arc;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use self::client::ControlPlane;
use self::table::{Either, Table, TableKind};
use super::credential::{Credential, DEFAULT_ENDPOINT};
use super::oauth::Oauth;
use crate::http::check_endpoint;
use crate::resource::{Adoptable, Clients, ConnectionType, Examination, FieldError, ProviderError, Registry, Setup};
use crate::secret::Text;

const CONNECTIONS: &[&str] = &[CloudConnection::NAME];

enum Entry {
    Table(&'static Table),
    /// One kind, without and with an `environment`.
    Either([&'static Table; 2]),
    /// A kind that implements `Kind` itself.
    Whole(fn(&mut Registry)),
}

static KINDS: &[Entry] = &[
    Entry::Table(&environment::TABLE),
    Entry::Whole(add::<cluster::KafkaCluster>),
    Entry::Table(&service_account::TABLE),
    Entry::Whole(add::<role_binding::RoleBinding>),
    Entry::Whole(add::<api_key::ApiKey>),
    Entry::Table(&client_quota::TABLE),
    Entry::Table(&identity::provider::TABLE),
    Entry::Table(&identity::pool::TABLE),
    Entry::Table(&identity::group_mapping::TABLE),
    Entry::Table(&identity::certificate_authority::TABLE),
    Entry::Table(&identity::certificate_pool::TABLE),
    Entry::Table(&identity::ip_group::TABLE),
    Entry::Table(&identity::ip_filter::TABLE),
    Entry::Table(&networking::network::TABLE),
    Entry::Table(&networking::peering::TABLE),
    Entry::Table(&networking::transit_gateway_attachment::TABLE),
    Entry::Table(&networking::private_link_access::TABLE),
    Entry::Table(&networking::private_link_attachment::TABLE),
    Entry::Table(&networking::private_link_connection::TABLE),
    Entry::Table(&networking::link_service::TABLE),
    Entry::Table(&networking::link_endpoint::TABLE),
    Entry::Table(&networking::gateway::TABLE),
    Entry::Table(&networking::access_point::TABLE),
    Entry::Table(&networking::dns_forwarder::TABLE),
    Entry::Table(&networking::dns_record::TABLE),
    Entry::Table(&compute_pool::TABLE),
    Entry::Table(&ksql_cluster::TABLE),
    Entry::Table(&provider_integration::TABLE),
    Entry::Table(&encryption_key::TABLE),
    Entry::Table(&uploads::flink_artifact::TABLE),
    Entry::Table(&uploads::connect_artifact::TABLE),
    Entry::Either([&uploads::plugin::OF_ORGANIZATION, &uploads::plugin::OF_ENVIRONMENT]),
    Entry::Table(&uploads::plugin_version::TABLE),
];

fn add<K: Adoptable + Default>(registry: &mut Registry) {
    registry.add_kind(K::default());
    registry.add_adoptable(K::default());
}

fn tables() -> impl Iterator<Item = &'static Table> {
    let of_entry = |entry: &'static Entry| match entry {
        Entry::Table(table) => std::slice::from_ref(table),
        Entry::Either(tables) => tables.as_slice(),
        Entry::Whole(_) => &[],
    };
    KINDS.iter().flat_map(of_entry).copied()
}

pub fn register(registry: &mut Registry) {
    registry.add_connection_type(CloudConnection);
    for entry in KINDS {
        match entry {
            Entry::Table(table) => TableKind::register(table, registry),
            Entry::Either(tables) => Either::register(*tables, registry),
            Entry::Whole(add) => add(registry),
        }
    }
    registry.grantings.push(&role_binding::RoleBinding);
}

struct CloudConnection;

#[derive(Deserialize, JsonSchema)]
struct Spec {
    /// A Cloud API key. The default is the variable `CONFLUENT_CLOUD_API_KEY`.
    api_key: Option<Text>,
    /// The key's secret. The default is the variable `CONFLUENT_CLOUD_API_SECRET`.
    api_secret: Option<Text>,
    /// Signs in with OAuth tokens in place of an API key.
    oauth: Option<Oauth>,
    /// The URL of Confluent Cloud's API. The default is `https://api.confluent.cloud`.
    endpoint: Option<String>,
}

impl Spec {
    fn credential(&self) -> Credential<'_> {
        Credential { api_key: self.api_key.as_ref(), api_secret: self.api_secret.as_ref(), oauth: self.oauth.as_ref() }
    }
}

#[async_trait]
impl ConnectionType for CloudConnection {
    type Spec = Spec;

    const NAME: &'static str = "confluent-cloud";

    fn check(&self, spec: &Spec) -> Vec<FieldError> {
        let endpoint = spec.endpoint.iter().filter_map(|endpoint| check_endpoint("endpoint", endpoint));
        endpoint.chain(spec.credential().check()).collect()
    }

    /// The credential alone decides the organisation.
    fn scope(&self, _: &Spec) -> Option<String> {
        None
    }

    async fn connect(&self, spec: &Spec, setup: &Setup) -> Result<Clients, ProviderError> {
        let endpoint = spec.endpoint.as_deref().unwrap_or(DEFAULT_ENDPOINT);
        let http = spec.credential().for_control_plane(setup, endpoint)?;
        let own_key = setup.optional_credential(spec.api_key.as_ref(), &["CONFLUENT_CLOUD_API_KEY"]);
        let identity = spec.oauth.as_ref().map(|oauth| oauth.identity(setup)).transpose()?;
        let cloud = ControlPlane::new(http, setup, endpoint, own_key, identity);
        let organization = cloud.organization().await?.rsplit('=').next().unwrap_or_default();
        Ok(Clients::in_scope(format!("{}/{organization}", Self::NAME)).with(Arc::new(cloud)))
    }

    async fn examine(&self, spec: &Spec, setup: &Setup, found: &mut Examination) -> Result<(), ProviderError> {
        spec.credential().introduce(setup, "CONFLUENT_CLOUD", found);
        let clients = found.opened(self.connect(spec, setup).await?);
        examination::examine(clients.client()?, found).await
    }
}
