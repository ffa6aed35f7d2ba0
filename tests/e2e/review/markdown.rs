use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::harness::Project;
use crate::kinds::kafka::{ACL, CONNECTOR, TOPIC, applied, many_topics, project, set_topic_config, specs};

const COMMENT_LIMIT: usize = 65_536;

/// What a renderer would act on: everything outside code.
fn live_text(markdown: &str) -> String {
    let mut in_code = false;
    let mut text = String::new();
    for event in Parser::new_ext(markdown, Options::all()) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(part) | Event::Html(part) | Event::InlineHtml(part) if !in_code => text += &part,
            _ => {}
        }
    }
    text
}

#[track_caller]
fn section<'a>(markdown: &'a str, title: &str) -> &'a str {
    let found = markdown.split("\n#### ").find(|section| section.starts_with(title));
    found.unwrap_or_else(|| panic!("no section {title} in\n{markdown}"))
}

#[test]
fn one_delete_among_1999_like_edits_comes_first_and_all_formats_agree() {
    let project = applied(&[&many_topics(2000)]);
    project.change(" t1234,", "");
    project.change("retention.ms: 1d", "retention.ms: 2d");
    let plan = |format: &str| {
        project.run_direct(&format!("plan --sandbox --prune --allow-data-loss KafkaTopic/t1234 -o {format}")).succeeds()
    };
    let markdown = plan("markdown").stdout;
    assert!(markdown.len() < 4000, "{markdown}");
    let lines: Vec<_> = markdown.lines().filter(|line| !line.is_empty()).collect();
    assert!(lines[0].starts_with("### Plan: 1999 to update, 1 to delete. ⚠️ 1 risky change."), "{markdown}");
    assert_eq!(lines[1..3], ["#### Risks", "**delete** `KafkaTopic/t1234@main`"]);
    let group = section(&markdown, "This change");
    assert!(group.contains("**update** 1999 × KafkaTopic"), "{markdown}");
    let named = group.matches("@main").count();
    assert!(group.contains(&format!("and {} more names left out", 1999 - named)), "{markdown}");

    assert!(plan("text").says("Plan: 1999 to update, 1 to delete.").stdout.starts_with("- delete KafkaTopic/t1234"));
    let summary = &plan("json").json()["summary"];
    assert_eq!((&summary["update"], &summary["delete"]), (&1999.into(), &1.into()));
}

#[test]
fn a_plan_too_large_for_a_comment_counts_what_it_leaves_out_and_keeps_its_later_sections() {
    let long = "é".repeat(3000);
    let connector = |n: usize| {
        CONNECTOR.replace("name: sink", &format!("name: c{n}")).replace("tasks.max: 1", &format!("note: {n}{long}"))
    };
    let project = project(&[&(0..300).map(connector).collect::<Vec<_>>().join("\n---\n")]);
    let markdown = project.run_direct("plan --sandbox -o markdown --replace KafkaTopic/none").succeeds().stdout;
    assert!((COMMENT_LIMIT / 2..COMMENT_LIMIT).contains(&markdown.len()), "{}", markdown.len());
    let shown = markdown.matches("**create**").count();
    assert!(live_text(&markdown).contains(&format!("Left out to fit one comment: {} more.", 300 - shown)));
    assert!(section(&markdown, "Warnings").contains("has no effect"));
}

#[test]
fn risks_this_change_and_earlier_drift_are_apart() {
    let project = applied(&[TOPIC, ACL]);
    set_topic_config(&project, "orders", "retention.ms", "1000");
    project.change("partitions: 3", "partitions: 6");
    project.change("[read, describe]", "[describe]");
    let markdown = project.run("plan -o markdown").succeeds().stdout;
    assert!(section(&markdown, "Risks").contains("KafkaAcl/app@main"), "{markdown}");
    let (own, drift) = (section(&markdown, "This change"), section(&markdown, "Drift"));
    assert!(own.contains("! partitions: 3 → 6") && !own.contains("retention"), "{markdown}");
    assert!(drift.contains("config.retention.ms") && !drift.contains("partitions"), "{markdown}");

    project.change("14d", "15d");
    let markdown = project.run("plan -o markdown").succeeds().never_says("#### Drift").stdout;
    assert!(section(&markdown, "This change").contains("[drift]"), "{markdown}");
}

#[test]
fn text_from_users_stays_text_in_every_format() {
    let nasty = r#"EVIL @team <img src=x> | ``` \n```\n# EVIL \e[2J\u009b\u202e \n::error::EVIL ##[error]EVIL `"#;
    let connector = CONNECTOR
        .replace("name: sink", "name: 'a`` @EVIL <b>EVIL ` ##[error]'")
        .replace("tasks.max: 1", &format!("\"::EVIL\": \"{nasty}\""));
    let rule =
        format!("kind: Rule\nname: '` @EVIL'\nspec: {{ check: 'false', severity: warning, message: \"{nasty}\" }}");
    let broken = format!("kind: KafkaTopic\nname: t\nspec: {{ \"{nasty}\": \u{9b} }} # ##[error]EVIL \u{202e}");
    for project in [project(&[&connector, &rule]), project(&[&broken])] {
        for command in ["validate", "plan", "apply --yes", "status"] {
            for format in ["text", "json", "markdown"] {
                let run = project.fork().run(&format!("{command} -o {format}"));
                let run = if command == "status" { run } else { run.says("EVIL") };
                let all = format!("{}{}", run.stdout, run.stderr);
                assert!(!all.contains(['\u{1b}', '\u{9b}', '\u{202e}']) && !all.contains("##["), "{run}");
                assert!(!all.lines().any(|line| line.trim_start().starts_with("::")), "{run}");
                assert!(format != "markdown" || !live_text(&run.stdout).contains("EVIL"), "{run}");
                assert!(format != "json" || run.json().is_object());
            }
        }
    }
}

#[test]
fn an_apply_is_one_page_with_its_failures_first() {
    let project = project(&[TOPIC, ACL]);
    let refused = project.run("apply -o markdown").exits(1).changes_nothing().stdout;
    assert!(refused.starts_with("### Not applied. Plan: 2 to create.") && refused.contains("pass --yes"), "{refused}");

    let scenario = "faults: [{ method: POST, path: '*/acls*', status: 400, message: no such principal }]";
    let markdown = project.run_under(scenario, "apply --yes -o markdown").exits(1).stdout;
    assert!(markdown.starts_with("### Result: 1 done, 1 failed."), "{markdown}");
    assert!(markdown.split("\n#### ").nth(1).unwrap().contains("no such principal"), "{markdown}");
    assert!(section(&markdown, "Done").contains("**created** `KafkaTopic/orders@main`"), "{markdown}");
}

#[test]
fn other_commands_give_a_code_block_and_errors_give_a_page() {
    let project = applied(&[TOPIC]);
    for command in ["validate", "status", "state list", "state show KafkaTopic/orders", "adopt --dry-run", "render"] {
        let run = project.run(&format!("{command} -o markdown")).succeeds();
        assert!(run.stdout.starts_with("```") && live_text(&run.stdout).is_empty(), "{run}");
    }
    assert_eq!(project.run("output KafkaTopic/orders.name -o markdown").stdout, "orders\n");

    let broken = Project::with(&specs(&[&TOPIC.replace("partitions", "partitons")]));
    let markdown = broken.run("plan -o markdown").exits(1).stdout;
    assert!(markdown.starts_with("### Failed: 1 error.") && markdown.contains("`specs/main.yaml:16`"), "{markdown}");
}
