//! The checks of the conformance suite, on real servers. Kafka's own tools say what is there.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::administration::{configured, sealing};
use super::proxy::{Mishap, Protocol, Proxy};
use super::servers::*;
use crate::harness::Project;

struct Case {
    protocol: Protocol,
    kind: &'static str,
    /// `NAME` stands for the resource's name.
    spec: &'static str,
    update: (&'static str, &'static str),
    /// The most writes that one apply sends.
    writes: usize,
    /// A summary of each object whose name begins so.
    seen: fn(&str) -> Vec<String>,
    created: &'static str,
    updated: &'static str,
    drift: fn(&str),
}

const TOPIC: Case = Case {
    protocol: Protocol::Kafka,
    kind: "KafkaTopic",
    spec: "{ partitions: 1, config: { retention.ms: 14d } }",
    update: ("1, config: { retention.ms: 14d", "2, config: { segment.ms: 1h"),
    writes: 2,
    seen: described_topics,
    created: "1 retention.ms=1209600000",
    updated: "2 segment.ms=3600000",
    drift: |name| drop(kafka_configs(&format!("--alter --topic {name} --add-config segment.ms=700000"))),
};

const ACL: Case = Case {
    protocol: Protocol::Kafka,
    kind: "KafkaAcl",
    spec: "{ principal: 'User:NAME', rules: [{ resource: topic, name: orders, operations: [read, describe] }] }",
    update: ("read, describe", "write, describe"),
    writes: 2,
    seen: operations,
    created: "DESCRIBE READ",
    updated: "DESCRIBE WRITE",
    drift: |name| {
        drop(kafka_acls(&format!("--remove --force --allow-principal User:{name} --operation Write --topic orders")));
    },
};

const CONNECTOR: Case = Case {
    protocol: Protocol::Http,
    kind: "Connector",
    spec: "{ config: { connector.class: FileStreamSource, file: absent.txt, topic: NAME, batch.size: 10 } }",
    update: ("batch.size: 10 }", "batch.size: 20 }, state: paused"),
    writes: 2,
    seen: connectors,
    created: "RUNNING 10",
    updated: "PAUSED 20",
    drift: |name| {
        let path = format!("/connectors/{name}/config");
        let mut config = worker("GET", &path, &Value::Null);
        config["batch.size"] = json!("5");
        worker("PUT", &path, &config);
    },
};

const USER: Case = Case {
    protocol: Protocol::Kafka,
    kind: "KafkaUser",
    spec: "{ mechanism: SCRAM-SHA-512, iterations: 4096 }",
    update: ("iterations: 4096", "iterations: 8192"),
    writes: 1,
    seen: |prefix| configured("--entity-type users", prefix),
    created: "SCRAM-SHA-512=iterations=4096",
    updated: "SCRAM-SHA-512=iterations=8192",
    drift: |name| {
        kafka_configs(&format!("--alter --user {name} --add-config SCRAM-SHA-512=[iterations=5000,password=by-hand]"));
    },
};

const QUOTA: Case = Case {
    protocol: Protocol::Kafka,
    kind: "KafkaQuota",
    spec: "{ client_id: NAME, produce: 1KiB }",
    update: ("produce: 1KiB", "request_percent: 12.5"),
    writes: 1,
    seen: |prefix| configured("--entity-type clients", prefix),
    created: "producer_byte_rate=1024.0",
    updated: "request_percentage=12.5",
    drift: |name| drop(kafka_configs(&format!("--alter --client {name} --add-config request_percentage=99"))),
};

/// Each resource has a key of its own, for a listener that does not exist.
const CLUSTER_CONFIG: Case = Case {
    protocol: Protocol::Kafka,
    kind: "KafkaClusterConfig",
    spec: "{ config: { listener.name.NAME.max.connections: 100 } }",
    update: ("connections: 100", "connections: 200"),
    writes: 1,
    seen: |prefix| {
        let described = kafka_configs("--describe --broker-defaults");
        let own = described.lines().filter(|line| line.contains(&format!(" listener.name.{prefix}")));
        own.map(|line| line.trim().split(['=', ' ']).nth(1).unwrap().to_owned()).collect()
    },
    created: "100",
    updated: "200",
    drift: |name| {
        kafka_configs(&format!("--alter --broker-defaults --add-config listener.name.{name}.max.connections=5"));
    },
};

fn operations(prefix: &str) -> Vec<String> {
    let listed = kafka_acls("--list --topic orders");
    let mut by_principal: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for line in listed.lines().filter(|line| line.contains(&format!("principal=User:{prefix}"))) {
        let fields: Vec<_> = line.split(", ").collect();
        assert_eq!([fields[1], fields[3].trim()], ["host=*", "permissionType=ALLOW)"]);
        by_principal.entry(fields[0]).or_default().push(fields[2].trim_start_matches("operation="));
    }
    by_principal.values_mut().for_each(|operations| operations.sort_unstable());
    by_principal.values().map(|operations| operations.join(" ")).collect()
}

fn connectors(prefix: &str) -> Vec<String> {
    let mut all = Value::Null;
    // A new config restarts a connector, which the worker may begin only after the apply has seen its old state.
    eventually("connectors at rest", || {
        all = worker("GET", "/connectors?expand=info&expand=status", &Value::Null);
        let mut own = all.as_object().unwrap().iter().filter(|(name, _)| name.starts_with(prefix));
        own.all(|(_, found)| found["status"]["connector"]["state"] != "UNASSIGNED")
    });
    let summary = |connector: &Value| {
        let words = ["/status/connector/state", "/info/config/batch.size"];
        words.map(|word| connector.pointer(word).unwrap().as_str().unwrap()).join(" ")
    };
    all.as_object()
        .unwrap()
        .iter()
        .filter(|(name, _)| name.starts_with(prefix))
        .map(|(_, found)| summary(found))
        .collect()
}

macro_rules! on_real_servers {
    ($($name:ident: $case:ident),*) => {$(
        mod $name {
            on_real_servers!(@tests $case is_created_updated_adopted_and_deleted survives_lost_replies survives_kills is_unknown_while_unreadable);
        }
    )*};
    (@tests $case:ident $($test:ident)*) => {$(
        #[test]
        #[ignore = "needs the servers of tests/real/kafka/run"]
        fn $test() {
            super::$case.$test();
        }
    )*};
}

on_real_servers!(topic: TOPIC, acl: ACL, connector: CONNECTOR, user: USER, quota: QUOTA, cluster_config: CLUSTER_CONFIG);

fn prune() -> String {
    format!("apply --yes --prune --allow-data-loss * {BRISK}")
}

impl Case {
    fn connection(&self, port: u16, settings: &str) -> String {
        if self.protocol == Protocol::Kafka { brokers(port, settings) } else { workers(port, settings) }
    }

    fn document(&self, name: &str) -> String {
        format!("kind: {}\nname: {name}\nspec: {}", self.kind, self.spec.replace("NAME", name))
    }

    fn is_created_updated_adopted_and_deleted(&self) {
        let (proxy, name) = (Proxy::start(self.protocol), unique("life"));
        let connection = self.connection(proxy.port, "");
        let project = sealing(&(connection.clone() + &self.document(&name)));
        let planned = |action: &str| {
            proxy.take_writes();
            let plan = project.run_direct("plan -o json --detailed-exitcode").exits(2);
            assert_eq!(plan.actions(), [format!("{action} {}/{name}@main", self.kind)]);
            assert_eq!(proxy.take_writes(), 0);
            plan.json()["changes"][0]["fields"][0]["drift"].clone()
        };
        let applied = |expected: &str| {
            apply(&project);
            assert_converged(&project);
            assert_eq!((self.seen)(&name), [expected]);
            assert_eq!(statuses(&project), ["ready"]);
        };
        planned("create");
        applied(self.created);
        project.change(self.update.0, self.update.1);
        assert_eq!(planned("update"), false);
        applied(self.updated);
        (self.drift)(&name);
        assert_eq!(planned("update"), true);
        applied(self.updated);

        project.run_direct(&format!("state forget {}/{name}", self.kind)).succeeds();
        planned("adopt");
        project.run_direct("apply --yes").exits(1).says("--adopt");
        project.run_direct("adopt").succeeds();
        apply(&project);
        project.specs(&connection);
        apply(&project).says("orphan");
        assert_eq!(proxy.take_writes(), 0);

        project.run_direct(&prune()).succeeds();
        assert_eq!(((self.seen)(&name), statuses(&project)), (vec![], vec![]));
    }

    /// Each mishap at each write has a resource of its own, which goes through a create, an update and a delete.
    fn survives(&self, mishaps: &[Mishap]) {
        let (proxy, prefix) = (Proxy::start(self.protocol), unique("crash"));
        let connection = self.connection(proxy.port, "");
        let trials = mishaps.iter().flat_map(|mishap| (0..self.writes).map(|skip| (skip, *mishap)));
        let trials: Vec<_> = (0..)
            .zip(trials)
            .map(|(number, trial)| {
                (trial, sealing(&(connection.clone() + &self.document(&format!("{prefix}-{number}")))))
            })
            .collect();
        let stage = |edit: &dyn Fn(&Project), expected: Option<&str>| {
            for ((skip, mishap), project) in &trials {
                println!("write {skip} with {mishap:?}, towards {expected:?}");
                edit(project);
                proxy.break_write(*skip, *mishap);
                let mut broken = proxy.run_until_struck(project, &prune());
                assert!(proxy.has_struck() || *skip > 0, "nothing was written, so nothing is tested");
                if matches!(mishap, Mishap::Hang { .. }) && proxy.has_struck() {
                    broken.kill().unwrap();
                    broken.wait().unwrap();
                    statuses(project);
                    project.run_direct(&prune()).succeeds();
                } else {
                    assert!(broken.wait().unwrap().success(), "one lost reply is ridden out within the run");
                }
                assert_converged(project);
                assert_eq!(statuses(project), Vec::from_iter(expected.map(|_| "ready")));
            }
            assert_eq!((self.seen)(&prefix), expected.map_or(vec![], |expected| vec![expected; trials.len()]));
        };
        stage(&|_| (), Some(self.created));
        stage(&|project| project.change(self.update.0, self.update.1), Some(self.updated));
        stage(&|project| project.specs(&connection), None);
    }

    fn survives_lost_replies(&self) {
        let mut mishaps = vec![Mishap::Drop { after: false }, Mishap::Drop { after: true }];
        if self.protocol == Protocol::Http {
            mishaps.push(Mishap::Answer { after: true, status: 500, message: "Request timed out" });
        }
        self.survives(&mishaps);
    }

    fn survives_kills(&self) {
        self.survives(&[Mishap::Hang { after: false }, Mishap::Hang { after: true }]);
    }

    fn is_unknown_while_unreadable(&self) {
        let (proxy, name) = (Proxy::start(self.protocol), unique("unread"));
        let project = sealing(&(self.connection(proxy.port, "") + &self.document(&name)));
        apply(&project);
        let state = project.read("reconcile.state.json");
        let denied = match self.protocol {
            Protocol::Kafka => {
                brokers(port("SASL"), "sasl: { mechanism: plain, username: limited, password: limited-password }")
            }
            Protocol::Http => workers(port("WORKER"), "").replace("worker-password", "wrong-password"),
        };
        // The second broker's port is closed, unless a test has just started it.
        for connection in [denied, self.connection(port("SECOND"), "retry_for: 200ms")] {
            for document in [self.document(&name), String::new()] {
                project.specs(&(connection.clone() + &document));
                let run = project.run_direct(&format!("{} -o json", prune())).exits(3);
                assert_eq!(run.actions(), [format!("unknown {}/{name}@main", self.kind)]);
                assert_eq!(project.read("reconcile.state.json"), state);
            }
        }
        project.specs(&self.connection(proxy.port, ""));
        assert_eq!((self.seen)(&name), [self.created]);
        project.run_direct(&prune()).succeeds();
    }
}
