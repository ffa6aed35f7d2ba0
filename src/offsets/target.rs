//! Where a reset is to lead.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::providers::kafka::groups::Place;
use crate::providers::kafka::position::Position;
use crate::text_file;
use crate::yaml::Diagnostic;

pub const KAFKA_FORM: &str = "{ partition: { kafka_topic: NAME, kafka_partition: 0 }, offset: { kafka_offset: 0 } }";

pub enum Target {
    Place(Place),
    /// At least one, and no partition twice.
    Positions(Vec<Position>),
}

impl Target {
    /// JSON or YAML: a list of positions, or a document that has one under `offsets` or `previous_offsets`.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let file = path.display();
        let text = text_file::read(path).map_err(|error| {
            Diagnostic::general(format!("cannot read {file}: {error}")).help(
                "--to takes earliest or a file, and for a group also latest, a time such as 2026-03-01T09:30Z, or 2h",
            )
        })?;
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
        Sha256::digest(json!(named).to_string()).iter().take(8).map(|byte| format!("{byte:02x}")).collect()
    }
}

/// The parsers' own messages are left out, as they may quote a file that was named by mistake.
fn positions(text: &str) -> Result<Vec<Position>, String> {
    let document: Value = serde_json::from_str(text).or_else(|_| serde_yaml::from_str(text)).map_err(|error| {
        let line = error.location().map(|place| format!(", from line {}", place.line())).unwrap_or_default();
        format!("is neither JSON nor YAML{line}")
    })?;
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
        if !seen.insert(position.key()) {
            return Err(format!("names {} twice", position.masked().label()));
        }
        positions.push(position);
    }
    positions.sort_by_cached_key(Position::key);
    Ok(positions)
}
