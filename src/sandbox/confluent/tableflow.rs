//! Tableflow's topics and catalog integrations. No table is written, and no catalog is called.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::replies::{error, forbidden, is_deleted, page};
use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::exchange::{Reply, Request};
use crate::sandbox::script::{Timeline, Trigger};
use crate::units::seconds;

struct Collection {
    path: &'static str,
    kind: &'static str,
    ready: &'static str,
    /// The member of `spec` that has a `kind`, and for each kind the fields that it requires.
    variant: &'static str,
    variants: &'static [(&'static str, &'static [&'static str])],
}

const TOPICS: Collection = Collection {
    path: "tableflow-topics",
    kind: "TableflowTopic",
    ready: "RUNNING",
    variant: "storage",
    variants: &[
        ("Managed", &[]),
        ("ByobAws", &["bucket_name", "provider_integration_id"]),
        ("AzureDataLakeStorageGen2", &["storage_account_name", "container_name", "provider_integration_id"]),
    ],
};

const CATALOGS: Collection = Collection {
    path: "catalog-integrations",
    kind: "CatalogIntegration",
    ready: "CONNECTED",
    variant: "config",
    variants: &[
        ("AwsGlue", &["provider_integration_id"]),
        ("Snowflake", &["endpoint", "client_id", "client_secret", "warehouse", "allowed_scope"]),
        ("Unity", &["workspace_endpoint", "catalog_name", "client_id", "client_secret"]),
    ],
};

#[derive(Serialize, Deserialize)]
struct Stored {
    /// Its display name.
    resource_name: String,
    /// Its credentials are masked as they arrive, and never kept.
    spec: Value,
    timeline: Timeline,
}

pub fn handle(cloud: &mut Cloud, request: &Request) -> Option<Reply> {
    let route = request.route();
    let ["tableflow", "v1", path, key @ ..] = route.as_slice() else { return None };
    let collection = [&TOPICS, &CATALOGS].into_iter().find(|collection| collection.path == *path)?;
    let named = |member: &str, parameter| match request.method.as_str() {
        "POST" | "PATCH" => request.body["spec"][member]["id"].as_str().map(String::from),
        _ => request.parameter(parameter),
    };
    if request.header("authorization").is_none() {
        return Some(error(401, "Unauthorized"));
    }
    let (Some(_), Some(cluster)) = (named("environment", "environment"), named("kafka_cluster", "spec.kafka_cluster"))
    else {
        return Some(error(400, "The environment and the Kafka cluster are required"));
    };
    if is_deleted(cloud, &cluster) {
        return Some(forbidden());
    }
    let mut service = Service { cloud, request, collection, store: format!("confluent/{cluster}/{path}") };
    let reply = match (request.method.as_str(), key) {
        ("GET", []) => service.list(),
        ("POST", []) => service.create(),
        ("GET", [key]) => service.find(key, View::Lagging).map(|it| Reply::json(200, &service.shown(key, &it))),
        ("PATCH", [key]) => service.update(key),
        ("DELETE", [key]) => service.find(key, View::Current).map(|_| {
            service.cloud.remove(&service.store, key);
            Reply::empty(204)
        }),
        _ => return None,
    };
    Some(reply.unwrap_or_else(|refusal| refusal))
}

/// An empty text unsets a field, and `error_handling` is replaced whole.
fn merge(spec: &mut Value, given: &Value) {
    for (key, value) in given.as_object().into_iter().flatten() {
        match value {
            Value::Object(_) if key != "error_handling" && spec[key].is_object() => merge(&mut spec[key], value),
            _ if value.is_null() || value == "" => drop(spec.as_object_mut().map(|fields| fields.remove(key))),
            _ if key.starts_with("client_") => spec[key] = "********".into(),
            _ => spec[key] = value.clone(),
        }
    }
}

struct Service<'a> {
    cloud: &'a mut Cloud,
    request: &'a Request,
    collection: &'static Collection,
    store: String,
}

impl Service<'_> {
    fn is_topics(&self) -> bool {
        self.collection.path == TOPICS.path
    }

    fn find(&self, key: &str, view: View) -> Result<Stored, Reply> {
        self.cloud.get(&self.store, key, view).ok_or_else(|| error(404, "Not found"))
    }

    fn list(&self) -> Result<Reply, Reply> {
        let all = self.cloud.list::<Stored>(&self.store, View::Lagging).into_iter();
        let shown = all.map(|(key, stored)| (key.clone(), self.shown(&key, &stored)));
        page(self.request, "tableflow/v1", self.collection.kind, shown.collect())
    }

    /// The scripted state `SUSPENDED` sets `spec.suspended`.
    fn shown(&self, key: &str, stored: &Stored) -> Value {
        let stage = self.cloud.stage(&format!("{}/{}", self.collection.kind, stored.resource_name), &stored.timeline);
        let suspended = stage.state == "SUSPENDED";
        let mut shown = json!({
            "api_version": "tableflow/v1",
            "kind": self.collection.kind,
            "metadata": { "self": format!("{}/tableflow/v1/{}/{key}", self.request.origin, self.collection.path) },
            "spec": stored.spec,
            "status": { "phase": if suspended { "FAILED" } else { &stage.state }, "error_message": stage.message },
        });
        shown["spec"]["suspended"] = suspended.into();
        match self.is_topics() {
            true => shown["status"]["write_mode"] = "APPEND".into(),
            false => shown["id"] = key.into(),
        }
        shown
    }

    fn validate(&self, spec: &Value) -> Result<(), Reply> {
        let Collection { variant, variants, .. } = self.collection;
        let known = variants.iter().find(|(kind, _)| spec[variant]["kind"] == *kind);
        let (_, required) = known.ok_or_else(|| error(400, &format!("spec.{variant}.kind is required")))?;
        if let Some(missing) = required.iter().find(|field| !spec[variant][field].is_string()) {
            return Err(error(400, &format!("spec.{variant}.{missing} is required")));
        }
        for (field, least) in [("retention_ms", 86_400_000), ("data_retention_ms", 2_592_000_000_i64)] {
            let span = spec["config"].get(field).map(|span| span.as_str().and_then(|span| span.parse().ok()));
            if span.is_some_and(|span| span < Some(least)) {
                return Err(error(400, &format!("spec.config.{field} is at least {least}")));
            }
        }
        Ok(())
    }

    fn save(&mut self, key: &str, mut spec: Value, timeline: Timeline, status: u16) -> Reply {
        if spec["config"]["error_handling"]["mode"] == "LOG" && !spec["config"]["error_handling"]["target"].is_string()
        {
            spec["config"]["error_handling"]["target"] = "error_log".into();
        }
        let stored = Stored { resource_name: spec["display_name"].as_str().unwrap_or_default().into(), spec, timeline };
        self.cloud.put(&self.store, key, &stored);
        Reply::json(status, &self.shown(key, &stored))
    }

    fn timeline(&self, name: &str, trigger: Trigger) -> Timeline {
        let usual = [("PENDING", seconds(20)), (self.collection.ready, Duration::ZERO)];
        self.cloud.begin_timeline(&format!("{}/{name}", self.collection.kind), trigger, &usual)
    }

    fn create(&mut self) -> Result<Reply, Reply> {
        let given = &self.request.body["spec"];
        let name = given["display_name"].as_str().ok_or_else(|| error(400, "spec.display_name is required"))?;
        let mut spec = json!({ "config": {} });
        if self.is_topics() {
            let mode = given["config"]["record_failure_strategy"].as_str().unwrap_or("SUSPEND");
            spec = json!({
                "config": {
                    "enable_compaction": true, "enable_partitioning": true, "retention_ms": "604800000",
                    "error_handling": { "mode": mode }, "metadata_column_naming_scheme": "DEFAULT",
                },
                "storage": { "table_path": format!("s3://simulated/{name}") },
                "table_formats": ["ICEBERG"],
            });
        }
        merge(&mut spec, given);
        self.validate(&spec)?;
        if self.is_topics() && self.find(name, View::Current).is_ok() {
            return Err(error(409, &format!("Tableflow is already enabled for {name}")));
        }
        let key = if self.is_topics() { name.to_owned() } else { self.cloud.next_id("tci-") };
        Ok(self.save(&key, spec, self.timeline(name, Trigger::Create), 202))
    }

    fn update(&mut self, key: &str) -> Result<Reply, Reply> {
        let (stored, given) = (self.find(key, View::Current)?, &self.request.body["spec"]);
        let mut spec = stored.spec.clone();
        merge(&mut spec, given);
        let fixed = ["/storage", "/config/kind", "/config/provider_integration_id"].into_iter();
        let mut fixed = fixed.chain(self.is_topics().then_some("/display_name"));
        if let Some(changed) = fixed.find(|pointer| spec.pointer(pointer) != stored.spec.pointer(pointer)) {
            return Err(error(400, &format!("spec{} is immutable", changed.replace('/', "."))));
        } else if given["suspended"] == true {
            return Err(error(400, "spec.suspended can only be set to false"));
        }
        self.validate(&spec)?;
        let resumes = given["suspended"] == false;
        let timeline = if resumes { self.timeline(&stored.resource_name, Trigger::Restart) } else { stored.timeline };
        Ok(self.save(key, spec, timeline, 200))
    }
}
