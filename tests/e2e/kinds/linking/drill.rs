//! The drill of `docs/disaster-recovery.md`, command for command.

use super::*;

#[test]
fn the_standby_takes_over_from_a_lost_primary() {
    let project = Project::copy_of("docs/scenarios/disaster-recovery");
    for file in ["specs/main.yaml", "recovered/main.yaml"] {
        let on_loopback =
            |specs: String, host| specs.replace(&format!("https://{host}.example.com"), "http://127.0.0.1:9");
        project.write(file, ["primary", "standby"].into_iter().fold(project.read(file), on_loopback));
    }
    let during_the_outage = |arguments: &str| project.run(&format!("{arguments} --scenario scenario.yaml"));
    project.apply();
    assert_eq!(status(&project), "ACTIVE");
    during_the_outage("status").exits(1).says("SOURCE_UNAVAILABLE");

    // Leaving the primary out spares the wait for it. The failover goes through either way.
    let selective = project.fork();
    let run = selective.run("apply --yes --var mirrors=failed_over --exclude *@primary --scenario scenario.yaml");
    assert!(run.succeeds().requests().iter().all(|request| !request.contains("lkc-primary")));
    assert_eq!(status(&selective), "STOPPED");
    let failover = during_the_outage("apply --yes --var mirrors=failed_over").exits(3).says("one-way");
    assert_eq!(failover.writes(), [format!("POST {STANDBY}/links/recovery/mirrors:failover")]);
    assert_eq!(status(&project), "STOPPED");

    let takeover = during_the_outage("apply --yes -f recovered --prune").succeeds();
    assert_eq!(takeover.writes(), [format!("DELETE {STANDBY}/links/recovery")]);
    let plan = during_the_outage("plan -f recovered --detailed-exitcode -o json").succeeds();
    assert_eq!(plan.actions(), ["orphan KafkaTopic/orders@primary"]);
    assert_eq!(project.record("KafkaTopic/orders@standby").unwrap()["protect"], true);
    assert_eq!(rows(&project, "topics")[0]["partitions_count"], 12);
    assert_eq!(project.get("/kafka/v3/clusters/lkc-primary/topics/orders")["partitions_count"], 12);
}
