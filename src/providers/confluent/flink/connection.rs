//! `FlinkConnection`: an outside service that statements call, with its credentials.

use std::collections::BTreeMap;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::check_name;
use super::gateway::{CONNECTIONS, Gateway};
use super::statement::{dependents, has_ended, phase};
use crate::gate::DeletePermit;
use crate::providers::confluent::rest::text;
use crate::resource::{
    Cascade, Created, Diff, Effect, FieldError, Fields, Form, Forms, Health, Job, Kind, KindInfo, Level, Live,
    LiveValue, Observation, Phase, ProviderError, Target, WaitPolicy,
};
use crate::secret::{Text, note_password};
use crate::units::{minutes, seconds};

pub const CREDENTIALS: [&str; 7] =
    ["api_key", "aws_access_key", "aws_secret_key", "aws_session_token", "service_key", "username", "password"];

pub struct FlinkConnection;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The type of service, such as `openai`, `bedrock`, `vertexai` or `mongodb`.
    #[serde(rename = "type")]
    service: String,
    /// The service's URL.
    endpoint: Text,
    /// The API key, for `openai`, `azureopenai`, `azureml`, `googleai`, `elastic` and `pinecone`.
    api_key: Option<Text>,
    /// The AWS access key, for `bedrock` and `sagemaker`.
    aws_access_key: Option<Text>,
    /// The AWS secret key, for `bedrock` and `sagemaker`.
    aws_secret_key: Option<Text>,
    /// The AWS session token, if those keys need one.
    aws_session_token: Option<Text>,
    /// The service key, for `vertexai`.
    service_key: Option<Text>,
    /// The user name, for `mongodb` and `couchbase`.
    username: Option<Text>,
    /// The password, for `mongodb` and `couchbase`.
    password: Option<Text>,
}

/// Empty for a type whose needs Confluent has not published.
pub fn required_credentials(service: &str) -> &'static [&'static str] {
    match service.to_lowercase().as_str() {
        "openai" | "azureml" | "azureopenai" | "googleai" | "elastic" | "pinecone" => &["api_key"],
        "bedrock" | "sagemaker" => &["aws_access_key", "aws_secret_key"],
        "vertexai" => &["service_key"],
        "mongodb" | "couchbase" => &["username", "password"],
        _ => &[],
    }
}

impl Spec {
    /// Those that are given: the field, Confluent's name for it, and the value.
    fn credentials(&self) -> impl Iterator<Item = (&'static str, &'static str, &Text)> {
        let values = [
            ("API_KEY", &self.api_key),
            ("AWS_ACCESS_KEY_ID", &self.aws_access_key),
            ("AWS_SECRET_ACCESS_KEY", &self.aws_secret_key),
            ("AWS_SESSION_TOKEN", &self.aws_session_token),
            ("SERVICE_KEY", &self.service_key),
            ("USERNAME", &self.username),
            ("PASSWORD", &self.password),
        ];
        CREDENTIALS.into_iter().zip(values).filter_map(|(field, (key, value))| Some((field, key, value.as_ref()?)))
    }

    fn auth_data(&self) -> Result<Value, ProviderError> {
        let data = self.credentials().map(|(_, key, value)| Ok((key, value.reveal()?)));
        let data = json!(data.collect::<Result<BTreeMap<_, _>, ProviderError>>()?).to_string();
        Ok(json!({ "kind": "PlaintextProvider", "data": data }))
    }
}

const FORMS: Forms = &[
    ("type", Form::Caseless),
    ("endpoint", Form::Text),
    ("api_key", Form::Text),
    ("aws_access_key", Form::Text),
    ("aws_secret_key", Form::Text),
    ("aws_session_token", Form::Text),
    ("service_key", Form::Text),
    ("username", Form::Text),
    ("password", Form::Text),
];

#[async_trait]
impl Kind for FlinkConnection {
    type Spec = Spec;
    type Client = Gateway;

    const INFO: KindInfo = KindInfo {
        keeps_its_scope: true,
        immutable: &["type", "endpoint"],
        resettable: &CREDENTIALS,
        stand_ins: &[(&["type"], "unknown"), (&["endpoint"], "unknown")],
        outputs: &["id"],
        ..KindInfo::new("FlinkConnection", CONNECTIONS, FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let required = required_credentials(&spec.service);
        let fits = |field: &str| {
            required.is_empty()
                || required.contains(&field)
                || (field == "aws_session_token" && required.contains(&"aws_secret_key"))
        };
        let foreign = spec.credentials().filter(|(field, ..)| !fits(field)).map(|(field, ..)| {
            FieldError::new(field, format!("the type `{}` signs in with `{}`", spec.service, required.join("` and `")))
        });
        let blank = [("type", spec.service.as_str()), ("endpoint", spec.endpoint.shown())];
        let blank = blank.into_iter().filter_map(|(path, value)| FieldError::if_blank(path, value));
        check_name(name).into_iter().chain(blank).chain(foreign).collect()
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        // Elsewhere `api_key` only says which key is meant. Here it is the secret.
        for (field, _, value) in spec.credentials().filter(|(field, ..)| field.ends_with("_key")) {
            value.plain().into_iter().for_each(|typed| note_password(field, typed));
        }
        let own = [("type", spec.service.to_lowercase().into()), ("endpoint", spec.endpoint.clone())];
        let credentials = spec.credentials().map(|(field, _, value)| (field, value.clone()));
        own.into_iter().chain(credentials).map(|(path, value)| (path.to_owned(), value)).collect()
    }

    async fn observe(&self, flink: &Gateway, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        flink.connections().observe_named(targets, read).await
    }

    fn review(&self, target: &Target<'_, Spec>, _: &Live, diff: &mut Diff) {
        self.review_create(target, diff);
    }

    /// Every write carries all the credentials. A spec that is only compared needs none.
    fn review_create(&self, target: &Target<'_, Spec>, diff: &mut Diff) {
        let required = target.spec.map_or(&[][..], |spec| required_credentials(&spec.service));
        let missing = required.iter().find(|field| !target.declared.contains_key(**field));
        if let Some((field, change)) = missing.zip(diff.changes.first_mut()) {
            change.effect = Effect::Refused(format!("it cannot be written without `{field}`; declare that"));
        }
    }

    async fn create(&self, flink: &Gateway, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let body = json!({ "name": job.target.name, "spec": {
            "connection_type": spec.service.to_uppercase(),
            "endpoint": spec.endpoint.reveal()?,
            "auth_data": spec.auth_data()?,
        }});
        let made = flink.connections().create(&body).await?;
        Ok(Created { id: text(&made, "/metadata/uid").map(String::from), ..Created::default() })
    }

    async fn update(&self, flink: &Gateway, spec: &Spec, _: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
        let (service, endpoint) = (spec.service.to_uppercase(), spec.endpoint.reveal()?);
        let body = json!({ "connection_type": service, "endpoint": endpoint, "auth_data": spec.auth_data()? });
        flink.connections().edit(job.target.name, |connection| connection["spec"] = body).await
    }

    async fn delete(
        &self,
        flink: &Gateway,
        _: &Live,
        job: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        flink.connections().delete(job.target.name, permit).await
    }

    async fn cascade(&self, flink: &Gateway, target: &Target<'_, Spec>, _: &Live) -> Result<Cascade, ProviderError> {
        let uses_it = |statement: &Value| {
            let mut used = statement["status"]["traits"]["connection_refs"].as_array().into_iter().flatten();
            !has_ended(phase(statement)) && used.any(|name| name == target.name)
        };
        Ok(Cascade { users: dependents(flink, &uses_it).await?, ..Cascade::default() })
    }

    fn wait_policy(&self, _: Option<&Spec>, _: Phase) -> WaitPolicy {
        WaitPolicy { interval: seconds(1), tolerate_failure_for: minutes(1), ..WaitPolicy::default() }
    }
}

fn read(connection: &Value, target: &Target<'_, Spec>) -> Live {
    let mut live = Live { id: text(connection, "/metadata/uid").map(String::from), ..Live::default() };
    live.set("type", text(connection, "/spec/connection_type").unwrap_or_default().to_lowercase());
    live.set("endpoint", text(connection, "/spec/endpoint").unwrap_or_default());
    let credentials = target.paths().into_iter().filter(|path| CREDENTIALS.contains(path));
    live.fields.extend(credentials.map(|path| (path.to_owned(), LiveValue::Hidden)));
    // The contract's word for success is ACTIVE, and a recorded reply's is READY.
    let state = text(connection, "/status/phase").unwrap_or("ACTIVE");
    let level = match state {
        "ACTIVE" | "READY" => Level::Ready,
        "UNREACHABLE" | "INVALID_AUTH" => Level::Failed,
        _ => Level::Pending,
    };
    Live { health: Health::new(level, state).saying(text(connection, "/status/detail").unwrap_or_default()), ..live }
}
