//! The traffic log: one JSON object for each request, with credentials masked.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use serde_json::{Value, json};

use super::exchange::{Reply, Request};
use crate::secret::{is_secret, is_secret_name};

pub struct TrafficLog {
    file: Option<File>,
    with_bodies: bool,
}

impl TrafficLog {
    pub fn open(path: Option<&Path>, with_bodies: bool) -> io::Result<Self> {
        let open = |path: &Path| {
            File::options()
                .create(true)
                .append(true)
                .open(path)
                .map_err(|error| io::Error::other(format!("{}: {error}", path.display())))
        };
        path.map(open).transpose().map(|file| Self { file, with_bodies })
    }

    /// `acted` means that the request changed something. The body of an injected reply is left out: it is
    /// the scenario's and not the vendor's, and it may quote credentials.
    pub fn record(&mut self, request: &Request, reply: Option<&Reply>, acted: bool, injected: bool) -> io::Result<()> {
        let Some(file) = &mut self.file else { return Ok(()) };
        let body = reply.map(|reply| reply.body.as_str()).filter(|body| !body.is_empty() && !injected);
        let mut line = json!({
            "method": request.method,
            "host": request.host(),
            "path": request.path,
            "query": request.query,
            "status": reply.map(|reply| reply.status),
            "acted": acted,
        });
        if self.with_bodies {
            line["request"] = request.body.clone();
            line["reply"] =
                body.map(|body| serde_json::from_str(body).unwrap_or_else(|_| Value::from(body))).unwrap_or_default();
        }
        mask(&mut line);
        file.write_all(format!("{line}\n").as_bytes())
    }
}

fn mask(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(mask),
        Value::Object(fields) => {
            let names_a_secret = fields.get("name").and_then(Value::as_str).is_some_and(is_secret_name);
            let holds_credentials = fields.get("kind").is_some_and(|kind| kind == "PlaintextProvider");
            let is_of_kubernetes = fields.contains_key("metadata");
            for (key, field) in fields {
                match field {
                    Value::Object(values) if is_of_kubernetes && ["data", "stringData"].contains(&key.as_str()) => {
                        values.values_mut().for_each(|value| *value = "*".repeat(16).into())
                    }
                    Value::String(text)
                        if (names_a_secret && key == "value")
                            || (holds_credentials && key == "data")
                            || is_secret_name(key)
                            || is_secret(key, text) =>
                    {
                        *text = "*".repeat(16)
                    }
                    other => mask(other),
                }
            }
        }
        _ => {}
    }
}
