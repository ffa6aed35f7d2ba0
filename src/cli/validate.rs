use serde_json::json;

use super::exit::{Exit, Failure};
use super::workspace::Workspace;
use crate::report::json::document;
use crate::report::style::{GOOD, counted, paint};

pub fn run(workspace: &Workspace) -> Result<Exit, Failure> {
    let specs = workspace.specs()?;
    let (resources, connections) = (specs.resources.len(), specs.connections.len());
    if workspace.wants_json() {
        workspace.ui.json(&document(json!({ "resources": resources, "connections": connections, "errors": [] })));
    } else {
        workspace.ui.result(&format!(
            "{} {} on {}.",
            paint(GOOD, "Valid:"),
            counted(resources, "resource"),
            counted(connections, "connection")
        ));
    }
    Ok(Exit::Done)
}
