//! What a `PostgresServer` document says.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::security::{self, Authentication, CustomerManagedKey};
use super::settings::{DAYS, tier_of};
use super::{disks, parameters, restore};
use crate::providers::azure::assigned_identity::AssignedIdentity;
use crate::providers::azure::server_id::check_server;
use crate::providers::azure::spelling::{check_group_name, check_name, is_made_of, region};
use crate::providers::azure::tags::{self, Tags};
use crate::resource::{FieldError, Fields};
use crate::secret::Text;

const RESERVED_LOGINS: [&str; 7] =
    ["admin", "administrator", "root", "guest", "public", "azure_superuser", "azure_pg_admin"];

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The name of the resource group, which need not be in the specs.
    pub resource_group: String,
    /// The region, such as `westeurope`.
    location: String,
    /// Creates it as a read replica of this server, given as the name of a `PostgresServer`, or its id. A switchover
    /// may later swap the roles. Changing it needs `--replace`.
    pub replica_of: Option<String>,
    /// Creates it from the backups of this server, given as the name of a `PostgresServer`, or its id.
    pub restore_of: Option<String>,
    /// The moment to restore, such as `2026-03-01T14:30:00Z`.
    pub restore_time: Option<String>,
    /// PostgreSQL's major version. It can only go up, which restarts the server and cannot be undone. An upgrade is
    /// refused within a replication set.
    version: Option<u32>,
    /// Azure's name for the size, such as `Standard_D2ads_v5`, from which the tier follows. A change restarts the
    /// server, and resizes only this one. A change to or from a confidential size needs `--replace`.
    sku: Option<String>,
    /// The disk's size, which is 32, 64 and so on up to 2048, or 4095, 4096, 8192, 16384 or 32767. It can only grow,
    /// and growing to 4096 or past it restarts the server.
    pub storage_gb: Option<u32>,
    /// Whether Azure grows the disk when it is nearly full. It is turned on at the replicas first, and off at the
    /// primary first.
    storage_auto_grow: Option<bool>,
    /// The disk's performance tier, such as `P10`, which the disk's size limits. It can change once in 12 hours.
    storage_tier: Option<String>,
    pub administrator: Option<Administrator>,
    #[serde(default)]
    pub authentication: Authentication,
    /// The server's managed identities. Removing the last user-assigned one needs `--replace`.
    pub identity: Option<AssignedIdentity>,
    /// Encrypts the data with a key of your own. Adding it needs `--replace`, and the plan marks another key or
    /// identity as a risk.
    pub customer_managed_key: Option<CustomerManagedKey>,
    /// The availability zone that the server is created in. A failover may move it later. Changing it needs
    /// `--replace`.
    pub zone: Option<String>,
    /// The server's standby. It applies while the server is a primary.
    pub high_availability: Option<HighAvailability>,
    #[serde(default)]
    backup: Backup,
    #[serde(default)]
    network: Network,
    /// When Azure may maintain the server, in UTC.
    maintenance_window: Option<MaintenanceWindow>,
    /// Its tags. Tags that others set are kept, unless the document is `exclusive`.
    #[serde(default)]
    pub tags: Tags,
    /// PostgreSQL's settings, by name. Changing static ones restarts the server, once for all of them. The plan checks
    /// names and values once the server exists.
    #[serde(default)]
    pub parameters: BTreeMap<String, String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Administrator {
    /// The administrator's user name.
    login: String,
    /// The administrator's password, which is needed to create the server and is changed on the primary. Azure never
    /// returns it, so a change by hand is not seen. If you leave it out, it is not managed.
    pub password: Option<Text>,
}

#[derive(Deserialize, JsonSchema)]
pub struct HighAvailability {
    /// Where the standby runs. The plan marks losing the standby as a risk.
    mode: Mode,
    /// The standby's zone. It is sent only when the mode changes.
    pub standby_zone: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
enum Mode {
    Disabled,
    SameZone,
    ZoneRedundant,
}

#[derive(Default, Deserialize, JsonSchema)]
struct Backup {
    /// How many days backups are kept, from 7 to 35. The plan marks a shorter time as a risk.
    retention_days: Option<u32>,
    /// Whether backups are copied to another region.
    geo_redundant: Option<bool>,
}

#[derive(Default, Deserialize, JsonSchema)]
struct Network {
    /// Whether the server can be reached from the internet, as far as its firewall rules allow. A server in a subnet
    /// cannot.
    public_access: Option<bool>,
    /// A delegated subnet, as the name of an `AzureResource` or an id. It needs `private_dns_zone`, and turns public
    /// access off.
    subnet: Option<String>,
    /// A private DNS zone, as the name of an `AzureResource` or an id.
    private_dns_zone: Option<String>,
}

/// In UTC.
#[derive(Deserialize, JsonSchema)]
struct MaintenanceWindow {
    /// The day of the week.
    day: Day,
    /// The hour at which the window starts.
    hour: u32,
    /// The minute at which the window starts. The default is 0.
    #[serde(default)]
    minute: u32,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
enum Day {
    Sunday,
    Monday,
    Tuesday,
    Wednesday,
    Thursday,
    Friday,
    Saturday,
}

fn shown(value: Option<impl ToString>) -> Option<String> {
    value.map(|value| value.to_string())
}

impl Spec {
    pub fn fields(&self) -> Fields {
        let (availability, window) = (self.high_availability.as_ref(), self.maintenance_window.as_ref());
        let plain = [
            ("resource_group", Some(self.resource_group.clone())),
            ("location", Some(region(&self.location))),
            ("replica_of", self.replica_of.clone()),
            (restore::SOURCE, self.restore_of.clone()),
            (restore::TIME, self.restore_time.clone()),
            ("version", shown(self.version)),
            ("sku", self.sku.clone()),
            ("storage_gb", shown(self.storage_gb)),
            ("storage_auto_grow", shown(self.storage_auto_grow)),
            ("storage_tier", self.storage_tier.clone()),
            ("administrator.login", self.login().map(String::from)),
            ("zone", self.zone.clone()),
            ("high_availability.mode", availability.map(|availability| format!("{:?}", availability.mode))),
            ("high_availability.standby_zone", availability.and_then(|availability| availability.standby_zone.clone())),
            ("backup.retention_days", shown(self.backup.retention_days)),
            ("backup.geo_redundant", shown(self.backup.geo_redundant)),
            ("network.public_access", shown(self.network.public_access)),
            ("network.subnet", self.network.subnet.clone()),
            ("network.private_dns_zone", self.network.private_dns_zone.clone()),
            ("maintenance_window.day", shown(window.map(|window| DAYS[window.day as usize]))),
            ("maintenance_window.hour", shown(window.map(|window| window.hour))),
            ("maintenance_window.minute", shown(window.map(|window| window.minute))),
        ];
        let plain = plain.into_iter().chain(security::fields(self));
        let plain = plain.filter_map(|(path, value)| Some((path.to_owned(), value?.into())));
        let plain = plain.chain(self.identity.iter().flat_map(|identity| identity.fields()));
        let password = self.password().map(|password| ("administrator.password".to_owned(), password.concealed()));
        let parameters = self
            .parameters
            .iter()
            .map(|(name, value)| (format!("{}{name}", parameters::PREFIX), value.as_str().into()));
        plain.chain(password).chain(parameters).chain(tags::fields(&self.tags)).collect()
    }

    pub fn takes_passwords(&self) -> bool {
        self.authentication.password_auth_enabled != Some(false)
    }

    /// `administrator` is ignored while signing in by password is off.
    pub fn login(&self) -> Option<&str> {
        Some(&self.administrator.as_ref().filter(|_| self.takes_passwords())?.login)
    }

    pub fn password(&self) -> Option<&Text> {
        self.administrator.as_ref().filter(|_| self.takes_passwords())?.password.as_ref()
    }

    pub fn errors(&self, name: &str) -> Vec<FieldError> {
        let valid = name.len() >= 3
            && is_made_of(name, "-", 63)
            && name == name.to_lowercase()
            && name.split('-').all(|part| !part.is_empty());
        let names = [
            check_name("name", name, valid, "3 to 63 lower-case letters and digits, with single `-` between them"),
            check_group_name("resource_group", &self.resource_group),
            FieldError::if_blank("location", &self.location),
            self.replica_of.as_ref().and_then(|source| check_server("replica_of", source)),
        ];
        let mut errors: Vec<_> = names.into_iter().flatten().collect();
        errors.extend(security::errors(self).into_iter().chain(restore::errors(self)));
        let mut refuse =
            |wrong: bool, path: &str, message: &str| errors.extend(wrong.then(|| FieldError::new(path, message)));

        let (is_replica, is_restored) = (self.replica_of.is_some(), self.restore_of.is_some());
        let sizes = [
            ("version", self.version.is_some()),
            ("sku", self.sku.is_some()),
            ("storage_gb", self.storage_gb.is_some()),
        ];
        for (path, given) in sizes {
            let message = format!("a server needs `{path}`, unless it has `replica_of` or `restore_of`");
            refuse(!is_replica && !is_restored && !given, path, &message);
        }
        for (path, given) in [("version", self.version.is_some()), ("administrator", self.administrator.is_some())] {
            refuse(is_replica && given, path, &format!("a replica has the `{path}` of its source; leave this out"));
            let message = format!("a restored server has the `{path}` of its source; leave this out");
            refuse(is_restored && given, path, &message);
        }
        refuse(self.version.is_some_and(|version| version < 11), "version", "the oldest version on offer is 11");

        let tier = self.sku.as_deref().map(tier_of);
        let message =
            "`sku` is Azure's name of a B, D, E or M size, such as Standard_D2ads_v5; the tier follows from it";
        refuse(tier == Some(None), "sku", message);
        let mode = self.high_availability.as_ref().map_or(Mode::Disabled, |availability| availability.mode);
        let burstable = tier == Some(Some("Burstable"));
        refuse(burstable && is_replica, "sku", "a replica cannot have a burstable size");
        refuse(burstable && mode != Mode::Disabled, "sku", "high availability needs a size that is not burstable");
        let standby = self.high_availability.as_ref().and_then(|availability| availability.standby_zone.as_ref());
        let path = "high_availability.standby_zone";
        refuse(standby.is_some() && mode == Mode::Disabled, path, "with the mode Disabled there is no standby");
        let same_zone = standby.is_some() && standby == self.zone.as_ref();
        refuse(
            same_zone && mode == Mode::ZoneRedundant,
            path,
            "a ZoneRedundant standby needs another zone than `zone`",
        );
        let other_zone = standby.zip(self.zone.as_ref()).is_some_and(|(standby, zone)| standby != zone);
        refuse(other_zone && mode == Mode::SameZone, path, "a SameZone standby is in `zone`; leave this out");
        let odd_tier =
            self.storage_gb.zip(self.storage_tier.as_ref()).and_then(|(size, tier)| disks::odd_tier(size, tier));
        refuse(odd_tier.is_some(), "storage_tier", odd_tier.as_deref().unwrap_or_default());

        let login = self.administrator.as_ref().map(|administrator| administrator.login.to_lowercase());
        let reserved = login.is_some_and(|login| RESERVED_LOGINS.contains(&&*login) || login.starts_with("pg_"));
        refuse(reserved, "administrator.login", "Azure reserves this login; choose another");
        let retention = self.backup.retention_days.is_some_and(|days| !(7..=35).contains(&days));
        refuse(retention, "backup.retention_days", "backups are kept for 7 to 35 days");
        let Network { public_access, subnet, private_dns_zone } = &self.network;
        refuse(subnet.is_some() && private_dns_zone.is_none(), "network.subnet", "a subnet needs `private_dns_zone`");
        let exposed = subnet.is_some() && *public_access == Some(true);
        refuse(exposed, "network.public_access", "a server in a subnet cannot have public access");
        if let Some(window) = &self.maintenance_window {
            refuse(window.hour > 23, "maintenance_window.hour", "an hour is from 0 to 23");
            refuse(window.minute > 59, "maintenance_window.minute", "a minute is from 0 to 59");
        }
        for name in self.parameters.keys().filter(|name| !is_made_of(name, "-_.", 200)) {
            refuse(true, &format!("{}{name}", parameters::PREFIX), "this cannot be the name of a parameter");
        }
        errors
    }
}
