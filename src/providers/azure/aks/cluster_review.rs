//! What each change to a cluster costs.

use serde_json::Value;

use super::cluster::{DEFAULT_POOL, DEFAULT_POOL_NAME};
use super::version::{self, Version};
use super::{has_channel, is_channel, is_stopped, network, nodes, pools};
use crate::providers::azure::arm::{name_of, text};
use crate::providers::azure::table::Review;
use crate::resource::Effect;

const VERSION: &str = "kubernetes_version";
const SWAP: &str = "to keep the cluster, add an AksNodePool with `mode: System`, apply, forget that, and describe \
                    it in `default_node_pool`";

pub fn review(review: &mut Review<'_>) {
    let cluster: &Value = &review.found.body;
    let has_channel = has_channel(cluster) || is_channel(&review.outcome("automatic_upgrade_channel"));
    control_plane(review, has_channel);
    nodes::review(review, DEFAULT_POOL, has_channel);
    default_pool(review);
    network::review(review);
    match review.change("oidc_issuer_enabled") {
        Some((live, _)) if live == "true" => {
            review.mark("oidc_issuer_enabled", Effect::Refused("an OIDC issuer cannot be turned off again".into()));
        }
        Some((_, declared)) if declared == "false" => review.dismiss("oidc_issuer_enabled"),
        _ => review.mark("oidc_issuer_enabled", Effect::Restart),
    }
    if is_stopped(cluster) {
        nodes::review_stopped(review, DEFAULT_POOL);
    }
}

fn control_plane(review: &mut Review<'_>, has_channel: bool) {
    let Some((live, declared)) = version::review(review, VERSION, has_channel) else { return };
    let step = Version::parse(&declared).zip(Version::parse(&live)).map_or(0, |(to, from)| to.minors_ahead_of(&from));
    let lagging = pools(&review.found.body)
        .iter()
        .find_map(|pool| version::skew(name_of(pool), text(pool, nodes::RUNNING_VERSION)?, &declared));
    if step > 1 && review.outcome("support_plan") != "AKSLongTermSupport" {
        let reason = format!("it runs {live}, and AKS upgrades by one minor version at a time; apply each in turn");
        review.mark(VERSION, Effect::Refused(reason));
    } else if has_channel {
        nodes::reimages(review, VERSION, "of the cluster, since under an upgrade channel its pools go with it");
    } else {
        let risk = Effect::Risk("the control plane is upgraded without its pools, which cannot be undone".into());
        review.mark(VERSION, lagging.map_or(risk, |reason| Effect::Refused(format!("{reason} first"))));
    }
}

fn default_pool(review: &mut Review<'_>) {
    // Another system pool stands in for the missing one, so its other differences say nothing.
    if let Some((_, name)) = review.change(DEFAULT_POOL_NAME) {
        review.diff.changes.retain(|it| it.path == DEFAULT_POOL_NAME || !it.path.starts_with(DEFAULT_POOL));
        review.mark(DEFAULT_POOL_NAME, Effect::Refused(format!("the cluster has no system pool {name}; {SWAP}")));
    }
    for change in review.diff.changes.iter_mut().filter(|change| change.path.starts_with(DEFAULT_POOL)) {
        if let Effect::Replace(reason) = &mut change.effect {
            *reason = format!("{reason} ({SWAP})");
        }
    }
    let path = "default_node_pool.orchestrator_version";
    let name = review.outcome(DEFAULT_POOL_NAME);
    let skew = review.change(path).and_then(|(_, declared)| version::skew(&name, &declared, &review.outcome(VERSION)));
    if let Some(reason) = skew {
        review.mark(path, Effect::Refused(reason));
    }
}
