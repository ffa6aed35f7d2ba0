//! What a record takes from its document and from its object.

use super::diff::{applied, never_applied, recorded_secrets, undeclared};
use super::resource_state::{Query, ResourceState};
use super::runtime::Engine;
use crate::resource::{Change, Desired, KindInfo, Level, Live, Phase};
use crate::secret::{is_secret, redact};
use crate::state::{Record, Transition, Vault};

impl Engine<'_> {
    /// Owns the declared fields only. One that differs has not been applied, and so is not drift.
    pub(super) fn adoption_record(
        &self,
        resource: &ResourceState,
        desired: &Desired,
        scope: &str,
        live: &Live,
        changes: &[Change],
    ) -> Record {
        let mut record =
            Record::found(resource.address.clone(), scope, &desired.name, &desired.key, live.id.as_deref());
        inherit_envelope(&mut record, resource);
        // The intent whose place it takes may hold the only copy of a generated secret.
        record.sealed = resource.record.as_ref().map(|intent| intent.sealed.clone()).unwrap_or_default();
        note_live(&mut record, live);
        if self.waits().policy(resource, Phase::Create).level(&live.health) == Level::Ready {
            record.advance(Transition::SeenReady);
        }
        record.applied = applied(desired, None, &self.vault);
        for (path, wanted) in changes.iter().filter_map(|it| Some((&it.path, desired.fields.get(&it.path)?))) {
            record.applied.insert(path.clone(), never_applied(wanted));
        }
        record.applied.retain(|path, _| desired.knows_path(path));
        self.vault.digests.note_fingerprints(&mut record);
        record
    }
}

/// For a new record. Protection carries over from the one whose place it takes.
pub fn inherit_envelope(record: &mut Record, resource: &ResourceState) {
    record.protect = resource.record.iter().chain(&resource.former).any(|earlier| earlier.protect);
    let generations = resource.record.iter().map(|earlier| earlier.generation);
    record.generation = generations.chain(resource.document.map(|document| document.generation)).max().unwrap_or(0);
    note_envelope(record, resource);
}

/// Brings a record's address, labels and order up to date with its document.
pub fn note_envelope(record: &mut Record, resource: &ResourceState) {
    record.address.clone_from(&resource.address);
    if let Some(scope) = resource.scope.as_ref().filter(|scope| crate::scope::is_within(scope, &record.scope)) {
        record.scope.clone_from(scope);
    }
    if let Some(document) = resource.document {
        record.protect = document.protect.unwrap_or(record.protect);
        record.exclusive = document.exclusive;
        record.labels.clone_from(&document.labels);
        (*document.file).clone_into(&mut record.file);
        record.depends_on.clone_from(&document.depends_on);
    }
}

/// Notes what a read of the object proves.
pub fn note_live(record: &mut Record, live: &Live) {
    record.learn_id(live.id.as_deref());
    record.outputs.clone_from(&live.outputs);
    record.unreturned.retain(|path| !live.fields.contains_key(path));
    record.filled_in.retain(|path, _| live.fields.contains_key(path));
    record.advance(Transition::Seen);
}

/// After a write of the declared fields alone, whatever else the object has is the server's.
pub fn note_filled_in(record: &mut Record, info: &KindInfo, query: &Query, live: &Live) {
    for path in undeclared(info, query, live).into_iter().filter(|_| live.fills_in) {
        let value = live.value(path).filter(|value| !is_secret(path, value) && redact(value) == *value);
        record.filled_in.insert(path.to_owned(), value.map(String::from));
    }
}

/// Entries that left the spec stay owned until they are revoked, or another record has them.
pub fn note_applied(record: &mut Record, info: &KindInfo, desired: &Desired, vault: &Vault) {
    let mut declared = applied(desired, Some(record), vault);
    for path in info.creation_only {
        if let (Some(value), Some(first @ Some(_))) = (declared.get_mut(*path), record.applied.get(*path)) {
            value.clone_from(first);
        }
    }
    let secrets: Vec<_> = recorded_secrets(record).cloned().collect();
    record.former_secrets = secrets.into_iter().filter(|path| !declared.contains_key(path)).collect();
    record.applied.retain(|_, _| info.is_entry_set());
    record.applied.extend(declared);
    vault.digests.note_fingerprints(record);
    record.unreturned.retain(|path| desired.fields.contains_key(path));
    (record.name, record.key) = (desired.name.clone(), desired.key.clone());
}

pub fn note_ready(record: &mut Record, info: &KindInfo, live: &Live) {
    record.advance(Transition::SeenReady);
    if info.loose_fields {
        record.unreturned = record.applied.keys().filter(|path| !live.fields.contains_key(*path)).cloned().collect();
    }
}
