//! Cluster links and mirror topics.

use crate::resource::Registry;

pub fn register(_: &mut Registry) {}
