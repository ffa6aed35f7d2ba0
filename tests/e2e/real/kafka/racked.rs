//! A new cluster of three brokers, of which 1 and 2 share a rack, and Kafka's own tools to look at it with.

use std::fs;
use std::net::TcpListener;
use std::process::Command;
use std::thread;

use rustix::process::Signal;

use super::servers::*;
use super::wire::catch_up;

/// It borrows the ports of the other cluster of three, and stops however the test ends.
pub struct Racked {
    name: String,
    /// Of each broker's listener for the user `limited`.
    pub sasl_ports: [u16; 3],
}

impl Racked {
    pub const LISTENERS: [&str; 3] = ["TRIO1", "TRIO2", "TRIO3"];

    pub fn start() -> Self {
        // Out of the range that the system hands out, where a client's socket could take one during a restart.
        let mut free = (port("TRIO1") / 100 * 100 + 90..).filter(|it| TcpListener::bind(("127.0.0.1", *it)).is_ok());
        let cluster = Self { name: unique("trio"), sasl_ports: [(); 3].map(|()| free.next().unwrap()) };
        thread::scope(|scope| {
            for broker in 1..=3 {
                let cluster = &cluster;
                scope.spawn(move || {
                    cluster.format(broker);
                    cluster.start_broker(broker);
                });
            }
        });
        catch_up(&address(1));
        cluster
    }

    fn format(&self, broker: usize) {
        let (name, controller) = (self.server(broker), format!("127.0.0.1:{}", port("TRIOCONTROLLER")));
        let mut listeners = format!("PLAIN://{},SASL://127.0.0.1:{}", address(broker), self.sasl_ports[broker - 1]);
        let mut roles = "broker";
        if broker == 1 {
            (roles, listeners) = ("broker,controller", format!("{listeners},CONTROLLER://{controller}"));
        }
        let settings = format!(
            "{}\nnode.id={broker}\nbroker.rack={}\nlog.dirs={name}-data\nprocess.roles={roles}\nlisteners={listeners}\n\
             controller.quorum.voters=1@{controller}\nsasl.enabled.mechanisms=PLAIN\n\
             listener.security.protocol.map=PLAIN:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL:SASL_PLAINTEXT\n\
             listener.name.sasl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule \
             required user_limited=\"limited-password\";\n\
             offsets.topic.num.partitions=1\ngroup.initial.rebalance.delay.ms=0\nreplica.fetch.backoff.ms=100\n",
            fs::read_to_string(file("trio.properties")).unwrap(),
            if broker == 3 { "b" } else { "a" },
        );
        fs::write(file(&format!("{name}.properties")), settings).unwrap();
        let mut java = Command::new("java");
        java.current_dir(file("")).args(["-XX:TieredStopAtLevel=1", "-cp", "../libs/*", "kafka.tools.StorageTool"]);
        java.args(["format", "--cluster-id", "cmVjb25jaWxlLXJhY2tzAQ", "-c", &format!("{name}.properties")]);
        let formatted = java.output().unwrap();
        assert!(formatted.status.success(), "{formatted:?}");
    }

    fn server(&self, broker: usize) -> String {
        format!("{}-{broker}", self.name)
    }

    pub fn start_broker(&self, broker: usize) {
        start_server(&self.server(broker));
    }

    pub fn stop_broker(&self, broker: usize) {
        stop_server(&self.server(broker), Signal::TERM);
        catch_up(&address(1));
    }
}

impl Drop for Racked {
    fn drop(&mut self) {
        let running = (1..=3).map(|broker| self.server(broker)).filter(|name| file(&format!("{name}.pid")).exists());
        running.for_each(|name| stop_server(&name, Signal::KILL));
    }
}

pub fn address(broker: usize) -> String {
    listener(Racked::LISTENERS[broker - 1])
}

/// One of the classes in Kafka's package of tools.
pub fn tool(class: &str, arguments: &str) -> String {
    tool_at(&address(1), &format!("org.apache.kafka.tools.{class}"), arguments)
}

pub fn configs(arguments: &str) -> String {
    tool_at(&address(1), "kafka.admin.ConfigCommand", arguments)
}

/// The replicas of each partition, of the topics whose names match. None may be on the move, or out of sync.
pub fn replicas(topics: &str) -> Vec<Vec<u8>> {
    let mut described = String::new();
    let mut found = Vec::new();
    eventually("replicas at rest", || {
        described = tool("TopicCommand", &format!("--describe --topic {topics}"));
        let brokers = |line: &str, name: &str| -> Option<Vec<u8>> {
            let list = line.split('\t').find_map(|field| field.strip_prefix(name))?;
            Some(list.split(',').filter_map(|broker| broker.trim().parse().ok()).collect())
        };
        found = described.lines().filter_map(|line| brokers(line, "Replicas:").zip(brokers(line, "Isr:"))).collect();
        found.iter().all(|(replicas, in_sync)| replicas.len() == in_sync.len())
    });
    assert!(!described.contains("Adding") && !found.is_empty(), "{described}");
    found.into_iter().map(|(replicas, _)| replicas).collect()
}

/// Each `key=value` of a throttle that is set on any broker or topic, in order.
pub fn throttles() -> Vec<String> {
    let described = thread::scope(|scope| {
        let asking =
            ["brokers", "topics"].map(|it| scope.spawn(move || configs(&format!("--describe --entity-type {it}"))));
        asking.map(|answer| answer.join().unwrap()).concat()
    });
    let settings = described.lines().filter_map(|line| line.split_whitespace().next());
    let mut found: Vec<_> = settings.filter(|it| it.contains("throttled")).map(String::from).collect();
    found.sort_unstable();
    found
}
