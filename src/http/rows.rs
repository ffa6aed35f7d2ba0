//! Reads the rows of a JSON list while the rest of it is still arriving, so that a large reply is never held whole.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Deserializer;

/// Reads `{ …, "<key>": [row, …], … }` from pieces that may be cut anywhere.
pub struct Rows {
    key: &'static str,
    expecting: Expecting,
    has_list: bool,
    pending: Vec<u8>,
    /// A value that did not fit is tried again once there is this much, which keeps the work linear.
    worth_trying: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Expecting {
    FirstMember,
    NextMember,
    FirstRow,
    NextRow,
    Nothing,
}

/// The value at the start of the bytes, and what follows it.
pub fn value<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<(T, &'a [u8])> {
    let mut values = Deserializer::from_slice(bytes).into_iter();
    let value = values.next()?.ok()?;
    // A number at the very end may have more digits to come.
    Some((value, &bytes[values.byte_offset()..])).filter(|(_, rest)| !rest.is_empty())
}

fn after(mark: u8, bytes: &[u8]) -> Option<&[u8]> {
    bytes.trim_ascii_start().strip_prefix(&[mark])
}

impl Rows {
    pub fn under(key: &'static str) -> Self {
        Self { key, expecting: Expecting::FirstMember, has_list: false, pending: Vec::new(), worth_trying: 0 }
    }

    /// `row` is given bytes that start with a row. It reads that with `value`, and returns what follows.
    pub fn feed(&mut self, piece: &[u8], mut row: impl FnMut(&[u8]) -> Option<&[u8]>) {
        self.pending.extend_from_slice(piece);
        if self.pending.len() >= self.worth_trying {
            self.read(&mut row);
        }
    }

    /// Whether all that was fed is one whole document with the list in it. If not, its rows must not be used.
    pub fn finish(mut self, mut row: impl FnMut(&[u8]) -> Option<&[u8]>) -> bool {
        self.read(&mut row);
        self.has_list && self.expecting == Expecting::Nothing && self.pending.trim_ascii().is_empty()
    }

    fn read(&mut self, row: &mut impl FnMut(&[u8]) -> Option<&[u8]>) {
        let mut rest = self.pending.as_slice();
        while let Some((next, further)) = self.step(rest, row) {
            self.has_list |= next == Expecting::FirstRow;
            (self.expecting, rest) = (next, further);
        }
        self.pending.drain(..self.pending.len() - rest.len());
        self.worth_trying = 2 * self.pending.len();
    }

    /// `None` where the bytes end too soon, or are wrong. Only their end tells which.
    fn step<'b>(&self, bytes: &'b [u8], row: &mut impl FnMut(&[u8]) -> Option<&[u8]>) -> Option<(Expecting, &'b [u8])> {
        let ending = |mark, next| after(mark, bytes).map(|rest| (next, rest));
        match self.expecting {
            Expecting::FirstMember => self.member(after(b'{', bytes)?),
            Expecting::NextMember => ending(b'}', Expecting::Nothing).or_else(|| self.member(after(b',', bytes)?)),
            Expecting::FirstRow => {
                ending(b']', Expecting::NextMember).or_else(|| Some((Expecting::NextRow, row(bytes)?)))
            }
            Expecting::NextRow => {
                ending(b']', Expecting::NextMember).or_else(|| Some((Expecting::NextRow, row(after(b',', bytes)?)?)))
            }
            Expecting::Nothing => None,
        }
    }

    fn member<'b>(&self, bytes: &'b [u8]) -> Option<(Expecting, &'b [u8])> {
        let (key, rest) = value::<String>(bytes)?;
        let rest = after(b':', rest)?;
        if key == self.key {
            return Some((Expecting::FirstRow, after(b'[', rest)?));
        }
        Some((Expecting::NextMember, value::<IgnoredAny>(rest)?.1))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn in_pieces(text: &str, size: usize) -> Option<Vec<Value>> {
        let mut found = Vec::new();
        let mut rows = Rows::under("data");
        for piece in text.as_bytes().chunks(size) {
            rows.feed(piece, |bytes| value(bytes).map(|(row, rest)| (found.push(row), rest).1));
        }
        rows.finish(|bytes| value(bytes).map(|(row, rest)| (found.push(row), rest).1)).then_some(found)
    }

    #[test]
    fn the_rows_are_the_same_wherever_the_pieces_are_cut() {
        let data = json!([{ "name": "é\"]},", "data": [1] }, 1234, -1.5e10, "]", [], null]);
        let document = json!({ "total": 1234.5, "metadata": { "data": [0] }, "data": data, "next": null });
        for text in [document.to_string(), format!("{document:#}\n")] {
            for size in 1..=text.len() {
                assert_eq!(in_pieces(&text, size).as_ref(), data.as_array(), "{size}");
            }
        }
        assert_eq!(in_pieces(r#"{"data":[]}"#, 3), Some(Vec::new()));
    }

    #[test]
    fn a_document_that_is_cut_short_or_malformed_has_no_rows() {
        let whole = r#"{"kind":"list","data":[{"a":1},{"a":2}],"next":null}"#;
        let wrong = [
            r#"{"kind":"list"}"#,
            r#"{"data":null}"#,
            r#"{"data":[1,]}"#,
            r#"{"data":[1 2]}"#,
            r#"{"data":[]}x"#,
            "<html>",
        ];
        for text in (0..whole.len()).map(|end| &whole[..end]).chain(wrong) {
            assert_eq!(in_pieces(text, 5), None, "{text}");
        }
    }
}
