//! A pull-request check has fewer rights and secrets than an apply.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::harness::Project;
use crate::kinds::kafka::{ACL, CONNECTOR, TOPIC, project};

fn files(project: &Project) -> Vec<(String, Vec<u8>)> {
    let entries = walkdir::WalkDir::new(project.path("state")).into_iter().map(|entry| entry.unwrap().into_path());
    let entries = entries.filter(|path| path.is_file());
    let mut files: Vec<_> = entries.map(|path| (path.display().to_string(), fs::read(path).unwrap())).collect();
    files.sort();
    files
}

#[test]
fn a_check_needs_no_write_access_no_connector_secret_and_no_lock_and_lists_what_it_skipped() {
    let project = project(&[TOPIC, ACL, &CONNECTOR.replace("name: sink", "name: sink\nwait: none")]);
    let server = project.serve("{}");
    project.change("http://127.0.0.1:9", &server.url);
    project.set_env("API_SECRET", "the-api-secret");
    project.set_env("AWS_SECRET", "the-aws-secret");
    fs::create_dir(project.path("state")).unwrap();
    project.run_direct("apply --yes --state state/s.json").succeeds();

    let read_only = project.serve(
        "faults:
          - { method: POST, status: 403 }
          - { method: PUT, status: 403 }
          - { method: PATCH, status: 403 }
          - { method: DELETE, status: 403 }
          - { path: '*/acls*', status: 403 }",
    );
    project.change(&server.url, &read_only.url);
    project.change("14d", "30d");
    project.set_env("AWS_SECRET", "");
    let lock = File::open(project.path("state/s.json.lock")).unwrap();
    lock.lock().unwrap();
    let before = files(&project);
    let set_mode = |mode| fs::set_permissions(project.path("state"), Permissions::from_mode(mode)).unwrap();
    set_mode(0o555);
    let [markdown, json] =
        ["markdown", "json"].map(|to| project.run_direct(&format!("plan --state state/s.json -o {to}")));
    set_mode(0o755);
    assert_eq!(files(&project), before);

    let markdown = markdown.exits(3).says("Not everything was checked.").says("**update** `KafkaTopic/orders@main`");
    let listed = markdown.stdout.split_once("#### Not checked").unwrap().1;
    let json = json.json()["not_checked"].to_string();
    for gap in ["KafkaAcl/app@main", "not checked by the server", "AWS_SECRET is not set"] {
        assert!(listed.contains(gap) && json.contains(gap), "{gap} in {markdown}{json}");
    }
}
