use super::*;
use crate::kinds::kafka::topics;

const ALL: &str = "--prune --allow-data-loss *";

#[test]
fn a_label_a_file_and_a_folder_select_the_same_resources() {
    let project = two_teams();
    let absolute = format!("-f {} --select file=specs/payments", project.path("specs/search/..").display());
    for flags in [
        "--select team=payments",
        "--select team=pay*",
        "--select file=specs/payments/topics.yaml",
        "--select file=./specs/payments/",
        "--select file=*/payments/* --select team=*",
        &absolute,
    ] {
        let actions = project.run(&format!("plan -o json {flags}")).succeeds().actions();
        assert_eq!(
            actions,
            ["create KafkaTopic/payments.events@main", "create KafkaTopic/payments.old@main"],
            "{flags}"
        );
    }
    project.run("render --select team=search").succeeds().says("search.old").never_says("payments");
}

#[test]
fn a_selector_that_fits_nothing_is_an_error() {
    let project = two_teams();
    project.run("apply --yes --select taem=search").exits(1).says("did you mean `team=search`?").changes_nothing();
    project.run("plan --select team=search --select team=payments").exits(1).says("must fit every --select");
    project.run("plan --select file=specs/pay").exits(1).says("matches nothing");
    project.run("plan --select team").says("write KEY=GLOB");
    project.run("adopt --discover --select team=search").exits(1).says("no labels").changes_nothing();
}

#[test]
fn a_prune_reaches_only_the_orphans_that_fit() {
    for flags in ["--select team=search", "--select file=specs/search"] {
        let project = two_teams();
        project.apply();
        for team in ["payments", "search"] {
            project.write(format!("specs/{team}/topics.yaml"), "");
        }
        project.run(&format!("state list {flags}")).succeeds().says("search.old").never_says("payments");
        project.run(&format!("plan {ALL} {flags} --out plan.json")).succeeds();
        project.run("apply --plan plan.json").succeeds();
        assert_eq!(topics(&project), ["payments.events", "payments.old"]);
    }
}

#[test]
fn a_topic_that_moves_to_another_team_is_not_pruned_by_its_old_one() {
    let project = two_teams();
    project.apply();
    project.write("specs/search/topics.yaml", topic("search.events", "labels: { team: search }"));
    let renamed =
        topic("archive", "labels: { team: payments }").replace("{ partitions", "{ name: search.old, partitions");
    project.write("specs/payments/taken.yaml", renamed);
    project.run(&format!("apply --yes {ALL} --select team=search")).succeeds().changes_nothing();
    project.run("destroy --yes --allow-data-loss * --select team=search").succeeds();
    assert_eq!(topics(&project), ["payments.events", "payments.old", "search.old"]);

    project.apply();
    assert_eq!(project.record("KafkaTopic/archive@main").unwrap()["labels"]["team"], "payments");
}

#[test]
fn labels_are_recorded_without_a_change_and_never_sent() {
    let project = Project::with(&[CONNECTIONS, &topic("orders", "")].concat());
    project.apply();
    project.change("name: orders", "name: orders\nlabels: { team: payments }");
    project.apply().changes_nothing();
    assert_eq!(project.record("KafkaTopic/orders@main").unwrap()["labels"]["team"], "payments");
}

#[test]
fn a_wrong_label_is_reported_with_its_line() {
    let project = two_teams();
    project.write("specs/new.yaml", topic("new", "labels: { taem: search }"));
    project.run("validate").succeeds().says("specs/new.yaml:4").says("did you mean `team`?");
    for (labels, message) in [
        ("{ file: x }", "`file` cannot be a label"),
        ("{ a=b: x }", "hold `=`"),
        ("{ db: 'postgres://app:hunter22@db/x' }", "cannot hold a secret"),
        ("{ team: $(secret.TEAM) }", "specs/new.yaml:4"),
        ("[team]", "specs/new.yaml:4"),
    ] {
        project.write("specs/new.yaml", topic("new", &format!("labels: {labels}")));
        project.run("validate").exits(1).says(message).never_says("hunter22");
    }
}
