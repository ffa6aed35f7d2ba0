//! The command reference, from the definitions that `--help` prints.

use clap::{Arg, Command, CommandFactory};

use super::{Section, table};
use crate::cli::Cli;
use crate::words::listed;

pub fn sections(undescribed: &mut Vec<String>) -> [Section; 3] {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let commands = leaves(&root);
    let index = commands.iter().map(|command| {
        let link = format!("command-reference.md#{}", title(command).replace(' ', "-"));
        vec![format!("[`{}`]({link})", title(command).trim_start_matches("reconcile ")), about(command)]
    });
    let index = table(&["Command", "What it does"], index);
    let shared = arguments(&root, true, undescribed);
    let entries = commands.into_iter().map(|command| {
        undescribed.extend(command.get_about().is_none().then(|| format!("`{}`", title(command))));
        let usage = command.clone().render_usage().to_string();
        let usage = usage.trim_start_matches("Usage: ");
        let own = arguments(command, false, undescribed);
        let gap = if own.is_empty() { "" } else { "\n" };
        format!("## {}\n\n{}\n\n```text\n{usage}\n```\n{gap}{own}", title(command), about(command))
    });
    let entries = Vec::from_iter(entries).join("\n");
    [("commands", index), ("shared flags", shared), ("each command", entries)]
        .map(|(name, text)| Section { name: name.to_owned(), text })
}

/// The commands that can be run, such as `state list` but not `state`.
fn leaves(command: &Command) -> Vec<&Command> {
    match command.has_subcommands() {
        true => command.get_subcommands().filter(|it| !it.is_hide_set()).flat_map(leaves).collect(),
        false => vec![command],
    }
}

fn title(command: &Command) -> &str {
    command.get_bin_name().unwrap_or(command.get_name())
}

fn about(command: &Command) -> String {
    format!("{}.", command.get_about().unwrap_or_default())
}

fn arguments(command: &Command, shared: bool, undescribed: &mut Vec<String>) -> String {
    let listed = command.get_arguments().filter(|it| !it.is_hide_set() && it.get_id() != "help");
    let listed = Vec::from_iter(listed.filter(|argument| argument.is_global_set() == shared));
    let bare = listed.iter().filter(|argument| argument.get_help().is_none());
    undescribed.extend(bare.map(|argument| format!("`{argument}` of `{}`", title(command))));
    match listed.is_empty() {
        true => String::new(),
        false => table(&["Argument", "Description"], listed.into_iter().map(row)),
    }
}

fn row(argument: &Arg) -> Vec<String> {
    let short = argument.get_short().map(|letter| format!("`-{letter}`, ")).unwrap_or_default();
    let help = argument.get_help().unwrap_or_default().to_string();
    let (help, told) = help.split_once(" [default: ").unwrap_or((&help, ""));
    let mut text = format!("{help}.");
    if argument.get_action().takes_values() {
        let values = argument.get_possible_values();
        if !values.is_empty() {
            text += &format!(" It is {}.", listed(values.iter().map(|value| value.get_name()), "or"));
        }
        if let Some(default) = argument.get_default_values().first() {
            text += &format!(" The default is `{}`.", default.display());
        }
    }
    match told.strip_suffix(']') {
        Some(words) if words.contains(' ') || words == "everything" => text += &format!(" The default is {words}."),
        Some(value) => text += &format!(" The default is `{value}`."),
        None => {}
    }
    vec![format!("{short}`{argument}`"), text]
}
