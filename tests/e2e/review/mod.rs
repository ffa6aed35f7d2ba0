//! Pull-request checks, rules, and what a newcomer meets first.

mod checks;
mod github;
mod markdown;
mod rules;
mod saved_plan;
mod starter;
