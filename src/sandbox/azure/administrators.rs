//! A server's Microsoft Entra administrators.

use serde_json::{Value, json};

use super::server::Server;
use super::{Answer, Call, no_route, not_found, require};
use crate::sandbox::exchange::Reply;

const LONGEST_ROLE: usize = 63;

impl Call<'_> {
    pub fn on_administrators(&mut self, mut server: Server, route: &[&str]) -> Answer {
        let describe = |(id, properties): (&String, &Value)| {
            let mut body = server.describe_child("administrators", id, properties);
            body["name"] = properties["principalName"].clone();
            body
        };
        let id = route.first().map(|id| id.to_lowercase()).unwrap_or_default();
        match (self.request.method.as_str(), route) {
            ("GET", []) => self.page(server.administrators.iter().map(describe)),
            ("GET", [_]) => {
                Ok(Reply::json(200, &describe(server.administrators.get_key_value(&id).ok_or_else(|| not_found(&id))?)))
            }
            ("PUT", [_]) => {
                let has_entra = server.properties()["authConfig"]["activeDirectoryAuth"] == "Enabled";
                require(has_entra, "Microsoft Entra authentication is not enabled for the server.")?;
                let given = &self.request.body["properties"];
                let is_whole = ["principalName", "principalType", "tenantId"].iter().all(|key| given[*key].is_string());
                require(is_whole, "An administrator needs a name, a type and a tenant.")?;
                let name = given["principalName"].as_str().unwrap_or_default();
                let properties = json!({
                    "principalType": given["principalType"],
                    "principalName": name[..name.floor_char_boundary(LONGEST_ROLE)],
                    "objectId": id,
                    "tenantId": given["tenantId"],
                });
                let earlier = server.administrators.insert(id.clone(), properties.clone());
                require(earlier.is_none_or(|earlier| earlier == properties), "An administrator cannot be changed.")?;
                self.change_child(&id, server)
            }
            ("DELETE", [_]) => match server.administrators.remove(&id) {
                Some(_) => self.change_child(&id, server),
                None => Ok(Reply::empty(204)),
            },
            _ => Err(no_route()),
        }
    }
}
