//! The vocabulary that specs, engine and providers share.

mod adoptable;
mod any_kind;
mod connection;
mod context;
mod desired;
mod diff;
mod draft;
mod error;
mod examination;
mod form;
pub mod grant;
mod job;
mod kind;
mod kind_info;
mod observation;
mod registry;
mod terraform;
mod wait_policy;
mod write_gate;

pub use adoptable::{Adoptable, AnyAdoptable, Rewrite};
pub use any_kind::AnyKind;
pub use connection::{AnyConnectionType, Clients, ConnectionType, SANDBOX_CREDENTIAL, Settings, Setup, SignedInAs};
pub use context::Context;
pub use desired::{AnySpec, Desired};
pub use diff::{Applied, ByPath, Change, DIGEST_PREFIX, Diff, Effect, Fields, NEVER_APPLIED, PRESENT};
pub use draft::{Draft, Output, Placeholder};
pub use error::{Cause, ProviderError};
pub use examination::{Examination, Grade, NOBODY, Served};
pub use form::{Form, Forms};
pub use job::{Cascade, Created, Dependent, Host, Job, Neighbour, Progress, Proposal, Refusals, Target, Turn, Verdict};
pub use kind::{FieldError, Kind};
pub use kind_info::{Identity, KindInfo, Parent};
pub use observation::{Health, Level, Live, LiveValue, Observation};
pub use registry::Registry;
pub use terraform::{
    Conversion, Convertible, Credential, Import, Inheritance, Instance, Instances, Omission, Origin, ProviderBlock,
    Refusal, Released, Site, TerraformState, TerraformType, Unsupported,
};
pub use wait_policy::{Phase, WaitOverrides, WaitPolicy};
pub use write_gate::{Expiry, WriteGate};
