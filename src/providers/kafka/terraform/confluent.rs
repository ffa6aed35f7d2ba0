//! Where the resources of Confluent's provider are, as far as their state tells.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use crate::resource::{
    Credential, Inheritance, Instance, Origin, Output, Placeholder, ProviderBlock, Site, TerraformState,
};

pub const CLUSTER_TYPE: &str = "confluent_kafka_cluster";
pub const ENVIRONMENT_TYPE: &str = "confluent_environment";
pub const KEY_TYPE: &str = "confluent_api_key";
const REGISTRY_TYPE: &str = "confluent_schema_registry_cluster";

const CLOUD: &str = "confluent-cloud";
const CLOUD_KEY: &[Credential] =
    &[("api_key", &["CONFLUENT_CLOUD_API_KEY"]), ("api_secret", &["CONFLUENT_CLOUD_API_SECRET"])];
const KAFKA_KEY: &[Credential] = &[("api_key", &["KAFKA_API_KEY"]), ("api_secret", &["KAFKA_API_SECRET"])];
const REGISTRY_KEY: &[Credential] =
    &[("api_key", &["SCHEMA_REGISTRY_API_KEY"]), ("api_secret", &["SCHEMA_REGISTRY_API_SECRET"])];

pub struct Places<'a> {
    state: &'a TerraformState,
    /// For each provider block whose organisation is known, the first block of that organisation.
    first_blocks: HashMap<&'a ProviderBlock, &'a ProviderBlock>,
}

impl<'a> Places<'a> {
    pub fn of(state: &'a TerraformState) -> Self {
        let crn = |instance: &'a Instance| {
            let environment = || state.find(ENVIRONMENT_TYPE, instance.text("environment.id")?)?.text("resource_name");
            let own = ["resource_name", "rbac_crn", "crn_pattern"].into_iter().find_map(|path| instance.text(path));
            own.or_else(environment)?.strip_prefix("crn://confluent.cloud/organization=")?.split('/').next()
        };
        let telling =
            [ENVIRONMENT_TYPE, CLUSTER_TYPE, "confluent_organization", "confluent_role_binding", "confluent_connector"];
        let instances = telling.into_iter().flat_map(|resource_type| state.known(resource_type));
        let organizations: BTreeMap<_, _> =
            instances.filter_map(|instance| Some((&instance.provider, crn(instance)?))).collect();
        let first = |wanted: &str| organizations.iter().find(|(_, other)| **other == wanted).map(|(block, _)| *block);
        let first_blocks =
            organizations.iter().filter_map(|(block, organization)| Some((*block, first(organization)?)));
        Self { state, first_blocks: first_blocks.collect() }
    }

    fn cloud_block(&self, instance: &Instance) -> ProviderBlock {
        self.first_blocks.get(&instance.provider).copied().unwrap_or(&instance.provider).clone()
    }

    fn inheriting(&self, instance: &Instance, fields: &'static [&'static str]) -> Option<Inheritance> {
        Some(Inheritance { from: CLOUD, provider: self.cloud_block(instance), fields })
    }

    /// Provider blocks that are known to be of one organisation share a connection.
    pub fn cloud(&self, instance: &Instance) -> Site {
        let site = Site::new(CLOUD, "confluent", instance, json!({}));
        let inherits = self.inheriting(instance, &["endpoint", "ca_file"]);
        Site { provider: self.cloud_block(instance), credentials: CLOUD_KEY, inherits, ..site }
    }

    /// Its display name, after its environment's if another cluster has the same.
    pub fn cluster_name(&self, id: &str) -> Option<String> {
        let cluster = self.state.find(CLUSTER_TYPE, id)?;
        let name = cluster.text("display_name")?;
        let mut clusters = self.state.known(CLUSTER_TYPE);
        let is_shared = clusters.any(|other| other.text("display_name") == Some(name) && other.text("id") != Some(id));
        let environment = cluster.text("environment.id").filter(|_| is_shared).and_then(|id| self.environment_name(id));
        Some(environment.map_or_else(|| name.to_owned(), |environment| format!("{environment} {name}")))
    }

    pub fn environment_name(&self, id: &str) -> Option<&str> {
        self.state.find(ENVIRONMENT_TYPE, id)?.text("display_name")
    }

    /// `block` is the attribute that holds `rest_endpoint` and `credentials`, or empty if the instance itself does.
    pub fn kafka_rest(&self, cluster_id: &str, instance: &Instance, block: &str) -> Site {
        let text = |path: &str| instance.text(format!("{block}.{path}").trim_start_matches('.'));
        let endpoint = text("rest_endpoint").or_else(|| text("http_endpoint"));
        let spec = json!({
            "endpoint": endpoint.map_or_else(
                || Placeholder::setting("KAFKA_REST_ENDPOINT", "https://kafka.invalid"),
                |endpoint| cluster(cluster_id).sibling("rest_endpoint", endpoint).into(),
            ),
            "cluster_id": Value::from(cluster(cluster_id)),
        });
        let site = Site {
            label: self.cluster_name(cluster_id),
            id: Some(cluster_id.to_owned()),
            scope: Some(cluster_id.to_owned()),
            credentials: KAFKA_KEY,
            ..Site::new("kafka-rest", "kafka", instance, spec)
        };
        self.signed_in(site, instance, text("credentials.key").zip(text("credentials.secret")), endpoint.is_some())
    }

    /// The cluster of a topic or an ACL. Only its id is sure to name it.
    pub(super) fn cluster_of(&self, instance: &Instance) -> Result<Site, String> {
        let cluster_id = instance.text("id").and_then(|id| id.split_once('/')).map(|(cluster_id, _)| cluster_id);
        let cluster_id = cluster_id.or_else(|| instance.text("kafka_cluster"));
        Ok(self.kafka_rest(cluster_id.map_or_else(|| instance.require("kafka_cluster.id"), Ok)?, instance, ""))
    }

    pub fn registry(&self, id: Option<&str>, instance: &Instance) -> Site {
        let endpoint = instance.text("rest_endpoint");
        let written = |endpoint: &str| match id {
            Some(id) => registry(id).sibling("schema_registry_endpoint", endpoint).into(),
            None => Value::from(endpoint),
        };
        let setting = || Placeholder::setting("SCHEMA_REGISTRY_REST_ENDPOINT", "https://registry.invalid");
        let spec = json!({ "endpoint": endpoint.map_or_else(setting, written), "cluster_id": id.map(registry).map(Value::from) });
        let environment = self.registries().find(|(other, _)| Some(*other) == id).map(|(_, environment)| environment);
        let site = Site {
            label: environment.and_then(|id| self.environment_name(id)).map(|name| format!("{name} registry")),
            id: id.map(String::from),
            scope: endpoint.and_then(crate::http::canonical_endpoint),
            credentials: REGISTRY_KEY,
            ..Site::new("schema-registry", "registry", instance, spec)
        };
        let key = instance.text("credentials.key").zip(instance.text("credentials.secret"));
        self.signed_in(site, instance, key, endpoint.is_some())
    }

    /// The ids of the registries that the state mentions, and of their environments.
    fn registries(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let read = self.state.known(REGISTRY_TYPE).map(|it| it.text("id").zip(it.text("environment.id")));
        let opened = self
            .state
            .managed(KEY_TYPE)
            .map(|key| key.text("managed_resource.id").zip(key.text("managed_resource.environment.id")));
        read.chain(opened).flatten().filter(|(id, _)| id.starts_with("lsrc-"))
    }

    /// What a `KafkaCluster` in this environment says of its registry.
    pub fn registry_outputs(&self, environment: &str) -> [(&'static str, Option<&'a str>); 2] {
        let id = self.registries().find(|(_, other)| *other == environment).map(|(id, _)| id);
        let endpoint = id.and_then(|id| self.state.find(REGISTRY_TYPE, id)?.text("rest_endpoint"));
        [("schema_registry_id", id), ("schema_registry_endpoint", endpoint)]
    }

    /// A resource that has an endpoint of its own and no key was made under the provider's `oauth`.
    pub fn signed_in(
        &self,
        mut site: Site,
        instance: &Instance,
        key: Option<(&str, &str)>,
        has_endpoint: bool,
    ) -> Site {
        if let Some((key, secret)) = key {
            site.spec["api_key"] = Placeholder::secret(Some(key));
            site.spec["api_secret"] = Placeholder::secret(Some(secret));
        }
        let fields: &[&str] = if key.is_none() && has_endpoint { &["oauth", "ca_file"] } else { &["ca_file"] };
        Site { inherits: self.inheriting(instance, fields), ..site }
    }

    /// Managed connectors are served by the control plane, and so reached as it is.
    pub(super) fn connect(&self, instance: &Instance) -> Result<Site, String> {
        let cluster_id = instance.require("kafka_cluster.id")?;
        let environment = Output::identifying("ConfluentEnvironment", "id", instance.require("environment.id")?);
        let spec = json!({ "environment": Value::from(environment), "cluster_id": Value::from(cluster(cluster_id)) });
        let shared = &["endpoint", "api_key", "api_secret", "oauth", "ca_file", "request_timeout", "retry_for"];
        Ok(Site {
            label: self.cluster_name(cluster_id).map(|name| format!("{name} connect")),
            id: Some(format!("{cluster_id}-connect")),
            scope: Some(cluster_id.to_owned()),
            provider: self.cloud_block(instance),
            credentials: CLOUD_KEY,
            inherits: self.inheriting(instance, shared),
            ..Site::new("confluent-connect", "connect", instance, spec)
        })
    }
}

pub fn cluster(id: &str) -> Output<'_> {
    Output::identifying("KafkaCluster", "id", id)
}

/// It is taken from a cluster, whose outputs are there in the apply that makes both.
pub fn registry(id: &str) -> Output<'_> {
    Output::identifying("KafkaCluster", "schema_registry_id", id)
}

/// The variables, beginning with `prefix`, that tell an importer of a Kafka cluster.
pub fn kafka_variables(prefix: &str) -> Vec<(String, Origin)> {
    variables(prefix, KAFKA_KEY)
}

pub fn registry_variables() -> Vec<(String, Origin)> {
    variables("IMPORT_SCHEMA_REGISTRY", REGISTRY_KEY)
}

pub fn variables(prefix: &str, key: &[Credential]) -> Vec<(String, Origin)> {
    let endpoint = (format!("{prefix}_REST_ENDPOINT"), Origin::Connection("endpoint", None));
    let key = key.iter().map(|(field, usual)| {
        (format!("{prefix}_{}", field.to_uppercase()), Origin::Connection(field, usual.first().copied()))
    });
    [endpoint].into_iter().chain(key).collect()
}
