//! Reads version 4 of Terraform's state. Errors never quote it, for it holds secrets.

use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use serde_json::error::Category;

use super::quoted;
use crate::resource::{Instance, ProviderBlock, Refusal, TerraformState};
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
    /// OpenTofu puts it here where the instances of one resource have different provider blocks.
    provider: Option<String>,
    #[serde(default)]
    dependencies: Vec<String>,
    #[serde(default)]
    sensitive_attributes: Value,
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
        let mut tfstate =
            Self { state: TerraformState::default(), unusable: Vec::new(), unusable_blocks: HashSet::new() };
        for (at, resource) in resources.into_iter().enumerate() {
            let resource = Resource::deserialize(resource).ok().filter(Resource::is_well_named);
            tfstate.add(resource.ok_or_else(|| damaged(format!("resource number {} is malformed", at + 1)))?);
        }
        Ok(tfstate)
    }

    fn add(&mut self, resource: Resource) {
        let is_managed = resource.mode == "managed";
        let whole = resource.address();
        let block = without_keys(&whole);
        for object in resource.instances {
            let address = match &object.index_key {
                Some(Value::String(key)) => format!("{whole}[{}]", quoted(key)),
                Some(index) => format!("{whole}[{index}]"),
                None => whole.clone(),
            };
            let attributes = object.attributes.or_else(|| object.attributes_flat.map(unflattened));
            let (address, reason) = match (object.deposed, attributes) {
                (None, Some(attributes)) => {
                    let paths = object.sensitive_attributes.as_array().into_iter().flatten();
                    let instance = Instance {
                        address,
                        block: block.clone(),
                        module: resource.module.clone().unwrap_or_default(),
                        resource_type: resource.resource_type.clone(),
                        provider: provider_block(object.provider.as_ref().unwrap_or(&resource.provider)),
                        dependencies: object.dependencies.iter().map(|address| without_keys(address)).collect(),
                        sensitive: paths.map(dotted).collect(),
                        attributes,
                    };
                    if is_managed {
                        self.state.add(instance)
                    } else {
                        self.state.add_data_source(instance)
                    }
                    continue;
                }
                _ if !is_managed => continue,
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

/// The names and keys of one of Terraform's paths, without its numbers.
fn dotted(path: &Value) -> String {
    let steps = path.as_array().into_iter().flatten().map(|step| &step["value"]);
    steps.filter_map(|step| step.as_str().or(step["value"].as_str())).collect::<Vec<_>>().join(".")
}

/// From `module.a.provider["host/owner/name"].alias`, or Terraform 0.12's `module.a.provider.name.alias`.
fn provider_block(address: &str) -> ProviderBlock {
    let (mut modules, mut rest) = (Vec::new(), address);
    while let Some((name, further)) = rest.strip_prefix("module.").and_then(|rest| rest.split_once('.')) {
        modules.push(name.to_owned());
        rest = further;
    }
    let alias = match rest.strip_prefix("provider.") {
        Some(named) => named.split_once('.'),
        None => rest.split_once("]."),
    };
    ProviderBlock { modules, alias: alias.map(|(_, alias)| alias.to_owned()) }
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
    fn a_provider_block_is_known_by_its_modules_and_its_alias() {
        for (address, modules, alias) in [
            (r#"provider["registry.terraform.io/a/b"]"#, &[][..], None),
            (r#"provider["registry.terraform.io/a/b"].eu"#, &[], Some("eu")),
            (r#"provider["registry.opentofu.org/a/b"].by_region["eu"]"#, &[], Some(r#"by_region["eu"]"#)),
            (r#"module.prod.module.provider.provider["a/b"].eu"#, &["prod", "provider"], Some("eu")),
            ("module.prod.provider.kafka", &["prod"], None),
            ("provider.kafka.eu", &[], Some("eu")),
        ] {
            let block = provider_block(address);
            assert!(block.modules == modules && block.alias.as_deref() == alias, "{address}: {block:?}");
        }
    }

    #[test]
    fn flat_attributes_become_blocks_and_maps() {
        let flat =
            json!({ "id": "x", "config.%": "1", "config.retention.ms": "5", "cluster.#": "1", "cluster.0.id": "a" });
        let expected = json!({ "id": "x", "config": { "retention.ms": "5" }, "cluster": [{ "id": "a" }] });
        assert_eq!(unflattened(flat.as_object().unwrap().clone()), expected);
    }
}
