//! The kind `RoleBinding`.

mod grants;

use std::collections::{BTreeMap, BTreeSet};

use async_trait::async_trait;
use futures::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{BINDINGS, ControlPlane, Listing, objects_of, split_crn};
use super::object::{Object, declared, whereabouts};
use super::{CONNECTIONS, cluster, environment};
use crate::gate::DeletePermit;
use crate::providers::kafka::principal::{self, SERVICE_ACCOUNT};
use crate::resource::{
    Created, Dependent, FieldError, Fields, Form, Forms, Identity, Job, Kind, KindInfo, Live, Observation,
    ProviderError, Target,
};
use crate::units::minutes;

/// The `scope` of a binding on the whole organisation. Any other is a CRN's path under that.
const ORGANIZATION: &str = "organization";
/// Up to this many scopes in one environment are each read by themselves.
const FEW: usize = 3;

#[derive(Default)]
pub struct RoleBinding;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// Who gets the role, such as `User:u-abc123` or `User:pool-abc`. Give this or `service_account`.
    principal: Option<String>,
    /// The name of a `ServiceAccount` in the specs, or the display name of one that is managed elsewhere.
    service_account: Option<String>,
    /// The role, such as `CloudClusterAdmin`.
    role: String,
    /// With `true`, the role applies to the whole organisation.
    #[serde(default)]
    organization: bool,
    /// The name of a `ConfluentEnvironment`, or its id.
    environment: Option<String>,
    /// The name of a `KafkaCluster` in that environment, or its id.
    cluster: Option<String>,
    /// A topic in that cluster. A final `*` makes the name a prefix.
    topic: Option<String>,
    /// A consumer group in that cluster. A final `*` makes the name a prefix.
    group: Option<String>,
    /// A transactional id in that cluster. A final `*` makes the name a prefix.
    transactional_id: Option<String>,
    /// A connector in that cluster. A final `*` makes the name a prefix.
    connector: Option<String>,
    /// The id of the environment's Schema Registry.
    schema_registry: Option<String>,
    /// A subject in that registry. A final `*` makes the name a prefix.
    subject: Option<String>,
    /// A whole Confluent Resource Name pattern, for anything that the other fields cannot express.
    crn: Option<String>,
}

impl Spec {
    fn principal(&self) -> String {
        principal::of(self.principal.as_deref(), self.service_account.as_deref())
    }

    /// Each field that narrows the scope: its path, its word in a CRN, its value, and the field that it lies in.
    fn levels(&self) -> impl Iterator<Item = (&'static str, &'static str, &str, &'static str)> {
        let levels = [
            ("environment", "environment", &self.environment, ORGANIZATION),
            ("cluster", "cloud-cluster", &self.cluster, "environment"),
            ("topic", "topic", &self.topic, "cluster"),
            ("group", "group", &self.group, "cluster"),
            ("transactional_id", "transactional-id", &self.transactional_id, "cluster"),
            ("connector", "connector", &self.connector, "cluster"),
            ("schema_registry", "schema-registry", &self.schema_registry, "environment"),
            ("subject", "subject", &self.subject, "schema_registry"),
        ];
        levels.into_iter().filter_map(|(path, word, value, outer)| Some((path, word, value.as_deref()?, outer)))
    }

    fn scope(&self) -> String {
        if let Some(crn) = &self.crn {
            return scope_of(crn).to_owned();
        }
        let segments = self.levels().map(|(path, word, value, outer)| match &self.cluster {
            Some(cluster) if outer == "cluster" && path != "connector" => format!("kafka={cluster}/{word}={value}"),
            _ => format!("{word}={value}"),
        });
        segments.reduce(|outer, inner| format!("{outer}/{inner}")).unwrap_or_else(|| ORGANIZATION.to_owned())
    }
}

fn scope_of(crn: &str) -> &str {
    match split_crn(crn) {
        Some((_, "")) => ORGANIZATION,
        Some((_, path)) => path,
        None => crn,
    }
}

/// A spec that says the CRN with fields, if they can.
pub fn spec_of_binding(principal: &str, role: &str, crn: &str) -> Value {
    let mut spec = json!({ "principal": principal, "role": role });
    for segment in scope_of(crn).split('/') {
        match segment.split_once('=') {
            None => spec[ORGANIZATION] = true.into(),
            Some(("kafka", _)) => {}
            Some(("cloud-cluster", id)) => spec["cluster"] = id.into(),
            Some((word, value)) => spec[word.replace('-', "_")] = Form::Encoded.canonical(value).into(),
        }
    }
    let says_the_same =
        |said: Spec| Form::Encoded.same(&said.scope(), scope_of(crn)) && RoleBinding.check("", &said).is_empty();
    match Spec::deserialize(&spec).is_ok_and(says_the_same) {
        true => spec,
        false => json!({ "principal": principal, "role": role, "crn": crn }),
    }
}

fn crn_of(organization: &str, scope: &str) -> String {
    if scope == ORGANIZATION { organization.to_owned() } else { format!("{organization}/{scope}") }
}

fn environment_of(scope: &str) -> Option<&str> {
    scope.strip_prefix("environment=")?.split('/').next().filter(|id| !id.contains('*'))
}

fn listing(organization: &str, scope: &str) -> Listing {
    // The server may hold a name encoded, so the filter stops before the first that could be.
    let is_plain =
        |segment: &&str| segment.chars().all(|letter| letter.is_ascii_alphanumeric() || "=-_.*".contains(letter));
    let plain = scope.split('/').take_while(is_plain).collect::<Vec<_>>().join("/");
    let listing =
        BINDINGS.all().with("crn_pattern", &crn_of(organization, if plain.is_empty() { ORGANIZATION } else { &plain }));
    environment_of(scope).into_iter().fold(listing, Listing::inside)
}

const FORMS: Forms = &[("principal", Form::Text), ("role", Form::Text), ("scope", Form::Encoded)];

#[async_trait]
impl Kind for RoleBinding {
    type Spec = Spec;
    type Client = ControlPlane;

    const INFO: KindInfo = KindInfo {
        identity: Identity::Id,
        grants_access: true,
        remade_if_gone: true,
        successor_first: true,
        immutable: &["principal", "role", "scope"],
        parents: &[SERVICE_ACCOUNT, environment::PARENT, cluster::PARENT],
        looked_up: &[SERVICE_ACCOUNT.path],
        outputs: &["id", "crn"],
        access_lag: minutes(5),
        access_reaches: &[
            "kafka-rest",
            "kafka",
            "confluent-connect",
            "schema-registry",
            "confluent-flink",
            "confluent-tableflow",
        ],
        ..KindInfo::new("RoleBinding", CONNECTIONS, FORMS)
    };

    fn check(&self, _: &str, spec: &Spec) -> Vec<FieldError> {
        let mut errors = Vec::from_iter(FieldError::if_blank("role", &spec.role));
        errors.extend(principal::check(spec.principal.as_deref(), spec.service_account.as_deref()));
        if spec.crn.as_ref().is_some_and(|crn| split_crn(crn).is_none()) {
            errors.push(FieldError::new("crn", "a CRN starts with `crn://confluent.cloud/organization=`"));
        }
        let ways = [spec.organization, spec.levels().next().is_some(), spec.crn.is_some()];
        if ways.into_iter().filter(|given| *given).count() != 1 {
            let message = "say where the role applies with one of `environment`, `organization: true` and `crn`";
            errors.push(FieldError::new("role", message));
        }
        let mut narrowed = BTreeMap::new();
        for (path, _, value, outer) in spec.levels() {
            errors.extend(FieldError::if_blank(path, value));
            if outer != ORGANIZATION && spec.levels().all(|(other, ..)| other != outer) {
                errors.push(FieldError::new(path, format!("`{path}` needs the `{outer}` that it is in")));
            }
            if let Some(rival) = narrowed.insert(outer, path) {
                errors.push(FieldError::new(
                    path,
                    format!("a binding is on `{rival}` or on `{path}`; write one for each"),
                ));
            }
        }
        errors
    }

    fn key(&self, _: &str, spec: &Spec) -> String {
        format!("{} {} {}", spec.principal(), spec.role, Form::Encoded.canonical(&spec.scope()))
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        let role = spec.role.clone();
        declared([("principal", Some(spec.principal())), ("role", Some(role)), ("scope", Some(spec.scope()))])
    }

    async fn observe(
        &self,
        cloud: &ControlPlane,
        targets: &[Target<'_, Spec>],
    ) -> Result<Vec<Observation>, ProviderError> {
        let organizations = join_all(targets.iter().map(|target| organization(cloud, target))).await;
        let places: Vec<_> = targets.iter().map(|target| whereabouts(target, "scope")).zip(organizations).collect();

        // The filter matches in part, so one list of a busy environment finds most. What it lacks is asked for exactly.
        let mut scopes: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for (scope, organization) in &places {
            if let (Some(environment), Ok(organization)) = (environment_of(scope), organization) {
                let wide = listing(organization, &format!("environment={environment}")).optional();
                scopes.entry(wide).or_default().insert(*scope);
            }
        }
        let busy = scopes.into_iter().filter(|(_, scopes)| scopes.len() > FEW).map(|(wide, _)| wide);
        let seen = cloud.list_each(busy.collect()).await;
        let seen: Vec<_> = seen.into_values().flatten().flatten().collect();
        let early: Vec<_> = targets.iter().map(|target| find(&seen, target)).collect();

        let exact: Vec<_> = places.into_iter().map(|(scope, organization)| Ok(listing(organization?, scope))).collect();
        let missing = exact.iter().zip(&early).filter(|(_, found)| found.is_none());
        let listed = cloud.list_each(missing.filter_map(|(exact, _)| exact.clone().ok()).collect()).await;
        let observations = targets.iter().zip(exact).zip(early).map(|((target, exact), early)| {
            let exact: Result<Listing, ProviderError> = exact;
            let exact = exact?;
            let found = if early.is_some() { early } else { find(objects_of(&listed, &exact)?, target) };
            Ok(found.map(|binding| read(binding, &exact)))
        });
        Ok(cloud.confirm(BINDINGS, targets, observations.map(Observation::from).collect()).await)
    }

    async fn create(&self, cloud: &ControlPlane, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let crn = crn_of(organization(cloud, &job.target).await?, &spec.scope());
        let body = json!({ "principal": spec.principal(), "role_name": spec.role, "crn_pattern": crn });
        cloud.create(&BINDINGS.all(), body).await
    }

    async fn update(&self, _: &ControlPlane, _: &Spec, _: &Live, _: &Job<'_, Spec>) -> Result<(), ProviderError> {
        Err(ProviderError::refused("a role binding cannot be changed in place; plan again"))
    }

    async fn delete(
        &self,
        cloud: &ControlPlane,
        live: &Live,
        _: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        cloud.revoke(BINDINGS, live, permit).await
    }

    fn parties(&self, path: &str, value: &str) -> Vec<String> {
        Vec::from_iter((path != "role").then(|| Form::Encoded.canonical(value).into_owned()))
    }
}

async fn organization<'a>(cloud: &'a ControlPlane, target: &Target<'a, Spec>) -> Result<&'a str, ProviderError> {
    let known = target.outputs.get("crn").into_iter().chain(target.spec.and_then(|spec| spec.crn.as_ref()));
    match known.filter_map(|crn| split_crn(crn)).next() {
        Some((organization, _)) => Ok(organization),
        None => cloud.organization().await,
    }
}

/// Bindings that agree in all three fields are interchangeable, so the first will do.
fn find<'o>(bindings: &'o [Object], target: &Target<'_, Spec>) -> Option<&'o Object> {
    let wanted = ["principal", "role"].map(|path| Some(whereabouts(target, path)));
    bindings.iter().find(|binding| match target.id {
        Some(id) => binding.id == id,
        None => {
            let scope = binding.text("/crn_pattern").map(scope_of);
            [binding.text("/principal"), binding.text("/role_name")] == wanted
                && scope.is_some_and(|scope| Form::Encoded.same(scope, whereabouts(target, "scope")))
        }
    })
}

fn read(binding: &Object, listing: &Listing) -> Live {
    let mut live = binding.live(listing, &[("principal", "/principal"), ("role", "/role_name")]);
    let crn = binding.text("/crn_pattern").unwrap_or_default();
    live.set("scope", scope_of(crn));
    live.outputs.insert("crn".into(), crn.into());
    live
}

/// The bindings that go with an environment or a cluster, given as its part of a CRN.
pub async fn bound_on(cloud: &ControlPlane, scope: &str) -> Result<Vec<Dependent>, ProviderError> {
    let mut bindings = cloud.list(&listing(cloud.organization().await?, scope)).await?;
    // The filter matches in part, and one id may begin with another.
    bindings.retain(|binding| {
        let within = scope_of(binding.text("/crn_pattern").unwrap_or_default()).strip_prefix(scope);
        within.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    });
    Ok(bindings.iter().map(dependent).collect())
}

async fn bindings_of(cloud: &ControlPlane, account: &str) -> Result<Vec<Object>, ProviderError> {
    cloud.list(&listing(cloud.organization().await?, ORGANIZATION).with("principal", &format!("User:{account}"))).await
}

/// The bindings that go with an account.
pub async fn held_by(cloud: &ControlPlane, account: &str) -> Result<Vec<Dependent>, ProviderError> {
    Ok(bindings_of(cloud, account).await?.iter().map(dependent).collect())
}

/// Each role of an account, and what it is bound on.
pub async fn roles_of(cloud: &ControlPlane, account: &str) -> Result<Vec<(String, String)>, ProviderError> {
    let role =
        |binding: &Object| Some((binding.text("/role_name")?.into(), scope_of(binding.text("/crn_pattern")?).into()));
    Ok(bindings_of(cloud, account).await?.iter().filter_map(role).collect())
}

fn dependent(binding: &Object) -> Dependent {
    let [role, principal] = ["/role_name", "/principal"].map(|pointer| binding.text(pointer).unwrap_or_default());
    Dependent { name: format!("{role} of {principal} ({})", binding.id), ..binding.dependent(RoleBinding::INFO.name) }
}
