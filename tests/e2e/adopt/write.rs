use std::os::unix::fs::{PermissionsExt, symlink};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::{files, make_topic};
use crate::kinds::kafka::{self, CONNECT, CONNECTOR, KAFKA, TOPIC, set_topic_config};

#[test]
fn hand_edits_go_into_the_specs_and_the_state() {
    let project = kafka::applied(&[TOPIC, &CONNECTOR.replace("spec:", "spec:\n  state: running # for now")]);
    let specs = project.read("specs/main.yaml");
    set_topic_config(&project, "orders", "retention.ms", "2592000000");
    project.by_hand("PUT", &format!("{CONNECT}/connectors/sink/pause"), &Value::Null);
    // The pause takes hold after a moment.
    while project.get(&format!("{CONNECT}/connectors/sink/status"))["connector"]["state"] != "PAUSED" {}

    project.run("adopt").succeeds().says("differs KafkaTopic/orders@main");
    project.run("adopt --write --dry-run").succeeds().says("Would copy 2 live values into 1 file");
    assert_eq!(project.read("specs/main.yaml"), specs);

    project.run("adopt --write KafkaTopic/orders").succeeds().changes_nothing().says("(14d) → 2592000000 (30d)");
    assert_eq!(project.read("specs/main.yaml"), specs.replace("14d", "30d"));
    project.run("adopt --write").succeeds().changes_nothing();
    assert_eq!(project.read("specs/main.yaml"), specs.replace("14d", "30d").replace("running #", "paused #"));
    assert_eq!(project.record("KafkaTopic/orders@main").unwrap()["applied"]["config.retention.ms"], "2592000000");
    project.assert_converged();
}

#[test]
fn a_revoked_grant_leaves_its_rule() {
    let acl = |operations: &str, second: &str| {
        format!(
            "kind: KafkaAcl\nname: app\nspec:\n  principal: User:sa-1\n  rules:\n{second}    \
             - {{ resource: topic, name: orders, operations: [{operations}] }} # kept\n"
        )
    };
    let project = kafka::applied(&[&acl(
        "Read, write, describe",
        "    - resource: group\n      name: app\n      operations: [write]\n",
    )]);
    let filter = "resource_type=ANY&pattern_type=ANY&principal=User:sa-1&operation=WRITE&permission=ANY";
    project.by_hand("DELETE", &format!("{KAFKA}/acls?{filter}"), &Value::Null);
    project.run("adopt --write").succeeds().changes_nothing();
    assert_eq!(project.read("specs/main.yaml"), kafka::specs(&[&acl("Read, describe", "")]));
    project.assert_converged();
}

#[test]
fn a_value_from_elsewhere_is_not_rewritten_and_its_line_is_named() {
    let project = kafka::project(&[]);
    project.write("reconcile.yaml", "vars:\n  keep: 1d\n");
    project.write("specs/presets.yaml", "kind: Preset\nname: short\nspec:\n  config: { retention.ms: 1d }\n");
    project.write(
        "specs/topics.yaml",
        "kind: KafkaTopic\nname: a\nspec: { partitions: 1, config: { retention.ms: $(var.keep) } }\n---\n\
         kind: KafkaTopic\nname: b\npreset: short\nspec: { partitions: 1 }\n---\n\
         kind: KafkaTopic\nname: $(each.key)\nfor_each:\n  c0: { keep: 1d }\n  c: { keep: 1d }\n\
         spec: { partitions: 1, config: { retention.ms: $(each.value.keep) } }\n---\n\
         kind: KafkaTopic\nname: $(each.key)\nfor_each: [d, d0]\nspec: { partitions: 1, config: { retention.ms: 1d } }\n---\n\
         kind: KafkaTopic\nname: e\nspec: { partitions: 1, config: { retention.ms: &keep 1d, segment.ms: *keep } }\n",
    );
    project.apply();
    for topic in ["a", "b", "c", "d", "e"] {
        set_topic_config(&project, topic, "retention.ms", "172800000");
    }
    let before = files(&project);
    (project.run("adopt --write").succeeds())
        .says("the variable `keep`; write 2d at reconcile.yaml:2")
        .says("the preset `short`; write 2d at specs/presets.yaml:4")
        .says("from `for_each`; write 2d at specs/topics.yaml:14")
        .says("a document with `for_each`; write 2d at specs/topics.yaml:20")
        .says("an anchor shares it; write 2d at specs/topics.yaml:24");
    assert_eq!(files(&project), before);
    assert_eq!(project.run("plan --only-drift -o json").actions().len(), 5);
}

#[test]
fn an_edit_that_is_not_applied_yet_is_kept() {
    let project = kafka::applied(&[TOPIC]);
    project.change("partitions: 3", "partitions: 6");
    set_topic_config(&project, "orders", "retention.ms", "86400000");
    project.run("adopt --write").succeeds().says("has not been applied");
    assert_eq!(
        project.read("specs/main.yaml"),
        kafka::specs(&[TOPIC]).replace("partitions: 3", "partitions: 6").replace("14d", "1d")
    );
    let plan = project.run("plan -o json").json();
    assert_eq!(
        plan["changes"][0]["fields"],
        json!([{ "path": "partitions", "live": "3", "desired": "6", "drift": false }])
    );
}

#[test]
fn a_first_adoption_takes_the_live_values_and_keeps_mark_mode_and_link() {
    let project = kafka::project(&[]);
    make_topic(&project, "orders", 5, &[("retention.ms", "604800000")]);
    project.write("shared/orders.yaml", format!("\u{feff}{TOPIC}"));
    std::fs::set_permissions(project.path("shared/orders.yaml"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("../shared/orders.yaml", project.path("specs/orders.yaml")).unwrap();

    project.run("adopt --write").succeeds().changes_nothing();
    assert_eq!(project.read("shared/orders.yaml"), format!("\u{feff}{TOPIC}").replace('3', "5").replace("14d", "7d"));
    assert!(project.path("specs/orders.yaml").is_symlink());
    assert_eq!(project.path("shared/orders.yaml").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    project.assert_converged();
}

/// Each key, its value in the spec, the live value after a hand edit, and how that is spelled.
const SETTINGS: [[&str; 4]; 4] = [
    ["retention.ms", "604800000", "2592000000", "30d"],
    ["retention.bytes", "1GiB", "-1", "-1"],
    ["max.message.bytes", "1 MiB", "2097152", "2MiB"],
    ["message.timestamp.type", "CreateTime", "LogAppendTime", "LogAppendTime"],
];

/// How one setting is written, and whether it drifts.
#[derive(Clone, Debug)]
struct Setting {
    index: usize,
    quote: &'static str,
    padding: String,
    comment: Option<String>,
    drifts: bool,
}

#[derive(Clone, Debug)]
struct Layout {
    flow: bool,
    indent: usize,
    marker: &'static str,
    settings: Vec<Setting>,
}

fn layouts() -> impl Strategy<Value = Layout> {
    let setting = |index| {
        let comment = proptest::option::of("(é|retention\\.ms: 1GiB|[ #'\"|>{}a,:-]){0,6}");
        (proptest::sample::select(&["", "'", "\""]), " {1,3}", comment, any::<bool>())
            .prop_map(move |(quote, padding, comment, drifts)| Setting { index, quote, padding, comment, drifts })
    };
    let settings = (0..SETTINGS.len()).map(setting).collect::<Vec<_>>().prop_shuffle();
    let markers = proptest::sample::select(&["---\n", "\n--- # next\n\n", "...\n---\n# about: it\n"]);
    (any::<bool>(), 1..5usize, markers, settings).prop_map(|(flow, indent, marker, settings)| Layout {
        flow,
        indent,
        marker,
        settings,
    })
}

/// The file before, or as it must be after.
fn file(layouts: &[Layout], line_end: &str, after: bool) -> String {
    let document = |(number, Layout { flow, indent, marker, settings }): (usize, &Layout)| {
        let pad = " ".repeat(*indent);
        let entry = |Setting { index, quote, padding, comment, drifts }: &Setting| {
            let [key, declared, _, spelled] = SETTINGS[*index];
            let value = if after && *drifts { spelled } else { declared };
            let comment = comment.as_ref().map(|comment| format!("{padding}#{comment}"));
            match (flow, comment) {
                (true, None) => format!("{key}:{padding}{quote}{value}{quote}, "),
                (true, Some(comment)) => format!("{key}:{padding}{quote}{value}{quote},{comment}\n{pad}{pad}"),
                (false, comment) => {
                    format!("\n{pad}{pad}{key}:{padding}{quote}{value}{quote}{}", comment.unwrap_or_default())
                }
            }
        };
        let entries: String = settings.iter().map(entry).collect();
        let config = if *flow { format!(" {{ {entries}}}") } else { entries };
        format!("{marker}spec:\n{pad}config:{config}\n{pad}partitions: 1\nname: t{number}\nkind: KafkaTopic\n")
    };
    format!("# тема\n{}", layouts.iter().enumerate().map(document).collect::<String>()).replace('\n', line_end)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(6), cases: 8, max_shrink_iters: 20, failure_persistence: None, ..Config::default() })]

    #[test]
    fn only_the_drifted_values_change(layouts in proptest::collection::vec(layouts(), 12), line_end in "\r?\n") {
        let project = kafka::project(&[]);
        project.write("specs/topics.yaml", file(&layouts, &line_end, false));
        project.apply();
        for (number, layout) in layouts.iter().enumerate() {
            for setting in layout.settings.iter().filter(|setting| setting.drifts) {
                let [key, _, live, _] = SETTINGS[setting.index];
                set_topic_config(&project, &format!("t{number}"), key, live);
            }
        }
        project.run("adopt --write").succeeds().changes_nothing();
        prop_assert_eq!(project.read("specs/topics.yaml"), file(&layouts, &line_end, true));
        project.assert_converged();
    }
}
