//! What Flink statements run on.

use async_trait::async_trait;

use super::client::ControlPlane;
use super::rows::{CLOUD, ENVIRONMENT, REGION};
use super::table::{CRN, Hooks, Row, States, Table, Type};
use crate::resource::{Cascade, Diff, Effect, Live, ProviderError};
use crate::units::minutes;

pub static TABLE: Table = Table {
    rows: &[
        ENVIRONMENT,
        CLOUD,
        REGION,
        Row::new("max_cfu", Type::Integer, "The most Confluent Flink Units that it may scale to, such as `10`.")
            .required()
            .limited(1, usize::MAX),
        Row::new(
            "default_pool",
            Type::Boolean,
            "Whether statements that name no pool run on it. An environment has at most one such pool in a region.",
        )
        .or("false"),
    ],
    outputs: &[CRN],
    states: Some(States::provisioned_within(minutes(60))),
    // Its statements go with it, and their offsets with them.
    holds_data: true,
    held_by_referrers: false,
    serves_its_environment: true,
    terraform: &["confluent_flink_compute_pool"],
    hooks: &Pool,
    ..Table::in_environment("FlinkComputePool", "a compute pool", "fcpm/v2/compute-pools")
};

struct Pool;

#[async_trait]
impl Hooks for Pool {
    fn review(&self, _: &Live, diff: &mut Diff) {
        let size = |text: Option<&str>| text.and_then(|text| text.parse::<u32>().ok());
        for change in diff.changes.iter_mut().filter(|change| change.path == "max_cfu") {
            if size(change.known()) < size(change.live.as_deref()) {
                change.effect = Effect::Risk("the pool's capacity shrinks".into());
            }
        }
    }

    async fn cascade(&self, _: &ControlPlane, _: &str, cascade: &mut Cascade) -> Result<(), ProviderError> {
        cascade.notes.push("every statement on it stops".into());
        Ok(())
    }
}
