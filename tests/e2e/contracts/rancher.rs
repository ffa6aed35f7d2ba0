//! The sandbox against single requests that were sent to a real Rancher v2.15.0.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::harness::{Project, Server};

const RECORDING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/contracts/rancher/server.jsonl");
/// The recording does not say how long its client waited, so a read is repeated until the sandbox has caught up.
const PATIENCE: Duration = Duration::from_secs(12);

/// What the client reads of an object or an error. A nested object is compared whole, with its `type` keys.
const FIELDS: [&str; 39] = [
    "/code",
    "/fieldName",
    "/id",
    "/name",
    "/description",
    "/state",
    "/transitioning",
    "/creatorId",
    "/clusterId",
    "/projectId",
    "/backingNamespace",
    "/internal",
    "/labels/a",
    "/labels/b",
    "/labels/authz.management.cattle.io~1default-project",
    "/labels/authz.management.cattle.io~1system-project",
    "/annotations/a",
    "/annotations/x",
    "/resourceQuota/limit",
    "/namespaceDefaultResourceQuota",
    "/containerDefaultResourceLimit",
    "/amazonec2credentialConfig",
    "/azurecredentialConfig",
    "/googlecredentialConfig",
    "/eksConfig/imported",
    "/eksConfig/amazonCredentialSecret",
    "/eksConfig/displayName",
    "/eksConfig/region",
    "/roleTemplateId",
    "/userId",
    "/userPrincipalId",
    "/groupId",
    "/groupPrincipalId",
    "/context",
    "/locked",
    "/username",
    "/enabled",
    "/value",
    "/active",
];

/// Each by its number among the probes, with what differs and why. One that no longer differs fails the test too.
const DIFFERENCES: [(usize, &[&str], &str); 6] = [
    (3, &["status"], "an id that is not of the sandbox's own form exists, so that specs can name real clusters"),
    (6, &["status"], "so does any custom role"),
    (12, &["/name"], NO_TITLES),
    (13, &["/name"], NO_TITLES),
    (14, &["/data/0/name"], NO_TITLES),
    (
        45,
        &["/state", "/transitioning", "connected"],
        "the real cluster had no operator, and so never left `provisioning`",
    ),
];
const NO_TITLES: &str = "a built-in role is named after its id, and the client reads no title";

/// The real server's ids, and the sandbox's for the same objects.
#[derive(Default)]
struct Ids(BTreeMap<String, String>);

impl Ids {
    /// Only the part that a server generates is learnt, so that all that is built from it is still compared.
    fn learn(&mut self, real: &Value, ours: &Value) {
        let generated = |id: &Value| id.as_str()?.rsplit(':').next().map(String::from);
        for field in ["id", "creatorId"] {
            if let Some((real, ours)) = generated(&real[field]).zip(generated(&ours[field]))
                && ["c-", "cc-", "p-", "user-"]
                    .iter()
                    .any(|prefix| real.starts_with(prefix) && ours.starts_with(prefix))
            {
                self.0.entry(real).or_insert(ours);
            }
        }
        rows(real).iter().zip(rows(ours)).for_each(|(real, ours)| self.learn(real, ours));
    }

    fn translate(&self, value: &Value) -> Value {
        serde_json::from_str(&self.0.iter().fold(value.to_string(), |text, (real, ours)| text.replace(real, ours)))
            .unwrap()
    }
}

fn rows(reply: &Value) -> &[Value] {
    reply["data"].as_array().map_or(&[], Vec::as_slice)
}

/// What the client makes of a reply. It takes null, false and blank for absent.
fn as_read(reply: &Value) -> BTreeMap<String, Value> {
    let mut read: BTreeMap<_, _> =
        FIELDS.iter().filter_map(|field| Some((field.to_string(), reply.pointer(field)?.clone()))).collect();
    let is_ready = |condition: &Value| condition["type"] == "Ready" && condition["status"] == "True";
    let status = reply["annotations"]["cattle.io/status"].as_str().unwrap_or_default().to_lowercase();
    let status: Value = serde_json::from_str(&status).unwrap_or_default();
    let validated =
        status["conditions"].as_array().into_iter().flatten().find(|it| it["type"] == "resourcequotavalidated");
    let has_quota = reply["resourceQuota"].is_object();
    let (is_unavailable, message) =
        (reply["code"] == "ClusterUnavailable", reply["message"].as_str().unwrap_or_default());
    let derived = [
        ("connected", json!(reply["conditions"].as_array().is_some_and(|all| all.iter().any(is_ready)))),
        ("quota validated", validated.filter(|_| has_quota).map_or(Value::Null, |it| it["status"].clone())),
        ("removed", json!(reply["removed"].is_string())),
        (
            "has a command",
            json!(["command", "insecureCommand", "manifestUrl"].map(|it| reply[it].is_string()) == [true; 3]),
        ),
        ("cluster is gone", json!(is_unavailable && message.starts_with("clusters.management.cattle.io"))),
        ("has a next page", json!(reply["pagination"]["next"].is_string())),
        ("rows", json!(reply["data"].as_array().map(Vec::len))),
    ];
    read.extend(derived.map(|(name, value)| (name.to_owned(), value)));
    for (at, row) in rows(reply).iter().enumerate() {
        read.extend(as_read(row).into_iter().map(|(field, value)| (format!("/data/{at}{field}"), value)));
    }
    read.retain(|_, value| !(value.is_null() || *value == false || *value == ""));
    read
}

/// By field: what the real server said, and what the sandbox did.
fn differences(real: &Value, (status, reply): &(u16, Value)) -> BTreeMap<String, [Value; 2]> {
    if real["status"] != *status {
        return [("status".into(), [real["status"].clone(), json!([status, reply])])].into();
    }
    let sides = [as_read(&real["reply"]), as_read(reply)];
    let both =
        |field: &String| (field.clone(), sides.each_ref().map(|side| side.get(field).cloned().unwrap_or_default()));
    sides.iter().flat_map(BTreeMap::keys).map(both).filter(|(_, [real, ours])| real != ours).collect()
}

fn send(server: &Server, exchange: &Value) -> (u16, Value) {
    let (method, path) = (exchange["method"].as_str().unwrap(), exchange["path"].as_str().unwrap());
    if exchange["status"] != 401 {
        return server.call(method, path, &exchange["request"]);
    }
    let agent: ureq::Agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
    let mut reply = agent.get(format!("{}{path}", server.url)).call().unwrap();
    (reply.status().as_u16(), serde_json::from_str(&reply.body_mut().read_to_string().unwrap()).unwrap())
}

#[test]
#[ignore = "needs real servers' recordings in ../shared/contracts: see CONTRIBUTING.md"]
fn the_sandbox_answers_the_probes_as_the_real_server_did() {
    let recording = std::fs::read_to_string(RECORDING).unwrap();
    let exchanges = recording.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let probes: Vec<_> = exchanges.filter(|exchange| exchange["step"] == "probe").collect();
    assert_eq!(probes.len(), 98);
    let project = Project::empty();
    // In real time, since several probes catch a state that lasts a second or two.
    let server = project.serve("speed: 1");
    let (mut ids, mut failures) = (Ids::default(), Vec::new());
    for (number, probe) in probes.iter().enumerate() {
        let mut excused: Vec<_> = DIFFERENCES.iter().filter(|it| it.0 == number).flat_map(|it| it.1).copied().collect();
        excused.sort_unstable();
        let deadline = Instant::now() + PATIENCE;
        loop {
            let ours = send(&server, &ids.translate(probe));
            if probe["status"] == ours.0 {
                ids.learn(&probe["reply"], &ours.1);
            }
            let found = differences(&ids.translate(probe), &ours);
            if found.keys().eq(&excused) {
                break;
            }
            if probe["method"] != "GET" || Instant::now() > deadline {
                failures.push(format!("{number}: {} {}: {}", probe["method"], probe["path"], json!(found)));
                break;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
    }
    assert!(failures.is_empty(), "as [real, sandbox], these are not the listed differences:\n{}", failures.join("\n"));
}
