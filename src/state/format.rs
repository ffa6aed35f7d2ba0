//! The state document. A change to its shape needs a new version, a migration and a fixture.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Record, RecordKey, StateError, Store};
use crate::digest;
use crate::secret::random_bytes;

pub const FORMAT_VERSION: u64 = 2;
/// Ends the salt of a sandbox's state, unless release 0.1.0 began it.
const SANDBOX_MARK: &str = ":sandbox";

#[derive(Clone, Debug)]
pub struct State {
    /// Grows with each write.
    pub serial: u64,
    pub environment: Option<String>,
    /// For the digests of secrets.
    pub salt: String,
    pub records: BTreeMap<RecordKey, Arc<Record>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document<R> {
    format_version: u64,
    serial: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    environment: Option<String>,
    salt: String,
    resources: Vec<R>,
}

#[derive(Deserialize)]
struct Versioned {
    format_version: u64,
    moved_to: Option<String>,
}

/// What stands in the place of a state that has moved, so that nobody goes on with the old one or starts afresh.
pub fn forwarding_note(destination: &str) -> Vec<u8> {
    format!("{:#}\n", serde_json::json!({ "format_version": FORMAT_VERSION, "moved_to": destination })).into_bytes()
}

impl State {
    pub fn empty() -> Self {
        Self {
            serial: 0,
            environment: None,
            salt: BASE64_STANDARD.encode(random_bytes::<16>()),
            records: BTreeMap::new(),
        }
    }

    /// Does nothing to a state that has been written.
    pub fn begin_in_the_sandbox(&mut self) {
        if self.serial == 0 && self.records.is_empty() {
            self.salt += SANDBOX_MARK;
        }
    }

    pub fn began_in_the_sandbox(&self) -> bool {
        self.salt.ends_with(SANDBOX_MARK)
    }

    /// Tells it from every other state, wherever it moves, without giving its salt away. `None` until it is first written.
    pub fn id(&self) -> Option<String> {
        (self.serial > 0).then(|| digest::short(&self.salt))
    }

    /// Reads the state, and refuses one that belongs to another environment.
    pub async fn load(store: &dyn Store, environment: Option<&str>) -> Result<Self, StateError> {
        let place = store.to_string();
        let (bytes, source) = (store.read().await?, place.clone());
        let parsing = tokio::task::spawn_blocking(move || {
            bytes.map_or_else(|| Ok(Self::empty()), |bytes| Self::parse(&bytes, &source))
        });
        let mut state = parsing
            .await
            .map_err(|error| StateError::Unreadable { place: place.clone(), reason: error.to_string() })??;
        match &state.environment {
            Some(owner) if Some(owner.as_str()) != environment => {
                Err(StateError::OtherEnvironment { place, owner: owner.clone() })
            }
            _ => {
                state.environment = environment.map(String::from);
                Ok(state)
            }
        }
    }

    pub fn parse(bytes: &[u8], place: &str) -> Result<Self, StateError> {
        let damaged = |reason: String| StateError::Damaged { place: place.to_owned(), reason };
        let text = crate::text_file::decode(bytes).map_err(|error| damaged(format!("it is {error}")))?;
        let Versioned { format_version, moved_to } =
            serde_json::from_str(&text).map_err(|error| damaged(error.to_string()))?;
        if format_version > FORMAT_VERSION {
            return Err(StateError::Newer { place: place.to_owned(), version: format_version });
        }
        if let Some(destination) = moved_to {
            return Err(StateError::Moved { place: place.to_owned(), destination });
        }
        let document: Document<Record> = serde_json::from_str(&text).map_err(|error| damaged(error.to_string()))?;
        if document.salt.len() < 8 {
            return Err(damaged("its salt is too short".into()));
        }
        let mut records = BTreeMap::new();
        for record in document.resources {
            if let Some(other) = records.insert(record.record_key(), Arc::new(record)) {
                return Err(damaged(format!("it records {} twice", other.address)));
            }
        }
        Ok(Self { serial: document.serial, environment: document.environment, salt: document.salt, records })
    }
}

/// A state whose records are kept as text, so that a write costs little more than a copy.
pub struct Rendered {
    serial: u64,
    environment: Option<String>,
    salt: String,
    records: BTreeMap<RecordKey, Box<RawValue>>,
}

impl Rendered {
    pub fn new(state: &State) -> serde_json::Result<Self> {
        let State { serial, environment, salt, records } = state;
        let mut rendered =
            Self { serial: *serial, environment: environment.clone(), salt: salt.clone(), records: BTreeMap::new() };
        records.values().try_for_each(|record| rendered.put(record))?;
        Ok(rendered)
    }

    pub fn put(&mut self, record: &Record) -> serde_json::Result<()> {
        let indented = serde_json::to_string_pretty(record)?.replace('\n', "\n    ");
        // Copied, since the string has room to spare and the allocator would not take that back.
        self.records.insert(record.record_key(), serde_json::from_str::<&RawValue>(&indented)?.to_owned());
        Ok(())
    }

    pub fn remove(&mut self, key: &RecordKey) {
        self.records.remove(key);
    }

    /// The document under its next serial number.
    pub fn next_version(&mut self) -> serde_json::Result<Vec<u8>> {
        self.serial = self.serial.saturating_add(1);
        // A round size lets one write take the memory that the last one freed.
        let length: usize = self.records.values().map(|record| record.get().len() + ",\n    ".len()).sum();
        let mut bytes = Vec::with_capacity(length.next_power_of_two());
        serde_json::to_writer_pretty(
            &mut bytes,
            &Document {
                format_version: FORMAT_VERSION,
                serial: self.serial,
                environment: self.environment.clone(),
                salt: self.salt.clone(),
                resources: self.records.values().collect(),
            },
        )?;
        bytes.push(b'\n');
        Ok(bytes)
    }
}
