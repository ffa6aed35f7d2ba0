//! `SchemaKek`.

use super::*;

macro_rules! kek {
    () => {
        "
kind: SchemaKek
name: pii
spec:
  kms_type: AWS
  kms_key_id: key-1
  doc: first
"
    };
}
const KEK: &str = kek!();
const KEKS: &str = "127.0.0.1:9/dek-registry/v1/keks";
const DESTROY: &str = "destroy --yes --allow-data-loss *";

fn case(document: &'static str, count: fn(&Project) -> usize) -> Case {
    Case {
        base: CONNECTION,
        document,
        address: "SchemaKek/pii@registry",
        update: Some(("first", "second")),
        drift: Some(|project| drop(project.by_hand("PUT", &format!("{KEKS}/pii"), &json!({ "doc": "by hand" })))),
        reads: "/dek-registry/*",
        count,
    }
}

conformance!(conforms, super::case(KEK, |project| project.get(KEKS).as_array().unwrap().len()));
conformance!(
    with_hard_delete,
    super::case(concat!(kek!(), "  hard_delete: true\n"), |project| {
        project.get(&format!("{KEKS}?deleted=true")).as_array().unwrap().len()
    })
);

#[test]
fn what_leaves_the_spec_is_reset_and_other_properties_stay_unless_it_is_exclusive() {
    let project = declared(&[&format!("{KEK}  shared: true\n  properties: {{ ours: 1 }}\n")]);
    project.apply().says("the registry can then decrypt");
    project.by_hand("PUT", &format!("{KEKS}/pii"), &json!({ "kmsProps": { "ours": "1", "theirs": "2" } }));
    project.specs(&[CONNECTION, &KEK.replace("  doc: first\n", "")].join("---"));
    project.apply();
    let now = project.get(&format!("{KEKS}/pii"));
    assert_eq!(json!([now["kmsProps"], now["doc"], now["shared"]]), json!([{ "theirs": "2" }, "", false]));
    project.change("name: pii", "name: pii\nexclusive: true");
    project.apply();
    assert_eq!(project.get(&format!("{KEKS}/pii"))["kmsProps"], json!({}));
    project.assert_converged();
}

#[test]
fn a_deleted_key_is_restored_for_the_same_kms_key_alone() {
    let project = applied(&[KEK]);
    project.run("destroy --yes").exits(1).says("--allow-data-loss").changes_nothing();
    project.run(DESTROY).succeeds();
    project.change("key-1", "key-2");
    project.run("apply --yes").exits(1).says("holds this name").changes_nothing();
    project.change("key-2\n  doc: first", "key-1\n  doc: second");
    project.apply().says("is restored");
    project.assert_converged();
}

#[test]
fn another_kms_key_takes_a_permanent_delete() {
    let project = applied(&[KEK]);
    let replace = "apply --yes --replace * --allow-data-loss *";
    project.change("key-1", "key-2");
    project.run(replace).exits(1).says("a deleted key keeps its name").changes_nothing();
    project.change("key-2", "key-1\n  hard_delete: true");
    project.apply().changes_nothing();
    project.change("key-1", "key-2");
    project.run(replace).succeeds().says("deleted for good");
    assert_eq!(project.get(&format!("{KEKS}/pii"))["kmsKeyId"], "key-2");
    project.assert_converged();
}

#[test]
fn a_run_that_dies_between_the_two_deletes_is_finished_or_taken_back() {
    let order = ORDER.replace("compatibility: backward", "hard_delete: true");
    let key = format!("{KEK}  hard_delete: true\n");
    for (document, list) in [(key, KEKS.to_owned()), (order, format!("{HOST}/subjects"))] {
        let project = applied(&[&document]);
        let kill = "faults: [{ method: DELETE, effect: kill, when: after }]";
        assert_eq!(project.run_under(kill, DESTROY).code, None);
        let count = |project: &Project, query: &str| project.get(&format!("{list}{query}")).as_array().unwrap().len();
        assert_eq!((count(&project, ""), count(&project, "?deleted=true")), (0, 1));
        let finished = project.fork();
        finished.run(DESTROY).succeeds();
        assert_eq!(count(&finished, "?deleted=true"), 0);
        project.apply();
        assert_eq!(count(&project, ""), 1);
        project.assert_converged();
    }
}

#[test]
fn data_keys_keep_it() {
    let project = applied(&[KEK]);
    project.by_hand("POST", &format!("{KEKS}/pii/deks"), &json!({ "subject": "orders-value" }));
    project.run(DESTROY).exits(1).says("such as that of `orders-value`").changes_nothing();
    project.by_hand("DELETE", &format!("{KEKS}/pii/deks/orders-value"), &Value::Null);
    project.run(DESTROY).succeeds();
}
