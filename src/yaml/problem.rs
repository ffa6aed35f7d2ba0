use std::path::Path;

use super::Span;

/// Something wrong with the user's input.
#[derive(Clone, Debug)]
pub struct Problem {
    pub span: Option<Span>,
    pub message: String,
    pub help: Option<String>,
}

impl Problem {
    pub fn at(span: &Span, message: impl Into<String>) -> Self {
        Self { span: Some(span.clone()), message: message.into(), help: None }
    }

    pub fn general(message: impl Into<String>) -> Self {
        Self { span: None, message: message.into(), help: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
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
    }

    fn position(&self) -> (Option<(&Path, usize)>, &str) {
        (self.span.as_ref().map(|span| (span.source.path.as_path(), span.range().start)), &self.message)
    }
}

/// The name that `typed` is most likely a misspelling of.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let closeness = |name: &str| strsim::normalized_damerau_levenshtein(&typed, &name.to_lowercase());
    let scored = known.into_iter().map(|name| (closeness(name), name));
    scored.filter(|(score, _)| *score >= 0.6).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}
