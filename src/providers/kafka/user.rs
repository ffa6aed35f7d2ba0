use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::user_admin::{KIND, Login, Salted, Scram, SignIn, UserAdmin};
use crate::gate::DeletePermit;
use crate::resource::{
    Cause, Change, Created, Diff, Effect, FieldError, Fields, Form, Forms, Job, Kind, KindInfo, Live, LiveValue,
    Observation, ProviderError, Target,
};
use crate::secret::{KNOWN_AFTER_APPLY, Text};

/// The least that Kafka takes, and what its own tool uses.
pub const USUAL_ITERATIONS: u32 = 4096;
const MOST_ITERATIONS: u32 = 16_384;
const PASSWORD: &str = "password";

const OWN_DELETE: &str =
    "the connection is signed in as this user, and would be locked out; sign in as another to delete it";
const OWN_PASSWORD: &str =
    "the connection is signed in as this user, and another password would lock it out; sign in as another to change it";

pub struct KafkaUser;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The SCRAM mechanism that the password is for.
    mechanism: Scram,
    /// The password, such as `$(secret.NAME)`. If you leave it out, an existing user keeps its password. A new one
    /// gets a generated password, which is stored encrypted in the state and so needs `RECONCILE_STATE_KEY`.
    password: Option<Text>,
    /// How many times the password is hashed, from 4096 to 16384. A new user gets 4096 by default.
    iterations: Option<u32>,
}

const FORMS: Forms =
    &[("name", Form::Text), ("mechanism", Form::Text), (PASSWORD, Form::Text), ("iterations", Form::Integer)];

#[async_trait]
impl Kind for KafkaUser {
    type Spec = Spec;
    type Client = dyn UserAdmin;

    const INFO: KindInfo = KindInfo {
        derived_id: true,
        grants_access: true,
        set_by_create: &["iterations"],
        outputs: &["principal"],
        generated_secret: Some(PASSWORD),
        ..KindInfo::new(KIND, &["kafka"], FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let is_unfit = name.contains(char::is_control) || name.len() > i16::MAX as usize;
        let is_empty = spec.password.as_ref().is_some_and(|password| password.reveal() == Ok(""));
        let is_beyond = spec.iterations.is_some_and(|count| !(USUAL_ITERATIONS..=MOST_ITERATIONS).contains(&count));
        let errors = [
            FieldError::if_blank("name", name),
            is_unfit.then(|| FieldError::new("name", "a user's name is up to 32767 bytes, with no control character")),
            is_empty
                .then(|| FieldError::new(PASSWORD, "a password cannot be empty; leave it out to have one generated")),
            is_beyond.then(|| {
                FieldError::new("iterations", format!("Kafka takes {USUAL_ITERATIONS} to {MOST_ITERATIONS} iterations"))
            }),
        ];
        errors.into_iter().flatten().collect()
    }

    fn cautions(&self, name: &str, _: &Spec) -> Vec<FieldError> {
        Vec::from_iter(written_as_principal("name", name))
    }

    fn key(&self, name: &str, spec: &Spec) -> String {
        Login { user: name.to_owned(), mechanism: spec.mechanism }.key()
    }

    fn fields(&self, name: &str, spec: &Spec) -> Fields {
        let fields = [
            ("name", Some(name.into())),
            ("mechanism", Some(spec.mechanism.name().into())),
            (PASSWORD, spec.password.as_ref().map(Text::concealed)),
            ("iterations", spec.iterations.map(|count| count.to_string().into())),
        ];
        fields.into_iter().filter_map(|(path, value)| Some((path.to_owned(), value?))).collect()
    }

    async fn observe(
        &self,
        admin: &Self::Client,
        targets: &[Target<'_, Spec>],
    ) -> Result<Vec<Observation>, ProviderError> {
        let logins = admin.logins(targets.iter().any(|target| target.confirming)).await?;
        let read = |target: &Target<Spec>| {
            let login = login_of(target)?;
            Ok(logins.get(&login).map(|iterations| to_live(&login, *iterations, own(admin, &login))))
        };
        Ok(targets.iter().map(|target| read(target).into()).collect())
    }

    fn review(&self, target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
        let given = target.declared.get(PASSWORD);
        for change in &mut diff.changes {
            let locks_out = |own: &SignIn| given.map_or(change.path == PASSWORD, |given| differs(given, own));
            if live.detail().is_some_and(locks_out) {
                change.effect = Effect::Refused(OWN_PASSWORD.into());
            } else if change.path == PASSWORD {
                change.effect = Effect::Risk("clients with another password can no longer sign in".into());
            } else if given.is_some() {
                change.effect = Effect::Risk("the spec's password is sent with it, and replaces any other".into());
            }
        }
    }

    fn review_create(&self, target: &Target<'_, Spec>, diff: &mut Diff) {
        if !target.declared.contains_key(PASSWORD) {
            diff.changes.push(Change { unknown: true, ..Change::new(PASSWORD, None, Some(KNOWN_AFTER_APPLY)) });
        }
    }

    /// Kafka would overwrite a user that someone has made since the plan.
    async fn create(&self, admin: &Self::Client, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let login = login_of(&job.target)?;
        if admin.logins(false).await?.contains_key(&login) {
            return Err(ProviderError::new(Cause::Exists, "the user exists already"));
        }
        send_password(admin, job, spec.iterations).await?;
        Ok(Created { id: Some(login.key()), ..Created::default() })
    }

    async fn update(
        &self,
        admin: &Self::Client,
        spec: &Spec,
        live: &Live,
        job: &Job<'_, Spec>,
    ) -> Result<(), ProviderError> {
        send_password(admin, job, spec.iterations.or_else(|| live.value("iterations")?.parse().ok())).await
    }

    async fn delete(
        &self,
        admin: &Self::Client,
        _: &Live,
        job: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        let login = login_of(&job.target)?;
        match own(admin, &login) {
            Some(_) => Err(ProviderError::refused(OWN_DELETE)),
            None => admin.delete_login(&login, permit).await,
        }
    }

    fn parties(&self, path: &str, value: &str) -> Vec<String> {
        Vec::from_iter((path == "name").then(|| format!("User:{value}")))
    }
}

pub fn written_as_principal(path: &str, user: &str) -> Option<FieldError> {
    let message = "a user is named without `User:`, which is a part of its principal";
    user.starts_with("User:").then(|| FieldError::new(path, message))
}

fn login_of(target: &Target<'_, Spec>) -> Result<Login, ProviderError> {
    Login::of_key(target.key).ok_or_else(|| ProviderError::refused(format!("`{}` is no user's key", target.key)))
}

fn own<'a>(admin: &'a dyn UserAdmin, login: &Login) -> Option<&'a SignIn> {
    admin.sign_in().filter(|own| own.login == *login)
}

/// A password that is not at hand is judged when it is sent.
fn differs(password: &Text, own: &SignIn) -> bool {
    password.reveal().is_ok_and(|password| own.password.reveal() != Ok(password))
}

async fn send_password(
    admin: &dyn UserAdmin,
    job: &Job<'_, Spec>,
    iterations: Option<u32>,
) -> Result<(), ProviderError> {
    let login = login_of(&job.target)?;
    let password = job.target.declared.get(PASSWORD).or(job.target.secrets.get(PASSWORD));
    let password = password.ok_or_else(|| ProviderError::refused("it has no password"))?;
    if own(admin, &login).is_some_and(|own| differs(password, own)) {
        return Err(ProviderError::refused(OWN_PASSWORD));
    }
    let salted = Salted::new(login.mechanism, password.reveal()?, iterations.unwrap_or(USUAL_ITERATIONS));
    admin.set_password(&login, salted).await
}

fn to_live(login: &Login, iterations: u32, own: Option<&SignIn>) -> Live {
    let mut live = Live { id: Some(login.key()), ..Live::default() };
    live.set("name", &login.user);
    live.set("mechanism", login.mechanism.name());
    live.set("iterations", iterations.to_string());
    live.fields.insert(PASSWORD.into(), LiveValue::Hidden);
    live.outputs.insert("principal".into(), format!("User:{}", login.user));
    if let Some(own) = own {
        live.undeletable = Some(OWN_DELETE.into());
        live.detail = Some(Box::new(own.clone()));
    }
    live
}
