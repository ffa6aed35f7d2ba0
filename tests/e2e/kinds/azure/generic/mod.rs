//! `AzureResource`, and the documents that its tests share.

mod adoption;
mod deleting;
mod paths;
mod specs;

use super::*;
use crate::harness::conformance::{Case, conformance};

macro_rules! network {
    () => {
        "---
kind: AzureResource
name: hub
spec:
  type: Microsoft.Network/virtualNetworks
  api_version: '2025-01-01'
  resource_group: shop
  location: West Europe
  tags: { team: shop }
  body: { properties: { addressSpace: { addressPrefixes: [10.0.0.0/16] } } }
"
    };
}

const NETWORK: &str = network!();
const WITH_NETWORK: &str = concat!(connection!(), network!());
const SUBNET: &str = "---
kind: AzureResource
name: data
spec:
  type: Microsoft.Network/virtualNetworks/subnets
  api_version: '2025-01-01'
  parent: hub
  body: { properties: { addressPrefix: 10.0.1.0/24 } }
";
const IDENTITY: &str = "---
kind: AzureResource
name: app
spec:
  type: Microsoft.ManagedIdentity/userAssignedIdentities
  api_version: '2024-11-30'
  resource_group: shop
  location: westeurope
  outputs: { principal_id: properties.principalId }
";
const GRANT: &str = "---
kind: AzureResource
name: reads
spec:
  type: Microsoft.Authorization/roleAssignments
  api_version: '2022-04-01'
  parent: $(AzureResource/hub.id)
  body:
    properties:
      roleDefinitionId: /providers/Microsoft.Authorization/roleDefinitions/acdd72a7-3385-48ef-bd42-f606fba81ae7
      principalId: $(AzureResource/app.principal_id)
      description: first
";
const LOCK: &str = "---
kind: AzureResource
name: keep
spec:
  type: Microsoft.Authorization/locks
  api_version: '2020-05-01'
  resource_group: shop
  body: { properties: { level: CanNotDelete } }
";

fn in_shop(path: &str) -> String {
    format!("{SUBSCRIPTION}/resourceGroups/shop/providers/{path}")
}

fn hub() -> String {
    in_shop("Microsoft.Network/virtualNetworks/hub")
}

fn subnet(name: &str) -> String {
    format!("{}/subnets/{name}", hub())
}

fn make_subnet(project: &Project, name: &str, prefix: &str) {
    project.by_hand("PUT", &subnet(name), &json!({ "properties": { "addressPrefix": prefix } }));
}

/// Someone else reads an object, changes it and sends it back.
fn edit(project: &Project, id: &str, change: impl FnOnce(&mut Value)) {
    let mut object = project.get(id);
    change(&mut object);
    project.by_hand("PUT", id, &object);
}

fn grants(project: &Project) -> usize {
    count(project, &format!("{SUBSCRIPTION}/providers/Microsoft.Authorization/roleAssignments"))
}

conformance!(
    network_conforms,
    Case {
        base: CONNECTION,
        document: NETWORK,
        address: "AzureResource/hub@azure",
        update: Some(("[10.0.0.0/16]", "[10.0.0.0/16, 10.1.0.0/16]")),
        drift: Some(|project| {
            edit(project, &hub(), |it| it["properties"]["addressSpace"]["addressPrefixes"] = json!(["10.9.0.0/16"]));
        }),
        reads: "*/virtualNetworks/hub",
        count: |project| count(project, &in_shop("Microsoft.Network/virtualNetworks")),
    }
);

conformance!(
    subnet_conforms,
    Case {
        base: WITH_NETWORK,
        document: SUBNET,
        address: "AzureResource/data@azure",
        update: Some(("10.0.1.0/24", "10.0.2.0/24")),
        drift: Some(|project| make_subnet(project, "data", "10.0.9.0/24")),
        reads: "*/subnets/data",
        count: |project| count(project, &format!("{}/subnets", hub())),
    }
);

conformance!(
    lock_conforms,
    Case {
        base: WITH_NETWORK,
        document: LOCK,
        address: "AzureResource/keep@azure",
        update: Some(("CanNotDelete", "CanNotDelete, notes: ask the shop team")),
        drift: None,
        reads: "*/locks/keep",
        count: |project| count(project, &in_shop("Microsoft.Authorization/locks")),
    }
);

#[test]
fn a_plan_without_changes_reads_one_list_for_each_parent() {
    let subnets = SUBNET.replace("name: data", "name: s$(each.key)\nfor_each: [1, 2, 3, 4, 5, 6]");
    let project = applied(&[WITH_NETWORK, &subnets.replace("10.0.1.0/24", "'10.0.$(each.key).0/24'")]);
    let mut reads = project.run("plan --detailed-exitcode").succeeds().requests();
    reads.retain(|request| request.starts_with("GET /subscriptions"));
    reads.sort();
    assert_eq!(reads, [format!("GET {}", hub()), format!("GET {}/subnets", hub())]);

    let omitted = "faults: [{ path: '*/subnets', status: 200, reply: { value: [] } }]";
    project.run_under(omitted, "plan --detailed-exitcode").succeeds();
}

#[test]
fn the_children_of_one_network_are_written_in_turn() {
    let other = SUBNET.replace("name: data", "name: web").replace("10.0.1", "10.0.2");
    let project = Project::with(&[WITH_NETWORK, SUBNET, &other].concat());
    let run = quickly(&project, "apply --yes").succeeds();
    assert!(run.traffic.iter().all(|exchange| exchange["status"] != 409), "{run}");
}

#[test]
fn azures_preflight_blocks_a_body_and_names_the_cause() {
    let project = Project::with(&WITH_NETWORK.replace("10.0.0.0/16", "10.0.0/16"));
    let run = project.run("apply --yes").exits(1).changes_nothing();
    run.says(r#"The address prefix "10.0.0/16" is not formatted correctly"#).never_says("See the details");

    let project = applied(&[WITH_NETWORK, SUBNET]);
    project.change("10.0.1.0/24", "everything");
    project.run("apply --yes").exits(1).changes_nothing().says("the server would refuse it");
    let denied = "faults: [{ path: '*/validateResources', status: 403 }]";
    project.run_under(denied, "plan").succeeds().says("not checked by the server");
}

#[test]
fn a_role_assignment_is_named_after_its_grant_and_waits_for_its_principal() {
    let project = Project::with(&[WITH_NETWORK, IDENTITY, GRANT].concat());
    let unknown = "{ speed: 1000, faults: [{ method: PUT, path: '*/roleAssignments/*', times: 2, status: 400, \
                   reply: { error: { code: PrincipalNotFound, message: not yet } } }] }";
    project.run_under(unknown, "apply --yes --wait timeout=24h").succeeds();
    project.assert_converged();
    let id = project.run("output AzureResource/reads.id").succeeds().stdout;
    let principal = project.run("output AzureResource/app.principal_id").succeeds().stdout;
    assert_eq!(project.get(id.trim())["properties"]["principalId"], principal.trim());

    project.change("first", "second");
    assert_eq!(quickly(&project, "apply --yes").succeeds().writes(), [format!("PUT {}", id.trim())]);
    project.change("acdd72a7", "b24988ac");
    quickly(&project, "apply --yes").succeeds();
    assert_eq!(grants(&project), 2, "the earlier grant is an orphan");
    project.run("plan").succeeds().says("it has left the specs and still grants access");
    quickly(&project, "apply --yes --prune --allow-data-loss *").succeeds();
    assert_eq!(grants(&project), 1);
    project.assert_converged();
}

#[test]
fn a_failed_resource_is_sent_again() {
    let project = applied(&[WITH_NETWORK]);
    edit(&project, &hub(), |it| it["properties"]["provisioningState"] = json!("Failed"));
    project.run("plan --detailed-exitcode").exits(2).says("provisioning_state");
    assert_eq!(quickly(&project, "apply --yes").succeeds().writes(), [format!("PUT {}", hub())]);
    project.assert_converged();
}

#[test]
fn a_new_location_or_a_fixed_property_needs_a_replace() {
    let named = GRANT.replace("  type:", "  name: 00000000-0000-0000-0000-00000000000b\n  type:");
    let project = applied(&[WITH_NETWORK, IDENTITY, &named]);
    let moved = project.fork();
    moved.change("West Europe", "northeurope");
    moved.run("apply --yes").exits(1).changes_nothing().says("`location` cannot be changed in place");

    project.change("acdd72a7", "b24988ac");
    project.run("apply --yes").exits(1).changes_nothing().says("roleDefinitionId` cannot be changed in place");
    quickly(&project, "apply --yes --replace AzureResource/reads --allow-data-loss *").succeeds();
    project.assert_converged();
}

#[test]
fn an_external_resource_gives_its_outputs() {
    let project = applied(&[WITH_NETWORK, IDENTITY]);
    project.run("state forget AzureResource/app").succeeds();
    project.specs(&[WITH_NETWORK, &IDENTITY.replace("spec:", "external: true\nspec:"), GRANT].concat());
    assert_eq!(quickly(&project, "apply --yes").succeeds().writes().len(), 1);
    project.assert_converged();
}

#[test]
fn a_saved_plan_holds_the_body() {
    let project = Project::with(&[WITH_NETWORK, SUBNET].concat());
    project.run("plan --out reviewed.plan").succeeds();
    let edited = project.fork();
    edited.change("10.0.1.0/24", "10.0.2.0/24");
    edited.run("apply --plan reviewed.plan").exits(1).changes_nothing().says("addressPrefix");
    quickly(&project, "apply --plan reviewed.plan").succeeds();
    project.assert_converged();
}

#[test]
fn a_child_of_an_event_hub_is_made_with_it_and_goes_before_it() {
    let documents = "---
kind: EventHubNamespace
name: shop-events
spec: { resource_group: shop, location: westeurope, sku: Standard }
---
kind: EventHub
name: orders
spec: { namespace: shop-events, partition_count: 2 }
---
kind: AzureResource
name: billing
spec:
  type: Microsoft.EventHub/namespaces/eventhubs/consumergroups
  api_version: 2024-01-01
  parent: $(EventHub/orders.id)
  body: { properties: { userMetadata: invoices } }
";
    let project = applied(&[CONNECTION, documents]);
    project.assert_converged();
    let writes = quickly(&project, "destroy --yes --allow-data-loss *").succeeds().writes();
    assert!(writes[0].ends_with("/eventhubs/orders/consumergroups/billing"), "{writes:?}");
}
