//! OpenTofu and Terraform as judges of the hand-off files.

use super::workspace::Terraform;

/// The mirror has the provider under Terraform's registry, which OpenTofu does not assume.
const PROVIDER: &str = r#"
terraform {
  required_providers {
    rancher2 = { source = "registry.terraform.io/hashicorp/rancher2" }
  }
}
"#;

const PROJECTS: &str = r#"
resource "rancher2_project" "team" {
  for_each   = toset(["a", "b"])
  name       = each.key
  cluster_id = "local"
}
"#;

/// OpenTofu has made two projects, and they are adopted.
fn adopted(version: &str) -> Terraform {
    let mut tofu = Terraform::serve("speed: 200");
    tofu.switch_to(&format!("opentofu-{version}"));
    let (url, ca) = (tofu.url.clone(), tofu.project.read("ca.pem"));
    for (name, value) in
        [("RANCHER_URL", &*url), ("RANCHER_TOKEN_KEY", "token-abc12:fake-token"), ("RANCHER_CA_CERTS", &ca)]
    {
        tofu.set_env(name, value);
        tofu.project.set_env(name, value);
    }
    tofu.configure(&[PROVIDER, PROJECTS].concat());
    tofu.run("version").says(&format!("OpenTofu v{version}"));
    tofu.run("apply -auto-approve").succeeds().says("2 added");
    tofu.reconcile("adopt --from-terraform terraform/terraform.tfstate").succeeds().says("2 adopted");
    tofu
}

fn hand_over(tofu: &Terraform, file: &str) {
    tofu.project.write(format!("terraform/{file}"), tofu.project.read(&format!("specs/{file}")));
}

#[test]
#[ignore = "needs OpenTofu: run tests/real/terraform/run"]
fn opentofu_forgets_and_destroys_nothing_and_takes_the_objects_back() {
    for version in ["1.9.1", "1.11.5"] {
        let tofu = adopted(version);
        let state = tofu.project.read("terraform/terraform.tfstate");
        tofu.run_script("specs/hand-off.sh").succeeds();
        assert_eq!(tofu.run("state list").stdout, "");

        tofu.project.write("terraform/terraform.tfstate", state);
        ["hand-off.tf", "hand-off.tofu"].into_iter().for_each(|file| hand_over(&tofu, file));
        tofu.configure(PROVIDER);
        assert_eq!(tofu.run("state list").stdout.lines().count(), 2);
        tofu.run("apply -auto-approve").succeeds().says("0 destroyed").changes_nothing();
        assert_eq!(tofu.run("state list").stdout, "");
        tofu.reconcile("plan --detailed-exitcode").succeeds();

        for file in ["hand-off.tf", "hand-off.tofu"] {
            std::fs::remove_file(tofu.project.path(format!("terraform/{file}"))).unwrap();
        }
        let blocks = tofu.reconcile("state forget * --import-blocks").succeeds().stdout;
        tofu.configure(&[PROVIDER, &blocks].concat());
        tofu.run("plan -generate-config-out=generated.tf").succeeds().says("2 to import").changes_nothing();
    }
}
