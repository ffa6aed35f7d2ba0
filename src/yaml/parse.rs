//! Text to nodes, with aliases and merge keys resolved.

use std::collections::HashMap;
use std::sync::Arc;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle};

use super::diagnostic::invisible;
use super::flow::Joined;
use super::{Diagnostic, Entry, Node, Source, Span, Value};

pub(super) const DEEPEST: usize = 64;
/// Each takes some sixty times the memory of its shortest spelling.
const MOST_VALUES: usize = 3_000_000;
/// How much the aliases of one file may copy. A few kilobytes of nested aliases can fill any memory.
const ALIAS_BUDGET: usize = 64 << 20;

/// The file's documents, without the empty ones. A syntax error ends the file.
pub fn parse(source: &Arc<Source>, problems: &mut Vec<Diagnostic>) -> Vec<Node> {
    let earlier = problems.len();
    let documents = read(source, &source.text, problems);
    if !problems[earlier..].last().is_some_and(|problem| problem.message.contains("invalid indentation")) {
        return documents;
    }
    let joined = Joined::of(&source.text);
    let text = joined.text();
    let mut events = Parser::new_from_str(&text).map_while(Result::ok);
    if events.any(|(event, at)| matches!(event, Event::Scalar(..)) && joined.touches(at.start.index()..at.end.index()))
    {
        return documents;
    }
    problems.truncate(earlier);
    read(source, &text, problems)
}

/// `text` has the source's characters at the source's positions, but for white space and comments.
fn read(source: &Arc<Source>, text: &str, problems: &mut Vec<Diagnostic>) -> Vec<Node> {
    let mut builder = Builder {
        source,
        offsets: (!source.text.is_ascii()).then(|| source.text.char_indices().map(|(at, _)| at as u32).collect()),
        open: Vec::new(),
        anchors: HashMap::new(),
        copied: 0,
        values: 0,
        documents: Vec::new(),
        problems,
    };
    for event in Parser::new_from_str(text) {
        let taken = match event {
            Ok((event, span)) => builder.take(event, &builder.span(span.start, span.end)),
            Err(error) => Err(syntax_error(&builder.span(*error.marker(), *error.marker()), error.info())),
        };
        if let Err(mut problem) = taken {
            problem.blame_invisible();
            builder.problems.push(problem);
            builder.documents.push(Node::new(&Span::new(source, 0..0), Value::Broken));
            break;
        }
    }
    builder.documents
}

fn syntax_error(span: &Span, reason: &str) -> Diagnostic {
    // The scanner reads ahead through brackets, and meets its own limit first.
    if reason.contains("recursion limit") {
        return too_deep(span);
    }
    let help = if reason.contains("anchor") {
        "a value that starts with `*` or `&` needs quotes, and an anchor serves only its own document"
    } else if span.source.text[span.range().start..].starts_with(['}', ']']) && reason.contains("indentation") {
        "indent the closing bracket further than its key"
    } else {
        "check the indentation, and quote a value that contains `: ` or ` #`"
    };
    Diagnostic::at(span, format!("this is not valid YAML: {reason}")).help(help)
}

struct Collection {
    span: Span,
    anchor: usize,
    /// For a map: keys and values in turn.
    children: Vec<Node>,
}

struct Builder<'a> {
    source: &'a Arc<Source>,
    /// The parser counts characters; this maps them to bytes where the two differ.
    offsets: Option<Vec<u32>>,
    open: Vec<Collection>,
    anchors: HashMap<usize, Node>,
    copied: usize,
    values: usize,
    documents: Vec<Node>,
    problems: &'a mut Vec<Diagnostic>,
}

impl Builder<'_> {
    fn span(&self, start: Marker, end: Marker) -> Span {
        let length = self.source.text.len();
        let byte = |marker: Marker| match &self.offsets {
            Some(offsets) => offsets.get(marker.index()).map_or(length, |at| *at as usize),
            None => marker.index().min(length),
        };
        Span::new(self.source, byte(start)..byte(end))
    }

    fn take(&mut self, event: Event, span: &Span) -> Result<(), Diagnostic> {
        match event {
            Event::Scalar(text, style, anchor, tag) => {
                if let Some(tag) = tag.as_ref().filter(|tag| !tag.is_yaml_core_schema()) {
                    let message = format!("the YAML tag `{}{}` has no meaning here", tag.handle, tag.suffix);
                    self.problems.push(Diagnostic::at(span, message).help("quote a value that starts with `!`"));
                }
                let bare = style == ScalarStyle::Plain && tag.is_none();
                let null = bare && matches!(&*text, "" | "~" | "null" | "Null" | "NULL");
                // Copied, since the parser's own string has far more room than text.
                self.add(Node::new(span, if null { Value::Null } else { Value::Scalar(String::from(&*text)) }), anchor)
            }
            Event::Alias(anchor) => {
                let node =
                    self.anchors.get(&anchor).ok_or_else(|| Diagnostic::at(span, "this alias refers to itself"))?;
                if self.open.len() + depth(node) > DEEPEST {
                    return Err(too_deep(span));
                }
                let node = node.clone();
                self.count_copy(&node, span)?;
                self.add(node, 0)
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                if self.open.len() == DEEPEST {
                    return Err(too_deep(span));
                }
                self.open.push(Collection { span: span.clone(), anchor, children: Vec::new() });
                Ok(())
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(Collection { span, anchor, mut children }) = self.open.pop() else { return Ok(()) };
                // A block collection has no token of its own to point at.
                let span =
                    children.first().filter(|_| span.range().is_empty()).map_or(span, |first| first.span.clone());
                children.shrink_to_fit();
                let value =
                    if event == Event::MappingEnd { Value::Map(self.pair(children)) } else { Value::List(children) };
                self.add(Node { span, value }, anchor)
            }
            _ => Ok(()),
        }
    }

    fn count_copy(&mut self, node: &Node, span: &Span) -> Result<(), Diagnostic> {
        self.copied += node.weight();
        if self.copied > ALIAS_BUDGET {
            let problem = Diagnostic::at(span, "the aliases in this file expand to more than 64 MiB");
            return Err(problem.help("use a Preset or for_each, or split the file"));
        }
        Ok(())
    }

    fn add(&mut self, node: Node, anchor: usize) -> Result<(), Diagnostic> {
        self.values += 1;
        if self.values > MOST_VALUES {
            let problem =
                Diagnostic::at(&node.span, format!("this file holds more than {MOST_VALUES} keys and values"));
            return Err(problem.help("split it into several files"));
        }
        if anchor != 0 {
            self.count_copy(&node, &node.span)?;
            self.anchors.insert(anchor, node.clone());
        }
        match self.open.last_mut() {
            Some(parent) => parent.children.push(node),
            None if matches!(node.value, Value::Null) => {}
            None => self.documents.push(node),
        }
        Ok(())
    }

    fn pair(&mut self, children: Vec<Node>) -> Vec<Entry> {
        let mut entries: Vec<Entry> = Vec::with_capacity(children.len() / 2);
        let mut positions: HashMap<String, usize> = HashMap::new();
        let mut merged = Vec::new();
        let mut children = children.into_iter();
        while let (Some(key), Some(mut node)) = (children.next(), children.next()) {
            if matches!(node.value, Value::Null) {
                node.span = key.span.clone();
            }
            let Some(name) = key.as_str() else {
                let problem = Diagnostic::at(&key.span, format!("a key must be text, not {}", key.describe()));
                self.problems.push(problem.help("quote the key"));
                continue;
            };
            // Where any key is allowed, such a one would go to the server unnoticed.
            let bare = self.source.text[key.span.range()].starts_with(name);
            if let Some(what) = name.chars().next().filter(|_| bare).and_then(invisible) {
                self.problems.push(Diagnostic::at(&key.span, format!("this key starts with {what}")));
            } else if name == "<<" {
                self.merge(node, &mut merged);
            } else if let Some(first) = positions.get(name) {
                let help = format!("it is first given on line {}; keep one", entries[*first].key_span.line());
                self.problems.push(Diagnostic::at(&key.span, format!("duplicate key `{name}`")).help(help));
            } else {
                positions.insert(name.to_owned(), entries.len());
                entries.push(Entry { key: name.to_owned(), key_span: key.span, node });
            }
        }
        entries.extend(merged.into_iter().filter(|entry| positions.insert(entry.key.clone(), 0).is_none()));
        entries
    }

    fn merge(&mut self, node: Node, merged: &mut Vec<Entry>) {
        match node.value {
            Value::Map(entries) => merged.extend(entries),
            Value::List(maps) => maps.into_iter().for_each(|map| self.merge(map, merged)),
            _ => self.problems.push(Diagnostic::at(&node.span, "`<<` takes a map or a list of maps")),
        }
    }
}

fn depth(node: &Node) -> usize {
    match &node.value {
        Value::List(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Map(entries) => 1 + entries.iter().map(|entry| depth(&entry.node)).max().unwrap_or(0),
        _ => 0,
    }
}

fn too_deep(span: &Span) -> Diagnostic {
    Diagnostic::at(span, format!("this is nested more than {DEEPEST} levels deep"))
}
