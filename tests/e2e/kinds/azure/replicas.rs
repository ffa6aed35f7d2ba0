//! What a replica is made from, and the order in which a replication set is resized.

use super::*;
use crate::harness::crash::{KILLS, at_every_write};

const RESIZE: &str = "apply --yes --allow-restart";

fn replica(name: &str, source: &str, fields: &str) -> String {
    let spec = format!("resource_group: east, location: eastus2, replica_of: {source}, {fields}");
    format!("---\nkind: PostgresServer\nname: {name}\nspec: {{ {spec} }}\n")
}

/// A primary and a replica, each with its cores and its `max_connections`.
fn set(primary: (u32, u32), east: (u32, u32)) -> String {
    let sized = |(cores, connections), between: &str| {
        format!("sku: Standard_D{cores}ads_v5{between}parameters: {{ max_connections: {connections} }}")
    };
    WITH_PRIMARY.replace("sku: Standard_D2ads_v5", &sized(primary, "\n  "))
        + &replica("orders-east", "orders-central", &sized(east, ", "))
}

/// The servers that a run wrote to, in order.
fn written(run: &Run) -> Vec<String> {
    let server = |write: &String| write.split("flexibleServers/").nth(1)?.split('/').next().map(String::from);
    let mut servers: Vec<_> = run.writes().iter().filter_map(server).collect();
    servers.dedup();
    servers
}

#[test]
fn a_replica_is_made_from_the_server_that_it_names_with_its_network_and_growth() {
    let project = Project::with(&[WITH_REPLICA, &replica("orders-west", "orders-east", "")].concat());
    extend(&project, "storage_auto_grow: true\n  network: { public_access: false }");
    quickly(&project, "apply --yes").succeeds();
    let west = project.get(&server_id("east", "orders-west"))["properties"].take();
    assert_eq!(west["sourceServerResourceId"], east());
    assert_eq!(west["network"]["publicNetworkAccess"], "Disabled");
    assert_eq!(west["storage"]["autoGrow"], "Enabled");
    project.assert_converged();
}

#[test]
fn replicas_lead_going_up_and_the_primary_going_down_by_their_live_roles() {
    let project = applied(&[&set((2, 200), (2, 200)), ENDPOINT]);
    for [primary, replica] in [["orders-central", "orders-east"], ["orders-east", "orders-central"]] {
        for (size, order) in
            [((4, 200), [replica, primary]), ((4, 400), [replica, primary]), ((2, 200), [primary, replica])]
        {
            project.specs(&(set(size, size) + ENDPOINT));
            assert_eq!(written(&quickly(&project, RESIZE).succeeds()), order, "{size:?}");
            project.assert_converged();
        }
        promote(&project, &if replica == "orders-east" { east() } else { central() }, "Switchover");
    }
}

#[test]
fn a_resize_of_a_set_survives_a_kill_at_any_write() {
    let project = applied(&[&set((2, 200), (2, 200))]);
    project.specs(&set((4, 400), (4, 400)));
    at_every_write(&project, RESIZE, &KILLS, Project::assert_converged);
}

#[test]
fn a_resize_keeps_its_order_while_a_server_is_still_busy_with_a_killed_run_s_write() {
    let [small, large] = [set((2, 200), (2, 200)), set((4, 400), (4, 400))];
    for (from, to) in [(&small, &large), (&large, &small)] {
        let project = applied(&[from]);
        project.specs(to);
        // The operation keeps the pace of the run that began it.
        let kill = "{ speed: 100, faults: [{ writes: true, times: 1, effect: kill, when: after }] }";
        assert_eq!(project.run_under(kill, RESIZE).code, None);
        project.run_under("speed: 1000", &format!("{RESIZE} --wait timeout=24h")).succeeds();
        project.assert_converged();
    }
}

#[test]
fn the_primary_stays_as_it_is_if_its_replica_cannot_grow() {
    let project = applied(&[&set((2, 200), (2, 200))]);
    project.specs(&set((4, 200), (4, 200)));
    let refused = "faults: [{ method: PATCH, path: '*/orders-east', status: 400 }]";
    let run = project.run_under(refused, RESIZE).exits(1).says("only after PostgresServer/orders-east@azure");
    assert!(!written(&run).contains(&"orders-central".to_owned()));
}

#[test]
fn a_plan_that_leaves_a_replica_with_less_than_its_source_is_blocked() {
    let project = applied(&[&set((4, 200), (4, 200))]);
    for (specs, flags, message) in [
        (set((8, 200), (4, 200)), "", "`sku` would be Standard_D4ads_v5 on orders-east"),
        (set((4, 200), (4, 100)), "", "`parameters.max_connections` would be 100 on orders-east"),
        (set((8, 200), (8, 200)), "--exclude PostgresServer/orders-east", "change both in one apply"),
        (set((8, 100), (8, 100)), "", "apply one of the two changes, and then the other"),
        (set((4, 200), (4, 200)).replacen("parameters: { max_connections: 200 }", "", 1), "", "859 on orders-central"),
    ] {
        project.specs(&specs);
        project.run(&format!("{RESIZE} {flags}")).exits(1).says(message).changes_nothing();
    }
}

#[test]
fn a_replica_that_azure_would_refuse_is_blocked_whether_or_not_its_source_exists() {
    let of_central = |fields| replica("extra", "orders-central", fields);
    let six: String = (0..6).map(|number| replica(&format!("copy-{number}"), "orders-central", "")).collect();
    let chain = [REPLICA, &replica("second", "orders-east", ""), &replica("third", "second", "")].concat();
    let subnet = "network: { subnet: /subnets/DB, private_dns_zone: /zones/DB }\n  tags:";
    for (from, to, replicas, message) in [
        ("D2ads_v5", "B1ms", of_central(""), "cannot have replicas"),
        ("D2ads_v5", "D4ads_v5", of_central("sku: Standard_D2ads_v5"), "must not have less than its source"),
        ("", "", of_central("storage_gb: 32"), "at least its source's 64"),
        ("", "", of_central("backup: { geo_redundant: true }"), "geo-redundant"),
        ("tags:", "storage_auto_grow: true\n  tags:", of_central("storage_auto_grow: false"), "must be true here too"),
        ("tags:", subnet, of_central(""), "needs its own `network.subnet`"),
        ("", "", six, "at most 5 replicas"),
        ("", "", chain, "no third level"),
        ("version: 16", "version: 13", [REPLICA, &replica("second", "orders-east", "")].concat(), "from version 14"),
    ] {
        let primary = WITH_PRIMARY.replacen(from, to, 1);
        for project in [Project::empty(), applied(&[&primary])] {
            project.specs(&(primary.clone() + &replicas));
            project.run("apply --yes").exits(1).says(message).changes_nothing();
        }
    }
}

#[test]
fn disks_grow_from_the_lowest_level_up_and_never_on_a_server_that_is_left_out() {
    let project = applied(&[WITH_REPLICA, &replica("orders-west", "orders-east", "storage_auto_grow: false")]);
    project.change("storage_gb: 64", "storage_gb: 128");
    let left_out = "has to change on PostgresServer/orders-west@azure first, which is external or left out";
    project.run("apply --yes --exclude PostgresServer/orders-west").exits(1).says(left_out).changes_nothing();
    assert_eq!(written(&project.apply()), ["orders-west", "orders-east", "orders-central"]);

    extend(&project, "storage_auto_grow: true");
    project.run("apply --yes").exits(1).says("which declares the opposite").changes_nothing();
}
