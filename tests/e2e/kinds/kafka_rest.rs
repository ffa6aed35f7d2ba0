//! What is particular to Kafka REST: Confluent Cloud's limits, and a proxy outside it.
//!
//! The ignored tests take the root of a real server's API, such as `http://127.0.0.1:8082/v3`, from `RECONCILE_TEST_KAFKA_REST`.

use std::io::Write;
use std::sync::Mutex;
use std::time::Duration;

use serde_json::{Value, json};

use super::kafka::*;
use crate::core::raw_server;
use crate::harness::{Endpoint, Project, call};

const OWN_CLUSTER: &str = "cmVjb25jaWxlLXRlc3RzAQ";
const NO_LINKS: &str = "faults: [{ path: '*/links*', status: 404, message: HTTP 404 Not Found }]";

/// A cluster outside Confluent Cloud.
struct Proxy {
    endpoint: Endpoint,
    cluster: String,
}

impl Proxy {
    fn sandbox() -> Self {
        let mut endpoint = Endpoint::sandbox();
        endpoint.url += "/v3";
        Self { endpoint, cluster: OWN_CLUSTER.into() }
    }

    fn real() -> Self {
        let endpoint = Endpoint::real("RECONCILE_TEST_KAFKA_REST");
        let cluster =
            endpoint.call("GET", "/clusters", &Value::Null).1["data"][0]["cluster_id"].as_str().unwrap().into();
        Self { endpoint, cluster }
    }

    /// In the documents, `~` stands for this test's own prefix.
    fn project(&self, url: &str, settings: &str, documents: &str) -> Project {
        let spec = format!("{{ type: kafka-rest, endpoint: '{url}', cluster_id: {}, {settings} }}", self.cluster);
        let documents = documents.replace('~', &self.endpoint.prefix);
        Project::with(&format!("kind: Connection\nname: main\nspec: {spec}\n---\n{documents}"))
    }

    /// The number of this test's rows at a route.
    fn count(&self, route: &str) -> usize {
        let (_, list) = self.endpoint.call("GET", &format!("/clusters/{}/{route}", self.cluster), &Value::Null);
        list["data"].as_array().unwrap().iter().filter(|row| row.to_string().contains(&self.endpoint.prefix)).count()
    }

    fn grants_and_revokes(&self) {
        let project = self.project(&self.endpoint.url, "", &ACL.replace("orders", "~orders"));
        project.run_direct("apply --yes --wait timeout=20s").succeeds();
        assert_eq!((self.count("acls"), self.count("acls?principal=UserV2:*")), (2, 0));
        project.run_direct("plan --detailed-exitcode").succeeds();
        project.run_direct("destroy --yes").succeeds();
        assert_eq!(self.count("acls"), 0);
    }

    fn discovers_without_links(&self) {
        let project = self.project(&self.endpoint.url, "", "");
        let prefix = &self.endpoint.prefix;
        let topic = json!({ "topic_name": format!("{prefix}orders"), "partitions_count": 1 });
        self.endpoint.call("POST", &format!("/clusters/{}/topics", self.cluster), &topic);
        project.run_direct(&format!("adopt --discover */{prefix}*")).succeeds().says("1 adopted");
        project.run_direct("destroy --yes --allow-data-loss *").succeeds();
    }

    fn creates_sixty_topics(&self, url: &str, settings: &str) -> Project {
        let project = self.project(url, settings, &many_topics(60).replace("name: $", "name: ~$"));
        project.run_direct("apply --yes").succeeds();
        assert_eq!(self.count("topics"), 60);
        project
    }
}

#[test]
fn a_proxy_grants_and_revokes_without_clouds_filter() {
    Proxy::sandbox().grants_and_revokes();
}

#[test]
fn a_proxy_is_discovered_though_it_has_no_links() {
    Proxy::sandbox().discovers_without_links();
}

#[test]
#[ignore = "needs the URL of a Kafka REST proxy in RECONCILE_TEST_KAFKA_REST"]
fn a_real_proxy_serves_acls_and_discovery() {
    Proxy::real().grants_and_revokes();
    Proxy::real().discovers_without_links();
}

/// Give the proxy's user a `controller_mutation_rate` to make this a test of the quota.
#[test]
#[ignore = "needs the URL of a Kafka REST proxy in RECONCILE_TEST_KAFKA_REST"]
fn a_real_proxy_takes_sixty_topics() {
    let proxy = Proxy::real();
    proxy.creates_sixty_topics(&proxy.endpoint.url, "").run_direct("destroy --yes --allow-data-loss *").succeeds();
}

#[test]
fn topics_are_finished_though_a_quota_stalls_the_proxy() {
    let proxy = Proxy::sandbox();
    let (behind, broker) = (proxy.endpoint.url.replace("/v3", ""), Mutex::new(()));
    // Every request waits behind the creates, which go on after their client has given up.
    let url = raw_server::serve(move |request, stream| {
        let _turn = broker.lock();
        let body: Value = serde_json::from_slice(&request.body).unwrap_or_default();
        let line: Vec<_> = request.head.iter().take(1).flat_map(|line| line.split(' ')).collect();
        let [method, target, _] = line[..] else { return };
        let (status, reply) = call(&behind, method, target, &body);
        std::thread::sleep(Duration::from_millis(if status == 201 { 100 } else { 0 }));
        write!(stream, "HTTP/1.1 {status} \r\nconnection: close\r\n\r\n{reply}").ok();
    });
    proxy.creates_sixty_topics(&format!("{url}/v3"), "request_timeout: 600ms, retry_for: 300ms");
}

#[test]
fn a_create_that_is_throttled_for_minutes_is_waited_for() {
    for refusal in ["status: 429", "status: 500, code: 50003, message: The throttling quota has been exceeded."] {
        let project = project(&[TOPIC]);
        let scenario = |lasting| format!("faults: [{{ writes: true, lasting: {lasting}, {refusal} }}]");
        project
            .run_under(&scenario("1h"), "apply --yes --wait timeout=90s")
            .exits(1)
            .says("quota on partition changes");
        assert!(project.records().is_empty());
        project.run_under(&scenario("3m"), "apply --yes").succeeds();
    }
}

#[test]
fn only_outside_the_cloud_does_a_missing_route_mean_no_links() {
    project(&[]).run_under(NO_LINKS, "adopt --discover").exits(3);
    let own = outside_the_cloud("kind: MirrorTopic\nname: a\nspec: { link: b }");
    own.run_under(NO_LINKS, "plan").exits(3).says("a REST proxy has none");
}

#[test]
fn a_proxy_in_front_of_the_cloud_may_take_the_filter_literally() {
    let literal = "faults: [{ method: GET, path: '*UserV2*', status: 200, reply: { data: [] } }]";
    let project = project(&[&ACL.replace("sa-1", "app")]);
    project.run_under(literal, "apply --yes --wait timeout=20s").succeeds();
}

#[test]
fn a_read_only_key_is_blocked_in_the_plan_even_without_the_right_to_write() {
    let reason = "`compression.type` is read-only on this cluster, which keeps it at producer";
    let new = project(&[&TOPIC.replace("retention.ms: 14d", "compression.type: zstd")]);
    new.run_under("faults: [{ method: POST, status: 403 }]", "plan").exits(1).says(reason);
    let dropped = json!({ "topic_name": "orders", "partitions_count": 3, "configs": [{ "name": "compression.type", "value": "zstd" }] });
    new.by_hand("POST", &format!("{KAFKA}/topics"), &dropped);
    assert_eq!(topic_override(&new, "orders", "compression.type"), None);
    new.run("apply --yes --adopt").exits(1).says(reason).changes_nothing();
}

#[test]
fn a_read_only_key_may_be_declared_at_the_value_that_it_has() {
    let project = applied(&[&TOPIC.replace("retention.ms: 14d", "min.cleanable.dirty.ratio: 0.50")]);
    project.assert_converged();
    project.change("min.cleanable.dirty.ratio: 0.50", "");
    project.apply().changes_nothing();
}

#[test]
fn a_new_cloud_topic_overrides_only_its_type() {
    let project = applied(&[TOPIC]);
    assert_eq!(topic_override(&project, "orders", "confluent.schema.validation.context.name"), None);
}

#[test]
fn the_sandbox_filters_acls_by_any_of_their_fields() {
    let project = applied(&[ACL, &ACL.replace("orders", "orders2").replace("name: app", "name: other")]);
    let exact =
        "resource_type=TOPIC&resource_name=orders&pattern_type=LITERAL&principal=User:sa-1&host=*&operation=READ";
    for (filter, count) in [
        (&*format!("{exact}&permission=ALLOW"), 1),
        (&format!("{exact}&permission=DENY"), 0),
        ("resource_type=TOPIC&resource_name=orders", 2),
        ("resource_type=ANY&resource_name=orders2&pattern_type=MATCH", 2),
        ("resource_type=TOPIC&operation=READ", 2),
    ] {
        assert_eq!(project.get(&format!("{KAFKA}/acls?{filter}"))["data"].as_array().unwrap().len(), count, "{filter}");
    }
}

fn outside_the_cloud(document: &str) -> Project {
    Project::with(&specs(&[document]).replace("lkc-a, api", "own, api"))
}

#[test]
fn a_partition_that_is_being_moved_is_no_other_replication_factor() {
    let project = outside_the_cloud(&TOPIC.replace("partitions: 3", "partitions: 3\n  replication_factor: 1"));
    project.apply();
    let row = "{ topic_name: orders, partitions_count: 3, replication_factor: 2 }";
    let doubled = format!(
        "{{ path: '*/orders', status: 200, reply: {row} }}, {{ path: '*/topics', status: 200, reply: {{ data: [{row}] }} }}"
    );
    project.run_under(&format!("faults: [{doubled}]"), "plan").exits(1).says("replication factor is 2");
    let row = "{ topic_name: orders, partition_id: 0, adding_replicas: [2], removing_replicas: [1] }";
    let moving = format!("faults: [{doubled}, {{ path: '*/reassignment', status: 200, reply: {{ data: [{row}] }} }}]");
    project.run_under(&moving, "plan --detailed-exitcode").succeeds();
}

#[test]
fn an_acl_that_only_kafkas_own_protocol_has_is_blocked_in_the_plan() {
    let acl = "kind: KafkaAcl\nname: a\nspec: { principal: User:a, rules: [{ resource: user, name: User:b, operations: [create_tokens] }] }";
    let project = outside_the_cloud(acl);
    project.run("plan").exits(1).says("use a `kafka` connection");
    project.specs(&format!(
        "{{ kind: Connection, name: main, spec: {{ type: kafka, bootstrap_servers: '127.0.0.1:9' }} }}\n---\n{acl}"
    ));
    project.apply();
}
