//! A table whose object is made from a file. The server says nothing of its content, so the record keeps its digest.

use super::{Row, Table, Type};
use crate::resource::{AnySpec, Diff, Effect, Live, Target};
use crate::secret::Text;

impl Table {
    pub(super) fn archive(&self) -> Option<&Row> {
        self.rows.iter().find(|row| row.of == Type::Archive)
    }

    /// The object holds what was uploaded. One that was made elsewhere is taken to hold the file at hand.
    pub(super) fn note_archive(&self, target: &Target<'_, AnySpec>, live: &mut Live) {
        let Some(Row { key, .. }) = self.archive() else { return };
        match (target.applied.get(*key).and_then(Option::as_deref), target.declared.get(*key).and_then(Text::plain)) {
            (Some(uploaded), _) => live.set(*key, uploaded),
            (None, Some(at_hand)) => {
                live.set(*key, at_hand);
                live.notes
                    .push(format!("Confluent does not say what was uploaded, so it is taken to hold this `{key}`"));
            }
            (None, None) => {}
        }
    }

    /// A spec may lack the file until its object has to be made. A replace would delete first, and then fail.
    pub(super) fn require_archive(&self, target: &Target<'_, AnySpec>, diff: &mut Diff, is_create: bool) {
        let Some(Row { key, .. }) = self.archive().filter(|row| !target.declared.contains_key(row.key)) else { return };
        let mut makes = diff.changes.iter_mut().filter(|it| is_create || matches!(it.effect, Effect::Replace(_)));
        if let Some(change) = makes.next() {
            change.effect = Effect::Refused(format!("it cannot be made without a file to upload; declare `{key}`"));
        }
    }
}
