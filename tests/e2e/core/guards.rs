//! Nothing is destroyed by accident.

use std::fs;

use crate::kinds::kafka::*;

const EVERY_FLAG: &str = "apply --yes --prune --replace * --allow-data-loss * --adopt";

#[test]
fn a_first_run_on_a_full_cluster_deletes_nothing() {
    let project = applied(&[&many_topics(5), ACL, CONNECTOR]);
    fs::remove_file(project.path(".reconcile/sandbox/state.json")).unwrap();
    project.specs(&specs(&[TOPIC]));
    assert_eq!(project.run(EVERY_FLAG).succeeds().writes(), [format!("POST {KAFKA}/topics")]);
}

#[test]
fn an_empty_or_mistyped_spec_folder_is_an_error() {
    let project = applied(&[TOPIC]);
    project.run(&format!("{EVERY_FLAG} -f specs -f spces")).exits(1).says("spces does not exist").changes_nothing();
    project.specs("# nothing\n---\n");
    project.run(EVERY_FLAG).exits(1).says("no specs in specs").changes_nothing();
    fs::remove_file(project.path("specs/main.yaml")).unwrap();
    project.run(EVERY_FLAG).exits(1).says("no specs in specs").changes_nothing();
}

#[test]
fn protection_outlives_its_document_and_is_lifted_only_by_applying_false() {
    let project = applied(&[&format!("{TOPIC}protect: true")]);
    project.run("destroy --yes --allow-data-loss *").exits(1).says("it is protected").changes_nothing();
    project.specs(&specs(&[TOPIC]));
    project.apply().says("No changes");
    project.specs(&specs(&[]));
    project.run(EVERY_FLAG).exits(1).says("it is protected").changes_nothing();

    let unprotected = format!("{TOPIC}protect: false");
    project.specs(&specs(&[&unprotected.replace("partitions: 3", "partitions: 1")]));
    project.run(EVERY_FLAG).exits(1).says("it is protected").changes_nothing();
    project.specs(&specs(&[&unprotected]));
    project.apply().says("protect: true → false").changes_nothing();
    project.run("destroy --yes --allow-data-loss *").succeeds();
    assert!(topics(&project).is_empty());
}

#[test]
fn labels_change_freely() {
    let project = applied(&[TOPIC, ACL, CONNECTOR]);
    project.change("127.0.0.1:9", "localhost:9");
    project.change("api_key: key", "api_key: rotated");
    project.change("name: main", "name: primary");
    project.change("name: orders\nspec:", "name: renamed\nspec:\n  name: orders");
    fs::rename(project.path("specs/main.yaml"), project.path("specs/other.yml")).unwrap();
    project.assert_converged();
    project.run(EVERY_FLAG).succeeds().changes_nothing();
    let addresses: Vec<_> = project.records().iter().map(|record| record["address"].clone()).collect();
    assert_eq!(addresses, ["Connector/sink@connect", "KafkaAcl/app@primary", "KafkaTopic/renamed@primary"]);
}

#[test]
fn nothing_starts_while_anything_is_blocked() {
    let project = applied(&[TOPIC, CONNECTOR]);
    project.specs(&specs(&[ACL]));
    let plan = project.run("plan --prune --allow-data-loss Connector/* --detailed-exitcode -o json").exits(1);
    assert_eq!(
        plan.actions(),
        ["delete Connector/sink@connect", "blocked KafkaTopic/orders@main", "create KafkaAcl/app@main"]
    );
    project
        .run("apply --yes --prune --allow-data-loss Connector/*")
        .exits(1)
        .says("1 change blocked")
        .changes_nothing();
}

#[test]
fn apply_refuses_without_a_terminal_or_yes() {
    let project = project(&[TOPIC]);
    project.run("apply").exits(1).says("pass --yes").changes_nothing();
    project.apply();
    project.run("destroy --allow-data-loss *").exits(1).says("pass --yes").changes_nothing();
}

#[test]
fn deletes_run_in_reverse_order_after_the_specs_are_gone() {
    let project = applied(&[TOPIC, &format!("{CONNECTOR}depends_on: [KafkaTopic/orders]")]);
    project.specs(&specs(&[]));
    let stuck = "faults: [{ method: DELETE, path: '*/connectors/*', status: 400 }]";
    project.run_under(stuck, EVERY_FLAG).exits(1).says("skipped").changes_nothing();
    assert_eq!(
        project.run(EVERY_FLAG).succeeds().writes(),
        [format!("DELETE {CONNECT}/connectors/sink"), format!("DELETE {KAFKA}/topics/orders")]
    );
    assert!(project.records().is_empty());
}

#[test]
fn a_target_brings_its_dependencies_and_leaves_the_rest() {
    let project = project(&[TOPIC, ACL, &format!("{CONNECTOR}depends_on: [KafkaTopic/orders]")]);
    project.run("apply --yes --target Conector/sink").exits(1).says("did you mean `Connector/sink`?");
    project.run("apply --yes --exclude Kafka*").exits(3).says("which is excluded").changes_nothing();
    let targeted = project.run("apply --yes --target Connector/sink").succeeds();
    assert_eq!(targeted.writes(), [format!("POST {KAFKA}/topics"), format!("POST {CONNECT}/connectors")]);
    project.run(&format!("{EVERY_FLAG} --exclude KafkaAcl/* --exclude KafkaTopic/orders")).succeeds().changes_nothing();

    project.run("destroy --yes --allow-data-loss * --target Connector/*").succeeds();
    assert_eq!(topics(&project), ["orders"]);
}

#[test]
fn one_delete_among_many_like_edits_is_the_first_thing_shown() {
    let project = applied(&[&many_topics(50), &TOPIC.replace("orders", "zzz")]);
    project.specs(&specs(&[&many_topics(50).replace("1d", "2d")]));
    let plan = project.run("plan --prune --allow-data-loss *").succeeds().says("50 × KafkaTopic, each alike");
    assert!(plan.stdout.starts_with("- delete KafkaTopic/zzz@main\n"), "{plan}");
    assert!(plan.stdout.lines().count() < 20, "{plan}");
}
