//! Where each field of a spec is in Azure's description of a server.

use serde_json::{Value, json};

use super::security;
use crate::providers::azure::arm::text;
use crate::providers::azure::assigned_identity;
use crate::providers::azure::pointer::put;
use crate::providers::azure::spelling::region;
use crate::resource::{ByPath, Fields, LiveValue};

pub const DAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// How Azure writes a value.
#[derive(Clone, Copy)]
enum Form {
    Text,
    Number,
    /// `Enabled` or `Disabled`.
    Switch,
    /// A day's number.
    Day,
}

const SETTINGS: [(&str, &str, Form); 25] = [
    ("location", "/location", Form::Text),
    ("version", "/properties/version", Form::Text),
    ("sku", "/sku/name", Form::Text),
    ("storage_gb", "/properties/storage/storageSizeGB", Form::Number),
    ("storage_auto_grow", "/properties/storage/autoGrow", Form::Switch),
    ("storage_tier", "/properties/storage/tier", Form::Text),
    ("administrator.login", "/properties/administratorLogin", Form::Text),
    (security::ENTRA, "/properties/authConfig/activeDirectoryAuth", Form::Switch),
    (security::BY_PASSWORD, "/properties/authConfig/passwordAuth", Form::Switch),
    (security::TENANT, "/properties/authConfig/tenantId", Form::Text),
    (security::KEY, "/properties/dataEncryption/primaryKeyURI", Form::Text),
    (security::KEY_READER, "/properties/dataEncryption/primaryUserAssignedIdentityId", Form::Text),
    (security::BACKUP_KEY, "/properties/dataEncryption/geoBackupKeyURI", Form::Text),
    (security::BACKUP_KEY_READER, "/properties/dataEncryption/geoBackupUserAssignedIdentityId", Form::Text),
    ("zone", "/properties/availabilityZone", Form::Text),
    ("high_availability.mode", "/properties/highAvailability/mode", Form::Text),
    ("high_availability.standby_zone", "/properties/highAvailability/standbyAvailabilityZone", Form::Text),
    ("backup.retention_days", "/properties/backup/backupRetentionDays", Form::Number),
    ("backup.geo_redundant", "/properties/backup/geoRedundantBackup", Form::Switch),
    ("network.public_access", "/properties/network/publicNetworkAccess", Form::Switch),
    ("network.subnet", "/properties/network/delegatedSubnetResourceId", Form::Text),
    ("network.private_dns_zone", "/properties/network/privateDnsZoneArmResourceId", Form::Text),
    ("maintenance_window.day", "/properties/maintenanceWindow/dayOfWeek", Form::Day),
    ("maintenance_window.hour", "/properties/maintenanceWindow/startHour", Form::Number),
    ("maintenance_window.minute", "/properties/maintenanceWindow/startMinute", Form::Number),
];

/// The letters that name a size's family, such as `DC` of `Standard_DC4ads_v5`.
pub fn family_of(sku: &str) -> Option<String> {
    let size = sku.to_uppercase().strip_prefix("STANDARD_")?.to_owned();
    Some(size[..size.find(|letter: char| letter.is_ascii_digit())?].to_owned())
}

pub fn tier_of(sku: &str) -> Option<&'static str> {
    match family_of(sku)?.chars().next()? {
        'B' => Some("Burstable"),
        'D' => Some("GeneralPurpose"),
        'E' | 'M' => Some("MemoryOptimized"),
        _ => None,
    }
}

/// The settings of a live server, by their paths in a spec.
pub fn read(server: &Value) -> ByPath<LiveValue> {
    let has_window = text(server, "/properties/maintenanceWindow/customWindow") == Some("Enabled");
    let present = SETTINGS.iter().filter(|(path, ..)| has_window || !path.starts_with("maintenance_window."));
    let seen = present.filter_map(|(path, pointer, form)| {
        let number = || server.pointer(pointer)?.as_u64();
        let value = match form {
            Form::Text => text(server, pointer)?.to_owned(),
            Form::Number => number()?.to_string(),
            Form::Switch => text(server, pointer)?.eq_ignore_ascii_case("Enabled").to_string(),
            Form::Day => (*DAYS.get(usize::try_from(number()?).ok()?)?).to_owned(),
        };
        let seen = match *path {
            "location" => LiveValue::Set(region(&value)),
            "high_availability.mode" if value == "Disabled" => LiveValue::Inherited(value),
            _ => LiveValue::Set(value),
        };
        Some(((*path).to_owned(), seen))
    });
    seen.chain(assigned_identity::read(server)).collect()
}

/// A request's body with those of the declared settings that `wanted` picks.
pub fn body(declared: &Fields, wanted: &dyn Fn(&str) -> bool) -> Value {
    let mut body = json!({});
    for (path, pointer, form) in SETTINGS.iter().filter(|(path, ..)| wanted(path)) {
        let Some(value) = declared.get(*path).and_then(|value| value.plain()) else { continue };
        let written = match form {
            Form::Text => json!(value),
            Form::Number => json!(value.parse::<u64>().ok()),
            Form::Switch => json!(if value == "true" { "Enabled" } else { "Disabled" }),
            Form::Day => json!(DAYS.iter().position(|day| *day == value)),
        };
        put(&mut body, pointer, written);
        if *path == "sku" {
            body["sku"]["tier"] = json!(tier_of(value));
        } else if *path == security::KEY {
            body["properties"]["dataEncryption"]["type"] = json!("AzureKeyVault");
        }
    }
    body
}

/// A setting's canonical value, as the number or the flag that a spec has for it.
pub fn spell(path: &str, value: &str) -> Value {
    match SETTINGS.iter().find(|(known, ..)| *known == path) {
        Some((_, _, Form::Number | Form::Switch) | ("version", ..)) => value.parse().unwrap_or_else(|_| value.into()),
        _ if path == assigned_identity::IDS => value.split(',').collect(),
        _ => value.into(),
    }
}
