//! Values that must be neither shown nor stored, and the one test of what is such a value.

mod classify;
mod encodings;
mod forms;
mod names;
mod redact;
mod source;
mod text;

pub use classify::{is_reference, is_secret, mask_typed_secrets, note_password};
pub use names::is_secret_name;
pub use redact::{masked, redact, redact_forms, remember};
pub use source::secrets_in_line;
pub use text::{Gap, KNOWN_AFTER_APPLY, Text};

/// What is shown in place of a secret.
pub const MASK: &str = "(secret)";

/// Bytes from the operating system's generator.
pub fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system provides random numbers");
    bytes
}
