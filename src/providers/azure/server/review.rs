//! What each difference between a server and its spec means. Many follow from a failover, and are none.

use super::parameters::{self, Parameter};
use super::read::Detail;
use super::settings::family_of;
use super::spec::Spec;
use crate::providers::azure::arm::text;
use crate::providers::azure::replication::Server;
use crate::providers::azure::server_id::ServerId;
use crate::providers::azure::spelling::ignore_case;
use crate::resource::{Change, Diff, Effect, Live, Target};

const DISK_SIZES: [u32; 12] = [32, 64, 128, 256, 512, 1024, 2048, 4095, 4096, 8192, 16384, 32767];
const CASELESS: [&str; 5] = ["resource_group", "sku", "storage_tier", "network.subnet", "network.private_dns_zone"];

pub fn review(target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
    let Ok(detail) = Detail::of(live) else { return };
    ignore_case(diff, &CASELESS);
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

/// Why Azure has no disk of this size, for the default type of disk.
pub fn odd_disk(size: u32) -> Option<String> {
    (!DISK_SIZES.contains(&size))
        .then(|| format!("there is no disk of {size} GB; `storage_gb` is one of {DISK_SIZES:?}"))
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
        if is_replica && (path.starts_with("high_availability.") || path == "backup.retention_days") {
            if path != "high_availability.standby_zone" && wanted.is_some() {
                self.warnings.push(format!("`{path}` is not in force while it is a replica"));
            }
            return None;
        }
        match path {
            "replica_of" => self.source(change),
            "zone" | "high_availability.standby_zone" => self.zone(change),
            "storage_gb" => self.disk(change),
            "sku" if change.unknown => Some(Effect::Restart),
            "sku" => Some(self.size(now.unwrap_or_default(), wanted.unwrap_or_default())),
            "version" => Some(self.version(number(now), number(wanted))),
            "storage_auto_grow" => Some(self.auto_grow(wanted == Some("true"))),
            "high_availability.mode" if now != Some("Disabled") => {
                Some(Effect::Risk("its standby is removed, so nothing takes over if it fails".into()))
            }
            "backup.retention_days" if number(wanted) < number(now) => {
                Some(Effect::Risk("older backups are deleted".into()))
            }
            _ => match path.strip_prefix(parameters::PREFIX) {
                Some(name) => Some(self.parameter(name, change.known())),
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
        if let Some(reason) = odd_disk(wanted).filter(|_| !any_size) {
            return Some(Effect::Refused(reason));
        }
        let smaller = self.replicas(|replica| super::write::disk_of(replica) < u64::from(wanted));
        self.warnings
            .extend(smaller.map(|names| format!("Azure requires its replicas to grow first, so {names} will")));
        // Azure grows a disk online, except across this size.
        Some(if !any_size && now <= 4096 && wanted >= 4096 { Effect::Restart } else { Effect::Plain })
    }

    fn auto_grow(&mut self, wanted: bool) -> Effect {
        let first = match self.detail.server.source() {
            Some(source) if !wanted => Some(source.name),
            _ => self.replicas(|replica| wanted && !super::write::grows(replica)),
        };
        self.warnings.extend(
            first.map(|names| format!("Azure requires `storage_auto_grow` to change on {names} first, so it will")),
        );
        Effect::Plain
    }

    fn size(&mut self, now: &str, wanted: &str) -> Effect {
        let confidential = |sku| matches!(family_of(sku).as_deref(), Some("DC" | "EC"));
        if confidential(now) != confidential(wanted) {
            return Effect::Replace("a server cannot move to or from a confidential size".into());
        }
        let differs =
            |server: &Server| !text(&server.body, "/sku/name").is_some_and(|sku| sku.eq_ignore_ascii_case(wanted));
        let others = self.detail.server.source().map(|source| source.name).or_else(|| self.replicas(differs));
        self.warnings.extend(others.map(|names| {
            format!("this resizes it alone, and not {names}; a switchover needs equal sizes, and Azure asks for replicas to grow first")
        }));
        Effect::Restart
    }

    fn version(&self, now: Option<u32>, wanted: Option<u32>) -> Effect {
        match now {
            Some(now) if wanted < Some(now) => {
                Effect::Refused(format!("PostgreSQL cannot be downgraded; set `version` to {now}"))
            }
            _ if self.detail.server.source().is_some() || !self.detail.replicas.is_empty() => {
                Effect::Refused("Azure cannot upgrade a server in a replication set; delete the replicas first".into())
            }
            _ => Effect::Restart,
        }
    }

    fn parameter(&self, name: &str, wanted: Option<&str>) -> Effect {
        let Some(all) = &self.detail.parameters else { return Effect::Plain };
        let Some(parameter) = Parameter::find(all, name) else {
            return Effect::Refused(format!("the server has no parameter `{name}`"));
        };
        match wanted.and_then(|wanted| parameter.objection(wanted)) {
            Some(objection) => Effect::Refused(objection),
            None if parameter.is_static() || parameter.awaits_restart() => Effect::Restart,
            None => Effect::Plain,
        }
    }
}
