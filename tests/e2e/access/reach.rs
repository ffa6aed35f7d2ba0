use super::*;
use crate::harness::Run;

const TOPICS: &str = "/kafka/v3/clusters/lkc-a/topics";

fn with_topics(documents: &[&str]) -> Project {
    let project = Project::with(&[CLOUD, &cluster("main", "lkc-a"), &documents.concat()].concat());
    for name in ["order", "orders", "orders.eu", "orders.us", "payments"] {
        project.by_hand("POST", TOPICS, &json!({ "topic_name": name }));
    }
    project
}

fn listings(run: &Run) -> usize {
    run.requests().iter().filter(|request| request.ends_with("/topics")).count()
}

#[test]
fn one_list_counts_the_topics_of_every_new_prefix_and_wildcard() {
    let rules = [
        "resource: topic, name: orders., pattern: prefixed, operations: [read, write]",
        "resource: topic, name: '*', operations: [describe]",
        "resource: group, name: pay, pattern: prefixed, operations: [read]",
    ];
    let role = "principal: 'User:u-a', role: DeveloperRead, environment: env-a, cluster: lkc-a, topic: pay*";
    let project = with_topics(&[&acl("app", &rules), &binding("reads", role)]);
    let plan = project.run("plan -o json").succeeds();
    assert_eq!(listings(&plan), 1);
    let mut notes = plan.json()["notes"].as_array().unwrap().clone();
    notes.sort_by_key(Value::to_string);
    let expected = [
        "KafkaAcl/app@main: the prefix `orders.` reaches 2 existing topics",
        "KafkaAcl/app@main: the wildcard reaches 5 existing topics",
        "RoleBinding/reads@cloud: the prefix `pay` reaches 1 existing topic",
    ];
    assert_eq!(notes, expected);
    project.run("plan -o markdown").says("reaches 2 existing topics");
    project.run("plan --target RoleBinding/reads").says("reaches 1 existing topic");

    // The count is no part of what was reviewed.
    project.run("plan --out saved.json").succeeds();
    project.by_hand("POST", TOPICS, &json!({ "topic_name": "orders.uk" }));
    project.run("apply --plan saved.json").succeeds();
    project.change("resource: group, name: pay, pattern: prefixed", "resource: topic, name: payments");
    assert_eq!(listings(&project.run("plan").says("1 to update").never_says("reaches")), 0);
}

#[test]
fn a_grant_for_an_account_that_is_still_to_come_is_counted() {
    let acl = acl("x", &["resource: topic, name: order, pattern: prefixed, operations: [read]"]);
    let acl = acl.replace("principal: 'User:x'", "service_account: app");
    let project = with_topics(&["kind: ServiceAccount\nname: app\n---\n", &acl]);
    project.run("plan").succeeds().says("reaches 4 existing topics");
    let hidden = "faults: [{ path: '*/topics', status: 403 }]";
    project.run_under(hidden, "plan").succeeds().says("could not be counted").never_says("0 existing");
}
