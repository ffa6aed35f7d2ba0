//! A position in Connect's form. Consumer groups use it too, written as a sink's.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::secret::redact;

const TOPIC: &str = "kafka_topic";
const PARTITION: &str = "kafka_partition";
const OFFSET: &str = "kafka_offset";

pub type Object = Map<String, Value>;
/// A topic, and the number of one of its partitions.
pub type Partition = (String, i32);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub partition: Object,
    /// `None` is no position at all.
    pub offset: Option<Object>,
}

/// Tells partitions apart however they are spelt, and orders them.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Kafka(Partition),
    /// A source's own, as JSON with sorted keys.
    Other(String),
}

impl Position {
    pub fn in_kafka((topic, number): &Partition, offset: Option<i64>) -> Self {
        Self {
            partition: Object::from_iter([(TOPIC.into(), json!(topic)), (PARTITION.into(), json!(number))]),
            offset: offset.map(|offset| Object::from_iter([(OFFSET.into(), json!(offset))])),
        }
    }

    /// If it is written as a sink's.
    pub fn as_kafka(&self) -> Option<(Partition, Option<i64>)> {
        let offset = match &self.offset {
            Some(offset) => Some(kafka_offset(offset)?),
            None => None,
        };
        Some((self.kafka_partition()?, offset))
    }

    fn kafka_partition(&self) -> Option<Partition> {
        let topic = match self.partition.get(TOPIC).filter(|_| self.partition.len() == 2)? {
            Value::String(name) => name.clone(),
            Value::Number(name) => name.to_string(),
            _ => return None,
        };
        Some((topic, count(self.partition.get(PARTITION)?)?.try_into().ok()?))
    }

    pub fn key(&self) -> Key {
        self.kafka_partition().map(Key::Kafka).unwrap_or_else(|| {
            let mut partition = Value::Object(self.partition.clone());
            partition.sort_all_objects();
            Key::Other(partition.to_string())
        })
    }

    /// With a sink's numbers as numbers, since Connect also takes them as text.
    pub fn normalised(self) -> Self {
        self.as_kafka().map_or(self, |(partition, offset)| Self::in_kafka(&partition, offset))
    }

    /// Fit to be shown and stored: a source may name its partition by a URL that holds a password.
    pub fn masked(&self) -> Self {
        match self.as_kafka() {
            Some(_) => self.clone(),
            None => Self { partition: masked(&self.partition), offset: self.offset.as_ref().map(masked) },
        }
    }

    /// `orders:0`, or a source's partition as JSON.
    pub fn label(&self) -> String {
        match self.key() {
            Key::Kafka((topic, number)) => format!("{topic}:{number}"),
            Key::Other(json) => json,
        }
    }

    /// `42`, or a source's offset as JSON.
    pub fn offset_text(&self) -> Option<String> {
        let offset = self.offset.as_ref()?;
        Some(kafka_offset(offset).map_or_else(|| json!(offset).to_string(), |number| number.to_string()))
    }
}

fn kafka_offset(offset: &Object) -> Option<i64> {
    count(offset.get(OFFSET).filter(|_| offset.len() == 1)?)
}

fn count(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_str()?.parse().ok()).filter(|count| *count >= 0)
}

fn masked(object: &Object) -> Object {
    fn mask(value: &Value) -> Value {
        match value {
            Value::String(text) => redact(text).into(),
            Value::Array(items) => items.iter().map(mask).collect(),
            Value::Object(fields) => masked(fields).into(),
            other => other.clone(),
        }
    }
    object.iter().map(|(key, value)| (key.clone(), mask(value))).collect()
}
