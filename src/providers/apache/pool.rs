//! The idle sockets of one connection, within its share of the process's open files.

use std::collections::VecDeque;
use std::sync::Mutex;

use super::socket::{Address, Socket};
use crate::sync::locked;

pub struct Pool {
    /// The oldest is first.
    idle: Mutex<VecDeque<Socket>>,
    most: usize,
}

impl Pool {
    pub fn of(most: usize) -> Self {
        Self { idle: Mutex::default(), most }
    }

    pub fn take(&self, address: &Address) -> Option<Socket> {
        let mut idle = locked(&self.idle);
        loop {
            let newest = idle.iter().rposition(|socket| socket.address == *address)?;
            let mut socket = idle.remove(newest)?;
            if socket.is_fresh() {
                return Some(socket);
            }
        }
    }

    pub fn put(&self, socket: Socket) {
        let mut idle = locked(&self.idle);
        idle.push_back(socket);
        if idle.len() > self.most {
            idle.pop_front();
        }
    }

    pub fn close(&self, address: &Address) {
        locked(&self.idle).retain(|socket| socket.address != *address);
    }
}
