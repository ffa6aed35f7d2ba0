use std::mem::ManuallyDrop;
use std::path::PathBuf;

use clap::Args;

use super::exit::{Exit, Failure};
use super::flags::GuardFlags;
use super::review::PlanView;
use super::workspace::Workspace;
use crate::adopt::discover;
use crate::engine::{Action, Engine, Inventory, Plan, Request, SavedPlan, Selection};
use crate::yaml::Diagnostic;

#[derive(Args)]
pub struct Arguments {
    /// Exit with 2 if changes are pending
    #[arg(long)]
    detailed_exitcode: bool,

    /// Show only what was changed outside reconcile
    #[arg(long)]
    only_drift: bool,

    /// Also list the objects that nothing manages, and the undeclared settings of managed ones
    #[arg(long)]
    unmanaged: bool,

    /// Save the plan, for `apply --plan`
    #[arg(long, value_name = "FILE", conflicts_with = "only_drift")]
    out: Option<PathBuf>,

    #[command(flatten)]
    guards: GuardFlags,
}

pub async fn run(workspace: &Workspace<'_>, arguments: &Arguments) -> Result<Exit, Failure> {
    let (specs, state) = workspace.specs_and_state().await?;
    let mut engine = workspace.engine(specs, state).await?;
    engine.reads_whole = arguments.unmanaged;
    let selection = Selection { reaches_unmanaged: arguments.unmanaged, ..workspace.flags.selection() };
    let request = Request { selection, guards: arguments.guards.guards(), only_drift: arguments.only_drift };
    let plan = if arguments.unmanaged { with_unmanaged(&engine, &request).await } else { engine.plan(&request).await };
    // Like the specs and the state, it is never freed.
    let plan = &*ManuallyDrop::new(workspace.unless_interrupted(plan)?);
    if let Some(path) = &arguments.out {
        SavedPlan::new(plan, workspace.origin(), state).write(path)?;
    }
    let view = PlanView { workspace, plan };
    view.report_findings(specs);
    view.show();
    Ok(Exit::Failed
        .when(plan.count(Action::Blocked) > 0)
        .max(Exit::Incomplete.when(plan.is_incomplete()))
        .max(Exit::Pending.when(arguments.detailed_exitcode && plan.is_pending())))
}

async fn with_unmanaged<'a>(engine: &Engine<'a>, request: &Request) -> Result<Plan<'a>, Vec<Diagnostic>> {
    let inventory = async {
        // An object without a document has no labels and no file, so `--select` picks none.
        if !request.selection.selectors.is_empty() {
            return Ok(Inventory::default());
        }
        discover(engine, &request.selection).await.map(|intake| intake.into_inventory())
    };
    let (plan, inventory) = tokio::join!(engine.plan(request), inventory);
    let mut plan = plan?;
    engine.survey(&mut plan, inventory?)?;
    Ok(plan)
}
