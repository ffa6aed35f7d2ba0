//! `access` against the broker's authorizer. For random ACLs, each principal signs in and tries each operation.

use std::cell::Cell;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use bytes::Bytes;
use kafka_protocol::ResponseError;
use kafka_protocol::messages::*;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use super::servers::*;
use super::wire::{Client, text};
use crate::harness::Project;

const HERE: &str = "127.0.0.1";
const USERS: [&str; 3] = ["ann", "anna", "nobody"];
const ON_A_TOPIC: [&str; 8] =
    ["read", "write", "create", "delete", "alter", "describe", "describe_configs", "alter_configs"];
const ON_A_GROUP: [&str; 5] = ["read", "delete", "describe", "describe_configs", "alter_configs"];
/// None of these exists, and the broker asks its authorizer before it looks.
const ASKED: [(&str, &str); 5] =
    [("topic", "acc.a"), ("topic", "acc.ab"), ("topic", "acc.b"), ("group", "acc.a"), ("group", "acc.ab")];

impl Client {
    fn to(name: &str) -> Self {
        Self::at(&listener(name))
    }

    /// The broker takes an unsigned token's subject for the user's name.
    fn signed_in(user: &str) -> Self {
        let now = jiff::Timestamp::now().as_second();
        let parts = [json!({ "alg": "none" }), json!({ "sub": user, "iat": now - 60, "exp": now + 3600 })];
        let token = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()) + ".").concat();
        let client = Self::to("SASL");
        client.send(1, &SaslHandshakeRequest::default().with_mechanism(text("OAUTHBEARER")));
        let greeting = Bytes::from(format!("n,,\x01auth=Bearer {token}\x01\x01"));
        assert_eq!(client.send(1, &SaslAuthenticateRequest::default().with_auth_bytes(greeting)).error_code, 0);
        client
    }

    /// Sends a request that takes this operation and no other, and changes nothing.
    fn may(&self, operation: &str, resource: &str, name: &str) -> bool {
        let (topic, group) = (TopicName(text(name)), GroupId(text(name)));
        let config_type = if resource == "topic" { 2 } else { 32 };
        let code = match (resource, operation) {
            (_, "describe_configs") => {
                let one = describe_configs_request::DescribeConfigsResource::default();
                let one = one.with_resource_type(config_type).with_resource_name(text(name));
                self.send(4, &DescribeConfigsRequest::default().with_resources(vec![one])).results[0].error_code
            }
            (_, "alter_configs") => {
                let one = incremental_alter_configs_request::AlterConfigsResource::default();
                let one = one.with_resource_type(config_type).with_resource_name(text(name));
                let request = IncrementalAlterConfigsRequest::default().with_resources(vec![one]);
                self.send(1, &request.with_validate_only(true)).responses[0].error_code
            }
            ("group", "read") => self.send(4, &HeartbeatRequest::default().with_group_id(group)).error_code,
            ("group", "delete") => {
                self.send(2, &DeleteGroupsRequest::default().with_groups_names(vec![group])).results[0].error_code
            }
            ("group", _) => {
                self.send(5, &DescribeGroupsRequest::default().with_groups(vec![group])).groups[0].error_code
            }
            (_, "read") => {
                let one = fetch_request::FetchTopic::default().with_topic(topic).with_partitions(vec![<_>::default()]);
                self.send(12, &FetchRequest::default().with_topics(vec![one])).responses[0].partitions[0].error_code
            }
            (_, "write") => {
                let partition = produce_request::PartitionProduceData::default();
                let one = produce_request::TopicProduceData::default().with_name(topic);
                let request = ProduceRequest::default().with_topic_data(vec![one.with_partition_data(vec![partition])]);
                self.send(9, &request.with_acks(1)).responses[0].partition_responses[0].error_code
            }
            (_, "create") => {
                let one = create_topics_request::CreatableTopic::default().with_name(topic);
                let request = CreateTopicsRequest::default().with_validate_only(true);
                self.send(5, &request.with_topics(vec![one.with_num_partitions(1).with_replication_factor(1)])).topics
                    [0]
                .error_code
            }
            (_, "delete") => {
                let one = delete_records_request::DeleteRecordsTopic::default().with_name(topic);
                let request =
                    DeleteRecordsRequest::default().with_topics(vec![one.with_partitions(vec![<_>::default()])]);
                self.send(2, &request).topics[0].partitions[0].error_code
            }
            (_, "alter") => {
                let one = create_partitions_request::CreatePartitionsTopic::default().with_name(topic).with_count(2);
                let request = CreatePartitionsRequest::default().with_validate_only(true).with_timeout_ms(30_000);
                self.send(2, &request.with_topics(vec![one])).results[0].error_code
            }
            _ => {
                let one = metadata_request::MetadataRequestTopic::default().with_name(Some(topic));
                let request = MetadataRequest::default().with_allow_auto_topic_creation(false);
                self.send(9, &request.with_topics(Some(vec![one]))).topics[0].error_code
            }
        };
        ![ResponseError::TopicAuthorizationFailed.code(), ResponseError::GroupAuthorizationFailed.code()]
            .contains(&code)
    }

    fn count_acls(&self) -> usize {
        let any = DescribeAclsRequest::default().with_resource_type_filter(1).with_pattern_type_filter(1);
        let any = any.with_resource_name_filter(None).with_principal_filter(None).with_host_filter(None);
        self.send(2, &any.with_operation(1).with_permission_type(1)).resources.iter().map(|it| it.acls.len()).sum()
    }
}

/// In the protocol's codes: the resource's type, name and pattern, then principal, host, operation and permission.
type Entry = ((i8, (&'static str, i8)), &'static str, &'static str, i8, i8);

fn entry() -> impl Strategy<Value = Entry> {
    let literal = ["acc.a", "acc.ab", "acc.", "acc.a*", "*"].map(|name| (name, 3));
    let prefixed = ["acc.", "acc.a", "acc.ab", "acc.abc", "acc.a*", "*"].map(|name| (name, 4));
    let named = (select(&[2, 2, 3][..]), select([&literal[..], &prefixed].concat()));
    let cluster = Just((4, ("kafka-cluster", 3)));
    (
        prop_oneof![15 => named, 1 => cluster],
        select(&["User:ann", "User:ann", "User:anna", "User:anna", "User:*", "User:an*", "Group:ann"][..]),
        select(&["*", "*", "*", HERE, "192.0.2.1"][..]),
        select(&[2, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12][..]),
        select(&[2, 3, 3][..]),
    )
}

/// Entries that are in force until it is dropped, since later tests share the broker.
struct InForce {
    admin: Client,
    filters: Vec<delete_acls_request::DeleteAclsFilter>,
    before: usize,
}

impl InForce {
    fn new(entries: impl Iterator<Item = Entry>) -> Self {
        let admin = Client::to("PLAIN");
        let both = entries.map(|((resource, (name, pattern)), principal, host, operation, permission)| {
            let creation = create_acls_request::AclCreation::default().with_resource_type(resource);
            let creation = creation.with_resource_name(text(name)).with_resource_pattern_type(pattern);
            let filter = delete_acls_request::DeleteAclsFilter::default().with_resource_type_filter(resource);
            let filter = filter.with_resource_name_filter(Some(text(name))).with_pattern_type_filter(pattern);
            let creation = creation.with_principal(text(principal)).with_host(text(host));
            let filter = filter.with_principal_filter(Some(text(principal))).with_host_filter(Some(text(host)));
            (
                creation.with_operation(operation).with_permission_type(permission),
                filter.with_operation(operation).with_permission_type(permission),
            )
        });
        let (creations, filters) = both.unzip();
        let made = Self { before: admin.count_acls(), admin, filters };
        let results = made.admin.send(2, &CreateAclsRequest::default().with_creations(creations)).results;
        assert!(results.iter().all(|result| result.error_code == 0), "{results:?}");
        eventually("the new ACLs", || made.admin.count_acls() == made.before + made.filters.len());
        made
    }
}

impl Drop for InForce {
    fn drop(&mut self) {
        self.admin.send(2, &DeleteAclsRequest::default().with_filters(std::mem::take(&mut self.filters)));
        eventually("the ACLs to go", || self.admin.count_acls() <= self.before);
    }
}

/// The listed grants of this operation on this resource, as they meet the user's requests from here.
fn meeting<'g>(answer: &'g Value, user: &str, operation: &str, (resource, name): (&str, &str)) -> Vec<&'g Value> {
    let meets = |grant: &&Value| {
        let pattern = grant["name"].as_str().unwrap();
        let fits =
            if grant["pattern"] == "prefixed" { name.starts_with(pattern) } else { [name, "*"].contains(&pattern) };
        (fits && grant["resource"] == resource)
            && (grant["principal"] == format!("User:{user}") || grant["principal"] == "User:*")
            && grant.get("host").is_none_or(|host| host == HERE)
            && grant["operations"].as_array().unwrap().contains(&operation.into())
    };
    answer["grants"].as_array().unwrap().iter().filter(meets).collect()
}

/// What a reader concludes: something allows it, and no listed denial applies.
fn reads_as_allowed(answer: &Value, user: &str, operation: &str, asked: (&str, &str)) -> bool {
    let on = |target| {
        let grants = meeting(answer, user, operation, target);
        !grants.is_empty() && grants.iter().all(|grant| grant["permission"] == "allow")
    };
    on(asked) || (operation == "create" && on(("cluster", "kafka-cluster")))
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn the_answers_are_those_of_the_brokers_authorizer() {
    let project = Project::with(&brokers(port("PLAIN"), ""));
    let ask = |arguments: String| project.run_direct(&format!("access {arguments} -o json")).succeeds().json();
    let clients = USERS.map(Client::signed_in);
    let (allowed, refused) = (Cell::new(0), Cell::new(0));
    let config = Config { cases: 40, rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Config::default() };
    let cases = (prop::collection::btree_set(entry(), 4..40), select(&ON_A_GROUP[..]));
    let outcome = TestRunner::new(Config { max_shrink_iters: 40, ..config }).run(&cases, |(entries, chosen)| {
        let _in_force = InForce::new(entries.into_iter());
        let by_resource = ASKED.map(|(resource, name)| ask(format!("--{resource} {name}")));
        let narrowed = ask(format!("--topic {} --operation {chosen}", ASKED[0].1));
        for (user, client) in USERS.iter().zip(&clients) {
            let by_user = ask(format!("--principal {user}"));
            for (asked @ (resource, name), by_resource) in ASKED.into_iter().zip(&by_resource) {
                for operation in if resource == "topic" { &ON_A_TOPIC[..] } else { &ON_A_GROUP } {
                    let truth = client.may(operation, resource, name);
                    (if truth { &allowed } else { &refused }).update(|count| count + 1);
                    let narrowed = (asked == ASKED[0] && *operation == chosen).then_some(&narrowed);
                    for answer in [by_resource, &by_user].into_iter().chain(narrowed) {
                        let said = reads_as_allowed(answer, user, operation, asked);
                        prop_assert_eq!(said, truth, "{} {} {:?}: {}", user, operation, asked, answer);
                    }
                    // The user's own grant stays listed beside a denial only if that is for fewer hosts.
                    let grants = meeting(by_resource, user, operation, asked);
                    let denials = || grants.iter().filter(|grant| grant["permission"] == "deny");
                    for own in grants.iter().filter(|it| it["permission"] == "allow" && it["principal"] != "User:*") {
                        let is_narrower = |denial: &&Value| denial["host"] == HERE && own.get("host").is_none();
                        prop_assert!(denials().all(is_narrower), "{} is cancelled in {}", own, by_resource);
                    }
                }
            }
        }
        Ok(())
    });
    outcome.unwrap();
    println!("the broker allowed {} requests and refused {}", allowed.get(), refused.get());
    assert!(allowed.get() > 400 && refused.get() > 400, "the cases are one-sided");
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_principal_that_may_not_read_acls_gets_no_answer() {
    let login = "sasl: { mechanism: PLAIN, username: limited, password: limited-password }, retry_for: 0s";
    let run = Project::with(&brokers(port("SASL"), login)).run_direct("access --topic orders -o json");
    assert_eq!(run.exits(3).says("lacks this right on the cluster").json().get("grants"), None);
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_plan_counts_the_topics_under_a_new_prefix() {
    let prefix = unique("reach");
    let topics = [".a", ".b", "-c"].map(|end| topic(&format!("{prefix}{end}"), "partitions: 1"));
    with_topics(&topics.concat());
    let rule = format!("{{ resource: topic, name: {prefix}., pattern: prefixed, operations: [read] }}");
    let acl = format!("kind: KafkaAcl\nname: app\nspec: {{ principal: 'User:app', rules: [{rule}] }}");
    Project::with(&(brokers(port("PLAIN"), "") + &acl)).run_direct("plan").succeeds().says("reaches 2 existing topics");
}
