//! Who changed what, when, and from which commit.

mod author;
mod format;
mod git;
mod index;
mod journal;
mod run;

pub use git::{Checkout, Lineage};
pub use index::{Index, Object};
pub use journal::Journal;
pub use run::{Change, Ending, Field, Outcome, Run, Stamp, shown};
