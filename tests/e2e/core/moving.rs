//! A change that moves or renames a resource, and prunes what it leaves behind.

use crate::harness::Project;
use crate::harness::crash::{KILLS, at_every_write};
use crate::kinds::kafka::{CONNECTOR, applied};

const PRUNE: &str = "apply --yes --prune --allow-data-loss *";

fn namespace_in(home: &str) -> String {
    format!(
        "{{ kind: Connection, name: rancher, spec: {{ type: rancher, endpoint: 'https://rancher.invalid' }} }}
---
{{ kind: RancherProject, name: {home}, spec: {{ cluster: c-abc12 }} }}
---
{{ kind: RancherNamespace, name: web, spec: {{ project: {home} }} }}"
    )
}

fn moved() -> Project {
    let project = Project::with(&namespace_in("old"));
    project.apply();
    project.specs(&namespace_in("new"));
    project
}

#[test]
fn one_apply_moves_a_namespace_and_prunes_the_project_that_it_left() {
    at_every_write(&moved(), PRUNE, &KILLS, |project| {
        project.assert_converged();
        let addresses: Vec<_> = project.records().iter().map(|record| record["address"].to_string()).collect();
        assert!(addresses.len() == 2 && !addresses.concat().contains("old"), "{addresses:?}");
    });
}

#[test]
fn the_project_stays_if_the_move_fails_or_is_left_out() {
    let project = moved();
    project.run(&format!("{PRUNE} --exclude RancherNamespace/web")).exits(1).changes_nothing();
    let run = project.run_under("faults: [{ writes: true, path: '*/namespaces/*', status: 422 }]", PRUNE).exits(1);
    assert!(run.writes().iter().all(|write| !write.starts_with("DELETE")), "{run}");
    assert!(project.record("RancherProject/old@rancher").is_some());
}

#[test]
fn a_renamed_connector_is_a_risk_for_as_long_as_its_orphan_may_run() {
    let project = applied(&[CONNECTOR]);
    project.change("name: sink", "name: archive");
    project
        .run("plan --prune --allow-data-loss *")
        .says("risk: it starts afresh, and may repeat the work of Connector/sink");
    project.fork().apply().says("risk: it runs beside Connector/sink@connect");

    let unrelated = project.fork();
    unrelated.change("topics: orders", "topics: refunds");
    unrelated.run("plan").succeeds().never_says("risk");

    project.apply();
    project.run("plan").succeeds().says("may still do the same work");
    project.run(PRUNE).succeeds();
    project.run("plan").succeeds().never_says("same work");
}
