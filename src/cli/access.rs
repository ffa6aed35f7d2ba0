use clap::builder::NonEmptyStringValueParser;
use clap::{ArgGroup, Args};

use super::exit::{Exit, Failure};
use super::workspace::Workspace;
use crate::access::{self, Question};
use crate::report;
use crate::resource::grant::{ANY, operations_on};
use crate::state::State;
use crate::yaml::Diagnostic;

#[derive(Args)]
#[command(group(ArgGroup::new("about").args(["topic", "group", "principal"]).required(true).multiple(true)))]
pub struct Arguments {
    /// Who may use this topic, whether or not it exists
    #[arg(long, value_name = "NAME", conflicts_with = "group", value_parser = topic)]
    topic: Option<String>,

    /// Who may use this consumer group
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    group: Option<String>,

    /// What this principal may use: User:alice, alice, or the name of a ServiceAccount
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    principal: Option<String>,

    /// Only this operation, such as read or describe_configs
    #[arg(long, value_name = "OP")]
    operation: Option<String>,
}

pub async fn run(workspace: &Workspace<'_>, arguments: &Arguments) -> Result<Exit, Failure> {
    let Arguments { topic, group, principal, operation } = arguments;
    let resource = topic.clone().map(|name| ("topic", name)).or_else(|| group.clone().map(|name| ("group", name)));
    let operation =
        operation.as_ref().map(|word| known_operation(word, resource.as_ref().map(|it| it.0))).transpose()?;
    let (specs, state) = workspace.specs_and_state().await?;
    let principal = principal.as_ref().map(|name| typed_principal(name, state)).transpose()?;
    let question = Question { resource, principal, operation };

    let engine = workspace.engine(specs, state).await?;
    let answer =
        workspace.unless_interrupted(access::answer(&engine, &workspace.flags.selection(), &question).await)?;
    if answer.lines.is_empty() && !answer.unread.is_empty() {
        // An empty list would say that nobody has access.
        let problems = answer.unread.iter().map(|reason| Diagnostic::general(format!("cannot read {reason}")));
        return Err(Failure { problems: problems.collect(), exit: Exit::Incomplete });
    }
    if workspace.wants_json() {
        workspace.ui.json(&report::access::json(&answer));
    } else {
        workspace.ui.result(&report::access::text(&question, &answer));
    }
    Ok(Exit::Incomplete.when(!answer.unread.is_empty()))
}

/// No topic has a glob's name, so the answer would be that nobody has access.
fn topic(name: &str) -> Result<String, &'static str> {
    let is_one = name == ANY || !(name.is_empty() || name.contains(['*', '?']));
    is_one.then(|| name.to_owned()).ok_or("give one topic's whole name; the prefixes that reach it are worked out")
}

fn known_operation(word: &str, resource: Option<&str>) -> Result<String, Diagnostic> {
    let types = resource.map_or_else(|| vec!["topic", "group", "cluster", "transactional_id", "user"], |it| vec![it]);
    let mut known: Vec<_> = types.into_iter().flat_map(operations_on).copied().collect();
    known.sort_unstable();
    known.dedup();
    // Kafka's tools write `DescribeConfigs`, and Confluent's `describe-configs`.
    let letters = |word: &str| word.replace(['_', '-'], "").to_lowercase();
    known.iter().find(|known| letters(known) == letters(word)).map(ToString::to_string).ok_or_else(|| {
        let on = resource.map(|resource| format!(" on a {resource}")).unwrap_or_default();
        Diagnostic::general(format!("Kafka checks no operation `{word}`{on}"))
            .help(format!("use one of {}", known.join(", ")))
    })
}

/// The principal with its type, such as `User:`. A colon after an `=` is part of a certificate's name.
fn typed_principal(name: &str, state: &State) -> Result<String, Diagnostic> {
    match name.split_once(':').filter(|(sort, _)| !sort.contains('=')) {
        Some((sort, _)) if sort != "User" && sort.eq_ignore_ascii_case("user") => {
            return Err(Diagnostic::general("letter case counts in a principal").help("write `User:`"));
        }
        Some(_) => return Ok(name.to_owned()),
        None => {}
    }
    let accounts = state.records.values().filter(|it| it.address.kind == "ServiceAccount" && !it.retired);
    let ids: Vec<_> =
        accounts.filter(|it| it.address.name == name || it.name == name).filter_map(|it| it.id()).collect();
    match ids[..] {
        [] => Ok(format!("User:{name}")),
        [id] => Ok(format!("User:{id}")),
        _ => Err(Diagnostic::general(format!("several service accounts are called `{name}`"))
            .help(format!("write one of User:{}", ids.join(", User:")))),
    }
}
