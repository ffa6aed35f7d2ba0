//! Several teams and environments in one project.

mod consent;
mod environments;
mod removed;
mod rules;
mod select;

use crate::harness::Project;
use crate::kinds::kafka::CONNECTIONS;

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
