//! Adopts objects whose ids and secrets were learnt elsewhere, through specs that are not written yet.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::adopt::Adoption;
use super::diff::pairing;
use super::refresh::Orphans;
use super::request::Selection;
use super::runtime::Engine;
use super::values::STAND_IN;
use crate::address::Address;
use crate::resource::{Identity, LiveValue, Observation};
use crate::secret::Text;
use crate::spec::{ConnectionSpec, Specs};
use crate::state::{Record, State};
use crate::yaml::Diagnostic;

/// What is known of a declared resource's object before it is read.
pub struct Seed<'s> {
    pub address: &'s Address,
    pub id: Option<&'s str>,
    pub issued: &'s BTreeMap<String, Text>,
}

impl<'a> Engine<'a> {
    /// The state with a provisional record for each id that a server assigned, since a name may fit several objects.
    pub fn state_with(&self, specs: &'a Specs, seeds: &[Seed]) -> State {
        let mut state = self.state.clone();
        let recorded: BTreeSet<_> = self.state.records.values().map(|record| &record.address).collect();
        let engine = self.over(specs, self.state);
        let scopes = engine.scopes(&[]);
        for Seed { address, id, issued } in seeds.iter().filter(|seed| !recorded.contains(seed.address)) {
            let assigned = self.registry.kind(&address.kind).is_some_and(|kind| kind.info().identity == Identity::Id);
            // Where only the server knows the scope, the connection's type stands for it.
            let scope_of = |connection: &ConnectionSpec| {
                scopes.scope(connection).unwrap_or_else(|| connection.connection_type.name().to_owned())
            };
            let scope = || specs.connections.get(&address.connection).map(scope_of);
            if let Some((id, scope)) = id.filter(|_| assigned).and_then(|id| Some((id, scope()?))) {
                let mut record = Record::found((*address).clone(), &scope, &address.name, id, Some(id));
                self.seal(issued, &mut record);
                state.records.insert(record.record_key(), Arc::new(record));
            }
        }
        // One that was adopted without its secret has to give it to the specs that use it.
        let issuing: Vec<_> = seeds.iter().filter(|seed| !seed.issued.is_empty()).collect();
        for record in state.records.values_mut().filter(|record| !record.retired) {
            let is_its = |seed: &&Seed| *seed.address == record.address && seed.id == record.id();
            if let Some(seed) = issuing.iter().copied().find(is_its) {
                self.seal(seed.issued, Arc::make_mut(record));
            }
        }
        state
    }

    /// The secrets that a record holds, by the names of their outputs.
    pub fn issued_secrets<'r>(&self, record: &'r Record) -> impl Iterator<Item = (&'r String, Text)> {
        record.sealed.iter().map(|(output, sealed)| (output, self.vault.open(sealed)))
    }

    /// For an engine over `state_with`. `real` is the state without the provisional records.
    pub async fn adopt_seeds(&self, seeds: &[Seed<'_>], real: &State) -> Result<Vec<Adoption<'a>>, Vec<Diagnostic>> {
        let selection = Selection::kinds_of(seeds.iter().map(|seed| seed.address));
        let seeds: HashMap<_, _> = seeds.iter().map(|seed| (seed.address, seed)).collect();
        let resources = self.refresh(&selection, Orphans::Notable).await?;
        let adoptions =
            resources.into_iter().filter(|resource| resource.document.is_some()).filter_map(|mut resource| {
                let seed = seeds.get(&resource.address)?;
                let is_provisional = |record: &mut Arc<Record>| !real.records.contains_key(&record.record_key());
                resource.record = resource.record.and_then(|record| real.records.get(&record.record_key()).cloned());
                // Another object under its name is not the one that was to be imported.
                if resource.former.take_if(is_provisional).is_some() {
                    resource.observation = Some(Observation::Absent);
                }
                let mut adoption = self.adoption(resource);
                self.pair_stand_ins(&mut adoption);
                let same_object = adoption.resource.live().is_some_and(|live| live.id.as_deref() == seed.id);
                if same_object && !seed.issued.is_empty() {
                    adoption.record = adoption.record.or_else(|| adoption.resource.record.as_deref().cloned());
                    adoption.record.iter_mut().for_each(|record| self.seal(seed.issued, record));
                }
                Some(adoption)
            });
        Ok(adoptions.collect())
    }

    /// A stand-in never equals a secret that the sandbox was given otherwise, so it is taken for that one.
    fn pair_stand_ins(&self, adoption: &mut Adoption) {
        let Adoption { resource, changes, record: Some(record), .. } = adoption else { return };
        let paired = |path: &String| {
            let live = match resource.live()?.fields.get(path)? {
                LiveValue::Secret(value) => value.reveal().ok()?,
                _ => resource.live()?.value(path)?,
            };
            let secret = resource.desired.as_ref()?.fields.get(path)?.reveal().ok()?;
            // It may be one string of a JSON value.
            (secret.starts_with(STAND_IN) || secret.contains(&format!("\"{STAND_IN}")))
                .then(|| pairing(secret, live, &self.vault))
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
