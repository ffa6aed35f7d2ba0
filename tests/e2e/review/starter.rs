use crate::harness::Project;

#[test]
fn init_writes_a_project_that_works_in_the_sandbox_and_names_its_schema() {
    let project = Project::empty();
    project.write(".gitignore", "target");
    project.run_direct("init").succeeds().says("reconcile apply --sandbox");
    project.apply().says("2 done");
    project.assert_converged();
    project.run_direct("validate --env prod").succeeds();
    assert!(project.read(".gitignore").starts_with("target\n.reconcile/\n"));
    assert!(project.read("specs/topics.yaml").starts_with("# yaml-language-server: $schema=../reconcile.schema.json"));
    assert_eq!(project.read("reconcile.schema.json"), project.run_direct("schema").stdout);
}

#[test]
fn init_leaves_an_existing_project_alone() {
    let project = Project::with("mine");
    project.run_direct("init").exits(1).says("specs exists");
    assert!(!project.path("reconcile.yaml").exists());
    project.run_direct("init new/one").succeeds();
    assert!(project.path("new/one/specs/topics.yaml").exists());
}

#[test]
fn man_pages_cover_each_command() {
    let project = Project::empty();
    project.run_direct("man").succeeds().says(".TH reconcile 1");
    project.run_direct("man --out man1").succeeds();
    assert!(project.read("man1/reconcile-plan.1").contains(r"\-\-only\-drift"));
    assert!(project.read("man1/reconcile-state-forget.1").contains(r"\-\-sandbox"));
}
