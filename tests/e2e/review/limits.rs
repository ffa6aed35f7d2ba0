//! Past a limit of docs/limits.md comes a refusal, within a cap on memory.

use std::io::Write;
use std::process::Command;

use crate::core::raw_server;
use crate::harness::Project;
use crate::kinds::kafka::{TOPIC, many_topics, project};

const CAP_IN_KIB: u32 = 1 << 20;

#[track_caller]
fn assert_refuses(project: &Project, arguments: &str, code: i32, reason: &str) {
    let output = Command::new("/bin/sh")
        .args(["-c", &format!("ulimit -d {CAP_IN_KIB} && exec \"$0\" {arguments}"), env!("CARGO_BIN_EXE_reconcile")])
        .current_dir(project.path(""))
        .env_clear()
        .envs([("API_SECRET", "a-secret"), ("TOKIO_WORKER_THREADS", "2")])
        .output()
        .unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(said.len() < 100_000, "{} bytes of output", said.len());
    assert!(output.status.code() == Some(code) && said.contains(reason), "{}: {said}", output.status);
}

#[track_caller]
fn assert_invalid(document: &str, reason: &str) {
    assert_refuses(&project(&[document]), "validate", 1, reason);
}

#[test]
fn a_file_is_limited_in_size() {
    let project = project(&[]);
    std::fs::File::create(project.path("specs/huge.yaml")).unwrap().set_len(8 << 30).unwrap();
    assert_refuses(&project, "validate", 1, "larger than 64 MiB");
}

#[test]
fn a_file_is_limited_in_values() {
    assert_invalid(&"-\n".repeat(10_000_000), "more than 3000000 keys and values");
}

#[test]
fn nesting_is_limited() {
    assert_invalid(&format!("{}x", "- ".repeat(100_000)), "more than 64 levels deep");
    assert_invalid(&"[".repeat(100_000), "more than 64 levels deep");
}

#[test]
fn aliases_are_limited() {
    let levels = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9)));
    assert_invalid(&format!("a0: &a0 x\n{}", levels.collect::<String>()), "expand to more than 64 MiB");
}

#[test]
fn for_each_is_limited_in_count_and_size() {
    let reason = "more than 200000 resources or 512 MiB";
    assert_invalid(&many_topics(200_001), reason);
    assert_invalid(&many_topics(5000).replace("1d", &"1".repeat(500_000)), reason);
}

#[test]
fn variables_that_multiply_are_limited_whatever_they_end_in() {
    let levels: String = (1..14).map(|n| format!("  v{n}: {}\n", format!("$(var.v{})", n - 1).repeat(10))).collect();
    for innermost in ["text", "$(var.undefined)", "$(var.v13)", &format!("$(secret.{})", "A".repeat(5000))] {
        let project = project(&[&TOPIC.replace("14d", "$(var.v13)")]);
        project.write("reconcile.yaml", format!("vars:\n  v0: {innermost}\n{levels}"));
        assert_refuses(&project, "validate", 1, "expands to more than 16 MiB");
    }
}

#[test]
fn a_huge_key_gets_a_short_error() {
    assert_invalid(&format!("{TOPIC}  ? {}\n  : 1", "a".repeat(1_000_000)), "unknown key");
}

/// A loopback server that gives each request the reply for its number, until the test ends.
fn serve(reply: impl Fn(&str, usize) -> String + Send + Sync + 'static) -> String {
    raw_server::serve(move |request, stream| drop(stream.write_all(reply(&request.origin, request.number).as_bytes())))
}

#[test]
fn a_reply_that_announces_more_than_there_is_memory_for_is_unknown() {
    let project = project(&[TOPIC]);
    let endpoint = serve(|_, _| "HTTP/1.1 200 OK\r\ncontent-length: 1073741000\r\n\r\n{".into());
    project.change("'http://127.0.0.1:9',", &format!("'{endpoint}', retry_for: 0s,"));
    assert_refuses(&project, "plan", 3, "no reply from");
}

#[test]
fn a_reply_is_limited_in_size() {
    let project = project(&[TOPIC]);
    project
        .change("http://127.0.0.1:9", &serve(|_, _| "HTTP/1.1 200 OK\r\ncontent-length: 9000000000\r\n\r\n{".into()));
    assert_refuses(&project, "plan", 3, "larger than 1 GiB");
}

#[test]
fn a_listing_is_limited_in_pages() {
    let endpoint = serve(|origin, number| {
        let page = serde_json::json!({ "data": [], "metadata": { "next": format!("{origin}/?page_token={number}") } });
        format!("HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{page}")
    });
    let project = Project::with(&format!(
        "kind: Connection
name: cloud
spec: {{ type: confluent-cloud, endpoint: '{endpoint}', api_key: k, api_secret: $(secret.API_SECRET), requests_per_second: 100000 }}
---
kind: ServiceAccount
name: app"
    ));
    assert_refuses(&project, "plan", 3, "has more than 10000 pages");
}
