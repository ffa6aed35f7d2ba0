//! The add-ons that a spec can turn on: Azure Policy, Container Insights, and Key Vault's secrets.

use serde_json::{Map, Value, json};

use crate::providers::azure::arm::text;
use crate::providers::azure::pointer::{at, put, remove};
use crate::providers::azure::table::wire::{returned, touches};
use crate::providers::azure::table::{Codec, Edit, Row, Spec, reference, switch};
use crate::resource::{FieldError, Instance};

const ADDONS: &str = "/properties/addonProfiles";
const WORKSPACE_AT: &str = "/properties/addonProfiles/omsagent/config/logAnalyticsWorkspaceResourceID";
const NAMES: [&str; 3] = ["azurepolicy", "omsagent", "azureKeyvaultSecretsProvider"];
const SETTINGS: [&str; 4] =
    ["logAnalyticsWorkspaceResourceID", "useAADAuth", "enableSecretRotation", "rotationPollInterval"];

/// An add-on's settings are all text.
const AS_TEXT: Codec = Codec {
    write: |is_on| is_on.to_string().into(),
    read: |word| json!(word == true || word.as_str().is_some_and(|word| word.eq_ignore_ascii_case("true"))),
};

pub const POLICY: Row = switch("azure_policy_enabled", "Whether Azure Policy is enforced inside the cluster.")
    .at("/properties/addonProfiles/azurepolicy/enabled")
    .or("false")
    .risky("it changes which workloads are admitted");
pub const WORKSPACE: Row = reference(
    "log_analytics_workspace_id",
    "The workspace that Container Insights sends logs to: an `AzureResource`'s name, or an id.",
)
.at(WORKSPACE_AT)
.terraform("oms_agent.log_analytics_workspace_id")
.resettable();
pub const WORKSPACE_SIGN_IN: Row =
    switch("msi_auth_for_monitoring_enabled", "Whether Container Insights signs in with a managed identity.")
        .at("/properties/addonProfiles/omsagent/config/useAADAuth")
        .terraform("oms_agent.msi_auth_for_monitoring_enabled")
        .through(AS_TEXT)
        .or("false");
pub const KEY_VAULT: Row =
    switch("key_vault_secrets_provider_enabled", "Whether pods can mount secrets from Key Vault.")
        .at("/properties/addonProfiles/azureKeyvaultSecretsProvider/enabled")
        .or("false")
        .risky("it changes whether pods can mount Key Vault's secrets");
pub const ROTATION: Row = switch("secret_rotation_enabled", "Whether a mounted secret follows changes in Key Vault.")
    .at("/properties/addonProfiles/azureKeyvaultSecretsProvider/config/enableSecretRotation")
    .terraform("key_vault_secrets_provider.secret_rotation_enabled")
    .through(AS_TEXT)
    .or("false");
pub const ROTATION_INTERVAL: Row =
    Row::text("secret_rotation_interval", "How often Key Vault is asked for changes, such as `2m`.")
        .at("/properties/addonProfiles/azureKeyvaultSecretsProvider/config/rotationPollInterval")
        .terraform("key_vault_secrets_provider.secret_rotation_interval");

const ROWS: [&Row; 6] = [&POLICY, &WORKSPACE, &WORKSPACE_SIGN_IN, &KEY_VAULT, &ROTATION, &ROTATION_INTERVAL];

pub fn check(spec: &Spec) -> Vec<FieldError> {
    let is_set = |row: &Row| spec.has(row.key) && spec.get(row.key) != false && spec.get(row.key) != "";
    let needs = [(WORKSPACE_SIGN_IN, WORKSPACE), (ROTATION, KEY_VAULT), (ROTATION_INTERVAL, KEY_VAULT)];
    let unmet = needs.iter().filter(|(setting, addon)| is_set(setting) && !is_set(addon));
    unmet.map(|(setting, addon)| FieldError::new(setting.key, format!("it needs `{}`", addon.key))).collect()
}

/// A cluster's add-ons under the names that the rows have. The portal changes their letter case.
fn respelt(cluster: &Value) -> Value {
    fn with_keys(map: &Value, known: &[&str]) -> Map<String, Value> {
        let spelling = |key: &String| known.iter().find(|it| it.eq_ignore_ascii_case(key)).map(|it| (*it).to_owned());
        let entries = map.as_object().into_iter().flatten();
        entries.map(|(key, value)| (spelling(key).unwrap_or_else(|| key.clone()), value.clone())).collect()
    }
    let mut addons = with_keys(at(cluster, ADDONS), &NAMES);
    for config in addons.values_mut().filter_map(|addon| addon.get_mut("config")).filter(|it| it.is_object()) {
        *config = with_keys(config, &SETTINGS).into();
    }
    addons.into()
}

/// Keeps only the add-ons that are on, so that the settings of the others read as unset.
pub fn view(cluster: &mut Value) {
    let addons = respelt(cluster);
    let running = NAMES.into_iter().filter(|name| addons[name]["enabled"] == true);
    let running: Value = running.map(|name| (name, addons[name].clone())).collect();
    put(cluster, ADDONS, running);
}

pub fn finish(edit: &Edit<'_>, body: &mut Value) {
    if !edit.is_create() && !touches(&ROWS, edit.changes) {
        return;
    }
    let before = respelt(&returned(edit.before, &[]));
    put(body, ADDONS, before.clone());
    edit.overlay(&ROWS, body);
    if edit.changes(WORKSPACE.key) {
        let has_workspace = text(body, WORKSPACE_AT).is_some();
        put(body, "/properties/addonProfiles/omsagent/enabled", has_workspace);
    }
    for name in NAMES {
        let pointer = format!("{ADDONS}/{name}");
        match (at(body, &pointer)["enabled"] == true, before[name].is_null()) {
            (true, _) => {}
            (false, true) => remove(body, &pointer),
            (false, false) => put(body, &pointer, json!({ "enabled": false })),
        }
    }
    if *at(body, ADDONS) == json!({}) {
        remove(body, ADDONS);
    }
}

/// In Terraform, the block itself turns the add-on on.
pub fn tidy(spec: &mut Value, instance: Option<&Instance>) {
    if instance.is_some_and(|it| it.attributes["key_vault_secrets_provider"][0].is_object()) {
        spec[KEY_VAULT.key] = true.into();
    }
}
