//! The vocabulary that specs, engine and providers share.

mod address;
mod adoptable;
mod any_kind;
mod connection;
mod context;
mod diff;
mod draft;
mod fault;
mod job;
mod kind;
mod observation;
mod permit;
mod registry;
mod terraform;
mod traits;
mod wait_policy;

pub use address::{Address, Pattern};
pub use adoptable::{Adoptable, AnyAdoptable, Rewrite};
pub use any_kind::{AnyKind, AnySpec, Desired};
pub use connection::{AnyConnectionType, ConnectionType, Link, SANDBOX_CREDENTIAL, Settings, Setup};
pub use context::Context;
pub use diff::{Applied, Change, DIGEST_PREFIX, Diff, Effect, Fields};
pub use draft::{Draft, Placeholder, Site};
pub use fault::{Cause, Fault};
pub use job::{Cascade, Casualty, Host, Job, Made, Progress, Proposal, Target, Verdict};
pub use kind::{Flaw, Kind};
pub use observation::{Health, Level, Live, Seen, Sight};
pub use permit::{Expiry, Permit};
pub use registry::Registry;
pub use terraform::{Conversion, Import, Instance, Refusal, Released, TerraformState};
pub use traits::{Naming, Parent, Traits};
pub use wait_policy::{Phase, WaitOverrides, WaitPolicy};
