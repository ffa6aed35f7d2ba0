//! The project and its cloud. Every command goes through here, and is judged.

use std::cell::OnceCell;
use std::fmt::Write;

use super::catalog::Area;
use super::census::{Census, Object};
use super::promises::Scene;
use super::request::Request;
use super::secrets;
use super::specs::Specs;
use super::strangers::Deed;
use super::team::{ENVIRONMENTS, Record, Team, files_under};
use super::trouble::{Lists, Trouble};
use super::verdict::{Rule, Verdict};
use crate::harness::{Project, Run, Server};

const STATE_KEY: &str = "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=";
pub const SAVED_PLAN: &str = "plan.json";

pub struct Stage {
    pub project: Project,
    pub area: &'static Area,
    pub census: Census,
    pub main: Specs,
    pub other: Specs,
    pub speed: u32,
    /// How long a wait may last, in real milliseconds.
    pub patience: u32,
    /// For the sandbox, in the runs to come.
    pub scripts: String,
    /// The slots whose objects someone else has deleted, or that went by another URL, and those that someone else has written.
    pub lost: Vec<String>,
    pub touched: Vec<String>,
    pub lists: Lists,
    pub transcript: String,
    /// Done to the project after each run, to see whether the checks notice.
    sabotage: fn(&Project),
    console: OnceCell<Server>,
}

impl Stage {
    pub fn new(area: &'static Area, two_urls: bool, speed: u32, sabotage: fn(&Project)) -> Self {
        let project = Project::empty();
        project.set_env("RECONCILE_STATE_KEY", STATE_KEY);
        project.write("reconcile.yaml", ENVIRONMENTS);
        Self {
            project,
            area,
            census: Census::new(area),
            main: Specs::new(area, two_urls),
            other: Specs::new(area, false),
            speed,
            patience: 1000,
            scripts: String::new(),
            lost: Vec::new(),
            touched: Vec::new(),
            lists: Lists::default(),
            transcript: String::new(),
            sabotage,
            console: OnceCell::new(),
        }
    }

    pub fn records(&self) -> Verdict<Vec<Record>> {
        Team::Main.records(&self.project, self.area)
    }

    pub fn write_specs(&mut self, team: Team) {
        let lines = if team == Team::Main { &self.main } else { &self.other }.lines(&self.census);
        self.project.write(team.spec_file(), lines.join("\n---\n"));
        writeln!(self.transcript, "\n=== {}\n{}", team.spec_file(), lines.join("\n")).unwrap();
    }

    pub fn by_hand(&mut self, Deed { method, target, body }: &Deed) {
        let (status, _) = self.console.get_or_init(|| self.project.serve("speed: 100000")).call(method, target, body);
        writeln!(self.transcript, "\n=== by hand: {method} {target} {body} -> {status}").unwrap();
        let deleted = self.census.catch_up(&self.project, None);
        self.note_the_work_of_others(&deleted);
    }

    fn note_the_work_of_others(&mut self, deleted: &[Object]) {
        self.lost.extend(deleted.iter().map(|object| object.name.clone()));
        self.touched.extend(self.census.objects.iter().filter(|it| it.written).map(|it| it.name.clone()));
    }

    /// Runs a command that `request` does not describe, and judges only whether it crashed.
    pub fn run_unjudged(&mut self, trouble: &Trouble, arguments: &str) -> Verdict<Run> {
        // The sandbox begins a scenario's scripts once, and tells scenarios apart by their text.
        let scenario = format!("{} # {}", trouble.scenario(&self.scripts), self.transcript.len());
        let timeout = u64::from(self.speed) * u64::from(self.patience) / 1000;
        let run = trouble.run(&self.project, &scenario, &format!("{arguments} --wait timeout={timeout}s"));
        self.lists.note(&run);
        let writes = run.writes().join("\n");
        write!(self.transcript, "\n=== {trouble:?} {}\n{run}--- writes\n{writes}\n", self.scripts).unwrap();
        Rule::Convergence.requires(!run.stderr.contains("panicked"), || "it panicked".into())?;
        Ok(run)
    }

    pub fn run(&mut self, team: Team, trouble: &Trouble, arguments: &str, request: &Request) -> Verdict<Run> {
        let before = team.records(&self.project, self.area)?;
        let began_in_lag = !self.census.lag_left().is_zero();
        let run = self.run_unjudged(trouble, &format!("{arguments}{}", team.flag()))?;
        (self.sabotage)(&self.project);
        let after = team.records(&self.project, self.area)?;
        let deleted = self.census.catch_up(&self.project, Some(team));
        if team == Team::Other {
            self.note_the_work_of_others(&deleted);
        } else {
            self.lost
                .extend(deleted.iter().filter(|it| went_by_another_url(it, &before, &after)).map(|it| it.name.clone()));
        }
        let specs = if team == Team::Main { &self.main } else { &self.other };
        let scene = Scene { team, specs, request, trouble, began_in_lag, run: &run, before: &before, after: &after };
        scene.judge(&mut self.census.objects, &deleted)?;
        secrets::none_in(&self.all_that_was_written(&run, SAVED_PLAN), &secrets::ALL)?;
        Ok(run)
    }

    /// The output, the states with their backups and recovery files, and what is at `path`.
    pub fn all_that_was_written(&self, run: &Run, path: &str) -> Vec<(String, String)> {
        let printed = vec![("stdout".into(), run.stdout.clone()), ("stderr".into(), run.stderr.clone())];
        [printed, files_under(&self.project, ".reconcile"), files_under(&self.project, path)].concat()
    }

    pub fn run_calmly(&mut self, arguments: &str, request: &Request) -> Verdict<Run> {
        self.run(Team::Main, &Trouble::none(self.speed), arguments, request)
    }
}

/// It was recorded under both URLs of one server, and to the record that is left it has vanished.
fn went_by_another_url(deleted: &Object, before: &[Record], after: &[Record]) -> bool {
    let mut left = after.iter().filter(|record| record.holds(deleted));
    left.any(|left| before.iter().any(|record| record.holds(deleted) && record.scope != left.scope))
}
