//! The entries whose coming or going would leave a principal unable to manage ACLs.

use std::collections::HashSet;

use crate::providers::kafka::acl_entry::AclEntry;
use crate::resource::Change;

const EVERYONE: &str = "User:*";

/// Only its own grant counts, since a super user may well revoke one to everyone.
fn is_own_grant(entry: &AclEntry, principal: &str) -> bool {
    gives(entry, principal) && entry.principal == principal
}

fn gives(entry: &AclEntry, principal: &str) -> bool {
    bears_on(entry, principal, "ALLOW", &["ALTER", "ALL"])
}

/// The client's address is not known, so a denial for one host does not count.
fn denies(entry: &AclEntry, principal: &str) -> bool {
    bears_on(entry, principal, "DENY", &["ALTER", "DESCRIBE", "ALL"]) && entry.host == "*"
}

fn bears_on(entry: &AclEntry, principal: &str, permission: &str, operations: &[&str]) -> bool {
    (entry.resource_type == "CLUSTER" && entry.permission == permission)
        && [principal, EVERYONE].contains(&entry.principal.as_str())
        && operations.contains(&entry.operation.as_str())
}

/// The entries that the changes add, and those that they revoke.
fn split(changes: &[&Change]) -> [HashSet<AclEntry>; 2] {
    [true, false].map(|adds| {
        let chosen = changes.iter().filter(|change| change.desired.is_some() == adds);
        chosen.filter_map(|change| AclEntry::parse(&change.path)).collect()
    })
}

/// Whether the cluster's entries are worth reading for this.
pub fn is_possible(principal: &str, changes: &[&Change]) -> bool {
    let [added, revoked] = split(changes);
    added.iter().any(|it| denies(it, principal)) || revoked.iter().any(|it| is_own_grant(it, principal))
}

pub fn culprits(principal: &str, existing: &[AclEntry], changes: &[&Change]) -> Vec<AclEntry> {
    // It gets by without a grant, or in spite of a denial, so it is a super user.
    if !existing.iter().any(|it| is_own_grant(it, principal)) || existing.iter().any(|it| denies(it, principal)) {
        return Vec::new();
    }
    let [added, revoked] = split(changes);
    let is_left = existing.iter().filter(|it| !revoked.contains(it)).chain(&added).any(|it| gives(it, principal));
    let lost = revoked.iter().filter(|it| !is_left && is_own_grant(it, principal));
    lost.chain(added.iter().filter(|it| denies(it, principal))).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `+` adds an entry, `-` revokes one that exists, and `=` leaves one alone.
    #[test]
    fn a_principal_keeps_a_way_to_alter_the_cluster() {
        for (entries, is_locked_out) in [
            ("- allow ops alter", true),
            ("- allow ops all, = allow ops describe, = allow other alter", true),
            ("- allow ops all, - allow ops alter", true),
            ("- allow ops all, + allow ops alter", false),
            ("- allow ops all, = allow ops alter", false),
            ("- allow ops alter, = allow * all", false),
            ("- allow ops describe, = allow ops alter", false),
            ("- allow * all", false),
            ("- allow ops alter, = deny * alter", false),
            ("= allow ops alter, + deny ops describe", true),
            ("= allow ops alter, + deny * all", true),
            ("= allow ops alter, + deny ops create, + deny other all", false),
            ("+ deny * alter", false),
        ] {
            let (mut existing, mut changes) = (Vec::new(), Vec::new());
            for words in entries.split(", ").map(|entry| Vec::from_iter(entry.split(' '))) {
                let path = format!("{} User:{} to {} cluster kafka-cluster", words[1], words[2], words[3]);
                existing.extend(AclEntry::parse(&path).filter(|_| words[0] != "+"));
                changes.extend((words[0] != "=").then(|| Change::new(path, None, (words[0] == "+").then_some(""))));
            }
            let changes = Vec::from_iter(&changes);
            let found = is_possible("User:ops", &changes) && !culprits("User:ops", &existing, &changes).is_empty();
            assert_eq!(found, is_locked_out, "{entries}");
        }
    }
}
