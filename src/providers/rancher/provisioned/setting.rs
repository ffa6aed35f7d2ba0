//! Values of a cluster's spec that may hold secrets.

use serde::{Deserialize, Serialize, Serializer};

use crate::providers::body::Body;
use crate::secret::Text;

/// Any data. It is serialized with its secrets in clear, for a request.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Setting(Body);

impl Setting {
    pub fn texts(&self) -> Vec<Text> {
        fn texts(body: &Body) -> Vec<Text> {
            match body {
                Body::Literal(_) => Vec::new(),
                Body::Text(text) => vec![text.clone()],
                Body::List(items) => items.iter().flat_map(texts).collect(),
                Body::Map(entries) => entries.iter().flat_map(|(_, value)| texts(value)).collect(),
            }
        }
        texts(&self.0)
    }
}

impl Serialize for Setting {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        fn value(body: &Body) -> serde_json::Value {
            match body {
                Body::Literal(literal) => literal.clone(),
                Body::Text(text) => in_clear(text).into(),
                Body::List(items) => items.iter().map(value).collect(),
                Body::Map(entries) => entries.iter().map(|(key, it)| (key, value(it))).collect(),
            }
        }
        value(&self.0).serialize(serializer)
    }
}

pub fn revealed<S: Serializer>(text: &Option<Text>, serializer: S) -> Result<S::Ok, S::Error> {
    text.as_ref().map(in_clear).serialize(serializer)
}

/// A value that is missing or not known yet has a stand-in, which only a dry run sends.
fn in_clear(text: &Text) -> &str {
    text.reveal().unwrap_or(text.shown())
}

/// A field is secret, or not known yet, if any of the texts in it is.
pub fn marked(field: &str, texts: &[Text]) -> Text {
    match Text::join(texts) {
        Text::Plain(_) => field.into(),
        Text::Unknown(_) => Text::Unknown(field.into()),
        Text::Secret(_) => Text::secret(field),
        withheld => withheld,
    }
}
