//! Changes one value in the text of a YAML document, and no byte besides.

use std::ops::Range;

use serde_json::Value;

use super::{emit, tree};
use crate::yaml::{self, Node};

/// The text with `new` at these keys and indexes; null removes what is there.
///
/// The result is read back, and is `None` unless exactly that value has changed. That is how a
/// value shared through an anchor, or a layout that is not understood here, is left alone.
pub fn set(text: &str, steps: &[String], new: &Value) -> Option<String> {
    let root = tree::parse_one(text)?;
    let mut expected = tree::of_node(&root);
    let present = steps.iter().try_fold(&root, |node, step| child(node, step).map(|(_, node)| node));
    if let (Some(yaml::Value::List(items)), Value::Array(wanted)) = (present.map(|node| &node.value), new)
        && let Some(edited) = set_items(text, steps, items, wanted)
    {
        return Some(edited);
    }
    tree::set(&mut expected, steps, tree::of_node(&tree::to_node(new, &root.span)));

    let document = Document { text, line_end: if text.contains("\r\n") { "\r\n" } else { "\n" } };
    let (range, replacement) = document.splice(&root, steps, new, false)?;
    let edited = [text.get(..range.start)?, &replacement, text.get(range.end..)?].concat();
    let actual = tree::of_node(&tree::parse_one(&edited)?);
    (tree::pruned(actual) == tree::pruned(expected)).then_some(edited)
}

/// The lists of specs are sets, so the items that stay keep their places and their comments.
fn set_items(text: &str, steps: &[String], items: &[Node], wanted: &[Value]) -> Option<String> {
    let present: Vec<&str> = items.iter().map(Node::as_str).collect::<Option<_>>()?;
    let at = |index: usize| [steps, &[index.to_string()]].concat();
    let mut text = text.to_owned();
    let added = wanted.iter().filter(|item| !present.contains(&tree::text_of(item).as_str()));
    for (count, item) in added.enumerate() {
        text = set(&text, &at(present.len() + count), item)?;
    }
    for (index, item) in present.iter().enumerate().rev() {
        if !wanted.iter().any(|wanted| tree::text_of(wanted) == *item) {
            text = set(&text, &at(index), &Value::Null)?;
        }
    }
    Some(text)
}

/// An entry of a map or an item of a list: where it starts, and its value.
type Member<'a> = (usize, &'a Node);

fn members(node: &Node) -> Vec<Member<'_>> {
    match &node.value {
        yaml::Value::List(items) => items.iter().map(|item| (item.span.range().start, item)).collect(),
        _ => node.entries().iter().map(|entry| (entry.key_span.range().start, &entry.node)).collect(),
    }
}

fn child<'a>(node: &'a Node, step: &str) -> Option<Member<'a>> {
    let index = match &node.value {
        yaml::Value::List(_) => step.parse().ok(),
        _ => node.entries().iter().position(|entry| entry.key == step),
    };
    members(node).get(index?).copied()
}

type Splice = (Range<usize>, String);

struct Document<'a> {
    text: &'a str,
    line_end: &'static str,
}

impl Document<'_> {
    fn splice(&self, parent: &Node, steps: &[String], new: &Value, in_flow: bool) -> Option<Splice> {
        let in_flow = in_flow || self.is_flow(parent);
        let (step, rest) = steps.split_first()?;
        let Some(member @ (start, node)) = child(parent, step) else {
            return if new.is_null() { Some((0..0, String::new())) } else { self.add(parent, steps, new, in_flow) };
        };
        if rest.is_empty() && new.is_null() {
            self.remove(parent, member, in_flow)
        } else if matches!(node.value, yaml::Value::Null) {
            let colon = start + self.text[start..].find(':')? + 1;
            Some((colon..colon, format!(" {}", emit::inline(&tree::nested(rest, new.clone()), in_flow))))
        } else if rest.is_empty() {
            self.replace(member, new, in_flow)
        } else {
            self.splice(node, rest, new, in_flow)
        }
    }

    fn replace(&self, member @ (start, node): Member, new: &Value, in_flow: bool) -> Option<Splice> {
        let text = (!new.is_array() && !new.is_object()).then(|| tree::text_of(new));
        if let Some((indicator, body)) = self.block_scalar(member) {
            let lines = &self.text[body.clone()];
            let first = lines.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
            let indent = &first[..first.len() - first.trim_start().len()];
            let comment = &self.text[indicator.end..body.start];
            let replacement = match text.and_then(|text| emit::block(&text, indent)) {
                Some((header, lines)) => {
                    format!("{header}{comment}{}", format!("\n{lines}").replace('\n', self.line_end))
                }
                None => format!("{}{comment}", emit::inline(new, false)),
            };
            return Some((indicator.start..body.end, replacement));
        }
        let from = node.span.range().start;
        let quoted = text.and_then(|text| match self.text[from..].chars().next()? {
            '"' => Some(emit::double_quoted(&text)),
            '\'' => emit::single_quoted(&text),
            _ => None,
        });
        (from >= start).then_some((from..self.end(member)?, quoted.unwrap_or_else(|| emit::inline(new, in_flow))))
    }

    fn add(&self, parent: &Node, steps: &[String], new: &Value, in_flow: bool) -> Option<Splice> {
        let is_list = matches!(parent.value, yaml::Value::List(_));
        let value = emit::inline(&tree::nested(&steps[1..], new.clone()), in_flow);
        let member = if is_list { value } else { format!("{}: {value}", emit::scalar(&steps[0], in_flow)) };
        let Some(&last) = members(parent).last() else {
            let inside = parent.span.range().start + 1;
            return self.is_flow(parent).then_some((inside..inside, member));
        };
        let end = self.end(last)?;
        if in_flow {
            return Some((end..end, format!(", {member}")));
        }
        let lead = &self.text[self.line_start(last.0)..last.0];
        let lead = if is_list { lead.to_owned() } else { " ".repeat(lead.len()) };
        let at = self.end_of_line(end);
        Some((at..at, format!("{}{lead}{member}", self.line_end)))
    }

    fn remove(&self, parent: &Node, member @ (start, _): Member, in_flow: bool) -> Option<Splice> {
        let all = members(parent);
        let index = all.iter().position(|(other, _)| *other == start)?;
        let end = self.end(member)?;
        let line_start = self.line_start(start);
        let lead = self.text[line_start..start].trim();
        let after = self.text[end..self.end_of_line(end)].trim_start_matches([' ', '\t', ',']);
        let is_item = matches!(parent.value, yaml::Value::List(_));
        let has_its_lines =
            (lead.is_empty() || (lead == "-" && is_item && !in_flow)) && (after.is_empty() || after.starts_with('#'));
        let range = if has_its_lines {
            let before = self.text[..line_start].strip_suffix('\n')?;
            before.strip_suffix('\r').unwrap_or(before).len()..self.end_of_line(end)
        } else if let Some((next, _)) = all.get(index + 1) {
            start..*next
        } else if index > 0 {
            self.end(all[index - 1])?..end
        } else {
            start..end
        };
        Some((range, String::new()))
    }

    fn is_flow(&self, node: &Node) -> bool {
        let start = node.span.range().start;
        let opener = match node.value {
            yaml::Value::List(_) => '[',
            yaml::Value::Map(_) => '{',
            _ => return false,
        };
        self.text[start..].starts_with(opener) && members(node).first().is_none_or(|(first, _)| *first != start)
    }

    /// Just past the last character of a member's value.
    fn end(&self, member @ (_, node): Member) -> Option<usize> {
        if let Some((_, body)) = self.block_scalar(member) {
            return Some(body.end);
        }
        let Range { start, end } = node.span.range();
        match (&node.value, members(node).last()) {
            (_, last) if self.is_flow(node) => self.past_closer(last.map_or(Some(start + 1), |last| self.end(*last))?),
            (_, Some(last)) => self.end(*last),
            (yaml::Value::Null, _) => Some(start + self.text[start..].find(':')? + 1),
            _ if self.text[start..].starts_with(['"', '\'']) => self.past_quote(start),
            _ => Some(start + self.text[start..end].trim_end().len()),
        }
    }

    fn past_closer(&self, mut at: usize) -> Option<usize> {
        loop {
            at += self.text[at..].find([']', '}', '#'])?;
            if !self.text[at..].starts_with('#') {
                return Some(at + 1);
            }
            at = self.end_of_line(at);
        }
    }

    fn past_quote(&self, start: usize) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let mut at = start + 1;
        loop {
            at += match (bytes[start], *bytes.get(at)?, bytes.get(at + 1)) {
                (b'"', b'\\', _) | (b'\'', b'\'', Some(b'\'')) => 2,
                (quote, byte, _) if byte == quote => return Some(at + 1),
                _ => 1,
            };
        }
    }

    /// The `|` or `>` of an entry's value, and its lines with the line end before them.
    fn block_scalar(&self, (start, node): Member) -> Option<(Range<usize>, Range<usize>)> {
        node.as_str()?;
        let header_end = self.end_of_line(start);
        let (_, after_key) = self.text[start..header_end].split_once(": ")?;
        let indicator = after_key.trim_start();
        if start == node.span.range().start || !indicator.starts_with(['|', '>']) {
            return None;
        }
        let from = header_end - indicator.len();
        let column = start - self.line_start(start);
        let (mut at, mut end) = (header_end, header_end);
        for line in self.text[header_end..].split_inclusive('\n') {
            let content = line.trim_end_matches(['\r', '\n']);
            if !content.trim().is_empty() {
                if content.len() - content.trim_start_matches(' ').len() <= column {
                    break;
                }
                end = at + content.len();
            }
            at += line.len();
        }
        Some((from..from + indicator.split(' ').next()?.len(), header_end..end))
    }

    fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |end| end + 1)
    }

    fn end_of_line(&self, at: usize) -> usize {
        self.text[at..].find(['\r', '\n']).map_or(self.text.len(), |length| at + length)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn edited(text: &str, path: &str, new: &Value) -> Option<String> {
        set(text, &path.split('/').map(String::from).collect::<Vec<_>>(), new)
    }

    #[test]
    fn only_the_value_changes() {
        for (before, path, new, after) in [
            ("a: 1   # one\r\nb: 2\r\n", "a", json!("7d"), "a: 7d   # one\r\nb: 2\r\n"),
            ("a: 'x''y'  # é\n", "a", json!("it's"), "a: 'it''s'  # é\n"),
            ("a: { b: \"x\\\"\" , c: d }", "a/b", json!(5), "a: { b: \"5\" , c: d }"),
            ("a: { b: x }", "a/b", json!("p,q"), "a: { b: \"p,q\" }"),
            ("a: |  # text\n    x\n    y\n\nb: 1\n", "a", json!("p\nq"), "a: |-  # text\n    p\n    q\n\nb: 1\n"),
            ("a: >\r\n  x\r\nb: 1\r\n", "a", json!(" p"), "a: \" p\"\r\nb: 1\r\n"),
            ("a:\n  b: 1 # gone\n  c: 2\n", "a/b", Value::Null, "a:\n  c: 2\n"),
            ("a:\n  b: 1\nc: 2\n", "a/b", Value::Null, "a:\nc: 2\n"),
            ("a: [x, y, z] # all\n", "a/1", Value::Null, "a: [x, z] # all\n"),
            ("a: [x, y]\n", "a/1", Value::Null, "a: [x]\n"),
            ("a:\n- { b: [x] } # gone\n- c: 1\n  d: 2\n", "a/0", Value::Null, "a:\n- c: 1\n  d: 2\n"),
            ("a:\n  - b: 1\n    c: [x]\n  - d: 2\n", "a/0", Value::Null, "a:\n  - d: 2\n"),
            ("a:\n  - x # stays\n  - y\n", "a", json!(["z", "x"]), "a:\n  - x # stays\n  - z\n"),
            ("a:\n  b: 1 # one\nc: 2\n", "a/d", json!("no"), "a:\n  b: 1 # one\n  d: \"no\"\nc: 2\n"),
            ("a: {}\n", "a/b/c", json!(1), "a: {b: { c: 1 }}\n"),
            ("a:\nb: 1\n", "a/c", json!(1), "a: { c: 1 }\nb: 1\n"),
        ] {
            assert_eq!(edited(before, path, &new).as_deref(), Some(after), "{before}");
        }
    }

    #[test]
    fn a_value_that_an_anchor_shares_is_left_alone() {
        for path in ["a", "b"] {
            assert_eq!(edited("a: &same 1\nb: *same\n", path, &json!(2)), None);
        }
    }
}
