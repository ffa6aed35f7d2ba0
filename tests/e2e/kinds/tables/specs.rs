//! What is checked offline, and which spellings mean the same.

use super::*;

#[test]
fn a_mistake_is_named_at_its_line() {
    for (name, from, to, message) in [
        ("routed", "cidr: 10.10.0.0/16", "cidr: 10.10.0.0", "`10.10.0.0` is not a range"),
        ("routed", "cidr:", "cdir:", "unknown key `cdir`"),
        ("routed", "peering,", "pearing,", "unknown value `pearing`"),
        ("routed", "[peering, transitgateway]", "[]", "`connection_types` cannot be empty"),
        ("routed", "[peering, transitgateway]", "peering", "expected a list"),
        ("routed", "cidr: 10.10.0.0/16", "zones: [a, b]", "has exactly 3 items"),
        ("routed", "  region: eu-west-1\n", "", "`region` is missing here"),
        ("routed", "region: eu-west-1", "region: ' '", "`region` cannot be empty"),
        ("routed", "region: eu-west-1", "region: $(secret.REGION)", "cannot hold a secret"),
        ("to-shop", "    vpc: vpc-0abc\n", "", "`vpc` is missing here"),
        ("to-shop", "vpc:", "vcp:", "unknown key `vcp`"),
        (
            "to-shop",
            "  aws:\n",
            "  gcp: { project: a, vpc_network: b }\n  aws:\n",
            "exactly one of `aws`, `azure`, `gcp`",
        ),
        ("shop-account", "  aws: { account: \"123456789012\" }\n", "", "exactly one of"),
        ("shop-account", "{ account: \"123456789012\" }", "[a]", "expected a map"),
        ("corporate", "[corp.example.com]", "['a.com, b.com']", "has a comma"),
        (
            "corporate",
            "forward_via_ip:\n    dns_server_ips: [172.31.0.2]",
            "forward_via_gcp_dns_zones: { domain_mappings: { a.com: zone } }",
            "`a.com` needs `zone,project`",
        ),
        ("from-offices", "  operation_groups: [schema, flink]\n", "", "`multiple` needs `operation_groups`"),
        ("from-offices", "$(ConfluentEnvironment/shared.crn)", "env-abc", "is a CRN"),
        ("from-offices", "flink]", "managment]", "did you mean `management`?"),
        ("routed", "10.10.0.0/16", "10.10.0.0/24", "`cidr` is a /16"),
        ("ad-hoc", "max_cfu: 5", "max_cfu: 0", "`max_cfu` must be 1 or more"),
        ("ad-hoc", "max_cfu: 5", "max_cfu: -5", "expected a whole number"),
    ] {
        let project = project(&[name]);
        project.change(from, to);
        project.run("validate").exits(1).says(message).says("specs/main.yaml:");
    }
}

#[test]
fn another_spelling_is_no_change() {
    let project = applied(&["to-shop", "from-offices"]);
    project.change("[peering, transitgateway]", "[TransitGateway, PEERING, peering]");
    project.change("eu-west-1", "EU-WEST-1");
    project.change("cloud: aws", "cloud: AWS");
    project.change("[schema, flink]", "[FLINK, Schema]");
    project.change("[198.51.100.0/24, 203.0.113.0/24]", "[203.0.113.0/24, 198.51.100.0/24]");
    project.assert_converged();
}

#[test]
fn maps_are_sent_as_the_api_has_them_and_are_discovered_as_they_were_declared() {
    let project = project(&["shared"]);
    add(&project, "
kind: ConfluentNetwork\nname: zoned
spec: { environment: shared, cloud: aws, region: us-east-2, connection_types: [peering], zone_info: { use2-az2: 10.0.0.32/27, use2-az1: 10.0.0.0/27, use2-az3: 10.0.0.64/27 } }\n---
kind: ConfluentNetwork\nname: google
spec: { environment: shared, cloud: gcp, region: us-central1, connection_types: [peering], cidr: 10.2.0.0/16 }\n---
kind: DnsForwarder\nname: zones
spec: { environment: shared, gateway: google, domains: [a.com], forward_via_gcp_dns_zones: { domain_mappings: { a.com: 'inner, shop' } } }");
    project.apply();
    project.assert_converged();
    let networks = listed(&project, "/networking/v1/networks");
    let zoned = networks.iter().find(|network| network["spec"]["display_name"] == "zoned").unwrap();
    assert_eq!(zoned["spec"]["zones_info"][1], serde_json::json!({ "zone_id": "use2-az2", "cidr": "10.0.0.32/27" }));
    let forwarder = listed(&project, "/networking/v1/dns-forwarders").remove(0);
    assert_eq!(
        forwarder["spec"]["config"]["domain_mappings"]["a.com"],
        serde_json::json!({ "zone": "inner", "project": "shop" })
    );

    project.run("state forget *").succeeds();
    project.specs(CONNECTION);
    project.run("adopt --discover --out specs/found").succeeds().says("4 adopted");
    project.assert_converged();
    let files = fs::read_dir(project.path("specs/found")).unwrap();
    let found = String::from_iter(files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()));
    assert!(found.contains("gateway: google") && found.contains("use2-az2: 10.0.0.32/27"), "{found}");
}

#[test]
fn a_fixed_field_or_another_cloud_needs_a_replace() {
    for (name, from, to, message) in [
        ("to-shop", "vpc-0abc", "vpc-0def", "`aws.vpc` cannot be changed in place"),
        (
            "corporate",
            "forward_via_ip:\n    dns_server_ips: [172.31.0.2]",
            "forward_via_gcp_dns_zones: { domain_mappings: { a.com: 'b,c' } }",
            "cannot become `forward_via_gcp_dns_zones`",
        ),
        ("lake", "  aws:", "  name: other\n  aws:", "`name` cannot be changed in place"),
    ] {
        let project = applied(&[name]);
        project.change(from, to);
        project.run("apply --yes").exits(1).says(message).says("--replace").changes_nothing();
    }
}

#[test]
fn an_update_of_the_whole_keeps_what_others_have_set() {
    let project = applied(&["scanners"]);
    let route = "/iam/v2/certificate-authorities/op-000001/identity-pools";
    let mut pool = listed(&project, route).remove(0);
    let theirs = ["display_name", "filter", "external_identifier"].map(|key| (key, pool[key].take()));
    let theirs = theirs.into_iter().chain([("description", "theirs".into())]).collect();
    project.by_hand("PUT", &format!("{route}/{}", pool["id"].as_str().unwrap()), &theirs);
    project.change("warehouse", "shop");
    project.apply().says("is locked out");
    let pool = listed(&project, route).remove(0);
    assert_eq!([&pool["description"], &pool["filter"]], ["theirs", "OU == \"shop\""]);
}

#[test]
fn an_uploaded_revocation_list_is_no_drift_and_is_not_dropped() {
    let project = project(&["devices"]);
    let list = "  crl_chain: revoked-list-1\n";
    project.change(
        "  certificate_chain_filename",
        &format!("{list}  require_crl_on_client_certificate: true\n  certificate_chain_filename"),
    );
    project.apply().never_says("revoked-list-1");
    project.assert_converged();
    assert!(!project.read(".reconcile/sandbox/state.json").contains("revoked-list-1"));
    project.change(list, "  description: new\n");
    project.run("apply --yes").exits(1).says("declare it as `crl_chain`").changes_nothing();
}

#[test]
fn a_project_without_these_kinds_asks_for_none_of_them() {
    let project = Project::empty();
    project.import("specs/estate", "specs");
    let requests = [project.apply().requests(), project.run("plan").succeeds().requests()].concat();
    let old = [
        "/org/",
        "/cmk/",
        "/srcm/",
        "/iam/v2/service-accounts",
        "/iam/v2/api-keys",
        "/iam/v2/role-bindings",
        "/kafka",
        "/connect/",
        "/subjects",
        "/schemas",
        "/config",
        "/compatibility",
        "/mode",
    ];
    assert_eq!(requests.iter().find(|request| !old.iter().any(|route| request.contains(route))), None);
}

#[test]
fn an_external_document_says_only_where_its_object_is() {
    let project = applied(&["to-shop"]);
    let id = output(&project, "Peering/to-shop.id");
    project.run("state forget *").succeeds();
    project.specs(&format!(
        "{CONNECTION}---
{{ kind: ConfluentEnvironment, name: shared, external: true }}\n---
{{ kind: ConfluentNetwork, name: routed, external: true, spec: {{ environment: shared }} }}\n---
{{ kind: Peering, name: to-shop, external: true, spec: {{ environment: shared, network: routed }} }}\n---
{{ kind: ServiceAccount, name: app, spec: {{ description: 'over $(Peering/to-shop.id)' }} }}"
    ));
    project.apply().says(&format!("over {id}"));
    project.change(", network: routed", "");
    project.run("validate").exits(1).says("`network` is missing here");
}

#[test]
fn one_that_shares_its_name_goes_by_its_id_and_is_not_renamed() {
    let project = Project::with(CONNECTION);
    for range in ["192.0.2.1/32", "192.0.2.2/32"] {
        let group = serde_json::json!({ "group_name": "twin", "cidr_blocks": [range] });
        project.by_hand("POST", "/iam/v2/ip-groups", &group);
    }
    project.run("adopt --discover --target IpGroup/* --out specs/found").succeeds().says("IpGroup/ipg-000002@");
    let file = fs::read_dir(project.path("specs/found")).unwrap().next().unwrap().unwrap().path();
    project.write(&file, fs::read_to_string(&file).unwrap().replace("192.0.2.2/", "192.0.2.3/"));
    project.apply();
    project.assert_converged();
    let group = project.get("/iam/v2/ip-groups/ipg-000002");
    assert_eq!([&group["group_name"], &group["cidr_blocks"][0]], ["twin", "192.0.2.3/32"]);
}
