//! Shares the process's open files among the connections of a run, and leaves some for the state.

use tokio::sync::{Semaphore, SemaphorePermit};

/// The most that every system grants without privilege.
const WANTED_FILES: u64 = 10_240;
/// The lowest default, which is that of macOS.
const FEWEST_FILES: u64 = 256;
/// For the state and its lock, the runtime, logs and child processes.
const KEPT_BACK: usize = 64;

pub struct Sockets {
    /// How many one connection may have in use, and how many it may keep idle. With 0 it has one at a time, and keeps none.
    pub share: usize,
    in_use: Semaphore,
}

impl Sockets {
    /// `ends` is 2 where the server is in this process too.
    pub fn within(open_files: usize, connections: usize, ends: usize) -> Self {
        // The other half is for idle sockets.
        let in_use = open_files.saturating_sub(KEPT_BACK) / ends / 2;
        Self { share: in_use / connections.max(1), in_use: Semaphore::new(in_use.max(1)) }
    }

    /// Hold it for one exchange. It waits only where there are more connections than sockets.
    pub async fn take(&self) -> Option<SemaphorePermit<'_>> {
        self.in_use.acquire().await.ok()
    }
}

impl Default for Sockets {
    fn default() -> Self {
        Self::within(WANTED_FILES as usize, 1, 1)
    }
}

/// Raises the soft limit on open files where the hard limit allows it, and returns the limit. Windows has none.
pub fn raise_open_file_limit() -> usize {
    rlimit::increase_nofile_limit(WANTED_FILES).unwrap_or(FEWEST_FILES).min(1 << 20) as usize
}
