//! A record leaves the state only on proof. The conformance suite holds every kind to more of this.

use serde_json::json;

use crate::kinds::kafka::*;

const NO_ACLS: &str =
    "{ path: '*/acls*', writes: false, status: 200, reply: { kind: KafkaAclList, metadata: {}, data: [] }";

fn acl(name: &str, topics: &[&str]) -> String {
    let rules: Vec<_> =
        topics.iter().map(|topic| json!({ "resource": "topic", "name": topic, "operations": ["read"] })).collect();
    json!({ "kind": "KafkaAcl", "name": name, "spec": { "principal": "User:sa-1", "rules": rules } }).to_string()
}

#[test]
fn a_recorded_grant_is_revoked_although_no_read_shows_it() {
    let project = applied(&[&acl("a", &["one", "two"])]);
    let pruned = project.fork();
    pruned.specs(CONNECTIONS);
    pruned.run_under(&format!("faults: [{NO_ACLS} }}]"), "apply --yes --prune").succeeds();
    assert_eq!((grants(&pruned).len(), pruned.records().len()), (0, 0));

    project.specs(&specs(&[&acl("a", &["one"])]));
    project.run_under(&format!("faults: [{NO_ACLS}, times: 2 }}]"), "apply --yes").succeeds();
    assert_eq!(grants(&project), ["READ one"]);
    project.assert_converged();
}

#[test]
fn an_entry_that_moves_stays_recorded_until_another_record_has_it() {
    let project = applied(&[&acl("a", &["one", "two"])]);
    for documents in [vec![acl("a", &["one"]), acl("b", &["two"])], vec![acl("b", &["two"])]] {
        let project = project.fork();
        project.specs(&specs(&documents.iter().map(String::as_str).collect::<Vec<_>>()));
        project.run("apply --yes --prune --target KafkaAcl/a").succeeds();
        assert!(grants(&project).contains(&"READ two".to_owned()));

        let handed_over = project.fork();
        handed_over.run("apply --yes --prune").succeeds().changes_nothing();
        let holders = handed_over.records().into_iter().filter(|record| record["applied"].to_string().contains("two"));
        assert_eq!(holders.map(|record| record["name"].clone()).collect::<Vec<_>>(), ["b"]);

        project.run("destroy --yes").succeeds();
        assert_eq!((grants(&project).len(), project.records().len()), (0, 0));
    }
}

#[test]
fn an_entry_that_exists_already_is_taken_over_in_the_open() {
    let project = applied(&[&acl("a", &["one"]), &acl("theirs", &["two"])]);
    project.run("state forget KafkaAcl/theirs").succeeds();
    project.specs(&specs(&[&acl("a", &["one", "two"])]));
    project.run("plan --detailed-exitcode").exits(2).says("+ allow User:sa-1 to read topic two").says("exists already");
    project.apply().changes_nothing();
    project.assert_converged();
}

#[test]
fn a_delete_that_a_fast_clock_dated_settles_as_usual() {
    let project = applied(&[TOPIC]);
    let (state, ahead) = (".reconcile/sandbox/state.json", r#""deleting", "deleting_since": "2999-01-01T00:00:00Z""#);
    project.write(state, project.read(state).replace(r#""ready""#, ahead));
    project.apply().changes_nothing();
    project.assert_converged();
}

#[test]
fn an_entry_about_a_topic_that_is_named_like_a_secret_is_an_ordinary_one() {
    let project = applied(&[&acl("a", &["reset.password", "token"])]);
    assert!(!project.records()[0].to_string().contains("argon2"));
    project.specs(&specs(&[&acl("a", &["token"])]));
    project.run("apply --yes -o json").succeeds().never_says("(secret)");
    assert_eq!(grants(&project), ["READ token"]);
}

#[test]
fn a_renamed_entry_set_keeps_its_record_from_a_document_that_resembles_it() {
    let project = applied(&[&acl("b", &["one", "two"])]);
    let renamed = acl("b2", &["one"]).replace(r#""spec":{"#, r#""spec":{"name":"b","#);
    for lookalike in [acl("a", &["one", "two"]), acl("a", &["one", "two"]).replacen('{', r#"{"previously":"b","#, 1)] {
        let project = project.fork();
        project.specs(&specs(&[&renamed, &lookalike]));
        project.run("adopt").succeeds();
        project.run("destroy --yes").succeeds();
        assert_eq!(grants(&project), [""; 0]);
    }
}
