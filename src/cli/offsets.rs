use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::NonEmptyStringValueParser;
use clap::{ArgGroup, Args, Subcommand};

use super::apply::ask;
use super::exit::{Exit, Failure};
use super::history::moment;
use super::history_access::Recorder;
use super::workspace::Workspace;
use crate::address::Pattern;
use crate::engine::{Answer, Engine, Refusal};
use crate::offsets::{Approval, Connector, ConnectorReset, ConsumerGroup, Event, GroupReset, Place, Reset, Target};
use crate::report::offsets::{reset_as_json, reset_as_text, view_as_json, view_as_text, way_back};
use crate::report::style::{GOOD, paint};
use crate::resource::{Cause, ProviderError};
use crate::state::Writer;
use crate::words::inert;
use crate::yaml::Diagnostic;

#[derive(Subcommand)]
pub enum Command {
    /// Show the positions of a connector or a consumer group, and the lag
    Show(Whose),
    /// Show old and new positions, ask, and move them
    Reset(ResetArguments),
}

#[derive(Args)]
#[command(group(ArgGroup::new("whose").args(["connector", "group"]).required(true)))]
pub struct Whose {
    /// A connector in the specs or the state
    #[arg(value_name = "Connector/NAME")]
    connector: Option<Pattern>,

    /// A consumer group
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    group: Option<String>,

    /// A topic of the group; may be repeated
    #[arg(long, value_name = "NAME", conflicts_with = "connector", value_parser = NonEmptyStringValueParser::new())]
    topic: Vec<String>,

    /// The connection to the cluster of the group or of a sink, if the specs have several
    #[arg(long, value_name = "NAME")]
    connection: Option<String>,
}

#[derive(Args)]
pub struct ResetArguments {
    #[command(flatten)]
    whose: Whose,

    /// Where to move them: earliest or a file of positions, and for a group also latest, a time, or a duration ago such as 2h
    #[arg(long, value_name = "earliest|latest|TIME|FILE", value_parser = destination)]
    to: Destination,

    /// Do not ask before moving them
    #[arg(short, long)]
    yes: bool,
}

#[derive(Clone)]
enum Destination {
    Place(Place),
    File(PathBuf),
}

fn destination(text: &str) -> Result<Destination, &'static str> {
    Ok(match text {
        "earliest" => Destination::Place(Place::Earliest),
        "latest" => Destination::Place(Place::Latest),
        _ if text.bytes().all(|letter| letter.is_ascii_digit()) => {
            return Err("a bare number could be an offset or a time; put offsets in a file, or give a time its unit");
        }
        _ if let Ok(time) = moment(text) => Destination::Place(Place::At(time)),
        _ if Path::new(text).exists() => Destination::File(text.into()),
        _ => {
            return Err(
                "there is no such file, and it is not earliest, latest, a time such as 2026-03-01T09:30Z, or 2h",
            );
        }
    })
}

pub async fn run(workspace: &Workspace<'_>, command: &Command) -> Result<Exit, Failure> {
    match command {
        Command::Show(whose) => show(workspace, whose).await,
        Command::Reset(arguments) => reset(workspace, arguments).await,
    }
}

async fn show(workspace: &Workspace<'_>, whose: &Whose) -> Result<Exit, Failure> {
    let (specs, state) = workspace.specs_and_state().await?;
    let engine = workspace.engine(specs, state).await?;
    let (group, connection) = (whose.group.as_deref().unwrap_or_default(), whose.connection.as_deref());
    let view = async {
        match &whose.connector {
            Some(pattern) => {
                Connector::find(&engine, pattern, &workspace.flags.selection()).await?.show(connection).await
            }
            None => ConsumerGroup::find(&engine, group, connection).await?.show(&whose.topic).await,
        }
    };
    let view = workspace.unless_interrupted(view.await)?;
    if workspace.wants_json() {
        workspace.ui.json(&view_as_json(&view));
    } else {
        workspace.ui.result(&view_as_text(&view));
    }
    Ok(Exit::Incomplete.when(!view.unread.is_empty()))
}

enum Planned<'p> {
    Connector(ConnectorReset<'p>, Writer),
    Group(GroupReset<'p>),
}

impl Planned<'_> {
    fn reset(&self) -> &Reset {
        match self {
            Self::Connector(plan, _) => &plan.reset,
            Self::Group(plan) => &plan.reset,
        }
    }

    async fn run(&mut self, approval: Approval, observer: &dyn Fn(Event)) -> Result<(), ProviderError> {
        match self {
            Self::Connector(plan, writer) => plan.run(approval, writer, observer).await,
            Self::Group(plan) => plan.run(approval, observer).await,
        }
    }
}

async fn reset(workspace: &Workspace<'_>, ResetArguments { whose, to, yes }: &ResetArguments) -> Result<Exit, Failure> {
    let connection = whose.connection.as_deref();
    let target = match to {
        Destination::Place(place) => Target::Place(*place),
        Destination::File(path) => Target::read(path)?,
    };
    let (specs, selection) = (workspace.specs()?, workspace.flags.selection());
    workspace
        .with_lock(async |store, state| {
            let recorder = Recorder::open(workspace.ui, store.as_ref(), &state).await;
            let engine = workspace.engine(specs, &state).await?;
            let (connector, group);
            let planned = if let Some(pattern) = &whose.connector {
                connector = workspace.unless_interrupted(Connector::find(&engine, pattern, &selection).await)?;
                let plan = workspace.unless_interrupted(connector.plan_reset(&target, connection).await)?;
                Planned::Connector(plan, Writer::start(Arc::clone(&store), &state))
            } else {
                let name = whose.group.as_deref().unwrap_or_default();
                group = workspace.unless_interrupted(ConsumerGroup::find(&engine, name, connection).await)?;
                Planned::Group(workspace.unless_interrupted(group.plan_reset(&whose.topic, &target, &selection).await)?)
            };
            ask_and_run(workspace, &engine, planned, recorder, *yes).await
        })
        .await
}

async fn ask_and_run(
    workspace: &Workspace<'_>,
    engine: &Engine<'_>,
    mut planned: Planned<'_>,
    mut recorder: Recorder<'_>,
    confirmed: bool,
) -> Result<Exit, Failure> {
    let (ui, address) = (workspace.ui, planned.reset().address.clone());
    // Under `-o json`, stdout holds the one document.
    let show = |text: &str| if workspace.wants_json() { ui.line(text) } else { ui.result(text) };
    if !planned.reset().has_work {
        close(workspace, planned.reset(), "unchanged", None, &inert(&format!("{address} is there already.")));
        return Ok(Exit::Done);
    }
    if !workspace.wants_json() || (!confirmed && ui.can_ask()) {
        show(&reset_as_text(planned.reset()));
    }
    if ui.lost_result().is_some() {
        return Err(Diagnostic::general("nothing was changed, as the old positions cannot be printed").into());
    }
    let answer = if confirmed { Answer::Yes } else { ask(workspace, engine, "Reset these offsets? Type yes:").await };
    let approval = match Approval::of(&answer) {
        Ok(approval) => approval,
        Err(Refusal::Interrupted) => return Err(Failure::interrupted()),
        Err(Refusal::Because(refusal)) => {
            close(workspace, planned.reset(), "skipped", Some(refusal), "");
            return Ok(Exit::Failed);
        }
    };

    recorder.begin(planned.reset().as_run()).await;
    let printed = RefCell::new(String::new());
    let observer = |event: Event| match event {
        Event::Began(step) => ui.note(&format!("{address}: {step}")),
        Event::Waiting(health) => ui.note(&format!("waiting  {address} {health}")),
        Event::Replacing(reset) => {
            let text = way_back(reset);
            if printed.replace(text.clone()) != text {
                show(&format!("\n{text}\n"));
            }
        }
    };
    // A write that was in flight at the signal may end with any error, and may still take effect.
    let interrupted =
        |error: ProviderError| if workspace.is_interrupted() { error.because(Cause::Stopped) } else { error };
    let outcome = planned.run(approval, &observer).await.map_err(interrupted);
    let (exit, result) = match &outcome {
        Ok(()) => (Exit::Done, "done"),
        Err(error) if error.cause == Cause::Stopped && workspace.is_interrupted() => (Exit::Interrupted, "interrupted"),
        Err(_) => (Exit::Failed, "failed"),
    };
    let lost_lock = workspace.lost_lock().map(|error| format!(" ({error})")).unwrap_or_default();
    let problem = outcome.as_ref().err().map(|error| Diagnostic::general(format!("{address}: {error}{lost_lock}")));
    let success = match planned.reset().was_made_earlier {
        true => format!("The earlier reset of {address} is finished. To move its offsets anew, run the command again."),
        false => format!("The offsets of {address} are reset."),
    };
    close(workspace, planned.reset(), result, problem, &paint(GOOD, success));
    recorder.end(workspace, exit, async |run| planned.reset().conclude(run, &outcome)).await;
    Ok(exit)
}

fn close(workspace: &Workspace<'_>, reset: &Reset, result: &str, problem: Option<Diagnostic>, success: &str) {
    workspace.ui.problems(problem.as_slice());
    if workspace.wants_json() {
        workspace.ui.json(&reset_as_json(reset, result, problem.as_slice()));
    } else if problem.is_none() {
        workspace.ui.result(success);
    }
}
