use super::*;

fn inflating() -> Project {
    applied(&[WITH_NAMESPACE, "  auto_inflate_enabled: true\n  maximum_throughput_units: 10\n"])
}

fn inflate(project: &Project, capacity: u32) {
    project.by_hand("PATCH", &namespace_id(), &json!({ "sku": { "name": "Standard", "capacity": capacity } }));
}

fn capacity(project: &Project) -> Value {
    project.get(&namespace_id())["sku"]["capacity"].take()
}

/// hashicorp/terraform-provider-azurerm, issue 32391.
#[test]
fn auto_inflate_is_not_drift_and_no_other_change_undoes_it() {
    let project = inflating();
    inflate(&project, 8);
    project.assert_converged();
    project.change("team: shop", "team: web");
    project.change("units: 10", "units: 12");
    apply(&project);
    assert_eq!(capacity(&project), 8);
}

#[test]
fn an_inflated_namespace_comes_down_when_its_spec_says_so() {
    let project = inflating();
    inflate(&project, 8);
    for (from, to, left) in [
        ("capacity: 2", "capacity: 3", 3),
        ("units: 10", "units: 5", 5),
        ("  auto_inflate_enabled: true\n  maximum_throughput_units: 10\n", "", 2),
    ] {
        let project = edited(&project, from, to);
        apply(&project).says("risk").never_says("drift");
        assert_eq!(capacity(&project), left);
        project.assert_converged();
    }
}

#[test]
fn a_retention_cut_is_a_risk_and_an_update_keeps_what_others_set() {
    let project = applied(&[WITH_NAMESPACE, HUB]);
    let capture = json!({ "enabled": true, "encoding": "Avro" });
    edit(&project, &hub_id("orders"), json!({ "messageRetentionInDays": 3, "captureDescription": capture }));
    apply(&edited(&project, "hours: 72", "hours: 96")).never_says("risk");
    project.change("hours: 72", "hours: 24");
    apply(&project).says("retention is cut, so older events are deleted");
    let hub = properties(&project, &hub_id("orders"));
    assert_eq!((&hub["captureDescription"], &hub["messageRetentionInDays"]), (&capture, &json!(1)));
}

/// Azure/azure-rest-api-specs, issue 36018.
#[test]
fn a_compacted_hubs_overflowing_days_are_neither_compared_nor_sent_back() {
    let compacted = "cleanup_policy: Compact, tombstone_retention_time_in_hours: 6";
    let project = applied(&[WITH_NAMESPACE, &HUB.replace("retention_time_in_hours: 72", compacted)]);
    assert!(properties(&project, &hub_id("orders"))["messageRetentionInDays"].as_u64() > Some(i64::MAX.unsigned_abs()));
    project.assert_converged();
    project.change("hours: 6", "hours: 12");
    let run = apply(&project);
    let sent = &bodies(&run)[0]["properties"];
    assert_eq!(sent.get("messageRetentionInDays"), None);
    assert_eq!(
        sent["retentionDescription"],
        json!({ "cleanupPolicy": "Compact", "tombstoneRetentionTimeInHours": 12 })
    );
}

#[test]
fn what_the_tier_forbids_is_blocked_in_the_plan() {
    let project = applied(&[WITH_NAMESPACE, HUB]);
    for (from, to, reason) in [
        ("partition_count: 4", "partition_count: 2", "cannot lose partitions"),
        ("partition_count: 4", "partition_count: 8", "only Premium and dedicated"),
        ("hours: 72", "hours: 200", "at most 168 on Standard"),
        ("sku: Standard", "sku: Premium", "to or from Premium"),
        ("resource_group: apps", "resource_group: other", "`resource_group` cannot be changed"),
        ("orders\nspec: {", "clicks\nspec: { status: SendDisabled,", "cannot be `SendDisabled`"),
        ("name: orders", "name: $(each.key)\nfor_each: [a, b, c, d, e, f, g, h, i, j]", "it would have 11"),
    ] {
        assert_blocked(&edited(&project, from, to), reason);
    }
    assert_blocked(&Project::with(&(WITH_NAMESPACE.replace("Standard", "Basic") + HUB)), "at most 24 on Basic");

    let premium = applied(&[&WITH_NAMESPACE.replace("Standard", "Premium"), HUB]);
    premium.change("partition_count: 4", "partition_count: 64");
    apply(&premium).says("keys move to other partitions");
}

#[test]
fn a_hub_shrinks_before_its_namespace_and_grows_after_it() {
    let project = applied(&[WITH_NAMESPACE, HUB]);
    let [namespace, hub] = [format!("PATCH {}", namespace_id()), format!("PUT {}", hub_id("orders"))];
    project.change("sku: Standard", "sku: Basic");
    project.change("hours: 72", "hours: 24");
    assert_eq!(apply(&project).says("does not speak Kafka").writes(), [hub.clone(), namespace.clone()]);
    project.change("sku: Basic", "sku: Standard");
    project.change("hours: 24", "hours: 72");
    assert_eq!(apply(&project).writes(), [namespace, hub]);
}

#[test]
fn a_name_that_is_taken_elsewhere_is_blocked() {
    let project = Project::with(WITH_NAMESPACE);
    edit(&project, &namespace_id().replace("/apps/", "/theirs/"), json!({}));
    assert_blocked(&project, "unique across Azure");
}

#[test]
fn a_full_namespace_is_not_taken_for_a_busy_one() {
    let project = applied(&[WITH_NAMESPACE]);
    project.specs(&[WITH_NAMESPACE, HUB].concat());
    let busy = "{ speed: 1000, faults: [{ writes: true, times: 1, status: 409, code: Conflict }] }";
    project.fork().run_under(busy, "apply --yes --wait timeout=24h").succeeds();

    (0..10).for_each(|number| edit(&project, &hub_id(&format!("theirs-{number}")), json!({})));
    // The plan's read and its check see an empty list.
    let stale =
        "{ speed: 1000, faults: [{ path: '*/eventhubs?api-version*', times: 2, status: 200, reply: { value: [] } }] }";
    let run =
        project.run_under(stale, "apply --yes --wait timeout=24h").changes_nothing().says("at most 10 event hubs");
    assert_eq!(run.requests().iter().filter(|request| request.starts_with("PUT")).count(), 1);
}

#[test]
fn clients_get_the_kafka_address_and_a_connection_string_that_is_never_stored() {
    let project = applied(&[WITH_NAMESPACE, HUB]);
    let output = |name: &str| project.run(&format!("output {name}"));
    for owner in ["EventHubNamespace/shop-events", "EventHub/orders"] {
        let address = output(&format!("{owner}.bootstrap_servers")).succeeds().stdout;
        assert_eq!(address.trim(), "shop-events.servicebus.windows.net:9093");
        output(&format!("{owner}.connection_string"))
            .succeeds()
            .says("Endpoint=sb://shop-events.")
            .says("AccessKey=c2F");
    }
    output("EventHub/orders.connection_string").says(";EntityPath=orders");
    assert!(!project.read(".reconcile/sandbox/state.json").contains("SharedAccessKey"));

    project.change("capacity: 2", "capacity: 2\n  local_authentication_enabled: false");
    apply(&project).says("which clients can connect");
    output("EventHub/orders.connection_string").exits(1).says("sign in with Entra");
}

#[test]
fn a_delete_names_the_consumer_groups_and_needs_consent() {
    let project = applied(&[WITH_NAMESPACE, HUB]);
    project.by_hand("PUT", &format!("{}/consumergroups/billing", hub_id("orders")), &json!({}));
    project.specs(WITH_NAMESPACE);
    project.run("apply --yes --prune").exits(1).changes_nothing().says("--allow-data-loss").says("go too: billing");
}

#[test]
fn a_plan_lists_by_group_and_namespace() {
    let project = applied(&[WITH_NAMESPACE, &HUB.replace("name: orders", "name: $(each.key)\nfor_each: [a, b, c, d]")]);
    let mut reads = project.run_under("speed: 1", "plan --detailed-exitcode").succeeds().requests();
    reads.retain(|request| request.starts_with("GET"));
    reads.sort();
    let expected = [namespaces(), namespaces(), format!("{}/eventhubs", namespace_id())];
    assert_eq!(reads, expected.map(|it| format!("GET {it}")));
}

#[test]
fn a_move_to_basic_is_blocked_by_a_hub_that_would_lose_events() {
    let project = applied(&[WITH_NAMESPACE, HUB]);
    project.change("sku: Standard", "sku: Basic");
    assert_blocked(&project, "the event hub orders keeps events for 72 hours");
}
