//! Every delete is data loss, and is held back by children and by locks.

use super::*;

const PRUNE: &str = "apply --yes --prune --allow-data-loss *";

#[test]
fn a_network_is_kept_for_its_data_and_for_a_subnet_that_is_not_ours() {
    let project = applied(&[WITH_NETWORK, SUBNET]);
    project.specs(CONNECTION);
    project.run("apply --yes --prune").exits(1).changes_nothing().says("--allow-data-loss 'AzureResource/data@azure'");
    make_subnet(&project, "theirs", "10.0.2.0/24");
    project.run(PRUNE).exits(1).changes_nothing().says("Microsoft.Network/virtualNetworks/subnets/theirs with it");

    project.by_hand("DELETE", &subnet("theirs"), &Value::Null);
    let deletes = [subnet("data"), hub()].map(|id| format!("DELETE {id}"));
    assert_eq!(quickly(&project, PRUNE).succeeds().writes(), deletes);
}

/// hashicorp/terraform-provider-azurerm, issue 11770.
#[test]
fn a_lock_blocks_the_removal_of_a_role_assignment_unless_it_goes_first() {
    let project = applied(&[WITH_NETWORK, IDENTITY, GRANT, LOCK]);
    project.specs(&[WITH_NETWORK, IDENTITY, LOCK].concat());
    project.run(PRUNE).exits(1).changes_nothing().says("keep (a CanNotDelete lock on shop)");

    project.specs(&[WITH_NETWORK, IDENTITY].concat());
    let writes = quickly(&project, PRUNE).succeeds().writes();
    assert!(writes[0].ends_with("/locks/keep") && writes[1].contains("/roleAssignments/"), "{writes:?}");
    assert_eq!(grants(&project), 0);
}

#[test]
fn a_lock_on_a_group_holds_back_every_kind_and_is_waited_out_once_it_has_gone() {
    let lock = LOCK.replace("shop", "central");
    let hubs = "---\nkind: EventHubNamespace\nname: events\nspec: { resource_group: central, location: centralus, sku: Standard }\n";
    let project = applied(&[WITH_PRIMARY, DATABASE, RULE, hubs, &lock]);
    project.specs(&[CONNECTION, &lock].concat());
    let run = project.run(PRUNE).exits(1).changes_nothing().says("4 blocked");
    assert_eq!(run.stdout.matches("keep (a CanNotDelete lock on central)").count(), 4, "{run}");
    assert_eq!(run.requests().iter().filter(|request| request.ends_with("/locks")).count(), 1);

    let unreadable = "faults: [{ path: '*/locks', status: 403 }]";
    let run = project.fork().run_under(unreadable, PRUNE).exits(1);
    run.says("its locks could not be read").says("a management lock forbids it");

    project.specs(CONNECTION);
    let lingers = "{ speed: 1000, faults: [{ method: DELETE, path: '*/databases/*', times: 2, status: 409, \
                   reply: { error: { code: ScopeLocked, message: locked } } }] }";
    let writes = project.run_under(lingers, &format!("{PRUNE} --wait timeout=24h")).succeeds().writes();
    assert!(writes[0].ends_with("/locks/keep"), "{writes:?}");
    assert_eq!(project.records().len(), 0);
}

#[test]
fn a_read_only_lock_is_set_last_and_lifted_first() {
    let project = Project::with(&[WITH_NETWORK, SUBNET, &LOCK.replace("CanNotDelete", "ReadOnly")].concat());
    assert!(quickly(&project, "apply --yes").succeeds().writes()[2].ends_with("/locks/keep"));
    project.change("ReadOnly", "CanNotDelete");
    project.change("team: shop", "team: sales");
    assert!(quickly(&project, "apply --yes").succeeds().writes()[0].ends_with("/locks/keep"));
}

#[test]
fn a_group_waits_for_its_list_to_lose_what_the_run_has_deleted() {
    let cache = "---\nkind: ResourceGroup\nname: shop\nspec: { location: westeurope }\n---\nkind: AzureResource\nname: cache\n\
                 spec: { type: Microsoft.Cache/redis, api_version: 2024-11-01, resource_group: shop, location: westeurope }\n";
    let project = applied(&[CONNECTION, cache]);
    let listed = json!({ "value": [{ "id": in_shop("Microsoft.Cache/redis/cache"), "name": "cache" }] });
    let trails =
        format!("{{ speed: 1000, faults: [{{ path: '*/resources', times: 4, status: 200, reply: {listed} }}] }}");
    project.run_under(&trails, "destroy --yes --allow-data-loss * --wait timeout=24h").succeeds();
    assert_eq!(project.records().len(), 0);
}

#[test]
fn a_zone_names_the_records_that_go_with_it() {
    let zone = "---\nkind: AzureResource\nname: shop.internal\nspec: { type: Microsoft.Network/privateDnsZones, \
                api_version: 2024-06-01, resource_group: shop, location: global }\n";
    let project = applied(&[CONNECTION, zone]);
    let alias = json!({ "properties": { "ttl": 60, "cnameRecord": { "cname": "db.invalid" } } });
    project.by_hand("PUT", &in_shop("Microsoft.Network/privateDnsZones/shop.internal/CNAME/db"), &alias);
    project.specs(CONNECTION);
    project.run("plan --prune --allow-data-loss *").succeeds().says("its `CNAME` records go too: db");
}

#[test]
fn the_example_is_destroyed_in_one_run() {
    let project = Project::with(CONNECTION);
    project.write("specs/private.yaml", include_str!("../../../../../specs/azure/private.yaml"));
    quickly(&project, "apply --yes").succeeds();
    let destroy = "destroy --yes --allow-data-loss *";
    let theirs = format!("{SUBSCRIPTION}/resourceGroups/ledger/providers/Microsoft.Cache/redis/theirs");
    project.by_hand("PUT", &theirs, &json!({ "location": "westeurope" }));
    project.run(destroy).exits(1).changes_nothing().says("Microsoft.Cache/redis/theirs");

    project.by_hand("DELETE", &theirs, &Value::Null);
    quickly(&project, destroy).succeeds();
    assert_eq!((project.records().len(), count(&project, &format!("{SUBSCRIPTION}/resourceGroups"))), (0, 0));
}

#[test]
fn a_wrong_subscription_is_no_absence() {
    let project = applied(&[WITH_NETWORK]);
    project.specs(CONNECTION);
    let wrong =
        "faults: [{ path: '*/hub', status: 404, reply: { error: { code: SubscriptionNotFound, message: gone } } }]";
    project.run_under(wrong, PRUNE).exits(3).changes_nothing();
    assert_eq!(project.records().len(), 1);
}

#[test]
fn a_recorded_child_of_any_type_holds_its_parent_back() {
    let resource = |name: &str, own: &str| {
        format!(
            "---\n{{ kind: AzureResource, name: {name}, spec: {{ api_version: '2023-08-01', location: westeurope, {own} }} }}\n"
        )
    };
    let server = resource("sql", "type: Microsoft.Sql/servers, resource_group: shop");
    let database = resource("db", "type: Microsoft.Sql/servers/databases, parent: sql");
    let project = applied(&[CONNECTION, &server, &database]);
    let protected = project.fork();
    protected.change("name: db,", "name: db, protect: true,");
    protected.apply();
    for (project, flags) in [(&project, "--exclude AzureResource/db"), (&protected, "")] {
        project.specs(CONNECTION);
        project.run(&format!("{PRUNE} {flags}")).exits(1).changes_nothing().says("AzureResource/db@azure");
    }
    let writes = quickly(&project, PRUNE).succeeds().writes();
    assert!(writes[0].ends_with("/databases/db") && writes[1].ends_with("/servers/sql"), "{writes:?}");
}

#[test]
fn a_subnet_that_moves_into_its_network_s_spec_is_kept() {
    let project = applied(&[WITH_NETWORK, SUBNET]);
    project.change(
        "addressSpace:",
        "subnets: [{ name: data, properties: { addressPrefix: 10.0.1.0/24 } }], addressSpace:",
    );
    project.run("apply --yes").exits(1).changes_nothing().says("both declare this object");
    project.change(SUBNET, "");
    let run = quickly(&project, PRUNE).says("AzureResource/hub@azure declares it now");
    assert!(!run.writes().iter().any(|write| write.starts_with("DELETE")), "{run}");
    project.get(&subnet("data"));
}

#[test]
fn emptying_a_list_does_not_show_the_secret_that_it_held() {
    const SETTINGS: &str = "[{ name: X, value: $(secret.X) }]";
    let site = format!(
        "---\n{{ kind: AzureResource, name: web, spec: {{ type: Microsoft.Web/sites, api_version: '2023-01-01', \
         resource_group: shop, location: westeurope, body: {{ properties: {{ appSettings: {SETTINGS} }} }} }} }}\n"
    );
    let project = applied(&[CONNECTION, &site]);
    project.change(SETTINGS, "[]");
    quickly(&project, "apply --yes").succeeds().says("(secret) → []").never_says("stand-in");
    project.run("history -o json").succeeds().never_says("stand-in");
}
