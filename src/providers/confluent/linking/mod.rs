//! Cluster links and mirror topics. Every call goes to the destination cluster.

mod adopt;
mod api;
mod link;
mod link_spec;
mod mirror;
mod terraform;

use crate::resource::{Registry, WaitPolicy};
use crate::units::minutes;

pub fn register(registry: &mut Registry) {
    registry.add_kind(link::ClusterLink);
    registry.add_kind(mirror::MirrorTopic);
    registry.add_adoptable(link::ClusterLink);
    registry.add_adoptable(mirror::MirrorTopic);
}

/// A link reports its source as unavailable until it has connected, and so do its mirrors.
fn wait_policy() -> WaitPolicy {
    WaitPolicy { tolerate_failure_for: minutes(2), ..WaitPolicy::default() }
}
