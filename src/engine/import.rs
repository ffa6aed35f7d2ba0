//! Adopts objects whose ids and secrets were learnt elsewhere, through specs that are not written yet.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::compare::pairing;
use super::refresh::Orphans;
use super::{Adoption, Engine};
use crate::resource::{Address, Identity, LiveValue};
use crate::secret::Text;
use crate::spec::Specs;
use crate::state::{Record, State, Status};
use crate::yaml::Diagnostic;

/// What is known of a declared resource's object before it is read.
pub struct Seed<'s> {
    pub address: &'s Address,
    pub id: Option<&'s str>,
    pub issued: &'s BTreeMap<String, Text>,
}

impl<'a> Engine<'a> {
    /// The same run, over other specs or another state.
    pub fn over(&self, specs: &'a Specs, state: &'a State) -> Self {
        Self {
            wait_overrides: self.wait_overrides.clone(),
            vault: Arc::clone(&self.vault),
            ..Self::new(specs, self.registry, state, Arc::clone(&self.context))
        }
    }

    /// These values stand for the variables of their names.
    pub fn lending(self, secrets: HashMap<String, Text>) -> Self {
        Self { lent_secrets: Arc::new(secrets), ..self }
    }

    /// Why no secret can be sealed, if that is so.
    pub fn missing_state_key(&self) -> Option<&str> {
        self.vault.missing_key()
    }

    /// The state with a provisional record for each id that a server assigned, since a name may fit several objects.
    pub fn state_with(&self, specs: &'a Specs, seeds: &[Seed]) -> State {
        let mut state = self.state.clone();
        let recorded: BTreeSet<_> = self.state.records.values().map(|record| &record.address).collect();
        let engine = self.over(specs, self.state);
        let places = engine.scopes(&[]);
        for Seed { address, id, issued } in seeds.iter().filter(|seed| !recorded.contains(seed.address)) {
            let assigned = self.registry.kind(&address.kind).is_some_and(|kind| kind.info().identity == Identity::Id);
            let scope = || places.scope(specs.connections.get(&address.connection)?);
            if let Some((id, scope)) = id.filter(|_| assigned).and_then(|id| Some((id, scope()?))) {
                let mut record = Record::new((*address).clone(), &scope, &address.name, id, Status::Created);
                record.id = Some(id.to_owned());
                self.seal(issued, &mut record);
                state.records.insert(record.record_key(), Arc::new(record));
            }
        }
        state
    }

    /// For an engine over `state_with`. `real` is the state without the provisional records.
    pub async fn adopt_seeds(&self, seeds: &[Seed<'_>], real: &State) -> Result<Vec<Adoption<'a>>, Vec<Diagnostic>> {
        let selection = super::scopes::kinds_of(seeds.iter().map(|seed| seed.address));
        let seeds: HashMap<_, _> = seeds.iter().map(|seed| (seed.address, seed)).collect();
        let subjects = self.refresh(&selection, Orphans::ReadNotable).await?;
        let adoptions = subjects.into_iter().filter(|subject| subject.resource.is_some()).filter_map(|mut subject| {
            let seed = seeds.get(&subject.address)?;
            subject.record.take_if(|record| !real.records.contains_key(&record.record_key()));
            let mut adoption = self.adoption(subject);
            self.pair_stand_ins(&mut adoption);
            let same_object = adoption.subject.live().is_some_and(|live| live.id.as_deref() == seed.id);
            if same_object && !seed.issued.is_empty() {
                adoption.record = adoption.record.or_else(|| adoption.subject.record.as_deref().cloned());
                adoption.record.iter_mut().for_each(|record| self.seal(seed.issued, record));
            }
            Some(adoption)
        });
        Ok(adoptions.collect())
    }

    fn pair_stand_ins(&self, adoption: &mut Adoption) {
        let Adoption { subject, changes, record: Some(record), .. } = adoption else { return };
        let paired = |path: &String| {
            let live = match subject.live()?.fields.get(path)? {
                LiveValue::Secret(value) => value.reveal().ok()?,
                _ => subject.live()?.value(path)?,
            };
            pairing(subject.desired.as_ref()?.fields.get(path)?.reveal().ok()?, live, &self.vault)
        };
        changes.retain(|change| {
            let Some(digest) = paired(&change.path) else { return true };
            record.applied.insert(change.path.clone(), Some(digest));
            false
        });
    }

    fn seal(&self, issued: &BTreeMap<String, Text>, record: &mut Record) {
        for (output, secret) in issued {
            if let Ok(sealed) = secret.reveal().and_then(|secret| self.vault.seal(secret)) {
                record.sealed.entry(output.clone()).or_insert(sealed);
            }
        }
    }
}
