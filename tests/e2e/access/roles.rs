use super::*;

const MAIN: &str = "lkc-000001";

/// A cluster, a connection to it, a second environment, and an account.
fn estate(documents: &[String]) -> Project {
    let base = "kind: ConfluentEnvironment\nname: prod\n---\nkind: KafkaCluster\nname: main
spec: { environment: prod, type: standard, cloud: aws, region: eu-west-1 }
---\nkind: ConfluentEnvironment\nname: dev\n---\nkind: ServiceAccount\nname: fraud\n---\n";
    let project = Project::with(&[CLOUD, base, &cluster("main", MAIN), &documents.concat()].concat());
    project.apply();
    project
}

fn on_main(name: &str, who: &str, role: &str, what: &str) -> String {
    binding(name, &format!("{who}, role: {role}, environment: prod, cluster: main, {what}"))
}

#[test]
fn roles_count_where_they_are_bound_and_a_denial_outweighs_them() {
    let project = estate(&[
        on_main("reads", "service_account: fraud", "DeveloperRead", "topic: orders.*"),
        on_main("joins", "service_account: fraud", "DeveloperRead", "group: 'fraud:*'"),
        on_main("writes", "principal: 'User:u-w'", "DeveloperWrite", "topic: '*'"),
        binding("runs-prod", "principal: 'User:u-prod', role: EnvironmentAdmin, environment: prod"),
        binding("runs-dev", "principal: 'User:u-dev', role: EnvironmentAdmin, environment: dev"),
        binding("runs-all", "principal: 'User:u-org', role: OrganizationAdmin, organization: true"),
        binding("watches", "principal: 'User:u-m', role: MetricsViewer, organization: true"),
    ]);
    assert_eq!(
        listed(&project, "--topic orders.eu --operation read"),
        ["allow User:sa-000001 read topic orders.…", "allow User:u-org read topic *", "allow User:u-prod read topic *"]
    );
    assert_eq!(
        listed(&project, "--principal fraud"),
        ["allow User:sa-000001 read,describe group fraud:…", "allow User:sa-000001 read,describe topic orders.…"]
    );
    let declared = |grant: &Value| grant["source"].as_str().is_some_and(|it| it.starts_with("specs/main.yaml:"));
    assert!(grants(&project, "--topic orders.eu").iter().all(|grant| declared(grant) && grant["role"].is_string()));
    project.run("access --topic orders.eu").succeeds().says("not worked out: MetricsViewer").never_says("u-dev");
    assert_eq!(listed(&project, "--principal u-m"), ["allow User:u-m  organization *"]);

    by_hand(&project, MAIN, "DENY User:* WRITE TOPIC PREFIXED orders *");
    assert_eq!(listed(&project, "--topic orders.eu --operation write"), ["deny User:* write topic orders…"]);
    let unread = "faults: [{ path: '*/role-bindings', status: 403 }]";
    project.run_under(unread, "access --topic orders.eu").exits(3).says("Not read: RoleBinding/*@cloud");
}

#[test]
fn an_acl_for_an_account_is_found_by_the_accounts_name() {
    let acl = acl("x", &["resource: topic, name: orders, operations: [write]"]);
    let project = estate(&[acl.replace("principal: 'User:x'", "service_account: fraud")]);
    assert!(grants(&project, "--principal fraud")[0]["source"].is_string());
    // Managed elsewhere, the account has to be looked up.
    project.change("kind: ServiceAccount\nname: fraud\n---\n", "");
    project.run("state forget ServiceAccount/fraud").succeeds();
    assert!(grants(&project, "--topic orders")[0]["source"].is_string());
}

#[test]
fn without_a_connection_to_the_cluster_its_acls_are_said_to_be_unread() {
    let spec = "principal: 'User:u-a', role: ResourceOwner, environment: env-a, cluster: lkc-a, topic: orders";
    let project = Project::with(&[CLOUD, &binding("owns", spec)].concat());
    project.apply();
    project.specs(CLOUD);
    project
        .run("access --topic orders")
        .succeeds()
        .says("all (role ResourceOwner)")
        .says("ACLs of lkc-a were not read");
}
