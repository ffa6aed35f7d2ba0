use super::*;
use crate::harness::conformance::{Case, conformance};

fn servers(project: &Project) -> usize {
    count(project, &format!("{SUBSCRIPTION}/providers/Microsoft.DBforPostgreSQL/flexibleServers"))
}

conformance!(
    primary_conforms,
    Case {
        base: CONNECTION,
        document: PRIMARY,
        address: "PostgresServer/orders-central@azure",
        update: Some(("storage_gb: 64", "storage_gb: 128\n  parameters: { work_mem: 8192 }")),
        drift: Some(|project| drop(project.by_hand("PATCH", &central(), &json!({ "tags": { "team": "nobody" } })))),
        reads: "*/orders-central",
        count: servers,
    }
);

conformance!(
    replica_conforms,
    Case {
        base: WITH_PRIMARY,
        document: REPLICA,
        address: "PostgresServer/orders-east@azure",
        update: Some(("location: eastus2", "location: eastus2, tags: { role: reports }")),
        drift: Some(|project| drop(project.by_hand("PATCH", &east(), &json!({ "tags": { "role": "none" } })))),
        reads: "*/orders-east",
        count: |project| servers(project) - 1,
    }
);

const EVERYTHING: &str = "storage_auto_grow: true
  storage_tier: P10
  zone: 3
  high_availability: { mode: zone_redundant, standby_zone: 1 }
  backup: { retention_days: 14, geo_redundant: true }
  network: { subnet: /subnets/DB, private_dns_zone: /zones/DB }
  maintenance_window: { day: saturday, hour: 2 }
  parameters: { max_connections: 200, wal_level: LOGICAL, array_nulls: false, pgbouncer.enabled: on }";

fn restarts(run: &Run) -> usize {
    run.writes().iter().filter(|write| write.ends_with("/restart")).count()
}

#[test]
fn every_setting_is_made_in_one_apply_and_those_that_leave_the_spec_are_reset() {
    let project = Project::with(WITH_PRIMARY);
    extend(&project, EVERYTHING);
    let run = quickly(&project, "apply --yes").succeeds().never_says("stand-in-for");
    assert_eq!(restarts(&run), 1);
    project.assert_converged();
    let server = project.get(&central());
    assert_eq!(server["sku"], json!({ "name": "Standard_D2ads_v5", "tier": "GeneralPurpose" }));
    assert_eq!(server["properties"]["maintenanceWindow"]["dayOfWeek"], 6);
    assert_eq!(server["properties"]["network"]["publicNetworkAccess"], "Disabled");
    assert_eq!(parameter(&project, "array_nulls")["value"], "off");
    assert_eq!(parameter(&project, "pgbouncer.enabled")["value"], "true");

    project.specs(WITH_PRIMARY);
    quickly(&project, "apply --yes --allow-restart").succeeds().says("its standby is removed");
    project.assert_converged();
    let properties = project.get(&central())["properties"].take();
    assert_eq!(properties["highAvailability"]["mode"], "Disabled");
    assert_eq!(properties["maintenanceWindow"]["customWindow"], "Disabled");
    assert_eq!(parameter(&project, "max_connections")["value"], "859");
}

#[test]
fn a_restart_needs_the_flag_and_several_static_parameters_cost_one() {
    let project = applied(&[WITH_PRIMARY]);
    extend(&project, "parameters: { azure.extensions: 'vector,citext' }");
    assert_eq!(restarts(&project.apply()), 0);
    project.change("'vector,citext'", "'CITEXT, vector'");
    project.assert_converged();

    project.change("parameters: {", "parameters: { max_connections: 200, wal_level: logical,");
    project.run("apply --yes").exits(1).says("restarts it; pass --allow-restart").changes_nothing();
    assert_eq!(restarts(&project.run("apply --yes --allow-restart").succeeds()), 1);
    assert_eq!(parameter(&project, "wal_level")["isConfigPendingRestart"], false);

    project.change("Standard_D2ads_v5", "Standard_E4ads_v5");
    project.run("apply --yes").exits(1).says("changing `sku` restarts it").changes_nothing();
    project.run("apply --yes --allow-restart").succeeds();
    assert_eq!(project.get(&central())["sku"]["tier"], "MemoryOptimized");
}

#[test]
fn a_kill_never_loses_the_restart_that_a_parameter_needs() {
    use crate::harness::crash::{KILLS, at_every_write};
    let in_force = |project: &Project| {
        project.assert_converged();
        assert_eq!(parameter(project, "max_connections")["isConfigPendingRestart"], false);
    };
    let project = Project::with(WITH_PRIMARY);
    extend(&project, "parameters: { max_connections: 200 }");
    at_every_write(&project, "apply --yes", &KILLS, in_force);
    project.apply();
    project.change("200", "300");
    at_every_write(&project, "apply --yes --allow-restart", &KILLS, in_force);
}

#[test]
fn a_change_that_cannot_be_made_says_why_and_changes_nothing() {
    let project = applied(&[WITH_PRIMARY]);
    let edits = [
        ("location: centralus", "location: westeurope", "`location` cannot be changed in place"),
        ("resource_group: central", "resource_group: other", "`resource_group` cannot be changed in place"),
        ("orders_admin", "boss", "`administrator.login` cannot be changed in place"),
        ("storage_gb: 64", "storage_gb: 32", "a disk cannot shrink from 64 to 32 GB"),
        ("storage_gb: 64", "storage_gb: 100", "there is no disk of 100 GB"),
        ("version: 16", "version: 15", "cannot be downgraded"),
        ("tags:", "zone: 2\n  tags:", "`zone` cannot be changed in place"),
        ("tags:", "parameters: { wrok_mem: 1 }\n  tags:", "no parameter `wrok_mem`"),
        ("tags:", "parameters: { block_size: 1 }\n  tags:", "`block_size` is read-only"),
        ("tags:", "parameters: { log_min_duration_statement: -2 }\n  tags:", "it takes -1-2147483647"),
        ("tags:", "parameters: { log_statement: some }\n  tags:", "it takes none,ddl,mod,all"),
    ];
    for (from, to, message) in edits {
        project.specs(&WITH_PRIMARY.replace(from, to));
        project.run("apply --yes --allow-restart").exits(1).says(message).changes_nothing();
    }
    project.specs(&WITH_PRIMARY.replace("storage_gb: 64", "storage_gb: 32"));
    project.run("apply --yes --replace * --allow-data-loss *").exits(1).changes_nothing();

    project.specs(&WITH_PRIMARY.replace("resource_group: central", "resource_group: other"));
    quickly(&project, "apply --yes --replace * --allow-data-loss *").succeeds();
    project.assert_converged();
    assert_eq!(servers(&project), 1);
}

#[test]
fn mistakes_in_a_spec_are_found_offline() {
    let edits = [
        ("Standard_D2ads_v5", "GP_Standard_D2ads_v5", "the tier follows from it"),
        ("name: orders-central", "name: Orders", "3 to 63 lower-case"),
        ("  version: 16\n", "", "a server needs `version`"),
        ("orders_admin", "admin", "Azure reserves this login"),
        ("tags:", "backup: { retention_days: 3 }\n  tags:", "7 to 35 days"),
        ("tags:", "storage_tier: P4\n  tags:", "a disk of 64 GB cannot have the tier P4"),
        ("tags:", "zone: 1\n  high_availability: { mode: SameZone, standby_zone: 2 }\n  tags:", "is in `zone`"),
        ("tags:", "network: { subnet: x }\n  tags:", "needs `private_dns_zone`"),
    ];
    for (from, to, message) in edits {
        Project::with(&WITH_PRIMARY.replace(from, to)).run("validate").exits(1).says(message);
    }
}

#[test]
fn a_disk_that_grew_by_itself_is_not_drift() {
    let project = applied(&[WITH_PRIMARY]);
    project.by_hand("PATCH", &central(), &json!({ "properties": { "storage": { "storageSizeGB": 256 } } }));
    project.run("plan --detailed-exitcode").succeeds().says("its disk has grown to 256 GB");
    project.change("team: orders", "team: sales");
    project.apply();
    project.assert_converged();
    assert_eq!(project.get(&central())["properties"]["storage"]["storageSizeGB"], 256);
}

#[test]
fn the_disks_of_replicas_grow_first() {
    let project = applied(&[WITH_REPLICA]);
    project.change("storage_gb: 64", "storage_gb: 128");
    let run = project.apply().says("so orders-east will");
    assert_eq!(run.writes(), [format!("PATCH {}", east()), format!("PATCH {}", central())]);
    extend(&project, "storage_auto_grow: true");
    project.apply();
    project.assert_converged();
}

#[test]
fn a_name_that_is_taken_elsewhere_blocks_the_plan() {
    let project = Project::with(WITH_PRIMARY);
    make_server(&project, &server_id("elsewhere", "orders-central"));
    project.run("apply --yes").exits(1).says("names are unique across Azure").changes_nothing();
}

#[test]
fn a_stopped_server_is_reported_and_left_alone() {
    let project = Project::with(WITH_PRIMARY);
    extend(&project, "parameters: { work_mem: 8192 }");
    project.apply();
    project.by_hand("POST", &format!("{}/stop", central()), &Value::Null);
    project.apply().says("is now Stopped").changes_nothing();
    project.change("team: orders", "team: sales");
    project.run("plan").says("blocked").says("start or repair it in Azure first");
    project.run("apply --yes").exits(1).changes_nothing();
}

#[test]
fn an_upgrade_restarts_the_server_and_is_refused_within_a_replication_set() {
    let project = applied(&[WITH_REPLICA]);
    project.change("version: 16", "version: 17");
    project.run("apply --yes --allow-restart").exits(1).says("delete the replicas first").changes_nothing();
    project.by_hand("DELETE", &east(), &Value::Null);
    project.change(REPLICA, "");
    project.run("apply --yes").exits(1).says("changing `version` restarts it").changes_nothing();
    project.run("apply --yes --allow-restart").succeeds();
    assert_eq!(project.get(&central())["properties"]["version"], "17");
}

#[test]
fn a_tier_is_kept_while_the_disk_grows_and_is_no_drift_once_outgrown() {
    let project = Project::with(WITH_PRIMARY);
    extend(&project, "storage_tier: P15");
    project.apply();
    project.change("storage_gb: 64", "storage_gb: 128");
    assert_eq!(project.apply().writes().len(), 1);
    assert_eq!(project.get(&central())["properties"]["storage"]["tier"], "P15");

    project.by_hand("PATCH", &central(), &json!({ "properties": { "storage": { "storageSizeGB": 512 } } }));
    project.run("plan --detailed-exitcode").succeeds().says("its disk has outgrown its tier");
    project.change("P15", "P10");
    project.run("apply --yes").exits(1).says("a disk of 512 GB cannot have the tier P10").changes_nothing();
}

#[test]
fn spellings_of_a_size_an_encoding_or_a_region_are_no_change() {
    let project = applied(&[WITH_PRIMARY, DATABASE]);
    project.change("Standard_D2ads_v5", "standard_d2ADS_v5");
    project.change("location: centralus", "location: Central US");
    project.change("charset: utf8", "charset: UTF-8, collation: en_US.UTF-8");
    project.assert_converged();
}

#[test]
fn a_firewall_rule_is_blocked_in_a_subnet_and_is_a_risk_if_it_admits_everyone() {
    let project = Project::with(&[WITH_PRIMARY, RULE].concat());
    project.change("203.0.113.7", "0.0.0.0");
    project.run("plan").succeeds().says("it admits all of Azure");
    extend(&project, "network: { subnet: /subnets/DB, private_dns_zone: /zones/DB }");
    project.run("apply --yes").exits(1).says("firewall rules have no effect").changes_nothing();
}
