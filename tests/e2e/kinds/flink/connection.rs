use super::*;
use crate::harness::conformance::{Case, conformance};

conformance!(
    conforms,
    Case {
        base: FLINK,
        document: MODEL,
        address: "FlinkConnection/model@flink",
        update: Some(("FIRST", "SECOND")),
        drift: None,
        reads: "*/connections*",
        count: |project| count(project, CONNECTIONS),
    }
);

/// The names of the credentials that the last write carried.
fn credentials(project: &Project) -> Value {
    let journal = project.read(".reconcile/sandbox/world.jsonl");
    let entries: Vec<Value> = serde_json::from_str(journal.lines().last().unwrap()).unwrap();
    entries.last().unwrap()["value"]["credentials"].clone()
}

#[test]
fn every_write_carries_all_credentials_and_none_is_shown() {
    let keys = "aws_access_key: $(secret.ID), aws_secret_key: $(secret.KEY), aws_session_token: $(secret.TOKEN)";
    let project = applied(&[&MODEL.replace("openai", "bedrock").replace("api_key: $(secret.FIRST)", keys)]);
    assert_eq!(credentials(&project), json!(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"]));
    project.change(", aws_session_token: $(secret.TOKEN)", "");
    project.apply();
    assert_eq!(credentials(&project), json!(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"]));
    project.assert_converged();
    project.change(", aws_secret_key: $(secret.KEY)", "");
    project.run("apply --yes").exits(1).says("without `aws_secret_key`").changes_nothing();
    project.change("aws_access_key", "password");
    project.run_direct("validate").exits(1).says("signs in with `aws_access_key` and `aws_secret_key`");

    let project = super::project(&[&MODEL.replace("$(secret.FIRST)", "typed-into-the-spec")]);
    for command in ["render", "plan", "apply --yes", "plan --detailed-exitcode"] {
        let run = project.run(command).succeeds().never_says("typed-into");
        assert!(!json!(run.traffic).to_string().contains("typed-into"));
    }
    assert!(!project.read(".reconcile/sandbox/state.json").contains("typed-into"));
}

#[test]
fn it_stays_while_a_statement_that_runs_uses_it() {
    let project = applied(&[MODEL]);
    submit(&project, "theirs", &json!({ "statement": "INSERT INTO b SELECT ask('model', a) FROM a" }));
    project.run("destroy --yes").exits(1).says("still used by the FlinkStatement theirs").changes_nothing();
    project.by_hand("DELETE", &format!("{STATEMENTS}/theirs"), &Value::Null);
    project.run("destroy --yes").succeeds();
}

#[test]
fn refused_credentials_fail_the_apply() {
    let scenario =
        "{ speed: 1000, scripts: [{ resource: '*', states: [{ state: INVALID_AUTH, message: Wrong key }] }] }";
    project(&[MODEL]).run_under(scenario, "apply --yes --wait timeout=24h").exits(1).says("INVALID_AUTH: Wrong key");
}
