use serde_json::json;

use super::exit::{Exit, Failure};
use super::workspace::Workspace;
use crate::engine::{Engine, ResourceState, Selection};
use crate::report::json::document;
use crate::report::style::{BAD, CAUTION, FAINT, GOOD, inert, paint};
use crate::report::tables::table;
use crate::resource::{Level, Observation, Phase};
use crate::state::Status;

struct Row {
    address: String,
    scope: Option<String>,
    health: &'static str,
    state: Option<String>,
    message: Option<String>,
}

pub async fn run(workspace: &Workspace<'_>) -> Result<Exit, Failure> {
    let (specs, state) = workspace.specs_and_state().await?;
    let engine = workspace.engine(specs, state).await?;
    let subjects = workspace
        .unless_interrupted(engine.observe(&Selection { exact: true, ..workspace.flags.selection() }).await)?;
    let mut rows: Vec<_> =
        subjects.iter().filter(|subject| subject.record.is_some()).map(|subject| row(&engine, subject)).collect();
    rows.sort_by(|a, b| a.address.cmp(&b.address));

    if workspace.wants_json() {
        let resources = rows.iter().map(|Row { address, scope, health, state, message }| {
            json!({ "address": address, "scope": scope, "health": health, "state": state, "message": message })
        });
        workspace.ui.json(&document(json!({ "resources": resources.collect::<Vec<_>>() })));
    } else if rows.is_empty() {
        workspace.ui.result("Nothing is managed yet.");
    } else {
        workspace.ui.result(&table(&["HEALTH", "RESOURCE", "STATE", "DETAIL"], rows.iter().map(cells)));
    }
    let exit = |row: &Row| match row.health {
        "failed" | "missing" => Exit::Failed,
        "unknown" => Exit::Incomplete,
        _ => Exit::Done,
    };
    Ok(rows.iter().map(exit).max().unwrap_or(Exit::Done))
}

fn row(engine: &Engine, subject: &ResourceState) -> Row {
    let (health, state, message) = match &subject.observation {
        Some(Observation::Present(live)) => {
            let health = match engine.wait_policy(subject, Phase::Update).level(&live.health) {
                Level::Ready => "ready",
                Level::Pending => "pending",
                Level::Failed => "failed",
            };
            let said: Vec<_> = live.health.message.iter().chain(&live.notes).cloned().collect();
            (health, Some(live.health.state.clone()), (!said.is_empty()).then(|| said.join("; ")))
        }
        Some(Observation::Absent) if matches!(subject.status(), Some(Status::Ready | Status::Updating)) => {
            ("missing", None, Some("it is recorded, but has vanished".into()))
        }
        Some(Observation::Absent) => ("pending", None, Some("an apply left it unfinished".into())),
        Some(Observation::Unknown(error)) => ("unknown", None, Some(error.message.clone())),
        None => ("orphan", None, Some("no connection in the specs reaches it".into())),
    };
    Row { address: subject.address.to_string(), scope: subject.scope.clone(), health, state, message }
}

fn cells(row: &Row) -> Vec<String> {
    let style = match row.health {
        "ready" => GOOD,
        "failed" | "missing" => BAD,
        "orphan" => FAINT,
        _ => CAUTION,
    };
    let text = |text: Option<&String>| inert(text.map_or("", String::as_str)).into_owned();
    vec![paint(style, row.health), text(Some(&row.address)), text(row.state.as_ref()), text(row.message.as_ref())]
}
