//! A project folder, the executable, and ways to look at the simulated cloud from outside.

pub mod conformance;
pub mod crash;
mod endpoint;
mod ownership;
mod process;
mod project;
mod run;

pub use endpoint::Endpoint;
pub use process::{Process, Server, call};
pub use project::Project;
pub use run::Run;
