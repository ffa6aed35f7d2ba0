//! A server that is made from another's backups. Azure does not say afterwards that it was, so the record does.

use jiff::Timestamp;

use super::spec::Spec;
use crate::providers::azure::arm::text;
use crate::providers::azure::planned::PlannedServer;
use crate::providers::azure::replication::Servers;
use crate::providers::azure::server_id::check_server;
use crate::providers::azure::spelling::region;
use crate::resource::{Change, Effect, FieldError, Live, Proposal, ProviderError, Target};

pub const SOURCE: &str = "restore_of";
pub const TIME: &str = "restore_time";

/// One moment has many spellings.
pub fn instant(time: &str) -> String {
    time.parse::<Timestamp>().map_or_else(|_| time.to_owned(), |time| time.to_string())
}

pub fn errors(spec: &Spec) -> Vec<FieldError> {
    let (source, time) = (spec.restore_of.as_ref(), spec.restore_time.as_ref());
    let rules = [
        (source.is_some() && time.is_none(), SOURCE, "a restore needs `restore_time`"),
        (source.is_none() && time.is_some(), TIME, "a restore needs `restore_of`"),
        (source.is_some() && spec.replica_of.is_some(), SOURCE, "a server is either a replica or restored"),
        (
            time.is_some_and(|time| time.parse::<Timestamp>().is_err()),
            TIME,
            "`restore_time` is a date and a time with its offset, such as 2026-03-01T14:30:00Z",
        ),
    ];
    let broken = rules.into_iter().filter(|rule| rule.0).map(|(_, path, message)| FieldError::new(path, message));
    broken.chain(source.and_then(|source| check_server(SOURCE, source))).collect()
}

/// A server that is being adopted is taken to have been made as its spec says.
pub fn read(target: &Target<'_, Spec>, live: &mut Live) {
    for path in [SOURCE, TIME] {
        let value = match target.applied.get(path) {
            Some(Some(recorded)) => Some(recorded.as_str()),
            None if target.recorded => None,
            _ => target.declared.get(path).and_then(|declared| declared.plain()),
        };
        value.into_iter().for_each(|value| live.set(path, value));
    }
}

/// Refuses any change, but for one that only follows from its source being replaced.
pub fn effect(change: &Change) -> Option<Effect> {
    let reason = "a restore always makes a new server, and this one exists; declare the restore under another name";
    (!(change.unknown && change.live.is_some())).then(|| Effect::Refused(reason.into()))
}

pub async fn check(servers: &Servers<'_>, proposal: &Proposal<'_, Spec>, source: &str) -> Result<(), ProviderError> {
    let Some(source) = PlannedServer::named(servers, source, proposal).await? else { return Ok(()) };
    let (name, declared) = (source.name(), proposal.target.declared);
    let Some(live) = &source.live else {
        return Err(ProviderError::refused(format!("{name} is still to be made, and has no backups")));
    };
    let time = proposal.spec.restore_time.as_ref().and_then(|time| time.parse::<Timestamp>().ok());
    let earliest =
        text(&live.body, "/properties/backup/earliestRestoreDate").and_then(|it| it.parse::<Timestamp>().ok());
    let location = text(&live.body, "/location").map(region).unwrap_or_default();
    let disk = live.disk_gb();
    let reason = if live.source().is_some() {
        format!("{name} is a replica, and only a primary has backups")
    } else if declared.get("location").and_then(|own| own.plain()).is_some_and(|own| own != location) {
        format!("a restore stays in its source's region, {location}")
    } else if declared.contains_key("network.subnet") && source.value("network.subnet").is_none() {
        format!("{name} is in no subnet, and cannot be restored into one")
    } else if proposal.spec.storage_gb.is_some_and(|own| u64::from(own) < disk) {
        format!("a restored server needs a `storage_gb` of at least its source's {disk}")
    } else if let Some((_, earliest)) = time.zip(earliest).filter(|(time, earliest)| time < earliest) {
        format!("the backups of {name} go back only to {earliest}")
    } else if time.is_some_and(|time| time > Timestamp::now()) {
        "`restore_time` is still to come".to_owned()
    } else {
        return Ok(());
    };
    Err(ProviderError::refused(reason))
}
