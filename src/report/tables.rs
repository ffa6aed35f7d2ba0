//! The closing table of a run, and the tables of other commands.

use std::collections::BTreeMap;

use anstyle::Style;
use tabled::builder::Builder;
use tabled::settings::object::Columns;
use tabled::settings::{Padding, Width};

use super::style::{BAD, CAUTION, GOOD, STRONG, paint};
use crate::engine::{Action, Outcome, Standing};
use crate::units::format_duration;
use crate::words::inert;

/// With more successes than this, they are counted by kind.
const MOST_LISTED: usize = 30;

/// Cells are styled already. On a terminal, the last column wraps to fit.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: Vec<_> = std::iter::once(header.iter().map(|title| paint(STRONG, title)).collect()).chain(rows).collect();
    let widest = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| console::measure_text_width(cell)).max()
    };
    let taken: usize = (0..header.len() - 1).filter_map(widest).map(|width| width + 2).sum();
    let mut table = Builder::from_iter(rows).build();
    table.with(tabled::settings::Style::empty()).with(Padding::new(0, 2, 0, 0));
    if let Some((_, width)) = console::Term::stdout().size_checked() {
        table.modify(
            Columns::last(),
            Width::wrap(usize::from(width).saturating_sub(taken + 2).max(24)).keep_words(true),
        );
    }
    table.to_string().lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}

pub fn result_word(outcome: &Outcome) -> (&'static str, Style) {
    match (&outcome.standing, outcome.action) {
        (Standing::Failed(_), _) => ("failed", BAD),
        (Standing::Skipped(_), _) => ("skipped", CAUTION),
        (Standing::Interrupted(_), _) => ("stopped", CAUTION),
        (Standing::Done, Action::Create) => ("created", GOOD),
        (Standing::Done, Action::Replace) => ("replaced", GOOD),
        (Standing::Done, Action::Delete) => ("deleted", GOOD),
        (Standing::Done, Action::Adopt) => ("adopted", GOOD),
        (Standing::Done, Action::Wait) => ("ready", GOOD),
        (Standing::Done, _) => ("updated", GOOD),
    }
}

/// Failures come last, where the eye lands.
pub fn outcomes(outcomes: &[Outcome]) -> String {
    let rank = |outcome: &Outcome| match outcome.standing {
        Standing::Done => 0,
        Standing::Skipped(_) => 1,
        Standing::Interrupted(_) => 2,
        Standing::Failed(_) => 3,
    };
    let mut sorted: Vec<_> = outcomes.iter().collect();
    sorted.sort_by_key(|outcome| (rank(outcome), &outcome.address));
    let crowded = sorted.len() > MOST_LISTED;

    let mut groups: BTreeMap<_, Vec<&Outcome>> = BTreeMap::new();
    for (number, outcome) in sorted.into_iter().enumerate() {
        let alone = !crowded || matches!(outcome.standing, Standing::Failed(_));
        groups
            .entry((
                rank(outcome),
                &outcome.address.kind,
                alone.then_some(number),
                result_word(outcome).0,
                detail(outcome),
            ))
            .or_default()
            .push(outcome);
    }
    let rows = groups.into_iter().map(|((.., detail), members)| {
        let first = members[0];
        let (word, style) = result_word(first);
        let what = if members.len() == 1 {
            first.address.to_string()
        } else {
            format!("{} × {}", members.len(), first.address.kind)
        };
        let longest = members.iter().map(|member| member.elapsed).max().filter(|elapsed| !elapsed.is_zero());
        vec![
            paint(style, word),
            inert(&what).into_owned(),
            longest.map(format_duration).unwrap_or_default(),
            inert(&detail).into_owned(),
        ]
    });
    table(&["RESULT", "RESOURCE", "TIME", "DETAIL"], rows)
}

pub(super) fn detail(outcome: &Outcome) -> String {
    match &outcome.standing {
        Standing::Done => outcome.notes.join("; "),
        Standing::Failed(reason) => format!("{}: {reason}", outcome.action.word()),
        Standing::Skipped(reason) | Standing::Interrupted(reason) => reason.clone(),
    }
}
