//! One command's entry in the history.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::address::Address;
use crate::digest;
use crate::resource::DIGEST_PREFIX;
use crate::secret::{KNOWN_AFTER_APPLY, MASK, is_secret, random_bytes};
use crate::selector::Labels;
use crate::state::{Record, State, Status};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub at: Timestamp,
    pub command: String,
    pub actor: String,
    pub commit: Option<String>,
    pub url: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    /// It keeps this when it moves to another folder, where its number may differ.
    pub id: String,
    pub stamp: Stamp,
    pub result: Ending,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    pub changes: Vec<Change>,
    /// Of a reset of offsets, the positions that take it back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub previous_offsets: Option<serde_json::Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Running,
    Done,
    Incomplete,
    Failed,
    Interrupted,
    /// It never wrote how it ended.
    Killed,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Done,
    Failed,
    Skipped,
    /// It was begun, and may have taken effect.
    Interrupted,
    Unknown,
}

#[derive(Serialize, Deserialize)]
pub struct Change {
    pub address: Address,
    /// The address that its record had, if that was another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub previously: Option<Address>,
    pub action: String,
    pub result: Outcome,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// These two are `None` for as long as they hang on an output.
    pub scope: Option<String>,
    pub key: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub former_key: Option<String>,
    #[serde(default, skip_serializing_if = "Labels::is_empty")]
    pub labels: Labels,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub file: String,
    /// Whether the specs gained the object by it, or lost it. Making again what vanished is neither.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exists: Option<bool>,
    /// It did not succeed, and may have changed the object all the same.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_effect: bool,
    /// While some of its entries hang on an output: all the others, declared or recorded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub named_entries: Option<BTreeSet<String>>,
    /// The fingerprint of its record before the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    pub fields: Vec<Field>,
}

/// Its values are as a plan shows them, so none is a secret.
#[derive(Serialize, Deserialize)]
pub struct Field {
    pub path: String,
    pub live: Option<String>,
    pub desired: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub drift: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub entry: bool,
    /// The values that would set it back, where `None` is to leave it out. Correcting drift has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaces: Vec<Option<String>>,
}

/// A recorded value, fit to be shown.
pub fn shown<'a>(path: &str, value: &'a str) -> &'a str {
    if value.starts_with(DIGEST_PREFIX) || is_secret(path, value) { MASK } else { value }
}

impl Stamp {
    pub fn short_commit(&self) -> Option<String> {
        Some(self.commit.as_ref()?.chars().take(12).collect())
    }
}

impl Run {
    pub fn new(stamp: Stamp, result: Ending, changes: Vec<Change>) -> Self {
        Self {
            id: format!("{:016x}", u64::from_le_bytes(random_bytes())),
            stamp,
            result,
            note: None,
            changes,
            previous_offsets: None,
        }
    }

    /// Whether the state has more to tell of it.
    pub fn has_gaps(&self) -> bool {
        let is_whole = |it: &Change| {
            let is_named = it.scope.is_some() && it.key.is_some() && it.named_entries.is_none();
            is_named && it.result == Outcome::Done && !it.fields.iter().any(Field::hangs_on_an_output)
        };
        !self.changes.iter().all(is_whole)
    }

    /// Fills in what the state, as this run left it, tells of each change.
    pub fn complete_from(&mut self, state: &State) {
        let mut by_address: HashMap<&Address, Vec<&Record>> = HashMap::new();
        state.records.values().for_each(|record| by_address.entry(&record.address).or_default().push(record));
        for change in &mut self.changes {
            let addresses = [&change.address].into_iter().chain(&change.previously);
            let named = addresses.filter_map(|address| by_address.get(address)).flatten().copied();
            let records: Vec<_> = named.filter(|record| change.may_concern(record)).collect();
            change.complete_from(&records);
        }
    }
}

impl Field {
    fn hangs_on_an_output(&self) -> bool {
        self.desired.as_deref() == Some(KNOWN_AFTER_APPLY)
    }
}

impl Change {
    /// The action that moves offsets.
    pub const RESET: &str = "reset";

    /// Tells whether a run has touched a record, in what an update or a delete changes.
    pub fn fingerprint(record: &Record) -> String {
        let Record { address, applied, generation, retired, .. } = record;
        let applied: BTreeMap<_, _> = applied.iter().collect();
        let facts = serde_json::json!([address, record.id(), record.status(), applied, generation, retired]);
        digest::short(facts.to_string())
    }

    pub fn has_taken_effect(&self) -> bool {
        self.result == Outcome::Done || self.in_effect
    }

    fn may_concern(&self, record: &Record) -> bool {
        self.scope.as_ref().is_none_or(|scope| crate::scope::is_within(scope, &record.scope))
            && (self.key.as_ref().is_none_or(|key| *key == record.key) || self.former_key.as_ref() == Some(&record.key))
    }

    fn complete_from(&mut self, records: &[&Record]) {
        // No record holds offsets, so none tells how far they got.
        if self.action == Self::RESET && self.result == Outcome::Unknown {
            self.result = Outcome::Interrupted;
        }
        let untouched = records.iter().any(|record| self.before == Some(Self::fingerprint(record)));
        let record = records.iter().copied().min_by_key(|record| record.retired);
        if let Some(record) = record {
            self.scope.get_or_insert_with(|| record.scope.clone());
            self.key.get_or_insert_with(|| record.key.clone());
        }
        record.filter(|_| !untouched).into_iter().for_each(|record| self.fill_in_outputs(record));
        if self.result == Outcome::Unknown {
            self.result = self.outcome_by(record, untouched);
        }
        let was_accepted = |record: &Record| {
            let is_settled = |field: &Field| record.applied.get(&field.path).is_none_or(Option::is_some);
            self.action != "delete" && record.status() != Status::Creating && self.fields.iter().all(is_settled)
        };
        self.in_effect = match self.result {
            Outcome::Interrupted => true,
            Outcome::Failed => !untouched && record.is_some_and(was_accepted),
            _ => false,
        };
    }

    fn fill_in_outputs(&mut self, record: &Record) {
        let applied = |path: &str| Some(shown(path, record.applied.get(path)?.as_deref()?).to_owned());
        if let Some(named) = self.named_entries.take() {
            self.fields.retain(|field| !field.entry || named.contains(&field.path));
            self.fields.extend(record.applied.keys().filter(|path| !named.contains(*path)).map(|path| Field {
                path: path.clone(),
                live: None,
                desired: applied(path).or(Some(String::new())),
                drift: false,
                entry: true,
                replaces: vec![None],
            }));
        }
        for field in self.fields.iter_mut().filter(|field| field.hangs_on_an_output()) {
            field.desired = applied(&field.path).or(field.desired.take());
        }
    }

    fn outcome_by(&self, record: Option<&Record>, untouched: bool) -> Outcome {
        let Some(record) = record else {
            return match self.action.as_str() {
                _ if self.before.is_none() => Outcome::Skipped,
                "create" | "replace" => Outcome::Interrupted,
                _ => Outcome::Done,
            };
        };
        let is_owned = |field: &Field| record.applied.contains_key(&field.path);
        let has_yet_to_revoke = self.fields.iter().any(|it| it.entry && it.desired.is_none() && is_owned(it));
        // Correcting drift, or a restart, leaves the record as it was.
        let leaves_a_trace = self.action != "update" || self.fields.iter().any(|it| !it.drift && is_owned(it));
        match record.status() {
            _ if untouched && leaves_a_trace => Outcome::Skipped,
            _ if untouched => Outcome::Unknown,
            Status::Ready if !has_yet_to_revoke => Outcome::Done,
            _ => Outcome::Interrupted,
        }
    }
}
