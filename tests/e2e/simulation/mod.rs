//! Seeded histories of edits, faults and kills over every kind. See `docs/simulation.md`.

mod catalog;
mod census;
mod findings;
mod history;
mod promises;
mod trouble;

use std::collections::BTreeSet;
use std::sync::Mutex;

use serde_json::Value;

use self::history::History;
use crate::harness::Project;

const FIRST_SEED: &str = "RECONCILE_SIMULATION_SEED";
const COUNT: &str = "RECONCILE_SIMULATION_COUNT";
const QUICK_COUNT: u64 = 18;

fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number")))
}

#[test]
fn histories_keep_every_promise() {
    let (first, count) = (setting(FIRST_SEED, 0), setting(COUNT, QUICK_COUNT));
    let (seeds, failures) = (Mutex::new(first..first + count), Mutex::new(Vec::new()));
    let next_seed = || seeds.lock().unwrap().next();
    // A history spends about half of its time asleep.
    let workers = std::thread::available_parallelism().map_or(1, usize::from) * 2;
    std::thread::scope(|scope| {
        for _ in 0..workers {
            scope.spawn(|| {
                while let Some(seed) = next_seed() {
                    if let Err(account) = History::new(seed, |_| ()).play() {
                        println!("##### seed {seed}: {account}");
                        failures.lock().unwrap().push(format!("seed {seed}: {}", account.lines().next().unwrap()));
                    }
                }
            });
        }
    });
    let failures = failures.into_inner().unwrap();
    let replay = format!("replay one with {FIRST_SEED}=N {COUNT}=1");
    assert!(failures.is_empty(), "{} of {count} histories failed; {replay}\n{}", failures.len(), failures.join("\n"));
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
    let mut verdicts = (0..100).filter_map(|seed| History::new(seed, lose_intents).play().err());
    assert!(verdicts.any(|account| account.lines().next().unwrap().contains("exists and is not recorded")));
}

#[test]
fn the_catalog_has_every_kind() {
    let schema = Project::empty().run_direct("schema").succeeds().json();
    let kinds = schema["properties"]["kind"]["enum"].as_array().unwrap().iter().filter_map(Value::as_str);
    let resources: BTreeSet<_> = kinds.filter(|kind| !["WaitPolicy", "Preset", "Rule"].contains(kind)).collect();
    assert_eq!(
        catalog::AREAS.iter().flat_map(|area| area.slots).map(|slot| slot.kind).collect::<BTreeSet<_>>(),
        resources
    );
}
