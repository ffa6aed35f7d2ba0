//! What a delete would take with it or break, which follows from the rows of other tables that name its kind.

use futures::future::try_join_all;

use super::row::Relation;
use super::{Place, Row, Table};
use crate::providers::confluent::control::client::{ControlPlane, ENVIRONMENTS, Listing};
use crate::providers::confluent::control::object::Object;
use crate::providers::confluent::control::{cluster, tables};
use crate::resource::{Cascade, Dependent, ProviderError};

/// An object that is to be deleted.
#[derive(Clone, Copy)]
pub struct Leaving<'a> {
    pub kind: &'a str,
    pub id: &'a str,
    /// The one that it is in, or that it is.
    pub environment: Option<&'a str>,
}

pub async fn add(cloud: &ControlPlane, leaving: Leaving<'_>, cascade: &mut Cascade) -> Result<(), ProviderError> {
    let rows = tables().chain([&cluster::PARENTS]).flat_map(|table| table.rows.iter().map(move |row| (table, row)));
    let naming = rows.filter(|(table, row)| {
        // What lies deeper is found by the delete of what it lies in.
        let is_holder = table.holder().is_some_and(|holder| holder.key == row.key);
        row.parent == Some(leaving.kind) && (row.relation == Relation::Uses || is_holder)
    });
    let naming: Vec<_> = naming.collect();
    let searches = naming.iter().map(|(table, row)| referrers(cloud, table, row, leaving));
    for ((_, row), found) in naming.iter().zip(try_join_all(searches.collect::<Vec<_>>()).await?) {
        if row.relation == Relation::Within { &mut cascade.objects } else { &mut cascade.users }.extend(found);
    }
    Ok(())
}

async fn referrers(
    cloud: &ControlPlane,
    table: &Table,
    row: &Row,
    leaving: Leaving<'_>,
) -> Result<Vec<Dependent>, ProviderError> {
    let own = leaving.environment.filter(|_| row.relation == Relation::Within);
    let environments = match own {
        Some(id) => vec![Object { id: id.to_owned(), body: serde_json::Value::Null }],
        None if matches!(table.place, Place::Organization | Place::Under(_)) => Vec::new(),
        None => cloud.list(&ENVIRONMENTS.all()).await?,
    };
    let mut found: Vec<(Listing, Object)> =
        if row.relation == Relation::Within && table.place.regional_keys().is_empty() {
            let listing = table.listing(&|key| if key == row.key { leaving.id } else { own.unwrap_or_default() });
            table.tolerating(cloud.list(&listing).await)?.into_iter().map(|object| (listing.clone(), object)).collect()
        } else {
            table.everywhere(cloud, &environments).await?
        };
    found.retain(|(listing, object)| {
        table.read(object, listing).value(row.key).is_some_and(|ids| ids.split(", ").any(|id| id == leaving.id))
    });
    if !found.is_empty() {
        let brought = table.brought(cloud, &environments).await?;
        found.retain(|(_, object)| !brought.contains(&object.id));
    }
    let name = table.pointer(&table.name);
    Ok(found.iter().map(|(_, object)| object.dependent_named(table.kind, object.text(&name))).collect())
}
