//! What `plan --unmanaged` found.

use serde_json::{Value, json};

use super::groups::{group_by, named};
use super::json::fields;
use super::style::{CAUTION, FAINT, STRONG, paint};
use super::text::readable;
use crate::engine::{Plan, Unmanaged};
use crate::resource::Change;
use crate::words::inert;

pub fn as_json(plan: &Plan) -> Value {
    let item = |it: &Unmanaged| json!({ "address": it.address, "fields": fields(&it.fields), "entries": it.entries });
    plan.unmanaged().iter().map(item).collect()
}

pub fn label(unmanaged: &Unmanaged) -> &'static str {
    if unmanaged.fields.is_empty() { "unmanaged" } else { "undeclared in" }
}

pub fn lines(Unmanaged { fields, entries, .. }: &Unmanaged) -> Vec<String> {
    let line = |Change { path, live, is_entry, .. }: &Change| match live {
        Some(value) if !is_entry => format!("{path}: {}", readable(path, value)),
        _ => path.clone(),
    };
    fields.iter().map(line).chain(entries.iter().cloned()).collect()
}

/// One block for each finding or group of like ones, and then what can be done about them.
pub fn blocks(plan: &Plan, in_full: bool) -> Vec<String> {
    let groups = group_by(plan.unmanaged().iter().collect(), |it| (label(it), it.address.kind.clone(), lines(it)));
    let block = |group: Vec<&Unmanaged>| {
        let (title, names) = match &group[..] {
            [only] => (only.address.to_string(), &[][..]),
            _ => (format!("{} × {}", group.len(), group[0].address.kind), &group[..]),
        };
        let mut all =
            vec![format!("{} {}", paint(CAUTION.bold(), format!("? {}", label(group[0]))), paint(STRONG, title))];
        all.extend(lines(group[0]).into_iter().map(|line| paint(CAUTION, line)));
        all.extend(named(names.iter().map(|it| inert(&it.address.to_string()).into_owned()), in_full));
        all.join("\n    ")
    };
    let has = |whole: bool| plan.unmanaged().iter().any(|it| it.fields.is_empty() == whole);
    let advice = [
        (true, "`reconcile adopt --discover` declares unmanaged objects, and --exclude leaves them out."),
        (false, "`reconcile adopt --write --unmanaged` declares settings, and `exclusive: true` resets them."),
    ];
    let advice: Vec<_> = advice.into_iter().filter(|(whole, _)| has(*whole)).map(|(_, it)| paint(FAINT, it)).collect();
    groups.into_iter().map(block).chain((!advice.is_empty()).then(|| advice.join("\n"))).collect()
}
