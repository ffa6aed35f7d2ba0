//! What each difference between a server and its spec means. Many follow from a failover, and are none.

use super::parameters::{self, POOLER, Parameter};
use super::read::Detail;
use super::settings::family_of;
use super::spec::Spec;
use super::{disks, restore, security};
use crate::providers::azure::arm::text;
use crate::providers::azure::replication::Server;
use crate::providers::azure::server_id::ServerId;
use crate::resource::{Change, Diff, Effect, Live, Target};

pub fn review(target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
    let Ok(detail) = Detail::of(live) else { return };
    let mut review = Review { target, live, detail, warnings: &mut diff.warnings };
    diff.changes.retain_mut(|change| match review.effect(change) {
        // Until its create has finished it has no id, and nobody uses it.
        Some(Effect::Restart) if target.recorded && target.id.is_none() => true,
        Some(effect) => {
            change.effect = effect;
            true
        }
        None => false,
    });
}

pub fn review_create(target: &Target<'_, Spec>, diff: &mut Diff) {
    let Some(spec) = target.spec else { return };
    let is_replica = spec.replica_of.is_some();
    // A replica may copy the switch from its source.
    let has_pooler = spec.parameters.get(POOLER).map_or(is_replica, |value| parameters::is_on(value));
    for change in &mut diff.changes {
        let path = change.path.as_str();
        if is_replica && path == "backup.geo_redundant" && change.known() == Some("true") {
            change.effect = Effect::Refused("a replica cannot be made with geo-redundant backups".into());
        } else if is_replica && is_ignored_on_a_replica(path) {
            diff.warnings.extend((path != STANDBY_ZONE).then(|| not_in_force_on_a_replica(path)));
        } else if !has_pooler && path.strip_prefix(parameters::PREFIX).is_some_and(parameters::tunes_pooler) {
            diff.warnings.push(not_in_force_without_pooler(path));
        }
    }
}

const STANDBY_ZONE: &str = "high_availability.standby_zone";

fn is_ignored_on_a_replica(path: &str) -> bool {
    path.starts_with("high_availability.") || path == "backup.retention_days"
}

fn not_in_force_on_a_replica(path: &str) -> String {
    format!("`{path}` is not in force while it is a replica")
}

fn not_in_force_without_pooler(path: &str) -> String {
    format!("`{path}` is not in force until `{POOLER}` is true")
}

fn number(value: Option<&str>) -> Option<u32> {
    value?.parse().ok()
}

struct Review<'a> {
    target: &'a Target<'a, Spec>,
    live: &'a Live,
    detail: &'a Detail,
    warnings: &'a mut Vec<String>,
}

impl Review<'_> {
    fn last(&self, path: &str) -> Option<&str> {
        self.target.applied.get(path)?.as_deref()
    }

    /// The spec has not changed: the server has.
    fn as_last_applied(&self, change: &Change) -> bool {
        change.desired.is_some() && self.last(&change.path) == change.desired.as_deref()
    }

    fn replicas(&self, fits: impl Fn(&Server) -> bool) -> Option<String> {
        let names: Vec<_> =
            self.detail.replicas.iter().filter(|replica| fits(replica)).map(|replica| &*replica.id.name).collect();
        (!names.is_empty()).then(|| names.join(", "))
    }

    /// `None` if it is no change after all.
    fn effect(&mut self, change: &Change) -> Option<Effect> {
        let (now, wanted) = (change.live.as_deref(), change.desired.as_deref());
        let path = change.path.as_str();
        let is_replica = self.detail.server.source().is_some();
        if is_replica && is_ignored_on_a_replica(path) {
            if path != STANDBY_ZONE && wanted.is_some() {
                self.warnings.push(not_in_force_on_a_replica(path));
            }
            return None;
        }
        match path {
            "replica_of" => self.source(change),
            restore::SOURCE | restore::TIME => restore::effect(change),
            _ if security::is_its_path(path) => security::effect(change, self.target.spec?, self.live),
            "zone" | "high_availability.standby_zone" => self.zone(change),
            "storage_gb" => self.disk(change),
            "storage_tier" => self.tier(change),
            "administrator.login" if now.is_none() => {
                self.warnings.push("`administrator.login` is not in force, as signing in by password is off".into());
                None
            }
            "network.public_access" if wanted == Some("true") && self.live.value("network.subnet").is_some() => {
                Some(Effect::Refused("a server in a subnet cannot have public access".into()))
            }
            "sku" if change.unknown => Some(Effect::Restart),
            "sku" => Some(size(now.unwrap_or_default(), wanted.unwrap_or_default())),
            "version" => Some(self.version(number(now), number(wanted))),
            "storage_auto_grow" => Some(self.auto_grow(wanted == Some("true"))),
            "high_availability.mode" if now != Some("Disabled") => {
                Some(Effect::Risk("its standby is removed, so nothing takes over if it fails".into()))
            }
            "backup.retention_days" if number(wanted) < number(now) => {
                Some(Effect::Risk("older backups are deleted".into()))
            }
            _ => match path.strip_prefix(parameters::PREFIX) {
                Some(name) => self.parameter(name, change),
                None => Some(change.effect.clone()),
            },
        }
    }

    fn source(&mut self, change: &Change) -> Option<Effect> {
        if !self.as_last_applied(change) {
            return Some(Effect::Replace("an existing server cannot be made a replica of another".into()));
        }
        let source = change.desired.as_deref().and_then(ServerId::parse)?.name;
        self.warnings.push(match self.detail.server.source() {
            Some(other) => {
                format!("it replicates {}, and no longer {source}; bring `replica_of` up to date", other.name)
            }
            None => format!(
                "it was promoted to a standalone server, and no longer replicates {source}; that cannot be undone, \
                 so it is left as it is: declare it without `replica_of`"
            ),
        });
        None
    }

    /// A failover trades the two zones, so they count as a pair.
    fn zone(&self, change: &Change) -> Option<Effect> {
        let wanted = change.desired.as_deref()?;
        let (own, standby) = (self.live.value("zone"), self.live.value("high_availability.standby_zone"));
        let mode = "high_availability.mode";
        let mode_changes = self.target.declared.get(mode).and_then(|mode| mode.plain()) != self.live.value(mode);
        match change.path.as_str() {
            "high_availability.standby_zone" if mode_changes => Some(Effect::Plain),
            _ if self.as_last_applied(change) || [own, standby].contains(&Some(wanted)) => None,
            "zone" => Some(Effect::Replace("`zone` cannot be changed in place".into())),
            _ => Some(Effect::Refused("a standby cannot move; apply the mode Disabled, and then the new zone".into())),
        }
    }

    fn disk(&mut self, change: &Change) -> Option<Effect> {
        let wanted = number(change.desired.as_deref())?;
        let Some(now) = number(change.live.as_deref()) else { return Some(Effect::Plain) };
        if wanted < now {
            let grows = self.live.value("storage_auto_grow") == Some("true");
            let outgrown = number(self.last("storage_gb")).map_or(grows, |last| wanted >= last);
            let reason = format!("a disk cannot shrink from {now} to {wanted} GB; set `storage_gb` to {now} or more");
            return (!outgrown).then_some(Effect::Refused(reason));
        }
        let any_size =
            text(&self.detail.server.body, "/properties/storage/type").is_some_and(|kind| kind != "Premium_LRS");
        if let Some(reason) = disks::odd_size(wanted).filter(|_| !any_size) {
            return Some(Effect::Refused(reason));
        }
        let smaller = self.replicas(|replica| replica.disk_gb() < u64::from(wanted));
        self.warnings
            .extend(smaller.map(|names| format!("Azure requires its replicas to grow first, so {names} will")));
        // Azure grows a disk online, except across this size.
        Some(if !any_size && now <= 4096 && wanted >= 4096 { Effect::Restart } else { Effect::Plain })
    }

    /// A larger disk brings its own lowest tier with it.
    fn tier(&mut self, change: &Change) -> Option<Effect> {
        let declared = self.target.spec.and_then(|spec| spec.storage_gb);
        let size = declared.max(number(self.live.value("storage_gb")));
        match size.zip(change.known()).and_then(|(size, tier)| disks::odd_tier(size, tier)) {
            Some(reason) if self.as_last_applied(change) => {
                self.warnings.push(format!("its disk has outgrown its tier: {reason}"));
                None
            }
            Some(reason) => Some(Effect::Refused(reason)),
            None => {
                self.warnings.push("Azure changes a disk's tier at most once in 12 hours".into());
                Some(Effect::Plain)
            }
        }
    }

    fn auto_grow(&mut self, wanted: bool) -> Effect {
        let first = match self.detail.server.source() {
            Some(source) if !wanted => Some(source.name),
            _ => self.replicas(|replica| wanted && !replica.auto_grows()),
        };
        self.warnings.extend(
            first.map(|names| format!("Azure requires `storage_auto_grow` to change on {names} first, so it will")),
        );
        Effect::Plain
    }

    fn version(&mut self, now: Option<u32>, wanted: Option<u32>) -> Effect {
        match now {
            Some(now) if wanted < Some(now) => {
                Effect::Refused(format!("PostgreSQL cannot be downgraded; set `version` to {now}"))
            }
            _ if self.detail.server.source().is_some() || !self.detail.replicas.is_empty() => {
                Effect::Refused("Azure cannot upgrade a server in a replication set; delete the replicas first".into())
            }
            _ => {
                self.warnings.push("an upgrade of PostgreSQL cannot be undone".into());
                Effect::Restart
            }
        }
    }

    fn parameter(&mut self, name: &str, change: &Change) -> Option<Effect> {
        let Some(all) = &self.detail.parameters else { return Some(Effect::Plain) };
        let Some(parameter) = Parameter::find(all, name) else {
            let is_hidden =
                parameters::tunes_pooler(name) && Parameter::find(all, POOLER).is_some_and(|it| it.holds("off"));
            if !is_hidden {
                return Some(Effect::Refused(format!("the server has no parameter `{name}`")));
            }
            let switch = self.target.spec.and_then(|spec| spec.parameters.get(POOLER));
            let comes_on = switch.is_some_and(|value| parameters::is_on(value));
            self.warnings.push(match comes_on {
                true => format!("`{}` not checked: Azure lists it only once PgBouncer is on", change.path),
                false => not_in_force_without_pooler(&change.path),
            });
            return comes_on.then_some(Effect::Plain);
        };
        if change.desired.is_none() {
            self.warnings.push(format!("`{}` goes back to Azure's default, `{}`", change.path, parameter.default()));
        }
        Some(match change.known().and_then(|wanted| parameter.objection(wanted)) {
            Some(objection) => Effect::Refused(objection),
            None if parameter.is_static() || parameter.awaits_restart() => Effect::Restart,
            None => Effect::Plain,
        })
    }
}

fn size(now: &str, wanted: &str) -> Effect {
    let confidential = |sku| matches!(family_of(sku).as_deref(), Some("DC" | "EC"));
    match confidential(now) == confidential(wanted) {
        true => Effect::Restart,
        false => Effect::Replace("a server cannot move to or from a confidential size".into()),
    }
}
