//! The state as a local file, locked through the operating system, and replaced only while it is as last seen.

use std::fmt;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;

use super::folder::{Folder, LocalFolder};
use super::{StateError, Store, disk, holder};
use crate::sync::locked;

/// A write opens four files at once, and a socket may be quicker to take one that is given up.
const SPARE_FILES: usize = 8;
/// The system, or the process, has too many open files. Every Unix has these numbers, and Windows has no such limit.
const ENFILE: i32 = 23;
const EMFILE: i32 = 24;

pub struct FileStore {
    /// As the user gave it.
    shown: PathBuf,
    held: Arc<Mutex<Option<Held>>>,
}

/// A state whose lock this run has taken.
struct Held {
    /// With links followed, so that two names of one state share a lock and a write keeps the link.
    path: PathBuf,
    lock: Option<File>,
    /// The digest of what this run last read or wrote, or `None` if there was no state.
    seen: Option<u64>,
    /// Closed to make room when the process has run out of open files.
    spares: Vec<File>,
}

impl FileStore {
    pub fn new(path: PathBuf) -> Self {
        Self { shown: path, held: Arc::default() }
    }

    /// Two names of one state share what is beside it.
    fn resolved(&self) -> PathBuf {
        let target = self.shown.is_symlink().then(|| self.shown.canonicalize().ok());
        target.flatten().unwrap_or_else(|| self.shown.clone())
    }

    fn unwritable(&self, error: impl fmt::Display) -> StateError {
        StateError::Unwritable { place: self.to_string(), reason: error.to_string() }
    }

    fn unreadable(&self, error: io::Error) -> StateError {
        StateError::Unreadable { place: self.to_string(), reason: error.to_string() }
    }

    async fn change(&self, work: impl Fn(&mut Held) -> io::Result<()> + Send + 'static) -> Result<(), StateError> {
        let held = Arc::clone(&self.held);
        let changed = tokio::task::spawn_blocking(move || match &mut *locked(&held) {
            Some(held) => held.with_room(work),
            None => Err(io::Error::other("this run does not hold its lock")),
        });
        changed.await.map_err(|error| self.unwritable(error))?.map_err(|error| self.unwritable(error))
    }
}

impl Held {
    fn lock_path(&self) -> PathBuf {
        self.path.with_added_extension("lock")
    }

    /// Returns who holds the lock, if another run does.
    fn take_lock(&mut self) -> io::Result<Option<String>> {
        self.lock = None;
        let Some(mut file) = disk::open_locked(&self.lock_path(), true)? else {
            let holder = crate::text_file::read(self.lock_path()).ok().filter(|holder| !holder.is_empty());
            return Ok(Some(holder.unwrap_or_else(|| holder::UNKNOWN.into())));
        };
        file.set_len(0)?;
        file.write_all(holder::this_run().as_bytes())?;
        self.lock = Some(file);
        Ok(None)
    }

    /// A lock on a file that was removed keeps nobody out, so it is taken again.
    fn confirm_lock(&mut self) -> io::Result<()> {
        if let Some(lock) = &self.lock
            && disk::is_at(lock, &self.lock_path())?
        {
            return Ok(());
        }
        match self.take_lock()? {
            Some(holder) => {
                Err(io::Error::other(format!("its lock file was removed, and the lock was taken by {holder}")))
            }
            None => Ok(()),
        }
    }

    /// Replaces the state or its backup, provided that the state is still this run's and as it last saw it.
    fn replace(&mut self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        // First, so that a run which has lost the lock leaves the winner's temporary file alone.
        self.confirm_lock()?;
        replace_file_if(path, bytes, || {
            self.confirm_lock()?;
            if digest_of_file(&self.path)? != self.seen {
                return Err(io::Error::other("someone else has written it since this run read it"));
            }
            Ok(())
        })
    }

    fn with_room(&mut self, work: impl Fn(&mut Self) -> io::Result<()>) -> io::Result<()> {
        let no_room = |error: &io::Error| matches!(error.raw_os_error(), Some(EMFILE | ENFILE));
        let mut outcome = work(self);
        while outcome.as_ref().is_err_and(no_room) && self.spares.pop().is_some() {
            outcome = work(self);
        }
        self.restock();
        outcome
    }

    fn restock(&mut self) {
        let missing = self.spares.len()..SPARE_FILES;
        self.spares.extend(missing.map_while(|_| File::open("/dev/null").ok()));
    }
}

/// It tells versions apart within one run, so it needs to be quick and not strong.
fn digest(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

/// The same as `digest` of its content, without holding that.
fn digest_of_file(path: &Path) -> io::Result<Option<u64>> {
    let Some(file) = unless_absent(path, File::open(path))? else { return Ok(None) };
    let (mut reader, mut hasher) = (BufReader::with_capacity(1 << 16, file), DefaultHasher::new());
    while let piece @ [_, ..] = reader.fill_buf()? {
        hasher.write(piece);
        let length = piece.len();
        reader.consume(length);
    }
    Ok(Some(hasher.finish()))
}

/// `None` if there is no such file. Behind a link that leads nowhere there may well be one, on a share that is not mounted.
fn unless_absent<T>(path: &Path, opened: io::Result<T>) -> io::Result<Option<T>> {
    match opened {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        opened => return opened.map(Some),
    }
    let dangling = path.ancestors().filter(|step| !step.exists()).find_map(|step| Some((step, step.read_link().ok()?)));
    let Some((link, target)) = dangling else { return Ok(None) };
    Err(io::Error::other(format!(
        "{} is a link to {}, which does not exist; mount or restore that, or remove the link",
        link.display(),
        target.display()
    )))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace_file_if(path, bytes, || Ok(()))
}

/// Only the holder of the lock writes, so the temporary name is fixed and a killed run leaves no litter behind the next.
/// `condition` is asked at the last moment. Whoever writes after that removes the temporary file, and so fails the rename.
fn replace_file_if(path: &Path, bytes: &[u8], condition: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    let temporary = path.with_added_extension("tmp");
    // Opened now, so that running out of files cannot fail a write that has happened.
    let folder = cfg!(unix).then(|| File::open(folder_of(path))).transpose()?;
    // Created anew, so that a link left under this name is not written through.
    fs::remove_file(&temporary).ok();
    let mut file = File::create_new(&temporary)?;
    let write = || {
        if let Ok(existing) = fs::metadata(path) {
            file.set_permissions(existing.permissions())?;
        }
        file.write_all(bytes)?;
        file.sync_all()?;
        condition()?;
        disk::rename(&temporary, path)
    };
    let written = write();
    // Another run may have removed it, whose file that is now.
    if written.is_err() && disk::is_at(&file, &temporary).unwrap_or(false) {
        fs::remove_file(&temporary).ok();
    }
    // Windows cannot flush a folder, so there the file is flushed again under its new name.
    written.and_then(|()| folder.unwrap_or(file).sync_all())
}

#[async_trait]
impl Store for FileStore {
    async fn read(&self) -> Result<Option<Vec<u8>>, StateError> {
        let mut held = locked(&self.held);
        let path = held.as_ref().map_or(&self.shown, |held| &held.path);
        let bytes = unless_absent(path, fs::read(path)).map_err(|error| self.unreadable(error))?;
        if let Some(held) = &mut *held {
            held.seen = bytes.as_deref().map(digest);
        }
        Ok(bytes)
    }

    async fn lock(&self) -> Result<(), StateError> {
        let resolved = unless_absent(&self.shown, self.shown.canonicalize()).map_err(|error| self.unreadable(error))?;
        let path = resolved.unwrap_or_else(|| self.shown.clone());
        fs::create_dir_all(folder_of(&path)).map_err(|error| self.unwritable(error))?;
        let mut held = Held { path, lock: None, seen: None, spares: Vec::new() };
        if let Some(holder) = held.take_lock().map_err(|error| self.unwritable(error))? {
            return Err(StateError::Locked { place: self.to_string(), holder });
        }
        held.restock();
        *locked(&self.held) = Some(held);
        Ok(())
    }

    async fn unlock(&self) {
        if let Some(file) = locked(&self.held).take().and_then(|held| held.lock) {
            // The note is only a courtesy; closing the file is what frees the lock.
            file.set_len(0).ok();
        }
    }

    async fn is_locked(&self) -> bool {
        matches!(disk::open_locked(&self.resolved().with_added_extension("lock"), false), Ok(None))
    }

    async fn history(&self) -> Arc<dyn Folder> {
        Arc::new(LocalFolder(self.resolved().with_added_extension("history")))
    }

    async fn back_up(&self) -> Result<(), StateError> {
        self.change(|held| match unless_absent(&held.path, fs::read(&held.path))? {
            Some(bytes) => held.replace(&held.path.with_added_extension("backup"), &bytes),
            None => Ok(()),
        })
        .await
    }

    async fn write(&self, document: Vec<u8>) -> Result<(), StateError> {
        self.change(move |held| {
            held.replace(&held.path.clone(), &document)?;
            held.seen = Some(digest(&document));
            Ok(())
        })
        .await
    }
}

impl fmt::Display for FileStore {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.shown.display().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    async fn opened(path: &Path) -> FileStore {
        let store = FileStore::new(path.to_owned());
        store.lock().await.unwrap();
        store.read().await.unwrap();
        store
    }

    async fn refusal(store: &FileStore) -> String {
        store.write(b"lost".into()).await.unwrap_err().to_string()
    }

    #[tokio::test]
    async fn a_run_whose_lock_was_taken_writes_nothing_then_or_later() {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("state");
        let first = opened(&path).await;
        fs::remove_file(folder.path().join("state.lock")).unwrap();
        let second = opened(&path).await;
        assert!(refusal(&first).await.contains("the lock was taken by process"));
        second.write(b"second".into()).await.unwrap();
        second.unlock().await;
        assert!(refusal(&first).await.contains("someone else has written it"));
        first.back_up().await.unwrap_err();
        assert_eq!(fs::read(&path).unwrap(), b"second");
    }

    #[tokio::test]
    async fn a_lock_that_was_removed_and_not_taken_is_taken_again() {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("state");
        let store = opened(&path).await;
        store.write(vec![b'a'; 200_001]).await.unwrap();
        fs::remove_file(folder.path().join("state.lock")).unwrap();
        store.write(b"next".into()).await.unwrap();
        assert!(matches!(FileStore::new(path).lock().await, Err(StateError::Locked { .. })));
    }

    #[tokio::test]
    async fn a_state_that_was_edited_or_removed_under_the_lock_is_left_so() {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("state");
        let store = opened(&path).await;
        store.write(b"ours".into()).await.unwrap();
        fs::write(&path, "edit").unwrap();
        assert!(refusal(&store).await.contains("someone else"));
        fs::remove_file(&path).unwrap();
        assert!(refusal(&store).await.contains("someone else"));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1, "only the lock is left");
    }

    #[test]
    fn spare_files_make_room_for_a_write_and_are_replaced() {
        let mut held = Held { path: PathBuf::new(), lock: None, seen: None, spares: Vec::new() };
        held.restock();
        let needing = |room| {
            move |held: &mut Held| {
                if SPARE_FILES - held.spares.len() < room { Err(io::Error::from_raw_os_error(EMFILE)) } else { Ok(()) }
            }
        };
        held.with_room(needing(3)).unwrap();
        assert_eq!(held.spares.len(), SPARE_FILES);
        held.with_room(needing(SPARE_FILES + 1)).unwrap_err();
    }
}
