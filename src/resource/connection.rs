//! What a provider implements for each type of connection.

use std::any::Any;
use std::sync::Arc;

use async_trait::async_trait;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{AnySpec, Context, Examination, FieldError, ProviderError};
use crate::clock::Clock;
use crate::secret::{Gap, Text};
use crate::units::Period;
use crate::yaml::{Diagnostic, FilePath, Lookup, Node, decode_with};

/// Stands in for a credential that the spec leaves out. It is scrubbed from messages, so it must be no ordinary word.
pub const SANDBOX_CREDENTIAL: &str = "stand-in-credential";

#[async_trait]
pub trait ConnectionType: Send + Sync + 'static {
    type Spec: DeserializeOwned + JsonSchema + Send + Sync + 'static;

    const NAME: &'static str;
    /// Its scope is only where a server is reached, so two scopes may be one server.
    const SCOPE_IS_URL: bool = false;

    fn check(&self, _spec: &Self::Spec) -> Vec<FieldError> {
        Vec::new()
    }

    /// Offline warnings about a spec that is valid.
    fn cautions(&self, _spec: &Self::Spec) -> Vec<FieldError> {
        Vec::new()
    }

    /// The place that it manages. `None` if only the server can say, in `Clients::scope`.
    fn scope(&self, spec: &Self::Spec) -> Option<String>;

    /// The user as which it signs in, if a kind manages such users. It sends no request.
    fn signed_in_as(&self, _spec: &Self::Spec, _context: &Context) -> Option<SignedInAs> {
        None
    }

    /// Builds the clients. `Cause::Refused` means a mistake of the user's, and ends the command;
    /// any other error makes what the connection serves unknown.
    async fn connect(&self, spec: &Self::Spec, setup: &Setup) -> Result<Clients, ProviderError>;

    /// For `doctor`: says who it signs in as, connects, and tries the reads that its resources need. An error ends that.
    async fn examine(&self, spec: &Self::Spec, setup: &Setup, found: &mut Examination) -> Result<(), ProviderError>;
}

/// An object of a kind that has a `generated_secret`, and what a connection takes that secret to be.
pub struct SignedInAs {
    pub kind: &'static str,
    pub key: String,
    pub secret: Text,
}

// The fields that every connection takes. A doc comment here would be shown to users.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Settings {
    /// A PEM file with further certificate authorities to trust, relative to the spec file.
    pub ca_file: Option<FilePath>,
    /// How long one request may go without an answer. The default is `30s`.
    pub request_timeout: Option<Period>,
    /// How long a failing read is retried. The default is `60s`. In a terminal or with `-v`, a note tells you when the
    /// retries begin.
    pub retry_for: Option<Period>,
    /// A limit on the rate of requests. With or without it, a 429 slows down the whole connection, and `Retry-After` is
    /// obeyed.
    pub requests_per_second: Option<f64>,
}

impl Settings {
    pub const KEYS: [&str; 4] = ["ca_file", "request_timeout", "retry_for", "requests_per_second"];

    pub fn request_timeout(&self) -> std::time::Duration {
        self.request_timeout.map_or(crate::units::seconds(30), |period| period.0)
    }

    pub fn retry_for(&self) -> std::time::Duration {
        self.retry_for.map_or(crate::units::seconds(60), |period| period.0)
    }
}

/// What a connection is built with, besides its own spec.
#[derive(Clone)]
pub struct Setup {
    pub name: String,
    pub settings: Settings,
    pub context: Arc<Context>,
}

impl Setup {
    /// For requests that belong to no connection, such as the sign-in to the state's store. They cannot write.
    pub fn without_connection() -> Self {
        let settings = Settings { retry_for: Some(Period(crate::units::seconds(3))), ..Settings::default() };
        Self { name: String::new(), settings, context: Arc::new(Context::new(Clock::new(1.0), 1)) }
    }

    pub fn is_of_a_connection(&self) -> bool {
        !self.name.is_empty()
    }

    /// A credential from the spec, or else from the first of these variables that is set.
    pub fn credential(&self, field: &str, given: Option<&Text>, variables: &[&str]) -> Result<Text, ProviderError> {
        let credential = self.optional_credential(given, variables).unwrap_or_else(|| {
            Text::Withheld(Gap::Missing(format!("give `{field}` in the connection, or set {}", variables.join(" or "))))
        });
        credential.reveal()?;
        Ok(credential)
    }

    pub fn optional_credential(&self, given: Option<&Text>, variables: &[&str]) -> Option<Text> {
        if given.is_none() && self.context.sandbox.is_some() {
            return Some(SANDBOX_CREDENTIAL.into());
        }
        let set = || variables.iter().map(|name| Text::from_environment(name)).find(|value| value.reveal().is_ok());
        given.cloned().or_else(set)
    }
}

/// An open connection: the clients that it offers to kinds.
#[derive(Default)]
pub struct Clients {
    /// The scope as the server reports it, for a type whose spec does not say.
    pub scope: Option<String>,
    clients: Vec<Box<AnySpec>>,
}

impl Clients {
    pub fn in_scope(scope: String) -> Self {
        Self { scope: Some(scope), ..Self::default() }
    }

    pub fn with<C: ?Sized + Send + Sync + 'static>(mut self, client: Arc<C>) -> Self {
        self.clients.push(Box::new(client));
        self
    }

    pub fn client<C: ?Sized + 'static>(&self) -> Result<&C, ProviderError> {
        let client = self.clients.iter().find_map(|client| client.downcast_ref::<Arc<C>>());
        client.map(Arc::as_ref).ok_or_else(|| ProviderError::refused("its connection cannot serve this kind"))
    }
}

/// `ConnectionType`, with its spec's type erased.
#[async_trait]
pub trait AnyConnectionType: Send + Sync {
    fn name(&self) -> &'static str;
    fn scope_is_url(&self) -> bool;
    fn schema(&self, generator: &mut SchemaGenerator) -> Schema;
    fn decode(&self, spec: &Node, lookup: &dyn Lookup) -> Result<Box<AnySpec>, Vec<Diagnostic>>;
    fn check(&self, spec: &AnySpec) -> Vec<FieldError>;
    fn cautions(&self, spec: &AnySpec) -> Vec<FieldError>;
    fn scope(&self, spec: &AnySpec) -> Option<String>;
    fn signed_in_as(&self, spec: &AnySpec, context: &Context) -> Option<SignedInAs>;
    async fn connect(&self, spec: &AnySpec, setup: &Setup) -> Result<Clients, ProviderError>;
    async fn examine(&self, spec: &AnySpec, setup: &Setup, found: &mut Examination) -> Result<(), ProviderError>;
}

#[async_trait]
impl<C: ConnectionType> AnyConnectionType for super::any_kind::Erased<C> {
    fn name(&self) -> &'static str {
        C::NAME
    }

    fn scope_is_url(&self) -> bool {
        C::SCOPE_IS_URL
    }

    fn schema(&self, generator: &mut SchemaGenerator) -> Schema {
        C::Spec::json_schema(generator)
    }

    fn decode(&self, spec: &Node, lookup: &dyn Lookup) -> Result<Box<AnySpec>, Vec<Diagnostic>> {
        Ok(Box::new(decode_with::<C::Spec>(spec, lookup, &Settings::KEYS)?))
    }

    fn check(&self, spec: &AnySpec) -> Vec<FieldError> {
        <dyn Any>::downcast_ref(spec).map_or_else(Vec::new, |spec| self.0.check(spec))
    }

    fn cautions(&self, spec: &AnySpec) -> Vec<FieldError> {
        <dyn Any>::downcast_ref(spec).map_or_else(Vec::new, |spec| self.0.cautions(spec))
    }

    fn scope(&self, spec: &AnySpec) -> Option<String> {
        self.0.scope(spec.downcast_ref()?)
    }

    fn signed_in_as(&self, spec: &AnySpec, context: &Context) -> Option<SignedInAs> {
        self.0.signed_in_as(spec.downcast_ref()?, context)
    }

    async fn connect(&self, spec: &AnySpec, setup: &Setup) -> Result<Clients, ProviderError> {
        self.0.connect(typed(spec)?, setup).await
    }

    async fn examine(&self, spec: &AnySpec, setup: &Setup, found: &mut Examination) -> Result<(), ProviderError> {
        self.0.examine(typed(spec)?, setup, found).await
    }
}

fn typed<S: 'static>(spec: &AnySpec) -> Result<&S, ProviderError> {
    spec.downcast_ref().ok_or_else(|| ProviderError::refused("the spec is of another connection type"))
}
