//! What holds for every kind, shown on Kafka's.

mod commands;
mod crashes;
mod faults;
mod guards;
mod incidents;
mod scale;
mod secrets;
mod spec_errors;
mod spec_features;
mod state;
mod waiting;
