//! The JAR or ZIP file that a row names, and its digest.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use sha2::{Digest, Sha256};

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
