//! A namespace, which is to its hubs what a Kafka cluster is to its topics.

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{BOOTSTRAP_SERVERS, CONNECTION_STRING, SERVICE, connection_string, host, hub, kafka_address};
use crate::providers::azure::arm::{Arm, name_of, text};
use crate::providers::azure::pointer::{at, put, put_if_missing, remove};
use crate::providers::azure::spelling::{check_name, is_made_of};
use crate::providers::azure::table::{
    Codec, Edit, Found, GROUP, Hooks, LOCATION, Place, Review, Spec, Surroundings, TAGS, Table, Terraform, number,
    reference, switch, word,
};
use crate::resource::{Cascade, Change, Effect, FieldError, Live, ProviderError, Unsupported};
use crate::secret::Text;

const INFLATES: &str = "/properties/isAutoInflateEnabled";
const CEILING: &str = "/properties/maximumThroughputUnits";
const LOCKS_OUT: &str = "it changes which clients can connect";
const MOST_UNITS: u64 = 40;

const NEGATED: Codec = Codec { write: negated, read: negated };
const ENABLED: Codec = Codec {
    write: |is_on| json!(if is_on == true { "Enabled" } else { "Disabled" }),
    read: |word| json!(word == "Enabled"),
};

fn negated(switch: &Value) -> Value {
    switch.as_bool().map(|is_on| !is_on).into()
}

pub static TABLE: Table = Table {
    kind: "EventHubNamespace",
    noun: "a namespace",
    service: &SERVICE,
    collection: "namespaces",
    place: Place::GloballyNamed,
    rows: &[
        GROUP,
        LOCATION,
        word("sku", &["Standard", "Basic", "Premium"], "The pricing tier. Basic does not speak Kafka.")
            .at("/sku/name")
            .required(),
        number("capacity", "How many throughput units it has, or on Premium processing units.")
            .at("/sku/capacity")
            .or("1"),
        switch("auto_inflate_enabled", "Whether Azure raises `capacity` under load. Only Standard has it.")
            .at(INFLATES)
            .or("false")
            .resettable(),
        number("maximum_throughput_units", "How far auto-inflate may raise `capacity`, up to 40.").at(CEILING),
        switch("local_authentication_enabled", "Whether clients may sign in with a connection string, besides Entra.")
            .at("/properties/disableLocalAuth")
            .through(NEGATED)
            .or("true")
            .risky(LOCKS_OUT),
        switch("public_network_access_enabled", "Whether it can be reached from the internet.")
            .at("/properties/publicNetworkAccess")
            .through(ENABLED)
            .or("true")
            .risky(LOCKS_OUT),
        word("minimum_tls_version", &["1.0", "1.1", "1.2"], "The oldest TLS that a client may use.")
            .at("/properties/minimumTlsVersion")
            .or("1.2")
            .risky(LOCKS_OUT),
        reference("dedicated_cluster_id", "The dedicated cluster to make it in: an `AzureResource`'s name, or an id.")
            .at("/properties/clusterArmId")
            .fixed(),
        TAGS,
    ],
    outputs: &[BOOTSTRAP_SERVERS, ("fqdn", "/fqdn")],
    fetched_secrets: &[CONNECTION_STRING],
    is_patched: true,
    never_sent: &[],
    terraform: Terraform {
        name: "azurerm_eventhub_namespace",
        computed: &[
            "default_primary_connection_string",
            "default_primary_connection_string_alias",
            "default_primary_key",
            "default_secondary_connection_string",
            "default_secondary_connection_string_alias",
            "default_secondary_key",
        ],
        unsupported: &[
            Unsupported::TIMEOUTS,
            Unsupported::vital(&["identity"]),
            // Every namespace has a set of rules, which at first allows all.
            Unsupported::vital(&["network_rulesets"]).when(|_, sets| {
                let has = |rules: &str| sets[0][rules].get(0).is_some();
                sets[0]["default_action"] == "Deny" || has("ip_rule") || has("virtual_network_rule")
            }),
        ],
    },
    hooks: &Namespace,
};

struct Namespace;

#[async_trait]
impl Hooks for Namespace {
    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let valid = is_made_of(name, "-", 50)
            && name.len() >= 6
            && name.starts_with(|letter: char| letter.is_ascii_alphabetic())
            && !name.ends_with('-');
        let rule = "6 to 50 letters, digits and `-`, with a letter first and no `-` at the end";
        let inflates = spec.get("auto_inflate_enabled") == true;
        let (capacity, ceiling) = (spec.get("capacity").as_u64(), spec.get("maximum_throughput_units").as_u64());
        let is_too_low = ceiling.is_some_and(|ceiling| ceiling < capacity.unwrap_or(1));
        let rules = [
            (inflates && spec.get("sku") != "Standard", "auto_inflate_enabled", "only `sku: Standard` inflates"),
            (inflates && ceiling.is_none(), "auto_inflate_enabled", "it needs `maximum_throughput_units`"),
            (!inflates && ceiling.is_some(), "maximum_throughput_units", "it needs `auto_inflate_enabled: true`"),
            (inflates && is_too_low, "maximum_throughput_units", "it is below `capacity`"),
            (ceiling > Some(MOST_UNITS), "maximum_throughput_units", "a namespace has at most 40 units"),
            (capacity == Some(0) || capacity > Some(MOST_UNITS), "capacity", "a namespace has 1 to 40 units"),
        ];
        let broken = rules.into_iter().filter(|(is_broken, ..)| *is_broken);
        let broken = broken.map(|(_, path, message)| FieldError::new(path, message));
        check_name("name", name, valid, rule).into_iter().chain(broken).collect()
    }

    fn view(&self, found: &Found, view: &mut Value) {
        put(view, BOOTSTRAP_SERVERS.1, kafka_address(&found.body));
        put(view, "/fqdn", host(&found.body));
        if at(view, INFLATES) != true {
            remove(view, CEILING);
        }
    }

    fn review(&self, review: &mut Review<'_>) {
        match review.change("sku") {
            Some((live, declared)) if live == "Premium" || declared == "Premium" => {
                let reason = "a namespace cannot move to or from Premium, and its events would be lost";
                review.mark("sku", Effect::Replace(reason.into()));
            }
            Some((_, declared)) if declared == "Basic" => {
                review.mark("sku", Effect::Risk("Basic does not speak Kafka, so such clients are cut off".into()));
            }
            _ => {}
        }
        if review.live.value("auto_inflate_enabled") == Some("true") {
            review.mark_as_no_drift("capacity");
        }
        if let Some((live, declared)) = review.numbers("capacity")
            && declared < live
        {
            // Azure never deflates, so only an edit to the spec lowers it. An applied value that is in doubt counts as
            // an edit.
            let is_edited = review.target.applied.get("capacity").is_some_and(|it| *it != Some(declared.to_string()));
            match review.outcome("auto_inflate_enabled") == "true" && !is_edited {
                true => review.dismiss("capacity"),
                false => review.mark("capacity", Effect::Risk("clients are throttled sooner".into())),
            }
        }
        let capacity = review.outcome("capacity").parse::<i64>().unwrap_or_default();
        if review.numbers("maximum_throughput_units").is_some_and(|(_, ceiling)| ceiling < capacity) {
            review.mark("maximum_throughput_units", Effect::Risk("`capacity` is lowered to it".into()));
        }
    }

    /// Its hubs grow after it has, and have to fit Basic before it is.
    fn rank(&self, changes: &[Change]) -> i8 {
        let is_step_down = |it: &Change| it.path == "sku" && it.live.is_some() && it.known() == Some("Basic");
        if changes.iter().any(is_step_down) { 2 } else { 0 }
    }

    async fn preflight(&self, around: &Surroundings<'_>) -> Result<(), ProviderError> {
        if !around.is_new() {
            return hub::fit_tier(around).await;
        }
        let route = around.arm().root().service(SERVICE.name, SERVICE.api_version).join(&["checkNameAvailability"]);
        let answer = around.arm().ask(&route, &json!({ "name": around.name() })).await?;
        if answer["nameAvailable"] == false {
            let reason = text(&answer, "/reason").unwrap_or("it is taken");
            let refusal = ProviderError::refused(format!("the name {} is not available ({reason})", around.name()));
            return Err(refusal.advising("a namespace's name is unique across Azure"));
        }
        Ok(())
    }

    fn finish(&self, edit: &Edit<'_>, body: &mut Value) {
        let value = |body: &Value, pointer: &str| body.pointer(pointer).unwrap_or(at(edit.before, pointer)).clone();
        let inflates = value(body, INFLATES) == true;
        if edit.changes("auto_inflate_enabled") || edit.changes("maximum_throughput_units") {
            let ceiling = if inflates { value(body, CEILING) } else { json!(0) };
            let capacity = value(body, "/sku/capacity");
            if inflates && capacity.as_u64() > ceiling.as_u64() {
                put(body, "/sku/capacity", ceiling.clone());
            }
            put(body, INFLATES, inflates);
            put(body, CEILING, ceiling);
        }
        // A size is sent whole, with the capacity that it has inflated to.
        if body.get("sku").is_some() {
            let (name, capacity) = (value(body, "/sku/name"), value(body, "/sku/capacity"));
            put(body, "/sku", json!({ "name": name, "tier": name, "capacity": capacity }));
            put_if_missing(body, "/sku/capacity", 1);
        }
    }

    async fn cascade(&self, arm: &Arm, found: &Found, _: &Live) -> Result<Cascade, ProviderError> {
        let hubs = arm.list(&found.id.route().join(&[hub::TABLE.collection])).await?;
        let objects = hubs.iter().map(|it| found.id.child(&hub::TABLE, name_of(it)).dependent()).collect();
        Ok(Cascade { objects, ..Cascade::default() })
    }

    async fn fetch_secret(&self, arm: &Arm, found: &Found, _: &str) -> Result<Text, ProviderError> {
        Ok(Text::secret(connection_string(arm, &found.id, &found.body).await?))
    }
}
