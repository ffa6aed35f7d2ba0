use std::collections::BTreeMap;

use serde_json::json;

use super::exit::{Exit, Failure};
use super::workspace::Workspace;
use crate::report::json::{document, located};
use crate::report::style::{GOOD, paint};
use crate::rules::{Rules, Violation};
use crate::spec::Severity;
use crate::words::counted;

pub fn run(workspace: &Workspace) -> Result<Exit, Failure> {
    let specs = workspace.specs()?;
    let mut violations = Rules::new(specs, workspace.flags.env.as_deref()).specs();
    let waived: Vec<_> = violations.extract_if(.., |violation| violation.waived.is_some()).collect();
    let mut by_note: BTreeMap<_, Vec<_>> = BTreeMap::new();
    waived.iter().for_each(|it| by_note.entry(it.to_note().unwrap_or_default()).or_default().push(&it.address));
    for (note, addresses) in by_note {
        let others = if addresses.len() > 1 { format!(" and {} more", addresses.len() - 1) } else { String::new() };
        workspace.ui.note(&format!("{}{others}: {note}", addresses[0]));
    }
    let [errors, mut warnings] = [Severity::Error, Severity::Warning].map(|severity| {
        violations.iter().filter(|it| it.severity == severity).map(Violation::to_problem).collect::<Vec<_>>()
    });
    warnings.extend(specs.warnings.iter().cloned());
    workspace.ui.cautions(&warnings);
    if !errors.is_empty() {
        return Err(errors.into());
    }
    let (resources, connections) = (specs.resources.len(), specs.connections.len());
    if workspace.wants_json() {
        let mut result =
            json!({ "resources": resources, "connections": connections, "errors": [], "warnings": located(&warnings) });
        if !waived.is_empty() {
            result["notes"] =
                waived.iter().filter_map(|it| Some(format!("{}: {}", it.address, it.to_note()?))).collect();
        }
        workspace.ui.json(&document(result));
    } else {
        let warned = (!warnings.is_empty()).then(|| format!(", with {}", counted(warnings.len(), "warning")));
        workspace.ui.result(&format!(
            "{} {} on {}{}.",
            paint(GOOD, "Valid:"),
            counted(resources, "resource"),
            counted(connections, "connection"),
            warned.unwrap_or_default()
        ));
    }
    Ok(Exit::Done)
}
