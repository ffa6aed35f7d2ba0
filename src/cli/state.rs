use clap::{Args, Subcommand};
use serde_json::json;

use super::exit::{Exit, Failure};
use super::workspace::Workspace;
use crate::address::Pattern;
use crate::report::json::document;
use crate::report::tables::table;
use crate::resource::DIGEST_PREFIX;
use crate::secret::{MASK, is_secret};
use crate::state::{Record, Vault};
use crate::words::inert;

#[derive(Subcommand)]
pub enum Command {
    /// List the records
    List {
        /// Only these addresses
        #[arg(value_name = "GLOB")]
        patterns: Vec<Pattern>,
    },
    /// Show one record
    Show {
        /// The address of the resource, such as KafkaTopic/orders
        address: Pattern,
        #[command(flatten)]
        scope: Scope,
    },
    /// Drop records, and leave their objects as they are
    Forget(super::state_forget::Arguments),
    /// Copy the state to another file or store, verify it, and retire the old one
    Move(super::state_move::Arguments),
    /// Print a new value for RECONCILE_STATE_KEY
    Keygen,
}

#[derive(Args)]
pub struct Scope {
    /// The id of the cluster or server whose record you mean, where several records have the same address
    #[arg(long, value_name = "ID")]
    pub scope: Option<String>,
}

pub async fn run(workspace: &Workspace<'_>, command: &Command) -> Result<Exit, Failure> {
    match command {
        Command::List { patterns } => list(workspace, patterns).await?,
        Command::Show { address, scope } => show(workspace, address, scope.scope.as_deref()).await?,
        Command::Forget(arguments) => return super::state_forget::run(workspace, arguments).await,
        Command::Move(arguments) => return super::state_move::run(workspace, arguments).await,
        Command::Keygen => workspace.ui.raw_result(&Vault::generate_key()),
    }
    Ok(Exit::Done)
}

pub(super) fn summary(record: &Record) -> serde_json::Value {
    json!({ "address": record.address, "scope": record.scope, "status": record.status(), "id": record.id(), "protect": record.protect })
}

async fn list(workspace: &Workspace<'_>, patterns: &[Pattern]) -> Result<(), Failure> {
    let state = workspace.read_state().await?;
    let mut selection = workspace.flags.selection();
    selection.targets.extend_from_slice(patterns);
    let mut records: Vec<_> = state.records.values().filter(|record| selection.includes_record(record)).collect();
    records.sort_by_key(|record| &record.address);
    if workspace.wants_json() {
        workspace
            .ui
            .json(&document(json!({ "resources": records.iter().map(|record| summary(record)).collect::<Vec<_>>() })));
    } else if records.is_empty() {
        workspace.ui.note("No records.");
    } else {
        let rows = records.iter().map(|record| {
            let marks = [(true, record.status().word()), (record.protect, "protected"), (record.retired, "retired")];
            let status: Vec<_> = marks.iter().filter(|(applies, _)| *applies).map(|(_, word)| *word).collect();
            let cells = [
                record.address.to_string(),
                record.scope.clone(),
                status.join(", "),
                record.id().unwrap_or_default().to_owned(),
            ];
            cells.iter().map(|cell| inert(cell).into_owned()).collect()
        });
        workspace.ui.result(&table(&["ADDRESS", "SCOPE", "STATUS", "ID"], rows.collect()));
    }
    Ok(())
}

async fn show(workspace: &Workspace<'_>, address: &Pattern, scope: Option<&str>) -> Result<(), Failure> {
    let state = workspace.read_state().await?;
    let mut record = Record::clone(&*workspace.named_records(&state, scope).one(address)?);
    // Release 0.1.0 recorded some secrets in clear.
    let secrets = record.applied.iter_mut().filter_map(|(path, value)| {
        value.as_mut().filter(|value| value.starts_with(DIGEST_PREFIX) || is_secret(path, value))
    });
    secrets.chain(record.sealed.values_mut()).for_each(|value| *value = MASK.to_owned());
    record.fingerprints.clear();
    if workspace.wants_json() {
        workspace.ui.json(&document(json!(record)));
    } else {
        workspace.ui.yaml(&super::render::to_yaml(&json!(record))?);
    }
    Ok(())
}
