//! Writes to a table's resources: one at a time for each parent, from a fresh read, and conditional on its ETag.

use reqwest::Method;
use serde_json::{Value, json};

use super::wire::{self, Edit, health};
use super::{Id, Row, Spec};
use crate::gate::DeletePermit;
use crate::providers::azure::arm::{Arm, Route, text};
use crate::resource::{Cause, Change, Created, Host, Level, ProviderError};

pub struct Writer<'a> {
    pub arm: &'a Arm,
    pub spec: &'a Spec,
    pub changes: &'a [Change],
    /// `None` for a restart, which writes again what has failed, and leaves the waiting to the engine.
    pub host: Option<&'a dyn Host>,
}

impl Writer<'_> {
    pub async fn create(&self, id: &Id) -> Result<(), ProviderError> {
        let Self { arm, spec, changes, host } = *self;
        let (table, route) = (id.table, id.route());
        let exists = || ProviderError::new(Cause::Exists, format!("{} called {} exists", table.noun, id.name));
        // A PUT would overwrite it.
        if arm.get(&route).await?.is_some() {
            return Err(exists());
        }
        if let Some(parent) = id.parent()
            && idle(arm, &parent).await?.is_none()
        {
            let missing = ProviderError::refused(format!("{parent} does not exist"));
            return Err(self.lacking(&parent.route(), id, missing));
        }
        let (edit, mut body) = (Edit { name: &id.name, spec, changes, before: &Value::Null }, json!({}));
        edit.overlay(&table.rows_under(""), &mut body);
        table.hooks.finish(&edit, &mut body);
        arm.note_made(&route);
        let condition = table.service.has_etags.then_some(("if-none-match", "*"));
        match arm.write_if(Method::PUT, &route, &body, condition, host).await {
            Ok(()) => Ok(()),
            Err(error) if error.status == Some(412) => Err(exists()),
            Err(error) if error.has_code("ResourceGroupNotFound") => {
                Err(self.lacking(&Route::subscription(&id.subscription).group(&id.group), id, error))
            }
            // Its operation failed, and what that leaves behind must not lose its record.
            Err(error) if error.cause == Cause::Refused && error.status.is_none() => {
                let Some(host) = host else { return Err(error) };
                if matches!(arm.get(&route).await, Ok(None)) {
                    return Err(error);
                }
                host.created(Created { id: Some(id.to_string()), ..Created::default() }).await?;
                Err(error.advising(match table.service.is_retried {
                    true => "it exists as failed, and `apply --restart-failed` tries again",
                    false => "it exists as failed, and is recorded",
                }))
            }
            Err(error) => Err(table.hooks.explain(arm, id, interpret(id, error)).await),
        }
    }

    /// A group or a parent that this run has just made may still read as absent.
    fn lacking(&self, holder: &Route, id: &Id, error: ProviderError) -> ProviderError {
        match self.arm.has_made(holder) {
            true => error.because(Cause::Busy),
            false => error.advising(&format!("check `{}`, or declare it", id.table.holder().key)),
        }
    }

    /// Writes those of the changes that are in these rows. `finish` completes the body. False if nothing was sent.
    pub async fn alter(
        &self,
        id: &Id,
        rows: &[&Row],
        finish: &(dyn Fn(&Edit<'_>, &mut Value) + Sync),
    ) -> Result<bool, ProviderError> {
        let Self { arm, spec, changes, host } = *self;
        if host.is_some() && !wire::touches(rows, changes) {
            return Ok(false);
        }
        if let Some(parent) = id.parent() {
            idle(arm, &parent).await?;
        }
        let before = idle(arm, id).await?.ok_or_else(|| ProviderError::new(Cause::Busy, "it cannot be seen"))?;
        if host.is_none() && health(&before).level != Level::Failed {
            return Ok(false);
        }
        let (method, mut body) = match id.table.is_patched {
            true => (Method::PATCH, json!({})),
            false => (Method::PUT, wire::returned(&before, id.table.never_sent)),
        };
        let edit = Edit { name: &id.name, spec, changes, before: &before };
        edit.overlay(rows, &mut body);
        finish(&edit, &mut body);
        let written = arm.write_if(method, &id.route(), &body, unchanged(&before), host).await;
        written.map(|()| true).map_err(|error| interpret(id, error))
    }
}

/// What reads as absent is deleted all the same, since a read may trail its create.
pub async fn delete(arm: &Arm, id: &Id, host: &dyn Host, permit: &DeletePermit) -> Result<(), ProviderError> {
    let before = arm.get(&id.route()).await?.unwrap_or_default();
    if health(&before).state == "Deleting" {
        return Ok(());
    }
    if let Some(parent) = id.parent()
        && let Some(parent) = idle(arm, &parent).await?
        && let Some(reason) = id.table.hooks.undeletable(id, &parent)
    {
        return Err(ProviderError::outdated(&format!("it is kept: {reason}")));
    }
    let deleted = arm.delete_if(&id.route(), unchanged(&before), host, permit).await;
    deleted.map_err(|error| interpret(id, error))
}

/// Reads it afresh. A write could cancel an operation that runs on it or on a part of it, so that is waited for.
async fn idle(arm: &Arm, id: &Id) -> Result<Option<Value>, ProviderError> {
    let Some(body) = arm.get(&id.route()).await? else { return Ok(None) };
    let parts = id.table.hooks.parts(&body);
    let running = [&body].into_iter().chain(&parts).find(|part| health(part).level == Level::Pending);
    if let Some(part) = running {
        let name = text(part, "/name").unwrap_or(&id.name);
        return Err(ProviderError::new(Cause::Busy, format!("{name} is {}", health(part).state)));
    }
    Ok(Some(body))
}

fn unchanged(body: &Value) -> Option<(&'static str, &str)> {
    text(body, "/eTag").or_else(|| text(body, "/properties/eTag")).map(|tag| ("if-match", tag))
}

/// After a 412 the engine reads again, and writes what still differs.
fn interpret(id: &Id, error: ProviderError) -> ProviderError {
    let is_busy = id.table.service.busy.iter().any(|code| error.has_code(code));
    match error.status {
        Some(412) => error.because(Cause::Busy),
        Some(409) if is_busy => error.because(Cause::Busy),
        _ => error,
    }
}
