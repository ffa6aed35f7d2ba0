//! Changes to who may sign in, and from where, that would strike the run itself.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use super::*;

const SHUT: &str = "no public address could reach";
const MAY: &str = "a run from any other address is locked out";

fn filtered(ranges: &str) -> Project {
    Project::with(&format!(
        "{CONNECTION}---\nkind: IpGroup\nname: ours\nspec: {{ cidr_blocks: [{ranges}] }}\n---
kind: IpFilter\nname: gate\nspec: {{ resource_group: management, ip_groups: [ours] }}\n"
    ))
}

#[test]
fn a_filter_on_the_management_api_is_a_risk_and_is_blocked_if_it_admits_nobody() {
    filtered("203.0.113.0/24, 10.0.0.0/8").apply().says(MAY);
    for private in ["10.0.0.0/8", "192.168.1.0/24, 172.16.0.0/12"] {
        filtered(private).run("apply --yes").exits(1).says(SHUT).changes_nothing();
    }
    // It begins among the private ranges, and goes beyond them.
    filtered("172.0.0.0/8").apply().says(MAY);
    let nobody = filtered("203.0.113.0/24");
    nobody.change("[ours]", "[ipg-none]");
    nobody.run("apply --yes").exits(1).says(SHUT).changes_nothing();
    nobody.change("management", "multiple, operation_groups: [schema]");
    nobody.apply().says("requests from any other address are refused").never_says(MAY);
}

#[test]
fn a_group_in_such_a_filter_may_grow_freely_and_never_lose_its_last_public_range() {
    let project = filtered("203.0.113.0/24");
    project.apply();
    project.change("203.0.113.0/24", "203.0.0.0/16, 10.0.0.0/8");
    project.apply().never_says("risk");
    project.change("203.0.0.0/16", "203.0.113.0/24");
    project.apply().says(MAY);
    project.change("203.0.113.0/24, ", "");
    project.run("apply --yes").exits(1).says(SHUT).changes_nothing();

    // Another filter still lets someone in.
    add(
        &project,
        "kind: IpGroup\nname: more\nspec: { cidr_blocks: [198.51.100.0/24] }\n---
kind: IpFilter\nname: second\nspec: { resource_group: management, ip_groups: [more] }",
    );
    project.run("plan").exits(1).says("until this plan's other filters are in place");
    project.run("apply --yes --target IpFilter/second").succeeds();
    project.apply().says(MAY);
}

#[test]
fn the_last_public_filter_comes_before_a_private_one_and_goes_after_it() {
    let project = filtered("203.0.113.0/24");
    let private = "kind: IpFilter\nname: inner\nspec: { resource_group: management, ip_groups: [ipg-none] }";
    add(&project, private);
    project.run("apply --yes").exits(1).says("until this plan's other filters are in place").changes_nothing();
    project.run("apply --yes --target IpFilter/gate").succeeds();
    project.apply();

    project.run("destroy --yes --target IpFilter/gate").exits(1).says(SHUT).changes_nothing();
    let moved = project.fork();
    moved.change("management, ip_groups: [ours]", "multiple, operation_groups: [schema], ip_groups: [ours]");
    moved.run("apply --yes").exits(1).says(SHUT).changes_nothing();
    project.run("destroy --yes --target IpFilter/inner").succeeds();

    // A private filter takes the place of the public one.
    project.specs(&format!("{CONNECTION}---\n{private}"));
    project.run("apply --yes --prune").exits(1).says(SHUT).changes_nothing();
    project.run("destroy --yes").succeeds();
}

#[test]
fn public_filters_that_one_plan_deletes_are_judged_together() {
    let project = filtered("203.0.113.0/24");
    add(&project, "kind: IpFilter\nname: gate-two\nspec: { resource_group: management, ip_groups: [ours] }");
    project.apply();
    project.run("destroy --yes --target IpFilter/gate*").succeeds();
    project.apply();
    add(&project, "kind: IpFilter\nname: inner\nspec: { resource_group: management, ip_groups: [ipg-none] }");
    project.apply();

    // The private one may be the last to go, if it goes at all.
    for targets in ["IpFilter/gate*", "IpFilter/*"] {
        let run = project.run(&format!("destroy --yes -o json --target {targets}")).exits(1).changes_nothing();
        let blocked = Vec::from_iter(run.actions().into_iter().filter(|action| action.starts_with("blocked")));
        assert_eq!(blocked, ["blocked IpFilter/gate@organisation", "blocked IpFilter/gate-two@organisation"]);
        run.says("the other public filters that this plan deletes");
    }
    project.run("destroy --yes --target IpFilter/gate --target IpFilter/inner").succeeds();
}

#[test]
fn the_pool_that_a_run_signs_in_through_cannot_be_made_to_refuse_it() {
    let project = project(&["pipelines"]);
    let server = project.serve("speed: 1000");
    project.change("http://127.0.0.1:9", &server.url);
    project.run_direct("apply --yes").succeeds();
    let pool = project.run_direct("output IdentityPool/pipelines.id").succeeds().stdout;
    project.change(
        "api_key: key, api_secret: cloud-secret",
        &format!("oauth: {{ identity_pool: {}, token_file: token }}", pool.trim()),
    );
    let claims = r#"{"iss": "https://token.actions.githubusercontent.com", "repository": "example/platform"}"#;
    project.write("specs/token", format!("simulated-identity.{}.{}", BASE64_URL_SAFE_NO_PAD.encode(claims), i64::MAX));
    let specs = project.read("specs/main.yaml");
    let plan = |from: &str, to: &str| {
        project.specs(&specs.replace(from, to));
        project.run_direct("plan")
    };
    plan("example/platform", "example/other").exits(1).says("a token that the new `filter` refuses");
    plan("== \"example/platform\"", "in [\"example/platform\", \"b\"]").succeeds().never_says("signs in through it");
    plan("claims.repository", "claims.unheard_of").succeeds().says("may lock itself out");
    plan("issuer: https://token", "issuer: https://other").exits(1).says("with a token from https://token.actions");
    plan("well-known", "other").succeeds().says("may lock itself out");
    project.specs(&specs);
    project.run_direct("destroy --yes").exits(1).says("this run signs in through it");
    assert_eq!(
        server.call("GET", "/iam/v2/identity-providers/op-000001/identity-pools", &Value::Null).1["data"][0]["id"],
        pool.trim()
    );
}
