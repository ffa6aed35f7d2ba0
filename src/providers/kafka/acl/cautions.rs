//! Rules that Kafka stores, and that match no request or more than was meant.

use std::net::IpAddr;

use super::{Operation, PatternType, ResourceType, Rule, Spec, kafka_word};
use crate::providers::kafka::acl_entry::AclEntry;
use crate::resource::FieldError;
use crate::resource::grant::{ALL, operations_on};

pub fn of(spec: &Spec) -> Vec<FieldError> {
    let sort = spec.principal.as_deref().and_then(|principal| principal.split_once(':'));
    let principal = sort.and_then(|(sort, name)| {
        let message = match () {
            () if sort != "User" && sort.eq_ignore_ascii_case("user") => {
                "letter case counts in a principal; write `User:`"
            }
            () if name != "*" && name.ends_with('*') => "a principal matches by its whole name, or as `User:*`",
            () => return None,
        };
        Some(FieldError::new("principal", message))
    });
    let rules = spec.rules.iter().enumerate().flat_map(|(at, rule)| {
        of_rule(rule).into_iter().map(move |(field, message)| FieldError::new(format!("rules.{at}.{field}"), message))
    });
    principal.into_iter().chain(rules).collect()
}

fn of_rule(rule: &Rule) -> Vec<(String, String)> {
    let mut found = Vec::new();
    let name = rule.name.as_deref().unwrap_or_default();
    if let Some(start) = name.strip_suffix('*') {
        let message = match (rule.pattern, start) {
            (PatternType::Literal, "") => None,
            (PatternType::Literal, _) => Some(format!(
                "this matches only the very name `{name}`; for all that begin so, write `{start}` with `pattern: prefixed`"
            )),
            (PatternType::Prefixed, "") => {
                Some("in a prefix, `*` is no wildcard; remove `pattern` to match every name".into())
            }
            (PatternType::Prefixed, _) => Some(format!("in a prefix, `*` is no wildcard; write `{start}`")),
        };
        found.extend(message.map(|message| ("name".to_owned(), message)));
    }
    found.extend(rule.host.as_deref().and_then(unmatched_host).map(|message| ("host".to_owned(), message)));
    for (at, operation) in rule.operations.iter().enumerate().filter(|(_, it)| !applies(**it, rule.resource)) {
        let [operation, resource] = [kafka_word(operation), kafka_word(rule.resource)].map(|word| word.to_lowercase());
        found.push((
            format!("operations.{at}"),
            format!("Kafka never checks `{operation}` on a {resource}, so this has no effect"),
        ));
    }
    found
}

/// Kafka compares a host with the client's address as Java prints it.
fn unmatched_host(host: &str) -> Option<String> {
    match host.parse() {
        Ok(IpAddr::V4(_)) => None,
        Ok(IpAddr::V6(address)) => {
            let in_full = address.segments().map(|group| format!("{group:x}")).join(":");
            (in_full != host).then(|| format!("Kafka compares this as text with a client's address; write `{in_full}`"))
        }
        Err(_) => (host != "*")
            .then(|| "Kafka compares this with a client's IP address, so a name or a range matches none".into()),
    }
}

fn applies(operation: Operation, resource: ResourceType) -> bool {
    let [operation, resource] = [kafka_word(operation), kafka_word(resource)].map(|word| word.to_lowercase());
    operation == ALL || operations_on(&resource).contains(&operation.as_str())
}

/// Why a reviewer should look at this entry's coming or going.
pub fn risk(entry: &AclEntry, is_added: bool) -> Option<String> {
    let resource = entry.resource_type.to_lowercase();
    Some(match (entry.permission.as_str(), is_added) {
        ("DENY", true) => "access is denied".into(),
        ("DENY", false) => "a denial is lifted".into(),
        (_, false) => "access is revoked".into(),
        _ if entry.operation != "ALL" => return None,
        _ if resource == "cluster" => "it allows everything on the cluster, which includes granting any access".into(),
        _ if entry.resource_name == "*" && entry.pattern_type == "LITERAL" => {
            format!("it allows everything on every {resource}")
        }
        _ if entry.principal == "User:*" => "it allows everything to every user".into(),
        _ => return None,
    })
}
