use clap::Args;

use super::exit::{Exit, Failure};
use super::flags::GuardFlags;
use super::workspace::Workspace;
use crate::engine::Action;
use crate::report::{json, text};

#[derive(Args)]
pub struct Arguments {
    /// Exit with 2 if changes are pending
    #[arg(long)]
    detailed_exitcode: bool,

    /// Show only what was changed outside reconcile
    #[arg(long)]
    only_drift: bool,

    #[command(flatten)]
    guards: GuardFlags,
}

pub async fn run(workspace: &Workspace<'_>, arguments: &Arguments) -> Result<Exit, Failure> {
    let specs = workspace.specs()?;
    let state = workspace.read_state().await?;
    let engine = workspace.engine(&specs, &state).await?;
    let mut plan =
        workspace.unless_interrupted(engine.plan(&workspace.flags.selection(), &arguments.guards.guards()).await)?;
    if arguments.only_drift {
        plan.keep_only_drift();
    }
    workspace.ui.warnings(&plan.warnings);
    if workspace.wants_json() {
        workspace.ui.json(&json::plan(&plan));
    } else {
        workspace.ui.result(&text::plan(&plan, workspace.flags.verbose));
    }
    Ok(Exit::Failed
        .when(plan.count(Action::Blocked) > 0)
        .max(Exit::Incomplete.when(plan.count(Action::Unknown) > 0))
        .max(Exit::Pending.when(arguments.detailed_exitcode && plan.is_pending())))
}
