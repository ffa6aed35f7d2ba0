//! A `RegistryConfig` document.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::providers::confluent::registry::spec::Level;
use crate::providers::confluent::registry::subject::{self, REGISTRY};
use crate::resource::{FieldError, Fields};
use crate::secret::Text;

pub const SUBJECT: &str = "subject";
pub const CONTEXT: &str = "context";
pub const LEVEL: &str = "compatibility_level";
pub const ALIAS: &str = "alias";
pub const MODE: &str = "mode";

/// The settings besides the level and the mode, in a spec and in the registry.
pub const OTHERS: [(&str, &str); 5] = [
    ("compatibility_group", "compatibilityGroup"),
    ("normalize", "normalize"),
    ("validate_fields", "validateFields"),
    ("validate_rules", "validateRules"),
    (ALIAS, "alias"),
];

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Spec {
    /// The subject that the settings are for. It need not have a schema yet. With neither `subject` nor `context`, the
    /// settings are those of the whole registry.
    subject: Option<String>,
    /// The context that the settings are for, such as `staging`.
    context: Option<String>,
    /// The compatibility that new versions must have.
    compatibility_level: Option<Level>,
    /// The name of a metadata property. Compatibility is checked only among versions that have the same value for it.
    compatibility_group: Option<String>,
    /// Whether the registry normalises every schema that is registered or looked up, without the client asking.
    normalize: Option<bool>,
    /// Whether the registry refuses a schema with a top-level field that its metadata reserves, or whose name begins
    /// with `$$`.
    validate_fields: Option<bool>,
    /// Whether the registry makes further checks on the rules of a new schema.
    validate_rules: Option<bool>,
    /// The subject to which every read and write of this one is sent.
    alias: Option<String>,
    /// Which writes the registry accepts.
    mode: Option<Mode>,
    /// With `true`, the mode `import` is set even if there are schemas already.
    #[serde(default, skip_serializing)]
    pub force: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Readwrite,
    Readonly,
    ReadonlyOverride,
    Import,
}

/// The name under which the registry keeps the settings that these fields are about.
pub fn place(fields: &Fields) -> String {
    match (fields.get(SUBJECT), fields.get(CONTEXT)) {
        (Some(name), _) => name.shown().to_owned(),
        (None, Some(context)) => format!(":.{}:", context.shown()),
        (None, None) => REGISTRY.to_owned(),
    }
}

/// The field that names a place, unless that is the registry.
pub fn place_field(place: &str) -> Option<(&'static str, &str)> {
    match subject::context_name(place) {
        Some("") => None,
        Some(context) => Some((CONTEXT, context)),
        None => Some((SUBJECT, place)),
    }
}

pub fn text_of(value: &Value) -> Option<String> {
    let text = value.as_str().map(String::from).or(value.as_bool().map(|flag| flag.to_string()));
    text.filter(|text| !text.is_empty())
}

impl Spec {
    /// `staging`, `.staging` and `:.staging:` are one context.
    fn context(&self) -> Option<&str> {
        let context = self.context.as_deref()?.trim_matches(':');
        Some(context.strip_prefix('.').unwrap_or(context))
    }

    /// The declared value at a path, as a request has it, or null.
    pub fn value(&self, path: &str) -> Value {
        match json!(self)[path].take() {
            Value::String(word) if [LEVEL, MODE].contains(&path) => word.to_ascii_uppercase().into(),
            value => value,
        }
    }

    pub fn fields(&self) -> Fields {
        let mut all = json!(self);
        (all[SUBJECT], all[CONTEXT]) = (json!(self.subject.as_deref().map(subject::canonical)), json!(self.context()));
        let members = all.as_object().into_iter().flatten();
        members.filter_map(|(path, value)| Some((path.clone(), Text::from(text_of(value)?)))).collect()
    }

    pub fn errors(&self) -> Vec<FieldError> {
        let is_unusable = |name: &Option<String>| name.as_deref().is_some_and(|name| !subject::is_valid(name));
        let is_odd = |letter: char| letter == ':' || letter.is_control() || letter.is_whitespace();
        let rules = [
            (
                self.subject.is_some() && self.context.is_some(),
                CONTEXT,
                "give `subject` or `context`, not both; a subject in a context is `:.staging:orders`",
            ),
            (is_unusable(&self.subject), SUBJECT, "this cannot name a subject; for a whole context, give `context`"),
            (
                self.context().is_some_and(|name| name.is_empty() || name.contains(is_odd)),
                CONTEXT,
                "this cannot name a context; for the default one, leave it out",
            ),
            (is_unusable(&self.alias), ALIAS, "this cannot name a subject"),
            (self.alias.is_some() && self.subject.is_none(), ALIAS, "only a `subject` can be an alias"),
            (self.alias.is_some() && self.alias == self.subject, ALIAS, "a subject cannot be an alias of itself"),
            (
                self.fields().keys().all(|path| [SUBJECT, CONTEXT].contains(&&**path)),
                "",
                "give at least one setting, such as `compatibility_level` or `mode`",
            ),
        ];
        let broken = rules.into_iter().filter(|rule| rule.0).map(|(_, path, message)| FieldError::new(path, message));
        let group =
            self.compatibility_group.as_deref().and_then(|name| FieldError::if_blank("compatibility_group", name));
        broken.chain(group).collect()
    }
}
