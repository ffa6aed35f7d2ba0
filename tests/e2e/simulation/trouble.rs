//! What goes wrong during one run.

use std::collections::BTreeMap;
use std::fs;
use std::process::Child;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::dice::Dice;
use super::secrets::AMPERSANDS;
use crate::harness::{Project, Run};

/// While a folder has this name, no write of the state succeeds.
pub const STATE_TEMPORARY: &str = ".reconcile/sandbox/state.json.tmp";
const TRAFFIC: &str = "traffic.jsonl";

const ON_WRITES: [&str; 8] = [
    "effect: kill, when: before",
    "effect: kill, when: after",
    "effect: kill, when: after",
    "effect: drop, when: after",
    "effect: drop, when: before",
    "status: 500, when: after, echo: true",
    "status: 504, when: after, html: true",
    "status: 400, echo: true",
];
const ON_ANY_REQUEST: [&str; 6] = [
    "status: 429, html: true",
    "status: 429, retry_after: 2s",
    "status: 503, html: true",
    "status: 403, echo: true",
    "effect: drop",
    "effect: kill",
];
/// What a proxy may answer with 200.
const MALFORMED: [&str; 5] = ["html: true", "reply: { status: ok }", "html: true", "reply: {}", "reply: {}"];
const OUTAGES: [&str; 2] = ["status: 502", "effect: drop"];

/// Comes from outside the process, at a moment that need not be a request.
#[derive(Clone, Copy, Debug)]
enum Blow {
    Signal(Signal),
    FailingStateWrites,
}

/// The last reply at each path that gives a list.
#[derive(Default)]
pub struct Lists(BTreeMap<String, Value>);

impl Lists {
    pub fn note(&mut self, run: &Run) {
        for line in run.traffic.iter().filter(|line| line["method"] == "GET" && line["status"] == 200) {
            let (path, reply) = (line["path"].as_str().unwrap(), &line["reply"]);
            if reply["data"].is_array() || reply["value"].is_array() || path.ends_with("/connectors") {
                self.0.insert(path.to_owned(), reply.clone());
            }
        }
    }

    /// The path of a list that may show the object, and a well-formed reply with nothing in it.
    fn emptied(&self, dice: &mut Dice, name: &str) -> Option<(&str, Value)> {
        let showing = self.0.iter().filter(|(_, reply)| reply.to_string().contains(&format!("\"{name}\"")));
        let (path, reply) = dice.any(showing).or_else(|| dice.any(&self.0))?;
        let mut reply = reply.clone();
        match ["data", "value"].into_iter().find(|rows| reply[rows].is_array()) {
            Some(rows) => reply[rows] = json!([]),
            None => reply = json!({}),
        }
        reply.pointer_mut("/pagination/total").into_iter().for_each(|total| *total = json!(0));
        Some((path, reply))
    }
}

#[derive(Debug)]
pub struct Trouble {
    speed: u32,
    lag: u32,
    faults: Vec<String>,
    /// Dealt once the sandbox has had this many requests.
    blow: Option<(Blow, usize)>,
}

impl Trouble {
    pub fn none(speed: u32) -> Self {
        Self { speed, lag: 0, faults: Vec::new(), blow: None }
    }

    pub fn random(dice: &mut Dice, speed: u32) -> Self {
        let fault = |_| match dice.below(6) {
            0 => format!("skip: {}, lasting: {}s, {}", dice.early(30), dice.pick(&[10, 90]), dice.pick(&OUTAGES)),
            1 => format!("skip: {}, times: {}, {}", dice.early(30), 1 + dice.early(5), dice.pick(&ON_ANY_REQUEST)),
            _ => {
                let (skip, times) = (dice.early(6), dice.pick(&[1, 1, 2, 8]));
                format!("writes: true, skip: {skip}, times: {times}, {}", dice.pick(&ON_WRITES))
            }
        };
        let faults = (0..2).map(fault).collect();
        let blows = [
            Blow::Signal(Signal::KILL),
            Blow::Signal(Signal::TERM),
            Blow::FailingStateWrites,
            Blow::FailingStateWrites,
        ];
        let blow = dice.chance(0.4).then(|| (*dice.pick(&blows), 1 + dice.early(40)));
        Self { speed, lag: *dice.pick(&[0, 5, 25]), faults, blow }
    }

    /// One well-formed read lacks the object. Two could agree, and then no client could tell.
    pub fn hide_once(&mut self, dice: &mut Dice, name: &str, lists: &Lists) {
        let how = match lists.emptied(dice, name).filter(|_| dice.chance(0.5)) {
            Some((path, reply)) => format!("method: GET, path: '{path}', status: 200, reply: {reply}"),
            None => format!("omit: {name}"),
        };
        self.faults.insert(0, format!("skip: {}, times: 1, {how}", dice.pick(&[0, 0, 0, 1, 1, 2])));
    }

    /// A proxy answers 200 to one read, or to some writes, which may never reach the server.
    pub fn add_malformed_replies(&mut self, dice: &mut Dice, may_hide: bool) {
        let fault = if dice.chance(0.65) {
            let (skip, times) = (dice.pick(&[0, 0, 0, 1, 2, 4]), dice.pick(&[1, 8]));
            let (when, body) = (dice.pick(&["before", "before", "before", "after"]), dice.pick(&MALFORMED));
            format!("writes: true, skip: {skip}, times: {times}, when: {when}, {body}")
        } else {
            // `{}` is also an empty list of connectors.
            let body = dice.pick(if may_hide { &MALFORMED } else { &MALFORMED[..3] });
            format!("method: GET, skip: {}, times: 1, {body}", dice.early(12))
        };
        self.faults.insert(0, format!("status: 200, {fault}"));
    }

    /// A server refuses a request that holds the secret, and quotes it in its own encoding.
    pub fn add_an_echo(&mut self, dice: &mut Dice, secret: &str) {
        let (skip, quoted) = (dice.below(2), secret.replace('&', AMPERSANDS[dice.below(AMPERSANDS.len())]));
        self.faults.push(format!("body: '{secret}', skip: {skip}, status: 400, message: 'cannot use {quoted} here'"));
    }

    pub fn is_none(&self) -> bool {
        self.faults.is_empty() && self.blow.is_none()
    }

    pub fn has_a_blow(&self) -> bool {
        self.blow.is_some()
    }

    pub fn scenario(&self, scripts: &str) -> String {
        let Self { speed, lag, faults, .. } = self;
        let faults = Vec::from_iter(faults.iter().map(|fault| format!("{{ {fault} }}"))).join(", ");
        format!("{{ speed: {speed}, lag: {lag}s, faults: [{faults}], scripts: [{scripts}] }}")
    }

    pub fn run(&self, project: &Project, scenario: &str, arguments: &str) -> Run {
        project.write("scenario.yaml", scenario);
        let mut command =
            project.command(&format!("{arguments} --sandbox --scenario scenario.yaml --traffic-log {TRAFFIC}"));
        let file = |name| fs::File::create(project.path(name)).unwrap();
        let mut child = command.stdout(file("stdout")).stderr(file("stderr")).spawn().unwrap();
        if let Some((blow, requests)) = self.blow {
            deal(blow, requests, project, &mut child);
        }
        let code = child.wait().unwrap().code();
        fs::remove_dir(project.path(STATE_TEMPORARY)).ok();
        let (stdout, stderr) = (project.read("stdout"), project.read("stderr"));
        Run { arguments: arguments.to_owned(), code, stdout, stderr, traffic: project.take_traffic(TRAFFIC) }
    }
}

fn deal(blow: Blow, requests: usize, project: &Project, child: &mut Child) {
    while child.try_wait().unwrap().is_none() {
        let log = fs::read(project.path(TRAFFIC)).unwrap_or_default();
        let dealt = log.iter().filter(|byte| **byte == b'\n').count() >= requests
            && match blow {
                Blow::Signal(signal) => kill_process(Pid::from_child(child), signal).is_ok(),
                Blow::FailingStateWrites => fs::create_dir(project.path(STATE_TEMPORARY)).is_ok(),
            };
        if dealt {
            return;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}
