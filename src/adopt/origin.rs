//! Where the value of a resource's field is written, if not in the resource's own document.

use crate::spec::{Resource, Variables};
use crate::yaml::{Node, Span, Value};

pub struct Origin {
    /// Such as "the variable `partitions`".
    pub what: String,
    pub span: Span,
}

/// `document` is the resource's document as it is written, and `path` leads into its spec.
pub fn elsewhere(resource: &Resource, document: &Node, path: &str, variables: &Variables) -> Option<Origin> {
    let (expanded, declared) = resource.spec.locate(path);
    // A list is taken whole from one place, so a new item belongs there.
    if let (Value::List(_), false, Some((list, _))) = (&expanded.value, declared, path.rsplit_once('.')) {
        return elsewhere(resource, document, list, variables);
    }
    if let Some(overlay) = resource.overlays.iter().find(|overlay| overlay.gives(path, &expanded.span)) {
        return Some(Origin { what: format!("the overlay `{}`", overlay.name), span: expanded.span.clone() });
    }
    let own = document.get("spec").map(|spec| spec.locate(path));
    let (written, in_document) = own.unwrap_or((document, false));
    let in_preset = declared && !in_document && written.as_str().is_none();
    let typed = match in_preset {
        true => &expanded.span.source.text[expanded.span.range()],
        false if in_document => first_expression(written).unwrap_or_default(),
        false => written.as_str().unwrap_or_default(),
    };
    let origin =
        |what: String, span: Option<&Span>| Some(Origin { what, span: span.unwrap_or(&expanded.span).clone() });
    let items = document.get("for_each");
    match expression_in(typed).and_then(|expression| expression.split_once('.')) {
        Some(("var", name)) => origin(format!("the variable `{name}`"), variables.place(name)),
        Some(("each", field)) => {
            let item = items.and_then(|items| item_of(items, document, &resource.address.name));
            let field = field.strip_prefix("value.").unwrap_or_default();
            origin("`for_each`".into(), item.map(|item| &item.locate(field).0.span))
        }
        Some((source, name)) => origin(format!("`$({source}.{name})`"), None),
        None if in_preset => {
            let only = document.get("preset").and_then(Node::as_str);
            origin(only.map_or("a preset".into(), |name| format!("the preset `{name}`")), None)
        }
        None => items.and_then(|_| origin("a document with `for_each`".into(), None)),
    }
}

/// A list is written whole, so an expression anywhere in it counts.
fn first_expression(node: &Node) -> Option<&str> {
    match &node.value {
        Value::List(items) => items.iter().find_map(first_expression),
        _ => node.as_str().filter(|text| expression_in(text).is_some()),
    }
}

fn expression_in(typed: &str) -> Option<&str> {
    let (start, _) = typed.match_indices("$(").find(|(at, _)| !typed[..*at].ends_with('$'))?;
    typed[start + 2..].split([')', '?']).next().map(str::trim)
}

fn item_of<'a>(items: &'a Node, document: &Node, name: &str) -> Option<&'a Node> {
    let template = document.get("name")?.as_str()?;
    let names_it = |key: &str| template.replace("$(each.key)", key) == name;
    match &items.value {
        Value::List(items) => items.iter().find(|item| item.as_str().is_some_and(names_it)),
        _ => items.entries().iter().find(|entry| names_it(&entry.key)).map(|entry| &entry.node),
    }
}
