//! The steps of `docs/from-terraform.md`, with real Terraform.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::workspace::Terraform;

const SUBSCRIPTION: &str = "00000000-0000-0000-0000-000000000001";
const PROVIDERS: &str = include_str!("providers.tf");
const MODULE: &str = "module \"databases\" {\n  source = \"./databases\"\n  count = 1\n}\n";
/// Of Rancher, and of Azure.
const INSTANCES: usize = 11 + 8;

/// Terraform has applied both vendors' resources, and holds one of them to be tainted.
fn applied() -> Terraform {
    // The provider keeps real time, so a simulated token must outlast each of its runs.
    let mut terraform = Terraform::serve("speed: 10");
    let (url, ca) = (terraform.url.clone(), terraform.project.read("ca.pem"));
    for (name, value) in [
        ("RANCHER_URL", &*url),
        ("RANCHER_TOKEN_KEY", "token-abc12:fake-token"),
        ("RANCHER_CA_CERTS", &ca),
        ("ARM_METADATA_HOSTNAME", url.trim_start_matches("https://")),
        ("ARM_PROVIDER_ENHANCED_VALIDATION", "false"),
        ("ARM_SUBSCRIPTION_ID", SUBSCRIPTION),
        ("ARM_TENANT_ID", "00000000-0000-0000-0000-000000000002"),
        ("ARM_CLIENT_ID", "00000000-0000-0000-0000-000000000003"),
        ("ARM_CLIENT_SECRET", "fake-arm-secret"),
        ("ARM_USE_CLI", "false"),
    ] {
        terraform.set_env(name, value);
        terraform.project.set_env(name, value);
    }
    terraform.project.specs(&format!(
        "kind: Connection\nname: azure\nspec:\n  type: azure\n  subscription_id: {SUBSCRIPTION}\n  \
         endpoint: {url}\n  login_endpoint: {url}\n  ca_file: {}\n",
        terraform.project.path("ca.pem").display()
    ));
    terraform.project.write("terraform/databases/main.tf", include_str!("databases.tf"));
    terraform.configure(&[PROVIDERS, MODULE, include_str!("../rancher/main.tf")].join("\n"));
    terraform.run("apply -auto-approve").succeeds().says(&format!("{} added", INSTANCES + 1));
    terraform.run("taint rancher2_cluster.generic").succeeds();
    terraform
}

#[test]
#[ignore = "needs Terraform: run tests/real/terraform/run"]
fn a_team_leaves_terraform_and_comes_back_and_nothing_is_changed() {
    let terraform = applied();
    let project = &terraform.project;
    let pulled = terraform.run("state pull").succeeds().stdout;
    project.write("pulled.tfstate", &pulled);
    let adoption = terraform.reconcile("adopt --from-terraform pulled.tfstate -o json").succeeds().changes_nothing();
    let adoption = adoption
        .never_says("Fake-passw0rd")
        .never_says("fake-secret-key")
        .says("RANCHERCREDENTIAL_AZURE_CLIENT_SECRET")
        .json();
    assert_eq!(instances(&adoption, "skipped"), ["terraform_data.stays"]);
    assert_eq!(instances(&adoption, "adopted").len(), INSTANCES);
    project.set_env("ORDERS_CENTRAL_PASSWORD", "Fake-passw0rd");
    terraform.reconcile("plan --detailed-exitcode").succeeds().never_says("administrator.password");

    // One way to hand off: the script, on a copy of the state.
    project.write("copy/terraform.tfstate", &pulled);
    let bin = Path::new(&std::env::var_os("RECONCILE_TEST_TERRAFORM").unwrap()).join("bin");
    let mut script = Command::new("/bin/sh");
    script.arg(project.path("specs/hand-off.sh")).current_dir(project.path("copy"));
    let output = script.env_clear().env("PATH", bin).env("CHECKPOINT_DISABLE", "1").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(terraform.run("state list -state=../copy/terraform.tfstate").stdout, "terraform_data.stays\n");

    // The other: the blocks. Terraform would destroy by those for OpenTofu, so it must not read them.
    project.write("terraform/hand-off.tofu", project.read("specs/hand-off.tofu"));
    terraform.configure(&[PROVIDERS, &project.read("specs/hand-off.tf")].join("\n"));
    terraform.run("apply -auto-approve").succeeds().says("0 added, 0 changed, 0 destroyed").changes_nothing();
    assert_eq!(terraform.run("state list").stdout, "terraform_data.stays\n");
    terraform.run("plan -detailed-exitcode").succeeds();
    terraform.reconcile("plan --detailed-exitcode").succeeds().changes_nothing();

    // Generated configuration may lack a secret, so what counts is that each id finds its object.
    let blocks = terraform.reconcile("state forget * --import-blocks").succeeds().stdout;
    terraform.configure(&[PROVIDERS, &blocks].join("\n"));
    let run = terraform.run("plan -generate-config-out=generated.tf").changes_nothing();
    let generated = std::fs::read_to_string(project.path("terraform/generated.tf")).unwrap_or_default();
    assert_eq!(generated.matches("\nresource \"").count(), INSTANCES, "{blocks}{run}");
}

/// Terraform's addresses of the entries with this result.
fn instances<'a>(adoption: &'a Value, result: &str) -> Vec<&'a str> {
    let entries = adoption["resources"].as_array().unwrap().iter().filter(|entry| entry["result"] == result);
    entries.flat_map(|entry| entry["terraform"].as_array().unwrap()).map(|address| address.as_str().unwrap()).collect()
}
