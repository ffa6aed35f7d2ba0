//! Every delete is data loss, and is held back by children and by locks.

use super::*;

const PRUNE: &str = "apply --yes --prune --allow-data-loss *";

#[test]
fn a_network_is_kept_for_its_data_and_for_a_subnet_that_is_not_ours() {
    let project = applied(&[WITH_NETWORK, SUBNET]);
    project.specs(CONNECTION);
    project.run("apply --yes --prune").exits(1).changes_nothing().says("--allow-data-loss AzureResource/data");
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
fn a_lock_that_has_just_gone_is_waited_out() {
    let project = applied(&[WITH_NETWORK]);
    project.specs(CONNECTION);
    let lingers = "{ speed: 1000, faults: [{ method: DELETE, times: 2, status: 409, \
                   reply: { error: { code: ScopeLocked, message: locked } } }] }";
    project.run_under(lingers, &format!("{PRUNE} --wait timeout=24h")).succeeds();
    assert_eq!(project.records().len(), 0);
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
