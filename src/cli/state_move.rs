//! `state move`: copies the state to another place, verifies it, and leaves a pointer behind.

use std::path::absolute;
use std::sync::Arc;

use clap::Args;
use serde_json::json;

use super::exit::{Exit, Failure};
use super::history_access::Recorder;
use super::workspace::Workspace;
use crate::report::json::document;
use crate::state::{MoveError, Relocation};
use crate::words::counted;
use crate::yaml::Diagnostic;

#[derive(Args)]
pub struct Arguments {
    /// Where the state goes; --state or --env says where it is now
    #[arg(value_name = "PATH|URL")]
    destination: String,

    /// Keep the old state usable, instead of replacing it with a pointer to the new one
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
            let relocation = Relocation::from(source.as_ref()).await?;
            let verb = if arguments.keep_source { "Copied" } else { "Moved" };
            let mut recorder = Recorder::open(workspace.ui, source.as_ref(), &state).await;
            let history = recorder.copy_to(source.as_ref(), destination.as_ref(), verb);
            let moving = async { Ok(relocation.to(destination.as_ref(), arguments.keep_source, history).await?) };
            workspace.holding(destination.as_ref(), moving).await?;
            let (from, to, count) = (source.to_string(), destination.to_string(), state.records.len());
            if workspace.wants_json() {
                workspace.ui.json(&document(json!({ "from": from, "to": to, "resources": count })));
            } else {
                let records = counted(count, "record");
                workspace.ui.result(&format!("{verb} {records} from {from} to {to}, and verified the copy."));
                workspace.ui.note("Name the new place in reconcile.yaml, or pass it as --state.");
            }
            Ok(Exit::Done)
        })
        .await
}

impl From<MoveError> for Failure {
    fn from(error: MoveError) -> Self {
        let help = match error {
            MoveError::State(error) => return error.into(),
            MoveError::NoSource(_) => "--state names the place that it comes from",
            MoveError::Occupied { .. } => "choose another place, or delete that state if it is not needed",
            MoveError::Unverified(_) => "the old state is untouched, so go on using it",
        };
        Diagnostic::general(error.to_string()).help(help).into()
    }
}
