//! How the control plane's objects read back.

use serde_json::{Value, json};

use super::store::{Stored, named};
use super::table::{Collection, PARENT, set, take};
use crate::sandbox::cloud::Cloud;
use crate::sandbox::exchange::Request;

pub const ORGANIZATION: &str = "00000000-0000-4000-8000-000000000000";
/// The last of the usual states of a collection whose row `settles`.
pub const SETTLED: &str = "SETTLED";

/// One object, at the moment of one request.
pub struct Showing<'s> {
    pub cloud: &'s Cloud,
    pub request: &'s Request,
    pub collection: &'s Collection,
    pub stored: &'s Stored,
    pub state: String,
}

impl Showing<'_> {
    /// Fills in `{id}`, its `{number}`, `{region}`, `{cloud}`, and any `{/pointer}`.
    pub fn fill(&self, template: &str) -> String {
        let Some((head, (name, tail))) =
            template.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)))
        else {
            return template.to_owned();
        };
        let value = match name {
            "id" => self.stored.id.clone(),
            "number" => self.stored.id.rsplit('-').next().unwrap_or_default().to_owned(),
            "region" => self.own_or_inherited(&["/spec/region", "/spec/config/region"]).unwrap_or("westeurope".into()),
            "cloud" => self.own_or_inherited(&["/spec/cloud"]).unwrap_or("azure".into()),
            pointer => self.stored.text(pointer).to_owned(),
        };
        format!("{head}{value}{}", self.fill(tail))
    }

    fn own_or_inherited(&self, pointers: &[&str]) -> Option<String> {
        let of = |stored: &Stored| {
            pointers.iter().map(|pointer| stored.text(pointer).to_lowercase()).find(|text| !text.is_empty())
        };
        of(self.stored).or_else(|| of(&named(self.cloud, &self.stored.body, self.collection.uses.first()?)?))
    }

    /// The URL of a host, which is a template.
    pub fn endpoint(&self, host: &str) -> String {
        endpoint(self.request, &self.fill(host))
    }

    /// What the other cloud needs is not known before this.
    pub fn is_provisioned(&self) -> bool {
        self.state != "PROVISIONING"
    }
}

/// A client that came to the sandbox's own address is never sent on to a real one.
pub fn endpoint(request: &Request, host: &str) -> String {
    if request.origin.starts_with("https://") { format!("https://{host}") } else { request.origin.clone() }
}

pub fn shown(cloud: &Cloud, request: &Request, collection: &Collection, stored: &Stored) -> Value {
    let mut object = stored.body.clone();
    take(&mut object, PARENT);
    let mut stage = if collection.has_phase { stored.stage(cloud, collection) } else { Default::default() };
    if let Some(settles) = collection.settles.filter(|_| stage.state == SETTLED) {
        stage.state = settles(cloud, stored).to_owned();
    }
    if collection.has_phase {
        object["status"] = json!({ "phase": stage.state });
    }
    if !stage.message.is_empty() && collection.path.starts_with("networking/") {
        object["status"]["error_message"] = stage.message.into();
    }
    let showing = Showing { cloud, request, collection, stored, state: stage.state };
    for (pointer, template) in collection.outputs {
        set(&mut object, pointer, showing.fill(template));
    }
    if let Some((variants, variant)) = collection.variant_of(&stored.body) {
        set(&mut object, variants.by, format!("{}{}", variants.qualifier, variant.0));
        for (field, template) in variant.2 {
            let value =
                if showing.is_provisioned() || field.ends_with("kind") { showing.fill(template) } else { "".into() };
            set(&mut object, &format!("{}/{field}", variants.outputs_in), value);
        }
    }
    (collection.show)(&showing, &mut object);
    object["api_version"] = collection.api_version().into();
    object["kind"] = collection.kind.into();
    object["id"] = stored.id.as_str().into();
    if !collection.crn.is_empty() {
        let path = collection.path.replace('*', stored.text(PARENT));
        object["metadata"] = json!({
            "self": format!("{}/{path}/{}", request.origin, stored.id),
            "resource_name": format!("{}/{}", organization_crn(), showing.fill(collection.crn)),
        });
    }
    object
}

pub fn organization_crn() -> String {
    format!("crn://confluent.cloud/organization={ORGANIZATION}")
}

pub fn organization(request: &Request) -> Value {
    let metadata = json!({
        "self": format!("{}/org/v2/organizations/{ORGANIZATION}", request.origin),
        "resource_name": organization_crn(),
    });
    json!({ "api_version": "org/v2", "kind": "Organization", "id": ORGANIZATION, "display_name": "sandbox", "metadata": metadata })
}
