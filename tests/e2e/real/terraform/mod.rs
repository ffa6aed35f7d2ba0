//! The vendors' own Terraform providers, as clients of the sandbox.

mod rancher;
mod workspace;
