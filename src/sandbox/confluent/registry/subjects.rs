//! Subjects, their versions and their compatibility levels.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::avro;
use super::formats::Content;
use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::confluent::kafka_rest::{error, parse};
use crate::sandbox::exchange::{Reply, Request};

const FIRST_ID: usize = 100_001;
const LARGEST_PAGE: usize = 1000;
const GLOBAL_LEVEL: &str = "BACKWARD";

#[derive(Default, Serialize, Deserialize)]
struct Subject {
    versions: Vec<Version>,
    /// Soft-deleted versions keep their numbers.
    last_number: u32,
    level: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Version {
    number: u32,
    id: usize,
    content: Content,
}

struct Registry<'a> {
    cloud: &'a mut Cloud,
    request: &'a Request,
    subjects: String,
}

pub fn handle(cloud: &mut Cloud, request: &Request) -> Option<Reply> {
    let mut registry = Registry { cloud, request, subjects: format!("registry/{}/subjects", request.host()) };
    let answer = match (request.method.as_str(), request.route().as_slice()) {
        ("GET", ["schemas"]) => Ok(registry.list()),
        ("GET", ["subjects"]) => Ok(registry.all(View::Lagging).map(|(name, _)| name).collect()),
        ("GET", ["subjects", name, "versions"]) => registry
            .existing(name, View::Lagging)
            .map(|subject| subject.versions.iter().map(|version| version.number).collect()),
        ("GET", ["subjects", name, "versions", number]) => registry.read(name, number),
        ("POST", ["subjects", name]) => registry.look_up(name),
        ("POST", ["subjects", name, "versions"]) => registry.register(name),
        ("POST", ["compatibility", "subjects", name, "versions"]) => registry.content().map(|content| {
            let messages = objections(&registry.subject(name, View::Current), &content);
            json!({ "is_compatible": messages.is_empty(), "messages": messages })
        }),
        ("DELETE", ["subjects", name]) => registry.delete(name),
        ("GET", ["config", name]) => {
            let level = registry.subject(name, View::Lagging).level;
            level.map(|level| json!({ "compatibilityLevel": level })).ok_or_else(|| {
                error(40408, &format!("Subject '{name}' does not have subject-level compatibility configured"))
            })
        }
        ("PUT", ["config", name]) => registry.set_level(name),
        ("DELETE", ["config", name]) => registry.unset_level(name),
        _ => return None,
    };
    Some(answer.map_or_else(|refusal| refusal, |body| Reply::json(200, &body)))
}

fn no_subject(name: &str) -> Reply {
    error(40401, &format!("Subject '{name}' not found."))
}

fn row(name: &str, version: &Version) -> Value {
    let mut row = json!(version.content);
    (row["subject"], row["version"], row["id"]) = (name.into(), version.number.into(), version.id.into());
    row
}

fn objections(subject: &Subject, content: &Content) -> Vec<String> {
    let level = subject.level.as_deref().unwrap_or(GLOBAL_LEVEL);
    let reach = if level.ends_with("_TRANSITIVE") { usize::MAX } else { usize::from(level != "NONE") };
    let objection = |earlier: &Version| {
        if earlier.content.format != content.format {
            return Some("Incompatible because of different schema type".to_owned());
        }
        let (old, new) = earlier.content.avro().zip(content.avro())?;
        let backward = avro::obstacle(&new, &old, "").filter(|_| !level.starts_with("FORWARD"));
        backward.or_else(|| avro::obstacle(&old, &new, "").filter(|_| !level.starts_with("BACKWARD")))
    };
    let first = subject.versions.iter().rev().take(reach).find_map(|earlier| Some((objection(earlier)?, earlier)));
    first.map_or_else(Vec::new, |(objection, earlier)| {
        vec![
            objection,
            format!("{{oldSchemaVersion: {}}}", earlier.number),
            format!("{{oldSchema: '{}'}}", earlier.content.schema),
            format!("{{compatibility: '{level}'}}"),
        ]
    })
}

impl Registry<'_> {
    fn subject(&self, name: &str, view: View) -> Subject {
        self.cloud.get(&self.subjects, name, view).unwrap_or_default()
    }

    fn existing(&self, name: &str, view: View) -> Result<Subject, Reply> {
        Some(self.subject(name, view)).filter(|subject| !subject.versions.is_empty()).ok_or_else(|| no_subject(name))
    }

    fn all(&self, view: View) -> impl Iterator<Item = (String, Subject)> + use<> {
        self.cloud.list::<Subject>(&self.subjects, view).into_iter().filter(|(_, subject)| !subject.versions.is_empty())
    }

    fn list(&self) -> Value {
        let number = |name: &str| self.request.parameter(name).and_then(|text| text.parse::<usize>().ok());
        let prefix = self.request.parameter("subjectPrefix").unwrap_or_default();
        let latest_only = self.request.parameter("latestOnly").as_deref() == Some("true");
        let rows = self.all(View::Lagging).filter(|(name, _)| name.starts_with(&prefix)).flat_map(|(name, subject)| {
            let skipped = if latest_only { subject.versions.len() - 1 } else { 0 };
            subject.versions.into_iter().skip(skipped).map(move |version| row(&name, &version))
        });
        rows.skip(number("offset").unwrap_or(0)).take(number("limit").unwrap_or(usize::MAX).min(LARGEST_PAGE)).collect()
    }

    fn read(&self, name: &str, number: &str) -> Result<Value, Reply> {
        let versions = self.existing(name, View::Lagging)?.versions;
        let version = versions.iter().rfind(|version| number == "latest" || version.number.to_string() == number);
        version.map(|version| row(name, version)).ok_or_else(|| error(40402, &format!("Version {number} not found.")))
    }

    /// The request's schema, if it is valid.
    fn content(&self) -> Result<Content, Reply> {
        let invalid = |reason: String| error(42201, &format!("Invalid schema, details: {reason}"));
        let content = parse::<Content>(&self.request.body)?.reformatted().map_err(invalid)?;
        for reference in &content.references {
            let (name, number) = (&reference.subject, reference.version);
            // A subject that has never been seen is one that the specs only refer to.
            let known = self.cloud.get::<Subject>(&self.subjects, name, View::Current);
            if known.is_some_and(|subject| subject.versions.iter().all(|version| version.number != number)) {
                return Err(invalid(format!("No schema reference found for subject \"{name}\" and version {number}")));
            }
        }
        let mut names = content.references.iter().map(|reference| reference.name.clone()).collect();
        content.avro().map_or(Ok(()), |schema| avro::validate(&schema, &mut names)).map_err(invalid)?;
        Ok(content)
    }

    fn look_up(&self, name: &str) -> Result<Value, Reply> {
        let (subject, content) = (self.existing(name, View::Lagging)?, self.content()?);
        let version = subject.versions.iter().find(|version| version.content == content);
        version.map(|version| row(name, version)).ok_or_else(|| error(40403, "Schema not found"))
    }

    fn register(&mut self, name: &str) -> Result<Value, Reply> {
        let (mut subject, content) = (self.subject(name, View::Current), self.content()?);
        // An older version is accepted, and stays where it is.
        if let Some(version) = subject.versions.iter().find(|version| version.content == content) {
            return Ok(json!({ "id": version.id }));
        }
        let details = objections(&subject, &content).join(", ");
        if !details.is_empty() {
            let message = "Schema being registered is incompatible with an earlier schema for subject";
            return Err(error(40901, &format!("{message} \"{name}\", details: [{details}]")));
        }
        let id = self.id_of(&content);
        subject.last_number += 1;
        subject.versions.push(Version { number: subject.last_number, id, content });
        self.cloud.put(&self.subjects, name, &subject);
        Ok(json!({ "id": id }))
    }

    /// Equal schemas share an id across subjects.
    fn id_of(&mut self, content: &Content) -> usize {
        let (ids, key) = (format!("{}/ids", self.subjects), json!(content).to_string());
        self.cloud.get(&ids, &key, View::Current).unwrap_or_else(|| {
            let id = self.cloud.get(&ids, "next", View::Current).unwrap_or(FIRST_ID);
            self.cloud.put(&ids, "next", &(id + 1));
            self.cloud.put(&ids, &key, &id);
            id
        })
    }

    fn delete(&mut self, name: &str) -> Result<Value, Reply> {
        let subject = self.subject(name, View::Current);
        if subject.versions.is_empty() && subject.last_number > 0 {
            let message = format!("Subject '{name}' was soft deleted.Set permanent=true to delete permanently");
            return Err(error(40404, &message));
        }
        let versions = self.existing(name, View::Current)?.versions;
        let others = self.all(View::Current).filter(|(other, _)| other != name).flat_map(|(_, other)| other.versions);
        if others.flat_map(|version| version.content.references).any(|reference| reference.subject == name) {
            return Err(error(42206, &format!("One or more references exist to the schema {{subject={name}}}.")));
        }
        self.cloud.put(&self.subjects, name, &Subject { last_number: subject.last_number, ..Subject::default() });
        Ok(versions.iter().map(|version| version.number).collect())
    }

    fn set_level(&mut self, name: &str) -> Result<Value, Reply> {
        let level = self.request.body["compatibility"].as_str().unwrap_or_default();
        if level != "NONE" && !matches!(level.trim_end_matches("_TRANSITIVE"), "BACKWARD" | "FORWARD" | "FULL") {
            return Err(error(42203, "Invalid compatibility level"));
        }
        let subject = Subject { level: Some(level.to_owned()), ..self.subject(name, View::Current) };
        self.cloud.put(&self.subjects, name, &subject);
        Ok(json!({ "compatibility": level }))
    }

    fn unset_level(&mut self, name: &str) -> Result<Value, Reply> {
        let mut subject = self.subject(name, View::Current);
        let level = subject.level.take().ok_or_else(|| no_subject(name))?;
        self.cloud.put(&self.subjects, name, &subject);
        Ok(level.into())
    }
}
