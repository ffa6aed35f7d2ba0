//! Undoes JSON, URL and HTML escapes. Encoders differ in what they escape and how, so a text is decoded before it is searched.

use std::ops::Range;

/// As when a URL is quoted in JSON that is shown on a page.
const DEEPEST: usize = 3;

/// The character that the escape at the start of a text stands for, and the escape's length.
type Escape = fn(&str) -> Option<(char, usize)>;

const ESCAPES: [(char, Escape); 3] = [('\\', backslash), ('%', percent), ('&', entity)];

const PUNCTUATION: &str = "excl quot num dollar percnt amp apos lpar rpar ast plus comma period sol colon semi lt equals \
    gt quest commat lbrack lsqb bsol rbrack rsqb Hat lowbar grave lbrace lcub verbar vert rbrace rcub NewLine Tab euro";
const PUNCTUATION_MARKS: &str = "!\"#$%&'()*+,./:;<=>?@[[\\]]^_`{{||}}\n\t€";

/// From U+00A0 on.
const LATIN_1: &str = "nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn sup2 \
    sup3 acute micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave Aacute Acirc Atilde Auml Aring \
    AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times \
    Oslash Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave aacute acirc atilde auml aring aelig ccedil egrave eacute \
    ecirc euml igrave iacute icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide oslash ugrave uacute ucirc \
    uuml yacute thorn yuml";

/// What `find` finds in the text and in each decoding of it, as ranges of the text.
pub(super) fn in_any_spelling(text: &str, find: &impl Fn(&str) -> Vec<Range<usize>>) -> Vec<Range<usize>> {
    search(text, find, DEEPEST)
}

fn search(text: &str, find: &impl Fn(&str) -> Vec<Range<usize>>, depth: usize) -> Vec<Range<usize>> {
    let mut found = find(text);
    // One kind at a time, since a secret may itself hold what looks like an escape of another kind.
    for (mark, escape) in ESCAPES.into_iter().filter(|(mark, _)| depth > 0 && text.contains(*mark)) {
        let (decoded, origins) = decode(text, mark, escape);
        if decoded.len() < text.len() {
            found.extend(search(&decoded, find, depth - 1).into_iter().map(|it| origins[it.start]..origins[it.end]));
        }
    }
    found
}

/// The decoded text, and where each of its bytes and its end were.
fn decode(text: &str, mark: char, escape: Escape) -> (String, Vec<usize>) {
    let (mut decoded, mut origins, mut at) = (String::new(), Vec::new(), 0);
    while let Some(next) = text[at..].chars().next() {
        let (letter, length) = (next == mark).then(|| escape(&text[at..])).flatten().unwrap_or((next, next.len_utf8()));
        decoded.push(letter);
        origins.resize(decoded.len(), at);
        at += length;
    }
    origins.push(at);
    (decoded, origins)
}

fn hex(text: &str, range: Range<usize>) -> Option<u32> {
    u32::from_str_radix(text.get(range).filter(|digits| !digits.starts_with('+'))?, 16).ok()
}

fn backslash(text: &str) -> Option<(char, usize)> {
    let letter = match text[1..].chars().next()? {
        'u' => {
            let second = || hex(text, 8..12).filter(|_| text[6..].starts_with("\\u"));
            let units = [hex(text, 2..6)?, second().unwrap_or(0)].map(|unit| unit as u16);
            return char::decode_utf16(units).next()?.ok().map(|letter| (letter, 6 * letter.len_utf16()));
        }
        'x' => return Some((char::from_u32(hex(text, 2..4)?)?, 4)),
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'b' => '\u{8}',
        'f' => '\u{c}',
        mark if mark.is_ascii_punctuation() => mark,
        _ => return None,
    };
    Some((letter, 2))
}

fn percent(text: &str) -> Option<(char, usize)> {
    let byte = |at: usize| hex(text, at + 1..at + 3).filter(|_| text.as_bytes()[at] == b'%').map(|byte| byte as u8);
    let bytes: Vec<_> = (0..4).map_while(|count| byte(3 * count)).collect();
    let in_utf_8 = bytes.utf8_chunks().next()?.valid().chars().next();
    // What is not UTF-8 is Latin-1, as older encoders write it.
    Some(in_utf_8.map_or((char::from(bytes[0]), 3), |letter| (letter, 3 * letter.len_utf8())))
}

fn entity(text: &str) -> Option<(char, usize)> {
    let end = text.bytes().take(12).position(|byte| byte == b';')?;
    let name = &text[1..end];
    let letter = match name.strip_prefix('#') {
        Some(number) if number.starts_with(['x', 'X']) => char::from_u32(hex(number, 1..number.len())?)?,
        Some(number) => char::from_u32(number.parse().ok()?)?,
        None => {
            let named = PUNCTUATION.split(' ').zip(PUNCTUATION_MARKS.chars()).chain(LATIN_1.split(' ').zip('\u{a0}'..));
            named.into_iter().find(|(known, _)| *known == name)?.1
        }
    };
    Some((letter, end + 1))
}
