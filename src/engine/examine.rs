//! Tries connections with reads only, each by itself, and finds the secrets that are not at hand.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures::future::join_all;
use tokio::sync::OnceCell;

use super::connections::Prepared;
use super::generated;
use super::request::Selection;
use super::runtime::Engine;
use super::scopes::Scopes;
use super::values::Values;
use crate::address::Address;
use crate::resource::{Examination, Grade, Served};
use crate::secret::{Gap, Text};
use crate::spec::{ConnectionSpec, Resource};
use crate::units::{format_duration, seconds};
use crate::words::some_of;
use crate::yaml::{Diagnostic, Lookup, Node, Part, Value};

/// What all the reads of one connection get, beyond the timeout of one.
const ALLOWANCE: Duration = seconds(30);

impl<'a> Engine<'a> {
    /// From now on, a request that fails is not sent again.
    pub fn without_retries(mut self) -> Self {
        self.connections.retries = false;
        self
    }

    /// Those of the selected resources and records. One that nothing uses is left out only by `--target` or `--select`.
    pub fn selected_connections(&self, selection: &Selection) -> Vec<&'a ConnectionSpec> {
        let declared = self.specs.resources.iter().map(|resource| &resource.address).zip(selection.over(self.specs));
        let orphans = self.state.records.values().filter(|record| self.specs.position(&record.address).is_none());
        let mut used = BTreeMap::new();
        for (address, selected) in declared.chain(orphans.map(|it| (&it.address, selection.includes_record(it)))) {
            *used.entry(&address.connection).or_insert(false) |= selected;
        }
        let takes_unused = selection.targets.is_empty() && selection.selectors.is_empty();
        self.specs.connections.values().filter(|it| used.get(&it.name).copied().unwrap_or(takes_unused)).collect()
    }

    pub fn check_selection(&self, selection: &Selection) -> Result<(), Vec<Diagnostic>> {
        selection.check(self.specs, self.state)
    }

    fn selected(&self, selection: &Selection) -> Vec<&'a Resource> {
        let documents = self.specs.resources.iter().zip(selection.over(self.specs));
        documents.filter_map(|(document, selected)| selected.then_some(document)).collect()
    }

    /// One examination for each, in order. All run at once.
    pub async fn examine(&self, connections: &[&ConnectionSpec], selection: &Selection) -> Vec<Examination> {
        let (recorded, documents) = (self.scopes_recording(), self.selected(selection));
        let waits = |connection: &ConnectionSpec| recorded.values.gap_in(&connection.spec) == Some(Gap::Later);
        let shared = OnceCell::new();
        let examine = async |connection: &&ConnectionSpec| {
            if !waits(connection) {
                return self.examine_one(connection, &recorded, &documents).await;
            }
            // What is external, or not yet adopted, has outputs and no record.
            let wanted = connections.iter().filter(|it| waits(it)).flat_map(|it| &it.references);
            let own;
            let scopes = match shared.get_or_init(|| self.look_up(wanted)).await {
                Some(scopes) => scopes,
                // A broken connection spoils the reads of all, so each tries those that it needs.
                None => {
                    own = self.look_up(connection.references.iter()).await;
                    own.as_ref().unwrap_or(&recorded)
                }
            };
            self.examine_one(connection, scopes, &documents).await
        };
        join_all(connections.iter().map(examine)).await
    }

    /// Knows every recorded output that the specs use.
    fn scopes_recording(&self) -> Scopes<'_> {
        let mut scopes = self.scopes(&[]);
        for record in self.state.records.values().filter(|record| !record.retired) {
            scopes.values.learn(&record.address, &record.name, Some(record), None);
        }
        scopes
    }

    async fn look_up(&self, addresses: impl Iterator<Item = &Address>) -> Option<Scopes<'_>> {
        tokio::time::timeout(ALLOWANCE, self.scopes_knowing(addresses)).await.ok()?.ok()
    }

    async fn examine_one(
        &self,
        connection: &ConnectionSpec,
        scopes: &Scopes<'_>,
        documents: &[&Resource],
    ) -> Examination {
        let mut examination = Examination { scope: scopes.scope(connection), ..Examination::default() };
        let Lacks { secrets, outputs } = Lacks::of(&connection.spec, &scopes.values);
        secrets.iter().for_each(|reason| examination.note(Grade::Failed, reason));
        if !outputs.is_empty() {
            let (external, own): (Vec<_>, Vec<_>) = outputs.into_iter().partition(|address| {
                self.specs.resources.iter().any(|it| it.external && it.address.to_string() == *address)
            });
            if !own.is_empty() {
                let message = "it has not been applied yet, so run `reconcile apply`";
                let message = if own.len() > 1 { message.replacen("it has", "they have", 1) } else { message.into() };
                examination.note(Grade::Waiting, format!("needs an output of {}; {message}", some_of(&own)));
            }
            if !external.is_empty() {
                let advice = "check that it exists, and the connection that reads it";
                let message = format!("needs an output of the external {}, which was not found", some_of(&external));
                examination.note(Grade::Unknown, format!("{message}; {advice}"));
            }
        }
        if !examination.checks.is_empty() {
            return examination;
        }
        let prepared = match Prepared::new(connection, &scopes.values) {
            Ok(prepared) => prepared,
            Err(problems) => {
                problems.iter().for_each(|problem| examination.note(Grade::Failed, &problem.message));
                return examination;
            }
        };
        let served = documents.iter().filter(|it| it.address.connection == connection.name).filter_map(|it| {
            Some(Served { kind: it.kind.info().name, desired: scopes.desire(it).ok()?, external: it.external })
        });
        examination.served = served.collect();
        let setup = self.connections.setup(&prepared);
        let limit = setup.settings.request_timeout().saturating_add(ALLOWANCE);
        let reads = connection.connection_type.examine(prepared.spec.as_ref(), &setup, &mut examination);
        match tokio::time::timeout(limit, reads).await {
            Ok(Ok(())) => {}
            Ok(Err(error)) => examination.fail(&error),
            Err(_) => examination.note(
                Grade::Unknown,
                format!(
                    "gave up after {}, as the server is slow or limits requests; try later",
                    format_duration(limit)
                ),
            ),
        }
        examination
    }

    /// What the selected resources need from the environment. A plan does without these, and an apply may not.
    pub fn examine_secrets(&self, selection: &Selection) -> Examination {
        let (values, documents) = (self.values(), self.selected(selection));
        let mut users: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for document in documents {
            let info = document.kind.info();
            let generates = || document.desire(&values).is_ok_and(|desired| generated::path(info, &desired).is_some());
            let seals = !document.external
                && (!info.issued_secrets.is_empty() || (info.generated_secret.is_some() && generates()));
            let key = self.missing_state_key().filter(|_| seals).map(String::from);
            for reason in Lacks::of(&document.spec, &values).secrets.into_iter().chain(key) {
                users.entry(reason).or_default().push(document.address.to_string());
            }
        }
        let mut examination = Examination::default();
        for (reason, addresses) in users {
            examination.note(Grade::Warning, format!("for {}: {reason}", some_of(&addresses)));
        }
        examination
    }
}

/// Everything that keeps a spec from being completed.
#[derive(Default)]
struct Lacks {
    /// Why each cannot be read, and what to do.
    secrets: BTreeSet<String>,
    /// The resources whose outputs are not known.
    outputs: BTreeSet<String>,
}

impl Lacks {
    fn of(spec: &Node, values: &Values) -> Self {
        let mut lacks = Self::default();
        spec.any(&mut |node| {
            let Value::Template(parts) = &node.value else { return false };
            for part in parts {
                let value = match part {
                    Part::Literal(_) => None,
                    Part::Secret(name) => Some(values.secret(name)),
                    Part::Output(reference) => values.output(reference).or_else(|| {
                        lacks.outputs.insert(reference.resource.clone());
                        None
                    }),
                };
                if let Some(Text::Withheld(Gap::Missing(reason))) = value {
                    lacks.secrets.insert(reason);
                }
            }
            false
        });
        lacks
    }
}
