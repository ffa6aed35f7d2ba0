//! Only the declared paths are owned.

use super::*;

const RULES: &str = "---
kind: AzureResource
name: guard
spec:
  type: Microsoft.Network/networkSecurityGroups
  api_version: '2025-01-01'
  resource_group: shop
  location: westeurope
  body:
    properties:
      securityRules:
        - { name: web, properties: { priority: 100, access: Allow } }
        - { name: ssh, properties: { priority: 200, access: Deny } }
";
const CACHE: &str = "---
kind: AzureResource
name: cache
spec:
  type: Microsoft.Cache/redis
  api_version: '2024-11-01'
  resource_group: shop
  location: westeurope
  identity: { type: SystemAssigned }
  write_only: [properties.createMode]
  body: { properties: { createMode: Default, adminPassword: $(secret.FIRST), share: 0.5, port: 6380, tls: '1.2' } }
";

fn guard() -> String {
    in_shop("Microsoft.Network/networkSecurityGroups/guard")
}

fn names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item["name"].as_str().unwrap()).collect()
}

/// Azure/azure-quickstart-templates, issue 2786.
#[test]
fn updating_a_network_keeps_its_subnets_and_peerings() {
    for version in ["2022-07-01", "2025-01-01"] {
        let project = applied(&[&WITH_NETWORK.replace("2025-01-01", version), SUBNET]);
        make_subnet(&project, "theirs", "10.0.2.0/24");
        let peering = json!({ "properties": { "allowForwardedTraffic": true } });
        project.by_hand("PUT", &format!("{}/virtualNetworkPeerings/spoke", hub()), &peering);
        edit(&project, &hub(), |it| {
            (it["properties"]["flowTimeoutInMinutes"], it["tags"]["cost"]) = (json!(9), json!("7"));
        });
        project.assert_converged();

        project.change("team: shop", "team: sales");
        quickly(&project, "apply --yes").succeeds();
        let network = project.get(&hub());
        assert_eq!(names(&network["properties"]["subnets"]), ["data", "theirs"]);
        assert_eq!(names(&network["properties"]["virtualNetworkPeerings"]), ["spoke"]);
        assert_eq!(network["properties"]["flowTimeoutInMinutes"], 9);
        assert_eq!(network["tags"], json!({ "team": "sales", "cost": "7" }));

        project.by_hand(
            "PUT",
            &format!("{}?api-version=2022-07-01", hub()),
            &json!({
                "location": "westeurope", "properties": { "addressSpace": network["properties"]["addressSpace"] },
            }),
        );
        assert_eq!(count(&project, &format!("{}/subnets", hub())), 0, "a plain PUT does delete them");
    }
}

#[test]
fn a_subnet_that_is_made_between_the_read_and_the_write_is_kept() {
    let project = applied(&[WITH_NETWORK]);
    let stale = project.get(&hub());
    make_subnet(&project, "theirs", "10.0.2.0/24");
    project.change("team: shop", "team: sales");
    // The plan's read passes, and the update's is from before the subnet.
    let scenario = format!(
        "{{ speed: 1000, faults: [{{ method: GET, path: '*/virtualNetworks/hub', skip: 1, times: 1, status: 200, reply: {stale} }}] }}"
    );
    let run = project.run_under(&scenario, "apply --yes --wait timeout=24h").succeeds();
    assert!(run.traffic.iter().any(|exchange| exchange["status"] == 412), "{run}");
    assert_eq!(count(&project, &format!("{}/subnets", hub())), 1);
}

#[test]
fn a_subnet_that_leaves_its_networks_body_is_let_go_of() {
    let item = |name: &str, at: u8| format!("{{ name: {name}, properties: {{ addressPrefix: 10.0.{at}.0/24 }} }}");
    let list = format!("subnets: [{}, {}], addressSpace", item("a", 1), item("b", 2));
    let project = applied(&[&WITH_NETWORK.replace("addressSpace", &list)]);
    let pruned = project.fork();
    pruned.specs(CONNECTION);
    quickly(&pruned, "apply --yes --prune --allow-data-loss *").succeeds().says("its `subnets` go too: a, b");

    project.change(&format!(", {}", item("b", 2)), "");
    project.change("team: shop", "team: sales");
    quickly(&project, "apply --yes").succeeds();
    assert_eq!(names(&project.get(&hub())["properties"]["subnets"]), ["a", "b"]);
    project.assert_converged();
}

/// Azure/terraform-provider-azapi, issue 698.
#[test]
fn a_subnet_that_loses_its_security_group_has_drifted() {
    let guarded = "networkSecurityGroup: { id: $(AzureResource/guard.id) }, addressPrefix";
    let project = applied(&[WITH_NETWORK, RULES, &SUBNET.replace("addressPrefix", guarded)]);
    edit(&project, &subnet("data"), |it| {
        it["properties"]["networkSecurityGroup"]["id"] = json!(guard().to_uppercase());
    });
    project.assert_converged();

    make_subnet(&project, "data", "10.0.1.0/24");
    let plan = project.run("plan --detailed-exitcode -o json").exits(2).json();
    let field = &plan["changes"][0]["fields"][0];
    assert_eq!((&field["path"], &field["drift"]), (&json!("body.properties.networkSecurityGroup.id"), &json!(true)));
    quickly(&project, "apply --yes").succeeds();
    assert_eq!(project.get(&subnet("data"))["properties"]["networkSecurityGroup"]["id"], guard());
}

#[test]
fn a_path_that_leaves_the_spec_is_reset_even_to_the_value_that_it_had() {
    let more = "routeTable: { id: /subscriptions/1/a/b }, privateEndpointNetworkPolicies: Disabled, ";
    let project = applied(&[WITH_NETWORK, &SUBNET.replace("addressPrefix", &format!("{more}addressPrefix"))]);
    project.change(more, "");
    quickly(&project, "apply --yes").succeeds().says("/subscriptions/1/a/b").never_says("(secret)");
    assert_eq!(project.get(&subnet("data"))["properties"].get("routeTable"), None);
    project.assert_converged();
}

#[test]
fn named_items_are_owned_one_by_one() {
    let project = applied(&[CONNECTION, RULES]);
    edit(&project, &guard(), |it| {
        let rules = it["properties"]["securityRules"].as_array_mut().unwrap();
        rules.push(json!({ "name": "theirs", "properties": { "priority": 300 } }));
        rules.reverse();
    });
    project.assert_converged();

    edit(&project, &guard(), |it| it["properties"]["securityRules"][1]["properties"]["priority"] = json!(250));
    project.run("plan").succeeds().says("body.properties.securityRules[ssh].properties.priority");
    project.run("adopt --write").succeeds().changes_nothing();
    assert!(project.read("specs/main.yaml").contains("{ name: ssh, properties: { priority: 250, access: Deny } }"));
    project.assert_converged();

    project.change("        - { name: web, properties: { priority: 100, access: Allow } }\n", "");
    quickly(&project, "apply --yes").succeeds().says("the whole item is removed");
    assert_eq!(names(&project.get(&guard())["properties"]["securityRules"]), ["theirs", "ssh"]);
    project.assert_converged();
}

#[test]
fn azure_may_reorder_a_list_and_an_edit_that_does_is_sent() {
    let servers = "dhcpOptions: { dnsServers: [10.0.0.4, 10.0.0.5] }, addressSpace";
    let project = applied(&[&WITH_NETWORK.replace("addressSpace", servers)]);
    project.change("10.0.0.4, 10.0.0.5", "10.0.0.5, 10.0.0.4");
    quickly(&project, "apply --yes").succeeds();
    assert_eq!(project.get(&hub())["properties"]["dhcpOptions"]["dnsServers"], json!(["10.0.0.5", "10.0.0.4"]));

    edit(&project, &hub(), |it| it["properties"]["dhcpOptions"]["dnsServers"] = json!(["10.0.0.4", "10.0.0.5"]));
    project.assert_converged();
}

#[test]
fn a_secret_is_sent_with_every_write_and_is_in_no_plan_or_state() {
    let project = Project::with(&[CONNECTION, CACHE].concat());
    let run = quickly(&project, "apply --yes").succeeds().never_says("stand-in-for");
    let sent = |run: &Run, method: &str, end: &str| {
        let fits = |it: &&Value| it["method"] == method && it["path"].as_str().unwrap().ends_with(end);
        run.traffic.iter().find(fits).unwrap_or_else(|| panic!("no {method} in {run}"))["request"].clone()
    };
    let properties = &sent(&run, "PUT", "cache")["properties"];
    assert_eq!(json!([properties["share"], properties["port"], properties["tls"]]), json!([0.5, 6380, "1.2"]));
    assert_eq!(sent(&run, "POST", "validateResources")["resources"][0]["name"], "cache");
    assert!(!project.read(".reconcile/sandbox/state.json").contains("stand-in-for"));
    project.assert_converged();

    project.change("6380", "6381");
    let again = sent(&quickly(&project, "apply --yes").succeeds(), "PUT", "cache");
    assert!(again["properties"]["adminPassword"].is_string(), "{again}");
    project.change("secret.FIRST", "secret.SECOND");
    project.run("plan --detailed-exitcode").exits(2).says("adminPassword").never_says("stand-in-for");
    let leaks = "faults: [{ path: '*/validateResources', body: stand-in-for, status: 403 }]";
    project.run_under(leaks, "plan").succeeds().never_says("not checked");
}

#[test]
fn categories_that_azure_adds_to_a_diagnostic_setting_are_no_drift() {
    let setting = "---\nkind: AzureResource\nname: audit\nspec: { type: Microsoft.Insights/diagnosticSettings, \
                   api_version: 2021-05-01-preview, parent: hub, body: { properties: { workspaceId: /subscriptions/1/a/b, \
                   logs: [{ categoryGroup: audit, enabled: true }] } } }\n";
    let project = applied(&[WITH_NETWORK, setting]);
    edit(&project, &format!("{}/providers/Microsoft.Insights/diagnosticSettings/audit", hub()), |it| {
        it["properties"]["logs"]
            .as_array_mut()
            .unwrap()
            .insert(0, json!({ "categoryGroup": "allLogs", "enabled": false }));
    });
    project.assert_converged();
}

#[test]
fn a_subnets_one_prefix_is_the_same_as_a_list_of_it() {
    let project = applied(&[WITH_NETWORK, SUBNET]);
    project.change("addressPrefix: 10.0.1.0/24", "addressPrefixes: [10.0.1.0/24]");
    project.assert_converged();
    project.change("[10.0.1.0/24]", "[10.0.1.0/24, 10.0.2.0/24]");
    quickly(&project, "apply --yes").succeeds();
    assert_eq!(project.get(&subnet("data"))["properties"].get("addressPrefix"), None);
}

#[test]
fn what_others_put_into_a_list_that_was_declared_empty_stays_when_it_leaves_the_spec() {
    let (head, _) = RULES.split_once("securityRules").unwrap();
    let project = applied(&[CONNECTION, head, "securityRules: []\n      other: null\n      kept: 1\n"]);
    edit(&project, &guard(), |it| {
        (it["properties"]["securityRules"], it["properties"]["other"]) = (json!([{ "name": "theirs" }]), json!("set"));
    });
    project.run("plan").succeeds().says("all that it holds is removed");

    project.change("securityRules: []\n      other: null\n      kept: 1", "kept: 2");
    quickly(&project, "apply --yes").succeeds();
    let properties = project.get(&guard())["properties"].take();
    assert_eq!((names(&properties["securityRules"]), &properties["other"]), (vec!["theirs"], &json!("set")));
}

#[test]
fn a_value_is_a_secret_by_the_name_beside_it_and_a_region_has_two_spellings() {
    let more = "settings: [{ name: DB_PASSWORD, value: typed-in-clear }], copy: { location: North Europe }, share";
    let project = Project::with(&[CONNECTION, &CACHE.replace("share", more)].concat());
    quickly(&project, "apply --yes").succeeds().never_says("typed-in-clear");
    assert!(!project.read(".reconcile/sandbox/state.json").contains("typed-in-clear"));
    edit(&project, &in_shop("Microsoft.Cache/redis/cache"), |it| {
        assert_eq!(it["properties"]["settings"][0]["value"], "typed-in-clear");
        it["properties"]["copy"]["location"] = json!("northeurope");
    });
    project.assert_converged();
}
