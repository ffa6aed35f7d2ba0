//! A project folder, the executable, and ways to look at the simulated cloud from outside.

pub mod conformance;
pub mod crash;
mod ownership;
mod process;
mod project;
mod run;

pub use process::{Process, Server};
pub use project::Project;
pub use run::Run;
