//! The connection type `confluent-flink`.

use std::sync::Arc;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use url::Position;

use crate::http::{Http, check_endpoint, parse_endpoint};
use crate::providers::confluent::credential::Credential;
use crate::providers::confluent::oauth::Oauth;
use crate::providers::confluent::rest::Rest;
use crate::resource::{Clients, ConnectionType, Examination, FieldError, ProviderError, Setup};
use crate::secret::Text;

pub const CONNECTIONS: &[&str] = &[FlinkGateway::NAME];

pub struct FlinkGateway;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The region's public or private Flink endpoint, such as `https://flink.eu-west-1.aws.confluent.cloud`.
    endpoint: String,
    /// The organisation's id, or any CRN in it, such as `$(ConfluentEnvironment/NAME.crn)`.
    organization: String,
    /// The id of the environment, such as `env-abc123`.
    environment: String,
    /// A Flink API key of this region. The default is the variable `FLINK_API_KEY`.
    api_key: Option<Text>,
    /// The key's secret. The default is the variable `FLINK_API_SECRET`.
    api_secret: Option<Text>,
    /// Signs in with OAuth tokens in place of an API key.
    oauth: Option<Oauth>,
}

impl Spec {
    fn credential(&self) -> Credential<'_> {
        Credential { api_key: self.api_key.as_ref(), api_secret: self.api_secret.as_ref(), oauth: self.oauth.as_ref() }
    }
}

#[async_trait]
impl ConnectionType for FlinkGateway {
    type Spec = Spec;

    const NAME: &'static str = "confluent-flink";

    fn check(&self, spec: &Spec) -> Vec<FieldError> {
        let errors = [
            check_endpoint("endpoint", &spec.endpoint),
            FieldError::if_blank("organization", organization_id(&spec.organization)),
            FieldError::if_blank("environment", &spec.environment),
        ];
        errors.into_iter().flatten().chain(spec.credential().check()).collect()
    }

    fn scope(&self, spec: &Spec) -> Option<String> {
        // An endpoint that waits for an output is no URL yet, and still has to differ from any other.
        Some(format!("{}/{}", spec.environment, region(&spec.endpoint).unwrap_or_else(|| spec.endpoint.clone())))
    }

    async fn connect(&self, spec: &Spec, setup: &Setup) -> Result<Clients, ProviderError> {
        Ok(Clients::default().with(Arc::new(Gateway {
            http: spec.credential().for_data_plane(setup, &spec.endpoint, "FLINK")?,
            organization: organization_id(&spec.organization).to_owned(),
            environment: spec.environment.clone(),
        })))
    }

    async fn examine(&self, spec: &Spec, setup: &Setup, found: &mut Examination) -> Result<(), ProviderError> {
        spec.credential().introduce(setup, "FLINK", found);
        let clients = found.opened(self.connect(spec, setup).await?);
        let gateway = clients.client::<Gateway>()?;
        found.read("statements", gateway.statements().probe().await);
        if found.serves("FlinkConnection") {
            found.read("Flink's connections", gateway.connections().probe().await);
        }
        Ok(())
    }
}

pub fn organization_id(given: &str) -> &str {
    given.split_once("/organization=").map_or(given, |(_, rest)| rest.split('/').next().unwrap_or_default())
}

/// Such as `aws.eu-west-1`, for a region's public endpoint and its private ones alike. Any other server is its own place.
pub fn region(endpoint: &str) -> Option<String> {
    let url = parse_endpoint(endpoint).ok()?;
    let labels: Vec<_> = url.host_str()?.split('.').collect();
    let named = labels.windows(2).find(|pair| matches!(pair[1], "aws" | "azure" | "gcp"));
    Some(match named.filter(|_| labels.ends_with(&["confluent", "cloud"])) {
        Some(pair) => format!("{}.{}", pair[1], pair[0]),
        None => url[Position::BeforeHost..].trim_end_matches('/').to_owned(),
    })
}

pub struct Gateway {
    http: Http,
    organization: String,
    environment: String,
}

impl Gateway {
    fn collection(&self, name: &str) -> Rest<'_> {
        let path = ["sql", "v1", "organizations", &self.organization, "environments", &self.environment, name];
        Rest::new(&self.http, &path, "/name")
    }

    pub fn statements(&self) -> Rest<'_> {
        self.collection("statements")
    }

    pub fn connections(&self) -> Rest<'_> {
        self.collection("connections")
    }
}
