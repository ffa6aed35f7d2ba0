//! Signing in to Microsoft Entra, for Resource Manager and for a state in Blob Storage alike.

mod certificate;
mod choice;
mod cli;
mod cloud;

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use reqwest::Method as Verb;
use serde::Deserialize;

use self::certificate::Certificate;
pub use self::choice::{Given, Method};
pub use self::cloud::Cloud;
use crate::http::{Http, Link, Token, TokenSource};
use crate::resource::ProviderError;
use crate::secret::Text;

/// Outside Azure, a request to the metadata address may never be answered.
const FALLBACK_TIMEOUT: Duration = Duration::from_secs(5);

pub struct SignIn {
    /// Whom the token is for.
    resource: &'static str,
    way: Way,
}

enum Way {
    Grant { login: Http, tenant: String, client: String, proof: Proof },
    Cli { tenant: Option<String>, timeout: Duration },
    ManagedIdentity { service: Link, client: Option<String>, key: Option<Text> },
    OrMachine { first: Result<Box<SignIn>, ProviderError>, machine: Box<SignIn> },
}

/// What an application shows to Microsoft Entra.
enum Proof {
    Secret(Text),
    Certificate(Certificate),
    Assertion(Text),
    /// It rotates, so it is read for each grant.
    AssertionFile(PathBuf),
    Github(Box<Link>),
}

/// The first of these that is set.
pub fn variable(names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty()))
}

#[async_trait]
impl TokenSource for SignIn {
    async fn fetch(&self) -> Result<Token, ProviderError> {
        let scope = format!("{}/.default", self.resource);
        match &self.way {
            Way::Grant { login, tenant, client, proof } => {
                let request = login.request(Verb::POST, &[tenant, "oauth2", "v2.0", "token"]);
                let value = proof.value(client, request.url()?).await?;
                let mut form = vec![("grant_type", "client_credentials"), ("client_id", client), ("scope", &scope)];
                if let Proof::Secret(_) = proof {
                    form.push(("client_secret", value.reveal()?));
                } else {
                    form.push(("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"));
                    form.push(("client_assertion", value.reveal()?));
                }
                Token::from_oauth(&request.form(&form).reading().send().await?)
            }
            Way::Cli { tenant, timeout } => cli::ask(&scope, tenant.as_deref(), *timeout).await,
            Way::ManagedIdentity { service, client, key } => {
                let request = service.get().query("resource", self.resource);
                let request = client.iter().fold(request, |request, client| request.query("client_id", client));
                let request = match key {
                    Some(key) => request.query("api-version", "2019-08-01").header("x-identity-header", key.reveal()?),
                    None => request.query("api-version", "2018-02-01").header("metadata", "true"),
                };
                Token::from_oauth(&request.send().await?)
            }
            Way::OrMachine { first, machine } => {
                let error = match first {
                    Ok(first) => match first.fetch().await {
                        Ok(token) => return Ok(token),
                        Err(error) => error,
                    },
                    Err(error) => error.clone(),
                };
                let token = tokio::time::timeout(FALLBACK_TIMEOUT, machine.fetch()).await;
                token.ok().and_then(Result::ok).ok_or_else(|| error.advising("no managed identity gave a token either"))
            }
        }
    }
}

impl Proof {
    async fn value(&self, client: &str, token_url: &str) -> Result<Text, ProviderError> {
        #[derive(Deserialize)]
        struct Issued {
            value: String,
        }

        match self {
            Self::Secret(value) | Self::Assertion(value) => Ok(value.clone()),
            Self::Certificate(certificate) => certificate.assertion(client, token_url).map(Text::secret),
            Self::AssertionFile(path) => Token::read(path).map(Text::secret),
            Self::Github(service) => {
                let reply = service.get().query("audience", "api://AzureADTokenExchange").send().await?;
                Ok(Text::secret(reply.json::<Issued>()?.value))
            }
        }
    }
}
