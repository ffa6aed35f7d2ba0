//! A plan that finds nothing to do, made by each contender over the same objects.

use crate::floor::{self, Call};
use crate::report::Contest;
use crate::site::{REALISTIC, Site};
use crate::terraform::Terraform;
use crate::{Options, Outcome};

/// Fails unless the plan is empty.
pub const PLAN: &str = "plan --detailed-exitcode";
pub const MAKE: &str = "apply --yes --wait stable_for=0s";

/// The site has its specs, and nothing has been made yet.
pub fn contest(options: &Options, site: Site, terraform: Option<Terraform>, reads: &[Vec<Call>]) -> Outcome<Contest> {
    match &terraform {
        Some(terraform) => {
            terraform.prepare(&site)?;
            site.run("adopt")?
        }
        None => site.run(MAKE)?,
    };
    hold(options, site, terraform, reads)
}

/// The objects exist, and each contender's state has them.
pub fn hold(options: &Options, mut site: Site, terraform: Option<Terraform>, reads: &[Vec<Call>]) -> Outcome<Contest> {
    site.switch_to(REALISTIC)?;
    Contest::hold(options, || {
        Ok(Contest {
            reconcile: site.run(PLAN)?,
            floor: floor::run(&site, reads, None)?,
            terraform: terraform.as_ref().map(|terraform| terraform.plan(&site)).transpose()?,
        })
    })
}
