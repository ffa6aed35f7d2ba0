//! A part of a spec that takes any data.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::secret::{Text, is_secret};
use crate::yaml::FREE_FORM;

/// JSON whose strings may be secret, or not known yet.
pub enum Body {
    /// Null, a flag or a number.
    Literal(Value),
    Text(Text),
    List(Vec<Body>),
    Map(Vec<(String, Body)>),
}

impl Body {
    pub fn text(&self) -> Option<&Text> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

impl<'de> Deserialize<'de> for Body {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(FREE_FORM, BodyVisitor)
    }
}

struct BodyVisitor;

impl<'de> Visitor<'de> for BodyVisitor {
    type Value = Body;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Body, E> {
        Ok(Body::Literal(Value::Null))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Body, E> {
        Ok(Body::Literal(value.into()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Body, E> {
        Ok(Body::Literal(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Body, E> {
        Ok(Body::Literal(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Body, E> {
        Ok(Body::Literal(value.into()))
    }

    fn visit_str<E>(self, value: &str) -> Result<Body, E> {
        Ok(Body::Text(value.into()))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, template: D) -> Result<Body, D::Error> {
        Text::deserialize(template).map(Body::Text)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Body, A::Error> {
        let items = std::iter::from_fn(|| items.next_element::<Body>().transpose());
        items.collect::<Result<Vec<_>, _>>().map(Body::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Body, A::Error> {
        let entries = std::iter::from_fn(|| entries.next_entry::<String, Body>().transpose());
        let mut entries = entries.collect::<Result<Vec<_>, _>>()?;
        // In a pair such as `{ name: DB_PASSWORD, value: … }`, no key says that it is a secret.
        let plain = |key: &str| entries.iter().find(|(own, _)| own == key)?.1.text()?.plain();
        let secret = plain("name").zip(plain("value")).filter(|(name, value)| is_secret(name, value));
        if let Some(secret) = secret.map(|(_, value)| Text::secret(value)) {
            entries.iter_mut().filter(|(key, _)| key == "value").for_each(|(_, it)| *it = Body::Text(secret.clone()));
        }
        Ok(Body::Map(entries))
    }
}

impl JsonSchema for Body {
    fn schema_name() -> Cow<'static, str> {
        "Body".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "object" })
    }
}
