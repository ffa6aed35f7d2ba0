use std::num::NonZeroU32;

use aws_lc_rs::pbkdf2;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::adopt::terraform::{resource, tfstate};
use crate::harness::Project;
use crate::harness::conformance::{Case, conformance};
use crate::harness::crash::{KILLS, LOST_REPLIES, at_every_write};

pub(super) const CONNECTION: &str =
    "kind: Connection\nname: main\nspec: { type: kafka, bootstrap_servers: '127.0.0.1:9', cluster_id: own }\n";
pub(super) const CLUSTER: &str = "/kafka/v3/clusters/own";
const USER: &str = "kind: KafkaUser\nname: fraud\nspec: { mechanism: SCRAM-SHA-512 }";
const GIVEN: &str = "kind: KafkaUser\nname: fraud\nspec: { mechanism: SCRAM-SHA-512, password: hunter-one }";
const ADDRESS: &str = "KafkaUser/fraud@main";

pub(super) fn project(documents: &str) -> Project {
    Project::with(&format!("{CONNECTION}---\n{documents}"))
}

pub(super) fn applied(documents: &str) -> Project {
    let project = project(documents);
    project.apply();
    project
}

fn users(project: &Project) -> Vec<Value> {
    project.get(&format!("{CLUSTER}/stand-in/users"))["data"].as_array().unwrap().clone()
}

fn by_hand(project: &Project, user: &str, mut edit: Value) {
    (edit["user"], edit["mechanism"]) = (json!(user), json!("SCRAM-SHA-512"));
    project.by_hand("POST", &format!("{CLUSTER}/stand-in/users:alter"), &edit);
}

/// Whether the sandbox's user has this password.
pub fn accepts(user: &Value, password: &str) -> bool {
    let (algorithm, mut salted) = match user["mechanism"].as_str().unwrap() {
        "SCRAM-SHA-256" => (pbkdf2::PBKDF2_HMAC_SHA256, vec![0; 32]),
        _ => (pbkdf2::PBKDF2_HMAC_SHA512, vec![0; 64]),
    };
    let iterations = NonZeroU32::new(user["iterations"].as_u64().unwrap() as u32).unwrap();
    let salt = BASE64_STANDARD.decode(user["salt"].as_str().unwrap()).unwrap();
    pbkdf2::derive(algorithm, iterations, &salt, password.as_bytes(), &mut salted);
    user["digest"] == BASE64_STANDARD.encode(Sha256::digest(BASE64_STANDARD.encode(salted)))
}

fn output(project: &Project, name: &str) -> String {
    project.run(&format!("output KafkaUser/fraud.{name}")).succeeds().stdout.trim().to_owned()
}

/// The password in the state, which must be the server's.
#[track_caller]
fn working_password(project: &Project) -> String {
    let password = output(project, "password");
    assert!(accepts(&users(project)[0], &password));
    project.assert_converged();
    password
}

fn raise(project: &Project) {
    project.change("name: fraud\n", "name: fraud\ngeneration: 1\n");
}

fn case_of(document: &'static str, update: (&'static str, &'static str)) -> Case {
    Case {
        base: CONNECTION,
        document,
        address: ADDRESS,
        update: Some(update),
        drift: Some(|project| by_hand(project, "fraud", json!({ "iterations": 5000 }))),
        reads: "*/users",
        count: |project| users(project).len(),
    }
}

conformance!(
    generated,
    case_of("kind: KafkaUser\nname: fraud\nspec: { mechanism: SCRAM-SHA-512, iterations: 4096 }", ("4096", "8192"))
);
conformance!(
    given,
    case_of(
        "kind: KafkaUser\nname: fraud\nspec: { mechanism: SCRAM-SHA-512, iterations: 4096, password: $(secret.ONE) }",
        ("ONE", "TWO")
    )
);

#[test]
fn a_password_is_in_no_output_and_no_file() {
    for document in [USER, GIVEN] {
        let project = project(document);
        let mut runs = vec![project.run("plan --out plan.json"), project.run("apply --yes -v")];
        let password = if document == USER { working_password(&project) } else { "hunter-one".into() };
        assert!(accepts(&users(&project)[0], &password));
        assert_eq!(output(&project, "principal"), "User:fraud");
        let looks = ["history -o json", "render", "state show KafkaUser/fraud", "plan --replace * -o json", "status"];
        runs.extend(looks.map(|command| project.run(command)));
        for run in runs {
            assert!(!json!(run.succeeds().never_says(&password).traffic).to_string().contains(&password));
        }
        let files = walkdir::WalkDir::new(project.path("")).into_iter().flatten();
        for file in files.filter(|file| file.file_type().is_file() && file.file_name() != "main.yaml") {
            assert!(!std::fs::read_to_string(file.path()).unwrap().contains(&password), "{file:?}");
        }
    }
}

#[test]
fn a_rotation_is_made_once_in_place_and_reaches_only_what_uses_the_password() {
    let project = applied(&format!(
        "{USER}
---
kind: KafkaAcl
name: reading
spec: {{ principal: $(KafkaUser/fraud.principal), rules: [{{ resource: topic, name: orders, operations: [read] }}] }}
---
{{ kind: Connection, name: connect, spec: {{ type: kafka-connect, endpoint: 'http://127.0.0.1:9' }} }}
---
kind: Connector
name: sink
spec: {{ config: {{ connector.class: S3_SINK, topics: orders, connection.password: $(KafkaUser/fraud.password) }} }}"
    ));
    let first = working_password(&project);
    raise(&project);
    let plan = project.run("plan -o json").succeeds().says("can no longer sign in").changes_nothing();
    assert_eq!(plan.actions(), [format!("update {ADDRESS}"), "update Connector/sink@connect".into()]);
    assert_eq!(project.apply().writes().len(), 2);
    let second = working_password(&project);
    assert_ne!(first, second);

    project.run("apply --yes --replace KafkaUser/fraud").succeeds().never_says("has no effect");
    assert_ne!(working_password(&project), second);
}

#[test]
fn whatever_breaks_a_write_the_state_ends_with_the_password_that_works() {
    let project = project(USER);
    let faults = [&KILLS[..], &LOST_REPLIES].concat();
    at_every_write(&project, "apply --yes", &faults, |project| drop(working_password(project)));
    project.apply();
    let first = working_password(&project);
    raise(&project);
    at_every_write(&project, "apply --yes", &faults, |project| assert_ne!(working_password(project), first));
}

#[test]
fn a_new_password_is_sealed_before_it_is_sent_and_the_old_one_is_kept_until_then() {
    let project = applied(USER);
    let first = working_password(&project);
    project.run_under("faults: [{ writes: true, status: 403 }]", "apply --yes --replace KafkaUser/fraud").exits(1);
    assert_eq!(working_password(&project), first);

    project.run_under("faults: [{ writes: true, effect: kill, when: after }]", "apply --yes --replace KafkaUser/fraud");
    let next = output(&project, "next_password");
    assert!(accepts(&users(&project)[0], &next));
    assert_eq!(output(&project, "password"), first);
    project.apply();
    assert_eq!(working_password(&project), next);
}

#[test]
fn a_given_password_takes_the_place_of_a_generated_one_and_stays_when_it_leaves_the_spec() {
    let project = applied(USER);
    let generated = working_password(&project);
    project.change(USER, GIVEN);
    let reverted = project.fork();
    reverted.run_under("faults: [{ writes: true, effect: kill, when: after }]", "apply --yes");
    reverted.change(GIVEN, USER);
    reverted.apply();
    assert_eq!(working_password(&reverted), generated);

    project.apply();
    project.run("output KafkaUser/fraud.password").exits(1).says("has no output");
    by_hand(&project, "fraud", json!({}));
    raise(&project);
    project.apply();
    project.change(", password: hunter-one", "");
    project.apply().changes_nothing();
    assert!(accepts(&users(&project)[0], "hunter-one"));
}

#[test]
fn the_connection_s_own_user_is_neither_deleted_nor_locked_out() {
    let project = applied(GIVEN);
    project.change("own }", "own, sasl: { mechanism: SCRAM-SHA-512, username: fraud, password: hunter-one } }");
    let refused = |project: &Project, command: &str| {
        project.run(command).exits(1).says("the connection is signed in as this user").changes_nothing();
    };
    refused(&project, "destroy --yes");
    for (to, command) in [(", password: hunter-two }", "apply --yes"), (" }", "apply --yes --replace KafkaUser/fraud")]
    {
        let project = project.fork();
        project.change("512, password: hunter-one }", &format!("512{to}"));
        refused(&project, command);
    }
    project.change("512, password: hunter-one }", "512, password: hunter-one, iterations: 8192 }");
    project.apply();
    assert!(accepts(&users(&project)[0], "hunter-one"));

    project.change("spec: { mechanism: SCRAM-SHA-512", "spec: { mechanism: SCRAM-SHA-256");
    refused(&project, "apply --yes --prune");
}

#[test]
fn an_orphan_is_warned_of_and_outlasts_a_successor_that_fails() {
    let project = applied(USER);
    project.change("512", "256");
    project.run("plan").succeeds().says("still grants access");
    let failing = "faults: [{ body: SCRAM-SHA-256, status: 400 }]";
    project.run_under(failing, "apply --yes --prune").exits(1).changes_nothing();
    project.run("apply --yes --prune").succeeds();
    assert_eq!((users(&project).len(), &users(&project)[0]["mechanism"]), (1, &json!("SCRAM-SHA-256")));
    working_password(&project);
}

#[test]
fn a_user_that_no_read_shows_is_revoked_all_the_same() {
    let project = applied(USER);
    project.specs(CONNECTION);
    project.run_under("faults: [{ omit: fraud }]", "apply --yes --prune").succeeds().says("revoked to make sure");
    assert_eq!(users(&project).len(), 0);
}

#[test]
fn a_user_that_was_deleted_by_hand_comes_back_only_when_asked() {
    let project = applied(USER);
    project.apply();
    by_hand(&project, "fraud", json!({ "delete": true }));
    project.run("apply --yes").exits(1).says("--replace").changes_nothing();
    project.run("apply --yes --replace KafkaUser/fraud").succeeds();
    working_password(&project);
}

#[test]
fn a_user_that_someone_makes_after_the_plan_is_not_overwritten() {
    let project = project(USER);
    by_hand(&project, "fraud", json!({}));
    let run = project.run_under("faults: [{ omit: fraud, times: 1 }]", "apply --yes");
    run.exits(1).says("someone else has made it").changes_nothing();
    assert_eq!(project.record(ADDRESS), None);
}

#[test]
fn adopting_the_user_of_an_interrupted_create_keeps_its_password() {
    let project = project(&USER.replace("512 }", "512, iterations: 4096 }"));
    project.run_under("faults: [{ writes: true, effect: kill, when: after }]", "apply --yes");
    by_hand(&project, "fraud", json!({ "iterations": 5000 }));
    project.run("apply --yes").exits(1).says("may be someone else's").changes_nothing();
    project.run("adopt").succeeds();
    project.apply();
    working_password(&project);
}

#[test]
fn a_discovered_user_keeps_its_password_until_it_is_rotated() {
    let project = Project::with(CONNECTION);
    by_hand(&project, "fraud", json!({}));
    project.fork().run("adopt --discover").succeeds().says(&format!("adopted {ADDRESS}")).changes_nothing();
    project.specs(&format!("{CONNECTION}---\n{USER}"));
    project.run("apply --yes --adopt").succeeds().changes_nothing();
    project.change("512 }", "512, iterations: 8192 }");
    project.run("apply --yes").exits(1).says("the change needs its password").changes_nothing();
    raise(&project);
    project.apply();
    working_password(&project);
}

#[test]
fn many_users_and_quotas_are_read_in_one_request_each() {
    let pair = |n| {
        format!(
            "{{ kind: KafkaUser, name: u{n}, spec: {{ mechanism: SCRAM-SHA-256 }} }}\n---\n\
             {{ kind: KafkaQuota, name: u{n}, spec: {{ user: u{n}, produce: 1MiB }} }}\n---\n"
        )
    };
    let project = applied(&(0..20).map(pair).collect::<String>());
    assert_eq!(project.run("plan --detailed-exitcode").succeeds().requests().len(), 2);
}

#[test]
fn mongey_s_users_and_quotas_are_adopted() {
    let project = Project::with(CONNECTION);
    ["fraud", "hidden"].iter().for_each(|user| by_hand(&project, user, json!({ "iterations": 8192 })));
    for entity in [json!({ "user": null }), json!({ "client-id": "etl" })] {
        let quota = json!({ "entity": entity, "limits": { "producer_byte_rate": 1_048_576 } });
        project.by_hand("POST", &format!("{CLUSTER}/stand-in/quotas:alter"), &quota);
    }
    let user = |name: &str, password: Value, version: Value| {
        let attributes = json!({
            "id": format!("{name}|SCRAM-SHA-512"), "username": name, "scram_mechanism": "SCRAM-SHA-512",
            "scram_iterations": 8192, "password": password, "password_wo": null, "password_wo_version": version,
        });
        resource("kafka_user_scram_credential", name, &[attributes])
    };
    let quota = |label: &str, entity_type: &str, name: &str| {
        let config = json!({ "producer_byte_rate": 1_048_576 });
        resource("kafka_quota", label, &[json!({ "entity_type": entity_type, "entity_name": name, "config": config })])
    };
    let state = tfstate(&[
        user("fraud", json!("terraform-password"), Value::Null),
        user("hidden", Value::Null, json!("1")),
        quota("all", "user", ""),
        quota("etl", "client-id", "etl"),
    ]);
    project.write("terraform.tfstate", state);
    let run = project.run("adopt --from-terraform terraform.tfstate --out specs/found").succeeds();
    run.says("4 adopted").never_says("terraform-password").changes_nothing();
    project.assert_converged();
    let specs = walkdir::WalkDir::new(project.path("specs/found")).into_iter().flatten();
    let specs: String = specs.filter_map(|file| std::fs::read_to_string(file.path()).ok()).collect();
    assert_eq!(specs.matches("password: $(secret.").count(), 1, "{specs}");
    assert!(specs.contains("<default>") && specs.contains("client_id: etl\n  produce: 1MiB"), "{specs}");
    project.run("state forget * --import-blocks --dry-run").succeeds().says(r#"id = "fraud|SCRAM-SHA-512""#);
}

#[test]
fn what_kafka_would_refuse_is_an_error_in_the_spec() {
    for (spec, message) in [
        ("mechanism: PLAIN", "unknown value `PLAIN`"),
        ("mechanism: scram-sha-256, iterations: 100", "4096 to 16384"),
        ("mechanism: SCRAM-SHA-256, password: ''", "cannot be empty"),
    ] {
        project(&format!("kind: KafkaUser\nname: a\nspec: {{ {spec} }}")).run("validate").exits(1).says(message);
    }
}

#[test]
fn other_iterations_are_a_risk_where_they_send_the_specs_password() {
    let project = applied(GIVEN);
    project.change("mechanism: SCRAM", "iterations: 8192, mechanism: SCRAM");
    project.run("plan").succeeds().says("replaces any other");
}
