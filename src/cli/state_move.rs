//! `state move`: copies the state to another place, verifies it, and leaves a pointer behind.

use std::path::absolute;
use std::sync::Arc;

use clap::Args;
use serde_json::json;

use super::exit::{Exit, Failure};
use super::workspace::Workspace;
use crate::report::json::document;
use crate::state::{State, StateError, Store, forwarding_note};
use crate::words::counted;
use crate::yaml::Diagnostic;

#[derive(Args)]
pub struct Arguments {
    /// Where the state goes; it comes from --state
    #[arg(value_name = "PATH|URL")]
    destination: String,

    /// Leave the old state usable, and not replaced by a pointer to the new one
    #[arg(long)]
    keep_source: bool,
}

pub async fn run(workspace: &Workspace<'_>, arguments: &Arguments) -> Result<Exit, Failure> {
    if workspace.flags.sandbox {
        return Err(Diagnostic::general("the sandbox's state cannot be moved").help("leave out --sandbox").into());
    }
    if absolute(&arguments.destination).ok() == absolute(workspace.state_location()).ok() {
        let problem = Diagnostic::general(format!("the state is at {} already", arguments.destination));
        return Err(problem.help("--state names the place that it comes from").into());
    }
    let destination = workspace.store_at(&arguments.destination, Arc::default())?;
    workspace
        .with_lock(async |source, state| {
            let bytes = source.read().await?.ok_or_else(|| {
                Diagnostic::general(format!("there is no state at {source}"))
                    .help("--state names the place that it comes from")
            })?;
            workspace.holding(destination.as_ref(), copy(&bytes, destination.as_ref())).await?;
            if !arguments.keep_source {
                source.back_up().await?;
                source.write(forwarding_note(&arguments.destination)).await?;
            }
            let (from, to, count) = (source.to_string(), destination.to_string(), state.records.len());
            if workspace.wants_json() {
                workspace.ui.json(&document(json!({ "from": from, "to": to, "resources": count })));
            } else {
                let verb = if arguments.keep_source { "Copied" } else { "Moved" };
                let records = counted(count, "record");
                workspace.ui.result(&format!("{verb} {records} from {from} to {to}, and verified the copy."));
                workspace.ui.note("Name the new place in reconcile.yaml, or pass it as --state.");
            }
            Ok(Exit::Done)
        })
        .await
}

async fn copy(bytes: &[u8], destination: &dyn Store) -> Result<(), Failure> {
    let place = destination.to_string();
    match destination.read().await? {
        // An earlier move got this far.
        Some(found) if found == bytes => return Ok(()),
        Some(found) => match State::parse(&found, &place) {
            Ok(state) if !state.records.is_empty() => {
                let records = counted(state.records.len(), "record");
                let problem =
                    Diagnostic::general(format!("nothing was moved: {place} already holds a state with {records}"));
                return Err(problem.help("choose another place, or delete that state if it is not needed").into());
            }
            Ok(_) | Err(StateError::Moved { .. }) => {}
            Err(error) => return Err(error.into()),
        },
        None => {}
    }
    destination.write(bytes.to_vec()).await?;
    if destination.read().await?.as_deref() != Some(bytes) {
        let problem = Diagnostic::general(format!("{place} does not read back as it was written"));
        return Err(problem.help("the old state is untouched, so go on using it").into());
    }
    Ok(())
}
