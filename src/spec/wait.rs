//! `WaitPolicy` documents, and the `wait` key of a resource.

use std::collections::HashMap;

use super::document::Document;
use super::noting;
use crate::resource::{Registry, WaitOverrides};
use crate::yaml::{Diagnostic, Entry, Node, Offline, Span, Value, decode, decode_with};

#[derive(Clone, Debug)]
pub enum Wait {
    /// `wait: none`.
    Never,
    Under(Box<WaitOverrides>),
    ByDefault,
}

pub struct Policies {
    named: HashMap<String, WaitOverrides>,
    pub defaults: HashMap<String, WaitOverrides>,
}

impl Policies {
    pub fn collect<'a>(
        documents: impl Iterator<Item = &'a Document>,
        registry: &Registry,
        problems: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut policies = Self { named: HashMap::new(), defaults: HashMap::new() };
        for document in documents {
            let mut spec = document.spec.clone();
            let applies_to = spec.take("applies_to");
            let overrides = noting(read_overrides(&spec, &["applies_to"]), problems).unwrap_or_default();
            if let Some(list) = applies_to {
                policies.make_default(&list, &overrides, registry, problems);
            }
            if document.name == "none" {
                problems.push(Diagnostic::at(
                    &document.name_node.span,
                    "`none` already means no wait; choose another name",
                ));
            }
            policies.named.insert(document.name.clone(), overrides);
        }
        policies
    }

    fn make_default(
        &mut self,
        list: &Node,
        overrides: &WaitOverrides,
        registry: &Registry,
        problems: &mut Vec<Diagnostic>,
    ) {
        for (at, kind) in noting(decode::<Vec<String>>(list), problems).into_iter().flatten().enumerate() {
            let span = &list.locate(&at.to_string()).0.span;
            if registry.kind(&kind).is_none() {
                problems.push(
                    Diagnostic::at(span, format!("unknown kind `{kind}`")).suggesting(&kind, registry.kind_names()),
                );
            } else if self.defaults.insert(kind.clone(), overrides.clone()).is_some() {
                let problem = Diagnostic::at(span, format!("another WaitPolicy already applies to {kind}"));
                problems.push(problem.help("a kind has one default; resources can name the other policy in `wait`"));
            }
        }
    }

    pub fn resolve(&self, node: &Node) -> Result<Wait, Vec<Diagnostic>> {
        let overrides = match node.as_str() {
            Some(word) if word.eq_ignore_ascii_case("none") => return Ok(Wait::Never),
            Some(name) => self.named.get(name).cloned().ok_or_else(|| {
                let known = self.named.keys().map(String::as_str).chain(["none"]);
                vec![
                    Diagnostic::at(&node.span, format!("there is no WaitPolicy named `{name}`"))
                        .suggesting(name, known),
                ]
            })?,
            None => read_overrides(node, &[])?,
        };
        Ok(Wait::Under(Box::new(overrides)))
    }
}

fn read_overrides(node: &Node, other_keys: &[&str]) -> Result<WaitOverrides, Vec<Diagnostic>> {
    let overrides: WaitOverrides = decode_with(node, &Offline, other_keys)?;
    let errors =
        overrides.errors().into_iter().map(|(field, message)| Diagnostic::at(&node.locate(field).0.span, message));
    let problems: Vec<_> = errors.collect();
    if problems.is_empty() { Ok(overrides) } else { Err(problems) }
}

/// One field from a flag or an environment variable, which `origin` names.
pub fn overrides_from_text(origin: &str, field: &str, text: &str) -> Result<WaitOverrides, Vec<Diagnostic>> {
    let span = Span::nowhere();
    let scalar = |text: &str| Node::new(&span, Value::Scalar(text.trim().to_owned()));
    let node = match field {
        "also_ready" => {
            Node::new(&span, Value::List(text.split(',').filter(|state| !state.is_empty()).map(scalar).collect()))
        }
        _ => scalar(text),
    };
    let map = Value::Map(vec![Entry { key: field.to_owned(), key_span: span.clone(), node }]);
    let from_origin =
        |problem: Diagnostic| Diagnostic { span: None, message: format!("{origin}: {}", problem.message), ..problem };
    read_overrides(&Node::new(&span, map), &[]).map_err(|problems| problems.into_iter().map(from_origin).collect())
}
