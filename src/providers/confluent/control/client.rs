//! What all collections of the control plane have in common: paging, creating, patching and deleting.

use std::collections::{BTreeSet, HashMap};

use futures::future::join_all;
use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::OnceCell;

pub use super::collection::*;
use super::key_probe::KeyProbes;
use super::object::{Object, whereabouts, without_nulls};
use crate::gate::DeletePermit;
use crate::http::{Http, Request};
use crate::providers::confluent::oauth::PoolIdentity;
use crate::providers::confluent::pages::{LARGEST_PAGE, Pages};
use crate::providers::confluent::rest::text;
use crate::resource::{Cause, Created, Dependent, Live, Observation, ProviderError, SANDBOX_CREDENTIAL, Setup, Target};
use crate::secret::Text;

pub type Listed = HashMap<Listing, Result<Vec<Object>, ProviderError>>;

#[derive(Deserialize)]
struct Page {
    data: Vec<Object>,
    #[serde(default)]
    metadata: Value,
}

pub struct ControlPlane {
    http: Http,
    organization: OnceCell<String>,
    environments: OnceCell<Vec<Object>>,
    own_key: Option<Text>,
    /// How it signs in, if by OAuth.
    pub identity: Option<PoolIdentity>,
    pub probes: KeyProbes,
    /// For clients of other hosts.
    pub setup: Setup,
}

impl ControlPlane {
    pub fn new(
        http: Http,
        setup: &Setup,
        endpoint: &str,
        own_key: Option<Text>,
        identity: Option<PoolIdentity>,
    ) -> Self {
        Self {
            http,
            organization: OnceCell::new(),
            environments: OnceCell::new(),
            own_key,
            identity,
            probes: KeyProbes::new(setup, endpoint),
            setup: setup.clone(),
        }
    }

    pub fn http(&self) -> &Http {
        &self.http
    }

    pub fn signs_in_with(&self, key: &str) -> bool {
        self.own_key.as_ref().is_some_and(|own| own.reveal() == Ok(key))
    }

    /// The key that it signs in with, if it may read that.
    pub async fn own_key(&self) -> Option<Object> {
        let id = self.own_key.as_ref()?.reveal().ok().filter(|id| *id != SANDBOX_CREDENTIAL)?;
        self.request(Method::GET, &KEYS.all(), Some(id)).send().await.ok()?.json().ok()
    }

    fn request(&self, method: Method, listing: &Listing, id: Option<&str>) -> Request<'_> {
        let repeated = match (id, &method) {
            (Some(_), &Method::GET | &Method::DELETE) => listing.collection.repeated_by_id,
            (None, &Method::POST) => listing.collection.repeated_by_create,
            _ => &[],
        };
        let filters = listing.filters.iter().filter(|(name, _)| repeated.contains(name));
        let request = self.http.request(method, &listing.route().chain(id).collect::<Vec<_>>());
        filters.fold(request, |request, (name, value)| request.query(name, value))
    }

    /// Read once for all the kinds that discovery looks for.
    pub async fn environments_to_search(&self) -> Result<&[Object], ProviderError> {
        self.environments.get_or_try_init(async || self.list(&ENVIRONMENTS.all()).await).await.map(Vec::as_slice)
    }

    /// Each distinct listing once, all at the same time.
    pub async fn list_each(&self, listings: Vec<Listing>) -> Listed {
        let distinct: BTreeSet<_> = listings.into_iter().collect();
        let listed = join_all(distinct.iter().map(|listing| self.list(listing))).await;
        distinct.into_iter().zip(listed).collect()
    }

    /// Every page, or an error. Only this proves absence: a read by id answers 403 for what is gone.
    pub async fn list(&self, listing: &Listing) -> Result<Vec<Object>, ProviderError> {
        let (mut objects, mut pages) = (Vec::new(), Pages::of(listing.collection.path));
        loop {
            let mut request = self.request(Method::GET, listing, None);
            if listing.collection.takes_page_size {
                request = request.query("page_size", LARGEST_PAGE);
            }
            let request = listing.filters.iter().fold(request, |request, (name, value)| request.query(name, value));
            let request = pages.next(if listing.optional { request.once() } else { request })?;
            let page: Page = request.send().await.map_err(|error| pages.on_failure(listing.explain(error)))?.json()?;
            objects.extend(page.data.into_iter().filter(|object| pages.is_new(&object.id)));
            if !pages.go_on(text(&page.metadata, "/next"))? {
                return Ok(objects);
            }
        }
    }

    pub async fn get(&self, collection: Collection, id: &str, environment: &str) -> Result<Object, ProviderError> {
        self.request(Method::GET, &collection.of_environment(environment), Some(id)).once().send().await?.json()
    }

    /// Asks by id for each object that the lists lacked, if its record would be dropped for that.
    pub async fn confirm<S>(
        &self,
        collection: Collection,
        targets: &[Target<'_, S>],
        listed: Vec<Observation>,
    ) -> Vec<Observation> {
        self.confirm_in(|target| collection.of_environment(whereabouts(target, "environment")), targets, listed).await
    }

    /// As `confirm`, where the route depends on the target.
    pub async fn confirm_in<S: ?Sized>(
        &self,
        listing: impl Fn(&Target<'_, S>) -> Listing,
        targets: &[Target<'_, S>],
        listed: Vec<Observation>,
    ) -> Vec<Observation> {
        let doubts = targets.iter().zip(listed).map(|(target, observation)| {
            let id = target.id.filter(|_| target.confirming && matches!(observation, Observation::Absent));
            (observation, id.map(|id| (listing(target), id)))
        });
        self.settle(doubts.collect()).await
    }

    /// Each observation comes with a list and an id if it is in doubt.
    async fn settle(&self, observations: Vec<(Observation, Option<(Listing, &str)>)>) -> Vec<Observation> {
        let mut reads = Vec::new();
        for (observation, doubt) in observations {
            reads.push(async move {
                let Some((listing, id)) = doubt else { return observation };
                self.require_absent(&listing, id).await.map_or_else(Observation::Unknown, |()| observation)
            });
        }
        join_all(reads).await
    }

    async fn require_absent(&self, listing: &Listing, id: &str) -> Result<(), ProviderError> {
        let request = || self.request(Method::GET, listing, Some(id));
        // A 403 is the expected answer, and is not to be waited out as lag.
        let reply = match request().once().send().await {
            Err(error) if error.cause == Cause::Unreachable => request().send().await,
            reply => reply,
        };
        match reply.and_then(|reply| reply.json::<Object>()) {
            Ok(object) if object.text("/metadata/deleted_at").is_some() => Ok(()),
            Ok(_) => {
                let route = Vec::from_iter(listing.route()).join("/");
                let message = format!("the list of /{route} lacks {id}, which can still be read by its id; try again");
                Err(ProviderError::new(Cause::Unreachable, message))
            }
            Err(error) if matches!(error.status, Some(403 | 404)) => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// The API keys that go with an object. `filter` says how they refer to it: `spec.owner` or `spec.resource`.
    pub async fn keys_of(&self, filter: &'static str, id: &str) -> Result<Vec<Dependent>, ProviderError> {
        Ok(self.list(&KEYS.all().with(filter, id)).await?.iter().map(|key| key.dependent("ApiKey")).collect())
    }

    /// A cluster's connectors, whether or not they are in the specs.
    pub async fn connector_names(&self, environment: &str, cluster: &str) -> Result<Vec<String>, ProviderError> {
        let route = ["connect", "v1", "environments", environment, "clusters", cluster, "connectors"];
        self.http.request(Method::GET, &route).send().await?.json()
    }

    pub async fn post(&self, listing: &Listing, body: Value) -> Result<Object, ProviderError> {
        match self.request(Method::POST, listing, None).json(&without_nulls(body)).send().await {
            Ok(reply) => reply.json(),
            Err(error) if error.status == Some(409) => Err(error.because(Cause::Exists)),
            Err(error) => Err(listing.collection.explain(error)),
        }
    }

    pub async fn create(&self, listing: &Listing, body: Value) -> Result<Created, ProviderError> {
        Ok(Created { id: Some(self.post(listing, body).await?.id), ..Created::default() })
    }

    pub async fn patch(&self, live: &Live, body: Value) -> Result<(), ProviderError> {
        self.alter(Method::PATCH, live, body).await
    }

    pub async fn alter(&self, method: Method, live: &Live, body: Value) -> Result<(), ProviderError> {
        let (listing, id) = origin_of(live)?;
        let request = self.request(method, listing, Some(id)).json(&without_nulls(body));
        request.send().await.map_err(|error| listing.collection.explain(error))?.json::<Object>().map(drop)
    }

    /// Deletes a grant, which may be known only from its record.
    pub async fn revoke(
        &self,
        collection: Collection,
        live: &Live,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        let (None, Some(id)) = (live.detail::<Listing>(), &live.id) else { return self.delete(live, permit).await };
        match self.request(Method::DELETE, &collection.all(), Some(id)).once().send().await {
            Err(error) if error.cause == Cause::Unreachable => Err(error.because(Cause::Busy)),
            // Two lists lacked it, so this 403 means "gone".
            Err(error) if !matches!(error.status, Some(403 | 404)) => Err(collection.explain(error)),
            _ => Ok(()),
        }
    }

    pub async fn delete(&self, live: &Live, _: &DeletePermit) -> Result<(), ProviderError> {
        let (listing, id) = origin_of(live)?;
        let request = || self.request(Method::DELETE, listing, Some(id));
        let sent = match request().once().send().await {
            // A 403 means "gone" as well as "forbidden", so it is waited out as lag only for what is still listed.
            Err(error) if matches!(error.cause, Cause::Denied | Cause::Unreachable) => {
                if self.list(listing).await?.iter().all(|object| object.id != id) {
                    return Ok(());
                }
                request().send().await
            }
            sent => sent,
        };
        match sent {
            Err(error) if error.status != Some(404) => Err(listing.collection.explain(error)),
            _ => Ok(()),
        }
    }

    /// The CRN of the organisation that the credential acts in.
    pub async fn organization(&self) -> Result<&str, ProviderError> {
        let only_one_in = async |collection: Collection| {
            let objects = self.list(&collection.all()).await?;
            let crns = objects.iter().filter_map(|object| object.text("/metadata/resource_name"));
            let mut found: BTreeSet<_> = crns.filter_map(split_crn).map(|(organization, _)| organization).collect();
            let only = found.pop_first().filter(|_| found.is_empty()).map(String::from);
            only.ok_or_else(|| {
                ProviderError::refused("Confluent does not say which organisation this credential acts in")
            })
        };
        let look_up = async || match only_one_in(ORGANIZATIONS).await {
            // A person may belong to several organisations, but sees the environments of this one only.
            Err(error) if error.cause == Cause::Refused || error.status == Some(403) => {
                let unknown = if error.cause == Cause::Refused { error.because(Cause::Unreachable) } else { error };
                only_one_in(ENVIRONMENTS).await.map_err(|_| unknown)
            }
            found => found,
        };
        self.organization.get_or_try_init(look_up).await.map(String::as_str)
    }
}

/// The organisation's CRN, and the path under it.
pub fn split_crn(crn: &str) -> Option<(&str, &str)> {
    let start = crn.find("/organization=").filter(|_| crn.starts_with("crn://"))? + 1;
    Some(crn[start..].find('/').map_or((crn, ""), |length| (&crn[..start + length], &crn[start + length + 1..])))
}

fn origin_of(live: &Live) -> Result<(&Listing, &str), ProviderError> {
    live.detail()
        .zip(live.id.as_deref())
        .ok_or_else(|| ProviderError::refused("it was not read from the control plane"))
}

/// The objects of one of the listings that `list_each` read.
pub fn objects_of<'l>(listed: &'l Listed, listing: &Listing) -> Result<&'l [Object], ProviderError> {
    listed
        .get(listing)
        .ok_or_else(|| ProviderError::refused("it was not listed"))?
        .as_deref()
        .map_err(ProviderError::clone)
}
