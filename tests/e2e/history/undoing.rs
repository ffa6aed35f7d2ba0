//! Which changes undo an earlier run.

use super::{PRUNE, runs};
use crate::harness::Project;
use crate::kinds::kafka::{ACL, CONNECTOR, TOPIC, applied, set_topic_config, specs};

const PLAN: &str = "plan --prune --allow-data-loss *";

/// Applies each in turn, the last as `ada`.
fn after(versions: &[&[&str]]) -> Project {
    let project = Project::empty();
    for (number, documents) in versions.iter().enumerate() {
        project.set_env("USER", if number + 1 == versions.len() { "ada" } else { "bob" });
        project.specs(&specs(documents));
        project.run(PRUNE).succeeds();
    }
    project
}

#[track_caller]
fn assert_undoes(project: &Project, documents: &[&str]) {
    let risk = format!("undoes the apply of {} by ada", runs(project, "")[0]["at"].as_str().unwrap());
    project.specs(&specs(documents));
    for format in ["text", "json"] {
        project.run(&format!("{PLAN} -o {format}")).succeeds().says(&risk);
    }
    project.run(&format!("{PLAN} -o markdown")).says("risky change").says("undoes the apply");
}

#[track_caller]
fn assert_undoes_nothing(project: &Project, documents: &[&str]) {
    project.specs(&specs(documents));
    project.run(&format!("{PLAN} --detailed-exitcode")).exits(2).never_says("undoes");
}

#[test]
fn going_back_undoes_whatever_was_done() {
    let (longer, more) = (TOPIC.replace("14d", "30d"), format!("{TOPIC}    segment.ms: 1d"));
    let (wider, protected) = (ACL.replace("read,", "read, write,"), format!("{TOPIC}protect: true"));
    let (unprotected, busier) = (protected.replace("true", "false"), CONNECTOR.replace("max: 1", "max: 2"));
    let secretive = format!("{CONNECTOR}    db.password: $(secret.DB)");
    let pairs: [[&[&str]; 2]; 8] = [
        [&[TOPIC], &[&longer]],
        [&[TOPIC], &[&more]],
        [&[&unprotected], &[&protected]],
        [&[ACL], &[&wider]],
        [&[ACL], &[ACL, TOPIC]],
        [&[TOPIC], &[TOPIC, ACL]],
        [&[CONNECTOR], &[&busier]],
        [&[CONNECTOR], &[&secretive]],
    ];
    for [one, other] in pairs {
        for [old, new] in [[one, other], [other, one]] {
            println!("{old:?} to {new:?} and back");
            assert_undoes(&after(&[old, new]), old);
        }
    }
}

#[test]
fn any_earlier_value_undoes_the_last_edit_and_a_new_one_does_not() {
    let [second, third, fourth] = ["2d", "3d", "4d"].map(|days| TOPIC.replace("14d", days));
    let project = after(&[&[TOPIC], &[&second], &[&third]]);
    assert_undoes(&project, &[&TOPIC.replace("14d", "1209600000")]);
    assert_undoes_nothing(&project, &[&fourth]);
    assert_undoes_nothing(&project, &[&third, ACL]);
}

#[test]
fn correcting_drift_undoes_nothing_and_is_not_undone() {
    let longer = TOPIC.replace("14d", "30d");
    let project = after(&[&[TOPIC], &[&longer], &[TOPIC]]);
    set_topic_config(&project, "orders", "retention.ms", "2592000000");
    assert_undoes_nothing(&project, &[TOPIC]);
    set_topic_config(&project, "orders", "retention.ms", "1000");
    project.set_env("USER", "nightly");
    project.apply();
    assert_undoes_nothing(&project, &[&TOPIC.replace("14d", "1000")]);
    project.specs(&specs(&[&longer]));
    project.run("plan").says("by ada").never_says("nightly");

    let project = applied(&[TOPIC]);
    project.by_hand("DELETE", &format!("{}/topics/orders", crate::kinds::kafka::KAFKA), &serde_json::Value::Null);
    assert_undoes_nothing(&project, &[TOPIC]);
}

#[test]
fn a_hand_edit_that_the_specs_took_in_can_be_undone() {
    let project = applied(&[TOPIC]);
    set_topic_config(&project, "orders", "retention.ms", "1000");
    let adopted = project.fork();
    adopted.run("adopt --write").succeeds();
    adopted.specs(&specs(&[TOPIC]));
    adopted.run("plan").says("undoes the adopt of");

    project.change("14d", "1000");
    project.set_env("USER", "ada");
    project.apply().changes_nothing();
    assert_undoes(&project, &[TOPIC]);
}

#[test]
fn a_rename_hides_nothing_and_undoes_nothing() {
    let renamed = TOPIC.replace("name: orders\nspec:", "name: sales\nspec:\n  name: orders").replace("14d", "30d");
    assert_undoes(&after(&[&[TOPIC], &[&renamed]]), &[TOPIC]);
    let moved = ACL.replace("name: app", "name: application");
    let project = after(&[&[ACL], &[&moved]]);
    project.specs(&specs(&[ACL]));
    project.run(PLAN).succeeds().never_says("undoes");
}

#[test]
fn what_is_left_alone_or_destroyed_is_not_undone() {
    let project = after(&[&[ACL], &[ACL, TOPIC]]);
    project.specs(&specs(&[ACL]));
    for command in [
        "plan",
        "plan --prune --only-drift",
        "plan --prune --exclude KafkaTopic/*",
        "destroy --yes --allow-data-loss *",
    ] {
        project.run(command).succeeds().never_says("undoes");
    }
}

#[test]
fn a_grant_to_an_account_of_the_same_apply_is_known_by_its_real_name() {
    let cloud = "kind: Connection\nname: cloud\nspec: { type: confluent-cloud, endpoint: 'http://127.0.0.1:9', api_key: k, api_secret: $(secret.S) }";
    let account = "kind: ServiceAccount\nname: app\nspec: {}";
    let grant = ACL.replace("User:sa-1", "User:$(ServiceAccount/app.id)");
    let project = after(&[&[cloud, account, &grant]]);
    project.run("history").says("User:sa-").never_says("known after apply");
    assert_undoes(&project, &[cloud, account, &grant.replace("read, ", "")]);
}

#[test]
fn a_rule_against_risky_changes_allows_a_harmless_revert() {
    let project = after(&[&[&TOPIC.replace("14d", "30d")], &[TOPIC]]);
    let rule = "kind: Rule\nname: calm\nspec: { applies_to: [KafkaTopic], check: '!change.risky', message: too risky }";
    project.specs(&specs(&[&TOPIC.replace("14d", "30d"), rule]));
    project.run("plan").succeeds().says("undoes the apply of");
    project.change("30d", "1d");
    project.run("plan").exits(1).says("too risky");
}

#[test]
fn what_exclusive_resets_is_drift_too() {
    let [topic, acl] = [TOPIC, ACL].map(|document| format!("{document}exclusive: true"));
    let project = after(&[&[&topic, &acl]]);
    let entry = serde_json::json!({
        "resource_type": "TOPIC", "resource_name": "orders", "pattern_type": "LITERAL",
        "principal": "User:sa-1", "host": "*", "operation": "WRITE", "permission": "ALLOW",
    });
    for _ in 0..2 {
        set_topic_config(&project, "orders", "segment.ms", "86400000");
        project.by_hand("POST", &format!("{}/acls", crate::kinds::kafka::KAFKA), &entry);
        project.apply().says("segment.ms").says("to write").never_says("undoes");
    }
    let declared = [topic.replace("14d", "14d\n    segment.ms: 1d"), acl.replace("read,", "read, write,")];
    assert_undoes_nothing(&project, &[&declared[0], &declared[1]]);
}
