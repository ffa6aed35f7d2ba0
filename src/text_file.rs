//! Every text file becomes a string here: UTF-16 if its byte order mark says so, and otherwise UTF-8.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const LARGEST_FILE: u64 = 64 << 20;

/// It never quotes the file, which may hold secrets.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("not {encoding} text, from line {line}")]
pub struct NotText {
    encoding: &'static str,
    line: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is larger than 64 MiB")]
    TooLarge,
    #[error("it is {0}; save it as UTF-8")]
    NotText(#[from] NotText),
}

/// The text, without its byte order mark.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    // Parsers take a NUL for the end of the file, and would drop what follows.
    let bad_byte = if malformed { text.find(['\0', char::REPLACEMENT_CHARACTER]) } else { text.find('\0') };
    match bad_byte {
        Some(at) => Err(NotText { encoding: encoding.name(), line: text[..at].split('\n').count() }),
        None => Ok(text),
    }
}

/// For the files of Java's tools, whose own encoding is Latin-1 and which release 0.1.0 read as that.
pub fn decode_or_latin_1(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    decode(bytes)
        .or_else(|error| if bytes.contains(&0) { Err(error) } else { Ok(encoding_rs::mem::decode_latin1(bytes)) })
}

pub fn read(path: impl AsRef<Path>) -> Result<String, ReadError> {
    Ok(decode(&read_bytes(path)?)?.into_owned())
}

/// For a file that may turn out not to be text, such as a key store.
pub fn read_bytes(path: impl AsRef<Path>) -> Result<Vec<u8>, ReadError> {
    let mut bytes = Vec::new();
    File::open(path)?.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST_FILE { Err(ReadError::TooLarge) } else { Ok(bytes) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_java_may_be_in_latin_1_too() {
        for bytes in [&b"\xe9"[..], b"\xc3\xa9", b"\xff\xfe\xe9\0"] {
            assert_eq!(decode_or_latin_1(bytes).as_deref(), Ok("é"), "{bytes:?}");
        }
        assert!(decode_or_latin_1(b"a\0b\0").is_err());
    }

    #[test]
    fn only_the_mark_tells_the_encoding() {
        for bytes in [&b"\xc3\xa9"[..], b"\xef\xbb\xbf\xc3\xa9", b"\xff\xfe\xe9\0", b"\xfe\xff\0\xe9"] {
            assert_eq!(decode(bytes).as_deref(), Ok("é"), "{bytes:?}");
        }
        for (what, bytes, encoding, line) in [
            ("Latin-1", &b"a\n\xe9\n"[..], "UTF-8", 2),
            ("UTF-16 without a mark", b"a\0b\0", "UTF-8", 1),
            ("UTF-16 cut short", b"\xff\xfe\n\0b", "UTF-16LE", 2),
            ("half a surrogate pair", b"\xfe\xff\xd8\x3d\0a", "UTF-16BE", 1),
            ("UTF-32", b"\xff\xfe\0\0a\0\0\0", "UTF-16LE", 1),
        ] {
            assert_eq!(decode(bytes), Err(NotText { encoding, line }), "{what}");
        }
    }
}
