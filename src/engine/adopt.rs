//! Takes objects that already exist into the state. Nothing remote changes.

use std::collections::HashSet;
use std::sync::Arc;

use super::diff::{applied, compare, is_never_applied, undeclared_changes};
use super::entries::{Unclaimed, unwanted};
use super::records::note_live;
use super::refresh::Orphans;
use super::request::Selection;
use super::resource_state::ResourceState;
use super::runtime::Engine;
use crate::gate::{self, Case, Decision, Flags, Purpose, Reading};
use crate::resource::{Cause, Change, LiveValue, Observation, ProviderError};
use crate::secret::Text;
use crate::state::{Edit, Record, Status};
use crate::yaml::Diagnostic;

pub struct Adoption<'a> {
    pub resource: ResourceState<'a>,
    pub finding: Finding,
    /// Where it differs from its spec.
    pub changes: Vec<Change>,
    /// Under `reads_whole`, what is set on it and not declared. That of an exclusive resource is among its changes.
    pub undeclared: Vec<Change>,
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
        if let Some(earlier) = &self.resource.record {
            return Vec::from_iter(Edit::revise(earlier, |earlier| earlier.clone_from(record)).map(|(_, edit)| edit));
        }
        let superseded = self.resource.former.as_ref().and_then(|former| {
            let reading = if self.resource.confirmed_absent { Reading::AbsentTwice } else { Reading::AbsentOnce };
            let case = Case::new(Purpose::Supersede, &former.address, &former.scope, &former.key, reading);
            let Decision::Forget(permit) = gate::decide(&case, Flags::default()) else { return None };
            Edit::remove(former, &permit).ok()
        });
        superseded.into_iter().chain([Edit::put(Arc::new(record.clone()))]).collect()
    }

    /// Whether the change is of a setting that neither the spec nor the record has.
    pub fn is_undeclared(&self, change: &Change) -> bool {
        change.drift && !self.resource.query().target().paths().contains(change.path.as_str())
    }

    /// Whether no apply has ever set this field.
    pub fn never_applied(&self, path: &str) -> bool {
        self.resource.record.as_ref().is_none_or(|record| record.applied.get(path).is_some_and(is_never_applied))
    }
}

impl<'a> Engine<'a> {
    /// What becomes of each declared resource.
    pub async fn adopt(&self, selection: &Selection) -> Result<Vec<Adoption<'a>>, Vec<Diagnostic>> {
        let mut unknown = HashSet::new();
        let mut adoptions = Vec::new();
        let resources = self.refresh(selection, Orphans::Notable).await?;
        let is_stuck = |at: usize| !resources[at].selected || resources[at].unreadable().is_some();
        let is_managed =
            |at: usize| resources[at].document.is_some_and(|it| !it.external) && resources[at].live().is_some();
        let mut unclaimed = Unclaimed::new(&Vec::from_iter(&resources), is_managed, is_stuck).entries;
        for (at, mut resource) in resources.into_iter().enumerate() {
            let Some(document) = resource.document else { continue };
            // What could not be looked for is not thereby absent.
            if let Some(parent) = document.references.iter().find(|parent| unknown.contains(*parent))
                && resource.live().is_none()
            {
                let reason = format!("it depends on {parent}, which is unknown");
                resource.observation = Some(Observation::Unknown(ProviderError::new(Cause::Unreachable, reason)));
            }
            if resource.unreadable().is_some() && !resource.exists() {
                unknown.insert(&document.address);
            }
            if resource.selected && !resource.is_external() {
                adoptions.push(self.with_undeclared(self.adoption(resource), unclaimed.remove(&at)));
            }
        }
        Ok(adoptions)
    }

    fn with_undeclared(&self, mut adoption: Adoption<'a>, entries: Option<Vec<String>>) -> Adoption<'a> {
        let Adoption { resource, changes, undeclared, .. } = &mut adoption;
        // A rule cannot say an entry of an earlier principal.
        let is_its = |path: &String| resource.kind.parties(path, "").into_iter().next() == resource.principal();
        let entries = entries.map(|entries| entries.into_iter().filter(is_its).collect::<Vec<_>>());
        match (entries, resource.live()) {
            (Some(entries), _) if resource.is_exclusive() => changes.extend(unwanted(resource, &entries)),
            (Some(entries), _) => *undeclared = unwanted(resource, &entries),
            (None, Some(live)) if self.reads_whole && !resource.is_exclusive() => {
                *undeclared = undeclared_changes(resource.info(), &resource.query(), live, &self.vault)
            }
            (None, _) => {}
        }
        adoption
    }

    pub(super) fn adoption(&self, resource: ResourceState<'a>) -> Adoption<'a> {
        let digested = self.with_first_digests(&resource);
        let mut query = resource.query();
        query.record = digested.clone().map(Arc::new).or(query.record);
        let changes =
            resource.live().map_or_else(Vec::new, |live| compare(resource.kind, &query, live, &self.vault).changes);
        let (finding, record) = match (&resource.observation, &resource.desired, &resource.scope) {
            (Some(Observation::Unknown(error)), ..) => (Finding::Unknown(error.message.clone()), None),
            (Some(Observation::Present(_)), ..)
                if resource.record.is_some() && resource.belies_its_intent().is_none() =>
            {
                (Finding::Managed, digested)
            }
            (Some(Observation::Present(live)), Some(desired), Some(scope)) => {
                (Finding::Adopted, Some(self.adoption_record(&resource, desired, scope, live, &changes)))
            }
            _ => (Finding::Absent, None),
        };
        Adoption { resource, finding, changes, undeclared: Vec::new(), record }
    }

    /// The record, if it was adopted without a secret that is at hand now. The object is taken to hold that value.
    fn with_first_digests(&self, resource: &ResourceState) -> Option<Record> {
        let (desired, live) = (resource.desired.as_ref()?, resource.live()?);
        let record = resource.record.as_deref().filter(|record| is_at_rest(record))?;
        let unread = desired.fields.iter().filter(|(path, value)| {
            matches!(value, Text::Secret(_))
                && record.applied.get(*path).is_some_and(is_never_applied)
                && live.fields.get(*path).is_none_or(|seen| matches!(seen, LiveValue::Hidden))
        });
        let digests: Vec<_> = unread
            .map(|(path, value)| (path.clone(), value.reveal().ok().map(|value| self.vault.digests.of(value))))
            .collect();
        (!digests.is_empty()).then(|| {
            let mut record = record.clone();
            record.applied.extend(digests);
            record
        })
    }

    /// Counts as applied whatever a managed resource's spec and its object now agree on.
    pub fn note_agreement(&self, adoption: &mut Adoption) {
        let Adoption { resource, changes, record, .. } = adoption;
        let (Some(earlier), Some(desired), Some(live)) = (&resource.record, &resource.desired, resource.live()) else {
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
}

/// No write of it is in doubt.
fn is_at_rest(record: &Record) -> bool {
    matches!(record.status(), Status::Ready | Status::Created) && record.operation().is_none()
}
