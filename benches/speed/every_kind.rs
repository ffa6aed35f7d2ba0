//! The row about the examples in `specs/`, which hold every kind. Its size is fixed.

use std::collections::BTreeSet;

use crate::azure::sign_in;
use crate::floor::{self, Call};
use crate::no_change::PLAN;
use crate::report::Contest;
use crate::report::Target::AtMost;
use crate::site::{LOG, REALISTIC, Scheme, Site};
use crate::{Options, Outcome};

/// The examples name the vendors' own hosts, so the plan runs with a sandbox of its own, over the served one's world.
pub fn plan(options: &Options) -> Outcome {
    let site = Site::serve(options, Scheme::Http, REALISTIC)?;
    site.import("specs")?;
    site.run("apply --sandbox --yes")?;
    let plan = format!("{PLAN} --sandbox --scenario scenario.yaml --traffic-log {LOG}");
    site.run(&plan)?;
    let stages = [vec![sign_in()], distinct_reads(&site)?];
    let contest = Contest::hold(options, || {
        Ok(Contest { reconcile: site.run(&plan)?, floor: floor::run(&site, &stages, None)?, terraform: None })
    })?;
    contest.print("No-change plan: every kind", "the examples have no Terraform twin");
    AtMost(2.0).judge(options, "Times the floor", contest.times_the_floor());
    Ok(())
}

/// Each GET of the last run that found something, once.
fn distinct_reads(site: &Site) -> Outcome<Vec<Call>> {
    let traffic = site.traffic()?;
    let reads = traffic.iter().filter(|line| line["method"] == "GET" && line["status"] == 200);
    let reads: BTreeSet<_> =
        reads.map(|line| ["host", "path", "query"].map(|key| line[key].as_str().unwrap_or(""))).collect();
    Ok(reads.into_iter().map(|[host, path, query]| Call::get(format!("{path}?{query}")).at(host)).collect())
}
