//! Specs that are written from a subscription, or from a Terraform state.

use super::*;

#[test]
fn a_subscription_is_discovered_by_its_live_roles() {
    let project = Project::with(&[WITH_REPLICA, DATABASE, RULE, ENDPOINT].concat());
    extend(&project, "parameters: { work_mem: 8192 }\n  maintenance_window: { day: Monday, hour: 3 }");
    quickly(&project, "apply --yes").succeeds();
    promote(&project, &east(), "Switchover");
    project.run("state forget *").succeeds();
    project.specs(CONNECTION);

    project.run("adopt --discover --out specs/found").succeeds().changes_nothing();
    project.assert_converged();
    let applied = |address: &str| project.record(address).unwrap_or_else(|| panic!("no {address}"))["applied"].take();
    let former = applied("PostgresServer/orders-central@azure");
    assert_eq!((&former["replica_of"], &former["parameters.work_mem"]), (&json!(east()), &json!("8192")));
    assert_eq!(former["maintenance_window.day"], "Monday");
    applied("ResourceGroup/east@azure");
    applied("PostgresDatabase/orders-east-orders@azure");
    applied("PostgresFirewallRule/orders-central-office@azure");
    applied("PostgresVirtualEndpoint/orders@azure");
}

#[test]
fn a_terraform_state_is_taken_over_even_after_a_switchover_has_confused_it() {
    let project = Project::with(&[WITH_REPLICA, DATABASE, RULE, ENDPOINT].concat());
    extend(&project, "parameters: { work_mem: 8192 }");
    quickly(&project, "apply --yes").succeeds();
    promote(&project, &east(), "Switchover");
    project.run("state forget *").succeeds();
    project.specs(CONNECTION);

    let (central, east) = (central(), east());
    let server = |id: &str, location, source: &str, mode| {
        json!({ "id": id, "location": location, "version": "16", "sku_name": "GP_Standard_D2ads_v5", "storage_mb": 65536,
            "administrator_login": "orders_admin", "administrator_password": "in-the-clear", "high_availability": [],
            "source_server_id": source, "create_mode": mode })
    };
    let child = |collection: &str, name: &str, mut attributes: Value| {
        (attributes["id"], attributes["name"]) = (json!(format!("{central}/{collection}/{name}")), json!(name));
        attributes["server_id"] = json!(central);
        attributes
    };
    let instances = [
        (
            "resource_group",
            json!({ "id": format!("{SUBSCRIPTION}/resourceGroups/east"), "name": "east", "location": "eastus2" }),
        ),
        ("postgresql_flexible_server", server(&central, "centralus", &east, "")),
        ("postgresql_flexible_server", server(&east, "eastus2", &central, "Replica")),
        ("postgresql_flexible_server_configuration", child("configurations", "work_mem", json!({ "value": "8192" }))),
        ("postgresql_flexible_server_database", child("databases", "orders", json!({ "charset": "UTF8" }))),
        (
            "postgresql_flexible_server_firewall_rule",
            child(
                "firewallRules",
                "office",
                json!({ "start_ip_address": "203.0.113.7", "end_ip_address": "203.0.113.7" }),
            ),
        ),
        (
            "postgresql_flexible_server_virtual_endpoint",
            json!({ "id": format!("{central}/virtualEndpoints/orders|{east}/virtualEndpoints/orders"), "name": "orders",
                "replica_server_id": server_id("central", "orders-east") }),
        ),
    ];
    let resources = instances.iter().enumerate().map(|(at, (kind, attributes))| {
        json!({ "mode": "managed", "type": format!("azurerm_{kind}"), "name": format!("r{at}"),
            "provider": "provider[\"registry.terraform.io/hashicorp/azurerm\"]", "instances": [{ "attributes": attributes }] })
    });
    project.write(
        "terraform.tfstate",
        json!({ "version": 4, "terraform_version": "1.15.5", "resources": resources.collect::<Vec<_>>() }).to_string(),
    );

    let run = project.run("adopt --from-terraform terraform.tfstate --out specs/found").succeeds();
    run.changes_nothing().never_says("in-the-clear");
    project.run("plan --detailed-exitcode").succeeds().says("it is the primary now");
    assert_eq!(project.records().len(), 6);
    assert_eq!(
        project.record("PostgresServer/orders-central@azure").unwrap()["applied"]["parameters.work_mem"],
        "8192"
    );
}
