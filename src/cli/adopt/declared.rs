//! `adopt` and `adopt --write`: the resources that the specs have.

use std::collections::HashMap;
use std::path::PathBuf;

use serde_json::json;

use super::Arguments;
use crate::address::Address;
use crate::adopt::{Drift, Left};
use crate::cli::exit::{Exit, Failure};
use crate::cli::workspace::Workspace;
use crate::engine::{Adoption, Engine, Finding};
use crate::report::json::{document, fields};
use crate::report::style::{CAUTION, FAINT, GOOD, STRONG, paint};
use crate::report::text::change_line;
use crate::resource::Change;
use crate::state::Writer;
use crate::words::counted;

/// What `--write` did.
#[derive(Default)]
struct Written {
    files: Vec<PathBuf>,
    /// The differences that are gone.
    copied: HashMap<Address, Vec<Change>>,
    left: HashMap<Address, Vec<Left>>,
}

pub async fn adopt(
    workspace: &Workspace<'_>,
    arguments: &Arguments,
    engine: &Engine<'_>,
    writer: Option<Writer>,
) -> Result<Exit, Failure> {
    let selection = arguments.selection(workspace);
    let variables = &workspace.project.variables;
    let rewritten;
    let mut adoptions = workspace.unless_interrupted(engine.adopt(&selection).await)?;
    let mut written = Written::default();
    if arguments.write {
        let drift = Drift::new(engine, &adoptions, &selection, variables);
        written.files = drift.paths();
        if !written.files.is_empty() {
            rewritten = drift.specs(engine, variables)?;
            let after = workspace.unless_interrupted(engine.over(&rewritten, engine.state).adopt(&selection).await)?;
            written.copied = settled(std::mem::replace(&mut adoptions, after), &adoptions);
        }
        adoptions.iter_mut().for_each(|adoption| engine.note_agreement(adoption));
        writer.as_ref().map(|_| drift.save()).transpose()?;
        written.left = drift.left;
    }
    let edits: Vec<_> = adoptions.iter().flat_map(Adoption::edits).collect();
    if let Some(writer) = writer.filter(|_| !edits.is_empty()) {
        writer.commit(edits).await?;
    }
    if workspace.wants_json() {
        workspace.ui.json(&as_json(&adoptions, &written, arguments.dry_run));
    } else {
        workspace.ui.result(&as_text(&adoptions, &written, arguments));
    }
    let named = |adoption: &Adoption| {
        arguments.addresses.iter().any(|pattern| pattern.is_exact() && pattern.matches(&adoption.resource.address))
    };
    let exit = |adoption: &Adoption| match adoption.finding {
        Finding::Absent => Exit::Failed.when(named(adoption)),
        Finding::Unknown(_) => Exit::Incomplete,
        Finding::Adopted | Finding::Managed => Exit::Done,
    };
    Ok(adoptions.iter().map(exit).max().unwrap_or(Exit::Done))
}

/// The differences that existed before the specs were rewritten, and no longer do.
fn settled(before: Vec<Adoption>, after: &[Adoption]) -> HashMap<Address, Vec<Change>> {
    let mut copied: HashMap<_, _> = before
        .into_iter()
        .map(|before| (before.resource.address, [before.changes, before.undeclared].concat()))
        .collect();
    for Adoption { resource, changes, undeclared, .. } in after {
        if let Some(earlier) = copied.get_mut(&resource.address) {
            earlier.retain(|earlier| !changes.iter().chain(undeclared).any(|change| change.path == earlier.path));
        }
    }
    copied
}

impl Written {
    fn of(&self, address: &Address) -> (&[Change], &[Left]) {
        (self.copied.get(address).map_or(&[], Vec::as_slice), self.left.get(address).map_or(&[], Vec::as_slice))
    }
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

fn as_json(adoptions: &[Adoption], written: &Written, dry_run: bool) -> serde_json::Value {
    let resources = adoptions.iter().map(|Adoption { resource, finding, changes, .. }| {
        let (copied, left) = written.of(&resource.address);
        json!({
            "address": resource.address,
            "scope": resource.scope,
            "result": word(finding),
            "fields": fields(changes),
            "copied": fields(copied),
            "not_copied": left,
            "reason": reason(finding),
        })
    });
    document(json!({ "dry_run": dry_run, "resources": resources.collect::<Vec<_>>(), "files": written.files }))
}

/// A live value that was copied into a spec, shown as a change from the spec's old value.
pub fn copied_line(change: &Change) -> String {
    let reversed = Change::new(&change.path, change.desired.as_deref(), change.live.as_deref());
    change_line(&Change { is_entry: change.is_entry, ..reversed })
}

fn left_line(Left { path, reason, place, value }: &Left) -> String {
    let advice = match (place, value) {
        (Some(place), Some(value)) => format!("; write {value} at {place}"),
        (Some(place), None) => format!("; remove it at {place}"),
        (None, _) => String::new(),
    };
    paint(CAUTION, format!("{path} is not copied: {reason}{advice}"))
}

fn as_text(adoptions: &[Adoption], written: &Written, arguments: &Arguments) -> String {
    let tense = |done: &'static str, to_do: &'static str| if arguments.dry_run { to_do } else { done };
    let mut lines = Vec::new();
    for Adoption { resource, finding, changes, .. } in adoptions {
        let (copied, left) = written.of(&resource.address);
        let (style, verb) = match finding {
            Finding::Managed if !changes.is_empty() || !left.is_empty() => (CAUTION, "differs"),
            Finding::Managed if copied.is_empty() => continue,
            Finding::Managed => (GOOD, tense("rewrote", "would rewrite")),
            Finding::Adopted => (GOOD, tense("adopted", "would adopt")),
            _ => (CAUTION, word(finding)),
        };
        lines.push(format!("{} {}", paint(style.bold(), verb), paint(STRONG, &resource.address)));
        let details = (reason(finding).map(|reason| paint(FAINT, reason)).into_iter())
            .chain(copied.iter().map(|change| copied_line(change) + &paint(FAINT, "  [in the spec]")))
            .chain(changes.iter().map(change_line))
            .chain(left.iter().map(left_line));
        lines.extend(details.map(|line| format!("    {line}")));
    }
    let count = |finding: Finding| adoptions.iter().filter(|adoption| adoption.finding == finding).count();
    let adopted = tense("adopted", "to adopt");
    let mut summary = format!("{} {adopted}, {} managed already.", count(Finding::Adopted), count(Finding::Managed));
    if arguments.write {
        let values = counted(written.copied.values().map(Vec::len).sum(), "live value");
        summary +=
            &format!(" {} {values} into {}.", tense("Copied", "Would copy"), counted(written.files.len(), "file"));
    }
    let differing = adoptions.iter().filter(|adoption| !adoption.changes.is_empty()).count();
    if differing > 0 {
        summary +=
            &format!(" Differing from their specs (live → spec): {differing}; `reconcile apply` would change them");
        summary += if arguments.write { "." } else { ", and `reconcile adopt --write` their specs." };
    }
    lines.extend((!lines.is_empty()).then(String::new));
    lines.push(summary);
    lines.join("\n")
}
