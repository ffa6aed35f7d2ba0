use super::*;
use crate::harness::crash::{KILLS, LOST_REPLIES, at_every_write};

const NEVER_SYNCS: &str = "scripts: [{ resource: ApiKey/*, states: [{ state: SYNCING }] }]";

#[test]
fn a_lost_reply_or_a_kill_leaves_exactly_one_key_and_it_works() {
    at_every_write(&project(&[KEY_IN_USE]), "apply --yes", &[&KILLS[..], &LOST_REPLIES].concat(), |project| {
        let [key] = listed(project, KEYS).try_into().unwrap();
        assert_eq!(key["id"], output(project, "ApiKey/app.id"));
        // The topic is read with the key.
        project.assert_converged();
    });
}

#[test]
fn a_lost_reply_leaves_one_key_although_lists_lag() {
    let project = project(&[KEY_IN_USE]);
    let lost = "{ lag: 20s, faults: [{ writes: true, times: 1, effect: drop, when: after }] }";
    project.run_under(lost, "apply --yes").succeeds();
    assert_eq!(listed(&project, KEYS).len(), 1);
}

#[test]
fn the_secret_is_sealed_before_the_wait_and_a_later_run_goes_on_trying_the_key() {
    let project = project(&[KEY_IN_USE]);
    project.run_under(NEVER_SYNCS, "apply --yes --wait timeout=30s").exits(1).says("SYNCING");
    assert!(output(&project, "ApiKey/app.secret").starts_with("simulated-secret"));
    project.run("apply --yes --wait timeout=30s").exits(1).says("SYNCING").changes_nothing();

    let synced = "scripts: [{ resource: ApiKey/*, on: now, states: [{ state: WORKING }] }]";
    assert_eq!(project.run_under(synced, "apply --yes").succeeds().writes(), ["POST /kafka/v3/clusters/lkc-a/topics"]);
}

#[test]
fn one_success_is_no_proof_that_a_key_works() {
    let project = project(&[KEY_IN_USE.split("---").next().unwrap()]);
    let flapping = "
scripts: [{ resource: ApiKey/*, states: [{ state: WORKING }] }]
faults: [{ path: '*/topics', skip: 4, times: 1, status: 401, html: true }]";
    let apply = project.run_under(flapping, "apply --yes").succeeds();
    let tries = apply.traffic.iter().filter(|line| line["path"].as_str().unwrap().ends_with("/topics"));
    let statuses: Vec<_> = tries.map(|line| line["status"].as_u64().unwrap()).collect();
    assert!(statuses.contains(&401) && statuses.ends_with(&[200; 6]), "{statuses:?}");
    assert!(!project.run("plan").succeeds().requests().concat().contains("/topics"), "a proven key is not tried again");
}

#[test]
fn a_key_that_is_not_waited_for_is_never_tried() {
    let project = project(&[&format!("{}wait: none", KEY_IN_USE.split("---").next().unwrap())]);
    for command in ["apply --yes", "plan --detailed-exitcode"] {
        assert!(!project.run(command).succeeds().requests().concat().contains("/topics"));
    }
}

#[test]
fn a_key_that_was_adopted_has_no_secret_until_it_is_rotated() {
    let project = applied(&[KEY_IN_USE]);
    project.run("state forget ApiKey/app").succeeds();
    project.run("adopt ApiKey/app").succeeds();
    project.run("plan").exits(3).says("rotate it with --replace");
    project.run("apply --yes --replace ApiKey/app").succeeds();
    project.assert_converged();
    assert_eq!(listed(&project, KEYS).len(), 1);
}

#[test]
fn an_account_is_not_deleted_with_someone_elses_key() {
    let project = applied(&["kind: ServiceAccount\nname: app\n---\nkind: ApiKey\nname: app\nspec: { owner: app }"]);
    project.run("state forget ApiKey/app").succeeds();
    project.run("destroy --yes").exits(1).says("unmanaged ApiKey app").changes_nothing();
}

#[test]
fn a_wrong_or_missing_state_key_is_explained_and_damages_nothing() {
    let project = project(&[KEY_IN_USE]);
    let server = project.serve("speed: 1000");
    project.change("http://127.0.0.1:9", &server.url);
    let run = |key: &str, arguments: &str| {
        project.set_env("RECONCILE_STATE_KEY", key);
        let run = project.run_direct(&format!("{arguments} --wait stable_for=0 --wait interval=50ms"));
        Run { traffic: project.take_traffic("served.jsonl"), ..run }.never_says("simulated-secret")
    };
    let [right, wrong] = [(); 2].map(|()| project.run_direct("state keygen").succeeds().stdout);
    assert_eq!((right.lines().count(), right.trim().len()), (1, 44));

    run("", "apply --yes").exits(1).says("state keygen").changes_nothing();
    run("short", "apply --yes").exits(1).says("is not a key").changes_nothing();
    run(&right, "apply --yes").succeeds();
    let state = project.read("reconcile.state.json");
    for (key, message) in [("", "RECONCILE_STATE_KEY is not set"), (&wrong, "does not open the secrets")] {
        for (arguments, code) in [
            ("plan", 3),
            ("apply --yes --prune", 3),
            ("apply --yes --replace ApiKey/app", 1),
            ("destroy --yes --allow-data-loss *", 3),
            ("output ApiKey/app.secret", 1),
        ] {
            run(key, arguments).exits(code).says(message).changes_nothing();
            assert_eq!(project.read("reconcile.state.json"), state);
        }
    }
    run(&right, "plan --detailed-exitcode").succeeds();
}

#[test]
fn a_retired_key_is_not_adopted_as_its_own_successor() {
    let project = applied(&["kind: ServiceAccount\nname: app\n---\nkind: ApiKey\nname: app\nspec: { owner: app }"]);
    let old = output(&project, "ApiKey/app.id");
    let refused = "faults: [{ method: POST, path: '*/api-keys', status: 400 }]";
    project.run_under(refused, "apply --yes --replace ApiKey/app").exits(1);
    let mut state: serde_json::Value = serde_json::from_str(&project.read(".reconcile/sandbox/state.json")).unwrap();
    let mut records = state["resources"].as_array_mut().unwrap().iter_mut();
    records.find(|record| record["id"] == old.as_str()).unwrap()["retired"] = true.into();
    project.write(".reconcile/sandbox/state.json", state.to_string());

    project.apply();
    let [key] = listed(&project, KEYS).try_into().unwrap();
    assert_ne!(key["id"], old);
    project.assert_converged();
}
