//! Results go to stdout; progress, warnings and errors go to stderr.

use std::cell::LazyCell;
use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use indicatif::ProgressBar;

use super::github::Actions;
use super::groups::named;
use super::markdown::fence;
use super::style::{BAD, CAUTION, FAINT, paint, plain};
use super::{excerpt, json};
use crate::spec::Severity;
use crate::sync::locked;
use crate::words::{counted, inert};
use crate::yaml::{Diagnostic, Span};

/// GitHub shows no more than this for a job.
const MOST_ANNOTATIONS: usize = 50;

#[derive(Clone, Default)]
pub struct Ui {
    markdown: bool,
    /// Every member of a group is named.
    in_full: bool,
    actions: Option<Actions>,
    /// How many annotations of each severity were written.
    annotations: Arc<[AtomicUsize; 2]>,
    /// While a bar is drawn, lines must go above it.
    bar: Arc<Mutex<Option<ProgressBar>>>,
    /// Why stdout could not be written.
    result_lost: Arc<Mutex<Option<String>>>,
}

impl Ui {
    pub fn new(markdown: bool, in_full: bool) -> Self {
        Self { markdown, in_full, actions: Actions::detect(), ..Self::default() }
    }

    /// Styled text, which Markdown shows as a code block.
    pub fn result(&self, text: &str) {
        if self.markdown {
            return self.raw_result(&fence("text", &plain(text)));
        }
        let mut stdout = anstream::stdout().lock();
        let written = writeln!(stdout, "{text}").and_then(|()| stdout.flush());
        self.note_loss(written);
    }

    /// Exactly these bytes and a line end, whatever they hold.
    pub fn raw_result(&self, text: &str) {
        self.note_loss(writeln!(std::io::stdout(), "{text}"));
    }

    pub fn yaml(&self, text: &str) {
        let text = text.trim_end_matches('\n');
        if self.markdown { self.raw_result(&fence("yaml", text)) } else { self.raw_result(text) }
    }

    /// Markdown for the job summary, and for stdout if that is the format.
    pub fn publish(&self, markdown: impl FnOnce() -> String) {
        let page = LazyCell::new(markdown);
        if self.markdown {
            self.raw_result(&page);
        }
        if let Some(Err(error)) = self.actions.as_ref().map(|actions| actions.summarise(|| page.clone())) {
            self.warn(&format!("cannot write the job summary: {error}"));
        }
    }

    /// Does nothing outside GitHub Actions.
    pub fn annotate(&self, severity: Severity, span: Option<&Span>, message: &str) {
        if let Some(actions) = &self.actions
            && self.annotations[severity as usize].fetch_add(1, Ordering::Relaxed) < MOST_ANNOTATIONS
        {
            self.line(&actions.annotation(severity, span, message));
        }
    }

    pub fn json(&self, value: &serde_json::Value) {
        self.raw_result(&json::to_text(value));
    }

    /// Output that cannot be written is no reason to abandon a run. A closed pipe is not even reported.
    fn note_loss(&self, written: std::io::Result<()>) {
        if let Some(error) = written.err().filter(|error| error.kind() != std::io::ErrorKind::BrokenPipe) {
            *locked(&self.result_lost) = Some(error.to_string());
        }
    }

    pub fn lost_result(&self) -> Option<String> {
        locked(&self.result_lost).clone()
    }

    /// A line that is styled already.
    pub fn line(&self, text: &str) {
        let print = || drop(anstream::stderr().write_all(format!("{text}\n").as_bytes()));
        match &*locked(&self.bar) {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    pub fn note(&self, text: &str) {
        self.line(&paint(FAINT, text));
    }

    pub fn warn(&self, text: &str) {
        self.warn_at(None, text);
    }

    pub fn warn_at(&self, span: Option<&Span>, text: &str) {
        self.line(&format!("{} {}", paint(CAUTION.bold(), "warning:"), inert(text)));
        self.annotate(Severity::Warning, span, text);
    }

    pub fn problems(&self, problems: &[Diagnostic]) {
        self.excerpts(problems, Severity::Error);
    }

    /// Problems that do not fail the command.
    pub fn cautions(&self, problems: &[Diagnostic]) {
        self.excerpts(problems, Severity::Warning);
    }

    fn excerpts(&self, problems: &[Diagnostic], severity: Severity) {
        const MOST_SHOWN: usize = 200;
        let gap = if problems.len() > 1 { "\n" } else { "" };
        let groups = excerpt::alike(problems);
        for group in groups.iter().take(MOST_SHOWN) {
            let mut lines = vec![excerpt::render(group[0], severity)];
            if let [_, others @ ..] = &group[..]
                && !others.is_empty()
            {
                lines.push(format!("The same goes for {} more:", others.len()));
                let names = others.iter().map(|other| inert(&excerpt::whose(other)).into_owned());
                lines.extend(named(names, self.in_full).iter().map(|name| format!("    {name}")));
            }
            self.line(&format!("{}{gap}", lines.join("\n")));
        }
        for problem in problems.iter().take(MOST_ANNOTATIONS) {
            let help = problem.help.as_ref().map(|help| format!("\n{help}")).unwrap_or_default();
            self.annotate(severity, problem.span.as_ref(), &format!("{}{help}", problem.message));
        }
        if problems.len() > 1 {
            let cut =
                if groups.len() > MOST_SHOWN { format!("; the first {MOST_SHOWN} are shown") } else { String::new() };
            let style = if severity == Severity::Error { BAD } else { CAUTION };
            self.line(&paint(style.bold(), format!("{}{cut}", counted(problems.len(), severity.word()))));
        }
    }

    pub fn can_ask(&self) -> bool {
        std::io::stdin().is_terminal()
    }

    /// True only for `yes` or `y`.
    pub async fn ask(&self, question: &str) -> bool {
        write!(anstream::stderr(), "\n{question} ").ok();
        let answer = tokio::task::spawn_blocking(|| std::io::stdin().lines().next()?.ok()).await.ok().flatten();
        answer.is_some_and(|answer| ["yes", "y"].iter().any(|word| answer.trim().eq_ignore_ascii_case(word)))
    }

    pub(super) fn show_bar(&self, bar: Option<ProgressBar>) {
        *locked(&self.bar) = bar;
    }
}
