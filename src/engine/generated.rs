//! A secret that the tool makes up where the spec gives none, such as a user's password.
//!
//! A new one is sealed beside the old before it is sent, and takes its place once the server has answered. So at any
//! moment the state holds the one that works.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use crate::resource::{Change, Desired, Effect, KindInfo};
use crate::secret::{Gap, KNOWN_AFTER_APPLY, MASK, Text, random_bytes};
use crate::state::{Record, Vault};

/// The path of the kind's secret, unless the spec gives it.
pub fn path(info: &KindInfo, desired: &Desired) -> Option<&'static str> {
    info.generated_secret.filter(|path| !desired.fields.contains_key(*path))
}

/// The output that holds a new secret until its write is answered.
pub fn next(path: &str) -> String {
    format!("next_{path}")
}

pub fn renewal(path: &str) -> Change {
    let effect = Effect::Risk(format!("the earlier {path} stops working"));
    Change { unknown: true, effect, ..Change::new(path, Some(MASK), Some(KNOWN_AFTER_APPLY)) }
}

/// The write that an earlier run left in doubt: of a new secret, or of one that the spec gave for a while.
pub fn unfinished(info: &KindInfo, desired: &Desired, record: &Record) -> Option<Change> {
    let path = path(info, desired)?;
    let was_overwritten = record.sealed.contains_key(path) && record.applied.contains_key(path);
    (was_overwritten || record.sealed.contains_key(&next(path))).then(|| renewal(path))
}

/// Keeps one that may have been sent already. Without a key it does nothing, and `to_send` says so.
pub fn seal_next(record: &mut Record, path: &str, vault: &Vault) {
    let fresh = BASE64_URL_SAFE_NO_PAD.encode(random_bytes::<24>()).replace(['-', '_'], "0");
    if let Ok(sealed) = vault.seal(&fresh) {
        record.sealed.entry(next(path)).or_insert(sealed);
    }
}

/// For `Target::secrets` in a write.
pub fn to_send(info: &KindInfo, record: Option<&Record>, vault: &Vault) -> BTreeMap<String, Text> {
    let open = |path: &str| {
        let sealed = record.and_then(|record| record.sealed.get(&next(path)).or(record.sealed.get(path)));
        let lack = || vault.missing_key().map_or_else(|| format!("the state holds no `{path}` for it"), String::from);
        (path.to_owned(), sealed.map_or_else(|| Text::Withheld(Gap::Missing(lack())), |sealed| vault.open(sealed)))
    };
    info.generated_secret.map(open).into_iter().collect()
}

/// The server has taken the secret.
pub fn note_sent(record: &mut Record, info: &KindInfo, desired: &Desired) {
    let Some(path) = info.generated_secret else { return };
    match record.sealed.remove(&next(path)) {
        _ if desired.fields.contains_key(path) => record.sealed.clear(),
        Some(sealed) => drop(record.sealed.insert(path.to_owned(), sealed)),
        None => {}
    }
}
