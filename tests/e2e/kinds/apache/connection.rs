//! Mistakes in a connection, and servers that are no brokers.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use rustix::process::Signal;

use crate::harness::{Process, Project};
use crate::kinds::kafka::TOPIC;

fn project(spec: &str) -> Project {
    Project::with(&format!(
        "kind: Connection\nname: main\nspec: {{ type: kafka, retry_for: 0s, {spec} }}\n---\n{TOPIC}"
    ))
}

/// The address of a server that answers any first request with these bytes.
fn answering(reply: &'static [u8]) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            client.read_exact(&mut [0; 4]).and_then(|()| client.write_all(reply)).ok();
            client.read_to_end(&mut Vec::new()).ok();
        }
    });
    address
}

#[test]
fn retries_are_announced_at_once() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let project = project(&format!("bootstrap_servers: '{}'", listener.local_addr().unwrap()));
    project.change("retry_for: 0s", "retry_for: 1h");
    std::thread::spawn(move || listener.incoming().for_each(drop));
    Process::spawn(project.command("plan -v")).await_stderr("Trying again for up to 1h: ");
}

#[test]
fn mistakes_are_found_offline() {
    let servers = "bootstrap_servers: 'a:1, b:2'";
    project(servers).run_direct("validate").succeeds();
    for (spec, message) in [
        ("tls: true".to_owned(), "give `bootstrap_servers`"),
        ("bootstrap_servers: []".to_owned(), "at least one"),
        ("bootstrap_servers: ['a:1', b]".to_owned(), "is written `host:port`"),
        ("bootstrap_servers: 9092".to_owned(), "`host:port`, or a list"),
        (format!("{servers}, tls: maybe"), "true, false, or a map"),
        (format!("{servers}, tls: {{ certfile: a }}"), "cert_file"),
        (format!("{servers}, tls: {{ key_file: a }}"), "needs its `cert_file`"),
        (format!("{servers}, sasl: {{ mechanism: gssapi }}"), "gssapi"),
        (format!("{servers}, sasl: {{ mechanism: plain, username: a }}"), "PLAIN takes `username` and `password`"),
        (format!("{servers}, sasl: {{ mechanism: oauthbearer, client_id: a }}"), "either `token`, or"),
        (format!("{servers}, sasl: {{ mechanism: AWS_MSK_IAM, username: a }}"), "takes AWS's own credentials"),
        (format!("{servers}, sasl: {{ mechanism: AWS_MSK_IAM, region: eu-west-1a }}"), "as in `eu-west-1`"),
        (format!("{servers}, sasl: {{ mechanism: oauthbearer, token: a, region: eu-west-1 }}"), "only for AWS_MSK_IAM"),
    ] {
        project(&spec).run_direct("validate").exits(1).says(message).says("specs/main.yaml:3");
    }
}

#[test]
fn files_that_cannot_be_used_are_named() {
    let address = answering(b"");
    for (content, message) in [
        ("security.protocol=SASL", "`security.protocol` must be"),
        ("security.protocol=SASL_SSL\nsasl.mechanism=GSSAPI", "`sasl.mechanism` must be"),
        ("security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\nsasl.password=hunter22", "takes `username` and `password`"),
        ("security.protocol=SASL_SSL\nsasl.mechanism=OAUTHBEARER", "needs `sasl.oauthbearer.token.endpoint.url`"),
        (
            "security.protocol=SASL_SSL\nsasl.mechanism=OAUTHBEARER\nsasl.jaas.config=a required oauth.client.secret=hunter22;",
            "the option `oauth.token.endpoint.uri` is missing",
        ),
        ("security.protocol=SSL\nssl.truststore.location=absent.pem", "cannot read absent.pem"),
        ("security.protocol=SSL\nssl.ca.location=main.yaml", "holds no PEM certificate"),
    ] {
        let project = project(&format!("bootstrap_servers: '{address}', properties_file: client.properties"));
        project.write("specs/client.properties", content);
        project.run_direct("plan").exits(1).says(message).never_says("hunter22");
    }
}

#[test]
fn a_file_that_turns_the_check_of_host_names_off_gets_a_warning() {
    let project = project("properties_file: client.properties");
    for (protocol, algorithm, warns) in
        [("SSL", "", true), ("SASL_SSL", "none", true), ("SSL", "https", false), ("PLAINTEXT", "", false)]
    {
        let properties = format!("security.protocol={protocol}\nssl.endpoint.identification.algorithm={algorithm}");
        project.write("specs/client.properties", properties);
        let run = project.run_direct("validate").succeeds();
        assert_eq!(run.stderr.contains("turns off the check of a broker's host name"), warns, "{run}");
    }
}

#[test]
fn every_bootstrap_server_is_tried_and_what_is_no_broker_is_unknown() {
    let (web, silent) = (answering(b"HTTP/1.1 400 Bad Request\r\n\r\n"), answering(b""));
    let plan =
        project(&format!("bootstrap_servers: '{silent},{web}', request_timeout: 2s")).run_direct("plan").exits(3);
    plan.says(&format!("{web}: what it sent is not Kafka's protocol")).says(&format!("{silent}: timed out after 2s"));
}

#[test]
fn a_broker_whose_metadata_request_could_create_topics_is_refused() {
    // ApiVersions: no error, and one API, Metadata in versions 0 to 3.
    let old = answering(&[0, 0, 0, 16, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 3, 0, 0, 0, 3]);
    project(&format!("bootstrap_servers: '{old}'")).run_direct("plan").exits(1).says("does not speak Metadata");
}

/// A server that promises a reply of this length, and sends it in pieces, ten a second. It tells of each request.
fn dripping(length: u32, piece: usize) -> (String, Receiver<()>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, (asked, requests)) = (listener.local_addr().unwrap().to_string(), channel());
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            client
                .read_exact(&mut [0; 4])
                .and_then(|()| client.write_all(&[length, 1].map(u32::to_be_bytes).concat()))
                .ok();
            asked.send(()).ok();
            while client.write_all(&vec![0; piece]).is_ok() {
                std::thread::sleep(Duration::from_millis(100));
            }
        }
    });
    (address, requests)
}

#[test]
fn a_reply_that_drips_meets_a_deadline_and_the_first_sigterm() {
    let (address, _) = dripping(100_000, 1);
    let plan = project(&format!("bootstrap_servers: '{address}', request_timeout: 1s")).run_direct("plan");
    plan.exits(3).says("timed out after 1s");

    let (address, requests) = dripping(100_000, 1);
    let project = project(&format!("bootstrap_servers: '{address}', request_timeout: 2m"));
    let mut planning = Process::spawn(project.command("plan"));
    requests.recv().unwrap();
    let signalled = Instant::now();
    planning.signal(Signal::TERM);
    assert_eq!(planning.finish().0, Some(130));
    assert!(signalled.elapsed() < Duration::from_secs(30));
}

#[test]
fn a_large_reply_that_keeps_coming_outlasts_the_timeout() {
    // All zeros, it is an ApiVersions reply that offers nothing. To say so, the client must have read it all.
    let (address, _) = dripping(2 << 20, 1 << 16);
    let plan = project(&format!("bootstrap_servers: '{address}', request_timeout: 2s")).run_direct("plan");
    plan.exits(1).says("does not speak Metadata");
}

#[test]
#[cfg(target_os = "linux")]
fn a_huge_length_takes_no_memory() {
    let (address, requests) = dripping(1 << 28, 1);
    let project = project(&format!("bootstrap_servers: '{address}', request_timeout: 2m"));
    // The allocator would otherwise set aside a gigabyte of addresses at the start.
    project.set_env("MIMALLOC_ARENA_RESERVE", "32MiB");
    let planning = Process::spawn(project.command("plan"));
    requests.recv().unwrap();
    std::thread::sleep(Duration::from_millis(500));
    let status = std::fs::read_to_string(format!("/proc/{}/status", planning.child.id())).unwrap();
    let writable = status.split_once("VmData:").unwrap().1.split_whitespace().next().unwrap();
    assert!(writable.parse::<u32>().unwrap() < 1 << 18, "{writable} kB");
}
