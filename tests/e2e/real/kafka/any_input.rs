//! Whatever `validate` accepts is either blocked in the plan, or applies, plans empty and is deleted, and touches
//! nothing else. `RECONCILE_TEST_SEED` picks other names and values.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::servers::*;
use crate::harness::Project;
use crate::simulation::dice::Dice;

/// Pieces that mean something to a URL, a server, a properties file or one of Kafka's parsers.
const ODD: &[&str] = &[
    ";",
    ";a=b",
    "/",
    "/status",
    "\\",
    "%",
    "%41",
    "%2F",
    "?",
    "?a=b",
    "#",
    "&",
    "+",
    " ",
    "  ",
    "\t",
    "\n",
    "\0",
    "{",
    "}",
    "{a}",
    "${a}",
    "$$(a)",
    ":",
    "*",
    "****",
    "••••",
    ",",
    "=",
    "\"",
    "'",
    "`",
    "|",
    "<",
    ">",
    "[",
    "]",
    "(",
    ")",
    "@",
    "!",
    "~",
    "^",
    ".",
    "..",
    "_",
    "-",
    "é",
    "É",
    "İ",
    "ß",
    "日本",
    "🙂",
    "\u{a0}",
    "\u{200b}",
    "\u{85}",
    "a",
    "A",
    "0",
    "-0",
    " from ",
];
const NUMBERS: &[&str] = &[
    "0",
    "1",
    "01",
    "+6",
    " 7 ",
    "-0",
    "-1",
    "-2",
    "64",
    "1048576",
    "0x10",
    "1e3",
    "1.0",
    "1_000",
    "٣",
    "\u{1}5",
    "9223372036854775807",
    "9223372036854775808",
    "1h",
    "1.5s",
    "7d",
    "2MiB",
    "1.5MB",
    "",
    "many",
];
const RATIOS: &[&str] =
    &["0.50", ".5", "5e-1", "1", "1.", "0.0001", "-0", "+0.25", "0.5d", "0x1p-1", "NaN", "inf", "2", ""];
const FLAGS: &[&str] = &["true", "TRUE", " False ", "false", "yes", "1", ""];
const POLICIES: &[&str] = &["compact", "Delete", "delete, compact", "compact,compact", "compact,", "", "none"];
const REPLICAS: &[&str] = &["0:1", "0:1, 1:1", "1:1,0:1", "0:1,0:1", "00:01", "0:1,", " * ", "*,0:1", "", ":", "0"];
const WORDS: &[&str] = &["zstd", " gzip", "ZSTD", "producer", "CreateTime", "LogAppendTime ", "createtime", "", "true"];
const SETTINGS: &[(&str, &[&str])] = &[
    ("retention.ms", NUMBERS),
    ("retention.bytes", NUMBERS),
    ("local.retention.ms", NUMBERS),
    ("segment.bytes", NUMBERS),
    ("max.message.bytes", NUMBERS),
    ("min.compaction.lag.ms", NUMBERS),
    ("max.compaction.lag.ms", NUMBERS),
    ("min.insync.replicas", NUMBERS),
    ("flush.messages", NUMBERS),
    ("compression.gzip.level", NUMBERS),
    ("min.cleanable.dirty.ratio", RATIOS),
    ("unclean.leader.election.enable", FLAGS),
    ("remote.storage.enable", FLAGS),
    ("cleanup.policy", POLICIES),
    ("leader.replication.throttled.replicas", REPLICAS),
    ("compression.type", WORDS),
    ("message.timestamp.type", WORDS),
    ("Retention.ms", NUMBERS),
    ("", WORDS),
];

fn odd(dice: &mut Dice) -> String {
    (0..=dice.early(2)).map(|_| *dice.pick(ODD)).collect()
}

/// What cutting or trimming would turn into the bystander's name.
fn near(dice: &mut Dice, bystander: &str) -> String {
    match dice.below(6) {
        0 => odd(dice) + bystander,
        _ => bystander.to_owned() + &odd(dice),
    }
}

/// Specs by the names of their documents.
type Specs = BTreeMap<String, Value>;

struct Trial {
    project: Project,
    connection: String,
    kind: &'static str,
    applied: Specs,
}

impl Trial {
    fn write(&self, specs: &Specs) {
        let document = |(name, spec)| format!("{}\n---\n", json!({ "kind": self.kind, "name": name, "spec": spec }));
        self.project.specs(&(self.connection.clone() + &specs.iter().map(document).collect::<String>()));
    }

    /// Applies those of the specs that are valid and not blocked, and returns how many those are.
    fn apply(&mut self, mut wanted: Specs) -> usize {
        wanted.retain(|name, spec| {
            self.write(&[(name.clone(), spec.clone())].into());
            self.project.run_direct("validate").code == Some(0)
        });
        self.write(&self.applied.clone().into_iter().chain(wanted.clone()).collect());
        let plan = self.project.run_direct("plan -o json").never_says("not checked");
        let actions = plan.actions();
        wanted.retain(|name, _| !actions.contains(&format!("blocked {}/{name}@main", self.kind)));
        let count = wanted.len();
        self.applied.extend(wanted);
        self.write(&self.applied);
        self.project.run_direct(&format!("apply --yes {BRISK} --wait timeout=1m")).succeeds();
        assert_converged(&self.project);
        count
    }
}

/// Creates, changes and deletes up to `count` resources beside a bystander. `census` lists all that bear its name.
fn check(
    (kind, connection): (&'static str, String),
    count: usize,
    name: impl Fn(&mut Dice) -> String,
    spec: impl Fn(&mut Dice) -> Value,
    census: impl Fn() -> Vec<String>,
) {
    let seed = std::env::var("RECONCILE_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut dice = Dice::new(seed);
    let names: std::collections::BTreeSet<_> = (0..count).map(|_| name(&mut dice)).collect();
    let before = census();
    assert!(!before.is_empty());
    let mut trial = Trial { project: Project::empty(), connection, kind, applied: Specs::new() };
    for _ in 0..2 {
        let specs = names.iter().enumerate().map(|(number, name)| {
            let mut spec = spec(&mut dice);
            spec["name"] = name.as_str().into();
            (format!("r{number}"), spec)
        });
        let applied = trial.apply(specs.collect());
        assert!(applied * 10 > names.len(), "only {applied} of {} were applied", names.len());
        let now = census();
        assert!(now.len() > before.len() && before.iter().all(|line| now.contains(line)), "{before:#?} {now:#?}");
    }
    trial.project.run_direct(&format!("destroy --yes --allow-data-loss * {BRISK}")).succeeds();
    assert_eq!(census(), before);
    assert!(statuses(&trial.project).is_empty());
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn topics() {
    let bystander = unique("any");
    let _made = with_topics(&topic(&bystander, "partitions: 1, config: { retention.ms: 1d }"));
    let name = |dice: &mut Dice| match dice.below(12) {
        0 => near(dice, &bystander),
        1 => format!("{bystander:x<width$}", width = 248 + dice.below(3)),
        _ => (0..=dice.below(4)).fold(bystander.clone(), |name, _| name + *dice.pick(&[".", "_", "-", "a", "A", "0"])),
    };
    let spec = |dice: &mut Dice| {
        let settings = (0..=dice.early(2)).map(|_| {
            let (key, values) = dice.pick(SETTINGS);
            (*key, *dice.pick(values))
        });
        let config: Value = settings.collect();
        json!({ "partitions": *dice.pick(&[1, 1, 1, 1, 2]), "config": config })
    };
    let census =
        || kafka_topics("--describe").lines().filter(|line| line.contains(&bystander)).map(String::from).collect();
    check(("KafkaTopic", brokers(port("PLAIN"), "")), 400, name, spec, census);
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn acls() {
    let bystander = unique("any");
    kafka_acls(&format!(
        "--add --allow-principal User:{bystander} --operation Read --topic {bystander} --group {bystander}"
    ));
    let spec = |dice: &mut Dice| {
        let mut fields = [bystander.clone(), bystander.clone(), "*".to_owned()];
        let changed = dice.below(3);
        fields[changed] = near(dice, &fields[changed]);
        let [user, name, host] = fields;
        let rule = json!({
            "resource": dice.pick(&["topic", "topic", "group", "transactional_id", "delegation_token", "user"]),
            "name": name,
            "host": host,
            "pattern": dice.pick(&["literal", "literal", "prefixed"]),
            "permission": dice.pick(&["allow", "allow", "deny"]),
            "operations": [dice.pick(&["read", "read", "all", "alter_configs", "create_tokens", "two_phase_commit"])],
        });
        json!({ "principal": format!("User:{user}"), "rules": [rule] })
    };
    let census = || {
        let mut lines =
            Vec::from_iter(kafka_acls("--list").lines().filter(|line| line.contains(&bystander)).map(String::from));
        lines.sort_unstable();
        lines
    };
    check(("KafkaAcl", brokers(port("PLAIN"), "")), 150, |dice| near(dice, "app"), spec, census);
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn connectors() {
    let bystander = unique("any");
    let config = json!({ "connector.class": "FileStreamSource", "topic": "unread", "file": "/dev/null" });
    worker("POST", "/connectors", &json!({ "name": bystander, "config": config, "initial_state": "STOPPED" }));
    let spec = |dice: &mut Dice| {
        let mut config = config.clone();
        config[odd(dice)] = odd(dice).into();
        config[*dice.pick(&["db.password", "transforms.m.replacement", "query"])] = odd(dice).into();
        if dice.chance(0.3) {
            config["tasks.max"] = (*dice.pick(&["01", "+1", " 1", "0", "1.0", ""])).into();
        }
        json!({ "state": dice.pick(&["paused", "paused", "running"]), "config": config })
    };
    let census = || {
        let all = worker("GET", "/connectors?expand=info&expand=status", &Value::Null);
        let ours = all.as_object().unwrap().iter().filter(|(name, _)| name.contains(&bystander));
        ours.map(|(_, it)| format!("{} {}", it["info"]["config"], it["status"]["connector"]["state"]))
            .collect::<Vec<_>>()
    };
    eventually("the bystander", || census().concat().contains("STOPPED"));
    check(("Connector", workers(port("WORKER"), "")), 100, |dice| near(dice, &bystander), spec, census);
    worker("DELETE", &format!("/connectors/{bystander}"), &Value::Null);
}
