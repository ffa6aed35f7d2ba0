//! Values that must be neither shown nor stored.

mod redact;
mod text;

pub use redact::{redact, remember};
pub use text::{Gap, KNOWN_AFTER_APPLY, Text};

/// What is shown in place of a secret.
pub const MASK: &str = "(secret)";

/// Whether a setting's name says that it holds a credential.
pub fn is_secret_name(name: &str) -> bool {
    const ENDINGS: [&str; 14] = [
        "password",
        "passphrase",
        "secret",
        "token",
        "credentials",
        "credentialsjson",
        "authencodedjson",
        "jaasconfig",
        "secretkey",
        "secretaccesskey",
        "privatekey",
        "accountkey",
        "keyfile",
        "userinfo",
    ];
    let letters: String = name.chars().filter(char::is_ascii_alphanumeric).collect();
    let letters = letters.to_ascii_lowercase();
    ENDINGS.iter().any(|ending| letters.ends_with(ending))
}

/// Bytes from the operating system's generator.
pub fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system provides random numbers");
    bytes
}
