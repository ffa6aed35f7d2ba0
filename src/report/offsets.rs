//! Positions and resets, for people and for scripts.

use serde_json::{Value, json};

use super::json::{document, located, to_text};
use super::style::{BAD, CAUTION, FAINT, GOOD, STRONG, paint};
use super::tables::{paragraph, table};
use crate::offsets::{Move, Position, Reset, Row, View};
use crate::words::{counted, inert};
use crate::yaml::Diagnostic;

pub fn view_as_json(view: &View) -> Value {
    let row = |row: &Row| {
        let Position { partition, offset, .. } = &row.position;
        json!({ "partition": partition, "offset": offset, "end": row.end, "lag": row.lag() })
    };
    document(json!({
        "address": view.address,
        "scope": view.scope,
        "state": view.state,
        "members": view.members,
        "lag": view.lag(),
        "offsets": view.rows.iter().map(row).collect::<Vec<_>>(),
        "notes": view.notes,
        "not_checked": view.unread,
    }))
}

pub fn view_as_text(view: &View) -> String {
    let members = view.members.map(|count| format!(", with {}", counted(count, "member"))).unwrap_or_default();
    let mut parts = vec![paint(STRONG, format!("{} is {}{members}.", view.address, view.state))];
    let columns = if view.rows.iter().any(|row| row.end.is_some()) { 4 } else { 2 };
    let number = |number: Option<i64>| number.map_or_else(|| "?".to_owned(), |number| number.to_string());
    let cells = |row: &Row| {
        let offset = row.position.offset_text().unwrap_or_default();
        let cells = [row.position.label(), offset, number(row.end), number(row.lag())];
        cells[..columns].iter().map(|cell| inert(cell).into_owned()).collect()
    };
    parts.push(match view.rows.is_empty() {
        true => "It has no positions.".to_owned(),
        false => table(&["PARTITION", "OFFSET", "END", "LAG"][..columns], view.rows.iter().map(cells).collect()),
    });
    parts.extend(view.lag().map(|lag| format!("Lag: {lag}.")));
    parts.extend(view.unread.iter().map(|why| paragraph(&paint(CAUTION, format!("Lag not read: {why}")))));
    parts.extend(view.notes.iter().map(|note| paragraph(&paint(FAINT, format!("Note: {note}")))));
    parts.join("\n\n")
}

/// `result` is one of an apply's, or `unchanged`.
pub fn reset_as_json(reset: &Reset, result: &str, problems: &[Diagnostic]) -> Value {
    let change = |Move { old, new }: &Move| json!({ "partition": old.partition, "old": old.offset, "new": new.offset });
    document(json!({
        "address": reset.address,
        "scope": reset.scope,
        "result": result,
        "changes": reset.moves.iter().map(change).collect::<Vec<_>>(),
        "previous_offsets": reset.way_back(),
        "notes": reset.notes,
        "errors": located(problems),
    }))
}

pub fn reset_as_text(reset: &Reset) -> String {
    let line = |Move { old, new }: &Move| {
        let [from, to] = [old, new].map(|position| position.offset_text().unwrap_or_else(|| "none".to_owned()));
        match from == to {
            true => paint(FAINT, format!("  {}: {from}", old.label())),
            false => {
                let partition = paint(CAUTION, format!("~ {}:", old.label()));
                format!("{partition} {} → {}{}", paint(BAD, from), paint(GOOD, to), distance(old, new))
            }
        }
    };
    let none = reset.moves.is_empty().then(|| paint(FAINT, "it has no positions"));
    let notes = reset.notes.iter().map(|note| paint(FAINT, note));
    let title = paint(CAUTION.bold(), format!("~ reset {}", reset.address));
    [title].into_iter().chain(reset.moves.iter().map(line)).chain(none).chain(notes).collect::<Vec<_>>().join("\n    ")
}

fn distance(old: &Position, new: &Position) -> String {
    match old.as_kafka().and_then(|it| it.1).zip(new.as_kafka().and_then(|it| it.1)) {
        Some((from, to)) if to > from => paint(BAD.bold(), format!("  [skips {}]", to - from)),
        Some((from, to)) => paint(FAINT, format!("  [reads {} again]", from - to)),
        None => String::new(),
    }
}

/// The old positions as a file for `--to`, with one line for each.
pub fn way_back(reset: &Reset) -> String {
    if reset.moves.is_empty() {
        return "It had no positions, so `--to earliest` puts it back.".to_owned();
    }
    let one_line = |it: &Move| to_text(&json!(it.old)).lines().map(str::trim).collect::<Vec<_>>().join(" ");
    let positions: Vec<_> = reset.moves.iter().map(one_line).collect();
    format!(
        "To put the old positions back, save this as a file and pass that to --to:\n{{ \"offsets\": [\n  {}\n] }}",
        positions.join(",\n  ")
    )
}
