//! Who may do what in the Kafka clusters that the specs reach.

mod authorizer;
mod sources;
mod survey;

pub use authorizer::Question;
pub use sources::Source;
pub use survey::{Answer, Line, answer};
