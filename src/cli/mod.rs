//! The command line: one file for each command.

mod access;
mod adopt;
mod apply;
mod completions;
mod destroy;
mod doctor;
mod exit;
mod flags;
mod history;
mod history_access;
mod init;
mod log;
mod man;
mod offsets;
mod output;
mod plan;
mod render;
mod review;
mod sandbox;
mod schema;
mod signals;
mod state;
mod state_access;
mod state_forget;
mod state_move;
mod status;
mod validate;
mod workspace;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::exit::{Exit, Failure};
use self::flags::{Format, Shared};
use self::workspace::Workspace;
use crate::report::{Ui, json, markdown};
use crate::yaml::Diagnostic;

/// Plans and applies YAML specs for Kafka and cluster resources.
#[derive(Parser)]
#[command(name = "reconcile", version, max_term_width = 110)]
#[command(after_help = "Add --sandbox to try any command against a simulated cloud.")]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Subcommand)]
enum Command {
    /// Write a starter project
    Init(init::Arguments),
    /// Check the specs offline, with no credentials
    Validate,
    /// Try the state and each connection, and say what is missing
    Doctor,
    /// Show what apply would do, and change nothing
    Plan(plan::Arguments),
    /// Plan, ask, and make the changes
    Apply(apply::Arguments),
    /// Record declared resources that already exist
    Adopt(adopt::Arguments),
    /// Delete what the state records
    Destroy(destroy::Arguments),
    /// Show the live health of what is managed
    Status,
    /// Show who changed what, when, and from which commit
    History(history::Arguments),
    /// Show who may do what in Kafka, from live ACLs and role bindings
    Access(access::Arguments),
    /// Show or reset the positions of a connector or a consumer group
    #[command(subcommand)]
    Offsets(offsets::Command),
    /// Print one output of a resource, even a secret one
    Output(output::Arguments),
    /// Look into the state, drop records from it, or move it
    #[command(subcommand)]
    State(state::Command),
    /// Print the specs with variables, presets and for_each worked in
    Render,
    /// Print a JSON Schema of the specs, for editors
    Schema,
    /// Print a completion script for a shell
    Completions(completions::Arguments),
    /// Print the man page, or write one for each command
    Man(man::Arguments),
    /// Serve or reset the simulated cloud
    #[command(subcommand)]
    Sandbox(sandbox::Command),
}

pub fn main() -> ExitCode {
    let Cli { command, shared } = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => {
            error.print().ok();
            // Clap's own code for a usage error is 2, which here means pending changes.
            return if error.use_stderr() { Exit::Failed } else { Exit::Done }.into();
        }
    };
    shared.choose_colour();
    let ui = Ui::new(shared.output == Format::Markdown, shared.verbose);
    log::start(&ui, shared.verbose);
    let outcome = match tokio::runtime::Builder::new_multi_thread().enable_all().build() {
        Ok(runtime) => {
            let outcome = runtime.block_on(run(command, &shared, &ui));
            // An unanswered prompt still blocks a thread.
            runtime.shutdown_background();
            outcome
        }
        Err(error) => Err(Diagnostic::general(format!("cannot start: {error}")).into()),
    };
    let exit = outcome.unwrap_or_else(|Failure { problems, exit }| {
        ui.problems(&problems);
        if shared.output == Format::Json {
            ui.json(&json::problems(&problems));
        }
        ui.publish(|| markdown::problems(&problems));
        exit
    });
    if let Some(reason) = ui.lost_result() {
        ui.problems(&[Diagnostic::general(format!("cannot write the output: {reason}"))]);
        return Exit::Failed.into();
    }
    exit.into()
}

async fn run(command: Command, shared: &Shared, ui: &Ui) -> Result<Exit, Failure> {
    let workspace = || Workspace::new(shared, ui);
    match command {
        Command::Init(arguments) => init::run(shared, ui, &arguments),
        Command::Validate => validate::run(&workspace()?),
        Command::Doctor => doctor::run(&workspace()?).await,
        Command::Plan(arguments) => plan::run(&workspace()?, &arguments).await,
        Command::Apply(arguments) => apply::run(&workspace()?, &arguments).await,
        Command::Adopt(arguments) => adopt::run(&workspace()?, &arguments).await,
        Command::Destroy(arguments) => destroy::run(&workspace()?, &arguments).await,
        Command::Status => status::run(&workspace()?).await,
        Command::History(arguments) => history::run(&workspace()?, &arguments).await,
        Command::Access(arguments) => access::run(&workspace()?, &arguments).await,
        Command::Offsets(command) => offsets::run(&workspace()?, &command).await,
        Command::Output(arguments) => output::run(&workspace()?, &arguments).await,
        Command::State(command) => state::run(&workspace()?, &command).await,
        Command::Render => render::run(&workspace()?),
        Command::Schema => Ok(schema::run(ui)),
        Command::Completions(arguments) => Ok(completions::run(ui, &arguments)),
        Command::Man(arguments) => man::run(ui, &arguments),
        Command::Sandbox(command) => sandbox::run(shared, ui, &command).await,
    }
}
