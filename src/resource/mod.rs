//! The vocabulary that specs, engine and providers share.

mod address;
mod any_kind;
mod connection;
mod context;
mod diff;
mod fault;
mod kind;
mod observation;
mod registry;
mod wait_policy;

pub use address::{Address, Pattern};
pub use any_kind::{AnyKind, AnySpec, Desired};
pub use connection::{AnyConnectionType, ConnectionType, Link, Settings, Setup};
pub use context::Context;
pub use diff::{Applied, Change, DIGEST_PREFIX, Diff, Effect, Fields};
pub use fault::{Cause, Fault};
pub use kind::*;
pub use observation::{Health, Level, Live, Seen, Sight};
pub use registry::Registry;
pub use wait_policy::{Phase, WaitOverrides, WaitPolicy};
