use std::path::PathBuf;

use clap::Args;

use super::exit::{Exit, Failure};
use super::flags::GuardFlags;
use super::review::PlanView;
use super::workspace::Workspace;
use crate::engine::{Action, Request, SavedPlan};

#[derive(Args)]
pub struct Arguments {
    /// Exit with 2 if changes are pending
    #[arg(long)]
    detailed_exitcode: bool,

    /// Show only what was changed outside reconcile
    #[arg(long)]
    only_drift: bool,

    /// Save the plan, for `apply --plan`
    #[arg(long, value_name = "FILE", conflicts_with = "only_drift")]
    out: Option<PathBuf>,

    #[command(flatten)]
    guards: GuardFlags,
}

pub async fn run(workspace: &Workspace<'_>, arguments: &Arguments) -> Result<Exit, Failure> {
    let (specs, state) = workspace.specs_and_state().await?;
    let engine = workspace.engine(specs, state).await?;
    let (selection, guards) = (workspace.flags.selection(), arguments.guards.guards());
    let request = Request { selection, guards, only_drift: arguments.only_drift };
    let plan = &workspace.unless_interrupted(engine.plan(&request).await)?;
    if let Some(path) = &arguments.out {
        SavedPlan::new(plan, workspace.origin(), state).write(path)?;
    }
    let view = PlanView { workspace, plan };
    view.report_findings(specs);
    view.show();
    Ok(Exit::Failed
        .when(plan.count(Action::Blocked) > 0)
        .max(Exit::Incomplete.when(plan.count(Action::Unknown) > 0))
        .max(Exit::Pending.when(arguments.detailed_exitcode && plan.is_pending())))
}
