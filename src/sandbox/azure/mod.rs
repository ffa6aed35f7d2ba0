//! Microsoft Entra and Azure Resource Manager. Any subscription that a request names exists, and any credential is
//! accepted.
//!
//! No API description lists the error codes. They are from Microsoft's table of common deployment errors, or from
//! replies that users have published. The exceptions are `InvalidParameterValue`, and `Conflict` for a second virtual
//! endpoint, which stand in for codes that are not known, and `LockNotFound`, `InvalidRoleAssignmentId` and
//! `PreconditionFailed`, which no real reply confirms.

mod administrators;
mod children;
mod configurations;
mod groups;
mod identity;
mod managed;
mod operations;
mod promotion;
mod resources;
mod security;
mod server;
mod servers;

use serde_json::{Value, json};

use crate::sandbox::cloud::Cloud;
use crate::sandbox::exchange::{Reply, Request};

const POSTGRES: &str = "Microsoft.DBforPostgreSQL";
const TENANT: &str = "00000000-0000-0000-0000-000000000002";
const PAGE_SIZE: usize = 50;

/// The words of routes, which Azure reads in any case.
const ROUTE_WORDS: [&str; 9] = [
    "resourceGroups",
    "providers",
    POSTGRES,
    "flexibleServers",
    "firewallRules",
    "virtualendpoints",
    "checkNameAvailability",
    "azureAsyncOperation",
    "operationResults",
];

/// A refusal is a reply too.
type Answer = Result<Reply, Reply>;

/// One request to a subscription.
struct Call<'a> {
    cloud: &'a mut Cloud,
    request: &'a Request,
    subscription: String,
}

pub fn handle(cloud: &mut Cloud, request: &Request) -> Option<Reply> {
    let usual = |segment| ROUTE_WORDS.into_iter().find(|word| word.eq_ignore_ascii_case(segment)).unwrap_or(segment);
    let route: Vec<_> = request.route().into_iter().map(usual).collect();
    if let ("POST", ["providers", "Microsoft.Resources", "validateResources"]) = (&*request.method, &*route) {
        let answer = identity::authorize(cloud, request).and_then(|()| resources::validate(&request.body));
        return Some(answer.unwrap_or_else(|refusal| refusal));
    }
    let ["subscriptions", subscription, route @ ..] = route.as_slice() else { return identity::handle(cloud, request) };
    let mut call = Call { cloud, request, subscription: subscription.to_lowercase() };
    Some(call.answer(route).unwrap_or_else(|refusal| refusal))
}

impl Call<'_> {
    fn answer(&mut self, route: &[&str]) -> Answer {
        identity::authorize(self.cloud, self.request)?;
        if self.request.parameter("api-version").is_none() && !self.is_by_hand() {
            return Err(error(400, "MissingApiVersionParameter", "The request needs an api-version."));
        }
        if let ["resourceGroups", group, "providers", "Microsoft.Authorization", "permissions"] = route {
            self.require_group(group)?;
            return self.page([json!({ "actions": ["*"], "notActions": [] })]);
        }
        if let Some(answer) = self.on_any_resource(route).or_else(|| self.on_managed(route)) {
            return answer;
        }
        match (self.request.method.as_str(), route) {
            ("GET", ["resourceGroups"]) => self.list_groups(),
            (_, ["resourceGroups", name]) => self.on_group(name),
            ("GET", ["resourceGroups", name, "resources"]) => self.list_resources(name),
            ("GET", ["providers", POSTGRES, "flexibleServers"]) => self.list_servers(None),
            ("GET", ["resourceGroups", group, "providers", POSTGRES, "flexibleServers"]) => {
                self.list_servers(Some(group))
            }
            (_, ["resourceGroups", group, "providers", POSTGRES, "flexibleServers", name, route @ ..]) => {
                self.on_server(group, &name.to_lowercase(), route)
            }
            ("POST", ["providers", POSTGRES, "checkNameAvailability"]) => self.check_name(),
            ("GET", ["providers", POSTGRES, "locations", _, "azureAsyncOperation", id]) => self.operation_status(id),
            ("GET", ["providers", POSTGRES, "locations", _, "operationResults", id]) => self.operation_result(id),
            _ => Err(no_route()),
        }
    }

    /// A scenario's edit, or a test's.
    fn is_by_hand(&self) -> bool {
        self.request.header("authorization") == Some(identity::BY_HAND)
    }

    fn page(&self, items: impl IntoIterator<Item = Value>) -> Answer {
        self.page_of(&mut items.into_iter())
    }

    fn page_of(&self, items: &mut dyn Iterator<Item = Value>) -> Answer {
        let skipped = self.request.parameter("$skipToken").and_then(|token| token.parse().ok()).unwrap_or(0_usize);
        let mut rest = items.skip(skipped);
        let mut page = json!({ "value": rest.by_ref().take(PAGE_SIZE).collect::<Vec<_>>() });
        if rest.next().is_some() {
            let Request { origin, path, .. } = self.request;
            let version = self.request.parameter("api-version").unwrap_or_default();
            page["nextLink"] =
                json!(format!("{origin}{path}?api-version={version}&$skipToken={}", skipped + PAGE_SIZE));
        }
        Ok(Reply::json(200, &page))
    }
}

fn error(status: u16, code: &str, message: impl AsRef<str>) -> Reply {
    Reply::json(status, &json!({ "error": { "code": code, "message": message.as_ref() } }))
}

fn no_route() -> Reply {
    error(404, "InvalidResourceType", "There is no such route.")
}

fn not_found(name: &str) -> Reply {
    error(404, "ResourceNotFound", format!("The resource '{name}' was not found."))
}

/// Azure does not document the codes of most refusals.
fn require(holds: bool, message: &str) -> Result<(), Reply> {
    if holds { Ok(()) } else { Err(error(400, "InvalidParameterValue", message)) }
}
