//! What every `/v3` type shares: lists, merging updates, derived states and lingering deletes.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::people::{ANY_CONTEXT, GLOBAL_ROLES, built_in_roles, role};
use super::quotas::{CONTAINER_LIMITS, DEFAULT_QUOTA, QUOTA};
use super::validation::{check_metadata, field_refusal, refusal};
use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::exchange::{Reply, Request};
use crate::sandbox::script::{Stage, Timeline, Trigger};
use crate::units::seconds;

const PAGE: usize = 1000;
const LARGEST_PAGE: usize = 10_000;
/// How long a creator who is no administrator waits for the rights to a new object.
const RIGHTS_ARRIVE: Duration = seconds(2);
/// Objects within an object, and the schemas that they name in a `type` key of their own.
const NESTED: [(&str, &str); 7] = [
    ("/resourceQuota", "projectResourceQuota"),
    ("/resourceQuota/limit", "resourceQuotaLimit"),
    ("/resourceQuota/usedLimit", "resourceQuotaLimit"),
    ("/namespaceDefaultResourceQuota", "namespaceResourceQuota"),
    ("/namespaceDefaultResourceQuota/limit", "resourceQuotaLimit"),
    ("/containerDefaultResourceLimit", "containerResourceLimit"),
    ("/eksConfig", "eksClusterConfigSpec"),
];
pub const CREATOR: &str = "user-sandbox";

pub type Answer = Result<Reply, Reply>;

#[derive(Clone, Copy, PartialEq)]
pub enum Type<'a> {
    Credential,
    Cluster,
    RegistrationToken,
    Project,
    /// Of this cluster.
    Namespace(&'a str),
    ClusterBinding,
    ProjectBinding,
    Role,
    User,
    Group,
    GlobalRole,
    GlobalBinding,
    /// It and the rest are served by Kubernetes alone.
    Secret,
    /// Of this cluster, which is not `local`.
    RemoteSecret(&'a str),
    BuiltCluster,
    /// Of this driver.
    MachineConfig(&'a str),
}

impl<'a> Type<'a> {
    pub fn secrets_of(cluster: &'a str) -> Self {
        if cluster == "local" { Self::Secret } else { Self::RemoteSecret(cluster) }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Credential => "cloudCredential",
            Self::Cluster => "cluster",
            Self::RegistrationToken => "clusterRegistrationToken",
            Self::Project => "project",
            Self::Namespace(_) => "namespace",
            Self::ClusterBinding => "clusterRoleTemplateBinding",
            Self::ProjectBinding => "projectRoleTemplateBinding",
            Self::Role => "roleTemplate",
            Self::User => "user",
            Self::Group => "group",
            Self::GlobalRole => "globalRole",
            Self::GlobalBinding => "globalRoleBinding",
            Self::Secret | Self::RemoteSecret(_) => "secret",
            Self::MachineConfig(_) => "machineConfig",
            Self::BuiltCluster => "provisioningCluster",
        }
    }

    pub fn not_found(self, id: &str) -> String {
        let resource = match self {
            Self::Credential | Self::Secret | Self::RemoteSecret(_) => "secrets".to_owned(),
            Self::BuiltCluster => "clusters.provisioning.cattle.io".to_owned(),
            Self::MachineConfig(driver) => format!("{driver}configs.rke-machine-config.cattle.io"),
            Self::Namespace(_) => "namespaces".to_owned(),
            other => format!("{}s.management.cattle.io", other.name().to_lowercase()),
        };
        format!("{resource} \"{}\" not found", id.rsplit(':').next().unwrap_or(id))
    }

    /// How long finalizers hold it after a delete.
    fn lingers(self) -> Option<Duration> {
        match self {
            Self::Cluster | Self::BuiltCluster | Self::Namespace(_) => Some(seconds(5)),
            Self::Project | Self::ClusterBinding | Self::ProjectBinding | Self::GlobalBinding => Some(seconds(2)),
            _ => None,
        }
    }

    /// Whether the right to it comes and goes with the object.
    fn is_owned(self) -> bool {
        matches!(self, Self::Credential | Self::Cluster | Self::Project | Self::Namespace(_))
    }

    fn path(self) -> String {
        match self {
            Self::Namespace(cluster) => format!("/v3/cluster/{cluster}/namespaces"),
            Self::RemoteSecret(cluster) => format!("/v3/cluster/{cluster}/secrets"),
            Self::MachineConfig(driver) => format!("/v3/{driver}/machineConfigs"),
            other => format!("/v3/{}s", other.name()),
        }
    }

    /// What a scenario's script calls an object, for the types that have a state.
    fn scripted_as(self, fields: &Value) -> Option<String> {
        let kind = match self {
            Self::Cluster => "RancherCluster",
            Self::Project => "RancherProject",
            Self::Namespace(_) => "RancherNamespace",
            Self::BuiltCluster => {
                return Some(format!("RancherProvisionedCluster/{}", text(&fields["metadata"]["name"])));
            }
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
    fn standing(fields: Value) -> Self {
        let timeline = Timeline::new([("active", Duration::ZERO, "")].into_iter(), 0, 1.0);
        Self { fields, timeline, made_at: 0, gone_at: None }
    }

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

    /// A token whose name starts with `standard` is that of a user who is no administrator.
    pub fn is_standard_user(&self) -> bool {
        self.request.header("authorization").is_some_and(|header| header.starts_with("Bearer standard"))
    }

    pub fn is_older_than(&self, object: &Object, age: Duration) -> bool {
        self.cloud.now - object.made_at >= self.cloud.real(age)
    }

    fn may_see(&self, of: Type, object: &Object) -> bool {
        !(self.is_standard_user() && of.is_owned()) || self.is_older_than(object, RIGHTS_ARRIVE)
    }

    /// As the caller finds it. A standard user has no right to what is new, or gone.
    pub fn find_as_caller(&self, of: Type, id: &str, view: View) -> Result<Object, Reply> {
        match self.find(of, id, view) {
            Ok(object) if self.may_see(of, &object) => Ok(object),
            Err(missing) if !(self.is_standard_user() && of.is_owned()) || matches!(of, Type::Namespace(_)) => {
                Err(missing)
            }
            _ => Err(refusal(403, "Forbidden", &format!("{}s \"{id}\" is forbidden", of.name()))),
        }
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
        stored.filter(|object| self.remains(object)).ok_or_else(|| refusal(404, "NotFound", &of.not_found(id)))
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
    pub fn accepted(&self, known: &[&str]) -> Result<Value, Reply> {
        let given = known.iter().chain(&["labels", "annotations"]).map(|name| (*name, &self.request.body[name]));
        let mut fields: Value =
            given.filter(|(_, value)| !value.is_null()).map(|(name, value)| (name, trimmed(value))).collect();
        for (pointer, _) in NESTED {
            fields.pointer_mut(pointer).and_then(Value::as_object_mut).map(|nested| nested.shift_remove("type"));
        }
        for name in [QUOTA, DEFAULT_QUOTA, CONTAINER_LIMITS] {
            if fields.get(name).is_some_and(|limits| !limits.is_object()) {
                return Err(field_refusal("InvalidFormat", name, ""));
            }
        }
        check_metadata(&fields).map(|()| fields)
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
        let Some(lingers) = of.lingers() else {
            self.cloud.remove(&self.collection(of), object.id());
            return Reply::empty(204);
        };
        if !object.is_removing() {
            object.gone_at = Some(self.cloud.now + self.cloud.real(lingers));
            object.fields["removed"] = jiff::Timestamp::now().strftime("%FT%TZ").to_string().into();
            self.save(of, &object);
        }
        Reply::json(200, &self.show(of, &object))
    }

    /// The answer to a GET, and the refusal of anything else.
    pub fn read(&self, of: Type, route: &[&str]) -> Answer {
        match (self.request.method.as_str(), route) {
            ("GET", []) => Ok(self.list(of)),
            ("GET", [id]) => Ok(Reply::json(200, &self.show(of, &self.find_as_caller(of, id, View::Lagging)?))),
            (method, _) => Err(refusal(405, "MethodNotAllow", &format!("Method {method} not supported"))),
        }
    }

    fn list(&self, of: Type) -> Reply {
        let request = self.request;
        let filters = ["name", "username", "clusterId", "projectId", "userId", "roleTemplateId"]
            .map(|field| (field, request.parameter(field)));
        let filters: Vec<_> = filters.iter().filter_map(|(field, value)| Some((*field, value.as_deref()?))).collect();
        let mut rows = self.all(of, View::Lagging);
        if of == Type::Role {
            rows.extend(built_in_roles().map(|(id, context)| Object::standing(role(id, context))));
            rows.sort_by(|one, other| one.id().cmp(other.id()));
        }
        rows.retain(|row| self.may_see(of, row) && filters.iter().all(|(field, value)| row.fields[field] == *value));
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

    pub fn show(&self, of: Type, object: &Object) -> Value {
        let mut shown = object.fields.clone();
        let link = format!("{}{}/{}", self.request.origin, of.path(), object.id());
        shown["type"] = of.name().into();
        // A namespace's come out of annotations, as they were stored.
        for (pointer, schema) in NESTED.into_iter().filter(|_| !matches!(of, Type::Namespace(_))) {
            if let Some(Value::Object(nested)) = shown.pointer_mut(pointer) {
                nested.insert("type".into(), format!("/v3/schemas/{schema}").into());
            }
        }
        for rule in
            shown.get_mut("rules").and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
        {
            rule.insert("type".into(), "/v3/schemas/policyRule".into());
        }
        shown["links"] = json!({ "self": link, "update": link, "remove": link });
        shown["actions"] = match of {
            Type::Cluster => json!({ "generateKubeconfig": format!("{link}?action=generateKubeconfig") }),
            Type::Namespace(_) => json!({ "move": format!("{link}?action=move") }),
            Type::User => json!({ "setpassword": format!("{link}?action=setpassword") }),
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
    let is_cluster = |id: &str| id == "local" || foreign(id, if id.starts_with("c-m-") { "c-m-" } else { "c-" });
    let fields = match (of, id.split_once(':')) {
        (Type::Cluster, None) if is_cluster(id) => json!({ "id": id, "name": id, "internal": id == "local" }),
        (Type::Project, Some((cluster, name))) if is_cluster(cluster) && foreign(name, "p-") => {
            json!({ "id": id, "name": name, "clusterId": cluster, "backingNamespace": name })
        }
        (Type::Credential, Some((_, name))) if foreign(name, "cc-") => json!({ "id": id, "name": name }),
        (Type::Role, None) if foreign(id, "rt-") => role(id, ANY_CONTEXT),
        (Type::Role, None) => role(id, built_in_roles().find(|(known, _)| *known == id)?.1),
        (Type::User, None) if foreign(id, "u-") || foreign(id, "user-") => json!({ "id": id, "enabled": true }),
        (Type::GlobalRole, None) if GLOBAL_ROLES.contains(&id) || foreign(id, "gr-") => json!({ "id": id }),
        (Type::Group, None) if foreign(id, "g-") => json!({ "id": id }),
        _ => return None,
    };
    Some(Object::standing(fields))
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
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
                if name == "tags" || name == "extended" { *slot = change.clone() } else { merge(slot, change) }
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
