//! Pull-request checks, rules, and what a newcomer meets first.

mod action;
mod at_scale;
mod checks;
mod encodings;
pub mod examples;
mod github;
mod limits;
mod links;
mod markdown;
mod pipelines;
mod rules;
mod saved_plan;
mod starter;
