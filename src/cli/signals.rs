use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::yaml::Diagnostic;

/// Ctrl-C and SIGTERM.
pub struct Signals([Signal; 2]);

impl Signals {
    pub fn listen() -> Result<Self, Diagnostic> {
        let listen =
            |kind| signal(kind).map_err(|error| Diagnostic::general(format!("cannot listen for signals: {error}")));
        Ok(Self([listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?]))
    }

    pub async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}
