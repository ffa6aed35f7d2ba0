//! The example in `specs/private`.

use crate::harness::{Project, Run};

#[track_caller]
fn assert_in_order(run: &Run, routes: &[&str]) {
    let writes = run.writes();
    let first = |route: &str| writes.iter().position(|write| write.contains(route));
    let last = |route: &str| writes.iter().rposition(|write| write.contains(route));
    for pair in routes.windows(2) {
        assert!(last(pair[0]).is_some() && last(pair[0]) < first(pair[1]), "{pair:?} in {writes:#?}");
    }
}

#[test]
fn one_apply_goes_from_nothing_to_a_statement_and_one_destroy_comes_back() {
    let project = Project::empty();
    project.import("specs/private", "specs");
    let chains = [
        &["/org/v2/environments", "/networks", "/cmk/", "/topics", "/statements"][..],
        &["/networks", "/private-link-accesses", "/topics"],
        &["/compute-pools", "/statements"],
        &["/api-keys", "/statements"],
    ];
    let apply = project.apply();
    chains.iter().for_each(|chain| assert_in_order(&apply, chain));
    project.assert_converged();
    assert_eq!(project.records().len(), 15);

    let destroy = project.run("destroy --yes --allow-data-loss *").succeeds();
    chains.iter().for_each(|chain| assert_in_order(&destroy, &Vec::from_iter(chain.iter().rev().copied())));
    // None was refused and sent again.
    assert_eq!((destroy.writes().len(), project.records().len()), (15, 0), "{destroy}");
}
