//! What the history says.

use std::collections::BTreeMap;

use serde_json::json;

use super::{FOLDER, PRUNE, commit, git, outline, runs};
use crate::harness::Project;
use crate::kinds::kafka::{ACL, CONNECTOR, TOPIC, applied, many_topics, project, set_topic_config, specs};

fn files(project: &Project, folder: &str) -> BTreeMap<String, String> {
    let names =
        std::fs::read_dir(project.path(folder)).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    names.map(|name| (name.clone(), project.read(&format!("{folder}/{name}")))).collect()
}

#[test]
fn every_command_that_changes_something_is_there_and_no_other() {
    let project = project(&[TOPIC, ACL]);
    project.run("history").succeeds().says("No runs.");
    project.apply();
    let mut first = files(&project, FOLDER);
    for idle in ["apply --yes", "adopt", "plan", "state forget KafkaTopic/orders --dry-run"] {
        project.run(idle).succeeds();
    }
    project.change("14d", "7d");
    project.run("apply").exits(1);
    assert_eq!(files(&project, FOLDER), first);

    project.apply();
    project.run("state forget KafkaTopic/orders").succeeds();
    project.run("adopt").succeeds();
    set_topic_config(&project, "orders", "retention.ms", "1000");
    project.run("adopt --write").succeeds();
    project.run("destroy --yes --allow-data-loss *").succeeds();
    let runs = runs(&project, "");
    assert_eq!(
        outline(&runs),
        [
            "destroy done: delete app done, delete orders done",
            "adopt done: record orders done",
            "adopt done: adopt orders done",
            "state forget done: forget orders done",
            "apply done: update orders done",
            "apply done: create app done, create orders done",
        ]
    );
    let field = json!({ "path": "config.retention.ms", "live": "1209600000", "desired": "604800000", "drift": false });
    assert_eq!(runs[4]["changes"][0]["fields"], json!([field]));
    project.run("history").says("~ config.retention.ms: 1209600000 (14d) → 604800000 (7d)");

    first.remove("index");
    let last = files(&project, FOLDER);
    assert!(first.iter().all(|(name, content)| last[name] == *content), "an earlier file has changed");
}

#[test]
fn the_author_comes_from_ci_or_else_from_git_and_the_user() {
    let start = project(&[TOPIC]);
    let author = |project: Project, variables: &[(&str, &str)]| {
        variables.iter().for_each(|(name, value)| project.set_env(name, value));
        project.apply();
        let run = runs(&project, "").remove(0);
        json!([run["actor"], run["commit"], run["url"]])
    };
    assert_eq!(author(start.fork(), &[]), json!(["an unknown user", null, null]));
    let (earlier, head) = (commit(&start), commit(&start));
    git(&start, "config user.name Grace");
    assert_eq!(author(start.fork(), &[("USER", "ada")]), json!(["ada", head, null]));
    assert_eq!(author(start.fork(), &[("USER", "root")]), json!(["Grace", head, null]));
    assert_eq!(author(start.fork(), &[("USER", "ada"), ("PATH", "/nowhere")]), json!(["ada", null, null]));

    let sha = "0123456789abcdef0123456789abcdef01234567";
    let github = [
        ("USER", "runner"),
        ("GITHUB_ACTOR", "octo"),
        ("GITHUB_SHA", sha),
        ("GITHUB_SERVER_URL", "https://github.example"),
        ("GITHUB_REPOSITORY", "acme/kafka"),
        ("GITHUB_RUN_ID", "7"),
    ];
    assert_eq!(author(start.fork(), &github), json!(["octo", sha, "https://github.example/acme/kafka/actions/runs/7"]));
    let gitlab = [("GITLAB_USER_LOGIN", "fox"), ("CI_COMMIT_SHA", sha), ("CI_JOB_URL", "https://gitlab.example/j/8")];
    assert_eq!(author(start.fork(), &gitlab), json!(["fox", sha, "https://gitlab.example/j/8"]));
    let azure = [
        ("BUILD_REQUESTEDFOR", "Ada L"),
        ("BUILD_SOURCEVERSION", sha),
        ("SYSTEM_COLLECTIONURI", "https://azure.example/acme/"),
        ("SYSTEM_TEAMPROJECT", "Data Platform"),
        ("BUILD_BUILDID", "9"),
    ];
    let url = "https://azure.example/acme/Data%20Platform/_build/results?buildId=9";
    assert_eq!(author(start.fork(), &azure), json!(["Ada L", sha, url]));
    assert_eq!(author(start.fork(), &[("GITHUB_SHA", &earlier)])[1], head, "the job checked out a later commit");
}

#[test]
fn globs_labels_and_times_narrow_it_and_a_rename_is_followed() {
    let labelled = TOPIC.replace("spec:", "labels: { team: payments }\nspec:");
    let project = applied(&[&labelled, ACL]);
    project.change(
        "name: orders\nlabels: { team: payments }\nspec:",
        "name: sales\nlabels: { team: payments }\nspec:\n  name: orders",
    );
    project.apply();
    project.specs(&specs(&[ACL]));
    project.run(PRUNE).succeeds();

    let life = ["apply done: delete sales done", "apply done: rename sales done", "apply done: create orders done"];
    assert_eq!(outline(&runs(&project, "KafkaTopic/sales")), life);
    assert_eq!(outline(&runs(&project, "--select team=payments")), life);
    assert_eq!(outline(&runs(&project, "KafkaTopic/orders")), life[1..]);
    assert_eq!(outline(&runs(&project, "--exclude KafkaTopic/*")), ["apply done: create app done"]);
    project.run("history Connector/*").succeeds().says("No run matches.");

    for (since, count) in [("7d", 3), ("2020-01-01", 3), ("2020-01-01T10:00+02:00", 3), ("2999-01-01T09:30Z", 0)] {
        assert_eq!(runs(&project, &format!("--since {since}")).len(), count, "{since}");
    }
    for bad in ["yesterday", "2026-13-01", "7"] {
        project.run(&format!("history --since {bad}")).exits(1).says("write a duration such as 7d");
    }
}

#[test]
fn a_large_run_is_cut_short_and_an_actor_stays_text() {
    let project = project(&[&many_topics(25)]);
    project.set_env("USER", "eve\n::error::\u{1b}[2J");
    project.apply();
    project.run("history").says("and 5 more").never_says("\n::error").never_says("\u{1b}");
    assert_eq!(project.run("history -v").stdout.matches("create KafkaTopic/").count(), 25);
}

#[test]
fn each_environment_has_its_own_and_the_sandbox_another() {
    let project = project(&[TOPIC]);
    project.write("reconcile.yaml", "environments: { prod: {}, test: {} }");
    project.run("apply --yes --env prod").succeeds();
    assert_eq!(["--env prod", "--env test", ""].map(|flags| runs(&project, flags).len()), [1, 0, 0]);
    project.run_direct("history --env prod").succeeds().says("No runs.");
    project.run_direct("sandbox reset").succeeds();
    assert!(runs(&project, "--env prod").is_empty());
}

#[test]
fn it_holds_no_secret_and_no_digest_of_one() {
    let typed = |password: &str| {
        format!(
            "{CONNECTOR}    connection.url: jdbc:postgresql://db/x?password={password}\n    db.password: {password}"
        )
    };
    let project = applied(&[&typed("first-hunter2")]);
    project.specs(&specs(&[&typed("second-hunter2")]));
    project.run("apply --yes --var unused=third-hunter2").succeeds();
    project.specs(&specs(&[&typed("first-hunter2")]));
    project.run("plan").succeeds().says("db.password").never_says("undoes");
    project.specs(&specs(&[CONNECTOR]));
    project.apply();
    project.run("state forget Connector/sink").succeeds();
    project.run("adopt").succeeds();
    assert_eq!(runs(&project, "").len(), 5);
    let all: String = files(&project, FOLDER).into_values().collect();
    assert!(all.contains("db.password") && !all.contains("hunter2") && !all.contains("argon2"), "{all}");
}

#[test]
fn format_1_opens_with_or_without_its_index() {
    for has_index in [true, false] {
        let project = Project::empty();
        project.import("tests/fixtures/history-v1/sandbox", ".reconcile/sandbox");
        project.specs(&specs(&[TOPIC]));
        if !has_index {
            std::fs::remove_file(project.path(FOLDER).join("index")).unwrap();
        }
        let all = [
            "apply killed: create audit interrupted",
            "apply done: create app done, update orders done",
            "apply done: create orders done",
        ];
        assert_eq!(outline(&runs(&project, "")), all);
        assert_eq!(outline(&runs(&project, "--since 2026-03-03")), all[..2]);
        project.run("plan").succeeds().says("undoes the apply of 2026-03-03T09:00:00Z by ada");
    }
}
