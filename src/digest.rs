//! Digests that tell values apart. A secret's is made by `state::Vault`.

use sha2::{Digest, Sha256};

/// SHA-256, in hexadecimal.
pub fn whole(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The first 16 digits of that.
pub fn short(bytes: impl AsRef<[u8]>) -> String {
    whole(bytes)[..16].to_owned()
}
