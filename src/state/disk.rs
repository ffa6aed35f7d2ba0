//! Locking and renaming files, which is where Windows differs from other systems.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::Duration;

use backon::{BlockingRetryable, ConstantBuilder};
use same_file::Handle;

const ERROR_ACCESS_DENIED: i32 = 5;
const ERROR_SHARING_VIOLATION: i32 = 32;

/// Opens the file and keeps other runs from locking it until it is closed. `None` if one of them has it.
#[cfg(unix)]
pub fn open_locked(path: &Path, to_write: bool) -> io::Result<Option<File>> {
    let file = File::options().read(!to_write).write(to_write).create(to_write).truncate(false).open(path)?;
    match if to_write { file.try_lock() } else { file.try_lock_shared() } {
        Ok(()) => Ok(Some(file)),
        Err(fs::TryLockError::WouldBlock) => Ok(None),
        Err(fs::TryLockError::Error(error)) => Err(error),
    }
}

/// `File::try_lock` would keep others from reading who holds the lock, so the file is shared with readers alone.
#[cfg(windows)]
pub fn open_locked(path: &Path, to_write: bool) -> io::Result<Option<File>> {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_SHARE_READ: u32 = 1;

    let mut options = File::options();
    options.read(true).write(to_write).create(to_write).truncate(false).share_mode(FILE_SHARE_READ);
    match options.open(path) {
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => Ok(None),
        opened => opened.map(Some),
    }
}

/// Whether the path still leads to this open file.
pub fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    match Handle::from_path(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        there => Ok(there? == Handle::from_file(file.try_clone()?)?),
    }
}

/// Windows refuses while a reader or a virus scanner has either file open, which soon passes.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let is_in_use = |error: &io::Error| {
        cfg!(windows) && matches!(error.raw_os_error(), Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION))
    };
    let pauses = ConstantBuilder::new().with_delay(Duration::from_millis(20)).with_max_times(100);
    (|| fs::rename(from, to)).retry(pauses).sleep(std::thread::sleep).when(is_in_use).call()
}
