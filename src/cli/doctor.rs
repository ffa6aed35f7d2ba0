use std::sync::Arc;
use std::time::Duration;

use super::exit::{Exit, Failure};
use super::workspace::Workspace;
use crate::engine::Engine;
use crate::report::doctor::Report;
use crate::resource::{Examination, Grade};
use crate::state::{State, credential_for};
use crate::units::{format_duration, seconds};
use crate::words::counted;

const STATE_PATIENCE: Duration = seconds(30);

pub async fn run(workspace: &Workspace<'_>) -> Result<Exit, Failure> {
    let (specs, selection, no_state) = (workspace.specs()?, workspace.flags.selection(), State::empty());
    // Most connections need nothing from the state, so a store that is slow or broken does not hold them up.
    let early_engine = workspace.engine(specs, &no_state).await?.without_retries();
    let mut early = early_engine.selected_connections(&selection);
    early.retain(|connection| connection.references.is_empty());

    let with_state = async {
        let (place, store, state) = examine_state(workspace).await;
        let context = Arc::clone(&early_engine.context);
        let engine = Engine::new(specs, &workspace.registry, state.as_ref().unwrap_or(&no_state), context);
        let engine = engine.without_retries();
        if state.is_some() {
            engine.check_selection(&selection)?;
        }
        let mut late = engine.selected_connections(&selection);
        late.retain(|connection| early.iter().all(|tried| tried.name != connection.name));
        let mut examinations = engine.examine(&late, &selection).await;
        let waiting = examinations.iter_mut().flat_map(|it| &mut it.checks).filter(|it| it.0 == Grade::Waiting);
        for check in waiting.filter(|_| state.is_none()) {
            *check = (Grade::Unknown, "needs outputs from the state, which could not be read; fix that first".into());
        }
        let connections = late.iter().map(|it| &specs.connections[&it.name]).zip(examinations).collect();
        Ok(Report { place, store, connections, secrets: engine.examine_secrets(&selection) })
    };
    let (examinations, report) = tokio::join!(early_engine.examine(&early, &selection), with_state);
    let mut report = workspace.unless_interrupted(report)?;
    report.connections.extend(early.iter().copied().zip(examinations));
    report.connections.sort_by_key(|(connection, _)| &connection.name);

    workspace.ui.cautions(&specs.warnings);
    if workspace.wants_json() {
        workspace.ui.json(&report.json());
    } else {
        workspace.ui.result(&report.text());
    }
    Ok(match report.grade() {
        Grade::Failed => Exit::Failed,
        Grade::Unknown => Exit::Incomplete,
        Grade::Ok | Grade::Waiting | Grade::Warning => Exit::Done,
    })
}

/// Where the state is, what was found, and the state if it could be read.
async fn examine_state(workspace: &Workspace<'_>) -> (String, Examination, Option<State>) {
    let mut examination = Examination::default();
    // A query may hold a signature.
    let mut place = workspace.state_location().split('?').next().unwrap_or_default().to_owned();
    let read = async {
        let store = workspace.store()?;
        place = store.to_string();
        examination.identity = credential_for(&place);
        let state = workspace.read_state().await?;
        // Asking about a file's lock would take it for a moment.
        Ok::<_, Failure>((state, place.contains("://") && store.is_locked().await))
    };
    let outcome = tokio::time::timeout(STATE_PATIENCE, read).await;
    let mut found = None;
    match outcome {
        Ok(Ok((state, is_locked))) => {
            let message = match state.id() {
                Some(_) => format!("can be read, and holds {}", counted(state.records.len(), "record")),
                None => "has not been written yet; the first apply does that".into(),
            };
            examination.note(Grade::Ok, message);
            if is_locked {
                examination
                    .note(Grade::Warning, "another run holds its lock; to wait for it, give `apply` --lock-timeout");
            }
            found = Some(state);
        }
        Ok(Err(failure)) => failure.problems.iter().for_each(|it| examination.note(Grade::Failed, &it.message)),
        Err(_) => {
            let waited = format_duration(STATE_PATIENCE);
            examination
                .note(Grade::Failed, format!("no answer in {waited}; check the network and the store's endpoint"));
        }
    }
    (place, examination, found)
}
