//! A project's quota, and the namespaces that share it.

use serde_json::json;

use super::*;
use crate::harness::crash::{KILLS, LOST_REPLIES, at_every_write};

const NAMESPACES: &str = "clusters/local/namespaces";
const ALL: &str = "apply --yes --prune --allow-data-loss *";

fn team(quota: &str, default: &str) -> String {
    format!(
        "{{ kind: RancherProject, name: team, spec: {{ cluster: local, quota: {{ {quota} }}, namespace_quota: {{ {default} }} }} }}"
    )
}

/// A project, and its namespaces `a`, `b` and so on with these quotas.
fn estate(quota: &str, default: &str, shares: &[&str]) -> String {
    let namespace = |(name, share)| {
        format!("{{ kind: RancherNamespace, name: {name}, spec: {{ project: team, quota: {{ {share} }} }} }}")
    };
    let documents = [CONNECTION.to_owned(), team(quota, default)].into_iter().chain(('a'..).zip(shares).map(namespace));
    documents.collect::<Vec<_>>().join("\n---\n")
}

fn standing(quota: &str, default: &str, shares: &[&str]) -> Project {
    let project = Project::with(&estate(quota, default, shares));
    project.apply();
    project
}

/// Applies it without one refused write, and returns the names that were written to, in order.
#[track_caller]
fn becomes(project: &Project, specs: &str) -> Vec<String> {
    project.specs(specs);
    let run = project.run_under("speed: 30", ALL).succeeds();
    assert!(run.traffic.iter().all(|line| line["status"] != 422), "{run}");
    project.assert_converged();
    project.run("status").succeeds();
    let name = |write: &String| {
        if write.contains("/projects") { "team" } else { write.rsplit('/').next().unwrap() }.to_owned()
    };
    run.writes().iter().map(name).collect()
}

#[track_caller]
fn is_blocked(project: &Project, specs: &str, reason: &str) {
    project.specs(specs);
    project.run("plan").exits(1).says(reason);
    project.run(ALL).exits(1).changes_nothing();
}

fn pods(project: &Project, name: &str) -> Value {
    the(project, NAMESPACES, name)["resourceQuota"]["limit"]["pods"].clone()
}

fn add_by_hand(project: &Project, name: &str) {
    let body = json!({ "name": name, "projectId": the(project, "projects", "team")["id"] });
    project.by_hand("POST", &format!("{V3}/{NAMESPACES}"), &body);
}

#[test]
fn shares_are_added_up_before_anything_exists() {
    let project = Project::empty();
    let over = "`pods` adds up to 30, and the project's quota is 20";
    is_blocked(&project, &estate("pods: 20", "pods: 10", &["", "", ""]), over);
    is_blocked(&project, &estate("pods: 20", "pods: 1", &["pods: 15", "pods: 15"]), over);
    let memory = estate("limits_memory: 1Gi", "limits_memory: 512Mi", &["", "limits_memory: 0.75Gi"]);
    is_blocked(&project, &memory, "`limits_memory` adds up to 1280Mi");
    let in_new_cluster = estate("pods: 20", "pods: 10", &["", "", ""]).replace("local", "prod");
    is_blocked(&project, &[&in_new_cluster, CREDENTIAL, EKS].join("\n---\n"), over);
    becomes(&project, &estate("pods: 30", "pods: 10", &["", "", ""]));
}

#[test]
fn only_a_project_with_a_quota_takes_its_namespaces_one_at_a_time() {
    for (quota, default, order) in
        [("pods: 30", "pods: 10", "sum write sum write sum write"), ("", "", "write write write")]
    {
        let project = Project::with(&estate(quota, default, &["", "", ""]));
        let run = project.run_under("latency: 2s", "apply --yes").succeeds();
        let of_namespaces = run.traffic.iter().filter(|line| line["path"] == format!("/v3/{NAMESPACES}"));
        let steps = of_namespaces.filter_map(|line| match line["query"].as_str() {
            _ if line["method"] == "POST" => Some("write"),
            query => query.filter(|query| query.contains("projectId")).map(|_| "sum"),
        });
        assert_eq!(steps.collect::<Vec<_>>().join(" "), order);
    }
}

#[test]
fn a_kill_or_a_lost_reply_at_any_write_of_a_swap_is_made_good() {
    let project = standing("pods: 100", "pods: 10", &["pods: 20", "pods: 80"]);
    project.specs(&estate("pods: 50", "pods: 10", &["pods: 30", "pods: 10", ""]));
    at_every_write(&project, "apply --yes", &[KILLS.as_slice(), &LOST_REPLIES].concat(), |project| {
        project.assert_converged();
        assert_eq!(["a", "b", "c"].map(|name| pods(project, name)), ["30", "10", "10"]);
    });
}

#[test]
fn other_peoples_and_unselected_namespaces_count() {
    let project = standing("pods: 30", "pods: 10", &[""]);
    add_by_hand(&project, "theirs");
    is_blocked(&project, &estate("pods: 30", "pods: 10", &["", "pods: 11"]), "adds up to 31");
    is_blocked(&project, &estate("pods: 19", "pods: 10", &[""]), "adds up to 20");
    project.specs(&estate("pods: 30", "pods: 10", &["pods: 9", "pods: 11"]));
    project.run("apply --yes --target RancherNamespace/b").exits(1).says("adds up to 31").changes_nothing();
    project.apply();
}

#[test]
fn decreases_go_first() {
    let project = standing("pods: 100", "pods: 10", &["pods: 20", "pods: 80"]);
    assert_eq!(becomes(&project, &estate("pods: 100", "pods: 10", &["pods: 80", "pods: 20"])), ["b", "a"]);
    assert_eq!(becomes(&project, &estate("pods: 50", "pods: 10", &["pods: 25", "pods: 25"])), ["a", "team", "b"]);
    assert_eq!(becomes(&project, &estate("pods: 60", "pods: 10", &["pods: 40", "pods: 20"])), ["team", "b", "a"]);
    let reset = estate("pods: 40", "pods: 10", &["", "pods: 20", ""]);
    assert_eq!(becomes(&project, &reset), ["a", "team", "namespaces"]);
    assert_eq!(pods(&project, "a"), "10");
}

#[test]
fn a_failed_decrease_stops_what_needs_its_room() {
    let project = standing("pods: 100", "pods: 10", &["pods: 20", "pods: 80"]);
    project.specs(&estate("pods: 100", "pods: 10", &["pods: 80", "pods: 20"]));
    let refusing = "faults: [{ method: PUT, path: '*/b', status: 400 }]";
    project.run_under(refusing, "apply --yes").exits(1).says("only after RancherNamespace/b").changes_nothing();
}

#[test]
fn two_namespaces_trade_one_resource_for_another() {
    let with = |shares: &[&str]| estate("pods: 10, secrets: 10", "pods: 1, secrets: 1", shares);
    let project = Project::empty();
    becomes(&project, &with(&["pods: 8, secrets: 2", "pods: 2, secrets: 8"]));
    assert_eq!(becomes(&project, &with(&["pods: 2, secrets: 8", "pods: 8, secrets: 2"])).len(), 3);
}

#[test]
fn a_new_namespace_takes_the_room_of_one_that_is_pruned() {
    let project = standing("pods: 20", "pods: 10", &["", ""]);
    let renamed = estate("pods: 20", "pods: 10", &["", ""]).replace("name: b", "name: c");
    project.specs(&renamed);
    project.run("apply --yes").exits(1).says("adds up to 30").changes_nothing();
    assert_eq!(becomes(&project, &renamed), ["b", "namespaces"]);
}

#[test]
fn a_limit_is_added_and_dropped_with_the_namespaces_own() {
    let project = standing("pods: 20", "pods: 5", &["", ""]);
    let with =
        |default: &str| estate("pods: 20, secrets: 20", &format!("pods: 5, {default}"), &["secrets: 15", "secrets: 5"]);
    is_blocked(&project, &with("secrets: 11"), "first gets the default of a new limit, so `secrets` adds up to 22");
    assert_eq!(becomes(&project, &with("secrets: 10")), ["team", "b", "a"]);
    is_blocked(&project, &estate("pods: 20", "pods: 5", &["secrets: 15", ""]), "a would lose the `quota.secrets`");
    becomes(&project, &estate("pods: 20", "pods: 5", &["", ""]));
    assert!(the(&project, NAMESPACES, "a")["resourceQuota"]["limit"]["secrets"].is_null());
}

#[test]
fn a_change_that_no_order_allows_is_blocked() {
    let default = "pods: 1, secrets: 1";
    let project = standing("pods: 10, secrets: 10", default, &["pods: 10, secrets: 10"]);
    is_blocked(&project, &estate("pods: 5, secrets: 20", default, &["pods: 5, secrets: 20"]), "apply what grows");
    becomes(&project, &estate("pods: 10, secrets: 20", default, &["pods: 10, secrets: 10"]));
    becomes(&project, &estate("pods: 5, secrets: 20", default, &["pods: 5, secrets: 20"]));
}

#[test]
fn a_limit_that_the_project_lacks_is_blocked() {
    let project = Project::empty();
    is_blocked(&project, &estate("", "", &["pods: 3"]), "the project team has no quota");
    becomes(&project, &estate("pods: 9", "pods: 1", &[]));
    is_blocked(&project, &estate("pods: 9", "pods: 1", &["secrets: 3"]), "has no limit on `secrets`");
    let elsewhere = estate("pods: 9", "pods: 1", &["pods: 3"]);
    is_blocked(&project, &elsewhere.replace("project: team", "project: 'local:p-other'"), "has no quota");
    is_blocked(&project, &elsewhere.replace("project: team", "project: 'local:p-999999'"), "local:p-999999 exists");
}

#[test]
fn a_removed_quota_is_gone_and_a_namespace_moves_in_with_the_same_apply() {
    let outsider = "\n---\n{ kind: RancherNamespace, name: z, spec: { project: 'local:p-other' } }";
    let project = Project::empty();
    becomes(&project, &(estate("pods: 20", "pods: 5", &["pods: 7"]) + outsider));
    becomes(&project, &(estate("", "", &[""]) + &outsider.replace("'local:p-other'", "team")));
    assert!(the(&project, "projects", "team")["resourceQuota"].is_null() && pods(&project, "a").is_null());
}

#[test]
fn a_move_into_a_project_that_gets_its_quota_in_the_same_plan_is_blocked() {
    let outsider = "\n---\n{ kind: RancherNamespace, name: z, spec: { project: 'local:p-other' } }";
    let project = applied(&[&outsider[5..]]);
    let moved = estate("pods: 20", "pods: 5", &[]) + &outsider.replace("'local:p-other'", "team");
    is_blocked(&project, &moved, "no namespace can move into a project with a quota");
}

#[test]
fn the_empty_quota_that_an_earlier_release_left_is_cleared() {
    let project = standing("", "", &[]);
    let empty = json!({ "resourceQuota": { "limit": {} }, "namespaceDefaultResourceQuota": { "limit": {} } });
    edit(&project, "projects", "team", empty);
    assert_eq!(becomes(&project, &estate("", "", &[])), ["team"]);
    assert!(the(&project, "projects", "team")["resourceQuota"].is_null());
}

#[test]
fn extended_limits_are_declared_or_left_as_they_are() {
    let gpus = |count: u8| format!("pods: {count}, extended.requests.nvidia.com/gpu: {count}");
    let project = standing(&gpus(4), &gpus(1), &["pods: 2"]);
    assert_eq!(the(&project, NAMESPACES, "a")["resourceQuota"]["limit"]["extended"]["requests.nvidia.com/gpu"], "1");
    is_blocked(
        &project,
        &estate(&gpus(4), &gpus(1), &["", "extended.requests.nvidia.com/gpu: 4"]),
        "gpu` adds up to 5",
    );
    project.run("state forget RancherProject/team").succeeds();
    project.specs(&estate("pods: 4", "pods: 1", &["pods: 2"]));
    project.run("adopt").succeeds();
    becomes(&project, &estate("pods: 8", "pods: 1", &["pods: 2", "pods: 3"]));
    assert_eq!(the(&project, "projects", "team")["resourceQuota"]["limit"]["extended"]["requests.nvidia.com/gpu"], "4");
}

#[test]
fn quantities_are_compared_by_meaning() {
    let project =
        standing("limits_cpu: 2, limits_memory: 1Gi", "limits_cpu: 0.5, limits_memory: 512Mi", &["limits_cpu: 1"]);
    project.specs(&estate(
        "limits_cpu: 2000m, limits_memory: 1024Mi",
        "limits_cpu: 500m, limits_memory: 0.5Gi",
        &["limits_cpu: 1e0"],
    ));
    project.assert_converged();
}

#[test]
fn an_oversubscribed_project_is_reported_and_can_be_repaired() {
    let project = standing("pods: 20", "pods: 10", &[]);
    let id = &the(&project, "projects", "team")["id"];
    let together = ["a", "b", "c"].map(|name| {
        json!({ "method": "POST", "host": "rancher.invalid", "path": format!("/v3/{NAMESPACES}"), "body": { "name": name, "projectId": id } })
    });
    project.specs(&estate("pods: 20", "pods: 10", &["", "", ""]));
    project.run_under(&json!({ "edits": together }).to_string(), "plan").succeeds();
    let run = project.run("apply --yes --adopt --wait timeout=24h").exits(1);
    run.says("stayed failed for 30s").says("Resource quota [pods=30] exceeds project limit");
    project.run("status").exits(1).says("over its project's quota");
    is_blocked(&project, &estate("pods: 20", "pods: 10", &["pods: 6"; 3]), "no single write brings it within");
    becomes(&project, &estate("pods: 30", "pods: 10", &["pods: 6"; 3]));
}

#[test]
fn a_project_waits_for_ranchers_sum_to_follow_its_namespaces() {
    let project = standing("pods: 100", "pods: 10", &["pods: 80"]);
    project.specs(&estate("pods: 50", "pods: 10", &["pods: 40"]));
    let lagging =
        "{ speed: 30, faults: [{ method: PUT, path: /v3/projects/*, times: 2, status: 422, code: MaxLimitExceeded }] }";
    project.run_under(lagging, "apply --yes").succeeds();
}

#[test]
fn a_request_above_the_projects_default_limit_is_blocked() {
    let specs = estate("", "", &[""]).replace("local,", "local, container_limits: { limits_cpu: 1 },");
    let specs = specs.replace("project: team,", "project: team, container_limits: { requests_cpu: 1500m },");
    is_blocked(&Project::empty(), &specs, "`requests_cpu` of 1500m is above its `limits_cpu` of 1");
}
