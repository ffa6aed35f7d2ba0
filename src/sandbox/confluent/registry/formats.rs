//! How much of each schema format the simulated registry understands.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::avro;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub schema: String,
    #[serde(rename = "schemaType", skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<Reference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Value>,
    #[serde(rename = "ruleSet", skip_serializing_if = "Option::is_none")]
    pub rules: Option<Value>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    pub name: String,
    pub subject: String,
    pub version: u32,
}

impl Content {
    /// As the registry stores it: laid out afresh, and with no format for Avro.
    pub fn reformatted(self) -> Result<Self, String> {
        let format = self.format.filter(|format| format != "AVRO");
        let document = |text: &str| serde_json::from_str::<Value>(text).map_err(|error| error.to_string());
        let schema = match format.as_deref() {
            None => avro::tidied(document(&uncommented(&self.schema))?).to_string(),
            Some("JSON") => document(&self.schema)?.to_string(),
            Some("PROTOBUF") => protobuf(&self.schema)?,
            Some(other) => return Err(format!("Invalid schema type {other}")),
        };
        Ok(Self { schema, format, metadata: self.metadata.map(filled), rules: self.rules.map(filled), ..self })
    }

    pub fn avro(&self) -> Option<Value> {
        serde_json::from_str(&self.schema).ok().filter(|_| self.format.is_none())
    }
}

/// Without its empty members.
fn filled(mut part: Value) -> Value {
    part.as_object_mut().into_iter().for_each(|it| it.retain(|_, value| *value != json!([]) && *value != json!({})));
    part
}

/// Avro and Protobuf both take `//` and `/* */` outside strings.
fn uncommented(mut text: &str) -> String {
    let (mut kept, mut in_string) = (String::new(), false);
    while let Some(letter) = text.chars().next() {
        let ending = [("//", "\n"), ("/*", "*/")].into_iter().find(|(start, _)| !in_string && text.starts_with(start));
        if let Some((start, end)) = ending {
            text = text[start.len()..].split_once(end).map_or("", |(_, rest)| rest);
            kept.push(' ');
            continue;
        }
        let is_escape = text.starts_with("\\\"") || text.starts_with("\\\\");
        let (taken, rest) = text.split_at(if is_escape { 2 } else { letter.len_utf8() });
        in_string ^= letter == '"';
        kept += taken;
        text = rest;
    }
    kept
}

/// One statement to a line.
fn protobuf(text: &str) -> Result<String, String> {
    let words = uncommented(text).split_whitespace().collect::<Vec<_>>().join(" ");
    if words.matches('{').count() != words.matches('}').count() {
        return Err("Syntax error: unbalanced braces".into());
    }
    Ok(words.split_inclusive([';', '{', '}']).flat_map(|statement| [statement.trim(), "\n"]).collect())
}
