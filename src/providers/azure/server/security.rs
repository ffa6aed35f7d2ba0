//! Who signs in to a server, what it acts as, and whose key encrypts it.

use schemars::JsonSchema;
use serde::Deserialize;

use super::spec::Spec;
use crate::providers::azure::assigned_identity;
use crate::providers::azure::spelling::is_guid;
use crate::resource::{Change, Effect, FieldError, Live};

pub const ENTRA: &str = "authentication.active_directory_auth_enabled";
pub const BY_PASSWORD: &str = "authentication.password_auth_enabled";
pub const TENANT: &str = "authentication.tenant_id";
pub const KEY: &str = "customer_managed_key.key_vault_key_id";
pub const KEY_READER: &str = "customer_managed_key.primary_user_assigned_identity_id";
pub const BACKUP_KEY: &str = "customer_managed_key.geo_backup_key_vault_key_id";
pub const BACKUP_KEY_READER: &str = "customer_managed_key.geo_backup_user_assigned_identity_id";

#[derive(Default, Deserialize, JsonSchema)]
pub struct Authentication {
    /// Whether people and programs can sign in with Microsoft Entra. Turning it on restarts the server. Turning it off
    /// is marked as a risk, and is blocked while passwords are off.
    active_directory_auth_enabled: Option<bool>,
    /// Whether people can sign in with a password. The plan marks turning it off as a risk. While it is off,
    /// `administrator` is not needed and is not applied.
    pub password_auth_enabled: Option<bool>,
    /// The Entra tenant whose principals sign in.
    tenant_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct CustomerManagedKey {
    /// The key's URL. If it has no version, the server follows the key's rotation.
    key_vault_key_id: String,
    /// The identity that reads the key, as the name of an `AzureResource` or an id.
    primary_user_assigned_identity_id: String,
    /// The URL of the key for geo-redundant backups.
    geo_backup_key_vault_key_id: Option<String>,
    /// The identity that reads the key for geo-redundant backups.
    geo_backup_user_assigned_identity_id: Option<String>,
}

pub fn fields(spec: &Spec) -> [(&'static str, Option<String>); 7] {
    let (sign_in, key) = (&spec.authentication, spec.customer_managed_key.as_ref());
    [
        (ENTRA, sign_in.active_directory_auth_enabled.map(|on| on.to_string())),
        (BY_PASSWORD, sign_in.password_auth_enabled.map(|on| on.to_string())),
        (TENANT, sign_in.tenant_id.clone()),
        (KEY, key.map(|key| key.key_vault_key_id.clone())),
        (KEY_READER, key.map(|key| key.primary_user_assigned_identity_id.clone())),
        (BACKUP_KEY, key.and_then(|key| key.geo_backup_key_vault_key_id.clone())),
        (BACKUP_KEY_READER, key.and_then(|key| key.geo_backup_user_assigned_identity_id.clone())),
    ]
}

pub fn errors(spec: &Spec) -> Vec<FieldError> {
    let mut errors = spec.identity.as_ref().map(|identity| identity.errors()).unwrap_or_default();
    let mut refuse =
        |wrong: bool, path: &str, message: &str| errors.extend(wrong.then(|| FieldError::new(path, message)));

    let Authentication { active_directory_auth_enabled, password_auth_enabled, tenant_id } = &spec.authentication;
    let has_entra = *active_directory_auth_enabled == Some(true);
    let message = "without passwords, `active_directory_auth_enabled` must be true, or nobody could sign in";
    refuse(*password_auth_enabled == Some(false) && !has_entra, BY_PASSWORD, message);
    refuse(tenant_id.is_some() && !has_entra, TENANT, "`tenant_id` needs `active_directory_auth_enabled: true`");
    refuse(tenant_id.as_ref().is_some_and(|id| !is_guid(id)), TENANT, "`tenant_id` is a GUID");

    let Some(key) = &spec.customer_managed_key else { return errors };
    let (backup_key, backup_reader) = (&key.geo_backup_key_vault_key_id, &key.geo_backup_user_assigned_identity_id);
    for (path, url) in [(KEY, Some(&key.key_vault_key_id)), (BACKUP_KEY, backup_key.as_ref())] {
        let is_odd = url.is_some_and(|url| !(url.starts_with("https://") && url.contains("/keys/")));
        refuse(is_odd, path, "a key is given by its URL, such as https://VAULT.vault.azure.net/keys/NAME");
    }
    let listed = spec.identity.as_ref().map_or(&[][..], |identity| &identity.identity_ids);
    let readers =
        [(KEY_READER, Some(&key.primary_user_assigned_identity_id)), (BACKUP_KEY_READER, backup_reader.as_ref())];
    for (path, reader) in readers {
        let is_unlisted = reader.is_some_and(|reader| !listed.iter().any(|id| id.eq_ignore_ascii_case(reader)));
        refuse(is_unlisted, path, "the identity that reads a key must be in `identity.identity_ids` too");
    }
    let message = "`geo_backup_key_vault_key_id` and `geo_backup_user_assigned_identity_id` go together";
    refuse(backup_key.is_some() != backup_reader.is_some(), "customer_managed_key", message);
    errors
}

pub fn is_its_path(path: &str) -> bool {
    ["authentication.", "identity.", "customer_managed_key."].iter().any(|prefix| path.starts_with(prefix))
}

/// `None` if it is no change after all.
pub fn effect(change: &Change, spec: &Spec, live: &Live) -> Option<Effect> {
    let (path, wanted) = (change.path.as_str(), change.desired.as_deref());
    let has_no_own_identity = || spec.identity.as_ref().is_some_and(|identity| identity.identity_ids.is_empty());
    // Azure may name the version that is in use.
    let is_a_version = || live.value(path).and_then(|now| now.rsplit_once('/')).map(|(key, _)| key) == wanted;
    Some(match path {
        ENTRA if wanted == Some("true") => Effect::Restart,
        ENTRA if live.value(BY_PASSWORD) == Some("false") && spec.authentication.password_auth_enabled.is_none() => {
            Effect::Refused(format!("nobody could sign in, since passwords are off too; set `{BY_PASSWORD}` to true"))
        }
        ENTRA => Effect::Risk("whoever signs in with Microsoft Entra is locked out".into()),
        BY_PASSWORD if wanted == Some("false") => Effect::Risk("whoever signs in by password is locked out".into()),
        TENANT if change.live.is_some() => Effect::Risk("the principals of the other tenant are locked out".into()),
        assigned_identity::TYPE if live.value(assigned_identity::IDS).is_some() && has_no_own_identity() => {
            Effect::Replace("a server cannot lose its last user-assigned identity".into())
        }
        KEY | BACKUP_KEY if is_a_version() => return None,
        KEY | KEY_READER | BACKUP_KEY | BACKUP_KEY_READER => match live.value(KEY) {
            None => Effect::Replace("a customer-managed key can be given only to a new server".into()),
            Some(_) => Effect::Risk("the server is inaccessible for as long as it cannot read its key".into()),
        },
        _ => Effect::Plain,
    })
}
