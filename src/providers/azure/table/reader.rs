//! Finding a table's resources: one list for each group or parent.

use std::sync::Arc;

use serde_json::Value;

use super::{Id, Table, wire};
use crate::providers::azure::arm::{Arm, Route, name_of, text};
use crate::providers::azure::memo::Memo;
use crate::resource::{AnySpec, Live, ProviderError, Target};
use crate::secret::KNOWN_AFTER_APPLY;

/// A resource as Azure describes it. It is the detail of its `Live`.
pub struct Found {
    pub id: Id,
    pub body: Value,
    /// Null unless it is a child.
    pub parent: Arc<Value>,
}

impl Found {
    pub fn of(live: &Live) -> Result<&Self, ProviderError> {
        live.detail().ok_or_else(|| ProviderError::refused("it has not been read"))
    }

    pub fn into_live(self, target: Option<&Target<'_, AnySpec>>) -> Live {
        let table = self.id.table;
        let mut live = Live { id: Some(self.id.to_string()), health: wire::health(&self.body), ..Live::default() };
        live.going = live.health.state == "Deleting";
        live.set(table.holder().key, self.id.holder());
        let mut view = self.body.clone();
        table.hooks.view(&self, &mut view);
        wire::read(&table.rows_under(""), &view, target, &mut live);
        let outputs =
            table.outputs.iter().filter_map(|(name, at)| Some(((*name).to_owned(), text(&view, at)?.to_owned())));
        live.outputs.extend(outputs);
        table.hooks.observe(&self, target, &mut live);
        Live { detail: Some(Box::new(self)), ..live }
    }
}

/// Sends each read once, however many targets need it.
pub struct Reader<'a> {
    pub arm: &'a Arm,
    lists: Memo<Arc<Vec<Value>>>,
    resources: Memo<Option<Arc<Value>>>,
}

impl<'a> Reader<'a> {
    pub fn new(arm: &'a Arm) -> Self {
        Self { arm, lists: Memo::default(), resources: Memo::default() }
    }

    pub async fn list(&self, route: &Route) -> Result<Arc<Vec<Value>>, ProviderError> {
        self.lists.get(&route.id(), async { self.arm.list(route).await.map(Arc::new) }).await
    }

    pub async fn get(&self, id: &Id) -> Result<Option<Arc<Value>>, ProviderError> {
        self.resources.get(&id.to_string(), async { self.arm.get(&id.route()).await.map(|it| it.map(Arc::new)) }).await
    }

    pub async fn read(
        &self,
        table: &'static Table,
        target: &Target<'_, AnySpec>,
    ) -> Result<Option<Live>, ProviderError> {
        let places = self.places(table, target);
        if places.is_empty() && target.recorded {
            return Err(ProviderError::refused(format!("its `{}` is not known", table.holder().key)));
        }
        for id in places {
            let Some(body) = self.find(&id, target).await? else { continue };
            let parent = match id.parent() {
                Some(parent) => self.parent(&parent, target).await?,
                None => Arc::default(),
            };
            return Ok(Some(Found { id, body, parent }.into_live(Some(target))));
        }
        Ok(None)
    }

    /// Where it was recorded comes first: under a name that is unique across Azure, a new group is a change to it.
    fn places(&self, table: &'static Table, target: &Target<'_, AnySpec>) -> Vec<Id> {
        let key = table.holder().key;
        let applied = target.applied.get(key).and_then(Option::as_deref);
        let declared = target.declared.get(key).and_then(|holder| holder.plain());
        let holders = applied.into_iter().chain(declared).filter(|holder| !holder.contains(KNOWN_AFTER_APPLY));
        let named = holders.filter_map(|holder| Id::within(table, &self.arm.subscription, holder, target.name));
        target.id.and_then(|id| Id::parse(table, id)).into_iter().chain(named).collect()
    }

    /// The parents of settled children share the list of their group.
    async fn parent(&self, id: &Id, child: &Target<'_, AnySpec>) -> Result<Arc<Value>, ProviderError> {
        if is_settled(child)
            && let Some(listed) = self.listed(id).await?
        {
            return Ok(Arc::new(listed));
        }
        Ok(self.get(id).await?.unwrap_or_default())
    }

    async fn listed(&self, id: &Id) -> Result<Option<Value>, ProviderError> {
        let all = self.list(&id.collection()).await?;
        Ok(all.iter().find(|body| name_of(body).eq_ignore_ascii_case(&id.name)).cloned())
    }

    /// A list may trail a write, so it never has the last word on what is recorded.
    async fn find(&self, id: &Id, target: &Target<'_, AnySpec>) -> Result<Option<Value>, ProviderError> {
        if !target.recorded || is_settled(target) {
            let listed = self.listed(id).await?;
            if listed.is_some() || !target.recorded {
                return Ok(listed);
            }
        }
        Ok(self.get(id).await?.map(Arc::unwrap_or_clone))
    }
}

fn is_settled(target: &Target<'_, AnySpec>) -> bool {
    target.proven && !target.confirming
}
