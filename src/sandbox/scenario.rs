//! A scenario file. Its durations are in simulated time.

use std::collections::BTreeMap;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use wildmatch::WildMatch;

use super::exchange::Request;
use super::script::Script;
use crate::units::Period;
use crate::yaml::{Diagnostic, Source, decode, parse};

#[derive(Deserialize)]
#[serde(default)]
pub struct Scenario {
    /// How many times faster than real time.
    pub speed: f64,
    pub latency: Period,
    /// How long reads take to show a write.
    pub lag: Period,
    /// Requests a second, for each host.
    pub rate_limit: Option<u32>,
    /// Whether the traffic log has the bodies, which take long to log when they are large.
    pub log_bodies: bool,
    /// What Confluent Cloud adds to each connector that is written without these keys.
    pub connector_defaults: BTreeMap<String, String>,
    pub scripts: Vec<Script>,
    pub faults: Vec<Fault>,
    pub edits: Vec<Edit>,
    /// Tells whether this scenario's edits have been made in this world.
    #[serde(skip)]
    pub fingerprint: String,
}

impl Default for Scenario {
    fn default() -> Self {
        Self {
            speed: 200.0,
            latency: Period::default(),
            lag: Period::default(),
            rate_limit: None,
            log_bodies: true,
            connector_defaults: BTreeMap::new(),
            scripts: Vec::new(),
            faults: Vec::new(),
            edits: Vec::new(),
            fingerprint: String::new(),
        }
    }
}

/// Goes wrong with the requests that fit every condition given.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Fault {
    method: Option<String>,
    host: Option<String>,
    /// A glob over the path, escaped or not, and the query.
    path: Option<String>,
    /// Text in the request's body.
    body: Option<String>,
    /// Only requests that change something, or only those that do not.
    writes: Option<bool>,
    /// How many such requests pass first.
    pub skip: u64,
    pub times: Option<u64>,
    /// From the first request that it strikes.
    pub lasting: Option<Period>,
    pub effect: Effect,
    pub when: When,
    pub status: Option<u16>,
    pub code: Option<Value>,
    pub message: Option<String>,
    /// A whole JSON body, in place of `code` and `message`.
    pub reply: Option<Value>,
    pub html: bool,
    /// Quote the request and its credentials in the message, as careless servers do.
    pub echo: bool,
    pub retry_after: Option<Period>,
    /// Answer a read as if nothing had this name, as a stale server does.
    pub omit: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    #[default]
    Reply,
    /// Close the connection.
    Drop,
    /// Never answer.
    Hang,
    /// SIGKILL the process that the sandbox runs in.
    Kill,
}

/// Before or after the server acts.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum When {
    #[default]
    Before,
    After,
}

/// A request that someone else made.
#[derive(Deserialize)]
pub struct Edit {
    pub method: String,
    pub host: Option<String>,
    pub path: String,
    #[serde(default)]
    pub body: Value,
    /// Make it this many times, with `{n}` counting from 0.
    pub repeat: Option<u32>,
}

impl Scenario {
    pub fn load(path: &Path) -> Result<Self, Vec<Diagnostic>> {
        let source = Source::read(path).map_err(|problem| vec![problem])?;
        let mut problems = Vec::new();
        let documents = parse(&source, &mut problems);
        let root = match documents.as_slice() {
            _ if !problems.is_empty() => return Err(problems),
            [] => return Ok(Self::default()),
            [root] => root,
            [_, second, ..] => return Err(vec![Diagnostic::at(&second.span, "a scenario is one document")]),
        };
        let mut scenario: Self = decode(root)?;
        let mut require = |holds: bool, path: &str, message: &str| {
            problems.extend((!holds).then(|| Diagnostic::at(&root.locate(path).0.span, message)))
        };
        require((1.0..=100_000.0).contains(&scenario.speed), "speed", "`speed` must be between 1 and 100000");
        require(scenario.rate_limit != Some(0), "rate_limit", "`rate_limit` must be 1 or more");
        for (at, fault) in scenario.faults.iter().enumerate() {
            require(
                fault.status.is_none_or(|status| (200..600).contains(&status)),
                &format!("faults.{at}.status"),
                "this is no HTTP status",
            );
            require(
                fault.omit.is_none() || fault.writes != Some(true),
                &format!("faults.{at}.omit"),
                "`omit` strikes only reads, so it cannot go with `writes: true`",
            );
        }
        for (at, script) in scenario.scripts.iter().enumerate() {
            require(!script.states.is_empty(), &format!("scripts.{at}.states"), "a script needs a state");
        }
        let mut hasher = DefaultHasher::new();
        source.text.hash(&mut hasher);
        scenario.fingerprint = format!("{:016x}", hasher.finish());
        if problems.is_empty() { Ok(scenario) } else { Err(problems) }
    }
}

impl Fault {
    pub fn fits(&self, request: &Request, writes: bool) -> bool {
        let glob = |pattern: &Option<String>, text: &str| {
            pattern.as_ref().is_none_or(|pattern| WildMatch::new(pattern).matches(text))
        };
        self.method.as_ref().is_none_or(|method| method.eq_ignore_ascii_case(&request.method))
            && self.writes.is_none_or(|wanted| wanted == writes)
            && glob(&self.host, request.host())
            && [request.path.clone(), format!("/{}", request.route().join("/"))]
                .iter()
                .any(|path| glob(&self.path, path) || glob(&self.path, &format!("{path}?{}", request.query)))
            && self.body.as_ref().is_none_or(|text| request.body.to_string().contains(text))
    }
}
