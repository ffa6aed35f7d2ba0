//! Where the fields of Tableflow's two kinds are in its JSON, and what its phases mean.

use serde_json::{Value, json};

use crate::providers::confluent::rest::text;
use crate::providers::table::{Codec, Row, Type, place};
use crate::resource::{Fields, Form, Health, Level, Live, LiveValue, Placeholder, ProviderError, WaitPolicy};
use crate::secret::Text;
use crate::units::{minutes, seconds};

/// The server has milliseconds, as text.
pub const MILLIS: Codec =
    Codec { write: |span| Form::Duration.canonical(span.as_str().unwrap_or_default()).into(), read: Value::clone };

/// A spec's path, and its JSON pointer under `spec`. What the server returns for a secret is not relied on.
pub const fn field(path: &'static str, of: Type, pointer: &'static str) -> Row {
    Row::new(path, of, "").at(pointer)
}

/// The server's or Terraform's value as plans have it.
pub fn shown(row: &Row, value: &Value) -> Option<String> {
    let value = row.read(value)?;
    let items = value.as_array().into_iter().flatten().chain([&value]).filter_map(Value::as_str);
    Some(items.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
}

pub struct Layout {
    /// The field that says which block is given. It is no key of the spec.
    pub choice: &'static str,
    /// The key under `spec` that holds the block.
    pub at: &'static str,
    /// The spec's key for each block, and the API's `kind`.
    pub blocks: &'static [(&'static str, &'static str)],
    pub rows: &'static [Row],
}

/// Makes the maps that lead to a spec's path.
pub fn at_path<'v>(spec: &'v mut Value, path: &str) -> &'v mut Value {
    path.split('.').fold(spec, |value, key| &mut value[key])
}

pub fn declared<const N: usize>(fields: [(&str, Option<Text>); N]) -> Fields {
    let given = fields.into_iter().filter_map(|(path, value)| Some((path.to_owned(), value?)));
    given.filter(|(_, value)| value.plain() != Some("")).collect()
}

impl Layout {
    fn block_of(&self, path: &str) -> Option<&'static (&'static str, &'static str)> {
        self.blocks.iter().find(|(block, _)| path.split('.').next() == Some(block))
    }

    /// The `spec` of a write of the paths that are `sent`. One that is not declared is emptied.
    pub fn spec(&self, declared: &Fields, sent: impl Fn(&str) -> bool) -> Result<Value, ProviderError> {
        let mut spec = json!({});
        for row in self.rows.iter().filter(|row| sent(row.key)) {
            let text = declared.get(row.key).map_or(Ok(""), Text::reveal)?;
            *place(&mut spec, row.at.unwrap_or_default()) =
                row.written(&row.spelt(text).unwrap_or_else(|| text.into()));
        }
        let chosen = declared.get(self.choice).and_then(Text::plain).and_then(|block| self.block_of(block));
        if let Some((_, kind)) = chosen.filter(|_| sent(self.choice) || spec.get(self.at).is_some()) {
            spec[self.at]["kind"] = (*kind).into();
        }
        Ok(spec)
    }

    pub fn read(&self, object: &Value) -> Live {
        let mut live = Live { id: text(object, "/id").map(String::from), health: health(object), ..Live::default() };
        let kind = object["spec"][self.at]["kind"].as_str().unwrap_or_default();
        let block = self.blocks.iter().find(|(_, known)| *known == kind);
        live.set(self.choice, block.map_or(kind, |(block, _)| block));
        for row in self.rows.iter().filter(|row| self.block_of(row.key).is_none_or(|own| Some(own) == block)) {
            if row.of == Type::Secret {
                live.fields.insert(row.key.to_owned(), LiveValue::Hidden);
            } else if let Some(text) = row.at.and_then(|at| shown(row, object["spec"].pointer(at)?)) {
                live.set(row.key, text);
            }
        }
        live
    }

    /// A field's value as a spec writes it.
    pub fn spell(&self, path: &str, value: &str) -> Option<Value> {
        let spelt = self.rows.iter().find(|row| row.key == path).and_then(|row| row.spelt(value));
        spelt.or_else(|| (path != self.choice).then(|| value.into()))
    }

    /// The spec of a live object, unless its block is of a kind that no spec can say.
    pub fn draft(&self, live: &Live, is_default: impl Fn(&str, &str) -> bool) -> Option<Value> {
        self.block_of(live.value(self.choice)?)?;
        let mut spec = json!({});
        for path in self.rows.iter().map(|row| row.key).filter(|path| *path != "name") {
            let value = match live.fields.get(path) {
                Some(LiveValue::Set(value)) if !is_default(path, value) => self.spell(path, value),
                Some(LiveValue::Hidden) => Some(Placeholder::secret(None)),
                _ => None,
            };
            value.into_iter().for_each(|value| *at_path(&mut spec, path) = value);
        }
        Some(spec)
    }
}

fn health(object: &Value) -> Health {
    let said =
        text(object, "/status/error_message").or_else(|| text(object, "/status/failing_table_formats/0/error_message"));
    let health = match text(object, "/status/phase").unwrap_or("PENDING") {
        _ if object["spec"]["suspended"] == true => Health { lasting: true, ..Health::new(Level::Failed, "SUSPENDED") },
        phase @ ("RUNNING" | "CONNECTED") => Health::new(Level::Ready, phase),
        "FAILED" => Health::new(Level::Failed, "FAILED"),
        phase => Health::new(Level::Pending, phase),
    };
    health.saying(said.unwrap_or_default())
}

/// Confluent's own provider does not wait for one to start, and no limit for that is published.
pub fn wait_policy() -> WaitPolicy {
    WaitPolicy {
        interval: seconds(1),
        tolerate_failure_for: minutes(1),
        also_ready: vec!["PENDING".to_owned()],
        ..WaitPolicy::default()
    }
}
