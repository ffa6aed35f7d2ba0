use std::collections::{BTreeMap, BTreeSet};

use async_trait::async_trait;
use futures::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::api::{Api, CLUSTER_BINDINGS, Collection, PROJECT_BINDINGS, ROLES, Wanted, key, observation};
use super::object::{Object, ParentId, check_dns_label};
use crate::gate::DeletePermit;
use crate::resource::{
    Created, Dependent, FieldError, Fields, Form, Forms, Job, Kind, KindInfo, Live, Observation, Parent, Proposal,
    ProviderError, Target, Verdict,
};

/// Whom a role is for: the spec's key, and Rancher's fields for an id and for a principal.
pub const SUBJECTS: [(&str, &str, &str); 2] =
    [("user", "userId", "userPrincipalId"), ("group", "groupId", "groupPrincipalId")];

pub struct RancherRoleBinding;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// A RancherCluster's name, or a cluster's id.
    cluster: Option<String>,
    /// A RancherProject's name, or a project's id.
    project: Option<String>,
    /// A role template's id, such as `cluster-member` or `read-only`.
    role: String,
    /// An id such as `u-abc12`, or a principal such as `azuread_user://…`.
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

fn is_principal(subject: &str) -> bool {
    subject.contains("://")
}

const FORMS: Forms = &[
    ("cluster", Form::Text),
    ("project", Form::Text),
    ("role", Form::Text),
    ("user", Form::Text),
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
            Parent { path: "project", kind: "RancherProject", output: "id" },
        ],
        outputs: &["id"],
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
            let observations = places.into_iter().zip(found);
            observations
                .map(|(at, found)| (at, observation(found, |binding| to_live(binding, &targets[at]))))
                .collect::<Vec<_>>()
        };
        let (of_clusters, of_projects) =
            tokio::join!(read("cluster", CLUSTER_BINDINGS), read("project", PROJECT_BINDINGS));
        Ok(of_clusters.into_iter().chain(of_projects).collect::<BTreeMap<_, _>>().into_values().collect())
    }

    /// Rancher answers an unknown role by a 500, which would leave the outcome in doubt.
    async fn preflight(&self, api: &Api, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        let roles: BTreeSet<_> = proposals.iter().map(|proposal| proposal.spec.role.trim()).collect();
        let reads: Vec<_> = roles.into_iter().map(async |role| (role, api.get(ROLES, role).await)).collect();
        let templates: BTreeMap<_, _> = join_all(reads).await.into_iter().collect();
        let verdict = |Proposal { spec, .. }: &Proposal<'_, Spec>| {
            let (role, (wanted, _)) = (spec.role.trim(), context(spec.parent()));
            match &templates[role] {
                Err(error) => Verdict::NotChecked(error.message.clone()),
                Ok(None) => Verdict::Refused(format!(
                    "there is no role `{role}`; give a role template's id, such as {wanted}-member"
                )),
                Ok(Some(template)) => match template.text("context") {
                    fitting if fitting.is_empty() || fitting == wanted => Verdict::Accepted,
                    fitting => Verdict::Refused(format!("`{role}` is a role for a {fitting}, and not for a {wanted}")),
                },
            }
        };
        proposals.iter().map(verdict).collect()
    }

    async fn create(&self, api: &Api, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let (context, collection) = context(spec.parent());
        let mut body = json!({ "name": job.target.name, format!("{context}Id"): spec.parent(), "roleTemplateId": spec.role.trim() });
        for ((_, id, principal), subject) in SUBJECTS.into_iter().zip([&spec.user, &spec.group]) {
            subject
                .iter()
                .for_each(|subject| body[if is_principal(subject) { principal } else { id }] = subject.trim().into());
        }
        match api.create(collection, &body).await {
            Err(error) if error.has_code("Conflict") => {
                Err(error.advising("another binding grants the same, so give the spec that one's name in `spec.name`"))
            }
            created => Ok(created?.made()),
        }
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

fn to_live(binding: Object, target: &Target<'_, Spec>) -> Live {
    let mut live = binding.to_live();
    let (context, _) = context(target.key);
    live.set(context, binding.text(&format!("{context}Id")));
    live.set("role", binding.text("roleTemplateId"));
    for (path, id, principal) in SUBJECTS {
        // Rancher fills in the other form later, so the declared one is compared.
        let as_principal = target.declared.get(path).is_some_and(|subject| is_principal(subject.shown()));
        let forms = if as_principal { [principal, id] } else { [id, principal] };
        let subject = forms.into_iter().map(|field| binding.text(field)).find(|subject| !subject.is_empty());
        subject.into_iter().for_each(|subject| live.set(path, subject));
    }
    live
}

/// Whether someone asked for it. Rancher's own, such as a creator's, come and go with their parent.
pub fn was_granted(binding: &Object) -> bool {
    binding.label("cattle.io/creator") == Some("norman") && !binding.is_removing()
}

pub async fn granted_in(
    api: &Api,
    collection: Collection<'static>,
    parent: &str,
) -> Result<Vec<Dependent>, ProviderError> {
    let bindings = api.list(collection, collection.parent.map(|field| (field, parent))).await?;
    Ok(bindings
        .iter()
        .filter(|binding| was_granted(binding))
        .map(|binding| binding.dependent(RancherRoleBinding::INFO.name))
        .collect())
}
