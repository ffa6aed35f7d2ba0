//! Where the fields of Tableflow's two kinds are in its JSON, and what its phases mean.

use serde_json::{Value, json};

use crate::providers::confluent::rest::text;
use crate::resource::{Fields, Form, Health, Level, Live, LiveValue, Placeholder, ProviderError, WaitPolicy};
use crate::secret::Text;
use crate::units::{minutes, seconds};

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Plain,
    /// The server has it in capitals.
    Word,
    Words,
    /// Milliseconds, as text.
    Millis,
    /// What the server returns for it is not relied on.
    Secret,
}

pub struct Layout {
    /// The field that says which block is given. It is no key of the spec.
    pub choice: &'static str,
    /// The key under `spec` that holds the block.
    pub at: &'static str,
    /// The spec's key for each block, and the API's `kind`.
    pub blocks: &'static [(&'static str, &'static str)],
    /// The spec's path, and the keys under `spec` that lead to it.
    pub fields: &'static [(&'static str, &'static str, Shape)],
}

pub fn place<'v>(body: &'v mut Value, path: &str) -> &'v mut Value {
    path.split('.').fold(body, |value, key| &mut value[key])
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
        for (path, at, shape) in self.fields.iter().filter(|(path, ..)| sent(path)) {
            let value = declared.get(*path).map_or(Ok(""), Text::reveal)?;
            *place(&mut spec, at) = match shape {
                Shape::Plain | Shape::Secret => value.into(),
                Shape::Word => value.to_uppercase().into(),
                Shape::Words => value.split(", ").map(str::to_uppercase).collect(),
                Shape::Millis => Form::Duration.canonical(value).into(),
            };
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
        for (path, at, shape) in self.fields {
            let value = at.split('.').fold(&object["spec"], |value, key| &value[key]);
            let items = value.as_array().into_iter().flatten().chain([value]).filter_map(Value::as_str);
            let text = items.collect::<Vec<_>>().join(", ");
            match shape {
                _ if self.block_of(path).is_some_and(|own| Some(own) != block) => {}
                Shape::Secret => drop(live.fields.insert((*path).to_owned(), LiveValue::Hidden)),
                _ if text.is_empty() => {}
                Shape::Word | Shape::Words => live.set(*path, text.to_lowercase()),
                Shape::Plain | Shape::Millis => live.set(*path, text),
            }
        }
        live
    }

    /// A field's value as a spec writes it.
    pub fn spell(&self, path: &str, value: &str) -> Option<Value> {
        match self.fields.iter().find(|(known, ..)| *known == path) {
            Some((.., Shape::Words)) => Some(value.split(", ").collect()),
            _ => (path != self.choice).then(|| value.into()),
        }
    }

    /// The spec of a live object, unless its block is of a kind that no spec can say.
    pub fn draft(&self, live: &Live, is_default: impl Fn(&str, &str) -> bool) -> Option<Value> {
        self.block_of(live.value(self.choice)?)?;
        let mut spec = json!({});
        for (path, ..) in self.fields.iter().filter(|(path, ..)| *path != "name") {
            let value = match live.fields.get(*path) {
                Some(LiveValue::Set(value)) if !is_default(path, value) => self.spell(path, value),
                Some(LiveValue::Hidden) => Some(Placeholder::secret(None)),
                _ => None,
            };
            value.into_iter().for_each(|value| *place(&mut spec, path) = value);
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
