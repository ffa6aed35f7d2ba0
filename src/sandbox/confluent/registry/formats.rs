//! How much of each schema format the simulated registry understands.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::avro;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub schema: String,
    #[serde(rename = "schemaType", skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<Reference>,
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
        let document = || serde_json::from_str::<Value>(&self.schema).map_err(|error| error.to_string());
        let schema = match format.as_deref() {
            None => avro::tidied(document()?).to_string(),
            Some("JSON") => document()?.to_string(),
            Some("PROTOBUF") => protobuf(&self.schema)?,
            Some(other) => return Err(format!("Invalid schema type {other}")),
        };
        Ok(Self { schema, format, references: self.references })
    }

    pub fn avro(&self) -> Option<Value> {
        serde_json::from_str(&self.schema).ok().filter(|_| self.format.is_none())
    }
}

/// One statement to a line, without `//` comments.
fn protobuf(text: &str) -> Result<String, String> {
    let uncommented = text.lines().map(|line| match line.split_once("//") {
        Some((code, _)) if code.matches('"').count() % 2 == 0 => code,
        _ => line,
    });
    let words = uncommented.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    if words.matches('{').count() != words.matches('}').count() {
        return Err("Syntax error: unbalanced braces".into());
    }
    Ok(words.split_inclusive([';', '{', '}']).flat_map(|statement| [statement.trim(), "\n"]).collect())
}
