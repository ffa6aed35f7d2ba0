//! What every `/v3` type shares: lists, merging updates, derived states and lingering deletes.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::exchange::{Reply, Request};
use crate::sandbox::script::{Stage, Timeline, Trigger};
use crate::units::seconds;

const PAGE: usize = 1000;
const LARGEST_PAGE: usize = 10_000;
const REMOVAL_TAKES: Duration = seconds(5);
pub const CREATOR: &str = "user-sandbox";

pub type Answer = Result<Reply, Reply>;

#[derive(Clone, Copy, PartialEq)]
pub enum Type<'a> {
    Credential,
    Cluster,
    Project,
    /// Of this cluster.
    Namespace(&'a str),
    ClusterBinding,
    ProjectBinding,
}

impl Type<'_> {
    pub fn name(self) -> &'static str {
        match self {
            Self::Credential => "cloudCredential",
            Self::Cluster => "cluster",
            Self::Project => "project",
            Self::Namespace(_) => "namespace",
            Self::ClusterBinding => "clusterRoleTemplateBinding",
            Self::ProjectBinding => "projectRoleTemplateBinding",
        }
    }

    fn path(self) -> String {
        match self {
            Self::Namespace(cluster) => format!("/v3/cluster/{cluster}/namespaces"),
            other => format!("/v3/{}s", other.name()),
        }
    }

    /// What a scenario's script calls an object, for the types that have a state.
    fn scripted_as(self, fields: &Value) -> Option<String> {
        let kind = match self {
            Self::Cluster => "RancherCluster",
            Self::Project => "RancherProject",
            Self::Namespace(_) => "RancherNamespace",
            _ => return None,
        };
        Some(format!("{kind}/{}", text(&fields["name"])))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Object {
    pub fields: Value,
    pub timeline: Timeline,
    pub made_at: i64,
    /// When its removal ends.
    gone_at: Option<i64>,
}

impl Object {
    pub fn id(&self) -> &str {
        text(&self.fields["id"])
    }

    pub fn is_removing(&self) -> bool {
        self.gone_at.is_some()
    }
}

/// One Rancher server, at the moment of one request.
pub struct Server<'a> {
    pub cloud: &'a mut Cloud,
    pub request: &'a Request,
}

impl Server<'_> {
    fn collection(&self, of: Type) -> String {
        let host = self.request.host();
        let served = host.starts_with("127.0.0.1") || host.starts_with("localhost");
        format!("rancher/{}{}", if served { "loopback" } else { host }, of.path())
    }

    fn remains(&self, object: &Object) -> bool {
        object.gone_at.is_none_or(|end| self.cloud.now < end)
    }

    pub fn all(&self, of: Type, view: View) -> Vec<Object> {
        let objects = self.cloud.list::<Object>(&self.collection(of), view).into_iter();
        objects.map(|(_, object)| object).filter(|object| self.remains(object)).collect()
    }

    pub fn find(&self, of: Type, id: &str, view: View) -> Result<Object, Reply> {
        let stored = self.cloud.get::<Object>(&self.collection(of), id, view).or_else(|| presumed(of, id));
        stored
            .filter(|object| self.remains(object))
            .ok_or_else(|| refusal(404, "NotFound", &format!("{}s \"{id}\" not found", of.name())))
    }

    pub fn save(&mut self, of: Type, object: &Object) {
        self.cloud.put(&self.collection(of), object.id(), object);
    }

    /// Removes at once whatever the test picks.
    pub fn purge(&mut self, of: Type, doomed: impl Fn(&Value) -> bool) {
        for object in self.all(of, View::Current).iter().filter(|object| doomed(&object.fields)) {
            self.cloud.remove(&self.collection(of), object.id());
        }
    }

    /// The fields of the request that the type takes. The rest are dropped without a word.
    pub fn accepted(&self, known: &[&str]) -> Value {
        let given = known.iter().chain(&["labels", "annotations"]).map(|name| (*name, &self.request.body[name]));
        given.filter(|(_, value)| !value.is_null()).map(|(name, value)| (name, trimmed(value))).collect()
    }

    /// An object that a controller made.
    pub fn insert(&mut self, of: Type, id: &str, mut fields: Value, states: &[(&str, Duration)]) -> Object {
        fields["id"] = id.into();
        fields["created"] = jiff::Timestamp::now().strftime("%FT%TZ").to_string().into();
        let resource = of.scripted_as(&fields).unwrap_or_default();
        let object = Object {
            fields,
            timeline: self.cloud.begin_timeline(&resource, Trigger::Create, states),
            made_at: self.cloud.now,
            gone_at: None,
        };
        self.save(of, &object);
        object
    }

    /// An object that the caller made.
    pub fn create(&mut self, of: Type, id: &str, mut fields: Value, states: &[(&str, Duration)]) -> Reply {
        fields["creatorId"] = CREATOR.into();
        merge(&mut fields, &json!({ "labels": { "cattle.io/creator": "norman" } }));
        let object = self.insert(of, id, fields, states);
        Reply::json(201, &self.show(of, &object))
    }

    pub fn update(&mut self, of: Type, mut object: Object, mut changes: Value) -> Reply {
        for name in ["labels", "annotations"] {
            if let Some(sent) = changes.as_object_mut().and_then(|changes| changes.remove(name)) {
                object.fields[name] = replace_unreserved(&object.fields[name], &sent);
            }
        }
        merge(&mut object.fields, &changes);
        self.save(of, &object);
        Reply::json(200, &self.show(of, &object))
    }

    pub fn delete(&mut self, of: Type, mut object: Object) -> Reply {
        if of.scripted_as(&object.fields).is_none() {
            self.cloud.remove(&self.collection(of), object.id());
            return Reply::empty(204);
        }
        if !object.is_removing() {
            object.gone_at = Some(self.cloud.now + self.cloud.real(REMOVAL_TAKES));
            object.fields["removed"] = jiff::Timestamp::now().strftime("%FT%TZ").to_string().into();
            self.save(of, &object);
        }
        Reply::json(200, &self.show(of, &object))
    }

    /// The answer to a GET, and the refusal of anything else.
    pub fn read(&self, of: Type, route: &[&str]) -> Answer {
        match (self.request.method.as_str(), route) {
            ("GET", []) => Ok(self.list(of)),
            ("GET", [id]) => Ok(Reply::json(200, &self.show(of, &self.find(of, id, View::Lagging)?))),
            (method, _) => Err(refusal(405, "MethodNotAllow", &format!("Method {method} not supported"))),
        }
    }

    fn list(&self, of: Type) -> Reply {
        let request = self.request;
        let filters = ["name", "clusterId", "projectId"].map(|field| (field, request.parameter(field)));
        let filters: Vec<_> = filters.iter().filter_map(|(field, value)| Some((*field, value.as_deref()?))).collect();
        let mut rows = self.all(of, View::Lagging);
        rows.retain(|row| filters.iter().all(|(field, value)| row.fields[field] == *value));
        let limit = request.parameter("limit").map_or(PAGE, |limit| limit.parse().unwrap_or(LARGEST_PAGE));
        let limit = limit.clamp(1, LARGEST_PAGE);
        // A marker that has vanished starts the list over.
        let marker = request.parameter("marker");
        let start = rows.iter().position(|row| Some(row.id()) == marker.as_deref()).unwrap_or(0);
        let mut pagination = json!({ "limit": limit, "total": rows.len(), "partial": rows.len() > limit });
        if let Some(next) = rows.get(start + limit) {
            let mut query = url::form_urlencoded::Serializer::new(String::new());
            query.extend_pairs(&filters).append_pair("limit", &limit.to_string()).append_pair("marker", next.id());
            pagination["next"] = format!("{}{}?{}", request.origin, request.path, query.finish()).into();
        }
        let data: Vec<_> = rows.iter().skip(start).take(limit).map(|row| self.show(of, row)).collect();
        Reply::json(200, &json!({ "type": "collection", "pagination": pagination, "data": data }))
    }

    /// A scripted state is Rancher's own word, and may end in `/error` or `/unready`.
    pub fn stage(&self, of: Type, object: &Object) -> Option<Stage> {
        let mut stage = self.cloud.stage(&of.scripted_as(&object.fields)?, &object.timeline);
        if object.is_removing() {
            (stage.state, stage.message) = ("removing".into(), String::new());
        }
        Some(stage)
    }

    fn show(&self, of: Type, object: &Object) -> Value {
        let mut shown = object.fields.clone();
        let link = format!("{}{}/{}", self.request.origin, of.path(), object.id());
        shown["type"] = of.name().into();
        shown["links"] = json!({ "self": link, "update": link, "remove": link });
        shown["actions"] = match of {
            Type::Cluster => json!({ "generateKubeconfig": format!("{link}?action=generateKubeconfig") }),
            Type::Namespace(_) => json!({ "move": format!("{link}?action=move") }),
            _ => json!({}),
        };
        let Some(Stage { state, message, .. }) = self.stage(of, object) else { return shown };
        let (state, flag) = state.split_once('/').unwrap_or((&state, ""));
        shown["state"] = state.into();
        shown["transitioning"] = match (state, flag) {
            ("error", _) | (_, "error") => "error",
            ("active", _) => "no",
            _ => "yes",
        }
        .into();
        shown["transitioningMessage"] = message.into();
        if of == Type::Cluster && flag != "unready" {
            let status = match state {
                "active" | "updating" => "True",
                "unavailable" | "error" => "False",
                _ => "Unknown",
            };
            shown["conditions"] =
                ["Ready", "Connected", "Updated"].map(|name| json!({ "type": name, "status": status })).into();
        }
        shown
    }
}

/// A parent that specs only refer to is there from the start. Ids that end in six digits are the sandbox's own.
fn presumed(of: Type, id: &str) -> Option<Object> {
    let foreign = |id: &str, prefix: &str| {
        id.strip_prefix(prefix).is_some_and(|rest| rest.len() != 6 || !rest.bytes().all(|byte| byte.is_ascii_digit()))
    };
    let is_cluster = |id: &str| id == "local" || foreign(id, "c-");
    let fields = match (of, id.split_once(':')) {
        (Type::Cluster, None) if is_cluster(id) => json!({ "id": id, "name": id, "internal": id == "local" }),
        (Type::Project, Some((cluster, name))) if is_cluster(cluster) && foreign(name, "p-") => {
            json!({ "id": id, "name": name, "clusterId": cluster, "backingNamespace": name })
        }
        (Type::Credential, Some((_, name))) if foreign(name, "cc-") => json!({ "id": id, "name": name }),
        _ => return None,
    };
    Some(Object {
        fields,
        timeline: Timeline::new([("active", Duration::ZERO, "")].into_iter(), 0, 1.0),
        made_at: 0,
        gone_at: None,
    })
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn refusal(status: u16, code: &str, message: &str) -> Reply {
    Reply::json(status, &json!({ "type": "error", "status": status, "code": code, "message": message }))
}

/// Rancher names the field apart, and often gives no message.
pub fn field_refusal(code: &str, field: &str, message: &str) -> Reply {
    Reply::json(422, &json!({ "type": "error", "status": 422, "code": code, "fieldName": field, "message": message }))
}

pub fn required<'v>(fields: &'v Value, name: &str) -> Result<&'v str, Reply> {
    fields[name].as_str().filter(|value| !value.is_empty()).ok_or_else(|| field_refusal("MissingRequired", name, ""))
}

pub fn dns_label(fields: &Value) -> Result<&str, Reply> {
    let name = required(fields, "name")?;
    let plain = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    if plain && name.len() < 64 && name.trim_matches('-') == name {
        return Ok(name);
    }
    Err(field_refusal(
        "InvalidFormat",
        "name",
        "a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-'",
    ))
}

fn trimmed(value: &Value) -> Value {
    match value {
        Value::String(text) => text.trim().into(),
        Value::Object(fields) => fields.iter().map(|(name, value)| (name, trimmed(value))).collect(),
        other => other.clone(),
    }
}

/// Objects merge, and anything else is replaced: an empty list or map empties what was there.
pub fn merge(target: &mut Value, changes: &Value) {
    match (target, changes) {
        (Value::Object(target), Value::Object(changes)) => {
            for (name, change) in changes.iter().filter(|(_, change)| !change.is_null()) {
                let slot = target.entry(name).or_insert(Value::Null);
                if name == "tags" { *slot = change.clone() } else { merge(slot, change) }
            }
        }
        (target, changes) => *target = changes.clone(),
    }
}

fn replace_unreserved(current: &Value, sent: &Value) -> Value {
    let entries = |map: &Value, reserved: bool| {
        let entries = map.as_object().cloned().unwrap_or_default().into_iter();
        entries.filter(move |(key, _)| key.contains("cattle.io/") == reserved)
    };
    entries(current, true).chain(entries(sent, false)).collect::<Map<_, _>>().into()
}
