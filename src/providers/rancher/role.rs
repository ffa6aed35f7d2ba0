use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::api::{Api, ROLES, Wanted, observation};
use super::binding::granted_with;
use super::object::{MAPS, Metadata, Object, Strings};
use super::settings::{Row, Shape, Table, row};
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Created, Diff, Effect, FieldError, Fields, Form, Identity, Job, Kind, KindInfo, Live, Observation, Parent,
    ProviderError, Target,
};

const INHERITED: &str = "role_template_ids";
const OF_CLUSTERS: Table = Table(&rows("clusterCreatorDefault"));
const OF_PROJECTS: Table = Table(&rows("projectCreatorDefault"));

const fn rows(default_role: &'static str) -> [Row; 6] {
    [
        row("context", "context", Shape::Text),
        row("rules", "rules", Shape::List),
        row(INHERITED, "roleTemplateIds", Shape::List),
        row("locked", "locked", Shape::Flag),
        row("hidden", "hidden", Shape::Flag),
        row("default_role", default_role, Shape::Flag),
    ]
}

pub fn settings(context: &str) -> Table {
    if context == "project" { OF_PROJECTS } else { OF_CLUSTERS }
}

/// A role template: what a binding gives on a cluster or in a project.
pub struct RancherRole;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Spec {
    /// Whether the role is given in a cluster or in a project.
    context: Context,
    /// The role's own rights. The list is compared as a whole.
    rules: Option<Vec<Rule>>,
    /// The roles whose rights it includes, as names of `RancherRole` documents or ids such as `read-only`.
    role_template_ids: Option<Vec<String>>,
    /// With `true`, the role cannot be given to anyone new.
    locked: Option<bool>,
    /// With `true`, Rancher's UI does not offer the role.
    hidden: Option<bool>,
    /// With `true`, whoever creates a cluster or a project gets the role.
    default_role: Option<bool>,
    /// A description for people to read.
    description: Option<String>,
    /// Labels for it. Only the keys that you declare are compared.
    #[serde(default)]
    labels: Strings,
    /// Annotations for it. Only the keys that you declare are compared.
    #[serde(default)]
    annotations: Strings,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Context {
    Cluster,
    Project,
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
struct Rule {
    /// The API groups of the resources. `""` is Kubernetes' core group.
    api_groups: Vec<String>,
    /// The types of resource, such as `deployments`. Give these with `api_groups`, or give `non_resource_urls`.
    resources: Vec<String>,
    /// Limits the rule to objects with these names.
    resource_names: Vec<String>,
    /// Paths that are not resources, such as `/healthz`.
    non_resource_urls: Vec<String>,
    /// What may be done, such as `get` or `update`. Every rule needs at least one.
    verbs: Vec<String>,
}

impl Spec {
    fn metadata(&self) -> Metadata<'_> {
        Metadata { description: self.description.as_deref(), labels: &self.labels, annotations: &self.annotations }
    }

    fn table(&self) -> Table {
        if matches!(self.context, Context::Project) { OF_PROJECTS } else { OF_CLUSTERS }
    }
}

#[async_trait]
impl Kind for RancherRole {
    type Spec = Spec;
    type Client = Api;

    const INFO: KindInfo = KindInfo {
        identity: Identity::Id,
        immutable: &["context"],
        open_maps: &MAPS,
        resettable: &["description", "labels", "annotations", "rules", INHERITED, "locked", "hidden", "default_role"],
        parents: &[Parent { path: INHERITED, kind: "RancherRole", output: "id" }],
        outputs: &["id"],
        ..KindInfo::new("RancherRole", super::CONNECTIONS, &[("", Form::Text)])
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let mut errors = spec.metadata().errors();
        errors.extend(FieldError::if_blank("name", name));
        for (at, rule) in spec.rules.iter().flatten().enumerate() {
            let for_urls = !rule.non_resource_urls.is_empty();
            if rule.verbs.is_empty() || [&rule.api_groups, &rule.resources].iter().any(|it| it.is_empty() != for_urls) {
                let message = "a rule needs `verbs`, and either `api_groups` with `resources`, or `non_resource_urls`";
                errors.push(FieldError::new(format!("rules.{at}"), message));
            }
        }
        errors
    }

    fn key(&self, name: &str, _: &Spec) -> String {
        name.trim().to_owned()
    }

    fn fields(&self, name: &str, spec: &Spec) -> Fields {
        spec.metadata().fields(name).into_iter().chain(spec.table().fields("", &json!(spec))).collect()
    }

    async fn observe(&self, api: &Api, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        let wanted: Vec<_> = targets.iter().map(Wanted::from).collect();
        Ok(api.find(ROLES, &wanted).await?.into_iter().map(|found| observation(found, to_live)).collect())
    }

    fn review(&self, _: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
        let is_built_in = live.undeletable.is_some();
        for change in &mut diff.changes {
            change.effect = match change.path.as_str() {
                "name" | "description" | "context" | "hidden" | "rules" | INHERITED if is_built_in => {
                    Effect::Refused(format!("it is built in, so its `{}` cannot be changed", change.path))
                }
                "rules" | INHERITED => Effect::Risk("it changes the rights of everyone who has the role".into()),
                _ => continue,
            };
        }
    }

    async fn create(&self, api: &Api, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let mut body = spec.metadata().creation(job.target.name, job.target.marker);
        spec.table().merge(&mut body, &json!(spec), job.changes);
        Ok(api.create(ROLES, &body).await?.made())
    }

    async fn update(&self, api: &Api, spec: &Spec, live: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
        let current = api.current(ROLES, Object::of(live)?.id()).await?;
        let mut body = current.metadata_update(job.changes);
        body["name"] = job.target.name.into();
        spec.table().merge(&mut body, &json!(spec), job.changes);
        api.update(ROLES, current.id(), &body).await
    }

    async fn delete(
        &self,
        api: &Api,
        live: &Live,
        _: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        api.delete(ROLES, live, permit).await
    }

    /// Rancher lets a role go that is still bound, and those bindings then give nothing.
    async fn cascade(&self, api: &Api, _: &Target<'_, Spec>, live: &Live) -> Result<Cascade, ProviderError> {
        let id = Object::of(live)?.id();
        let (mut users, roles) = tokio::try_join!(granted_with(api, ("roleTemplateId", id)), api.list(ROLES, None))?;
        let inherits =
            |role: &&Object| role.get("roleTemplateIds").as_array().is_some_and(|ids| ids.contains(&json!(id)));
        users.extend(roles.iter().filter(inherits).map(|role| role.dependent(Self::INFO.name)));
        Ok(Cascade { users, ..Cascade::default() })
    }
}

fn to_live(role: Object) -> Live {
    let mut live = role.to_live();
    settings(role.text("context")).observe("", &role.to_value(), &mut live);
    live.undeletable = (*role.get("builtin") == true)
        .then(|| "it is built in; let go of it with `external: true` or `reconcile state forget`".into());
    live
}
