//! Keeps a run that signs in by OAuth from locking itself out.

use async_trait::async_trait;
use serde_json::Value;

use super::pool::POOLS;
use crate::expression::evaluate;
use crate::providers::confluent::control::client::ControlPlane;
use crate::providers::confluent::control::table::Hooks;
use crate::resource::{AnySpec, Live, Proposal, ProviderError, Target, Verdict};

const ELSEWHERE: &str = "make this change with a connection that signs in another way";

pub struct OwnPool;

#[async_trait]
impl Hooks for OwnPool {
    async fn observe(&self, cloud: &ControlPlane, _: &Target<'_, AnySpec>, live: &mut Live) {
        if cloud.identity.as_ref().is_some_and(|own| Some(&own.pool) == live.id.as_ref()) {
            live.undeletable = Some(format!("this run signs in through it; {ELSEWHERE}"));
        }
    }

    async fn preflight(
        &self,
        cloud: &ControlPlane,
        proposal: &Proposal<'_, AnySpec>,
    ) -> Result<Verdict, ProviderError> {
        let own = cloud.identity.as_ref().filter(|own| Some(own.pool.as_str()) == proposal.target.id);
        let (Some(own), Some(filter)) = (own, new_value(proposal, "filter")) else { return Ok(Verdict::Accepted) };
        Ok(match admits(filter, own.claims().await.as_ref()) {
            Some(true) => Verdict::Accepted,
            Some(false) => Verdict::Blocked(format!(
                "this run signs in through it, with a token that the new `filter` refuses; {ELSEWHERE}"
            )),
            None => may_lock_out("filter"),
        })
    }
}

pub struct OwnProvider;

#[async_trait]
impl Hooks for OwnProvider {
    async fn preflight(
        &self,
        cloud: &ControlPlane,
        proposal: &Proposal<'_, AnySpec>,
    ) -> Result<Verdict, ProviderError> {
        let changed =
            ["issuer", "jwks_uri", "identity_claim"].into_iter().find(|key| new_value(proposal, key).is_some());
        let (Some(own), Some(id), Some(changed)) = (&cloud.identity, proposal.target.id, changed) else {
            return Ok(Verdict::Accepted);
        };
        if cloud.list(&POOLS.all().inside(id)).await?.iter().all(|pool| pool.id != own.pool) {
            return Ok(Verdict::Accepted);
        }
        let claims = own.claims().await.unwrap_or_default();
        Ok(match claims["iss"].as_str().zip(new_value(proposal, "issuer")) {
            Some((issuer, new)) if issuer != new => {
                Verdict::Blocked(format!("this run signs in through it, with a token from {issuer}; {ELSEWHERE}"))
            }
            _ => may_lock_out(changed),
        })
    }
}

fn new_value<'p>(proposal: &'p Proposal<'_, AnySpec>, key: &str) -> Option<&'p str> {
    proposal.changes.iter().find(|change| change.path == key)?.known()
}

fn may_lock_out(path: &'static str) -> Verdict {
    let risk = "this run signs in through it, and may lock itself out".to_owned();
    Verdict::Weighed { path, risk, notes: Vec::new(), verdict: Box::new(Verdict::Accepted) }
}

/// `None` where the filter cannot be worked out here.
fn admits(filter: &str, claims: Option<&Value>) -> Option<bool> {
    match evaluate(filter, claims.map(|claims| ("claims", claims)))? {
        cel::Value::Bool(admitted) => Some(admitted),
        _ => None,
    }
}
