//! The history, for people and for scripts.

use serde_json::{Value, json};

use super::json::document;
use super::style::{BAD, CAUTION, FAINT, STRONG, paint};
use super::text::change_line;
use crate::history::{Change, Ending, Field, Outcome, Run};
use crate::resource;
use crate::words::inert;

const MOST_LISTED: usize = 20;

pub fn as_json(runs: &[Run]) -> Value {
    let field = |Field { path, live, desired, drift, .. }: &Field| json!({ "path": path, "live": live, "desired": desired, "drift": drift });
    let change = |Change { address, action, result, fields, scope, previously, reason, .. }: &Change| {
        json!({
            "address": address,
            "action": action,
            "result": result,
            "fields": fields.iter().map(field).collect::<Vec<_>>(),
            "scope": scope,
            "previously": previously,
            "reason": reason,
        })
    };
    let run = |Run { stamp, result, note, changes, previous_offsets, .. }: &Run| {
        let mut run = json!({
            "at": stamp.at,
            "command": stamp.command,
            "actor": stamp.actor,
            "commit": stamp.commit,
            "url": stamp.url,
            "result": result,
            "note": note,
            "changes": changes.iter().map(change).collect::<Vec<_>>(),
        });
        if let Some(offsets) = previous_offsets {
            run["previous_offsets"] = offsets.clone();
        }
        run
    };
    document(json!({ "runs": runs.iter().map(run).collect::<Vec<_>>() }))
}

/// `in_full` lists every change of a large run.
pub fn as_text(runs: &[Run], in_full: bool) -> String {
    runs.iter().map(|run| block(run, in_full)).collect::<Vec<_>>().join("\n\n")
}

fn block(Run { stamp, result, note, changes, .. }: &Run, in_full: bool) -> String {
    let commit = stamp.short_commit().map(|commit| format!(", commit {commit}")).unwrap_or_default();
    let ending = match result {
        Ending::Done => String::new(),
        Ending::Running => paint(CAUTION, "  [running, or killed with its lock still held]"),
        Ending::Incomplete => paint(CAUTION, "  [incomplete]"),
        Ending::Interrupted => paint(CAUTION, "  [interrupted]"),
        Ending::Failed => paint(BAD, "  [failed]"),
        Ending::Killed => paint(BAD, "  [killed]"),
    };
    let mut lines = vec![paint(STRONG, format!("{} {} by {}{commit}", stamp.at, stamp.command, stamp.actor)) + &ending];
    lines.extend(stamp.url.iter().chain(note).map(|line| paint(FAINT, line)));

    // What a reader must not miss comes first.
    let mut sorted: Vec<_> = changes.iter().collect();
    sorted.sort_by_key(|change| {
        let is_routine = matches!(change.result, Outcome::Done | Outcome::Skipped);
        (is_routine, change.result == Outcome::Skipped, !["delete", "replace"].contains(&change.action.as_str()))
    });
    let listed = if in_full { sorted.len() } else { MOST_LISTED };
    lines.extend(sorted.iter().take(listed).flat_map(|change| change_lines(change)));
    if sorted.len() > listed {
        lines.push(paint(FAINT, format!("and {} more (-v lists them all)", sorted.len() - listed)));
    }
    lines.join("\n  ")
}

fn change_lines(Change { address, action, result, fields, previously, reason, .. }: &Change) -> Vec<String> {
    let result = match result {
        Outcome::Done => String::new(),
        Outcome::Failed => paint(BAD, "  [failed]"),
        Outcome::Skipped => paint(CAUTION, "  [skipped]"),
        Outcome::Interrupted => paint(CAUTION, "  [interrupted: it may have taken effect]"),
        Outcome::Unknown => paint(CAUTION, "  [outcome unknown]"),
    };
    let field = |Field { path, live, desired, drift, entry, .. }: &Field| {
        let change = resource::Change::new(path, live.as_deref(), desired.as_deref());
        change_line(&resource::Change { drift: *drift, is_entry: *entry, ..change })
    };
    let notes = previously.iter().map(|address| format!("previously {address}")).chain(reason.clone());
    let details = notes.map(|note| paint(FAINT, note)).chain(fields.iter().map(field));
    let title = format!("{}{result}", inert(&format!("{action} {address}")));
    [title].into_iter().chain(details.map(|line| format!("    {line}"))).collect()
}
