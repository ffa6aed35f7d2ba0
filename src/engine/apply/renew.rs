//! The steps around a write that carries a `generated_secret`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::task::Task;
use crate::engine::diff::put_in_doubt;
use crate::engine::generated;
use crate::resource::{Desired, Live, ProviderError};
use crate::secret::Text;
use crate::state::{Record, Status};

impl Task<'_, '_> {
    pub fn secrets_to_send(&self) -> BTreeMap<String, Text> {
        generated::to_send(self.info(), self.current().as_deref(), &self.run.engine.vault)
    }

    /// Makes the record say that the secret is still to be sent, so that this update or a later one sends it.
    pub async fn renew_secret(&self, desired: &Desired, live: Arc<Live>) -> Result<bool, ProviderError> {
        let (Some(path), Some(before)) = (self.info().generated_secret, self.current()) else { return Ok(false) };
        desired.fields.get(path).map(Text::reveal).transpose()?;
        self.amend(|record| match desired.fields.get(path) {
            Some(given) => put_in_doubt(&mut record.applied, path, Some(given)),
            None => generated::seal_next(record, path, &self.run.engine.vault),
        })
        .await?;
        let updated = self.update(live).await;
        let was_refused = updated.is_err() && self.current().is_some_and(|record| record.status() == Status::Ready);
        if was_refused && self.run.state_takes_writes() {
            self.amend(|record| (record.sealed, record.applied) = (before.sealed.clone(), before.applied.clone()))
                .await?;
        }
        updated
    }

    pub fn note_secret_sent(&self, record: &mut Record) {
        if let Some(desired) = self.desired.as_ref().filter(|_| self.info().generated_secret.is_some()) {
            generated::note_sent(record, self.info(), desired);
            record.generation = record.generation.max(self.resource.document.map_or(0, |it| it.generation));
        }
    }

    /// For an object that an earlier attempt made, perhaps with another secret.
    pub fn doubt_given_secret(&self, record: &mut Record) {
        let given = self.info().generated_secret.zip(self.desired.as_ref());
        if let Some((path, given)) = given.and_then(|(path, desired)| Some((path, desired.fields.get(path)?))) {
            put_in_doubt(&mut record.applied, path, Some(given));
        }
    }
}
