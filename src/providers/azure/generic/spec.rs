//! What an `AzureResource` document says.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::body::{Body, Leaf};
use super::id::{self, ResourceId};
use super::types::{self, CHILD_LISTS, DIAGNOSTICS, NETWORK, ROLE_ASSIGNMENT, SUBNET};
use crate::providers::azure::assigned_identity::AssignedIdentity;
use crate::providers::azure::spelling::{check_group_name, is_guid, is_made_of, region};
use crate::providers::azure::tags::{self, Tags};
use crate::resource::{FieldError, Fields};
use crate::secret::is_secret_name;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The provider and the type, such as `Microsoft.Network/privateEndpoints`. Changing it names another object.
    #[serde(rename = "type")]
    pub resource_type: String,
    /// The API version of every request, such as `2025-01-01`. Changing it sends nothing.
    pub api_version: String,
    /// The name of the resource group, which need not be in the specs. With neither this nor `parent`, the object is in
    /// the subscription itself. Changing it names another object.
    resource_group: Option<String>,
    /// What a child (such as a subnet) or an extension (such as a lock) belongs to. It is the name of an
    /// `AzureResource`, or an id in the connection's subscription, such as `$(PostgresServer/orders.id)`. Changing it
    /// names another object.
    pub parent: Option<String>,
    /// A region such as `westeurope`, or `global`.
    pub location: Option<String>,
    /// Its tags. Tags that others set are kept, unless the document is `exclusive`.
    #[serde(default)]
    tags: Tags,
    /// Its managed identities.
    pub identity: Option<AssignedIdentity>,
    /// The rest of the request, such as `properties`, `sku` and `kind`. Only the paths that it names are managed. It
    /// may hold secrets and outputs.
    pub body: Option<Body>,
    /// Paths in the body that Azure takes and never returns, such as `properties.createMode`. They are compared with
    /// what was last applied. Changing this list sends nothing.
    #[serde(default)]
    pub write_only: Vec<String>,
    /// Further outputs, each with its path in Azure's reply, such as `properties.principalId`. A number in a path picks
    /// an item of a list. Changing them sends nothing.
    #[serde(default)]
    pub outputs: BTreeMap<String, String>,
}

impl Spec {
    pub fn is(&self, resource_type: &str) -> bool {
        self.resource_type.eq_ignore_ascii_case(resource_type)
    }

    fn property(&self, key: &str) -> Option<&Body> {
        self.body.as_ref()?.get("properties")?.get(key)
    }

    /// A subnet has `addressPrefix` or `addressPrefixes`, whichever it was given. This puts it as the spec does.
    pub fn align(&self, live: &Value) -> Value {
        let (mut live, one, many) = (live.clone(), "addressPrefix", "addressPrefixes");
        if let Some(Value::Object(properties)) = live.get_mut("properties").filter(|_| self.is(SUBNET)) {
            let (from, to) = if self.property(many).is_some() { (one, many) } else { (many, one) };
            let moved = match properties.get(from).filter(|_| self.property(to).is_some()) {
                Some(Value::String(prefix)) => Some(json!([prefix])),
                Some(Value::Array(prefixes)) if prefixes.len() == 1 => Some(prefixes[0].clone()),
                _ => None,
            };
            if let Some(moved) = moved {
                properties.shift_remove(from);
                properties.insert(to.to_owned(), moved);
            }
        }
        live
    }

    /// The resources that a network declares in its own body, each as the end of its id, such as `subnets/data`.
    pub fn inline_children(&self) -> Vec<String> {
        let mut children = Vec::new();
        for list in CHILD_LISTS.into_iter().filter(|_| self.is(NETWORK)) {
            let items = self.property(list).and_then(Body::labelled).unwrap_or_default();
            children.extend(items.iter().map(|(name, _)| format!("{list}/{name}")));
        }
        children
    }

    pub fn leaves(&self) -> Vec<Leaf> {
        self.body.as_ref().map(Body::leaves).unwrap_or_default()
    }

    pub fn id(&self, subscription: &str, name: &str) -> String {
        let parent = match (&self.parent, &self.resource_group) {
            (Some(parent), _) => parent.clone(),
            (None, Some(group)) => format!("/subscriptions/{subscription}/resourceGroups/{group}"),
            (None, None) => format!("/subscriptions/{subscription}"),
        };
        let name = if self.derives_its_name(name) { self.name_of_grant(&parent) } else { name.to_owned() };
        format!("{}/{name}", id::collection(&parent, &self.resource_type))
    }

    fn derives_its_name(&self, name: &str) -> bool {
        self.is(ROLE_ASSIGNMENT) && !is_guid(name)
    }

    /// A GUID that is the same for the same grant, so that no run makes it twice.
    fn name_of_grant(&self, scope: &str) -> String {
        let [principal, role] = ["principalId", "roleDefinitionId"]
            .map(|key| self.property(key).and_then(Body::text).map_or("", |text| text.shown()));
        let role = role.rsplit('/').next().unwrap_or_default();
        let digest = Sha256::digest(format!("{scope} {principal} {role}").to_lowercase());
        let hex: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        format!("{}-{}-8{}-8{}-{}", &hex[..8], &hex[8..12], &hex[12..15], &hex[15..18], &hex[18..30])
    }

    pub fn fields(&self) -> Fields {
        let plain = [
            ("type", Some(self.resource_type.clone())),
            ("api_version", Some(self.api_version.clone())),
            ("resource_group", self.resource_group.clone()),
            ("parent", self.parent.clone()),
            ("location", self.location.as_deref().map(region)),
        ];
        let plain = plain.into_iter().filter_map(|(path, value)| Some((path.to_owned(), value?.into())));
        let body = self.leaves().into_iter().map(|leaf| (leaf.path, leaf.value));
        let identity = self.identity.iter().flat_map(|identity| identity.fields());
        plain.chain(tags::fields(&self.tags)).chain(identity).chain(body).collect()
    }

    pub fn errors(&self, name: &str) -> Vec<FieldError> {
        let is_fit = |letter: char| !letter.is_control() && !"/\\?#%".contains(letter);
        let valid = name.chars().all(is_fit) && !name.trim_matches(['.', ' ']).is_empty();
        let message = format!("`{name}` cannot be a part of an id, which needs a name without any of `/\\?#%`");
        let mut errors = Vec::from_iter((!valid).then(|| FieldError::new("name", message)));
        errors.extend(self.resource_group.as_ref().and_then(|group| check_group_name("resource_group", group)));
        errors.extend(self.location.as_ref().and_then(|location| FieldError::if_blank("location", location)));
        errors.extend(self.identity.iter().flat_map(AssignedIdentity::errors));
        let mut refuse =
            |wrong: bool, path: &str, message: &str| errors.extend(wrong.then(|| FieldError::new(path, message)));
        self.check_place(name, &mut refuse);
        self.check_body(&mut refuse);
        for (output, path) in &self.outputs {
            let at = format!("outputs.{output}");
            let is_odd = !is_made_of(output, "_", 100) || ["id", "name"].contains(&output.as_str());
            refuse(is_odd, &at, "an output's name has letters, digits and `_`, and is neither `id` nor `name`");
            refuse(path.split('.').any(str::is_empty), &at, "an output is a path, such as properties.principalId");
            refuse(is_secret_name(path), &at, "outputs are stored in the state, and this one is a secret");
        }
        errors
    }

    fn check_place(&self, name: &str, refuse: &mut impl FnMut(bool, &str, &str)) {
        let words = || self.resource_type.split('/');
        let is_type = words().count() > 1
            && words().all(|word| is_made_of(word, ".-_", 200) && !word.starts_with('.'))
            && words().next().is_some_and(|provider| provider.contains('.'));
        refuse(!is_type, "type", "`type` is a provider and a type, such as Microsoft.Network/virtualNetworks");
        if let Some(kind) = types::own_kind(&self.resource_type) {
            refuse(true, "type", &format!("this type is managed with the kind {kind}"));
        }
        let is_version = is_made_of(&self.api_version, "-.", 40)
            && self.api_version.get(..10).is_some_and(|date| date.parse::<jiff::civil::Date>().is_ok());
        refuse(!is_version, "api_version", "`api_version` is a date, such as 2025-01-01 or 2021-05-01-preview");

        let above = id::parent_type(&self.resource_type).filter(|_| is_type);
        let Some(parent) = &self.parent else {
            refuse(above.is_some(), "type", "this type is a child, and needs `parent`");
            let message = "a role assignment needs `parent`, such as $(ResourceGroup/NAME.id), or a GUID as its name";
            return refuse(self.derives_its_name(name), "type", message);
        };
        refuse(self.resource_group.is_some(), "resource_group", "`parent` names the group too; leave this out");
        let resource = ResourceId::parse(parent);
        let is_id = id::split_subscription(parent).is_some_and(|(subscription, rest)| {
            !subscription.is_empty() && (rest.is_empty() || id::group_name(parent).is_some() || resource.is_some())
        });
        if !is_id || parent.split('/').any(|segment| segment == "." || segment == "..") {
            let message = format!("`{parent}` is neither an AzureResource in the specs nor an id in a subscription");
            refuse(true, "parent", &message);
        } else if let Some(above) = above.filter(|above| !resource.as_ref().is_some_and(|it| it.is(above))) {
            refuse(true, "parent", &format!("the parent of this type is a {above}"));
        }
    }

    fn check_body(&self, refuse: &mut impl FnMut(bool, &str, &str)) {
        let leaves = self.leaves();
        for (at, path) in self.write_only.iter().enumerate() {
            let is_declared = leaves.iter().any(|leaf| covers(path, &leaf.path));
            refuse(!is_declared, &format!("write_only.{at}"), &format!("the body has no `{path}`"));
        }
        if self.is(ROLE_ASSIGNMENT) {
            for key in ["principalId", "roleDefinitionId"] {
                let is_given = self.property(key).and_then(Body::text).is_some_and(|text| !text.is_secret());
                refuse(
                    !is_given,
                    "type",
                    &format!("a role assignment needs `body.properties.{key}`, which is no secret"),
                );
            }
        }
        if self.is(DIAGNOSTICS) {
            let is_on = |item: &Body| matches!(item.get("enabled"), Some(Body::Literal(Value::Bool(true))));
            let has_any = |key| matches!(self.property(key), Some(Body::List(items)) if items.iter().any(is_on));
            let message = "Azure drops a diagnostic setting unless one of its `logs` or `metrics` has `enabled: true`";
            refuse(self.body.is_some() && !has_any("logs") && !has_any("metrics"), "body", message);
        }
        let Some(body) = &self.body else { return };
        for (path, value) in [("body", Some(body)), ("body.properties", body.get("properties"))] {
            refuse(value.is_some_and(|value| !matches!(value, Body::Map(_))), path, &format!("`{path}` is a map"));
        }
        for key in ["name", "type", "location", "tags"].into_iter().chain(self.identity.as_ref().map(|_| "identity")) {
            refuse(body.get(key).is_some(), &format!("body.{key}"), &format!("give `{key}` beside `body`, not in it"));
        }
        for list in CHILD_LISTS.into_iter().filter(|_| self.is(NETWORK)) {
            let message =
                format!("this would delete the network's {list}; list some, each with its `name`, or leave it out");
            let wipes = self.property(list).is_some_and(|items| items.labelled().is_none());
            refuse(wipes, &format!("body.properties.{list}"), &message);
        }
    }
}

/// Whether a path in the body is the field's, or leads to it.
pub fn covers(in_body: &str, field: &str) -> bool {
    let rest = field.strip_prefix("body.").and_then(|field| field.strip_prefix(in_body));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}
