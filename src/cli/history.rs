use std::collections::HashSet;

use clap::Args;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::exit::{Exit, Failure};
use super::workspace::Workspace;
use crate::address::{Address, Pattern};
use crate::engine::Selection;
use crate::history::{Change, Journal, Run};
use crate::report::history;
use crate::selector::Selector;
use crate::state::{Recovered, State, StateError};
use crate::units::parse_duration;
use crate::yaml::Diagnostic;

#[derive(Args)]
pub struct Arguments {
    /// Only changes to these addresses, and to what they were called before
    #[arg(value_name = "GLOB")]
    patterns: Vec<Pattern>,

    /// Only runs since then: a duration such as 7d, or a date or time, in UTC unless it has an offset
    #[arg(long, value_name = "7d|DATE", value_parser = moment)]
    since: Option<Timestamp>,
}

pub fn moment(text: &str) -> Result<Timestamp, String> {
    // The parser would pass over a named zone, as in `[America/New_York]`.
    let in_utc = || TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok().filter(|_| !text.contains('['))?).ok();
    let ago = || Some(Timestamp::now().checked_sub(parse_duration(text).ok()?).unwrap_or(Timestamp::MIN));
    let moment = text.parse().ok().or_else(in_utc).or_else(ago);
    moment.ok_or_else(|| {
        "write a duration such as 7d, a date such as 2026-03-01, or a time such as 2026-03-01T09:30Z".into()
    })
}

pub async fn run(workspace: &Workspace<'_>, arguments: &Arguments) -> Result<Exit, Failure> {
    let (ui, store) = (workspace.ui, workspace.store()?);
    let mut state = match State::load(store.as_ref(), workspace.flags.env.as_deref()).await {
        Ok(state) => Some(state),
        // That is when the history is needed most.
        Err(error @ StateError::Damaged { .. }) => {
            ui.warn(&error.to_string());
            None
        }
        Err(error) => return Err(error.into()),
    };
    state.iter_mut().for_each(|state| drop(Recovered::merge_into(state)));
    let read = async {
        let mut journal = Journal::open(store.history().await, state.as_ref()).await?;
        let running = journal.is_open() && store.is_locked().await;
        let runs = journal.runs(arguments.since, running).await?;
        journal.warnings.iter().for_each(|warning| ui.warn(warning));
        Ok(runs)
    };
    let mut runs =
        workspace.unless_interrupted(read.await.map_err(|problem: String| vec![Diagnostic::general(problem)]))?;

    let mut selection = workspace.flags.selection();
    selection.targets.extend_from_slice(&arguments.patterns);
    let is_narrowed = !(selection.targets.is_empty() && selection.selectors.is_empty());
    narrow(&mut runs, &selection, is_narrowed);
    if workspace.wants_json() {
        ui.json(&history::as_json(&runs));
    } else if runs.is_empty() {
        ui.note(if is_narrowed || arguments.since.is_some() { "No run matches." } else { "No runs." });
    } else {
        ui.result(&history::as_text(&runs, workspace.flags.verbose || !selection.targets.is_empty()));
    }
    Ok(Exit::Done)
}

/// Keeps the selected changes, and follows each resource back through its renames.
fn narrow(runs: &mut Vec<Run>, selection: &Selection, is_narrowed: bool) {
    let mut earlier_names: HashSet<Address> = HashSet::new();
    runs.retain_mut(|run| {
        let had_changes = !run.changes.is_empty();
        run.changes.retain(|Change { address, previously, labels, file, .. }| {
            let is_named = earlier_names.contains(address)
                || [address].into_iter().chain(previously).any(|address| selection.includes(address));
            is_named
                && !Pattern::any_matches(&selection.excludes, address)
                && Selector::all_fit(&selection.selectors, labels, file)
        });
        for change in &run.changes {
            if let Some(previously) = &change.previously {
                earlier_names.remove(&change.address);
                earlier_names.insert(previously.clone());
            }
        }
        !run.changes.is_empty() || !(had_changes || is_narrowed)
    });
}
