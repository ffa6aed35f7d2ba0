//! Refresh, plan, approve, apply. The engine knows no vendor and prints nothing.

mod adopt;
mod apply;
mod approval;
mod connections;
mod diff;
mod entries;
mod health;
mod import;
mod named_records;
mod pending_deletes;
mod plan;
mod planner;
mod planning;
mod questions;
mod records;
mod refresh;
mod request;
mod resource_state;
mod runtime;
mod saved_plan;
mod scopes;
mod values;
mod wait;

pub use adopt::{Adoption, Finding};
pub use apply::{Event, Outcome, Report, Standing};
pub use approval::{Answer, Refusal, approve};
pub use health::{Checkup, Condition};
pub use import::Seed;
pub use named_records::NamedRecords;
pub use plan::{Action, Plan, Step, Warning};
pub use request::{Guards, Request, Selection};
pub use resource_state::ResourceState;
pub use runtime::Engine;
pub use saved_plan::{Origin, SavedPlan};
pub use scopes::Scopes;
