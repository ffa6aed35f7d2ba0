use std::path::Path;

use super::Span;
use crate::secret::{MASK, masked, redact_forms, secrets_in_line};

/// Something wrong with the user's input. Its texts hold no secret.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub span: Option<Span>,
    pub message: String,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn at(span: &Span, message: impl Into<String>) -> Self {
        let mut problem = Self::general(message);
        problem.place(span);
        problem
    }

    pub fn general(message: impl Into<String>) -> Self {
        Self { span: None, message: redact_forms(&message.into()), help: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(redact_forms(&help.into())), ..self }
    }

    /// Points it at a line, and masks what the message quotes from a secret on that line.
    pub(super) fn place(&mut self, span: &Span) {
        self.span = Some(span.clone());
        if !self.message.contains('`') {
            return;
        }
        let (text, line) = (&span.source.text, Self::line_around(span));
        let (secrets, line) = (secrets_in_line(text, line.clone()), &text[line]);
        if secrets.is_empty() {
            return;
        }
        let rest = masked(line, secrets.clone());
        let gives_away = |quote: &str| {
            let overlaps = |secret: &str| quote.contains(secret) || (quote.len() > 3 && secret.contains(quote));
            line.contains(quote) && !rest.contains(quote) && secrets.iter().any(|range| overlaps(&line[range.clone()]))
        };
        let pieces = self.message.split('`').enumerate();
        let pieces = pieces.map(|(at, piece)| if at % 2 == 1 && gives_away(piece) { MASK } else { piece });
        self.message = pieces.collect::<Vec<_>>().join("`");
    }

    /// The span's first line, or as much of a huge one as can be searched for secrets.
    pub fn line_around(span: &Span) -> std::ops::Range<usize> {
        const REACH: usize = 16 << 10;
        let (text, line, at) = (&span.source.text, span.line_range(), span.range().start);
        text.floor_char_boundary(line.start.max(at.saturating_sub(REACH)))
            ..text.floor_char_boundary(line.end.min(at + REACH))
    }

    /// Offers the closest of `known` names, or else lists them.
    pub fn suggesting<'a>(self, typed: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let mut known: Vec<&str> = known.into_iter().collect();
        known.sort_unstable();
        known.dedup();
        match suggest(typed, known.iter().copied()) {
            Some(close) => self.help(format!("did you mean `{close}`?")),
            None if (1..=30).contains(&known.len()) => self.help(format!("choose from: {}", known.join(", "))),
            None => self,
        }
    }

    /// Orders problems as they stand in the files, and drops the repeats that `for_each` and presets cause.
    pub fn tidy(problems: &mut Vec<Self>) {
        problems.sort_by(|a, b| a.position().cmp(&b.position()));
        problems.dedup_by(|a, b| a.position() == b.position());
        problems.iter_mut().for_each(Self::blame_invisible);
    }

    /// Names an invisible character near the problem, which is then its likely cause.
    pub(super) fn blame_invisible(&mut self) {
        const REACH: usize = 200;
        let Some(span) = &self.span else { return };
        let (text, at, line) = (&span.source.text, span.range().start, span.line_range());
        let within = |start: usize, end: usize| {
            &text[text.floor_char_boundary(start.max(at.saturating_sub(REACH)).min(end))..text.floor_char_boundary(end)]
        };
        let own = within(line.start, line.end.min(at + REACH));
        // The parser may stumble only on the next line.
        let before = within(0, line.start).lines().next_back().unwrap_or_default();
        let mut lines = [("this line", own), ("the line before", before)].into_iter();
        if let Some((which, name)) = lines.find_map(|(which, text)| Some((which, text.chars().find_map(invisible)?))) {
            self.help = Some(format!("{which} holds {name}, which editors do not show; retype it"));
        } else if own.trim_start_matches(' ').starts_with('\t') {
            self.help = Some("this line is indented with a tab; YAML needs spaces".into());
        }
    }

    fn position(&self) -> (Option<(&Path, usize)>, &str) {
        (self.span.as_ref().map(|span| (span.source.path.as_path(), span.range().start)), &self.message)
    }
}

/// What to call a character that comes with text pasted from a web page, or with files that were joined.
pub(super) fn invisible(letter: char) -> Option<&'static str> {
    match letter {
        '\u{a0}' | '\u{202f}' => Some("a no-break space"),
        '\u{3000}' => Some("an ideographic space"),
        '\u{200b}' | '\u{2060}' => Some("a zero-width space"),
        '\u{feff}' => Some("a byte order mark"),
        _ => None,
    }
}

/// The name that `typed` is most likely a misspelling of.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // The comparison takes time and memory by the product of the two lengths.
    const LONGEST_NAME: usize = 512;
    let typed = Some(typed).filter(|typed| typed.len() <= LONGEST_NAME)?.to_lowercase();
    let closeness = |name: &str| strsim::normalized_damerau_levenshtein(&typed, &name.to_lowercase());
    let scored = known.into_iter().filter(|name| name.len() <= LONGEST_NAME).map(|name| (closeness(name), name));
    scored.filter(|(score, _)| *score >= 0.6).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}
