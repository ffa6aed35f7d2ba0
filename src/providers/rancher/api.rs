//! Reading and writing Rancher's collections.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;
use std::time::Duration;

use futures::future::join_all;
use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::kubernetes::items_in;
use super::object::{MARKER_LABEL, Object};
use crate::clock::Clock;
use crate::gate::DeletePermit;
use crate::http::{Http, PageCount, Reply, Request};
use crate::resource::{Cause, Live, Observation, ProviderError, Target};
use crate::sync::locked;
use crate::units::minutes;

/// Up to this many objects with known ids are read one by one.
pub const FEW: usize = 3;
const MOST_RESTARTS: usize = 3;
/// The most that Rancher's controllers are given to follow a write: to grant its creator's rights, or to add up quotas.
const CONTROLLERS_TAKE: Duration = minutes(2);
const ONLY_METADATA: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";

pub const CREDENTIALS: Collection = Collection { route: &["cloudcredentials"], parent: None };
pub const CLUSTERS: Collection = Collection { route: &["clusters"], parent: None };
pub const PROJECTS: Collection = Collection { route: &["projects"], parent: Some("clusterId") };
pub const CLUSTER_BINDINGS: Collection =
    Collection { route: &["clusterroletemplatebindings"], parent: Some("clusterId") };
pub const PROJECT_BINDINGS: Collection =
    Collection { route: &["projectroletemplatebindings"], parent: Some("projectId") };
pub const REGISTRATION_TOKENS: Collection = Collection { route: &["clusterregistrationtokens"], parent: None };
pub const ROLES: Collection = Collection { route: &["roletemplates"], parent: None };
pub const GLOBAL_ROLES: Collection = Collection { route: &["globalroles"], parent: None };
pub const GLOBAL_BINDINGS: Collection = Collection { route: &["globalrolebindings"], parent: None };
pub const USERS: Collection = Collection { route: &["users"], parent: None };
pub const GROUPS: Collection = Collection { route: &["groups"], parent: None };
pub const SETTINGS: Collection = Collection { route: &["settings"], parent: None };

#[derive(Clone, Copy)]
pub struct Collection<'a> {
    /// Under `/v3`.
    pub route: &'a [&'a str],
    /// The field within whose value names are told apart.
    pub parent: Option<&'static str>,
}

impl Collection<'_> {
    fn key_of(self, object: &Object) -> String {
        self.parent.map_or_else(|| object.name().to_owned(), |parent| key(object.text(parent), object.name()))
    }
}

/// The natural key of an object that has a parent.
pub fn key(parent: &str, name: &str) -> String {
    format!("{parent}/{name}")
}

/// How one object is to be found.
pub struct Wanted<'a> {
    pub id: Option<&'a str>,
    pub marker: Option<&'a str>,
    pub key: &'a str,
    pub deleting: bool,
}

impl<'a, S> From<&Target<'a, S>> for Wanted<'a> {
    fn from(target: &Target<'a, S>) -> Self {
        Self { id: target.id, marker: target.marker, key: target.key, deleting: target.deleting }
    }
}

pub type Found = Result<Option<Object>, ProviderError>;

/// What the engine is told of an object that was looked for.
pub fn observation(found: Found, to_live: impl FnOnce(Object) -> Live) -> Observation {
    found.map(|object| object.map(to_live)).into()
}

#[derive(Deserialize)]
struct Page {
    data: Vec<Object>,
    pagination: Option<Pagination>,
}

#[derive(Deserialize)]
struct Pagination {
    next: Option<String>,
}

pub struct Api {
    http: Http,
    clock: Clock,
    last_create: Mutex<Option<Duration>>,
    last_write: Mutex<Option<Duration>>,
}

impl Api {
    pub fn new(http: Http, clock: Clock) -> Self {
        Self { http, clock, last_create: Mutex::default(), last_write: Mutex::default() }
    }

    fn is_recent(&self, moment: Duration) -> bool {
        self.clock.now() < moment + CONTROLLERS_TAKE
    }

    /// Makes a lack of quota worth another try, for as long as other writes of this run may be making room.
    pub fn while_room_may_come(&self, error: ProviderError) -> ProviderError {
        let since = *locked(&self.last_write).get_or_insert_with(|| self.clock.now());
        if self.is_recent(since) { error.because(Cause::Busy) } else { error }
    }

    pub async fn send(&self, request: Request<'_>) -> Result<Reply, ProviderError> {
        request.send().await.map_err(|error| match error.status {
            Some(401) => error.advising(
                "a Rancher token expires, after 90 days unless the server says otherwise, and one with a scope works \
                 only inside that cluster",
            ),
            // A creator who is no administrator gets the rights to an object, and to what it holds, a moment later.
            Some(403) if locked(&self.last_create).is_some_and(|at| self.is_recent(at)) => error.because(Cause::Busy),
            // Rancher did not pass the request on, so even a write is not in doubt.
            _ if error.has_code("ClusterUnavailable") => error
                .because(Cause::Busy)
                .advising("namespaces can be reached only while the cluster's agent is connected"),
            _ => error,
        })
    }

    pub async fn write(&self, request: Request<'_>) -> Result<Reply, ProviderError> {
        match self.send(request).await {
            Err(error) if error.has_code("MaxLimitExceeded") => Err(self.while_room_may_come(error)),
            reply => reply.inspect(|_| *locked(&self.last_write) = Some(self.clock.now())),
        }
    }

    async fn put(&self, request: Request<'_>) -> Result<(), ProviderError> {
        match self.write(request).await {
            Err(error) if error.status == Some(409) => Err(error.because(Cause::Busy)),
            reply => reply?.json::<Object>().map(drop),
        }
    }

    /// A list from the Kubernetes API of Rancher's own cluster.
    pub async fn kubernetes(&self, route: &[&str]) -> Result<Vec<Value>, ProviderError> {
        self.kubernetes_as("application/json", route).await
    }

    /// The same, with nothing of each item but its metadata.
    pub async fn kubernetes_metadata(&self, route: &[&str]) -> Result<Vec<Value>, ProviderError> {
        self.kubernetes_as(ONLY_METADATA, route).await
    }

    async fn kubernetes_as(&self, form: &str, route: &[&str]) -> Result<Vec<Value>, ProviderError> {
        let request = self.http.request(Method::GET, &[&["k8s", "clusters", "local"], route].concat());
        items_in(&self.send(request.header("accept", form)).await?)
    }

    /// A request to a route outside `/v3`.
    pub fn request_to(&self, method: Method, route: &[&str]) -> Request<'_> {
        self.http.request(method, route)
    }

    pub fn request(&self, method: Method, collection: Collection, id: Option<&str>) -> Request<'_> {
        let to = |id: Option<&str>| self.http.request(method, &[&["v3"], collection.route, id.as_slice()].concat());
        // The colon in an id goes unescaped, as Rancher's own clients send it.
        let is_plain = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.".contains(&byte));
        match id.and_then(|id| id.split_once(':')).filter(|(_, name)| is_plain(name)) {
            Some((parent, name)) => to(Some(parent)).verb(name),
            None => to(id),
        }
    }

    /// Every row, or those whose field has this value.
    pub async fn list(
        &self,
        collection: Collection<'_>,
        filter: Option<(&str, &str)>,
    ) -> Result<Vec<Object>, ProviderError> {
        // A list starts over when its marker has vanished, and so may show a row twice.
        let mut rows = BTreeMap::new();
        let mut markers: Vec<String> = Vec::new();
        let mut pages = PageCount::default();
        loop {
            pages.turn(&collection.route.join("/"))?;
            let query = filter.into_iter().chain(markers.last().map(|marker| ("marker", marker.as_str())));
            let request = query
                .fold(self.request(Method::GET, collection, None), |request, (name, value)| request.query(name, value));
            let page: Page = self.send(request).await.map_err(|error| pages.on_failure(error))?.json()?;
            rows.extend(page.data.into_iter().map(|row| (row.id().to_owned(), row)));
            let Some(next) = page.pagination.and_then(|pagination| pagination.next).filter(|next| !next.is_empty())
            else {
                // A filter that the server does not know is ignored.
                return Ok(rows
                    .into_values()
                    .filter(|row| filter.is_none_or(|(field, value)| row.has(field, value)))
                    .collect());
            };
            let marker =
                marker_in(&next).filter(|marker| markers.iter().filter(|seen| *seen == marker).count() < MOST_RESTARTS);
            markers.push(marker.ok_or_else(|| {
                ProviderError::new(
                    Cause::Unreachable,
                    format!("the pages of /v3/{} never end; try again", collection.route.join("/")),
                )
            })?);
        }
    }

    /// Absent only on Rancher's own word: a proxy's 404 has no code.
    pub async fn get(&self, collection: Collection<'_>, id: &str) -> Found {
        match self.send(self.request(Method::GET, collection, Some(id))).await {
            Err(error) if is_not_found(&error) => Ok(None),
            reply => reply?.json().map(Some),
        }
    }

    /// The object as it is now, for a write that sends whole maps back.
    pub async fn current(&self, collection: Collection<'_>, id: &str) -> Result<Object, ProviderError> {
        self.get(collection, id)
            .await?
            .ok_or_else(|| ProviderError::refused(format!("Rancher has no `{id}`; plan again")))
    }

    /// An object that a spec names by its id. `what` is its type, as people call it.
    pub async fn existing(&self, collection: Collection<'_>, what: &str, id: &str) -> Result<Object, ProviderError> {
        let missing =
            || ProviderError::refused(format!("what it names is not in Rancher; check that the {what} {id} exists"));
        self.get(collection, id).await?.ok_or_else(missing)
    }

    /// One answer for each, in order.
    pub async fn find(&self, collection: Collection<'_>, wanted: &[Wanted<'_>]) -> Result<Vec<Found>, ProviderError> {
        let one_by_one = wanted.len() <= FEW && wanted.iter().all(|one| one.id.is_some());
        let rows = if one_by_one {
            Vec::new()
        } else {
            self.list(collection, collection.parent.zip(shared_parent(wanted))).await?
        };
        let by_id: HashMap<_, _> = rows.iter().map(|row| (row.id(), row)).collect();
        let by_marker: HashMap<_, _> = rows.iter().filter_map(|row| Some((row.label(MARKER_LABEL)?, row))).collect();
        let mut by_key: HashMap<_, Vec<_>> = HashMap::new();
        rows.iter()
            .filter(|row| !row.is_removing())
            .for_each(|row| by_key.entry(collection.key_of(row)).or_default().push(row));

        let find_one = async |one: &Wanted<'_>| match (one.id, one.marker) {
            (Some(id), _) => match by_id.get(id) {
                Some(row) => Ok(Some(Object::clone(row))),
                // A list leaves out what the caller may not see, so it cannot prove absence.
                None => self.confirm(collection, id, one.deleting).await,
            },
            (None, Some(marker)) => Ok(by_marker.get(marker).copied().cloned()),
            (None, None) => match by_key.get(one.key).map_or(&[][..], Vec::as_slice) {
                [] => Ok(None),
                [only] => Ok(Some(Object::clone(only))),
                namesakes => Err(ambiguity(namesakes)),
            },
        };
        Ok(join_all(wanted.iter().map(find_one).collect::<Vec<_>>()).await)
    }

    async fn confirm(&self, collection: Collection<'_>, id: &str, deleting: bool) -> Found {
        match self.get(collection, id).await {
            // For a caller who is no administrator, the right to read goes with the object.
            Err(error) if deleting && (error.has_code("Forbidden") || error.has_code("PermissionDenied")) => Ok(None),
            Err(error) if error.status == Some(403) && error.cause == Cause::Denied => {
                Err(error.advising("if it has been deleted, which can look the same, run `reconcile state forget`"))
            }
            found => found,
        }
    }

    pub async fn create(&self, collection: Collection<'_>, body: &Value) -> Result<Object, ProviderError> {
        let reply = self.write(self.request(Method::POST, collection, None).json(body)).await;
        if reply.as_ref().err().is_none_or(|error| error.cause == Cause::OutcomeUnknown) {
            *locked(&self.last_create) = Some(self.clock.now());
        }
        match reply {
            Err(error) if error.has_code("AlreadyExists") || error.has_code("NotUnique") => {
                Err(error.because(Cause::Exists))
            }
            reply => reply?.json(),
        }
    }

    /// Merges the body into the object.
    pub async fn update(&self, collection: Collection<'_>, id: &str, body: &Value) -> Result<(), ProviderError> {
        self.put(self.request(Method::PUT, collection, Some(id)).json(body)).await
    }

    /// Clears whatever the body leaves out. Never for a cluster.
    pub async fn replace(&self, collection: Collection<'_>, id: &str, body: &Value) -> Result<(), ProviderError> {
        self.put(self.request(Method::PUT, collection, Some(id)).query("_replace", "true").json(body)).await
    }

    pub async fn delete(&self, collection: Collection<'_>, live: &Live, _: &DeletePermit) -> Result<(), ProviderError> {
        // A grant that reads as absent is known only by the id in its record.
        let seen = Object::of(live).ok();
        let id =
            seen.map(Object::id).or(live.id.as_deref()).ok_or_else(|| ProviderError::refused("its id is not known"))?;
        if seen.is_some_and(Object::is_removing) {
            return Ok(());
        }
        match self.write(self.request(Method::DELETE, collection, Some(id))).await {
            // The right to delete it went with the project or cluster that it was in.
            Err(error) if seen.is_none() && error.status == Some(403) => Ok(()),
            Err(error) if !is_not_found(&error) => Err(error),
            _ => Ok(()),
        }
    }
}

pub fn is_not_found(error: &ProviderError) -> bool {
    error.status == Some(404) && error.has_code("NotFound")
}

/// Only the marker is taken from a link, since behind a proxy the link may name an inner address.
fn marker_in(link: &str) -> Option<String> {
    Url::parse(link).ok()?.query_pairs().find(|(name, _)| name == "marker").map(|(_, marker)| marker.into_owned())
}

/// A marked object may have been made under a parent that the spec no longer names.
fn shared_parent<'a>(wanted: &[Wanted<'a>]) -> Option<&'a str> {
    let parent_of = |one: &Wanted<'a>| Some(one.key.split_once('/').filter(|_| one.marker.is_none())?.0);
    let first = parent_of(wanted.first()?)?;
    wanted.iter().all(|one| parent_of(one) == Some(first)).then_some(first)
}

fn ambiguity(namesakes: &[&Object]) -> ProviderError {
    let ids: Vec<_> = namesakes.iter().map(|object| object.id()).collect();
    ProviderError::refused(format!(
        "{} are all named `{}`; rename or delete all but one in Rancher",
        ids.join(", "),
        namesakes[0].name()
    ))
}
