use super::*;

/// The rules that the manual shows for teams, as they stand there.
fn with_the_manuals_rules() -> Project {
    let manual = include_str!("../../../docs/teams.md");
    let blocks = manual.split("```yaml\n").skip(1).filter_map(|rest| rest.split("```").next());
    let project = two_teams();
    project.write(
        "specs/rules.yaml",
        blocks.filter(|block| block.starts_with("kind: Rule")).collect::<Vec<_>>().join("---\n"),
    );
    project.run("validate").succeeds();
    project
}

fn acl(team: &str, rule: &str) -> String {
    let spec = format!("principal: 'User:sa-1', rules: [{{ resource: topic, operations: [read], {rule} }}]");
    format!("kind: KafkaAcl\nname: reader\nlabels: {{ team: {team} }}\nspec: {{ {spec} }}")
}

#[test]
fn the_manuals_rules_keep_teams_apart() {
    let connector = |topics: &str| {
        format!("kind: Connector\nname: sink\nspec: {{ config: {{ connector.class: S3_SINK, topics: '{topics}' }} }}")
    };
    for (folder, document, broken) in [
        ("search", topic("search.new", "labels: { team: search }"), None),
        ("search", topic("payments.new", "labels: { team: search }"), Some("own-prefix")),
        ("search", topic("payments.new", "labels: { team: payments }"), Some("own-prefix")),
        ("payments", acl("search", "name: payments.events"), None),
        ("search", acl("search", "name: payments.events"), Some("grants-by-the-owner")),
        ("search", acl("search", "name: search., pattern: prefixed"), None),
        ("search", acl("search", "name: s, pattern: prefixed"), Some("grants-by-the-owner")),
        ("search", acl("search", "name: search.evnets"), Some("acl-topics-exist")),
        ("search", connector("search.events, payments.old"), None),
        ("search", connector("search.events,search.none"), Some("connector-topics-exist")),
    ] {
        let project = with_the_manuals_rules();
        project.write(format!("specs/{folder}/new.yaml"), &document);
        match broken {
            Some(rule) => project.run("apply --yes").exits(1).says(&format!("rule `{rule}`")).changes_nothing(),
            None => project.run("validate").succeeds(),
        };
    }
}

const WIDE: &str = "---\nkind: Rule\nname: wide\nspec: { check: spec.partitions > 1, message: too narrow }\n";

#[test]
fn a_waiver_turns_a_finding_into_a_note_unless_the_rule_forbids_it() {
    let project =
        Project::with(&[CONNECTIONS, WIDE, &topic("orders", "waive: { wide: 'inherited, PLAT-1' }")].concat());
    project.run("validate").succeeds().says("the rule `wide` is waived: inherited, PLAT-1");
    let plan = project.run("plan -o json").succeeds().json();
    assert_eq!(plan["notes"][0], "KafkaTopic/orders@main: the rule `wide` is waived: inherited, PLAT-1");
    assert_eq!(plan["violations"], serde_json::json!([]));

    for (from, to, message) in [
        ("message:", "waivable: false, message:", "cannot be waived"),
        ("{ wide:", "{ wdie:", "did you mean `wide`?"),
        ("'inherited, PLAT-1'", "''", "a waiver needs its reason"),
    ] {
        let fork = project.fork();
        fork.change(from, to);
        fork.run("apply --yes").exits(1).says(message).says("specs/main.yaml:").changes_nothing();
    }
    project.apply();
}

#[test]
fn a_rule_applies_by_the_remote_name_and_sees_an_orphans_labels() {
    let renamed = topic("t", "labels: { tier: gold }").replace("{ partitions", "{ name: shop.orders, partitions");
    let rule = "---\nkind: Rule\nname: keep\nspec: { applies_to: [KafkaTopic/shop.*], message: gold stays, \
                check: \"change.action != 'delete' || labels.tier != 'gold' || file != 'specs/main.yaml'\" }\n";
    let project = Project::with(&[CONNECTIONS, rule, &renamed].concat());
    project.apply().never_says("fits no resource");
    project.change(&renamed, "");
    project.run("apply --yes --prune --allow-data-loss *").exits(1).says("gold stays").changes_nothing();
}

#[test]
fn in_the_example_project_no_overlay_reaches_into_another_teams_folder() {
    let project = Project::copy_of("docs/scenarios/platform");
    project.run_direct("validate --env prod").succeeds().never_says("warning");
    let overlay = |target: &str| {
        format!("{{ kind: Overlay, name: o, spec: {{ applies_to: [{target}], set: {{ protect: true }} }} }}")
    };
    project.write("specs/search/overlay.yaml", overlay("KafkaAcl/indexer"));
    project.run_direct("validate --env dev").succeeds();
    project.write("specs/search/overlay.yaml", overlay("KafkaAcl/indexer-as-guest"));
    project.run_direct("validate --env dev").exits(1).says("overlays-by-the-owner");
    let by_a_detour = format!("../{}/specs", project.path("").file_name().unwrap().display());
    project
        .run_direct(&format!("validate --env dev -f {by_a_detour}"))
        .exits(1)
        .says("overlays-by-the-owner")
        .never_says("warning");
}
