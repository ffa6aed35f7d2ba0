use async_trait::async_trait;
use reqwest::Method;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::api::{Api, GLOBAL_BINDINGS, USERS, Wanted, observation};
use super::binding::granted_with;
use super::global_binding::RancherGlobalRoleBinding;
use super::object::{MAPS, Metadata, Object, Strings, changes_path};
use super::settings::{Shape, Table, row};
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Created, Diff, Effect, FieldError, Fields, Form, Identity, Job, Kind, KindInfo, Live, LiveValue,
    Observation, ProviderError, Target,
};
use crate::secret::Text;

const PASSWORD: &str = "password";
const MUST_CHANGE: &str = "must_change_password";
const SETTINGS: Table = Table(&[
    row("display_name", "name", Shape::Text),
    row("enabled", "enabled", Shape::Flag),
    row(MUST_CHANGE, "mustChangePassword", Shape::Flag),
]);

/// A local user, whose name is the one that they sign in with.
pub struct RancherUser;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The password. A new user needs one, by default of at least 12 characters. It is sent again only when the spec's
    /// value changes, so a password that the user has since chosen is not drift.
    password: Option<Text>,
    /// Whether the user has to choose another password whenever the spec's is sent.
    must_change_password: Option<bool>,
    /// The name that Rancher shows.
    display_name: Option<String>,
    /// Whether the user can sign in and use tokens. A new user is enabled by default.
    enabled: Option<bool>,
    /// A description for people to read.
    description: Option<String>,
    /// Labels for it. Only the keys that you declare are compared.
    #[serde(default)]
    labels: Strings,
    /// Annotations for it. Only the keys that you declare are compared.
    #[serde(default)]
    annotations: Strings,
}

impl Spec {
    fn metadata(&self) -> Metadata<'_> {
        Metadata { description: self.description.as_deref(), labels: &self.labels, annotations: &self.annotations }
    }

    fn settings(&self) -> Value {
        let display_name = self.display_name.as_deref().map(str::trim);
        json!({ "display_name": display_name, "enabled": self.enabled, MUST_CHANGE: self.must_change_password })
    }
}

#[async_trait]
impl Kind for RancherUser {
    type Spec = Spec;
    type Client = Api;

    const INFO: KindInfo = KindInfo {
        identity: Identity::Id,
        immutable: &["name"],
        open_maps: &MAPS,
        resettable: &["description", "labels", "annotations", "display_name"],
        outputs: &["id"],
        ..KindInfo::new("RancherUser", super::CONNECTIONS, &[("", Form::Text)])
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let mut errors = spec.metadata().errors();
        errors.extend(FieldError::if_blank("name", name));
        if spec.password.as_ref().is_some_and(|it| it.reveal().is_ok_and(|it| it.is_empty() || it == name)) {
            errors.push(FieldError::new(PASSWORD, "a password can be neither empty nor the user's name"));
        }
        errors
    }

    fn key(&self, name: &str, _: &Spec) -> String {
        name.trim().to_owned()
    }

    fn fields(&self, name: &str, spec: &Spec) -> Fields {
        let mut fields = spec.metadata().fields(name);
        fields.extend(SETTINGS.fields("", &spec.settings()));
        fields.extend(spec.password.as_ref().map(|password| (PASSWORD.to_owned(), password.concealed())));
        fields
    }

    async fn observe(&self, api: &Api, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        let wanted: Vec<_> = targets.iter().map(Wanted::from).collect();
        Ok(api.find(USERS, &wanted).await?.into_iter().map(|found| observation(found, to_live)).collect())
    }

    fn review(&self, _: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
        // It turns false once the user has chosen a password.
        diff.changes.retain(|change| change.path != MUST_CHANGE);
        for change in &mut diff.changes {
            change.effect = match (change.path.as_str(), change.known()) {
                ("enabled", Some("false")) if live.undeletable.is_some() => {
                    Effect::Refused("the connection's token is this user's, and nobody can disable themselves".into())
                }
                ("enabled", Some("false")) => Effect::Risk("the user can no longer sign in or use a token".into()),
                (PASSWORD, _) => Effect::Risk("it replaces any password that the user has chosen".into()),
                _ => continue,
            };
        }
    }

    fn review_create(&self, target: &Target<'_, Spec>, diff: &mut Diff) {
        if let Some(change) = diff.changes.first_mut().filter(|_| !target.declared.contains_key(PASSWORD)) {
            change.effect = Effect::Refused("a new user needs a `password`, such as $(secret.NAME)".into());
        }
    }

    async fn create(&self, api: &Api, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let mut body = spec.metadata().creation(job.target.name, job.target.marker);
        body["username"] = job.target.name.into();
        body["enabled"] = true.into();
        body[PASSWORD] = spec.password.as_ref().map(Text::reveal).transpose()?.into();
        SETTINGS.merge(&mut body, &spec.settings(), job.changes);
        Ok(api.create(USERS, &body).await?.made())
    }

    async fn update(&self, api: &Api, spec: &Spec, live: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
        let current = api.current(USERS, Object::of(live)?.id()).await?;
        let mut body = current.metadata_update(job.changes);
        SETTINGS.merge(&mut body, &spec.settings(), job.changes);
        if let Some(password) = spec.password.as_ref().filter(|_| changes_path(job, PASSWORD)) {
            let request = api.request(Method::POST, USERS, Some(current.id())).query("action", "setpassword");
            api.write(request.json(&json!({ "newPassword": password.reveal()? }))).await?.json::<Object>()?;
            // The action clears it.
            if spec.must_change_password == Some(true) {
                body["mustChangePassword"] = true.into();
            }
        }
        if body == json!({}) { Ok(()) } else { api.update(USERS, current.id(), &body).await }
    }

    async fn delete(
        &self,
        api: &Api,
        live: &Live,
        _: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        api.delete(USERS, live, permit).await
    }

    async fn cascade(&self, api: &Api, _: &Target<'_, Spec>, live: &Live) -> Result<Cascade, ProviderError> {
        let of_user = ("userId", Object::of(live)?.id());
        let (mut objects, global) =
            tokio::try_join!(granted_with(api, of_user), api.list(GLOBAL_BINDINGS, Some(of_user)))?;
        let staying = global.iter().filter(|binding| !binding.is_removing());
        objects.extend(staying.map(|binding| binding.dependent(RancherGlobalRoleBinding::INFO.name)));
        Ok(Cascade { objects, notes: vec!["its API tokens and kubeconfigs stop working".into()], ..Cascade::default() })
    }
}

fn to_live(user: Object) -> Live {
    let mut live = user.to_live();
    SETTINGS.observe("", &user.to_value(), &mut live);
    live.set("enabled", (*user.get("enabled") != false).to_string());
    live.fields.insert(PASSWORD.into(), LiveValue::Hidden);
    live.undeletable = (*user.get("me") == true)
        .then(|| "the connection's token is this user's; use another user's token to delete it".into());
    live
}
