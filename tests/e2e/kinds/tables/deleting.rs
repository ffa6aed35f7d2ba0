//! A delete takes nothing with it that the plan does not show.

use super::*;

const DESTROY: &str = "destroy --yes --allow-data-loss *";

#[test]
fn every_example_is_destroyed_in_an_order_that_the_server_takes() {
    let names = Vec::from_iter(examples().into_iter().map(|example| example.name));
    let project = applied(&Vec::from_iter(names.iter().map(String::as_str)));
    let run = project.run(DESTROY).succeeds();
    assert_eq!((run.writes().len(), project.records().len()), (names.len(), 0), "{run}");
}

#[test]
fn what_someone_else_has_in_it_or_on_it_blocks_the_delete() {
    for (theirs, ours) in [
        ("IdentityPool/pipelines", "IdentityProvider/github"),
        ("CertificatePool/scanners", "CertificateAuthority/devices"),
        ("IpFilter/from-offices", "IpGroup/offices"),
        ("IpFilter/from-offices", "ConfluentEnvironment/shared"),
        ("ConfluentNetwork/routed", "ConfluentEnvironment/shared"),
        ("FlinkComputePool/ad-hoc", "ConfluentEnvironment/shared"),
        ("ProviderIntegration/lake", "ConfluentEnvironment/shared"),
        ("Gateway/outbound", "ConfluentEnvironment/shared"),
        ("Peering/to-shop", "ConfluentNetwork/routed"),
        ("DnsForwarder/corporate", "ConfluentNetwork/routed"),
        ("NetworkLinkEndpoint/from-routed", "NetworkLinkService/for-links"),
        ("PrivateLinkConnection/shop-vpc", "PrivateLinkAttachment/serverless"),
        ("DnsRecord/storage-name", "AccessPoint/to-storage"),
        ("KafkaCluster/reports", "EncryptionKey/at-rest"),
        ("KsqlCluster/report-streams", "KafkaCluster/reports"),
    ] {
        let name = theirs.split_once('/').unwrap().1;
        let project = applied(&[name]);
        project.run(&format!("state forget {theirs}")).succeeds();
        let rest = documents(&[name]).into_iter().filter(|text| !text.contains(&format!("\nname: {name}\n")));
        project.specs(&Vec::from_iter(rest).join("---\n"));
        let run = project.run(&format!("{DESTROY} -o json")).exits(1).changes_nothing();
        assert!(run.actions().contains(&format!("blocked {ours}@organisation")), "{ours}: {run}");
        run.says(&format!("{} (", theirs.replace('/', " ")));
    }
}

#[test]
fn a_cluster_keeps_its_network_and_a_binding_its_pool() {
    let project = project(&["linked", "pipelines"]);
    let own = project.read("specs/main.yaml");
    add(&project, "
kind: KafkaCluster\nname: main
spec: { environment: shared, type: dedicated, cku: 1, cloud: aws, region: eu-west-1, network: linked }\n---
kind: RoleBinding\nname: admin\nspec: { principal: $(IdentityPool/pipelines.principal), role: MetricsViewer, organization: true }");
    project.apply();
    project.run("state forget KafkaCluster/main RoleBinding/admin").succeeds();
    project.specs(&own);
    project
        .run(&format!("{DESTROY} --target ConfluentNetwork/linked"))
        .exits(1)
        .says("KafkaCluster main (")
        .changes_nothing();
    project.run(&format!("{DESTROY} --target IdentityPool/pipelines")).exits(1).says("MetricsViewer").changes_nothing();
}

#[test]
fn a_list_that_fails_keeps_the_parent() {
    let project = applied(&["routed"]);
    let failing = "{ speed: 1000, faults: [{ path: /networking/v1/peerings, status: 403 }] }";
    project.run_under(failing, DESTROY).exits(3).says("what it holds could not be read").changes_nothing();
}
