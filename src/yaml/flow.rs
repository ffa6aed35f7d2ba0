//! Brackets whose lines are indented less than YAML allows, as in pasted JSON. Most other parsers read them.

/// A text of as many characters, in which each bracketed value is on one line.
pub struct Joined {
    letters: Vec<char>,
    /// The positions of the characters that became spaces, in order.
    blanked: Vec<usize>,
}

impl Joined {
    pub fn of(text: &str) -> Self {
        let mut letters: Vec<char> = text.chars().collect();
        let (mut blanked, mut at, mut block_indent) = (Vec::new(), 0, None);
        while at < letters.len() {
            let line: String = letters[at..].iter().take_while(|letter| !is_break(**letter)).collect();
            let indent = line.len() - line.trim_start_matches(' ').len();
            let mut end = at + line.chars().count();
            if block_indent.is_none_or(|outer| indent <= outer && !line.trim().is_empty()) {
                let value = value_of(&line);
                block_indent = value.starts_with(['|', '>']).then_some(indent);
                let start = end - value.chars().count();
                if let Some((close, breaks)) = value.starts_with(['{', '[']).then(|| extent(&letters, start)).flatten()
                {
                    breaks.iter().for_each(|at| letters[*at] = ' ');
                    blanked.extend(breaks);
                    end = close;
                }
            }
            at = end + 1;
        }
        Self { letters, blanked }
    }

    pub fn text(&self) -> String {
        self.letters.iter().collect()
    }

    /// Whether joining changed the scalar at these positions, which may take in the spaces after it.
    pub fn touches(&self, mut positions: std::ops::Range<usize>) -> bool {
        while !positions.is_empty() && self.letters.get(positions.end - 1).is_none_or(|letter| *letter == ' ') {
            positions.end -= 1;
        }
        self.blanked.get(self.blanked.partition_point(|at| *at < positions.start)).is_some_and(|at| *at < positions.end)
    }
}

fn is_break(letter: char) -> bool {
    matches!(letter, '\n' | '\r')
}

/// What follows a line's dashes, key and anchor.
fn value_of(line: &str) -> &str {
    let item = line.trim_start().trim_start_matches("- ").trim_start();
    let value = match item.split_once(": ") {
        Some((_, value)) if !item.starts_with(['{', '[', '#']) => value.trim_start(),
        _ => item,
    };
    value.strip_prefix('&').and_then(|rest| rest.split_once(' ')).map_or(value, |(_, value)| value.trim_start())
}

/// Where the bracket at `start` closes, and the line breaks and comments on the way.
fn extent(letters: &[char], start: usize) -> Option<(usize, Vec<usize>)> {
    let (mut depth, mut breaks, mut last, mut at) = (0_usize, Vec::new(), ',', start);
    loop {
        let letter = *letters.get(at)?;
        match letter {
            '"' | '\'' if matches!(last, '{' | '[' | ',' | ':') || (last == '\'' && letters[at - 1] == letter) => {
                loop {
                    at += 1;
                    match *letters.get(at)? {
                        '\\' if letter == '"' => at += 1,
                        other if other == letter => break,
                        _ => {}
                    }
                }
            }
            '#' if letters[at - 1].is_whitespace() => {
                let length = letters[at..].iter().position(|letter| is_break(*letter))?;
                breaks.extend(at..at + length);
                at += length;
                continue;
            }
            // A bracket that is never closed must not take in the next document, nor cost a search to the file's end.
            _ if is_break(letter) && letters[at + 1..].starts_with(&['-'; 3]) => return None,
            _ if is_break(letter) => breaks.push(at),
            '{' | '[' if depth == super::parse::DEEPEST => return None,
            '{' | '[' => depth += 1,
            '}' | ']' if depth == 1 => return Some((at, breaks)),
            '}' | ']' => depth -= 1,
            _ => {}
        }
        last = if letter.is_whitespace() { last } else { letter };
        at += 1;
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::yaml::{Source, parse};

    fn read(text: &str) -> Option<Value> {
        let mut problems = Vec::new();
        let documents = parse(&Source::new("a.yaml", text), &mut problems);
        problems.is_empty().then(|| documents[0].to_json())
    }

    #[test]
    fn brackets_may_be_indented_in_any_way() {
        let expected = json!({ "a": { "b": { "é": "} # \" x", "d": ["it's", 1] }, "e": "{\n\"f\": [\n]}\n" } });
        for pasted in [
            "{\n    \"é\": \"} # \\\" x\",\n    \"d\": [\n      \"it's\", 1\n    ]\n  }",
            "{\n    \"d\": [\"it's\", 1],\n    \"é\": \"} # \\\" x\"\n  }",
            "{\r\n\"é\": \"} # \\\" x\",\r\n\"d\": [\"it's\", 1]\r\n}",
            "&anchor { # it's }\n    é: '} # \" x', # [\n    d: ['it''s', 1],\n  } # done",
        ] {
            let text = format!("a:\n  b: {pasted}\n  e: |\n    {{\n    \"f\": [\n    ]}}\n");
            assert_eq!(read(&text), Some(expected.clone()), "{text}");
        }
    }

    #[test]
    fn what_joining_would_alter_or_cannot_close_stays_an_error() {
        assert_eq!(read("a:\n  b: {\n  c: one\n  two\n}\n"), None);
        assert_eq!(read("a:\n  b: {\n    c: 1,\n  d: 2\n---\ne: }\n"), None);
    }
}
