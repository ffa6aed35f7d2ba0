//! What a saved plan keeps of each step, and how two such lists differ.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::address::Address;
use crate::engine::plan::{Action, Plan, Step};
use crate::secret::MASK;
use crate::spec::mask_typed_secrets;
use crate::yaml;

#[derive(Serialize, Deserialize)]
pub struct SavedStep {
    address: Address,
    action: String,
    scope: Option<String>,
    key: Option<String>,
    id: Option<String>,
    restart: bool,
    fields: BTreeMap<String, SavedField>,
    /// A digest of what the spec asks for and the fields do not show.
    inputs: Option<String>,
    /// What spoke against a delete, and was accepted.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    hazards: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
struct SavedField {
    live: Option<String>,
    desired: Option<String>,
}

pub fn saved_steps(plan: &Plan) -> Vec<SavedStep> {
    let steps = plan.listed().into_iter().filter(|step| step.action.is_work() || step.action == Action::Blocked);
    let saved = |step @ Step { resource, .. }: &Step| {
        let (desired, record) = (resource.desired.as_ref(), resource.record.as_ref());
        let fields = step.changes.iter().map(|change| {
            (change.path.clone(), SavedField { live: change.live.clone(), desired: change.desired.clone() })
        });
        SavedStep {
            address: resource.address.clone(),
            action: step.action.word().to_owned(),
            scope: resource.scope.clone(),
            key: desired.map(|desired| &desired.key).or(record.map(|record| &record.key)).cloned(),
            id: resource.live().and_then(|live| live.id.clone()),
            restart: step.restart,
            fields: fields.collect(),
            inputs: inputs(step),
            hazards: step.removal.as_ref().map(|removal| removal.hazards.clone()).unwrap_or_default(),
        }
    };
    steps.map(saved).collect()
}

/// Covers which secrets and pending outputs are used, and what counts only at creation.
fn inputs(step: &Step) -> Option<String> {
    let (document, desired) = (step.resource.document?, step.resource.desired.as_ref()?);
    let mut inputs = BTreeSet::new();
    let is_hidden =
        |path: &&String| desired.fields.get(*path).is_some_and(|it| it.plain().is_none() || !desired.knows_path(path));
    for path in step.changes.iter().map(|change| &change.path).filter(is_hidden) {
        document.spec.locate(path).0.any(&mut |node| {
            if let yaml::Value::Template(_) = node.value {
                inputs.insert(format!("{path}={}", node.to_json()));
            }
            false
        });
    }
    if matches!(step.action, Action::Create | Action::Replace | Action::Adopt) {
        inputs.extend((document.protect == Some(true)).then(|| "protect".to_owned()));
        let has_field = |key: &str| desired.fields.keys().any(|path| path.split('.').next() == Some(key));
        let entries = document.spec.entries().iter().filter(|_| !document.kind.info().is_entry_set());
        for entry in entries.filter(|entry| !has_field(&entry.key)) {
            let mut value = mask_typed_secrets(json!({ &entry.key: entry.node.to_json() }));
            value.sort_all_objects();
            inputs.insert(value.to_string());
        }
    }
    let digest = Sha256::digest(json!(inputs).to_string());
    (!inputs.is_empty()).then(|| digest.iter().map(|byte| format!("{byte:02x}")).collect())
}

/// One line for each. Version 1 kept no hazards, fewer ids and wider scopes.
pub fn differences(saved: &[SavedStep], fresh: &[SavedStep], version_1: bool) -> Vec<String> {
    let mut pairs: BTreeMap<&Address, [Vec<&SavedStep>; 2]> = BTreeMap::new();
    saved.iter().for_each(|step| pairs.entry(&step.address).or_default()[0].push(step));
    for step in fresh {
        let [saved, fresh] = pairs.entry(&step.address).or_default();
        match saved.iter().position(|saved| saved.differences(step, version_1).is_empty()) {
            Some(same) => drop(saved.remove(same)),
            None => fresh.push(step),
        }
    }
    let lines = pairs.into_iter().flat_map(|(address, [saved, fresh])| {
        let lines = if let ([saved], [fresh]) = (&saved[..], &fresh[..]) {
            saved.differences(fresh, version_1)
        } else {
            let gone = saved.iter().map(|step| format!("`{}` was saved, and is not planned now", step.action));
            gone.chain(fresh.iter().map(|step| format!("`{}` is planned now, and was not saved", step.action)))
                .collect()
        };
        lines.into_iter().map(move |line| format!("{address}: {line}"))
    });
    lines.collect()
}

impl SavedStep {
    fn differences(&self, fresh: &Self, version_1: bool) -> Vec<String> {
        let narrowed =
            self.scope.as_ref().zip(fresh.scope.as_ref()).is_some_and(|(was, is)| crate::scope::is_within(is, was));
        let facts = [
            ("the action", self.action.clone(), fresh.action.clone(), false),
            ("the scope", shown(&self.scope), shown(&fresh.scope), version_1 && narrowed),
            ("the remote name", shown(&self.key), shown(&fresh.key), false),
            ("the id", shown(&self.id), shown(&fresh.id), version_1 && self.id.is_none()),
            ("restart", self.restart.to_string(), fresh.restart.to_string(), false),
        ];
        let field = |field: Option<&SavedField>| {
            field.map_or("no change".into(), |field| format!("{} → {}", shown(&field.live), shown(&field.desired)))
        };
        let paths: BTreeSet<_> = self.fields.keys().chain(fresh.fields.keys()).collect();
        let fields = paths.into_iter().map(|path| {
            let (was, is) = (self.fields.get(path), fresh.fields.get(path));
            (&**path, field(was), field(is), was.zip(is).is_some_and(|(was, is)| was.may_equal(is)))
        });
        let differing = facts.into_iter().chain(fields).filter(|(_, was, is, excused)| was != is && !excused);
        let mut lines: Vec<_> = differing.map(|(what, was, is, _)| format!("{what}: saved {was}, now {is}")).collect();
        if lines.is_empty() && self.inputs != fresh.inputs {
            lines.push("its spec differs in `protect`, a secret's name, a reference, or a setting for creation".into());
        }
        let new_hazards = fresh.hazards.difference(&self.hazards).filter(|_| !version_1);
        lines.extend(new_hazards.map(|hazard| format!("{hazard}, which was not so when the plan was saved")));
        lines
    }
}

impl SavedField {
    /// A value is masked only by a run that knows the secret in it, and saying that it differs would give that away.
    fn may_equal(&self, other: &Self) -> bool {
        let may_equal = |one: &Option<String>, other: &Option<String>| {
            one == other || one.as_ref().zip(other.as_ref()).is_some_and(|(one, other)| one == MASK || other == MASK)
        };
        self.desired == other.desired && may_equal(&self.live, &other.live)
    }
}

fn shown(value: &Option<String>) -> String {
    value.clone().unwrap_or_else(|| "nothing".into())
}
