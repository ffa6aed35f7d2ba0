use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::plugins::{self, Config, MASK, is_password};
use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::exchange::{Reply, Request};
use crate::sandbox::script::{Timeline, Trigger};
use crate::units::seconds;

const STARTING: [(&str, Duration); 2] = [("PROVISIONING", seconds(20)), ("RUNNING", Duration::ZERO)];
/// The environment that stands for self-managed workers. It also has the routes that only they serve.
const WORKERS: &str = "self-managed";
const PAUSE_TAKES: Duration = seconds(3);
const ALTERATION_TAKES: Duration = seconds(5);

#[derive(Serialize, Deserialize)]
struct Connector {
    id: String,
    /// Its passwords are masked as they arrive, and never kept.
    config: Config,
    offsets: Value,
    timeline: Timeline,
    paused: bool,
    /// It comes before `paused`.
    #[serde(default)]
    stopped: bool,
    /// When the last pause or resume takes hold.
    switches_at: i64,
    /// The latest request to change its offsets.
    #[serde(default)]
    alteration: Option<Alteration>,
}

#[derive(Serialize, Deserialize)]
struct Alteration {
    request: Value,
    previous: Value,
    applies_at: i64,
}

#[derive(Deserialize)]
struct Creation {
    name: String,
    config: Config,
    #[serde(default)]
    offsets: Value,
}

pub fn handle(cloud: &mut Cloud, request: &Request, environment: &str, cluster: &str, route: &[&str]) -> Option<Reply> {
    let mut service = Service { cloud, collection: format!("confluent/{cluster}/connectors") };
    let ok = |body: Value| Reply::json(200, &body);
    let reply = match (request.method.as_str(), route) {
        ("PUT", ["connector-plugins", class, "config", "validate"]) => {
            parse(&request.body).map(|config| ok(plugins::validation(class, &config)))
        }
        ("GET", ["connectors"]) => Ok(ok(service.list(request.parameter("expand").is_some()))),
        ("POST", ["connectors"]) => parse(&request.body).and_then(|creation| service.create(creation)),
        ("PUT", ["connectors", name, "config"]) => {
            parse(&request.body).and_then(|config| service.configure(name, config))
        }
        ("GET", ["connectors", name]) => service.find(name).map(|connector| ok(info(name, &connector))),
        ("GET", ["connectors", name, "config"]) => service.find(name).map(|connector| ok(json!(connector.config))),
        ("GET", ["connectors", name, "status"]) => {
            service.find(name).map(|connector| ok(service.status(name, &connector)))
        }
        ("GET", ["connectors", name, "offsets"]) => service.offsets(name).map(ok),
        ("POST", ["connectors", name, "offsets", "request"]) => service.alter_offsets(name, &request.body),
        ("GET", ["connectors", name, "offsets", "request", "status"]) => service.alteration_status(name).map(ok),
        ("PUT", ["connectors", name, verb @ ("pause" | "resume")]) => service.set_paused(name, *verb == "pause"),
        ("PUT", ["connectors", name, "stop"]) if environment == WORKERS => service.stop(name),
        ("POST", ["connectors", name, "restart"]) => service.restart(name),
        ("DELETE", ["connectors", name]) => service.find(name).map(|_| {
            service.cloud.remove(&service.collection, name);
            ok(json!({ "error": null }))
        }),
        _ => return None,
    };
    Some(reply.unwrap_or_else(|refusal| refusal))
}

fn refusal(status: u16, message: &str) -> Reply {
    Reply::json(status, &json!({ "error": { "code": status, "message": message } }))
}

fn parse<'a, T: Deserialize<'a>>(body: &'a Value) -> Result<T, Reply> {
    T::deserialize(body).map_err(|_| refusal(400, "the body is not a connector's, or a config value is not a string"))
}

/// The config as it reads back.
fn accept(mut config: Config, defaults: &Config) -> Result<Config, Reply> {
    if let Some((key, error)) = plugins::errors(&config).first_key_value() {
        return Err(refusal(400, &format!("{key}: {error}")));
    }
    config.iter_mut().filter(|(key, _)| is_password(key)).for_each(|(_, value)| *value = MASK.to_owned());
    let added = [
        ("cloud.environment", "prod"),
        ("cloud.provider", "azure"),
        ("kafka.endpoint", "SASL_SSL://pkc-00000.westeurope.azure.confluent.cloud:9092"),
        ("kafka.max.partition.validation.disable", "false"),
        ("kafka.region", "westeurope"),
    ];
    config.extend(added.map(|(key, value)| (key.to_owned(), value.to_owned())));
    Ok(defaults.clone().into_iter().chain(config).collect())
}

fn info(name: &str, connector: &Connector) -> Value {
    json!({ "name": name, "type": kind_of(connector), "config": connector.config, "tasks": [{ "connector": name, "task": 0 }] })
}

fn rows(offsets: &Value) -> &[Value] {
    offsets.as_array().map_or(&[], Vec::as_slice)
}

fn instant(now: i64) -> String {
    jiff::Timestamp::from_microsecond(now).unwrap_or_default().to_string()
}

fn kind_of(connector: &Connector) -> &'static str {
    if connector.config.get("connector.class").is_some_and(|class| class.to_lowercase().contains("sink")) {
        "sink"
    } else {
        "source"
    }
}

struct Service<'a> {
    cloud: &'a mut Cloud,
    collection: String,
}

impl Service<'_> {
    fn find(&self, name: &str) -> Result<Connector, Reply> {
        let not_found = || Reply::json(404, &json!({ "error_code": 404, "message": "resource not found" }));
        self.cloud.get(&self.collection, name, View::Current).ok_or_else(not_found)
    }

    fn list(&self, expanded: bool) -> Value {
        let all = self.cloud.list::<Connector>(&self.collection, View::Lagging).into_iter();
        if !expanded {
            return all.map(|(name, _)| name).collect();
        }
        let expansion = |(name, connector): (String, Connector)| {
            let id = json!({ "id": connector.id, "id_type": "ID" });
            let body = json!({ "status": self.status(&name, &connector), "info": info(&name, &connector), "id": id, "extensions": {} });
            (name, body)
        };
        all.map(expansion).collect()
    }

    /// A scripted state such as `RUNNING/FAILED` gives the connector's state and then its task's.
    fn status(&self, name: &str, connector: &Connector) -> Value {
        let stage = self.cloud.stage(&format!("Connector/{name}"), &connector.timeline);
        let paused = connector.paused == (self.cloud.now >= connector.switches_at);
        let state = match stage.state.as_str() {
            _ if connector.stopped => "STOPPED",
            state if paused && state != "PROVISIONING" => "PAUSED",
            state => state,
        };
        let (state, task_state, trace, task_trace) = match state.split_once('/') {
            Some((state, task_state)) => (state, task_state, "", stage.message.as_str()),
            None => (state, state, stage.message.as_str(), ""),
        };
        let task = json!({ "id": 0, "state": task_state, "worker_id": name, "msg": task_trace });
        json!({
            "name": name,
            "connector": { "state": state, "worker_id": name, "trace": trace },
            "tasks": Vec::from_iter((!matches!(state, "PROVISIONING" | "STOPPED")).then_some(task)),
            "type": kind_of(connector),
        })
    }

    fn create(&mut self, Creation { name, config, offsets }: Creation) -> Result<Reply, Reply> {
        if self.find(&name).is_ok() {
            return Err(refusal(409, &format!("Connector {name} already exists")));
        }
        let connector = Connector {
            config: accept(config, &self.cloud.scenario.connector_defaults)?,
            id: self.cloud.next_id("lcc-"),
            offsets,
            timeline: self.cloud.begin_timeline(&format!("Connector/{name}"), Trigger::Create, &STARTING),
            paused: false,
            stopped: false,
            switches_at: 0,
            alteration: None,
        };
        self.cloud.put(&self.collection, &name, &connector);
        Ok(Reply::json(201, &info(&name, &connector)))
    }

    fn configure(&mut self, name: &str, config: Config) -> Result<Reply, Reply> {
        let Ok(connector) = self.find(name) else {
            return self.create(Creation { name: name.to_owned(), config, offsets: Value::Null });
        };
        let timeline = self.cloud.begin_timeline(&format!("Connector/{name}"), Trigger::Update, &STARTING[1..]);
        let connector =
            Connector { config: accept(config, &self.cloud.scenario.connector_defaults)?, timeline, ..connector };
        self.cloud.put(&self.collection, name, &connector);
        Ok(Reply::json(200, &info(name, &connector)))
    }

    fn set_paused(&mut self, name: &str, paused: bool) -> Result<Reply, Reply> {
        let connector = self.find(name)?;
        if connector.stopped {
            self.cloud.put(&self.collection, name, &Connector { paused, stopped: false, switches_at: 0, ..connector });
        } else if connector.paused != paused {
            let switches_at = self.cloud.now + self.cloud.real(PAUSE_TAKES);
            self.cloud.put(&self.collection, name, &Connector { paused, switches_at, ..connector });
        }
        Ok(Reply::empty(202))
    }

    fn stop(&mut self, name: &str) -> Result<Reply, Reply> {
        let connector = Connector { stopped: true, ..self.find(name)? };
        self.cloud.put(&self.collection, name, &connector);
        Ok(Reply::empty(204))
    }

    fn pending<'c>(&self, connector: &'c Connector) -> Option<&'c Alteration> {
        connector.alteration.as_ref().filter(|alteration| self.cloud.now < alteration.applies_at)
    }

    fn offsets(&self, name: &str) -> Result<Value, Reply> {
        let connector = self.find(name)?;
        let offsets = self.pending(&connector).map_or(&connector.offsets, |alteration| &alteration.previous);
        Ok(json!({ "name": name, "id": connector.id, "offsets": rows(offsets) }))
    }

    /// A PATCH replaces the offsets of the partitions that it names, and a DELETE drops them all.
    fn alter_offsets(&mut self, name: &str, body: &Value) -> Result<Reply, Reply> {
        let mut connector = self.find(name)?;
        if self.pending(&connector).is_some() {
            return Err(refusal(400, "another request to alter this connector's offsets is in progress"));
        }
        let (given, previous) = (rows(&body["offsets"]), json!(rows(&connector.offsets)));
        let offsets = match body["type"].as_str() {
            Some("PATCH") if !given.is_empty() && given.iter().all(|row| row["partition"].is_object()) => {
                let kept =
                    rows(&previous).iter().filter(|old| given.iter().all(|new| new["partition"] != old["partition"]));
                kept.chain(given.iter().filter(|row| !row["offset"].is_null())).cloned().collect()
            }
            Some("DELETE") => json!([]),
            _ => return Err(refusal(400, "the type must be DELETE, or PATCH with offsets")),
        };
        let request = json!({ "id": connector.id, "name": name, "offsets": given, "requested_at": instant(self.cloud.now), "type": body["type"] });
        let reply = Reply::json(202, &request);
        connector.alteration =
            Some(Alteration { request, previous, applies_at: self.cloud.now + self.cloud.real(ALTERATION_TAKES) });
        self.cloud.put(&self.collection, name, &Connector { offsets, ..connector });
        Ok(reply)
    }

    fn alteration_status(&self, name: &str) -> Result<Value, Reply> {
        let connector = self.find(name)?;
        let Some(Alteration { request, previous, applies_at }) = &connector.alteration else {
            return Err(refusal(404, "resource not found"));
        };
        Ok(match self.pending(&connector) {
            Some(_) => json!({ "request": request, "status": { "phase": "PENDING" }, "applied_at": null }),
            None => json!({
                "request": request,
                "status": { "phase": "APPLIED", "message": "The connector's offsets have been altered." },
                "previous_offsets": previous,
                "applied_at": instant(*applies_at),
            }),
        })
    }

    fn restart(&mut self, name: &str) -> Result<Reply, Reply> {
        let timeline = self.cloud.begin_timeline(&format!("Connector/{name}"), Trigger::Restart, &STARTING);
        let connector = Connector { timeline, ..self.find(name)? };
        self.cloud.put(&self.collection, name, &connector);
        Ok(Reply::empty(202))
    }
}
