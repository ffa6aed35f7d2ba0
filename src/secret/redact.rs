//! Removes secrets from text: those that this process has read, and those that their form gives away.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{PoisonError, RwLock};

use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD, Engine};

use super::MASK;
use super::encodings::in_any_spelling;
use super::forms::secrets_by_form;

/// Shorter values match ordinary words, and the gaps they left would give them away.
const SHORTEST: usize = 4;

static KNOWN: RwLock<BTreeSet<String>> = RwLock::new(BTreeSet::new());

/// Adds a secret, and each part of it that a server might quote alone.
pub fn remember(secret: &str) {
    if secret.len() < SHORTEST || KNOWN.read().unwrap_or_else(PoisonError::into_inner).contains(secret) {
        return;
    }
    let passwords = in_any_spelling(secret, &secrets_by_form).into_iter().map(|range| &secret[range]);
    let decoded = |password| percent_encoding::percent_decode_str(password).decode_utf8_lossy().into_owned();
    let lines = secret.lines().map(str::trim).filter(|line| line.len() >= 16 && !line.starts_with("-----"));
    let mut parts: Vec<_> = passwords.flat_map(|password| [password.to_owned(), decoded(password)]).collect();
    parts.extend([secret, secret.trim()].into_iter().chain(lines).map(String::from));
    // A form writes a space as `+`, which no decoder can tell from a real one.
    parts.push(secret.replace(' ', "+"));
    parts.extend([BASE64_STANDARD, BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD].map(|it| it.encode(secret)));
    parts.retain(|part| part.len() >= SHORTEST);
    KNOWN.write().unwrap_or_else(PoisonError::into_inner).extend(parts);
}

/// For text that a server wrote.
pub fn redact(text: &str) -> String {
    let known = KNOWN.read().unwrap_or_else(PoisonError::into_inner);
    let find = |text: &str| {
        let present = known.iter().filter(|secret| text.contains(*secret));
        let places = present.flat_map(|secret| text.match_indices(secret).map(|(at, _)| at..at + secret.len()));
        places.chain(secrets_by_form(text)).collect()
    };
    // Text is often redacted twice, and a secret such as `secret` is found in the mask itself.
    let mut found = in_any_spelling(text, &find);
    let masks: Vec<_> = text.match_indices(MASK).map(|(at, _)| at..at + MASK.len()).collect();
    found.retain(|it| !masks.iter().any(|mask| mask.start <= it.start && it.end <= mask.end));
    masked(text, found)
}

/// For text that readers can compare with the specs, where a gap would give away a secret that is also a name.
pub fn redact_forms(text: &str) -> String {
    masked(text, in_any_spelling(text, &secrets_by_form))
}

/// The text with one mask for each run of ranges that touch.
pub fn masked(text: &str, mut secrets: Vec<Range<usize>>) -> String {
    secrets.sort_by_key(|range| range.start);
    let (mut shown, mut end) = (String::new(), None);
    for range in secrets {
        if end.is_none_or(|end| range.start > end) {
            shown += &text[end.unwrap_or(0)..range.start];
            shown += MASK;
        }
        end = end.max(Some(range.end));
    }
    shown + &text[end.unwrap_or(0)..]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn a_secret_is_removed_however_it_is_encoded() {
        remember("p@ss \"w0rd\"");
        let echoed = r#"p@ss "w0rd", p@ss \"w0rd\", p%40ss%20%22w0rd%22, cEBzcyAidzByZCI="#;
        assert_eq!(redact(echoed), "(secret), (secret), (secret), (secret)");

        remember("a&b/ü'<😀 %41");
        for spelling in [
            r"a\u0026b/ü'\u003c😀 %41",
            r"a&b\/\u00FC\u0027<\uD83D\uDE00 %41",
            r"a\x26b/\xfc\'<😀 %41",
            "a%26b%2F%C3%BC%27%3C%F0%9F%98%80%20%2541",
            "a%26b/%c3%bc'%3c%f0%9f%98%80+%2541",
            "a%2526b%252F%25C3%25BC%2527%253C%25F0%259F%2598%2580%2520%252541",
            "a&amp;b/ü&#39;&lt;😀 %41",
            "a&#x26;b&#x2F;&#252;&#039;&#60;&#128512; %41",
            "a&amp;b&sol;&uuml;&apos;&lt;😀 &percnt;41",
            r"a\\u0026b/ü&#x27;\\u003c😀 %41",
        ] {
            assert_eq!(redact(&format!("bad [{spelling}] here")), "bad [(secret)] here", "{spelling}");
        }
    }

    #[test]
    fn the_password_of_a_known_url_is_removed_where_it_stands_alone() {
        remember("mongodb://app:l0ne%40ly@db");
        assert_eq!(redact("app cannot log in with l0ne@ly"), "app cannot log in with (secret)");
    }

    #[test]
    fn a_secret_that_was_never_known_is_removed_by_its_form() {
        for (text, expected) in [
            (
                "No driver for jdbc:x://db?password=n1&ssl=true now",
                "No driver for jdbc:x://db?password=(secret)&ssl=true now",
            ),
            ("at mongodb://app:n/2@x@db/app, twice", "at mongodb://app:(secret)@db/app, twice"),
            ("Server=db;Pwd={n;3}}x};Encrypt=yes", "Server=db;Pwd={(secret)};Encrypt=yes"),
            ("Server=db;Password=n 4;Encrypt=yes", "Server=db;Password=(secret);Encrypt=yes"),
            (r#"{"m":"{\"password\":\"n5\"}"}"#, r#"{"m":"{\"password\":\"(secret)\"}"}"#),
            ("u=db%3Fpassword%3Dn6%26a%3Db", "u=db%3Fpassword%3D(secret)%26a%3Db"),
            ("sent Authorization: Bearer n7 to it", "sent Authorization: Bearer (secret) to it"),
            ("Authorization: Custom n9 was refused", "Authorization: (secret) was refused"),
            ("jdbc:oracle:thin:scott/n8@db failed", "jdbc:oracle:thin:scott/(secret)@db failed"),
            ("-----BEGIN PRIVATE KEY-----\nMIIE\nvQ", "-----BEGIN PRIVATE KEY-----(secret)"),
        ] {
            assert_eq!(redact(text), expected);
            assert_eq!(redact(expected), expected);
        }
    }

    #[test]
    fn advice_and_ordinary_errors_stay_whole() {
        for text in [
            "export DB_PASSWORD=VALUE",
            "connection.password: Missing required configuration",
            "Access denied for user 'a'@'b' (using password: YES)",
            "Basic authentication needs a Bearer token",
            "GET https://api/v2/keys?page_token=abcdefgh12 -> 200",
            "Connector/X-Token: it has vanished",
        ] {
            assert_eq!(redact_forms(text), text);
        }
    }

    const PIECES: &str = "(password|sig|oracle:thin|://|Bearer |Cookie|-----BEGIN PRIVATE KEY-----|\\\\u|%C3|&#|\\$[({]|@//|\
        secret\\.|[=:@;&?/\\\\%\"'{}()<> \n,|é😀a1]){0,16}";

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..Config::default() })]

        #[test]
        fn no_text_makes_a_search_panic(text in PIECES) {
            redact(&text);
            crate::secret::is_secret("config.headers", &text);
            masked(&text, crate::secret::secrets_in_line(&text, 0..text.len()));
        }
    }
}
