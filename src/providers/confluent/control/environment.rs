use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::CONNECTIONS;
use super::client::{CLUSTERS, ControlPlane, ENVIRONMENTS, KEYS, Listed, Listing, REGISTRIES, objects_of};
use super::object::{Object, declared, find};
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Created, Diff, Effect, FieldError, Fields, Form, Forms, Identity, Job, Kind, KindInfo, Live, Observation,
    Parent, ProviderError, Target,
};

pub const PARENT: Parent = Parent { path: "environment", kind: "ConfluentEnvironment", output: "id" };
pub const PACKAGE: &str = "/stream_governance_config/package";
const REGISTRY_OUTPUTS: [&str; 2] = ["schema_registry_id", "schema_registry_endpoint"];

pub struct ConfluentEnvironment;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// With a package, the environment gets a Schema Registry along with its first cluster.
    stream_governance: Option<Package>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Package {
    Essentials,
    Advanced,
}

impl Package {
    fn word(self) -> &'static str {
        match self {
            Self::Essentials => "essentials",
            Self::Advanced => "advanced",
        }
    }
}

const FORMS: Forms = &[("name", Form::Text), ("stream_governance", Form::Caseless)];

#[async_trait]
impl Kind for ConfluentEnvironment {
    type Spec = Spec;
    type Client = ControlPlane;

    const INFO: KindInfo = KindInfo {
        identity: Identity::Id,
        holds_data: true,
        outputs: &["id", "crn", REGISTRY_OUTPUTS[0], REGISTRY_OUTPUTS[1]],
        set_by_create: &["stream_governance"],
        ..KindInfo::new(PARENT.kind, CONNECTIONS, FORMS)
    };

    fn check(&self, name: &str, _: &Spec) -> Vec<FieldError> {
        FieldError::if_blank("name", name).into_iter().collect()
    }

    fn fields(&self, name: &str, spec: &Spec) -> Fields {
        let package = spec.stream_governance.map(|package| package.word().to_owned());
        declared([("name", Some(name.to_owned())), ("stream_governance", package)])
    }

    async fn observe(
        &self,
        cloud: &ControlPlane,
        targets: &[Target<'_, Spec>],
    ) -> Result<Vec<Observation>, ProviderError> {
        let environments = cloud.list(&ENVIRONMENTS.all()).await?;
        let found: Vec<_> =
            targets.iter().map(|target| find(&environments, target, |other| other.name() == target.name)).collect();
        let ids = found.iter().flatten().flatten().map(|environment| environment.id.as_str());
        let registries = cloud.list_each(ids.map(registry_of).collect::<Vec<_>>()).await;
        let observation = |(target, found): (&Target<Spec>, Result<Option<&Object>, ProviderError>)| {
            Observation::from(found.map(|found| {
                let environment = found?;
                let mut live = read(environment);
                note_registry(&mut live, target, &registries, &environment.id);
                Some(live)
            }))
        };
        Ok(cloud.confirm(ENVIRONMENTS, targets, targets.iter().zip(found).map(observation).collect()).await)
    }

    fn review(&self, _: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
        let advanced = Some(Package::Advanced.word());
        for change in diff.changes.iter_mut().filter(|change| change.path == "stream_governance") {
            if change.desired.as_deref() == advanced {
                change.effect =
                    Effect::Risk("the advanced package is billed by the hour, and cannot be given up".into());
            } else if change.live.as_deref() == advanced && live.outputs.contains_key(REGISTRY_OUTPUTS[0]) {
                change.effect = Effect::Refused(
                    "the advanced package cannot be given up once the registry exists; declare `advanced`".into(),
                );
            }
        }
    }

    async fn create(&self, cloud: &ControlPlane, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        cloud.create(ENVIRONMENTS, body(job.target.name, spec)).await
    }

    async fn update(
        &self,
        cloud: &ControlPlane,
        spec: &Spec,
        live: &Live,
        job: &Job<'_, Spec>,
    ) -> Result<(), ProviderError> {
        cloud.patch(live, body(job.target.name, spec)).await
    }

    async fn delete(
        &self,
        cloud: &ControlPlane,
        live: &Live,
        _: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        cloud.delete(live, permit).await
    }

    async fn cascade(&self, cloud: &ControlPlane, _: &Target<'_, Spec>, live: &Live) -> Result<Cascade, ProviderError> {
        let id = live.id.as_deref().unwrap_or_default();
        let clusters = cloud.list(&CLUSTERS.of_environment(id)).await?;
        let objects = clusters.iter().map(|cluster| cluster.dependent("KafkaCluster")).collect();
        let mut cascade = Cascade { objects, ..Cascade::default() };
        cascade.objects.extend(super::role_binding::bound_on(cloud, &format!("environment={id}")).await?);
        for registry in cloud.list(&REGISTRIES.of_environment(id)).await? {
            let keys = cloud.list(&KEYS.all().with("spec.resource", &registry.id)).await?;
            cascade.objects.extend(keys.iter().map(|key| key.dependent("ApiKey")));
            cascade.scopes.extend(registry_endpoint(&registry).map(crate::scope::canonical));
            cascade.notes.push(format!("its Schema Registry {} goes too, with every subject", registry.id));
            cascade.scopes.push(registry.id);
        }
        Ok(cascade)
    }
}

fn read(environment: &Object) -> Live {
    let mut live = environment.live(&ENVIRONMENTS.all(), &[("name", "/display_name")]);
    if let Some(package) = environment.text(PACKAGE) {
        live.set("stream_governance", package.to_lowercase());
    }
    live.outputs.extend(environment.text("/metadata/resource_name").map(|crn| ("crn".into(), crn.into())));
    live
}

fn body(name: &str, spec: &Spec) -> Value {
    let governance = spec.stream_governance.map(|package| json!({ "package": package.word().to_uppercase() }));
    json!({ "display_name": name, "stream_governance_config": governance })
}

pub fn registry_of(environment: &str) -> Listing {
    REGISTRIES.of_environment(environment).optional()
}

pub fn registry_endpoint(registry: &Object) -> Option<&str> {
    registry.text("/spec/http_endpoint").or_else(|| registry.text("/spec/private_http_endpoint"))
}

/// Adds the outputs about an environment's registry. One that cannot be read is taken to be as recorded.
pub fn note_registry<S>(live: &mut Live, target: &Target<'_, S>, registries: &Listed, environment: &str) {
    let values = match objects_of(registries, &registry_of(environment)).map(<[_]>::first) {
        Ok(registry) => [registry.map(|registry| registry.id.as_str()), registry.and_then(registry_endpoint)],
        Err(_) => REGISTRY_OUTPUTS.map(|name| target.outputs.get(name).map(String::as_str)),
    };
    let outputs = REGISTRY_OUTPUTS.into_iter().zip(values);
    live.outputs.extend(outputs.filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned()))));
}
