//! Mistakes in a connection, and servers that are no brokers.

use std::io::{Read, Write};
use std::net::TcpListener;

use crate::harness::Project;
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
        ("security.protocol=SSL\nssl.truststore.location=absent.pem", "cannot read absent.pem"),
        ("security.protocol=SSL\nssl.ca.location=main.yaml", "holds no PEM certificate"),
    ] {
        let project = project(&format!("bootstrap_servers: '{address}', properties_file: client.properties"));
        project.write("specs/client.properties", content);
        project.run_direct("plan").exits(1).says(message).never_says("hunter22");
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
