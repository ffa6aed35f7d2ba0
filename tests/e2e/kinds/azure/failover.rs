//! Who is the primary is a live fact, and never a reason to change anything.

use super::*;

const SCENARIO: &str = "docs/scenarios/postgres-switchover";
const EVERY_FLAG: &str = "apply --yes --prune --allow-restart --replace * --allow-data-loss *";

fn replicated() -> Project {
    let project = Project::empty();
    project.import(format!("{SCENARIO}/specs"), "specs");
    std::fs::rename(project.path("specs/postgres.yaml"), project.path("specs/main.yaml")).unwrap();
    quickly(&project, "apply --yes").succeeds();
    project
}

fn switched() -> Project {
    let project = replicated();
    promote(&project, &east(), "Switchover");
    project
}

#[test]
fn after_a_switchover_across_resource_groups_the_plan_is_empty_and_names_the_primary() {
    let project = Project::copy_of(SCENARIO);
    project.apply();
    project
        .run("plan --detailed-exitcode --scenario scenario.yaml")
        .succeeds()
        .says("PostgresServer/orders-central@azure: it is a replica now; the primary is orders-east")
        .says("PostgresServer/orders-east@azure: it is the primary now")
        .says("PostgresVirtualEndpoint/orders@azure: the primary is now orders-east");
    project.run(EVERY_FLAG).succeeds().changes_nothing();
    assert_eq!(project.get(&east())["properties"]["replica"]["role"], "Primary");
    project.run("status").succeeds();
}

#[test]
fn a_switchover_in_one_group_of_servers_that_are_only_named_by_id_plans_nothing() {
    let (first, second) = (central(), server_id("central", "orders-east"));
    let by_id = [ENDPOINT, DATABASE].concat().replace("orders-central", &first).replace("orders-east", &second);
    let project = Project::with(&[CONNECTION, &by_id].concat());
    make_server(&project, &first);
    make_replica(&project, &second, &first);
    project.apply();
    promote(&project, &second, "Switchover");
    project.run("plan --detailed-exitcode").succeeds().says("the primary is now orders-east");
    project.change("resourceGroups/central", "resourcegroups/CENTRAL");
    project.assert_converged();
    let run = project.run("destroy --yes --allow-data-loss *").succeeds();
    assert_eq!(run.writes().iter().filter(|write| write.contains("/orders-east/")).count(), 2, "{run}");
}

#[test]
fn later_edits_go_to_the_live_primary() {
    let project = switched();
    project.change("ORDERS_PASSWORD", "NEW_PASSWORD");
    assert_eq!(project.apply().writes(), [format!("PATCH {}", east())]);
    let sales = DATABASE.replace("name: orders", "name: sales");
    project.specs(&(project.read("specs/main.yaml") + &sales));
    assert_eq!(project.apply().writes(), [format!("PUT {}/databases/sales", east())]);
    project.assert_converged();
}

#[test]
fn a_database_may_name_either_member_and_specs_may_follow_the_new_roles() {
    let project = switched();
    project.change("server: orders-central", "server: orders-east");
    project.change("[orders-central, orders-east]", "[orders-east, orders-central]");
    project.run(EVERY_FLAG).succeeds().changes_nothing();
    let as_now =
        [PRIMARY, REPLICA].concat().replace("central", "OLD").replace("eastus2", "NEWus").replace("east", "central");
    let as_now = as_now.replace("OLDus", "eastus2").replace("NEWus", "centralus").replace("OLD", "east");
    let as_now = as_now.replace("storage_gb: 64", "storage_gb: 32").replace("  tags: { team: orders }\n", "");
    project.specs(&[CONNECTION, &as_now, ENDPOINT, DATABASE].concat());
    assert_eq!(project.run(EVERY_FLAG).succeeds().writes(), [format!("PATCH {}", east())], "its password is new to it");
    project.assert_converged();
}

#[test]
fn switching_back_plans_only_the_standby_that_azure_turned_off() {
    let project = switched();
    project.apply().changes_nothing();
    promote(&project, &central(), "Switchover");
    let plan = project.run("plan -o json").succeeds();
    assert_eq!(plan.actions(), ["update PostgresServer/orders-central@azure"]);
    assert_eq!(plan.json()["changes"][0]["fields"][0]["path"], "high_availability.mode");
    project.apply();
    project.assert_converged();
}

#[test]
fn a_zone_failover_plans_nothing_and_is_never_undone() {
    let project = replicated();
    let failover = json!({ "restartWithFailover": true, "failoverMode": "PlannedFailover" });
    project.by_hand("POST", &format!("{}/restart", central()), &failover);
    project.run("plan --detailed-exitcode").succeeds().says("its primary node is now in zone 2");
    project.change("storage_gb: 32", "storage_gb: 64");
    project.apply();
    assert_eq!(project.get(&central())["properties"]["availabilityZone"], "2");

    promote(&project, &east(), "Switchover");
    promote(&project, &central(), "Switchover");
    project.apply();
    assert_eq!(project.get(&central())["properties"]["highAvailability"]["standbyAvailabilityZone"], "1");
}

#[test]
fn a_standalone_promotion_is_reported_and_never_repaired() {
    let project = replicated();
    promote(&project, &east(), "Standalone");
    for _ in 0..2 {
        project
            .run(EVERY_FLAG)
            .succeeds()
            .says("it was promoted to a standalone server")
            .says("orders-east is a standalone primary")
            .changes_nothing();
    }
}

#[test]
fn deletes_follow_the_live_roles() {
    let project = switched();
    let specs = project.read("specs/main.yaml");
    project.specs(&specs[..specs.find("---\nkind: PostgresServer\nname: orders-east").unwrap()]);
    let prune = project.run("apply --yes --prune --allow-data-loss *").exits(1).changes_nothing();
    prune.says("deleting it would take PostgresServer/orders-central@azure with it");

    project.specs(&specs);
    let writes = quickly(&project, "destroy --yes --allow-data-loss *").succeeds().writes();
    assert_eq!(writes[2..], [format!("DELETE {}", central()), format!("DELETE {}", east())]);
}

#[test]
fn only_a_ready_primary_can_say_that_an_endpoint_is_absent() {
    let project = applied(&[WITH_REPLICA, ENDPOINT]);
    let in_flux = "scripts: [{ resource: PostgresServer/*, on: now, states: [{ state: Updating }] }]
faults: [{ path: '*/virtualendpoints/*', status: 404, reply: { error: { code: ResourceNotFound } } }]";
    let run = project.run_under(in_flux, &format!("{EVERY_FLAG} -o json")).exits(3).changes_nothing();
    assert_eq!(run.actions(), ["unknown PostgresVirtualEndpoint/orders@azure"]);
}
