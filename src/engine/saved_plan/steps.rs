//! What a saved plan keeps of each step, and how two such lists differ.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::address::Address;
use crate::digest;
use crate::engine::plan::{Action, Plan, Step};
use crate::resource::{Change, LiveValue};
use crate::secret::{MASK, Text, is_secret, is_secret_name, redact_forms};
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
    /// The same with typed secrets in it, as version 1 had it.
    #[serde(skip)]
    inputs_in_clear: Option<String>,
    /// The fields that version 1 kept only among the inputs.
    #[serde(skip)]
    creation_only: &'static [&'static str],
    /// What spoke against a delete, and was accepted.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    hazards: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
struct SavedField {
    live: Option<String>,
    desired: Option<String>,
    /// A digest of the rest of a value that is masked for the password typed into it, such as a URL's host.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    outline: Option<String>,
    /// What the masks of a fresh step stand for, to compare with a plan that shows those values.
    #[serde(skip)]
    unmasked_live: Option<Text>,
    #[serde(skip)]
    unmasked_desired: Option<Text>,
}

pub fn saved_steps(plan: &Plan) -> Vec<SavedStep> {
    let steps = plan.listed().into_iter().filter(|step| step.action.is_work() || step.action == Action::Blocked);
    let saved = |step @ Step { resource, .. }: &Step| {
        let (desired, record) = (resource.desired.as_ref(), resource.record.as_ref());
        let fields = step.changes.iter().map(|change| (change.path.clone(), SavedField::new(step, change)));
        let (inputs, inputs_in_clear) = inputs(step).unwrap_or_default();
        SavedStep {
            address: resource.address.clone(),
            action: reviewed_action(step).word().to_owned(),
            scope: resource.scope.clone(),
            key: desired.map(|desired| &desired.key).or(record.map(|record| &record.key)).cloned(),
            id: resource.live().and_then(|live| live.id.clone()),
            restart: step.restart,
            fields: fields.collect(),
            inputs,
            inputs_in_clear,
            creation_only: resource.info().creation_only,
            hazards: step.removal.as_ref().map(|removal| removal.hazards.clone()).unwrap_or_default(),
        }
    };
    steps.map(saved).collect()
}

/// Whether a checkout is stale is judged where the plan is applied.
fn reviewed_action(step: &Step) -> Action {
    step.unless_stale.unwrap_or(step.action)
}

/// Covers which secrets and pending outputs are used, and what counts only at creation.
/// The digest is not salted, so typed secrets stay out of it. They are in the second, if there are any.
fn inputs(step: &Step) -> Option<(Option<String>, Option<String>)> {
    let (document, desired) = (step.resource.document?, step.resource.desired.as_ref()?);
    let mut inputs = BTreeMap::new();
    let is_hidden =
        |path: &&String| desired.fields.get(*path).is_some_and(|it| it.plain().is_none() || !desired.knows_path(path));
    for path in step.changes.iter().map(|change| &change.path).filter(is_hidden) {
        document.spec.locate(path).0.any(&mut |node| {
            if let yaml::Value::Template(_) = node.value {
                let (template, clear) = (node.to_json(), format!("{path}={}", node.to_json()));
                let outline = json!(template.as_str().map(redact_forms));
                inputs.insert(clear, format!("{path}={outline}"));
            }
            false
        });
    }
    if matches!(reviewed_action(step), Action::Create | Action::Replace | Action::Adopt) {
        inputs.extend((document.protect == Some(true)).then(|| ("protect".to_owned(), "protect".to_owned())));
        let has_field = |key: &str| desired.fields.keys().any(|path| path.split('.').next() == Some(key));
        let entries = document.spec.entries().iter().filter(|_| !document.kind.info().is_entry_set());
        for entry in
            entries.filter(|entry| !has_field(&entry.key) || document.kind.info().creation_only.contains(&&*entry.key))
        {
            let mut value = json!({ &entry.key: entry.node.to_json() });
            value.sort_all_objects();
            inputs.insert(value.to_string(), mask_typed_secrets(value).to_string());
        }
    }
    let is_steering = |key: &str| {
        let mut steered = document.kind.info().steering.iter().filter(|(_, steers)| *steers == key);
        reviewed_action(step) == Action::Update
            && steered.any(|(path, _)| step.changes.iter().any(|it| it.path == *path))
    };
    for entry in document.spec.entries().iter().filter(|entry| is_steering(&entry.key)) {
        let value = json!({ &entry.key: entry.node.to_json() }).to_string();
        inputs.insert(value.clone(), value);
    }
    let of = |texts: BTreeSet<&String>| digest::whole(json!(texts).to_string());
    let has_secrets = inputs.iter().any(|(clear, masked)| clear != masked);
    Some((
        (!inputs.is_empty()).then(|| of(inputs.values().collect())),
        has_secrets.then(|| of(inputs.keys().collect())),
    ))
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
        let differing = facts.into_iter().filter(|(_, was, is, excused)| was != is && !excused);
        let mut lines: Vec<_> = differing.map(|(what, was, is, _)| format!("{what}: saved {was}, now {is}")).collect();
        for path in self.fields.keys().chain(fresh.fields.keys()).collect::<BTreeSet<_>>() {
            let (was, is) = (self.fields.get(path), fresh.fields.get(path));
            let is_an_input = version_1 && fresh.creation_only.contains(&path.as_str());
            if !is_an_input && !was.zip(is).is_some_and(|(was, is)| was.may_equal(is, path, version_1)) {
                lines.push(match (SavedField::describe(was, is, path), SavedField::describe(is, was, path)) {
                    (was, is) if was == is => format!("{path}: it holds a secret, and is not as it was saved"),
                    (was, is) => format!("{path}: saved {was}, now {is}"),
                });
            }
        }
        let as_in_version_1 = version_1 && self.inputs.is_some() && self.inputs == fresh.inputs_in_clear;
        if lines.is_empty() && self.inputs != fresh.inputs && !as_in_version_1 {
            lines.push(
                "its spec differs in `protect`, a secret's name, a reference, or a setting for this write".into(),
            );
        }
        let new_hazards = fresh.hazards.difference(&self.hazards).filter(|_| !version_1);
        lines.extend(new_hazards.map(|hazard| format!("{hazard}, which was not so when the plan was saved")));
        lines
    }
}

impl SavedField {
    fn new(Step { resource, .. }: &Step, Change { path, live, desired, .. }: &Change) -> Self {
        let seen = resource.live().and_then(|live| live.fields.get(path)).filter(|_| live.as_deref() == Some(MASK));
        let unmasked_live = seen.and_then(|seen| match seen {
            LiveValue::Set(value) | LiveValue::Inherited(value) => Some(value.as_str().into()),
            LiveValue::Secret(value) => Some(value.clone()),
            LiveValue::Hidden => None,
        });
        let wanted = resource.desired.as_ref().and_then(|desired| desired.fields.get(path));
        let typed = wanted.filter(|wanted| !wanted.is_secret() && desired.as_deref() != Some(wanted.shown()));
        let outline = typed.map(|typed| redact_forms(typed.shown())).filter(|outline| outline.contains(MASK));
        Self {
            live: live.clone(),
            desired: desired.clone(),
            outline: outline.filter(|_| !is_secret_name(path)).map(digest::whole),
            unmasked_live,
            unmasked_desired: typed.cloned(),
        }
    }

    /// Runs mask different values, by the secrets that they know and by their release. That alone is no difference.
    fn may_equal(&self, fresh: &Self, path: &str, version_1: bool) -> bool {
        let stands_for = |unmasked: &Option<Text>, saved: &Option<String>| {
            unmasked.as_ref().is_some_and(|text| saved.as_deref() == Some(text.reveal().unwrap_or(text.shown())))
        };
        let was_masked = |saved: &Option<String>, fresh: &Option<String>| is_masked(saved) && fresh.is_some();
        let live = self.live == fresh.live
            || stands_for(&fresh.unmasked_live, &self.live)
            || was_masked(&self.live, &fresh.live)
            || (is_masked(&fresh.live) && fresh.unmasked_live.is_none() && self.live.is_some());
        let desired = (self.desired == fresh.desired && (version_1 || self.outline == fresh.outline))
            || stands_for(&fresh.unmasked_desired, &self.desired)
            || (version_1 && is_secret_name(path) && was_masked(&self.desired, &fresh.desired));
        live && desired
    }

    /// A live value that either run masks is masked for both, or the pair would give the secret in it away.
    fn describe(field: Option<&Self>, other: Option<&Self>, path: &str) -> String {
        let Some(field) = field else { return "no change".into() };
        let live = match &field.live {
            Some(live) if other.is_some_and(|it| is_masked(&it.live)) || is_secret(path, live) => MASK.into(),
            live => shown(live),
        };
        let is_typed_secret = field.desired.as_ref().is_some_and(|desired| is_secret(path, desired));
        format!("{live} → {}", if is_typed_secret { MASK.into() } else { shown(&field.desired) })
    }
}

fn is_masked(value: &Option<String>) -> bool {
    value.as_ref().is_some_and(|value| value.contains(MASK))
}

fn shown(value: &Option<String>) -> String {
    value.clone().unwrap_or_else(|| "nothing".into())
}
