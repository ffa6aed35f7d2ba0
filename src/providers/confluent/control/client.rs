//! What all collections of the control plane have in common: paging, creating, patching and deleting.

use std::collections::{BTreeSet, HashMap, HashSet};

use futures::future::join_all;
use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::OnceCell;
use url::Url;

pub use super::collection::*;
use super::key_probe::KeyProbes;
use super::object::{Object, whereabouts, without_nulls};
use crate::gate::DeletePermit;
use crate::http::{Http, PageCount, Request};
use crate::providers::confluent::oauth::PoolIdentity;
use crate::resource::{Cause, Created, Live, Observation, ProviderError, SANDBOX_CREDENTIAL, Setup, Target};
use crate::secret::Text;

const LARGEST_PAGE: &str = "100";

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
        let names_it =
            id.is_some() && listing.collection.needs_environment && matches!(method, Method::GET | Method::DELETE);
        let repeated = match (id, &method) {
            (Some(_), _) => listing.collection.repeated_by_id,
            (None, &Method::POST) => listing.collection.repeated_by_create,
            (None, _) => &[],
        };
        let filters = listing.filters.iter().filter(|(name, _)| repeated.contains(name));
        let request = self.http.request(method, &listing.route().chain(id).collect::<Vec<_>>());
        let request = filters.fold(request, |request, (name, value)| request.query(name, value));
        match listing.holder().filter(|_| names_it) {
            Some(environment) => request.query("environment", environment),
            None => request,
        }
    }

    /// Read once for all the kinds that discovery looks for.
    pub async fn environments_to_search(&self) -> Result<&[Object], ProviderError> {
        self.environments.get_or_try_init(async || self.list(&ENVIRONMENTS.all()).await).await.map(Vec::as_slice)
    }

    /// Each distinct listing once, all at the same time.
    pub async fn list_each(&self, listings: impl IntoIterator<Item = Listing>) -> Listed {
        let distinct: BTreeSet<_> = listings.into_iter().collect();
        let listed = join_all(distinct.iter().map(|listing| self.list(listing))).await;
        distinct.into_iter().zip(listed).collect()
    }

    /// Every page, or an error. Only this proves absence: a read by id answers 403 for what is gone.
    pub async fn list(&self, listing: &Listing) -> Result<Vec<Object>, ProviderError> {
        let (mut objects, mut ids, mut tokens) = (Vec::new(), HashSet::new(), HashSet::new());
        let mut token: Option<String> = None;
        let mut pages = PageCount::default();
        loop {
            pages.turn(listing.collection.path)?;
            let mut request = self.request(Method::GET, listing, None);
            if listing.collection.takes_page_size {
                request = request.query("page_size", LARGEST_PAGE);
            }
            for (name, value) in listing.filters.iter().cloned().chain(token.map(|token| ("page_token", token))) {
                request = request.query(name, &value);
            }
            let request = if listing.optional { request.once() } else { request };
            let page: Page = request.send().await.map_err(|error| pages.on_failure(listing.explain(error)))?.json()?;
            objects.extend(page.data.into_iter().filter(|object| ids.insert(object.id.clone())));
            let Some(next) = page.metadata["next"].as_str().filter(|next| !next.is_empty()) else { return Ok(objects) };
            // Only the token is taken, so that credentials never follow a URL from a reply.
            token = page_token(next).filter(|token| tokens.insert(token.clone()));
            if token.is_none() {
                let path = listing.collection.path;
                return Err(ProviderError::new(
                    Cause::Unreachable,
                    format!("the list of /{path} leads to no new page"),
                ));
            }
        }
    }

    pub async fn get(&self, collection: Collection, id: &str, environment: &str) -> Result<Object, ProviderError> {
        self.request(Method::GET, &collection.of_environment(environment), Some(id)).once().send().await?.json()
    }

    /// Asks by id for each object that the lists lacked and whose record hangs on that.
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
        let confirm = async |(target, observation): (&Target<'_, S>, Observation)| {
            let (Observation::Absent, true, Some(id)) = (&observation, target.confirming, target.id) else {
                return observation;
            };
            let listing = listing(target);
            let request = || self.request(Method::GET, &listing, Some(id));
            // A 403 is the expected answer, and is not to be waited out as lag.
            let reply = match request().once().send().await {
                Err(error) if error.cause == Cause::Unreachable => request().send().await,
                reply => reply,
            };
            match reply.and_then(|reply| reply.json::<Object>()) {
                Ok(object) if object.text("/metadata/deleted_at").is_some() => observation,
                Ok(_) => Observation::Unknown(ProviderError::new(
                    Cause::Unreachable,
                    format!(
                        "the list of /{} lacks {id}, which can still be read by its id; try again",
                        Vec::from_iter(listing.route()).join("/")
                    ),
                )),
                Err(error) if matches!(error.status, Some(403 | 404)) => observation,
                Err(error) => Observation::Unknown(error),
            }
        };
        join_all(targets.iter().zip(listed).map(confirm).collect::<Vec<_>>()).await
    }

    /// Whether or not they are in the specs.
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

    pub async fn create(&self, collection: Collection, body: Value) -> Result<Created, ProviderError> {
        self.create_in(&collection.all(), body).await
    }

    pub async fn create_in(&self, listing: &Listing, body: Value) -> Result<Created, ProviderError> {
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

fn page_token(next: &str) -> Option<String> {
    let next = Url::parse(next).ok()?;
    next.query_pairs().find(|(name, _)| name == "page_token").map(|(_, token)| token.into_owned())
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
