//! The connection type `kafka`: any cluster's own admin protocol.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::admin::Admin;
use super::cluster::{Access, Cluster};
use super::groups::Groups;
use super::properties::Properties;
use super::quotas::Quotas;
use super::sasl::{Mechanism, Sasl, SaslSpec};
use super::socket::Address;
use super::stand_in::StandIn;
use super::users::{Users, sign_in};
use super::{rights, simulated_http, simulated_id};
use crate::cloud_client::aws;
use crate::providers::confluent::KafkaRest;
use crate::providers::kafka::admin::{KafkaAdmin, OwnPrincipal};
use crate::providers::kafka::config_admin::ConfigAdmin;
use crate::providers::kafka::examination;
use crate::providers::kafka::quota_admin::QuotaAdmin;
use crate::providers::kafka::user_admin::UserAdmin;
use crate::resource::{
    Clients, ConnectionType, Context, Examination, FieldError, NOBODY, ProviderError, Setup, SignedInAs,
};
use crate::tls::{Identity, Tls};
use crate::yaml::FilePath;

pub struct KafkaConnection;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The brokers to try, each as `host:port`, in a list or separated by commas. The first that answers names the
    /// other brokers. It is required unless `properties_file` gives it.
    bootstrap_servers: Option<Servers>,
    /// The id that the cluster must have. If the brokers report another, the command ends before anything is read or
    /// written.
    cluster_id: Option<String>,
    /// `true` or `false`, or a client certificate for mutual TLS. If you leave it out, the `security.protocol` of
    /// `properties_file` decides. Without that, TLS is used if there is a `ca_file`, and for Amazon MSK with IAM.
    tls: Option<TlsSpec>,
    /// How to sign in with SASL. It replaces all the SASL settings of `properties_file`.
    sasl: Option<SaslSpec>,
    /// A `client.properties` file, which supplies whatever this spec leaves out.
    properties_file: Option<FilePath>,
}

struct Servers(Vec<String>);

enum TlsSpec {
    Off,
    On(ClientCertificate),
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ClientCertificate {
    /// A PEM file with the client's certificate and its chain.
    cert_file: Option<FilePath>,
    /// A PEM file with the client's key. Leave it out if `cert_file` holds the key too.
    key_file: Option<FilePath>,
}

#[async_trait]
impl ConnectionType for KafkaConnection {
    type Spec = Spec;

    const NAME: &'static str = "kafka";

    fn check(&self, spec: &Spec) -> Vec<FieldError> {
        let servers = match &spec.bootstrap_servers {
            Some(servers) => servers.addresses().err(),
            None => spec.properties_file.is_none().then(|| "give `bootstrap_servers`, or a `properties_file`".into()),
        };
        let lone_key = matches!(spec.tls, Some(TlsSpec::On(ClientCertificate { cert_file: None, key_file: Some(_) })));
        let errors = [
            servers.map(|message| FieldError::new("bootstrap_servers", message)),
            spec.cluster_id.as_ref().and_then(|id| FieldError::if_blank("cluster_id", id)),
            lone_key.then(|| FieldError::new("tls.key_file", "a key needs its `cert_file`")),
            spec.sasl.as_ref().and_then(SaslSpec::check),
        ];
        errors.into_iter().flatten().collect()
    }

    fn cautions(&self, spec: &Spec) -> Vec<FieldError> {
        // A file that cannot be read is reported when the connection is opened.
        let file = spec.properties_file.as_ref().and_then(|file| Properties::read(&file.0).ok()).unwrap_or_default();
        let uses_tls =
            spec.tls.as_ref().map_or(file.uses_tls().ok() != Some(Some(false)), |tls| matches!(tls, TlsSpec::On(_)));
        let caution = |(key, whose)| {
            let message = format!(
                "`{key}` in this file turns off the check of {whose} host name, so any certificate \
                 from a trusted authority is accepted; remove it once the certificates name their hosts"
            );
            FieldError::new("properties_file", message)
        };
        let brokers = file.name_check_turned_off().filter(|_| uses_tls).map(|key| (key, "a broker's"));
        let issuer = file.issuers_name_check_turned_off().filter(|_| spec.sasl.is_none());
        brokers.into_iter().chain(issuer.map(|key| (key, "the token endpoint's"))).map(caution).collect()
    }

    fn scope(&self, spec: &Spec) -> Option<String> {
        spec.cluster_id.clone()
    }

    fn signed_in_as(&self, spec: &Spec, context: &Context) -> Option<SignedInAs> {
        sign_in(&spec.user(context)?).map(SignedInAs::from)
    }

    async fn connect(&self, spec: &Spec, setup: &Setup) -> Result<Clients, ProviderError> {
        let user = spec.user(&setup.context);
        let sign_in = user.as_ref().and_then(sign_in);
        let in_scope = |id| match user.as_ref().and_then(|user| user.username.as_ref()?.reveal().ok()) {
            Some(name) => Clients::in_scope(id).with(Arc::new(OwnPrincipal(format!("User:{name}")))),
            None => Clients::in_scope(id),
        };
        if setup.context.sandbox.is_some() {
            let first = spec.bootstrap_servers.as_ref().and_then(|servers| servers.0.first());
            let id = spec.cluster_id.clone().unwrap_or_else(|| simulated_id(first.unwrap_or(&setup.name)));
            let http = simulated_http(setup)?;
            let rest = Arc::new(KafkaRest::new(http, id.clone()));
            let stand_in = Arc::new(StandIn { rest: Arc::clone(&rest), sign_in });
            return Ok(in_scope(id)
                .with::<dyn KafkaAdmin>(rest)
                .with::<dyn UserAdmin>(stand_in.clone())
                .with::<dyn QuotaAdmin>(stand_in.clone())
                .with::<dyn ConfigAdmin>(stand_in));
        }
        let access = spec.access(setup)?;
        let (cluster, id) = Cluster::connect(access, spec.cluster_id.as_deref(), setup).await?;
        let cluster = Arc::new(cluster);
        Ok(Groups::add_to(in_scope(id), &cluster)
            .with::<dyn UserAdmin>(Arc::new(Users::new(&cluster, sign_in)))
            .with::<dyn QuotaAdmin>(Arc::new(Quotas::new(&cluster)))
            .with(Arc::clone(&cluster))
            .with::<dyn ConfigAdmin>(cluster.clone())
            .with::<dyn KafkaAdmin>(Arc::new(Admin::new(cluster))))
    }

    async fn examine(&self, spec: &Spec, setup: &Setup, found: &mut Examination) -> Result<(), ProviderError> {
        spec.introduce(&setup.context, found);
        let clients = found.opened(self.connect(spec, setup).await?);
        examination::read_cluster(&clients, found).await?;
        // The sandbox has no brokers to ask.
        match clients.client::<Cluster>() {
            Ok(cluster) => rights::examine(cluster, found).await,
            Err(_) => Ok(()),
        }
    }
}

impl Spec {
    /// The sandbox takes no password from a file. One that cannot be read is reported by `access`.
    fn user(&self, context: &Context) -> Option<SaslSpec> {
        let file = self.properties_file.as_ref().filter(|_| context.sandbox.is_none());
        self.sasl.clone().or_else(|| Properties::read(&file?.0).ok()?.user())
    }

    /// Brokers do not say whom they take a client for, so this goes by its credential.
    fn introduce(&self, context: &Context, found: &mut Examination) {
        let file = self.properties_file.as_ref().filter(|_| context.sandbox.is_none());
        let certificate = match &self.tls {
            Some(TlsSpec::On(client)) => client.cert_file.as_ref(),
            _ => None,
        };
        let identity = match (self.user(context), certificate, file) {
            (Some(SaslSpec { username: Some(name), .. }), ..) => return found.signs_in_as("the user", &name),
            (Some(SaslSpec { client_id: Some(id), .. }), ..) => return found.signs_in_as("the OAuth client", &id),
            (Some(SaslSpec { mechanism: Mechanism::AwsMskIam, profile, .. }), ..) => aws::identity(profile.as_deref()),
            (Some(SaslSpec { token: Some(_), .. }), ..) => "the holder of its token".into(),
            (_, Some(certificate), None) => format!("the subject of the certificate {}", certificate.0.display()),
            (.., Some(file)) => format!("whoever {} names", file.0.display()),
            _ => NOBODY.into(),
        };
        found.identity = Some(identity);
    }

    fn access(&self, setup: &Setup) -> Result<Access, ProviderError> {
        let file = self.properties_file.as_ref().map(|file| Properties::read(&file.0)).transpose()?.unwrap_or_default();
        let bootstrap = match &self.bootstrap_servers {
            Some(servers) => servers.addresses(),
            None => Servers(file.bootstrap_servers()?).addresses(),
        };
        let bootstrap = bootstrap.map_err(ProviderError::refused)?;
        let sasl = match &self.sasl {
            Some(sasl) => Some(Sasl::new(sasl, &bootstrap, setup)?),
            None => file.sasl(&bootstrap, setup)?,
        };
        Ok(Access {
            bootstrap,
            tls: self.tls(&file, setup)?.map(Tls::config).transpose()?.map(|config| Arc::new(config).into()),
            sasl,
        })
    }

    fn tls(&self, file: &Properties, setup: &Setup) -> Result<Option<Tls>, ProviderError> {
        let ca_file = setup.settings.ca_file.as_ref();
        let is_msk = self.sasl.as_ref().is_some_and(|sasl| sasl.mechanism == Mechanism::AwsMskIam);
        let client = match &self.tls {
            Some(TlsSpec::On(client)) => client,
            None if file.uses_tls()?.unwrap_or(ca_file.is_some() || is_msk) => &ClientCertificate::default(),
            _ => return Ok(None),
        };
        let trusted = if ca_file.is_some() { Tls::of(&setup.settings)?.trusted } else { file.trusted()? };
        let identity = match &client.cert_file {
            Some(cert_file) => Some(Identity::read(&cert_file.0, client.key_file.as_ref().map(|file| &*file.0))?),
            None => file.identity()?,
        };
        Ok(Some(Tls { trusted, ignores_names: file.name_check_turned_off().is_some(), identity }))
    }
}

impl Servers {
    fn split(text: &str) -> Self {
        Self(text.split(',').map(str::trim).filter(|server| !server.is_empty()).map(String::from).collect())
    }

    fn addresses(&self) -> Result<Vec<Address>, String> {
        if self.0.is_empty() {
            return Err("at least one bootstrap server is needed".into());
        }
        self.0.iter().map(|server| Address::parse(server)).collect()
    }
}

impl<'de> Deserialize<'de> for Servers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TextOrList;

        impl<'de> Visitor<'de> for TextOrList {
            type Value = Servers;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("`host:port`, or a list of them")
            }

            fn visit_str<E>(self, text: &str) -> Result<Servers, E> {
                Ok(Servers::split(text))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Servers, A::Error> {
                Ok(Servers::split(&Vec::<String>::deserialize(SeqAccessDeserializer::new(list))?.join(",")))
            }
        }

        deserializer.deserialize_any(TextOrList)
    }
}

impl JsonSchema for Servers {
    fn schema_name() -> Cow<'static, str> {
        "BootstrapServers".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "array"], "items": { "type": "string" } })
    }
}

impl<'de> Deserialize<'de> for TlsSpec {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct FlagOrMap;

        impl<'de> Visitor<'de> for FlagOrMap {
            type Value = TlsSpec;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("true, false, or a map of `cert_file` and `key_file`")
            }

            fn visit_bool<E>(self, on: bool) -> Result<TlsSpec, E> {
                Ok(if on { TlsSpec::On(ClientCertificate::default()) } else { TlsSpec::Off })
            }

            /// A variable's value arrives as text.
            fn visit_str<E: de::Error>(self, text: &str) -> Result<TlsSpec, E> {
                let on = text.parse().map_err(|_| E::invalid_value(de::Unexpected::Str(text), &self))?;
                self.visit_bool(on)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<TlsSpec, A::Error> {
                ClientCertificate::deserialize(MapAccessDeserializer::new(map)).map(TlsSpec::On)
            }
        }

        deserializer.deserialize_any(FlagOrMap)
    }
}

impl JsonSchema for TlsSpec {
    fn schema_name() -> Cow<'static, str> {
        "KafkaTls".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "type": ["boolean", "string"] }, ClientCertificate::json_schema(generator)] })
    }
}
