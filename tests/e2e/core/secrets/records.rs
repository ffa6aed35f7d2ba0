//! Secrets from one run to the next: in the state, and in a saved plan.

use serde_json::{Value, json};

use super::*;

fn edit_json(project: &Project, file: &str, edit: impl FnOnce(&mut Value)) {
    let mut document = serde_json::from_str(&project.read(file)).unwrap();
    edit(&mut document);
    project.write(file, document.to_string());
}

#[test]
fn a_dropped_key_stays_secret_after_a_refused_apply() {
    let (project, _server) = served("faults: [{ method: PUT, writes: true, status: 400 }]");
    project.change("jdbc://db?key=$(secret.IN_URL)&ssl=true", "$(secret.IN_URL)");
    run(&project, "apply --yes").succeeds();
    project.change("    url: $(secret.IN_URL)\n", "");
    project.set_env("IN_URL", "");
    run(&project, "apply --yes").exits(1);
    run(&project, "plan").succeeds().says("- config.url: (secret)");
}

#[test]
fn a_rotation_that_a_proxy_answers_is_sent_until_it_has_arrived() {
    for reply in ["html: true", "reply: {}", "reply: { name: other, config: { connector.class: A } }", "reply: []"] {
        // One run makes six attempts, so the next run meets the seventh.
        let (project, _server) =
            served(&format!("faults: [{{ method: PUT, writes: true, times: 7, status: 200, {reply} }}]"));
        run(&project, "apply --yes").succeeds();
        project.set_env("AWS_SECRET", &format!("new-{MARKER}"));
        run(&project, "apply --yes --wait max_interval=10ms").exits(1).never_says("updated").changes_nothing();
        run(&project, "plan --detailed-exitcode").exits(2).says("config.aws.secret.access.key");
        assert_eq!(run(&project, "apply --yes").succeeds().writes(), [format!("PUT {CONNECT}/connectors/sink/config")]);
        run(&project, "plan --detailed-exitcode").succeeds();
    }
}

#[test]
fn a_secret_that_is_part_of_another_value_neither_fails_a_saved_plan_nor_shows() {
    for drifted in [false, true] {
        let (project, server) = served("");
        project.change("tasks.max: 1", "db.host: postgres-1");
        project.set_env("AWS_SECRET", "postgres");
        run(&project, "apply --yes").succeeds();
        if drifted {
            let config = json!({
                "name": "sink", "connector.class": "S3_SINK", "topics": "orders", "db.host": "postgres-9",
                "aws.secret.access.key": "x", "url": format!("jdbc://db?key=IN_URL/\"{MARKER}\"+x&ssl=true"),
            });
            server.call("PUT", &format!("{CONNECT}/connectors/sink/config"), &config);
        }
        project.change("postgres-1", "postgres-2");
        project.set_env("AWS_SECRET", "");
        run(&project, "plan --out plan.json").succeeds().says("→ postgres-2");
        project.set_env("AWS_SECRET", "postgres");

        project.change("postgres-2", "other");
        run(&project, "apply --plan plan.json").exits(1).says("config.db.host").never_says("(secret)-");
        project.change("db.host: other", "db.host: postgres-2");
        run(&project, "apply --plan plan.json").succeeds().never_says("(secret)-");
    }
}

#[test]
fn a_state_of_0_1_0_with_secrets_in_clear_plans_as_unchanged_and_loses_them() {
    let project = applied(&[&connector_with(&TYPED)]);
    edit_json(&project, STATE, |state| {
        TYPED.iter().for_each(|(key, value)| state["resources"][0]["applied"][format!("config.{key}")] = json!(value));
    });
    project.assert_converged();
    project.run("state show Connector/sink").succeeds().never_says("dog-").never_says(&format!("={MARKER}"));
    let dropped = project.fork();
    dropped.specs(&specs(&[CONNECTOR]));
    dropped.run("plan").succeeds().says("- config.oracle: (secret)").never_says(MARKER);
    dropped.specs(CONNECTIONS);
    dropped.apply().says("1 orphaned");
    // An orphan is not read, so the one that only its server calls a password is not found out.
    for file in [dropped.read(STATE), dropped.read(&format!("{STATE}.backup"))] {
        assert_eq!(file.matches(MARKER).count(), 1, "{file}");
    }

    project.apply().changes_nothing().never_says(MARKER);
    assert_clean(&project, STATE);
    project.assert_converged();
}

#[test]
fn a_saved_plan_of_0_1_0_that_shows_a_secret_still_applies() {
    let reference = ("db.password", "${file:/run/db:password}");
    let project = project(&[&connector_with(&[TYPED[0], reference])]);
    project.run("plan --out plan.json").succeeds();
    edit_json(&project, "plan.json", |plan| {
        plan["format_version"] = 1.into();
        plan["changes"][0]["fields"]["config.connection.url"] = json!({ "live": null, "desired": TYPED[0].1 });
        plan["changes"][0]["fields"]["config.db.password"]["desired"] = "(secret)".into();
    });
    let edited = project.fork();
    edited.change("//db/", "//elsewhere/");
    edited.run("apply --plan plan.json").exits(1).says("config.connection.url").never_says(MARKER);
    project.run("apply --plan plan.json").succeeds().never_says(MARKER);
}

#[test]
fn a_rotation_is_noticed_alike_with_the_state_key_with_another_and_with_none() {
    let (project, _server) = served("");
    let keys = [(); 2].map(|()| project.run_direct("state keygen").succeeds().stdout);
    let fingerprints = || {
        let state: Value = serde_json::from_str(&project.read("reconcile.state.json")).unwrap();
        let records = state["resources"].as_array().unwrap().iter();
        records.filter_map(|record| record["fingerprints"].as_object()).flatten().count()
    };
    run(&project, "apply --yes").succeeds();
    assert_eq!(fingerprints(), 0);
    project.set_env("RECONCILE_STATE_KEY", &keys[0]);
    run(&project, "apply --yes").succeeds().changes_nothing();
    assert_eq!(fingerprints(), 2);
    run(&project, "state show Connector/sink").succeeds().never_says("argon2");

    for (round, applied_with) in [&keys[0], "", &keys[1]].into_iter().enumerate() {
        let plans_exit = |code| {
            for key in [&keys[0], "", &keys[1]] {
                project.set_env("RECONCILE_STATE_KEY", key);
                run(&project, "plan --detailed-exitcode").exits(code);
            }
        };
        project.set_env("AWS_SECRET", &format!("{MARKER}-{}", round % 2));
        plans_exit(2);
        project.set_env("RECONCILE_STATE_KEY", applied_with);
        assert_eq!(run(&project, "apply --yes").succeeds().writes().len(), 1);
        plans_exit(0);
    }
}
