//! Admits drafts: those that nothing manages yet, each under a name of its own.

mod harvest;
mod key_users;
mod order;

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;

pub use self::harvest::Harvest;
use self::order::Order;
use super::documents::{document_name, unique};
use super::references::Directory;
use super::taken::{Taken, place};
use super::tree;
use crate::address::Address;
use crate::engine::{Engine, Inventory, ResourceState, Selection, Stranger};
use crate::resource::{AnyKind, Change, Desired, Draft, Identity, Omission, TerraformState};
use crate::yaml::{Diagnostic, Offline, Span};

/// Collects the drafts that discovery or a Terraform state offers, until `finish` turns them into specs and records.
pub struct Intake<'e> {
    pub(super) engine: &'e Engine<'e>,
    selection: &'e Selection,
    pub(super) taken: Taken,
    managed: Directory<'e>,
    /// The addresses that the specs or the state use.
    used: HashSet<Address>,
    /// By name: the specs, with `type`, of connections that are not declared yet.
    pub(super) connections: BTreeMap<String, Value>,
    candidates: Vec<Candidate>,
    pub outcomes: Vec<Outcome>,
    /// What discovery found and a program keeps for itself, with that program's name.
    left_out: Vec<(Address, &'static str)>,
    /// The state that the drafts come from.
    pub(super) terraform: Option<&'e TerraformState>,
    /// It is a dry run that asks no server.
    pub(super) offline: bool,
    /// By the name of a declared connection: its credentials, as far as they are known.
    pub(super) sign_ins: BTreeMap<String, Vec<String>>,
    /// By Terraform's address: the id of each instance that issued a secret.
    issuers: HashMap<String, String>,
    /// The drafts that are not selected, and whose objects the specs have from an earlier run.
    adopted_before: Vec<(Address, Draft)>,
    /// It holds only while the candidates stay as they are.
    order: Option<Order>,
}

/// A draft that was admitted.
struct Candidate {
    kind: &'static dyn AnyKind,
    address: Address,
    place: String,
    draft: Draft,
    /// The specs have it already, at `address`, so it is only recorded.
    declared: bool,
    /// Where the live value was taken in place of the draft's.
    copied: Option<Vec<Change>>,
}

pub struct Outcome {
    /// An address, or as much of one as is known.
    pub name: String,
    /// Terraform's addresses.
    pub sources: Vec<String>,
    pub standing: Standing,
    pub copied: Vec<Change>,
    /// Where it differs from its spec all the same.
    pub changes: Vec<Change>,
    pub omissions: Vec<Omission>,
}

#[derive(Clone, PartialEq)]
pub enum Standing {
    Adopted,
    Managed,
    Skipped(String),
    /// It could not be read or recorded now, and another run may do better.
    Unknown(String),
}

impl Outcome {
    pub(super) fn of(name: String, standing: Standing) -> Self {
        Self { name, sources: Vec::new(), standing, copied: Vec::new(), changes: Vec::new(), omissions: Vec::new() }
    }
}

impl Candidate {
    fn outcome(self, standing: Standing) -> Outcome {
        let copied = self.copied.unwrap_or_default();
        let Draft { sources, omissions, .. } = self.draft;
        Outcome { sources, copied, omissions, ..Outcome::of(self.address.to_string(), standing) }
    }

    fn desired(&self) -> Result<Desired, String> {
        let spec = tree::to_node(&self.draft.spec, &Span::nowhere());
        self.kind.desire(&self.draft.name, &spec, &Offline).map_err(|problems| invalid(&problems))
    }
}

fn invalid<'p>(problems: impl IntoIterator<Item = &'p Diagnostic>) -> String {
    let messages: Vec<_> = problems.into_iter().map(|problem| problem.message.as_str()).collect();
    format!("its spec would not be valid: {}", messages.join("; "))
}

impl<'e> Intake<'e> {
    /// `resources` is what has been read of the declared resources.
    pub(super) fn new(engine: &'e Engine<'e>, selection: &'e Selection, resources: &[ResourceState<'e>]) -> Self {
        let declared = engine.specs.resources.iter().map(|resource| &resource.address);
        Self {
            engine,
            selection,
            taken: Taken::new(engine, &engine.scopes(resources), resources),
            managed: Directory::of_managed(engine, resources.iter()),
            used: declared.chain(engine.state.records.values().map(|record| &record.address)).cloned().collect(),
            connections: BTreeMap::new(),
            candidates: Vec::new(),
            outcomes: Vec::new(),
            left_out: Vec::new(),
            terraform: None,
            offline: false,
            sign_ins: BTreeMap::new(),
            issuers: HashMap::new(),
            adopted_before: Vec::new(),
            order: None,
        }
    }

    /// `obstacle` is what becomes of the draft if it is selected, where it is known that it cannot be adopted.
    pub(super) fn offer(
        &mut self,
        kind: &'static dyn AnyKind,
        connection: &str,
        scope: Option<String>,
        draft: Draft,
        obstacle: Option<Standing>,
    ) {
        let issued_id = draft.id.as_ref().filter(|_| !draft.issued.is_empty());
        self.issuers.extend(draft.sources.first().cloned().zip(issued_id.cloned()));
        let name = document_name(draft.label.as_ref().unwrap_or(&draft.name));
        let mut candidate = Candidate {
            kind,
            address: Address { kind: kind.info().name.to_owned(), name, connection: connection.to_owned() },
            place: place(scope, connection),
            draft: Draft { spec: tree::pruned(draft.spec), ..draft },
            declared: false,
            copied: None,
        };
        let by_remote_name = Address { name: candidate.draft.name.clone(), ..candidate.address.clone() };
        let excluded = [&candidate.address, &by_remote_name].map(|address| !self.selection.includes(address));
        if let Some(keeper) = candidate.draft.kept_by {
            return self.left_out.extend((excluded != [true; 2]).then_some((by_remote_name, keeper)));
        }
        let verdict = match excluded {
            [true, true] => {
                self.pass_over(&mut candidate);
                Err(Standing::Skipped("it is not selected".into()))
            }
            _ => obstacle.map_or_else(|| self.admit(&mut candidate), Err),
        };
        match verdict {
            Ok(()) => self.candidates.push(candidate),
            // Discovery tells only of what it was asked for and is new.
            Err(standing)
                if candidate.draft.sources.is_empty() && (standing == Standing::Managed || excluded == [true; 2]) => {}
            Err(standing) => self.outcomes.push(candidate.outcome(standing)),
        }
    }

    /// What was offered, for those who only want to know that it exists.
    pub fn into_inventory(mut self) -> Inventory {
        self.name_after_owners();
        let mut inventory = Inventory::default();
        for candidate in self.candidates {
            let desired = candidate.kind.info().is_entry_set().then(|| candidate.desired().ok()).flatten();
            let entries = desired.map_or_else(Vec::new, |desired| desired.fields.keys().cloned().collect());
            inventory.strangers.push(Stranger { address: candidate.address, scope: candidate.place, entries });
        }
        for Outcome { name, standing, .. } in self.outcomes {
            match (standing, Address::try_from(name.clone())) {
                (Standing::Skipped(_), Ok(address)) if address.name != "*" => {
                    inventory.strangers.push(Stranger { address, scope: String::new(), entries: Vec::new() })
                }
                (Standing::Skipped(why) | Standing::Unknown(why), _) => inventory.unread.push((name, why)),
                (Standing::Adopted | Standing::Managed, _) => {}
            }
        }
        inventory
    }

    /// Whether a draft on this connection was admitted.
    pub(super) fn uses(&self, connection: &str) -> bool {
        self.candidates.iter().any(|candidate| candidate.address.connection == connection)
    }

    fn pass_over(&mut self, candidate: &mut Candidate) {
        candidate.draft.omissions.clear();
        let Some(desired) = self.terraform.and_then(|_| candidate.desired().ok()) else { return };
        let holder = self.holder_of(candidate, &desired).filter(|holder| self.used.contains(holder));
        self.adopted_before.extend(holder.cloned().map(|holder| (holder, candidate.draft.clone())));
    }

    /// The resource that has the candidate's object already.
    fn holder_of(&self, candidate: &Candidate, desired: &Desired) -> Option<&Address> {
        let info = candidate.kind.info();
        let holder = |mark: &String| self.taken.holder(&candidate.place, info, mark);
        match info.identity {
            Identity::Entries => desired.fields.keys().map(holder).collect::<Option<Vec<_>>>()?.first().copied(),
            _ => candidate.draft.id.as_ref().and_then(holder).or_else(|| holder(&desired.key)),
        }
    }

    fn admit(&mut self, candidate: &mut Candidate) -> Result<(), Standing> {
        let info = candidate.kind.info();
        let holder = |mark: &String| self.taken.holder(&candidate.place, info, mark);
        let by_id = candidate.draft.id.as_ref().and_then(holder);
        let desired =
            candidate.desired().map_err(|reason| by_id.map_or(Standing::Skipped(reason), |_| Standing::Managed))?;
        if let Some(other) = self.holder_of(candidate, &desired).cloned() {
            let mut records = self.engine.state.records.values();
            let is_new = !self.used.contains(&other);
            let is_twin = info.identity == Identity::Id
                && by_id.is_none()
                && (is_new || records.any(|record| record.address == other && record.id().is_some()));
            if is_twin {
                return Err(Standing::Skipped(format!("specs could not tell it from {other}; rename one of the two")));
            }
            if candidate.draft.sources.is_empty() {
                return Err(Standing::Managed);
            }
            if let Some(first) = self.candidates.iter_mut().find(|first| first.address == other) {
                first.draft.sources.append(&mut candidate.draft.sources);
                first.draft.omissions.append(&mut candidate.draft.omissions);
                return Err(Standing::Managed);
            }
            (candidate.address, candidate.declared) = (other, true);
            let at = self.engine.specs.position(&candidate.address).ok_or(Standing::Managed)?;
            if self.engine.specs.resources[at].external {
                return Err(Standing::Skipped("the specs declare it as `external`".into()));
            }
        }
        if let Some(reason) =
            self.engine.missing_state_key().filter(|_| !self.offline && !candidate.draft.issued.is_empty())
        {
            return Err(Standing::Unknown(format!("its secret has to be sealed into the state, but {reason}")));
        }
        let removed = self.engine.specs.removals.of(&candidate.address);
        if let Some(removed) = removed.filter(|_| !self.used.contains(&candidate.address)) {
            let reason = format!("{} removes an earlier object of its name; delete that line first", removed.span);
            return Err(Standing::Skipped(reason));
        }
        if !candidate.declared {
            self.name(candidate, &desired);
        }
        Ok(())
    }

    fn name(&mut self, candidate: &mut Candidate, desired: &Desired) {
        let Candidate { kind, address, place, draft, .. } = candidate;
        let info = kind.info();
        let is_entries = info.is_entry_set();
        let in_use = |name: &str| {
            let named = Address { name: name.to_owned(), ..address.clone() };
            self.used.contains(&named)
                || self.taken.holder(place, info, &named.to_string()).is_some()
                || (is_entries && self.taken.holder(place, info, name).is_some())
        };
        address.name = unique(&address.name, "-", in_use);
        let whole = address.to_string();
        let marks = (!is_entries).then_some(&desired.key).into_iter().chain(&draft.id).chain([&whole]);
        self.taken.add(place, info, marks.map(String::as_str), address);
    }

    /// A grant that is called by its principal's id is better called by that resource's name.
    fn name_after_owners(&mut self) {
        let directory = self.directory();
        let mut used: HashSet<_> = self.candidates.iter().map(|candidate| candidate.address.clone()).collect();
        for Candidate { kind, address, place, draft, declared, .. } in &mut self.candidates {
            let named = Address { name: directory.with_names(address), ..address.clone() };
            if *declared || named == *address {
                continue;
            }
            let spec = tree::to_node(&draft.spec, &Span::nowhere());
            let meaning = |name: &str| {
                let Desired { key, fields, .. } = kind.desire(name, &spec, &Offline).ok()?;
                Some((key, fields.values().map(|value| value.shown().to_owned()).collect::<Vec<_>>()))
            };
            let is_nameless = kind.info().is_entry_set() || meaning(&draft.name) == meaning(&named.name);
            if draft.label.is_none() && !is_nameless {
                continue;
            }
            let free = !self.used.contains(&named) && self.taken.holder(place, kind.info(), &named.name).is_none();
            if free && used.insert(named.clone()) {
                if draft.label.is_none() {
                    draft.name.clone_from(&named.name);
                }
                *address = named;
            }
        }
    }

    /// The drafts whose objects the specs will have, with their addresses there.
    fn drafts(&self) -> impl Iterator<Item = (&Address, &Draft)> {
        let earlier = self.adopted_before.iter().map(|(address, draft)| (address, draft));
        self.candidates.iter().map(|candidate| (&candidate.address, &candidate.draft)).chain(earlier)
    }

    fn directory(&self) -> Directory<'e> {
        let mut directory = self.managed.clone();
        for Candidate { address, draft, .. } in &self.candidates {
            let id = draft.id.as_deref().map(|id| ("id", id));
            let outputs = draft.outputs.iter().map(|(output, value)| (output.as_str(), value.as_str()));
            directory.add(address, outputs.chain(id).chain([("name", draft.name.as_str())]));
        }
        directory
    }
}
