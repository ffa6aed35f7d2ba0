//! Tests against real servers' replies and real Terraform states, which are read in place from `../shared/contracts`.
//! They are ignored unless asked for, and `.ci/run` asks where that folder is.

mod rancher;
mod terraform;
