//! Reads version 4 of Terraform's state. Errors never quote it, for it holds secrets.

use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use serde_json::error::Category;

use super::blocks::quoted;
use crate::resource::{Instance, Refusal, TerraformState};
use crate::yaml::Diagnostic;

const VERSION: u64 = 4;
const PULL: &str = "`terraform state pull` prints the state, and `--from-terraform -` reads it from a pipe";

pub struct Tfstate {
    pub state: TerraformState,
    /// The instances that no kind is asked about.
    pub unusable: Vec<Refusal>,
    /// The `removed` address of each of those.
    pub unusable_blocks: HashSet<String>,
}

#[derive(Deserialize)]
struct Resource {
    module: Option<String>,
    mode: String,
    #[serde(rename = "type")]
    resource_type: String,
    name: String,
    #[serde(default)]
    provider: String,
    #[serde(default)]
    instances: Vec<Object>,
}

#[derive(Deserialize)]
struct Object {
    index_key: Option<Value>,
    deposed: Option<String>,
    attributes: Option<Value>,
    /// What Terraform 0.11 left, until the next refresh.
    attributes_flat: Option<serde_json::Map<String, Value>>,
}

impl Tfstate {
    /// `-` is the standard input.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let mut bytes = Vec::new();
        let (place, read) = match path.to_str() {
            Some("-") => ("the standard input".to_owned(), std::io::stdin().read_to_end(&mut bytes)),
            _ => (
                path.display().to_string(),
                std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)),
            ),
        };
        read.map_err(|error| Diagnostic::general(format!("cannot read {place}: {error}")).help(PULL))?;
        Self::parse(&bytes).map_err(|(reason, help)| Diagnostic::general(format!("{place} {reason}")).help(help))
    }

    fn parse(bytes: &[u8]) -> Result<Self, (String, &'static str)> {
        let text = crate::text_file::decode(bytes)
            .map_err(|error| (format!("is not a Terraform state: it is {error}"), PULL))?;
        let mut root: Value = serde_json::from_str(&text).map_err(|error| match error.classify() {
            _ if text.trim().is_empty() => ("is empty".to_owned(), PULL),
            Category::Eof => (format!("is cut short at line {}", error.line()), PULL),
            _ => (format!("is not a Terraform state: line {} is not JSON", error.line()), PULL),
        })?;
        let is_state = root.get("terraform_version").is_some() || root["resources"].is_array();
        match root["version"].as_u64().filter(|_| is_state) {
            _ if root.get("encrypted_data").is_some() => return Err(("is encrypted".into(), PULL)),
            None => return Err(("is not a Terraform state".into(), PULL)),
            Some(VERSION) => {}
            Some(version) => {
                let help = match version < VERSION {
                    true => "run `terraform refresh` with Terraform 0.12 or later, which upgrades it",
                    false => "upgrade reconcile",
                };
                return Err((
                    format!("is a Terraform state of version {version}; only version {VERSION} is read"),
                    help,
                ));
            }
        }
        let damaged = |what: String| (format!("is damaged: {what}"), PULL);
        let Value::Array(resources) = root["resources"].take() else {
            return Err(damaged("it lists no resources".into()));
        };
        let mut tfstate = Self {
            state: TerraformState { instances: Vec::new() },
            unusable: Vec::new(),
            unusable_blocks: HashSet::new(),
        };
        for (at, resource) in resources.into_iter().enumerate() {
            let resource = Resource::deserialize(resource).ok().filter(Resource::is_well_named);
            tfstate.add(resource.ok_or_else(|| damaged(format!("resource number {} is malformed", at + 1)))?);
        }
        Ok(tfstate)
    }

    fn add(&mut self, resource: Resource) {
        if resource.mode != "managed" {
            return;
        }
        let whole = resource.address();
        let block = without_keys(&whole);
        let alias = resource.provider.rsplit_once("].").map(|(_, alias)| alias).filter(|alias| !alias.contains('['));
        for object in resource.instances {
            let address = match &object.index_key {
                Some(Value::String(key)) => format!("{whole}[{}]", quoted(key)),
                Some(index) => format!("{whole}[{index}]"),
                None => whole.clone(),
            };
            let attributes = object.attributes.or_else(|| object.attributes_flat.map(unflattened));
            let (address, reason) = match (object.deposed, attributes) {
                (None, Some(attributes)) => {
                    self.state.instances.push(Instance {
                        address,
                        block: block.clone(),
                        resource_type: resource.resource_type.clone(),
                        provider_alias: alias.map(String::from),
                        attributes,
                    });
                    continue;
                }
                (Some(key), _) => {
                    (format!("{address} (deposed {key})"), "it was replaced, and Terraform has yet to destroy it")
                }
                (None, None) => (address, "Terraform's state has no attributes for it"),
            };
            self.unusable.push(Refusal { address, reason: reason.into() });
            self.unusable_blocks.insert(block.clone());
        }
    }
}

impl Resource {
    fn address(&self) -> String {
        let module = self.module.as_ref().map(|module| format!("{module}.")).unwrap_or_default();
        format!("{module}{}.{}", self.resource_type, self.name)
    }

    /// Its address goes into a configuration as it is.
    fn is_well_named(&self) -> bool {
        without_keys(&self.address()).chars().all(|letter| letter.is_alphanumeric() || "._-".contains(letter))
    }
}

/// `module.a.b.c` for `module.a["x]"].b.c`.
fn without_keys(address: &str) -> String {
    let (mut in_key, mut in_quotes, mut escaped) = (false, false, false);
    let outside_keys = |letter: &char| {
        let was_in_key = in_key;
        match letter {
            _ if std::mem::take(&mut escaped) => {}
            '\\' => escaped = in_quotes,
            '"' => in_quotes = in_key && !in_quotes,
            '[' | ']' if !in_quotes => in_key = *letter == '[',
            _ => {}
        }
        !in_key && !was_in_key
    };
    address.chars().filter(outside_keys).collect()
}

/// `a.#` counts a list's items and `a.%` a map's entries. A map's keys may hold dots.
fn unflattened(flat: serde_json::Map<String, Value>) -> Value {
    fn at(flat: &serde_json::Map<String, Value>, prefix: &str) -> Value {
        let below = || flat.iter().filter_map(|(key, value)| Some((key.strip_prefix(prefix)?, value)));
        if flat.contains_key(&format!("{prefix}%")) && !prefix.is_empty() {
            return below().filter(|(key, _)| *key != "%").map(|(key, value)| (key, value.clone())).collect();
        }
        let mut steps: Vec<_> =
            below().filter_map(|(key, _)| key.split('.').next()).filter(|step| *step != "#").collect();
        steps.dedup();
        let member = |step: &str| {
            flat.get(&format!("{prefix}{step}")).cloned().unwrap_or_else(|| at(flat, &format!("{prefix}{step}.")))
        };
        match flat.contains_key(&format!("{prefix}#")) {
            true => steps.into_iter().map(member).collect(),
            false => steps.into_iter().map(|step| (step, member(step))).collect(),
        }
    }
    at(&flat, "")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn keys_leave_an_address_whatever_they_hold() {
        assert_eq!(without_keys(r#"module.a["x]\"."].module.b[0].kafka_topic.t"#), "module.a.module.b.kafka_topic.t");
    }

    #[test]
    fn flat_attributes_become_blocks_and_maps() {
        let flat =
            json!({ "id": "x", "config.%": "1", "config.retention.ms": "5", "cluster.#": "1", "cluster.0.id": "a" });
        let expected = json!({ "id": "x", "config": { "retention.ms": "5" }, "cluster": [{ "id": "a" }] });
        assert_eq!(unflattened(flat.as_object().unwrap().clone()), expected);
    }
}
