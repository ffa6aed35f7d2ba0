//! What the gate is told, and what it answers.

use std::collections::BTreeSet;

use super::permit::{DeletePermit, ForgetPermit};
use crate::address::{Address, Pattern};

/// The facts about one record and its object.
#[derive(Clone, Debug)]
pub struct Case {
    pub purpose: Purpose,
    /// The address that the plan shows.
    pub address: Address,
    /// The addresses in its record and its `previously`, and that of a document whose `previously` lists it.
    pub other_addresses: Vec<Address>,
    /// The kind, scope and key in its record.
    pub kind: String,
    pub scope: String,
    pub key: String,
    pub reading: Reading,
    /// It is unread only until something that its connection uses has been made.
    pub awaits_connection: bool,
    /// Its record is only an intent, and the object differs from that in this field.
    pub unlike_intent: Option<String>,
    /// An earlier run sent its delete, and the object under its name is not as it was then.
    pub changed_since_delete: bool,
    /// It is protected by its record, or by a document at any of its addresses.
    pub protected: bool,
    pub holds_data: bool,
    /// Its contents are what refers to it.
    pub held_by_referrers: bool,
    /// It gives access, and the record says enough to revoke it unseen.
    pub is_grant: bool,
    /// Why the server would refuse the delete.
    pub undeletable: Option<String>,
    pub named_by: Option<Mention>,
    pub contents: Contents,
    /// It was seen to hold no data, and to have no reader.
    pub unused: bool,
    /// What the `Removed` document that asks for this says, if there is one.
    pub terms: Option<Terms>,
    /// A resource that uses it, and that is unknown.
    pub unknown_user: Option<Address>,
    /// Of an entry set, the entries that it lets go of.
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, Default)]
pub struct Terms {
    pub allow_data_loss: bool,
    pub only_if_unused: bool,
    /// The connections on which the state has a record at the document's address.
    pub connections: BTreeSet<String>,
}

/// Why the object or the record is to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// `--prune`, a `Removed` document or `destroy`.
    Delete,
    Replace,
    /// An earlier run retired it, or sent its delete.
    Finish,
    /// Entries have left a document that stays.
    Revoke,
    /// This program made it, and the one reply that held its secret was lost.
    Discard,
    /// Its object has vanished, and the record of another is to take its place.
    Supersede,
    /// It is the intent of a create that did not succeed.
    Withdraw,
    /// The user lets go of it, with `external: true`, `keep: true` or `state forget`.
    Release,
}

/// What is known of the recorded object.
#[derive(Clone, Debug, PartialEq)]
pub enum Reading {
    Unread,
    Unreadable(String),
    Present,
    AbsentOnce,
    /// A second, independent read agrees.
    AbsentTwice,
    /// It cannot be seen, but was created so lately that this proves nothing.
    Settling,
    /// The server refused every attempt to create it.
    NeverCreated,
}

/// A document that needs the object, or may.
#[derive(Clone, Debug)]
pub enum Mention {
    /// A field of this document names it.
    InField(Address),
    /// This document seems to declare it, through another URL of the same server.
    ElsewhereAs(Address),
    /// This document declares it within itself, as a network does a subnet.
    Within(Address),
    /// This document may declare it, but could not be read.
    Possibly(Address),
}

/// What a delete would take with it.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Contents {
    #[default]
    Unasked,
    Unreadable(String),
    Read {
        /// What is not ours, or is not being deleted, as people call it.
        staying: Vec<String>,
        /// What was to be deleted, and is unknown.
        unknown: Option<Address>,
    },
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub path: String,
    /// Another document declares it, or another record that stays holds it.
    pub shared: bool,
}

/// What the command line says.
#[derive(Clone, Copy, Default)]
pub struct Flags<'a> {
    pub excludes: &'a [Pattern],
    pub allow_data_loss: &'a [Pattern],
}

#[derive(Debug)]
pub enum Decision {
    Delete(DeletePermit),
    /// The record goes, and nothing is sent.
    Forget(ForgetPermit),
    Keep(Hold),
}

/// Why both the object and the record stay.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hold {
    Excluded,
    /// The run goes on without it.
    Orphan(String),
    /// The run goes on, and ends as incomplete.
    Unknown(String),
    /// The run does not start.
    Blocked(String),
    /// Nothing speaks against the delete so far. Ask again with its contents.
    NeedsContents,
}

impl Case {
    /// A case with nothing against it but what `reading` says.
    pub fn new(purpose: Purpose, address: &Address, scope: &str, key: &str, reading: Reading) -> Self {
        Self {
            purpose,
            address: address.clone(),
            other_addresses: Vec::new(),
            kind: address.kind.clone(),
            scope: scope.to_owned(),
            key: key.to_owned(),
            reading,
            awaits_connection: false,
            unlike_intent: None,
            changed_since_delete: false,
            protected: false,
            holds_data: false,
            held_by_referrers: false,
            is_grant: false,
            undeletable: None,
            named_by: None,
            contents: Contents::Unasked,
            unused: false,
            terms: None,
            unknown_user: None,
            entries: Vec::new(),
        }
    }

    /// Whether a delete would be sent. A grant is revoked even if it reads as absent.
    pub(super) fn sends_delete(&self) -> bool {
        match self.purpose {
            Purpose::Supersede | Purpose::Withdraw | Purpose::Release => false,
            Purpose::Replace | Purpose::Revoke | Purpose::Discard => true,
            Purpose::Delete | Purpose::Finish => self.is_grant || self.reading != Reading::AbsentTwice,
        }
    }
}
