use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStderr, Command, Stdio};

use serde_json::Value;

/// A child that is killed when the test ends.
pub struct Process {
    pub child: Child,
    stderr: BufReader<ChildStderr>,
}

impl Process {
    pub fn spawn(mut command: Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Self { stderr: BufReader::new(child.stderr.take().unwrap()), child }
    }

    /// Blocks until a line of its stderr holds the text.
    pub fn await_stderr(&mut self, text: &str) {
        let mut seen = String::new();
        while !seen.contains(text) {
            assert!(self.stderr.read_line(&mut seen).unwrap() > 0, "it ended without `{text}`:\n{seen}");
        }
    }

    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.child), signal).unwrap();
    }

    /// Its exit code and stdout.
    pub fn finish(&mut self) -> (Option<i32>, String) {
        let mut stdout = String::new();
        self.child.stdout.take().unwrap().read_to_string(&mut stdout).unwrap();
        (self.child.wait().unwrap().code(), stdout)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// `reconcile sandbox serve`.
pub struct Server {
    pub url: String,
    _process: Process,
}

impl Server {
    pub fn start(command: Command) -> Self {
        let mut process = Process::spawn(command);
        let mut url = String::new();
        BufReader::new(process.child.stdout.as_mut().unwrap()).read_line(&mut url).unwrap();
        if url.is_empty() {
            process.await_stderr("Serving");
        }
        Self { url: url.trim().to_owned(), _process: process }
    }

    /// `target` is a path, or `host/path` where the simulated vendor tells hosts apart.
    pub fn call(&self, method: &str, target: &str, body: &Value) -> (u16, Value) {
        call(&self.url, method, target, body)
    }
}

pub fn call(url: &str, method: &str, target: &str, body: &Value) -> (u16, Value) {
    let (host, path) = target.split_at(target.find('/').unwrap());
    let agent: ureq::Agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
    let mut request = ureq::http::Request::builder()
        .method(method)
        .uri(format!("{url}{path}"))
        .header("authorization", "Bearer scenario")
        .header("content-type", "application/json");
    if !host.is_empty() {
        request = request.header("x-forwarded-host", host).header("x-forwarded-proto", "https");
    }
    let mut reply = match body {
        Value::Null => agent.run(request.body(()).unwrap()),
        body => agent.run(request.body(body.to_string()).unwrap()),
    }
    .unwrap();
    let text = reply.body_mut().with_config().limit(u64::MAX).read_to_string().unwrap();
    (reply.status().as_u16(), serde_json::from_str(&text).unwrap_or_default())
}
