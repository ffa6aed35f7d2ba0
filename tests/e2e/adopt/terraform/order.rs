//! Terraform's `dependencies`, where they do not fit the specs as they are.

use serde_json::{Value, json};

use super::{ADOPT, resource, tfstate, topic};
use crate::adopt::{acl, make_acl, make_topic};
use crate::harness::Project;

fn made_topic(project: &Project, name: &str, dependencies: &[String]) -> Value {
    make_topic(project, name, 3, &[]);
    json!({ "attributes": topic(name, &json!({})), "dependencies": dependencies })
}

fn made_acl(project: &Project, topic: &str, dependencies: &[String]) -> Value {
    let mut entry = acl("User:app", "READ", topic);
    make_acl(project, &entry);
    entry["id"] = json!("lkc-a/TOPIC");
    json!({ "attributes": entry, "dependencies": dependencies })
}

/// Each document that has a `depends_on`, with that list.
fn orders(project: &Project) -> Vec<String> {
    let rendered = project.run("render -o json").succeeds().json();
    let documents = rendered["documents"].as_array().unwrap().iter();
    let ordered = documents.filter(|it| it["depends_on"].as_array().is_some_and(|list| !list.is_empty()));
    let mut orders: Vec<_> = ordered
        .map(|it| format!("{} {}", it["name"], it["depends_on"]).replace('"', "").replace("@lkc-a", ""))
        .collect();
    orders.sort();
    orders
}

#[test]
fn instances_that_become_one_document_make_no_cycle() {
    let project = Project::empty();
    let (first, between) = ("confluent_kafka_acl.first".to_owned(), "confluent_kafka_topic.between".to_owned());
    let state = tfstate(&[
        resource("confluent_kafka_acl", "first", &[made_acl(&project, "a", &[])]),
        resource("confluent_kafka_topic", "between", &[made_topic(&project, "b", std::slice::from_ref(&first))]),
        resource("confluent_kafka_acl", "last", &[made_acl(&project, "b", &[first, between])]),
    ]);
    project.write("terraform.tfstate", state);
    project.run(ADOPT).succeeds().says("2 adopted.");
    assert_eq!(orders(&project), ["b [KafkaAcl/app]"]);
}

#[test]
fn a_dependency_stays_within_its_instance_of_a_module_and_passes_through_what_stays_behind() {
    let project = Project::empty();
    let before = ["module.team.confluent_kafka_topic.input", "module.team.time_sleep.pause"].map(String::from);
    let resources = ["a", "b"].into_iter().flat_map(|team| {
        let pause = json!({ "attributes": {}, "dependencies": before[..1] });
        let resources = [
            resource("confluent_kafka_topic", "input", &[made_topic(&project, &format!("{team}-in"), &[])]),
            resource("time_sleep", "pause", &[pause]),
            resource("confluent_kafka_topic", "output", &[made_topic(&project, &format!("{team}-out"), &before)]),
        ];
        resources.map(|mut resource| {
            resource["module"] = json!(format!("module.team[{team:?}]"));
            resource
        })
    });
    project.write("terraform.tfstate", tfstate(&resources.collect::<Vec<_>>()));
    project.run(ADOPT).succeeds().says("4 adopted");
    assert_eq!(orders(&project), ["a-out [KafkaTopic/a-in]", "b-out [KafkaTopic/b-in]"]);
}

#[test]
fn a_dependency_on_very_many_is_reported_once() {
    let names = |prefix: &'static str| (0..200).map(move |number| format!("{prefix}{number}"));
    let block = |name: String, dependencies: &[String]| {
        resource(
            "confluent_kafka_topic",
            &name,
            &[json!({ "attributes": topic(&name, &json!({})), "dependencies": dependencies })],
        )
    };
    let early: Vec<_> = names("early").map(|name| format!("confluent_kafka_topic.{name}")).collect();
    let resources = names("early").map(|name| block(name, &[])).chain(names("late").map(|name| block(name, &early)));
    let project = Project::empty();
    project.write("terraform.tfstate", tfstate(&resources.collect::<Vec<_>>()));
    let report =
        project.run(&format!("{ADOPT} --dry-run -o json")).succeeds().says("and 195 more after more than 50").json();
    assert_eq!(report["warnings"].as_array().unwrap().len(), 1);
}
