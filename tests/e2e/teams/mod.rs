//! Several teams and environments in one project.

mod consent;
mod environments;
mod exclusive;
mod removed;
mod rules;
mod select;
mod unmanaged;

use serde_json::json;

use crate::harness::Project;
use crate::kinds::kafka::{CONNECTIONS, KAFKA};

/// A topic with these further envelope keys.
fn topic(name: &str, envelope: &str) -> String {
    format!("---\nkind: KafkaTopic\nname: {name}\n{envelope}\nspec: {{ partitions: 1 }}\n")
}

/// Two teams with a folder each.
fn two_teams() -> Project {
    let project = Project::with(CONNECTIONS);
    for team in ["payments", "search"] {
        let topics =
            ["events", "old"].map(|name| topic(&format!("{team}.{name}"), &format!("labels: {{ team: {team} }}")));
        project.write(format!("specs/{team}/topics.yaml"), topics.concat());
    }
    project
}

fn grant_by_hand(project: &Project, principal: &str, operation: &str, topic: &str) {
    let entry = json!({
        "resource_type": "TOPIC", "resource_name": topic, "pattern_type": "LITERAL", "principal": principal,
        "host": "*", "operation": operation, "permission": "ALLOW",
    });
    project.by_hand("POST", &format!("{KAFKA}/acls"), &entry);
}

fn make_topic_by_hand(project: &Project, name: &str) {
    project.by_hand("POST", &format!("{KAFKA}/topics"), &json!({ "topic_name": name, "partitions_count": 1 }));
}
