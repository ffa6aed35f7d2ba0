//! The kinds of Confluent Cloud that are tables, each tried on its example in `specs/confluent`.

mod conformance;
mod deleting;
mod elsewhere;
mod lockout;
mod networks;
mod specs;
mod whole;

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::harness::Project;

/// Port 9 of loopback serves nothing, so a run that forgot `--sandbox` reaches no one.
const CONNECTION: &str = "kind: Connection
name: organisation
spec: { type: confluent-cloud, endpoint: 'http://127.0.0.1:9', api_key: key, api_secret: cloud-secret }
";

struct Example {
    kind: String,
    name: String,
    text: String,
}

fn examples() -> Vec<Example> {
    let files = ["organisation", "identity", "networks", "serverless", "services"];
    let files = files
        .map(|file| fs::read_to_string(format!("{}/specs/confluent/{file}.yaml", env!("CARGO_MANIFEST_DIR"))).unwrap());
    let example = |text: &str| {
        let document: Value = serde_yaml::from_str(text).unwrap();
        let [kind, name] = ["kind", "name"].map(|key| document[key].as_str().unwrap().to_owned());
        Example { kind, name, text: text.to_owned() }
    };
    files.iter().flat_map(|file| file.split("---\n")).map(example).filter(|it| it.kind != "Connection").collect()
}

/// The examples of these names, after the connection and all that they name in turn.
fn documents(names: &[&str]) -> Vec<String> {
    let (all, mut wanted) = (examples(), BTreeSet::from_iter(names.iter().map(|name| name.to_string())));
    // An example comes after those that it names.
    for example in all.iter().rev() {
        if wanted.contains(&example.name) {
            let spec = example.text.split_once("\nspec:").unwrap_or_default().1;
            wanted.extend(spec.split(|letter: char| !letter.is_alphanumeric() && letter != '-').map(String::from));
        }
    }
    let found = all.into_iter().filter(|example| wanted.contains(&example.name)).map(|example| example.text);
    [CONNECTION.to_owned()].into_iter().chain(found).collect()
}

fn project(names: &[&str]) -> Project {
    Project::with(&documents(names).join("---\n"))
}

fn applied(names: &[&str]) -> Project {
    let project = project(names);
    project.apply();
    project
}

fn add(project: &Project, documents: &str) {
    project.specs(&format!("{}\n---\n{documents}\n", project.read("specs/main.yaml")));
}

fn listed(project: &Project, route: &str) -> Vec<Value> {
    let place = if route.starts_with("/iam") || route.starts_with("/byok") { "" } else { "&environment=env-000001" };
    project.get(&format!("{route}?page_size=100{place}"))["data"].as_array().unwrap().clone()
}

fn output(project: &Project, wanted: &str) -> String {
    project.run(&format!("output {wanted}")).succeeds().stdout.trim().to_owned()
}
