use clap::Args;

use super::exit::{Exit, Failure};
use super::flags::GuardFlags;
use super::workspace::Workspace;
use crate::engine::{Action, Engine, Guards, Plan, Report, Selection, Standing};
use crate::report::style::{BAD, CAUTION, GOOD, counted, paint};
use crate::report::{Progress, json, tables, text};
use crate::state::{Kept, Writer};
use crate::yaml::Problem;

#[derive(Args)]
pub struct Arguments {
    /// Do not ask before making the changes
    #[arg(short, long)]
    yes: bool,

    #[command(flatten)]
    guards: GuardFlags,
}

pub async fn run(workspace: &Workspace<'_>, arguments: &Arguments) -> Result<Exit, Failure> {
    plan_and_run(workspace, &workspace.flags.selection(), &arguments.guards.guards(), arguments.yes).await
}

pub async fn plan_and_run(
    workspace: &Workspace<'_>,
    selection: &Selection,
    guards: &Guards,
    confirmed: bool,
) -> Result<Exit, Failure> {
    let ui = workspace.ui;
    let specs = workspace.specs()?;
    workspace
        .with_lock(async |store, state| {
            let engine = workspace.engine(&specs, &state).await?;
            let plan = workspace.unless_interrupted(engine.plan(selection, guards).await)?;
            ui.warnings(&plan.warnings);
            let shown = || text::plan(&plan, workspace.flags.verbose);
            if !workspace.wants_json() {
                ui.result(&shown());
            } else if !confirmed && ui.can_ask() {
                ui.line(&shown());
            }
            if let Some(refusal) = refusal(workspace, &engine, &plan, guards, confirmed).await? {
                ui.problems(&[refusal]);
                if workspace.wants_json() {
                    ui.json(&json::run(&plan, &[]));
                }
                return Ok(Exit::Failed);
            }

            let steps =
                plan.steps.iter().filter(|step| step.action.is_work() || step.action == Action::Unknown).count();
            let progress = Progress::start(ui, engine.context.clock, steps);
            let writer = Writer::with_recovery(store, &state);
            let mut report = engine.apply(&plan, guards, &writer, &|event| progress.observe(event)).await;
            report.state_error = report.state_error.or_else(|| workspace.lost_lock());
            drop(progress);
            Ok(close(workspace, &plan, &report, writer.kept(), if guards.destroy { "destroy" } else { "apply" }))
        })
        .await
}

/// Why the run does not start, if it does not.
async fn refusal(
    workspace: &Workspace<'_>,
    engine: &Engine<'_>,
    plan: &Plan<'_>,
    guards: &Guards,
    confirmed: bool,
) -> Result<Option<Problem>, Failure> {
    let refuse = |why: String, help: &str| Ok(Some(Problem::general(format!("nothing was changed: {why}")).help(help)));
    let (blocked, unrecorded) = (plan.count(Action::Blocked), plan.count(Action::Adopt));
    if blocked > 0 {
        return refuse(
            format!("{} blocked", counted(blocked, "change")),
            "the plan says what each one needs; --exclude leaves one out",
        );
    }
    if unrecorded > 0 && !guards.adopt {
        let why = format!("found {} that the state does not record", counted(unrecorded, "declared resource"));
        return refuse(why, "if they are yours to manage, run `reconcile adopt`, or pass --adopt");
    }
    if confirmed || !plan.has_work() {
        return Ok(None);
    }
    if !workspace.ui.can_ask() {
        return refuse("there is no terminal to ask on".into(), "pass --yes to go ahead without asking");
    }
    let question = if guards.destroy { "Delete all this? Type yes:" } else { "Make these changes? Type yes:" };
    match engine.context.unless_stopped(workspace.ui.ask(question)).await {
        Ok(true) => Ok(None),
        Ok(false) => Ok(Some(Problem::general("nothing was changed: the answer was not yes"))),
        Err(_) => Err(Failure::interrupted()),
    }
}

fn close(workspace: &Workspace, plan: &Plan, report: &Report, kept: Kept, command: &str) -> Exit {
    let count = |test: fn(&Standing) -> bool| report.outcomes.iter().filter(|outcome| test(&outcome.standing)).count();
    let done = count(|standing| *standing == Standing::Done);
    let failed = count(|standing| matches!(standing, Standing::Failed(_)));
    let left = report.outcomes.len() - done - failed;
    let exit = Exit::Incomplete
        .when(left > 0)
        .max(Exit::Failed.when(failed > 0 || report.state_error.is_some()))
        .max(Exit::Interrupted.when(workspace.is_interrupted() && report.state_error.is_none()));

    if workspace.wants_json() {
        workspace.ui.json(&json::run(plan, &report.outcomes));
    } else if !report.outcomes.is_empty() {
        let counts = [(done, "done", GOOD), (failed, "failed", BAD), (left, "left undone", CAUTION)];
        let counts: Vec<_> = counts
            .iter()
            .filter(|(count, ..)| *count > 0)
            .map(|(count, word, style)| paint(*style, format!("{count} {word}")))
            .collect();
        let next = match exit {
            Exit::Done | Exit::Pending => String::new(),
            Exit::Incomplete => format!(" Run `reconcile {command}` again once what was skipped can be read."),
            Exit::Failed => format!(" Mend the cause, then run `reconcile {command}` again: it carries on from here."),
            Exit::Interrupted => format!(" The state is saved. Run `reconcile {command}` again to carry on."),
        };
        workspace.ui.result(&format!("\n{}\n\n{}.{next}", tables::outcomes(&report.outcomes), counts.join(", ")));
    }
    if let Some(error) = &report.state_error {
        let intents = "every write that was sent has an intent in the state, and the next run settles it";
        let help = match kept {
            Ok(None) => format!("no write was sent after that; {intents}"),
            Ok(Some(file)) => format!(
                "no write was sent after that; what the state lacks is in {}, and the next run in this folder saves it",
                file.display()
            ),
            Err(reason) => {
                format!("no write was sent after that; no recovery file could be written ({reason}), but {intents}")
            }
        };
        workspace.ui.problems(&[Problem::general(error.to_string()).help(help)]);
    }
    exit
}
