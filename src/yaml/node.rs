use super::{Part, Span};

/// A YAML value and the place where it was written.
#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    /// The text as typed, so that `1.10` stays `1.10`.
    Scalar(String),
    /// A string that holds a secret or another resource's output.
    Template(Vec<Part>),
    List(Vec<Node>),
    Map(Vec<Entry>),
    /// Its problem has been reported. Later stages pass over it in silence.
    Broken,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub key_span: Span,
    pub node: Node,
}

impl Node {
    pub fn new(span: &Span, value: Value) -> Self {
        Self { span: span.clone(), value }
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar(text) => Some(text),
            _ => None,
        }
    }

    pub fn entries(&self) -> &[Entry] {
        match &self.value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            _ => &[],
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|entry| entry.key == key).map(|entry| &entry.node)
    }

    /// Removes an entry from a map.
    pub fn take(&mut self, key: &str) -> Option<Self> {
        self.take_entry(key).map(|entry| entry.node)
    }

    pub fn take_entry(&mut self, key: &str) -> Option<Entry> {
        let Value::Map(entries) = &mut self.value else { return None };
        Some(entries.remove(entries.iter().position(|entry| entry.key == key)?))
    }

    /// Puts a value under these nested keys, unless one is there.
    pub fn fill_in(&mut self, keys: &[&str], value: &str) {
        if matches!(self.value, Value::Null) {
            self.value = if keys.is_empty() { Value::Scalar(value.to_owned()) } else { Value::Map(Vec::new()) };
        }
        let (Value::Map(entries), [key, rest @ ..]) = (&mut self.value, keys) else { return };
        let at = entries.iter().position(|entry| entry.key == *key).unwrap_or_else(|| {
            let node = Self::new(&self.span, Value::Null);
            entries.push(Entry { key: (*key).to_owned(), key_span: self.span.clone(), node });
            entries.len() - 1
        });
        entries[at].node.fill_in(rest, value);
    }

    /// The deepest node along a dotted path such as `rules.0.name` or `config.retention.ms`,
    /// and whether the path was followed to its end.
    pub fn locate(&self, path: &str) -> (&Self, bool) {
        if path.is_empty() {
            return (self, true);
        }
        let next = match &self.value {
            Value::Map(entries) => entries
                .iter()
                .filter_map(|entry| match path.strip_prefix(entry.key.as_str())? {
                    "" => Some((&entry.node, "")),
                    rest => Some((&entry.node, rest.strip_prefix('.')?)),
                })
                .min_by_key(|(_, rest)| rest.len()),
            Value::List(items) => {
                let (index, rest) = path.split_once('.').unwrap_or((path, ""));
                index.parse::<usize>().ok().and_then(|index| items.get(index)).map(|item| (item, rest))
            }
            _ => None,
        };
        next.map_or((self, false), |(node, rest)| node.locate(rest))
    }

    /// Whether this node or one under it passes the test.
    pub fn any(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        test(self)
            || match &self.value {
                Value::List(items) => items.iter().any(|item| item.any(test)),
                Value::Map(entries) => entries.iter().any(|entry| entry.node.any(test)),
                _ => false,
            }
    }

    /// Visits every node that is neither a list nor a map.
    pub fn for_each_leaf(&mut self, visit: &mut impl FnMut(&mut Self)) {
        match &mut self.value {
            Value::List(items) => items.iter_mut().for_each(|item| item.for_each_leaf(visit)),
            Value::Map(entries) => entries.iter_mut().for_each(|entry| entry.node.for_each_leaf(visit)),
            _ => visit(self),
        }
    }

    /// Roughly the bytes that a copy takes, for limits on expansion.
    pub fn weight(&self) -> usize {
        let content = match &self.value {
            Value::Scalar(text) => text.len(),
            Value::Template(parts) => parts.iter().map(Part::weight).sum(),
            Value::List(items) => items.iter().map(Self::weight).sum(),
            Value::Map(entries) => entries.iter().map(|entry| 40 + entry.key.len() + entry.node.weight()).sum(),
            Value::Null | Value::Broken => 0,
        };
        size_of::<Self>() + content
    }

    pub fn describe(&self) -> String {
        match &self.value {
            Value::Null | Value::Broken => "nothing".into(),
            Value::Scalar(text) => format!("`{text}`"),
            Value::Template(_) => "a secret or an output".into(),
            Value::List(_) => "a list".into(),
            Value::Map(_) => "a map".into(),
        }
    }

    /// As data, with expressions as they are written.
    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Null | Value::Broken => serde_json::Value::Null,
            Value::Scalar(text) => typed_scalar(&Part::Literal(text.clone()).to_string()),
            Value::Template(parts) => parts.iter().map(Part::to_string).collect::<String>().into(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(entries) => entries.iter().map(|entry| (entry.key.clone(), entry.node.to_json())).collect(),
        }
    }
}

/// A whole number or a boolean if that keeps the text, and otherwise the text.
pub fn typed_scalar(text: &str) -> serde_json::Value {
    match (text.parse::<i64>(), text.parse::<bool>()) {
        (Ok(number), _) if number.to_string() == text => number.into(),
        (_, Ok(flag)) => flag.into(),
        _ => text.into(),
    }
}
