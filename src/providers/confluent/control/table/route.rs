//! Which lists hold a table's objects.

use std::collections::HashSet;

use super::Table;
use crate::providers::confluent::control::client::{CLUSTERS, Collection, ControlPlane, Listing};
use crate::providers::confluent::control::object::Object;
use crate::providers::confluent::control::{compute_pool, tables};
use crate::resource::{Cause, Live, ProviderError};

const CLOUDS: [&str; 3] = ["aws", "azure", "gcp"];

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Organization,
    /// Its rows begin with `environment`.
    Environment,
    /// Its rows begin with `environment` and `cluster`.
    Cluster,
    /// Its route holds the id of an object of that collection.
    Under(Collection),
    /// The same, where that object is in the `environment` that its rows begin with.
    UnderInEnvironment(Collection),
    /// Its rows begin with `environment` and `cloud`.
    Cloud,
    /// Its rows begin with `environment`, `cloud` and `region`. It is looked for where an environment has compute pools.
    Region,
    /// The organisation, or the environment whose CRN is its `resource_scope`.
    Scope,
}

impl Place {
    /// The rows, besides its parents, that say where an object is.
    pub(super) fn regional_keys(self) -> &'static [&'static str] {
        if matches!(self, Self::Cloud | Self::Region) { &["cloud", "region"] } else { &[] }
    }
}

impl Table {
    /// `field` gives the value of a fixed row.
    pub(super) fn listing<'f>(&self, field: &dyn Fn(&str) -> &'f str) -> Listing {
        let collection = self.collection;
        match self.place {
            Place::Environment => collection.of_environment(field("environment")),
            Place::Cluster => collection.of_environment(field("environment")).with("spec.cluster", field("cluster")),
            Place::Under(_) => collection.all().inside(self.holder().map_or("", |holder| field(holder.key))),
            Place::UnderInEnvironment(_) => {
                collection.of_environment(field("environment")).inside(self.holder().map_or("", |it| field(it.key)))
            }
            Place::Cloud => {
                collection.of_environment(field("environment")).with("spec.cloud", &field("cloud").to_uppercase())
            }
            Place::Region => {
                let in_cloud =
                    collection.of_environment(field("environment")).with("cloud", &field("cloud").to_uppercase());
                in_cloud.with("region", &field("region").to_lowercase())
            }
            Place::Scope if field("resource_scope").contains("/environment=") => {
                collection.all().with("resource_scope", field("resource_scope"))
            }
            Place::Organization | Place::Scope => collection.all(),
        }
    }

    /// Every object in these environments and outside of any, by id, with the list that it was found in.
    pub async fn everywhere(
        &self,
        cloud: &ControlPlane,
        environments: &[Object],
    ) -> Result<Vec<(Listing, Object)>, ProviderError> {
        let mut listings = Vec::new();
        match self.place {
            Place::Organization => listings.push(self.collection.all()),
            Place::Environment => listings.extend(environments.iter().map(|it| self.listing(&|_| &it.id))),
            Place::Scope => {
                let scopes = environments.iter().filter_map(|environment| environment.text("/metadata/resource_name"));
                listings.extend(scopes.chain([""]).map(|scope| self.listing(&|_| scope)));
            }
            Place::Under(holders) => {
                listings.extend(cloud.list(&holders.all()).await?.iter().map(|it| self.listing(&|_| &it.id)));
            }
            Place::Cloud => {
                for (environment, cloud) in environments.iter().flat_map(|it| CLOUDS.map(|cloud| (&it.id, cloud))) {
                    listings.push(self.listing(&|key| if key == "cloud" { cloud } else { environment }));
                }
            }
            Place::Cluster | Place::Region | Place::UnderInEnvironment(_) => {
                // Each of these objects tells of one more list: that of its cluster, of its region or under itself.
                let guides = match self.place {
                    Place::UnderInEnvironment(holders) => holders,
                    Place::Region => compute_pool::TABLE.collection,
                    _ => CLUSTERS,
                };
                let of_each = environments.iter().map(|environment| guides.of_environment(&environment.id));
                for (listing, guides) in cloud.list_each(of_each.collect()).await {
                    let near = |guide: &Object| {
                        self.listing(&|key| match key {
                            "environment" => listing.holder().unwrap_or_default(),
                            "cloud" | "region" => guide.text(&format!("/spec/{key}")).unwrap_or_default(),
                            _ => &guide.id,
                        })
                    };
                    listings.extend(guides?.iter().map(near));
                }
            }
        }
        let mut found = Vec::new();
        for (listing, objects) in cloud.list_each(listings).await {
            found.extend(self.tolerating(objects)?.into_iter().map(|object| (listing.clone(), object)));
        }
        found.sort_by(|(_, a), (_, b)| a.id.cmp(&b.id));
        found.dedup_by(|(_, a), (_, b)| a.id == b.id);
        Ok(found)
    }

    /// Some types of cluster, and some clouds, cannot have such objects.
    pub(super) fn tolerating(&self, listed: Result<Vec<Object>, ProviderError>) -> Result<Vec<Object>, ProviderError> {
        if matches!(self.place, Place::Cluster | Place::Cloud) { or_none(listed) } else { listed }
    }

    /// Those that lie in no environment.
    pub async fn organization_wide(&self, cloud: &ControlPlane) -> Result<Vec<Live>, ProviderError> {
        let listing = self.collection.all();
        Ok(cloud.list(&listing).await?.iter().map(|object| self.read(object, &listing)).collect())
    }

    /// The ids of those that another object has brought with it, as a network does its gateway.
    pub(super) async fn brought(
        &self,
        cloud: &ControlPlane,
        environments: &[Object],
    ) -> Result<HashSet<String>, ProviderError> {
        let Some((bringer, output)) = self.comes_with.and_then(|(kind, output)| Some((named(kind)?, output))) else {
            return Ok(HashSet::new());
        };
        let id = |(listing, object): &(Listing, Object)| bringer.read(object, listing).outputs.remove(output);
        Ok(bringer.everywhere(cloud, environments).await?.iter().filter_map(id).collect())
    }
}

pub(super) fn named(kind: &str) -> Option<&'static Table> {
    tables().find(|table| table.kind == kind)
}

/// Where a place cannot have such objects, as some types of cluster have no quotas, the server refuses the list.
pub fn or_none<T>(listed: Result<Vec<T>, ProviderError>) -> Result<Vec<T>, ProviderError> {
    listed.or_else(
        |error| if error.cause == Cause::Refused && error.status.is_some() { Ok(Vec::new()) } else { Err(error) },
    )
}
