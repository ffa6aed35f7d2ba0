//! States that wait for the other cloud, a cluster's ways in, and the keys of other planes.

use super::*;

#[test]
fn a_state_that_waits_for_the_other_cloud_is_done_and_says_what_to_do_there() {
    let project = project(&["to-shop", "to-hub", "serverless"]);
    let apply = project.apply();
    let service = output(&project, "PrivateLinkAttachment/serverless.vpc_endpoint_service_name");
    let attachment = output(&project, "TransitGatewayAttachment/to-hub.transit_gateway_attachment_id");
    for run in [apply, project.run("plan --detailed-exitcode").succeeds(), project.run("status").succeeds()] {
        run.says("accept the peering request for vpc-0abc").says(&service).says(&attachment);
    }
}

#[test]
fn a_failed_network_stops_what_is_in_it_and_is_kept() {
    let project = project(&["to-shop"]);
    let failing = "{ speed: 1000, scripts: [{ resource: ConfluentNetwork/routed, states: [{ state: FAILED }] }] }";
    let run = project.run_under(failing, "apply --yes");
    assert!(run.code != Some(0) && run.writes().iter().all(|write| !write.contains("peerings")), "{run}");
    run.says("FAILED");
    assert!(project.record("ConfluentNetwork/routed@organisation").is_some());
}

#[test]
fn a_cluster_gives_the_addresses_of_the_access_point_that_it_names() {
    let project = project(&["shared"]);
    add(
        &project,
        "kind: KafkaCluster\nname: main\nspec: { environment: shared, type: enterprise, cloud: aws, region: eu-west-1 }",
    );
    project.apply();
    let main = output(&project, "KafkaCluster/main.bootstrap_servers");
    project.change("type: enterprise", "type: enterprise, access_point: from-shop");
    add(&project, "
kind: Gateway\nname: inbound\nspec: { environment: shared, aws_ingress_private_link_gateway: { region: eu-west-1 } }\n---
kind: AccessPoint\nname: from-shop
spec: { environment: shared, gateway: inbound, aws_ingress_private_link_endpoint: { vpc_endpoint_id: vpce-1 } }");
    project.apply();
    project.assert_converged();
    let id = output(&project, "AccessPoint/from-shop.id");
    let servers = output(&project, "KafkaCluster/main.bootstrap_servers");
    assert!(servers != main && servers.contains(&id), "{servers}");
    let all: Value = serde_json::from_str(&output(&project, "KafkaCluster/main.endpoints")).unwrap();
    assert_eq!(all[&id]["bootstrap_servers"], servers);

    project.change("access_point: from-shop", "access_point: ap-other");
    let run = project.run("apply --yes --wait timeout=1m");
    assert_ne!(run.code, Some(0), "{run}");
    run.says("it has no address through ap-other");
}

#[test]
fn keys_open_flink_ksqldb_tableflow_or_everything() {
    let project = project(&["report-streams"]);
    for (name, resource) in [
        ("flink", "id: aws.eu-west-1, environment: shared"),
        ("flink-too", "id: aws.eu-west-1, environment: env-other"),
        ("ksql", "id: report-streams, environment: shared"),
        ("tableflow", "id: tableflow"),
        ("global", "id: global"),
    ] {
        add(
            &project,
            &format!(
                "kind: ApiKey\nname: {name}\nspec: {{ name: app, owner: report-queries, resource: {{ {resource} }} }}"
            ),
        );
    }
    project.apply();
    project.assert_converged();
    let mut kinds = Vec::from_iter(
        listed(&project, "/iam/v2/api-keys").iter().map(|key| key["spec"]["resource"]["kind"].to_string()),
    );
    kinds.sort();
    assert_eq!(kinds.concat().replace('"', " "), " Global  Region  Region  Tableflow  ksqlDB ");
    assert_eq!(serde_json::from_str::<Vec<String>>(&output(&project, "KafkaCluster/reports.zones")).unwrap().len(), 1);

    project.change("env-other", "env-third");
    project.run("apply --yes").exits(1).says("`resource.environment` cannot be changed in place").changes_nothing();
    project.change(", environment: env-third", "");
    project.run("validate").exits(1).says("needs the `environment`");
}
