//! Absent, forbidden and unreachable are kept apart, and one failure stops only its dependants.

use super::raw_server::{self, Drip};
use crate::harness::Project;
use crate::kinds::kafka::*;

#[test]
fn one_dead_api_does_not_block_the_others() {
    let project = project(&[TOPIC, CONNECTOR, &format!("{ACL}depends_on: [Connector/sink]")]);
    let apply = project.run_under("faults: [{ path: /connect/*, effect: drop }]", "apply --yes -o json").exits(3);
    assert_eq!(
        apply.actions(),
        ["unknown Connector/sink@connect", "unknown KafkaAcl/app@main", "create KafkaTopic/orders@main"]
    );
    assert_eq!(apply.writes(), [format!("POST {KAFKA}/topics")]);
}

#[test]
fn retries_are_announced_once_for_each_connection() {
    let project = project(&[TOPIC, ACL, CONNECTOR]);
    let outage = "faults: [{ status: 503, message: try later }]";
    let plan = project.run_under(outage, "plan -v").exits(3);
    let notes: Vec<_> = plan.stderr.lines().filter(|line| line.starts_with("Trying again for up to 1m: ")).collect();
    assert!(notes.len() == 2 && notes.iter().all(|note| note.contains("try later")), "{plan}");
    project.run_under(outage, "plan").exits(3).never_says("Trying again");
}

#[test]
fn adopt_does_not_take_the_child_of_an_unreadable_parent_for_absent() {
    let project =
        project(&[CONNECTOR, "kind: KafkaTopic\nname: dlq\nspec: { name: dlq-$(Connector/sink.id), partitions: 1 }"]);
    let adopt = project.run_under("faults: [{ path: /connect/*, status: 403 }]", "adopt").exits(3);
    adopt.says("unknown KafkaTopic/dlq@main").never_says("absent");
}

#[test]
fn a_timeout_is_unknown() {
    let project = applied(&[TOPIC]);
    project.change("cluster_id: lkc-a,", "cluster_id: lkc-a, request_timeout: 50ms, retry_for: 0s,");
    project
        .run_under("faults: [{ effect: hang }]", "apply --yes")
        .exits(3)
        .says("timed out after 50ms")
        .changes_nothing();
}

/// A topic on the server, and one behind a token that the server issues.
fn read_from(url: &str, settings: &str) -> [Project; 2] {
    let oauth = format!(
        "oauth: {{ token_url: '{url}/token', client_id: app, client_secret: hush-hush, identity_pool: pool-a }}"
    );
    ["api_key: key, api_secret: hush-hush", &oauth].map(|credentials| {
        let spec = format!("type: kafka-rest, endpoint: '{url}', cluster_id: lkc-a, {credentials}, {settings}");
        Project::with(&format!("kind: Connection\nname: main\nspec: {{ {spec} }}\n---\n{TOPIC}"))
    })
}

#[test]
fn a_reply_that_drips_times_out() {
    for project in read_from(&Drip::serve().url, "request_timeout: 500ms, retry_for: 0s") {
        project.run_direct("plan").exits(3).says("timed out after 500ms");
    }
}

#[test]
fn the_first_sigterm_ends_a_read_that_drips() {
    for (at, command) in [(0, "plan"), (0, "apply --yes"), (1, "plan"), (1, "apply --yes")] {
        let drip = Drip::serve();
        drip.assert_ended_by_sigterm(
            &read_from(&drip.url, "request_timeout: 1h")[at],
            command,
            "interrupted; nothing was changed",
        );
    }
}

#[test]
fn the_first_sigterm_ends_a_write_whose_reply_drips_and_keeps_its_intent() {
    let drip = Drip::for_writes(r#"{"data":[]}"#);
    let [project, _] = read_from(&drip.url, "request_timeout: 1h");
    project.change(TOPIC, ACL);
    drip.assert_ended_by_sigterm(&project, "apply --yes", "KafkaAcl/app@main");
    project.run_direct("state list").succeeds().says("creating");
}

#[test]
fn a_list_that_is_cut_short_is_unknown() {
    for head in ["connection: close", "content-length: 99"] {
        let reply = format!("HTTP/1.1 200 OK\r\n{head}\r\n\r\n{{\"data\":[");
        let url = raw_server::serve(move |_, stream| drop(std::io::Write::write_all(stream, reply.as_bytes())));
        let [project, _] = read_from(&url, "retry_for: 0s");
        project.change(TOPIC, &many_topics(5));
        assert_eq!(project.run_direct("plan -o json").exits(3).json()["summary"]["unknown"], 5);
    }
}

#[test]
fn verbose_lines_are_ours_alone_and_hold_no_secret() {
    let project = project(&[TOPIC]);
    let server = project.serve("{}");
    project.change("http://127.0.0.1:9", &server.url);
    project.set_env("API_SECRET", "lkc-a");
    assert_eq!(project.run_direct("plan").succeeds().stderr, "");
    let plan = project.run_direct("plan -v").succeeds();
    let ours = |line: &str| {
        line.contains(&format!(" {}/kafka/v3/clusters/(secret)/topics", server.url)) && line.contains(" -> ")
    };
    assert!(plan.stderr.starts_with("GET ") && plan.stderr.lines().all(ours), "{plan}");
}

#[test]
fn a_reply_of_another_shape_is_unknown() {
    let project = applied(&[&many_topics(5), ACL, CONNECTOR]);
    for reply in ["html: true", "reply: { message: maintenance }"] {
        let plan = project.run_under(&format!("faults: [{{ status: 200, {reply} }}]"), "plan -o json").exits(3);
        assert_eq!(plan.json()["summary"]["unknown"], 7);
    }
}

#[test]
fn a_write_that_a_proxy_answers_with_a_page_is_sent_again() {
    let project = applied(&[CONNECTOR]);
    project.change("secret.AWS_SECRET", "secret.ROTATED");
    let page = "faults: [{ method: PUT, path: '*/sink/config', status: 200, html: true }]";
    project.run_under(page, "apply --yes").exits(1).says("is not what this API returns");
    assert_eq!(project.apply().writes().len(), 1);
    project.assert_converged();
}

#[test]
fn a_refused_credential_fails_at_once_and_says_what_to_check() {
    let plan = project(&[TOPIC]).run_under("faults: [{ status: 401, html: true }]", "plan").exits(3);
    assert_eq!(plan.says("check the credentials of the connection `main`").requests().len(), 1);
}

#[test]
fn passing_read_errors_are_retried() {
    applied(&[TOPIC])
        .run_under("{ speed: 20, faults: [{ status: 503, times: 3 }] }", "plan --detailed-exitcode")
        .succeeds();
}

#[test]
fn a_failure_stops_only_its_dependants_and_clears_its_intent() {
    let project = project(&[TOPIC, ACL, &format!("{CONNECTOR}depends_on: [KafkaTopic/orders]")]);
    let quota = "faults: [{ path: '*/topics', writes: true, status: 402, message: quota exceeded }]";
    let apply = project.run_under(quota, "apply --yes -o json").exits(1);
    let results: Vec<_> =
        apply.json()["results"].as_array().unwrap().iter().map(|result| result["result"].clone()).collect();
    assert_eq!(results, ["skipped", "done", "failed"]);
    assert_eq!(apply.traffic.iter().filter(|line| line["status"] == 402).count(), 1);
    assert_eq!(project.records().len(), 1);

    project.run_under(quota, "apply --yes").exits(1).says("create: quota exceeded").says("run `reconcile apply` again");
}

#[test]
fn a_refusal_after_a_lost_reply_keeps_the_intent() {
    let project = project(&[TOPIC]);
    let faults =
        "{ lag: 10m, faults: [{ writes: true, effect: drop, when: after }, { method: POST, skip: 2, status: 403 }] }";
    project.run_under(faults, "apply --yes").exits(1);
    assert_eq!(project.record("KafkaTopic/orders@main").unwrap()["status"], "creating");
}

#[test]
fn already_exists_after_a_lost_reply_is_success() {
    let project = project(&[TOPIC, CONNECTOR]);
    let apply = project
        .run_under("{ lag: 90s, faults: [{ writes: true, effect: drop, when: after }] }", "apply --yes")
        .succeeds();
    assert_eq!(apply.writes().len(), 2);
    project.assert_converged();
}

#[test]
fn a_429_is_no_outage_and_retry_after_is_obeyed() {
    // The limit lifts by the clock, so a client that came back early would be refused again.
    let scenario = "faults: [{ writes: true, status: 429, retry_after: 100s, lasting: 99s }]";
    let apply = project(&[TOPIC]).run_under(scenario, "apply --yes").succeeds();
    assert_eq!(apply.traffic.iter().filter(|line| line["status"] == 429).count(), 1);
}

#[test]
fn a_redirect_is_not_followed() {
    let plan = project(&[TOPIC]).run_under("faults: [{ status: 302 }]", "plan").exits(3);
    plan.says("redirects are not followed");
}
