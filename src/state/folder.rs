//! Files that are kept beside the state.

use std::fmt::{self, Display};
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use async_trait::async_trait;

use super::disk;

/// It displays as its path or URL. An error is a reason, without the place.
#[async_trait]
pub trait Folder: Display + Send + Sync {
    /// `None` if there is no such file.
    async fn read(&self, name: &str) -> Result<Option<Vec<u8>>, String>;

    /// Writes a file whole, unless one has that name.
    async fn add(&self, name: &str, bytes: Vec<u8>) -> Result<(), String>;

    async fn replace(&self, name: &str, bytes: Vec<u8>) -> Result<(), String>;

    async fn names(&self) -> Result<Vec<String>, String>;
}

pub const NAME_TAKEN: &str = "another run has written it";

pub struct LocalFolder(pub PathBuf);

impl LocalFolder {
    async fn write(&self, name: &str, bytes: Vec<u8>, replace: bool) -> Result<(), String> {
        let (folder, path) = (self.0.clone(), self.0.join(name));
        // Only the holder of the state's lock writes, so a killed run leaves no litter behind the next.
        let write = move || {
            fs::create_dir_all(&folder)?;
            let temporary = folder.join("tmp");
            fs::remove_file(&temporary).ok();
            let mut file = fs::File::create_new(&temporary)?;
            let written = file.write_all(&bytes).and_then(|()| file.sync_all()).and_then(|()| {
                if !replace && path.symlink_metadata().is_ok() {
                    return Err(io::Error::other(NAME_TAKEN));
                }
                disk::rename(&temporary, &path)
            });
            written.inspect_err(|_| drop(fs::remove_file(&temporary)))
        };
        let written = tokio::task::spawn_blocking(write).await.map_err(|error| error.to_string())?;
        written.map_err(|error| error.to_string())
    }
}

fn unless_absent<T>(result: io::Result<T>) -> Result<Option<T>, String> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some).map_err(|error| error.to_string()),
    }
}

#[async_trait]
impl Folder for LocalFolder {
    async fn read(&self, name: &str) -> Result<Option<Vec<u8>>, String> {
        let path = self.0.join(name);
        // Anything but a file reads as a damaged one. A pipe would never end.
        match unless_absent(path.metadata())? {
            Some(found) if found.is_file() => unless_absent(fs::read(path)),
            found => Ok(found.map(|_| Vec::new())),
        }
    }

    async fn add(&self, name: &str, bytes: Vec<u8>) -> Result<(), String> {
        self.write(name, bytes, false).await
    }

    async fn replace(&self, name: &str, bytes: Vec<u8>) -> Result<(), String> {
        self.write(name, bytes, true).await
    }

    async fn names(&self) -> Result<Vec<String>, String> {
        let entries = unless_absent(fs::read_dir(&self.0))?.into_iter().flatten().flatten();
        Ok(entries.filter_map(|entry| entry.file_name().into_string().ok()).collect())
    }
}

impl Display for LocalFolder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.display().fmt(f)
    }
}
