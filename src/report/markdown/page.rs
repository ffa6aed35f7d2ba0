//! Lays sections out within the size of one comment.
//!
//! Text from users and servers appears only in code spans and fences, where no renderer acts on it.

use crate::report::style::clipped_to;
use crate::words::{counted, inert};

/// GitHub takes 65,536 characters. The rest is for what a workflow adds, such as a link to its run.
const MOST_BYTES: usize = 64_000;
/// Kept for each later section, so that a long one cannot crowd it out.
const RESERVE: usize = 4000;
/// Kept for the line that says what a section left out.
const CLOSING: usize = 200;
const MOST_LINES: usize = 60;
const LONGEST_LINE: usize = 400;
/// The bytes for the names in a group, in a section that is not urgent.
const ROUTINE_NAMES: usize = 1500;

pub struct Section {
    pub title: &'static str,
    /// Its lists of names are unfolded, and are cut only where the comment is full.
    pub urgent: bool,
    pub entries: Vec<Entry>,
}

/// One thing, or several alike.
pub struct Entry {
    /// Markdown.
    pub title: String,
    /// The lines of a diff.
    pub lines: Vec<String>,
    /// The members, if it is a group.
    pub names: Vec<String>,
}

pub fn page(head: &str, sections: &[Section]) -> String {
    let sections: Vec<_> = sections.iter().filter(|section| !section.entries.is_empty()).collect();
    let needs: Vec<_> =
        sections.iter().map(|section| section.render(2 * RESERVE).len().min(RESERVE) + CLOSING).collect();
    let mut page = head.to_owned();
    for (at, section) in sections.iter().enumerate() {
        let taken = page.len() + needs[at + 1..].iter().sum::<usize>();
        page += &section.render(MOST_BYTES.saturating_sub(taken));
    }
    page
}

impl Section {
    fn render(&self, room: usize) -> String {
        let mut text = format!("\n\n#### {}", self.title);
        for (at, entry) in self.entries.iter().enumerate() {
            let free = room.saturating_sub(text.len() + CLOSING);
            let share = if at + 1 == self.entries.len() { free * 9 / 10 } else { free / 2 };
            let block = entry.render(self.urgent, share);
            if block.len() > free {
                let left = self.entries[at..].iter().map(|entry| entry.names.len().max(1)).sum::<usize>();
                return format!("{text}\n\n**Left out to fit one comment: {left} more.** `-o json` has them all.");
            }
            text += &block;
        }
        text
    }
}

impl Entry {
    fn render(&self, urgent: bool, room: usize) -> String {
        let mut text = format!("\n\n{}", self.title);
        if !self.lines.is_empty() {
            let most = if urgent { usize::MAX } else { MOST_LINES };
            let (lines, left) = first_lines(self.lines.iter().take(most), self.lines.len(), room);
            let rest =
                if left > 0 { format!("\n# and {} left out", counted(left, "more line")) } else { String::new() };
            text += &format!("\n\n{}", fence("diff", &format!("{lines}{rest}")));
        }
        if !self.names.is_empty() {
            let room = room.saturating_sub(text.len()).min(if urgent { usize::MAX } else { ROUTINE_NAMES });
            let (names, left) = first_lines(self.names.iter(), self.names.len(), room);
            let rest = if left > 0 { format!("\nand {} left out", counted(left, "more name")) } else { String::new() };
            let open = if urgent { " open" } else { "" };
            let names = fence("text", &format!("{names}{rest}"));
            text += &format!("\n\n<details{open}><summary>Which ones</summary>\n\n{names}\n\n</details>");
        }
        text
    }
}

/// As many as fit, and at least one; and how many of `count` that leaves out.
fn first_lines<'a>(lines: impl Iterator<Item = &'a String>, count: usize, room: usize) -> (String, usize) {
    let mut used = 0;
    let fitting = lines.map(|line| clipped(line)).enumerate().take_while(|(at, line)| {
        used += line.len() + 1;
        *at == 0 || used <= room
    });
    let kept: Vec<_> = fitting.map(|(_, line)| line).collect();
    (kept.join("\n"), count - kept.len())
}

/// One inert line of bounded length.
fn clipped(text: &str) -> String {
    clipped_to(&inert(text), LONGEST_LINE)
}

/// A code block, between more backticks than any run in the text.
pub fn fence(language: &str, text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let ticks = "`".repeat(longest.max(2) + 1);
    format!("{ticks}{language}\n{text}\n{ticks}")
}

/// A code span.
pub fn code(text: &str) -> String {
    // Some renderers give up on a span with a long delimiter, and would read its content as Markdown.
    let text = clipped(text).replace('`', "\\u{60}");
    format!("`{text}`")
}
