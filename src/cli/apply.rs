use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::exit::{Exit, Failure};
use super::flags::{Format, GuardFlags};
use super::history_access::Recorder;
use super::review::PlanView;
use super::workspace::Workspace;
use crate::engine::{Action, Answer, Engine, Refusal, Report, Request, SavedPlan, Standing, approve};
use crate::report::style::{BAD, CAUTION, GOOD, paint};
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
    let mut request =
        Request { selection: workspace.flags.selection(), guards: arguments.guards.guards(), only_drift: false };
    let saved = arguments.plan.as_ref().map(|path| SavedPlan::read(path, &workspace.origin())).transpose()?;
    saved.iter().try_for_each(|saved| saved.restore(&mut request))?;
    plan_and_run(workspace, &request, arguments.yes || saved.is_some(), saved.as_ref()).await
}

pub async fn plan_and_run(
    workspace: &Workspace<'_>,
    request: &Request,
    confirmed: bool,
    saved: Option<&SavedPlan>,
) -> Result<Exit, Failure> {
    let ui = workspace.ui;
    let specs = workspace.specs()?;
    let (command, question) = match request.guards.destroy {
        true => ("destroy", "Delete all this? Type yes:"),
        false => ("apply", "Make these changes? Type yes:"),
    };
    workspace
        .with_lock(async |store, state| {
            saved.iter().try_for_each(|saved| saved.check_state(&state))?;
            let mut recorder = Recorder::open(ui, store.as_ref(), &state).await;
            let engine = workspace.engine(specs, &state).await?;
            let planning = engine.settled_plan(request, |address| {
                ui.note(&format!("An earlier run began to delete {address}. Waiting to see whether it goes."));
            });
            let plan = &workspace.unless_interrupted(planning.await)?;
            let view = PlanView { workspace, plan };
            view.report_findings(specs);
            if workspace.flags.output == Format::Text {
                ui.result(&view.text());
            } else if !confirmed && ui.can_ask() {
                ui.line(&view.text());
            }
            let answer = async || if confirmed { Answer::Yes } else { ask(workspace, &engine, question).await };
            let approved = match approve(plan, saved, answer).await {
                Ok(approved) => approved,
                Err(Refusal::Interrupted) => return Err(Failure::interrupted()),
                Err(Refusal::Because(refusal)) => return Ok(refuse(&view, &refusal)),
            };

            recorder.start(command, plan).await;
            let steps =
                plan.steps.iter().filter(|step| step.action.is_work() || step.action == Action::Unknown).count();
            let progress = Progress::start(ui, engine.context.clock, steps);
            let writer = Writer::with_recovery(Arc::clone(&store), &state);
            let mut report = engine.apply(&approved, &writer, &|event| progress.observe(event)).await;
            report.state_error = report.state_error.or_else(|| workspace.lost_lock());
            drop(progress);
            let exit = close(&view, &report, writer.finish().await, command);
            recorder.finish(workspace, store.as_ref(), plan, report.outcomes, exit).await;
            Ok(exit)
        })
        .await
}

pub async fn ask(workspace: &Workspace<'_>, engine: &Engine<'_>, question: &str) -> Answer {
    if !workspace.ui.can_ask() {
        return Answer::CannotAsk;
    }
    match engine.context.unless_stopped(workspace.ui.ask(question)).await {
        Ok(true) => Answer::Yes,
        Ok(false) => Answer::No,
        Err(_) => Answer::Interrupted,
    }
}

fn refuse(view: &PlanView, refusal: &Diagnostic) -> Exit {
    let (ui, problems) = (view.workspace.ui, std::slice::from_ref(refusal));
    ui.problems(problems);
    if view.workspace.wants_json() {
        let mut document = json::run(view.plan, &[]);
        document["errors"] = json::located(problems).into();
        ui.json(&document);
    }
    ui.publish(|| view.review().refusal(refusal));
    Exit::Failed
}

fn close(view: &PlanView, report: &Report, kept: Kept, command: &str) -> Exit {
    let workspace = view.workspace;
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
        workspace.ui.json(&json::run(view.plan, &report.outcomes));
    } else if workspace.flags.output == Format::Text && !report.outcomes.is_empty() {
        let next = match exit {
            Exit::Done | Exit::Pending => String::new(),
            Exit::Incomplete if view.plan.count(Action::Unknown) == 0 => {
                format!(" Run `reconcile {command}` again once what holds it back is applied or deleted.")
            }
            Exit::Incomplete => format!(" Run `reconcile {command}` again once what was skipped can be read."),
            Exit::Failed => format!(" Fix the cause, then run `reconcile {command}` again: it carries on from here."),
            Exit::Interrupted => format!(" The state is saved. Run `reconcile {command}` again to carry on."),
        };
        workspace.ui.result(&format!("\n{}\n\n{tally}.{next}", tables::outcomes(&report.outcomes)));
    }
    for outcome in &report.outcomes {
        if let Standing::Failed(reason) = &outcome.standing {
            let step = view.plan.steps.iter().find(|step| step.resource.address == outcome.address);
            let span = step.and_then(|step| step.resource.document).map(|resource| &resource.span);
            workspace.ui.annotate(Severity::Error, span, &format!("{} failed: {reason}", outcome.address));
        }
    }
    let problem =
        report.state_error.as_ref().map(|error| Diagnostic::general(error.to_string()).help(recovery_advice(kept)));
    workspace.ui.problems(problem.as_slice());
    workspace.ui.publish(|| view.review().run(&report.outcomes, &tally, problem.as_ref()));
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
