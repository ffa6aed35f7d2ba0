mod clusters;
mod private;

use serde_json::json;

use super::workspace::Terraform;

const SUBSCRIPTION: &str = "00000000-0000-0000-0000-000000000001";

/// Terraform lives in real time, so tokens must last and operations must not.
const IN_REAL_TIME: &str = "speed: 1
scripts:
  - { resource: AzureOperation/*, on: create, states: [{ state: InProgress, for: 1s }, { state: Succeeded }] }
  - { resource: AzureOperation/*, on: update, states: [{ state: Succeeded }] }
  - { resource: AzureOperation/*, on: restart, states: [{ state: Succeeded }] }";

/// Points the provider at the sandbox, and returns our own connection to it.
fn sign_in(terraform: &mut Terraform) -> String {
    let url = terraform.url.clone();
    let environment = [
        ("ARM_METADATA_HOSTNAME", url.trim_start_matches("https://")),
        ("ARM_PROVIDER_ENHANCED_VALIDATION", "false"),
        ("ARM_SUBSCRIPTION_ID", SUBSCRIPTION),
        ("ARM_TENANT_ID", "00000000-0000-0000-0000-000000000002"),
        ("ARM_CLIENT_ID", "00000000-0000-0000-0000-000000000003"),
        ("ARM_CLIENT_SECRET", "any-secret-will-do"),
    ];
    for (name, value) in environment {
        terraform.set_env(name, value);
        terraform.project.set_env(name, value);
    }
    format!(
        "kind: Connection\nname: azure\nspec: {{ type: azure, endpoint: '{url}', login_endpoint: '{url}', ca_file: ../ca.pem }}\n"
    )
}

#[test]
#[ignore = "needs Terraform and its azurerm provider: run tests/real/terraform/run"]
fn what_azurerm_creates_is_adopted_and_a_switchover_plans_nothing() {
    let mut terraform = Terraform::serve(IN_REAL_TIME);
    let connection = sign_in(&mut terraform);
    terraform.configure(include_str!("main.tf"));
    terraform.run("apply -auto-approve").succeeds().says("8 added");
    terraform.run("plan -detailed-exitcode").succeeds();

    let project = &terraform.project;
    project.specs(&connection);
    project.write("specs/postgres.yaml", include_str!("postgres.yaml"));
    terraform.reconcile("adopt").succeeds().changes_nothing();
    terraform.reconcile("plan --detailed-exitcode").succeeds();

    project.write("converted/connection.yaml", &connection);
    let converted = "--specs converted --state converted.json";
    terraform
        .reconcile(&format!("adopt --from-terraform terraform/terraform.tfstate --out converted {converted}"))
        .succeeds()
        .changes_nothing()
        .never_says("only-in-the-sandbox");
    let plan = terraform.reconcile(&format!("plan --detailed-exitcode -o json {converted}")).succeeds();
    assert_eq!(plan.json()["summary"]["unchanged"], 7);

    let replica = format!(
        "/subscriptions/{SUBSCRIPTION}/resourceGroups/east/providers/Microsoft.DBforPostgreSQL/flexibleServers/orders-east"
    );
    project.by_hand("PATCH", &replica, &json!({ "properties": { "replica": { "promoteMode": "Switchover" } } }));
    terraform.run("plan -detailed-exitcode").exits(2).says("must be replaced");
    terraform.reconcile("plan --detailed-exitcode").succeeds().says("it is the primary now");
    terraform.reconcile(&format!("plan --detailed-exitcode {converted}")).succeeds();
}
