use std::sync::Arc;

use clap::Args;
use serde_json::json;

use super::exit::{Exit, Failure};
use super::state::{Scope, summary};
use super::workspace::Workspace;
use crate::address::Pattern;
use crate::adopt::NewFile;
use crate::adopt::terraform::WayBack;
use crate::report::json::document;
use crate::state::{Record, State, Writer};
use crate::words::{counted, inert, shell_word};
use crate::yaml::Diagnostic;

#[derive(Args)]
pub struct Arguments {
    /// The addresses whose records are dropped
    #[arg(value_name = "GLOB", required = true)]
    patterns: Vec<Pattern>,
    #[command(flatten)]
    scope: Scope,
    /// Print the import blocks with which Terraform can take the objects over
    #[arg(long)]
    import_blocks: bool,
    /// Show what would be dropped, and drop nothing
    #[arg(long)]
    dry_run: bool,
}

pub async fn run(workspace: &Workspace<'_>, arguments: &Arguments) -> Result<Exit, Failure> {
    if arguments.dry_run {
        return forget(workspace, arguments, &workspace.read_state().await?, None).await;
    }
    workspace
        .changing_records("state forget", async |store, state| {
            forget(workspace, arguments, &state, Some(Writer::start(store, &state))).await
        })
        .await
}

async fn forget(
    workspace: &Workspace<'_>,
    arguments: &Arguments,
    state: &State,
    writer: Option<Writer>,
) -> Result<Exit, Failure> {
    let named = workspace.named_records(state, arguments.scope.scope.as_deref());
    let (forgotten, edits) = named.release(&arguments.patterns, &workspace.flags.selection())?;
    let blocks =
        arguments.import_blocks.then(|| way_back(workspace, state, &forgotten, arguments.dry_run)).transpose()?;
    if let Some(writer) = writer {
        writer.commit(edits).await?;
    }
    for (record, leftovers) in forgotten.iter().filter_map(|record| Some((record, record.leftovers()?))) {
        workspace.ui.warn(&format!("{}: without its record, {leftovers} stays until you remove it", record.address));
    }
    if workspace.wants_json() {
        let forgotten: Vec<_> = forgotten.iter().map(|record| summary(record)).collect();
        workspace
            .ui
            .json(&document(json!({ "forgotten": forgotten, "import_blocks": blocks, "dry_run": arguments.dry_run })));
        return Ok(Exit::Done);
    }
    let (each, all) = if arguments.dry_run { ("would forget", "Would drop") } else { ("forgot", "Dropped") };
    for line in forgotten.iter().map(|record| format!("{each} {} in {}", record.address, record.scope)) {
        if blocks.is_some() { workspace.ui.note(&line) } else { workspace.ui.result(&inert(&line)) }
    }
    workspace.ui.note(&format!("{all} {}. Nothing remote was changed.", counted(forgotten.len(), "record")));
    Ok(Exit::Done)
}

/// Prints the import blocks and saves the keys' secrets to a file. Both need the records, so this comes before the drop.
fn way_back(
    workspace: &Workspace<'_>,
    state: &State,
    records: &[Arc<Record>],
    dry_run: bool,
) -> Result<String, Failure> {
    let flags = &workspace.flags;
    let flag =
        |name: &str, value: Option<String>| value.map(|it| format!(" --{name} {}", shell_word(it))).unwrap_or_default();
    let sandbox = if flags.sandbox { " --sandbox" } else { "" };
    let keepsake = WayBack::keepsake(state, records).filter(|_| !dry_run);
    let way_back = WayBack {
        registry: &workspace.registry,
        specs: workspace.specs().ok(),
        state,
        records,
        flags: flag("env", flags.env.clone()) + &flag("state", flags.state.clone()) + sandbox,
        flags_of_keepsake: keepsake.as_ref().map(|file| flag("state", Some(file.path.display().to_string())) + sandbox),
    };
    let (blocks, variables) = way_back.blocks();
    if let Some(file) = &keepsake {
        NewFile::create_all(std::slice::from_ref(file))?;
        let path = file.path.display();
        workspace.ui.warn(&format!("the keys' secrets are kept in {path}, sealed; delete it once Terraform has them"));
    }
    if !variables.is_empty() {
        let variables = Vec::from_iter(variables).join(", ");
        workspace
            .ui
            .warn(&format!("to import these, Terraform needs {variables}; comments above the blocks give the values"));
    }
    if !workspace.wants_json() {
        workspace.ui.raw_result(&blocks);
    }
    match workspace.ui.lost_result() {
        Some(reason) => Err(Diagnostic::general(format!("no record was dropped: {reason}")).into()),
        None => Ok(blocks),
    }
}
