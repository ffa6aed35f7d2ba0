//! Exporters. They have their states and their rules, and copy nothing.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::confluent::kafka_rest::error;
use crate::sandbox::exchange::{Reply, Request};
use crate::sandbox::script::{Stage, Timeline, Trigger};
use crate::units::seconds;

const PAUSED: &str = "PAUSED";
const SETTINGS: [&str; 6] = ["subjects", "contextType", "context", "subjectRenameFormat", "kekRenameFormat", "config"];
const SECRETS: [&str; 2] = ["basic.auth.user.info", "bearer.auth.client.secret"];

#[derive(Serialize, Deserialize)]
struct Exporter {
    /// A secret's value is not kept.
    settings: Map<String, Value>,
    /// Counts the writes of its settings.
    revision: u32,
    /// `None` while it is paused on request.
    timeline: Option<Timeline>,
}

impl Exporter {
    /// A member that is left out stays, and `config` is replaced as a whole.
    fn take(&mut self, body: &Value) -> Result<(), Reply> {
        let given = SETTINGS.into_iter().filter_map(|key| Some((key.to_owned(), body.get(key)?.clone())));
        self.settings.extend(given);
        self.revision += 1;
        if self.settings.get("subjects").is_some_and(|subjects| !subjects.is_array()) {
            return Err(error(40952, "Invalid exporter subjects"));
        }
        let config = self.settings.get_mut("config").and_then(Value::as_object_mut);
        let config = config.filter(|config| config.contains_key("schema.registry.url"));
        let config = config.ok_or_else(|| error(40951, "Missing or invalid exporter config"))?;
        for (_, value) in config.iter_mut().filter(|(key, _)| SECRETS.contains(&key.as_str())) {
            *value = "[hidden]".into();
        }
        Ok(())
    }

    fn start(&mut self, cloud: &Cloud, name: &str, trigger: Trigger) {
        let usual = [("STARTING", seconds(2)), ("RUNNING", seconds(0))];
        self.timeline = Some(cloud.begin_timeline(&resource(name), trigger, &usual));
    }

    fn stage(&self, cloud: &Cloud, name: &str) -> Option<Stage> {
        self.timeline.as_ref().map(|timeline| cloud.stage(&resource(name), timeline))
    }
}

fn resource(name: &str) -> String {
    format!("SchemaExporter/{name}")
}

pub fn handle(cloud: &mut Cloud, request: &Request, route: &[&str]) -> Option<Result<Reply, Reply>> {
    let collection = format!("registry/{}/exporters", request.host());
    Some(match (request.method.as_str(), route) {
        ("GET", []) => {
            let names = cloud.list::<Exporter>(&collection, View::Lagging).into_iter().map(|(name, _)| name);
            Ok(Reply::json(200, &names.collect()))
        }
        ("POST", []) => create(cloud, &collection, &request.body),
        ("GET", [name, part @ ..]) if matches!(part, [] | ["status" | "config"]) => {
            read(cloud, &collection, name, part)
        }
        ("PUT", [name, action @ ..]) if matches!(action, [] | ["pause" | "resume" | "reset"]) => {
            change(cloud, &collection, name, action, &request.body)
        }
        ("DELETE", [name]) => delete(cloud, &collection, name),
        _ => return None,
    })
}

fn find(cloud: &Cloud, collection: &str, name: &str, view: View) -> Result<Exporter, Reply> {
    cloud.get(collection, name, view).ok_or_else(|| error(40450, &format!("Exporter '{name}' not found")))
}

fn not_paused(name: &str) -> Reply {
    error(40963, &format!("Exporter '{name}' not paused"))
}

fn save(cloud: &mut Cloud, collection: &str, name: &str, exporter: &Exporter) -> Reply {
    cloud.put(collection, name, exporter);
    Reply::json(200, &json!({ "name": name }))
}

fn create(cloud: &mut Cloud, collection: &str, body: &Value) -> Result<Reply, Reply> {
    let name = body["name"].as_str().filter(|name| !name.is_empty());
    let name = name.ok_or_else(|| error(40950, "Missing or invalid exporter name"))?;
    if find(cloud, collection, name, View::Current).is_ok() {
        return Err(error(40960, &format!("Exporter '{name}' already exists")));
    }
    let settings = Map::from_iter([("name".into(), name.into()), ("contextType".into(), "AUTO".into())]);
    let mut exporter = Exporter { settings, revision: 0, timeline: None };
    exporter.take(body)?;
    exporter.start(cloud, name, Trigger::Create);
    Ok(save(cloud, collection, name, &exporter))
}

fn read(cloud: &Cloud, collection: &str, name: &str, part: &[&str]) -> Result<Reply, Reply> {
    let exporter = find(cloud, collection, name, View::Lagging)?;
    let body = match part {
        [] => exporter.settings.into(),
        ["config"] => exporter.settings.get("config").cloned().unwrap_or_default(),
        _ => {
            let (state, trace) = exporter.stage(cloud, name).map(|stage| (stage.state, stage.message)).unzip();
            let mut status = json!({ "name": name, "state": state.as_deref().unwrap_or(PAUSED), "offset": 0, "ts": cloud.now / 1000 });
            trace.into_iter().filter(|trace| !trace.is_empty()).for_each(|trace| status["trace"] = trace.into());
            status
        }
    };
    Ok(Reply::json(200, &body))
}

fn change(cloud: &mut Cloud, collection: &str, name: &str, action: &[&str], body: &Value) -> Result<Reply, Reply> {
    let mut exporter = find(cloud, collection, name, View::Current)?;
    let is_paused = exporter.stage(cloud, name).is_none_or(|stage| stage.state == PAUSED);
    match action {
        ["pause"] => exporter.timeline = None,
        ["resume"] if is_paused => exporter.start(cloud, name, Trigger::Update),
        ["resume"] => return Err(error(40961, &format!("Exporter '{name}' already running"))),
        _ if !is_paused => return Err(not_paused(name)),
        ["reset"] => {}
        _ => exporter.take(body)?,
    }
    Ok(save(cloud, collection, name, &exporter))
}

fn delete(cloud: &mut Cloud, collection: &str, name: &str) -> Result<Reply, Reply> {
    let exporter = find(cloud, collection, name, View::Current)?;
    if exporter.stage(cloud, name).is_some_and(|stage| stage.state != PAUSED) {
        return Err(not_paused(name));
    }
    cloud.remove(collection, name);
    Ok(Reply::empty(204))
}
