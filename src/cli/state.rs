use clap::{Args, Subcommand};
use serde_json::json;

use super::exit::{Exit, Failure};
use super::workspace::Workspace;
use crate::address::Pattern;
use crate::adopt::terraform::import_blocks;
use crate::report::json::document;
use crate::report::tables::table;
use crate::resource::DIGEST_PREFIX;
use crate::secret::{MASK, is_secret};
use crate::state::{Record, Vault, Writer};
use crate::words::{counted, inert};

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
        address: Pattern,
        #[command(flatten)]
        scope: Scope,
    },
    /// Drop records, and leave their objects as they are
    Forget {
        #[arg(value_name = "GLOB", required = true)]
        patterns: Vec<Pattern>,
        #[command(flatten)]
        scope: Scope,
        /// Print the blocks with which Terraform takes them over
        #[arg(long)]
        import_blocks: bool,
    },
    /// Copy the state to another file or store, verify it, and retire the old one
    Move(super::state_move::Arguments),
    /// Print a new value for RECONCILE_STATE_KEY
    Keygen,
}

#[derive(Args)]
pub struct Scope {
    /// The record in this scope, where an orphan shares its address with a current resource
    #[arg(long, value_name = "ID")]
    pub scope: Option<String>,
}

pub async fn run(workspace: &Workspace<'_>, command: &Command) -> Result<Exit, Failure> {
    match command {
        Command::List { patterns } => list(workspace, patterns).await?,
        Command::Show { address, scope } => show(workspace, address, scope.scope.as_deref()).await?,
        Command::Forget { patterns, scope, import_blocks } => {
            return forget(workspace, patterns, scope.scope.as_deref(), *import_blocks).await;
        }
        Command::Move(arguments) => return super::state_move::run(workspace, arguments).await,
        Command::Keygen => workspace.ui.raw_result(&Vault::generate_key()),
    }
    Ok(Exit::Done)
}

fn summary(record: &Record) -> serde_json::Value {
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
        workspace.ui.result(&table(&["ADDRESS", "SCOPE", "STATUS", "ID"], rows));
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
    if workspace.wants_json() {
        workspace.ui.json(&document(json!(record)));
    } else {
        workspace.ui.yaml(&super::render::to_yaml(&json!(record))?);
    }
    Ok(())
}

async fn forget(
    workspace: &Workspace<'_>,
    patterns: &[Pattern],
    scope: Option<&str>,
    to_terraform: bool,
) -> Result<Exit, Failure> {
    workspace
        .with_lock(async |store, state| {
            let (forgotten, edits) = workspace.named_records(&state, scope).release(patterns, &workspace.flags.selection())?;
            let blocks = to_terraform.then(|| {
                import_blocks(&workspace.registry, workspace.specs().ok(), &state, forgotten.iter().map(AsRef::as_ref))
            });
            Writer::start(store, &state).commit(edits).await?;
            if workspace.wants_json() {
                workspace.ui.json(&document(
                    json!({ "forgotten": forgotten.iter().map(|record| summary(record)).collect::<Vec<_>>(), "import_blocks": blocks }),
                ));
            } else {
                let lines = forgotten.iter().map(|record| format!("forgot {} in {}", record.address, record.scope));
                match &blocks {
                    Some(blocks) => {
                        lines.for_each(|line| workspace.ui.note(&line));
                        workspace.ui.raw_result(blocks);
                    }
                    None => lines.for_each(|line| workspace.ui.result(&inert(&line))),
                }
                workspace
                    .ui
                    .note(&format!("Dropped {}. Nothing remote was changed.", counted(forgotten.len(), "record")));
            }
            Ok(Exit::Done)
        })
        .await
}
