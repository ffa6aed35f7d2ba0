//! Drafts to YAML documents: their names, their references and the variables for their secrets.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use serde_json::{Value, json};

use super::files::relative_to;
use super::keys::Keys;
use super::references::{Directory, literal};
use super::{emit, tree};
use crate::address::Address;
use crate::resource::{Draft, KindInfo, Placeholder, Registry};
use crate::secret::{Text, is_secret};
use crate::spec::Specs;
use crate::words::inert;
use crate::yaml::{Offline, Span};

const LONGEST_NAME: usize = 250;

/// A variable that the new specs read.
pub struct Secret {
    /// Such as `Connector/sink@connect`.
    pub user: String,
    pub field: String,
    /// What Terraform's state holds. It serves this run, and is never written.
    pub(super) value: Option<Text>,
}

impl Secret {
    pub fn is_known(&self) -> bool {
        self.value.is_some()
    }
}

pub struct Writer<'a> {
    specs: &'a Specs,
    directory: Directory<'a>,
    keys: &'a Keys,
    /// Where the documents go. Without it, the paths in them are absolute.
    folder: Option<&'a Path>,
    pub secrets: BTreeMap<String, Secret>,
}

impl<'a> Writer<'a> {
    pub fn new(specs: &'a Specs, directory: Directory<'a>, keys: &'a Keys, folder: Option<&'a Path>) -> Self {
        Self { specs, directory, keys, folder, secrets: BTreeMap::new() }
    }

    pub fn resource(&mut self, address: &Address, info: &KindInfo, draft: &Draft, depends_on: &[Address]) -> String {
        let mut spec = json!({});
        if draft.name != address.name && !info.is_entry_set() {
            spec["name"] = literal(&draft.name).into();
        }
        let (safe, left_out) = self.without_secrets(address, draft);
        if let (Some(spec), Value::Object(fields)) = (spec.as_object_mut(), self.spec(address, &safe)) {
            spec.extend(fields);
        }
        let (name, connection) = (literal(&address.name), literal(&address.connection));
        let depends_on: Vec<_> = depends_on.iter().map(|other| literal(&self.directory.name_of(other))).collect();
        let document = json!({
            "kind": address.kind,
            "name": name,
            "connection": connection,
            "depends_on": depends_on,
            "wait": draft.never_waits.then_some("none"),
            "spec": spec,
        });
        let note =
            |path: &String| format!("# `{}` is left out: it holds a secret, and cannot take one.\n", inert(path));
        left_out.iter().map(note).collect::<String>() + &emit::document(&tree::pruned(document))
    }

    /// The spec with a placeholder for each secret that the provider left in it, and the paths that cannot take one.
    fn without_secrets(&self, address: &Address, draft: &Draft) -> (Value, Vec<String>) {
        let kind = self.directory.registry.kind(&address.kind);
        let is_valid = |spec: &Value| {
            kind.is_some_and(|kind| kind.desire(&draft.name, &tree::to_node(spec, &Span::nowhere()), &Offline).is_ok())
        };
        let (mut spec, mut left_out) = (draft.spec.clone(), Vec::new());
        // Last to first, so that removing a list's item does not move the others.
        for (steps, text) in tree::texts(&draft.spec).into_iter().rev() {
            if is_secret(&steps.join("."), text) {
                tree::set(&mut spec, &steps, Placeholder::secret(Some(text)));
                let is_item = steps.last().is_some_and(|step| step.parse::<usize>().is_ok());
                if is_item || !is_valid(&spec) {
                    tree::set(&mut spec, &steps, Value::Null);
                    left_out.insert(0, steps.join("."));
                }
            }
        }
        (spec, left_out)
    }

    pub fn connection(&mut self, name: &str, spec: &Value) -> String {
        let address = Address { kind: "Connection".into(), name: name.to_owned(), connection: String::new() };
        emit::document(&json!({ "kind": address.kind, "name": literal(name), "spec": self.spec(&address, spec) }))
    }

    fn spec(&mut self, address: &Address, spec: &Value) -> Value {
        let Self { specs, directory, keys, folder, secrets } = self;
        let user = address.to_string().trim_end_matches('@').to_owned();
        let spec = keys.referred_to(address, spec, directory);
        directory.express(address, "", &spec, &mut |key, placeholder| match placeholder {
            Placeholder::Setting { example: text, .. } | Placeholder::Expression(text) => text.into(),
            Placeholder::Output(output) => directory.output(address, output).into(),
            Placeholder::Quoted(_) => placeholder.into(),
            Placeholder::File(path) => {
                let relative = folder.map(|folder| relative_to(folder, Path::new(path)));
                literal(relative.as_deref().and_then(Path::to_str).unwrap_or(path)).into()
            }
            Placeholder::Variable(variable) => {
                secrets.entry(variable.to_owned()).or_insert(Secret {
                    user: user.clone(),
                    field: key.to_owned(),
                    value: None,
                });
                format!("$(secret.{variable})").into()
            }
            Placeholder::Secret(value) => {
                let in_use = |variable: &str| {
                    let expression = format!("secret.{variable})");
                    secrets.contains_key(variable) || specs.sources.iter().any(|file| file.text.contains(&expression))
                };
                let variable = unique(&variable_name(directory.registry, address, key), "_", in_use);
                let expression = format!("$(secret.{variable})");
                secrets.insert(
                    variable,
                    Secret { user: user.clone(), field: key.to_owned(), value: value.map(Text::secret) },
                );
                expression.into()
            }
        })
    }
}

fn variable_name(registry: &Registry, address: &Address, key: &str) -> String {
    let name = ascii_words(&address.name, "_");
    // A resource that is called like its vendor must not claim a variable of the vendor's own tools.
    let is_a_vendor = registry.connection_types.iter().any(|known| known.name().eq_ignore_ascii_case(&name));
    let starts_well = name.starts_with(|letter: char| letter.is_ascii_alphabetic())
        && (!is_a_vendor || address.connection.is_empty());
    ascii_words(&format!("{} {name} {key}", if starts_well { "" } else { &address.kind }), "_").to_uppercase()
}

/// The ASCII letters and digits of a text, with `joint` for whatever stood between them.
pub fn ascii_words(text: &str, joint: &str) -> String {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(joint)
}

/// The text if it can stand in an address, a glob and a reference as it is, and else its words.
pub fn document_name(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && !"._-".contains(letter));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let name = match words.as_slice() {
        [whole] if *whole == text => text.to_owned(),
        _ => words.join("-").trim_matches(['.', '-']).to_lowercase(),
    };
    if name.is_empty() { "unnamed".into() } else { name.chars().take(LONGEST_NAME).collect() }
}

/// `wanted`, or that with the first number that is free.
pub fn unique(wanted: &str, joint: &str, in_use: impl Fn(&str) -> bool) -> String {
    let numbered = (2..usize::MAX).map(|number| format!("{wanted}{joint}{number}"));
    [wanted.to_owned()].into_iter().chain(numbered).find(|name| !in_use(name)).unwrap_or_default()
}

/// `unique`, for names that are handed out one after another.
pub fn reserve(wanted: &str, joint: &str, used: &mut HashSet<String>) -> String {
    let name = unique(wanted, joint, |name| used.contains(name));
    used.insert(name.clone());
    name
}
