//! Which drafts use which keys, and what a rotation would miss.

use std::collections::{BTreeMap, HashSet};

use super::{Candidate, Intake, Standing};
use crate::address::Address;
use crate::adopt::documents::Secret;
use crate::adopt::keys::{Key, Keys};
use crate::adopt::tree;
use crate::spec::Specs;
use crate::words::some_of;

impl Intake<'_> {
    /// Those that are being adopted, and those that the specs have already. Discovery sees no secret to compare with them.
    pub(super) fn keys(&self) -> Keys {
        if self.terraform.is_none() {
            return Keys::default();
        }
        let key = |address: &Address, id: Option<&str>, output: &String, secret| {
            Some(Key { address: address.clone(), id: id?.to_owned(), output: output.clone(), secret })
        };
        let mut keys = Vec::new();
        for Candidate { address, draft, .. } in &self.candidates {
            let issued = draft.issued.iter();
            keys.extend(
                issued.filter_map(|(output, secret)| key(address, draft.id.as_deref(), output, secret.clone())),
            );
        }
        let records = self.engine.state.records.values().filter(|record| !record.sealed.is_empty() && !record.retired);
        for record in records.filter(|record| self.engine.specs.position(&record.address).is_some()) {
            if keys.iter().all(|key| key.address != record.address) {
                let issued = self.engine.issued_secrets(record);
                keys.extend(issued.filter_map(|(output, secret)| key(&record.address, record.id(), output, secret)));
            }
        }
        Keys(keys)
    }

    /// Whether a candidate's spec, or a connection that is written for it, holds the key with this id.
    fn holds_key(&self, Candidate { address, draft, .. }: &Candidate, id: &str) -> bool {
        let mut specs = self.connections.get(&address.connection).into_iter().chain([&draft.spec]);
        draft.id.as_deref() != Some(id) && specs.any(|spec| tree::holds(spec, id))
    }

    pub(super) fn needs_state_key(&self) -> bool {
        let keys = self.keys();
        let needs =
            |it: &Candidate| !it.draft.issued.is_empty() || keys.0.iter().any(|key| self.holds_key(it, &key.id));
        self.candidates.iter().any(needs)
    }

    /// A spec is written once. So one that would lack a reference or its place in the order, only because something
    /// could not be read now, waits for the next run.
    pub(super) fn hold_back_dependents(&mut self) {
        let Some(state) = self.terraform.filter(|_| !self.offline) else { return };
        loop {
            let unknown = self.outcomes.iter().filter(|outcome| matches!(outcome.standing, Standing::Unknown(_)));
            let unknown: Vec<_> = unknown.flat_map(|outcome| &outcome.sources).filter_map(|it| state.at(it)).collect();
            let blocks: HashSet<_> = unknown.iter().map(|instance| &instance.block).collect();
            let waiting = |name: &str| format!("it depends on {name}, which is unknown");
            let unread =
                unknown.iter().filter_map(|it| Some((self.issuers.get(&it.address)?.clone(), waiting(&it.address))));
            let locked = self.keys().0.into_iter().filter_map(|Key { address, id, secret, .. }| {
                Some((id, format!("it uses {address}, whose secret is sealed: {}", secret.reveal().err()?)))
            });
            let awaited: Vec<_> = unread.chain(locked).collect();
            let verdicts = self.candidates.iter().map(|candidate| {
                let instances = candidate.draft.sources.iter().filter_map(|source| state.at(source));
                let block = instances.flat_map(|instance| &instance.dependencies).find(|block| blocks.contains(block));
                let key = awaited.iter().find(|(id, _)| self.holds_key(candidate, id));
                let reason = key.map(|(_, reason)| reason.clone()).or_else(|| block.map(|block| waiting(block)));
                reason.filter(|_| !candidate.declared).map(Standing::Unknown)
            });
            let verdicts = verdicts.collect();
            if !self.dismiss(verdicts) {
                return;
            }
        }
    }

    /// One for each key that something holds in another way than by a reference.
    pub(super) fn rotation_warnings(&self, specs: &Specs, variables: &BTreeMap<String, Secret>) -> Vec<String> {
        let adopted: HashSet<_> = self.drafts().flat_map(|(_, draft)| &draft.sources).collect();
        let instances = self.terraform.iter().flat_map(|state| state.instances());
        let staying: Vec<_> = instances.filter(|instance| !adopted.contains(&instance.address)).collect();
        let warning = |Key { address, id, output, secret }: Key| {
            let secret = secret.reveal().ok()?;
            let connections = self.sign_ins.iter().filter(|(name, credentials)| {
                credentials.contains(&id)
                    && specs.connections.get(*name).is_some_and(|it| !it.references.contains(&address))
            });
            let documents = self.drafts().filter(|(user, draft)| {
                let refers = specs.position(user).is_some_and(|at| specs.resources[at].references.contains(&address));
                user.connection != address.connection && tree::holds(&draft.spec, &id) && !refers
            });
            let in_variables = variables.values().filter(|variable| {
                variable.value.as_ref().is_some_and(|value| value.reveal().is_ok_and(|value| value.contains(secret)))
            });
            let in_terraform = staying.iter().filter(|instance| tree::holds(&instance.attributes, secret));
            let mut users: Vec<_> = (connections.map(|(name, _)| format!("Connection/{name}")))
                .chain(documents.map(|(user, _)| user.to_string()))
                .chain(in_variables.map(|variable| variable.user.clone()))
                .chain(in_terraform.map(|instance| instance.address.clone()))
                .collect();
            users.sort();
            users.dedup();
            let key = address.short();
            (!users.is_empty()).then(|| {
                format!(
                    "a rotation of {address} would not reach {}; in a spec, write $({key}.id) and $({key}.{output}) in place of the key",
                    some_of(&users)
                )
            })
        };
        self.keys().0.into_iter().filter_map(warning).collect()
    }
}
