use std::io;

#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{CtrlBreak, CtrlC, CtrlClose, ctrl_break, ctrl_c, ctrl_close};

use crate::yaml::Diagnostic;

/// Ctrl-C and SIGTERM.
#[cfg(unix)]
pub struct Signals(Signal, Signal);

/// Ctrl-C, Ctrl-Break, and the closing of the console, after which Windows allows a few seconds.
#[cfg(windows)]
pub struct Signals(CtrlC, CtrlBreak, CtrlClose);

impl Signals {
    pub fn listen() -> Result<Self, Diagnostic> {
        Self::new().map_err(|error| Diagnostic::general(format!("cannot listen for signals: {error}")))
    }
}

#[cfg(unix)]
impl Signals {
    fn new() -> io::Result<Self> {
        Ok(Self(signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?))
    }

    pub async fn next(&mut self) {
        tokio::select! {
            _ = self.0.recv() => {}
            _ = self.1.recv() => {}
        }
    }
}

#[cfg(windows)]
impl Signals {
    fn new() -> io::Result<Self> {
        Ok(Self(ctrl_c()?, ctrl_break()?, ctrl_close()?))
    }

    pub async fn next(&mut self) {
        tokio::select! {
            _ = self.0.recv() => {}
            _ = self.1.recv() => {}
            _ = self.2.recv() => {}
        }
    }
}
