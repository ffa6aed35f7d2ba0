//! Consumer groups' offsets, with `kafka-consumer-groups` as the witness.

use std::io::{Read, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use super::proxy::{Mishap, Protocol, Proxy};
use super::servers::*;
use crate::harness::{Project, Run};
use crate::offsets::{at, printed_way_back};

const CONSUMER: &str = "org.apache.kafka.tools.consumer.ConsoleConsumer";

fn kafka_groups(arguments: &str) -> String {
    let class = "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand";
    tool_at(&format!("127.0.0.1:{}", port("PLAIN")), class, &format!("{arguments} --timeout 120000"))
}

/// `PARTITION OFFSET END LAG` for each partition of the group's topic, which has its name.
fn witnessed(group: &str) -> Vec<String> {
    let described = kafka_groups(&format!("--describe --group {group}"));
    let rows = described.lines().map(|line| Vec::from_iter(line.split_whitespace()));
    let mut rows: Vec<_> = rows.filter(|row| row.first() == Some(&group)).map(|row| row[2..6].join(" ")).collect();
    rows.sort();
    rows
}

fn view(project: &Project, group: &str) -> Value {
    project.run_direct(&format!("offsets show --group {group} -o json")).succeeds().json()
}

/// As `witnessed`.
fn shown(project: &Project, group: &str) -> Vec<String> {
    let row = |row: &Value| {
        format!(
            "{} {} {} {}",
            row["partition"]["kafka_partition"], row["offset"]["kafka_offset"], row["end"], row["lag"]
        )
    };
    view(project, group)["offsets"].as_array().unwrap().iter().map(row).collect()
}

fn reset(project: &Project, group: &str, to: &str) -> Run {
    project.run_direct(&format!("offsets reset --group {group} --topic {group} --yes --to {to}"))
}

/// A topic of three records.
fn filled(prefix: &str) -> (Project, String) {
    let name = unique(prefix);
    let project = with_topics(&topic(&name, "partitions: 1"));
    produce(&name, "a\nb\nc");
    (project, name)
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_group_is_shown_and_moved_as_kafkas_own_tool_sees_it() {
    let (project, name) = filled("moved");
    let between = jiff::Timestamp::now();
    produce(&name, "d\ne");
    project.change("partitions: 1", "partitions: 2");
    apply(&project);
    project.run_direct(&format!("offsets show --group {name}")).exits(1).says("no such group");
    kafka_groups(&format!("--reset-offsets --group {name} --topic {name}:0 --to-offset 4 --execute"));
    assert_eq!(shown(&project, &name), ["0 4 5 1"]);

    let first = reset(&project, &name, "earliest").succeeds().says(":0: 4 → 0").says(":1: none → 0");
    assert_eq!(witnessed(&name), ["0 0 5 5", "1 0 0 0"]);
    reset(&project, &name, "earliest").succeeds().says("is there already");
    reset(&project, &name, &between.to_string()).succeeds();
    assert_eq!(witnessed(&name), ["0 3 5 2", "1 0 0 0"]);
    for (to, expected) in
        [("latest", "0 5 5 0"), ("1d", "0 0 5 5"), ("2999-01-01", "0 5 5 0"), ("1960-01-01", "0 0 5 5")]
    {
        reset(&project, &name, to).succeeds();
        assert_eq!(shown(&project, &name)[0], expected, "{to}");
    }
    for (position, said) in [(at(&name, 0, 6), "ends at 5"), (at(&name, 2, 0), "has no partition 2")] {
        project.write("to.json", json!([position]).to_string());
        reset(&project, &name, "to.json").exits(1).says(said);
    }
    project.run_direct(&format!("offsets show --group {name} --topic {name}-x")).exits(1).says("has no topic");
    project.write("to.json", json!([at(&name, 0, None)]).to_string());
    reset(&project, &name, "to.json").succeeds().says("`auto.offset.reset`");
    assert_eq!(
        view(&project, &name)["notes"],
        json!([format!("the lag leaves out {name}:0, where there is no offset yet")])
    );
    reset(&project, &name, "earliest").succeeds();
    let unyielding = format!("offsets reset --group {name} --to latest");
    project.run_direct(&unyielding).exits(1).says("name the topics with --topic");
    project.run_direct(&format!("{unyielding} --topic {name}-x")).exits(1).says("has no topic");
    project.run_direct(&format!("{unyielding} --topic {name}")).exits(1).says("[skips 5]").says("pass --yes");

    project.write("back.json", printed_way_back(&first.stdout));
    project.run_direct(&format!("offsets reset --group {name} --yes --to back.json")).succeeds();
    assert_eq!(witnessed(&name), ["0 4 5 1"]);
    project.run_direct(&format!("history ConsumerGroup/{name}")).succeeds().says(":0: 4 → 0").says(":0: 0 → 4");
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_group_with_a_live_member_is_refused_and_its_consumer_later_reads_from_the_new_position() {
    let (project, name) = filled("live");
    for protocol in ["classic", "consumer"] {
        let group = format!("{name}-{protocol}");
        let arguments = format!("--topic {name} --group {group} --consumer-property group.protocol={protocol}");
        let mut consumer = start_tool(CONSUMER, &format!("{arguments} --from-beginning --timeout-ms 300000"));
        consumer.stdout.as_mut().unwrap().read_exact(&mut [0; 6]).unwrap();
        project.write("to.json", json!([at(&name, 0, 2)]).to_string());
        let command = format!("offsets reset --group {group} --yes --to to.json");
        let refused = project.run_direct(&command);
        rustix::process::kill_process(rustix::process::Pid::from_child(&consumer), rustix::process::Signal::TERM)
            .unwrap();
        consumer.wait().unwrap();
        refused.exits(1).says("the group has 1 live member");

        eventually("the member's leaving", || view(&project, &group)["members"] == 0);
        project.run_direct(&command).succeeds();
        let server = format!("127.0.0.1:{}", port("PLAIN"));
        assert_eq!(tool_at(&server, CONSUMER, &format!("{arguments} --max-messages 1 --timeout-ms 120000")), "c\n");
    }
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn each_missing_right_is_named_and_changes_nothing() {
    let (name, other) = (unique("guarded"), unique("other"));
    let owner = with_topics(&(topic(&name, "partitions: 1") + &topic(&other, "partitions: 1")));
    let login = "sasl: { mechanism: plain, username: limited, password: limited-password }";
    let limited = Project::with(&brokers(port("SASL"), login));
    let mut rules = format!("{{ resource: topic, name: {other}, operations: [read] }}");
    let mut grant = |resource: &str, operation: &str| {
        rules += &format!(", {{ resource: {resource}, name: {name}, operations: [{operation}] }}");
        let acl = format!("kind: KafkaAcl\nname: limited\nspec: {{ principal: 'User:limited', rules: [{rules}] }}");
        owner.write("specs/acl.yaml", acl);
        apply(&owner);
    };
    let both = format!("earliest --topic {other}");
    for (resource, operation) in [("group", "describe"), ("topic", "describe"), ("group", "read"), ("topic", "read")] {
        reset(&limited, &name, &both).exits(1).says(&format!("lacks `{operation}` on the {resource} {name}"));
        owner.run_direct(&format!("offsets show --group {name}")).exits(1).says("no such group");
        grant(resource, operation);
    }
    let first = reset(&limited, &name, &both).succeeds();
    limited.write("back.json", printed_way_back(&first.stdout));
    reset(&limited, &name, "back.json").exits(1).says("lacks `delete` on the group");
    assert_eq!(shown(&owner, &name).len(), 2);
    grant("group", "delete");
    reset(&limited, &name, "back.json").succeeds();
    assert_eq!(shown(&owner, &name).len(), 1);
    owner.run_direct("destroy --yes --allow-data-loss *").succeeds();
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_kill_a_lost_reply_and_a_move_during_the_prompt_lose_no_position() {
    let ((direct, name), proxy) = (filled("broken"), Proxy::start(Protocol::Kafka));
    let project = Project::with(&brokers(proxy.port, ""));
    for after in [false, true] {
        reset(&direct, &name, "latest").succeeds();
        proxy.break_write(0, Mishap::Drop { after });
        reset(&project, &name, "earliest").succeeds();
        assert_eq!((proxy.take_writes(), shown(&direct, &name)), (2, vec!["0 0 3 3".to_owned()]));

        proxy.break_write(0, Mishap::Hang { after });
        let command = format!("offsets reset --group {name} --topic {name} --yes --to latest");
        let mut broken = proxy.run_until_struck(&project, &command);
        broken.kill().unwrap();
        broken.wait().unwrap();
        let killed = &project.run_direct("history -o json").json()["runs"][0];
        assert_eq!((&killed["result"], &killed["previous_offsets"]), (&json!("killed"), &json!([at(&name, 0, 0)])));
        project.run_direct(&command).succeeds();
        assert_eq!(shown(&direct, &name), ["0 3 3 0"]);
    }

    // `script` gives it a terminal.
    let program = project.command("").get_program().display().to_string();
    let line = format!("'{program}' offsets reset --group {name} --topic {name} --to earliest");
    let mut command = wrapped(&project, "script", &["-qec", &line, "/dev/null"]);
    let mut asking = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut screen, mut keyboard) = (asking.stdout.take().unwrap(), asking.stdin.take().unwrap());
    let mut seen = Vec::new();
    while !seen.ends_with(b"Type yes:") {
        assert_eq!(screen.by_ref().take(1).read_to_end(&mut seen).unwrap(), 1, "{}", String::from_utf8_lossy(&seen));
    }
    direct.write("to.json", json!([at(&name, 0, 1)]).to_string());
    reset(&direct, &name, "to.json").succeeds();
    keyboard.write_all(b"yes\n").unwrap();
    let mut rest = String::new();
    screen.read_to_string(&mut rest).unwrap();
    assert_eq!(asking.wait().unwrap().code(), Some(1), "{rest}");
    assert!(rest.contains("have moved since they were shown"), "{rest}");
    assert_eq!(shown(&direct, &name), ["0 1 3 2"]);
}
