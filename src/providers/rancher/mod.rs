//! Rancher.

use crate::resource::Registry;

pub fn register(_: &mut Registry) {}
