//! Whom an `azure` connection's token is for, and what it may do in the resource groups that the specs name.

use std::collections::{BTreeMap, BTreeSet};

use futures::future::join_all;
use serde::Deserialize;
use serde_json::Value;
use wildmatch::WildMatch;

use super::arm::{Arm, POSTGRES, text};
use super::table::{Place, TABLES, Table};
use crate::resource::{Examination, Grade, ProviderError, Served};
use crate::secret::redact;
use crate::words::some_of;

/// What one role gives.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Permission {
    actions: Option<Vec<String>>,
    not_actions: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Permissions {
    value: Vec<Permission>,
    next_link: Option<String>,
}

impl Permission {
    fn allows(&self, action: &str) -> bool {
        let names_it = |patterns: &Option<Vec<String>>| {
            patterns.iter().flatten().any(|pattern| WildMatch::new_case_insensitive(pattern).matches(action))
        };
        names_it(&self.actions) && !names_it(&self.not_actions)
    }
}

pub async fn examine(arm: &Arm, examination: &mut Examination) -> Result<(), ProviderError> {
    examination.identity = arm.claims().await?.as_ref().and_then(identity);
    let groups = arm.groups().await;
    examination.list("resource group", groups.map(|all| all.len()))?;

    // By group: each action, and how grave its lack is.
    let mut needs: BTreeMap<String, BTreeSet<(Grade, String)>> = BTreeMap::new();
    for served in &examination.served {
        let (Some(group), Some(sort)) = (group_of(served), type_of(served)) else { continue };
        let needed = needs.entry(group.to_lowercase()).or_default();
        needed.insert((Grade::Failed, format!("{sort}/read")));
        needed.extend((!served.external).then(|| (Grade::Warning, format!("{sort}/write"))));
    }
    let read = async |group: &String| {
        let route = arm.root().group(group).service("Microsoft.Authorization", "2022-04-01").join(&["permissions"]);
        arm.read(&route).await?.map(|reply| reply.json::<Permissions>()).transpose()
    };
    let answers = join_all(needs.keys().map(read).collect::<Vec<_>>()).await;
    for ((group, needed), answer) in needs.iter().zip(answers) {
        match answer {
            Ok(Some(permissions)) if permissions.next_link.as_deref().is_none_or(str::is_empty) => {
                judge(group, needed, &permissions.value, examination);
            }
            Ok(Some(_)) => examination.note(Grade::Ok, format!("has too many roles in the group {group} to check")),
            Ok(None) => {
                examination.note(Grade::Ok, format!("the group {group} does not exist yet, so was not checked"))
            }
            Err(error) => examination.read::<()>(&format!("its rights in the group {group}"), Err(error)),
        }
    }
    Ok(())
}

fn judge(group: &str, needed: &BTreeSet<(Grade, String)>, roles: &[Permission], examination: &mut Examination) {
    let lacking: Vec<_> = needed.iter().filter(|(_, action)| !roles.iter().any(|role| role.allows(action))).collect();
    if lacking.is_empty() {
        examination.note(Grade::Ok, format!("has the rights that the specs need in the group {group}"));
    }
    for (grade, purpose) in [(Grade::Failed, "plan"), (Grade::Warning, "apply")] {
        let actions: Vec<_> = lacking.iter().filter(|(of, _)| *of == grade).map(|(_, action)| action).collect();
        if !actions.is_empty() {
            let lacks = format!("lacks {} in the group {group}", some_of(&actions));
            examination.note(grade, format!("{lacks}; to {purpose}, assign it a role that allows that"));
        }
    }
}

fn identity(claims: &Value) -> Option<String> {
    let person = text(claims, "/upn").or_else(|| text(claims, "/unique_name")).map(|name| format!("the user {name}"));
    let application =
        || text(claims, "/appid").or_else(|| text(claims, "/azp")).map(|id| format!("the application {id}"));
    let details = [("object", "/oid"), ("tenant", "/tid")];
    let details = details.iter().filter_map(|(noun, claim)| Some(format!(", {noun} {}", text(claims, claim)?)));
    Some(redact(&(person.or_else(application)? + &details.collect::<String>())))
}

/// `None` if it is in none, or if that waits for an output.
fn group_of(Served { kind, desired, .. }: &Served) -> Option<&str> {
    let field = |path: &str| desired.fields.get(path)?.plain();
    let in_id = |id| {
        let mut segments = str::split(id, '/').skip(3);
        segments.next().filter(|word| word.eq_ignore_ascii_case("resourceGroups")).and_then(|_| segments.next())
    };
    match *kind {
        "ResourceGroup" => desired.known_key(),
        _ => field("resource_group")
            .or_else(|| ["parent", "server", "cluster", "namespace"].into_iter().filter_map(field).find_map(in_id)),
    }
}

fn type_of(Served { kind, desired, .. }: &Served) -> Option<String> {
    let of_servers = |child: &str| Some(format!("{POSTGRES}/flexibleServers{child}"));
    match *kind {
        "ResourceGroup" => Some("Microsoft.Resources/subscriptions/resourceGroups".into()),
        "AzureResource" => desired.fields.get("type")?.plain().map(String::from),
        "PostgresServer" => of_servers(""),
        "PostgresDatabase" => of_servers("/databases"),
        "PostgresFirewallRule" => of_servers("/firewallRules"),
        "PostgresAdministrator" => of_servers("/administrators"),
        _ => TABLES.iter().find(|table| table.kind == *kind).map(|table| type_of_table(table)),
    }
}

fn type_of_table(table: &Table) -> String {
    match table.place {
        Place::Under(parent) => format!("{}/{}", type_of_table(parent), table.collection),
        _ => format!("{}/{}", table.service.name, table.collection),
    }
}
