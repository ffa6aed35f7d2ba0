//! The row about Azure. Its size is fixed.

use crate::floor::Call;
use crate::report::Target::{AtLeast, AtMost};
use crate::site::{Scheme, Site};
use crate::terraform::{NOT_INSTALLED, Terraform};
use crate::{Options, Outcome, no_change};

const SUBSCRIPTION: &str = "/subscriptions/00000000-0000-0000-0000-000000000001";
const SERVERS: &str = "providers/Microsoft.DBforPostgreSQL/flexibleServers";
const VERSION: &str = "api-version=2025-08-01";
/// Any faster, and Terraform's token would expire while it makes the objects.
const BRISK: &str = "speed: 10\n";

pub fn sign_in() -> Call {
    let grant = "grant_type=client_credentials&client_id=bench&client_secret=not-a-secret&scope=bench/.default";
    Call::post_form("/bench/oauth2/v2.0/token", grant)
}

pub fn plan(options: &Options) -> Outcome {
    let mut site = Site::serve(options, Scheme::Https, BRISK)?;
    site.secrets.push(("POSTGRES_PASSWORD".into(), "Not-a-passw0rd".into()));
    let addressed = |text: &str| text.replace("ADDRESS", site.url.trim_start_matches("https://"));
    site.write("specs/postgres.yaml", &addressed(include_str!("specs.yaml")))?;
    let terraform = Terraform::configure(options, &site, &addressed(include_str!("main.tf")))?;

    let of_primary =
        |part| Call::get(format!("{SUBSCRIPTION}/resourceGroups/central/{SERVERS}/bench-primary/{part}?{VERSION}"));
    let reads = [
        vec![sign_in()],
        vec![
            Call::get(format!("{SUBSCRIPTION}/resourceGroups?api-version=2023-07-01")),
            Call::get(format!("{SUBSCRIPTION}/{SERVERS}?{VERSION}")),
            of_primary("configurations/log_min_duration_statement"),
            of_primary("databases/orders"),
            of_primary("firewallRules/office"),
            of_primary("virtualendpoints/orders"),
        ],
    ];
    let contest = no_change::contest(options, site, terraform, &reads)?;
    contest.print("No-change plan: 8 Azure resources", NOT_INSTALLED);
    if let Some(ratio) = contest.times_faster() {
        AtLeast(5.0).judge(options, "Times faster than Terraform", ratio);
    }
    AtMost(40.0).judge(options, "Peak MiB", contest.reconcile.peak_mib);
    Ok(())
}
