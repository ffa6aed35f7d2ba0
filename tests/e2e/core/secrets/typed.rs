//! Secrets that are typed into a spec.

use serde_json::json;

use super::*;

#[test]
fn whatever_tells_that_it_is_a_secret_it_is_sent_and_neither_shown_nor_stored() {
    let project = project(&[&connector_with(&TYPED)]);
    for command in ["plan --out plan.json", "plan -o markdown", "plan -o json", "apply --plan plan.json -v"] {
        project.run(command).succeeds().says("config.connection.url").never_says(MARKER);
    }
    assert_clean(&project, "plan.json");
    assert_clean(&project, STATE);
    assert_eq!(connectors(&project)["sink"]["info"]["config"]["oracle"], TYPED[2].1);
    project.assert_converged();

    project.change(MARKER, &format!("{MARKER}-2"));
    project.apply().says("~ config.odbc: (secret) → (secret)").says("config.aws.access.key.id").never_says(MARKER);
    assert_clean(&project, STATE);
    project.specs(&specs(&[CONNECTOR]));
    project.apply().says("- config.odbc: (secret)").never_says(MARKER);
}

#[test]
fn render_masks_it_also_beside_an_expression() {
    let mixed = ("mixed", "db://$(secret.USER):MARKER7f3a@db");
    let project = project(&[&connector_with(&[&TYPED[..9], &[mixed]].concat())]);
    project.run("render").succeeds().says("$(secret.AWS_SECRET)").says("api_key: key").never_says(MARKER);
}

#[test]
fn it_is_masked_while_the_rest_of_its_value_is_unknown() {
    let connector = connector_with(&[("url", "db://$(KafkaTopic/orders.name)/app?password=MARKER7f3a")]);
    let project = project(&[TOPIC, &connector]);
    project.run("plan --out plan.json").succeeds().never_says(MARKER);
    project.run("apply --plan plan.json").succeeds().never_says(MARKER);
    assert_clean(&project, "plan.json");
    assert_clean(&project, STATE);
}

#[test]
fn a_field_that_is_not_meant_for_secrets_gets_the_value_and_not_the_mask() {
    let project = Project::with(
        "{ kind: Connection, name: rancher, spec: { type: rancher, endpoint: 'https://rancher.invalid' } }\n---
{ kind: RancherProject, name: shop, spec: { cluster: local, annotations: { db: 'db://app:MARKER7f3a@one' } } }",
    );
    for host in ["one", "two"] {
        project.change("@one", &format!("@{host}"));
        project.apply().says("annotations.db").never_says(MARKER);
        let live = project.get("rancher.invalid/v3/projects?name=shop");
        assert_eq!(live["data"][0]["annotations"]["db"], json!(format!("db://app:{MARKER}@{host}")));
        assert_clean(&project, STATE);
        project.assert_converged();
    }
}

#[test]
fn it_is_unchanged_when_the_server_trims_it() {
    let project = applied(&[&connector_with(&[("url", "db://app:MARKER7f3a@db\n")])]);
    set_by_hand(&project, "url", "db://app:MARKER7f3a@db");
    project.assert_converged();
}

#[test]
fn a_reference_stays_visible() {
    let settings = [("db.password", "${file:/run/db:password}"), ("url", "db://db?password=${file:/run/db:password}")];
    let project = project(&[&connector_with(&settings)]);
    for command in ["render", "apply --yes", "state show Connector/sink"] {
        project.run(command).succeeds().says("db.password: ${file:/run/db:password}").says(settings[1].1);
    }
    project.assert_converged();
}

#[test]
fn a_saved_plan_notices_another_host_behind_the_mask() {
    let project = project(&[&connector_with(&TYPED[..1])]);
    project.run("plan --out plan.json").succeeds();
    project.change("//db/", "//elsewhere/");
    project.run("apply --plan plan.json").exits(1).says("config.connection.url").never_says(MARKER).changes_nothing();
}
