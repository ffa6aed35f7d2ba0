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
    let violations = Rules::new(specs, workspace.flags.env.as_deref()).specs();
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
        let result =
            json!({ "resources": resources, "connections": connections, "errors": [], "warnings": located(&warnings) });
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
