//! `state forget --import-blocks`.

use std::process::Command;

use super::estate::adopted;
use super::made::Made;
use crate::harness::Project;
use crate::kinds::kafka::{self, ACL, CONNECTOR, TOPIC};

#[test]
fn forgetting_prints_the_blocks_and_what_their_provider_needs() {
    let acl = ACL.replace("read, describe", "read").replace("name: orders", "name: '${x}'");
    let project = kafka::applied(&[TOPIC, &acl, CONNECTOR]);
    let block = |to: &str, id: &str| format!("import {{\n  to = {to}\n  id = \"{id}\"\n  provider = confluent\n}}\n");
    let heading = "# The next blocks need a `provider \"confluent\"` block.\n";
    let paragraphs = [
        heading.to_owned(),
        block("confluent_connector.sink", "env-a/lkc-a/sink"),
        format!(
            "{heading}#   export IMPORT_KAFKA_REST_ENDPOINT='http://127.0.0.1:9'\n#   export IMPORT_KAFKA_API_KEY='key'\n\
             #   export IMPORT_KAFKA_API_SECRET=\"$API_SECRET\"\n"
        ),
        block("confluent_kafka_acl.app", "lkc-a/TOPIC#$${x}#LITERAL#User:sa-1#*#READ#ALLOW"),
        block("confluent_kafka_topic.orders", "lkc-a/orders"),
    ];
    for (flag, left) in [("--dry-run", 3), ("", 0)] {
        let run = project.run(&format!("state forget * --import-blocks {flag}")).succeeds().changes_nothing();
        assert_eq!((run.stdout, project.records().len()), (paragraphs.join("\n"), left));
    }
}

/// The values that a shell gives this variable, in the order of the comments that set it.
fn exported(made: &Made, blocks: &str, variable: &str) -> Vec<String> {
    let lines = blocks
        .lines()
        .filter_map(|line| line.strip_prefix("#   "))
        .filter(|line| line.contains(&format!(" {variable}=")));
    let script: String = lines.map(|line| format!("{line}\necho \"${variable}\"\n")).collect();
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-ec", &format!("reconcile() {{ \"$0\" \"$@\"; }}\n{script}")])
        .arg(made.project.command("").get_program());
    shell.current_dir(made.project.path("")).env_clear();
    let output = shell
        .envs(made.project.command("").get_envs().filter_map(|(name, value)| Some((name, value?))))
        .output()
        .unwrap();
    String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect()
}

#[test]
fn the_secrets_of_keys_can_be_read_before_and_after_their_records_are_dropped() {
    let made = adopted();
    let secret = |number: u8| format!("simulated-secret-of-sandboxkey00000{number}");
    for flag in ["--dry-run", ""] {
        let run = made.run(&format!("state forget * --import-blocks {flag}")).succeeds().never_says("simulated-secret");
        let blocks = run.says("cannot import them in one run").stdout;
        assert_eq!(exported(&made, &blocks, "API_KEY_SECRET"), [3, 2, 1].map(secret), "{blocks}");
        assert_eq!(exported(&made, &blocks, "IMPORT_KAFKA_API_SECRET"), [1, 2].map(secret));
        assert_eq!(exported(&made, &blocks, "IMPORT_SOURCE_KAFKA_API_SECRET"), [secret(1)]);
        assert_eq!(exported(&made, &blocks, "IMPORT_DESTINATION_KAFKA_API_KEY"), ["SANDBOXKEY000002"]);
        assert_eq!(exported(&made, &blocks, "IMPORT_SCHEMA_REGISTRY_REST_ENDPOINT"), [made.server.url.as_str()]);
    }
    made.run("state list").says("No records.");
    assert!(!made.project.read(".reconcile/forgotten-keys.json").contains("simulated-secret"));
}

#[test]
fn a_secret_that_was_typed_into_a_connection_is_not_printed() {
    let project = kafka::applied(&[TOPIC]);
    project.change("$(secret.API_SECRET)", "typed-in-clear");
    (project.run("state forget * --import-blocks").succeeds().never_says("typed-in-clear"))
        .says("export IMPORT_KAFKA_API_SECRET=  # the `api_secret` of the connection main");
}

#[test]
fn each_server_gets_a_provider_alias() {
    let server = |name: &str| {
        format!(
            "{{ kind: Connection, name: {name}, spec: {{ type: rancher, endpoint: 'https://{name}.invalid' }} }}\n---\n\
             {{ kind: RancherProject, name: {name}, connection: {name}, spec: {{ cluster: local }} }}\n"
        )
    };
    let project = Project::with(&["eu", "us"].map(server).join("---\n"));
    project.apply();
    (project.run("state forget * --import-blocks").succeeds())
        .says("with `alias = \"eu\"`, for https://eu.invalid.")
        .says("provider = rancher2.us\n");
}

#[test]
#[cfg(target_os = "linux")]
fn no_record_is_dropped_if_the_blocks_cannot_be_written() {
    let project = kafka::applied(&[TOPIC]);
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let output = project.command("state forget * --import-blocks --sandbox").stdout(full).output().unwrap();
    assert_eq!((output.status.code(), project.records().len()), (Some(1), 1));
}
