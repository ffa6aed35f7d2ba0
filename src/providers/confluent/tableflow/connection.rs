//! The connection type `confluent-tableflow`.

use std::sync::Arc;

use async_trait::async_trait;
use reqwest::Method;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::http::{Http, check_endpoint};
use crate::providers::confluent::credential::{Credential, DEFAULT_ENDPOINT};
use crate::providers::confluent::rest::Rest;
use crate::resource::{Clients, ConnectionType, Examination, FieldError, ProviderError, Setup};
use crate::secret::Text;

pub const CONNECTIONS: &[&str] = &[TableflowConnection::NAME];

pub struct TableflowConnection;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The id of the environment, such as `env-abc123`.
    environment: String,
    /// The id of the Kafka cluster, such as `lkc-abc123`.
    cluster_id: String,
    /// A Tableflow API key. The default is the variable `TABLEFLOW_API_KEY`.
    api_key: Option<Text>,
    /// The key's secret. The default is the variable `TABLEFLOW_API_SECRET`.
    api_secret: Option<Text>,
    /// The URL of Confluent Cloud's API. The default is `https://api.confluent.cloud`.
    endpoint: Option<String>,
}

impl Spec {
    fn credential(&self) -> Credential<'_> {
        Credential { api_key: self.api_key.as_ref(), api_secret: self.api_secret.as_ref(), oauth: None }
    }
}

#[async_trait]
impl ConnectionType for TableflowConnection {
    type Spec = Spec;

    const NAME: &'static str = "confluent-tableflow";

    fn check(&self, spec: &Spec) -> Vec<FieldError> {
        let errors = [
            spec.endpoint.as_deref().and_then(|endpoint| check_endpoint("endpoint", endpoint)),
            FieldError::if_blank("environment", &spec.environment),
            FieldError::if_blank("cluster_id", &spec.cluster_id),
        ];
        errors.into_iter().flatten().collect()
    }

    fn scope(&self, spec: &Spec) -> Option<String> {
        Some(spec.cluster_id.clone())
    }

    async fn connect(&self, spec: &Spec, setup: &Setup) -> Result<Clients, ProviderError> {
        Ok(Clients::default().with(Arc::new(Tableflow {
            http: spec.credential().for_data_plane(
                setup,
                spec.endpoint.as_deref().unwrap_or(DEFAULT_ENDPOINT),
                "TABLEFLOW",
            )?,
            environment: spec.environment.clone(),
            cluster: spec.cluster_id.clone(),
        })))
    }

    async fn examine(&self, spec: &Spec, setup: &Setup, found: &mut Examination) -> Result<(), ProviderError> {
        spec.credential().introduce(setup, "TABLEFLOW", found);
        let clients = found.opened(self.connect(spec, setup).await?);
        let tableflow = clients.client::<Tableflow>()?;
        found.read("Tableflow's topics", tableflow.topics().probe().await);
        if found.serves("CatalogIntegration") {
            found.read("catalog integrations", tableflow.catalogs().probe().await);
        }
        Ok(())
    }
}

pub struct Tableflow {
    http: Http,
    environment: String,
    cluster: String,
}

impl Tableflow {
    fn collection(&self, name: &str, key: &'static str) -> Rest<'_> {
        let all = Rest::new(&self.http, &["tableflow", "v1", name], key);
        all.with("environment", &self.environment).with("spec.kafka_cluster", &self.cluster)
    }

    pub fn topics(&self) -> Rest<'_> {
        self.collection("tableflow-topics", "/spec/display_name")
    }

    pub fn catalogs(&self) -> Rest<'_> {
        self.collection("catalog-integrations", "/id")
    }

    /// The body of a write, which names its place.
    pub fn body(&self, mut spec: Value) -> Value {
        spec["environment"] = json!({ "id": self.environment });
        spec["kafka_cluster"] = json!({ "id": self.cluster });
        json!({ "spec": spec })
    }

    pub async fn patch(&self, collection: Rest<'_>, name: &str, spec: Value) -> Result<(), ProviderError> {
        collection.write(collection.request(Method::PATCH, Some(name)).json(&self.body(spec))).await.map(drop)
    }
}
