//! What goes wrong during one run.

use std::fs;
use std::process::Child;
use std::time::Duration;

use proptest::prelude::RngExt;
use proptest::test_runner::TestRng;
use rustix::process::{Pid, Signal, kill_process};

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
const OUTAGES: [&str; 2] = ["status: 502", "effect: drop"];

/// Comes from outside the process, at a moment that need not be a request.
#[derive(Clone, Copy, Debug)]
enum Blow {
    Signal(Signal),
    FailingStateWrites,
}

#[derive(Debug)]
pub struct Trouble {
    scenario: String,
    /// Dealt once the sandbox has had this many requests.
    blow: Option<(Blow, usize)>,
}

pub fn pick<'a, T>(rng: &mut TestRng, choices: &'a [T]) -> &'a T {
    &choices[rng.random_range(0..choices.len())]
}

/// From 0 to `most`, with the small numbers that short runs reach more likely.
fn early(rng: &mut TestRng, most: usize) -> usize {
    rng.random_range(0..=most).min(rng.random_range(0..=most))
}

impl Trouble {
    pub fn none(speed: u32) -> Self {
        Self { scenario: format!("speed: {speed}"), blow: None }
    }

    pub fn random(rng: &mut TestRng, speed: u32) -> Self {
        let fault = |_| match rng.random_range(0..6) {
            0 => format!("{{ skip: {}, lasting: {}s, {} }}", early(rng, 30), pick(rng, &[10, 90]), pick(rng, &OUTAGES)),
            1 => {
                format!("{{ skip: {}, times: {}, {} }}", early(rng, 30), 1 + early(rng, 5), pick(rng, &ON_ANY_REQUEST))
            }
            _ => {
                let (skip, times) = (early(rng, 6), pick(rng, &[1, 1, 2, 8]));
                format!("{{ writes: true, skip: {skip}, times: {times}, {} }}", pick(rng, &ON_WRITES))
            }
        };
        let faults = Vec::from_iter((0..2).map(fault)).join(", ");
        let blows = [
            Blow::Signal(Signal::KILL),
            Blow::Signal(Signal::TERM),
            Blow::FailingStateWrites,
            Blow::FailingStateWrites,
        ];
        Self {
            scenario: format!("{{ speed: {speed}, lag: {}s, faults: [{faults}] }}", pick(rng, &[0, 5, 25])),
            blow: rng.random_bool(0.4).then(|| (*pick(rng, &blows), 1 + early(rng, 40))),
        }
    }

    pub fn run(&self, project: &Project, arguments: &str) -> Run {
        project.write("scenario.yaml", &self.scenario);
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
