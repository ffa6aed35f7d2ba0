use std::path::PathBuf;

use clap::{Args, CommandFactory};

use super::Cli;
use super::exit::{Exit, Failure};
use crate::report::Ui;
use crate::yaml::Diagnostic;

#[derive(Args)]
pub struct Arguments {
    /// Write a page for each command into this folder, such as ~/.local/share/man/man1
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(ui: &Ui, arguments: &Arguments) -> Result<Exit, Failure> {
    let command = Cli::command().disable_help_subcommand(true);
    let written = match &arguments.out {
        Some(folder) => std::fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(command, folder))
            .map(|()| ui.note(&format!("Wrote the man pages to {}.", folder.display())))
            .map_err(|error| format!("cannot write the man pages to {}: {error}", folder.display())),
        None => {
            let mut page = Vec::new();
            let rendered = clap_mangen::Man::new(command).render(&mut page);
            rendered.map(|()| ui.raw_result(String::from_utf8_lossy(&page).trim_end())).map_err(|it| it.to_string())
        }
    };
    Ok(written.map(|()| Exit::Done).map_err(Diagnostic::general)?)
}
