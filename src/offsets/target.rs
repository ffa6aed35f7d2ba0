//! Where a reset is to lead.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use crate::digest;
use crate::providers::kafka::groups::Place;
use crate::providers::kafka::position::Position;
use crate::resource::ProviderError;
use crate::text_file;
use crate::yaml::Diagnostic;

const KAFKA_FORM: &str = "{ partition: { kafka_topic: NAME, kafka_partition: 0 }, offset: { kafka_offset: 0 } }";

/// With those that `offsets show` adds.
const ENTRY_KEYS: [&str; 4] = ["partition", "offset", "end", "lag"];

pub(super) fn misshapen(whose: &str, position: &Position) -> ProviderError {
    ProviderError::refused(format!(
        "a {whose}'s position is written {KAFKA_FORM} with whole numbers from 0, and the file has {}",
        json!(position.masked())
    ))
}

pub enum Target {
    Place(Place),
    /// At least one, and no partition twice.
    Positions(Vec<Position>),
}

impl Target {
    /// JSON or YAML: a list of positions, or a document that has one under `offsets` or `previous_offsets`.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let file = path.display();
        let text =
            text_file::read(path).map_err(|error| Diagnostic::general(format!("cannot read {file}: {error}")))?;
        positions(&text).map(Self::Positions).map_err(|flaw| {
            Diagnostic::general(format!("{file} {flaw}"))
                .help("`reconcile offsets show -o json` prints such a file: a list of { partition: {…}, offset: {…} }")
        })
    }

    /// Tells a repeated command from another, without keeping a secret that a position may hold.
    pub(super) fn digest(&self) -> String {
        let named = match self {
            Self::Positions(positions) => positions.iter().map(Position::masked).collect(),
            Self::Place(_) => Vec::new(),
        };
        digest::short(json!(named).to_string())
    }
}

/// The parsers' own messages are left out, as they may quote a file that was named by mistake.
fn positions(text: &str) -> Result<Vec<Position>, String> {
    let document: Value = serde_json::from_str(text).or_else(|_| serde_yaml::from_str(text)).map_err(|error| {
        let line = error.location().map(|place| format!(", from line {}", place.line())).unwrap_or_default();
        format!("is neither JSON nor YAML{line}")
    })?;
    // Only this type objects to a repeated key.
    if serde_yaml::from_str::<serde_yaml::Value>(text).is_err_and(|error| error.to_string().contains("duplicate entry"))
    {
        return Err("has a map with one key twice".into());
    }
    let list = ["offsets", "previous_offsets"].iter().find_map(|key| document.get(key)).unwrap_or(&document);
    let entries = list.as_array().filter(|entries| !entries.is_empty()).ok_or("names no position")?;
    let (mut positions, mut seen) = (Vec::new(), BTreeSet::new());
    for (number, entry) in (1..).zip(entries) {
        // A misspelt `offset` must not pass for a null one, which removes the position.
        let position = match (entry.get("partition"), entry.get("offset")) {
            (Some(Value::Object(partition)), Some(offset @ (Value::Object(_) | Value::Null))) => {
                Position { partition: partition.clone(), offset: offset.as_object().cloned() }.normalised()
            }
            _ => return Err(format!("needs a map as `partition`, and a map or null as `offset`, in entry {number}")),
        };
        // Nor must one whose fields have slipped out of it.
        if entry.as_object().is_some_and(|entry| entry.keys().any(|key| !ENTRY_KEYS.contains(&&**key))) {
            return Err(format!("has a key beside `partition` and `offset` in entry {number}; check its indentation"));
        }
        if json!(position).to_string().contains("$(secret.") {
            return Err(format!("has `$(secret.…)` in entry {number}, which only specs fill in; write the value"));
        }
        if !seen.insert(position.key()) {
            return Err(format!("names {} twice", position.masked().label()));
        }
        positions.push(position);
    }
    positions.sort_by_cached_key(Position::key);
    Ok(positions)
}
