//! The ways to get a token for Resource Manager.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use async_trait::async_trait;
use reqwest::Method as Verb;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use url::{Position, Url};

use super::connection::Spec;
use crate::http::{FixedHeaders, Http, Token, TokenSource};
use crate::resource::{Cause, ProviderError, SANDBOX_CREDENTIAL, Setup};
use crate::secret::Text;
use crate::units::{format_duration, minutes, seconds};

const TENANT: [&str; 2] = ["ARM_TENANT_ID", "AZURE_TENANT_ID"];
const CLIENT: [&str; 2] = ["ARM_CLIENT_ID", "AZURE_CLIENT_ID"];
const SECRET: [&str; 2] = ["ARM_CLIENT_SECRET", "AZURE_CLIENT_SECRET"];
const SECRET_FILE: [&str; 1] = ["ARM_CLIENT_SECRET_FILE_PATH"];
const ASSERTION: [&str; 1] = ["ARM_OIDC_TOKEN"];
const ASSERTION_FILE: [&str; 2] = ["ARM_OIDC_TOKEN_FILE_PATH", "AZURE_FEDERATED_TOKEN_FILE"];
const GITHUB_URL: [&str; 2] = ["ARM_OIDC_REQUEST_URL", "ACTIONS_ID_TOKEN_REQUEST_URL"];
const GITHUB_TOKEN: [&str; 2] = ["ARM_OIDC_REQUEST_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN"];
const INSTANCE_METADATA: &str = "http://169.254.169.254/metadata/identity/oauth2/token";

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    ClientSecret,
    FederatedToken,
    GithubActions,
    Cli,
    ManagedIdentity,
}

pub struct SignIn {
    /// Whom the token is for.
    resource: &'static str,
    way: Way,
}

enum Way {
    Grant { login: Http, tenant: String, client: String, proof: Proof },
    Cli { tenant: Option<String>, timeout: Duration },
    ManagedIdentity { service: Service, client: Option<String>, key: Option<Text> },
}

/// What an application shows to Microsoft Entra.
enum Proof {
    Secret(Text),
    Assertion(Text),
    /// It rotates, so it is read for each grant.
    AssertionFile(PathBuf),
    Github(Box<Service>),
}

/// One URL, from the environment, that hands out tokens.
struct Service {
    http: Http,
    url: String,
}

impl Service {
    fn new(setup: &Setup, what: &str, url: String, credential: FixedHeaders) -> Result<Self, ProviderError> {
        let parsed =
            Url::parse(&url).map_err(|error| ProviderError::refused(format!("{what} is not a URL: {error}")))?;
        Ok(Self { http: Http::new(setup, &parsed[..Position::BeforePath], credential)?, url })
    }
}

/// The first of these that is set.
pub fn variable(names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| std::env::var(name).ok().filter(|value| !value.trim().is_empty()))
}

fn switch(name: &str) -> Option<bool> {
    variable(&[name]).map(|value| value == "1" || value.eq_ignore_ascii_case("true"))
}

/// An id is no secret, even where it is kept among them.
fn identifier(given: Option<&Text>, variables: &[&str]) -> Result<Option<String>, ProviderError> {
    Ok(given.map(Text::reveal).transpose()?.map(String::from).or_else(|| variable(variables)))
}

fn required(field: &str, given: Option<&Text>, variables: &[&str]) -> Result<String, ProviderError> {
    identifier(given, variables)?.ok_or_else(|| missing(field, variables))
}

fn missing(field: &str, variables: &[&str]) -> ProviderError {
    ProviderError::refused(format!("give `{field}` in the connection, or set {}", variables.join(" or ")))
}

fn read_secret(path: &Path) -> Result<Text, ProviderError> {
    match crate::text_file::read(path) {
        Ok(content) if content.trim().is_empty() => Err(ProviderError::refused(format!("{} is empty", path.display()))),
        Ok(content) => Ok(Text::secret(content.trim())),
        Err(error) => Err(ProviderError::refused(format!("cannot read {}: {error}", path.display()))),
    }
}

/// What the spec gives comes before the environment. The metadata address is never tried on a guess.
fn choose(spec: &Spec, setup: &Setup) -> Method {
    let set = |names: &[&str]| variable(names).is_some();
    let has_client = spec.client_id.is_some() || set(&CLIENT);
    let choices = [
        (spec.client_secret.is_some(), Method::ClientSecret),
        (spec.federated_token_file.is_some(), Method::FederatedToken),
        (setup.optional_credential(None, &SECRET).is_some() || set(&SECRET_FILE), Method::ClientSecret),
        (set(&ASSERTION) || set(&ASSERTION_FILE), Method::FederatedToken),
        (switch("ARM_USE_MSI") == Some(true), Method::ManagedIdentity),
        (has_client && set(&GITHUB_URL), Method::GithubActions),
        // A spec that names an application must not run as whoever is signed in.
        (switch("ARM_USE_CLI").unwrap_or(spec.client_id.is_none()), Method::Cli),
    ];
    choices.into_iter().find_map(|(fits, method)| fits.then_some(method)).unwrap_or(Method::ClientSecret)
}

impl SignIn {
    pub fn new(spec: &Spec, setup: &Setup, login: &str, resource: &'static str) -> Result<Self, ProviderError> {
        let login = || Http::new(setup, login, FixedHeaders::default());
        if setup.context.sandbox.is_some() {
            let (tenant, client, proof) =
                ("sandbox".into(), "sandbox".into(), Proof::Secret(SANDBOX_CREDENTIAL.into()));
            return Ok(Self { resource, way: Way::Grant { login: login()?, tenant, client, proof } });
        }
        let grant = |proof| {
            let tenant = required("tenant_id", spec.tenant_id.as_ref(), &TENANT)?;
            let client = required("client_id", spec.client_id.as_ref(), &CLIENT)?;
            Ok::<_, ProviderError>(Way::Grant { login: login()?, tenant, client, proof })
        };
        let way = match spec.sign_in.unwrap_or_else(|| choose(spec, setup)) {
            Method::ClientSecret => grant(Proof::Secret(client_secret(spec, setup)?))?,
            Method::FederatedToken => grant(federated_token(spec)?)?,
            Method::GithubActions => grant(github(setup)?)?,
            Method::Cli => Way::Cli {
                tenant: identifier(spec.tenant_id.as_ref(), &TENANT)?,
                timeout: setup.settings.request_timeout(),
            },
            Method::ManagedIdentity => managed_identity(spec, setup)?,
        };
        Ok(Self { resource, way })
    }
}

fn client_secret(spec: &Spec, setup: &Setup) -> Result<Text, ProviderError> {
    let secret = match variable(&SECRET_FILE).filter(|_| spec.client_secret.is_none()) {
        Some(path) => read_secret(Path::new(&path))?,
        None => setup.credential("client_secret", spec.client_secret.as_ref(), &SECRET).map_err(|error| {
            if spec.client_secret.is_some() { error } else { error.advising("`sign_in` picks another way") }
        })?,
    };
    Ok(secret.concealed())
}

fn federated_token(spec: &Spec) -> Result<Proof, ProviderError> {
    let given = spec.federated_token_file.as_ref().map(|file| file.0.clone());
    let file = given.or_else(|| variable(&ASSERTION_FILE).map(PathBuf::from)).map(Proof::AssertionFile);
    file.or_else(|| variable(&ASSERTION).map(|token| Proof::Assertion(Text::secret(token))))
        .ok_or_else(|| missing("federated_token_file", &ASSERTION_FILE))
}

fn github(setup: &Setup) -> Result<Proof, ProviderError> {
    let (url, token) = variable(&GITHUB_URL).zip(variable(&GITHUB_TOKEN)).ok_or_else(|| {
        ProviderError::refused("GitHub Actions offers no token here; give the job the permission `id-token: write`")
    })?;
    let service = Service::new(setup, "GitHub's token address", url, FixedHeaders::authorization("Bearer", &token)?)?;
    Ok(Proof::Github(Box::new(service)))
}

fn managed_identity(spec: &Spec, setup: &Setup) -> Result<Way, ProviderError> {
    let url = variable(&["ARM_MSI_ENDPOINT", "IDENTITY_ENDPOINT"]).unwrap_or_else(|| INSTANCE_METADATA.to_owned());
    Ok(Way::ManagedIdentity {
        service: Service::new(setup, "the managed identity's address", url, FixedHeaders::default())?,
        client: identifier(spec.client_id.as_ref(), &CLIENT)?,
        key: variable(&["IDENTITY_HEADER"]).map(Text::secret),
    })
}

#[async_trait]
impl TokenSource for SignIn {
    async fn fetch(&self) -> Result<Token, ProviderError> {
        let scope = format!("{}/.default", self.resource);
        match &self.way {
            Way::Grant { login, tenant, client, proof } => {
                let value = proof.value().await?;
                let mut form = vec![("grant_type", "client_credentials"), ("client_id", client), ("scope", &scope)];
                if let Proof::Secret(_) = proof {
                    form.push(("client_secret", value.reveal()?));
                } else {
                    form.push(("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"));
                    form.push(("client_assertion", value.reveal()?));
                }
                let request = login.request(Verb::POST, &[tenant, "oauth2", "v2.0", "token"]);
                Token::from_oauth(&request.form(&form).reading().send().await?)
            }
            Way::Cli { tenant, timeout } => ask_cli(&scope, tenant.as_deref(), *timeout).await,
            Way::ManagedIdentity { service, client, key } => {
                let request = service.http.follow(Verb::GET, &service.url).query("resource", self.resource);
                let request = client.iter().fold(request, |request, client| request.query("client_id", client));
                let request = match key {
                    Some(key) => request.query("api-version", "2019-08-01").header("x-identity-header", key.reveal()?),
                    None => request.query("api-version", "2018-02-01").header("metadata", "true"),
                };
                Token::from_oauth(&request.send().await?)
            }
        }
    }
}

impl Proof {
    async fn value(&self) -> Result<Text, ProviderError> {
        #[derive(Deserialize)]
        struct Issued {
            value: String,
        }

        match self {
            Self::Secret(value) | Self::Assertion(value) => Ok(value.clone()),
            Self::AssertionFile(path) => read_secret(path),
            Self::Github(service) => {
                let request = service.http.follow(Verb::GET, &service.url);
                let reply = request.query("audience", "api://AzureADTokenExchange").send().await?;
                Ok(Text::secret(reply.json::<Issued>()?.value))
            }
        }
    }
}

async fn ask_cli(scope: &str, tenant: Option<&str>, timeout: Duration) -> Result<Token, ProviderError> {
    let mut command = tokio::process::Command::new("az");
    command.args(["account", "get-access-token", "--scope", scope, "-o", "json"]);
    command.args(tenant.into_iter().flat_map(|tenant| ["--tenant", tenant]));
    let output = tokio::time::timeout(timeout, command.stdin(Stdio::null()).kill_on_drop(true).output())
        .await
        .map_err(|_| {
            ProviderError::new(Cause::Unreachable, format!("`az` gave no token in {}", format_duration(timeout)))
        })?
        .map_err(|error| {
            ProviderError::refused(format!("cannot run `az`: {error}"))
                .advising("install the Azure CLI, or give the connection `client_id` and a credential")
        })?;
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let Some(token) = answer["accessToken"].as_str().filter(|_| output.status.success()) else {
        let said = String::from_utf8_lossy(&output.stderr);
        let said = said.lines().find(|line| !line.trim().is_empty()).unwrap_or("nothing");
        return Err(ProviderError::refused(format!("`az` gave no token, and said {said}")).advising("run `az login`"));
    };
    // Old versions give only a local time. What they hand out has five minutes left at least.
    let left = answer["expires_on"].as_i64().map(|expiry| expiry.saturating_sub(jiff::Timestamp::now().as_second()));
    let lifetime = left.map_or(minutes(5), |left| seconds(left.try_into().unwrap_or(0)));
    Ok(Token { value: token.to_owned(), lifetime })
}
