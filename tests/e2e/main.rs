//! Tests that drive the real executable, as a user would.

mod access;
mod adopt;
mod contracts;
mod core;
mod harness;
mod history;
mod judge;
mod kinds;
mod offsets;
mod real;
mod review;
mod shared_state;
mod simulation;
mod snapshots;
mod teams;
