//! The simulated control plane's own rules, which the tests of the kinds rely on.

use serde_json::{Value, json};

use crate::harness::{Project, Server};

const NETWORKS: &str = "/networking/v1/networks";
const PEERINGS: &str = "/networking/v1/peerings";

struct Plane {
    server: Server,
    _project: Project,
}

impl Plane {
    /// With an environment, and in it a network for peering.
    fn under(scenario: &str) -> Self {
        let project = Project::empty();
        let plane = Self { server: project.serve(scenario), _project: project };
        plane.server.call("POST", "/org/v2/environments", &json!({ "display_name": "prod" }));
        let network =
            json!({ "cloud": "AWS", "region": "eu-west-1", "connection_types": ["PEERING"], "cidr": "10.1.0.0/16" });
        assert_eq!(plane.send("POST", NETWORKS, network).0, 202);
        plane
    }

    fn send(&self, method: &str, path: &str, mut spec: Value) -> (u16, Value) {
        spec["environment"] = json!({ "id": "env-000001" });
        self.server.call(method, path, &json!({ "spec": spec }))
    }

    fn ask(&self, method: &str, path: &str) -> (u16, Value) {
        self.server.call(method, &format!("{path}?environment=env-000001"), &Value::Null)
    }

    fn phase(&self, path: &str) -> Value {
        self.ask("GET", path).1["status"]["phase"].clone()
    }

    fn peer(&self) -> (u16, Value) {
        let cloud = json!({
            "kind": "AwsPeering", "account": "012345678901", "vpc": "vpc-1", "routes": ["10.9.0.0/16"], "customer_region": "eu-west-1",
        });
        self.send("POST", PEERINGS, json!({ "display_name": "shop", "network": { "id": "n-000001" }, "cloud": cloud }))
    }
}

#[test]
fn a_network_stays_while_its_peering_is_being_deleted() {
    let plane = Plane::under("scripts: [{ resource: Peering/shop, on: delete, states: [{ state: DEPROVISIONING }] }]");
    let peering = format!("{PEERINGS}/peer-000001");
    assert_eq!(plane.peer().1["status"]["phase"], "PENDING_ACCEPT");
    assert_eq!(plane.ask("DELETE", &peering).0, 204);
    assert_eq!(plane.phase(&peering), "DEPROVISIONING");
    assert_eq!(plane.ask("DELETE", &format!("{NETWORKS}/n-000001")).0, 409);

    assert_eq!(plane.server.call("DELETE", "/org/v2/environments/env-000001", &Value::Null).0, 204);
    assert_eq!([plane.ask("GET", &peering).0, plane.ask("GET", PEERINGS).0, plane.peer().0], [404, 403, 403]);
}

#[test]
fn a_network_brings_a_gateway_and_takes_it_along() {
    let plane = Plane::under("");
    let (network, gateway) = (format!("{NETWORKS}/n-000001"), "/networking/v1/gateways/gw-000001");
    assert_eq!(plane.ask("GET", &network).1["spec"]["gateway"]["id"], "gw-000001");
    let config = json!({ "kind": "ForwardViaIp", "dns_server_ips": ["10.9.0.2"] });
    let forwarder = json!({ "gateway": { "id": "gw-000001" }, "domains": ["example.com"], "config": config });
    assert_eq!(plane.send("POST", "/networking/v1/dns-forwarders", forwarder).1["status"]["phase"], "CREATED");
    assert_eq!(plane.ask("DELETE", &network).0, 409);

    assert_eq!(plane.ask("DELETE", "/networking/v1/dns-forwarders/dnsf-000001").0, 204);
    assert_eq!([plane.ask("DELETE", gateway).0, plane.ask("DELETE", &network).0], [409, 204]);
    assert_eq!([plane.ask("GET", gateway).0, plane.peer().0], [404, 422]);
}

#[test]
fn a_request_needs_its_fields_and_changes_only_what_may_change() {
    let plane = Plane::under("");
    let network = format!("{NETWORKS}/n-000001");
    assert_eq!(plane.server.call("GET", &network, &Value::Null).0, 400);
    assert_eq!(plane.server.call("PATCH", &network, &json!({ "spec": { "display_name": "a" } })).0, 400);
    assert_eq!(plane.send("PATCH", &network, json!({ "cidr": "10.2.0.0/16" })).0, 422);
    let renamed = plane.send("PATCH", &network, json!({ "display_name": "a", "cidr": "10.1.0.0/16" })).1;
    assert_eq!(renamed["spec"]["display_name"], "a");

    let access = |cloud| json!({ "network": { "id": "n-000001" }, "cloud": cloud });
    let status = |cloud| plane.send("POST", "/networking/v1/private-link-accesses", access(cloud)).0;
    assert_eq!(status(json!({ "kind": "AwsPrivateLinkAccess" })), 400);
    assert_eq!(status(json!("AWS")), 400);
    assert_eq!(status(json!({ "kind": "AwsPrivateLinkAccess", "account": "012345678901" })), 422);
}

#[test]
fn a_cluster_takes_its_zones_from_a_network_that_it_fits() {
    let plane = Plane::under("");
    let create = |region: &str, network: &str| {
        let spec = json!({
            "display_name": "main", "availability": "MULTI_ZONE", "cloud": "AWS", "region": region,
            "config": { "kind": "Dedicated", "cku": 2 }, "network": { "id": network },
        });
        plane.send("POST", "/cmk/v2/clusters", spec)
    };
    assert_eq!([create("us-east-1", "n-000001").0, create("us-east-1", "n-from-the-start").0], [422, 202]);
    let zones = &create("eu-west-1", "n-000001").1["spec"]["config"]["zones"];
    assert_eq!(zones, &json!(["euw1-az1", "euw1-az2", "euw1-az3"]));
}

#[test]
fn pools_are_paged_under_their_own_provider() {
    let project = Project::empty();
    let provider = json!({ "display_name": "a", "description": "", "issuer": "a", "jwks_uri": "https://a.invalid" });
    project.by_hand("POST", "/iam/v2/identity-providers", &provider);
    let pools = |provider: &str| format!("/iam/v2/identity-providers/{provider}/identity-pools");
    let pool = json!({ "display_name": "a", "description": "", "identity_claim": "claims.sub", "filter": "true" });
    for provider in ["op-000001"; 11].into_iter().chain(["op-other"]) {
        project.by_hand("POST", &pools(provider), &pool);
    }
    let first = project.get(&pools("op-000001"));
    let (_, query) = first["metadata"]["next"].as_str().unwrap().split_once('?').unwrap();
    let rest = project.get(&format!("{}?{query}", pools("op-000001")));
    assert_eq!([&first, &rest].map(|page| page["data"].as_array().unwrap().len()), [10, 1]);
    assert_eq!(project.call("GET", &format!("{}/pool-000012", pools("op-000001")), &Value::Null).0, 404);
    assert_eq!(project.call("DELETE", "/iam/v2/identity-providers/op-000001", &Value::Null).0, 409);
}
