//! The closing table of a run, and the tables of other commands.

use std::collections::{BTreeMap, BTreeSet};

use anstyle::Style;
use console::{Alignment, measure_text_width, pad_str};

use super::style::{BAD, CAUTION, GOOD, STRONG, paint};
use crate::engine::{Action, Outcome, Standing};
use crate::environment;
use crate::units::format_duration;
use crate::words::inert;

/// With more outcomes than this, all but the failures are counted by kind.
const MOST_LISTED: usize = 30;
const GAP: usize = 2;
/// A last column with less room than this goes under its row.
const NARROWEST: usize = 24;
const INDENT: &str = "    ";

/// `COLUMNS`, or the terminal's width. A pipe has no limit, so that each row stays on one line for `grep`.
fn width() -> usize {
    let given = environment::variable("COLUMNS").and_then(|columns| columns.parse().ok()).filter(|width| *width > 0);
    given.or_else(|| console::Term::stdout().size_checked().map(|(_, width)| width.into())).unwrap_or(usize::MAX)
}

/// Styled prose, in lines that fit.
pub fn paragraph(text: &str) -> String {
    wrapped(text, width()).join("\n")
}

/// Cells are styled already, and one line each. A column that is empty in every row is left out.
pub fn table(header: &[&str], rows: Vec<Vec<String>>) -> String {
    let is_used = |column: usize| column == 0 || rows.iter().any(|row| !row[column].is_empty());
    let columns: Vec<_> = (0..header.len()).filter(|column| is_used(*column)).collect();
    let header: Vec<_> = header.iter().map(|title| paint(STRONG, title)).collect();
    let rows = std::iter::once(&header).chain(&rows).map(|row| columns.iter().map(|at| row[*at].as_str()).collect());
    laid_out(&rows.collect::<Vec<_>>(), width())
}

/// The last column wraps between words, or goes under its row. A row that would make the table too wide is not aligned.
fn laid_out(rows: &[Vec<&str>], width: usize) -> String {
    let last = rows[0].len() - 1;
    let (aligned, columns) = aligned(rows, width.saturating_sub(measure_text_width(rows[0][last])));
    let start = columns.iter().sum();
    let room = width.saturating_sub(start);
    let under = |text: &str| wrapped(text, width.saturating_sub(INDENT.len())).join(&format!("\n{INDENT}"));
    let row = |(at, row): (usize, &Vec<&str>)| {
        if !aligned.contains(&at) {
            return under(&row.iter().copied().filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join("  "));
        }
        let head: String =
            row.iter().zip(&columns).map(|(cell, width)| pad_str(cell, *width, Alignment::Left, None)).collect();
        let beside = wrapped(row[last], room);
        if beside.iter().all(|line| measure_text_width(line) <= room) && (beside.len() == 1 || room >= NARROWEST) {
            head + &beside.join(&format!("\n{}", " ".repeat(start)))
        } else {
            format!("{head}\n{INDENT}{}", under(row[last]))
        }
    };
    let text = rows.iter().enumerate().map(row).collect::<Vec<_>>().join("\n");
    text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}

/// The rows that can be aligned within `room`, and the width of each column but the last.
/// The header always is, and the others are added narrowest first.
fn aligned(rows: &[Vec<&str>], room: usize) -> (BTreeSet<usize>, Vec<usize>) {
    let widths = |row: &Vec<&str>| row[..row.len() - 1].iter().map(|cell| measure_text_width(cell) + GAP).collect();
    let mut rows: Vec<(usize, Vec<usize>)> = rows.iter().map(widths).enumerate().collect();
    rows[1..].sort_by_key(|(_, widths)| widths.iter().sum::<usize>());
    let (mut chosen, mut columns) = (BTreeSet::new(), rows[0].1.clone());
    for (at, widths) in rows {
        let wider: Vec<_> = widths.iter().zip(&columns).map(|(own, others)| *own.max(others)).collect();
        if at == 0 || wider.iter().sum::<usize>() <= room {
            chosen.insert(at);
            columns = wider;
        }
    }
    (chosen, columns)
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
    table(&["RESULT", "RESOURCE", "TIME", "DETAIL"], rows.collect())
}

pub(super) fn detail(outcome: &Outcome) -> String {
    match &outcome.standing {
        Standing::Done => outcome.notes.join("; "),
        Standing::Failed(reason) => format!("{}: {reason}", outcome.action.word()),
        Standing::Skipped(reason) | Standing::Interrupted(reason) => reason.clone(),
    }
}
