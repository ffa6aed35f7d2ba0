//! The digests by which the state notices that a secret has changed.
//!
//! Argon2 makes a guess at a secret slow for whoever has the state, and would make each plan as slow. So a record keeps
//! a fingerprint beside each digest, which is quick to work out, but only with the state key.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZero;
use std::sync::{Arc, Mutex, OnceLock};

use argon2::{Argon2, Params};
use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Record, State};
use crate::resource::DIGEST_PREFIX;
use crate::sync::locked;

/// Each digest under way takes 19 MiB.
const MOST_AT_ONCE: usize = 4;

pub struct Digests {
    salt: String,
    cost: Params,
    key: Option<hmac::Key>,
    /// The state's digests, by their fingerprints.
    recorded: HashMap<String, String>,
    by_secret: Mutex<HashMap<String, Arc<OnceLock<String>>>>,
    /// By digest, for the secrets that this run has seen.
    fingerprints: Mutex<HashMap<String, String>>,
}

impl Digests {
    pub fn new(state: &State, state_key: Option<&[u8; 32]>) -> Self {
        // Derived, so that it is not the key that seals, and so that two states share no fingerprint.
        let derive = |key: &[u8; 32]| {
            let purpose = format!("fingerprints:{}", state.salt);
            let derived = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), purpose.as_bytes());
            hmac::Key::new(hmac::HMAC_SHA256, derived.as_ref())
        };
        let recorded = state.records.values().flat_map(|record| &record.fingerprints);
        Self {
            salt: state.salt.clone(),
            cost: Params::DEFAULT,
            key: state_key.map(derive),
            recorded: recorded.map(|(digest, fingerprint)| (fingerprint.clone(), digest.clone())).collect(),
            by_secret: Mutex::default(),
            fingerprints: Mutex::default(),
        }
    }

    /// Where the state key is no secret, the fingerprints make a guess quick anyway, and slow digests protect nothing.
    pub fn at_least_cost(self) -> Self {
        let least = Params::new(Params::MIN_M_COST, Params::MIN_T_COST, Params::MIN_P_COST, None);
        Self { cost: least.unwrap_or_default(), ..self }
    }

    pub fn of(&self, secret: &str) -> String {
        let cell = Arc::clone(locked(&self.by_secret).entry(secret.to_owned()).or_default());
        let digest = cell.get_or_init(|| {
            let Some(fingerprint) = self.fingerprint(secret) else { return self.argon2(secret) };
            let digest = self.recorded.get(&fingerprint).cloned().unwrap_or_else(|| self.argon2(secret));
            locked(&self.fingerprints).insert(digest.clone(), fingerprint);
            digest
        });
        digest.clone()
    }

    /// Works them out on several cores, so that `of` need not.
    pub fn prepare(&self, secrets: &[&str]) {
        let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(MOST_AT_ONCE);
        std::thread::scope(|scope| {
            for share in secrets.chunks(secrets.len().div_ceil(threads).max(1)) {
                scope.spawn(|| share.iter().for_each(|secret| drop(self.of(secret))));
            }
        });
    }

    /// Gives the record a fingerprint for each of its digests that has one, and drops its others.
    pub fn note_fingerprints(&self, record: &mut Record) {
        let seen = locked(&self.fingerprints);
        let with_fingerprint = |digest: &String| {
            let fingerprint = seen.get(digest).or_else(|| record.fingerprints.get(digest))?;
            Some((digest.clone(), fingerprint.clone()))
        };
        let current: BTreeMap<_, _> = record.applied.values().flatten().filter_map(with_fingerprint).collect();
        record.fingerprints = current;
    }

    fn fingerprint(&self, secret: &str) -> Option<String> {
        Some(BASE64_STANDARD.encode(hmac::sign(self.key.as_ref()?, secret.as_bytes())))
    }

    fn argon2(&self, secret: &str) -> String {
        let mut hash = [0; 32];
        let hashed = Argon2::from(&self.cost).hash_password_into(secret.as_bytes(), self.salt.as_bytes(), &mut hash);
        hashed.expect("the salt's length was checked when the state was read");
        format!("{DIGEST_PREFIX}{}", BASE64_STANDARD.encode(hash))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::address::Address;

    const KEY: [u8; 32] = [1; 32];

    /// A state that holds the secret `hunter2` under a digest which Argon2 would not give, so that its source shows.
    fn state() -> State {
        let mut state = State::empty();
        let address = Address { kind: "Connector".into(), name: "a".into(), connection: "main".into() };
        let mut record = Record::found(address, "scope", "a", "a", None);
        let fingerprint = Digests::new(&state, Some(&KEY)).fingerprint("hunter2").unwrap();
        record.applied.insert("password".into(), Some("recorded".into()));
        record.fingerprints.insert("recorded".into(), fingerprint);
        state.records.insert(record.record_key(), Arc::new(record));
        state
    }

    #[test]
    fn only_the_same_secret_and_key_find_a_recorded_digest() {
        let state = state();
        assert_eq!(Digests::new(&state, Some(&KEY)).of("hunter2"), "recorded");
        let slow = Digests::new(&state, None).of("hunter2");
        assert!(slow.starts_with(DIGEST_PREFIX));
        assert_eq!(Digests::new(&state, Some(&[2; 32])).of("hunter2"), slow);
        assert_eq!(Digests::new(&state, Some(&KEY)).of("hunter3"), Digests::new(&state, None).of("hunter3"));
    }

    #[test]
    fn two_states_share_no_fingerprint() {
        let [one, other] = [state(), state()].map(|state| Digests::new(&state, Some(&KEY)).fingerprint("hunter2"));
        assert_ne!(one, other);
    }

    #[test]
    fn a_fingerprint_outlives_a_run_without_the_key_and_goes_with_its_digest() {
        let state = state();
        let (keyless, mut record) = (Digests::new(&state, None), Record::clone(state.records.values().next().unwrap()));
        keyless.note_fingerprints(&mut record);
        assert_eq!(record.fingerprints.len(), 1);
        record.applied.insert("password".into(), Some(keyless.of("rotated")));
        keyless.note_fingerprints(&mut record);
        assert!(record.fingerprints.is_empty());
    }
}
