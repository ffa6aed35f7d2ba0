//! The state as a local file, locked through the operating system.

use std::fmt;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use tokio::sync::Mutex;

use super::{StateError, Store, holder};

pub struct FileStore {
    /// As the user gave it.
    shown: PathBuf,
    /// With links followed, so that two names of one state share a lock and a write keeps the link.
    path: PathBuf,
    lock: Mutex<Option<File>>,
}

impl FileStore {
    pub fn new(path: PathBuf) -> Self {
        Self { path: path.canonicalize().unwrap_or_else(|_| path.clone()), shown: path, lock: Mutex::default() }
    }

    fn unwritable(&self, error: impl fmt::Display) -> StateError {
        StateError::Unwritable { place: self.to_string(), reason: error.to_string() }
    }

    async fn replace(&self, path: PathBuf, bytes: Vec<u8>) -> Result<(), StateError> {
        let written = tokio::task::spawn_blocking(move || replace_file(&path, &bytes)).await;
        written.map_err(|error| self.unwritable(error))?.map_err(|error| self.unwritable(error))
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Only the holder of the lock writes, so the temporary name is fixed and a killed run leaves no litter behind the next.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let temporary = path.with_added_extension("tmp");
    let write = || {
        // Created anew, so that a link left under this name is not written through.
        fs::remove_file(&temporary).ok();
        let mut file = File::create_new(&temporary)?;
        if let Ok(existing) = fs::metadata(path) {
            file.set_permissions(existing.permissions())?;
        }
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&temporary, path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&temporary)))?;
    File::open(folder_of(path))?.sync_all()
}

#[async_trait]
impl Store for FileStore {
    async fn read(&self) -> Result<Option<Vec<u8>>, StateError> {
        match fs::read(&self.path) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(StateError::Unreadable { place: self.to_string(), reason: error.to_string() }),
        }
    }

    async fn lock(&self) -> Result<(), StateError> {
        let path = self.path.with_added_extension("lock");
        let open = || {
            fs::create_dir_all(folder_of(&path))?;
            File::options().create(true).truncate(false).write(true).open(&path)
        };
        let mut file = open().map_err(|error| self.unwritable(error))?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(self.unwritable(error)),
            Err(TryLockError::WouldBlock) => {
                let holder = fs::read_to_string(&path).ok().filter(|holder| !holder.is_empty());
                return Err(StateError::Locked {
                    place: self.to_string(),
                    holder: holder.unwrap_or_else(|| holder::UNKNOWN.into()),
                });
            }
        }
        let holder = holder::this_run();
        file.set_len(0).and_then(|()| file.write_all(holder.as_bytes())).map_err(|error| self.unwritable(error))?;
        *self.lock.lock().await = Some(file);
        Ok(())
    }

    async fn unlock(&self) {
        if let Some(file) = self.lock.lock().await.take() {
            // The note is only a courtesy; closing the file is what frees the lock.
            file.set_len(0).ok();
        }
    }

    async fn back_up(&self) -> Result<(), StateError> {
        match self.read().await? {
            Some(bytes) => self.replace(self.path.with_added_extension("backup"), bytes).await,
            None => Ok(()),
        }
    }

    async fn write(&self, document: Vec<u8>) -> Result<(), StateError> {
        self.replace(self.path.clone(), document).await
    }
}

impl fmt::Display for FileStore {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.shown.display().fmt(f)
    }
}
