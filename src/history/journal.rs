//! The history's folder. Runs are numbered, and each has a file for its start and one for its end, which never change.
//!
//! Only the index is rewritten. It may lag or be lost: whoever opens the folder takes in the runs that it lacks.

use std::collections::{BTreeSet, HashSet};
use std::pin::pin;
use std::sync::Arc;

use futures::stream::{self, Stream, StreamExt};
use jiff::{SignedDuration, Timestamp};

use super::format::{Flaw, decode, encode};
use super::index::Index;
use super::run::{Ending, Run};
use crate::state::{Folder, State};

const INDEX: &str = "index";
const START: &str = "start";
const END: &str = "end";
const READS_AT_ONCE: usize = 16;
const CLOCK_SKEW: SignedDuration = SignedDuration::from_hours(24);
/// Higher numbers are not this program's.
const LAST_NUMBER: u64 = 9_999_999;

pub struct Journal {
    folder: Arc<dyn Folder>,
    index: Index,
    /// The last run, if it has no end, as far as the state tells of it.
    open: Option<Run>,
    /// About files that were passed over.
    pub warnings: Vec<String>,
}

enum Entry {
    Absent,
    Unusable(String),
    Started(Run),
    Ended(Run),
}

fn file_name(number: u64, part: &str) -> String {
    format!("{number:06}.{part}")
}

fn number_of(name: &str) -> Option<u64> {
    let (number, part) = name.split_once('.')?;
    let is_ours = |number: &u64| [START, END].contains(&part) && file_name(*number, part) == name;
    number.parse().ok().filter(is_ours).filter(|number| *number <= LAST_NUMBER)
}

async fn read(folder: &dyn Folder, name: &str) -> Result<Option<Vec<u8>>, String> {
    folder.read(name).await.map_err(|reason| format!("cannot read the history {folder}: {reason}"))
}

async fn entry(folder: &dyn Folder, number: u64) -> Result<Entry, String> {
    for (part, entry) in [(END, Entry::Ended as fn(Run) -> Entry), (START, Entry::Started)] {
        let name = file_name(number, part);
        if let Some(bytes) = read(folder, &name).await? {
            let unusable = |flaw| Entry::Unusable(format!("{folder}/{name} is left out of the history: {flaw}"));
            return Ok(decode(&bytes).map_or_else(unusable, entry));
        }
    }
    Ok(Entry::Absent)
}

fn entries(
    folder: &dyn Folder,
    numbers: impl Iterator<Item = u64>,
) -> impl Stream<Item = Result<(u64, Entry), String>> {
    stream::iter(numbers)
        .map(move |number| async move { Ok((number, entry(folder, number).await?)) })
        .buffered(READS_AT_ONCE)
}

impl Journal {
    /// Writes nothing. `state` is the one beside the folder, unless that cannot be read.
    pub async fn open(folder: Arc<dyn Folder>, state: Option<&State>) -> Result<Self, String> {
        let mut journal =
            Self { folder: Arc::clone(&folder), index: Index::default(), open: None, warnings: Vec::new() };
        match read(folder.as_ref(), INDEX).await?.map(|bytes| decode::<Index>(&bytes)) {
            Some(Ok(index)) if index.through <= LAST_NUMBER => journal.index = index,
            Some(Err(flaw @ Flaw::Newer)) => return Err(format!("cannot read the history {folder}: {flaw}")),
            found => {
                journal
                    .warnings
                    .extend(found.map(|_| format!("{folder}/{INDEX} is damaged; the next change rebuilds it")));
                // The list only bridges gaps in the numbers, so a store that refuses it will do.
                let names = folder.names().await.unwrap_or_default();
                let numbers: BTreeSet<_> = names.iter().filter_map(|name| number_of(name)).collect();
                let mut listed = pin!(entries(folder.as_ref(), numbers.into_iter()));
                while let Some((number, entry)) = listed.next().await.transpose()? {
                    journal.take_in(number, entry);
                }
            }
        }
        loop {
            let number = journal.index.through + 1;
            match entry(folder.as_ref(), number).await? {
                Entry::Absent => break,
                entry => journal.take_in(number, entry),
            }
        }
        if let Some((run, state)) = journal.open.as_mut().zip(state) {
            run.complete_from(state);
            journal.index.take_in(run);
        }
        Ok(journal)
    }

    fn take_in(&mut self, number: u64, entry: Entry) {
        (self.index.through, self.open) = (number, None);
        match entry {
            Entry::Absent => {}
            Entry::Unusable(warning) => self.warnings.push(warning),
            Entry::Started(run) => self.open = Some(run),
            Entry::Ended(run) => self.index.take_in(&run),
        }
    }

    pub fn index(&self) -> &Index {
        &self.index
    }

    /// Whether the last run has no end.
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Newest first. `running` says that the lock is held, so that a last run without an end may still be at work.
    pub async fn runs(&mut self, since: Option<Timestamp>, running: bool) -> Result<Vec<Run>, String> {
        // Machines' clocks differ, so one run that is a little too old does not end the search.
        let is_long_before = |run: &Run| since.is_some_and(|since| since.duration_since(run.stamp.at) > CLOCK_SKEW);
        let (mut runs, folder) = (Vec::new(), Arc::clone(&self.folder));
        let mut found = pin!(entries(folder.as_ref(), (1..=self.index.through).rev()));
        while let Some((number, entry)) = found.next().await.transpose()? {
            let run = match entry {
                Entry::Absent => continue,
                Entry::Unusable(warning) => {
                    self.warnings.retain(|earlier| *earlier != warning);
                    self.warnings.push(warning);
                    continue;
                }
                Entry::Ended(run) => run,
                Entry::Started(run) if number < self.index.through => Run { result: Ending::Killed, ..run },
                Entry::Started(run) => {
                    let result = if running { Ending::Running } else { Ending::Killed };
                    Run { result, ..self.open.take().unwrap_or(run) }
                }
            };
            if is_long_before(&run) {
                break;
            }
            runs.extend(since.is_none_or(|since| run.stamp.at >= since).then_some(run));
        }
        Ok(runs)
    }

    /// For the holder of the lock, before it changes the state: ends a run that left no end.
    pub async fn close_killed(&mut self) -> Result<(), String> {
        let Some(run) = self.open.take() else { return Ok(()) };
        self.add(self.index.through, END, &Run { result: Ending::Killed, ..run }).await?;
        self.save_index().await
    }

    /// `end` is to follow, whether or not this succeeds.
    pub async fn start(&mut self, run: &Run) -> Result<(), String> {
        self.add(self.index.through + 1, START, run).await
    }

    /// A run that changes the state in one write needs no start.
    pub async fn end(&mut self, run: &Run) -> Result<(), String> {
        self.append(run).await?;
        self.index.take_in(run);
        self.save_index().await
    }

    /// Adds the runs that this folder lacks, and takes the source's index, which goes with its state.
    pub async fn import(&mut self, source: &mut Self) -> Result<(), String> {
        self.close_killed().await?;
        let known: HashSet<_> = self.runs(None, false).await?.into_iter().map(|run| run.id).collect();
        for run in source.runs(None, false).await?.iter().rev().filter(|run| !known.contains(&run.id)) {
            self.append(run).await?;
        }
        let through = self.index.through;
        self.index.clone_from(&source.index);
        self.index.through = through;
        Ok(())
    }

    async fn append(&mut self, run: &Run) -> Result<(), String> {
        self.add(self.index.through + 1, END, run).await?;
        self.index.through += 1;
        Ok(())
    }

    async fn add(&self, number: u64, part: &str, run: &Run) -> Result<(), String> {
        self.folder.add(&file_name(number, part), encode(run)).await.map_err(|reason| self.unwritable(&reason))
    }

    async fn save_index(&mut self) -> Result<(), String> {
        self.index.drop_unnamed_runs();
        self.folder.replace(INDEX, encode(&self.index)).await.map_err(|reason| self.unwritable(&reason))
    }

    fn unwritable(&self, reason: &str) -> String {
        format!("cannot write the history {}: {reason}", self.folder)
    }
}
