//! The two forms that a secret takes in the state: a digest, or sealed.

use base64::prelude::{BASE64_STANDARD, Engine};
use chacha20poly1305::aead::{Aead, KeyInit};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};

use super::digests::Digests;
use super::{Edit, Record, State};
use crate::resource::DIGEST_PREFIX;
use crate::secret::{Gap, Text, is_secret, random_bytes};

pub const KEY_VARIABLE: &str = "RECONCILE_STATE_KEY";
const SEAL_PREFIX: &str = "xchacha20poly1305:";
const NONCE_LENGTH: usize = 24;

pub struct Vault {
    pub digests: Digests,
    /// Or why there is none.
    cipher: Result<XChaCha20Poly1305, String>,
}

impl Vault {
    /// The sandbox reads no secret, so it seals its made-up ones with a fixed key.
    pub fn new(state: &State, sandboxed: bool) -> Self {
        let key = if sandboxed { Ok([0; 32]) } else { key_from_environment() };
        let digests = Digests::new(state, key.as_ref().ok());
        let digests = if sandboxed && state.began_in_the_sandbox() { digests.at_least_cost() } else { digests };
        let mut vault = Self { digests, cipher: key.map(|key| XChaCha20Poly1305::new(&key.into())) };
        // Sealing with a second key would leave a state that no one key opens.
        if let Some(Text::Withheld(Gap::Missing(reason))) =
            state.records.values().flat_map(|record| record.sealed.values()).next().map(|sealed| vault.open(sealed))
        {
            vault.cipher = Err(reason);
        }
        vault
    }

    pub fn generate_key() -> String {
        BASE64_STANDARD.encode(random_bytes::<32>())
    }

    /// The edits that turn into digests the secrets which release 0.1.0 recorded in clear.
    pub fn digest_clear_secrets(&self, state: &State) -> Vec<Edit> {
        let is_clear = |path: &str, value: &Option<String>| {
            value.as_ref().is_some_and(|value| !value.starts_with(DIGEST_PREFIX) && is_secret(path, value))
        };
        let digest_all = |record: &mut Record| {
            for (_, value) in record.applied.iter_mut().filter(|(path, value)| is_clear(path, value)) {
                *value = value.as_deref().map(|secret| self.digests.of(secret));
            }
        };
        let records = state.records.values().filter(|it| it.applied.iter().any(|(path, value)| is_clear(path, value)));
        records.filter_map(|record| Some(Edit::revise(record, digest_all)?.1)).collect()
    }

    /// Why nothing can be sealed, if that is so.
    pub fn missing_key(&self) -> Option<&str> {
        self.cipher.as_ref().err().map(String::as_str)
    }

    pub fn seal(&self, secret: &str) -> Result<String, Gap> {
        let cipher = self.cipher.as_ref().map_err(|reason| Gap::Missing(reason.clone()))?;
        let nonce = random_bytes::<NONCE_LENGTH>();
        let sealed = cipher
            .encrypt(&nonce.into(), secret.as_bytes())
            .map_err(|_| Gap::Missing("the secret is too long to seal".into()))?;
        Ok(format!("{SEAL_PREFIX}{}", BASE64_STANDARD.encode([nonce.as_slice(), &sealed].concat())))
    }

    pub fn open(&self, sealed: &str) -> Text {
        let cipher = match &self.cipher {
            Ok(cipher) => cipher,
            Err(reason) => return Text::Withheld(Gap::Missing(reason.clone())),
        };
        let opened = || {
            let bytes = BASE64_STANDARD.decode(sealed.strip_prefix(SEAL_PREFIX)?).ok()?;
            let (nonce, body) = bytes.split_first_chunk::<NONCE_LENGTH>()?;
            String::from_utf8(cipher.decrypt(&XNonce::from(*nonce), body).ok()?).ok()
        };
        let wrong_key = format!("{KEY_VARIABLE} does not open the secrets in this state; set the key that sealed them");
        opened().map_or(Text::Withheld(Gap::Missing(wrong_key)), Text::secret)
    }
}

fn key_from_environment() -> Result<[u8; 32], String> {
    let key = Text::from_environment(KEY_VARIABLE);
    let key = key.reveal().map_err(|gap| format!("{gap} (for a new state, `reconcile state keygen` prints a key)"))?;
    let bytes = BASE64_STANDARD.decode(key.trim()).ok().and_then(|bytes| <[u8; 32]>::try_from(bytes).ok());
    bytes.ok_or_else(|| format!("{KEY_VARIABLE} is not a key that `reconcile state keygen` printed"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digests_are_cheap_only_in_a_sandbox_that_began_the_state() {
        let (earlier, mut own) = (State::empty(), State::empty());
        own.begin_in_the_sandbox();
        let is_slow = |state: &State, sandboxed| {
            Vault::new(state, sandboxed).digests.of("hunter2") == Digests::new(state, None).of("hunter2")
        };
        assert_eq!([is_slow(&own, true), is_slow(&own, false), is_slow(&earlier, true)], [false, true, true]);
    }
}
