//! A project of every kind, with the state, saved plan and sandbox that release 0.1.0 wrote. It is never regenerated.

use super::Transcript;
use crate::harness::Project;

fn released() -> Project {
    let project = Project::copy_of("tests/fixtures/project-0.1.0");
    project.import("tests/fixtures/project-0.1.0/sandbox", ".reconcile/sandbox");
    project
}

#[test]
fn it_plans_as_it_did() {
    let project = released();
    let mut transcript = Transcript::default();
    for command in ["validate", "plan", "plan -o json", "status", "state list -o json", "destroy --allow-data-loss *"] {
        transcript.run(&project, command);
    }
    transcript.check("release-plan");
}

#[test]
fn its_saved_plan_is_applied() {
    let project = released();
    let mut transcript = Transcript::default();
    for command in ["apply --plan plan.json", "plan --detailed-exitcode", "output ApiKey/payments-ledger.id"] {
        transcript.run(&project, command);
    }
    transcript.check("release-apply");
    project.run("output ApiKey/payments-ledger.secret --scope confluent-cloud").succeeds();
    assert_eq!(project.records().len(), 43);
}
