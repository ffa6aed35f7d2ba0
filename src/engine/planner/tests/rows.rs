//! Turns a row of a table into a snapshot, and its plan into words.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::toys;
use crate::address::Address;
use crate::clock::Moment;
use crate::engine::planner::{Answers, Snapshot, draft};
use crate::engine::request::Request;
use crate::engine::resource_state::ResourceState;
use crate::engine::values::{Secrets, Values};
use crate::engine::wait::WaitLayers;
use crate::resource::{Cascade, Cause, Dependent, Live, LiveValue, Observation, ProviderError, Registry, Verdict};
use crate::spec::{Specs, Variables};
use crate::state::{Record, State, Vault};
use crate::yaml::Source;

/// Each resource is a YAML map with `is`, its `Kind/name`, and whichever of these it has: `doc`, its document's keys;
/// `record`, its record's; `live`, its fields, or `gone` or `unreadable`; `holds`, the addresses that a delete would
/// take, or `unreadable`; and `refused`, the server's objection to a write.
pub fn plan(resources: &str, flags: &str) -> String {
    let rows: Vec<Value> = serde_yaml::from_str(resources).unwrap();
    let row_of = |address: &Address| rows.iter().find(|row| row["is"] == address.short()).unwrap();
    let (registry, request) = (toys::registry(), request(flags));
    let specs = specs(&rows, &registry);
    let state =
        State::parse(br#"{ "format_version": 2, "serial": 1, "salt": "12345678", "resources": [] }"#, "").unwrap();
    let vault = Arc::new(Vault::new(&state, true));
    let values = || Values::new(&specs, Arc::new(Secrets::gather(&specs, &HashMap::new(), true)), Arc::clone(&vault));

    let declared = specs.resources.iter().map(|it| ResourceState::declared(it, it.desire(&values()).unwrap()));
    let orphans = rows.iter().filter(|row| row["doc"].is_null()).filter_map(record);
    let orphans = orphans.map(|record| ResourceState::orphan(&record, registry.kind(&record.address.kind).unwrap()));
    let resources = declared.chain(orphans).map(|resource| {
        let row = row_of(&resource.address);
        let (record, former) = if resource.is_external() { (None, record(row)) } else { (record(row), None) };
        let selected = request.selection.includes(&resource.address);
        let observation = selected.then(|| observation(row));
        ResourceState {
            record,
            former,
            scope: Some("here".into()),
            selected,
            observation,
            confirmed_absent: row["live"] == "gone",
            ..resource
        }
    });
    let waits = WaitLayers { defaults: &HashMap::new(), overrides: &[] };
    let snapshot = Snapshot {
        specs: &specs,
        state: &state,
        resources: resources.collect(),
        values: values(),
        vault: Arc::clone(&vault),
        waits,
    };
    let now = Moment { at: "2030-01-01T12:00:00Z".parse::<Timestamp>().unwrap(), into_run: Duration::ZERO, speed: 1.0 };
    let draft = draft(snapshot, &request, now).unwrap();

    let (questions, row_at) = (draft.questions(), |at: &usize| row_of(&draft.steps()[*at].resource.address));
    let verdict = |row: &Value| row["refused"].as_str().map_or(Verdict::Accepted, |why| Verdict::Refused(why.into()));
    let answers = Answers {
        verdicts: questions.writes.iter().map(|at| (*at, verdict(row_at(at)))).collect(),
        contents: questions.deletes.iter().map(|at| (*at, contents(row_at(at)))).collect(),
        ..Answers::default()
    };
    let plan = draft.finish(answers, None);
    let words = rows.iter().filter_map(|row| plan.steps.iter().find(|it| row["is"] == it.resource.address.short()));
    let words = words.map(|step| {
        let removes = match (step.delete_permit(), step.forget_permit()) {
            _ if !step.action.is_work() => String::new(),
            (Some(permit), _) => {
                format!("(delete{})", permit.entries().iter().map(|it| format!(" {it}")).collect::<String>())
            }
            (_, Some(_)) => "(forget)".into(),
            _ => String::new(),
        };
        format!("{}{removes}", step.action.word())
    });
    words.collect::<Vec<_>>().join(" ")
}

fn request(flags: &str) -> Request {
    let mut request = Request::default();
    for flag in flags.split_whitespace() {
        let guards = &mut request.guards;
        match flag.split_once('=') {
            Some(("lose", glob)) => guards.allow_data_loss.push(glob.parse().unwrap()),
            Some(("replace", glob)) => guards.replace.push(glob.parse().unwrap()),
            Some(("exclude", glob)) => request.selection.excludes.push(glob.parse().unwrap()),
            _ if flag == "prune" => guards.prune = true,
            _ if flag == "destroy" => guards.destroy = true,
            _ => panic!("unknown flag {flag}"),
        }
    }
    request
}

fn kind_and_name(row: &Value) -> (&str, &str) {
    row["is"].as_str().unwrap().split_once('/').unwrap()
}

fn laid_over(mut base: Value, keys: &Value) -> Value {
    base.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    base
}

fn specs(rows: &[Value], registry: &Registry) -> Specs {
    let documents = rows.iter().filter(|row| !row["doc"].is_null()).map(|row| {
        let (kind, name) = kind_and_name(row);
        format!("---\n{}\n", laid_over(json!({ "kind": kind, "name": name }), &row["doc"]))
    });
    let text = format!("{{ kind: Connection, name: c, spec: {{ type: toy }} }}\n{}", documents.collect::<String>());
    Specs::from_sources(&[Source::new("specs.yaml", text)], &Variables::default(), registry).unwrap()
}

fn record(row: &Value) -> Option<Arc<Record>> {
    let (kind, name) = kind_and_name(row);
    let address = format!("{kind}/{name}@c");
    let usual = json!({ "address": address, "scope": "here", "status": "ready", "name": name, "key": name, "id": id(row), "applied": {} });
    row.get("record").map(|keys| serde_json::from_value(laid_over(usual, keys)).unwrap())
}

fn id(row: &Value) -> Option<String> {
    let (kind, name) = kind_and_name(row);
    (kind == "Box").then(|| format!("box-{name}"))
}

fn observation(row: &Value) -> Observation {
    match &row["live"] {
        Value::Object(fields) => {
            let fields =
                fields.iter().map(|(path, value)| (path.clone(), LiveValue::Set(value.as_str().unwrap().into())));
            Some(Live { id: id(row), fields: fields.collect(), ..Live::default() }).into()
        }
        live if live == "unreadable" => Observation::Unknown(ProviderError::new(Cause::Unreachable, "503")),
        _ => Observation::Absent,
    }
}

fn contents(row: &Value) -> Result<Cascade, ProviderError> {
    if row["holds"] == "unreadable" {
        return Err(ProviderError::new(Cause::Denied, "403"));
    }
    let objects = row["holds"].as_array().into_iter().flatten().map(|address| {
        let (kind, name) = address.as_str().unwrap().split_once('/').unwrap();
        Dependent { kind: if kind == "Box" { "Box" } else { "Item" }, id: name.into(), name: name.into() }
    });
    Ok(Cascade { objects: objects.collect(), ..Cascade::default() })
}
