//! Finds credentials in a text by their form alone: in URLs, connection strings, headers, JSON and key files.

use std::borrow::Cow;
use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::names::{is_password_name, is_secret_name};
use super::{KNOWN_AFTER_APPLY, MASK};

/// Stands for each byte of a reference, so that positions stay as they are.
pub(super) const BLANK: char = '\u{1}';
/// No name, reference or user info is looked for beyond this many bytes, which keeps a scan linear.
const REACH: usize = 512;
/// An opaque value of this length is taken for a key.
const KEY_LENGTH: usize = 20;
const TOKEN_PREFIXES: [&str; 8] = ["ghp_", "ghs_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "sk_live_", "hvs."];
const WEBHOOKS: [&str; 3] = ["hooks.slack.com/services/", "discord.com/api/webhooks/", ".office.com/webhookb2/"];

/// Whether it is a number or a short word, as most settings are.
pub(super) fn is_formless(text: &str) -> bool {
    let is_plain = |byte: &u8| matches!(byte, b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'.' | b',' | b'-' | b'_');
    text.len() < KEY_LENGTH && text.as_bytes().iter().all(is_plain)
}

/// Where the secrets are. The ranges may overlap.
pub(super) fn secrets_by_form(text: &str) -> Vec<Range<usize>> {
    if is_formless(text) {
        return Vec::new();
    }
    let text = &*without_references(text);
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut scanned = 0;
    for (at, byte) in text.bytes().enumerate() {
        let candidate = match byte {
            _ if at < scanned => None,
            b'=' => assignment(text, at),
            b':' if text[at..].starts_with("://") => url(text, at),
            b':' => json_member(text, at)
                .or_else(|| oracle_login(text, at))
                .or_else(|| header(text, at))
                .or_else(|| yaml_line(text, at))
                .or_else(|| user_flag(text, at)),
            b'@' => driver_login(text, at),
            b'>' => xml_element(text, at),
            b'-' => private_key(text, at),
            b'B' | b'b' => authorization(text, at),
            b'e' | b'g' | b'h' | b's' | b'x' => issued_token(text, at),
            _ => None,
        };
        if let Some(range) = candidate.filter(|range| !is_stand_in(&text[range.clone()])) {
            scanned = range.end;
            found.push(range);
        }
    }
    found
}

/// Blanks what only points at a value: `${file:/run/db:password}`, `$(secret.NAME)`, and this tool's own masks.
pub(super) fn without_references(text: &str) -> Cow<'_, str> {
    let mut blanked = Cow::Borrowed(text);
    let mut scanned = 0;
    for (at, _) in text.match_indices(['$', '(']) {
        if let Some(length) = reference_length(ahead(text, at)).filter(|_| at >= scanned) {
            scanned = at + length;
            blanked.to_mut().replace_range(at..scanned, &BLANK.to_string().repeat(length));
        }
    }
    blanked
}

fn reference_length(text: &str) -> Option<usize> {
    if text.starts_with("${") {
        // A shell's `${NAME:-default}` holds a value.
        return text.find('}').filter(|end| !text[..*end].contains(":-")).map(|end| end + 1);
    }
    let Some(expression) = text.strip_prefix("$(") else {
        return [MASK, KNOWN_AFTER_APPLY].into_iter().find(|mask| text.starts_with(mask)).map(str::len);
    };
    let inside = &expression[..expression.find(')')?];
    let (source, _) = inside.split_once('.')?;
    (matches!(source, "secret" | "env" | "var" | "each") || source.contains('/')).then(|| inside.len() + "$()".len())
}

/// Whether it is nothing, a reference, a switch, or what a server or a manual puts in a secret's place.
pub(super) fn is_stand_in(value: &str) -> bool {
    const WORDS: [&str; 7] = ["true", "false", "null", "[hidden]", "[redacted]", "<redacted>", "<masked>"];
    let value = value.trim().trim_end_matches([',', ';', '`']);
    let is_reference = value.contains(BLANK) && value.chars().all(|it| it == BLANK || ":\"')}] ".contains(it));
    is_reference
        || value.chars().all(|letter| "*•.…?".contains(letter))
        || value == "VALUE"
        || WORDS.iter().any(|word| value.eq_ignore_ascii_case(word))
}

fn ahead(text: &str, at: usize) -> &str {
    &text[at..text.floor_char_boundary(at + REACH)]
}

/// What precedes the name that ends the text, and that name.
pub(super) fn split_name(text: &str) -> (&str, &str) {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
    text.split_at(text.len() - text.bytes().rev().take(REACH).take_while(is_part).count())
}

fn until(text: &str, start: usize, ends: impl Fn(char) -> bool) -> Range<usize> {
    start..text[start..].find(ends).map_or(text.len(), |length| start + length)
}

pub(super) fn after_spaces(text: &str, at: usize) -> usize {
    until(text, at, |letter| letter != ' ' && letter != '\t').end
}

/// The inside of quotes, or of ODBC's braces. A backslash escapes the closing mark, and so does doubling it.
pub(super) fn quoted(text: &str, at: usize) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    let closing = match bytes.get(at)? {
        b'{' => b'}',
        quote @ (b'"' | b'\'') => *quote,
        _ => return None,
    };
    let mut end = at + 1;
    while let Some(byte) = bytes.get(end) {
        match *byte {
            b'\\' => end += 2,
            byte if byte == closing && bytes.get(end + 1) == Some(&closing) => end += 2,
            byte if byte == closing => break,
            _ => end += 1,
        }
    }
    Some(at + 1..end.min(text.len()))
}

/// `password: X` as a whole line. In a message, more words would follow.
fn yaml_line(text: &str, at: usize) -> Option<Range<usize>> {
    let (before, name) = split_name(&text[..at]);
    let starts_line = before.trim_end_matches(' ').chars().next_back().is_none_or(|letter| letter == '\n');
    if !starts_line || name.contains('.') || !is_password_name(name) {
        return None;
    }
    let start =
        Some(after_spaces(text, at + 1)).filter(|start| *start > at + 1 && !text[*start..].starts_with(['|', '>']))?;
    let line = until(text, start, |letter| letter == '\n' || letter == '\r');
    quoted(text, start).or_else(|| (!text[line.clone()].trim_end().contains(' ')).then_some(line))
}

/// `curl -u app:X`.
fn user_flag(text: &str, at: usize) -> Option<Range<usize>> {
    let before = split_name(&text[..at]).0.trim_end_matches(['"', '\'']);
    let follows_flag = [" -u ", " --user ", " --user="].iter().any(|flag| before.ends_with(flag));
    follows_flag.then(|| until(text, at + 1, |letter| letter.is_whitespace() || "\"'".contains(letter)))
}

/// `password=X` in a URL's query, an ODBC, ADO or Azure connection string, JAAS, or a properties file.
fn assignment(text: &str, at: usize) -> Option<Range<usize>> {
    let (before, name) = split_name(text[..at].trim_end_matches(' '));
    let start = after_spaces(text, at + 1);
    let opener = before.trim_end_matches(' ').chars().next_back().unwrap_or('\n');
    let in_query = before.ends_with(['?', '&']) || before.ends_with("&amp;");
    let is_one_of = |names: &[&str]| names.iter().any(|other| name.eq_ignore_ascii_case(other));
    let is_signature =
        (in_query || before.is_empty()) && is_one_of(&["sig", "signature", "x-amz-signature", "x-goog-signature"]);
    let may_be_key = in_query && is_one_of(&["key", "code", "auth"]);
    if !(is_secret_name(name) || is_signature || may_be_key) || text[start..].starts_with(['=', '>']) {
        return None;
    }
    if let Some(inside) = quoted(text, start) {
        // In `"url?password="`, the quote ends an empty value.
        return (!in_query || !text[inside.start..].starts_with([',', '}'])).then_some(inside);
    }
    let value = match opener {
        _ if in_query => until(text, at + 1, |letter| letter.is_whitespace() || "&\"".contains(letter)),
        ';' | '\n' => until(text, start, |letter| ";\"\r\n".contains(letter)),
        _ => until(text, start, |letter| letter.is_whitespace() || ";\"".contains(letter)),
    };
    let is_spaced = text[..at].ends_with(' ') || start > at + 1;
    let is_listed = in_query || ";\n,{(:\"'".contains(opener);
    // Protobuf numbers its fields so, and SQL compares its columns so.
    let is_field_number = value.len() <= 3 && text[value.clone()].bytes().all(|byte| byte.is_ascii_digit());
    let is_column = || is_secret_name(&text[value.clone()]) && text[value.clone()].contains('.');
    let counts = match is_listed {
        true => !may_be_key || value.len() >= KEY_LENGTH,
        false => !is_spaced && !is_column() && (is_password_name(name) || value.len() >= 8),
    };
    (counts && (in_query || !is_field_number)).then_some(value)
}

/// The password of `scheme://user:X@host`, a token in the user's place, or the path of a webhook.
fn url(text: &str, at: usize) -> Option<Range<usize>> {
    let start = at + "://".len();
    let rest = ahead(text, start).split(|letter: char| letter.is_whitespace() || letter == '"').next()?;
    if let Some(path) = WEBHOOKS.iter().find_map(|hook| Some(rest.find(hook)? + hook.len())) {
        return Some(start + path..start + rest.len());
    }
    let first_at = rest.find('@')?;
    let user = rest.find([':', '/', '?', ';', '#', '[']).filter(|end| rest[*end..].starts_with(':'));
    let password = user.and_then(|colon| {
        let sign = colon + rest[colon..].find('@')?;
        let host_end = until(rest, sign, |letter| letter == '/' || letter == '?').end;
        // Nobody escapes a typed password, so only a port tells that the `@` belongs to a later part.
        let port = rest[colon + 1..sign].split_once(['/', '?', ';', ',']).map(|(port, _)| port);
        let is_port = |port: &str| !port.is_empty() && port.chars().all(|it| it.is_ascii_digit() || it == BLANK);
        (!port.is_some_and(is_port)).then_some(start + colon + 1..start + rest[..host_end].rfind('@')?)
    });
    let is_web = text[..at].ends_with("http") || text[..at].ends_with("https");
    let is_token = is_web && first_at >= KEY_LENGTH && !rest[..first_at].contains([':', '/', '?']);
    password.or(is_token.then_some(start..start + first_at))
}

/// `jdbc:oracle:thin:scott/X@db`.
fn oracle_login(text: &str, at: usize) -> Option<Range<usize>> {
    let (before, _driver) = split_name(&text[..at]);
    before.get(before.len().checked_sub("oracle:".len())?..).filter(|it| it.eq_ignore_ascii_case("oracle:"))?;
    let rest = ahead(text, at);
    let start = at + rest.find(['/', '@', ' ']).filter(|end| rest[*end..].starts_with('/'))? + 1;
    quoted(text, start).or_else(|| Some(start..start + ahead(text, start).split(' ').next()?.rfind('@')?))
}

/// `scott/X@//db` and `scott/X@(DESCRIPTION=…)` for Oracle, and `app:X@tcp(db)` for MySQL.
fn driver_login(text: &str, at: usize) -> Option<Range<usize>> {
    let addresses = [("@//", '/'), ("@(DESCRIPTION", '/'), ("@tcp(", ':'), ("@unix(", ':')];
    let (_, joint) = addresses.into_iter().find(|(address, _)| text[at..].starts_with(address))?;
    let login = text[text.ceil_char_boundary(at.saturating_sub(REACH))..at].rsplit([' ', '"', '\n']).next()?;
    Some(at - login.split_once(joint)?.1.len()..at)
}

/// `"private_key": "X"`.
fn json_member(text: &str, at: usize) -> Option<Range<usize>> {
    let (before, name) = split_name(text[..at].trim_end_matches(' ').strip_suffix(['"', '\''])?);
    let start = after_spaces(text, at + 1);
    let is_member = before.ends_with(['"', '\'']) && text[start..].starts_with(['"', '\'']) && is_secret_name(name);
    is_member.then(|| quoted(text, start)).flatten().map(|value| without_scheme(text, value))
}

/// `<password>X</password>`.
fn xml_element(text: &str, at: usize) -> Option<Range<usize>> {
    let (before, name) = split_name(&text[..at]);
    let length = (before.ends_with('<') && is_secret_name(name)).then(|| ahead(text, at).find("</")).flatten()?;
    Some(at + 1..at + length)
}

/// `Authorization: X` and `X-Api-Key: X`. Other words before a colon are too common in sentences.
fn header(text: &str, at: usize) -> Option<Range<usize>> {
    let (before, name) = split_name(&text[..at]);
    let is_standard = ["Authorization", "Cookie", "apikey"].iter().any(|other| name.eq_ignore_ascii_case(other));
    let is_custom = || {
        let capitals = name.split('-').all(|word| word.starts_with(|letter: char| letter.is_ascii_uppercase()));
        name.contains('-') && !name.contains('.') && (capitals || name.starts_with("x-") || name == "api-key")
    };
    // An address, such as `ApiKey/X-Token`, starts many a message.
    if !(is_standard || (is_custom() && is_secret_name(name))) || before.ends_with(['/', '@']) {
        return None;
    }
    let value = header_value(text, at);
    // In a message, a sentence goes on after it. A scheme that is not known takes one word more.
    let is_whole = value.start == after_spaces(text, at + 1) && !text[value.start..].starts_with(BLANK);
    let has_scheme = is_whole && name.eq_ignore_ascii_case("Authorization");
    let end = text[value.clone()].match_indices(' ').nth(usize::from(has_scheme)).map(|(space, _)| value.start + space);
    Some(value.start..end.filter(|_| !name.to_ascii_lowercase().ends_with("cookie")).unwrap_or(value.end))
}

/// What follows the colon at `at`, in a list of headers.
pub(super) fn header_value(text: &str, at: usize) -> Range<usize> {
    let start = after_spaces(text, at + 1);
    without_scheme(text, quoted(text, start).unwrap_or_else(|| until(text, start, |it| ",|\"\r\n".contains(it))))
}

fn without_scheme(text: &str, value: Range<usize>) -> Range<usize> {
    const SCHEMES: [&str; 10] =
        ["basic", "bearer", "token", "apikey", "splunk", "digest", "negotiate", "oauth", "ssws", "geniekey"];
    let words = text[value.clone()].split_once(' ');
    let is_scheme = |word: &str| SCHEMES.iter().any(|scheme| word.eq_ignore_ascii_case(scheme));
    let scheme = words.filter(|(first, rest)| is_scheme(first) || (first.len() <= 12 && rest.starts_with(BLANK)));
    value.start + scheme.map_or(0, |(scheme, _)| scheme.len() + 1)..value.end
}

/// `Bearer X` and `Basic X` without their header, where X is no ordinary word.
fn authorization(text: &str, at: usize) -> Option<Range<usize>> {
    let scheme = ["earer ", "asic "].into_iter().find(|scheme| text[at + 1..].starts_with(scheme))?;
    let range = until(text, at + 1 + scheme.len(), |it| !it.is_ascii_alphanumeric() && !"-._~+/=".contains(it));
    let token = text[range.clone()].trim_end_matches('.');
    let is_credential = match scheme {
        "asic " => BASE64_STANDARD.decode(token).is_ok_and(|pair| pair.is_ascii() && pair.contains(&b':')),
        _ => token.len() >= KEY_LENGTH || (token.len() >= 8 && token.contains(|it: char| it.is_ascii_digit())),
    };
    is_credential.then_some(range)
}

/// A JSON Web Token, or a token whose issuer gives it a prefix for the sake of scanners.
fn issued_token(text: &str, at: usize) -> Option<Range<usize>> {
    let is_jwt = text[at..].starts_with("eyJ");
    let starts_word = !text[..at].ends_with(|letter: char| letter.is_ascii_alphanumeric() || "-._".contains(letter));
    if !starts_word || !(is_jwt || TOKEN_PREFIXES.iter().any(|prefix| text[at..].starts_with(prefix))) {
        return None;
    }
    let range = until(text, at, |letter| !letter.is_ascii_alphanumeric() && !"-._".contains(letter));
    let token = &text[range.clone()];
    let is_opaque = token.len() >= KEY_LENGTH && token.contains(|letter: char| letter.is_ascii_uppercase());
    (is_opaque && (!is_jwt || token.matches('.').count() >= 2)).then_some(range)
}

/// The body of a PEM or PGP private key, to the end of the text if it was cut short.
pub(super) fn private_key(text: &str, at: usize) -> Option<Range<usize>> {
    const BEGIN: &str = "-----BEGIN ";
    let label = text[at..].starts_with(BEGIN).then(|| ahead(text, at + BEGIN.len()).split_once("-----")).flatten()?.0;
    let start = label.contains("PRIVATE KEY").then(|| at + BEGIN.len() + label.len() + "-----".len())?;
    Some(start..text[start..].find("-----END").map_or(text.len(), |length| start + length))
}
