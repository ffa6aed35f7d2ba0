//! A reset as the user is asked about it, and as the history keeps it.

use serde_json::json;

use crate::address::Address;
use crate::engine::{Answer, Refusal};
use crate::history::{Change, Ending, Field, Outcome, Run, Stamp};
use crate::providers::kafka::position::Position;
use crate::resource::{Cause, Context, Health, ProviderError};
use crate::selector::Labels;
use crate::yaml::Diagnostic;

pub struct Reset {
    pub address: Address,
    pub scope: String,
    pub moves: Vec<Move>,
    /// What else it does, and what the moves do not tell.
    pub notes: Vec<String>,
    /// Otherwise everything is where it should be.
    pub has_work: bool,
    /// A run that was cut short has made the moves, and this one only tidies up.
    pub was_made_earlier: bool,
    pub(super) key: String,
    pub(super) labels: Labels,
    pub(super) file: String,
}

/// Two positions of one partition, without secrets.
pub struct Move {
    pub old: Position,
    pub new: Position,
}

pub enum Event<'e> {
    Began(&'e str),
    Waiting(&'e Health),
    /// The old positions are known. It comes before they are changed, and again if the service corrects them.
    Replacing(&'e Reset),
}

/// The user's permission to run a reset.
pub struct Approval(());

impl Approval {
    pub fn of(answer: &Answer) -> Result<Self, Refusal> {
        let unchanged = |why: &str| Diagnostic::general(format!("nothing was changed: {why}"));
        Err(Refusal::Because(match answer {
            Answer::Yes => return Ok(Self(())),
            Answer::Interrupted => return Err(Refusal::Interrupted),
            Answer::No => unchanged("the answer was not yes"),
            Answer::CannotAsk => {
                unchanged("there is no terminal to ask on").help("pass --yes to go ahead without asking")
            }
        }))
    }

    pub(super) fn open_clients(self, context: &Context) {
        context.allow_writes();
    }
}

impl Reset {
    /// A reset to these takes this one back.
    pub fn way_back(&self) -> Vec<&Position> {
        self.moves.iter().map(|it| &it.old).collect()
    }

    /// Its entry in the history, as it begins.
    pub fn as_run(&self) -> Run {
        let mut run = Run::new(Stamp::now("offsets reset"), Ending::Running, Vec::new());
        self.write_into(&mut run, Outcome::Unknown, None);
        run
    }

    pub fn conclude(&self, run: &mut Run, outcome: &Result<(), ProviderError>) {
        match outcome {
            Ok(()) => self.write_into(run, Outcome::Done, None),
            Err(error) if error.cause == Cause::Stopped => self.write_into(run, Outcome::Interrupted, None),
            Err(error) => self.write_into(run, Outcome::Failed, Some(error.to_string())),
        }
    }

    fn write_into(&self, run: &mut Run, result: Outcome, reason: Option<String>) {
        let field = |Move { old, new }: &Move| Field {
            path: old.label(),
            live: old.offset_text(),
            desired: new.offset_text(),
            drift: false,
            entry: false,
            replaces: Vec::new(),
        };
        run.previous_offsets = Some(json!(self.way_back()));
        run.changes = vec![Change {
            address: self.address.clone(),
            previously: None,
            action: Change::RESET.to_owned(),
            result,
            reason,
            scope: Some(self.scope.clone()),
            key: Some(self.key.clone()),
            former_key: None,
            labels: self.labels.clone(),
            file: self.file.clone(),
            exists: None,
            in_effect: false,
            named_entries: None,
            before: None,
            fields: self.moves.iter().filter(|it| it.old != it.new).map(field).collect(),
        }];
    }
}

/// Why a command ends before it has changed anything.
pub(super) fn problem(verb: &str, address: &Address, why: impl std::fmt::Display) -> Vec<Diagnostic> {
    vec![Diagnostic::general(format!("cannot {verb} the offsets of {address}: {why}"))]
}
