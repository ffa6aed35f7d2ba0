//! One history: edits, other people's work and troubled runs in turn, and then a clean apply.

use std::fs;

use serde_json::Value;

use super::catalog::{AREAS, Area};
use super::census::Object;
use super::dice::{Dice, Themes};
use super::edits::{Editor, may_release};
use super::ending;
use super::platform::Platform;
use super::request::{Request, Verb};
use super::secrets::{self, TRACES, TYPED};
use super::stage::{SAVED_PLAN, Stage};
use super::strangers::Strangers;
use super::team::{Team, slot_at};
use super::trouble::Trouble;
use super::verdict::{Finding, Rule, Verdict};
use crate::harness::Project;

const KIND: &str = "RECONCILE_SIMULATION_KIND";
const THEMES: &str = "RECONCILE_SIMULATION_THEMES";
const FAST: u32 = 3000;
/// Slow enough for lag and settling times to reach from one run into the next.
const SLOW: u32 = 300;
const FORMATS: [&str; 4] = ["", "", " -o markdown", " -o json"];

pub struct History {
    dice: Dice,
    themes: Themes,
    platform: Platform,
    stage: Stage,
    round: usize,
}

/// A new area moves the seeds to other areas, and naming a kind brings an earlier history back.
fn area_of(seed: u64) -> &'static Area {
    let Ok(kind) = std::env::var(KIND) else { return &AREAS[(seed % AREAS.len() as u64) as usize] };
    let holds_it = |area: &&Area| area.slots.iter().any(|slot| slot.kind == kind);
    AREAS.iter().find(holds_it).unwrap_or_else(|| panic!("{KIND} must be a kind, such as KafkaTopic"))
}

impl History {
    pub fn new(seed: u64, sabotage: fn(&Project)) -> Self {
        let (mut dice, mut platform_dice) = (Dice::new(seed), Dice::new(!seed));
        let area = area_of(seed);
        let mut themes = Themes::random(&mut dice, &mut platform_dice, std::env::var(THEMES).ok().as_deref());
        themes.two_urls &= area.slots.iter().any(|slot| slot.kind == "RancherProject");
        let mut stage = Stage::new(area, themes.two_urls, if dice.chance(0.15) { SLOW } else { FAST }, sabotage);
        stage.main.has_a_rule = themes.typed_secrets && dice.chance(0.2);
        Self { dice, themes, platform: Platform { dice: platform_dice, themes }, stage, round: 0 }
    }

    /// The first promise that was broken, if any, and all that happened.
    pub fn play(mut self) -> (Option<Finding>, String) {
        let played = (0..2 + self.dice.below(4)).try_for_each(|_| self.round());
        let verdict = played.and_then(|()| ending::play(&mut self.stage));
        (verdict.err(), format!("{:?}\n{}", self.themes, self.stage.transcript))
    }

    fn round(&mut self) -> Verdict {
        self.edit(Team::Main)?;
        self.let_others_work()?;
        if self.themes.releases && self.dice.chance(0.15) {
            self.forget()?;
        }
        if self.themes.allow_unrecorded_objects() && self.dice.chance(0.1) {
            self.stage.run_calmly("adopt", &Request::to(Verb::Adopt))?;
        }
        let Stage { main, lost, .. } = &self.stage;
        let mut request = Request::random(&mut self.dice, self.themes, main, &self.stage.records()?, lost);
        self.platform.adjust(&mut request, main);
        if self.themes.saved_plans && request.verb == Verb::Apply && self.dice.chance(0.5) {
            self.apply_a_saved_plan(request)?;
        } else {
            self.run(&request.arguments(), &request)?;
        }
        if self.themes.typed_secrets && self.dice.chance(0.4) {
            self.look_around()?;
        }
        self.platform.look().map_or(Ok(()), |command| self.run(command, &Request::default()))
    }

    fn edit(&mut self, team: Team) -> Verdict {
        let records = self.stage.records()?;
        let Stage { census, main, other, .. } = &mut self.stage;
        let specs = if team == Team::Main { &mut *main } else { other };
        let mut editor = Editor { dice: &mut self.dice, themes: self.themes, census, specs, round: self.round };
        match team {
            Team::Main => {
                editor.edit_main();
                self.platform.edit(main, &records, census);
            }
            Team::Other => editor.edit_other(),
        }
        self.round += usize::from(team == Team::Main);
        self.stage.write_specs(team);
        Ok(())
    }

    fn let_others_work(&mut self) -> Verdict {
        if self.themes.strangers || self.themes.second_state || self.themes.exclusive {
            self.stage.census.outlast_the_lag();
        }
        let slots = Vec::from_iter(self.stage.area.slots.iter().map(|slot| slot.name));
        let deeds = Strangers { dice: &mut self.dice, census: &self.stage.census }.deeds(self.themes, &slots);
        let undeclared = self.platform.deeds(&self.stage.census);
        deeds.iter().chain(&undeclared).for_each(|deed| self.stage.by_hand(deed));
        if self.themes.second_state && self.dice.chance(0.4) {
            self.edit(Team::Other)?;
            let request = Request { adopt: self.dice.chance(0.5), ..Request::apply(&self.stage.other, true) };
            self.stage.run(Team::Other, &Trouble::none(self.stage.speed), &request.arguments(), &request)?;
        }
        Ok(())
    }

    fn forget(&mut self) -> Verdict {
        let Stage { main, census, .. } = &self.stage;
        let records = self.stage.records()?.into_iter();
        let eligible = records.filter(|record| may_release(main.document(record.slot.name), self.themes, census));
        let Some(record) = self.dice.any(eligible) else { return Ok(()) };
        census.outlast_the_lag();
        let arguments = format!("state forget {}", record.address);
        self.stage.run_calmly(&arguments, &Request::to(Verb::Forget(record.address))).map(drop)
    }

    /// The cloud, and now and then the specs, change between the review and the apply.
    fn apply_a_saved_plan(&mut self, mut request: Request) -> Verdict {
        fs::remove_file(self.stage.project.path(SAVED_PLAN)).ok();
        let arguments = format!("plan --out {SAVED_PLAN} -o json{}", request.flags());
        let review = self.stage.run_calmly(&arguments, &Request::default())?;
        if !self.stage.project.path(SAVED_PLAN).exists() {
            return Ok(());
        }
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let action = |change: &Value| (text(&change["action"]), slot_at(self.stage.area, &text(&change["address"])));
        request.reviewed = Some(review.json()["changes"].as_array().unwrap().iter().map(action).collect());

        self.let_others_work()?;
        if self.dice.chance(0.2) {
            self.edit(Team::Main)?;
        }
        let arguments = format!("apply --plan {SAVED_PLAN}");
        if self.themes.second_state && self.dice.chance(0.1) {
            self.stage.write_specs(Team::Other);
            let run = self.stage.run(Team::Other, &Trouble::none(self.stage.speed), &arguments, &Request::default())?;
            Rule::Deletion.requires(run.code == Some(1), || "a saved plan was accepted for another state".into())?;
        }
        self.run(&arguments, &request)
    }

    /// Commands that only read, while a connector may be failing with a secret in its trace.
    fn look_around(&mut self) -> Verdict {
        let script = |states: &str| format!("{{ resource: Connector/sink, on: now, states: [{{ {states} }}] }}");
        let fails = self.stage.census.holds("sink") && self.dice.chance(0.4);
        if fails {
            self.stage.scripts = script(&format!("state: FAILED, message: '{}'", self.dice.pick(&TRACES)));
        }
        match *self.dice.pick(&["plan", "plan", "status", "render", "discover"]) {
            "discover" => self.discover()?,
            command => self.run(command, &Request::default())?,
        }
        if fails {
            self.stage.scripts = script("state: RUNNING");
        }
        Ok(())
    }

    /// By someone who has neither the specs nor the state, and so can know a secret only by its key or its form.
    fn discover(&mut self) -> Verdict {
        let stage = &mut self.stage;
        stage.project.write("survey/main.yaml", stage.other.connection_documents().join("\n---\n"));
        let run = stage.run_unjudged(&Trouble::none(stage.speed), "adopt --discover --env survey")?;
        secrets::none_in(&stage.all_that_was_written(&run, "survey"), &[TYPED])?;
        fs::remove_dir_all(stage.project.path("survey")).unwrap();
        for file in ["state.survey.json", "state.survey.json.backup"] {
            fs::remove_file(stage.project.path(".reconcile/sandbox").join(file)).ok();
        }
        fs::remove_dir_all(stage.project.path(".reconcile/sandbox/state.survey.json.history")).ok();
        Ok(())
    }

    fn run(&mut self, arguments: &str, request: &Request) -> Verdict {
        let (trouble, format) = (self.trouble(request)?, self.dice.pick(&FORMATS));
        self.stage.run(Team::Main, &trouble, &format!("{arguments}{format}"), request).map(drop)
    }

    fn trouble(&mut self, request: &Request) -> Verdict<Trouble> {
        let Stage { main, census, speed, .. } = &self.stage;
        let deceives = self.themes.false_replies && self.dice.chance(0.8);
        let is_calm = self.dice.chance(if deceives { 0.6 } else { 0.3 });
        let mut trouble = if is_calm { Trouble::none(*speed) } else { Trouble::random(&mut self.dice, *speed) };
        if deceives {
            // No client can miss an object that it has no record of, so such a one is never hidden.
            let has_moved = self.stage.records()?.iter().any(|record| main.document(record.slot.name).has_left(record));
            let all_recorded = !has_moved && census.objects.iter().all(|object| object.owners.contains(&Team::Main));
            let is_going = |object: &&Object| {
                request.verb == Verb::Destroy || (request.prune && !main.managed().any(|it| it.names(object)))
            };
            // A false absence matters most where the object is about to go.
            let going = self.dice.any(census.objects.iter().filter(is_going)).filter(|_| self.dice.chance(0.6));
            let hidden = going.or_else(|| self.dice.any(&census.objects).filter(|_| self.dice.chance(0.25)));
            match hidden.filter(|_| all_recorded) {
                Some(object) => trouble.hide_once(&mut self.dice, &object.label, &self.stage.lists),
                None => trouble.add_malformed_replies(&mut self.dice, all_recorded),
            }
        }
        let typed = main.managed().filter(|document| document.types_its_secret).find_map(|document| document.secret());
        if let Some(secret) = typed.filter(|_| self.dice.chance(0.2)) {
            trouble.add_an_echo(&mut self.dice, &secret);
        }
        Ok(trouble)
    }
}
