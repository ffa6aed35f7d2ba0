use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::Cli;
use super::exit::Exit;
use crate::report::Ui;

#[derive(Args)]
pub struct Arguments {
    /// The shell that the script is for
    shell: Shell,
}

pub fn run(ui: &Ui, arguments: &Arguments) -> Exit {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "reconcile", &mut script);
    ui.raw_result(String::from_utf8_lossy(&script).trim_end());
    Exit::Done
}
