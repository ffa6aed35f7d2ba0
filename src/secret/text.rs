use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use secrecy::{ExposeSecret, SecretString};
use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};

use super::{MASK, remember};
use crate::environment::variable;
use crate::text_file;

/// What is shown for an output that does not exist yet. Nothing is concluded from finding it in a string.
pub const KNOWN_AFTER_APPLY: &str = "(known after apply)";

/// A string from a spec: known, not yet known, or secret. A plain `String` field refuses secrets.
#[derive(Clone, Debug)]
pub enum Text {
    Plain(String),
    /// It waits for another resource's output. The text is only for showing.
    Unknown(String),
    Secret(SecretString),
    /// A secret whose value is not at hand.
    Withheld(Gap),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Gap {
    /// The resource that issues it has yet to be made.
    Later,
    /// Why it cannot be read, and what to do.
    Missing(String),
}

impl Text {
    /// Tells the spec decoder that the field accepts secrets.
    pub const DECODER_TOKEN: &str = "$reconcile::Text";

    pub fn secret(value: impl Into<String>) -> Self {
        let value = value.into();
        remember(&value);
        Self::Secret(value.into())
    }

    /// The variable `name`, or the content of the file that `name_FILE` names.
    pub fn from_environment(name: &str) -> Self {
        if let Some(value) = variable(name) {
            return Self::secret(value);
        }
        let reason = match variable(&format!("{name}_FILE")).map(|path| (text_file::read(&path), path)) {
            Some((Ok(content), path)) => match content.trim_end_matches(['\r', '\n']) {
                "" => format!("{name}_FILE names {path}, which is empty"),
                value => return Self::secret(value),
            },
            Some((Err(error), path)) => format!("{name}_FILE names {path}, which cannot be read: {error}"),
            None => format!("the secret {name} is not set; set {name} or {name}_FILE"),
        };
        Self::Withheld(Gap::Missing(reason))
    }

    /// Treats a value as a secret although it was typed into a spec.
    pub fn concealed(&self) -> Self {
        match self {
            Self::Unknown(_) => Self::Withheld(Gap::Later),
            Self::Plain(value) => Self::secret(value.clone()),
            secret => secret.clone(),
        }
    }

    pub fn plain(&self) -> Option<&str> {
        match self {
            Self::Plain(value) => Some(value),
            _ => None,
        }
    }

    /// The text for people to read.
    pub fn shown(&self) -> &str {
        match self {
            Self::Plain(text) | Self::Unknown(text) => text,
            Self::Secret(_) | Self::Withheld(_) => MASK,
        }
    }

    pub fn is_secret(&self) -> bool {
        matches!(self, Self::Secret(_) | Self::Withheld(_))
    }

    /// The value, for a request.
    pub fn reveal(&self) -> Result<&str, Gap> {
        match self {
            Self::Plain(value) => Ok(value),
            Self::Secret(value) => Ok(value.expose_secret()),
            Self::Unknown(_) => Err(Gap::Later),
            Self::Withheld(gap) => Err(gap.clone()),
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown(_) | Self::Withheld(Gap::Later))
    }

    /// One string from several. It is a secret if any part is.
    pub fn join(parts: &[Self]) -> Self {
        if !parts.iter().any(Self::is_secret) {
            let text = parts.iter().map(Self::shown).collect();
            return if parts.iter().any(Self::is_unknown) { Self::Unknown(text) } else { Self::Plain(text) };
        }
        let gaps = || parts.iter().filter_map(|part| part.reveal().err());
        match gaps().find(|gap| *gap != Gap::Later).or_else(|| gaps().next()) {
            Some(gap) => Self::Withheld(gap),
            None => Self::secret(parts.iter().filter_map(|part| part.reveal().ok()).collect::<String>()),
        }
    }

    /// The form in which the spec decoder hands a value to `deserialize`.
    pub fn to_decoder_pair(&self) -> [&str; 2] {
        match self {
            Self::Plain(value) => ["plain", value],
            Self::Unknown(text) => ["unknown", text],
            Self::Secret(value) => ["secret", value.expose_secret()],
            Self::Withheld(Gap::Later) => ["later", ""],
            Self::Withheld(Gap::Missing(reason)) => ["missing", reason],
        }
    }
}

impl From<String> for Text {
    fn from(value: String) -> Self {
        Self::Plain(value)
    }
}

impl From<&str> for Text {
    fn from(value: &str) -> Self {
        Self::Plain(value.to_owned())
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Later => f.write_str("a secret that it needs has not been issued yet"),
            Self::Missing(reason) => f.write_str(reason),
        }
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Pair;

        impl<'de> Visitor<'de> for Pair {
            type Value = Text;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("text")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<Text, A::Error> {
                let mut next = || pair.next_element::<String>()?.ok_or_else(|| de::Error::custom("expected text"));
                let (form, value) = (next()?, next()?);
                Ok(match form.as_str() {
                    "plain" => Text::Plain(value),
                    "unknown" => Text::Unknown(value),
                    "secret" => Text::Secret(value.into()),
                    "later" => Text::Withheld(Gap::Later),
                    _ => Text::Withheld(Gap::Missing(value)),
                })
            }
        }

        deserializer.deserialize_newtype_struct(Self::DECODER_TOKEN, Pair)
    }
}

impl JsonSchema for Text {
    fn schema_name() -> Cow<'static, str> {
        "Text".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "number", "boolean"] })
    }
}
