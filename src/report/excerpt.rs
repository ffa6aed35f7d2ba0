//! A problem with the line that it points at.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::groups::group_by;
use super::style::clipped_to;
use crate::address::Address;
use crate::secret::{masked, secrets_in_line};
use crate::spec::Severity;
use crate::words::inert;
use crate::yaml::{Diagnostic, Span};

/// How much of a very long line is kept, on each side of the mark.
const REACH: usize = 1000;
const LONGEST_MESSAGE: usize = 8000;

/// Groups the problems that say the same of different resources, as a rule's violations do.
pub(super) fn alike(problems: &[Diagnostic]) -> Vec<Vec<&Diagnostic>> {
    let groups = group_by(problems.iter().enumerate().collect(), |&(at, problem): &(usize, &Diagnostic)| {
        about(problem).map(|(_, said)| (said, &problem.help)).ok_or(at)
    });
    groups.into_iter().map(|group| group.into_iter().map(|(_, problem)| problem).collect()).collect()
}

/// The address that its message begins with, and the rest.
fn about(problem: &Diagnostic) -> Option<(&str, &str)> {
    problem.message.split_once(": ").filter(|(start, _)| matches!(Address::split(start), Some((.., Some(_)))))
}

/// The address and the place, which tell a problem from the others of its group.
pub(super) fn whose(problem: &Diagnostic) -> String {
    let place = problem.span.as_ref().map(|span| format!(" ({span})")).unwrap_or_default();
    format!("{}{place}", about(problem).unwrap_or_default().0)
}

/// The problem as styled text, with its line if it has one.
pub fn render(problem: &Diagnostic, severity: Severity) -> String {
    let level = if severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let mut group = Group::with_title(level.primary_title(inert_lines(&problem.message)));
    if let Some(span) = &problem.span {
        let (text, marked) = line_without_secrets(span);
        let start = text.floor_char_boundary(marked.start.saturating_sub(REACH));
        let text = text[start..text.floor_char_boundary(marked.start + REACH)].trim_end_matches(['\r', '\n']);
        let shown =
            |end: usize| inert(&text[..text.floor_char_boundary(end - start)].replace('\t', "    ")).into_owned();
        let whole = shown(start + text.len());
        let offset = |end: usize| whole.floor_char_boundary(shown(end).len());
        let marked = offset(marked.start)..offset(marked.end);
        let snippet = Snippet::source(whole)
            .line_start(span.line())
            .path(inert(&span.source.path.to_string_lossy()).into_owned())
            .annotation(AnnotationKind::Primary.span(marked));
        group = group.element(snippet);
    }
    let render = |group| Renderer::styled().render(&[group]);
    match (problem.help.as_deref().map(inert_lines), &problem.span) {
        (None, _) => render(group),
        (Some(help), Some(_)) => render(group.element(Level::HELP.message(help))),
        // With no excerpt, there is no margin to continue.
        (Some(help), None) => {
            format!("{}\n{}", render(group), render(Group::with_title(Level::HELP.primary_title(help))))
        }
    }
}

/// The span's first line, and where the span is in it.
fn line_without_secrets(span: &Span) -> (String, Range<usize>) {
    let range = Diagnostic::line_around(span);
    let (line, secrets) = (&span.source.text[range.clone()], secrets_in_line(&span.source.text, range.clone()));
    let position = |at: usize| {
        let at = line.floor_char_boundary(at.saturating_sub(range.start));
        let before = secrets.iter().filter(|secret| secret.start < at).map(|secret| secret.start..secret.end.min(at));
        masked(&line[..at], before.collect()).len()
    };
    (masked(line, secrets.clone()), position(span.range().start)..position(span.range().end))
}

/// The renderer indents every line after the first, so none can pass for a message of its own.
fn inert_lines(text: &str) -> String {
    clipped_to(text, LONGEST_MESSAGE).split('\n').map(inert).collect::<Vec<_>>().join("\n")
}
