//! How a properties file signs in, in the words of Kafka's own client, of librdkafka, or of Strimzi's and AWS's libraries.

use std::collections::BTreeMap;

use url::Url;
use url::form_urlencoded::byte_serialize;

use super::Properties;
use super::syntax::jaas_options;
use crate::environment::variable;
use crate::http::{FixedHeaders, Link, check_link};
use crate::providers::apache::msk::Signer;
use crate::providers::apache::oauth::{CLIENT_CREDENTIALS, Field, Grant, Tokens};
use crate::providers::apache::sasl::{Mechanism, Sasl, SaslSpec};
use crate::providers::apache::socket::Address;
use crate::resource::{ProviderError, Setup};
use crate::secret::Text;
use crate::tls::Tls;

const TOKEN_URL: &str = "sasl.oauthbearer.token.endpoint.url";
const JWT_BEARER: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";

impl Properties {
    pub fn sasl(&self, brokers: &[Address], setup: &Setup) -> Result<Option<Sasl>, ProviderError> {
        let Some(mechanism) = self.mechanism()? else { return Ok(None) };
        let handler = self.get(&["sasl.login.callback.handler.class"]).unwrap_or_default();
        if mechanism == Mechanism::AwsMskIam
            || (mechanism == Mechanism::OAuthBearer && handler.starts_with("software.amazon.msk."))
        {
            return Ok(Some(Sasl::bearer(Tokens::Signed(self.signer(brokers)?), BTreeMap::new(), setup)));
        }
        if mechanism == Mechanism::OAuthBearer {
            return Ok(Some(Sasl::bearer(self.tokens(setup)?, self.extensions(), setup)));
        }
        let spec = self.with_password(mechanism);
        match spec.check() {
            Some(error) => Err(self.error(&format!("the SASL settings do not fit: {}", error.message))),
            None => Sasl::new(&spec, brokers, setup).map(Some),
        }
    }

    /// Its user and password, if it signs in with those.
    pub fn user(&self) -> Option<SaslSpec> {
        let is_by_token = |mechanism: &Mechanism| matches!(mechanism, Mechanism::OAuthBearer | Mechanism::AwsMskIam);
        Some(self.with_password(self.mechanism().ok()?.filter(|it| !is_by_token(it))?))
    }

    /// `None` without SASL.
    fn mechanism(&self) -> Result<Option<Mechanism>, ProviderError> {
        if !self.protocol()?.is_some_and(|protocol| protocol.starts_with("SASL")) {
            return Ok(None);
        }
        let given = self.get(&["sasl.mechanism", "sasl.mechanisms"]).unwrap_or_default();
        let mechanism = Mechanism::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(given));
        mechanism.map(Some).ok_or_else(|| {
            self.error("`sasl.mechanism` must be PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER or AWS_MSK_IAM")
        })
    }

    fn with_password(&self, mechanism: Mechanism) -> SaslSpec {
        let username = self.setting(&["sasl.username"], "username").map(Text::from);
        SaslSpec::with_password(mechanism, username, self.setting(&["sasl.password"], "password").map(Text::secret))
    }

    /// The JAAS option that turns off the check of the token endpoint's host name, if one does.
    pub fn issuers_name_check_turned_off(&self) -> Option<&'static str> {
        self.strimzi()?.name_check_turned_off().map(|_| "oauth.ssl.endpoint.identification.algorithm")
    }

    fn jaas(&self) -> BTreeMap<String, String> {
        jaas_options(self.get(&["sasl.jaas.config"]).unwrap_or_default())
    }

    /// A key of the file, or else an option of its JAAS line.
    fn setting(&self, keys: &[&str], option: &str) -> Option<String> {
        self.get(keys).map(String::from).or_else(|| self.jaas().remove(option))
    }

    fn extensions(&self) -> BTreeMap<String, String> {
        let jaas = self.jaas();
        let options = jaas.iter().filter_map(|(key, value)| {
            Some((key.strip_prefix("extension_").or(key.strip_prefix("oauth.sasl.extension."))?, value.as_str()))
        });
        let listed = self.get(&["sasl.oauthbearer.extensions"]).unwrap_or_default().split(',');
        let extensions = options.chain(listed.filter_map(|pair| pair.trim().split_once('=')));
        extensions.map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
    }

    fn signer(&self, brokers: &[Address]) -> Result<Signer, ProviderError> {
        let mut options = self.jaas();
        if options.contains_key("awsRoleArn") {
            return Err(self.error(
                "the option `awsRoleArn` is not supported; give the role to an AWS profile, and name that in `awsProfileName`",
            ));
        }
        Signer::new(None, options.remove("awsProfileName"), brokers)
    }

    fn tokens(&self, setup: &Setup) -> Result<Tokens, ProviderError> {
        if let Some(options) = self.strimzi() {
            return options.strimzis_tokens(setup);
        }
        let url = self.get(&[TOKEN_URL]).ok_or_else(|| self.error(&format!("OAUTHBEARER needs `{TOKEN_URL}`")))?;
        if let Some(path) =
            Url::parse(url).ok().filter(|url| url.scheme() == "file").and_then(|url| url.to_file_path().ok())
        {
            return Ok(Tokens::Given(Field::File(path)));
        }
        let client = |name: &str, option: &str| {
            let [java, librdkafka] =
                ["client.credentials.", ""].map(|form| format!("sasl.oauthbearer.{form}client.{name}"));
            let missing = || self.error(&format!("OAUTHBEARER needs `{java}`, or the JAAS option `{option}`"));
            self.setting(&[&java, &librdkafka], option).ok_or_else(missing)
        };
        let encodes =
            self.get(&["sasl.oauthbearer.header.urlencode"]).is_some_and(|it| it.eq_ignore_ascii_case("true"));
        let client = basic(&client("id", "clientId")?, &client("secret", "clientSecret")?, encodes)?;
        // Kafka's client takes the token endpoint's trust store from its JAAS line.
        let jaas = Self { path: self.path.clone(), values: self.jaas() };
        let endpoint = self.endpoint(TOKEN_URL, url, client, setup, || jaas.issuers_tls(setup))?;
        let grant = Grant::new(endpoint, CLIENT_CREDENTIALS);
        Ok(Tokens::Granted(Box::new(grant.with("scope", self.setting(&["sasl.oauthbearer.scope"], "scope")))))
    }

    fn endpoint(
        &self,
        key: &str,
        url: &str,
        client: FixedHeaders,
        setup: &Setup,
        tls: impl FnOnce() -> Result<Tls, ProviderError>,
    ) -> Result<Link, ProviderError> {
        match check_link(key, url) {
            Some(error) => Err(self.error(&format!("`{key}` cannot be used: {}", error.message))),
            None => Link::with_tls(setup, url, client, tls),
        }
    }

    fn issuers_tls(&self, setup: &Setup) -> Result<Tls, ProviderError> {
        let trusted = [self.trusted()?, Tls::of(&setup.settings)?.trusted].concat();
        Ok(Tls { trusted, ignores_names: false, identity: self.identity()? })
    }

    /// Strimzi's options without their `oauth.`, if the file is meant for its library. As there, `OAUTH_CLIENT_ID`
    /// and so on come first.
    fn strimzi(&self) -> Option<Self> {
        let options = self.jaas().into_iter();
        let mut values: BTreeMap<_, _> =
            options.filter_map(|(key, value)| Some((key.strip_prefix("oauth.")?.to_owned(), value))).collect();
        let handler = self.get(&["sasl.login.callback.handler.class"]);
        if values.is_empty() && !handler.is_some_and(|class| class.starts_with("io.strimzi.")) {
            return None;
        }
        for name in std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
            let key = name.strip_prefix("OAUTH_").map(|key| key.to_ascii_lowercase().replace('_', "."));
            values.extend(key.zip(variable(&name)));
        }
        Some(Self { path: self.path.clone(), values })
    }

    /// `self` holds Strimzi's options. The grants are tried in its order.
    fn strimzis_tokens(&self, setup: &Setup) -> Result<Tokens, ProviderError> {
        let option = |key: &str| self.get(&[key]).map(String::from);
        let needed = |key: &str| option(key).ok_or_else(|| self.error(&format!("the option `oauth.{key}` is missing")));
        let secret = |key: &str| {
            let file = option(&format!("{key}.location")).map(|location| Field::File(self.locate(&location)));
            file.or_else(|| Some(Field::Text(Text::secret(option(key)?))))
        };
        if let Some(token) = secret("access.token") {
            return Ok(Tokens::Given(token));
        }
        let (url, id, client_secret) = (needed("token.endpoint.uri")?, needed("client.id")?, option("client.secret"));
        let grant = |grant_type: &str, client_secret: Option<&str>| {
            let client = client_secret.map(|secret| basic(&id, secret, true)).transpose()?.unwrap_or_default();
            let tls = || Ok(Tls { ignores_names: self.name_check_turned_off().is_some(), ..self.issuers_tls(setup)? });
            let endpoint = self.endpoint("oauth.token.endpoint.uri", &url, client, setup, tls)?;
            Ok::<_, ProviderError>(Grant::new(endpoint, grant_type))
        };
        let own_type = self.get(&["client.credentials.grant.type"]).unwrap_or(CLIENT_CREDENTIALS);
        let grant = if let Some(token) = secret("refresh.token") {
            let grant = grant("refresh_token", client_secret.as_deref())?;
            grant.with("refresh_token", Some(token)).with("client_id", Some(id.clone()))
        } else if let Some(user) = option("password.grant.username") {
            let password = Field::Text(Text::secret(needed("password.grant.password")?));
            let grant = grant("password", Some(client_secret.as_deref().unwrap_or_default()))?;
            grant.with("username", Some(user)).with("password", Some(password))
        } else if let Some(assertion) = secret("client.assertion").filter(|_| client_secret.is_none()) {
            let kind = option("client.assertion.type").unwrap_or_else(|| JWT_BEARER.into());
            let grant = grant(own_type, None)?.with("client_id", Some(id.clone()));
            grant.with("client_assertion", Some(assertion)).with("client_assertion_type", Some(kind))
        } else {
            grant(own_type, Some(&needed("client.secret")?))?
        };
        Ok(Tokens::Granted(Box::new(grant.with("scope", option("scope")).with("audience", option("audience")))))
    }
}

/// RFC 6749 has both parts form-encoded first. Kafka's own client does that only when told to.
fn basic(id: &str, secret: &str, encodes: bool) -> Result<FixedHeaders, ProviderError> {
    crate::secret::remember(secret);
    let part =
        |text: &str| Text::from(if encodes { byte_serialize(text.as_bytes()).collect() } else { text.to_owned() });
    FixedHeaders::basic(&part(id), &part(secret))
}
