//! What role bindings allow in Kafka clusters.

use std::collections::BTreeMap;

use async_trait::async_trait;

use super::{ORGANIZATION, RoleBinding, Spec, scope_of};
use crate::providers::confluent::control::adopt::{every_binding, in_every_environment};
use crate::providers::confluent::control::client::{CLUSTERS, ControlPlane};
use crate::providers::confluent::kafka_rest::is_cloud;
use crate::resource::grant::{ALL, ANY, Grant, Granting, Grants};
use crate::resource::{Cause, Change, Clients, Desired, Form, Kind, ProviderError};

/// These may do everything in each cluster under what they are bound on.
const ADMINS: [&str; 3] = ["OrganizationAdmin", "EnvironmentAdmin", "CloudClusterAdmin"];
const UNSEEN: &str = "Confluent lists only the role bindings that the connection may see, and not who signs in \
                      through an identity pool or a group mapping.";

/// No public route gives a role's operations. These are the ones that Confluent's CLI prints for its predefined roles.
fn operations(role: &str, resource: &str) -> Option<&'static [&'static str]> {
    Some(match (role, resource) {
        ("ResourceOwner", _) => &[ALL],
        ("DeveloperRead", "topic" | "group") => &["read"],
        ("DeveloperRead" | "DeveloperManage", "transactional_id") => &["describe"],
        ("DeveloperWrite", "topic" | "transactional_id") => &["write"],
        ("DeveloperWrite", "cluster") => &["idempotent_write"],
        ("DeveloperManage", "topic") => &["create", "delete", "describe_configs"],
        ("DeveloperManage", "group") => &["delete"],
        ("DeveloperManage", "cluster") => &["create", "describe_configs"],
        _ => return None,
    })
}

struct Binding<'b> {
    principal: &'b str,
    role: &'b str,
    scope: &'b str,
}

/// By a cluster's id, its environment's, where that is known.
type Clusters<'c> = BTreeMap<&'c str, Option<&'c str>>;

impl<'b> Binding<'b> {
    fn part(&self, word: &str) -> Option<&'b str> {
        self.scope.split('/').find_map(|segment| segment.strip_prefix(word)?.strip_prefix('='))
    }

    /// The last word of its CRN, and what that names.
    fn target(&self) -> (&'b str, &'b str) {
        self.scope.rsplit('/').next().and_then(|last| last.split_once('=')).unwrap_or((ORGANIZATION, ANY))
    }

    fn is_admin(&self) -> bool {
        ADMINS.contains(&self.role)
            && [ORGANIZATION, "environment", "cloud-cluster", "kafka"].contains(&self.target().0)
    }

    fn one_cluster(&self) -> Option<&'b str> {
        self.part("cloud-cluster").or_else(|| self.part("kafka")).filter(|id| !id.ends_with('*'))
    }

    /// The types of resource that it concerns in a cluster, each with a name and the operations.
    fn rights(&self) -> Vec<(&'static str, &'b str, &'static [&'static str])> {
        const CLUSTER: (&str, &str) = ("cluster", "kafka-cluster");
        if self.is_admin() {
            let everything = [("topic", ANY), ("group", ANY), ("transactional_id", ANY), CLUSTER];
            return everything.map(|(resource, name)| (resource, name, &[ALL][..])).into();
        }
        let (resource, name) = match self.target() {
            ("topic", name) => ("topic", name),
            ("group", name) => ("group", name),
            ("transactional-id", name) => ("transactional_id", name),
            ("kafka", _) => CLUSTER,
            _ => return Vec::new(),
        };
        vec![(resource, name, operations(self.role, resource).unwrap_or_default())]
    }

    fn grant(&self, cluster: Option<&str>, resource: &str, name: &str, operations: &[&str]) -> Grant {
        let name = Form::Encoded.canonical(name);
        let prefix = name.strip_suffix('*').filter(|prefix| !prefix.is_empty());
        Grant {
            cluster: cluster.map(String::from),
            denies: false,
            principal: self.principal.to_owned(),
            resource: resource.replace('-', "_"),
            name: prefix.unwrap_or(&name).to_owned(),
            prefixed: prefix.is_some(),
            host: ANY.to_owned(),
            role: Some(self.role.to_owned()),
            operations: operations.iter().map(ToString::to_string).collect(),
            key: format!("{} {} {}", self.principal, self.role, Form::Encoded.canonical(self.scope)),
        }
    }

    /// Never none: a binding that gives nothing in any cluster is still held.
    fn grants(&self, clusters: &Clusters) -> Vec<Grant> {
        let fits = |word: &str, id: &str| {
            self.part(word).is_none_or(|part| part.strip_suffix('*').map_or(part == id, |start| id.starts_with(start)))
        };
        let under = clusters.iter().filter(|(id, environment)| {
            fits("cloud-cluster", id) && environment.is_none_or(|environment| fits("environment", environment))
        });
        let ids = self.one_cluster().map_or_else(|| under.map(|(id, _)| *id).collect(), |id| vec![id]);
        let mut grants = Vec::new();
        for (resource, name, operations) in self.rights() {
            grants.extend(ids.iter().map(|id| self.grant(Some(id), resource, name, operations)));
        }
        if grants.is_empty() {
            let (resource, name) = self.target();
            grants.push(self.grant(self.one_cluster(), resource, name, if self.is_admin() { &[ALL] } else { &[] }));
        }
        grants
    }
}

#[async_trait]
impl Granting for RoleBinding {
    fn kind_name(&self) -> &'static str {
        Self::INFO.name
    }

    fn is_in_cluster(&self) -> bool {
        false
    }

    async fn list(&self, clients: &Clients, reached: &[String]) -> Result<Grants, ProviderError> {
        let cloud = clients.client::<ControlPlane>()?;
        let objects = every_binding(cloud).await?;
        let bindings = objects.iter().map(|object| {
            match ["/principal", "/role_name", "/crn_pattern"].map(|pointer| object.text(pointer)) {
                [Some(principal), Some(role), Some(crn)] => Ok(Binding { principal, role, scope: scope_of(crn) }),
                _ => {
                    Err(ProviderError::new(Cause::Unreachable, format!("the role binding {} lacks a field", object.id)))
                }
            }
        });
        let bindings = bindings.collect::<Result<Vec<_>, _>>()?;
        let spans_clusters = bindings.iter().any(|it| it.one_cluster().is_none() && !it.rights().is_empty());
        let listed = if spans_clusters { in_every_environment(cloud, CLUSTERS).await? } else { Vec::new() };

        let mut clusters: Clusters = reached.iter().filter(|id| is_cloud(id)).map(|id| (id.as_str(), None)).collect();
        clusters.extend(listed.iter().map(|cluster| (cluster.id.as_str(), cluster.text("/spec/environment/id"))));
        let unplaced = clusters.iter().filter(|(_, environment)| spans_clusters && environment.is_none());
        let unplaced = unplaced.map(|(id, _)| {
            format!("Confluent does not say where {id} is, so the roles on every environment are listed for it.")
        });
        Ok(Grants {
            grants: bindings.iter().flat_map(|binding| binding.grants(&clusters)).collect(),
            unseen: [UNSEEN.to_owned()].into_iter().chain(unplaced).collect(),
            has_roles: false,
        })
    }

    fn declared(&self, desired: &Desired) -> Vec<(String, String)> {
        Vec::from_iter(desired.known_key().map(|key| (key.to_owned(), String::new())))
    }

    fn added(&self, desired: &Desired, changes: &[Change]) -> Vec<Grant> {
        let is_new = changes.iter().any(|change| Self::INFO.is_immutable(&change.path) && change.desired.is_some());
        let Some(spec) = desired.spec.downcast_ref::<Spec>().filter(|_| is_new) else { return Vec::new() };
        Binding { principal: &spec.principal(), role: &spec.role, scope: &spec.scope() }.grants(&Clusters::new())
    }
}
