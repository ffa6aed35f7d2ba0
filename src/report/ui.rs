//! Results go to stdout; progress, warnings and errors go to stderr.

use std::io::{IsTerminal, Write};
use std::sync::{Arc, Mutex, PoisonError};

use indicatif::ProgressBar;

use super::style::{BAD, CAUTION, FAINT, inert, paint};
use crate::engine::Warning;
use crate::yaml::Problem;

#[derive(Clone, Default)]
pub struct Ui {
    /// While a bar is drawn, lines must go above it.
    bar: Arc<Mutex<Option<ProgressBar>>>,
    result_lost: Arc<Mutex<Option<String>>>,
}

impl Ui {
    /// A closed pipe is no reason to abandon a run, so a failure is only noted.
    pub fn result(&self, text: &str) {
        let mut stdout = anstream::stdout().lock();
        let written = writeln!(stdout, "{text}").and_then(|()| stdout.flush());
        self.note_loss(written);
    }

    /// Exactly these bytes and a line end, whatever they hold.
    pub fn raw_result(&self, text: &str) {
        self.note_loss(writeln!(std::io::stdout(), "{text}"));
    }

    pub fn json(&self, value: &serde_json::Value) {
        self.raw_result(&format!("{value:#}"));
    }

    fn note_loss(&self, written: std::io::Result<()>) {
        if let Some(error) = written.err().filter(|error| error.kind() != std::io::ErrorKind::BrokenPipe) {
            *self.result_lost.lock().unwrap_or_else(PoisonError::into_inner) = Some(error.to_string());
        }
    }

    /// Why stdout could not be written, if it could not.
    pub fn lost_result(&self) -> Option<String> {
        self.result_lost.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// A line that is styled already.
    pub fn line(&self, text: &str) {
        let print = || drop(anstream::stderr().write_all(format!("{text}\n").as_bytes()));
        match &*self.bar.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    pub fn note(&self, text: &str) {
        self.line(&paint(FAINT, text));
    }

    pub fn warn(&self, text: &str) {
        self.line(&format!("{} {}", paint(CAUTION.bold(), "warning:"), inert(text)));
    }

    pub fn warnings(&self, warnings: &[Warning]) {
        for Warning { address, message } in warnings {
            self.warn(&address.as_ref().map_or_else(|| message.clone(), |address| format!("{address}: {message}")));
        }
    }

    pub fn problems(&self, problems: &[Problem]) {
        const MOST_SHOWN: usize = 200;
        let gap = if problems.len() > 1 { "\n" } else { "" };
        problems.iter().take(MOST_SHOWN).for_each(|problem| self.line(&format!("{}{gap}", problem.render())));
        if problems.len() > 1 {
            let cut =
                if problems.len() > MOST_SHOWN { format!("; the first {MOST_SHOWN} are shown") } else { String::new() };
            self.line(&paint(BAD.bold(), format!("{} errors{cut}", problems.len())));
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
        *self.bar.lock().unwrap_or_else(PoisonError::into_inner) = bar;
    }
}
