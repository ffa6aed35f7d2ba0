//! Azure.

use crate::sandbox::cloud::Cloud;
use crate::sandbox::exchange::{Reply, Request};

pub fn handle(_: &mut Cloud, _: &Request) -> Option<Reply> {
    None
}
