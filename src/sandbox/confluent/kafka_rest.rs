//! What the routes of Kafka REST have in common.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::sandbox::exchange::{Reply, Request};

/// A request to one cluster.
pub struct Cluster<'a> {
    pub id: &'a str,
    pub request: &'a Request,
}

impl Cluster<'_> {
    pub fn url(&self, route: &str) -> String {
        format!("{}/kafka/v3/clusters/{}/{route}", self.request.origin, self.id)
    }

    pub fn collection(&self, name: &str) -> String {
        format!("confluent/{}/{name}", self.id)
    }

    /// The rows are JSON already, so that a large list is never held as a tree.
    pub fn list(&self, kind: &str, rows: impl Iterator<Item = String>) -> Reply {
        let metadata = json!({ "self": format!("{}{}", self.request.origin, self.request.path), "next": null });
        let mut body = format!(r#"{{"kind":"{kind}","metadata":{metadata},"data":["#);
        for (number, row) in rows.enumerate() {
            body.extend([if number == 0 { "" } else { "," }, &row]);
        }
        Reply::typed(200, "application/json", body + "]}")
    }
}

/// The body of a `configs:alter`.
#[derive(Deserialize)]
pub struct Alterations {
    pub data: Vec<Alteration>,
    #[serde(default)]
    pub validate_only: bool,
}

#[derive(Deserialize)]
pub struct Alteration {
    pub name: String,
    pub value: Option<String>,
    pub operation: Option<String>,
}

/// The first three digits of a code are its HTTP status.
pub fn error(code: u32, message: &str) -> Reply {
    let status = u16::try_from(if code > 999 { code / 100 } else { code }).unwrap_or(500);
    Reply::json(status, &json!({ "error_code": code, "message": message }))
}

pub fn broker_refusal(message: &str) -> Reply {
    error(40002, message)
}

pub fn parse<'a, T: Deserialize<'a>>(body: &'a Value) -> Result<T, Reply> {
    T::deserialize(body).map_err(|reason| error(400, &format!("Cannot deserialize the request: {reason}")))
}
