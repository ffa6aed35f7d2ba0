use serde_json::json;

use super::*;
use crate::harness::conformance::{Case, conformance};

const TEAM: &str = "{ kind: RancherProject, name: team, spec: { cluster: c-abc12, description: first, labels: { cost: a }, \
    quota: { pods: 100, limits_cpu: 8 }, namespace_quota: { pods: 10, limits_cpu: 2 }, container_limits: { limits_memory: 1Gi } } }";

conformance!(
    conforms,
    Case {
        base: CONNECTION,
        document: TEAM,
        address: "RancherProject/team@rancher",
        update: Some(("pods: 100", "pods: 200")),
        drift: Some(|project| edit(project, "projects", "team", json!({ "labels": { "cost": "b" } }))),
        reads: "/v3/projects*",
        count: |project| named(project, "projects", "team").len(),
    }
);

#[test]
fn a_plan_of_a_hundred_projects_takes_three_requests() {
    let keys: Vec<_> = (0..100).collect();
    let teams =
        format!("{{ kind: RancherProject, name: team-$(each.key), for_each: {keys:?}, spec: {{ cluster: prod }} }}");
    let plan = applied(&[CREDENTIAL, EKS, &teams]).run("plan --detailed-exitcode -o json").succeeds();
    assert_eq!((plan.json()["summary"]["unchanged"].as_u64(), plan.traffic.len()), (Some(102), 3));
}

#[test]
fn every_page_is_read_and_a_failed_one_proves_nothing() {
    let project = declared(&["{ kind: RancherProject, name: team-1000, spec: { cluster: local } }"]);
    let many = "edits: [{ method: POST, host: rancher.invalid, path: /v3/projects, repeat: 1001, body: { name: 'team-{n}', clusterId: local } }]";
    assert_eq!(project.run_under(many, "plan -o json").actions(), ["adopt RancherProject/team-1000@rancher"]);
    project.run_under("faults: [{ path: '*marker=*', status: 403 }]", "apply --yes").exits(3).changes_nothing();
    let circular = "faults: [{ status: 200, reply: { data: [], pagination: { next: 'https://inner.invalid/v3/projects?marker=a' } } }]";
    project.run_under(circular, "apply --yes").exits(3).says("never end").changes_nothing();
}

#[test]
fn dropping_limits_keeps_everything_else() {
    let project = applied(&[TEAM]);
    edit(
        &project,
        "projects",
        "team",
        json!({ "labels": { "cost": "a", "owner": "ops" }, "annotations": { "note": "kept" } }),
    );
    project.change(", limits_cpu: 8", "");
    project.change(", limits_cpu: 2", "");
    project.apply();
    let live = the(&project, "projects", "team");
    assert_eq!(live["resourceQuota"]["limit"], json!({ "pods": "100", "type": "/v3/schemas/resourceQuotaLimit" }));
    let others = ["/description", "/labels/owner", "/annotations/note", "/containerDefaultResourceLimit/limitsMemory"];
    assert_eq!(others.map(|pointer| live.pointer(pointer).unwrap().clone()), ["first", "ops", "kept", "1Gi"]);

    project.change("quota: { pods: 100 }, namespace_quota: { pods: 10 },", "");
    project.change("labels: { cost: a },", "");
    project.apply();
    let live = the(&project, "projects", "team");
    assert!(live["resourceQuota"].is_null() && live["labels"]["cost"].is_null(), "{live}");
    project.assert_converged();
}

#[test]
fn another_cluster_needs_a_replace() {
    let project = applied(&[TEAM]);
    project.change("c-abc12", "c-def34");
    project.run("apply --yes").exits(1).says("`cluster` cannot be changed in place").changes_nothing();
}

#[test]
fn of_two_with_one_name_neither_is_guessed_at() {
    let project = applied(&[TEAM]);
    project.by_hand("POST", &format!("{V3}/projects"), &json!({ "name": "team", "clusterId": "c-abc12" }));
    project.assert_converged();
    project.run("state forget RancherProject/team").succeeds();
    project.run("apply --yes --adopt").exits(3).says("are all named `team`").changes_nothing();
}

#[test]
fn an_unmanaged_namespace_blocks_its_delete() {
    let project = applied(&[TEAM]);
    let namespace = json!({ "name": "theirs", "projectId": the(&project, "projects", "team")["id"] });
    project.by_hand("POST", &format!("{V3}/clusters/c-abc12/namespaces"), &namespace);
    project
        .run("destroy --yes --allow-data-loss *")
        .exits(1)
        .says("the unmanaged RancherNamespace theirs")
        .changes_nothing();
}

#[test]
fn it_is_deleted_from_a_cluster_that_never_connected() {
    let project = applied(&["{ kind: RancherCluster, name: edge, spec: {} }", &TEAM.replace("c-abc12", "edge")]);
    assert_eq!(project.run("destroy --yes --allow-data-loss *").succeeds().writes().len(), 2);
}

#[test]
fn it_is_deleted_from_an_import_that_never_got_going() {
    let project = declared(&[
        CREDENTIAL,
        &EKS.replace("name: prod,", "name: prod, wait: none,"),
        &TEAM.replace("c-abc12", "prod"),
    ]);
    let stuck = "scripts: [{ resource: RancherCluster/prod, states: [{ state: provisioning/error }] }]";
    project.run_under(stuck, "apply --yes").succeeds();
    assert_eq!(project.run("destroy --yes --allow-data-loss *").succeeds().writes().len(), 3);
}

#[test]
fn forbidden_means_gone_only_after_its_own_delete() {
    let project = applied(&[TEAM]);
    let forbidden = "faults: [{ method: GET, path: /v3/projects/*, status: 403, code: Forbidden }]";
    let destroy = "destroy --yes --allow-data-loss *";
    project.run_under(forbidden, destroy).exits(3).says("state forget").changes_nothing();

    let project = declared(&[TEAM]);
    project.change("type: rancher,", "type: rancher, token: 'standard-user:s3cret',");
    project.apply();
    let run = project.run(destroy).succeeds();
    let last = run.traffic.iter().rfind(|line| line["path"].as_str().unwrap().starts_with("/v3/projects/"));
    assert_eq!(last.unwrap()["status"], 403);
    assert!(project.records().is_empty());
}

#[test]
fn secrets_and_bindings_made_with_kubectl_block_its_delete_and_its_clusters() {
    let project = applied(&[CREDENTIAL, EKS, &TEAM.replace("c-abc12", "prod")]);
    let destroy = "destroy --yes --allow-data-loss *";
    for name in ["team", "Default"] {
        let project = project.fork();
        let home = the(&project, "projects", name);
        let backing = home["backingNamespace"].as_str().unwrap();
        let secrets = format!("{KUBERNETES}/api/v1/namespaces/{backing}/secrets");
        let token =
            json!({ "name": "default-token", "annotations": { "kubernetes.io/service-account.name": "default" } });
        project.by_hand("POST", &secrets, &json!({ "metadata": token }));
        project.by_hand("POST", &secrets, &json!({ "metadata": { "name": "registry" } }));
        let binding = json!({ "metadata": { "name": "auditors" }, "projectName": home["id"], "roleTemplateName": "read-only", "userName": "u-a" });
        let bindings =
            format!("{KUBERNETES}/apis/management.cattle.io/v3/namespaces/{backing}/projectroletemplatebindings");
        project.by_hand("POST", &bindings, &binding);
        let run = project.run(destroy).exits(1).changes_nothing().never_says("default-token").never_says("creator-");
        run.says("the unmanaged RancherRoleBinding auditors").says("the unmanaged project secret registry");

        project.by_hand("DELETE", &format!("{secrets}/registry"), &Value::Null);
        project.by_hand("DELETE", &path_of(&project, "projectroletemplatebindings", "auditors"), &Value::Null);
        project.run(destroy).succeeds();
    }
}

#[test]
fn it_is_kept_while_its_secrets_cannot_be_read() {
    for fault in ["status: 403", "status: 200, reply: {}"] {
        let scenario = format!("faults: [{{ path: '*/secrets', {fault} }}]");
        let run = applied(&[TEAM]).run_under(&scenario, "destroy --yes --allow-data-loss *");
        run.exits(3).says("what it holds could not be read").changes_nothing();
    }
}

#[test]
fn an_unknown_cluster_and_a_delete_of_what_is_permanent_fail_in_the_plan() {
    declared(&[&TEAM.replace("c-abc12", "c-999999")]).run("plan").exits(1).says("the cluster c-999999 exists");
    let project = applied(&[CREDENTIAL, EKS]);
    let system = "{ kind: RancherProject, name: System, spec: { cluster: prod } }";
    project.write("specs/system.yaml", system);
    project.write("specs/inner.yaml", "{ kind: RancherNamespace, name: kube-system, spec: { project: System } }");
    project.run("adopt").succeeds();
    let run = project.run("destroy --yes --allow-data-loss *").exits(1).changes_nothing();
    run.says("Rancher never deletes a System project").says("Kubernetes never deletes this namespace");
}
