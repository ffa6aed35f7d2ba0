//! What lies around a write, as the plan leaves it.

use std::sync::Arc;

use serde_json::Value;

use super::reader::Reader;
use super::{Id, Spec, Table};
use crate::providers::azure::arm::{Arm, name_of};
use crate::providers::azure::pointer::at;
use crate::resource::{AnySpec, Neighbour, Proposal, ProviderError};

pub struct Surroundings<'a> {
    table: &'static Table,
    reader: &'a Reader<'a>,
    proposal: &'a Proposal<'a, AnySpec>,
    /// `None` while its parent is still to be made.
    pub id: Option<Id>,
    /// As it is now. Null if there is none.
    pub parent: Arc<Value>,
    declared_parent: Option<&'a Neighbour<'a>>,
}

impl<'a> Surroundings<'a> {
    pub(super) async fn of(
        table: &'static Table,
        reader: &'a Reader<'a>,
        proposal: &'a Proposal<'a, AnySpec>,
        spec: &Spec,
    ) -> Result<Self, ProviderError> {
        let holder = spec.get(table.holder().key).as_str().unwrap_or_default();
        let id = Id::within(table, &reader.arm.subscription, holder, proposal.target.name);
        let parent_id = id.as_ref().and_then(Id::parent);
        let is_of_its_kind = |it: &&Neighbour| table.parent().is_some_and(|parent| it.address.kind == parent.kind);
        let declared_parent = proposal.neighbours.iter().filter(is_of_its_kind).find(|it| match &parent_id {
            Some(parent) => it.id.is_some_and(|id| parent.is(id)),
            None => proposal.uses.contains(it.address),
        });
        let parent = match &parent_id {
            Some(parent) => reader.get(parent).await?.unwrap_or_default(),
            None => Arc::default(),
        };
        Ok(Self { table, reader, proposal, id, parent, declared_parent })
    }

    pub fn arm(&self) -> &Arm {
        self.reader.arm
    }

    pub fn name(&self) -> &str {
        self.proposal.target.name
    }

    /// It neither exists nor has a record.
    pub fn is_new(&self) -> bool {
        self.proposal.live.is_none() && !self.proposal.target.recorded
    }

    /// The declared value of a field that this write sets.
    pub fn sets(&self, path: &str) -> Option<&str> {
        let is_set = self.proposal.live.is_none() || self.proposal.changes.iter().any(|change| change.path == path);
        self.proposal.target.declared.get(path).filter(|_| is_set)?.plain()
    }

    /// A field of the parent, by its path in a spec: as it is declared, unless this run leaves the parent alone.
    pub fn parent_value(&self, path: &str) -> Option<String> {
        let declared = self.declared_parent.filter(|it| !it.spared).and_then(|it| it.declared?.get(path));
        declared.map(|value| value.shown().to_owned()).or_else(|| {
            let row = self.table.parent()?.row(path)?;
            row.read(at(&self.parent, row.at?)).map(|value| row.shown(&value))
        })
    }

    /// The children of its parent that the plan writes, itself included.
    pub fn written_siblings(&self) -> Vec<&'a Neighbour<'a>> {
        let key = self.table.holder().key;
        let shares_parent = |it: &Neighbour| match self.id.as_ref().and_then(Id::parent) {
            Some(parent) => it.written.and_then(|fields| fields.get(key)).is_some_and(|id| parent.is(id.shown())),
            None => it.written.is_some() && self.declared_parent.is_some_and(|parent| it.uses.contains(parent.address)),
        };
        self.proposal.neighbours.iter().filter(|it| it.address.kind == self.table.kind && shares_parent(it)).collect()
    }

    /// By name, a field of each of its children in that table, as the plan leaves them.
    pub async fn child_values(
        &self,
        table: &'static Table,
        path: &str,
    ) -> Result<Vec<(String, String)>, ProviderError> {
        let Some((id, row)) = self.id.as_ref().zip(table.row(path)) else { return Ok(Vec::new()) };
        let children = self.reader.list(&id.route().join(&[table.collection])).await?;
        let value = |body: &Value| {
            let child = id.child(table, name_of(body));
            let step = self.proposal.neighbours.iter().find(|it| it.id.is_some_and(|id| child.is(id)));
            let value = match step.and_then(|it| it.written?.get(path)) {
                _ if step.is_some_and(|it| it.goes) => return None,
                Some(written) => written.shown().to_owned(),
                None => row.shown(&row.read(at(body, row.at?))?),
            };
            Some((child.name, value))
        };
        Ok(children.iter().filter_map(value).collect())
    }

    /// How many children its parent has now.
    pub async fn live_siblings(&self) -> Result<usize, ProviderError> {
        let Some(id) = &self.id else { return Ok(0) };
        Ok(self.reader.list(&id.collection()).await?.len())
    }
}
