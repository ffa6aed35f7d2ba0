//! The organisation is part of a `confluent-cloud` connection's scope.

use serde_json::json;

use super::*;
use crate::harness::Server;

const STATE: &str = "reconcile.state.json";

/// A simulated cloud with a world of its own.
struct Organization {
    world: Project,
    server: Server,
}

impl Organization {
    fn new(id: &str) -> Self {
        let only =
            json!({ "id": id, "metadata": { "resource_name": format!("crn://confluent.cloud/organization={id}") } });
        let reply = json!({ "metadata": {}, "data": [only] });
        let world = Project::empty();
        let server =
            world.serve(&format!("faults: [{{ path: '/org/v2/organizations*', status: 200, reply: {reply} }}]"));
        Self { world, server }
    }

    /// A connection to it, and accounts on that.
    fn specs(&self, connection: &str, accounts: &[&str]) -> String {
        let accounts = accounts
            .iter()
            .map(|name| format!("---\n{{ kind: ServiceAccount, name: {name}, connection: {connection} }}\n"));
        CLOUD.replace("http://127.0.0.1:9", &self.server.url).replace("name: cloud", &format!("name: {connection}"))
            + &accounts.collect::<String>()
    }
}

fn scopes(project: &Project) -> Vec<String> {
    let records = project.run_direct("state list -o json").json()["resources"].clone();
    records.as_array().unwrap().iter().map(|record| record["scope"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn another_organisation_is_another_place() {
    let (a, b) = (Organization::new("a"), Organization::new("b"));
    let project = Project::with(&a.specs("cloud", &["app"]));
    project.run_direct("apply --yes").succeeds();
    project.specs(&b.specs("cloud", &["app"]));
    project.run_direct("destroy --yes").says("no connection in the specs reaches confluent-cloud/a");
    assert_eq!(scopes(&project), ["confluent-cloud/a"]);
    project.run_direct("state show ServiceAccount/app --scope confluent-cloud").succeeds().says("sa-000001");
    project.run_direct("state forget ServiceAccount/app --scope confluent-cloud/b").exits(1);
    project.run_direct("state forget ServiceAccount/app --scope confluent-cloud").succeeds();
}

#[test]
fn two_organisations_share_names_and_are_both_discovered() {
    let (a, b) = (Organization::new("a"), Organization::new("b"));
    let project = Project::with(&format!("{}---{}", a.specs("first", &["app"]), b.specs("second", &["app"])));
    project.run_direct("apply --yes").succeeds().says("2 done");
    for organization in [&a, &b] {
        organization.world.by_hand("POST", "/iam/v2/service-accounts", &json!({ "display_name": "found" }));
    }
    project
        .run_direct("adopt --discover")
        .succeeds()
        .says("ServiceAccount/found@first")
        .says("ServiceAccount/found@second");
    project.run_direct("plan --detailed-exitcode").succeeds().says("4 unchanged");

    project.run_direct("destroy --yes --target */*@second").succeeds();
    assert_eq!([&a, &b].map(|organization| listed(&organization.world, ACCOUNTS).len()), [2, 0]);
}

#[test]
fn a_record_without_its_organisation_learns_it_and_is_not_dropped_in_another() {
    let (a, b) = (Organization::new("a"), Organization::new("b"));
    let project = Project::with(&a.specs("cloud", &["app", "gone"]));
    project.run_direct("apply --yes").succeeds();
    let version_1 =
        project.read(STATE).replace("confluent-cloud/a", "confluent-cloud").replace("version\": 2", "version\": 1");
    project.write(STATE, &version_1);
    project.run_direct("plan --detailed-exitcode").succeeds();
    project.run_direct("adopt --discover").succeeds().says("0 adopted");

    project.specs(&b.specs("cloud", &["app", "gone"]));
    for command in ["destroy --yes", "apply --yes --replace *"] {
        project.run_direct(command).exits(3).says("its record does not say that it ever was");
        assert_eq!(project.read(STATE), version_1);
    }

    project.specs(&a.specs("cloud", &["app"]));
    let id = project.run_direct("output ServiceAccount/gone.id").stdout;
    a.world.by_hand("DELETE", &format!("/iam/v2/service-accounts/{}", id.trim()), &Value::Null);
    project.run_direct("apply --yes --prune").succeeds().says("it is gone already");
    assert_eq!(scopes(&project), ["confluent-cloud/a"]);
}

#[test]
fn a_credential_that_sees_several_organisations_is_placed_by_its_environments() {
    let project = applied(&["kind: ConfluentEnvironment\nname: prod"]);
    let row = |id: &str| json!({ "id": id, "metadata": { "resource_name": format!("crn://confluent.cloud/organization={id}") } });
    let several = json!({ "status": 200, "reply": { "metadata": {}, "data": [row("a"), row("b")] } });
    for mut fault in [several, json!({ "status": 403 })] {
        fault["path"] = json!("/org/v2/organizations*");
        project.run_under(&format!("faults: [{fault}]"), "plan --detailed-exitcode").succeeds().says("1 unchanged");
    }
    project.run_under("faults: [{ path: '/org/*', status: 403 }]", "destroy --yes --allow-data-loss *").exits(3);
    assert_eq!(project.records().len(), 1);
}
