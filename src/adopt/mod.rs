//! Writes specs from what is live: drift, discovery, and Terraform's state. It knows no vendor,
//! prints nothing, and changes nothing remote.

mod additions;
mod discover;
mod documents;
mod drift;
mod edit;
mod emit;
mod files;
mod intake;
mod keys;
mod origin;
mod references;
mod taken;
pub mod terraform;
mod tree;

pub use additions::Additions;
pub use discover::discover;
pub use drift::{Drift, Left};
pub use files::{NewFile, OutFolder};
pub use intake::{Harvest, Outcome, Standing};
