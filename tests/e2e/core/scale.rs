//! Reads grow with pages, not with resources.

use std::process::Command;

use crate::harness::Project;
use crate::kinds::kafka::*;

fn keys(count: usize) -> String {
    format!("for_each: [{}]\n", (0..count).map(|number| number.to_string()).collect::<Vec<_>>().join(", "))
}

#[test]
fn a_no_change_plan_of_thousands_takes_four_requests() {
    let acls = ACL
        .replace("name: app", "name: app$(each.key)")
        .replace("sa-1", "sa-$(each.key)")
        .replace("describe", "describe, write");
    let connectors = CONNECTOR.replace("name: sink", "name: sink$(each.key)");
    let project = project(&[&many_topics(2000), &(acls + &keys(2000)), &(connectors + &keys(40))]);
    project.run_direct("apply --yes --sandbox --wait timeout=24h").succeeds();
    assert_eq!(grants(&project).len(), 6000);

    let plan = project.run_direct("plan --detailed-exitcode --sandbox -v").succeeds().says("4040 unchanged");
    assert_eq!(plan.stderr.lines().filter(|line| line.starts_with("GET ")).count(), 4, "{plan}");
}

#[test]
fn a_few_topics_in_a_large_cluster_do_not_download_every_config() {
    let crowd = format!(
        "edits: [{{ method: POST, path: {KAFKA}/topics, body: {{ topic_name: 'other{{n}}' }}, repeat: 10000 }}]"
    );
    let project = project(&[&many_topics(3)]);
    project.run_under(&crowd, "apply --yes --wait timeout=24h").succeeds();
    let requests = project.run("plan --detailed-exitcode").succeeds().requests();
    assert!(requests.len() <= 6 && requests.iter().all(|request| request.contains("/topics/t")), "{requests:?}");

    project.specs(&specs(&[&many_topics(10)]));
    let plan = project.run_direct("plan --sandbox -v").succeeds().never_says("/-/configs");
    assert_eq!(plan.stderr.lines().filter(|line| line.starts_with("GET ")).count(), 4, "{plan}");
}

#[test]
fn a_rate_limit_makes_one_large_reply_the_cheaper_read() {
    let crowd =
        format!("edits: [{{ method: POST, path: {KAFKA}/topics, body: {{ topic_name: 'other{{n}}' }}, repeat: 500 }}]");
    let project = project(&[&many_topics(10)]);
    project.run_under(&crowd, "apply --yes --wait timeout=24h").succeeds();
    let reads = || project.run("plan --detailed-exitcode").succeeds().requests().len();
    assert_eq!(reads(), 11);

    project.specs(&specs(&[&many_topics(10)]).replacen("api_key:", "requests_per_second: 100, api_key:", 1));
    assert_eq!(reads(), 2);
}

#[test]
fn connectors_that_wait_together_share_their_polls() {
    let project = project(&[&(CONNECTOR.replace("name: sink", "name: sink$(each.key)") + &keys(40))]);
    let apply = project.run("apply --yes --wait interval=20s --wait backoff=1 --wait stable_for=100s").succeeds();
    let polls = apply.requests().iter().filter(|request| request.starts_with("GET")).count();
    assert!(polls < 40, "{polls} polls, where one connector alone takes about 7");
}

#[test]
fn two_hundred_connections_work_with_1024_open_files() {
    for flags in ["", "--sandbox"] {
        let project = Project::empty();
        let server = project.serve("{ speed: 1, latency: 50ms }");
        let cluster = |number| {
            let spec = format!("type: kafka-rest, endpoint: '{}', cluster_id: lkc-{number}", server.url);
            format!(
                "kind: Connection\nname: c{number}\nspec: {{ {spec}, api_key: key, api_secret: hush-hush, retry_for: 0s }}\n\
                 ---\n{}\nconnection: c{number}\n---\n",
                many_topics(10)
            )
        };
        project.specs(&(0..200).map(cluster).collect::<String>());
        for (command, result) in [("apply --yes", "2000 done."), ("plan --detailed-exitcode", "2000 unchanged")] {
            let mut limited = Command::new("/bin/sh");
            limited.args(["-c", &format!("ulimit -n 1024 && exec \"$0\" {command} {flags}")]);
            limited.arg(project.command("").get_program()).current_dir(project.path("")).env_clear();
            let output = limited.output().unwrap();
            let stdout = String::from_utf8_lossy(&output.stdout);
            let end: Vec<_> = stdout.lines().rev().take(5).collect();
            assert!(
                output.status.success() && stdout.contains(result),
                "{command} {flags}: {}, {end:?}",
                output.status
            );
        }
    }
}
