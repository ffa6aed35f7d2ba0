//! Confluent Cloud's control plane.

use crate::resource::Registry;

pub fn register(_: &mut Registry) {}
