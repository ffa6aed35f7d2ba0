//! The vendors' own Terraform providers, as clients of the sandbox.

mod workspace;
