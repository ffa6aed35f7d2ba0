//! Removes every secret that this process has read from text that a server wrote.

use std::sync::{PoisonError, RwLock};

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::MASK;

/// Shorter values match ordinary words, and the gaps they left would give them away.
const SHORTEST: usize = 4;

/// Longest first, so that a secret that contains another goes whole.
static SPELLINGS: RwLock<Vec<String>> = RwLock::new(Vec::new());

/// Adds a secret, in each spelling that a server might echo.
pub fn remember(secret: &str) {
    if secret.len() < SHORTEST {
        return;
    }
    let quoted = serde_json::Value::from(secret).to_string();
    let mut spellings = vec![
        secret.to_owned(),
        quoted[1..quoted.len() - 1].to_owned(),
        utf8_percent_encode(secret, NON_ALPHANUMERIC).to_string(),
        url::form_urlencoded::byte_serialize(secret.as_bytes()).collect(),
        BASE64_STANDARD.encode(secret),
    ];
    // A trace may quote one line of a key file.
    spellings.extend(secret.lines().map(str::trim).filter(|line| line.len() >= 16).map(String::from));

    let mut known = SPELLINGS.write().unwrap_or_else(PoisonError::into_inner);
    for spelling in spellings {
        if !known.contains(&spelling) {
            let at = known.partition_point(|other| other.len() > spelling.len());
            known.insert(at, spelling);
        }
    }
}

pub fn redact(text: &str) -> String {
    let known = SPELLINGS.read().unwrap_or_else(PoisonError::into_inner);
    known.iter().fold(
        text.to_owned(),
        |text, secret| {
            if text.contains(secret) { text.replace(secret, MASK) } else { text }
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_removed_however_it_is_encoded() {
        remember("p@ss \"w0rd\"");
        let echoed = r#"p@ss "w0rd", p@ss \"w0rd\", p%40ss%20%22w0rd%22, cEBzcyAidzByZCI="#;
        assert_eq!(redact(echoed), "(secret), (secret), (secret), (secret)");
    }
}
