//! Tableflow's two kinds as tables: their specs, where their fields are in its JSON, and what its phases mean.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::sync::OnceLock;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{Deserialize, DeserializeSeed, Deserializer};
use serde_json::{Value, json};

use crate::providers::confluent::rest::text;
use crate::providers::table::spec::{self, Block, Keys};
use crate::providers::table::{Codec, Layout, Row, Spec, Type, at_path, place};
use crate::resource::{Fields, Form, Health, Level, Live, LiveValue, Placeholder, ProviderError, WaitPolicy};
use crate::secret::Text;
use crate::units::{minutes, seconds};

/// The server has milliseconds, as text.
pub const MILLIS: Codec =
    Codec { write: |span| Form::Duration.canonical(span.as_str().unwrap_or_default()).into(), read: Value::clone };

/// The server's or Terraform's value as plans have it.
pub fn shown(row: &Row, value: &Value) -> Option<String> {
    let value = row.read(value)?;
    let items = value.as_array().into_iter().flatten().chain([&value]).filter_map(Value::as_str);
    Some(items.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
}

pub struct Table {
    pub noun: &'static str,
    /// What the manual and editors say of the blocks.
    pub remark: &'static str,
    /// The field that says which block is given. It is no key of the spec.
    pub choice: &'static str,
    /// The key under `spec` that holds the block.
    pub at: &'static str,
    /// The spec's key for each block, and the API's `kind`.
    pub blocks: &'static [(&'static str, &'static str)],
    /// The remote name, where that can change.
    pub name: Option<Row>,
    /// Each has its JSON pointer under `spec`. What the server returns for a secret is not relied on.
    pub rows: &'static [Row],
    /// Worked out from the rows on first use.
    pub keys: OnceLock<Keys>,
}

impl Layout for Table {
    fn noun(&self) -> &'static str {
        self.noun
    }

    fn rows(&self) -> &[Row] {
        self.rows
    }

    fn name(&self) -> Option<&Row> {
        self.name.as_ref()
    }

    fn remark(&self) -> Option<String> {
        Some(self.remark.to_owned())
    }

    fn may_omit_block(&self, _: &Row) -> bool {
        true
    }
}

pub trait HasTable {
    fn table() -> &'static Table;
}

/// A spec that is decoded and described by the table of the kind `K`.
pub struct SpecOf<K> {
    pub given: Spec,
    kind: PhantomData<K>,
}

impl<'de, K: HasTable> Deserialize<'de> for SpecOf<K> {
    fn deserialize<D: Deserializer<'de>>(decoder: D) -> Result<Self, D::Error> {
        let table = K::table();
        let whole = Block { table, keys: table.keys.get_or_init(|| spec::keys(table)), name: "" };
        Ok(Self { given: whole.deserialize(decoder)?, kind: PhantomData })
    }
}

impl<K: HasTable> JsonSchema for SpecOf<K> {
    fn schema_name() -> Cow<'static, str> {
        "Spec".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        spec::json_schema(K::table()).try_into().unwrap_or_default()
    }
}

impl Table {
    /// Those of `blocks` that the spec gives.
    pub fn blocks_in(&self, spec: &Spec) -> Vec<&'static str> {
        let given = self.rows.iter().filter(|row| spec.has(row.key)).filter_map(|row| self.block_of(row.key));
        let mut blocks = Vec::from_iter(given.map(|(block, _)| *block));
        blocks.dedup();
        blocks
    }

    /// Unlike `Spec::fields`, it leaves a duration as it was typed, and a client id in clear.
    pub fn fields(&self, name: &str, block: Option<&str>, spec: &Spec) -> Fields {
        let value = |row: &Row| {
            spec.secrets.get(row.key).cloned().or_else(|| Some(row.shown(spec.values.get(row.key)?).into()))
        };
        let own = [("name", self.name.map(|_| Text::from(name))), (self.choice, block.map(Text::from))];
        let fields = own.into_iter().chain(self.rows.iter().map(|row| (row.key, value(row))));
        let given = fields.filter_map(|(path, value)| Some((path.to_owned(), value?)));
        given.filter(|(_, value)| value.plain() != Some("")).collect()
    }

    fn block_of(&self, path: &str) -> Option<&'static (&'static str, &'static str)> {
        self.blocks.iter().find(|(block, _)| path.split('.').next() == Some(block))
    }

    /// The `spec` of a write of the paths that are `sent`. One that is not declared is emptied.
    pub fn spec(&self, declared: &Fields, sent: impl Fn(&str) -> bool) -> Result<Value, ProviderError> {
        let mut spec = json!({});
        for row in self.every_row().into_iter().filter(|row| sent(row.key)) {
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
        for row in
            self.every_row().into_iter().filter(|row| self.block_of(row.key).is_none_or(|own| Some(own) == block))
        {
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
        for path in self.rows.iter().map(|row| row.key) {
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
