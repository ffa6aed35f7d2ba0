//! The running servers, and Kafka's own tools to look at them with.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use super::wire::catch_up;
use crate::harness::{Project, Run};

/// Connectors are taken at their word sooner than in production.
pub const BRISK: &str = "--wait stable_for=0s --wait interval=100ms --wait max_interval=1s --wait timeout=3m";

/// A file in the servers' folder.
pub fn file(name: &str) -> PathBuf {
    let folder = std::env::var_os("RECONCILE_TEST_KAFKA").expect("run this test with tests/real/kafka/run");
    PathBuf::from(folder).join(name)
}

pub fn port(listener: &str) -> u16 {
    let ports = fs::read_to_string(file("ports")).unwrap();
    ports.lines().find_map(|line| line.strip_prefix(listener)?.strip_prefix('=')).unwrap().parse().unwrap()
}

pub fn listener(name: &str) -> String {
    format!("127.0.0.1:{}", port(name))
}

/// A name that no earlier test or run has used on these servers. Its end is all consonants, so that an edit of the
/// specs, such as of `1d`, never meets it.
pub fn unique(prefix: &str) -> String {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_micros();
    let letter = |place: u32| char::from(b"bcdfghjklmnpqvwx"[(now >> (4 * place)) as usize % 16]);
    format!("{prefix}-{}", String::from_iter((0..13).rev().map(letter)))
}

/// A connection to a port of the broker. `settings` are further entries of a flow map.
pub fn brokers(port: u16, settings: &str) -> String {
    format!(
        "kind: Connection\nname: main\nspec: {{ type: kafka, bootstrap_servers: '127.0.0.1:{port}', {settings} }}\n---\n"
    )
}

pub fn workers(port: u16, settings: &str) -> String {
    format!(
        "kind: Connection\nname: main\nspec: {{ type: kafka-connect, endpoint: 'http://127.0.0.1:{port}', scope: workers, \
         username: admin, password: worker-password, {settings} }}\n---\n"
    )
}

pub fn topic(name: &str, spec: &str) -> String {
    format!("kind: KafkaTopic\nname: {name}\nspec: {{ {spec} }}\n---\n")
}

/// A project that has made these topics.
pub fn with_topics(documents: &str) -> Project {
    let project = Project::with(&(brokers(port("PLAIN"), "") + documents));
    apply(&project);
    project
}

#[track_caller]
pub fn apply(project: &Project) -> Run {
    project.run_direct(&format!("apply --yes {BRISK}")).succeeds()
}

#[track_caller]
pub fn assert_converged(project: &Project) {
    project.run_direct("plan --detailed-exitcode").succeeds();
}

/// Another program in the project's folder, for it to start the executable.
pub fn wrapped(project: &Project, program: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(project.path("")).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    command
}

/// The status of each record in the state.
pub fn statuses(project: &Project) -> Vec<String> {
    let Ok(text) = fs::read_to_string(project.path("reconcile.state.json")) else { return Vec::new() };
    let state: Value = serde_json::from_str(&text).expect("the state parses");
    state["resources"].as_array().unwrap().iter().map(|record| record["status"].as_str().unwrap().to_owned()).collect()
}

/// Starts one of Kafka's command-line tools. `arguments` are split at spaces.
pub fn start_tool(class: &str, arguments: &str) -> Child {
    start_tool_at(&listener("PLAIN"), class, arguments)
}

pub fn start_tool_at(server: &str, class: &str, arguments: &str) -> Child {
    let mut java = Command::new("java");
    java.args([
        "-Xmx128m",
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
    ]);
    java.arg("-cp").arg(file("../libs/*")).arg(class);
    java.args(["--bootstrap-server", server]).args(arguments.split_whitespace());
    java.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
}

/// The tool sees all earlier writes, and whatever runs next sees the tool's.
pub fn tool_at(server: &str, class: &str, arguments: &str) -> String {
    catch_up(server);
    let output = output_of(start_tool_at(server, class, arguments), "");
    catch_up(server);
    output
}

pub fn output_of(mut child: Child, input: &str) -> String {
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{text}");
    text
}

pub fn kafka_topics(arguments: &str) -> String {
    tool_at(&listener("PLAIN"), "org.apache.kafka.tools.TopicCommand", arguments)
}

pub fn kafka_configs(arguments: &str) -> String {
    tool_at(&listener("PLAIN"), "kafka.admin.ConfigCommand", arguments)
}

pub fn kafka_acls(arguments: &str) -> String {
    tool_at(&listener("PLAIN"), "org.apache.kafka.tools.AclCommand", arguments)
}

/// Each line is a record, and its own key.
pub fn produce(topic: &str, lines: &str) {
    let keyed: String = lines.lines().map(|line| format!("{line}\t{line}\n")).collect();
    let arguments = format!("--topic {topic} --property parse.key=true");
    output_of(start_tool("org.apache.kafka.tools.ConsoleProducer", &arguments), &keyed);
}

/// `PARTITIONS CONFIGS` for each topic whose name begins so, as `kafka-topics` describes it.
pub fn described_topics(prefix: &str) -> Vec<String> {
    let described = kafka_topics("--describe");
    let summary = |line: &str| {
        let field = |name: &str| line.split('\t').find_map(|field| field.strip_prefix(name)).unwrap().trim();
        // The tool also shows what the cluster sets for every topic.
        let mut configs: Vec<_> = field("Configs:")
            .split(',')
            .filter(|config| config.contains(".ms=") || config.starts_with("cleanup"))
            .collect();
        configs.sort_unstable();
        format!("{} {}", field("PartitionCount:"), configs.join(",")).trim().to_owned()
    };
    described.lines().filter(|line| line.starts_with(&format!("Topic: {prefix}"))).map(summary).collect()
}

/// A request by someone else to the worker.
pub fn worker(method: &str, path: &str, body: &Value) -> Value {
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let request = ureq::http::Request::builder()
        .method(method)
        .uri(format!("http://127.0.0.1:{}{path}", port("WORKER")))
        .header("authorization", format!("Basic {}", BASE64_STANDARD.encode("admin:worker-password")))
        .header("content-type", "application/json");
    let reply = match body {
        Value::Null => agent.run(request.body(()).unwrap()),
        body => agent.run(request.body(body.to_string()).unwrap()),
    };
    serde_json::from_str(&reply.unwrap().body_mut().read_to_string().unwrap()).unwrap_or_default()
}

pub fn start_server(name: &str) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/real/kafka/start");
    assert!(Command::new(script).arg(file("")).arg(name).status().unwrap().success());
}

/// Returns the server's process id.
pub fn signal_server(name: &str, signal: Signal) -> i32 {
    let pid = fs::read_to_string(file(&format!("{name}.pid"))).unwrap().trim().parse().unwrap();
    kill_process(Pid::from_raw(pid).unwrap(), signal).unwrap();
    pid
}

/// Returns once the server has ended.
pub fn stop_server(name: &str, signal: Signal) {
    let pid = signal_server(name, signal);
    // Where nothing reaps orphans, it lingers as a zombie of one thread.
    eventually("the server's end", || fs::read_dir(format!("/proc/{pid}/task")).map_or(0, Iterator::count) <= 1);
    fs::remove_file(file(&format!("{name}.pid"))).unwrap();
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(300), "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}
