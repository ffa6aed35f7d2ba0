use std::path::PathBuf;

use clap::Args;

use super::exit::{Exit, Failure};
use super::flags::GuardFlags;
use super::review::CheckedPlan;
use super::saved_plan::SavedPlan;
use super::workspace::Workspace;
use crate::engine::Action;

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
    let checked = if arguments.only_drift {
        let mut plan = workspace.unless_interrupted(engine.plan(&selection, &guards).await)?;
        plan.keep_only_drift();
        CheckedPlan { plan, violations: Vec::new() }
    } else {
        CheckedPlan::new(workspace, &engine, &selection, &guards).await?
    };
    let plan = &checked.plan;
    if let Some(path) = &arguments.out {
        SavedPlan::new(plan, workspace.flags, &guards).write(path)?;
    }
    checked.report_findings(workspace, &engine);
    checked.show(workspace);
    Ok(Exit::Failed
        .when(plan.count(Action::Blocked) > 0)
        .max(Exit::Incomplete.when(plan.count(Action::Unknown) > 0))
        .max(Exit::Pending.when(arguments.detailed_exitcode && plan.is_pending())))
}
