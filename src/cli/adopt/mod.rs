mod declared;
mod report;
mod undeclared;

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::exit::{Exit, Failure};
use super::workspace::Workspace;
use crate::address::Pattern;
use crate::adopt::terraform::Tfstate;
use crate::engine::Selection;
use crate::state::{State, Writer};
use crate::yaml::Diagnostic;

#[derive(Args)]
#[command(group(ArgGroup::new("source").args(["discover", "from_terraform"]).conflicts_with("write")))]
pub struct Arguments {
    /// Addresses or globs [default: everything]
    #[arg(value_name = "ADDRESS")]
    addresses: Vec<Pattern>,

    /// Copy the live values into the spec files
    #[arg(long)]
    write: bool,

    /// With --write, also copy the settings that the specs do not declare
    #[arg(long, requires = "write")]
    unmanaged: bool,

    /// Write specs for what the connections hold and nothing declares
    #[arg(long)]
    discover: bool,

    /// Write specs for what a Terraform state holds; `-` reads it from the standard input
    #[arg(long, value_name = "FILE")]
    from_terraform: Option<PathBuf>,

    /// Where new specs go [default: the folder of the specs]
    #[arg(long, value_name = "DIR", requires = "source")]
    out: Option<PathBuf>,

    /// Show what would be recorded, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Arguments {
    fn selection(&self, workspace: &Workspace) -> Selection {
        let mut selection = workspace.flags.selection();
        selection.targets.extend(self.addresses.iter().cloned());
        selection
    }
}

pub async fn run(workspace: &Workspace<'_>, arguments: &Arguments) -> Result<Exit, Failure> {
    let tfstate = arguments.from_terraform.as_deref().map(Tfstate::read).transpose()?;
    let out = (arguments.discover || tfstate.is_some()).then(|| undeclared::folder(workspace, arguments));
    if out.is_some() && !workspace.flags.select.is_empty() {
        let problem =
            Diagnostic::general("--select cannot pick among objects without specs: they have no labels and no file");
        return Err(problem.help("name them by address or glob instead").into());
    }
    let specs = match &out {
        Some(out) => &undeclared::specs(workspace, out, tfstate.is_some())?,
        None => workspace.specs()?,
    };
    let adopt = async |state: State, writer: Option<Writer>| {
        let mut engine = workspace.engine(specs, &state).await?;
        engine.reads_whole = arguments.unmanaged;
        match &out {
            Some(out) => undeclared::adopt(workspace, arguments, &engine, tfstate.as_ref(), out, writer).await,
            None => declared::adopt(workspace, arguments, &engine, writer).await,
        }
    };
    if arguments.dry_run {
        return adopt(workspace.read_state().await?, None).await;
    }
    workspace
        .changing_records("adopt", async |store, state| {
            let writer = Writer::start(store, &state);
            adopt(state, Some(writer)).await
        })
        .await
}
