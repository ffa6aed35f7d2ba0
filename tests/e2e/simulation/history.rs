//! One history: edits and troubled runs in turn, then a clean apply.

use std::collections::BTreeSet;
use std::fmt::Write;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use super::catalog::{AREAS, Area, FAILOVER, SERVERS, Slot};
use super::census::Census;
use super::promises::{self, Licence};
use super::trouble::{Trouble, pick};
use crate::harness::{Project, Run};

const STATE_KEY: &str = "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=";
/// Its partitions go down as well as up, so it is always allowed to be replaced.
const SHRINKING: &str = "shrinking";
const FIRST_PRIMARY: &str = "pg-west";
const FIRST_REPLICA: &str = "pg-north";
/// A new API key keeps its own wait: until that is over, the sandbox refuses it now and then.
const BRISK: &str =
    "{ kind: WaitPolicy, name: brisk, spec: { applies_to: [Connector, RancherCluster], stable_for: 0s } }";
const FAST: u32 = 3000;
/// Slow enough for lag and settling times to reach from one run into the next.
const SLOW: u32 = 300;

struct Document {
    slot: &'static Slot,
    declared: bool,
    edits: usize,
}

pub struct History {
    rng: TestRng,
    project: Project,
    area: &'static Area,
    documents: Vec<Document>,
    /// The documents as last written.
    specs: Vec<String>,
    census: Census,
    speed: u32,
    /// Done to the project after each run, to see whether the checks notice.
    sabotage: fn(&Project),
    transcript: String,
}

impl History {
    pub fn new(seed: u64, sabotage: fn(&Project)) -> Self {
        let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
        let area = &AREAS[(seed % AREAS.len() as u64) as usize];
        let project = Project::empty();
        project.set_env("RECONCILE_STATE_KEY", STATE_KEY);
        let documents = area.slots.iter().map(|slot| Document { slot, declared: false, edits: 0 }).collect();
        let speed = if rng.random_bool(0.15) { SLOW } else { FAST };
        Self {
            rng,
            project,
            area,
            documents,
            specs: Vec::new(),
            census: Census::default(),
            speed,
            sabotage,
            transcript: String::new(),
        }
    }

    /// The promise that was broken, and all that led to it.
    pub fn play(mut self) -> Result<(), String> {
        self.rounds().map_err(|broken| format!("{broken}\n{}", self.transcript))
    }

    fn rounds(&mut self) -> Result<(), String> {
        for round in 0..self.rng.random_range(2..=5) {
            self.edit(if round == 0 { 0.7 } else { 0.3 });
            self.write_specs();
            self.meddle();
            let (arguments, licence) = self.command(round > 0);
            let calm = self.rng.random_bool(0.25);
            let trouble = if calm { Trouble::none(self.speed) } else { Trouble::random(&mut self.rng, self.speed) };
            self.run(&trouble, &arguments, &licence)?;
        }
        self.census.outlast_the_lag();
        self.write_specs();
        let (mut arguments, mut licence) = self.apply(true, None);
        let calm = Trouble::none(self.speed);
        let mut apply = self.run(&calm, &arguments, &licence)?;
        // By design: a change behind a connection whose key was still to be made has been in no plan.
        if apply.stderr.contains("run apply again to review that") {
            apply = self.run(&calm, &arguments, &licence)?;
        }
        // By design: a switchover and half a destroy leave a primary that only a replace makes a replica again.
        if apply.stdout.contains("cannot be made a replica") && !self.census.holds(FIRST_PRIMARY) {
            write!(arguments, " --replace PostgresServer/{FIRST_REPLICA}").unwrap();
            licence.delete.insert(FIRST_REPLICA);
            apply = self.run(&calm, &arguments, &licence)?;
        }
        if apply.code != Some(0) {
            return Err("an apply without trouble failed".into());
        }
        if self.run(&calm, "plan --detailed-exitcode", &Licence::default())?.code != Some(0) {
            return Err("the plan is not empty after an apply without trouble".into());
        }
        let declared = self.documents.iter().filter(|document| document.declared);
        let declared = declared.map(|document| (document.slot, document.slot.document(document.edits)));
        promises::exactly_what_is_declared(&self.project, &self.objects(), &declared.collect::<Vec<_>>())
    }

    fn edit(&mut self, eagerness: f64) {
        for at in 0..self.documents.len() {
            let (declares, roll) = (self.rng.random_bool(eagerness), self.rng.random_range(0..10));
            match (self.documents[at].declared, roll) {
                (false, _) if declares => self.declare(at),
                (true, 0) => self.withdraw(at),
                (true, 1..=4) => self.documents[at].edits += 1,
                _ => {}
            }
        }
    }

    fn declare(&mut self, at: usize) {
        self.documents[at].declared = true;
        for need in self.documents[at].slot.needs {
            self.declare(self.area.slots.iter().position(|slot| slot.name == *need).unwrap());
        }
    }

    /// Removes a document and all that needs it.
    fn withdraw(&mut self, at: usize) {
        let mut going = BTreeSet::from([self.area.slots[at].name]);
        for slot in self.area.slots {
            if slot.needs.iter().any(|need| going.contains(need)) {
                going.insert(slot.name);
            }
        }
        let goes = |document: &Document| document.declared && going.contains(document.slot.name);
        if !self.documents.iter().any(|document| goes(document) && document.slot.lasting) {
            self.documents.iter_mut().for_each(|document| document.declared &= !goes(document));
        }
    }

    /// Someone else fails over, or changes or deletes something. The cloud may refuse.
    fn meddle(&mut self) {
        let switchover =
            json!({ "properties": { "replica": { "promoteMode": "Switchover", "promoteOption": "Planned" } } });
        let reset = json!({ "data": [{ "name": "cleanup.policy", "value": "compact" }] });
        let deeds = [
            ("audit", "DELETE", "/kafka/v3/clusters/lkc-a/topics/audit".to_owned(), Value::Null),
            ("refunds", "POST", "/kafka/v3/clusters/lkc-a/topics/refunds/configs:alter".into(), reset),
            ("address", "PUT", "127.0.0.1:9/config/address".into(), json!({ "compatibility": "FORWARD" })),
            (
                "clicks",
                "POST",
                "/kafka/v3/clusters/lkc-standby/links/recovery/mirrors:failover".into(),
                json!({ "mirror_topic_names": ["clicks"] }),
            ),
            ("front", "PATCH", format!("{SERVERS}/{FIRST_REPLICA}?api-version=2024-08-01"), switchover),
        ];
        for (needed, method, target, body) in deeds {
            if self.rng.random_bool(0.2) && self.census.holds(needed) {
                let (status, _) = self.project.call(method, &target, &body);
                writeln!(self.transcript, "\n=== by hand: {method} {target} -> {status}").unwrap();
                self.census.catch_up(&self.project);
            }
        }
    }

    fn command(&mut self, may_destroy: bool) -> (String, Licence) {
        let (roll, chosen) = (self.rng.random_range(0..10), pick(&mut self.rng, &["cloud-key", "cluster-key"]));
        let key = self.documents.iter().find(|document| document.declared && document.slot.name == *chosen);
        if roll == 0 && may_destroy {
            let licence = Licence { delete: self.area.slots.iter().map(|slot| slot.name).collect() };
            return ("destroy --yes --allow-data-loss *".into(), licence);
        }
        self.apply(roll % 2 == 0, key.filter(|_| roll > 6).map(|document| document.slot))
    }

    /// Data loss is always allowed, so that only the plan stands between a resource and its deletion.
    fn apply(&self, prune: bool, rotated: Option<&'static Slot>) -> (String, Licence) {
        let mut arguments = format!("apply --yes --allow-data-loss *{}", if prune { " --prune" } else { "" });
        let mut licence = Licence::default();
        for Document { slot, declared, .. } in &self.documents {
            let replaced = *declared && (slot.name == SHRINKING || rotated.is_some_and(|key| key.name == slot.name));
            if replaced {
                write!(arguments, " --replace {}", slot.address()).unwrap();
            }
            if replaced || (prune && !declared) {
                licence.delete.insert(slot.name);
            }
        }
        (arguments, licence)
    }

    fn write_specs(&mut self) {
        let connections = self.area.connections.iter().map(|(name, spec)| {
            format!("{{ kind: Connection, name: {name}, spec: {{ endpoint: 'http://127.0.0.1:9', {spec} }} }}")
        });
        let documents =
            self.documents.iter().filter(|document| document.declared).map(|Document { slot, edits, .. }| {
                slot.document(*edits).replace(FAILOVER, if self.census.holds(slot.name) { FAILOVER } else { "active" })
            });
        self.specs = connections.chain([BRISK.to_owned()]).chain(documents).collect();
        self.project.specs(&self.specs.join("\n---\n"));
    }

    /// Leaves out what the cloud makes for itself, such as a cluster's default project.
    fn objects(&self) -> Vec<super::census::Object> {
        let ours = |name: &str| self.area.slots.iter().any(|slot| slot.name == name);
        self.census.objects().into_iter().filter(|object| ours(&object.name)).collect()
    }

    fn run(&mut self, trouble: &Trouble, arguments: &str, licence: &Licence) -> Result<Run, String> {
        let before = promises::records(&self.project)?;
        // In real time, the timeout is long enough for a loaded machine and short enough to end a wait that cannot succeed.
        let run = trouble.run(&self.project, &format!("{arguments} --wait timeout={}s", self.speed * 20));
        (self.sabotage)(&self.project);
        let writes = run.writes().join("\n");
        write!(self.transcript, "\n=== {trouble:?}\n{}\n{run}--- writes\n{writes}\n", self.specs.join("\n")).unwrap();

        let mut deleted = self.census.catch_up(&self.project);
        deleted.retain(|object| self.area.slots.iter().any(|slot| slot.name == object.name));
        promises::no_secret_leaked(&self.project, &run)?;
        promises::recorded_once(&promises::records(&self.project)?, &self.objects(), self.area.slots)?;
        promises::deleted_only_as_asked(&deleted, licence, &before, &self.specs)?;
        Ok(run)
    }
}
