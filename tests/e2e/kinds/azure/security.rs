//! Entra sign-in and its administrators, identities, customer-managed keys, and restores.

use super::*;
use crate::harness::conformance::{Case, conformance};

const ENTRA: &str = "authentication: { active_directory_auth_enabled: true }";
const WITH_ENTRA: &str =
    concat!(connection!(), primary!(), "  authentication: { active_directory_auth_enabled: true }\n");
const ADMINISTRATOR: &str = "---
kind: PostgresAdministrator
name: dba
spec: { server: orders-central, object_id: 00000000-0000-0000-0000-0000000000DB, principal_type: Group }
";
const READER: &str = "/subscriptions/1/resourceGroups/g/providers/Microsoft.ManagedIdentity/userAssignedIdentities/a";
const PRUNE: &str = "apply --yes --prune";

fn administrators(project: &Project) -> usize {
    count(project, &format!("{}/administrators", central()))
}

fn with_key() -> String {
    format!(
        "identity: {{ type: UserAssigned, identity_ids: [{READER}] }}\n  customer_managed_key: \
         {{ key_vault_key_id: 'https://vault.invalid/keys/first', primary_user_assigned_identity_id: {READER} }}"
    )
}

fn restore(hours_ago: i64, more: &str) -> String {
    let time = jiff::Timestamp::from_second(jiff::Timestamp::now().as_second() - 3600 * hours_ago).unwrap();
    format!(
        "---\nkind: PostgresServer\nname: orders-before\nspec:\n  resource_group: central\n  location: centralus\n  \
         restore_of: orders-central\n  restore_time: '{time}'\n  {more}\n"
    )
}

conformance!(
    administrator_conforms,
    Case {
        base: WITH_ENTRA,
        document: ADMINISTRATOR,
        address: "PostgresAdministrator/dba@azure",
        update: None,
        drift: None,
        reads: "*/administrators",
        count: administrators,
    }
);

#[test]
fn entra_is_turned_on_with_a_restart_before_its_administrator_is_made() {
    let project = applied(&[WITH_PRIMARY]);
    project.specs(&[WITH_PRIMARY, ADMINISTRATOR].concat());
    project
        .run("apply --yes")
        .exits(1)
        .changes_nothing()
        .says("nobody signs in to orders-central with Microsoft Entra");
    extend(&project, ENTRA);
    project.run("apply --yes").exits(1).changes_nothing().says("pass --allow-restart");
    quickly(&project, "apply --yes --allow-restart").succeeds();
    assert_eq!(administrators(&project), 1);
    project.assert_converged();
}

#[test]
fn passwords_are_turned_off_as_a_risk_and_on_with_the_first_login() {
    let project = Project::with(WITH_ENTRA);
    project.change("enabled: true", "enabled: true, password_auth_enabled: false");
    quickly(&project, "apply --yes").succeeds();
    assert_eq!(project.get(&central())["properties"].get("administratorLogin"), None);
    project.assert_converged();

    let shut = project.fork();
    shut.change("enabled: true, password_auth_enabled: false", "enabled: false");
    shut.run("apply --yes").exits(1).changes_nothing().says("nobody could sign in");

    project.change("password_auth_enabled: false", "password_auth_enabled: true");
    quickly(&project, "apply --yes").succeeds();
    assert_eq!(project.get(&central())["properties"]["administratorLogin"], "orders_admin");
    project.change("password_auth_enabled: true", "password_auth_enabled: false");
    quickly(&project, "apply --yes").succeeds().says("whoever signs in by password is locked out");
    project.assert_converged();
}

#[test]
fn a_name_that_postgres_cuts_is_no_drift() {
    let long = format!("principal_name: {}@example.com, principal_type", "a".repeat(60));
    applied(&[WITH_ENTRA, &ADMINISTRATOR.replace("principal_type", &long)]).assert_converged();
}

/// hashicorp/terraform-provider-azurerm, issue 24736.
#[test]
fn an_administrator_who_owns_a_database_fails_to_go_and_does_not_hang() {
    let project = applied(&[WITH_ENTRA, ADMINISTRATOR]);
    project.specs(WITH_ENTRA);
    let owns = "{ speed: 1000, scripts: [{ resource: AzureOperation/*db, on: update, states: [{ state: InProgress, for: 5s }, \
                { state: Failed, message: 'InternalServerError: some objects depend on it' }] }] }";
    let run = project.run_under(owns, &format!("{PRUNE} --wait timeout=24h")).exits(1);
    run.says("some objects depend on it").says("REASSIGN OWNED");
    assert!(administrators(&project) == 1 && project.record("PostgresAdministrator/dba@azure").is_some());
    quickly(&project, PRUNE).succeeds();
    assert_eq!(administrators(&project), 0);
}

#[test]
fn identities_are_added_in_place_and_the_last_one_stays() {
    let project = applied(&[WITH_PRIMARY]);
    let both = format!("identity: {{ type: 'SystemAssigned, UserAssigned', identity_ids: [{READER}] }}");
    extend(&project, &both);
    quickly(&project, "apply --yes").succeeds();
    project.assert_converged();
    let principal = project.run("output PostgresServer/orders-central.principal_id").succeeds().stdout;
    assert_eq!(project.get(&central())["identity"]["principalId"], principal.trim());

    project.change(&both, "identity: { type: SystemAssigned }");
    project.run("apply --yes").exits(1).changes_nothing().says("cannot lose its last user-assigned identity");
}

#[test]
fn a_key_is_given_at_creation_and_changed_in_place() {
    let plain = applied(&[WITH_PRIMARY]);
    extend(&plain, &with_key());
    plain.run("apply --yes").exits(1).changes_nothing().says("can be given only to a new server");

    let project = Project::with(WITH_PRIMARY);
    extend(&project, &with_key());
    quickly(&project, "apply --yes").succeeds();
    let rotated =
        json!({ "properties": { "dataEncryption": { "primaryKeyURI": "https://vault.invalid/keys/first/2" } } });
    project.by_hand("PATCH", &central(), &rotated);
    project.assert_converged();

    project.change("keys/first", "keys/second");
    project.change("userAssignedIdentities/a", "userAssignedIdentities/b");
    let run = quickly(&project, "apply --yes").succeeds().says("cannot read its key");
    assert_eq!(run.writes(), [format!("PATCH {}", central())]);

    project.run("state forget *").succeeds();
    project.specs(CONNECTION);
    project.run("adopt --discover --out specs/found").succeeds().never_says("skipped");
    let applied = project.record("PostgresServer/orders-central@azure").unwrap()["applied"].take();
    assert_eq!(applied["customer_managed_key.key_vault_key_id"], "https://vault.invalid/keys/second");
    project.assert_converged();
}

#[test]
fn a_restore_makes_a_new_server_with_its_own_settings_whatever_befalls_the_run() {
    let project = applied(&[WITH_PRIMARY, DATABASE]);
    let own = "sku: Standard_D4ads_v5\n  parameters: { max_connections: 300 }";
    project.specs(&[WITH_PRIMARY, DATABASE, &restore(1, own)].concat());
    let faults = ["effect: kill, when: after", "effect: drop, when: after"];
    crate::harness::crash::at_every_write(&project, "apply --yes", &faults, |project| {
        let restored = server_id("central", "orders-before");
        assert_eq!(project.get(&restored)["sku"]["name"], "Standard_D4ads_v5");
        project.get(&format!("{restored}/databases/orders"));
        project.assert_converged();
    });
}

#[test]
fn a_restore_never_touches_a_server_that_exists() {
    let project = applied(&[WITH_PRIMARY]);
    project.specs(&[WITH_PRIMARY, &restore(1, "")].concat());
    quickly(&project, "apply --yes").succeeds();
    project.change("Z'", "+00:00'");
    project.assert_converged();
    let refused = |documents: &[&str]| {
        project.specs(&documents.concat());
        let run = project.run("apply --yes --replace PostgresServer/orders-before --allow-data-loss *");
        run.exits(1).changes_nothing().says("a restore always makes a new server");
    };
    refused(&[WITH_PRIMARY, &restore(2, "")]);

    project.specs(&[WITH_PRIMARY, &PRIMARY.replace("orders-central", "orders-before")].concat());
    quickly(&project, "apply --yes").succeeds();
    refused(&[WITH_PRIMARY, &restore(1, "")]);
}

#[test]
fn the_plan_blocks_a_restore_that_azure_would_refuse() {
    let project = applied(&[WITH_REPLICA]);
    for (document, message) in [
        (restore(24 * 30, ""), "go back only to"),
        (restore(-24, ""), "is still to come"),
        (restore(1, "storage_gb: 32"), "at least its source's 64"),
        (restore(1, "").replace("centralus", "westeurope"), "stays in its source's region"),
        (restore(1, "").replace("orders-central", "orders-east"), "is a replica"),
        (restore(1, "network: { subnet: /subscriptions/s, private_dns_zone: /subscriptions/z }"), "is in no subnet"),
    ] {
        project.specs(&[WITH_REPLICA, &document].concat());
        project.run("apply --yes").exits(1).changes_nothing().says(message);
    }
}

#[test]
fn a_mistake_is_found_before_any_request() {
    let unlisted = with_key().replacen("Identities/a", "Identities/b", 1);
    for (fields, message) in [
        ("authentication: { password_auth_enabled: false }", "or nobody could sign in"),
        ("authentication: { tenant_id: 00000000-0000-0000-0000-000000000002 }", "`tenant_id` needs"),
        ("identity: { type: Own }", "`type` is SystemAssigned"),
        ("identity: { type: UserAssigned, identity_ids: [app] }", "neither an AzureResource"),
        (&unlisted, "must be in `identity.identity_ids` too"),
        ("restore_time: yesterday", "a date and a time with its offset"),
        (&format!("restore_of: {}", east()), "a restored server has the `version` of its source"),
    ] {
        let project = Project::with(WITH_PRIMARY);
        extend(&project, fields);
        project.run_direct("validate").exits(1).says(message);
    }
}
