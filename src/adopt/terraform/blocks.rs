//! Terraform's own language: `removed` blocks to let go, and `import` blocks to take over.

use std::collections::{BTreeMap, HashSet};

use super::Tfstate;
use crate::adopt::documents::{ascii_words, reserve};
use crate::adopt::{NewFile, OutFolder, Outcome, Standing};
use crate::resource::{Import, Registry, Released};
use crate::spec::Specs;
use crate::state::{Record, State};
use crate::yaml::{Node, Part, Value};

/// Two ways to make Terraform forget what was adopted: blocks to apply, or commands to run.
pub fn hand_off(tfstate: &Tfstate, outcomes: &[Outcome], out: &mut OutFolder) -> Vec<NewFile> {
    let ours = outcomes.iter().filter(|outcome| matches!(outcome.standing, Standing::Adopted | Standing::Managed));
    let adopted: HashSet<&String> = ours.flat_map(|outcome| &outcome.sources).collect();
    let mut blocks: BTreeMap<&str, (Vec<&str>, bool)> = BTreeMap::new();
    for instance in &tfstate.state.instances {
        let whole = !tfstate.unusable_blocks.contains(&instance.block);
        let (addresses, whole) = blocks.entry(&instance.block).or_insert((Vec::new(), whole));
        match adopted.contains(&instance.address) {
            true => addresses.push(&instance.address),
            false => *whole = false,
        }
    }
    blocks.retain(|_, (addresses, _)| !addresses.is_empty());
    if blocks.is_empty() {
        return Vec::new();
    }
    let mut configuration = String::from(
        "# Makes Terraform 1.7 or later forget these resources, and destroy none of them.\n\
         # Delete their `resource` blocks, put this file beside the others, and run `terraform apply`.\n",
    );
    let mut script = String::from(
        "#!/bin/sh\n\
         # Makes Terraform forget these instances, and destroys none of them.\n\
         # Run it in Terraform's folder, and delete them from the configuration before the next apply.\n\
         set -eu\n",
    );
    for (block, (addresses, whole)) in blocks {
        let words = addresses.iter().map(|address| format!("'{}'", address.replace('\'', r"'\''")));
        let words: Vec<_> = words.collect();
        // Each command rewrites the whole state, so one takes as many instances as a command line surely holds.
        for chunk in words.chunks(200) {
            script += &format!("terraform state rm {}\n", chunk.join(" \\\n  "));
        }
        configuration += &match whole {
            true => format!("\nremoved {{\n  from = {block}\n  lifecycle {{\n    destroy = false\n  }}\n}}\n"),
            false => format!(
                "\n# Only some instances of {block} were adopted, and a `removed` block takes all or none.\n\
                 # Keep its `resource` block for the others, and use its commands in the hand-off script.\n"
            ),
        };
    }
    vec![out.file("hand-off", "tf", configuration), out.file("hand-off", "sh", script)]
}

/// The blocks with which Terraform takes over these records' objects. A comment stands for one that it cannot.
pub fn import_blocks<'r>(
    registry: &Registry,
    specs: Option<&Specs>,
    state: &State,
    records: impl Iterator<Item = &'r Record>,
) -> String {
    let mut blocks = Vec::new();
    let (mut names, mut imported) = (HashSet::new(), HashSet::new());
    for record in records {
        let connection = specs.and_then(|specs| specs.connections.get(&record.address.connection));
        let connection = connection.into_iter().flat_map(|connection| {
            let fields = connection.spec.entries().iter();
            let plain = fields.filter_map(|entry| Some((entry.key.clone(), known_text(&entry.node, state)?)));
            plain.chain([("type".to_owned(), connection.connection_type.name().to_owned())])
        });
        let released = Released {
            name: &record.name,
            key: &record.key,
            id: record.id(),
            scope: &record.scope,
            applied: &record.applied,
            outputs: &record.outputs,
            connection: &connection.collect(),
        };
        let adoptable =
            registry.adoptable(&record.address.kind).ok_or_else(|| "Terraform has no type for it".to_owned());
        match adoptable.and_then(|adoptable| adoptable.imports(&released)) {
            Ok(imports) => {
                for Import { resource_type, id } in imports {
                    if imported.insert((resource_type, record.scope.as_str(), id.clone())) {
                        let to =
                            reserve(&format!("{resource_type}.{}", identifier(&record.address.name)), "_", &mut names);
                        blocks.push(format!("import {{\n  to = {to}\n  id = {}\n}}", quoted(&id)));
                    }
                }
            }
            Err(reason) => blocks.push(format!("# {} cannot be imported: {reason}", record.address)),
        }
    }
    blocks.join("\n\n")
}

/// Plain text, or an output that the state records.
fn known_text(node: &Node, state: &State) -> Option<String> {
    let Value::Template(parts) = &node.value else { return node.as_str().map(String::from) };
    let [Part::Output(reference)] = parts.as_slice() else { return None };
    let record = state.records.values().find(|record| record.address.to_string() == reference.resource)?;
    record
        .outputs
        .get(&reference.output)
        .map(String::as_str)
        .or(record.id().filter(|_| reference.output == "id"))
        .map(String::from)
}

fn identifier(name: &str) -> String {
    let words = ascii_words(name, "_");
    if words.starts_with(|letter: char| letter.is_ascii_alphabetic()) { words } else { format!("_{words}") }
}

/// A string in which nothing is interpolated.
pub fn quoted(text: &str) -> String {
    crate::adopt::emit::double_quoted(text).replace("${", "$${").replace("%{", "%%{")
}
