//! What the brokers tell `doctor` about a principal's rights.

use super::servers::*;
use crate::harness::Project;

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn doctor_names_each_right_that_a_principal_lacks() {
    let prefix = unique("doctor");
    let [open, hidden, new] = ["open", "hidden", "open-new"].map(|name| format!("{prefix}-{name}"));
    let grant = format!(
        "kind: KafkaAcl\nname: limited\nspec: {{ principal: 'User:limited', \
         rules: [{{ resource: topic, name: {open}, pattern: prefixed, operations: [describe, describe_configs, alter] }}] }}\n---\n"
    );
    let existing = topic(&open, "partitions: 1") + &topic(&hidden, "partitions: 1") + &grant;
    let owner = with_topics(&existing);
    let doctor = |user: &str, password: &str| {
        let sasl = format!("sasl: {{ mechanism: plain, username: {user}, password: {password} }}");
        let project = Project::with(&(brokers(port("SASL"), &sasl) + &existing + &topic(&new, "partitions: 1")));
        project.run_direct("doctor -v").never_says("-password").says(&format!("signs in as the user {user}"))
    };

    doctor("admin", "plain-password").succeeds().says("has the rights that the topics").never_says("lack");
    doctor("admin", "wrong-password").exits(1).says("check the credentials");
    doctor("limited", "limited-password")
        .exits(1)
        .says(&format!("lacks `describe`, `describe_configs` on the topic {hidden};"))
        .says(&format!("lacks `alter_configs`, `delete` on the topic {open};"))
        .says(&format!("lacks `create` on the topic {new};"))
        .says("grant it `describe` on the cluster")
        .says("may lack `alter` on the cluster");
    assert_eq!(described_topics(&prefix).len(), 2);
    owner.run_direct("destroy --yes --allow-data-loss *").succeeds();

    let run = Project::with(&workers(port("WORKER"), "")).run_direct("doctor").succeeds();
    run.says("signs in as the user admin").says(" connector").never_says("-password");
}
