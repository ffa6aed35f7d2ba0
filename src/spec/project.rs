//! `reconcile.yaml`: variables and environments.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Variables;
use crate::yaml::{Diagnostic, Node, Source, decode, parse};

pub const PROJECT_FILE: &str = "reconcile.yaml";

/// The settings of the chosen environment.
#[derive(Default)]
pub struct Project {
    pub specs: Option<Vec<PathBuf>>,
    pub state: Option<String>,
    pub variables: Variables,
    pub refuse_stale: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    #[serde(rename = "vars")]
    _vars: BTreeMap<String, IgnoredAny>,
    merge_vars: bool,
    refuse_stale: bool,
    environments: BTreeMap<String, Environment>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Environment {
    specs: Option<Vec<PathBuf>>,
    state: Option<String>,
    merge_vars: Option<bool>,
    refuse_stale: Option<bool>,
    #[serde(rename = "vars")]
    _vars: BTreeMap<String, IgnoredAny>,
}

impl Project {
    pub fn load(environment: Option<&str>) -> Result<Self, Vec<Diagnostic>> {
        let root = read_document()?;
        let mut file: File = root.as_ref().map(decode).transpose()?.unwrap_or_default();
        let mut project = Self { refuse_stale: file.refuse_stale, ..Self::default() };
        project.variables.define_all(root.as_ref().and_then(|root| root.get("vars")));
        project.variables.environments = file.environments.keys().cloned().collect();
        project.variables.environment = environment.map(String::from);

        let Some(name) = environment else { return Ok(project) };
        let Some(chosen) = file.environments.remove(name) else {
            let problem = Diagnostic::general(format!("{PROJECT_FILE} has no environment `{name}`"));
            let problem = problem.help(format!("declare it under `environments` in {PROJECT_FILE}"));
            return Err(vec![problem.suggesting(name, file.environments.keys().map(String::as_str))]);
        };
        let own = root.as_ref().and_then(|root| root.get("environments")?.get(name)?.get("vars"));
        match chosen.merge_vars.unwrap_or(file.merge_vars) {
            true => project.variables.merge_all(own),
            false => project.variables.define_all(own),
        }
        project.refuse_stale = chosen.refuse_stale.unwrap_or(file.refuse_stale);
        project.specs = chosen.specs.filter(|paths| !paths.is_empty());
        project.state = chosen.state.or_else(|| Some(format!("reconcile.{name}.state.json")));
        Ok(project)
    }
}

fn read_document() -> Result<Option<Node>, Vec<Diagnostic>> {
    let path = Path::new(PROJECT_FILE);
    // A link that leads nowhere is an error: without the file, the run would use other values.
    if path.symlink_metadata().is_err() {
        return Ok(None);
    }
    let mut problems = Vec::new();
    let mut documents = parse(&Source::read(path).map_err(|problem| vec![problem])?, &mut problems);
    if let Some(second) = documents.get(1).filter(|_| problems.is_empty()) {
        problems
            .push(Diagnostic::at(&second.span, format!("{PROJECT_FILE} holds one document")).help("remove the `---`"));
    }
    if problems.is_empty() { Ok(documents.pop()) } else { Err(problems) }
}
