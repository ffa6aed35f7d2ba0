//! The names by which Kafka Connect's workers can find a connector again.

use crate::resource::ProviderError;

/// Escaped, it must fit twice into the 8 KiB that a worker allows the head of a message.
const LONGEST: usize = 1024;

/// A worker passes a write on to its leader with the name unescaped, where these characters change its meaning.
pub fn survives_forwarding(name: &str) -> bool {
    !name.contains([';', '/', '\\', '%', '{', '}'])
}

/// A worker creates a connector of almost any name, and then cannot change or delete it.
pub fn check(name: &str) -> Result<(), ProviderError> {
    let flaw = match () {
        () if !survives_forwarding(name) => "holds one of ; / \\ % { }",
        () if name.contains(char::is_control) => "holds a control character",
        () if name.starts_with(' ') || name.ends_with(' ') => "begins or ends with a space",
        () if name.len() > LONGEST => "is longer than 1024 bytes",
        () => return Ok(()),
    };
    Err(ProviderError::refused(format!(
        "Connect's workers cannot address a connector whose name {flaw}; choose another"
    )))
}
