//! A service comes and goes on three brokers. Java's console producer stands for it.

use std::io::Write;
use std::process::{Command, Stdio};

use rustix::process::Signal;

use super::administration::sealing;
use super::servers::*;
use super::wire::catch_up;
use crate::harness::Project;

const BROKERS: [&str; 3] = ["trio-signing1", "trio-signing2", "trio-signing3"];
const SERVICE: &str = "
kind: KafkaUser
name: fraud
spec: { mechanism: SCRAM-SHA-512 }
---
kind: KafkaAcl
name: fraud
spec: { principal: $(KafkaUser/fraud.principal), rules: [{ resource: topic, name: alerts, operations: [write] }] }
---
kind: KafkaQuota
name: fraud
spec: { user: $(KafkaUser/fraud.name), produce: 10KiB }
";
const THROTTLED: &str = "is throttled for";

/// Stops the brokers, however the test ends.
struct Trio;

impl Drop for Trio {
    fn drop(&mut self) {
        let running = BROKERS.into_iter().rev().filter(|name| file(&format!("{name}.pid")).exists());
        running.for_each(|name| stop_server(name, Signal::KILL));
    }
}

/// Sends one record that is more than the quota's whole window. Returns whether it was written, and the client's log.
fn produce_with(project: &Project, server: &str, properties: &str) -> (bool, String) {
    project.write("producer.properties", properties);
    let mut java = Command::new("java");
    java.args([
        "-Xmx128m",
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
    ]);
    java.arg("-Dorg.slf4j.simpleLogger.log.org.apache.kafka.clients.NetworkClient=trace");
    java.arg("-cp").arg(file("../libs/*")).arg("org.apache.kafka.tools.ConsoleProducer");
    java.args(["--bootstrap-server", &listener(server), "--topic", "alerts", "--sync", "--producer.config"]);
    java.arg(project.path("producer.properties")).stdin(Stdio::piped()).stdout(Stdio::null());
    let mut producer = java.stderr(std::fs::File::create(project.path("producer.log")).unwrap()).spawn().unwrap();
    producer.stdin.take().unwrap().write_all(("x".repeat(200_000) + "\n").as_bytes()).unwrap();
    (producer.wait().unwrap().success(), project.read("producer.log"))
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn one_apply_onboards_a_service_which_is_throttled_and_cannot_sign_in_after_offboarding() {
    let _trio = Trio;
    std::thread::scope(|scope| BROKERS.into_iter().for_each(|name| drop(scope.spawn(move || start_server(name)))));
    let own_setting = |id| {
        format!(
            "{{ kind: KafkaClusterConfig, name: b{id}, spec: {{ broker: {id}, config: {{ log.roll.ms: {id}d }} }} }}\n---\n"
        )
    };
    let platform = brokers(port("SIGNING2"), "")
        + &topic("alerts", "partitions: 1, replication_factor: 3")
        + &(1..=3).map(own_setting).collect::<String>();
    let project = sealing(&(platform.clone() + SERVICE));
    catch_up(&listener("SIGNING1"));
    apply(&project);
    catch_up(&listener("SIGNING1"));
    assert_converged(&project);
    let configs = |arguments| tool_at(&listener("SIGNING3"), "kafka.admin.ConfigCommand", arguments);
    assert!(configs("--describe --broker 3").contains("log.roll.ms=259200000"));

    let password = project.run_direct("output KafkaUser/fraud.password").succeeds().stdout;
    let sign_in = format!(
        "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=SCRAM-SHA-512\nsasl.jaas.config=\
         org.apache.kafka.common.security.scram.ScramLoginModule required username=\"fraud\" password=\"{}\";\n",
        password.trim()
    );
    // Each broker hears of the user and its quota in its own time.
    eventually("a throttled write", || {
        let (written, log) = produce_with(&project, "SIGNING3SASL", &sign_in);
        written && log.contains(THROTTLED)
    });
    let (written, log) = produce_with(&project, "SIGNING3", "");
    assert!(written && !log.contains(THROTTLED), "another user has no quota");

    let removed =
        "{ kind: Removed, name: fraud, spec: { addresses: [KafkaUser/fraud, KafkaAcl/fraud, KafkaQuota/fraud] } }";
    project.specs(&(platform + removed));
    apply(&project);
    eventually("the refusal", || {
        let (written, log) = produce_with(&project, "SIGNING3SASL", &sign_in);
        !written && log.contains("invalid credentials with SASL mechanism SCRAM-SHA-512")
    });
    assert_eq!(configs("--describe --entity-type users").trim(), "");
}
