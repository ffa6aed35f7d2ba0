//! The closing table of a run, and the tables of other commands.

use std::collections::BTreeMap;

use anstyle::Style;
use console::measure_text_width;
use tabled::builder::Builder;
use tabled::settings::Padding;

use super::style::{BAD, CAUTION, GOOD, STRONG, paint};
use crate::engine::{Action, Outcome, Standing};
use crate::environment;
use crate::units::format_duration;
use crate::words::inert;

/// With more successes than this, they are counted by kind.
const MOST_LISTED: usize = 30;
const GAP: usize = 2;
/// A last column with less room than this goes under its row.
const NARROWEST: usize = 24;
const INDENT: &str = "    ";

/// `COLUMNS`, or the terminal's. A pipe has none, so that each row stays one line to search.
fn width() -> usize {
    let given = environment::variable("COLUMNS").and_then(|columns| columns.parse().ok()).filter(|width| *width > 0);
    given.or_else(|| console::Term::stdout().size_checked().map(|(_, width)| width.into())).unwrap_or(usize::MAX)
}

/// Styled prose, in lines that fit.
pub fn paragraph(text: &str) -> String {
    wrapped(text, width()).join("\n")
}

/// Cells are styled already, and one line each.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let header = header.iter().map(|title| paint(STRONG, title)).collect();
    laid_out(&std::iter::once(header).chain(rows).collect::<Vec<_>>(), width())
}

/// The last column wraps between words, or goes under its row. A row that would make the table too wide is not aligned.
fn laid_out(rows: &[Vec<String>], width: usize) -> String {
    let last = rows[0].len() - 1;
    let (aligned, start) = aligned(rows, width.saturating_sub(measure_text_width(&rows[0][last])));
    let mut heads = Builder::from_iter(aligned.iter().map(|at| rows[*at][..last].to_vec())).build();
    let heads = heads.with(tabled::settings::Style::empty()).with(Padding::new(0, GAP, 0, 0)).to_string();
    let heads: BTreeMap<_, _> = aligned.into_iter().zip(heads.lines()).collect();
    let room = width.saturating_sub(start);
    let under = |text: &str| wrapped(text, width.saturating_sub(INDENT.len())).join(&format!("\n{INDENT}"));
    let row = |(at, row): (usize, &Vec<String>)| {
        let beside = wrapped(&row[last], room);
        let fits =
            beside.iter().all(|line| measure_text_width(line) <= room) && (beside.len() == 1 || room >= NARROWEST);
        match heads.get(&at) {
            Some(head) if fits => format!("{head}{}", beside.join(&format!("\n{}", " ".repeat(start)))),
            Some(head) => format!("{head}\n{INDENT}{}", under(&row[last])),
            None => under(&row.iter().filter(|cell| !cell.is_empty()).cloned().collect::<Vec<_>>().join("  ")),
        }
    };
    let text = rows.iter().enumerate().map(row).collect::<Vec<_>>().join("\n");
    text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}

/// The header and, narrowest first, the rows whose columns but the last fit together; and the width that those take.
fn aligned(rows: &[Vec<String>], room: usize) -> (Vec<usize>, usize) {
    let widths = |row: &Vec<String>| row[..row.len() - 1].iter().map(|cell| measure_text_width(cell) + GAP).collect();
    let mut rows: Vec<(usize, Vec<usize>)> = rows.iter().map(widths).enumerate().collect();
    rows[1..].sort_by_key(|(_, widths)| widths.iter().sum::<usize>());
    let (mut chosen, mut columns) = (Vec::new(), rows[0].1.clone());
    for (at, widths) in rows {
        let wider: Vec<_> = widths.iter().zip(&columns).map(|(own, others)| *own.max(others)).collect();
        if at == 0 || wider.iter().sum::<usize>() <= room {
            chosen.push(at);
            columns = wider;
        }
    }
    (chosen, columns.iter().sum())
}

/// At least one line. A word that is longer than a line stays whole, to be copied.
fn wrapped(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<(String, usize)> = Vec::new();
    for word in text.split(' ') {
        let length = measure_text_width(word);
        match lines.last_mut().filter(|(_, used)| used + length < width || word.is_empty()) {
            Some((line, used)) => {
                line.extend([" ", word]);
                *used += 1 + length;
            }
            None => lines.push((word.to_owned(), length)),
        }
    }
    lines.into_iter().map(|(line, _)| line.trim_end().to_owned()).collect()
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
