//! The recovery file: outcomes that the state could not take, kept on this machine for the next run.
//!
//! It holds changes and not a copy of the state, as other machines may write the state before that run.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::file_store::replace_file;
use super::{Edit, Record, RecordKey, State, StateError, Status};
use crate::{environment, text_file};

const FORMAT_VERSION: u64 = 2;

type Records = BTreeMap<RecordKey, Arc<Record>>;

/// The records of one identity, as last saved and then after each write that failed. A write whose reply
/// was lost may have left the state at any of these.
type History = Vec<Vec<Arc<Record>>>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    format_version: u64,
    unsaved: Vec<History>,
}

/// Follows a run's writes, and keeps those that fail.
pub struct Journal {
    paths: Vec<PathBuf>,
    records: Records,
    unsaved: BTreeMap<RecordKey, History>,
    kept_in: Option<PathBuf>,
}

/// A recovery file that an earlier run left.
pub struct Recovered {
    pub path: PathBuf,
    /// The edits that put its outcomes into the state.
    pub edits: Vec<Edit>,
    pub restored: usize,
    /// Resources that another run has dealt with since, and that are left as it recorded them.
    pub superseded: usize,
}

/// The second is for when the first is on the very disk that is full. The salt tells states apart, wherever they move.
fn paths(state: &State) -> Vec<PathBuf> {
    let name: String = state.salt.bytes().take(12).map(|byte| format!("{byte:02x}")).collect();
    let own = if cfg!(windows) {
        environment::path("LOCALAPPDATA")
    } else {
        environment::path("XDG_STATE_HOME").or_else(|| Some(environment::path("HOME")?.join(".local/state")))
    };
    let folders = [Some(PathBuf::from(".reconcile")), own.map(|folder| folder.join("reconcile"))];
    folders.into_iter().flatten().map(|folder| folder.join(format!("recovery-{name}.json"))).collect()
}

fn records_of(records: &Records, identity: &RecordKey) -> Vec<Arc<Record>> {
    let from_there = records.range(identity..);
    from_there.take_while(|(key, _)| key.identity() == *identity).map(|(_, record)| Arc::clone(record)).collect()
}

/// A create is sent only once its intent is saved, so an intent that was not saved has no outcome.
fn is_only_an_intent(history: &History) -> bool {
    history[0].is_empty() && history.iter().flatten().all(|record| record.status() == Status::Creating)
}

impl Journal {
    pub fn new(state: &State) -> Self {
        Self { paths: paths(state), records: state.records.clone(), unsaved: BTreeMap::new(), kept_in: None }
    }

    /// The state now holds these edits, and all before them.
    pub fn saved(&mut self, edits: &[Edit]) {
        edits.iter().for_each(|edit| edit.apply_to(&mut self.records));
        self.unsaved.clear();
        if let Some(path) = self.kept_in.take() {
            // If it stays, the next run finds nothing new in it.
            fs::remove_file(path).ok();
        }
    }

    /// Returns the file that holds what is not saved, if there is anything to hold.
    pub fn failed(&mut self, edits: &[Edit]) -> io::Result<Option<&Path>> {
        let identities: Vec<_> = edits.iter().flat_map(Edit::keys).map(|key| key.identity()).collect();
        self.note(&identities);
        edits.iter().for_each(|edit| edit.apply_to(&mut self.records));
        self.note(&identities);

        let unsaved: Vec<_> = self.unsaved.values().filter(|history| !is_only_an_intent(history)).cloned().collect();
        if unsaved.is_empty() {
            return Ok(None);
        }
        let bytes = serde_json::to_vec_pretty(&Document { format_version: FORMAT_VERSION, unsaved })?;
        let mut outcome = Ok(());
        for path in &self.paths {
            outcome = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| replace_file(path, &bytes));
            if outcome.is_ok() {
                if let Some(older) = self.kept_in.replace(path.clone()).filter(|older| older != path) {
                    fs::remove_file(older).ok();
                }
                break;
            }
        }
        outcome.map(|()| self.kept_in.as_deref())
    }

    fn note(&mut self, identities: &[RecordKey]) {
        for identity in identities {
            let records = records_of(&self.records, identity);
            let history = self.unsaved.entry(identity.clone()).or_default();
            if history.last() != Some(&records) {
                history.push(records);
            }
        }
    }
}

impl Recovered {
    /// Works every recovery file of this state into it, in memory.
    pub fn merge_into(state: &mut State) -> Result<Vec<Self>, StateError> {
        let mut found = Vec::new();
        for path in paths(state) {
            let unusable = |reason: String| StateError::Unrecoverable { file: path.display().to_string(), reason };
            let bytes = match fs::read(&path) {
                Ok(bytes) => bytes,
                Err(error) if error.kind() == ErrorKind::NotFound || !path.exists() => continue,
                Err(error) => return Err(unusable(error.to_string())),
            };
            let text = text_file::decode(&bytes).map_err(|error| unusable(format!("it is {error}")))?;
            let document: Document = serde_json::from_str(&text).map_err(|error| unusable(error.to_string()))?;
            if document.format_version > FORMAT_VERSION {
                return Err(unusable("a newer reconcile wrote it".into()));
            }
            let mut recovered = Self { path, edits: Vec::new(), restored: 0, superseded: 0 };
            document.unsaved.iter().for_each(|history| recovered.merge(history, &mut state.records));
            found.push(recovered);
        }
        Ok(found)
    }

    fn merge(&mut self, history: &History, records: &mut Records) {
        let (Some(any), Some(latest)) = (history.iter().flatten().next(), history.last()) else { return };
        let current = records_of(records, &any.record_key().identity());
        if current == *latest {
            return;
        }
        if !history.contains(&current) {
            self.superseded += 1;
            return;
        }
        self.restored += 1;
        // These replay edits that the gate permitted in the run which made them.
        let removals = current.iter().map(|record| Edit { removed: Some(record.record_key()), added: None });
        for edit in removals.chain(latest.iter().cloned().map(Edit::put)) {
            edit.apply_to(records);
            self.edits.push(edit);
        }
    }

    /// Call this once the edits are saved. A file with outcomes that were not used is kept, and its new name returned.
    pub fn retire(&self) -> io::Result<Option<PathBuf>> {
        if self.superseded == 0 {
            return fs::remove_file(&self.path).map(|()| None);
        }
        let aside = self.path.with_added_extension(format!("superseded-{}", jiff::Timestamp::now().as_second()));
        fs::rename(&self.path, &aside).map(|()| Some(aside))
    }
}
