//! Versions of Kubernetes.

use super::*;

fn versions(project: &Project) -> Vec<Value> {
    let cluster = properties(project, &cluster_id());
    let pools = cluster["agentPoolProfiles"].as_array().unwrap().iter().map(|it| &it["currentOrchestratorVersion"]);
    [&cluster["currentKubernetesVersion"]].into_iter().chain(pools).cloned().collect()
}

fn pinned() -> Project {
    applied(&[WITH_CLUSTER, POOL, "  orchestrator_version: 1.32\n"])
}

/// Azure/AKS, issue 3573.
#[test]
fn a_channels_version_is_not_drift() {
    let project = pinned();
    extend_cluster(&project, "automatic_upgrade_channel: stable");
    apply(&project);
    for version in ["1.32.9", "1.33.2"] {
        edit(&project, &cluster_id(), json!({ "kubernetesVersion": version }));
        edit(&project, &pool_id("work"), json!({ "orchestratorVersion": version }));
        project.run("plan --detailed-exitcode").succeeds().never_says("upgraded");
    }
    project.change("team: shop", "team: web");
    project.change("tier: web", "tier: api");
    apply(&project);
    assert_eq!(versions(&project), ["1.33.2", "1.32.5", "1.33.2"]);
}

#[test]
fn the_control_plane_is_upgraded_before_its_pools() {
    let project = pinned();
    let ahead = edited(&project, "orchestrator_version: 1.32", "orchestrator_version: 1.33");
    ahead.run("apply --yes --allow-restart").exits(1).changes_nothing().says("raise `kubernetes_version`");

    let alone = edited(&project, "kubernetes_version: 1.32", "kubernetes_version: 1.33");
    apply(&alone).says("cannot be undone").never_says("drift");
    assert_eq!(versions(&alone), ["1.33.5", "1.32.5", "1.32.5"]);

    project.change("1.32", "1.33");
    project.change("node_count: 2", "node_count: 2, orchestrator_version: 1.33");
    assert_blocked(&project, "--allow-restart");
    let without_cluster = project.run("apply --yes --allow-restart --exclude AksCluster/shop");
    without_cluster.exits(1).changes_nothing().says("under a control plane of 1.32.5");
    let writes = quickly(&project, "apply --yes --allow-restart").succeeds().writes();
    assert_eq!(writes, [cluster_id(), pool_id("system"), pool_id("work")].map(|id| format!("PUT {id}")));
    assert_eq!(versions(&project), ["1.33.5"; 3]);
}

#[test]
fn under_a_channel_an_upgrade_takes_every_pool_and_so_needs_consent() {
    let project = applied(&[WITH_CLUSTER, &POOL.replace("node_count: 3", AUTOSCALED)]);
    extend_cluster(&project, "automatic_upgrade_channel: patch");
    apply(&project);
    edit(&project, &pool_id("work"), json!({ "count": 6 }));
    project.change("1.32", "1.33");
    assert_blocked(&project, "--allow-restart");
    quickly(&project, "apply --yes --allow-restart").succeeds();
    assert_eq!(versions(&project), ["1.33.5"; 3]);
    assert_eq!(properties(&project, &pool_id("work"))["count"], 6);
}

#[test]
fn what_aks_would_refuse_is_blocked_in_the_plan() {
    let project = applied(&[WITH_CLUSTER]);
    assert_blocked(&edited(&project, "1.32", "1.31"), "AKS never goes back");
    assert_blocked(&edited(&project, "1.32", "1.34"), "one minor version at a time");
    for version in ["1.33", "1.34", "1.35"] {
        edit(&project, &cluster_id(), json!({ "kubernetesVersion": version }));
    }
    project.run("plan --detailed-exitcode").succeeds().says("it has been upgraded to 1.35.5");
    assert_blocked(&edited(&project, "1.32", "1.36"), "the pool system would be at 1.32.5");
}

#[test]
fn a_failed_upgrade_is_still_planned_and_the_next_apply_finishes_it() {
    let project = pinned();
    project.change("1.32", "1.33");
    let failing = "{ speed: 1000, scripts: [{ resource: AzureOperation/work, states: [{ state: Failed, message: 'PodDrainFailure: A budget forbids it' }] }] }";
    let run = project.run_under(failing, "apply --yes --allow-restart --wait timeout=24h").says("A budget forbids it");
    assert_ne!(run.code, Some(0));
    assert_eq!(versions(&project), ["1.33.5", "1.32.5", "1.32.5"]);
    let writes = quickly(&project, "apply --yes --allow-restart").succeeds().writes();
    assert_eq!(writes, [format!("PUT {}", pool_id("work"))]);
    project.assert_converged();
}
