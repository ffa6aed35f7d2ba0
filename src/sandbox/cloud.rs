use std::io;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use wildmatch::WildMatch;

use super::VENDORS;
use super::exchange::{Reply, Request};
use super::scenario::Scenario;
use super::script::{Stage, Timeline, Trigger, real_microseconds};
use super::world::World;

/// Timelines that a scenario laid over existing objects, by glob.
pub(super) const OVERRIDES: &str = "overrides";

/// The world as a vendor's handler uses it, at the moment of one request.
pub struct Cloud {
    pub(super) world: World,
    pub(super) scenario: Scenario,
    /// In real microseconds since the epoch.
    pub now: i64,
}

/// Whether a read is a server's own, or a client's, which lags.
#[derive(Clone, Copy)]
pub enum View {
    Current,
    Lagging,
}

impl Cloud {
    fn as_of(&self, view: View) -> i64 {
        match view {
            View::Lagging => self.now,
            View::Current => i64::MAX,
        }
    }

    /// When a write that is made now reaches clients' reads.
    fn visible_at(&self) -> i64 {
        if self.scenario.lag.0.is_zero() { 0 } else { self.now.saturating_add(self.real(self.scenario.lag.0)) }
    }

    /// A simulated duration, in the units of `now`.
    pub fn real(&self, simulated: Duration) -> i64 {
        real_microseconds(simulated, self.scenario.speed)
    }

    pub fn get<T: DeserializeOwned>(&self, collection: &str, key: &str, view: View) -> Option<T> {
        T::deserialize(self.world.read(collection, key, self.as_of(view))?).ok()
    }

    pub fn list<T: DeserializeOwned>(&self, collection: &str, view: View) -> Vec<(String, T)> {
        self.list_under(collection, "", view)
    }

    /// The objects whose keys begin with `prefix`, without a look at the others.
    pub fn list_under<T: DeserializeOwned>(&self, collection: &str, prefix: &str, view: View) -> Vec<(String, T)> {
        self.world
            .scan(collection, prefix, self.as_of(view))
            .filter_map(|(key, value)| Some((key.to_owned(), T::deserialize(value).ok()?)))
            .collect()
    }

    pub fn put(&mut self, collection: &str, key: &str, object: &impl Serialize) {
        self.world.write(collection, key, json!(object), self.visible_at());
    }

    pub fn remove(&mut self, collection: &str, key: &str) {
        self.world.write(collection, key, Value::Null, self.visible_at());
    }

    /// An id such as `lcc-000001`, never given out before.
    pub fn next_id(&mut self, prefix: &str) -> String {
        let number = self.get::<u64>("counters", prefix, View::Current).unwrap_or(0) + 1;
        self.put("counters", prefix, &number);
        format!("{prefix}{number:06}")
    }

    /// Begins the scenario's script for `Kind/name`, or else the usual states.
    pub fn begin_timeline(&self, resource: &str, trigger: Trigger, usual: &[(&str, Duration)]) -> Timeline {
        let mut scripts = self.scenario.scripts.iter();
        match scripts.find(|script| script.on == trigger && WildMatch::new(&script.resource).matches(resource)) {
            Some(script) => Timeline::of_script(script, self.now, self.scenario.speed),
            None => {
                Timeline::new(usual.iter().map(|(state, lasts)| (*state, *lasts, "")), self.now, self.scenario.speed)
            }
        }
    }

    /// Where an object stands: on its own timeline, or on a later one from a scenario.
    pub fn stage(&self, resource: &str, own: &Timeline) -> Stage {
        let overrides = self.list::<Timeline>(OVERRIDES, View::Current);
        let fitting =
            overrides.iter().filter(|(glob, _)| WildMatch::new(glob).matches(resource)).map(|(_, timeline)| timeline);
        fitting.fold(own, |latest, other| if other.began >= latest.began { other } else { latest }).at(self.now)
    }

    pub(super) fn answer(&mut self, request: &Request) -> Reply {
        let answer = VENDORS.iter().find_map(|vendor| vendor(self, request));
        answer.unwrap_or_else(|| Reply::json(404, &json!({ "error_code": 404, "message": "HTTP 404 Not Found" })))
    }

    pub(super) fn begin(&mut self) -> io::Result<()> {
        self.world.begin()?;
        self.now = jiff::Timestamp::now().as_microsecond();
        Ok(())
    }
}
