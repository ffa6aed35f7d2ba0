//! The file of `plan --out` and `apply --plan`.
//!
//! It is compared with a fresh plan and never run, so it needs no secret and cannot go stale unnoticed.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::flags::Shared;
use crate::engine::{Action, Guards, Plan, Selection, Step};
use crate::report::style::inert;
use crate::resource::{Address, Identity, Pattern};
use crate::secret::is_unknown;
use crate::spec::mask_typed_secrets;
use crate::yaml::{self, Diagnostic, Source};

const FORMAT: &str = "reconcile-plan";
const FORMAT_VERSION: u64 = 1;
const MOST_DIFFERENCES: usize = 40;
const PLAN_AGAIN: &str = "make a new one with `reconcile plan --out FILE`";

#[derive(Serialize, Deserialize)]
pub struct SavedPlan {
    format: String,
    format_version: u64,
    environment: Option<String>,
    sandbox: bool,
    options: Options,
    changes: Vec<SavedStep>,
}

/// The flags that shaped the plan.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Options {
    target: Vec<String>,
    exclude: Vec<String>,
    prune: bool,
    adopt: bool,
    allow_data_loss: Vec<String>,
    replace: Vec<String>,
    allow_restart: bool,
    restart_failed: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct SavedStep {
    address: Address,
    action: String,
    scope: Option<String>,
    key: Option<String>,
    id: Option<String>,
    restart: bool,
    fields: BTreeMap<String, SavedField>,
    /// A digest of what the spec asks for and the fields do not show.
    inputs: Option<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct SavedField {
    live: Option<String>,
    desired: Option<String>,
}

impl SavedPlan {
    pub fn new(plan: &Plan, flags: &Shared, guards: &Guards) -> Self {
        let texts = |patterns: &[Pattern]| patterns.iter().map(ToString::to_string).collect();
        Self {
            format: FORMAT.into(),
            format_version: FORMAT_VERSION,
            environment: flags.env.clone(),
            sandbox: flags.sandbox,
            options: Options {
                target: texts(&flags.target),
                exclude: texts(&flags.exclude),
                prune: guards.prune,
                adopt: guards.adopt,
                allow_data_loss: texts(&guards.allow_data_loss),
                replace: texts(&guards.replace),
                allow_restart: guards.allow_restart,
                restart_failed: guards.restart_failed,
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
    pub fn read(path: &Path, flags: &Shared) -> Result<Self, Diagnostic> {
        let shown = path.display();
        let document = read_document(path)?;
        if let Some(version) = document["format_version"].as_u64().filter(|version| *version > FORMAT_VERSION) {
            let problem = Diagnostic::general(format!("{shown} is in format {version}, from a newer reconcile"));
            return Err(problem.help(format!("upgrade, or {PLAN_AGAIN}")));
        }
        let saved = Self::deserialize(document)
            .map_err(|error| Diagnostic::general(format!("{shown} is damaged: {error}")).help(PLAN_AGAIN))?;
        let made = match &saved.environment {
            Some(name) if flags.env.as_ref() != Some(name) => format!("with --env {name}"),
            None if flags.env.is_some() => "without --env".into(),
            _ if saved.sandbox == flags.sandbox => return Ok(saved),
            _ if saved.sandbox => "with --sandbox".into(),
            _ => "without --sandbox".into(),
        };
        Err(Diagnostic::general(format!("{shown} was made {made}")).help(format!("apply it {made}, or {PLAN_AGAIN}")))
    }

    /// Adds the flags that the plan was made with.
    pub fn restore(&self, selection: &mut Selection, guards: &mut Guards) -> Result<(), Diagnostic> {
        let options = &self.options;
        for (patterns, texts) in [
            (&mut selection.targets, &options.target),
            (&mut selection.excludes, &options.exclude),
            (&mut guards.allow_data_loss, &options.allow_data_loss),
            (&mut guards.replace, &options.replace),
        ] {
            for text in texts {
                let damaged =
                    |reason| Diagnostic::general(format!("the saved plan is damaged: {reason}")).help(PLAN_AGAIN);
                patterns.push(text.parse::<Pattern>().map_err(damaged)?);
            }
        }
        guards.prune |= options.prune;
        guards.adopt |= options.adopt;
        guards.allow_restart |= options.allow_restart;
        guards.restart_failed |= options.restart_failed;
        Ok(())
    }

    /// How a fresh plan differs, if it does.
    pub fn mismatch(&self, plan: &Plan) -> Option<Diagnostic> {
        let fresh = saved_steps(plan);
        let (saved, fresh) = (BTreeSet::from_iter(&self.changes), BTreeSet::from_iter(&fresh));
        let mut pairs: BTreeMap<&Address, [Vec<&SavedStep>; 2]> = BTreeMap::new();
        for step in saved.symmetric_difference(&fresh) {
            pairs.entry(&step.address).or_default()[usize::from(fresh.contains(step))].push(step);
        }
        if pairs.is_empty() {
            return None;
        }
        let lines = pairs.iter().flat_map(|(address, [saved, fresh])| {
            differences(saved, fresh).into_iter().map(move |line| inert(&format!("{address}: {line}")).into_owned())
        });
        let mut lines: Vec<_> = lines.collect();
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

fn saved_steps(plan: &Plan) -> Vec<SavedStep> {
    let steps = plan.listed().into_iter().filter(|step| step.action.is_work() || step.action == Action::Blocked);
    let saved = |step: &Step| {
        let (desired, record) = (step.subject.desired.as_ref(), step.subject.record.as_ref());
        let fields = step.changes.iter().map(|change| {
            (change.path.clone(), SavedField { live: change.live.clone(), desired: change.desired.clone() })
        });
        SavedStep {
            address: step.subject.address.clone(),
            action: step.action.word().to_owned(),
            scope: step.subject.scope.clone(),
            key: desired.map(|desired| &desired.key).or(record.map(|record| &record.key)).cloned(),
            id: step.subject.live().and_then(|live| live.id.clone()),
            restart: step.restart,
            fields: fields.collect(),
            inputs: inputs(step),
        }
    };
    steps.map(saved).collect()
}

/// Covers which secrets and pending outputs are used, and what counts only at creation.
fn inputs(step: &Step) -> Option<String> {
    let (resource, desired) = (step.subject.resource?, step.subject.desired.as_ref()?);
    let mut inputs = BTreeSet::new();
    let mut note_templates = |path: &str, node: &yaml::Node| {
        node.any(&mut |node| {
            if let yaml::Value::Template(_) = node.value {
                inputs.insert(format!("{path}={}", node.to_json()));
            }
            false
        })
    };
    for change in &step.changes {
        match (desired.fields.get(&change.path), resource.spec.locate(&change.path)) {
            (Some(value), _) if value.plain().is_some() && !value.is_unknown() && !is_unknown(&change.path) => false,
            (Some(_), (node, _)) => note_templates(&change.path, node),
            (None, _) => false,
        };
    }
    if matches!(step.action, Action::Create | Action::Replace | Action::Adopt) {
        inputs.extend((resource.protect == Some(true)).then(|| "protect".to_owned()));
        let has_field = |key: &str| desired.fields.keys().any(|path| path.split('.').next() == Some(key));
        let entries = resource.spec.entries().iter().filter(|_| resource.kind.info().identity != Identity::Entries);
        for entry in entries.filter(|entry| !has_field(&entry.key)) {
            let mut value = mask_typed_secrets(json!({ &entry.key: entry.node.to_json() }));
            value.sort_all_objects();
            inputs.insert(value.to_string());
        }
    }
    let digest = Sha256::digest(json!(inputs).to_string());
    (!inputs.is_empty()).then(|| digest.iter().map(|byte| format!("{byte:02x}")).collect())
}

fn differences(saved: &[&SavedStep], fresh: &[&SavedStep]) -> Vec<String> {
    let ([saved], [fresh]) = (saved, fresh) else {
        let gone = saved.iter().map(|step| format!("`{}` was saved, and is not planned now", step.action));
        return gone
            .chain(fresh.iter().map(|step| format!("`{}` is planned now, and was not saved", step.action)))
            .collect();
    };
    let value = |value: &Option<String>| value.clone().unwrap_or_else(|| "nothing".into());
    let field = |field: Option<&SavedField>| {
        field.map_or("no change".into(), |field| format!("{} → {}", value(&field.live), value(&field.desired)))
    };
    let facts = [
        ("the action", saved.action.clone(), fresh.action.clone()),
        ("the scope", value(&saved.scope), value(&fresh.scope)),
        ("the remote name", value(&saved.key), value(&fresh.key)),
        ("the id", value(&saved.id), value(&fresh.id)),
        ("restart", saved.restart.to_string(), fresh.restart.to_string()),
    ];
    let paths: BTreeSet<_> = saved.fields.keys().chain(fresh.fields.keys()).collect();
    let fields = paths.into_iter().map(|path| (&**path, field(saved.fields.get(path)), field(fresh.fields.get(path))));
    let differing = facts.into_iter().chain(fields).filter(|(_, saved, fresh)| saved != fresh);
    let mut lines: Vec<_> =
        differing.map(|(what, saved, fresh)| format!("{what}: saved {saved}, now {fresh}")).collect();
    if lines.is_empty() {
        lines.push("its spec differs in `protect`, a secret's name, a reference, or a setting for creation".into());
    }
    lines
}
