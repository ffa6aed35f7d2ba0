//! A `SchemaExporter` document, and the requests that it stands for.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::http::check_endpoint;
use crate::resource::{FieldError, Fields, ProviderError};
use crate::secret::Text;

pub const SUBJECTS: &str = "subjects";
pub const CONTEXT_TYPE: &str = "context_type";
pub const CONTEXT: &str = "context";
pub const SUBJECT_FORMAT: &str = "subject_rename_format";
pub const KEK_FORMAT: &str = "kek_rename_format";
pub const ENDPOINT: &str = "destination.rest_endpoint";
pub const API_KEY: &str = "destination.api_key";
pub const API_SECRET: &str = "destination.api_secret";
pub const CONFIG: &str = "config";
pub const STATE: &str = "state";

pub const URL_KEY: &str = "schema.registry.url";
pub const SOURCE_KEY: &str = "basic.auth.credentials.source";
pub const USER_KEY: &str = "basic.auth.user.info";

/// The path of each setting that has a default, what a request calls it, and that default.
pub const DEFAULTS: [(&str, &str, &str); 4] = [
    (SUBJECTS, "subjects", r#"["*"]"#),
    (CONTEXT_TYPE, "contextType", "auto"),
    (SUBJECT_FORMAT, "subjectRenameFormat", "${subject}"),
    (KEK_FORMAT, "kekRenameFormat", "${kek}"),
];

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The registry that it copies to. The connection names the registry that it copies from.
    destination: Destination,
    /// The names of `Schema` documents, subjects or patterns to copy. The default is `*`, which is every subject of the
    /// default context.
    subjects: Option<BTreeSet<String>>,
    /// How the context of the copies is chosen. The default is `auto`.
    context_type: Option<ContextType>,
    /// The context that the copies go into, with `context_type: custom`.
    context: Option<String>,
    /// The name of each subject's copy, such as `dc_${subject}`.
    subject_rename_format: Option<String>,
    /// The name of each encryption key's copy, such as `dc_${kek}`.
    kek_rename_format: Option<String>,
    /// Further settings of the exporter's client, such as `bearer.auth.client.id`.
    #[serde(default)]
    config: BTreeMap<String, Text>,
    /// Whether the exporter should run. The default is `running`.
    #[serde(default)]
    state: State,
    /// With `true`, it exports everything again after a change.
    #[serde(default)]
    pub reset_on_update: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Destination {
    /// The URL of that registry.
    rest_endpoint: String,
    /// An API key of that registry. For OAuth, leave it out and set `bearer.auth.*` in `config`.
    api_key: Option<Text>,
    /// The key's secret.
    api_secret: Option<Text>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ContextType {
    Auto,
    Custom,
    None,
}

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum State {
    #[default]
    Running,
    Paused,
}

pub fn config_path(key: &str) -> String {
    format!("{CONFIG}.{key}")
}

pub fn state_word(is_paused: bool) -> &'static str {
    if is_paused { "paused" } else { "running" }
}

impl Spec {
    pub fn is_paused(&self) -> bool {
        self.state == State::Paused
    }

    pub fn errors(&self) -> Vec<FieldError> {
        let Destination { rest_endpoint, api_key, api_secret } = &self.destination;
        let rules = [
            (
                api_key.is_some() != api_secret.is_some(),
                "destination",
                "give both `api_key` and `api_secret`, or neither",
            ),
            (
                self.subjects.as_ref().is_some_and(BTreeSet::is_empty),
                SUBJECTS,
                "give at least one subject, or leave it out for all",
            ),
            (
                self.context.is_some() != (self.context_type == Some(ContextType::Custom)),
                if self.context.is_some() { CONTEXT } else { CONTEXT_TYPE },
                "`context` and `context_type: custom` go together",
            ),
        ];
        let broken = rules.into_iter().filter(|rule| rule.0).map(|(_, path, message)| FieldError::new(path, message));
        let implied = [URL_KEY].into_iter().chain([SOURCE_KEY, USER_KEY].into_iter().filter(|_| api_key.is_some()));
        let doubled = implied.filter(|key| self.config.contains_key(*key));
        let doubled = doubled.map(|key| FieldError::new(config_path(key), "`destination` sets this; leave it out"));
        let texts = [
            (CONTEXT, &self.context),
            (SUBJECT_FORMAT, &self.subject_rename_format),
            (KEK_FORMAT, &self.kek_rename_format),
        ];
        let blank = texts.into_iter().filter_map(|(path, text)| FieldError::if_blank(path, text.as_ref()?));
        broken.chain(doubled).chain(blank).chain(check_endpoint(ENDPOINT, rest_endpoint)).collect()
    }

    pub fn fields(&self) -> Fields {
        let context_type = self.context_type.map(|context_type| match context_type {
            ContextType::Auto => "auto",
            ContextType::Custom => "custom",
            ContextType::None => "none",
        });
        let named = [
            (ENDPOINT, Some(self.destination.rest_endpoint.as_str().into())),
            (API_KEY, self.destination.api_key.clone()),
            (API_SECRET, self.destination.api_secret.as_ref().map(Text::concealed)),
            (SUBJECTS, self.subjects.as_ref().map(|subjects| json!(subjects).to_string().into())),
            (CONTEXT_TYPE, context_type.map(Text::from)),
            (CONTEXT, self.context.as_deref().map(Text::from)),
            (SUBJECT_FORMAT, self.subject_rename_format.as_deref().map(Text::from)),
            (KEK_FORMAT, self.kek_rename_format.as_deref().map(Text::from)),
            (STATE, Some(state_word(self.is_paused()).into())),
        ];
        let config = self.config.iter().map(|(key, value)| (config_path(key), value.clone()));
        named.into_iter().filter_map(|(path, value)| Some((path.to_owned(), value?))).chain(config).collect()
    }

    /// The body of a write. `unsaid` gives the value of a setting that the spec lacks, and `config` those of its client.
    pub fn body<'v>(
        &self,
        unsaid: impl Fn(&str, &'static str) -> Option<&'v str>,
        mut config: BTreeMap<&str, String>,
    ) -> Result<Value, ProviderError> {
        let (fields, mut body) = (self.fields(), json!({}));
        for (path, member, usual) in DEFAULTS.into_iter().chain([(CONTEXT, CONTEXT, "")]) {
            let Some(value) = fields.get(path).map(Text::shown).or(unsaid(path, usual)) else { continue };
            body[member] = match path {
                SUBJECTS => serde_json::from_str(value).unwrap_or_default(),
                CONTEXT_TYPE => value.to_ascii_uppercase().into(),
                _ => value.into(),
            };
        }
        config.insert(URL_KEY, self.destination.rest_endpoint.clone());
        if let Some((key, secret)) = self.destination.api_key.as_ref().zip(self.destination.api_secret.as_ref()) {
            config.insert(SOURCE_KEY, "USER_INFO".into());
            config.insert(USER_KEY, format!("{}:{}", key.reveal()?, secret.reveal()?));
        }
        body[CONFIG] = json!(config);
        for (key, value) in &self.config {
            body[CONFIG][key] = value.reveal()?.into();
        }
        Ok(body)
    }
}
