//! Nothing hangs on a broker, and many connections fit into few files.

use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::proxy::{Mishap, Protocol, Proxy};
use super::servers::*;
use crate::harness::Project;

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn the_first_sigterm_ends_a_write_whose_reply_never_comes() {
    let (proxy, name) = (Proxy::start(Protocol::Kafka), unique("term"));
    let project = Project::with(&(brokers(proxy.port, "request_timeout: 90s") + &topic(&name, "partitions: 1")));
    proxy.break_write(0, Mishap::Hang { after: true });
    let mut applying = proxy.run_until_struck(&project, "apply --yes");
    let signalled = Instant::now();
    kill_process(Pid::from_child(&applying), Signal::TERM).unwrap();
    assert_eq!(applying.wait().unwrap().code(), Some(130));
    assert!(signalled.elapsed() < Duration::from_secs(30));
    assert_eq!(statuses(&project), ["creating"]);
    apply(&project);
    assert_eq!((described_topics(&name).len(), statuses(&project)), (1, vec!["ready".to_owned()]));
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn two_hundred_connections_work_with_few_open_files() {
    let prefix = unique("files");
    let team = |number: usize| {
        let (name, on) = (format!("{prefix}-{number}"), format!("connection: c{number}\n"));
        let rules = "[{ resource: topic, name: a, operations: [read] }]";
        brokers(port("PLAIN"), "").replace("name: main", &format!("name: c{number}"))
            + &format!("{on}{}", topic(&name, "partitions: 1"))
            + &format!("{on}kind: KafkaAcl\nname: {name}\nspec: {{ principal: 'User:{name}', rules: {rules} }}\n---\n")
    };
    let project = Project::with(&(0..200).map(team).collect::<String>());
    let program = project.command("").get_program().to_str().unwrap().to_owned();
    for (files, arguments, records) in [
        (1024, "apply --yes", 400),
        (256, "plan --detailed-exitcode", 400),
        (1024, "destroy --yes --allow-data-loss '*'", 0),
    ] {
        let line = format!("ulimit -n {files} && exec '{program}' {arguments}");
        let output = wrapped(&project, "sh", &["-c", &line]).output().unwrap();
        let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !said.contains("open files"), "{arguments}: {said}");
        assert_eq!(statuses(&project), vec!["ready"; records]);
    }
}
