//! Rancher's scope is a URL, so two scopes may be one server.

use super::*;

const TEAM: &str = "{ kind: RancherProject, name: team, connection: rancher, spec: { cluster: local } }";
const NAMESPACE: &str = "{ kind: RancherNamespace, name: app, connection: rancher, spec: { project: team } }";
const ALL: &str = "apply --yes --adopt --prune --allow-data-loss *";

fn two_connections_to(url: &str) -> String {
    let connection = |name: &str, url: &str| {
        format!(
            "{{ kind: Connection, name: {name}, spec: {{ type: rancher, endpoint: '{url}', token: 'token-a:s3cret' }} }}\n---\n"
        )
    };
    connection("rancher", url) + &connection("second", &url.replace("127.0.0.1", "localhost"))
}

#[test]
fn what_moves_to_a_second_url_of_the_server_is_kept() {
    let project = Project::empty();
    let server = project.serve("{}");
    let connections = two_connections_to(&server.url);
    let declare = |documents: &str| project.specs(&format!("{connections}{documents}"));
    let both = format!("{TEAM}\n---\n{NAMESPACE}");
    declare(&both);
    project.run_direct("apply --yes").succeeds();

    declare(&both.replace("connection: rancher", "connection: second, protect: true"));
    for flags in ["--exclude */*@second", "", ""] {
        project.take_traffic("served.jsonl");
        project.run_direct(&format!("{ALL} {flags}"));
        assert!(project.take_traffic("served.jsonl").iter().all(|line| line["method"] == "GET"), "with `{flags}`");
    }
    project.run_direct(ALL).succeeds().says("it seems to be the same object as RancherProject/team@second");
}

#[test]
fn what_guards_the_record_at_the_first_url_guards_the_object() {
    for (envelope, flags, deletes) in [(", protect: true", "", 0), ("", " --exclude */*@rancher", 0), ("", "", 1)] {
        let project = Project::empty();
        let server = project.serve("{}");
        let connections = two_connections_to(&server.url);
        let declare = |documents: &str| project.specs(&format!("{connections}{documents}"));
        declare(&TEAM.replace("connection: rancher", &format!("connection: rancher{envelope}")));
        project.run_direct("apply --yes").succeeds();
        declare(&TEAM.replace("connection: rancher", "connection: second"));
        project.run_direct("adopt").succeeds();

        declare(
            "{ kind: Removed, name: old, spec: { addresses: [RancherProject/team@second], allow_data_loss: true } }",
        );
        project.take_traffic("served.jsonl");
        let apply = project.run_direct(&format!("apply --yes{flags}")).succeeds();
        let sent = project.take_traffic("served.jsonl").iter().filter(|line| line["method"] == "DELETE").count();
        assert_eq!(sent, deletes, "{apply}");
        assert_eq!(apply.stdout.contains("the same object as RancherProject/team@rancher"), deletes == 0, "{apply}");
    }
}

#[test]
fn a_binding_is_revoked_although_no_read_shows_it() {
    let binding =
        "{ kind: RancherRoleBinding, name: ops, spec: { cluster: local, role: cluster-member, user: u-abc12 } }";
    let project = applied(&[binding]);
    project.run_under("faults: [{ method: GET, status: 404, reply: { code: NotFound } }]", "destroy --yes").succeeds();
    assert_eq!((named(&project, "clusterroletemplatebindings", "ops").len(), project.records().len()), (0, 0));
}

#[test]
fn an_intent_makes_no_second_object_beside_one_that_someone_else_made() {
    let project = declared(&[TEAM]);
    assert_eq!(project.run_under("faults: [{ writes: true, effect: kill }]", "apply --yes").code, None);
    project.by_hand("POST", &format!("{V3}/projects"), &serde_json::json!({ "name": "team", "clusterId": "local" }));
    project.run_under("speed: 1", "apply --yes").exits(3).says("may yet appear").changes_nothing();
    project.run_under("speed: 10000", "apply --yes").exits(1).says("--adopt").changes_nothing();
    project.run_under("speed: 10000", "apply --yes --adopt").succeeds().changes_nothing();
    project.assert_converged();
}
