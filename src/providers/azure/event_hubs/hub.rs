//! An event hub, which Kafka's clients see as a topic.

use async_trait::async_trait;
use serde_json::Value;

use super::{BOOTSTRAP_SERVERS, CONNECTION_STRING, SERVICE, connection_string, kafka_address, namespace};
use crate::providers::azure::arm::{Arm, name_of, text};
use crate::providers::azure::pointer::{at, put, put_if_missing, remove};
use crate::providers::azure::spelling::{check_name, is_made_of};
use crate::providers::azure::table::{
    Edit, Found, Hooks, Id, Place, Review, Spec, Surroundings, Table, Terraform, holder, number, word,
};
use crate::resource::{Cascade, Cause, Change, Effect, FieldError, Instance, Live, ProviderError, Unsupported};
use crate::secret::Text;

const PARTITIONS: &str = "partition_count";
const RETENTION: &str = "retention_time_in_hours";
const TOMBSTONES: &str = "tombstone_retention_time_in_hours";
const POLICY_AT: &str = "/properties/retentionDescription/cleanupPolicy";
const RETENTION_AT: &str = "/properties/retentionDescription/retentionTimeInHours";
/// The older form of retention. For a compacted hub, Azure returns a number here that it cannot read itself.
const DAYS_AT: &str = "/properties/messageRetentionInDays";

pub static TABLE: Table = Table {
    kind: "EventHub",
    noun: "an event hub",
    service: &SERVICE,
    collection: "eventhubs",
    place: Place::Under(&namespace::TABLE),
    rows: &[
        holder("namespace", "EventHubNamespace").terraform("namespace_id"),
        number(PARTITIONS, "How many partitions it has.").at("/properties/partitionCount").required(),
        word("cleanup_policy", &["Delete", "Compact"], "Whether old events expire, or the last one of each key stays.")
            .at(POLICY_AT)
            .terraform("retention_description.cleanup_policy")
            .or("Delete")
            .fixed(),
        number(RETENTION, "How long events are kept under `Delete`. A new hub has 24 unless given.")
            .at(RETENTION_AT)
            .terraform("retention_description.retention_time_in_hours"),
        number(TOMBSTONES, "How long the delete of a key stays readable under `Compact`.")
            .at("/properties/retentionDescription/tombstoneRetentionTimeInHours")
            .terraform("retention_description.tombstone_retention_time_in_hours")
            .risky("a consumer that lags further than this misses deletes"),
        word(
            "status",
            &["Active", "Disabled", "SendDisabled"],
            "Whether it serves clients. A new hub cannot be `SendDisabled`.",
        )
        .at("/properties/status")
        .or("Active")
        .risky("it changes whether clients are served"),
    ],
    outputs: &[BOOTSTRAP_SERVERS],
    fetched_secrets: &[CONNECTION_STRING],
    is_patched: false,
    never_sent: &[DAYS_AT, "/location", "/properties/partitionIds", "/properties/createdAt", "/properties/updatedAt"],
    terraform: Terraform {
        name: "azurerm_eventhub",
        computed: &["message_retention", "namespace_name", "partition_ids", "resource_group_name"],
        unsupported: &[Unsupported::TIMEOUTS, Unsupported::vital(&["capture_description"])],
    },
    hooks: &Hub,
};

/// The most that a namespace allows.
struct Limits {
    tier: &'static str,
    partitions: u64,
    hours: u64,
    /// The most hubs, where that does not depend on its capacity. Such a namespace cannot add partitions to a hub
    /// either.
    hubs: Option<usize>,
}

impl Limits {
    fn of(sku: &str, is_dedicated: bool) -> Option<Self> {
        let (tier, partitions, days, hubs) = match sku {
            _ if is_dedicated => ("a dedicated cluster", 1024, 90, None),
            "Basic" => ("Basic", 32, 1, Some(10)),
            "Standard" => ("Standard", 32, 7, Some(10)),
            "Premium" => ("Premium", 100, 90, None),
            _ => return None,
        };
        Some(Self { tier, partitions, hours: days * 24, hubs })
    }

    fn of_live(namespace: &Value) -> Option<Self> {
        Self::of(text(namespace, "/sku/name")?, text(namespace, "/properties/clusterArmId").is_some())
    }

    fn admit(&self, hubs: usize) -> Result<(), ProviderError> {
        let Some(most) = self.hubs.filter(|most| hubs > *most) else { return Ok(()) };
        let tier = self.tier;
        Err(ProviderError::refused(format!(
            "a {tier} namespace holds at most {most} event hubs, and it would have {hubs}"
        )))
    }
}

/// Refuses to move a namespace to a tier that keeps events for less long than one of its hubs does.
pub(super) async fn fit_tier(namespace: &Surroundings<'_>) -> Result<(), ProviderError> {
    let Some(limits) = namespace.sets("sku").and_then(|sku| Limits::of(sku, false)) else { return Ok(()) };
    let retentions = namespace.child_values(&TABLE, RETENTION).await?;
    let Some((name, hours)) = retentions.iter().find(|(_, hours)| hours.parse().ok() > Some(limits.hours)) else {
        return Ok(());
    };
    let reason = format!("the event hub {name} keeps events for {hours} hours");
    Err(ProviderError::refused(format!("{reason}, and `{RETENTION}` is at most {} on {}", limits.hours, limits.tier)))
}

struct Hub;

#[async_trait]
impl Hooks for Hub {
    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let valid = is_made_of(name, "-_.", 256) && name.trim_matches(['-', '_', '.']) == name;
        let rule = "up to 256 letters and digits, with `-`, `_` and `.` between them";
        let mut errors = Vec::from_iter(check_name("name", name, valid, rule));
        let (unfit, policy) =
            if spec.get("cleanup_policy") == "Compact" { (RETENTION, "Delete") } else { (TOMBSTONES, "Compact") };
        errors.extend(spec.has(unfit).then(|| FieldError::new(unfit, format!("it needs `cleanup_policy: {policy}`"))));
        let zeros = [PARTITIONS, RETENTION, TOMBSTONES].into_iter().filter(|key| spec.get(key) == 0);
        errors.extend(zeros.map(|key| FieldError::new(key, format!("`{key}` is at least 1"))));
        errors
    }

    fn view(&self, found: &Found, view: &mut Value) {
        put(view, BOOTSTRAP_SERVERS.1, kafka_address(&found.parent));
        put_if_missing(view, RETENTION_AT, at(&found.body, DAYS_AT).as_u64().and_then(|days| days.checked_mul(24)));
        if is_compacted(view) {
            remove(view, RETENTION_AT);
        }
    }

    fn review(&self, review: &mut Review<'_>) {
        if let Some((live, declared)) = review.numbers(PARTITIONS) {
            let grows = Limits::of_live(&review.found.parent).is_none_or(|limits| limits.hubs.is_none());
            let effect = match (declared < live, grows) {
                (true, _) => Effect::Replace("an event hub cannot lose partitions".into()),
                (_, false) => Effect::Replace("only Premium and dedicated namespaces add partitions to a hub".into()),
                _ => Effect::Risk("keys move to other partitions, and this cannot be undone".into()),
            };
            review.mark(PARTITIONS, effect);
        }
        // Below zero, events are kept for ever.
        if review.numbers(RETENTION).is_some_and(|(live, declared)| live < 0 || declared < live) {
            review.mark(RETENTION, Effect::Risk("retention is cut, so older events are deleted".into()));
        }
    }

    fn rank(&self, _: &[Change]) -> i8 {
        1
    }

    async fn preflight(&self, around: &Surroundings<'_>) -> Result<(), ProviderError> {
        if around.is_new() && around.sets("status") == Some("SendDisabled") {
            let refusal = ProviderError::refused("a new event hub cannot be `SendDisabled`");
            return Err(refusal.advising("create it as `Active` or `Disabled`, and change it then"));
        }
        let is_dedicated = around.parent_value("dedicated_cluster_id").is_some();
        let Some(limits) = Limits::of(&around.parent_value("sku").unwrap_or_default(), is_dedicated) else {
            return Ok(());
        };
        for (key, most) in [(PARTITIONS, limits.partitions), (RETENTION, limits.hours)] {
            if around.sets(key).and_then(|value| value.parse::<u64>().ok()) > Some(most) {
                return Err(ProviderError::refused(format!("`{key}` is at most {most} on {}", limits.tier)));
            }
        }
        if !around.is_new() {
            return Ok(());
        }
        let new = around.written_siblings().iter().filter(|hub| hub.live.is_none()).count();
        limits.admit(around.live_siblings().await? + new)
    }

    fn finish(&self, edit: &Edit<'_>, body: &mut Value) {
        if is_compacted(body) {
            remove(body, RETENTION_AT);
        } else {
            let days = at(edit.before, DAYS_AT).as_u64().unwrap_or(1);
            put_if_missing(body, RETENTION_AT, days.saturating_mul(24));
            put_if_missing(body, POLICY_AT, "Delete");
        }
    }

    /// A full namespace answers with the same code as a busy one.
    async fn explain(&self, arm: &Arm, id: &Id, error: ProviderError) -> ProviderError {
        let Some(namespace) = id.parent().filter(|_| error.cause == Cause::Busy) else { return error };
        let limits = arm.get(&namespace.route()).await.ok().flatten().as_ref().and_then(Limits::of_live);
        let Ok(hubs) = arm.list(&id.collection()).await else { return error };
        limits.and_then(|limits| limits.admit(hubs.len() + 1).err()).unwrap_or(error)
    }

    async fn cascade(&self, arm: &Arm, found: &Found, _: &Live) -> Result<Cascade, ProviderError> {
        let groups = arm.list(&found.id.route().join(&["consumergroups"])).await?;
        let names: Vec<_> = groups.iter().map(name_of).filter(|name| *name != "$Default").collect();
        let notes = (!names.is_empty()).then(|| format!("its consumer groups go too: {}", names.join(", ")));
        Ok(Cascade { notes: Vec::from_iter(notes), ..Cascade::default() })
    }

    async fn fetch_secret(&self, arm: &Arm, found: &Found, _: &str) -> Result<Text, ProviderError> {
        let namespace = found.id.parent().ok_or_else(|| ProviderError::refused("its namespace is not known"))?;
        let whole = connection_string(arm, &namespace, &found.parent).await?;
        Ok(Text::secret(format!("{whole};EntityPath={}", found.id.name)))
    }

    fn tidy(&self, spec: &mut Value, instance: Option<&Instance>) {
        if spec["cleanup_policy"] == "Compact" {
            spec[RETENTION] = Value::Null;
            return;
        }
        spec[TOMBSTONES] = Value::Null;
        let days = instance.and_then(|it| it.number("message_retention")).filter(|days| *days > 0);
        put_if_missing(spec, &format!("/{RETENTION}"), days.and_then(|days| days.checked_mul(24)));
    }
}

fn is_compacted(hub: &Value) -> bool {
    text(hub, POLICY_AT).is_some_and(|policy| policy.eq_ignore_ascii_case("Compact"))
}
