//! Specs as plain data, and edits to them by dotted path.

use serde_json::{Map, Value};

use crate::resource::{Output, Placeholder, Rewrite};
use crate::yaml::{self, Entry, Node, Part, Source, Span};

/// The one document of a text, if it is that and well formed.
pub fn parse_one(text: &str) -> Option<Node> {
    let mut problems = Vec::new();
    let mut documents = yaml::parse(&Source::new("", text), &mut problems);
    documents.pop().filter(|_| problems.is_empty() && documents.is_empty())
}

/// With every scalar as its text.
pub fn of_node(node: &Node) -> Value {
    match &node.value {
        yaml::Value::Scalar(text) => text.as_str().into(),
        yaml::Value::List(items) => items.iter().map(of_node).collect(),
        yaml::Value::Map(entries) => entries.iter().map(|entry| (entry.key.clone(), of_node(&entry.node))).collect(),
        _ => Value::Null,
    }
}

/// A draft's spec, as the decoder takes it.
pub fn to_node(value: &Value, span: &Span) -> Node {
    let entry = |(key, value): (&String, &Value)| Entry {
        key: key.clone(),
        key_span: span.clone(),
        node: to_node(value, span),
    };
    let value = match (Placeholder::of(value), value) {
        (Some(Placeholder::Secret(_) | Placeholder::Variable(_) | Placeholder::Expression(_)), _) => {
            yaml::Value::Template(vec![Part::Secret("PLACEHOLDER".into())])
        }
        (
            Some(
                Placeholder::Setting { example: text, .. }
                | Placeholder::Output(Output { value: text, .. })
                | Placeholder::Quoted(text)
                | Placeholder::File(text),
            ),
            _,
        ) => yaml::Value::Scalar(text.to_owned()),
        (None, Value::Null) => yaml::Value::Null,
        (None, Value::Array(items)) => yaml::Value::List(items.iter().map(|item| to_node(item, span)).collect()),
        (None, Value::Object(map)) => yaml::Value::Map(map.iter().map(entry).collect()),
        (None, scalar) => yaml::Value::Scalar(text_of(scalar)),
    };
    Node::new(span, value)
}

pub fn text_of(scalar: &Value) -> String {
    scalar.as_str().map_or_else(|| scalar.to_string(), String::from)
}

/// Each string outside a placeholder, with the keys and indexes that lead to it.
pub fn texts(value: &Value) -> Vec<(Vec<String>, &str)> {
    let children: Vec<_> = match value {
        Value::String(text) => return vec![(Vec::new(), text)],
        Value::Array(items) => items.iter().enumerate().map(|(at, item)| (at.to_string(), item)).collect(),
        Value::Object(map) if Placeholder::of(value).is_none() => {
            map.iter().map(|(key, it)| (key.clone(), it)).collect()
        }
        _ => Vec::new(),
    };
    let under = |(step, child)| {
        texts(child).into_iter().map(move |(steps, text)| ([vec![String::clone(&step)], steps].concat(), text))
    };
    children.into_iter().flat_map(under).collect()
}

/// Whether a text anywhere in it, a placeholder's too, holds this one.
pub fn holds(value: &Value, wanted: &str) -> bool {
    match value {
        Value::String(text) => text.contains(wanted),
        Value::Array(items) => items.iter().any(|item| holds(item, wanted)),
        Value::Object(map) => map.values().any(|member| holds(member, wanted)),
        _ => false,
    }
}

/// Without nulls and empty collections. Null if nothing is left.
pub fn pruned(value: Value) -> Value {
    let kept = match value {
        _ if Placeholder::of(&value).is_some() => return value,
        Value::Array(items) => items.into_iter().map(pruned).filter(|item| !item.is_null()).collect(),
        Value::Object(map) => {
            map.into_iter().map(|(key, value)| (key, pruned(value))).filter(|(_, value)| !value.is_null()).collect()
        }
        scalar => scalar,
    };
    let empty = kept.as_array().is_some_and(Vec::is_empty) || kept.as_object().is_some_and(Map::is_empty);
    if empty { Value::Null } else { kept }
}

/// The keys and indexes that a dotted path stands for. A key may hold dots, so the tree decides; where the
/// path leaves it, only the spec's own top level is taken to nest.
pub fn steps(spec: &Value, path: &str) -> Vec<String> {
    let mut steps = Vec::new();
    let (mut value, mut rest) = (spec, path);
    loop {
        let leads_on =
            |key: &&String| rest.strip_prefix(*key).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        let known = value.as_object().into_iter().flat_map(Map::keys).filter(leads_on);
        let usable = known.filter(|key| key.len() == rest.len() || !value[*key].is_string());
        let step = match usable.max_by_key(|key| key.len()) {
            Some(key) => key,
            None if steps.is_empty() || value.is_array() => rest.split('.').next().unwrap_or(rest),
            None => rest,
        };
        steps.push(step.to_owned());
        value = step.parse::<usize>().ok().and_then(|index| value.get(index)).unwrap_or(&value[step]);
        match rest[step.len()..].strip_prefix('.') {
            Some(further) => rest = further,
            None => return steps,
        }
    }
}

/// Null removes what is there.
pub fn set(tree: &mut Value, steps: &[String], new: Value) {
    let Some((step, rest)) = steps.split_first() else {
        *tree = new;
        return;
    };
    let removing = rest.is_empty() && new.is_null();
    match (tree, step.parse::<usize>()) {
        (Value::Array(items), Ok(index)) if index < items.len() && removing => drop(items.remove(index)),
        (Value::Array(items), Ok(index)) if index < items.len() => set(&mut items[index], rest, new),
        (Value::Array(items), _) => items.extend(Some(new).filter(|new| !new.is_null())),
        (Value::Object(map), _) if removing => drop(map.shift_remove(step)),
        (Value::Object(map), _) => set(map.entry(step).or_insert(Value::Null), rest, new),
        (tree, _) if !new.is_null() => *tree = nested(steps, new),
        _ => {}
    }
}

pub fn nested(keys: &[String], value: Value) -> Value {
    keys.iter().rfold(value, |value, key| Map::from_iter([(key.clone(), value)]).into())
}

/// Last to first, so that removing a list's item does not move those that are still to be edited.
pub fn rewrite(spec: &mut Value, rewrites: Vec<Rewrite>) {
    for Rewrite { path, value } in rewrites.into_iter().rev() {
        let steps = steps(spec, &path);
        set(spec, &steps, value);
    }
}
