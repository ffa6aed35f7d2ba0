//! A row that names a JAR or ZIP file. The server says nothing of its content, so the record keeps its digest.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use sha2::{Digest, Sha256};

use super::{Row, Table, Type};
use crate::resource::{AnySpec, Diff, Effect, Live, Target};
use crate::secret::Text;
use crate::sync::locked;

/// A file's path, length and time of change.
type Stamp = (PathBuf, u64, Option<SystemTime>);

/// A spec is decoded many times in a run, and its file may be large.
static DIGESTS: Mutex<BTreeMap<Stamp, String>> = Mutex::new(BTreeMap::new());

/// `JAR` or `ZIP`.
pub fn format(path: &Path) -> Option<String> {
    Some(path.extension()?.to_str()?.to_uppercase()).filter(|ending| ending == "JAR" || ending == "ZIP")
}

pub fn read_digest(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher, mut piece) = (File::open(path)?, Sha256::new(), vec![0; 64 << 10]);
    loop {
        match file.read(&mut piece)? {
            0 => break,
            count => hasher.update(&piece[..count]),
        }
    }
    Ok(hasher.finalize().iter().fold("sha256:".to_owned(), |text, byte| format!("{text}{byte:02x}")))
}

/// The digest, or why the file cannot be uploaded.
pub(super) fn digest(path: &Path) -> Result<String, String> {
    let unreadable = |error: io::Error| format!("cannot read {}: {error}", path.display());
    format(path).ok_or("the file's name must end in .jar or .zip")?;
    let about = path.metadata().map_err(unreadable)?;
    if !about.is_file() || about.len() == 0 {
        return Err(format!("{} is empty, or is no file", path.display()));
    }
    let stamp = (path.to_owned(), about.len(), about.modified().ok());
    if let Some(digest) = locked(&DIGESTS).get(&stamp) {
        return Ok(digest.clone());
    }
    let digest = read_digest(path).map_err(unreadable)?;
    locked(&DIGESTS).insert(stamp, digest.clone());
    Ok(digest)
}

impl Table {
    pub(super) fn archive(&self) -> Option<&Row> {
        self.rows.iter().find(|row| row.of == Type::Archive)
    }

    /// The object holds what was uploaded. One that was made elsewhere is taken to hold the file at hand.
    pub(super) fn note_archive(&self, target: &Target<'_, AnySpec>, live: &mut Live) {
        let Some(Row { key, .. }) = self.archive() else { return };
        match (target.applied.get(*key).and_then(Option::as_deref), target.declared.get(*key).and_then(Text::plain)) {
            (Some(uploaded), _) => live.set(*key, uploaded),
            (None, Some(at_hand)) => {
                live.set(*key, at_hand);
                live.notes
                    .push(format!("Confluent does not say what was uploaded, so it is taken to hold this `{key}`"));
            }
            (None, None) => {}
        }
    }

    /// A spec may lack the file until its object has to be made. A replace would delete first, and then fail.
    pub(super) fn require_archive(&self, target: &Target<'_, AnySpec>, diff: &mut Diff, is_create: bool) {
        let Some(Row { key, .. }) = self.archive().filter(|row| !target.declared.contains_key(row.key)) else { return };
        let mut makes = diff.changes.iter_mut().filter(|it| is_create || matches!(it.effect, Effect::Replace(_)));
        if let Some(change) = makes.next() {
            change.effect = Effect::Refused(format!("it cannot be made without a file to upload; declare `{key}`"));
        }
    }
}
