//! The vendors' own Terraform providers, as clients of the sandbox.

mod azure;
mod migration;
mod opentofu;
mod rancher;
pub mod workspace;
