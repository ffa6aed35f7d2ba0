//! Parameters that come and go, or that do not start at their default.

use super::*;
use crate::harness::crash::{KILLS, at_every_write};

const TUNED: &str = "parameters: { pgbouncer.default_pool_size: 100, pgbouncer.enabled: true }";

#[test]
fn one_apply_turns_pgbouncer_on_and_tunes_it_whenever_it_is_killed() {
    for project in [Project::with(WITH_PRIMARY), applied(&[WITH_PRIMARY])] {
        extend(&project, TUNED);
        at_every_write(&project, "apply --yes", &KILLS, |project| {
            project.assert_converged();
            assert_eq!(parameter(project, "pgbouncer.default_pool_size")["value"], "100");
        });
    }
}

#[test]
fn tuning_rests_while_pgbouncer_is_off_and_is_reset_before_it_goes_off() {
    let project = Project::with(WITH_PRIMARY);
    extend(&project, &TUNED.replace("true", "false"));
    project.apply().says("is not in force until `pgbouncer.enabled` is true");
    project.run("plan --detailed-exitcode").succeeds().says("is not in force");
    project.change("enabled: false", "enabled: true");
    project.apply().says("Azure lists it only once PgBouncer is on");

    project.specs(WITH_PRIMARY);
    let written = project.apply().writes().concat();
    assert!(written.find("default_pool_size").unwrap() < written.find("pgbouncer.enabled").unwrap(), "{written}");
    project.assert_converged();
}

#[test]
fn a_reset_brings_back_what_the_server_started_with() {
    let project = Project::with(WITH_PRIMARY);
    extend(&project, "parameters: { shared_preload_libraries: pgaudit }");
    project.apply();
    project.specs(WITH_PRIMARY);
    project.run("apply --yes --allow-restart").succeeds().says("default, `pg_cron,pg_stat_statements`");
    assert_eq!(parameter(&project, "shared_preload_libraries")["value"], "pg_cron,pg_stat_statements");
    project.assert_converged();
}
