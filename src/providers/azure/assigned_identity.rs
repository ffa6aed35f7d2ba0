//! The managed identities that a resource acts as.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::arm::text;
use crate::resource::{FieldError, Form, LiveValue, Parent};
use crate::secret::Text;

pub const TYPE: &str = "identity.type";
pub const IDS: &str = "identity.identity_ids";
pub const TYPE_FORM: (&str, Form) = (TYPE, Form::Set(&Form::Caseless));
pub const IDS_FORM: (&str, Form) = (IDS, Form::Set(&Form::Caseless));

/// A field that takes an `AzureResource`'s name or an id.
pub const fn resource_field(path: &'static str) -> Parent {
    Parent { path, kind: "AzureResource", output: "id" }
}

#[derive(Deserialize, JsonSchema)]
pub struct AssignedIdentity {
    /// The types of identity, which are `SystemAssigned`, `UserAssigned`, `SystemAssigned, UserAssigned` or `None`.
    #[serde(rename = "type")]
    pub sorts: String,
    /// The user-assigned identities, as names of `AzureResource` documents or ids.
    #[serde(default)]
    pub identity_ids: Vec<String>,
}

impl AssignedIdentity {
    pub fn fields(&self) -> impl Iterator<Item = (String, Text)> + use<> {
        let ids = (!self.identity_ids.is_empty()).then(|| (IDS, self.identity_ids.join(",")));
        [(TYPE, self.sorts.clone())].into_iter().chain(ids).map(|(path, value)| (path.to_owned(), value.into()))
    }

    pub fn errors(&self) -> Vec<FieldError> {
        let sorts = TYPE_FORM.1.canonical(&self.sorts);
        if !["none", "systemassigned", "userassigned", "systemassigned,userassigned"].contains(&&*sorts) {
            let message = "`type` is SystemAssigned, UserAssigned, both with a comma between them, or None";
            return vec![FieldError::new(TYPE, message)];
        }
        let unpaired = (sorts.contains("userassigned") == self.identity_ids.is_empty())
            .then(|| FieldError::new(TYPE, "the type UserAssigned and `identity_ids` go together"));
        let odd = self.identity_ids.iter().enumerate().filter(|(_, id)| !id.starts_with("/subscriptions/"));
        let odd = odd.map(|(at, id)| {
            FieldError::new(format!("{IDS}.{at}"), format!("`{id}` is neither an AzureResource in the specs nor an id"))
        });
        unpaired.into_iter().chain(odd).collect()
    }

    pub fn body(&self) -> Value {
        body(&self.sorts, self.identity_ids.iter())
    }
}

/// Azure fills in each identity's principal, and refuses to be told it.
fn body<'a>(sorts: &str, ids: impl Iterator<Item = &'a String>) -> Value {
    let mut body = json!({ "type": sorts });
    ids.for_each(|id| body["userAssignedIdentities"][id] = json!({}));
    body
}

fn ids_of(object: &Value) -> impl Iterator<Item = &String> {
    object["identity"]["userAssignedIdentities"].as_object().into_iter().flat_map(|ids| ids.keys())
}

/// The identities of a live object, as a write that keeps them has to give them.
pub fn kept(object: &Value) -> Option<Value> {
    text(object, "/identity/type").map(|sorts| body(sorts, ids_of(object)))
}

pub fn read(object: &Value) -> impl Iterator<Item = (String, LiveValue)> + use<> {
    let sorts = match text(object, "/identity/type") {
        None | Some("None") => LiveValue::Inherited("None".into()),
        Some(sorts) => LiveValue::Set(sorts.into()),
    };
    let ids = Vec::from_iter(ids_of(object).map(String::as_str)).join(",");
    let ids = (!ids.is_empty()).then(|| (IDS.to_owned(), LiveValue::Set(ids)));
    [(TYPE.to_owned(), sorts)].into_iter().chain(ids)
}

/// Those of a live object, as a spec has them.
pub fn spec(object: &Value) -> Value {
    let sorts = text(object, "/identity/type").filter(|sorts| *sorts != "None");
    json!({ "type": sorts, "identity_ids": Vec::from_iter(ids_of(object)) })
}
