//! Keeps the sockets of all connections together within the process's limit on open files.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use rustix::process::{Resource, getrlimit};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::socket::{Address, Socket};
use crate::resource::ProviderError;
use crate::sync::locked;

/// Idle sockets have a share of their own, so that they never keep a request waiting.
static BUSY: LazyLock<Semaphore> = LazyLock::new(share);
static IDLE: LazyLock<Semaphore> = LazyLock::new(share);

/// A quarter each, which leaves half of the files to the state and to other servers.
fn share() -> Semaphore {
    let files = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    Semaphore::new((files / 4).clamp(4, 4096) as usize)
}

/// Leave to use one socket. Nobody may wait for a second while holding one.
pub async fn lease() -> Result<SemaphorePermit<'static>, ProviderError> {
    BUSY.acquire().await.map_err(|_| ProviderError::stopped())
}

/// The idle sockets of one connection.
#[derive(Default)]
pub struct Pool(Mutex<HashMap<Address, Vec<(Socket, SemaphorePermit<'static>)>>>);

impl Pool {
    pub fn take(&self, address: &Address) -> Option<Socket> {
        let mut idle = locked(&self.0);
        let sockets = idle.get_mut(address)?;
        std::iter::from_fn(|| sockets.pop()).find_map(|(mut socket, _)| socket.is_fresh().then_some(socket))
    }

    /// Closes it instead, if too many are idle.
    pub fn put(&self, socket: Socket) {
        if let Ok(permit) = IDLE.try_acquire() {
            locked(&self.0).entry(socket.address.clone()).or_default().push((socket, permit));
        }
    }

    pub fn close(&self, address: &Address) {
        locked(&self.0).remove(address);
    }
}
