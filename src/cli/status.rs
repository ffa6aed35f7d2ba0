use serde_json::json;

use super::exit::{Exit, Failure};
use super::workspace::Workspace;
use crate::engine::{Checkup, Condition, ResourceState, Selection};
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
        let resources = rows.iter().map(|(ResourceState { address, scope, .. }, Checkup { condition, state, message })| {
            json!({ "address": address, "scope": scope, "health": condition.word(), "state": state, "message": message })
        });
        workspace.ui.json(&document(json!({ "resources": resources.collect::<Vec<_>>() })));
    } else if rows.is_empty() {
        workspace.ui.result("Nothing is managed yet.");
    } else {
        workspace.ui.result(&table(&["HEALTH", "RESOURCE", "STATE", "DETAIL"], rows.iter().map(cells)));
    }
    let exits = rows.iter().map(|(_, checkup)| match checkup.condition {
        Condition::Failed | Condition::Missing => Exit::Failed,
        Condition::Unknown => Exit::Incomplete,
        Condition::Ready | Condition::Pending | Condition::Orphan => Exit::Done,
    });
    Ok(exits.max().unwrap_or(Exit::Done))
}

fn cells((resource, Checkup { condition, state, message }): &(&ResourceState, Checkup)) -> Vec<String> {
    let style = match condition {
        Condition::Ready => GOOD,
        Condition::Failed | Condition::Missing => BAD,
        Condition::Orphan => FAINT,
        Condition::Pending | Condition::Unknown => CAUTION,
    };
    let text = |text: Option<&String>| inert(text.map_or("", String::as_str)).into_owned();
    vec![
        paint(style, condition.word()),
        text(Some(&resource.address.to_string())),
        text(state.as_ref()),
        text(message.as_ref()),
    ]
}
