//! Seeded histories of edits, faults and kills over every kind. See `docs/simulation.md`.

mod catalog;
mod census;
pub mod dice;
mod edits;
mod ending;
mod findings;
mod history;
mod platform;
mod promises;
mod request;
mod sandbox;
mod secrets;
mod specs;
mod stage;
mod strangers;
mod team;
mod trouble;
mod verdict;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::Mutex;

use serde_json::Value;

use self::history::History;
use self::verdict::{Finding, Rule};
use crate::harness::Project;

const FIRST_SEED: &str = "RECONCILE_SIMULATION_SEED";
const COUNT: &str = "RECONCILE_SIMULATION_COUNT";
const STEP: &str = "RECONCILE_SIMULATION_STEP";
const SHOW: &str = "RECONCILE_SIMULATION_SHOW";
const QUICK_COUNT: u64 = 21;

fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number")))
}

#[test]
fn histories_keep_every_promise() {
    let (first, count) = (setting(FIRST_SEED, 0), setting(COUNT, QUICK_COUNT));
    let seeds = Mutex::new((first..).step_by(setting(STEP, 1) as usize).take(count as usize));
    let failures = Mutex::new(BTreeMap::<Rule, BTreeMap<u64, String>>::new());
    let next_seed = || seeds.lock().unwrap().next();
    // A history spends more than half of its time asleep.
    let workers = std::thread::available_parallelism().map_or(1, usize::from) * 3;
    std::thread::scope(|scope| {
        for _ in 0..workers {
            scope.spawn(|| {
                while let Some(seed) = next_seed() {
                    let (finding, account) = History::new(seed, |_| ()).play();
                    if let Some(Finding { rule, what }) = finding {
                        println!("##### seed {seed} breaks {rule}: {what}\n{account}");
                        failures.lock().unwrap().entry(rule).or_default().insert(seed, what);
                    } else if std::env::var_os(SHOW).is_some() {
                        println!("##### seed {seed} passes\n{account}");
                    }
                }
            });
        }
    });
    let mut tally = String::new();
    for (rule, findings) in failures.into_inner().unwrap() {
        writeln!(tally, "{} of {count} histories break {rule}", findings.len()).unwrap();
        findings.iter().for_each(|(seed, what)| writeln!(tally, "    seed {seed}: {what}").unwrap());
    }
    assert!(tally.is_empty(), "{tally}replay one with {FIRST_SEED}=N {COUNT}=1");
}

/// Leaves the state as an engine would that sent its creates without saving an intent first.
fn lose_intents(project: &Project) {
    const STATE: &str = ".reconcile/sandbox/state.json";
    if project.path(STATE).exists() {
        let mut state: Value = serde_json::from_str(&project.read(STATE)).unwrap();
        state["resources"].as_array_mut().unwrap().retain(|record| record["status"] != "creating");
        project.write(STATE, state.to_string());
    }
}

#[test]
fn losing_intents_is_noticed() {
    let mut verdicts = (0..100).filter_map(|seed| History::new(seed, lose_intents).play().0);
    assert!(verdicts.any(|finding| finding.what.contains("exists and is not recorded")));
}

#[test]
fn the_catalog_has_every_kind() {
    let schema = Project::empty().run_direct("schema").succeeds().json();
    let kinds = schema["properties"]["kind"]["enum"].as_array().unwrap().iter().filter_map(Value::as_str);
    let resources: BTreeSet<_> =
        kinds.filter(|kind| !["WaitPolicy", "Preset", "Rule", "Overlay", "Removed"].contains(kind)).collect();
    assert_eq!(
        catalog::AREAS.iter().flat_map(|area| area.slots).map(|slot| slot.kind).collect::<BTreeSet<_>>(),
        resources
    );
}
