//! Three brokers, of which one dies, and then some lose the controller and go on answering clients from an old picture.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::thread;

use rustix::process::Signal;

use super::proxy::frame;
use super::servers::*;
use super::wire::{Client, catch_up};
use crate::harness::Project;

const PRUNE: &str = "apply --yes --prune --allow-data-loss * -v";

/// The brokers' only way to the controller. It holds the connections of each broker that has not been cut off.
#[derive(Clone)]
struct Cable(Arc<Mutex<HashMap<u8, Vec<TcpStream>>>>);

impl Cable {
    fn lay() -> Self {
        let listener = TcpListener::bind(("127.0.0.1", port("CABLE"))).unwrap();
        let cable = Self(Arc::new(Mutex::new((1..=3).map(|broker| (broker, Vec::new())).collect())));
        let serving = cable.clone();
        thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let cable = serving.clone();
                thread::spawn(move || cable.relay(near));
            }
        });
        cable
    }

    fn relay(&self, near: TcpStream) -> io::Result<()> {
        // A request's header has the client's id, which ends with the broker's number.
        let request = frame(&near)?;
        let broker = request[13 + usize::from(request[13])] - b'0';
        match self.0.lock().unwrap().get_mut(&broker) {
            Some(open) => open.push(near.try_clone()?),
            None => return Ok(()),
        }
        let connected = TcpStream::connect(("127.0.0.1", port("TRIOCONTROLLER")));
        let mut far = connected.inspect_err(|_| drop(near.shutdown(Shutdown::Both)))?;
        far.write_all(&request)?;
        for (mut from, mut to) in [(near.try_clone()?, far.try_clone()?), (far, near)] {
            thread::spawn(move || (io::copy(&mut from, &mut to), to.shutdown(Shutdown::Both)));
        }
        Ok(())
    }

    /// Returns once the controller has fenced the broker, whose picture stays that of this moment.
    fn cut(&self, broker: u8) {
        catch_up(&address(1));
        let before = fencings(broker);
        self.0.lock().unwrap().remove(&broker).unwrap().iter().for_each(|near| drop(near.shutdown(Shutdown::Both)));
        eventually("the fencing", || fencings(broker) > before);
        catch_up(&address(1));
    }
}

fn fencings(broker: u8) -> usize {
    fs::read_to_string(file("trio1.log")).unwrap().matches(&format!("Fencing broker {broker} at")).count()
}

/// Stops the brokers, however the test ends.
struct Trio;

impl Drop for Trio {
    fn drop(&mut self) {
        let running = ["trio3", "trio2", "trio1"].into_iter().filter(|name| file(&format!("{name}.pid")).exists());
        running.for_each(|name| stop_server(name, Signal::KILL));
    }
}

fn address(broker: u8) -> String {
    listener(&format!("TRIO{broker}"))
}

/// A project with the topic `<name>-old`, and a grant to read.
struct Team {
    name: String,
    project: Project,
}

impl Team {
    fn new() -> Self {
        let team = Self { name: unique("team"), project: Project::empty() };
        // On a broker that is cut off it would be offline. A run then first asks the controller about moves, and so
        // leaves a stale broker before it has doubted any topic.
        let pinned = format!("--create --topic {}-old --replica-assignment 1", team.name);
        tool_at(&address(1), "org.apache.kafka.tools.TopicCommand", &pinned);
        team.declare(&[2, 3, 1], false);
        team.project.run_direct(&format!("apply --yes --adopt {BRISK}")).succeeds();
        team
    }

    /// `more` adds the topic `<name>-new`, and a grant to write.
    fn declare(&self, bootstrap: &[u8], more: bool) {
        let (name, servers) = (&self.name, Vec::from_iter(bootstrap.iter().copied().map(address)).join(","));
        let mut specs = format!(
            "kind: Connection\nname: main\nspec: {{ type: kafka, bootstrap_servers: '{servers}', request_timeout: 5s, retry_for: 5m }}\n---\n\
             kind: KafkaAcl\nname: app\nspec:\n  principal: User:{name}\n  rules: [{{ resource: topic, name: a, operations: [{}] }}]\n---\n",
            if more { "read, write" } else { "read" }
        );
        for end in if more { &["old", "new"][..] } else { &["old"] } {
            specs += &topic(&format!("{name}-{end}"), "partitions: 1, replication_factor: 1");
        }
        self.project.specs(&specs);
    }

    /// Whether the broker, by Kafka's own tools, has the new topic and the grant to write, and whether the state has.
    fn has_more(&self) -> [bool; 4] {
        let (new, server) = (format!("{}-new", self.name), address(1));
        let topics = tool_at(&server, "org.apache.kafka.tools.TopicCommand", "--list");
        let acls =
            tool_at(&server, "org.apache.kafka.tools.AclCommand", &format!("--list --principal User:{}", self.name));
        let state = self.project.read("reconcile.state.json");
        assert!(topics.contains(&format!("{}-old", self.name)) && acls.contains("READ"), "{topics}{acls}");
        [topics.contains(&new), acls.contains("WRITE"), state.contains(&new), state.contains("to write")]
    }

    fn add_more_through_a_sound_broker(&self) {
        self.declare(&[1], true);
        apply(&self.project);
        assert_eq!(self.has_more(), [true; 4]);
    }

    /// Broker 1 stands still until the run has chosen whom to talk to, or else it might answer first. Returns the log.
    fn prune_beginning_with_a_stale_broker(&self) -> String {
        let log = || self.project.read("prune.log");
        let mut command = self.project.command(PRUNE);
        command.stdout(Stdio::null()).stderr(fs::File::create(self.project.path("prune.log")).unwrap());
        signal_server("trio1", Signal::STOP);
        let mut pruning = command.spawn().unwrap();
        eventually("the choice", || log().contains("talks to") || pruning.try_wait().unwrap().is_some());
        signal_server("trio1", Signal::CONT);
        assert!(pruning.wait().unwrap().success(), "{}", log());
        log()
    }
}

/// Broker 3, the first bootstrap server, is killed. The others list it until it is fenced. It is back at the end.
fn live_with_a_dead_broker() {
    let (name, servers) = (unique("dead"), [3, 1, 2].map(address).join(","));
    let mut specs = format!(
        "kind: Connection\nname: main\nspec: {{ type: kafka, bootstrap_servers: '{servers}' }}\n---\n\
         kind: KafkaAcl\nname: app\nspec: {{ principal: 'User:{name}', rules: [{{ resource: topic, name: a, operations: [read] }}] }}\n---\n{}",
        topic(&format!("{name}-early"), "partitions: 3, replication_factor: 3, config: { retention.ms: 1d }")
    );
    let project = Project::with(&specs);
    apply(&project);
    catch_up(&address(1));
    let before = fencings(3);
    stop_server("trio3", Signal::KILL);
    assert_converged(&project);
    specs = specs.replace("1d", "2d").replace("[read]", "[write]");
    project.specs(&specs);
    apply(&project);

    eventually("the fencing", || fencings(3) > before);
    catch_up(&address(1));
    assert_converged(&project);
    project.specs(&(specs + &topic(&format!("{name}-late"), "partitions: 3, replication_factor: 3")));
    apply(&project);
    catch_up(&address(1));
    assert_converged(&project);
    let seen = || {
        let acls = tool_at(&address(1), "org.apache.kafka.tools.AclCommand", "--list");
        let topics = tool_at(&address(1), "org.apache.kafka.tools.TopicCommand", "--describe");
        ["READ", "WRITE", "ReplicationFactor: 3", "retention.ms=172800000"]
            .map(|fact| (acls.clone() + &topics).matches(fact).count())
    };
    assert_eq!(seen(), [0, 1, 2, 1]);
    project.run_direct("destroy --yes --allow-data-loss *").succeeds().says("it holds no records");
    assert_eq!((seen(), statuses(&project).len()), ([0; 4], 0));
    start_server("trio3");
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_dead_broker_stops_nothing_and_a_fenced_one_makes_no_grant_or_topic_pass_for_gone() {
    let _trio = Trio;
    let cable = Cable::lay();
    thread::scope(|scope| ["trio1", "trio2", "trio3"].map(|name| scope.spawn(move || start_server(name))).map(drop));
    catch_up(&address(1));
    live_with_a_dead_broker();
    let team = Team::new();

    cable.cut(2);
    team.add_more_through_a_sound_broker();
    team.declare(&[2, 3, 1], true);
    // The stale broker names itself as the controller one time in three.
    (0..20).for_each(|_| assert_converged(&team.project));
    team.declare(&[2, 3, 1], false);
    team.project.run_direct(PRUNE).succeeds();
    assert_eq!(team.has_more(), [false; 4]);

    // One stale broker vouches for the other, so the first read is wrong, and the controller has to be asked.
    cable.cut(3);
    assert!(Client::at(&address(2)).brokers().contains(&address(3)));
    team.add_more_through_a_sound_broker();
    team.declare(&[2], false);
    let log = team.prune_beginning_with_a_stale_broker();
    let went_unanswered = |broker| log.contains(&format!("IncrementalAlterConfigs {} -> no reply", address(broker)));
    assert!([2, 3].into_iter().any(went_unanswered), "{log}");
    assert_eq!(team.has_more(), [false; 4]);

    // With the controller gone, only stale brokers answer, and nothing can be proven.
    team.add_more_through_a_sound_broker();
    stop_server("trio1", Signal::KILL);
    team.declare(&[2, 3, 1], false);
    team.project.change("request_timeout: 5s, retry_for: 5m", "request_timeout: 1s, retry_for: 0s");
    let run = team.project.run_direct(&format!("{PRUNE} --wait timeout=3s"));
    assert!(matches!(run.code, Some(1 | 3)), "{run}");
    let state = team.project.read("reconcile.state.json");
    assert!(state.contains(&format!("{}-new", team.name)) && state.contains("to write"), "{run}{state}");
}
