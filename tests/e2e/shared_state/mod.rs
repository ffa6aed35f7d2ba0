//! The state under trouble and under contention. `--sandbox` keeps a state of its own, so these run against a served one.

pub mod gateway;
mod imitation;
mod local;
pub mod promises;
mod remote;
mod sign_in;
pub mod team;
