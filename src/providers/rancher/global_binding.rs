use async_trait::async_trait;
use futures::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::api::{Api, GLOBAL_BINDINGS, GLOBAL_ROLES, USERS, Wanted, observation};
use super::binding::{USER_FORM, add_subject, create_named, is_principal, observe_subject, require_subject};
use super::labels::check_dns_label;
use super::object::{Object, known};
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Created, Diff, Effect, FieldError, Fields, Form, Job, Kind, KindInfo, Live, Observation, Parent, Proposal,
    ProviderError, Target, Verdict,
};

const ADMINISTRATOR: &str = "admin";

pub struct RancherGlobalRoleBinding;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// A global role's id, such as `user`, `user-base` or `admin`.
    role: String,
    /// The name of a `RancherUser`, an id such as `u-abc12`, or a principal such as `azuread_user://…`. Give this or
    /// `group`.
    user: Option<String>,
    /// A principal such as `azuread_group://…`.
    group: Option<String>,
}

#[async_trait]
impl Kind for RancherGlobalRoleBinding {
    type Spec = Spec;
    type Client = Api;

    const INFO: KindInfo = KindInfo {
        derived_id: true,
        grants_access: true,
        remade_if_gone: true,
        immutable: &["role", "user", "group"],
        parents: &[Parent { path: "user", kind: "RancherUser", output: "id" }],
        outputs: &["id"],
        preflights_incomplete: true,
        ..KindInfo::new("RancherGlobalRoleBinding", super::CONNECTIONS, &[("", Form::Text), ("user", USER_FORM)])
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let errors = [
            check_dns_label(name),
            FieldError::if_blank("role", &spec.role),
            (spec.user.is_some() == spec.group.is_some())
                .then(|| FieldError::new("group", "a binding needs exactly one of `user` and `group`")),
            spec.user.as_ref().and_then(|user| FieldError::if_blank("user", user)),
            (spec.group.as_ref().filter(|group| !is_principal(group)))
                .map(|_| FieldError::new("group", "give a principal such as azuread_group://ID")),
        ];
        errors.into_iter().flatten().collect()
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        let given = [("role", Some(&spec.role)), ("user", spec.user.as_ref()), ("group", spec.group.as_ref())];
        given.into_iter().filter_map(|(path, value)| Some((path.to_owned(), value?.trim().into()))).collect()
    }

    async fn observe(&self, api: &Api, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        let wanted: Vec<_> = targets.iter().map(Wanted::from).collect();
        let found = api.find(GLOBAL_BINDINGS, &wanted).await?.into_iter().zip(targets);
        Ok(found.map(|(found, target)| observation(found, |binding| to_live(&binding, target.declared))).collect())
    }

    fn review_create(&self, _: &Target<'_, Spec>, diff: &mut Diff) {
        for change in diff.changes.iter_mut().filter(|it| it.path == "role" && it.known() == Some(ADMINISTRATOR)) {
            change.effect = Effect::Risk("it gives every right on Rancher and on all of its clusters".into());
        }
    }

    async fn preflight(&self, api: &Api, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        let checks: Vec<_> = proposals.iter().map(|it| require_role_and_user(api, it.target.declared)).collect();
        join_all(checks).await.into_iter().map(Verdict::from).collect()
    }

    async fn create(&self, api: &Api, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let mut body = json!({ "name": job.target.name, "globalRoleId": spec.role.trim() });
        add_subject(&mut body, [&spec.user, &spec.group]);
        create_named(api, GLOBAL_BINDINGS, &body).await
    }

    async fn update(&self, _: &Api, _: &Spec, _: &Live, _: &Job<'_, Spec>) -> Result<(), ProviderError> {
        Err(ProviderError::refused("a binding cannot be changed in place; plan again"))
    }

    async fn delete(
        &self,
        api: &Api,
        live: &Live,
        _: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        api.delete(GLOBAL_BINDINGS, live, permit).await
    }

    async fn cascade(&self, api: &Api, _: &Target<'_, Spec>, live: &Live) -> Result<Cascade, ProviderError> {
        let binding = Object::of(live)?;
        let is_own = binding.text("globalRoleId") == ADMINISTRATOR
            && api.list(USERS, Some(("me", "true"))).await?.iter().any(|user| user.id() == binding.text("userId"));
        let refusal = is_own.then(|| {
            "it makes the connection's own user an administrator; use another administrator's token to delete it".into()
        });
        Ok(Cascade { refusal, ..Cascade::default() })
    }

    fn parties(&self, path: &str, value: &str) -> Vec<String> {
        Vec::from_iter((path != "role").then(|| value.to_owned()))
    }
}

fn to_live(binding: &Object, declared: &Fields) -> Live {
    let mut live = binding.to_live();
    live.set("role", binding.text("globalRoleId"));
    observe_subject(binding, declared, &mut live);
    live
}

async fn require_role_and_user(api: &Api, declared: &Fields) -> Result<(), ProviderError> {
    if let Some(role) = known(declared, "role") {
        api.existing(GLOBAL_ROLES, "global role", role).await?;
    }
    match known(declared, "user") {
        Some(user) => require_subject(api, "user", user).await,
        None => Ok(()),
    }
}
