use crate::harness::{Project, Run};
use crate::kinds::kafka::*;

fn stuck_in(state: &str) -> String {
    format!("{{ speed: 1000, scripts: [{{ resource: '*', states: [{{ state: {state}, message: the reason }}] }}] }}")
}

/// Sets a field at each level up to `level`: `applies_to`, the resource, the environment, and the flag that is returned.
fn with_levels(field: &str, values: [&str; 4], level: usize) -> (Project, String) {
    let default = format!("kind: WaitPolicy\nname: usual\nspec: {{ applies_to: [Connector], {field}: {} }}", values[0]);
    let own = if level >= 1 { format!("wait: {{ {field}: {} }}", values[1]) } else { String::new() };
    let project = project(&[&default, &format!("{CONNECTOR}{own}")]);
    let bare = |value: &str| value.trim_matches(['[', ']']).to_owned();
    if level >= 2 {
        project.set_env(&format!("RECONCILE_WAIT_{}", field.to_uppercase()), &bare(values[2]));
    }
    (project, if level == 3 { format!("--wait {field}={}", bare(values[3])) } else { String::new() })
}

fn each_level_wins(field: &str, values: [&str; 4], state: &str, flags: &str, check: impl Fn(Run, usize)) {
    for level in 0..4 {
        let (project, flag) = with_levels(field, values, level);
        check(project.run_under(&stuck_in(state), &format!("apply --yes {flags} {flag}")), level);
    }
}

fn polls(run: &Run) -> usize {
    run.requests().iter().filter(|request| request.starts_with("GET")).count() - 1
}

#[test]
fn the_limits_of_a_wait_come_from_the_highest_level() {
    let limits = ["11s", "12s", "13s", "14s"];
    each_level_wins("timeout", limits, "PROVISIONING", "", |run, level| {
        run.exits(1).says(&format!("timed out after {}; it is PROVISIONING: the reason", limits[level]));
    });
    each_level_wins("tolerate_failure_for", limits, "FAILED", "--wait timeout=24h", |run, level| {
        run.exits(1).says(&format!("stayed failed for {}", limits[level]));
    });
    let long = ["11h", "12h", "13h", "14h"];
    each_level_wins("stable_for", long, "RUNNING", "--wait timeout=5s", |run, level| {
        run.exits(1).says(&format!("of the {} that stable_for asks", long[level]));
    });
}

#[test]
fn more_ready_states_come_from_the_highest_level() {
    let states = ["[DEGRADED]", "[OTHER]", "[degraded]", "[OTHER]"];
    each_level_wins("also_ready", states, "DEGRADED", "--wait timeout=5s --wait stable_for=0s", |run, level| {
        run.exits(i32::from(level % 2 == 1));
    });
}

/// The connector shows only to the sixth poll, which a slow pace never reaches.
#[test]
fn the_pace_of_a_wait_comes_from_the_highest_level() {
    let scenario = "{ speed: 1000, faults: [{ method: GET, skip: 1, times: 5, status: 404 }] }";
    for (field, quick, slow, others) in [
        ("initial_delay", "0s", "100d", ""),
        ("interval", "1s", "100d", ""),
        ("backoff", "1", "100", "--wait interval=10s --wait max_interval=100d"),
        ("max_interval", "10s", "100d", "--wait interval=100d"),
    ] {
        for level in 0..4 {
            let (project, flag) = with_levels(field, [quick, slow, quick, slow], level);
            let (timeout, exit) = if level % 2 == 0 { ("24h", 0) } else { ("5m", 1) };
            project
                .run_under(
                    scenario,
                    &format!("apply --yes --wait timeout={timeout} --wait stable_for=0s {others} {flag}"),
                )
                .exits(exit);
        }
    }
}

#[test]
fn a_named_policy_changes_only_the_fields_that_it_sets() {
    let policies = "kind: WaitPolicy\nname: usual\nspec: { applies_to: [Connector], timeout: 9s }\n---\nkind: WaitPolicy\nname: steady\nspec: { stable_for: 7h }";
    let project = project(&[policies, &format!("{CONNECTOR}wait: steady")]);
    project.run_under(&stuck_in("RUNNING"), "apply --yes").exits(1).says("timed out after 9s").says("of the 7h");
}

#[test]
fn a_new_connector_must_be_stable_for_longer_than_an_updated_one() {
    let project = project(&[CONNECTOR]);
    project.run_under(&stuck_in("RUNNING"), "apply --yes --wait timeout=0s").exits(1).says("of the 3m that");
    project.apply();
    project.change("tasks.max: 1", "tasks.max: 2");
    project.run("apply --yes --wait timeout=0s").exits(1).says("of the 30s that");
}

#[test]
fn wait_none_polls_nothing_and_leaves_nothing_pending() {
    let project = project(&[&format!("{CONNECTOR}wait: none")]);
    assert_eq!(polls(&project.run_under(&stuck_in("PROVISIONING"), "apply --yes").succeeds()), 0);
    project.assert_converged();
}

#[test]
fn a_state_that_nobody_has_heard_of_is_pending() {
    let scenario = "scripts: [{ resource: '*', states: [{ state: WARMING, for: 1m }, { state: RUNNING }] }]";
    project(&[CONNECTOR]).run_under(scenario, "apply --yes --wait tolerate_failure_for=0s").succeeds();
}
