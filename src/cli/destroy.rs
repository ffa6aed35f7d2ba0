use clap::Args;

use super::exit::{Exit, Failure};
use super::workspace::Workspace;
use crate::address::Pattern;
use crate::engine::{Guards, Request, Selection};

#[derive(Args)]
pub struct Arguments {
    /// Do not ask before deleting
    #[arg(short, long)]
    yes: bool,

    /// Allow deleting the matching resources, although they hold data
    #[arg(long, value_name = "GLOB")]
    allow_data_loss: Vec<Pattern>,
}

pub async fn run(workspace: &Workspace<'_>, arguments: &Arguments) -> Result<Exit, Failure> {
    let guards = Guards { destroy: true, allow_data_loss: arguments.allow_data_loss.clone(), ..Guards::default() };
    let selection = Selection { exact: true, ..workspace.flags.selection() };
    super::apply::plan_and_run(workspace, &Request { selection, guards, only_drift: false }, arguments.yes, None).await
}
