use std::collections::BTreeMap;

use anstyle::Style;
use serde_json::{Value, json};

use super::exit::{Exit, Failure};
use super::workspace::Workspace;
use crate::engine::{Checkup, Condition, ResourceState, Selection};
use crate::report::groups::{group_by, named};
use crate::report::json::document;
use crate::report::style::{BAD, CAUTION, FAINT, GOOD, paint};
use crate::report::tables::table;
use crate::words::inert;

pub async fn run(workspace: &Workspace<'_>) -> Result<Exit, Failure> {
    let (specs, state) = workspace.specs_and_state().await?;
    let engine = workspace.engine(specs, state).await?;
    let selection = Selection { exact: true, ..workspace.flags.selection() };
    let resources = workspace.unless_interrupted(engine.observe(&selection).await)?;
    let mut rows: Vec<_> =
        resources.iter().filter_map(|resource| Some((resource, engine.checkup(resource)?))).collect();
    rows.sort_by_cached_key(|(resource, _)| resource.address.to_string());

    if workspace.wants_json() {
        let resources = rows.iter().map(to_json);
        workspace.ui.json(&document(json!({ "resources": resources.collect::<Vec<_>>() })));
    } else if rows.is_empty() {
        workspace.ui.result("Nothing is managed yet.");
    } else {
        workspace.ui.result(&text(&rows, workspace.flags.verbose));
    }
    let exits = rows.iter().map(|(_, checkup)| match checkup.condition {
        Condition::Failed | Condition::Missing => Exit::Failed,
        Condition::Unknown => Exit::Incomplete,
        Condition::Ready | Condition::Degraded | Condition::Pending | Condition::Orphan => Exit::Done,
    });
    Ok(exits.max().unwrap_or(Exit::Done))
}

type Row<'r> = (&'r ResourceState<'r>, Checkup);

/// To scripts, what is degraded is `ready` and has `symptoms`.
fn to_json((ResourceState { address, scope, .. }, Checkup { condition, state, message, symptoms }): &Row) -> Value {
    let health = if *condition == Condition::Degraded { Condition::Ready } else { *condition }.word();
    let mut row = json!({ "address": address, "scope": scope, "health": health, "state": state, "message": message });
    if !symptoms.is_empty() {
        row["symptoms"] = json!(symptoms);
    }
    row
}

/// What needs attention comes first.
const ORDER: [(Condition, Style); 7] = [
    (Condition::Failed, BAD),
    (Condition::Missing, BAD),
    (Condition::Unknown, CAUTION),
    (Condition::Degraded, CAUTION),
    (Condition::Pending, CAUTION),
    (Condition::Orphan, FAINT),
    (Condition::Ready, GOOD),
];
/// With more ready resources than this, they are counted by kind, even where a kind has too few for a group.
const MOST_READY: usize = 10;

fn text(rows: &[Row], in_full: bool) -> String {
    let (mut lines, mut counts) = (Vec::new(), Vec::new());
    for (condition, style) in ORDER {
        let rows: Vec<_> = rows.iter().filter(|(_, checkup)| checkup.condition == condition).collect();
        counts.extend((!rows.is_empty()).then(|| paint(style, format!("{} {}", rows.len(), condition.word()))));
        let sums_up = condition == Condition::Ready && rows.len() > MOST_READY && !in_full;
        let (plain, notable): (Vec<_>, Vec<_>) = rows.into_iter().partition(|(_, it)| sums_up && it.message.is_none());
        let notable = group_by(notable, |(resource, Checkup { state, message, .. })| {
            (&resource.address.kind, state, message, in_full.then_some(&resource.address))
        });
        lines.extend(notable.iter().map(|group| cells(group, style)));
        let mut by_kind: BTreeMap<_, Vec<_>> = BTreeMap::new();
        plain.into_iter().for_each(|row| by_kind.entry((&row.0.address.kind, &row.1.state)).or_default().push(row));
        lines.extend(by_kind.values().map(|group| cells(group, style)));
    }
    format!("{}\n\n{}.", table(&["HEALTH", "RESOURCE", "STATE", "DETAIL"], lines), counts.join(", "))
}

fn cells(group: &[&Row], style: Style) -> Vec<String> {
    let (resource, Checkup { condition, state, message, .. }) = group[0];
    let text = |text: &Option<String>| inert(text.as_deref().unwrap_or_default()).into_owned();
    let (mut what, mut detail) = (resource.address.to_string(), text(message));
    if group.len() > 1 {
        what = format!("{} × {}", group.len(), resource.address.kind);
        if *condition != Condition::Ready || message.is_some() {
            let names =
                group.iter().map(|(it, _)| inert(&format!("{}@{}", it.address.name, it.address.connection)).into());
            detail = format!("{detail}{}{}", if message.is_some() { ": " } else { "" }, named(names, false).join(", "));
        }
    }
    vec![paint(style, condition.word()), inert(&what).into_owned(), text(state), detail]
}
