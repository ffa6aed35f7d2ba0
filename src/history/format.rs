//! The envelope of the history's files. A change to their shape needs a new version and a fixture.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const FORMAT_VERSION: u64 = 1;

#[derive(Serialize)]
struct Document<'a, T> {
    format_version: u64,
    #[serde(flatten)]
    content: &'a T,
}

#[derive(Deserialize)]
struct Versioned {
    format_version: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum Flaw {
    #[error("it is damaged ({0})")]
    Damaged(String),
    #[error("a newer reconcile wrote it; upgrade")]
    Newer,
}

pub fn encode(content: &impl Serialize) -> Vec<u8> {
    let mut bytes =
        serde_json::to_vec(&Document { format_version: FORMAT_VERSION, content }).expect("history is plain data");
    bytes.push(b'\n');
    bytes
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Flaw> {
    let text = crate::text_file::decode(bytes).map_err(|error| Flaw::Damaged(error.to_string()))?;
    // The parser's own message may quote a foreign file.
    let damaged = |error: serde_json::Error| Flaw::Damaged(format!("line {}, column {}", error.line(), error.column()));
    match serde_json::from_str::<Versioned>(&text).map_err(damaged)?.format_version {
        ..=FORMAT_VERSION => serde_json::from_str(&text).map_err(damaged),
        _ => Err(Flaw::Newer),
    }
}
