//! Secrets in what servers, rules and the spec reader say.

use super::*;

#[test]
fn a_trace_is_cleaned_without_the_secret_at_hand() {
    let trace = format!("No driver for jdbc:x://db/app?password={MARKER}&ssl=true or mongodb://app:{MARKER}@db");
    let project = applied(&[CONNECTOR]);
    let scenario =
        format!("scripts: [{{ resource: '*', on: now, states: [{{ state: FAILED, message: '{trace}' }}] }}]");
    project.run_under(&scenario, "plan -o markdown").succeeds().says("No driver for").never_says(MARKER);
    project.run("status").exits(1).says("app?password=(secret)&ssl=true").never_says(MARKER);
}

#[test]
fn an_echo_is_cleaned_in_each_encoders_spelling() {
    let echoes = format!(r"a\u0026b\/{MARKER} a%26b%2f{MARKER} a&amp;b&#x2F;{MARKER}");
    let (project, _server) = served(&format!("faults: [{{ method: POST, status: 400, message: 'Bad {echoes}' }}]"));
    project.set_env("AWS_SECRET", &format!("a&b/{MARKER}"));
    run(&project, "apply --yes").exits(1).says("Bad (secret) (secret) (secret)");
}

#[test]
fn a_rule_neither_sees_nor_quotes_a_typed_password() {
    let project = project(&[&connector_with(&[("db.password", MARKER), TYPED[0]])]);
    let rule = |field: &str, check: &str| {
        let spec = format!("{{ applies_to: [Connector], field: {field}, message: not so, check: \"{check}\" }}");
        project.write("specs/rules.yaml", format!("{{ kind: Rule, name: house, spec: {spec} }}"));
    };
    for field in ["config.db.password", "config.connection.url"] {
        rule(field, "false");
        for command in ["validate", "plan", "plan -o markdown"] {
            project.run(command).exits(1).says("not so").never_says(MARKER);
        }
    }
    project.run("validate").says("jdbc:postgresql://db/app?user=app&password=(secret)");
    rule("config", "spec.config['connection.url'] == '(secret)' && fields['config.connection.url'] == '(secret)'");
    project.run("validate").succeeds();
}

#[test]
fn a_mistake_on_or_beside_a_secret_does_not_quote_it() {
    let lines = |lines: &str| format!("{CONNECTOR}{lines}\n");
    for document in [
        lines("    db.password: MARKER7f3a: x"),
        lines("    db.password: \"MARKER7f3a"),
        lines("    db.password: a$(MARKER7f3a)"),
        lines("    db.password: !MARKER7f3a"),
        lines("    db.password: x\n    db.password: MARKER7f3a"),
        lines("    pem: |\n      -----BEGIN PRIVATE KEY-----\n     MARKER7f3a\n      -----END PRIVATE KEY-----"),
        lines("  password: MARKER7f3a"),
        lines("  state: db://app:MARKER7f3a@db"),
        "{ kind: Connector, name: a, spec: { config: { token: MARKER7f3a, topics: a }, stat: paused } }".to_owned(),
        "{ kind: Connection, name: a, spec: { type: rancher, endpoint: 'https://a:MARKER7f3a@a.invalid' } }".to_owned(),
    ] {
        let project = project(&[&document]);
        project.set_env("GITHUB_ACTIONS", "true");
        for command in ["validate", "validate -o json", "plan -o markdown"] {
            project.run(command).exits(1).never_says(MARKER);
        }
    }
}
