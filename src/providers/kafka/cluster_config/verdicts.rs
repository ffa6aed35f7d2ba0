//! Whether the cluster would take a change of its settings.

use super::keys::is_throttle;
use super::{Spec, alterations};
use crate::providers::kafka::config_admin::{Alteration, ConfigAdmin, Settings, Source};
use crate::resource::{Proposal, ProviderError, Verdict};
use crate::yaml::suggest;

pub async fn of(admin: &dyn ConfigAdmin, proposal: &Proposal<'_, Spec>) -> Result<Verdict, ProviderError> {
    let broker = proposal.spec.broker;
    let changes = alterations(&proposal.target, proposal.changes)?;
    let known = known_settings(admin, broker).await?;
    let validation = admin.validate_settings(broker, &changes).await;
    let is_fixed = |key: &&str| {
        let setting = known.get(*key).filter(|setting| setting.read_only);
        setting.is_some_and(|setting| admin.is_hosted() || (setting.source == Source::Static && !is_a_listeners(key)))
    };
    let fixed = changes.iter().map(|(key, _)| *key).find(is_fixed);
    Ok(match (validation, fixed, unknown_keys(&changes, &known).filter(|_| !admin.is_hosted())) {
        (None | Some(Err(_)), Some(key), _) if admin.is_hosted() => {
            Verdict::Refused(format!("`{key}` is read-only on this cluster; take it out of `config`"))
        }
        (None | Some(Err(_)), Some(key), _) => {
            Verdict::Refused(format!("`{key}` is not dynamic; set it in the brokers' properties, and restart them"))
        }
        (Some(Err(error)), ..) => Err(error).into(),
        (_, _, Some(caveat)) => Verdict::Caveat(caveat),
        (Some(Ok(())), ..) => Verdict::Accepted,
        (None, ..) => Verdict::NotChecked("Kafka REST cannot validate the values of a broker's settings".into()),
    })
}

async fn known_settings(admin: &dyn ConfigAdmin, broker: Option<u32>) -> Result<Settings, ProviderError> {
    match broker {
        None if !admin.is_hosted() => admin.settings(admin.broker_ids().await?.first().copied(), false).await,
        broker => admin.settings(broker, false).await,
    }
}

fn is_a_listeners(key: &str) -> bool {
    key.starts_with("listener.name.")
}

/// Kafka stores any key that it does not know, as it may be a plugin's.
fn unknown_keys(changes: &[Alteration], known: &Settings) -> Option<String> {
    let set = changes.iter().filter(|(_, value)| value.is_some()).map(|(key, _)| *key);
    let unknown = set.filter(|key| !known.contains_key(*key) && !is_a_listeners(key) && !is_throttle(key));
    let describe = |key: &str| {
        let of_logs = format!("log.{key}");
        let meant = known.get_key_value(&of_logs).map(|(key, _)| key.as_str());
        let meant = meant.or_else(|| suggest(key, known.keys().map(String::as_str)));
        let hint = meant.map(|meant| format!(" (did you mean `{meant}`?)")).unwrap_or_default();
        format!("the brokers have no setting `{key}`, so it has no effect unless a plugin reads it{hint}")
    };
    Some(Vec::from_iter(unknown.map(describe)).join("; ")).filter(|caveat| !caveat.is_empty())
}
