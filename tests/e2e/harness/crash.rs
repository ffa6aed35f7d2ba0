//! Breaks a command at each of its writes in turn.

use super::Project;

/// The fields of a scenario's fault.
pub const KILLS: [&str; 2] = ["effect: kill, when: before", "effect: kill, when: after"];
pub const LOST_REPLIES: [&str; 3] =
    ["effect: drop, when: after", "status: 500, when: after", "effect: drop, when: before"];

/// For each fault and each write of `command`, on a fork of `start`: the state still parses, the
/// same command then succeeds with no `--adopt`, and `check` holds.
pub fn at_every_write(start: &Project, command: &str, faults: &[&str], check: impl Fn(&Project)) {
    let unbroken = start.fork();
    let writes = unbroken.run(command).succeeds().writes().len();
    assert!(writes > 0, "`{command}` writes nothing, so nothing is tested");
    check(&unbroken);
    for fault in faults {
        for skip in 0..writes {
            println!("write {skip} of `{command}` with {fault}");
            let project = start.fork();
            let scenario = format!("{{ speed: 1000, faults: [{{ writes: true, skip: {skip}, times: 1, {fault} }}] }}");
            let broken = project.run_under(&scenario, &format!("{command} --wait timeout=24h"));
            if fault.contains("kill") {
                assert_eq!(broken.code, None, "{broken}");
                project.records();
                project.run_under("speed: 1000", &format!("{command} --wait timeout=24h")).succeeds();
            } else {
                // One lost reply is ridden out within the run.
                broken.succeeds();
            }
            check(&project);
        }
    }
}
