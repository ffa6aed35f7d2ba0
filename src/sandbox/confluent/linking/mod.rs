//! Cluster links and mirror topics.

mod links;
mod mirrors;

pub use mirrors::{forget_mirror, is_mirroring};

use super::kafka_rest::Cluster;
use crate::sandbox::cloud::Cloud;
use crate::sandbox::exchange::Reply;

pub fn handle(cloud: &mut Cloud, cluster: &Cluster, route: &[&str]) -> Option<Reply> {
    let ["links", route @ ..] = route else { return None };
    let answer = links::handle(cloud, cluster, route).or_else(|| mirrors::handle(cloud, cluster, route))?;
    Some(answer.unwrap_or_else(|refusal| refusal))
}

fn only_validates(cluster: &Cluster) -> bool {
    cluster.request.parameter("validate_only").as_deref() == Some("true")
}
