//! Picks the way to sign in, from what a connection gives and from Terraform's and Microsoft's variables.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::Deserialize;

use super::certificate::Certificate;
use super::{Proof, SignIn, Way, variable};
use crate::http::{FixedHeaders, Http, Link, Token};
use crate::resource::{ProviderError, SANDBOX_CREDENTIAL, Setup};
use crate::secret::Text;
use crate::tls::Pem;

const TENANT: [&str; 2] = ["ARM_TENANT_ID", "AZURE_TENANT_ID"];
const CLIENT: [&str; 2] = ["ARM_CLIENT_ID", "AZURE_CLIENT_ID"];
const CLIENT_FILE: [&str; 1] = ["ARM_CLIENT_ID_FILE_PATH"];
const SECRET: [&str; 2] = ["ARM_CLIENT_SECRET", "AZURE_CLIENT_SECRET"];
const SECRET_FILE: [&str; 1] = ["ARM_CLIENT_SECRET_FILE_PATH"];
const CERTIFICATE: [&str; 1] = ["ARM_CLIENT_CERTIFICATE"];
const CERTIFICATE_FILE: [&str; 2] = ["ARM_CLIENT_CERTIFICATE_PATH", "AZURE_CLIENT_CERTIFICATE_PATH"];
const CERTIFICATE_PASSWORD: [&str; 2] = ["ARM_CLIENT_CERTIFICATE_PASSWORD", "AZURE_CLIENT_CERTIFICATE_PASSWORD"];
const ASSERTION: [&str; 1] = ["ARM_OIDC_TOKEN"];
const ASSERTION_FILE: [&str; 2] = ["ARM_OIDC_TOKEN_FILE_PATH", "AZURE_FEDERATED_TOKEN_FILE"];
const GITHUB_URL: [&str; 2] = ["ARM_OIDC_REQUEST_URL", "ACTIONS_ID_TOKEN_REQUEST_URL"];
const GITHUB_TOKEN: [&str; 2] = ["ARM_OIDC_REQUEST_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN"];
const CLI: [&str; 2] = ["ARM_USE_CLI", "AZURE_USE_AZURE_CLI"];
const IDENTITY_URL: [&str; 4] =
    ["ARM_MSI_ENDPOINT", "AZURE_MSI_ENDPOINT", "AZURE_IDENTITY_ENDPOINT", "IDENTITY_ENDPOINT"];
const INSTANCE_METADATA: &str = "http://169.254.169.254/metadata/identity/oauth2/token";

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    ClientSecret,
    ClientCertificate,
    FederatedToken,
    GithubActions,
    Cli,
    ManagedIdentity,
}

/// What a connection says. It comes before the environment.
#[derive(Default)]
pub struct Given<'a> {
    pub method: Option<Method>,
    pub tenant: Option<&'a Text>,
    pub client: Option<&'a Text>,
    pub secret: Option<&'a Text>,
    pub certificate_file: Option<&'a Path>,
    pub certificate_password: Option<&'a Text>,
    pub assertion_file: Option<&'a Path>,
}

impl SignIn {
    pub fn new(given: &Given, setup: &Setup, login: &str, resource: &'static str) -> Result<Self, ProviderError> {
        if setup.context.sandbox.is_some() {
            let login = Http::new(setup, login, FixedHeaders::default())?;
            let (tenant, client, proof) =
                ("sandbox".into(), "sandbox".into(), Proof::Secret(SANDBOX_CREDENTIAL.into()));
            return Ok(Self { resource, way: Way::Grant { login, tenant, client, proof } });
        }
        let choice = Choice { given, setup };
        let method = given.asked_for().map_or_else(|| choice.guess(), Ok)?;
        Ok(Self { resource, way: choice.way(method, login)? })
    }

    /// As `new`, but with the machine's managed identity as the last resort where nothing says how to sign in.
    pub fn or_as_the_machine(
        given: &Given,
        setup: &Setup,
        login: &str,
        resource: &'static str,
    ) -> Result<Self, ProviderError> {
        let first = Self::new(given, setup, login, resource);
        if given.asked_for().is_some() || switch(&["ARM_USE_MSI"]) == Some(false) {
            return first;
        }
        let machine = Self { resource, way: Choice { given, setup }.managed_identity()? };
        Ok(Self { resource, way: Way::OrMachine { first: first.map(Box::new), machine: Box::new(machine) } })
    }
}

impl Given<'_> {
    /// The method that a credential or a switch calls for. Its failure is final.
    fn asked_for(&self) -> Option<Method> {
        let oidc = switch(&["ARM_USE_OIDC"]);
        let choices = [
            (self.secret.is_some(), Method::ClientSecret),
            (self.certificate_file.is_some(), Method::ClientCertificate),
            (self.assertion_file.is_some(), Method::FederatedToken),
            (is_set(&SECRET) || is_set(&SECRET_FILE), Method::ClientSecret),
            (is_set(&CERTIFICATE) || is_set(&CERTIFICATE_FILE), Method::ClientCertificate),
            (is_set(&ASSERTION) || is_set(&ASSERTION_FILE), Method::FederatedToken),
            (switch(&["ARM_USE_AKS_WORKLOAD_IDENTITY"]) == Some(true), Method::FederatedToken),
            (switch(&["ARM_USE_MSI"]) == Some(true), Method::ManagedIdentity),
            (switch(&CLI) == Some(true), if self.github_fits() { Method::GithubActions } else { Method::Cli }),
            (oidc == Some(true), Method::GithubActions),
        ];
        self.method.or_else(|| choices.into_iter().find_map(|(fits, method)| fits.then_some(method)))
    }

    fn has_client(&self) -> bool {
        self.client.is_some() || is_set(&CLIENT) || is_set(&CLIENT_FILE)
    }

    fn github_fits(&self) -> bool {
        switch(&["ARM_USE_OIDC"]).unwrap_or_else(|| self.has_client()) && is_set(&GITHUB_URL)
    }

    /// The environment names an application, and yet a connection would run as whoever is signed in to `az`.
    pub fn ignores_client_id(&self) -> bool {
        let is_from_environment = self.client.is_none() && self.has_client();
        is_from_environment && self.asked_for().is_none() && !self.github_fits() && switch(&CLI).is_none()
    }
}

struct Choice<'a> {
    given: &'a Given<'a>,
    setup: &'a Setup,
}

fn is_set(names: &[&str]) -> bool {
    variable(names).is_some()
}

fn switch(names: &[&str]) -> Option<bool> {
    variable(names).map(|value| ["1", "true", "yes", "on"].contains(&value.to_ascii_lowercase().as_str()))
}

/// An id is no secret, even where it is kept among them.
fn identifier(given: Option<&Text>, variables: &[&str]) -> Result<Option<String>, ProviderError> {
    Ok(given.map(Text::reveal).transpose()?.map(String::from).or_else(|| variable(variables)))
}

fn file(given: Option<&Path>, variables: &[&str]) -> Option<PathBuf> {
    given.map(PathBuf::from).or_else(|| variable(variables).map(PathBuf::from))
}

impl Choice<'_> {
    /// An application that a spec names, or the state's, never runs as whoever `az` is.
    fn guess(&self) -> Result<Method, ProviderError> {
        let given = self.given;
        if given.github_fits() {
            return Ok(Method::GithubActions);
        }
        let is_bound = if self.setup.is_of_a_connection() { given.client.is_some() } else { given.has_client() };
        if !is_bound && switch(&CLI).is_none() {
            return Ok(Method::Cli);
        }
        let problem =
            if given.has_client() { "the client id comes with no credential" } else { "the Azure CLI is ruled out" };
        Err(ProviderError::refused(problem).advising(&self.missing("client_secret", &SECRET).message).advising(
            "a certificate or a federated token serves too, and so does ARM_USE_MSI=true or ARM_USE_CLI=true",
        ))
    }

    fn way(&self, method: Method, login: &str) -> Result<Way, ProviderError> {
        let grant = |proof| {
            let tenant = self.tenant()?.ok_or_else(|| self.missing("tenant_id", &TENANT))?;
            let client = self.client()?.ok_or_else(|| self.missing("client_id", &CLIENT))?;
            Ok(Way::Grant { login: Http::new(self.setup, login, FixedHeaders::default())?, tenant, client, proof })
        };
        match method {
            Method::ClientSecret => grant(self.secret()?),
            Method::ClientCertificate => grant(self.certificate()?),
            Method::FederatedToken => grant(self.federated_token()?),
            Method::GithubActions => grant(self.github()?),
            Method::Cli => Ok(Way::Cli { tenant: self.tenant()?, timeout: self.setup.settings.request_timeout() }),
            Method::ManagedIdentity => self.managed_identity(),
        }
    }

    fn missing(&self, field: &str, variables: &[&str]) -> ProviderError {
        let in_spec = self.setup.is_of_a_connection().then(|| format!("give `{field}` in the connection, or "));
        ProviderError::refused(format!("{}set {}", in_spec.unwrap_or_default(), variables.join(" or ")))
    }

    fn tenant(&self) -> Result<Option<String>, ProviderError> {
        identifier(self.given.tenant, &TENANT)
    }

    fn client(&self) -> Result<Option<String>, ProviderError> {
        let in_file = |path: String| match crate::text_file::read(&path) {
            Ok(id) => Ok(id.trim().to_owned()),
            Err(error) => Err(ProviderError::refused(format!("cannot read {path}: {error}"))),
        };
        identifier(self.given.client, &CLIENT)?.map(Ok).or_else(|| variable(&CLIENT_FILE).map(in_file)).transpose()
    }

    fn secret(&self) -> Result<Proof, ProviderError> {
        let secret = match variable(&SECRET_FILE).filter(|_| self.given.secret.is_none()) {
            Some(path) => Text::secret(Token::read(Path::new(&path))?),
            None => match self.setup.credential("client_secret", self.given.secret, &SECRET)? {
                // A variable often ends in a line break by accident.
                secret if self.given.secret.is_none() => Text::secret(secret.reveal()?.trim()),
                secret => secret,
            },
        };
        Ok(Proof::Secret(secret.concealed()))
    }

    fn certificate(&self) -> Result<Proof, ProviderError> {
        let file = match (file(self.given.certificate_file, &CERTIFICATE_FILE), variable(&CERTIFICATE)) {
            (Some(path), _) => Pem::read(&path)?,
            (None, Some(encoded)) => {
                let bytes = BASE64_STANDARD.decode(encoded.split_whitespace().collect::<String>());
                let bytes = bytes.map_err(|_| ProviderError::refused("ARM_CLIENT_CERTIFICATE must be in base64"))?;
                Pem { origin: CERTIFICATE[0].into(), bytes }
            }
            (None, None) => return Err(self.missing("client_certificate_file", &CERTIFICATE_FILE)),
        };
        let password = self.setup.optional_credential(self.given.certificate_password, &CERTIFICATE_PASSWORD);
        let password = password.as_ref().map(Text::reveal).transpose()?;
        let sends_chain = switch(&["AZURE_CLIENT_SEND_CERTIFICATE_CHAIN"]) == Some(true);
        Certificate::open(&file, password, sends_chain).map(Proof::Certificate)
    }

    fn federated_token(&self) -> Result<Proof, ProviderError> {
        let file = file(self.given.assertion_file, &ASSERTION_FILE).map(Proof::AssertionFile);
        file.or_else(|| variable(&ASSERTION).map(|token| Proof::Assertion(Text::secret(token))))
            .ok_or_else(|| self.missing("federated_token_file", &ASSERTION_FILE))
    }

    fn github(&self) -> Result<Proof, ProviderError> {
        let (url, token) = variable(&GITHUB_URL).zip(variable(&GITHUB_TOKEN)).ok_or_else(|| {
            ProviderError::refused("GitHub Actions offers no token here; give the job the permission `id-token: write`")
                .advising("elsewhere, set ARM_OIDC_TOKEN or ARM_OIDC_TOKEN_FILE_PATH")
        })?;
        let service = self.service("GitHub's token address", &url, FixedHeaders::authorization("Bearer", &token)?)?;
        Ok(Proof::Github(Box::new(service)))
    }

    fn managed_identity(&self) -> Result<Way, ProviderError> {
        let url = variable(&IDENTITY_URL).unwrap_or_else(|| INSTANCE_METADATA.to_owned());
        Ok(Way::ManagedIdentity {
            service: self.service("the managed identity's address", &url, FixedHeaders::default())?,
            client: self.client()?,
            key: variable(&["IDENTITY_HEADER"]).map(Text::secret),
        })
    }

    fn service(&self, what: &str, url: &str, credential: FixedHeaders) -> Result<Link, ProviderError> {
        Link::new(self.setup, url, credential)
            .map_err(|error| ProviderError::refused(format!("cannot use {what}: {error}")))
    }
}
