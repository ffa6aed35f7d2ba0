//! One file for each kind, or for each vendor's kinds.

mod acl;
mod connector;
pub mod kafka;
mod topic;
