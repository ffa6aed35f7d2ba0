//! Decides what becomes of each request: the vendors' behaviour, under a scenario.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use hyper::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use serde_json::json;

use super::cloud::{Cloud, OVERRIDES, View};
use super::exchange::{Reply, Request};
use super::scenario::{Edit, Effect, Fault, Scenario, When};
use super::script::{Timeline, Trigger, real_microseconds};
use super::traffic::TrafficLog;
use super::world::World;

const SCENARIOS: &str = "scenarios";

pub enum Fate {
    Reply(Reply),
    Drop,
    Hang,
    Kill,
}

#[derive(Clone, Default)]
struct FaultProgress {
    matched: u64,
    first_struck: Option<i64>,
}

pub struct Simulator {
    cloud: Cloud,
    faults: Vec<(Fault, FaultProgress)>,
    /// For each host: the requests that it would take now, and when that was worked out.
    allowances: HashMap<String, (f64, i64)>,
    traffic: TrafficLog,
}

impl Simulator {
    pub fn new(folder: &Path, mut scenario: Scenario, traffic_log: Option<&Path>) -> io::Result<Self> {
        let faults =
            std::mem::take(&mut scenario.faults).into_iter().map(|fault| (fault, FaultProgress::default())).collect();
        let traffic = TrafficLog::open(traffic_log, scenario.log_bodies)?;
        let cloud = Cloud { world: World::new(folder), scenario, now: 0 };
        let mut simulator = Self { cloud, faults, allowances: HashMap::new(), traffic };
        simulator.set_the_scene()?;
        Ok(simulator)
    }

    pub fn latency(&self) -> Duration {
        self.cloud.scenario.latency.0.div_f64(self.cloud.scenario.speed)
    }

    /// Makes the scenario's edits and starts its `now` scripts, once for each world.
    fn set_the_scene(&mut self) -> io::Result<()> {
        let cloud = &mut self.cloud;
        cloud.begin()?;
        let (edits, fingerprint) = (std::mem::take(&mut cloud.scenario.edits), cloud.scenario.fingerprint.clone());
        if cloud.get::<bool>(SCENARIOS, &fingerprint, View::Current).is_none() {
            // The edits were made long ago.
            let lag = std::mem::take(&mut cloud.scenario.lag);
            for request in edits.iter().flat_map(requests_of) {
                let reply = cloud.answer(&request);
                if reply.status >= 400 {
                    return Err(io::Error::other(format!(
                        "the edit {} {} was answered {} {}",
                        request.method, request.path, reply.status, reply.body
                    )));
                }
            }
            cloud.scenario.lag = lag;
            let immediate = cloud.scenario.scripts.iter().filter(|script| script.on == Trigger::Now);
            let timelines: Vec<_> = immediate
                .map(|script| (script.resource.clone(), Timeline::of_script(script, cloud.now, cloud.scenario.speed)))
                .collect();
            timelines.iter().for_each(|(glob, timeline)| cloud.put(OVERRIDES, glob, timeline));
            if cloud.world.has_changed() {
                cloud.put(SCENARIOS, &fingerprint, &true);
            }
        }
        cloud.world.end()
    }

    pub fn handle(&mut self, request: &Request) -> io::Result<Fate> {
        self.cloud.begin()?;
        let mut injected = false;
        let fate = if self.admits(request) {
            let reply = self.cloud.answer(request);
            let (writes, now, speed) = (self.cloud.world.has_changed(), self.cloud.now, self.cloud.scenario.speed);
            let strikes = |(fault, progress): &&mut (Fault, FaultProgress)| {
                let lasts = fault
                    .lasting
                    .zip(progress.first_struck)
                    .is_none_or(|(lasting, first)| now - first < real_microseconds(lasting.0, speed));
                progress.matched > fault.skip
                    && fault.times.is_none_or(|times| progress.matched - fault.skip <= times)
                    && lasts
            };
            let fits = |(fault, _): &&mut (Fault, FaultProgress)| {
                let differs = |name| !writes && answer_without(&mut self.cloud, name, request).body != reply.body;
                fault.fits(request, writes) && fault.omit.as_deref().is_none_or(differs)
            };
            let mut fitting: Vec<_> = self.faults.iter_mut().filter(fits).collect();
            fitting.iter_mut().for_each(|(_, progress)| progress.matched += 1);
            match fitting.into_iter().find(strikes) {
                Some((fault, progress)) => {
                    progress.first_struck.get_or_insert(now);
                    if fault.when == When::Before {
                        self.cloud.world.undo();
                    }
                    injected = true;
                    match &fault.omit {
                        Some(name) => Fate::Reply(answer_without(&mut self.cloud, name, request)),
                        None => strike(fault, request),
                    }
                }
                None => Fate::Reply(reply),
            }
        } else {
            let refusal = Reply::html(429, "Too Many Requests");
            // Kafka REST documents no headers for its 429.
            Fate::Reply(if request.path.starts_with("/kafka/") {
                refusal
            } else {
                refusal.with_header("retry-after", "1")
            })
        };
        let acted = self.cloud.world.has_changed();
        self.cloud.world.end()?;
        let reply = if let Fate::Reply(reply) = &fate { Some(reply) } else { None };
        self.traffic.record(request, reply, acted, injected)?;
        Ok(fate)
    }

    fn admits(&mut self, request: &Request) -> bool {
        let Some(limit) = self.cloud.scenario.rate_limit.map(f64::from) else { return true };
        let now = self.cloud.now;
        let (allowance, as_of) = self.allowances.entry(request.host().to_owned()).or_insert((limit, now));
        *allowance = limit.min(*allowance + (now - *as_of) as f64 / 1e6 * self.cloud.scenario.speed * limit);
        *as_of = now;
        let admitted = *allowance >= 1.0;
        *allowance -= f64::from(u8::from(admitted));
        admitted
    }
}

/// What a server would say that has not heard of the object. Nothing changes.
fn answer_without(cloud: &mut Cloud, name: &str, request: &Request) -> Reply {
    cloud.world.hidden = Some(name.to_owned());
    let reply = cloud.answer(request);
    cloud.world.hidden = None;
    cloud.world.undo();
    reply
}

fn requests_of(edit: &Edit) -> impl Iterator<Item = Request> {
    let origin = format!("https://{}", edit.host.as_deref().unwrap_or("sandbox.invalid"));
    let headers = HeaderMap::from_iter([(AUTHORIZATION, HeaderValue::from_static("Bearer scenario"))]);
    let body = edit.body.to_string();
    (0..edit.repeat.unwrap_or(1)).map(move |number| {
        let numbered = |text: &str| text.replace("{n}", &number.to_string());
        Request::new(
            &edit.method,
            &origin,
            &numbered(&edit.path),
            headers.clone(),
            serde_json::from_str(&numbered(&body)).unwrap_or_default(),
        )
    })
}

fn strike(fault: &Fault, request: &Request) -> Fate {
    let status = fault.status.unwrap_or(500);
    let usual = hyper::StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
    let mut message = fault.message.clone().unwrap_or_else(|| usual.unwrap_or("Error").to_owned());
    if fault.echo {
        let credentials = request.header("authorization").unwrap_or_default();
        let decoded = credentials
            .strip_prefix("Basic ")
            .and_then(|encoded| BASE64_STANDARD.decode(encoded).ok())
            .unwrap_or_default();
        message += &format!(" for {credentials} {} with {}", String::from_utf8_lossy(&decoded), request.body);
    }
    let code = fault.code.clone().unwrap_or(status.into());
    let reply = match &fault.reply {
        Some(body) => Reply::json(status, body),
        None if fault.html => Reply::html(status, &message),
        None => Reply::json(status, &json!({ "error_code": code, "message": message })),
    };
    match (fault.effect, fault.retry_after) {
        (Effect::Reply, Some(pause)) => Fate::Reply(reply.with_header("retry-after", pause.0.as_secs().to_string())),
        (Effect::Reply, None) => Fate::Reply(reply),
        (Effect::Drop, _) => Fate::Drop,
        (Effect::Hang, _) => Fate::Hang,
        (Effect::Kill, _) => Fate::Kill,
    }
}
