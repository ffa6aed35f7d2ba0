//! What holds for every kind, shown on Kafka's.

mod commands;
mod crashes;
mod deleting;
mod doctor;
mod faults;
mod forgetting;
mod guards;
mod incidents;
mod independence;
mod layers;
mod moving;
mod portability;
pub mod raw_server;
mod scale;
mod secrets;
mod spec_errors;
mod spec_features;
mod state;
mod waiting;
