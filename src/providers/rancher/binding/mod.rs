mod preflight;

use std::collections::BTreeMap;

use async_trait::async_trait;
use futures::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

pub use self::preflight::require_subject;
use super::api::{Api, CLUSTER_BINDINGS, Collection, PROJECT_BINDINGS, Wanted, key, observation};
use super::labels::check_dns_label;
use super::object::{Object, ParentId};
use crate::gate::DeletePermit;
use crate::resource::{
    Cause, Created, Dependent, FieldError, Fields, Form, Forms, Health, Job, Kind, KindInfo, Level, Live, Observation,
    Parent, Proposal, ProviderError, Target, Verdict,
};

/// Whom a role is for: the spec's key, and Rancher's fields for an id and for a principal.
pub const SUBJECTS: [(&str, &str, &str); 2] =
    [("user", "userId", "userPrincipalId"), ("group", "groupId", "groupPrincipalId")];

pub struct RancherRoleBinding;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The cluster in which the role applies, by its name in the specs or its id. Give this or `project`.
    cluster: Option<String>,
    /// The project in which the role applies, by its name in the specs or its id.
    project: Option<String>,
    /// The name of a `RancherRole`, or a role template's id, such as `cluster-member` or `read-only`. The plan checks
    /// that it exists, fits and is not locked.
    role: String,
    /// The name of a `RancherUser`, an id such as `u-abc12`, or a principal such as `azuread_user://…`. Give this or
    /// `group`.
    user: Option<String>,
    /// A principal such as `azuread_group://…`, or a group's id.
    group: Option<String>,
}

impl Spec {
    fn parent(&self) -> &str {
        self.cluster.as_deref().or(self.project.as_deref()).unwrap_or_default()
    }
}

/// Where a role holds: `cluster` or `project`, as both the spec and Rancher call it.
pub fn context(parent: &str) -> (&'static str, Collection<'static>) {
    if parent.contains(':') { ("project", PROJECT_BINDINGS) } else { ("cluster", CLUSTER_BINDINGS) }
}

pub fn is_principal(subject: &str) -> bool {
    subject.contains("://")
}

/// `local://u-abc12` is the principal of the user `u-abc12`.
fn without_local(subject: &str) -> &str {
    subject.strip_prefix("local://").unwrap_or(subject)
}

pub const USER_FORM: Form = Form::Own(|user| without_local(user).to_owned());

const FORMS: Forms = &[
    ("cluster", Form::Text),
    ("project", Form::Text),
    ("role", Form::Text),
    ("user", USER_FORM),
    ("group", Form::Text),
];

#[async_trait]
impl Kind for RancherRoleBinding {
    type Spec = Spec;
    type Client = Api;

    const INFO: KindInfo = KindInfo {
        derived_id: true,
        grants_access: true,
        remade_if_gone: true,
        immutable: &["role", "user", "group"],
        parents: &[
            Parent { path: "cluster", kind: "RancherCluster", output: "id" },
            Parent { path: "cluster", kind: "RancherProvisionedCluster", output: "cluster_id" },
            Parent { path: "role", kind: "RancherRole", output: "id" },
            Parent { path: "user", kind: "RancherUser", output: "id" },
            Parent { path: "project", kind: "RancherProject", output: "id" },
        ],
        outputs: &["id"],
        preflights_incomplete: true,
        ..KindInfo::new("RancherRoleBinding", super::CONNECTIONS, FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let one_of = |(first, second): (&str, &str), given: [&Option<String>; 2]| {
            (given[0].is_some() == given[1].is_some())
                .then(|| FieldError::new(second, format!("a binding needs exactly one of `{first}` and `{second}`")))
        };
        let errors = [
            check_dns_label(name),
            FieldError::if_blank("role", &spec.role),
            one_of(("cluster", "project"), [&spec.cluster, &spec.project]),
            one_of(("user", "group"), [&spec.user, &spec.group]),
            spec.cluster.as_ref().and_then(|id| ParentId::Cluster.check("cluster", id)),
            spec.project.as_ref().and_then(|id| ParentId::Project.check("project", id)),
            spec.user.as_ref().and_then(|user| FieldError::if_blank("user", user)),
            spec.group.as_ref().and_then(|group| FieldError::if_blank("group", group)),
        ];
        errors.into_iter().flatten().collect()
    }

    fn cautions(&self, _: &str, spec: &Spec) -> Vec<FieldError> {
        let mixed_up =
            [("user", &spec.user, "group"), ("group", &spec.group, "user")].into_iter().filter(|(_, it, other)| {
                it.as_ref()
                    .and_then(|it| it.split_once("://"))
                    .is_some_and(|(scheme, _)| scheme.ends_with(&format!("_{other}")))
            });
        let caution = |(path, _, other)| FieldError::new(path, format!("this is a {other}'s principal; use `{other}`"));
        mixed_up.map(caution).collect()
    }

    fn key(&self, name: &str, spec: &Spec) -> String {
        key(spec.parent(), name)
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        let optional =
            [("cluster", &spec.cluster), ("project", &spec.project), ("user", &spec.user), ("group", &spec.group)];
        let given = optional.into_iter().filter_map(|(path, value)| Some((path, value.as_ref()?)));
        given.chain([("role", &spec.role)]).map(|(path, value)| (path.to_owned(), value.trim().into())).collect()
    }

    async fn observe(&self, api: &Api, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        let read = async |wanted_context: &str, collection: Collection<'static>| {
            let members = targets.iter().enumerate().filter(|(_, target)| context(target.key).0 == wanted_context);
            let (places, wanted): (Vec<_>, Vec<_>) = members.map(|(at, target)| (at, Wanted::from(target))).unzip();
            let found = api.find(collection, &wanted).await.unwrap_or_else(|error| vec![Err(error); wanted.len()]);
            let examining = places.into_iter().zip(found).map(async |(at, found)| {
                let health = subject_health(api, found.as_ref().ok().and_then(Option::as_ref)).await;
                let to_live = |binding| to_live(binding, &targets[at]);
                (at, observation(found, |binding| Live { health, ..to_live(binding) }))
            });
            join_all(examining.collect::<Vec<_>>()).await
        };
        let (of_clusters, of_projects) =
            tokio::join!(read("cluster", CLUSTER_BINDINGS), read("project", PROJECT_BINDINGS));
        Ok(of_clusters.into_iter().chain(of_projects).collect::<BTreeMap<_, _>>().into_values().collect())
    }

    async fn preflight(&self, api: &Api, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        preflight::verdicts(api, proposals).await
    }

    async fn create(&self, api: &Api, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let (context, collection) = context(spec.parent());
        let mut body = json!({ "name": job.target.name, format!("{context}Id"): spec.parent(), "roleTemplateId": spec.role.trim() });
        add_subject(&mut body, [&spec.user, &spec.group]);
        create_named(api, collection, &body).await
    }

    async fn update(&self, _: &Api, _: &Spec, _: &Live, _: &Job<'_, Spec>) -> Result<(), ProviderError> {
        Err(ProviderError::refused("a binding cannot be changed in place; plan again"))
    }

    async fn delete(
        &self,
        api: &Api,
        live: &Live,
        job: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        api.delete(context(job.target.key).1, live, permit).await
    }

    fn parties(&self, path: &str, value: &str) -> Vec<String> {
        Vec::from_iter((path != "role").then(|| value.to_owned()))
    }
}

/// `subjects` are in the order of `SUBJECTS`.
pub fn add_subject(body: &mut Value, subjects: [&Option<String>; 2]) {
    for ((_, id, principal), subject) in SUBJECTS.into_iter().zip(subjects) {
        subject
            .iter()
            .for_each(|subject| body[if is_principal(subject) { principal } else { id }] = subject.trim().into());
    }
}

pub async fn create_named(api: &Api, collection: Collection<'static>, body: &Value) -> Result<Created, ProviderError> {
    match api.create(collection, body).await {
        Err(error) if error.has_code("Conflict") => {
            Err(error.advising("another binding grants the same, so give the spec that one's name in `spec.name`"))
        }
        // A deleted binding keeps its name for a moment.
        Err(error) if error.cause == Cause::Exists => {
            let parent = collection.parent.and_then(|field| Some((field, body[field].as_str()?)));
            let siblings = api.list(collection, parent).await.unwrap_or_default();
            let lingers = siblings.iter().any(|it| body["name"] == it.name() && it.is_removing());
            Err(if lingers { error.because(Cause::Busy) } else { error })
        }
        created => Ok(created?.made()),
    }
}

fn to_live(binding: Object, target: &Target<'_, Spec>) -> Live {
    let mut live = binding.to_live();
    let (context, _) = context(target.key);
    live.set(context, binding.text(&format!("{context}Id")));
    live.set("role", binding.text("roleTemplateId"));
    observe_subject(&binding, target.declared, &mut live);
    live
}

pub fn observe_subject(binding: &Object, declared: &Fields, live: &mut Live) {
    for (path, id, principal) in SUBJECTS {
        // Rancher fills in the other form later, so the declared one is compared.
        let as_principal = declared.get(path).is_some_and(|subject| is_principal(subject.shown()));
        let forms = if as_principal { [principal, id] } else { [id, principal] };
        let subject = forms.into_iter().map(|field| binding.text(field)).find(|subject| !subject.is_empty());
        subject.into_iter().for_each(|subject| live.set(path, subject));
    }
}

/// Rancher adds the principal of a user who exists. Only a binding without one, and for an unusual id, costs a request.
async fn subject_health(api: &Api, binding: Option<&Object>) -> Health {
    let user = binding.filter(|it| it.text("userPrincipalId").is_empty()).map_or("", |it| it.text("userId"));
    if user.is_empty() || preflight::looks_like_user_id(user) {
        return Health::default();
    }
    match require_subject(api, "user", user).await {
        Err(error) if error.cause == Cause::Refused => {
            Health::new(Level::Failed, "without effect").saying(error.message)
        }
        _ => Health::default(),
    }
}

/// Whether someone asked for it, through any API. Rancher's own come and go with their parent.
///
/// The label `cattle.io/creator` does not tell: kubectl adds none, and Rancher 2.8 to 2.10 put it on their own.
pub fn was_granted(binding: &Object) -> bool {
    let (name, role, user) = (binding.name(), binding.text("roleTemplateId"), binding.text("userId"));
    let for_creator = name.strip_prefix("creator-") == Some(role);
    // A system account's id is `u-` and ten characters of a hash.
    let for_system_account = binding.text("userPrincipalId").starts_with("system://")
        || (user.len() == 12
            && matches!(
                (name.strip_prefix(user), role),
                (Some("-admin"), "cluster-owner") | (Some("-member"), "project-member")
            ));
    let from_global_role = binding.label("authz.management.cattle.io/grb-owner").is_some();
    let is_ranchers = binding.text("creatorId").is_empty() && (for_creator || for_system_account || from_global_role);
    !is_ranchers && !binding.is_removing()
}

pub async fn granted_in(
    api: &Api,
    collection: Collection<'static>,
    parent: &str,
) -> Result<Vec<Dependent>, ProviderError> {
    Ok(granted(&api.list(collection, collection.parent.map(|field| (field, parent))).await?))
}

/// The bindings in all clusters and projects whose field has this value.
pub async fn granted_with(api: &Api, filter: (&str, &str)) -> Result<Vec<Dependent>, ProviderError> {
    let (of_clusters, of_projects) =
        tokio::try_join!(api.list(CLUSTER_BINDINGS, Some(filter)), api.list(PROJECT_BINDINGS, Some(filter)))?;
    Ok(granted(&[of_clusters, of_projects].concat()))
}

fn granted(bindings: &[Object]) -> Vec<Dependent> {
    bindings.iter().filter(|it| was_granted(it)).map(|it| it.dependent(RancherRoleBinding::INFO.name)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranchers_own_bindings_are_told_from_those_that_someone_asked_for() {
        let norman = json!({ "cattle.io/creator": "norman" });
        for (name, role, more, granted) in [
            ("creator-project-owner", "project-owner", json!({}), false),
            ("creator-cluster-owner", "cluster-owner", json!({ "labels": norman }), false),
            ("u-abcde23456-admin", "cluster-owner", json!({ "userId": "u-abcde23456" }), false),
            (
                "c-a-fleet-default-owner",
                "cluster-owner",
                json!({ "userPrincipalId": "system://provisioning/a" }),
                false,
            ),
            (
                "crtb-grb-abcde",
                "cluster-member",
                json!({ "labels": { "authz.management.cattle.io/grb-owner": "a" } }),
                false,
            ),
            ("by-kubectl", "read-only", json!({}), true),
            ("creator-team", "project-owner", json!({}), true),
            ("u-abc12-admin", "cluster-owner", json!({ "userId": "u-abc12" }), true),
            ("creator-read-only", "read-only", json!({ "creatorId": "u-abc12", "labels": norman }), true),
        ] {
            let mut binding = more;
            (binding["id"], binding["name"], binding["roleTemplateId"]) = ("a:b".into(), name.into(), role.into());
            assert_eq!(was_granted(&serde_json::from_value(binding).unwrap()), granted, "{name}");
        }
    }
}
