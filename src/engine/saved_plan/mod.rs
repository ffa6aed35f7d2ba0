//! The file of `plan --out` and `apply --plan`: a plan's changes, and the grounds on which they were reviewed.
//!
//! It is compared with a fresh plan and never run, so it needs no secret and cannot go stale unnoticed.

mod steps;

use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::steps::{SavedStep, differences, saved_steps};
use super::plan::Plan;
use super::request::Request;
use crate::address::Pattern;
use crate::state::State;
use crate::words::{inert, shell_word};
use crate::yaml::{Diagnostic, Source};

const FORMAT: &str = "reconcile-plan";
const FORMAT_VERSION: u64 = 2;
const MOST_DIFFERENCES: usize = 40;
const PLAN_AGAIN: &str = "make a new one with `reconcile plan --out FILE`";

#[derive(Serialize, Deserialize)]
pub struct SavedPlan {
    format: String,
    format_version: u64,
    #[serde(flatten)]
    origin: Origin,
    /// Tells that state from another in the same place. `None` if it had not been written yet.
    state_id: Option<String>,
    options: Options,
    changes: Vec<SavedStep>,
}

/// Where a plan is made or applied.
#[derive(Serialize, Deserialize)]
pub struct Origin {
    pub environment: Option<String>,
    pub sandbox: bool,
    /// The state's place, spelt the same in every checkout. `None` in the sandbox, and in version 1.
    pub state: Option<String>,
}

/// The flags that shaped the plan.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Options {
    target: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    select: Vec<String>,
    exclude: Vec<String>,
    prune: bool,
    adopt: bool,
    allow_data_loss: Vec<String>,
    replace: Vec<String>,
    allow_restart: bool,
    restart_failed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    allow_stale: bool,
}

impl SavedPlan {
    pub fn new(plan: &Plan, origin: Origin, state: &State) -> Self {
        let Request { selection, guards, .. } = &plan.request;
        let texts = |patterns: &[Pattern]| patterns.iter().map(ToString::to_string).collect();
        Self {
            format: FORMAT.into(),
            format_version: FORMAT_VERSION,
            origin,
            state_id: state.id(),
            options: Options {
                target: texts(&selection.targets),
                select: selection.selectors.iter().map(ToString::to_string).collect(),
                exclude: texts(&selection.excludes),
                prune: guards.prune,
                adopt: guards.adopt,
                allow_data_loss: texts(&guards.allow_data_loss),
                replace: texts(&guards.replace),
                allow_restart: guards.allow_restart,
                restart_failed: guards.restart_failed,
                allow_stale: guards.allow_stale,
            },
            changes: saved_steps(plan),
        }
    }

    /// Replaces an earlier plan, and no other file.
    pub fn write(&self, path: &Path) -> Result<(), Diagnostic> {
        let shown = path.display();
        if path.metadata().is_ok_and(|file| file.len() > 0 || !file.is_file()) && read_document(path).is_err() {
            return Err(
                Diagnostic::general(format!("{shown} exists and is not a saved plan")).help("choose another name")
            );
        }
        let write = || {
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(format!("{:#}\n", json!(self)).as_bytes())?;
            file.persist(path).map(drop).map_err(std::io::Error::from)
        };
        write().map_err(|error| Diagnostic::general(format!("cannot write {shown}: {error}")))
    }

    /// Refuses a plan that was made for another place.
    pub fn read(path: &Path, here: &Origin) -> Result<Self, Diagnostic> {
        let shown = path.display();
        let document = read_document(path)?;
        if let Some(version) = document["format_version"].as_u64().filter(|version| *version > FORMAT_VERSION) {
            let problem = Diagnostic::general(format!("{shown} is in format {version}, from a newer reconcile"));
            return Err(problem.help(format!("upgrade, or {PLAN_AGAIN}")));
        }
        let saved = Self::deserialize(document)
            .map_err(|error| Diagnostic::general(format!("{shown} is damaged: {error}")).help(PLAN_AGAIN))?;
        let made = match &saved.origin {
            Origin { environment: Some(name), .. } if here.environment.as_ref() != Some(name) => {
                format!("with --env {name}")
            }
            Origin { environment: None, .. } if here.environment.is_some() => "without --env".into(),
            Origin { sandbox: true, .. } if !here.sandbox => "with --sandbox".into(),
            Origin { sandbox: false, .. } if here.sandbox => "without --sandbox".into(),
            Origin { state: Some(state), .. } if here.state.as_ref() != Some(state) => {
                format!("with --state {}", shell_word(state))
            }
            _ => return Ok(saved),
        };
        Err(Diagnostic::general(format!("{shown} was made {made}")).help(format!("apply it {made}, or {PLAN_AGAIN}")))
    }

    /// Refuses another state in the place of the one that it was made with.
    pub fn check_state(&self, state: &State) -> Result<(), Diagnostic> {
        if self.state_id.is_none() || self.state_id == state.id() {
            return Ok(());
        }
        Err(Diagnostic::general("nothing was changed: this is not the state that the saved plan was made with")
            .help(format!("run it where that state is, or {PLAN_AGAIN}")))
    }

    /// Adds the flags that the plan was made with.
    pub fn restore(&self, Request { selection, guards, .. }: &mut Request) -> Result<(), Diagnostic> {
        let options = &self.options;
        let damaged =
            |reason: String| Diagnostic::general(format!("the saved plan is damaged: {reason}")).help(PLAN_AGAIN);
        for text in &options.select {
            selection.selectors.push(text.parse().map_err(damaged)?);
        }
        for (patterns, texts) in [
            (&mut selection.targets, &options.target),
            (&mut selection.excludes, &options.exclude),
            (&mut guards.allow_data_loss, &options.allow_data_loss),
            (&mut guards.replace, &options.replace),
        ] {
            for text in texts {
                patterns.push(text.parse::<Pattern>().map_err(damaged)?);
            }
        }
        guards.prune |= options.prune;
        guards.adopt |= options.adopt;
        guards.allow_restart |= options.allow_restart;
        guards.restart_failed |= options.restart_failed;
        guards.allow_stale |= options.allow_stale;
        Ok(())
    }

    /// How a fresh plan differs, if it does.
    pub(super) fn mismatch(&self, plan: &Plan) -> Option<Diagnostic> {
        let lines = differences(&self.changes, &saved_steps(plan), self.format_version == 1);
        let mut lines: Vec<_> = lines.iter().map(|line| inert(line).into_owned()).collect();
        if lines.is_empty() {
            return None;
        }
        if lines.len() > MOST_DIFFERENCES {
            let rest = lines.split_off(MOST_DIFFERENCES);
            lines.push(format!("and {} more", rest.len()));
        }
        lines.push(format!("{PLAN_AGAIN}, and review it"));
        Some(Diagnostic::general("nothing was changed: the changes differ from the saved plan").help(lines.join("\n")))
    }
}

fn read_document(path: &Path) -> Result<Value, Diagnostic> {
    let document = serde_json::from_str::<Value>(&Source::read(path)?.text).ok();
    let refusal = || Diagnostic::general(format!("{} is not a saved plan", path.display())).help(PLAN_AGAIN);
    document.filter(|document| document["format"] == FORMAT).ok_or_else(refusal)
}
