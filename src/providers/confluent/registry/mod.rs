//! Schema Registry.

use crate::resource::Registry;

pub fn register(_: &mut Registry) {}
