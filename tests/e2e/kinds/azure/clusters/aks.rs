//! Clusters and pools, apart from their versions.

use super::*;

/// hashicorp/terraform-provider-azurerm, issue 4830.
#[test]
fn the_autoscalers_count_is_not_drift_and_survives_every_write() {
    let project = applied(&[WITH_CLUSTER, &POOL.replace("node_count: 3", &format!("node_count: 3\n  {AUTOSCALED}"))]);
    edit(&project, &pool_id("work"), json!({ "count": 7 }));
    project.assert_converged();

    project.change("tier: web", "tier: api");
    project.change("team: shop", "team: web");
    let run = apply(&project);
    assert_eq!(bodies(&run)[0]["properties"].get("agentPoolProfiles"), None);
    assert_eq!(properties(&project, &pool_id("work"))["count"], 7);

    project.change("max_count: 9", "max_count: 5");
    apply(&project).says("nodes are removed");
    assert_eq!(properties(&project, &pool_id("work"))["count"], 5);

    project.change(&AUTOSCALED.replace('9', "5"), "");
    apply(&project);
    let pool = properties(&project, &pool_id("work"));
    assert_eq!((&pool["count"], &pool["enableAutoScaling"], pool.get("maxCount")), (&json!(3), &json!(false), None));
}

/// Azure/azure-service-operator, issue 3522.
#[test]
fn the_last_label_taint_and_tag_can_be_removed() {
    let marks = "  node_taints: ['gpu=true:NoSchedule']\n  tags: { cost: web }\n";
    let project = applied(&[WITH_CLUSTER, POOL, marks]);
    for line in [marks, "  node_labels: { example.com/tier: web }\n", "  tags: { team: shop }\n"] {
        project.change(line, "");
    }
    apply(&project);
    let pool = properties(&project, &pool_id("work"));
    assert_eq!([&pool["nodeLabels"], &pool["nodeTaints"], &pool["tags"]], [&json!({}), &json!([]), &json!({})]);
    assert_eq!(project.get(&cluster_id())["tags"], json!({}));
    project.assert_converged();
}

#[test]
fn an_update_keeps_what_others_set_and_sends_back_nothing_harmful() {
    let project = applied(&[WITH_CLUSTER, POOL]);
    let addons = json!({ "azurepolicy": { "enabled": true } });
    edit(&project, &cluster_id(), json!({ "addonProfiles": addons }));
    edit(&project, &pool_id("work"), json!({ "nodeLabels": { "example.com/tier": "web", "theirs": "1" } }));
    project.change("tier: web", "tier: api");
    extend_cluster(&project, "sku_tier: Standard");
    let run = apply(&project);
    let (cluster, pool) = (&bodies(&run)[0]["properties"], &bodies(&run)[1]["properties"]);
    assert_eq!((&cluster["addonProfiles"], cluster.get("servicePrincipalProfile")), (&addons, None));
    assert_eq!(pool["nodeLabels"], json!({ "example.com/tier": "api", "theirs": "1" }));
    assert_eq!((pool.get("nodeImageVersion"), pool.get("scaleSetPriority")), (None, None));
}

#[test]
fn settings_that_exclude_a_new_one_are_not_sent_back_with_it() {
    let project = applied(&[WITH_CLUSTER, POOL]);
    let balancer = json!({ "loadBalancerProfile": { "managedOutboundIPs": { "count": 1 } } });
    edit(&project, &cluster_id(), json!({ "networkProfile": balancer }));
    edit(&project, &pool_id("work"), json!({ "upgradeSettings": { "maxSurge": "0", "maxUnavailable": "1" } }));
    extend_cluster(&project, "outbound_type: managedNATGateway");
    project.change("node_count: 3", "node_count: 3\n  max_surge: 2");
    let run = apply(&project).says("new egress address");
    assert_eq!(bodies(&run)[0]["properties"]["networkProfile"].get("loadBalancerProfile"), None);
    assert_eq!(bodies(&run)[1]["properties"]["upgradeSettings"], json!({ "maxSurge": "2", "maxUnavailable": "0" }));
}

#[test]
fn add_ons_are_turned_on_and_off_under_any_spelling_and_others_are_kept() {
    let workspace =
        format!("{SUBSCRIPTION}/resourceGroups/apps/providers/Microsoft.OperationalInsights/workspaces/logs");
    let logs = format!("  log_analytics_workspace_id: {workspace}\n");
    let vault = "  key_vault_secrets_provider_enabled: true\n  secret_rotation_enabled: true\n";
    let project = applied(&[WITH_CLUSTER, &logs, vault]);
    let mut addons = properties(&project, &cluster_id())["addonProfiles"].take();
    assert_eq!(addons["azureKeyvaultSecretsProvider"]["config"]["enableSecretRotation"], "true");

    // As the portal leaves them.
    addons.as_object_mut().unwrap().remove("omsagent").unwrap();
    addons["omsAgent"] = json!({ "enabled": true, "config": { "loganalyticsworkspaceresourceid": workspace } });
    addons["openServiceMesh"] = json!({ "enabled": true });
    edit(&project, &cluster_id(), json!({ "addonProfiles": addons }));
    project.assert_converged();

    project.change(&logs, "  azure_policy_enabled: true\n");
    project.change(vault, "  key_vault_secrets_provider_enabled: false\n");
    let (on, off) = (json!({ "enabled": true }), json!({ "enabled": false }));
    assert_eq!(
        bodies(&apply(&project).says("which workloads are admitted"))[0]["properties"]["addonProfiles"],
        json!({ "azurepolicy": on, "openServiceMesh": on, "omsagent": off, "azureKeyvaultSecretsProvider": off })
    );
    project.assert_converged();
}

#[test]
fn a_pool_cannot_take_the_name_of_the_default_pool() {
    let twin = POOL.replace("name: work", "name: system").replace("D8ds", "D2ds");
    let reason = "is the name of the cluster's `default_node_pool`";
    assert_blocked(&Project::with(&[WITH_CLUSTER, &twin].concat()), reason);
    let project = applied(&[WITH_CLUSTER]);
    project.specs(&[WITH_CLUSTER, &twin].concat());
    let clash = "AksNodePool/system@azure and AksCluster/shop@azure both declare this object";
    project.run("apply --yes --adopt").exits(1).changes_nothing().says(clash);
}

#[test]
fn a_spot_pools_own_label_and_taint_are_not_drift() {
    let project =
        applied(&[WITH_CLUSTER, POOL, "  priority: Spot\n  spot_max_price: 0.50\n  node_taints: ['a=b:NoExecute']\n"]);
    project.change("name: work\n", "name: work\nexclusive: true\n");
    project.assert_converged();
    project.change("a=b:NoExecute", "kubernetes.azure.com/scalesetpriority=spot:NoSchedule");
    let run = apply(&project);
    assert_eq!(
        bodies(&run)[0]["properties"]["nodeTaints"],
        json!(["kubernetes.azure.com/scalesetpriority=spot:NoSchedule"])
    );
    project.assert_converged();

    let label = ", kubernetes.azure.com/scalesetpriority: spot";
    project.change("tier: web", &format!("tier: web{label}"));
    apply(&project).changes_nothing();
    project.change(label, "");
    project.assert_converged();
}

/// Azure/terraform-azurerm-aks, issue 604.
#[test]
fn a_busy_clusters_unwrapped_refusal_is_ridden_out() {
    let project = applied(&[WITH_CLUSTER]);
    project.specs(&[WITH_CLUSTER, POOL].concat());
    for code in ["EtagMismatch", "OperationNotAllowed"] {
        let reply = format!("{{ code: {code}, message: Another operation is in progress, subcode: '' }}");
        let busy = format!("{{ speed: 1000, faults: [{{ writes: true, times: 2, status: 409, reply: {reply} }}] }}");
        let project = project.fork();
        let run = project.run_under(&busy, "apply --yes --wait timeout=24h").succeeds();
        assert_eq!(run.requests().iter().filter(|request| request.starts_with("PUT")).count(), 3);
        project.assert_converged();
    }
}

#[test]
fn a_write_from_a_stale_read_is_refused_and_made_again_from_a_fresh_one() {
    let project = applied(&[WITH_CLUSTER, POOL]);
    let stale = project.get(&pool_id("work"));
    edit(&project, &pool_id("work"), json!({ "nodeLabels": { "example.com/tier": "web", "theirs": "1" } }));
    project.change("node_count: 3", "node_count: 4");
    let fault = json!({ "method": "GET", "path": "*/agentPools/work?*", "times": 1, "status": 200, "reply": stale });
    let scenario = json!({ "speed": 1000, "faults": [fault] }).to_string();
    let run = project.run_under(&scenario, "apply --yes --wait timeout=24h").succeeds();
    let puts = run.traffic.iter().filter(|line| line["method"] == "PUT").map(|line| line["status"].as_u64().unwrap());
    assert_eq!(Vec::from_iter(puts), [412, 200]);
    assert_eq!(properties(&project, &pool_id("work"))["nodeLabels"]["theirs"], "1");
}

#[test]
fn the_writes_to_one_cluster_take_turns_and_a_plan_lists_them() {
    let pools = POOL.replace("name: work", "name: $(each.key)\nfor_each: [a, b, c, d]");
    let project = Project::with(&[WITH_CLUSTER, &pools].concat());
    let run = apply(&project);
    assert_eq!(run.requests().iter().filter(|request| request.starts_with("PUT")).count(), 5);

    // At this speed no token runs out.
    let mut reads = project.run_under("speed: 1", "plan --detailed-exitcode").succeeds().requests();
    reads.retain(|request| request.starts_with("GET"));
    reads.sort();
    let lists = [clusters(), clusters(), format!("{}/agentPools", cluster_id())];
    assert_eq!(reads, lists.map(|it| format!("GET {it}")));
    quickly(&project, "destroy --yes --allow-data-loss *").succeeds();
    assert_eq!(count(&project, &clusters()), 0);
}

#[test]
fn fixed_fields_are_blocked() {
    let project = applied(&[WITH_CLUSTER, POOL]);
    for (from, to, reason) in [
        ("location: westeurope", "location: North Europe", "`location` cannot be changed in place"),
        ("Standard_D2ds_v5", "Standard_D4ds_v5", "to keep the cluster, add an AksNodePool"),
        ("name: system", "name: other", "the cluster has no system pool other"),
        ("  tags: { team", "  service_cidr: 10.9.0.0/16\n  tags: { team", "--replace 'AksCluster/shop@azure'"),
        ("  tags: { team", "  network_plugin: kubenet\n  tags: { team", "cannot go from azure to kubenet"),
        ("node_count: 3", "node_count: 3\n  zones: [1, 2]", "--replace 'AksNodePool/work@azure'"),
        ("node_count: 3", "node_count: 3\n  os_sku: Windows2022", "only among the images of Ubuntu and AzureLinux"),
        ("  tags: { team", "  pod_cidr: 10.9.0.0/16\n  tags: { team", "cannot go from 10.244.0.0/16"),
    ] {
        assert_blocked(&edited(&project, from, to), reason);
    }
    edited(&project, "location: westeurope", "location: West Europe").assert_converged();

    project.change("Standard_D8ds_v5", "Standard_D16ds_v5");
    project.run("apply --yes --replace AksNodePool/work").exits(1).changes_nothing().says("--allow-data-loss");
    quickly(&project, "apply --yes --replace AksNodePool/work --allow-data-loss AksNodePool/work").succeeds();
    assert_eq!(properties(&project, &pool_id("work"))["vmSize"], "Standard_D16ds_v5");
}

#[test]
fn whatever_reimages_nodes_needs_consent() {
    let project = applied(&[WITH_CLUSTER, POOL]);
    for (from, to) in [
        ("node_count: 3", "node_count: 3\n  os_sku: AzureLinux"),
        ("node_count: 2", "node_count: 2, fips_enabled: true"),
        ("  tags: { team", "  network_policy: calico\n  tags: { team"),
        ("  tags: { team", "  network_data_plane: cilium\n  tags: { team"),
    ] {
        let project = edited(&project, from, to);
        project.run("apply --yes").exits(1).changes_nothing().says("--allow-restart").says("re-images every node");
        quickly(&project, "apply --yes --allow-restart").succeeds();
        project.assert_converged();
    }
    extend_cluster(&project, "oidc_issuer_enabled: true");
    assert_blocked(&project, "--allow-restart");
    quickly(&project, "apply --yes --allow-restart").succeeds();
    project.run("output AksCluster/shop.oidc_issuer_url").succeeds().says("https://westeurope.oic.");
    assert_blocked(&edited(&project, "issuer_enabled: true", "issuer_enabled: false"), "cannot be turned off");
}

#[test]
fn the_last_system_pool_stays() {
    let project = applied(&[WITH_CLUSTER, POOL, "  mode: System\n"]);
    project.by_hand("DELETE", &pool_id("system"), &Value::Null);
    project.run("state forget AksCluster/shop").succeeds();
    let pool = POOL.replace("cluster: shop", &format!("cluster: {}", cluster_id()));
    project.specs(&[CONNECTION, &pool, "  mode: User\n"].concat());
    assert_blocked(&project, "last system pool");
    project.run("destroy --yes --allow-data-loss *").exits(1).changes_nothing().says("last system pool");

    let successor = pool.replace("name: work", "name: zeta") + "  mode: System\n";
    project.specs(&[CONNECTION, &pool, "  mode: User\n", &successor].concat());
    assert_eq!(apply(&project).writes(), ["zeta", "work"].map(|name| format!("PUT {}", pool_id(name))));
}

#[test]
fn the_default_pool_is_swapped_without_replacing_the_cluster() {
    let project = applied(&[WITH_CLUSTER, POOL, "  mode: System\n"]);
    project.run("state forget AksNodePool/work").succeeds();
    let swapped = WITH_CLUSTER.replace("system, vm_size: Standard_D2ds_v5", "work, vm_size: Standard_D8ds_v5");
    let old =
        "---\nkind: AksNodePool\nname: system\nspec: { cluster: shop, mode: System, vm_size: Standard_D2ds_v5 }\n";
    project.specs(&format!("{swapped}{old}"));
    project.run("adopt").succeeds();
    project.specs(&swapped);
    let writes = quickly(&project, "apply --yes --prune --allow-data-loss AksNodePool/system").succeeds().writes();
    assert_eq!(writes, [format!("PUT {}", pool_id("work")), format!("DELETE {}", pool_id("system"))]);
    project.assert_converged();
}

#[test]
fn nothing_is_deleted_that_holds_what_is_not_managed() {
    let group = "---\nkind: ResourceGroup\nname: apps\nspec: { location: westeurope }\n";
    let project = applied(&[WITH_CLUSTER, POOL, NAMESPACE, HUB, group]);
    let whole = project.fork();
    quickly(&whole, "destroy --yes --allow-data-loss *").succeeds().says("MC_apps_shop_westeurope goes too");
    assert_eq!(count(&whole, &format!("{SUBSCRIPTION}/resourceGroups")), 0);

    edit(&project, &pool_id("theirs"), json!({}));
    edit(&project, &hub_id("clicks"), json!({}));
    (project.run("destroy --yes --allow-data-loss *").exits(1).changes_nothing())
        .says("the unmanaged AksNodePool theirs")
        .says("the unmanaged EventHub clicks");
}

#[test]
fn a_stopped_cluster_has_no_drift_and_takes_no_change() {
    let project = applied(&[WITH_CLUSTER, POOL]);
    project.by_hand("POST", &format!("{}/stop", cluster_id()), &Value::Null);
    project.run("plan --detailed-exitcode").succeeds();
    for (from, to) in [("team: shop", "team: web"), ("tier: web", "tier: api"), ("name: work", "name: more")] {
        assert_blocked(&edited(&project, from, to), "the cluster is stopped");
    }
}

#[test]
fn a_cluster_whose_create_failed_is_recorded_and_can_be_tried_again() {
    let project = Project::with(WITH_CLUSTER);
    let failing = "{ speed: 1000, scripts: [{ resource: AzureOperation/shop, states: [{ state: Failed, message: 'QuotaExceeded: No cores' }] }] }";
    let run = project.run_under(failing, "apply --yes --wait timeout=24h").says("No cores").says("--restart-failed");
    assert_ne!(run.code, Some(0));
    assert_eq!(project.record("AksCluster/shop@azure").unwrap()["id"], cluster_id());
    quickly(&project, "apply --yes --restart-failed").succeeds();
    project.assert_converged();
}

#[test]
fn a_kubeconfig_is_fetched_on_request_and_never_stored() {
    let project = Project::with(WITH_CLUSTER);
    let runs = [apply(&project), project.run("plan").succeeds()];
    assert!(runs.iter().flat_map(Run::requests).all(|request| !request.contains("Credential")));
    project.run("output AksCluster/shop.kubeconfig").succeeds().says("token: sandbox-token-of-clusterUser");
    project.run("output AksCluster/shop.admin_kubeconfig").succeeds().says("sandbox-token-of-clusterAdmin");
    assert!(!project.read(".reconcile/sandbox/state.json").contains("sandbox-token"));

    extend_cluster(&project, "azure_rbac_enabled: true\n  local_account_disabled: true");
    apply(&project).says("who can reach the cluster");
    assert_eq!(properties(&project, &cluster_id())["aadProfile"]["managed"], true);
    project.run("output AksCluster/shop.admin_kubeconfig").exits(1).says("no local accounts");
}

#[test]
fn mistakes_are_reported_offline() {
    let project = Project::with(&[WITH_CLUSTER, POOL, NAMESPACE, HUB].concat());
    for (from, to, message) in [
        ("name: work", "name: Work-1", "up to 12 small letters"),
        ("cluster: shop", "cluster: shpo", "shpo"),
        ("1.32", "latest", "is not a version"),
        ("node_count: 2", "node_count: 0", "a system pool has at least one node"),
        ("node_count: 2", "orchestrator_version: 1.33", "under a control plane of 1.32"),
        ("node_count: 3", "min_count: 1", "add `auto_scaling_enabled: true`"),
        ("node_count: 3", "auto_scaling_enabled: true", "needs `min_count` and `max_count`"),
        ("node_count: 3", "node_taints: [gpu]", "ends in none of"),
        ("node_count: 3", "priority: Spot\n  mode: System", "regular Linux nodes"),
        ("node_count: 3", "priority: Spot\n  max_surge: 1", "a spot pool has no `max_surge`"),
        ("node_count: 3", "max_surge: lots", "a share such as 33%"),
        ("node_count: 3", "node_count: 1001", "at most 1000 nodes"),
        ("node_count: 3", "vnet_subnet_id: nodes", "`nodes` is neither an AzureResource"),
        ("kubernetes_version: 1.32", "secret_rotation_enabled: true", "needs `key_vault_secrets_provider_enabled`"),
        ("kubernetes_version: 1.32", "dns_prefix: a_b", "refuses the name `a_b`"),
        ("kubernetes_version: 1.32", "authorized_ip_ranges: [office]", "is not a range"),
        ("kubernetes_version: 1.32", "service_cidr: 10.9.0.0/16\n  dns_service_ip: 10.0.0.10", "outside 10.9.0.0/16"),
        ("capacity: 2", "auto_inflate_enabled: true", "needs `maximum_throughput_units`"),
        ("partition_count: 4", "partition_count: 4, cleanup_policy: Compact", "needs `cleanup_policy: Delete`"),
    ] {
        edited(&project, from, to).run_direct("validate").exits(1).says(message);
    }
}

#[test]
fn one_apply_gives_a_team_a_cluster_in_rancher_a_database_and_an_event_hub() {
    let project = Project::empty();
    project.import("specs/shop", "specs");
    let writes = apply(&project).writes();
    let at = |text: &str| writes.iter().position(|write| write.contains(text)).unwrap_or_else(|| panic!("{text}"));
    assert!(at("/managedClusters/") < at("POST /v3/cluster") && at("POST /v3/cluster") < at("POST /v3/project"));
    assert!(at("/subnets/") < at("/managedClusters/") && at("/flexibleServers/") < at("/privateEndpoints/"));
    project.assert_converged();
    quickly(&project, "destroy --yes --allow-data-loss *").succeeds();
    assert_eq!(project.records().len(), 0);
}

#[test]
fn a_pool_that_becomes_the_default_one_is_not_pruned() {
    let project = applied(&[WITH_CLUSTER, &POOL.replace("cluster: shop", "cluster: shop\n  mode: System")]);
    let default = "name: work, vm_size: Standard_D8ds_v5, node_count: 3";
    project.specs(&WITH_CLUSTER.replace("name: system, vm_size: Standard_D2ds_v5, node_count: 2", default));
    project
        .run("apply --yes --prune --allow-data-loss *")
        .changes_nothing()
        .says("AksCluster/shop@azure declares it now");
}
