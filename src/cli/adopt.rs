use clap::Args;
use serde_json::json;

use super::exit::{Exit, Failure};
use super::workspace::Workspace;
use crate::engine::{Adoption, Finding};
use crate::report::json::{document, fields};
use crate::report::style::{CAUTION, FAINT, GOOD, STRONG, paint};
use crate::report::text::change_line;
use crate::resource::Pattern;
use crate::spec::Specs;
use crate::state::{State, Writer};

#[derive(Args)]
pub struct Arguments {
    /// Addresses or globs [default: everything declared]
    #[arg(value_name = "ADDRESS")]
    addresses: Vec<Pattern>,

    /// Show what would be recorded, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub async fn run(workspace: &Workspace<'_>, arguments: &Arguments) -> Result<Exit, Failure> {
    let specs = workspace.specs()?;
    if arguments.dry_run {
        return adopt(workspace, arguments, &specs, &workspace.read_state().await?, None).await;
    }
    workspace
        .with_lock(async |store, state| {
            adopt(workspace, arguments, &specs, &state, Some(Writer::start(store, &state))).await
        })
        .await
}

async fn adopt(
    workspace: &Workspace<'_>,
    arguments: &Arguments,
    specs: &Specs,
    state: &State,
    writer: Option<Writer>,
) -> Result<Exit, Failure> {
    let mut selection = workspace.flags.selection();
    selection.targets.extend(arguments.addresses.iter().cloned());
    let engine = workspace.engine(specs, state).await?;
    let (adoptions, edits) = workspace.unless_interrupted(engine.adopt(&selection).await)?;
    if let Some(writer) = writer.filter(|_| !edits.is_empty()) {
        writer.commit(edits).await?;
    }
    if workspace.wants_json() {
        workspace.ui.json(&as_json(&adoptions, arguments.dry_run));
    } else {
        workspace.ui.result(&as_text(&adoptions, arguments.dry_run));
    }
    let named = |adoption: &Adoption| {
        arguments.addresses.iter().any(|pattern| pattern.is_exact() && pattern.matches(&adoption.subject.address))
    };
    let exit = |adoption: &Adoption| match adoption.finding {
        Finding::Absent => Exit::Failed.when(named(adoption)),
        Finding::Unknown(_) => Exit::Incomplete,
        Finding::Adopted | Finding::Managed => Exit::Done,
    };
    Ok(adoptions.iter().map(exit).max().unwrap_or(Exit::Done))
}

fn word(finding: &Finding) -> &'static str {
    match finding {
        Finding::Adopted => "adopted",
        Finding::Managed => "managed",
        Finding::Absent => "absent",
        Finding::Unknown(_) => "unknown",
    }
}

fn reason(finding: &Finding) -> Option<&str> {
    match finding {
        Finding::Unknown(reason) => Some(reason),
        Finding::Absent => Some("it does not exist; `reconcile apply` creates it"),
        Finding::Adopted | Finding::Managed => None,
    }
}

fn as_json(adoptions: &[Adoption], dry_run: bool) -> serde_json::Value {
    let resources = adoptions.iter().map(|Adoption { subject, finding, changes }| {
        json!({ "address": subject.address, "scope": subject.scope, "result": word(finding), "fields": fields(changes), "reason": reason(finding) })
    });
    document(json!({ "dry_run": dry_run, "resources": resources.collect::<Vec<_>>() }))
}

fn as_text(adoptions: &[Adoption], dry_run: bool) -> String {
    let mut lines = Vec::new();
    for Adoption { subject, finding, changes } in adoptions {
        let (style, verb) = match finding {
            Finding::Managed if changes.is_empty() => continue,
            Finding::Managed => (CAUTION, "differs"),
            Finding::Adopted => (GOOD, if dry_run { "would adopt" } else { "adopted" }),
            _ => (CAUTION, word(finding)),
        };
        lines.push(format!("{} {}", paint(style.bold(), verb), paint(STRONG, &subject.address)));
        lines.extend(reason(finding).map(|reason| format!("    {}", paint(FAINT, reason))));
        lines.extend(changes.iter().map(|change| format!("    {}", change_line(change, subject.kind.traits().naming))));
    }
    let count = |finding: Finding| adoptions.iter().filter(|adoption| adoption.finding == finding).count();
    let differing = adoptions.iter().filter(|adoption| !adoption.changes.is_empty()).count();
    let adopted = if dry_run { "to adopt" } else { "adopted" };
    let mut summary = format!("{} {adopted}, {} managed already.", count(Finding::Adopted), count(Finding::Managed));
    if differing > 0 {
        summary +=
            &format!(" Differing from their specs (live → spec): {differing}; `reconcile apply` would change them.");
    }
    lines.extend((!lines.is_empty()).then(String::new));
    lines.push(summary);
    lines.join("\n")
}
