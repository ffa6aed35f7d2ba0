//! What every object store must show. `keeps_its_promises!` makes these the tests of one.

use rustix::process::Signal;

use super::gateway::Fate;
use super::team::{Backend, Team, recovery_files, start, statuses, wait_until};
use crate::harness::Project;
use crate::history::outline;

macro_rules! keeps_its_promises {
    ($module:ident, $backend:ident $(, #[$attribute:meta])?) => {
        mod $module {
            $crate::shared_state::promises::keeps_its_promises!(@each $backend [$(#[$attribute])?]
                eight_applies_take_turns_and_lose_no_record
                a_second_apply_is_told_who_holds_the_lock_and_a_plan_is_not_held_up
                a_killed_runs_lock_expires_and_another_folder_converges
                a_suspended_holders_write_is_refused_after_a_takeover
                a_holder_that_lost_its_lease_sends_no_more_writes
                an_outage_stops_creates_and_loses_no_outcome
                a_short_outage_is_ridden_out
                writes_whose_replies_are_lost_are_recognised
                a_missing_bucket_is_no_empty_state
                the_state_moves_there_and_back
                the_history_is_shared_and_moves_with_the_state
                a_plan_reads_no_run_and_a_history_that_is_refused_only_warns
            );
        }
    };
    (@each $backend:ident $attributes:tt $($name:ident)*) => {
        $($crate::shared_state::promises::keeps_its_promises!(@one $backend $attributes $name);)*
    };
    (@one $backend:ident [$($attribute:tt)*] $name:ident) => {
        #[test]
        $($attribute)*
        fn $name() {
            $crate::shared_state::promises::$name($crate::shared_state::team::Backend::$backend);
        }
    };
}
pub(crate) use keeps_its_promises;

pub const APPLY: &str = "apply --yes --env prod";
/// The first create is made and never answered.
pub const HANG: &str = "faults: [{ writes: true, times: 1, effect: hang, when: after }]";

#[track_caller]
pub fn assert_converged(project: &Project, records: usize) {
    project.run_direct("plan --env prod --detailed-exitcode").succeeds();
    assert_eq!(statuses(project, "--env prod"), vec!["ready"; records]);
}

/// Waits for the lock and takes it, and then, with nobody to ask, changes nothing.
fn take_over(project: &Project) {
    project.run_direct("apply --env prod --lock-timeout 2m").exits(1).says("no terminal to ask on");
}

/// Refuses every request from the first one that would record an outcome.
pub fn fail_after_the_intents(team: &Team) {
    let mut down = false;
    team.store.follow(move |request| {
        down |= request.writes_the_state() && String::from_utf8_lossy(&request.body).contains("\"created\"");
        if down { Fate::Refuse(503, "ServiceUnavailable") } else { Fate::Pass }
    });
}

pub fn eight_applies_take_turns_and_lose_no_record(backend: Backend) {
    let team = Team::new(backend, "");
    let members: Vec<_> = (0..8).map(|number| team.member(&format!("member{number}"), 3)).collect();
    let mut runs: Vec<_> = members.iter().map(|member| start(member, &format!("{APPLY} --lock-timeout 5m"))).collect();
    runs.iter_mut().map(|run| run.finish()).for_each(|(code, output)| assert_eq!(code, Some(0), "{output}"));

    let claims = team.store.accepted(".lock");
    for pair in claims.windows(2) {
        assert!(pair[0]["released"] == true || pair[0]["run"] == pair[1]["run"], "two holders: {pair:?}");
    }
    assert_eq!(claims.iter().filter(|claim| claim["released"] == true).count(), 8);
    let serials: Vec<_> = team.store.accepted(".json").iter().map(|state| state["serial"].as_u64().unwrap()).collect();
    assert_eq!(serials, (1..=serials.len() as u64).collect::<Vec<_>>());
    assert_eq!(team.store.accepted(".backup").last().unwrap()["resources"].as_array().unwrap().len(), 21);
    assert_eq!(team.cloud.writes(), 24);
    assert_converged(&members[0], 24);
}

pub fn a_second_apply_is_told_who_holds_the_lock_and_a_plan_is_not_held_up(backend: Backend) {
    let team = Team::new(backend, HANG);
    let (ada, grace) = (team.member("ada", 1), team.member("grace", 1));
    let holder = start(&ada, APPLY);
    wait_until(|| team.cloud.writes() == 1);
    let refused = grace.run_direct(APPLY).exits(1).says("--lock-timeout").says(", since 20");
    refused.says(&format!("locked by process {} of ada on ", holder.child.id()));
    grace.run_direct(&format!("{APPLY} --lock-timeout 300ms")).exits(1).says("Waiting up to 300ms").says("locked by");
    grace.run_direct("plan --env prod --detailed-exitcode").exits(2);
    assert_eq!(team.cloud.writes(), 1);
}

pub fn a_killed_runs_lock_expires_and_another_folder_converges(backend: Backend) {
    let team = Team::new(backend, HANG);
    let (first, second) = (team.member("orders", 5), team.member("orders", 5));
    let mut doomed = start(&first, &format!("{APPLY} --lock-lease 2s --concurrency 1"));
    wait_until(|| team.cloud.writes() == 1 && team.store.accepted(".lock").len() > 2);
    doomed.signal(Signal::KILL);
    doomed.finish();
    second.run_direct(&format!("{APPLY} --lock-timeout 2m")).succeeds();
    assert_eq!(team.cloud.writes(), 5);
    assert_converged(&second, 5);
}

pub fn a_suspended_holders_write_is_refused_after_a_takeover(backend: Backend) {
    for state_exists in [false, true] {
        let team = Team::new(backend, "");
        if state_exists {
            team.member("earlier", 1).run_direct(APPLY).succeeds();
        }
        let (ada, grace) = (team.member("ada", 2), team.member("grace", 1));
        team.store.follow(|request| if request.writes_the_state() { Fate::Delay } else { Fate::Pass });
        let mut sleeper = start(&ada, &format!("{APPLY} --lock-lease 2s"));
        wait_until(|| team.store.has_delayed());
        sleeper.signal(Signal::STOP);
        team.store.mend();
        take_over(&grace);

        let (versions, writes) = (team.store.accepted(".json"), team.cloud.writes());
        team.store.deliver_delayed();
        sleeper.signal(Signal::CONT);
        sleeper.await_stderr("cannot write the state");
        assert_eq!(sleeper.finish().0, Some(1));
        assert_eq!((team.store.accepted(".json"), team.cloud.writes()), (versions, writes));
    }
}

pub fn a_holder_that_lost_its_lease_sends_no_more_writes(backend: Backend) {
    let team = Team::new(backend, HANG);
    let (first, second) = (team.member("orders", 5), team.member("orders", 5));
    // Its other creates have their intents saved, and wait behind the one that hangs until that times out.
    first.change("cluster_id:", "request_timeout: 2s, cluster_id:");
    let mut sleeper = start(&first, &format!("{APPLY} --lock-lease 2s --concurrency 1"));
    wait_until(|| team.cloud.writes() > 0);
    sleeper.signal(Signal::STOP);
    take_over(&second);

    let (versions, writes) = (team.store.accepted(".json"), team.cloud.writes());
    sleeper.signal(Signal::CONT);
    // It finds its lease gone or, if the stop fell within a write, the state changed.
    sleeper.await_stderr("cannot write the state");
    assert_eq!(sleeper.finish().0, Some(1));
    assert_eq!((team.store.accepted(".json"), team.cloud.writes()), (versions, writes));
    second.run_direct(APPLY).succeeds();
    first.run_direct(APPLY).succeeds();
    assert_converged(&first, 5);
}

pub fn an_outage_stops_creates_and_loses_no_outcome(backend: Backend) {
    let team = Team::new(backend, "latency: 100ms");
    let member = team.member("orders", 15);
    fail_after_the_intents(&team);
    // The store is tried for half a lease, which would be time enough to create them all.
    let run = member.run_direct(&format!("{APPLY} --lock-lease 4s --concurrency 1"));
    run.exits(1).says("ServiceUnavailable").says("what the state lacks is in .reconcile/recovery-");
    let created = team.cloud.writes();
    assert!((1..15).contains(&created), "{created} were created");

    team.store.mend();
    let recorded = |project| statuses(project, "--env prod").iter().filter(|status| *status == "created").count();
    assert_eq!((recorded(&member), recorded(&team.member("orders", 15))), (created, 0));
    // The count in the message also takes in the intents that were withdrawn.
    member.run_direct(&format!("{APPLY} --lock-timeout 2m")).succeeds().says("from .reconcile/recovery-");
    assert_eq!(recovery_files(&member, ".reconcile"), Vec::<String>::new());
    assert_eq!(team.cloud.writes(), 15);
    assert_converged(&member, 15);
}

pub fn a_short_outage_is_ridden_out(backend: Backend) {
    let team = Team::new(backend, "");
    let member = team.member("orders", 3);
    let mut requests = 0;
    team.store.follow(move |_| {
        requests += 1;
        match requests % 7 {
            1 => Fate::Refuse(503, "SlowDown"),
            5 => Fate::Refuse(429, "TooManyRequests"),
            6 => Fate::Refuse(500, "InternalError"),
            _ => Fate::Pass,
        }
    });
    member.run_direct(APPLY).succeeds();
    assert_converged(&member, 3);
}

pub fn writes_whose_replies_are_lost_are_recognised(backend: Backend) {
    let team = Team::new(backend, "");
    team.store.follow(|request| if request.method == "PUT" { Fate::LoseReply } else { Fate::Pass });
    team.member("ada", 2).run_direct(APPLY).succeeds();
    let grace = team.member("grace", 2);
    grace.run_direct(APPLY).succeeds();
    assert_converged(&grace, 4);
}

pub fn a_missing_bucket_is_no_empty_state(backend: Backend) {
    let team = Team::new(backend, "");
    let member = team.member("orders", 1);
    member.run_direct(&format!("plan --state {}", team.url)).succeeds();
    for command in ["plan", "apply --yes", "state list"] {
        let run = member.run_direct(&format!("{command} --state {}", team.url.replace("states", "mistyped")));
        run.exits(1).says("create the bucket or container");
    }
    assert_eq!(team.cloud.writes(), 0);
}

pub fn the_state_moves_there_and_back(backend: Backend) {
    let team = Team::new(backend, "");
    let (member, url) = (team.member("orders", 3), &team.url);
    member.run_direct("apply --yes").succeeds();
    let original = member.read("reconcile.state.json");

    member.run_direct(&format!("state move {url}")).succeeds().says("Moved 3 records");
    member.run_direct("apply --yes").exits(1).says(&format!("has moved to {url}"));
    assert_eq!(member.read("reconcile.state.json.backup"), original);
    member.run_direct(&format!("plan --state {url} --detailed-exitcode")).succeeds();

    member.run_direct(&format!("state move reconcile.state.json --state {url}")).succeeds();
    assert_eq!(member.read("reconcile.state.json"), original);
    member.run_direct(&format!("plan --state {url}")).exits(1).says("has moved to reconcile.state.json");
}

#[track_caller]
fn history(project: &Project, flags: &str) -> Vec<String> {
    outline(project.run_direct(&format!("history -o json {flags}")).succeeds().json()["runs"].as_array().unwrap())
}

pub fn the_history_is_shared_and_moves_with_the_state(backend: Backend) {
    let team = Team::new(backend, "");
    let (first, second, url) = (team.member("orders", 1), team.member("search", 1), &team.url);
    let at = &format!("--state {url}");
    first.run_direct("apply --yes").succeeds();
    first.run_direct(&format!("state move {url}")).succeeds().never_says("warning");
    second.run_direct(&format!("plan {at} --prune")).says("undoes the apply of").says("by orders");
    second.run_direct(&format!("apply --yes {at}")).succeeds().never_says("warning");
    let shared = ["apply done: create search-0 done", "state move done: ", "apply done: create orders-0 done"];
    assert_eq!(history(&first, at), shared);

    // Without the index and the first run, only a list finds the others.
    let is_gone = |path: &str| path.ends_with("/index") || path.contains("/000001.");
    team.store.follow(move |request| if is_gone(&request.path) { Fate::Refuse(404, "NoSuchKey") } else { Fate::Pass });
    assert_eq!(history(&first, at), shared[..2]);
    team.store.mend();

    first.run_direct(&format!("state move reconcile.state.json {at}")).succeeds().never_says("warning");
    assert_eq!(history(&first, "")[1..], shared);
    first.run_direct("plan --prune").says("by search");
}

pub fn a_plan_reads_no_run_and_a_history_that_is_refused_only_warns(backend: Backend) {
    let team = Team::new(backend, "");
    let (first, second) = (team.member("orders", 1), team.member("search", 1));
    first.run_direct(APPLY).succeeds();
    let refuse = |part: &'static str, method: &'static str| {
        team.store.follow(move |request| match request.path.contains(part) && request.method == method {
            true => Fate::Refuse(403, "AccessDenied"),
            false => Fate::Pass,
        });
    };
    refuse(".history/000001", "GET");
    second.run_direct("plan --env prod --prune").says("undoes the apply of").never_says("AccessDenied");
    refuse(".history", "GET");
    first.run_direct("plan --env prod").succeeds().never_says("AccessDenied");
    second.run_direct("plan --env prod").succeeds().says("not checked").says("AccessDenied");
    refuse(".history", "PUT");
    second.run_direct(APPLY).succeeds().says("cannot write the history");
    assert_converged(&second, 2);
}
