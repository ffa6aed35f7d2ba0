use super::*;

const READS_ORDERS: &str = "resource: topic, name: orders., pattern: prefixed, operations: [read]";

fn with_entries(entries: &[&str]) -> Project {
    let project = Project::with(&cluster("main", "lkc-a"));
    entries.iter().for_each(|entry| by_hand(&project, "lkc-a", entry));
    project
}

#[test]
fn a_grant_names_the_rule_that_declares_it_and_no_other_does() {
    let rules = ["resource: group, name: app, operations: [read]", READS_ORDERS];
    let project = Project::with(&(cluster("main", "lkc-a") + &acl("app", &rules)));
    assert!(grants(&project, "--topic orders.eu").is_empty(), "what is only declared is not in force");
    project.apply();
    by_hand(&project, "lkc-a", "ALLOW User:app WRITE TOPIC PREFIXED orders. *");
    let grant = |operation: &str, source: Value| {
        json!({ "principal": "User:app", "operations": [operation, "describe"], "resource": "topic", "name": "orders.",
                "pattern": "prefixed", "permission": "allow", "source": source })
    };
    let unmanaged = grant("write", Value::Null);
    assert_eq!(grants(&project, "--topic orders.eu"), [grant("read", "specs/main.yaml:11".into()), unmanaged.clone()]);
    assert_eq!(grants(&project, "--group app")[0]["source"], "specs/main.yaml:10");
    assert!(grants(&project, "--topic orders").is_empty());

    project.change("kind: KafkaAcl\nname: app", "kind: KafkaAcl\nname: renamed");
    assert_eq!(grants(&project, "--group app")[0]["source"], "specs/main.yaml:10");
    project.specs(&cluster("main", "lkc-a"));
    assert_eq!(grants(&project, "--topic orders.eu"), [grant("read", Value::Null), unmanaged]);
    project.run("access --principal app").succeeds().says("orphan KafkaAcl/app").says("unmanaged");
}

#[test]
fn a_denial_cancels_only_what_it_wholly_covers() {
    let project = with_entries(&[
        "ALLOW User:a READ TOPIC PREFIXED orders. *",
        "ALLOW User:a WRITE TOPIC LITERAL orders.secret.keys *",
        "DENY User:a ALL TOPIC PREFIXED orders.secret *",
        "ALLOW User:b WRITE TOPIC LITERAL * *",
        "DENY User:* WRITE TOPIC LITERAL orders.eu *",
        "ALLOW User:c ALTER_CONFIGS TOPIC LITERAL orders.eu *",
        "DENY User:c ALTER_CONFIGS TOPIC LITERAL orders.eu 192.0.2.1",
        "ALLOW User:d READ TOPIC PREFIXED * *",
    ]);
    assert_eq!(
        listed(&project, "--topic orders.eu"),
        [
            "allow User:a read,describe topic orders.…",
            "allow User:b describe topic *",
            "allow User:c describe_configs,alter_configs topic orders.eu",
            "deny User:* write topic orders.eu",
            "deny User:c alter_configs topic orders.eu",
        ]
    );
    assert_eq!(grants(&project, "--topic orders.eu --operation AlterConfigs")[1]["host"], "192.0.2.1");
    assert_eq!(
        listed(&project, "--topic orders.secret.keys --operation read"),
        ["deny User:a read topic orders.secret…"]
    );
    assert_eq!(
        listed(&project, "--principal a --operation describe"),
        ["allow User:a describe topic orders.…", "deny User:a describe topic orders.secret…"]
    );
}

#[test]
fn a_grant_to_everyone_and_one_on_the_cluster_count_too() {
    let project = with_entries(&[
        "ALLOW User:* DESCRIBE TOPIC LITERAL orders *",
        "DENY User:a ALL TOPIC LITERAL orders *",
        "ALLOW User:a ALL CLUSTER LITERAL kafka-cluster *",
    ]);
    assert_eq!(listed(&project, "--principal User:b"), ["allow User:* describe topic orders"]);
    assert_eq!(
        listed(&project, "--principal a --topic orders --operation describe"),
        ["deny User:a describe topic orders"]
    );
    assert_eq!(listed(&project, "--topic new"), ["allow User:a create cluster kafka-cluster"]);
}

#[test]
fn a_failed_read_is_never_an_empty_answer() {
    let project = with_entries(&["ALLOW User:a READ TOPIC LITERAL orders *"]);
    for fault in ["status: 403", "status: 404", "effect: drop", "status: 200, reply: {}", "status: 200, html: true"] {
        let scenario = format!("{{ speed: 2000, faults: [{{ path: '*/acls', {fault} }}] }}");
        assert_eq!(project.run_under(&scenario, "access --topic orders -o json").exits(3).json().get("grants"), None);
        project.run_under(&scenario, "access --topic orders").exits(3).says("cannot read").never_says("No grant");
    }
}

#[test]
fn clusters_are_kept_apart_and_one_that_fails_is_named() {
    let project = with_entries(&["ALLOW User:a READ TOPIC LITERAL orders *"]);
    project.specs(&[cluster("main", "lkc-a"), cluster("again", "lkc-a"), cluster("standby", "lkc-b")].concat());
    by_hand(&project, "lkc-b", "DENY User:a ALL TOPIC LITERAL orders *");
    let scopes: Vec<_> = grants(&project, "--topic orders").iter().map(|grant| grant["scope"].clone()).collect();
    assert_eq!(scopes, ["lkc-a", "lkc-b"]);

    let down = "faults: [{ path: '*/lkc-b/*', status: 403 }]";
    project.run_under(down, "access --topic orders").exits(3).says("Incomplete").says("Not read: KafkaAcl/*@standby");
    project.run_under(down, "access --topic other").exits(3).never_says("No grant");
    project.run_under(down, "access --topic orders --exclude *@standby").succeeds().says("standby is left out");
}

#[test]
fn it_says_what_it_cannot_see() {
    with_entries(&[]).run("access --topic orders").succeeds().says("Role bindings on lkc-a were not read");
    let run = Project::with(&cluster("main", "own")).run("access --topic orders").succeeds();
    run.says("No grant on the topic orders.").says("super.users").says("allow.everyone.if.no.acl.found");
}

#[test]
fn a_question_that_could_only_mislead_is_refused() {
    let project = with_entries(&[]);
    for (arguments, message) in [
        ("", "--topic"),
        ("--topic a --group b", "cannot be used with"),
        ("--topic orders.*", "one topic's whole name"),
        ("--topic a --operation reed", "use one of"),
        ("--group a --operation write", "no operation `write` on a group"),
        ("--principal user:a", "write `User:`"),
        ("--topic a --target KafkaAcl/app", "choose among KafkaAcl/*@main"),
        ("--topic a --select team=a", "all of a connection's grants or none"),
    ] {
        project.run(&format!("access {arguments}")).exits(1).says(message);
    }
    Project::with("kind: Preset\nname: unused").run("access --topic a").exits(1).says("no connection in the specs");
}
