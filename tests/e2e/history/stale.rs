//! Checkouts that lack the commit of an apply, in real repositories.

use super::{PRUNE, commit, git};
use crate::harness::Project;
use crate::kinds::kafka::{ACL, TOPIC, grants, project};

const STALE: &str = "this checkout is stale";

/// `main` has applied a grant, and the branch `old`, which is checked out, began before that.
fn on_a_stale_branch() -> Project {
    let project = project(&[TOPIC, ACL]);
    project.write("reconcile.yaml", "refuse_stale: true");
    commit(&project);
    project.apply();
    git(&project, "branch old");
    project.change("read,", "read, write,");
    commit(&project);
    project.set_env("USER", "ada");
    project.apply();
    git(&project, "checkout old");
    project.write("specs/more.yaml", TOPIC.replace("orders", "more"));
    commit(&project);
    project
}

/// Another clone, with the same cloud and state.
fn clone_of(project: &Project, flags: &str) -> Project {
    let clone = Project::empty();
    git(&clone, &format!("clone {flags} file://{} .", project.path("").display()));
    clone.import(project.path(".reconcile"), ".reconcile");
    clone.write("reconcile.yaml", "refuse_stale: true");
    clone
}

#[test]
fn a_stale_branch_is_refused_until_it_is_allowed_or_merged() {
    let project = on_a_stale_branch();
    let lacking = &git(&project, "rev-parse main")[..12];
    project.run("plan").exits(1).says("by ada").says(STALE).says(lacking).says("--allow-stale");
    assert_eq!(project.run("plan -o json").actions(), ["blocked KafkaAcl/app@main", "create KafkaTopic/more@main"]);
    project.run("apply --yes").exits(1).says(STALE).changes_nothing();
    project.run("plan --allow-stale").succeeds().says("undoes the apply of").never_says(STALE);
    project.fork().run("apply --yes --exclude KafkaAcl/app").succeeds();

    let forced = project.fork();
    forced.run("apply --yes --allow-stale").succeeds();
    assert_eq!(grants(&forced), ["DESCRIBE orders", "READ orders"]);

    git(&project, "merge main --no-edit");
    project.apply().never_says("undoes");
    assert_eq!(grants(&project).len(), 3);
}

#[test]
fn a_stale_prune_is_refused_and_destroy_is_not() {
    let project = on_a_stale_branch();
    git(&project, "merge main --no-edit");
    project.apply();
    git(&project, "checkout main");
    project.apply();
    project.run(PRUNE).exits(1).says("blocked KafkaTopic/more@main").says(STALE).changes_nothing();
    project.run("destroy --yes --allow-data-loss *").succeeds();
}

#[test]
fn it_is_only_a_risk_unless_the_project_or_the_environment_refuses() {
    let project = on_a_stale_branch();
    project.write("reconcile.yaml", "vars: {}");
    project.run("plan").succeeds().says("undoes the apply of");
    for file in ["state.json", "state.json.history"] {
        let path = |name: &str| project.path(".reconcile/sandbox").join(name);
        std::fs::rename(path(file), path(&file.replace("state", "state.prod"))).unwrap();
    }
    for (top, own, code) in [(true, "", 1), (false, "refuse_stale: true", 1), (true, "refuse_stale: false", 0)] {
        project.write("reconcile.yaml", format!("refuse_stale: {top}\nenvironments: {{ prod: {{ {own} }} }}"));
        project.run("plan --env prod").exits(code).says("undoes the apply of");
    }
    project.write("reconcile.yaml", "\nrefuse_stale: always");
    project.run("plan").exits(1).says("reconcile.yaml:2");

    let starter = Project::empty();
    starter.run_direct("init").succeeds();
    assert!(starter.read("reconcile.yaml").contains("\nrefuse_stale: true\n"));
}

#[test]
fn a_saved_plan_is_judged_where_it_is_applied() {
    let project = on_a_stale_branch();
    project.run("plan --out blocked.json").exits(1);
    project.run("plan --out allowed.json --allow-stale").succeeds();
    project.run("apply --plan blocked.json").exits(1).says(STALE).changes_nothing();
    project.fork().run("apply --plan blocked.json --allow-stale").succeeds();
    project.fork().run("apply --plan allowed.json").succeeds();

    project.write("reconcile.yaml", "refuse_stale: false");
    project.run("plan --out unguarded.json").succeeds();
    project.write("reconcile.yaml", "refuse_stale: true");
    project.run("apply --plan unguarded.json").exits(1).says(STALE).changes_nothing();
}

#[test]
fn a_revert_on_top_of_the_commit_is_only_a_risk() {
    let project = on_a_stale_branch();
    git(&project, "checkout main");
    git(&project, "revert HEAD --no-edit");
    clone_of(&project, "--depth 1").apply().says("undoes the apply of").says("git cannot tell");
    clone_of(&project, "--depth 2").apply().says("undoes the apply of").never_says("git cannot tell");
    project.apply().says("undoes the apply of").never_says("git cannot tell");
}

#[test]
fn a_clone_that_never_fetched_the_commit_is_stale() {
    let project = on_a_stale_branch();
    clone_of(&project, "--single-branch").run("apply --yes").exits(1).says(STALE);

    let shallow = clone_of(&project, "--depth 2 --branch main");
    git(&shallow, "checkout HEAD~1");
    shallow.run("apply --yes").exits(1).says(STALE);
}

#[test]
fn a_squash_a_shallow_clone_or_no_git_blocks_nothing_that_undoes_nothing() {
    let project = on_a_stale_branch();
    git(&project, "merge --squash main");
    project.change("14d", "30d");
    commit(&project);
    let (shallow, plain, gitless) = (clone_of(&project, "--depth 1"), project.fork(), project.fork());
    std::fs::remove_dir_all(plain.path(".git")).unwrap();
    gitless.set_env("PATH", "/nowhere");
    for project in [&shallow, &plain, &gitless, &project] {
        project.apply().never_says("undoes").never_says("warning");
    }
    for project in [&plain, &gitless] {
        project.change("write,", "");
        project.apply().says("undoes the apply of").says("git cannot tell");
    }
}

#[test]
fn an_adopt_on_a_branch_that_was_squashed_blocks_no_later_edit() {
    let project = on_a_stale_branch();
    project.run("state forget KafkaAcl/app").succeeds();
    project.run("adopt KafkaAcl/app").succeeds();
    git(&project, "checkout main");
    project.change("read, ", "");
    project.apply().says("undoes the adopt of").never_says(STALE);
}
