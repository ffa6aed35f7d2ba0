//! Takes objects that already exist into the state. Nothing remote changes.

use std::sync::Arc;

use super::compare::{applied, compare};
use super::{Engine, Selection, Subject};
use crate::resource::{Change, Desired, Level, Live, Phase, Sight};
use crate::state::{Edit, Record, Status};
use crate::yaml::Problem;

pub struct Adoption<'a> {
    pub subject: Subject<'a>,
    pub finding: Finding,
    /// Where it differs from its spec.
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    Adopted,
    Managed,
    Absent,
    Unknown(String),
}

impl<'a> Engine<'a> {
    /// What became of each declared resource, and the edits that record the adopted ones.
    pub async fn adopt(&self, selection: &Selection) -> Result<(Vec<Adoption<'a>>, Vec<Edit>), Vec<Problem>> {
        let subjects = self.survey(selection, super::survey::Orphans::ReadNotable).await?;
        let mut edits = Vec::new();
        let mut adoptions = Vec::new();
        for subject in subjects
            .into_iter()
            .filter(|subject| subject.selected && subject.resource.is_some() && !subject.is_external())
        {
            let changes = subject
                .live()
                .map_or_else(Vec::new, |live| compare(subject.kind, &subject.query(), live, &self.vault).changes);
            let finding = match (&subject.sight, &subject.desired, &subject.scope) {
                (Some(Sight::Unknown(fault)), ..) => Finding::Unknown(fault.message.clone()),
                (Some(Sight::Present(_)), ..) if subject.record.is_some() => Finding::Managed,
                (Some(Sight::Present(live)), Some(desired), Some(scope)) => {
                    edits.push(Edit::Put(Arc::new(self.adoption_record(&subject, desired, scope, live, &changes))));
                    Finding::Adopted
                }
                _ => Finding::Absent,
            };
            adoptions.push(Adoption { subject, finding, changes });
        }
        Ok((adoptions, edits))
    }

    /// Owns the declared fields only. One that differs has not been applied, and so is not drift.
    pub(super) fn adoption_record(
        &self,
        subject: &Subject,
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

pub fn blank_record(subject: &Subject, desired: &Desired, scope: &str, status: Status) -> Record {
    let mut record = Record::new(subject.address.clone(), scope, &desired.name, &desired.key, status);
    record.protect = subject.record.as_ref().is_some_and(|earlier| earlier.protect);
    note_envelope(&mut record, subject);
    record
}

/// Brings a record's labels up to date with its document.
pub fn note_envelope(record: &mut Record, subject: &Subject) {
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
