//! Statements. No SQL is run: its first word decides whether one completes or goes on.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Place;
use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::confluent::replies::{error, is_deleted, page};
use crate::sandbox::exchange::Reply;
use crate::sandbox::script::{Timeline, Trigger};
use crate::units::seconds;

const CARRY_OVER: &str = "sql.tables.initial-offset-from";
const STOPPING: [(&str, Duration); 2] = [("STOPPING", seconds(5)), ("STOPPED", Duration::ZERO)];
const DELETE_TAKES: Duration = seconds(3);

#[derive(Serialize, Deserialize)]
struct Statement {
    uid: String,
    version: u64,
    /// Its secrets are masked as they arrive, and never kept.
    spec: Value,
    /// The connections that its SQL named when it was made.
    connections: Vec<String>,
    timeline: Timeline,
    gone_at: Option<i64>,
}

pub(super) fn handle(cloud: &mut Cloud, place: &Place, name: Option<&str>) -> Option<Result<Reply, Reply>> {
    let mut service = Service { cloud, place, collection: place.collection("statements") };
    Some(match (place.request.method.as_str(), name) {
        ("GET", None) => service.list(),
        ("POST", None) => service.create(),
        ("GET", Some(name)) => service.find(name, View::Lagging).map(|it| Reply::json(200, &service.shown(name, &it))),
        ("PUT", Some(name)) => service.update(name),
        ("DELETE", Some(name)) => service.delete(name),
        _ => return None,
    })
}

fn words(spec: &Value) -> Vec<String> {
    let lines = spec["statement"].as_str().unwrap_or_default().lines().filter(|line| !line.trim().starts_with("--"));
    lines.flat_map(str::split_whitespace).map(str::to_uppercase).collect()
}

fn can_resume(spec: &Value) -> bool {
    let words = words(spec);
    match words.first().map(String::as_str) {
        Some("INSERT" | "EXECUTE") => true,
        Some("CREATE") => words.get(1).is_some_and(|word| word == "TABLE") && words.iter().any(|word| word == "SELECT"),
        _ => false,
    }
}

struct Service<'a> {
    cloud: &'a mut Cloud,
    place: &'a Place<'a>,
    collection: String,
}

impl Service<'_> {
    fn exists(&self, statement: &Statement) -> bool {
        statement.gone_at.is_none_or(|at| self.cloud.now < at)
    }

    fn find(&self, name: &str, view: View) -> Result<Statement, Reply> {
        let found = self.cloud.get(&self.collection, name, view).filter(|statement| self.exists(statement));
        found.ok_or_else(|| error(404, &format!("Statement resource={name} does not exist")))
    }

    fn list(&self) -> Result<Reply, Reply> {
        let all = self.cloud.list::<Statement>(&self.collection, View::Lagging).into_iter();
        let shown = all.filter(|(_, it)| self.exists(it)).map(|(name, it)| (name.clone(), self.shown(&name, &it)));
        page(self.place.request, "sql/v1", "Statement", shown.collect())
    }

    fn shown(&self, name: &str, statement: &Statement) -> Value {
        let stage = self.cloud.stage(&format!("FlinkStatement/{name}"), &statement.timeline);
        let awaited = statement.spec["properties"][CARRY_OVER].as_str().filter(|_| statement.spec["stopped"] != true);
        let awaited = awaited.and_then(|other| self.find(other, View::Current).ok());
        let phase = match stage.state.as_str() {
            _ if statement.gone_at.is_some() => "DELETING",
            _ if awaited.is_some_and(|other| other.spec["stopped"] != true) => "PENDING",
            state => state,
        };
        json!({
            "api_version": "sql/v1",
            "kind": "Statement",
            "metadata": self.place.metadata("statements", name, &statement.uid, statement.version),
            "name": name,
            "organization_id": self.place.organization,
            "environment_id": self.place.environment,
            "spec": statement.spec,
            "status": { "phase": phase, "detail": stage.message, "traits": { "connection_refs": statement.connections } },
        })
    }

    fn timeline(&self, name: &str, spec: &Value, trigger: Trigger) -> Timeline {
        let goes_on = can_resume(spec) || words(spec).first().is_some_and(|word| word == "SELECT");
        let starting = [("PENDING", seconds(10)), (if goes_on { "RUNNING" } else { "COMPLETED" }, Duration::ZERO)];
        let usual = if spec["stopped"] == true { &STOPPING } else { &starting };
        self.cloud.begin_timeline(&format!("FlinkStatement/{name}"), trigger, usual)
    }

    fn require_pool(&self, spec: &Value) -> Result<(), Reply> {
        match spec["compute_pool_id"].as_str().filter(|pool| is_deleted(self.cloud, pool)) {
            Some(pool) => Err(error(400, &format!("Compute pool {pool} does not exist"))),
            None => Ok(()),
        }
    }

    fn create(&mut self) -> Result<Reply, Reply> {
        let (name, given) = (self.place.new_name()?, &self.place.request.body["spec"]);
        let sql = given["statement"].as_str().filter(|sql| !sql.trim().is_empty());
        let sql = sql.ok_or_else(|| error(400, "spec.statement is required"))?;
        if self.find(name, View::Current).is_ok() {
            return Err(error(409, &format!("Statement with name \"{name}\" already exists")));
        }
        self.require_pool(given)?;
        let mut properties = given["properties"].as_object().cloned().unwrap_or_default();
        for (key, value) in &mut properties {
            if !value.is_string() {
                return Err(error(400, &format!("The property {key} is not a string")));
            } else if key.starts_with("sql.secrets") {
                *value = "********".into();
            }
        }
        let or = |key: &str, usual| given[key].as_str().filter(|id| !id.is_empty()).unwrap_or(usual);
        let spec = json!({
            "statement": sql,
            "properties": properties,
            "compute_pool_id": or("compute_pool_id", "lfcp-default"),
            "principal": or("principal", "u-sandbox"),
            "stopped": given["stopped"] == true,
        });
        let connections = self.cloud.list::<Value>(&self.place.collection("connections"), View::Current);
        let named: Vec<_> = sql.split(['\'', '`']).skip(1).step_by(2).collect();
        let statement = Statement {
            uid: self.cloud.next_id("statement-"),
            version: 1,
            connections: connections.into_iter().map(|(name, _)| name).filter(|it| named.contains(&&**it)).collect(),
            timeline: self.timeline(name, &spec, Trigger::Create),
            spec,
            gone_at: None,
        };
        self.cloud.put(&self.collection, name, &statement);
        Ok(Reply::json(201, &self.shown(name, &statement)))
    }

    fn update(&mut self, name: &str) -> Result<Reply, Reply> {
        let (mut statement, given) = (self.find(name, View::Current)?, &self.place.request.body["spec"]);
        let stopped = given["stopped"].as_bool().ok_or_else(|| error(400, "spec.stopped is required"))?;
        self.place.require_version(statement.version)?;
        let resumes = !stopped && statement.spec["stopped"] == true;
        if resumes && !can_resume(&statement.spec) {
            return Err(error(400, "This statement cannot be resumed"));
        }
        for key in ["statement", "properties", "compute_pool_id", "principal"] {
            match given.get(key).filter(|value| **value != statement.spec[key]) {
                Some(value) if resumes && matches!(key, "compute_pool_id" | "principal") => {
                    statement.spec[key] = value.clone()
                }
                Some(_) => return Err(error(400, &format!("spec.{key} cannot be changed by this update"))),
                None => {}
            }
        }
        if resumes {
            self.require_pool(&statement.spec)?;
        }
        if statement.spec["stopped"] != stopped {
            statement.spec["stopped"] = stopped.into();
            let timeline = self.timeline(name, &statement.spec, Trigger::Update);
            self.cloud.put(
                &self.collection,
                name,
                &Statement { timeline, version: statement.version + 1, ..statement },
            );
        }
        Ok(Reply::empty(202))
    }

    fn delete(&mut self, name: &str) -> Result<Reply, Reply> {
        let statement = self.find(name, View::Current)?;
        if statement.gone_at.is_none() {
            let gone_at = Some(self.cloud.now + self.cloud.real(DELETE_TAKES));
            self.cloud.put(&self.collection, name, &Statement { gone_at, ..statement });
        }
        Ok(Reply::empty(202))
    }
}
