use serde_json::json;

use super::*;
use crate::harness::crash::{KILLS, LOST_REPLIES, at_every_write};
use crate::kinds::kafka::{ACL, KAFKA, grants, topics};

fn removed(spec: &str) -> String {
    format!("---\nkind: Removed\nname: cleanup\nspec: {{ {spec} }}\n")
}

/// The topics `old` and `spare` and an ACL were applied, and have left the specs for these documents.
fn left(envelope: &str, documents: &str) -> Project {
    let project = Project::with(&[CONNECTIONS, &topic("old", envelope), &topic("spare", ""), "---", ACL].concat());
    project.apply();
    project.specs(&[CONNECTIONS, documents].concat());
    project
}

#[test]
fn it_deletes_what_it_names_with_no_flag_and_never_a_later_object_of_that_name() {
    let project = left("", &removed("addresses: [KafkaTopic/old, KafkaAcl/app@main], allow_data_loss: true"));
    project.run("plan --detailed-exitcode").exits(2).says("2 to delete, 1 orphaned");
    at_every_write(&project, "apply --yes", &[&KILLS[..], &LOST_REPLIES].concat(), |project| {
        assert_eq!((topics(project), grants(project).len()), (vec!["spare".to_owned()], 0));
    });

    project.apply();
    project.by_hand("POST", &format!("{KAFKA}/topics"), &json!({ "topic_name": "old" }));
    project.apply().says("KafkaTopic/old has no record, so its removal is done").changes_nothing();
    project.run("plan -o markdown").succeeds().says("so its removal is done");
    project.run("adopt --discover").succeeds().says("skipped KafkaTopic/old").says("removes an earlier object");
    project.apply().changes_nothing();
}

#[test]
fn after_a_kill_a_topic_that_was_made_again_is_kept() {
    let project = left("", &removed("addresses: [KafkaTopic/old], allow_data_loss: true"));
    project.run_under("faults: [{ method: DELETE, effect: kill, when: after }]", "apply --yes");
    project.by_hand("POST", &format!("{KAFKA}/topics"), &json!({ "topic_name": "old", "partitions_count": 9 }));
    project.apply().says("it may be a later object").changes_nothing();
}

#[test]
fn every_guard_still_holds() {
    for (envelope, spec, message) in [
        ("", "", "give its `Removed` document `allow_data_loss: true`"),
        ("protect: true", "allow_data_loss: true", "it is protected"),
        ("protect: true", "keep: true", "it is protected"),
        ("", "allow_data_loss: true, only_if_unused: true", "in use or that cannot be read"),
    ] {
        let project = left(envelope, &removed(&format!("addresses: [KafkaTopic/old], {spec}")));
        project.run("apply --yes").exits(1).says(message).changes_nothing();
        assert_eq!(project.records().len(), 3);
    }
    let project = left("labels: { team: a }", &removed("addresses: [KafkaTopic/old], allow_data_loss: true"));
    for flags in ["--exclude KafkaTopic/old", "--target KafkaTopic/spare"] {
        project.run(&format!("apply --yes {flags}")).succeeds().changes_nothing();
    }
    project
        .run_under("faults: [{ method: GET, path: '*/topics*', status: 403 }]", "apply --yes")
        .exits(3)
        .changes_nothing();
    project.run("plan --select team=a --out plan.json").succeeds();
    project.run("apply --plan plan.json").succeeds();
    assert_eq!(topics(&project), ["spare"]);
}

#[test]
fn keep_drops_the_record_and_spares_the_object_even_from_a_prune() {
    let project = left("", &removed("addresses: [KafkaTopic/old, KafkaAcl/app], keep: true"));
    project.run("apply --yes --prune --allow-data-loss *").succeeds().says("the object is kept");
    assert_eq!((topics(&project), grants(&project).len(), project.records().len()), (vec!["old".to_owned()], 2, 0));
}

#[test]
fn a_renamed_document_keeps_its_object_from_a_removal_of_its_old_address() {
    let renamed = topic("archive", "").replace("{ partitions", "{ name: old, partitions");
    let project = left("", &(renamed + &removed("addresses: [KafkaTopic/old], allow_data_loss: true")));
    for flags in ["--exclude KafkaTopic/archive", ""] {
        project.run(&format!("apply --yes {flags}")).succeeds().changes_nothing();
    }
}

#[test]
fn the_document_that_a_plan_prints_removes_its_orphans() {
    let project = left("", "");
    project.write("specs/odd.yaml", ACL.replace("name: app", "name: 'a b@c*'").replace("sa-1", "sa-2"));
    project.apply();
    project.write("specs/odd.yaml", "");
    let plan = project.run("plan").succeeds().says("Access is left behind: 4 orphaned").never_says("No changes");
    let document = plan.stdout.split("\n\n").find(|block| block.starts_with("kind: Removed")).unwrap();
    project.run("plan -o markdown").succeeds().says(document);
    project.write("specs/removed.yaml", document.replace("allow_data_loss: false", "allow_data_loss: true"));
    project.apply();
    assert_eq!((topics(&project).len(), grants(&project).len()), (0, 0));
}

#[test]
fn a_wrong_address_is_reported_with_its_line() {
    let project = left("", &topic("kept", ""));
    for (addresses, code, message) in [
        ("KafkaTopic/sprae", 0, "did you mean the orphan KafkaTopic/spare@main?"),
        ("KafkaTopci/old", 1, "did you mean `KafkaTopic`?"),
        ("'KafkaTopic/*'", 1, "with no glob"),
        ("old", 1, "not an exact address"),
        ("KafkaTopic/kept", 1, "is still in the specs"),
        ("KafkaTopic/old, KafkaTopic/old@main", 1, "removed twice"),
    ] {
        project.write("specs/removed.yaml", removed(&format!("addresses: [{addresses}]")));
        project.run("plan").exits(code).says(message).says("specs/removed.yaml:4");
    }
}
