use std::collections::{BTreeMap, BTreeSet, HashSet};

use async_trait::async_trait;
use serde_json::{Value, json};

use crate::providers::kafka::NO_AUTHORIZER;
use crate::providers::kafka::acl::{KafkaAcl, Spec};
use crate::providers::kafka::acl_entry::AclEntry;
use crate::resource::{Adoptable, Change, Draft, Live, ProviderError, Rewrite};

#[async_trait]
impl Adoptable for KafkaAcl {
    const MENTIONS: &'static [&'static str] = &["principal"];

    async fn discover(&self, admin: &Self::Client, managed: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let entries = match admin.list_acls().await {
            // Such a cluster has no ACLs. That is a failure only if the specs or the state expect some.
            Err(error) if error.has_code(NO_AUTHORIZER) && managed.is_empty() => Vec::new(),
            entries => entries?,
        };
        let mut by_principal: BTreeMap<_, Vec<AclEntry>> = BTreeMap::new();
        for entry in entries.into_iter().filter(|entry| !managed.contains(&entry.to_string())) {
            // An entry that no spec can describe, as from a later Kafka, is reported apart from the rest.
            by_principal.entry((entry.principal.clone(), !entry.names_only_itself())).or_default().push(entry);
        }
        let drafts = by_principal.iter().map(|((principal, is_odd), entries)| match draft(principal, entries) {
            draft if *is_odd => Draft { name: format!("{}-unsupported", draft.name), ..draft },
            draft => draft,
        });
        Ok(drafts.collect())
    }

    /// The operation of an entry that is gone leaves its rule, and an empty rule the list. Further entries become rules.
    fn rewrite(&self, spec: &Spec, _: &Live, changes: &[Change]) -> Vec<Rewrite> {
        let is_gone = |entry: &AclEntry| changes.iter().any(|change| change.path == entry.to_string());
        let mut paths = Vec::new();
        for (rule, entries) in spec.entries_by_rule().enumerate() {
            let gone: Vec<_> = (0..entries.len()).filter(|at| is_gone(&entries[*at])).collect();
            if gone.len() == entries.len() {
                paths.push(format!("rules.{rule}"));
            } else {
                paths.extend(gone.iter().map(|at| format!("rules.{rule}.operations.{at}")));
            }
        }
        let further = changes.iter().filter(|change| change.desired.is_none());
        let further: Vec<_> = further.filter_map(|change| AclEntry::parse(&change.path)).collect();
        let count = spec.entries_by_rule().count();
        // Rewrites are made from the last to the first.
        let added = rules(&further).into_iter().enumerate().rev();
        let added = added.map(|(at, value)| Rewrite { path: format!("rules.{}", count + at), value });
        paths.into_iter().map(|path| Rewrite { path, value: Value::Null }).chain(added).collect()
    }
}

fn rules(entries: &[AclEntry]) -> Vec<Value> {
    let mut operations: BTreeMap<_, BTreeSet<String>> = BTreeMap::new();
    for entry in entries {
        let rule = (&entry.resource_type, &entry.resource_name, &entry.pattern_type, &entry.permission, &entry.host);
        operations.entry(rule).or_default().insert(entry.operation.to_lowercase());
    }
    let unless = |word: &str, default: &str| (word != default).then(|| word.to_lowercase());
    let rules = operations.into_iter().map(|((resource, name, pattern, permission, host), operations)| {
        json!({
            "resource": resource.to_lowercase(),
            "name": (resource != "CLUSTER").then_some(name),
            "pattern": unless(pattern, "LITERAL"),
            "operations": operations,
            "permission": unless(permission, "ALLOW"),
            "host": (host != "*").then_some(host),
        })
    });
    rules.collect()
}

pub fn draft(principal: &str, entries: &[AclEntry]) -> Draft {
    let name = match principal.strip_prefix("User:").unwrap_or(principal) {
        "*" => "everyone",
        name => name,
    };
    Draft::new(name, json!({ "principal": principal, "rules": rules(entries) }))
}
