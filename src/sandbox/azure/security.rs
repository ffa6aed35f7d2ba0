//! A server's ways to sign in, its identities, its key and its backups.

use std::hash::{DefaultHasher, Hash, Hasher};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::groups::short_location;
use super::server::{Server, last_segment};
use super::{Call, TENANT, not_found, require};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;

const DAY: i64 = 86_400;

/// Checks the settings that a write has left, and adds what follows from them.
pub fn settle(server: &mut Server) -> Result<(), Reply> {
    let mut hasher = DefaultHasher::new();
    server.name.hash(&mut hasher);
    let settings = &mut server.settings;
    if settings["identity"]["type"].as_str().is_some_and(|sorts| sorts.starts_with("SystemAssigned")) {
        settings["identity"]["principalId"] = json!(format!("00000000-0000-0000-0001-{:012x}", hasher.finish() >> 16));
    }
    let encryption = &settings["properties"]["dataEncryption"];
    if encryption["type"] == "AzureKeyVault" {
        let reader = encryption["primaryUserAssignedIdentityId"].as_str().unwrap_or_default();
        let mut assigned = settings["identity"]["userAssignedIdentities"].as_object().into_iter().flatten();
        let is_readable =
            encryption["primaryKeyURI"].is_string() && assigned.any(|it| it.0.eq_ignore_ascii_case(reader));
        require(is_readable, "A customer-managed key needs its URI, and an identity that the server has.")?;
    }
    let Some(sign_in) = settings["properties"]["authConfig"].as_object_mut() else { return Ok(()) };
    if sign_in.get("activeDirectoryAuth").is_some_and(|entra| entra == "Enabled") {
        sign_in.entry("tenantId").or_insert(json!(TENANT));
        return Ok(());
    }
    sign_in.remove("tenantId");
    require(sign_in.get("passwordAuth").is_none_or(|it| it != "Disabled"), "One way to sign in must stay enabled.")
}

impl Call<'_> {
    /// As if it had always been there. A replica has no backups.
    pub fn earliest_restore(&self, server: &Server) -> Option<Timestamp> {
        let days = server.properties()["backup"]["backupRetentionDays"].as_i64().filter(|_| server.source.is_none())?;
        let today = self.cloud.now / 1_000_000 / DAY;
        Timestamp::from_second(today.saturating_sub(days).saturating_mul(DAY)).ok()
    }

    pub fn original_to_restore(&self, body: &Value) -> Result<Server, Reply> {
        let given = &body["properties"];
        let id = given["sourceServerResourceId"].as_str().unwrap_or_default();
        let original = self.server(&last_segment(id), View::Current).map(|original| original.object);
        let original = original.filter(|it| it.id().eq_ignore_ascii_case(id)).ok_or_else(|| not_found(id))?;
        let time = given["pointInTimeUTC"].as_str().and_then(|time| time.parse::<Timestamp>().ok());
        let is_kept =
            |(time, earliest): (Timestamp, Timestamp)| earliest <= time && time.as_microsecond() <= self.cloud.now;
        require(time.zip(self.earliest_restore(&original)).is_some_and(is_kept), "There is no backup of that time.")?;
        let region = |object: &Value| object["location"].as_str().map(short_location);
        require(region(body) == region(&original.settings), "A restore stays in the region of its source.")?;
        let is_private = |properties: &Value| properties["network"]["delegatedSubnetResourceId"].is_string();
        require(is_private(given) == is_private(original.properties()), "A restore keeps its kind of network.")?;
        Ok(original)
    }
}
