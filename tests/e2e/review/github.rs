use crate::harness::{Project, Run};
use crate::kinds::kafka::{TOPIC, applied, project};

fn under_actions(project: &Project) {
    project.set_env("GITHUB_ACTIONS", "true");
    project.set_env("GITHUB_STEP_SUMMARY", project.path("summary.md").to_str().unwrap());
}

fn commands(run: &Run) -> Vec<&str> {
    run.stderr.lines().filter(|line| line.trim_start().starts_with("::")).collect()
}

#[test]
fn an_error_is_annotated_at_its_path_from_the_root_of_the_checkout() {
    let project = project(&[]);
    project.write("specs/a,b:c.yaml", "kind: KafkaTopic\nname: t\nspec:\n  partitions: \"5%\\n::notice::x\"\n");
    under_actions(&project);
    let folder = project.path("");
    project.set_env("GITHUB_WORKSPACE", folder.parent().unwrap().to_str().unwrap());
    let run = project.run_direct("validate").exits(1);
    let expected = format!(
        "::error file={}/specs/a%2Cb%3Ac.yaml,line=4::expected a whole number, 0 or more, found `5%25%0A\\::notice::x`",
        folder.file_name().unwrap().display()
    );
    assert_eq!(commands(&run), [expected]);
    assert!(project.read("summary.md").starts_with("### Failed: 1 error."));
}

#[test]
fn the_plan_goes_to_the_job_summary_in_any_format_and_risks_are_annotated() {
    let project = applied(&[TOPIC]);
    project.change("14d", "1d");
    assert!(commands(&project.run("plan")).is_empty());
    let markdown = project.run("plan -o markdown").stdout;

    under_actions(&project);
    project.write("summary.md", "earlier\n");
    let run = project.run("plan -o json").succeeds();
    assert_eq!(run.actions(), ["update KafkaTopic/orders@main"]);
    let risk = "update KafkaTopic/orders@main: retention is cut, so older records are deleted";
    assert_eq!(commands(&run), [format!("::warning file=specs/main.yaml,line=14::{risk}")]);
    assert_eq!(project.read("summary.md"), format!("earlier\n{markdown}\n"));
}

#[test]
fn blocked_and_failed_changes_are_errors() {
    let project = applied(&[TOPIC]);
    under_actions(&project);
    project.change("partitions: 3", "partitions: 2");
    project.run("plan").exits(1).says("::error file=specs/main.yaml,line=14::blocked KafkaTopic/orders@main: it has 3");
    project.change("partitions: 2", "partitions: 4");
    let run = project.run_under("faults: [{ method: PATCH, status: 400 }]", "apply --yes").exits(1);
    run.says("::error file=specs/main.yaml,line=14::KafkaTopic/orders@main failed");
    assert!(project.read("summary.md").contains("### Result: 1 failed."));
}

#[test]
fn a_summary_that_cannot_be_written_does_not_fail_the_run() {
    let project = project(&[TOPIC]);
    under_actions(&project);
    project.set_env("GITHUB_STEP_SUMMARY", "missing/summary.md");
    project.apply().says("cannot write the job summary");
}
