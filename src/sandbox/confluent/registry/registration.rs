//! The routes that take a schema: look-up, check and registration.

use serde_json::{Map, Value, json};

use super::avro;
use super::formats::Content;
use super::store::{Answer, Registry, Subject, Version, beside, no_subject};
use crate::sandbox::cloud::View;
use crate::sandbox::confluent::kafka_rest::{error, parse};
use crate::sandbox::exchange::Reply;

/// The metadata property that tells a version which was asked for as the latest from an earlier one with its schema.
const OWN_NUMBER: &str = "confluent:version";

fn invalid(reason: &str) -> String {
    format!("Invalid schema, details: {reason}")
}

/// With the metadata and rules that it would get from the latest version and from the config.
fn completed(content: &Content, subject: &Subject, config: &Value) -> Content {
    let latest = subject.versions.last().map(|version| &version.content);
    let own = content.metadata.as_ref().or(latest.and_then(|latest| latest.metadata.as_ref()));
    let layers = [config.get("defaultMetadata"), own, config.get("overrideMetadata")].into_iter().flatten();
    let properties: Map<_, _> = layers.filter_map(|it| it["properties"].as_object()).flat_map(Map::clone).collect();
    let mut metadata = own.cloned().filter(Value::is_object);
    if !properties.is_empty() {
        metadata.get_or_insert_with(|| json!({}))["properties"] = properties.into();
    }
    let rules = content.rules.clone().or_else(|| latest?.rules.clone());
    Content { metadata, rules, ..content.clone() }
}

fn own_number(content: &Content) -> Option<&Value> {
    content.metadata.as_ref()?["properties"].get(OWN_NUMBER)
}

fn numbered(content: &Content, number: u32) -> Content {
    let mut metadata = content.metadata.clone().filter(Value::is_object).unwrap_or_else(|| json!({}));
    let mut properties = metadata["properties"].as_object().cloned().unwrap_or_default();
    properties.insert(OWN_NUMBER.into(), number.to_string().into());
    metadata["properties"] = properties.into();
    Content { metadata: Some(metadata), ..content.clone() }
}

/// A schema without a number of its own also stands for a version that has one.
fn is_version(content: &Content, version: &Version) -> bool {
    version.content == *content
        || (own_number(content).is_none() && version.content == numbered(content, version.number))
}

fn matching<'s>(content: &Content, subject: &'s Subject, config: &Value) -> Option<&'s Version> {
    let find = |content: &Content| {
        let exact = subject.versions.iter().rfind(|version| version.content == *content);
        exact.or_else(|| subject.versions.iter().rfind(|version| is_version(content, version)))
    };
    find(content).or_else(|| find(&completed(content, subject, config)))
}

fn objections(content: &Content, subject: &Subject, config: &Value) -> Vec<String> {
    let level = config["compatibilityLevel"].as_str().unwrap_or_default();
    let reach = if level.ends_with("_TRANSITIVE") { usize::MAX } else { usize::from(level != "NONE") };
    let group = |content: &Content| {
        Some(content.metadata.as_ref()?["properties"].get(config["compatibilityGroup"].as_str()?)?.clone())
    };
    let objection = |earlier: &Version| {
        if earlier.content.format != content.format {
            return Some("Incompatible because of different schema type".to_owned());
        }
        let (old, new) = earlier.content.avro().zip(content.avro())?;
        let backward = avro::obstacle(&new, &old, "").filter(|_| !level.starts_with("FORWARD"));
        backward.or_else(|| avro::obstacle(&old, &new, "").filter(|_| !level.starts_with("BACKWARD")))
    };
    let peers = subject.versions.iter().rev().filter(|earlier| group(&earlier.content) == group(content));
    let first = peers.take(reach).find_map(|earlier| Some((objection(earlier)?, earlier)));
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
    /// The request's schema, or why it is invalid.
    fn content(&self, holder: &str) -> Result<Result<Content, String>, Reply> {
        Ok(parse::<Content>(&self.request.body)?.reformatted().and_then(|content| {
            for reference in &content.references {
                let (name, number) = (beside(holder, &reference.subject), reference.version);
                // A subject that has never been seen is one that the specs only refer to.
                if self.has_seen(&name)
                    && self.subject(&name, View::Current).version(&number.to_string(), false).is_none()
                {
                    return Err(format!("No schema reference found for subject \"{name}\" and version {number}"));
                }
            }
            let mut names = content.references.iter().map(|reference| reference.name.clone()).collect();
            content.avro().map_or(Ok(()), |schema| avro::validate(&schema, &mut names))?;
            Ok(content)
        }))
    }

    fn valid_content(&self, holder: &str) -> Result<Content, Reply> {
        self.content(holder)?.map_err(|reason| error(42201, &invalid(&reason)))
    }

    pub fn look_up(&self, name: &str) -> Answer {
        let (content, reach) = (self.valid_content(name)?, self.reach(name));
        let found = reach.iter().find_map(|(name, subject)| {
            Some(matching(&content, subject, &self.config_in_force(name, View::Lagging))?.row(name))
        });
        found.ok_or_else(|| {
            if reach[0].1.versions.is_empty() { no_subject(name) } else { error(40403, "Schema not found") }
        })
    }

    pub fn check(&self, name: &str) -> Answer {
        let messages = match self.content(name)? {
            Ok(content) => {
                objections(&content, &self.subject(name, View::Current), &self.config_in_force(name, View::Current))
            }
            Err(reason) if self.flag("verbose") => vec![invalid(&reason)],
            Err(reason) => return Err(error(42201, &invalid(&reason))),
        };
        Ok(json!({ "is_compatible": messages.is_empty(), "messages": messages }))
    }

    pub fn register(&mut self, name: &str) -> Answer {
        let (mut subject, content) = (self.subject(name, View::Current), self.valid_content(name)?);
        let config = self.config_in_force(name, View::Current);
        // An older version is accepted, and stays where it is unless the request asks for the latest place.
        let as_latest = self.request.body["version"] == -1;
        let found = match as_latest {
            true => subject.versions.last().filter(|it| is_version(&completed(&content, &subject, &config), it)),
            false => matching(&content, &subject, &config),
        };
        if let Some(version) = found {
            return Ok(json!({ "id": version.id }));
        }
        self.require_mode(name, |mode| mode == "READWRITE")?;
        let mut content = completed(&content, &subject, &config);
        if as_latest || own_number(&content).is_some() {
            content = numbered(&content, subject.last_number + 1);
        }
        let details = objections(&content, &subject, &config).join(", ");
        if !details.is_empty() {
            let message = "Schema being registered is incompatible with an earlier schema for subject";
            return Err(error(40901, &format!("{message} \"{name}\", details: [{details}]")));
        }
        let id = self.id_of(name, &content);
        subject.last_number += 1;
        subject.deleted.retain(|version| version.id != id);
        subject.versions.push(Version { number: subject.last_number, id, content });
        self.save(name, &subject);
        Ok(json!({ "id": id }))
    }
}
