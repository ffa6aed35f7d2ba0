//! The row about Rancher.

use crate::floor::Call;
use crate::report::Target::{AtLeast, AtMost};
use crate::site::{CA_FILE, INSTANT, Scheme, Site};
use crate::terraform::{NOT_INSTALLED, Terraform};
use crate::{Options, Outcome, no_change};

const TOKEN: &str = "token-bench:not-a-secret";

pub fn plan(options: &Options) -> Outcome {
    let projects = options.scaled(100);
    let site = Site::serve(options, Scheme::Https, INSTANT)?;
    let url = &site.url;

    let connection = format!(
        "kind: Connection\nname: rancher\nspec: {{ type: rancher, endpoint: '{url}', token: '{TOKEN}', ca_file: ../{CA_FILE} }}\n"
    );
    let project =
        |n| format!("---\nkind: RancherProject\nname: team-{n}\nspec:\n  cluster: local\n  description: Team {n}\n");
    site.write("specs/projects.yaml", &(connection + &(0..projects).map(project).collect::<String>()))?;

    let configuration = format!(
        r#"
provider "rancher2" {{
  api_url   = "{url}"
  token_key = "{TOKEN}"
  ca_certs  = file("../{CA_FILE}")
}}
resource "rancher2_project" "team" {{
  count       = {projects}
  cluster_id  = "local"
  name        = "team-${{count.index}}"
  description = "Team ${{count.index}}"
}}
"#
    );
    let terraform = Terraform::configure(options, &site, &configuration)?;

    let reads = [vec![Call::get("/v3/projects?clusterId=local&limit=10000")]];
    let contest = no_change::contest(options, site, terraform, &reads)?;
    contest.print(&format!("No-change plan: {projects} Rancher projects"), NOT_INSTALLED);
    if let Some(ratio) = contest.times_faster() {
        AtLeast(10.0).judge(options, "Times faster than Terraform", ratio);
    }
    AtMost(25.0).judge(options, "Peak MiB", contest.reconcile.peak_mib);
    Ok(())
}
