//! Specs for any type, from a subscription or from a Terraform state.

use super::*;

fn released(documents: &[&str]) -> Project {
    let project = applied(documents);
    project.run("state forget *").succeeds();
    project.specs(CONNECTION);
    project
}

fn found(project: &Project) -> String {
    let files = std::fs::read_dir(project.path("specs/found")).unwrap().map(|entry| entry.unwrap().path());
    let specs = files.filter(|path| path.extension().is_some_and(|ending| ending == "yaml"));
    specs.map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

#[test]
fn discovery_writes_references_and_leaves_the_subscriptions_own_roles_alone() {
    let project = released(&[WITH_NETWORK, SUBNET, IDENTITY, GRANT, LOCK]);
    let owner = format!(
        "{SUBSCRIPTION}/providers/Microsoft.Authorization/roleAssignments/00000000-0000-0000-0000-00000000000c"
    );
    project.by_hand("PUT", &owner, &json!({ "properties": { "principalId": "me", "roleDefinitionId": "owner" } }));
    project.run("adopt --discover --out specs/found").succeeds().changes_nothing().says("6 adopted");
    project.assert_converged();
    let specs = found(&project);
    assert!(specs.contains("parent: hub") && specs.contains("$(AzureResource/app.principal_id)"), "{specs}");
    assert!(!specs.contains("provisioningState") && !specs.contains("etag"), "{specs}");
}

#[test]
fn azapi_resources_of_either_version_are_taken_over_and_given_back() {
    let project = released(&[WITH_NETWORK, SUBNET]);
    let cache = in_shop("Microsoft.Cache/redis/cache");
    let body = json!({ "properties": { "subnets": [subnet("data")], "port": 6380, "ports": ["443"], "settings": [
        { "name": "DEBUG", "value": "true" }, { "name": "DB_PASSWORD", "value": "typed-in-clear" },
    ] } });
    project.by_hand("PUT", &cache, &json!({ "location": "westeurope", "properties": body["properties"] }));
    let instances = [
        json!({ "id": cache, "type": "Microsoft.Cache/redis@2024-11-01", "location": "westeurope",
            "body": { "value": body, "type": ["object", {}] } }),
        json!({ "id": subnet("data"), "type": "Microsoft.Network/virtualNetworks/subnets@2022-07-01",
            "body": r#"{"properties":{"addressPrefix":"10.0.1.0/24"}}"# }),
        json!({ "id": hub(), "type": "Microsoft.Network/virtualNetworks@2022-07-01", "sensitive_body_version": { "a": "1" } }),
    ];
    let resources = instances.iter().enumerate().map(|(at, attributes)| {
        json!({ "mode": "managed", "type": "azapi_resource", "name": format!("r{at}"), "instances": [{ "attributes": attributes }] })
    });
    project.write("terraform.tfstate", json!({ "version": 4, "resources": Value::from_iter(resources) }).to_string());

    let run = project.run("adopt --from-terraform terraform.tfstate --out specs/found").succeeds().changes_nothing();
    run.says("2 adopted, 1 skipped").says("`sensitive_body_version`");
    let specs = found(&project);
    for written in ["$(AzureResource/hub-data.id)", "port: 6380", r#"["443"]"#, r#"value: "true""#, "value: $(secret."]
    {
        assert!(specs.contains(written), "{written} in {specs}");
    }
    (project.run("state forget * --import-blocks").succeeds())
        .says(&format!("azapi_resource.cache\n  id = \"{cache}?api-version=2024-11-01\""))
        .says(&format!("azurerm_subnet.hub_data\n  id = \"{}\"", subnet("data")));
}
