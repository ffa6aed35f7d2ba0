//! The three changes that the state takes. A record leaves it only with the gate's permit.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::record::{Record, RecordKey};
use super::store::StateError;
use crate::gate::ForgetPermit;

#[derive(Clone)]
pub struct Edit {
    pub(super) removed: Option<RecordKey>,
    pub(super) added: Option<Arc<Record>>,
}

impl Edit {
    pub fn put(record: Arc<Record>) -> Self {
        Self { removed: None, added: Some(record) }
    }

    /// The changed record and the edit that saves it, unless nothing changes.
    pub fn revise(record: &Record, change: impl FnOnce(&mut Record)) -> Option<(Arc<Record>, Self)> {
        let mut revised = record.clone();
        change(&mut revised);
        let revised = (revised != *record).then(|| Arc::new(revised))?;
        Some((Arc::clone(&revised), Self { removed: Some(record.record_key()), added: Some(revised) }))
    }

    pub fn remove(record: &Record, permit: &ForgetPermit) -> Result<Self, StateError> {
        if !permit.covers(&record.address.kind, &record.key) {
            return Err(StateError::NotPermitted { address: record.address.to_string() });
        }
        Ok(Self { removed: Some(record.record_key()), added: None })
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = RecordKey> {
        self.removed.iter().cloned().chain(self.added.iter().map(|record| record.record_key()))
    }

    pub(super) fn apply_to(&self, records: &mut BTreeMap<RecordKey, Arc<Record>>) {
        if let Some(key) = &self.removed {
            records.remove(key);
        }
        records.extend(self.added.iter().map(|record| (record.record_key(), Arc::clone(record))));
    }
}
