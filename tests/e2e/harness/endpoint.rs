//! A server that a test shares with others: the sandbox, or a real one that somebody has started.

use serde_json::Value;

use super::Project;
use super::process::{Server, call};

pub struct Endpoint {
    pub url: String,
    /// For names that no other test and no earlier run has used.
    pub prefix: String,
    sandbox: Option<(Server, Project)>,
}

impl Endpoint {
    pub fn sandbox() -> Self {
        let folder = Project::empty();
        let server = folder.serve("");
        Self {
            url: server.url.trim_end_matches('/').to_owned(),
            prefix: "own-".into(),
            sandbox: Some((server, folder)),
        }
    }

    /// At the URL in this environment variable.
    pub fn real(variable: &str) -> Self {
        let url = std::env::var(variable).unwrap_or_else(|_| panic!("set {variable} to the server's URL"));
        assert!(url.starts_with("http://127.0.0.1:"), "the tests write to {variable}, so it must be on loopback");
        let prefix = format!("t{:08x}-", getrandom::u32().unwrap());
        Self { url: url.trim_end_matches('/').to_owned(), prefix, sandbox: None }
    }

    pub fn call(&self, method: &str, path: &str, body: &Value) -> (u16, Value) {
        call(&self.url, method, path, body)
    }
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        self.sandbox.iter().for_each(|(_, folder)| drop(folder.take_traffic("served.jsonl")));
    }
}
