//! `adopt --discover`: a principal's further entries go into the document that it has, where that can be edited.

use std::collections::HashMap;
use std::path::Path;

use super::drift::Drift;
use super::intake::{Outcome, Standing};
use crate::engine::{Engine, Selection};
use crate::resource::PRESENT;
use crate::spec::{Resource, Specs, Variables};
use crate::state::Edit;
use crate::yaml::Diagnostic;

pub struct Additions {
    pub files: Drift,
    /// With those files as they will be.
    pub specs: Specs,
    pub edits: Vec<Edit>,
    pub outcomes: Vec<Outcome>,
}

impl Additions {
    /// `None` if no document takes any. What is left gets a document of its own, like anything that is discovered.
    pub async fn find(
        engine: &Engine<'_>,
        selection: &Selection,
        variables: &Variables,
        may_edit: impl Fn(&Path) -> bool,
    ) -> Result<Option<Self>, Vec<Diagnostic>> {
        let is_open = |document: &&Resource| {
            document.kind.info().is_entry_set() && !document.external && selection.includes_document(document)
        };
        let kinds = Selection::kinds_of(engine.specs.resources.iter().filter(is_open).map(|it| &it.address));
        if kinds.targets.is_empty() {
            return Ok(None);
        }
        let mut whole = engine.over(engine.specs, engine.state);
        whole.reads_whole = true;
        let mut adoptions = whole.adopt(&kinds).await?;
        adoptions.retain_mut(|adoption| {
            let changes = std::mem::take(&mut adoption.changes);
            let unwanted: Vec<_> = changes.into_iter().filter(|change| adoption.is_undeclared(change)).collect();
            adoption.undeclared.extend(unwanted);
            let document = adoption.resource.document.filter(is_open);
            !adoption.undeclared.is_empty() && document.is_some_and(|it| may_edit(&it.span.source.path))
        });
        let files = Drift::new(engine, &adoptions, selection, variables);
        if files.paths().is_empty() {
            return Ok(None);
        }
        let specs = files.specs(engine, variables)?;
        let after = engine.over(&specs, engine.state).adopt(&kinds).await?;
        let after: HashMap<_, _> = after.iter().map(|it| (&it.resource.address, &it.resource.desired)).collect();

        let (mut edits, mut outcomes) = (Vec::new(), Vec::new());
        for mut adoption in adoptions {
            let address = &adoption.resource.address;
            // An entry that was recorded and not declared would be revoked.
            let Some(Some(desired)) = after.get(address) else { continue };
            adoption.undeclared.retain(|change| desired.fields.contains_key(&change.path));
            if adoption.undeclared.is_empty() {
                continue;
            }
            let taken = adoption.undeclared.iter().map(|change| (change.path.clone(), Some(PRESENT.to_owned())));
            let record = adoption.resource.record.as_ref();
            edits.extend(record.and_then(|it| Edit::revise(it, |it| it.applied.extend(taken))).map(|(_, edit)| edit));
            outcomes
                .push(Outcome { copied: adoption.undeclared, ..Outcome::of(address.to_string(), Standing::Adopted) });
        }
        Ok(Some(Self { files, specs, edits, outcomes }))
    }
}
