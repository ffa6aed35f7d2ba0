//! Long-running operations. What one changes is stored at once, as a before and an after, and a
//! read picks between them by the operation's timeline.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Answer, Call, POSTGRES, error, not_found};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;
use crate::sandbox::script::{Stage, Timeline, Trigger};

const OPERATIONS: &str = "azure/operations";
/// The id of every operation that met a busy server. It changes nothing, so it is not stored.
const BUSY: &str = "busy";
const START_TIME: &str = "2026-01-01T00:00:00Z";

#[derive(Serialize, Deserialize)]
pub struct Staged<T> {
    before: Option<T>,
    after: Option<T>,
    /// The state that it shows meanwhile.
    state: String,
    /// Until then, what is being created reads as absent.
    hidden_until: i64,
    timeline: Timeline,
}

/// An object at one moment.
pub struct Standing<T> {
    pub object: T,
    /// Its state, while an operation runs on it.
    pub passing: Option<String>,
    pub hidden: bool,
}

impl<T> Staged<T> {
    pub fn at(self, now: i64) -> Option<Standing<T>> {
        let settled = |object| Standing { object, passing: None, hidden: false };
        match outcome(&self.timeline.at(now)) {
            Some(true) => self.after.map(settled),
            Some(false) => self.before.map(settled),
            None => {
                let hidden = self.before.is_none() && now < self.hidden_until;
                self.before.or(self.after).map(|object| Standing { object, passing: Some(self.state), hidden })
            }
        }
    }
}

/// Whether it succeeded, once it has ended.
fn outcome(stage: &Stage) -> Option<bool> {
    match stage.state.as_str() {
        "Succeeded" => Some(true),
        "Failed" | "Canceled" | "Cancelled" => Some(false),
        _ => None,
    }
}

fn finished() -> Timeline {
    Timeline::new([("Succeeded", Duration::ZERO, "")].into_iter(), 0, 1.0)
}

pub struct Operation {
    pub id: String,
    pub timeline: Timeline,
    hidden_until: i64,
}

impl Call<'_> {
    /// A script for `AzureOperation/<name>` decides its course. One that is made by hand is over at once.
    pub fn begin(&mut self, name: &str, takes: Duration) -> Operation {
        let usual = [("InProgress", takes), ("Succeeded", Duration::ZERO)];
        let trigger = match self.request.method.as_str() {
            "PUT" => Trigger::Create,
            "POST" => Trigger::Restart,
            _ => Trigger::Update,
        };
        let timeline = if self.is_by_hand() {
            finished()
        } else {
            self.cloud.begin_timeline(&format!("AzureOperation/{name}"), trigger, &usual)
        };
        let id = self.cloud.next_id("00000000-0000-0000-0000-000000");
        self.cloud.put(OPERATIONS, &id, &timeline);
        Operation { id, timeline, hidden_until: self.cloud.now + self.cloud.real(takes / 3) }
    }

    pub fn stage<T>(&mut self, operation: &Operation, collection: &str, key: &str, state: &str, after: Option<T>)
    where
        T: Serialize + DeserializeOwned,
    {
        let before = self.standing(collection, key, View::Current).map(|standing| standing.object);
        let (timeline, hidden_until) = (operation.timeline.clone(), operation.hidden_until);
        self.cloud.put(collection, key, &Staged { before, after, state: state.to_owned(), hidden_until, timeline });
    }

    /// A write that needs no operation.
    pub fn store_settled(&mut self, collection: &str, key: &str, object: &impl Serialize) {
        let staged =
            Staged { before: None, after: Some(object), state: String::new(), hidden_until: 0, timeline: finished() };
        self.cloud.put(collection, key, &staged);
    }

    pub fn standing<T: DeserializeOwned>(&self, collection: &str, key: &str, view: View) -> Option<Standing<T>> {
        self.cloud.get::<Staged<T>>(collection, key, view)?.at(self.cloud.now)
    }

    pub fn all_standing<T: DeserializeOwned>(&self, collection: &str, view: View) -> Vec<Standing<T>> {
        let staged = self.cloud.list::<Staged<T>>(collection, view);
        staged.into_iter().filter_map(|(_, staged)| staged.at(self.cloud.now)).collect()
    }

    fn operation_url(&self, kind: &str, id: &str) -> String {
        format!(
            "{}/subscriptions/{}/providers/{POSTGRES}/locations/Central%20US/{kind}/{id}?api-version=2025-08-01\
             &t=1&c=sandbox&s=signed&h=hashed",
            self.request.origin, self.subscription
        )
    }

    /// The 202 of resource groups, which has no `Azure-AsyncOperation`.
    pub fn accepted_at_location(&self, operation: &Operation) -> Reply {
        let location = self.operation_url("operationResults", &operation.id);
        Reply::empty(202).with_header("location", location).with_header("retry-after", "1")
    }

    fn accepted_as(&self, id: &str) -> Reply {
        Reply::json(202, &json!({ "operation": "ManagementOperation", "startTime": START_TIME }))
            .with_header("azure-asyncoperation", self.operation_url("azureAsyncOperation", id))
            .with_header("location", self.operation_url("operationResults", id))
            .with_header("retry-after", "1")
    }

    pub fn accepted(&self, operation: &Operation) -> Answer {
        Ok(self.accepted_as(&operation.id))
    }

    /// Azure accepts a write to a busy server, and then fails its operation.
    pub fn busy(&self) -> Reply {
        if self.is_by_hand() { error(409, "ServerIsBusy", "The server is busy.") } else { self.accepted_as(BUSY) }
    }

    /// Its stage, and the code of its error. A script's message may start with one, as `Code: text`.
    fn stage_and_code(&self, id: &str) -> Result<(Stage, String), Reply> {
        let busy = [("Failed", Duration::ZERO, "ServerIsBusy: The server is busy with another operation.")];
        let timeline = match id {
            BUSY => Timeline::new(busy.into_iter(), 0, 1.0),
            _ => self.cloud.get(OPERATIONS, id, View::Current).ok_or_else(|| not_found(id))?,
        };
        let mut stage = timeline.at(self.cloud.now);
        let coded = stage.message.split_once(": ").filter(|(code, _)| !code.contains(' '));
        let (code, message) = coded.unwrap_or(("InternalServerError", &stage.message));
        let code = code.to_owned();
        stage.message = message.to_owned();
        Ok((stage, code))
    }

    pub fn operation_status(&self, id: &str) -> Answer {
        let (stage, code) = self.stage_and_code(id)?;
        let mut body = json!({ "name": id, "status": stage.state, "startTime": START_TIME });
        if outcome(&stage) == Some(false) {
            body["error"] = json!({ "code": code, "message": stage.message });
        }
        Ok(Reply::json(200, &body).with_header("retry-after", "1"))
    }

    pub fn operation_result(&self, id: &str) -> Answer {
        let (stage, code) = self.stage_and_code(id)?;
        match outcome(&stage) {
            None => Ok(Reply::empty(202).with_header("location", self.operation_url("operationResults", id))),
            Some(true) => Ok(Reply::empty(200)),
            Some(false) => Err(error(409, &code, stage.message)),
        }
    }
}
