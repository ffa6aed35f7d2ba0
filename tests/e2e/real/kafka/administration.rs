//! Users, quotas and brokers' settings, beyond the conformance suite.

use serde_json::{Value, json};

use super::proxy::{Protocol, Proxy};
use super::security::token_of;
use super::servers::*;
use super::wire::catch_up;
use crate::harness::Project;

const STATE_KEY: &str = "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=";
const LIMITED: &str = "sasl: { mechanism: plain, username: limited, password: limited-password }";

/// A project that can seal passwords.
pub fn sealing(specs: &str) -> Project {
    let project = Project::with(specs);
    project.set_env("RECONCILE_STATE_KEY", STATE_KEY);
    project
}

/// What `kafka-configs` says of each entity whose name begins so.
pub fn configured(entities: &str, prefix: &str) -> Vec<String> {
    let described = kafka_configs(&format!("--describe {entities}"));
    let own = described.lines().filter(|line| line.contains(&format!("'{prefix}")));
    own.map(|line| line.rsplit_once(" are ").unwrap().1.to_owned()).collect()
}

fn document(kind: &str, name: &str, spec: &str) -> String {
    format!("kind: {kind}\nname: {name}\nspec: {{ {spec} }}\n---\n")
}

fn signed_in(user: &str, mechanism: &str, password: &str) -> String {
    brokers(port("SASL"), &format!("sasl: {{ mechanism: {mechanism}, username: {user}, password: '{password}' }}"))
}

fn signs_in(user: &str, mechanism: &str, password: &str) -> bool {
    catch_up(&listener("PLAIN"));
    let project = Project::with(&(signed_in(user, mechanism, password) + &topic("unseen", "partitions: 1")));
    let run = project.run_direct("plan");
    assert!(run.stdout.contains("cannot sign in") || run.stdout.contains("is hidden from"), "{run}");
    !run.stdout.contains("cannot sign in")
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn both_mechanisms_sign_in_and_a_rotation_ends_the_old_password() {
    let name = unique("both");
    let given = format!("name: {name}, mechanism: SCRAM-SHA-256, password: $(secret.GIVEN), iterations: 8192");
    let users = document("KafkaUser", &name, "mechanism: SCRAM-SHA-512") + &document("KafkaUser", "given", &given);
    let specs = brokers(port("PLAIN"), "") + &users;
    Project::with(&specs).run_direct("apply --yes").exits(1).says("has to be sealed").says("state keygen");
    let project = sealing(&specs);
    project.set_env("GIVEN", "a=b, c");
    apply(&project);
    let password =
        || project.run_direct(&format!("output KafkaUser/{name}.password")).succeeds().stdout.trim().to_owned();
    let first = password();
    assert!(signs_in(&name, "SCRAM-SHA-512", &first) && signs_in(&name, "SCRAM-SHA-256", "a=b, c"));

    project.change(&format!("name: {name}\n"), &format!("name: {name}\ngeneration: 1\n"));
    apply(&project);
    assert!(signs_in(&name, "SCRAM-SHA-512", &password()));
    assert!(!signs_in(&name, "SCRAM-SHA-512", &first));

    let finder = Project::with(&brokers(port("PLAIN"), ""));
    finder.run_direct(&format!("adopt --discover KafkaUser/{name}*")).succeeds().says("2 adopted");
    finder.run_direct("destroy --yes").succeeds();
    project.run_direct("destroy --yes").succeeds().says("revoked to make sure");
    assert_eq!(configured("--entity-type users", &name).len(), 0);
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn the_user_of_a_properties_file_is_not_locked_out() {
    let connection =
        "{ kind: Connection, name: main, spec: { type: kafka, properties_file: ../client.properties } }\n---\n";
    let project = sealing(&(connection.to_owned() + &document("KafkaUser", "admin", "mechanism: SCRAM-SHA-512")));
    project.write(
        "client.properties",
        format!(
            "bootstrap.servers=127.0.0.1:{}\nsecurity.protocol=SASL_PLAINTEXT\nsasl.mechanism=SCRAM-SHA-512\n\
             sasl.username=admin\nsasl.password=scram-512-password\n",
            port("SASL")
        ),
    );
    project.run_direct("adopt").succeeds();
    // Only planned, since other tests sign in as this user.
    for command in ["destroy", "plan --replace KafkaUser/admin"] {
        project.run_direct(command).exits(1).says("the connection is signed in as this user");
    }
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_missing_right_is_named_and_nothing_changes() {
    let name = unique("rights");
    let user = format!("{name}-operator");
    let grant = |operations: &str| {
        let acl = format!("principal: 'User:{user}', rules: [{{ resource: cluster, operations: [{operations}] }}]");
        document("KafkaUser", &user, "mechanism: SCRAM-SHA-256, password: operator-password")
            + &document("KafkaAcl", &user, &acl)
    };
    let granting = with_topics(&grant("describe, describe_configs"));
    catch_up(&listener("PLAIN"));
    for (kind, spec, to_read, to_write) in [
        ("KafkaUser", "mechanism: SCRAM-SHA-512".to_owned(), "describe", "alter"),
        ("KafkaQuota", format!("user: {name}-a, produce: 1MiB"), "describe_configs", "alter_configs"),
        ("KafkaClusterConfig", "config: { log.roll.ms: 9d }".to_owned(), "describe_configs", "alter_configs"),
    ] {
        let document = document(kind, &format!("{name}-a"), &spec);
        let project = sealing(&(brokers(port("SASL"), LIMITED) + &document));
        project.run_direct("apply --yes").exits(3).says(&format!("grant it `{to_read}` on the cluster"));
        project.specs(&(signed_in(&user, "SCRAM-SHA-256", "operator-password") + &document));
        project.run_direct("apply --yes").exits(1).says(&format!("grant it `{to_write}` on the cluster"));
        assert_eq!(statuses(&project).len(), 0);
        assert_eq!(project.run_direct("plan -o json").actions(), [format!("create {kind}/{name}-a@main")]);
    }
    granting.run_direct("destroy --yes").succeeds();
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_connection_keeps_its_right_to_manage_acls() {
    let name = unique("operator");
    let user = document("KafkaUser", &name, "mechanism: SCRAM-SHA-256, password: operator-password");
    let granting = with_topics(&user);
    kafka_acls(&format!("--add --allow-principal User:{name} --operation All --cluster"));
    let acl = format!("principal: 'User:{name}', rules: [{{ resource: cluster, operations: [all] }}]");
    let acl = document("KafkaAcl", "own", &acl);
    let project = Project::with(&(signed_in(&name, "SCRAM-SHA-256", "operator-password") + &acl));
    project.run_direct("adopt").succeeds();
    project.run_direct("destroy --yes").exits(1).says("could no longer manage ACLs");
    project.change("[all]", "[alter]");
    apply(&project);

    // A token does not tell its principal, so nothing stands in the way, and the read after the delete is denied.
    let token = format!("sasl: {{ mechanism: oauthbearer, token: {} }}", token_of(&name, 3600));
    project.specs(&brokers(port("SASL"), &token));
    project.run_direct("destroy --yes").succeeds();
    assert!(!kafka_acls(&format!("--list --principal User:{name}")).contains("host="));
    assert_eq!(statuses(&project).len(), 0);
    granting.run_direct("destroy --yes").succeeds();
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn another_connection_follows_a_rotation_or_stops_it() {
    let name = unique("tenant");
    let rules = format!("principal: 'User:{name}', rules: [{{ resource: topic, name: {name}, operations: [all] }}]");
    let platform = brokers(port("PLAIN"), "")
        + &document("KafkaUser", &name, "mechanism: SCRAM-SHA-512")
        + &document("KafkaAcl", &name, &rules);
    let project = sealing(&platform.replace("kind: Kafka", "connection: main\nkind: Kafka"));
    apply(&project);
    catch_up(&listener("PLAIN"));
    let output = format!("KafkaUser/{name}.password");
    let password = || project.run_direct(&format!("output {output}")).succeeds().stdout.trim().to_owned();
    let declare = |password: &str| {
        let connection = signed_in(&name, "SCRAM-SHA-512", password).replace("name: main", "name: tenant");
        project.write("specs/tenant.yaml", connection + "connection: tenant\n" + &topic(&name, "partitions: 1"));
    };
    let first = password();
    declare(&first);
    apply(&project);
    let rotate = format!("apply --yes {BRISK} --replace KafkaUser/{name}");
    project.run_direct(&format!("{rotate} --target KafkaUser/*")).exits(1).says("the connection `tenant` is signed in");

    declare(&format!("$({output})"));
    project.run_direct(&format!("{rotate} --target KafkaUser/*")).succeeds();
    catch_up(&listener("PLAIN"));
    assert_ne!(password(), first);
    assert_converged(&project);
    project.run_direct("destroy --yes --allow-data-loss * --target KafkaTopic/*").succeeds();
    project.run_direct("destroy --yes").succeeds();
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_plan_says_that_other_iterations_need_the_password() {
    let user = document("KafkaUser", &unique("salted"), "mechanism: SCRAM-SHA-512, password: $(secret.GIVEN)");
    let project = Project::with(&(brokers(port("PLAIN"), "") + &user));
    let without = || {
        let plan = project.command("plan").env_remove("GIVEN").output().unwrap();
        String::from_utf8([plan.stdout, plan.stderr].concat()).unwrap()
    };
    project.set_env("GIVEN", "given-password");
    apply(&project);
    assert!(!without().contains("cannot be applied"));
    project.change("mechanism:", "iterations: 8192, mechanism:");
    assert!(without().contains("the change needs its password, so it cannot be applied while"), "{}", without());
    project.run_direct("destroy --yes").succeeds();
}

/// The proxy takes the request out of those that the broker offers.
#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_broker_that_is_too_old_is_named_and_has_nothing_to_discover() {
    for (kind, spec, offer, message) in [
        ("KafkaUser", "mechanism: SCRAM-SHA-512", "\0\x32\0\0\0\0\0\x33", "Kafka 2.7 (with KRaft, 3.5) or later"),
        ("KafkaQuota", "user: old, produce: 1MiB", "\0\x30\0\0\0\x01\0\x31", "Kafka 2.6 or later"),
    ] {
        let proxy = Proxy::start(Protocol::Kafka);
        proxy.disguise(offer, &format!("\0\x7f{}", &offer[2..]));
        let project = sealing(&(brokers(proxy.port, "") + &document(kind, "old", spec)));
        project.run_direct("apply --yes").exits(3).says("does not speak Describe").says(message);
        project.specs(&brokers(proxy.port, ""));
        project.run_direct(&format!("adopt --discover {kind}/*")).succeeds().says("0 adopted");
        assert_eq!(proxy.take_writes(), 0);
    }
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn every_sort_of_quota_is_set_in_one_request_and_discovered() {
    let name = unique("sorts");
    let specs = [
        format!(
            "user: 'CN={name},O=a b', produce: 1MiB, consume: 2MiB, request_percent: 12.5, controller_mutations: 0.5"
        ),
        format!("user: {name}, client_id: '<default>', produce: 1023"),
        format!("user: '<default>', client_id: {name}, consume: 9223372036854775807"),
        "ip: 192.0.2.7, connection_rate: 10".to_owned(),
        "ip: '<default>', connection_rate: 100000".to_owned(),
    ];
    let documents = (0..).zip(&specs).map(|(number, spec)| document("KafkaQuota", &format!("q{number}"), spec));
    let project = with_topics(&documents.collect::<String>());
    let plan = project.run_direct("plan -v --detailed-exitcode").succeeds();
    assert_eq!(plan.stderr.matches("DescribeClientQuotas").count(), 1, "{plan}");
    let described = kafka_configs("--describe --entity-type users --entity-type clients");
    assert!(
        described.contains(&format!("'{name}', the default client-id are producer_byte_rate=1023.0")),
        "{described}"
    );
    assert_eq!(configured("--entity-type ips", "192.0.2.7"), ["connection_creation_rate=10.0"]);

    let finder = Project::with(&brokers(port("PLAIN"), ""));
    finder.run_direct("adopt --discover KafkaQuota/*").succeeds().never_says("skipped");
    assert_eq!(finder.read("reconcile.state.json").matches(&format!("\"key\": \"user=CN={name}%2CO=a b\"")).count(), 1);
    assert_converged(&finder);
    project.run_direct("destroy --yes").succeeds();
    assert_eq!(kafka_configs("--describe --entity-type ips").trim(), "");
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_broker_s_settings_are_set_with_their_secrets_and_other_people_s_stay() {
    let config = "log.roll.ms: 9d, log.cleanup.policy: 'delete, compact', \
                  listener.name.tls.ssl.keystore.password: store-password";
    kafka_configs("--alter --broker 1 --add-config leader.replication.throttled.rate=999999999");
    let project = with_topics(&format!(
        "exclusive: true\n{}",
        document("KafkaClusterConfig", "one", &format!("broker: 1, config: {{ {config} }}"))
    ));
    project.run_direct("plan --detailed-exitcode").succeeds();
    let during = kafka_configs("--describe --broker 1");
    let finder = Project::with(&brokers(port("PLAIN"), ""));
    finder.run_direct("adopt --discover KafkaClusterConfig/*").succeeds().says("1 adopted");
    assert!(!project.read("reconcile.state.json").contains("store-password"));
    project.run_direct("destroy --yes").succeeds();
    let after = kafka_configs("--describe --broker 1");
    kafka_configs("--alter --broker 1 --delete-config leader.replication.throttled.rate");
    assert!(
        during.contains("log.roll.ms=777600000") && during.contains("keystore.password=null sensitive=true"),
        "{during}"
    );
    assert_eq!((after.matches("sensitive=").count(), after.contains("throttled.rate=999999999")), (1, true), "{after}");
    assert!(!finder.read("reconcile.state.json").contains("throttled"));
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn the_sandbox_and_the_broker_judge_plans_alike() {
    for (kind, spec, action, message) in [
        ("KafkaClusterConfig", "config: { num.io.threads: 9 }", "create", ""),
        ("KafkaClusterConfig", "config: { min.insync.replicas: 1 }", "create", ""),
        ("KafkaClusterConfig", "config: { num.partitions: 3 }", "blocked", "`num.partitions` is not dynamic"),
        ("KafkaClusterConfig", "config: { num.io.threads: many }", "blocked", "Not a number"),
        ("KafkaClusterConfig", "config: { retention.ms: 1d }", "create", "did you mean `log.retention.ms`?"),
        (
            "KafkaClusterConfig",
            "config: { listener.name.tls.ssl.key.password: abcdef }",
            "blocked",
            "broker id must be",
        ),
        ("KafkaClusterConfig", "broker: 1, config: { min.insync.replicas: 1 }", "blocked", "while ELR is enabled"),
        ("KafkaClusterConfig", "broker: 9, config: { num.io.threads: 9 }", "unknown", "not among those that are up"),
        ("KafkaQuota", "ip: 192.0.2.1, connection_rate: 1", "create", ""),
        ("KafkaQuota", "ip: '[::1', connection_rate: 1", "blocked", "is not a valid IP"),
    ] {
        let project = Project::with(&(brokers(port("PLAIN"), "") + &document(kind, "a", spec)));
        for plan in [project.run_direct("plan -o json"), project.run("plan -o json")] {
            assert_eq!(plan.says(message).actions(), [format!("{action} {kind}/a@main")], "{spec}");
        }
    }

    let real = kafka_configs("--describe --broker 1 --all");
    let simulated = Project::empty().get("/kafka/v3/clusters/own/brokers/1/configs");
    let mut changes = json!({});
    for row in simulated["data"].as_array().unwrap() {
        let (key, value) = (row["name"].as_str().unwrap(), row["value"].as_str());
        assert!(real.contains(&format!("  {key}={} ", value.unwrap_or("null"))), "{row}");
        if row["is_read_only"] == false {
            changes[key] = Value::from(value.unwrap_or("604800000"));
        }
    }
    let all = format!("kind: KafkaClusterConfig\nname: all\nspec: {{ config: {changes} }}");
    Project::with(&(brokers(port("PLAIN"), "") + &all)).run_direct("plan").succeeds().never_says("warning");
}
