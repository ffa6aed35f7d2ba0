use async_trait::async_trait;

use super::client::{CLUSTERS, ControlPlane, ENVIRONMENTS, Listed, Listing, REGISTRIES, objects_of};
use super::object::Object;
use super::table::{CRN, Hooks, Row, Table, Type, Update};
use crate::resource::{AnySpec, Cascade, Diff, Effect, Live, Parent, ProviderError, Target};

pub const PARENT: Parent = Parent { path: "environment", kind: "ConfluentEnvironment", output: "id" };
pub const PACKAGE: &str = "/stream_governance_config/package";
const REGISTRY_OUTPUTS: [&str; 2] = ["schema_registry_id", "schema_registry_endpoint"];

pub static TABLE: Table = Table {
    update: Update::Whole,
    rows: &[Row::new(
        "stream_governance",
        Type::Word(&["essentials", "advanced"]),
        "The Stream Governance package. With one, the environment gets a Schema Registry with its first cluster.",
    )
    .at("stream_governance_config/package")
    .terraform("stream_governance.package")],
    outputs: &[CRN],
    holds_data: true,
    terraform: &["confluent_environment", "confluentcloud_environment"],
    is_optional: false,
    may_go_by_id: false,
    hooks: &Environment,
    ..Table::new(PARENT.kind, "an environment", ENVIRONMENTS)
};

struct Environment;

#[async_trait]
impl Hooks for Environment {
    fn outputs(&self) -> &'static [&'static str] {
        &REGISTRY_OUTPUTS
    }

    async fn observe(&self, cloud: &ControlPlane, target: &Target<'_, AnySpec>, live: &mut Live) {
        let id = live.id.clone().unwrap_or_default();
        note_registry(live, target, &cloud.list_each(vec![registry_of(&id)]).await, &id);
    }

    fn review(&self, live: &Live, diff: &mut Diff) {
        for change in diff.changes.iter_mut().filter(|change| change.path == "stream_governance") {
            if change.desired.as_deref() == Some("advanced") {
                change.effect =
                    Effect::Risk("the advanced package is billed by the hour, and cannot be given up".into());
            } else if change.live.as_deref() == Some("advanced") && live.outputs.contains_key(REGISTRY_OUTPUTS[0]) {
                change.effect = Effect::Refused(
                    "the advanced package cannot be given up once the registry exists; declare `advanced`".into(),
                );
            }
        }
    }

    async fn cascade(&self, cloud: &ControlPlane, id: &str, cascade: &mut Cascade) -> Result<(), ProviderError> {
        // Each of its Flink regions is a scope under this one.
        cascade.scopes.push(id.to_owned());
        let clusters = cloud.list(&CLUSTERS.of_environment(id)).await?;
        cascade.objects.extend(clusters.iter().map(|cluster| cluster.dependent("KafkaCluster")));
        cascade.objects.extend(super::role_binding::bound_on(cloud, &format!("environment={id}")).await?);
        cascade.objects.extend(super::identity::ip_filter::scoped_to(cloud, id).await?);
        for registry in cloud.list(&REGISTRIES.of_environment(id)).await? {
            cascade.objects.extend(cloud.keys_of("spec.resource", &registry.id).await?);
            cascade.scopes.extend(registry_endpoint(&registry).map(crate::scope::canonical));
            cascade.notes.push(format!("its Schema Registry {} goes too, with every subject", registry.id));
            cascade.scopes.push(registry.id);
        }
        Ok(())
    }
}

pub fn registry_of(environment: &str) -> Listing {
    REGISTRIES.of_environment(environment).optional()
}

pub fn registry_endpoint(registry: &Object) -> Option<&str> {
    registry.text("/spec/http_endpoint").or_else(|| registry.text("/spec/private_http_endpoint"))
}

/// Adds the outputs about an environment's registry. One that cannot be read is taken to be as recorded.
pub fn note_registry<S: ?Sized>(live: &mut Live, target: &Target<'_, S>, registries: &Listed, environment: &str) {
    let values = match objects_of(registries, &registry_of(environment)).map(<[_]>::first) {
        Ok(registry) => [registry.map(|registry| registry.id.as_str()), registry.and_then(registry_endpoint)],
        Err(_) => REGISTRY_OUTPUTS.map(|name| target.outputs.get(name).map(String::as_str)),
    };
    let outputs = REGISTRY_OUTPUTS.into_iter().zip(values);
    live.outputs.extend(outputs.filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned()))));
}
