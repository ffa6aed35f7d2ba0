use super::*;

#[test]
fn discovery_writes_specs_for_all_but_the_built_in() {
    let project = Project::empty();
    project.import("specs/rancher", "examples");
    project.run("apply --yes -f examples").succeeds();
    let ids = |project: &Project| {
        project.records().iter().map(|record| record["id"].to_string()).collect::<std::collections::BTreeSet<_>>()
    };
    let made = ids(&project);
    std::fs::remove_file(project.path(".reconcile/sandbox/state.json")).unwrap();
    project.specs(&CONNECTION.replace("rancher.invalid", "rancher.example.com"));
    project.run("adopt --discover --out specs/found").succeeds().changes_nothing();
    assert_eq!(ids(&project), made);
    project.assert_converged();
    project
        .run("render")
        .succeeds()
        .says("cluster: production")
        .says("limits_cpu")
        .never_says("cattle.io")
        .never_says("marker");
}
