//! Resource groups, databases, firewall rules and virtual endpoints.

use super::*;
use crate::harness::conformance::{Case, conformance};

const GROUP: &str = "---\nkind: ResourceGroup\nname: central\nspec: { location: Central US, tags: { team: orders } }\n";

fn group() -> String {
    format!("{SUBSCRIPTION}/resourceGroups/central")
}

conformance!(
    group_conforms,
    Case {
        base: CONNECTION,
        document: GROUP,
        address: "ResourceGroup/central@azure",
        update: Some(("team: orders", "team: orders, tier: gold")),
        drift: Some(|project| drop(project.by_hand("PATCH", &group(), &json!({ "tags": { "team": "nobody" } })))),
        reads: "*/resourceGroups/central",
        count: |project| count(project, &format!("{SUBSCRIPTION}/resourceGroups")),
    }
);

conformance!(
    database_conforms,
    Case {
        base: WITH_PRIMARY,
        document: DATABASE,
        address: "PostgresDatabase/orders@azure",
        update: None,
        drift: None,
        reads: "*/databases",
        count: |project| count(project, &format!("{}/databases", central())) - 3,
    }
);

conformance!(
    rule_conforms,
    Case {
        base: WITH_PRIMARY,
        document: RULE,
        address: "PostgresFirewallRule/office@azure",
        update: Some(("start_ip: 203.0.113.7", "start_ip: 203.0.113.7, end_ip: 203.0.113.9")),
        drift: Some(|project| {
            let range = json!({ "properties": { "startIpAddress": "0.0.0.0", "endIpAddress": "255.255.255.255" } });
            project.by_hand("PUT", &format!("{}/firewallRules/office", central()), &range);
        }),
        reads: "*/firewallRules",
        count: |project| count(project, &format!("{}/firewallRules", central())),
    }
);

conformance!(
    endpoint_conforms,
    Case {
        base: WITH_REPLICA,
        document: "kind: PostgresVirtualEndpoint\nname: orders\nspec: { servers: [orders-central] }",
        address: "PostgresVirtualEndpoint/orders@azure",
        update: Some(("[orders-central]", "[orders-east, orders-central]")),
        drift: Some(|project| {
            let members = json!({ "properties": { "members": ["orders-central"] } });
            project.by_hand("PATCH", &format!("{}/virtualendpoints/orders", central()), &members);
        }),
        reads: "*/virtualendpoints/orders",
        count: |project| count(project, &format!("{}/virtualendpoints", central())),
    }
);

#[test]
fn the_examples_apply_and_are_destroyed_in_order() {
    let project = Project::empty();
    project.import("specs/azure", "specs");
    quickly(&project, "apply --yes").succeeds();
    project.assert_converged();
    project
        .run("output PostgresVirtualEndpoint/shop.writer")
        .succeeds()
        .says("shop.writer.postgres.database.azure.com");
    quickly(&project, "destroy --yes --allow-data-loss *").succeeds();
    assert_eq!((project.records().len(), count(&project, &format!("{SUBSCRIPTION}/resourceGroups"))), (0, 0));
}

#[test]
fn nothing_is_deleted_that_holds_what_is_not_managed() {
    let project = applied(&[WITH_PRIMARY, GROUP]);
    let destroy = || project.run("destroy --yes --allow-data-loss *").exits(1).changes_nothing();
    project.by_hand("PUT", &format!("{}/databases/theirs", central()), &json!({}));
    make_replica(&project, &east(), &central());
    make_server(&project, &server_id("central", "stranger"));
    destroy()
        .says("the unmanaged PostgresDatabase theirs")
        .says("the unmanaged PostgresServer orders-east")
        .says("the unmanaged PostgresServer stranger");
}

#[test]
fn tags_of_other_owners_are_kept_and_the_case_of_their_names_is_ignored() {
    let project = applied(&[CONNECTION, GROUP]);
    project.by_hand("PATCH", &group(), &json!({ "tags": { "Team": "orders", "policy": "x" } }));
    project.assert_converged();
    project.change("team: orders", "tier: gold");
    project.apply();
    assert_eq!(project.get(&group())["tags"], json!({ "policy": "x", "tier": "gold" }));
}

#[test]
fn a_database_is_never_moved_renamed_or_recoded_without_a_word() {
    let project = applied(&[WITH_PRIMARY, DATABASE]);
    let other = server_id("central", "other");
    make_server(&project, &other);
    let edits = [
        ("server: orders-central", format!("server: {other}"), "moved to another replication set"),
        ("charset: utf8", "name: sales".into(), "cannot be renamed"),
        ("charset: utf8", "charset: LATIN1".into(), "`charset` cannot be changed in place"),
    ];
    for (from, to, message) in edits {
        project.specs(&[WITH_PRIMARY, &DATABASE.replace(from, &to)].concat());
        project.run("apply --yes").exits(1).says(message).changes_nothing();
    }
}

#[test]
fn a_server_that_is_named_wrongly_is_caught_before_the_apply() {
    let project = Project::with(&[CONNECTION, DATABASE].concat());
    project.run("validate").exits(1).says("`orders-central` is neither a PostgresServer in the specs nor an id");
    project.change("orders-central", &central());
    project.run("plan").exits(1).says("there is no server orders-central in the resource group central");
}

#[test]
fn a_rule_that_a_new_replica_copied_can_be_declared_on_it() {
    let project = applied(&[WITH_PRIMARY, RULE]);
    let own = "---\nkind: PostgresFirewallRule\nname: east\nspec: { name: office, server: orders-east, start_ip: 203.0.113.8 }";
    project.specs(&[WITH_REPLICA, RULE, own].concat());
    quickly(&project, "apply --yes").succeeds();
    project.assert_converged();
}

#[test]
fn many_servers_and_groups_are_read_in_pages() {
    let project = Project::with(CONNECTION);
    for number in 0..60 {
        make_server(&project, &server_id(&format!("group-{number}"), &format!("server-{number}")));
    }
    let keys = (0..60).map(|number| number.to_string()).collect::<Vec<_>>().join(", ");
    project.specs(&format!(
        "{CONNECTION}---
kind: ResourceGroup
name: group-$(each.key)
for_each: [{keys}]
spec: {{ location: centralus }}
---
kind: PostgresServer
name: server-$(each.key)
for_each: [{keys}]
spec: {{ resource_group: group-$(each.key), location: centralus, version: 16, sku: Standard_D2ads_v5, storage_gb: 32 }}"
    ));
    project.run("adopt").succeeds();
    let plan = project.run_under("speed: 1", "plan --detailed-exitcode").succeeds();
    assert_eq!(plan.requests().len(), 1 + 2 + 2, "a token, and two pages of each kind");
    let second_page_fails =
        "{ speed: 1000, faults: [{ path: '*skipToken*', status: 404, reply: { error: { code: ResourceNotFound } } }] }";
    project.run_under(second_page_fails, "apply --yes --replace *").exits(3).changes_nothing();
}
