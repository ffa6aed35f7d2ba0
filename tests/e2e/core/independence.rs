//! Nothing holds up work that it has nothing to do with.

use crate::harness::Run;
use crate::kinds::kafka::*;

const STUCK: &str = "{ speed: 100, scripts: [{ resource: 'Connector/*', states: [{ state: PROVISIONING }] }] }";

fn acl(name: &str, principal: &str, topic: &str, more: &str) -> String {
    let rules = format!("[{{ resource: topic, name: {topic}, operations: [read] }}]");
    format!("{{ kind: KafkaAcl, name: {name}, spec: {{ principal: 'User:{principal}', rules: {rules} }}, {more} }}")
}

/// Where the progress log first says this.
#[track_caller]
fn moment(run: &Run, text: &str) -> usize {
    run.stderr.find(text).unwrap_or_else(|| panic!("no `{text}` in {run}"))
}

#[test]
fn a_removal_waits_only_for_the_grants_that_succeed_it() {
    let project = applied(&[TOPIC, &acl("unrelated", "sa-1", "one", ""), &acl("succeeded", "sa-2", "two", "")]);
    project.specs(&specs(&[CONNECTOR, &acl("successor", "sa-3", "two", "depends_on: [Connector/sink]")]));
    let run = project.run_under(STUCK, "apply --yes --prune --allow-data-loss * --wait timeout=5m").exits(1);
    for removed in ["deleted  KafkaAcl/unrelated", "deleted  KafkaTopic/orders"] {
        assert!(moment(&run, removed) < moment(&run, "failed   Connector/sink"), "{run}");
    }
    run.says("nothing is deleted or revoked for it, as KafkaAcl/successor@main was not applied");
    assert_eq!(grants(&project), ["READ two"]);
}

#[test]
fn lag_is_excused_only_where_the_new_key_applies() {
    let project = project(&[
        "{ kind: Connection, name: cloud, spec: { type: confluent-cloud, endpoint: 'http://127.0.0.1:9' } }",
        "{ kind: Connection, name: rancher, spec: { type: rancher, endpoint: 'http://127.0.0.1:9' } }",
        "{ kind: ApiKey, name: app, spec: { owner: sa-1 } }",
        "{ kind: RancherProject, name: team, depends_on: [ApiKey/app], spec: { cluster: local } }",
    ]);
    let run = project.run_under("faults: [{ path: '/v3/*', writes: true, status: 401 }]", "apply --yes").exits(1);
    assert_eq!(run.requests().iter().filter(|request| *request == "POST /v3/projects").count(), 1, "{run}");
}

#[test]
fn an_acl_is_revoked_only_once_the_binding_that_succeeds_it_is_made() {
    let project = applied(&[&acl("old", "sa-1", "one", "")]);
    project.specs(&specs(&[
        "{ kind: Connection, name: cloud, spec: { type: confluent-cloud, endpoint: 'http://127.0.0.1:9' } }",
        "{ kind: RoleBinding, name: new, spec: { principal: 'User:sa-1', role: EnvironmentAdmin, environment: env-a } }",
    ]));
    project.run_under("faults: [{ method: POST, status: 400 }]", "apply --yes --prune").exits(1).changes_nothing();
    let writes = project.run("apply --yes --prune").succeeds().writes();
    assert_eq!(writes, ["POST /iam/v2/role-bindings", "DELETE /kafka/v3/clusters/lkc-a/acls"]);
}
