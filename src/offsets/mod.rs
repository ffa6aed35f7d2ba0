//! Shows and moves the positions of connectors and consumer groups. It prints nothing.

mod connector;
mod connector_reset;
mod connector_run;
mod group;
mod reset;
mod target;
mod view;

pub use connector::Connector;
pub use connector_reset::ConnectorReset;
pub use group::{ConsumerGroup, GroupReset};
pub use reset::{Approval, Event, Move, Reset};
pub use target::Target;
pub use view::{Row, View};

pub use crate::providers::kafka::groups::Place;
pub use crate::providers::kafka::position::Position;
