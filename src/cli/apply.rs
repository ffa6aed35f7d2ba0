use std::path::PathBuf;

use clap::Args;

use super::exit::{Exit, Failure};
use super::flags::{Format, GuardFlags};
use super::review::CheckedPlan;
use super::saved_plan::SavedPlan;
use super::workspace::Workspace;
use crate::engine::{Action, Engine, Guards, Plan, Report, Selection, Standing};
use crate::report::style::{BAD, CAUTION, GOOD, counted, paint};
use crate::report::{Progress, json, tables};
use crate::spec::Severity;
use crate::state::{Kept, Writer};
use crate::yaml::Diagnostic;

#[derive(Args)]
pub struct Arguments {
    /// Do not ask before making the changes
    #[arg(short, long)]
    yes: bool,

    /// Apply what `plan --out` saved, without asking, or refuse if the changes now differ
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,

    #[command(flatten)]
    guards: GuardFlags,
}

pub async fn run(workspace: &Workspace<'_>, arguments: &Arguments) -> Result<Exit, Failure> {
    let (mut selection, mut guards) = (workspace.flags.selection(), arguments.guards.guards());
    let Some(path) = &arguments.plan else {
        return plan_and_run(workspace, &selection, &guards, arguments.yes, None).await;
    };
    let saved = SavedPlan::read(path, workspace.flags)?;
    saved.restore(&mut selection, &mut guards)?;
    plan_and_run(workspace, &selection, &guards, true, Some(&saved)).await
}

pub async fn plan_and_run(
    workspace: &Workspace<'_>,
    selection: &Selection,
    guards: &Guards,
    confirmed: bool,
    saved: Option<&SavedPlan>,
) -> Result<Exit, Failure> {
    let ui = workspace.ui;
    let specs = workspace.specs()?;
    workspace
        .with_lock(async |store, state| {
            let engine = workspace.engine(specs, &state).await?;
            let checked = settled_plan(workspace, &engine, selection, guards).await?;
            let plan = &checked.plan;
            checked.report_findings(workspace, &engine);
            if workspace.flags.output == Format::Text {
                ui.result(&checked.text(workspace));
            } else if !confirmed && ui.can_ask() {
                ui.line(&checked.text(workspace));
            }
            let refusal = match saved.and_then(|saved| saved.mismatch(plan)) {
                None => refusal(workspace, &engine, plan, guards, confirmed).await?,
                mismatch => mismatch,
            };
            if let Some(refusal) = refusal {
                let problems = std::slice::from_ref(&refusal);
                ui.problems(problems);
                if workspace.wants_json() {
                    let mut document = json::run(plan, &checked.violations, &[]);
                    document["errors"] = json::located(problems).into();
                    ui.json(&document);
                }
                ui.publish(|| checked.review(workspace).refusal(&refusal));
                return Ok(Exit::Failed);
            }

            let steps =
                plan.steps.iter().filter(|step| step.action.is_work() || step.action == Action::Unknown).count();
            let progress = Progress::start(ui, engine.context.clock, steps);
            let writer = Writer::with_recovery(store, &state);
            let mut report = engine.apply(plan, guards, &writer, &|event| progress.observe(event)).await;
            report.state_error = report.state_error.or_else(|| workspace.lost_lock());
            drop(progress);
            Ok(close(workspace, &checked, &report, writer.kept(), if guards.destroy { "destroy" } else { "apply" }))
        })
        .await
}

/// A plan that is made again once the deletes which an earlier run left in doubt have settled.
async fn settled_plan<'a>(
    workspace: &Workspace<'_>,
    engine: &Engine<'a>,
    selection: &Selection,
    guards: &Guards,
) -> Result<CheckedPlan<'a>, Failure> {
    let checked = CheckedPlan::new(workspace, engine, selection, guards).await?;
    let in_doubt = checked.plan.deletes_in_doubt();
    if in_doubt.is_empty() || guards.destroy {
        return Ok(checked);
    }
    in_doubt.iter().for_each(|address| {
        workspace.ui.note(&format!("An earlier run began to delete {address}. Waiting to see whether it goes."))
    });
    workspace.unless_interrupted(engine.await_deletes(&in_doubt).await)?;
    CheckedPlan::new(workspace, engine, selection, guards).await
}

/// Why the run does not start, if it does not.
async fn refusal(
    workspace: &Workspace<'_>,
    engine: &Engine<'_>,
    plan: &Plan<'_>,
    guards: &Guards,
    confirmed: bool,
) -> Result<Option<Diagnostic>, Failure> {
    let refuse =
        |why: String, help: &str| Ok(Some(Diagnostic::general(format!("nothing was changed: {why}")).help(help)));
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
        Ok(false) => Ok(Some(Diagnostic::general("nothing was changed: the answer was not yes"))),
        Err(_) => Err(Failure::interrupted()),
    }
}

fn close(workspace: &Workspace, checked: &CheckedPlan, report: &Report, kept: Kept, command: &str) -> Exit {
    let count = |test: fn(&Standing) -> bool| report.outcomes.iter().filter(|outcome| test(&outcome.standing)).count();
    let done = count(|standing| *standing == Standing::Done);
    let failed = count(|standing| matches!(standing, Standing::Failed(_)));
    let left = report.outcomes.len() - done - failed;
    let exit = Exit::Incomplete
        .when(left > 0)
        .max(Exit::Failed.when(failed > 0 || report.state_error.is_some()))
        .max(Exit::Interrupted.when(workspace.is_interrupted() && report.state_error.is_none()));

    let counts = [(done, "done", GOOD), (failed, "failed", BAD), (left, "left undone", CAUTION)];
    let counts = counts.iter().filter(|(count, ..)| *count > 0);
    let tally =
        counts.map(|(count, word, style)| paint(*style, format!("{count} {word}"))).collect::<Vec<_>>().join(", ");
    if workspace.wants_json() {
        workspace.ui.json(&json::run(&checked.plan, &checked.violations, &report.outcomes));
    } else if workspace.flags.output == Format::Text && !report.outcomes.is_empty() {
        let next = match exit {
            Exit::Done | Exit::Pending => String::new(),
            Exit::Incomplete => format!(" Run `reconcile {command}` again once what was skipped can be read."),
            Exit::Failed => format!(" Mend the cause, then run `reconcile {command}` again: it carries on from here."),
            Exit::Interrupted => format!(" The state is saved. Run `reconcile {command}` again to carry on."),
        };
        workspace.ui.result(&format!("\n{}\n\n{tally}.{next}", tables::outcomes(&report.outcomes)));
    }
    for outcome in &report.outcomes {
        if let Standing::Failed(reason) = &outcome.standing {
            let step = checked.plan.steps.iter().find(|step| step.subject.address == outcome.address);
            let span = step.and_then(|step| step.subject.resource).map(|resource| &resource.span);
            workspace.ui.annotate(Severity::Error, span, &format!("{} failed: {reason}", outcome.address));
        }
    }
    let problem =
        report.state_error.as_ref().map(|error| Diagnostic::general(error.to_string()).help(recovery_advice(kept)));
    workspace.ui.problems(problem.as_slice());
    workspace.ui.publish(|| checked.review(workspace).run(&report.outcomes, &tally, problem.as_ref()));
    exit
}

fn recovery_advice(kept: Kept) -> String {
    let intents = "every write that was sent has an intent in the state, and the next run settles it";
    let advice = match kept {
        Ok(None) => intents.to_owned(),
        Ok(Some(file)) => {
            format!("what the state lacks is in {}, and the next run in this folder saves it", file.display())
        }
        Err(reason) => format!("no recovery file could be written ({reason}), but {intents}"),
    };
    format!("no write was sent after that; {advice}")
}
