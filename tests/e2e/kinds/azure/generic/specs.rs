//! Mistakes that are found before any request.

use super::*;

#[test]
fn a_mistake_is_reported_with_what_to_do() {
    let specs = [WITH_NETWORK, SUBNET, IDENTITY, GRANT].concat();
    for (from, to, message) in [
        ("Microsoft.Network/virtualNetworks\n", "virtualNetworks\n", "`type` is a provider and a type"),
        (
            "Microsoft.Network/virtualNetworks\n",
            "Microsoft.DBforPostgreSQL/flexibleServers\n",
            "the kind PostgresServer",
        ),
        ("'2024-11-30'", "latest", "`api_version` is a date"),
        ("  parent: hub\n", "", "this type is a child, and needs `parent`"),
        ("parent: hub", "parent: hob", "`hob` is neither an AzureResource in the specs nor an id"),
        ("parent: hub", "parent: /subscriptions/1/resourceGroups/shop", "is a Microsoft.Network/virtualNetworks"),
        ("parent: hub", "parent: hub\n  resource_group: shop", "`parent` names the group too"),
        ("parent: hub", "parent: hub\n  name: a/b", "cannot be a part of an id"),
        ("parent: hub", "parent: hub\n  write_only: [properties.other]", "the body has no `properties.other`"),
        ("parent: hub", "parent: hub\n  identity: { type: UserAssigned }", "go together"),
        ("addressSpace", "subnets: [], addressSpace", "this would delete the network's subnets"),
        ("addressSpace", "subnets: null, addressSpace", "this would delete the network's subnets"),
        ("{ properties: { addressPrefix: 10.0.1.0/24 } }", "{ properties: null }", "`body.properties` is a map"),
        ("{ properties: { addressPrefix: 10.0.1.0/24 } }", "{ tags: {} }", "give `tags` beside `body`"),
        ("properties.principalId }", "properties.adminPassword }", "this one is a secret"),
        ("app.principal_id", "app.principal", "has no output `principal`"),
        ("parent: $(AzureResource/hub.id)", "resource_group: shop", "a role assignment needs `parent`"),
    ] {
        let project = Project::with(&specs);
        project.change(from, to);
        project.run_direct("validate").exits(1).says(message);
    }
}

#[test]
fn a_parent_in_another_subscription_is_not_written_to() {
    let elsewhere = "parent: /subscriptions/2/resourceGroups/shop";
    let project = Project::with(&[CONNECTION, &LOCK.replace("resource_group: shop", elsewhere)].concat());
    project.run("apply --yes").exits(3).changes_nothing().says("is not in the connection's subscription");
}
