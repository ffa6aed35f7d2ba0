//! Cluster links and mirror topics. Every call goes to the destination cluster.

mod adopt;
mod api;
mod link;
mod link_spec;
mod mirror;

use crate::resource::{Flaw, Registry, WaitPolicy};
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

/// Links are named by the same rule as topics. `-` means all of them to the API.
fn flaw_in_name(path: &str, name: &str) -> Option<Flaw> {
    let legal = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter));
    (!legal || name.len() > 249 || matches!(name, "" | "." | ".." | "-"))
        .then(|| Flaw::new(path, "a name is up to 249 ASCII letters, digits, `.`, `_` and `-`"))
}
