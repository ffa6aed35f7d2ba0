use clap::Args;

use super::exit::{Exit, Failure};
use super::workspace::Workspace;
use crate::engine::{Guards, Selection};
use crate::resource::Pattern;

#[derive(Args)]
pub struct Arguments {
    /// Do not ask before deleting
    #[arg(short, long)]
    yes: bool,

    /// Allow deleting these, although they hold data
    #[arg(long, value_name = "GLOB")]
    allow_data_loss: Vec<Pattern>,
}

pub async fn run(workspace: &Workspace<'_>, arguments: &Arguments) -> Result<Exit, Failure> {
    let guards = Guards { destroy: true, allow_data_loss: arguments.allow_data_loss.clone(), ..Guards::default() };
    let selection = Selection { exact: true, ..workspace.flags.selection() };
    super::apply::plan_and_run(workspace, &selection, &guards, arguments.yes, None).await
}
