//! Specs that are written from a subscription, or from a Terraform state.

use super::*;

fn unmanaged() -> Project {
    let project =
        applied(&[WITH_CLUSTER, &POOL.replace("node_count: 3", AUTOSCALED), "  priority: Spot\n", NAMESPACE, HUB]);
    project.run("state forget *").succeeds();
    project.specs(CONNECTION);
    project
}

fn applied_to(project: &Project, address: &str) -> Value {
    project.record(&format!("{address}@azure")).unwrap_or_else(|| panic!("no {address}"))["applied"].take()
}

#[test]
fn a_subscription_is_discovered_without_what_moves_by_itself() {
    let project = unmanaged();
    project.run("adopt --discover --out specs/found").succeeds().changes_nothing();
    project.run("plan --unmanaged --detailed-exitcode").succeeds();
    assert_eq!(project.records().len(), 5);
    assert_eq!(applied_to(&project, "AksCluster/shop")["default_node_pool.name"], "system");
    let pool = applied_to(&project, "AksNodePool/shop-work");
    assert_eq!((&pool["max_count"], pool.get("node_count"), pool.get("node_taints")), (&json!("9"), None, None));
    assert!(!pool.to_string().contains("kubernetes.azure.com"), "{pool}");
    assert_eq!(applied_to(&project, "EventHub/shop-events-orders")["retention_time_in_hours"], "72");
}

fn write_state(project: &Project, more_of_the_namespace: &Value) {
    let cluster = json!({
        "id": cluster_id(), "name": "shop", "resource_group_name": "apps", "location": "westeurope", "sku_tier": "Free",
        "kubernetes_version": "1.32", "automatic_upgrade_channel": "", "run_command_enabled": true,
        "kube_config_raw": "token: in-the-clear", "identity": [{ "type": "SystemAssigned", "identity_ids": [] }],
        "network_profile": [{ "network_plugin": "azure", "load_balancer_sku": "standard", "ip_versions": ["IPv4"] }],
        "default_node_pool": [{ "name": "system", "vm_size": "Standard_D2ds_v5", "node_count": 2, "min_count": 0,
            "upgrade_settings": [{ "max_surge": "10%", "drain_timeout_in_minutes": 0 }], "kubelet_disk_type": "OS" }],
    });
    let pool = json!({
        "id": pool_id("work"), "name": "work", "kubernetes_cluster_id": cluster_id(), "vm_size": "Standard_D8ds_v5",
        "auto_scaling_enabled": true, "min_count": 1, "max_count": 9, "node_count": 4, "priority": "Spot", "spot_max_price": -1,
        "node_taints": ["kubernetes.azure.com/scalesetpriority=spot:NoSchedule"],
    });
    let mut namespace = json!({
        "id": namespace_id(), "name": "shop-events", "location": "westeurope", "sku": "Standard", "capacity": 2,
        "maximum_throughput_units": 0, "local_authentication_enabled": true, "default_primary_key": "in-the-clear",
        "network_rulesets": [{ "default_action": "Allow", "public_network_access_enabled": true, "ip_rule": [] }],
    });
    namespace.as_object_mut().unwrap().extend(more_of_the_namespace.as_object().unwrap().clone());
    let hub = json!({ "id": hub_id("orders"), "name": "orders", "partition_count": 4, "message_retention": 3 });
    let instances = [
        ("kubernetes_cluster", cluster),
        ("kubernetes_cluster_node_pool", pool),
        ("eventhub_namespace", namespace),
        ("eventhub", hub),
    ];
    let resources = instances.map(|(kind, attributes)| {
        json!({ "mode": "managed", "type": format!("azurerm_{kind}"), "name": "it",
            "provider": "provider[\"registry.terraform.io/hashicorp/azurerm\"]", "instances": [{ "attributes": attributes }] })
    });
    project.write(
        "terraform.tfstate",
        json!({ "version": 4, "terraform_version": "1.15.5", "resources": resources }).to_string(),
    );
}

#[test]
fn a_terraform_state_is_taken_over_and_handed_back() {
    let project = unmanaged();
    write_state(&project, &json!({}));
    let run = project.run("adopt --from-terraform terraform.tfstate --out specs/found").succeeds();
    run.changes_nothing().says("4 adopted").never_says("in-the-clear").never_says("not carried over");
    project.assert_converged();
    assert_eq!(applied_to(&project, "EventHub/shop-events-orders")["retention_time_in_hours"], "72");
    (project.run("state forget AksNodePool/* --import-blocks").succeeds())
        .says("azurerm_kubernetes_cluster_node_pool.")
        .says(&format!("id = \"{}\"", pool_id("work")));
}

#[test]
fn a_namespace_with_a_firewall_stays_with_terraform() {
    let project = unmanaged();
    write_state(&project, &json!({ "network_rulesets": [{ "default_action": "Deny" }] }));
    project.run("adopt --from-terraform terraform.tfstate --dry-run").says("security or data in `network_rulesets`");
}

#[test]
fn what_is_managed_elsewhere_needs_only_its_place() {
    let project = unmanaged();
    let external = "---\nkind: AksCluster\nname: shop\nexternal: true\nspec: { resource_group: apps }\n";
    project.specs(&[CONNECTION, external, &POOL.replace("name: work", "name: more")].concat());
    assert_eq!(apply(&project).writes(), [format!("PUT {}", pool_id("more"))]);
}
