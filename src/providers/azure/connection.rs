//! The connection type `azure`: one subscription.

use std::sync::Arc;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arm::Arm;
use super::examination;
use crate::entra::{Cloud, Given, Method, SignIn, variable};
use crate::http::{Http, RenewingBearer, check_endpoint};
use crate::resource::{Clients, ConnectionType, Examination, FieldError, ProviderError, Setup};
use crate::secret::Text;
use crate::yaml::FilePath;

const SANDBOX_SUBSCRIPTION: &str = "00000000-0000-0000-0000-000000000000";

pub struct AzureConnection;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The id of the subscription. The default is the variable `ARM_SUBSCRIPTION_ID`, or else `AZURE_SUBSCRIPTION_ID`.
    subscription_id: Option<String>,
    /// The id of the Entra tenant. The default is the variable `ARM_TENANT_ID`, or else `AZURE_TENANT_ID`.
    tenant_id: Option<Text>,
    /// The id of the application that signs in. The default is the variable `ARM_CLIENT_ID`, or else `AZURE_CLIENT_ID`.
    client_id: Option<Text>,
    /// The application's secret. The default is the variable `ARM_CLIENT_SECRET`, or else `AZURE_CLIENT_SECRET`.
    client_secret: Option<Text>,
    /// The application's certificate, in PKCS #12 or in PEM with its key. The default is the variable
    /// `ARM_CLIENT_CERTIFICATE_PATH`, or else `AZURE_CLIENT_CERTIFICATE_PATH`.
    client_certificate_file: Option<FilePath>,
    /// The password of that certificate. The default is the variable `ARM_CLIENT_CERTIFICATE_PASSWORD`, or else
    /// `AZURE_CLIENT_CERTIFICATE_PASSWORD`.
    client_certificate_password: Option<Text>,
    /// A file that holds a federated token. The default is the variable `ARM_OIDC_TOKEN_FILE_PATH`, or else
    /// `AZURE_FEDERATED_TOKEN_FILE`.
    federated_token_file: Option<FilePath>,
    /// How to sign in. By default it follows from the credentials that are available, and one in the spec wins over one
    /// in the environment.
    sign_in: Option<Method>,
    /// The Azure cloud. The default is the variable `ARM_ENVIRONMENT`, or else `public`.
    cloud: Option<Cloud>,
    /// The address of Resource Manager, in place of the cloud's.
    endpoint: Option<String>,
    /// The address of Microsoft Entra, in place of `AZURE_AUTHORITY_HOST` or the cloud's.
    login_endpoint: Option<String>,
}

impl Spec {
    fn given(&self) -> Given<'_> {
        Given {
            method: self.sign_in,
            tenant: self.tenant_id.as_ref(),
            client: self.client_id.as_ref(),
            secret: self.client_secret.as_ref(),
            certificate_file: self.client_certificate_file.as_ref().map(|file| &*file.0),
            certificate_password: self.client_certificate_password.as_ref(),
            assertion_file: self.federated_token_file.as_ref().map(|file| &*file.0),
        }
    }
}

#[async_trait]
impl ConnectionType for AzureConnection {
    type Spec = Spec;

    const NAME: &'static str = "azure";

    fn check(&self, spec: &Spec) -> Vec<FieldError> {
        let endpoints = [("endpoint", &spec.endpoint), ("login_endpoint", &spec.login_endpoint)];
        let errors = endpoints.into_iter().filter_map(|(field, url)| check_endpoint(field, url.as_ref()?));
        errors.chain(spec.subscription_id.as_ref().and_then(|id| FieldError::if_blank("subscription_id", id))).collect()
    }

    fn cautions(&self, spec: &Spec) -> Vec<FieldError> {
        let message = "the environment has a client id and no credential for it, so this signs in as whoever ran \
                       `az login`; set ARM_USE_CLI=true if that is meant, or else ARM_CLIENT_SECRET";
        spec.given().ignores_client_id().then(|| FieldError::new("type", message)).into_iter().collect()
    }

    fn scope(&self, spec: &Spec) -> Option<String> {
        let id = spec.subscription_id.clone().or_else(|| variable(&["ARM_SUBSCRIPTION_ID", "AZURE_SUBSCRIPTION_ID"]));
        id.map(|id| id.trim().to_ascii_lowercase())
    }

    async fn connect(&self, spec: &Spec, setup: &Setup) -> Result<Clients, ProviderError> {
        let stand_in = || setup.context.sandbox.as_ref().map(|_| SANDBOX_SUBSCRIPTION.to_owned());
        let subscription = self.scope(spec).or_else(stand_in).ok_or_else(|| {
            ProviderError::refused("give `subscription_id` in the connection, or set ARM_SUBSCRIPTION_ID")
        })?;
        let cloud = spec.cloud.map_or_else(Cloud::from_environment, Ok)?;
        let (login, manager) = (spec.login_endpoint.clone().unwrap_or_else(|| cloud.login()), cloud.resource_manager());
        let bearer = RenewingBearer::new(SignIn::new(&spec.given(), setup, &login, manager)?, setup.context.clock);
        let http = Http::new(setup, spec.endpoint.as_deref().unwrap_or(manager), bearer)?;
        let arm = Arc::new(Arm::new(http, subscription.clone()));
        // It signs in while other connections still open. The first request shares the outcome.
        let early = Arc::clone(&arm);
        tokio::spawn(async move { early.claims().await });
        Ok(Clients::in_scope(subscription).with(arm))
    }

    async fn examine(&self, spec: &Spec, setup: &Setup, found: &mut Examination) -> Result<(), ProviderError> {
        let clients = found.opened(self.connect(spec, setup).await?);
        examination::examine(clients.client()?, found).await
    }
}
