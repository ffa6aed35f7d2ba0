//! Weighs IP filters, which govern the API that the run is using. The run does not know its public address.

use std::collections::BTreeMap;
use std::net::IpAddr;

use async_trait::async_trait;
use ipnet::IpNet;

use super::{ip_filter, ip_group};
use crate::providers::confluent::control::client::ControlPlane;
use crate::providers::confluent::control::object::Object;
use crate::providers::confluent::control::table::{Hooks, Spec};
use crate::resource::{AnySpec, FieldError, Fields, Live, Proposal, ProviderError, Verdict};
use crate::secret::{KNOWN_AFTER_APPLY, Text};

/// Confluent's own group, which admits no public address.
const NO_PUBLIC_NETWORKS: &str = "ipg-none";
const MAY_LOCK_OUT: &str = "it governs the API that this run uses, so a run from any other address is locked out";

pub struct Filter;

#[async_trait]
impl Hooks for Filter {
    fn check(&self, spec: &Spec) -> Vec<FieldError> {
        let lacks_groups = spec.get("resource_group") == "multiple" && spec.texts("operation_groups").next().is_none();
        Vec::from_iter(lacks_groups.then(|| FieldError::new("resource_group", "`multiple` needs `operation_groups`")))
    }

    async fn preflight(
        &self,
        cloud: &ControlPlane,
        proposal: &Proposal<'_, AnySpec>,
    ) -> Result<Verdict, ProviderError> {
        let changes = |key: &&str| proposal.changes.iter().any(|change| change.path == *key);
        let Some(path) = ["ip_groups", "operation_groups", "resource_group"].into_iter().find(changes) else {
            return Ok(Verdict::Accepted);
        };
        let value = |key: &str| planned(Some(proposal.target.declared), proposal.live, key);
        if !governs_management(value) {
            return Ok(weighed(path, "requests from any other address are refused", false));
        }
        let gate = Gate::after(cloud, proposal).await?;
        Ok(weighed(path, MAY_LOCK_OUT, is_organization_wide(value) && gate.is_shut()))
    }
}

pub struct Group;

#[async_trait]
impl Hooks for Group {
    async fn preflight(
        &self,
        cloud: &ControlPlane,
        proposal: &Proposal<'_, AnySpec>,
    ) -> Result<Verdict, ProviderError> {
        let change = proposal.changes.iter().find(|change| change.path == "cidr_blocks");
        let (Some(change), Some(id)) = (change, proposal.target.id) else { return Ok(Verdict::Accepted) };
        let new = Vec::from_iter(ranges(change.known().unwrap_or_default()));
        if ranges(change.live.as_deref().unwrap_or_default()).all(|old| new.iter().any(|new| new.contains(&old))) {
            return Ok(Verdict::Accepted);
        }
        let gate = Gate::after(cloud, proposal).await?;
        Ok(match gate.groups.contains_key(id) {
            true => weighed("cidr_blocks", MAY_LOCK_OUT, gate.is_shut()),
            false => weighed("cidr_blocks", "its filters refuse the addresses that leave it", false),
        })
    }

    fn is_built_in(&self, group: &Object) -> bool {
        group.id == NO_PUBLIC_NETWORKS
    }
}

/// Whom the organisation's filters admit to the management API once the plan is applied.
struct Gate {
    /// By a group's id or address, its ranges if they are known.
    groups: BTreeMap<String, Option<String>>,
}

impl Gate {
    async fn after(cloud: &ControlPlane, proposal: &Proposal<'_, AnySpec>) -> Result<Self, ProviderError> {
        let (filters, groups) =
            tokio::try_join!(ip_filter::TABLE.organization_wide(cloud), ip_group::TABLE.organization_wide(cloud))?;
        let of_kind = |kind: &'static str| proposal.neighbours.iter().filter(move |it| it.address.kind == kind);
        let ranges_of = |id: &str| {
            let written = of_kind("IpGroup").find(|it| it.id == Some(id)).and_then(|it| it.written);
            let live = groups.iter().find(|group| group.id.as_deref() == Some(id));
            planned(written, live, "cidr_blocks").or((id == NO_PUBLIC_NETWORKS).then_some("")).map(String::from)
        };
        // Deletes come after the writes, so a filter that is to go still counts.
        let written = Vec::from_iter(of_kind("IpFilter").filter(|it| it.written.is_some()));
        let untouched = filters.iter().filter(|live| written.iter().all(|it| it.id != live.id.as_deref()));
        let untouched = untouched.map(|live| (None, Some(live), &[][..]));
        let mut gate = Self { groups: BTreeMap::new() };
        for (fields, live, uses) in untouched.chain(written.iter().map(|it| (it.written, it.live, it.uses))) {
            let value = |key: &str| planned(fields, live, key);
            if !(governs_management(value) && is_organization_wide(value)) {
                continue;
            }
            let ids = value("ip_groups").unwrap_or_default().split(", ").filter(|id| *id != KNOWN_AFTER_APPLY);
            gate.groups.extend(ids.map(|id| (id.to_owned(), ranges_of(id))));
            for new in of_kind("IpGroup").filter(|it| uses.contains(it.address) && it.live.is_none()) {
                gate.groups
                    .insert(new.address.to_string(), planned(new.declared, None, "cidr_blocks").map(String::from));
            }
        }
        Ok(gate)
    }

    /// No public address is left, whatever that of the run is.
    fn is_shut(&self) -> bool {
        let is_private = |range: IpNet| match (range.network(), range.broadcast()) {
            (IpAddr::V4(first), IpAddr::V4(last)) => {
                first.octets()[0] == last.octets()[0]
                    && [first, last].iter().all(|it| it.is_private() || it.is_loopback())
            }
            _ => false,
        };
        let admits_nobody = |text: &str| !text.contains(KNOWN_AFTER_APPLY) && ranges(text).all(is_private);
        !self.groups.is_empty() && self.groups.values().all(|text| text.as_deref().is_some_and(admits_nobody))
    }
}

fn planned<'a>(written: Option<&'a Fields>, live: Option<&'a Live>, key: &str) -> Option<&'a str> {
    written.and_then(|fields| fields.get(key)).map(Text::shown).or_else(|| live?.value(key))
}

fn governs_management<'v>(value: impl Fn(&str) -> Option<&'v str>) -> bool {
    let mut groups = ["resource_group", "operation_groups"].into_iter().filter_map(value).flat_map(|it| it.split(", "));
    groups.any(|group| group.eq_ignore_ascii_case("management"))
}

fn is_organization_wide<'v>(value: impl Fn(&str) -> Option<&'v str>) -> bool {
    value("resource_scope").is_none_or(|scope| !scope.contains("/environment=") && !scope.contains(KNOWN_AFTER_APPLY))
}

fn ranges(text: &str) -> impl Iterator<Item = IpNet> {
    text.split(", ").filter_map(|range| range.parse().ok())
}

fn weighed(path: &'static str, risk: &str, shuts_out: bool) -> Verdict {
    let shut = "no public address could reach Confluent's management API any more, not even to undo this; add the public range that you run from";
    let verdict = if shuts_out { Verdict::Blocked(shut.into()) } else { Verdict::Accepted };
    Verdict::Weighed { path, risk: risk.into(), notes: Vec::new(), verdict: Box::new(verdict) }
}
