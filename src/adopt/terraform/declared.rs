//! What is read from the connections that the specs declare.

use std::path::Path;

use serde_json::Value;

use crate::paths;
use crate::resource::Placeholder;
use crate::secret::is_secret;
use crate::spec::ConnectionSpec;
use crate::yaml::{self, Node, Part};

/// The variables of its `$(secret.NAME)` expressions.
pub fn secret_names(spec: &Node) -> Vec<String> {
    let mut names = Vec::new();
    spec.any(&mut |node| {
        if let yaml::Value::Template(parts) = &node.value {
            names.extend(
                parts.iter().filter_map(|part| if let Part::Secret(name) = part { Some(name.clone()) } else { None }),
            );
        }
        false
    });
    names
}

/// A field for another connection to have. Its expressions stay as they were typed, and a typed secret is not copied.
pub fn copy(connection: &ConnectionSpec, field: &str) -> Option<Value> {
    let source = &connection.name_node.span.source;
    let documents = yaml::parse(source, &mut Vec::new());
    let is_its = |document: &&Node| {
        let name = document.get("name").filter(|_| document.get("for_each").is_none());
        name.is_some_and(|name| name.span.range() == connection.name_node.span.range())
    };
    let typed = documents.iter().find(is_its).and_then(|document| document.get("spec")?.get(field));
    Some(copy_of(field, connection.spec.get(field)?, typed))
}

fn copy_of(key: &str, node: &Node, typed: Option<&Node>) -> Value {
    let expression = typed.and_then(Node::as_str).filter(|typed| Some(*typed) != node.as_str());
    match (&node.value, expression) {
        (yaml::Value::Scalar(path), _) if key.ends_with("_file") && Path::new(path).is_relative() => {
            let beside = node.span.source.path.with_file_name(path);
            let whole = paths::whole(&beside).unwrap_or(beside);
            Placeholder::File(&whole.to_string_lossy()).into()
        }
        (_, Some(expression)) => Placeholder::Expression(expression).into(),
        (yaml::Value::Scalar(text), _) if is_secret(key, text) => Placeholder::secret(Some(text)),
        (yaml::Value::Scalar(text), _) => text.as_str().into(),
        (yaml::Value::Template(parts), _) => {
            Placeholder::Expression(&parts.iter().map(Part::to_string).collect::<String>()).into()
        }
        _ => {
            let member = |key: &str, node| copy_of(key, node, typed.and_then(|typed| typed.get(key)));
            node.entries().iter().map(|entry| (entry.key.clone(), member(&entry.key, &entry.node))).collect()
        }
    }
}
