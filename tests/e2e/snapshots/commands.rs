use serde_json::json;

use super::Transcript;
use crate::harness::Project;
use crate::kinds::kafka::*;

const RULE: &str = "
kind: Rule
name: few-partitions
spec: { applies_to: [KafkaTopic], check: spec.partitions <= 4, field: partitions, message: at most 4 partitions }
";

fn in_each_format(name: &str, project: &Project, commands: &[&str]) {
    let mut transcript = Transcript::default();
    commands.iter().for_each(|command| transcript.in_each_format(project, command));
    transcript.check(name);
}

fn estate() -> Project {
    applied(&[TOPIC, ACL, CONNECTOR])
}

#[test]
fn a_new_project() {
    in_each_format("new", &project(&[TOPIC, ACL, CONNECTOR]), &["validate", "render", "plan", "apply", "apply --yes"]);
}

#[test]
fn a_project_at_rest() {
    let commands = [
        "plan --detailed-exitcode",
        "apply --yes",
        "status",
        "output Connector/sink.id",
        "output Connector/sink.di",
        "state list",
        "state show Connector/sink",
        "state forget KafkaAcl/app",
        "state forget KafkaTopic/* --import-blocks",
        "plan --target KafkaTopic/order",
    ];
    in_each_format("at-rest", &estate(), &commands);
}

#[test]
fn edits_and_drift() {
    let project = estate();
    set_topic_config(&project, "orders", "retention.ms", "2592000000");
    project.change("read, describe", "read, write");
    project.change("tasks.max: 1", "tasks.max: 2");
    let commands = ["plan --detailed-exitcode", "plan --only-drift", "apply --yes", "adopt --write KafkaTopic/*"];
    in_each_format("edits", &project, &commands);
}

#[test]
fn orphans_and_deletes() {
    let project = estate();
    project.specs(&specs(&[CONNECTOR]));
    let commands = [
        "plan --detailed-exitcode",
        "apply --yes --prune",
        "apply --yes --prune --allow-data-loss *",
        "destroy --yes",
        "destroy --yes --allow-data-loss *",
    ];
    in_each_format("deletes", &project, &commands);
}

#[test]
fn replaces_protection_and_rules() {
    let project = applied(&[TOPIC, &TOPIC.replace("name: orders", "name: ledger\nprotect: true")]);
    project.change("partitions: 3", "partitions: 2");
    let mut transcript = Transcript::default();
    transcript.in_each_format(&project, "plan");
    transcript.in_each_format(&project, "plan --replace * --allow-data-loss *");
    transcript.in_each_format(&project, "apply --yes --replace * --allow-data-loss * --exclude */ledger");
    project.change("partitions: 2", "partitions: 6");
    project.write("specs/rules.yaml", RULE);
    transcript.in_each_format(&project, "validate");
    transcript.in_each_format(&project, "apply --yes");
    transcript.check("guards");
}

#[test]
fn adopting() {
    let project = project(&[TOPIC]);
    for name in ["orders", "legacy"] {
        project.by_hand("POST", &format!("{KAFKA}/topics"), &json!({ "topic_name": name, "partitions_count": 3 }));
    }
    in_each_format("adopt", &project, &["apply --yes", "apply --yes --adopt", "adopt", "adopt --discover"]);
}

#[test]
fn failed_reads_and_writes() {
    let project = project(&[TOPIC, ACL]);
    project.write("unreadable.yaml", "faults: [{ path: '*/acls', status: 403, message: Forbidden }]");
    project.write("refusing.yaml", "faults: [{ path: '*/acls:batch', status: 400, message: Too many ACLs }]");
    let commands = [
        "plan --scenario unreadable.yaml",
        "apply --yes --scenario unreadable.yaml",
        "apply --yes --scenario refusing.yaml",
    ];
    in_each_format("failures", &project, &commands);
}

#[test]
fn saved_plans() {
    let project = project(&[TOPIC]);
    let mut transcript = Transcript::default();
    transcript.run(&project, "plan --out plan.json");
    transcript.in_each_format(&project, "apply --plan plan.json");
    project.change("14d", "1d");
    transcript.in_each_format(&project, "apply --plan plan.json");
    transcript.check("saved-plan");
}

#[test]
fn mistakes_in_specs() {
    let project = project(&[&TOPIC.replace("partitions", "partitons"), &ACL.replace("read,", "reed,")]);
    in_each_format("mistakes", &project, &["validate", "plan"]);
}

#[test]
fn commands_that_need_no_cloud() {
    let project = estate();
    let mut transcript = Transcript::default();
    project.write("reconcile.state.json", project.read(".reconcile/sandbox/state.json"));
    for command in [
        "--help",
        "init new",
        "init other -o json",
        "state keygen",
        "state move moved.json",
        "state list",
        "sandbox reset",
    ] {
        transcript.add(&project.run_direct(command));
    }
    transcript.check("offline");
}
