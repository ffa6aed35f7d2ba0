//! Keeps a run from locking itself out with IP filters, although it does not know its own public address.

use std::collections::BTreeMap;
use std::net::IpAddr;

use async_trait::async_trait;
use ipnet::IpNet;

use super::{ip_filter, ip_group};
use crate::providers::confluent::control::client::ControlPlane;
use crate::providers::confluent::control::object::Object;
use crate::providers::confluent::control::table::{Hooks, Spec};
use crate::resource::{
    AnySpec, Cascade, FieldError, Fields, Live, Neighbour, Proposal, ProviderError, Refusals, Verdict,
};
use crate::secret::{KNOWN_AFTER_APPLY, Text};
use crate::yaml::suggest;

/// Confluent's own group, which admits no public address.
const NO_PUBLIC_NETWORKS: &str = "ipg-none";
const MANAGEMENT: &str = "management";
const SHUT: &str = "no public address could reach Confluent's management API";
const MAY_LOCK_OUT: &str = "it governs the API that this run uses, so a run from any other address is locked out";

pub struct Filter;

#[async_trait]
impl Hooks for Filter {
    fn check(&self, spec: &Spec) -> Vec<FieldError> {
        let lacks_groups = spec.get("resource_group") == "multiple" && spec.texts("operation_groups").next().is_none();
        let mut errors = Vec::from_iter(
            lacks_groups.then(|| FieldError::new("resource_group", "`multiple` needs `operation_groups`")),
        );
        // The list of groups is open, but a slip in this one would hide the risk of a lock-out.
        let is_slip =
            |group: &&str| !group.to_lowercase().contains(MANAGEMENT) && suggest(group, [MANAGEMENT]).is_some();
        let slip =
            |group| FieldError::new("operation_groups", format!("`{group}` is no group; did you mean `{MANAGEMENT}`?"));
        errors.extend(spec.texts("operation_groups").filter(is_slip).map(slip));
        errors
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
        let [before, after] = [None, Some(proposal.target.declared)]
            .map(|fields| governs_management(|key| planned(fields, proposal.live, key)));
        if !before && !after {
            return Ok(weighed(path, "requests from any other address are refused", None));
        }
        Ok(weighed(path, MAY_LOCK_OUT, Filtering::read(cloud).await?.lock_out_by(proposal)))
    }

    async fn cascade(&self, cloud: &ControlPlane, id: &str, cascade: &mut Cascade) -> Result<(), ProviderError> {
        cascade.refusal = Filtering::read(cloud).await?.refuse_deletes(&[id]).into_values().next();
        Ok(())
    }

    async fn refuse_together(&self, cloud: &ControlPlane, ids: &[&str]) -> Result<Refusals, ProviderError> {
        Ok(Filtering::read(cloud).await?.refuse_deletes(ids))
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
        let filtering = Filtering::read(cloud).await?;
        Ok(match filtering.admitted(proposal.neighbours, |_| true).groups.contains_key(id) {
            true => weighed("cidr_blocks", MAY_LOCK_OUT, filtering.lock_out_by(proposal)),
            false => weighed("cidr_blocks", "its filters refuse the addresses that leave it", None),
        })
    }

    fn is_built_in(&self, group: &Object) -> bool {
        group.id == NO_PUBLIC_NETWORKS
    }
}

/// The organisation's filters and groups, as they are now.
struct Filtering {
    filters: Vec<Live>,
    groups: Vec<Live>,
}

/// Whom the organisation's filters admit to the management API.
struct Admitted {
    /// By a group's id or address, its ranges if they are known.
    groups: BTreeMap<String, Option<String>>,
}

impl Filtering {
    async fn read(cloud: &ControlPlane) -> Result<Self, ProviderError> {
        let (filters, groups) =
            tokio::try_join!(ip_filter::TABLE.organization_wide(cloud), ip_group::TABLE.organization_wide(cloud))?;
        Ok(Self { filters, groups })
    }

    fn now(&self) -> Admitted {
        self.admitted(&[], |_| false)
    }

    /// Deletes run in any order, so it assumes that the filters which admit a public address go first.
    fn refuse_deletes(mut self, ids: &[&str]) -> Refusals {
        if self.now().is_shut() {
            return Refusals::new();
        }
        let (leaving, mut staying): (Vec<_>, Vec<_>) =
            self.filters.drain(..).partition(|filter| filter.id.as_deref().is_some_and(|id| ids.contains(&id)));
        let mut public = Vec::new();
        for filter in leaving {
            self.filters = vec![filter];
            let alone = self.now();
            let admits_public = !alone.groups.is_empty() && !alone.is_shut();
            if admits_public { &mut public } else { &mut staying }.append(&mut self.filters);
        }
        self.filters = staying;
        let others = if public.len() > 1 { " and the other public filters that this plan deletes" } else { "" };
        let reason = format!("without it{others} {SHUT}; first delete the filters that admit only private ranges");
        let refused = public.into_iter().filter(|_| self.now().is_shut());
        refused.filter_map(|filter| Some((filter.id?, reason.clone()))).collect()
    }

    /// Why this write would lock the run out. Other filters may be written after it or fail, so it has to be safe without them.
    fn lock_out_by(&self, proposal: &Proposal<'_, AnySpec>) -> Option<String> {
        let Proposal { target, neighbours, .. } = proposal;
        let is_own = |it: &Neighbour| it.id == target.id && planned(it.written, None, "name") == Some(target.name);
        if self.now().is_shut() {
            // The run gets in by some other way.
            None
        } else if self.admitted(neighbours, |_| true).is_shut() {
            Some(format!("{SHUT} any more, not even to undo this; add the public range that you run from"))
        } else {
            let advice = "apply the filter with your public range first, with --target";
            self.admitted(neighbours, is_own)
                .is_shut()
                .then(|| format!("until this plan's other filters are in place {SHUT}; {advice}"))
        }
    }

    /// Who is admitted once the plan has written its groups, and has written or deleted the filters that are `done`.
    fn admitted(&self, neighbours: &[Neighbour], done: impl Fn(&Neighbour) -> bool) -> Admitted {
        let Self { filters, groups } = self;
        let of_kind = |kind: &'static str| neighbours.iter().filter(move |it| it.address.kind == kind);
        let ranges_of = |id: &str| {
            let written = of_kind("IpGroup").find(|it| it.id == Some(id)).and_then(|it| it.written);
            let live = groups.iter().find(|group| group.id.as_deref() == Some(id));
            planned(written, live, "cidr_blocks").or((id == NO_PUBLIC_NETWORKS).then_some("")).map(String::from)
        };
        let touched = Vec::from_iter(of_kind("IpFilter").filter(|it| (it.written.is_some() || it.goes) && done(it)));
        let written = touched.iter().filter(|it| it.written.is_some());
        let untouched = filters.iter().filter(|live| touched.iter().all(|it| it.id != live.id.as_deref()));
        let untouched = untouched.map(|live| (None, Some(live), &[][..]));
        let mut admitted = Admitted { groups: BTreeMap::new() };
        for (fields, live, uses) in untouched.chain(written.map(|it| (it.written, it.live, it.uses))) {
            let value = |key: &str| planned(fields, live, key);
            if !(governs_management(value) && is_organization_wide(value)) {
                continue;
            }
            let ids = value("ip_groups").unwrap_or_default().split(", ").filter(|id| *id != KNOWN_AFTER_APPLY);
            admitted.groups.extend(ids.map(|id| (id.to_owned(), ranges_of(id))));
            for new in of_kind("IpGroup").filter(|it| uses.contains(it.address) && it.live.is_none()) {
                admitted
                    .groups
                    .insert(new.address.to_string(), planned(new.declared, None, "cidr_blocks").map(String::from));
            }
        }
        admitted
    }
}

impl Admitted {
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
    groups.any(|group| group.eq_ignore_ascii_case(MANAGEMENT))
}

fn is_organization_wide<'v>(value: impl Fn(&str) -> Option<&'v str>) -> bool {
    value("resource_scope").is_none_or(|scope| !scope.contains("/environment=") && !scope.contains(KNOWN_AFTER_APPLY))
}

fn ranges(text: &str) -> impl Iterator<Item = IpNet> {
    text.split(", ").filter_map(|range| range.parse().ok())
}

fn weighed(path: &'static str, risk: &str, lock_out: Option<String>) -> Verdict {
    let verdict = lock_out.map_or(Verdict::Accepted, Verdict::Blocked);
    Verdict::Weighed { path, risk: risk.into(), notes: Vec::new(), verdict: Box::new(verdict) }
}
