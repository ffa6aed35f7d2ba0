//! Confluent Cloud's control plane. An id that it never gave out names something that was there from the start.

pub mod access;
mod clusters;
mod estate;
mod identity;
mod networking;
mod services;
mod shapes;
mod storage;
mod store;
mod table;
mod tokens;
mod uploads;

use serde_json::json;

use self::shapes::{ORGANIZATION, shown};
use self::store::{Made, Stored};
use self::table::{Collection, PARENT, Update, collections, require, set, take, text, texts};
use super::replies::{error, forbidden, is_deleted, list_reply};
use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::exchange::{Reply, Request};

pub fn handle(cloud: &mut Cloud, request: &Request) -> Option<Reply> {
    if let Some(reply) = tokens::handle(cloud, request).or_else(|| storage::handle(cloud, request)) {
        return Some(reply);
    }
    let (method, route) = (request.method.as_str(), request.route());
    match (method, route.as_slice()) {
        ("GET", ["org", "v2", "organizations"]) => {
            return Some(list_reply("org/v2", "Organization", json!({}), vec![shapes::organization(request)]));
        }
        ("GET", ["org", "v2", "organizations", ORGANIZATION]) => {
            return Some(Reply::json(200, &shapes::organization(request)));
        }
        ("GET", ["org", "v2", "organizations", ..]) => return Some(forbidden()),
        // The vendor's own client asks only to see whether a new key works.
        ("GET", ["tableflow", "v1", "regions"]) => {
            return Some(list_reply("tableflow/v1", "Region", json!({}), Vec::new()));
        }
        ("GET", ["fcpm", "v2", "regions"]) => {
            return Some(list_reply("fcpm/v2", "Region", json!({}), services::flink_regions(request)));
        }
        _ => {}
    }
    let (place, id) = collections().find_map(|collection| Place::of(collection, request, &route))?;
    if request.header("authorization").is_none() {
        return Some(error(401, "Unauthorized"));
    }
    let collection = place.collection;
    if is_deleted(cloud, place.parent) {
        return Some((collection.missing)());
    }
    let writable = !collection.is(&estate::REGISTRIES);
    let made = if request.header("authorization") == Some("Bearer scenario") { Made::LongAgo } else { Made::Now };
    let reply = match (method, id, collection.update) {
        ("GET", None, _) => place.list(cloud),
        ("GET", Some(id), _) => place
            .find(cloud, id, View::Lagging)
            .or_else(|refusal| clusters::from_the_start(cloud, request, collection, id).ok_or(refusal))
            .map(|stored| Reply::json(200, &shown(cloud, request, collection, &stored))),
        ("POST", None, _) if writable => place.create(cloud, made),
        ("PATCH", Some(id), Update::Patch(_)) | ("PUT", Some(id), Update::Put(_)) => place
            .find(cloud, id, View::Current)
            .and_then(|stored| store::update(cloud, collection, stored, &request.body))
            .map(|stored| Reply::json(200, &shown(cloud, request, collection, &stored))),
        ("DELETE", Some(id), _) if writable => place.delete(cloud, id, made),
        _ => return None,
    };
    Some(reply.unwrap_or_else(|refusal| refusal))
}

/// The collection that a request is for.
struct Place<'r> {
    collection: &'static Collection,
    request: &'r Request,
    /// Empty unless the path is nested.
    parent: &'r str,
}

impl<'r> Place<'r> {
    /// With the id of the object, if the route names one.
    fn of(collection: &'static Collection, request: &'r Request, route: &[&'r str]) -> Option<(Self, Option<&'r str>)> {
        let (mut route, mut parent) = (route.iter().copied(), "");
        for expected in collection.path.split('/') {
            match route.next()? {
                id if expected == "*" => parent = id,
                word if word == expected => {}
                _ => return None,
            }
        }
        let id = route.next();
        route.next().is_none().then_some((Self { collection, request, parent }, id))
    }

    fn holds(&self, stored: &Stored) -> bool {
        self.parent.is_empty() || stored.text(PARENT) == self.parent
    }

    /// The field, and the id that it must hold. An update names it in its body.
    fn environment(&self) -> Result<Option<(&'static str, String)>, Reply> {
        let Some(pointer) = self.collection.environment else { return Ok(None) };
        let id = match self.request.method.as_str() {
            "PATCH" => text(&self.request.body, pointer).to_owned(),
            _ => self.request.parameter("environment").unwrap_or_default(),
        };
        require(!id.is_empty(), 400, "environment is required")?;
        Ok(Some((pointer, id)))
    }

    fn find(&self, cloud: &Cloud, id: &str, view: View) -> Result<Stored, Reply> {
        let environment = self.environment()?;
        let inside = |stored: &Stored| environment.iter().all(|(pointer, id)| stored.text(pointer) == id);
        let stored = store::get(cloud, self.collection, id, view);
        stored.filter(|stored| self.holds(stored) && inside(stored)).ok_or_else(self.collection.missing)
    }

    fn create(&self, cloud: &mut Cloud, made: Made) -> Result<Reply, Reply> {
        let mut body = self.request.body.clone();
        take(&mut body, PARENT);
        if !self.parent.is_empty() {
            set(&mut body, PARENT, self.parent);
        }
        let stored = store::create(cloud, self.collection, body, made)?;
        let mut shown = shown(cloud, self.request, self.collection, &stored);
        if self.collection.is(&estate::KEYS) {
            shown["spec"]["secret"] = access::secret_of(&stored.id).into();
        }
        Ok(Reply::json(if stored.body.get("spec").is_some() { 202 } else { 201 }, &shown))
    }

    fn delete(&self, cloud: &mut Cloud, id: &str, made: Made) -> Result<Reply, Reply> {
        let stored = self.find(cloud, id, View::Current)?;
        let shown = shown(cloud, self.request, self.collection, &stored);
        store::delete(cloud, self.collection, stored, made)?;
        Ok(if self.collection.delete_returns_it { Reply::json(200, &shown) } else { Reply::empty(204) })
    }

    fn list(&self, cloud: &Cloud) -> Result<Reply, Reply> {
        let Self { collection, request, .. } = self;
        let mut all = store::list(cloud, collection, View::Lagging);
        all.retain(|stored| self.holds(stored));
        match self.environment()? {
            Some((_, gone)) if is_deleted(cloud, &gone) => return Err(forbidden()),
            Some((pointer, id)) => all.retain(|stored| stored.text(pointer) == id),
            None => {}
        }
        for (parameter, pointer, required) in collection.filters {
            match request.parameter(parameter) {
                Some(part) if *parameter == "crn_pattern" => all.retain(|stored| stored.text(pointer).contains(&part)),
                Some(gone) if *parameter == "environment" && is_deleted(cloud, &gone) => return Err(forbidden()),
                Some(value) => all.retain(|stored| texts(&stored.body, pointer).contains(&value.as_str())),
                None => require(!required, 400, &format!("{parameter} is required"))?,
            }
        }
        let (usual, largest) = collection.page;
        let size = request.parameter("page_size").map_or(Some(usual), |size| size.parse().ok());
        let size = size.filter(|size| (1..=largest).contains(size)).ok_or_else(|| error(400, "Invalid page_size"))?;
        let after = request.parameter("page_token").unwrap_or_default();
        all.retain(|stored| stored.id > after);
        let url = format!("{}{}", request.origin, request.path);
        let mut metadata = json!({ "first": url });
        if all.len() > size {
            all.truncate(size);
            metadata["next"] = format!("{url}?page_token={}", all[size - 1].id).into();
        }
        let data = all.iter().map(|stored| shown(cloud, request, collection, stored)).collect();
        Ok(list_reply(collection.api_version(), collection.kind, metadata, data))
    }
}
