//! The objects of the control plane, and which of them a target means.

use serde::Deserialize;
use serde_json::Value;

use super::client::Listing;
use crate::providers::confluent::rest::text;
use crate::resource::{Dependent, Fields, Live, ProviderError, Target};
use crate::secret::Text;

#[derive(Clone, Deserialize)]
pub struct Object {
    pub id: String,
    #[serde(flatten)]
    pub body: Value,
}

impl Object {
    pub fn text(&self, pointer: &str) -> Option<&str> {
        text(&self.body, pointer)
    }

    pub fn name(&self) -> &str {
        self.text("/display_name").or_else(|| self.text("/spec/display_name")).unwrap_or_default()
    }

    /// `fields` pairs the paths of a spec with JSON pointers.
    pub fn live(&self, found_in: &Listing, fields: &[(&str, &str)]) -> Live {
        let mut live = Live { id: Some(self.id.clone()), detail: Some(Box::new(found_in.clone())), ..Live::default() };
        for (path, pointer) in fields {
            match self.body.pointer(pointer) {
                Some(value @ (Value::Number(_) | Value::Bool(_))) => live.set(*path, value.to_string()),
                _ => self.text(pointer).into_iter().for_each(|text| live.set(*path, text)),
            }
        }
        live
    }

    pub fn dependent(&self, kind: &'static str) -> Dependent {
        self.dependent_named(kind, Some(self.name()).filter(|name| !name.is_empty()))
    }

    pub fn dependent_named(&self, kind: &'static str, name: Option<&str>) -> Dependent {
        let name = name.map_or_else(|| self.id.clone(), |name| format!("{name} ({})", self.id));
        Dependent { kind, id: self.id.clone(), name }
    }
}

/// The object with the target's id or, where that is not known, the only one that `fits`.
pub fn find<'o, S: ?Sized>(
    objects: &'o [Object],
    target: &Target<'_, S>,
    fits: impl Fn(&Object) -> bool,
) -> Result<Option<&'o Object>, ProviderError> {
    if let Some(id) = target.id {
        return Ok(objects.iter().find(|object| object.id == id));
    }
    match objects.iter().filter(|object| fits(object)).collect::<Vec<_>>().as_slice() {
        [] => Ok(None),
        [only] => Ok(Some(only)),
        several => {
            let ids: Vec<_> = several.iter().map(|object| object.id.as_str()).collect();
            Err(ProviderError::refused(format!("it could be any of {}; rename or delete all but one", ids.join(", "))))
        }
    }
}

/// An immutable field that says where the object is. The state knows that better than a spec that may have changed.
pub fn whereabouts<'t, S: ?Sized>(target: &Target<'t, S>, path: &str) -> &'t str {
    let recorded = target.applied.get(path).and_then(Option::as_deref);
    let seen = || target.outputs.get(path).map(String::as_str);
    recorded.or_else(seen).or_else(|| target.declared.get(path)?.plain()).unwrap_or_default()
}

/// The fields that are given.
pub fn declared<const N: usize>(fields: [(&str, Option<String>); N]) -> Fields {
    let given = fields.into_iter().filter_map(|(path, value)| Some((path, value.filter(|value| !value.is_empty())?)));
    given.map(|(path, value)| (path.to_owned(), Text::from(value))).collect()
}

/// A request's body without the fields that are not given.
pub fn without_nulls(value: Value) -> Value {
    match value {
        Value::Object(fields) => {
            let given = fields.into_iter().filter(|(_, value)| !value.is_null());
            given.map(|(key, value)| (key, without_nulls(value))).collect()
        }
        other => other,
    }
}
