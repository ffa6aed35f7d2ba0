//! `$(...)`. Variables are filled in here; secrets and outputs stay open, as template parts.

use std::collections::{BTreeMap, HashSet};

use super::merge::lay_over;
use crate::yaml::{Diagnostic, Entry, Node, Part, Reference, Span, Value};

const DEEPEST: usize = 16;
/// How much the expressions of one document may copy.
const BUDGET: usize = 16 << 20;
/// What a failed expression counts as, since nested variables multiply failures too.
const FAILURE_COST: usize = 4096;

#[derive(Default)]
pub struct Variables {
    from_file: BTreeMap<String, Node>,
    from_flags: BTreeMap<String, String>,
    /// The name given to `--env`.
    pub(super) environment: Option<String>,
    /// All that `reconcile.yaml` declares.
    pub(super) environments: Vec<String>,
}

impl Variables {
    pub fn define_all(&mut self, map: Option<&Node>) {
        let entries = map.map(Node::entries).unwrap_or_default();
        self.from_file.extend(entries.iter().map(|entry| (entry.key.clone(), entry.node.clone())));
    }

    /// As `define_all`, but a map keeps the keys that it had and is not given again.
    pub fn merge_all(&mut self, map: Option<&Node>) {
        for Entry { key, node, .. } in map.map(Node::entries).unwrap_or_default() {
            let merge = |earlier: &mut Node| lay_over(earlier, node.clone());
            self.from_file.entry(key.clone()).and_modify(merge).or_insert_with(|| node.clone());
        }
    }

    /// Where `reconcile.yaml` gives a variable, or a field of one, its value.
    pub fn place(&self, path: &str) -> Option<&Span> {
        let (name, field) = path.split_once('.').filter(|_| !self.from_file.contains_key(path)).unwrap_or((path, ""));
        self.from_file.get(name).filter(|_| !self.from_flags.contains_key(path)).map(|node| &node.locate(field).0.span)
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.from_flags.insert(name.to_owned(), value.to_owned());
    }
}

/// One item of a `for_each`, already expanded.
pub struct Each {
    pub key: String,
    pub value: Node,
}

pub struct Expander<'a> {
    variables: &'a Variables,
    each: Option<&'a Each>,
    problems: &'a mut Vec<Diagnostic>,
    depth: usize,
    copied: usize,
}

/// `None` is a failure that has been reported.
type Evaluated<T> = Result<T, Option<Diagnostic>>;

fn fail<T>(problem: Diagnostic) -> Evaluated<T> {
    Err(Some(problem))
}

impl<'a> Expander<'a> {
    pub fn new(variables: &'a Variables, each: Option<&'a Each>, problems: &'a mut Vec<Diagnostic>) -> Self {
        Self { variables, each, problems, depth: 0, copied: 0 }
    }

    pub fn expand(&mut self, node: &mut Node) {
        match &mut node.value {
            Value::Scalar(text) if text.contains("$(") => {
                let value = self.evaluate(text, &node.span);
                node.value = value.map_err(|problem| self.problems.extend(problem)).unwrap_or(Value::Broken);
            }
            Value::List(items) => items.iter_mut().for_each(|item| self.expand(item)),
            Value::Map(entries) => {
                entries.iter_mut().for_each(|entry| self.expand(&mut entry.node));
                if entries.iter().any(|entry| entry.key.contains("$(")) {
                    self.expand_keys(entries);
                }
            }
            _ => {}
        }
    }

    fn expand_keys(&mut self, entries: &mut Vec<Entry>) {
        let mut seen = HashSet::new();
        entries.retain_mut(|entry| {
            let key = self.plain(&entry.key, &entry.key_span).and_then(|key| match seen.insert(key.clone()) {
                true => Ok(key),
                false => fail(Diagnostic::at(&entry.key_span, format!("duplicate key `{key}`"))),
            });
            key.map(|key| entry.key = key).map_err(|problem| self.problems.extend(problem)).is_ok()
        });
    }

    fn plain(&mut self, text: &str, span: &Span) -> Evaluated<String> {
        match self.evaluate(text, span)? {
            Value::Scalar(text) => Ok(text),
            _ => fail(Diagnostic::at(span, "only plain text from var, env or each can stand here")),
        }
    }

    fn evaluate(&mut self, text: &str, span: &Span) -> Evaluated<Value> {
        let mut parts = Vec::new();
        let mut failed = false;
        let mut rest = text;
        while let Some((before, after)) = rest.split_once("$(") {
            if let Some(before) = before.strip_suffix('$') {
                push(&mut parts, Part::Literal(format!("{before}$(")));
                rest = after;
                continue;
            }
            let Some(end) = closing_bracket(after) else {
                return fail(Diagnostic::at(span, "this `$(` is never closed").help("write `$$(` for a literal `$(`"));
            };
            let stands_alone = after.len() + 2 == text.len() && end + 1 == after.len();
            push(&mut parts, Part::Literal(before.to_owned()));
            let expression = &after[..end];
            match self.value_of(expression, span) {
                Ok(value) if stands_alone => return Ok(value),
                Ok(Value::Scalar(text)) => push(&mut parts, Part::Literal(text)),
                Ok(Value::Template(inner)) => inner.into_iter().for_each(|part| push(&mut parts, part)),
                Ok(_) => {
                    return fail(Diagnostic::at(
                        span,
                        format!("`$({expression})` is not text, so it cannot be part of a string"),
                    ));
                }
                Err(problem) => {
                    self.problems.extend(problem);
                    failed = true;
                }
            }
            rest = &after[end + 1..];
        }
        push(&mut parts, Part::Literal(rest.to_owned()));
        if failed { Err(None) } else { Ok(from_parts(parts)) }
    }

    fn value_of(&mut self, expression: &str, span: &Span) -> Evaluated<Value> {
        if self.depth == DEEPEST || self.copied > BUDGET {
            // Ends the expansion of the whole document.
            self.copied = BUDGET + 1;
            return fail(Diagnostic::at(span, "this expression refers to itself, or expands to more than 16 MiB"));
        }
        self.depth += 1;
        let value = self.plain(expression, span).and_then(|expression| self.or_default(expression.trim(), span));
        self.depth -= 1;
        let node = Node::new(span, value.inspect_err(|_| self.copied += FAILURE_COST)?);
        self.copied += node.weight();
        if matches!(node.value, Value::Broken) { Err(None) } else { Ok(node.value) }
    }

    /// `each.value.partitions ?? 3`.
    fn or_default(&mut self, expression: &str, span: &Span) -> Evaluated<Value> {
        let Some((wanted, default)) = expression.split_once("??") else { return self.look_up(expression, span) };
        let wanted = wanted.trim();
        let may_be_missing = match wanted.split_once('.') {
            Some(("var" | "env", _)) => true,
            Some(("each", path)) => path.split('.').next() == Some("value"),
            _ => false,
        };
        match self.look_up(wanted, span) {
            Ok(_) if !may_be_missing => fail(Diagnostic::at(span, "only var, env and each.value can have a default")),
            Ok(Value::Null) | Err(Some(_))
                if may_be_missing && (self.each.is_some() || !wanted.starts_with("each.")) =>
            {
                Ok(Value::Scalar(default.trim().to_owned()))
            }
            found => found,
        }
    }

    fn look_up(&mut self, expression: &str, span: &Span) -> Evaluated<Value> {
        match expression.split_once('.') {
            Some(("var", path)) => self.variable(path, span),
            Some(("each", path)) => self.each(path, span),
            Some(("env", name)) if is_variable_name(name) => std::env::var(name).map(Value::Scalar).or_else(|_| {
                fail(
                    Diagnostic::at(span, format!("the environment variable {name} is not set"))
                        .help(format!("export {name}=VALUE")),
                )
            }),
            Some(("secret", name)) if is_variable_name(name) => {
                Ok(Value::Template(vec![Part::Secret(name.to_owned())]))
            }
            _ => match expression.rsplit_once('.').filter(|(resource, _)| resource.contains('/')) {
                Some((resource, output)) => {
                    let reference =
                        Reference { resource: resource.to_owned(), output: output.to_owned(), secret: false };
                    Ok(Value::Template(vec![Part::Output(reference)]))
                }
                None => {
                    let (source, name) = expression.split_once('.').unwrap_or((expression, "NAME"));
                    let help = match crate::yaml::suggest(source, ["var", "env", "secret", "each"])
                        .filter(|meant| *meant != source)
                    {
                        Some(meant) => format!("did you mean `$({meant}.{name})`?"),
                        None => "use var.NAME, env.NAME, secret.NAME, each.key, each.value or Kind/name.output; \
                                 `$$(` is a literal `$(`"
                            .to_owned(),
                    };
                    fail(Diagnostic::at(span, format!("unknown expression `$({expression})`")).help(help))
                }
            },
        }
    }

    fn variable(&mut self, path: &str, span: &Span) -> Evaluated<Value> {
        let Variables { from_file, from_flags, .. } = self.variables;
        if let Some(value) = from_flags.get(path) {
            return Ok(Value::Scalar(value.clone()));
        }
        let (name, field) = path.split_once('.').filter(|_| !from_file.contains_key(path)).unwrap_or((path, ""));
        let Some(mut node) = from_file.get(name).cloned() else {
            let problem = Diagnostic::at(span, format!("the variable `{path}` is not defined"));
            let known = from_file.keys().chain(from_flags.keys()).map(String::as_str);
            return fail(problem.help(match crate::yaml::suggest(path, known) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("pass --var {path}=VALUE, or add it under `vars` in reconcile.yaml"),
            }));
        };
        self.expand(&mut node);
        field_of(&node, field, &format!("the variable `{name}`"), span)
    }

    fn each(&self, path: &str, span: &Span) -> Evaluated<Value> {
        let Some(each) = self.each else {
            return fail(Diagnostic::at(span, "`each` needs a `for_each` in its document"));
        };
        match path.split_once('.').unwrap_or((path, "")) {
            ("key", "") => Ok(Value::Scalar(each.key.clone())),
            ("value", field) => field_of(&each.value, field, &format!("the for_each item `{}`", each.key), span),
            _ => fail(
                Diagnostic::at(span, format!("unknown expression `$(each.{path})`")).suggesting(path, ["key", "value"]),
            ),
        }
    }
}

fn field_of(node: &Node, field: &str, owner: &str, span: &Span) -> Evaluated<Value> {
    match node.locate(field) {
        (found, true) => Ok(found.value.clone()),
        (nearest, false) => fail(
            Diagnostic::at(span, format!("{owner} has no field `{field}`"))
                .suggesting(field, nearest.entries().iter().map(|entry| entry.key.as_str())),
        ),
    }
}

fn is_variable_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

fn closing_bracket(text: &str) -> Option<usize> {
    let mut open = 1;
    text.bytes().position(|byte| {
        open += i32::from(byte == b'(') - i32::from(byte == b')');
        open == 0
    })
}

fn push(parts: &mut Vec<Part>, part: Part) {
    match (parts.last_mut(), part) {
        (_, Part::Literal(text)) if text.is_empty() => {}
        (Some(Part::Literal(last)), Part::Literal(text)) => last.push_str(&text),
        (_, part) => parts.push(part),
    }
}

/// A scalar if nothing is left open.
pub fn from_parts(parts: Vec<Part>) -> Value {
    let literal = |part: &Part| match part {
        Part::Literal(text) => Some(text.clone()),
        _ => None,
    };
    parts.iter().map(literal).collect::<Option<String>>().map_or(Value::Template(parts), Value::Scalar)
}
