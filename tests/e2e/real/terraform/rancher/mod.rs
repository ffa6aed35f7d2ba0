mod provisioning;

use super::workspace::Terraform;

const RESOURCES: usize = 11;

/// With the document of a connection to the same server.
fn serve() -> (Terraform, String) {
    let mut terraform = Terraform::serve("speed: 200");
    let (url, ca) = (terraform.url.clone(), terraform.project.read("ca.pem"));
    for (name, value) in
        [("RANCHER_URL", &*url), ("RANCHER_TOKEN_KEY", "token-abc12:fake-token"), ("RANCHER_CA_CERTS", &ca)]
    {
        terraform.set_env(name, value);
        terraform.project.set_env(name, value);
    }
    let connection = format!("{{ kind: Connection, name: rancher, spec: {{ type: rancher, endpoint: '{url}' }} }}");
    (terraform, connection)
}

#[test]
#[ignore = "needs Terraform: run tests/real/terraform/run"]
fn what_the_rancher2_provider_makes_is_adopted_with_no_change() {
    let (terraform, connection) = serve();
    terraform.configure(include_str!("main.tf"));
    terraform.run("apply -auto-approve").succeeds().says(&format!("{RESOURCES} added"));
    terraform.run("apply -auto-approve -var description=second").succeeds().says("0 added, 4 changed, 0 destroyed");

    for (folder, source) in
        [("declared", ""), ("discovered", "--discover"), ("converted", "--from-terraform terraform/terraform.tfstate")]
    {
        terraform.project.write(format!("{folder}/connection.yaml"), &connection);
        let flags = format!("-f {folder} --state {folder}.json");
        let out = if source.is_empty() { String::new() } else { format!("--out {folder}") };
        if source.is_empty() {
            terraform.project.write(format!("{folder}/same.yaml"), include_str!("same.yaml"));
        }
        terraform.reconcile(&format!("adopt {source} {out} {flags}")).succeeds().changes_nothing();
        let plan = terraform.reconcile(&format!("plan --detailed-exitcode -o json {flags}")).succeeds();
        assert_eq!(plan.json()["summary"]["unchanged"], RESOURCES, "{plan}");
    }

    terraform.run("plan -detailed-exitcode -var description=second").succeeds();
    terraform.run("destroy -auto-approve").succeeds().says(&format!("{RESOURCES} destroyed"));
}
