//! What must hold after every run, however it ended. It is judged from the specs, the command line, the cloud,
//! the state files and the output, and knows nothing of the engine.

mod deletion;
mod records;
mod success;

pub use self::success::exactly_what_is_declared;
use super::census::Object;
use super::request::Request;
use super::specs::Specs;
use super::team::{Record, Team};
use super::trouble::Trouble;
use super::verdict::Verdict;
use crate::harness::Run;

/// One run, seen from outside.
pub struct Scene<'a> {
    pub team: Team,
    pub specs: &'a Specs,
    pub request: &'a Request,
    pub trouble: &'a Trouble,
    /// Reads still trailed an earlier run's writes when it began.
    pub began_in_lag: bool,
    pub run: &'a Run,
    pub before: &'a [Record],
    pub after: &'a [Record],
}

impl Scene<'_> {
    /// Also notes who owns each object now, and which secret it was sent.
    pub fn judge(&self, objects: &mut [Object], deleted: &[Object]) -> Verdict {
        deleted.iter().try_for_each(|object| self.deleted_only_as_asked(object, deleted))?;
        self.idle_selector_is_reported()?;
        for object in objects.iter_mut() {
            self.recorded_while_owned(object)?;
            self.protection_is_kept(object)?;
            self.note_the_secret(object);
        }
        self.nothing_is_made_twice(objects)?;
        self.only_what_was_reviewed(objects, deleted)?;
        self.reports_are_true(objects)
    }

    /// Whether a line of progress gave one of these words to the address.
    fn reports(&self, words: &[&str], address: &str) -> bool {
        self.run.stderr.lines().any(|line| {
            let mut said = line.split_whitespace();
            said.next().is_some_and(|word| words.contains(&word))
                && said.next().is_some_and(|named| named.trim_end_matches(':') == address)
        })
    }
}
