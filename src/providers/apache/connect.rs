//! The connection type `kafka-connect`: self-managed workers, and how to sign in to them.

use std::sync::Arc;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::oauth::{CLIENT_CREDENTIALS, Field, Grant, Tokens};
use super::workers::Workers;
use super::{simulated_http, simulated_id};
use crate::http::{
    FixedHeaders, Http, Link, RenewingBearer, canonical_endpoint, check_endpoint, check_link, parse_endpoint,
};
use crate::providers::confluent::Connect;
use crate::providers::kafka::connect_api::ConnectApi;
use crate::providers::kafka::examination;
use crate::resource::{Clients, ConnectionType, Examination, FieldError, NOBODY, ProviderError, Setup};
use crate::secret::Text;
use crate::tls::{Identity, Tls};
use crate::yaml::FilePath;

pub struct ConnectConnection;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The URL of any worker, or of a load balancer in front of the workers.
    endpoint: String,
    /// The user name for basic authentication. Give at most one of `username`, `token`, `token_file` and `oauth`.
    username: Option<Text>,
    /// The password of `username`, which needs one.
    password: Option<Text>,
    /// A bearer token that is sent with every request, and is never renewed.
    token: Option<Text>,
    /// A file that holds a bearer token. It is read again during a long run.
    token_file: Option<FilePath>,
    /// An OAuth client whose id and secret are exchanged for bearer tokens. The tokens are renewed during a run.
    oauth: Option<Oauth>,
    /// A client certificate, for workers that ask for one. It needs an https endpoint, and can be combined with any way
    /// of signing in.
    tls: Option<ClientCertificate>,
    /// The name under which the state knows this Connect cluster. The default is the endpoint. When the workers move,
    /// give the old endpoint here so that the state still matches.
    scope: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Oauth {
    /// The URL that issues the tokens, by the `client_credentials` grant.
    token_endpoint: String,
    /// The OAuth client's id.
    client_id: Text,
    /// The OAuth client's secret.
    client_secret: Text,
    /// The OAuth scope to ask `token_endpoint` for, if it needs one.
    scope: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct ClientCertificate {
    /// A PEM file with the client's certificate and its chain.
    cert_file: FilePath,
    /// A PEM file with the client's key. Leave it out if `cert_file` holds the key too.
    key_file: Option<FilePath>,
}

impl Spec {
    fn http(&self, setup: &Setup) -> Result<Http, ProviderError> {
        let tls = || {
            let read =
                |it: &ClientCertificate| Identity::read(&it.cert_file.0, it.key_file.as_ref().map(|file| &*file.0));
            Ok(Tls { identity: self.tls.as_ref().map(read).transpose()?, ..Tls::of(&setup.settings)? })
        };
        if let Some(tokens) = self.tokens(setup)? {
            return Http::with_tls(setup, &self.endpoint, RenewingBearer::new(tokens, setup.context.clock), tls);
        }
        let headers = match (&self.token, self.username.as_ref().zip(self.password.as_ref())) {
            (Some(token), _) => FixedHeaders::authorization("Bearer", token.reveal()?)?,
            (None, Some((username, password))) => FixedHeaders::basic(username, password)?,
            (None, None) => FixedHeaders::default(),
        };
        Http::with_tls(setup, &self.endpoint, headers, tls)
    }

    /// The source of bearer tokens, if they are renewed during a run.
    fn tokens(&self, setup: &Setup) -> Result<Option<Tokens>, ProviderError> {
        let Some(Oauth { token_endpoint, client_id, client_secret, scope }) = &self.oauth else {
            return Ok(self.token_file.as_ref().map(|file| Tokens::Given(Field::File(file.0.clone()))));
        };
        let endpoint = Link::new(setup, token_endpoint, FixedHeaders::basic(client_id, client_secret)?)?;
        Ok(Some(Tokens::Granted(Box::new(Grant::new(endpoint, CLIENT_CREDENTIALS).with("scope", scope.clone())))))
    }
}

#[async_trait]
impl ConnectionType for ConnectConnection {
    type Spec = Spec;

    const NAME: &'static str = "kafka-connect";
    const SCOPE_IS_URL: bool = true;

    fn check(&self, spec: &Spec) -> Vec<FieldError> {
        let halved = spec.username.is_some() != spec.password.is_some();
        let given = if spec.username.is_some() { "username" } else { "password" };
        let ways = [
            ("username", spec.username.is_some()),
            ("token", spec.token.is_some()),
            ("token_file", spec.token_file.is_some()),
            ("oauth", spec.oauth.is_some()),
        ];
        let second_way = ways.into_iter().filter(|(_, given)| *given).nth(1);
        let is_plain = parse_endpoint(&spec.endpoint).is_ok_and(|url| url.scheme() == "http");
        let errors = [
            second_way.map(|(field, _)| {
                FieldError::new(field, "give only one of `username`, `token`, `token_file` and `oauth`")
            }),
            spec.oauth.as_ref().and_then(|oauth| check_link("oauth.token_endpoint", &oauth.token_endpoint)),
            (spec.tls.is_some() && is_plain)
                .then(|| FieldError::new("tls", "a client certificate needs an https endpoint")),
            check_endpoint("endpoint", &spec.endpoint),
            halved.then(|| FieldError::new(given, "basic authentication needs both `username` and `password`")),
            spec.scope.as_ref().and_then(|scope| FieldError::if_blank("scope", scope)),
        ];
        errors.into_iter().flatten().collect()
    }

    fn scope(&self, spec: &Spec) -> Option<String> {
        let place = spec.scope.as_ref().unwrap_or(&spec.endpoint);
        Some(canonical_endpoint(place).unwrap_or_else(|| place.clone()))
    }

    async fn connect(&self, spec: &Spec, setup: &Setup) -> Result<Clients, ProviderError> {
        let api: Arc<dyn ConnectApi> = if setup.context.sandbox.is_some() {
            let http = simulated_http(setup)?;
            Arc::new(Connect::simulating_workers(http, simulated_id(&self.scope(spec).unwrap_or_default())))
        } else {
            Arc::new(Workers::new(spec.http(setup)?, setup))
        };
        Ok(Clients::default().with(api))
    }

    async fn examine(&self, spec: &Spec, setup: &Setup, found: &mut Examination) -> Result<(), ProviderError> {
        match spec {
            Spec { username: Some(name), .. } => found.signs_in_as("the user", name),
            Spec { oauth: Some(oauth), .. } => found.signs_in_as("the OAuth client", &oauth.client_id),
            Spec { token: Some(_), .. } | Spec { token_file: Some(_), .. } => {
                found.identity = Some("the holder of its token".into())
            }
            Spec { tls: Some(tls), .. } => {
                found.identity = Some(format!("the subject of the certificate {}", tls.cert_file.0.display()));
            }
            _ => found.identity = Some(NOBODY.into()),
        }
        let clients = found.opened(self.connect(spec, setup).await?);
        examination::read_connectors(&clients, found).await
    }
}
