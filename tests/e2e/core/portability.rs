//! A project that comes from Windows means the same here. `tests/real/portable/run` tries the Windows build.

use crate::harness::Project;
use crate::kinds::kafka::{TOPIC, specs};

#[test]
fn a_file_selector_may_have_backslashes() {
    let project = Project::empty();
    project.write("specs/payments/topics.yaml", specs(&[TOPIC]));
    let actions = |glob: &str| project.run(&format!("plan --select file={glob} -o json")).succeeds().actions();
    assert_eq!(actions("specs/payments").len(), 1);
    for glob in [r"specs\payments", r".\specs\payments\", r"specs\*\topics.yaml"] {
        assert_eq!(actions(glob), actions("specs/payments"), "{glob}");
    }
}

#[test]
fn a_checkout_with_crlf_accepts_a_saved_plan_and_then_has_nothing_to_change() {
    let project = Project::empty();
    project.import("specs", "specs");
    let end_lines_with = |ending: &str| {
        for entry in walkdir::WalkDir::new(project.path("")).into_iter().map(Result::unwrap) {
            if entry.path().extension().is_some_and(|it| ["yaml", "avsc", "json"].iter().any(|text| it == *text)) {
                let text = std::fs::read_to_string(entry.path()).unwrap();
                project.write(entry.path(), text.replace("\r\n", "\n").replace('\n', ending));
            }
        }
    };
    project.run_direct("plan --sandbox --out plan.json").succeeds();
    end_lines_with("\r\n");
    project.run_direct("apply --sandbox --plan plan.json").succeeds();
    for ending in ["\n", "\r\n"] {
        end_lines_with(ending);
        project.run_direct("plan --sandbox --detailed-exitcode").succeeds().never_says("damaged");
    }
}
