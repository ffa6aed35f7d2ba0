//! Rule 3: success means that the server did it.

use std::collections::BTreeSet;

use super::Scene;
use crate::simulation::census::Object;
use crate::simulation::platform::UNDECLARED;
use crate::simulation::request::Verb;
use crate::simulation::specs::{Document, Specs};
use crate::simulation::team::{Record, Team};
use crate::simulation::verdict::{Rule, Verdict};

impl Scene<'_> {
    /// `adopt` takes an object to hold the secret in the specs, and another state's write cannot be seen.
    pub(super) fn note_the_secret(&self, object: &mut Object) {
        if self.request.verb == Verb::Adopt || (object.written && self.team != Team::Main) {
            object.secret = None;
        } else if object.written {
            object.secret = self.specs.managed().find(|it| it.slot.name == object.name).and_then(Document::secret);
        }
    }

    pub(super) fn reports_are_true(&self, objects: &[Object]) -> Verdict {
        // A read that trails an earlier run may rightly find nothing to do.
        if self.began_in_lag {
            return Ok(());
        }
        let went_through = self.run.code == Some(0) && self.request.takes_everything();
        for document in self.specs.managed() {
            let address = self.specs.address(document);
            let is_done = self.reports(&["created", "updated", "replaced"], &address);
            if self.request.verb == Verb::Apply && (went_through || is_done) {
                self.shortfall(document, objects).map_or(Ok(()), |shortfall| {
                    Err(Rule::Success.broken(format!("{address} is reported as applied, but {shortfall}")))
                })?;
            } else if self.request.verb == Verb::Adopt && went_through && self.trouble.is_none() {
                // An entry that is new to a recorded ACL is left to the next plan, which shows it.
                let is_own_acl = |record: &Record| record.slot.is_acl() && record.slot.name == document.slot.name;
                let is_recorded = |object| self.after.iter().any(|record| record.holds(object) || is_own_acl(record));
                let mut named = objects.iter().filter(|object| document.names(object)).peekable();
                let is_passed_over = named.peek().is_some() && !named.any(is_recorded);
                Rule::Records.requires(!is_passed_over, || format!("{address} exists, and `adopt` passed it over"))?;
            }
        }
        Ok(())
    }

    fn shortfall(&self, document: &Document, objects: &[Object]) -> Option<String> {
        let named = Vec::from_iter(objects.iter().filter(|object| document.names(object)));
        if named.len() < document.operations.len().max(1) {
            return Some("the server lacks it".into());
        }
        let expected = document.fill(document.slot.shows);
        let Some(object) = named.iter().find(|object| object.stored.contains(&expected)) else {
            return Some(format!("the server does not have `{expected}`"));
        };
        let is_left = |entry: &&Object| entry.is_entry() && !self.after.iter().any(|record| record.holds(entry));
        let is_whole = document.exclusive && self.request.takes_everything() && self.run.code == Some(0);
        if let Some(entry) = objects.iter().find(is_left).filter(|_| is_whole && document.slot.is_acl()) {
            return Some(format!("it is exclusive, and {entry} is left"));
        } else if is_whole && object.stored.contains(UNDECLARED) {
            return Some(format!("it is exclusive, and `{UNDECLARED}` is left"));
        }
        let has_extra_secret =
            document.extra_secret.filter(|_| document.slot.kind == "Connector").is_none_or(|(key, _)| {
                object.stored.contains(&document.extra_secret_value())
                    || object.stored.contains(&format!(r#""{key}":"**"#))
            });
        let has_secret = self.team != Team::Main || object.secret.is_none() || object.secret == document.secret();
        (!has_secret || !has_extra_secret).then(|| "the server still has an earlier secret".into())
    }
}

/// After a clean apply, the main state owns and records each managed resource once, and nothing else.
pub fn exactly_what_is_declared(specs: &Specs, objects: &[Object], records: &[Record]) -> Verdict {
    let mut wanted = BTreeSet::new();
    for Document { slot, operations, remote, .. } in specs.managed() {
        wanted.extend(operations.iter().map(|part| format!("{} {part}", slot.object())));
        wanted.extend((!slot.is_acl()).then(|| format!("{remote} ")));
    }
    let owned = objects.iter().filter(|object| object.owners.contains(&Team::Main));
    let found = owned.map(|object| format!("{} {}", object.label, object.part)).collect();
    let recorded = records.iter().map(|record| format!("{} {}", record.address, record.status)).collect();
    let ready = specs.managed().map(|document| format!("{} ready", specs.address(document))).collect();
    [("cloud", found, Vec::from_iter(wanted)), ("state", recorded, ready)].into_iter().try_for_each(
        |(place, mut found, mut wanted): (_, Vec<String>, Vec<String>)| {
            found.sort();
            wanted.sort();
            Rule::Convergence.requires(found == wanted, || format!("the {place} holds {found:?}, and not {wanted:?}"))
        },
    )
}
