//! Takes objects that already exist into the state. Nothing remote changes.

use std::collections::HashSet;
use std::sync::Arc;

use super::compare::{applied, compare};
use super::{Engine, ResourceState, Selection};
use crate::resource::{Cause, Change, Desired, Level, Live, LiveValue, Observation, Phase, ProviderError};
use crate::secret::Text;
use crate::state::{Edit, Record, Status};
use crate::yaml::Diagnostic;

pub struct Adoption<'a> {
    pub subject: ResourceState<'a>,
    pub finding: Finding,
    /// Where it differs from its spec.
    pub changes: Vec<Change>,
    /// What the state should hold, if that is something new.
    pub(super) record: Option<Record>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    Adopted,
    Managed,
    Absent,
    Unknown(String),
}

impl Adoption<'_> {
    pub fn edits(&self) -> Vec<Edit> {
        let Some(record) = &self.record else { return Vec::new() };
        let earlier = self.subject.record.iter().map(|earlier| Edit::Remove(earlier.record_key()));
        earlier.chain([Edit::Put(Arc::new(record.clone()))]).collect()
    }
}

impl<'a> Engine<'a> {
    /// What becomes of each declared resource.
    pub async fn adopt(&self, selection: &Selection) -> Result<Vec<Adoption<'a>>, Vec<Diagnostic>> {
        let subjects = self.refresh(selection, super::refresh::Orphans::ReadNotable).await?;
        let mut unknown = HashSet::new();
        let mut adoptions = Vec::new();
        for mut subject in subjects {
            let Some(resource) = subject.resource else { continue };
            // What could not be looked for is not thereby absent.
            if let Some(parent) = resource.references.iter().find(|parent| unknown.contains(*parent))
                && subject.live().is_none()
            {
                let reason = format!("it depends on {parent}, which is unknown");
                subject.observation = Some(Observation::Unknown(ProviderError::new(Cause::Unreachable, reason)));
            }
            if subject.unreadable().is_some() && !subject.exists() {
                unknown.insert(&resource.address);
            }
            if subject.selected && !subject.is_external() {
                adoptions.push(self.adoption(subject));
            }
        }
        Ok(adoptions)
    }

    pub(super) fn adoption(&self, subject: ResourceState<'a>) -> Adoption<'a> {
        let digested = self.with_first_digests(&subject);
        let mut query = subject.query();
        query.record = digested.clone().map(Arc::new).or(query.record);
        let changes =
            subject.live().map_or_else(Vec::new, |live| compare(subject.kind, &query, live, &self.vault).changes);
        let (finding, record) = match (&subject.observation, &subject.desired, &subject.scope) {
            (Some(Observation::Unknown(error)), ..) => (Finding::Unknown(error.message.clone()), None),
            (Some(Observation::Present(_)), ..) if subject.record.is_some() => (Finding::Managed, digested),
            (Some(Observation::Present(live)), Some(desired), Some(scope)) => {
                (Finding::Adopted, Some(self.adoption_record(&subject, desired, scope, live, &changes)))
            }
            _ => (Finding::Absent, None),
        };
        Adoption { subject, finding, changes, record }
    }

    /// The record, if it was adopted without a secret that is at hand now. The object is taken to hold that value.
    fn with_first_digests(&self, subject: &ResourceState) -> Option<Record> {
        let (desired, live) = (subject.desired.as_ref()?, subject.live()?);
        let record = subject.record.as_deref().filter(|record| is_at_rest(record))?;
        let unread = desired.fields.iter().filter(|(path, value)| {
            matches!(value, Text::Secret(_))
                && record.applied.get(*path) == Some(&None)
                && live.fields.get(*path).is_none_or(|seen| matches!(seen, LiveValue::Hidden))
        });
        let digests: Vec<_> = unread
            .map(|(path, value)| (path.clone(), value.reveal().ok().map(|value| self.vault.digest(value))))
            .collect();
        (!digests.is_empty()).then(|| {
            let mut record = record.clone();
            record.applied.extend(digests);
            record
        })
    }

    /// Counts as applied whatever a managed resource's spec and its object now agree on.
    pub fn note_agreement(&self, adoption: &mut Adoption) {
        let Adoption { subject, changes, record, .. } = adoption;
        let (Some(earlier), Some(desired), Some(live)) = (&subject.record, &subject.desired, subject.live()) else {
            return;
        };
        if !is_at_rest(earlier) || desired.is_incomplete() {
            return;
        }
        let mut agreed = record.clone().unwrap_or_else(|| Record::clone(earlier));
        let differs = |path: &String| changes.iter().any(|change| change.path == *path);
        let values = applied(desired, Some(&agreed), &self.vault);
        agreed.applied.retain(|path, _| differs(path));
        agreed.applied.extend(values.into_iter().filter(|(path, _)| !differs(path)));
        if changes.is_empty() {
            (agreed.name, agreed.key) = (desired.name.clone(), desired.key.clone());
        }
        note_live(&mut agreed, live);
        *record = (agreed != **earlier).then_some(agreed);
    }

    /// Owns the declared fields only. One that differs has not been applied, and so is not drift.
    pub(super) fn adoption_record(
        &self,
        subject: &ResourceState,
        desired: &Desired,
        scope: &str,
        live: &Live,
        changes: &[Change],
    ) -> Record {
        let ready = self.wait_policy(subject, Phase::Create).level(&live.health) == Level::Ready;
        let mut record = blank_record(subject, desired, scope, if ready { Status::Ready } else { Status::Created });
        note_live(&mut record, live);
        record.applied = applied(desired, None, &self.vault);
        record.applied.extend(changes.iter().map(|change| (change.path.clone(), None)));
        record.applied.retain(|path, _| !crate::secret::is_unknown(path));
        record
    }
}

/// No write of it is in doubt.
fn is_at_rest(record: &Record) -> bool {
    matches!(record.status, Status::Ready | Status::Created) && record.checkpoint.is_none()
}

pub fn blank_record(subject: &ResourceState, desired: &Desired, scope: &str, status: Status) -> Record {
    let mut record = Record::new(subject.address.clone(), scope, &desired.name, &desired.key, status);
    record.protect = subject.record.as_ref().is_some_and(|earlier| earlier.protect);
    note_envelope(&mut record, subject);
    record
}

/// Brings a record's labels up to date with its document.
pub fn note_envelope(record: &mut Record, subject: &ResourceState) {
    record.address.clone_from(&subject.address);
    if let Some(resource) = subject.resource {
        record.protect = resource.protect.unwrap_or(record.protect);
        record.depends_on.clone_from(&resource.depends_on);
    }
}

/// Notes what a sighting proves.
pub fn note_live(record: &mut Record, live: &Live) {
    record.id = live.id.clone().or(record.id.take());
    record.outputs.clone_from(&live.outputs);
    record.unreturned.retain(|path| !live.fields.contains_key(path));
    record.marker.take_if(|_| record.id.is_some());
    if record.status == Status::Creating {
        record.status = Status::Created;
    }
}
