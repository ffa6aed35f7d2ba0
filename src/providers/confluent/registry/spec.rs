//! A `Schema` document, and the canonical form of its fields.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::client::{self, Content, Contract};
use super::comments;
use super::contract::{Metadata, Ruleset};
use super::hard_delete;
use crate::providers::confluent::file_text::FileText;
use crate::resource::{FieldError, Fields};
use crate::secret::Gap;
use crate::yaml::FilePath;

pub const FORMAT: &str = "format";
pub const SCHEMA: &str = "schema";
pub const REFERENCES: &str = "references";
pub const COMPATIBILITY: &str = "compatibility";

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The schema's format. The default is `avro`.
    #[serde(default)]
    format: Format,
    /// The schema's text. Give this or `file`. Avro may have `//` and `/* */` comments.
    schema: Option<String>,
    /// A file that holds the schema, relative to the spec file. Expressions in it are not expanded.
    #[schemars(with = "Option<FilePath>")]
    file: Option<FileText<String>>,
    /// The other schemas that this one uses.
    #[serde(default)]
    pub references: Vec<Reference>,
    /// The subject's own compatibility level. Without it, the level of the context or the registry applies.
    compatibility: Option<Level>,
    /// The metadata of the version. Keys that it does not name are carried over from the latest version.
    #[serde(default)]
    metadata: Metadata,
    /// The rules of the version. Rules that it does not name are carried over from the latest version.
    #[serde(default)]
    pub ruleset: Ruleset,
    /// Once `true` has been applied, a delete is permanent, so records that carry the subject's schema ids can no
    /// longer be read. The registry then drops the subject's settings too.
    #[serde(default)]
    hard_delete: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    #[default]
    Avro,
    Protobuf,
    Json,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Backward,
    BackwardTransitive,
    Forward,
    ForwardTransitive,
    Full,
    FullTransitive,
    None,
}

#[derive(Deserialize, JsonSchema)]
pub struct Reference {
    /// The name that the schema uses for it, which is an Avro type's full name, a Protobuf import or a `$ref`.
    name: String,
    /// The name of a `Schema` in the specs, or a subject that is managed elsewhere.
    pub subject: String,
    /// A version number, or `$(Schema/NAME.version)` to follow that schema.
    #[schemars(with = "crate::secret::Text")]
    version: String,
}

impl Reference {
    pub fn version(&self) -> Option<u32> {
        self.version.trim().parse().ok().filter(|version| *version > 0)
    }
}

impl Spec {
    pub fn is_inline(&self) -> bool {
        self.file.is_none()
    }

    /// An Avro schema loses its comments, which the registry would drop, and which not every registry reads.
    fn text(&self) -> Cow<'_, str> {
        let text = self.schema.as_deref().or(self.file.as_ref().and_then(|file| file.0.as_deref().ok()));
        let text = text.unwrap_or_default();
        if self.format == Format::Avro { comments::blanked(text).into() } else { text.into() }
    }

    fn format(&self) -> &'static str {
        match self.format {
            Format::Avro => "AVRO",
            Format::Protobuf => "PROTOBUF",
            Format::Json => "JSON",
        }
    }

    pub fn level(&self) -> Option<&'static str> {
        Some(match self.compatibility? {
            Level::Backward => "BACKWARD",
            Level::BackwardTransitive => "BACKWARD_TRANSITIVE",
            Level::Forward => "FORWARD",
            Level::ForwardTransitive => "FORWARD_TRANSITIVE",
            Level::Full => "FULL",
            Level::FullTransitive => "FULL_TRANSITIVE",
            Level::None => "NONE",
        })
    }

    /// `None` while the version of a reference waits for an output.
    pub fn content(&self) -> Option<Content> {
        let references = self.references.iter().map(|reference| {
            let (name, subject) = (reference.name.clone(), reference.subject.clone());
            Some(client::Reference { name, subject, version: reference.version()?.into() })
        });
        let references = references.collect::<Option<_>>()?;
        Some(Content { schema: self.text().into_owned(), format: self.format().to_owned(), references })
    }

    /// The metadata and rules to send with a version that follows one with `latest`.
    pub fn contract(&self, latest: &Contract, owned: &BTreeSet<&str>) -> Result<Contract, Gap> {
        latest.successor(&self.metadata, &self.ruleset, owned)
    }

    pub fn errors(&self) -> Vec<FieldError> {
        let mut errors = Vec::from_iter(self.error_in_text().into_iter().chain(self.metadata.errors()));
        errors.extend(self.ruleset.errors());
        let mut names = HashSet::new();
        for (at, reference) in self.references.iter().enumerate() {
            let path = |field: &str| format!("{REFERENCES}.{at}.{field}");
            errors.extend(FieldError::if_blank(&path("name"), &reference.name));
            errors.extend(FieldError::if_blank(&path("subject"), &reference.subject));
            if !names.insert(&reference.name) {
                errors.push(FieldError::new(path("name"), format!("`{}` is referred to twice", reference.name)));
            }
            if reference.version().is_none() {
                errors.push(FieldError::new(
                    path("version"),
                    "a version is a number from 1, or `$(Schema/NAME.version)`",
                ));
            }
        }
        errors
    }

    fn error_in_text(&self) -> Option<FieldError> {
        let path = match (&self.schema, &self.file) {
            (None, None) => {
                return Some(FieldError::new("", "give the schema's text as `schema`, or a `file` that holds it"));
            }
            (Some(_), Some(_)) => return Some(FieldError::new("file", "give `schema` or `file`, not both")),
            (None, Some(FileText(Err(reason)))) => return Some(FieldError::new("file", reason)),
            (None, Some(_)) => "file",
            (Some(_), None) => SCHEMA,
        };
        if self.text().trim().is_empty() {
            return Some(FieldError::new(path, "the schema is empty"));
        }
        let error = serde_json::from_str::<Value>(&self.text()).err();
        let error = error.filter(|_| self.format != Format::Protobuf)?;
        Some(FieldError::new(path, format!("the schema is not JSON ({error}); for Protobuf, add `format: protobuf`")))
    }

    pub fn fields(&self) -> Fields {
        let references = self.references.iter().map(|reference| {
            let version = reference.version().map_or_else(|| json!(reference.version), Value::from);
            json!({ "name": reference.name, "subject": reference.subject, "version": version })
        });
        let level = self.level().map(|level| (COMPATIBILITY, level.to_ascii_lowercase()));
        let fields = canonical_fields(self.format(), &self.text(), references.collect());
        let fields = fields.into_iter().chain(level).map(|(path, value)| (path.to_owned(), value.into()));
        fields
            .chain(self.metadata.fields())
            .chain(self.ruleset.fields())
            .chain(hard_delete::field(self.hard_delete))
            .collect()
    }
}

impl Content {
    pub fn fields(&self) -> Vec<(&'static str, String)> {
        canonical_fields(&self.format, &self.schema, self.references.iter().map(|reference| json!(reference)).collect())
    }
}

/// Equal forms are equal schemas. Of unequal forms, only the registry can tell.
fn canonical_fields(format: &str, text: &str, mut references: Vec<Value>) -> Vec<(&'static str, String)> {
    let text = serde_json::from_str::<Value>(text)
        .map_or_else(|_| text.trim().replace("\r\n", "\n"), |document| document.to_string());
    references.sort_by_key(Value::to_string);
    let references = (!references.is_empty()).then(|| (REFERENCES, Value::from(references).to_string()));
    [(FORMAT, format.to_ascii_lowercase()), (SCHEMA, text)].into_iter().chain(references).collect()
}
