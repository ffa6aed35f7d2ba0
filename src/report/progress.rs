//! A run as it happens: a live display on a terminal, and plain lines elsewhere.

use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressState, ProgressStyle};

use super::Ui;
use super::style::{BAD, CAUTION, FAINT, GOOD, NOTICE, paint};
use crate::address::Address;
use crate::clock::Clock;
use crate::engine::{Action, Event, Outcome, Standing};
use crate::resource::{Health, Level};
use crate::sync::locked;
use crate::units::{format_duration, minutes};
use crate::words::inert;

const MOST_ROWS: usize = 10;
/// The columns that a waiting row needs besides its address, its state and its message.
const AROUND_AN_ADDRESS: usize = 29;
/// How often a plain log repeats an unchanged wait, to show that the run is alive.
const HEARTBEAT: Duration = minutes(1);

struct Activity {
    action: Action,
    waiting: Option<Waiting>,
}

struct Waiting {
    health: Health,
    deadline: Duration,
    logged_at: Duration,
}

type Activities = Arc<Mutex<BTreeMap<Address, Activity>>>;

pub struct Progress {
    ui: Ui,
    clock: Clock,
    bar: Option<ProgressBar>,
    activities: Activities,
}

impl Progress {
    pub fn start(ui: &Ui, clock: Clock, steps: usize) -> Self {
        let activities = Activities::default();
        // A Windows console sets no TERM.
        let can_redraw = std::env::var("TERM").map_or(cfg!(windows), |term| term != "dumb");
        let live = std::io::stderr().is_terminal() && can_redraw && steps > 0;
        let bar = live.then(|| live_bar(Arc::clone(&activities), clock, steps));
        ui.show_bar(bar.clone());
        Self { ui: ui.clone(), clock, bar, activities }
    }

    pub fn observe(&self, event: Event) {
        // The bar draws with its own lock held and then takes this one, so this one is never held while printing.
        let line = self.record(&event, &mut locked(&self.activities));
        if let (Some(bar), Event::Finished(_)) = (&self.bar, &event) {
            bar.inc(1);
        }
        line.iter().for_each(|line| self.ui.line(line));
    }

    fn record(&self, event: &Event, activities: &mut BTreeMap<Address, Activity>) -> Option<String> {
        let now = self.clock.now();
        match *event {
            Event::Started { address, action } => {
                activities.insert(address.clone(), Activity { action, waiting: None });
                None
            }
            Event::Waiting { address, health, left } => {
                let waiting = &mut activities.get_mut(address)?.waiting;
                let logged_at = waiting.as_ref().filter(|last| last.health == *health).map(|last| last.logged_at);
                let logged_at = logged_at.filter(|at| now < *at + HEARTBEAT);
                *waiting =
                    Some(Waiting { health: health.clone(), deadline: now + left, logged_at: logged_at.unwrap_or(now) });
                (logged_at.is_none() && self.bar.is_none()).then(|| waiting_line(&address.to_string(), health, left))
            }
            Event::Finished(outcome) => {
                activities.remove(&outcome.address);
                (self.bar.is_none() || matches!(outcome.standing, Standing::Failed(_))).then(|| finished_line(outcome))
            }
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
        self.ui.show_bar(None);
    }
}

fn live_bar(activities: Activities, clock: Clock, steps: usize) -> ProgressBar {
    let coloured = anstream::AutoStream::choice(&std::io::stderr()) != anstream::ColorChoice::Never;
    let rows = move |_: &ProgressState, out: &mut dyn std::fmt::Write| {
        let activities = locked(&activities);
        let width = usize::from(console::Term::stderr().size().1);
        let waiting = activities.iter().filter_map(|(address, activity)| Some((address, activity.waiting.as_ref()?)));
        let mut waiting: Vec<_> = waiting.collect();
        waiting.sort_by_key(|(_, wait)| (wait.health.level != Level::Failed, wait.health.level == Level::Ready));
        let waiting = waiting.into_iter().map(|(address, Waiting { health, deadline, .. })| {
            // A long address gives way to the time left.
            let room = width.saturating_sub(health.state.len() + AROUND_AN_ADDRESS).max(AROUND_AN_ADDRESS);
            let address = console::truncate_str(&inert(&address.to_string()), room, "…").into_owned();
            waiting_line(&address, health, deadline.saturating_sub(clock.now()))
        });
        let working = activities.iter().filter(|(_, activity)| activity.waiting.is_none());
        let working = working.map(|(address, activity)| {
            format!("{} {}", paint(NOTICE, format!("{:<8}", activity.action.word())), inert(&address.to_string()))
        });
        let more = activities
            .len()
            .checked_sub(MOST_ROWS)
            .filter(|more| *more > 0)
            .map(|more| paint(FAINT, format!("and {more} more")));
        for row in waiting.chain(working).take(MOST_ROWS).chain(more) {
            let row = if coloured { row.as_str().into() } else { console::strip_ansi_codes(&row) };
            write!(out, "\n  {}", console::truncate_str(&row, width.saturating_sub(3), "…")).ok();
        }
    };
    let style = ProgressStyle::with_template("{spinner} {bar:24} {pos}/{len} done{rows}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(steps as u64).with_style(style.with_key("rows", rows));
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}

/// The time left comes before the message, which a narrow terminal cuts off.
fn waiting_line(address: &str, health: &Health, left: Duration) -> String {
    let style = match health.level {
        Level::Ready => GOOD,
        Level::Pending => CAUTION,
        Level::Failed => BAD,
    };
    let message = match (&health.message, health.level) {
        (Some(message), _) => format!(": {}", inert(message)),
        (None, Level::Ready) => ": watching that it stays so".into(),
        (None, _) => String::new(),
    };
    let left = paint(FAINT, format!("({} left)", format_duration(left)));
    format!("{} {} {} {left}{message}", paint(NOTICE, "waiting "), inert(address), paint(style, &health.state))
}

fn finished_line(outcome: &Outcome) -> String {
    let (word, style) = super::tables::result_word(outcome);
    let detail = match &outcome.standing {
        Standing::Done => format!(" in {}", format_duration(outcome.elapsed)),
        Standing::Failed(reason) | Standing::Skipped(reason) | Standing::Interrupted(reason) => format!(": {reason}"),
    };
    format!("{} {}", paint(style, format!("{word:<8}")), inert(&format!("{}{detail}", outcome.address)))
}
