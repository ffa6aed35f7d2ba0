//! A platform team's week with the manual's example project: a git repository, three clusters, and the pipelines' commands.

use std::fs;

use rustix::process::Signal;
use serde_json::Value;

use super::servers::*;
use crate::harness::{Project, Run};
use crate::history::git;

const ENVIRONMENTS: [&str; 3] = ["dev", "staging", "prod"];
const PLAN: &str = "plan --env prod --out plan.json -o markdown";
const APPLY: &str = "apply --env prod --plan plan.json --lock-timeout 10m";
const APPLY_BY_HAND: &str = "apply --env prod --yes --lock-timeout 10m";
const NIGHTLY: &str = "plan --env prod --unmanaged --only-drift --detailed-exitcode";
const TUESDAYS_RULE: &str = "    - { resource: topic, name: payments.settled, operations: [read] }\n";

fn address(environment: &str) -> String {
    format!("127.0.0.1:{}", port(&environment.to_uppercase()))
}

fn topics(arguments: &str) -> String {
    tool_at(&address("prod"), "org.apache.kafka.tools.TopicCommand", arguments)
}

fn acls(arguments: &str) -> String {
    tool_at(&address("prod"), "org.apache.kafka.tools.AclCommand", arguments)
}

fn configure(topic: &str, settings: &str) {
    tool_at(&address("prod"), "kafka.admin.ConfigCommand", &format!("--alter --topic {topic} --add-config {settings}"));
}

struct Repository(Project);

impl Repository {
    fn new() -> Self {
        let project = Project::copy_of("docs/scenarios/platform");
        let hosts = ["localhost:9092", "kafka.staging.example.com:9092", "kafka.example.com:9092"];
        let local = |text: String, (host, environment)| text.replace(host, &address(environment));
        project
            .write("reconcile.yaml", hosts.into_iter().zip(ENVIRONMENTS).fold(project.read("reconcile.yaml"), local));
        project.set_env("PATH", &std::env::var("PATH").unwrap());
        git(&project, "init --initial-branch main");
        Self(project)
    }

    fn append(&self, file: &str, text: &str) {
        self.0.write(file, self.0.read(file) + text);
    }

    fn commit(&self, author: &str) -> String {
        self.0.set_env("USER", author);
        git(&self.0, "add --all");
        git(&self.0, &format!("commit --allow-empty --message {author}"));
        git(&self.0, "rev-parse HEAD")
    }

    /// One of the commands of the manual's pipelines.
    fn job(&self, command: &str, environment: &str) -> Run {
        let manual = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/pull-requests.md")).unwrap();
        assert!(manual.contains(&format!("reconcile {command}")), "the pipelines have no `{command}`");
        self.0.run_direct(&command.replace("--env prod", &format!("--env {environment}")))
    }

    /// Commits, and then plans and applies each environment. Returns the commit, and production's comment.
    fn merge(&self, author: &str) -> (String, Run) {
        let commit = self.commit(author);
        let [.., comment] = ENVIRONMENTS.map(|environment| {
            let comment = self.job(PLAN, environment).succeeds();
            self.job(APPLY, environment).succeeds();
            comment
        });
        (commit, comment)
    }

    fn ask(&self, question: &str) -> Value {
        self.0.run_direct(&format!("{question} --env prod -o json")).succeeds().json()
    }

    fn readers_of(&self, topic: &str) -> Vec<String> {
        let grants = self.ask(&format!("access --topic {topic} --operation read"))["grants"].clone();
        let mut readers = texts(&grants, "principal");
        readers.sort();
        readers
    }
}

fn texts(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap().to_owned()).collect()
}

#[test]
#[ignore = "needs real Kafka: tests/real/kafka/run"]
fn a_week_by_pull_request() {
    ENVIRONMENTS.into_iter().for_each(start_server);
    let repository = Repository::new();
    adopt_a_messy_cluster(&repository);
    git(&repository.0, "branch stale");
    let tuesday = grant_across_teams(&repository);
    find_hand_edits_overnight(&repository);
    refuse_a_stale_branch(&repository);
    let friday = offboard(&repository);

    let runs = repository.ask("history")["runs"].clone();
    assert_eq!(texts(&runs, "actor"), ["fri", "wed", "wed", "tue", "mon", "mon", "mon", "mon"], "{runs:#}");
    assert_eq!((&runs[0]["commit"], &runs[3]["commit"]), (&friday.into(), &tuesday.into()));
    let of_the_guest = repository.ask("history KafkaAcl/indexer-as-guest")["runs"].clone();
    let changes = of_the_guest.as_array().unwrap().iter().map(|run| run["changes"][0].clone()).collect();
    assert_eq!(texts(&changes, "action"), ["delete", "update", "create"]);
    assert_eq!(changes[1]["fields"][0]["path"], "allow User:indexer to read topic payments.settled");
    ENVIRONMENTS.into_iter().for_each(|name| stop_server(name, Signal::KILL));
}

fn adopt_a_messy_cluster(repository: &Repository) {
    topics("--create --topic legacy_events --config segment.ms=3600000");
    topics("--create --topic Old-Orders.v2 --partitions 3 --config cleanup.policy=compact");
    topics("--create --topic payments.requested --partitions 12 --config retention.ms=604800000");
    acls("--add --allow-principal User:CN=etl,O=Shop --consumer --topic long-gone --group etl");
    repository.commit("mon");
    repository.job(APPLY_BY_HAND, "prod").exits(1).says("--adopt");
    repository.0.run_direct("adopt --env prod --write --unmanaged").succeeds().says("2 adopted");
    repository.0.run_direct("adopt --env prod --discover --out inherited").succeeds().says("2 adopted");
    acls("--add --allow-principal User:CN=etl,O=Shop --operation Read --topic legacy_events");
    repository.0.run_direct("adopt --env prod --discover --out inherited").succeeds().says("1 adopted");
    repository.merge("mon").1.says("is waived");
    for environment in ENVIRONMENTS {
        repository.job(NIGHTLY, environment).succeeds().says("No changes");
    }
    assert!(topics("--describe --topic payments.settled").contains("retention.ms=2592000000"));
    let staging =
        tool_at(&address("staging"), "org.apache.kafka.tools.TopicCommand", "--describe --topic payments.settled");
    assert!(staging.contains("PartitionCount: 2") && staging.contains("retention.ms=604800000"), "{staging}");
}

fn grant_across_teams(repository: &Repository) -> String {
    repository.append("specs/search/indexer.yaml", TUESDAYS_RULE);
    repository.job(PLAN, "prod").exits(1).says("belongs in that team's folder").says("specs/search/indexer.yaml");
    repository.job(APPLY, "prod").exits(1);
    git(&repository.0, "checkout specs");
    repository.append("specs/payments/guests.yaml", TUESDAYS_RULE);
    let (commit, _) = repository.merge("tue");
    assert_eq!(repository.readers_of("payments.settled"), ["User:indexer", "User:ledger"]);
    commit
}

fn find_hand_edits_overnight(repository: &Repository) {
    configure("payments.settled", "retention.bytes=1024,leader.replication.throttled.replicas=0:1");
    configure("legacy_events", "retention.ms=60000");
    acls("--add --allow-principal User:ledger --allow-principal User:intern --operation All --topic *");
    topics("--delete --topic search.queries");
    topics("--create --topic search.queries --partitions 12 --config retention.ms=604800000");
    let found = [
        "- config.retention.bytes: 1024",
        "- allow User:ledger to all topic *",
        "undeclared in KafkaTopic/legacy_events",
        "unmanaged KafkaAcl/intern",
        "adopt KafkaTopic/search.queries",
    ];
    found.into_iter().fold(repository.job(NIGHTLY, "prod").exits(2), Run::says).never_says("throttled");

    // The shorter retention and the new topic stay, and the rest goes.
    acls("--remove --force --allow-principal User:intern --operation All --topic *");
    repository.0.set_env("USER", "wed");
    repository
        .0
        .run_direct("adopt --env prod --write --unmanaged KafkaTopic/legacy_events KafkaTopic/search.queries")
        .succeeds();
    repository.merge("wed");
    repository.job(NIGHTLY, "prod").succeeds();
    let settled = topics("--describe --topic payments.settled");
    assert!(settled.contains("throttled.replicas=0:1") && !settled.contains("retention.bytes"), "{settled}");
    assert_eq!(repository.readers_of("search.index"), [""; 0]);
}

fn refuse_a_stale_branch(repository: &Repository) {
    git(&repository.0, "checkout stale");
    repository.append("specs/search/topics.yaml", "spec: { config: { segment.ms: 1d } }\n");
    repository.commit("thu");
    repository.job(PLAN, "prod").exits(1).says("undoes the apply of").says("by tue");
    repository.job(APPLY_BY_HAND, "prod").exits(1).says("--allow-stale");
    assert_eq!(repository.readers_of("payments.settled"), ["User:indexer", "User:ledger"]);
    git(&repository.0, "checkout main");
}

fn offboard(repository: &Repository) -> String {
    acls("--add --allow-principal User:indexer --operation Write --topic legacy_events");
    git(&repository.0, "rm specs/search/indexer.yaml specs/payments/guests.yaml");
    repository.job(PLAN, "prod").succeeds().says("Access is left behind").never_says("No changes");
    let removed = "kind: Removed\nname: indexer\nspec:\n  allow_data_loss: true\n  only_if_unused: true\n  \
        addresses: [KafkaAcl/indexer, KafkaAcl/indexer-as-guest, KafkaTopic/search.index]\n";
    repository.0.write("specs/search/removed.yaml", removed);
    let (commit, comment) = repository.merge("fri");
    comment.says("it holds no records");
    assert_eq!(repository.ask("access --principal User:indexer")["grants"], Value::Array(Vec::new()));
    assert!(!acls("--list").contains("indexer"));
    repository.job(NIGHTLY, "prod").succeeds();

    // The document stays, and a later topic of that name is not its to delete.
    topics("--create --topic search.index");
    repository.job(APPLY_BY_HAND, "prod").succeeds().says("No changes");
    repository.job(NIGHTLY, "prod").exits(2).says("unmanaged KafkaTopic/search.index");
    commit
}
