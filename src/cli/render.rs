use serde_json::{Value, json};

use super::exit::{Exit, Failure};
use super::workspace::Workspace;
use crate::report::json::document;
use crate::yaml::Diagnostic;

pub fn run(workspace: &Workspace) -> Result<Exit, Failure> {
    let selection = workspace.flags.selection();
    let documents = crate::spec::render(workspace.specs()?, |resource| selection.includes_document(resource));
    if workspace.wants_json() {
        workspace.ui.json(&document(json!({ "documents": documents })));
    } else {
        workspace.ui.yaml(&documents.iter().map(to_yaml).collect::<Result<Vec<_>, _>>()?.join("---\n"));
    }
    Ok(Exit::Done)
}

pub fn to_yaml(value: &Value) -> Result<String, Diagnostic> {
    serde_yaml::to_string(value).map_err(|error| Diagnostic::general(format!("cannot write YAML: {error}")))
}
