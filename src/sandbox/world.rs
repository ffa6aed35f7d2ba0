//! The simulated cloud's objects, in a journal that several processes can share and that survives a kill.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Serialize, Deserialize)]
struct Entry {
    collection: String,
    key: String,
    /// When lagging reads start to show it, in real microseconds since the epoch.
    at: i64,
    /// Null deletes.
    value: Value,
}

/// Each object's versions, oldest first.
type Collection = BTreeMap<String, Vec<(i64, Value)>>;

pub struct World {
    path: PathBuf,
    /// Open, and locked, between `begin` and `end`.
    journal: Option<File>,
    length: u64,
    collections: BTreeMap<String, Collection>,
    pending: Vec<Entry>,
    /// Reads pass over the objects of this name.
    pub hidden: Option<String>,
}

impl World {
    pub fn new(folder: &Path) -> Self {
        Self {
            path: folder.join("world.jsonl"),
            journal: None,
            length: 0,
            collections: BTreeMap::new(),
            pending: Vec::new(),
            hidden: None,
        }
    }

    /// Takes the journal and catches up with it. A world that is only read leaves no file.
    pub fn begin(&mut self) -> io::Result<()> {
        // Windows cannot shorten a file that is open for appending.
        let mut journal = match File::options().read(true).write(true).open(&self.path) {
            Ok(journal) => journal,
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                (self.length, self.collections) = (0, BTreeMap::new());
                return Ok(());
            }
            Err(error) => return Err(error),
        };
        journal.lock()?;
        if journal.metadata()?.len() < self.length {
            (self.length, self.collections) = (0, BTreeMap::new());
        }
        let mut news = Vec::new();
        journal.seek(SeekFrom::Start(self.length))?;
        journal.read_to_end(&mut news)?;
        for line in news.split_inclusive(|byte| *byte == b'\n') {
            if !line.ends_with(b"\n") {
                // Its writer was killed.
                journal.set_len(self.length)?;
                break;
            }
            let entries: Vec<Entry> = serde_json::from_slice(line).map_err(|error| {
                io::Error::other(format!("{} is damaged ({error}); run `reconcile sandbox reset`", self.path.display()))
            })?;
            entries.iter().for_each(|entry| self.remember(entry));
            self.length += line.len() as u64;
        }
        self.journal = Some(journal);
        Ok(())
    }

    /// Saves what has changed since `begin`, as one line, and lets go of the journal.
    pub fn end(&mut self) -> io::Result<()> {
        let journal = self.journal.take();
        if self.pending.is_empty() {
            return Ok(());
        }
        let mut line = serde_json::to_vec(&std::mem::take(&mut self.pending))?;
        line.push(b'\n');
        let create = || {
            self.path.parent().map(fs::create_dir_all).transpose()?;
            let journal = File::options().create(true).truncate(false).write(true).open(&self.path)?;
            journal.lock().map(|()| journal)
        };
        let mut journal = journal.map_or_else(create, Ok)?;
        journal.seek(SeekFrom::End(0))?;
        journal.write_all(&line)?;
        self.length += line.len() as u64;
        Ok(())
    }

    pub fn has_changed(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Takes back what has changed since `begin`.
    pub fn undo(&mut self) {
        for Entry { collection, key, .. } in self.pending.drain(..) {
            self.collections.get_mut(&collection).and_then(|objects| objects.get_mut(&key)).and_then(Vec::pop);
        }
    }

    pub fn write(&mut self, collection: &str, key: &str, value: Value, at: i64) {
        let entry = Entry { collection: collection.to_owned(), key: key.to_owned(), at, value };
        self.remember(&entry);
        self.pending.push(entry);
    }

    fn remember(&mut self, Entry { collection, key, at, value }: &Entry) {
        self.collections
            .entry(collection.clone())
            .or_default()
            .entry(key.clone())
            .or_default()
            .push((*at, value.clone()));
    }

    pub fn read(&self, collection: &str, key: &str, as_of: i64) -> Option<&Value> {
        version(self.collections.get(collection)?.get(key)?, as_of).filter(|value| !is_named(&self.hidden, key, value))
    }

    pub fn scan<'w>(
        &'w self,
        collection: &str,
        prefix: &'w str,
        as_of: i64,
    ) -> impl Iterator<Item = (&'w str, &'w Value)> + use<'w> {
        let objects =
            self.collections.get(collection).into_iter().flat_map(|objects| objects.range(prefix.to_owned()..));
        let objects = objects.take_while(move |(key, _)| key.starts_with(prefix));
        let present = objects.filter_map(move |(key, versions)| Some((key.as_str(), version(versions, as_of)?)));
        present.filter(|(key, value)| !is_named(&self.hidden, key, value))
    }
}

fn is_named(name: &Option<String>, key: &str, value: &Value) -> bool {
    const NAMES: [&str; 8] = [
        "/resource_name",
        "/body/group_name",
        "/body/filter_name",
        "/body/display_name",
        "/body/spec/display_name",
        "/fields/name",
        "/fields/username",
        "/fields/metadata/name",
    ];
    name.as_deref()
        .is_some_and(|name| key == name || NAMES.iter().filter_map(|at| value.pointer(at)).any(|own| own == name))
}

fn version(versions: &[(i64, Value)], as_of: i64) -> Option<&Value> {
    versions.iter().rfind(|(at, _)| *at <= as_of).map(|(_, value)| value).filter(|value| !value.is_null())
}
