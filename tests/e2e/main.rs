//! Tests that drive the real executable, as a user would.

mod harness;
mod kinds;
