//! Takes the admitted drafts to specs and records. The specs are loaded and compared with the live objects just
//! as `plan` will, so whatever is written is known to be valid and to match.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Candidate, Intake, Outcome, Standing, invalid};
use crate::address::Address;
use crate::adopt::documents::{Secret, Writer};
use crate::adopt::files::{NewFile, OutFolder};
use crate::adopt::{drift, tree};
use crate::engine::{Adoption, Finding, Seed};
use crate::secret::Text;
use crate::spec::{Specs, Variables};
use crate::state::Edit;
use crate::yaml::{Diagnostic, Source};

/// What is to be written.
pub struct Harvest {
    pub files: Vec<NewFile>,
    /// The files whose documents take further entries.
    pub edited: Vec<PathBuf>,
    pub edits: Vec<Edit>,
    pub secrets: BTreeMap<String, Secret>,
    pub outcomes: Vec<Outcome>,
    /// Each with the program that keeps it.
    pub left_out: Vec<(Address, &'static str)>,
    pub warnings: Vec<String>,
    /// The real run seals or opens a secret.
    pub needs_state_key: bool,
}

/// The new documents, each as a file of its own so that a problem's place tells whose it is.
struct Texts {
    connections: BTreeMap<String, Arc<Source>>,
    /// One for each candidate that is not declared.
    resources: Vec<Option<Arc<Source>>>,
    secrets: BTreeMap<String, Secret>,
}

impl Texts {
    /// What Terraform's state holds. A connection's own variable wins, as it is the newer credential.
    fn lent_secrets(&self) -> HashMap<String, Text> {
        let lent = self.secrets.iter().filter(|(variable, secret)| {
            !secret.user.starts_with("Connection/") || Text::from_environment(variable).reveal().is_err()
        });
        lent.filter_map(|(variable, secret)| Some((variable.clone(), secret.value.clone()?))).collect()
    }
}

impl Intake<'_> {
    /// Leaves out what is invalid or gone, until the rest stands.
    pub async fn finish(mut self, variables: &Variables, out: &mut OutFolder<'_>) -> Result<Harvest, Vec<Diagnostic>> {
        self.name_after_owners();
        loop {
            self.hold_back_dependents();
            let texts = self.texts(None);
            let new = texts.connections.values().chain(texts.resources.iter().flatten());
            let sources: Vec<_> = self.engine.specs.sources.iter().chain(new).cloned().collect();
            let specs = match Specs::from_sources(&sources, variables, self.engine.registry) {
                Ok(specs) => specs,
                Err(problems) => {
                    self.blame(&texts, problems)?;
                    continue;
                }
            };
            if self.order.is_none() {
                let order = self.terraform_order(&specs);
                if !self.order.insert(order).depends_on.is_empty() {
                    continue;
                }
            }
            let seeds = self.seeds();
            let state = self.engine.state_with(&specs, &seeds);
            let engine = self.engine.over(&specs, &state).lending(texts.lent_secrets());
            let adoptions = match self.offline || seeds.is_empty() {
                true => Ok(Vec::new()),
                false => engine.adopt_seeds(&seeds, self.engine.state).await,
            };
            match adoptions {
                Ok(adoptions) if self.drop_false_outputs(&adoptions) || self.revise(&adoptions, &specs) => {
                    self.order = None
                }
                // Written anew, as the servers may have named more keys as passwords.
                Ok(adoptions) => {
                    let texts = self.texts(Some(out.path()));
                    return Ok(self.harvest(texts, adoptions, &specs, out));
                }
                Err(problems) => self.blame(&texts, problems)?,
            }
        }
    }

    fn texts(&self, folder: Option<&Path>) -> Texts {
        let keys = self.keys();
        let mut writer = Writer::new(self.engine.specs, self.directory(), &keys, folder);
        let needed: BTreeSet<_> = self.candidates.iter().map(|candidate| &candidate.address.connection).collect();
        let connections = self.connections.iter().filter(|(name, _)| needed.contains(name));
        let connections = connections
            .map(|(name, spec)| {
                (name.clone(), Source::new(format!("Connection/{name}"), writer.connection(name, spec)))
            })
            .collect();
        let resources = self.candidates.iter().map(|Candidate { kind, address, draft, declared, .. }| {
            let depends_on = self.order.as_ref().and_then(|order| order.depends_on.get(address));
            let depends_on = depends_on.map_or(&[][..], Vec::as_slice);
            (!declared)
                .then(|| Source::new(address.to_string(), writer.resource(address, kind.info(), draft, depends_on)))
        });
        Texts { connections, resources: resources.collect(), secrets: writer.secrets }
    }

    fn seeds(&self) -> Vec<Seed<'_>> {
        let seeds = self.candidates.iter().map(|Candidate { address, draft, .. }| Seed {
            address,
            id: draft.id.as_deref(),
            issued: &draft.issued,
        });
        seeds.collect()
    }

    /// Drops the candidates that the problems are about. A problem in the user's own files ends the run.
    fn blame(&mut self, texts: &Texts, problems: Vec<Diagnostic>) -> Result<(), Vec<Diagnostic>> {
        let mut by_source: HashMap<_, Vec<&Diagnostic>> = HashMap::new();
        for problem in &problems {
            by_source.entry(problem.span.as_ref().map(|span| Arc::as_ptr(&span.source))).or_default().push(problem);
        }
        let about = |source: Option<&Arc<Source>>| by_source.get(&Some(Arc::as_ptr(source?)));
        let verdicts = self.candidates.iter().zip(&texts.resources).map(|(candidate, source)| {
            match about(texts.connections.get(&candidate.address.connection)) {
                Some(problems) => Some(Standing::Unknown(problems[0].message.clone())),
                None => about(source.as_ref()).map(|problems| Standing::Skipped(invalid(problems.iter().copied()))),
            }
        });
        let verdicts = verdicts.collect();
        if self.dismiss(verdicts) { Ok(()) } else { Err(problems) }
    }

    /// Whether any candidate had a verdict.
    pub(super) fn dismiss(&mut self, verdicts: Vec<Option<Standing>>) -> bool {
        let before = self.outcomes.len();
        for (candidate, verdict) in std::mem::take(&mut self.candidates).into_iter().zip(verdicts) {
            match verdict {
                Some(standing) => self.outcomes.push(candidate.outcome(standing)),
                None => self.candidates.push(candidate),
            }
        }
        self.order.take_if(|_| self.outcomes.len() > before);
        self.outcomes.len() > before
    }

    /// Stops references to outputs that the server does not give as Terraform's state has them. Tells whether there were any.
    fn drop_false_outputs(&mut self, adoptions: &[Adoption]) -> bool {
        let lives: HashMap<_, _> =
            adoptions.iter().filter_map(|it| Some((&it.resource.address, it.resource.live()?))).collect();
        let mut dropped = false;
        for Candidate { address, draft, .. } in &mut self.candidates {
            let (Some(live), before) = (lives.get(address), draft.outputs.len()) else { continue };
            draft.outputs.retain(|output, value| live.outputs.get(output) == Some(value));
            dropped |= draft.outputs.len() < before;
        }
        dropped
    }

    /// Takes in what the servers said, and tells whether that changed the specs.
    fn revise(&mut self, adoptions: &[Adoption], specs: &Specs) -> bool {
        let by_address: HashMap<_, _> =
            adoptions.iter().map(|adoption| (&adoption.resource.address, adoption)).collect();
        let finding = |address: &Address| by_address.get(address).map(|adoption| &adoption.finding);
        let is_gone = |address: &Address| finding(address) == Some(&Finding::Absent);
        let is_lost = |address: &Address| matches!(finding(address), Some(Finding::Absent | Finding::Unknown(_)));
        let mut rewritten = false;
        let verdicts = self.candidates.iter_mut().map(|candidate| {
            let adoption = by_address.get(&candidate.address)?;
            let references = adoption.resource.document.map_or(&[][..], |document| &document.references);
            let connection = specs.connections.get(&candidate.address.connection);
            let built_from = connection.map_or(&[][..], |connection| &connection.references);
            // What refers to a lost resource is judged in the next round, without that reference.
            match &adoption.finding {
                _ if built_from.iter().any(is_gone) => return None,
                Finding::Absent if built_from.iter().any(is_lost) => return None,
                Finding::Absent => return Some(Standing::Skipped("it does not exist any more".into())),
                Finding::Unknown(reason) => return Some(Standing::Unknown(reason.clone())),
                _ if candidate.declared || candidate.copied.is_some() || adoption.changes.is_empty() => return None,
                _ if references.iter().any(is_lost) => return None,
                Finding::Adopted | Finding::Managed => {}
            }
            let (rewrites, left) = drift::rewrites(self.engine.registry, adoption);
            let copied = adoption.changes.iter().filter(|change| !left.iter().any(|left| left.path == change.path));
            candidate.copied = Some(copied.cloned().collect());
            rewritten |= !rewrites.is_empty();
            let draft = &mut candidate.draft;
            tree::rewrite(&mut draft.spec, rewrites);
            if let Some(name) = draft.spec.as_object_mut().and_then(|spec| spec.shift_remove("name")) {
                draft.name = tree::text_of(&name);
            }
            None
        });
        let verdicts = verdicts.collect();
        self.dismiss(verdicts) || rewritten
    }

    fn harvest(mut self, texts: Texts, adoptions: Vec<Adoption>, specs: &Specs, out: &mut OutFolder) -> Harvest {
        let mut warnings = self.order.take().map(|order| order.warnings).unwrap_or_default();
        warnings.extend(self.rotation_warnings(specs, &texts.secrets));
        let needs_state_key = self.needs_state_key();
        let connections: Vec<_> = texts.connections.values().map(|source| source.text.as_str()).collect();
        let resources = self.candidates.iter().zip(&texts.resources);
        let resources =
            resources.filter_map(|(candidate, source)| Some((&candidate.address, source.as_ref()?.text.as_str())));
        let files = out.spec_files(&connections, &resources.collect::<Vec<_>>());

        let mut adoptions: HashMap<_, _> =
            adoptions.into_iter().map(|adoption| (adoption.resource.address.clone(), adoption)).collect();
        let recorded: HashSet<_> = self.engine.state.records.values().map(|record| &record.address).collect();
        let mut edits = Vec::new();
        for candidate in self.candidates {
            let standing = if recorded.contains(&candidate.address) { Standing::Managed } else { Standing::Adopted };
            let adoption = adoptions.remove(&candidate.address);
            edits.extend(adoption.iter().flat_map(Adoption::edits));
            let changes = adoption.map(|adoption| adoption.changes).unwrap_or_default();
            self.outcomes.push(Outcome { changes, ..candidate.outcome(standing) });
        }
        Harvest {
            files,
            edited: Vec::new(),
            edits,
            secrets: texts.secrets,
            outcomes: self.outcomes,
            left_out: self.left_out,
            warnings,
            needs_state_key,
        }
    }
}
