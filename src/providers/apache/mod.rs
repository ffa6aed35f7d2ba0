//! Self-managed Apache Kafka and Kafka Connect.

use crate::resource::Registry;

pub fn register(_: &mut Registry) {}
