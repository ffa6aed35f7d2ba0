use super::*;

const CLIENT: &str = "token_url: 'http://127.0.0.1:9/tenant/oauth2/v2.0/token', client_id: ci, client_secret: $(secret.CLIENT_SECRET), scope: 'api://confluent/.default'";
const EXCHANGE: &str = "POST /sts/v1/oauth2/token";

fn signing_in_with(fields: &str) -> Project {
    let common = format!("endpoint: 'http://127.0.0.1:9', oauth: {{ identity_pool: pool-1, {fields} }}");
    Project::with(&format!(
        "
kind: Connection\nname: cloud\nspec: {{ type: confluent-cloud, {common} }}\n---
kind: Connection\nname: main\nspec: {{ type: kafka-rest, cluster_id: lkc-a, {common} }}\n---
kind: Connection\nname: connect\nspec: {{ type: confluent-connect, environment: env-a, cluster_id: lkc-a, {common} }}\n---
kind: Connection\nname: registry\nspec: {{ type: schema-registry, cluster_id: lsrc-a, {common} }}\n---
kind: Schema\nname: orders-key\nspec: {{ schema: '\"string\"' }}\n---
kind: ServiceAccount\nname: app\n---
kind: KafkaTopic\nname: orders\nspec: {{ partitions: 1 }}\n---
kind: Connector\nname: sink\nwait: none\nspec: {{ config: {{ connector.class: S3_SINK, topics: orders }} }}\n"
    ))
}

#[test]
fn client_credentials_open_every_plane_and_are_renewed_during_a_long_wait() {
    let project = signing_in_with(CLIENT);
    project.specs(&format!("{}---{CLUSTER}", project.read("specs/main.yaml")));
    let slow = "{ speed: 1000, scripts: [{ resource: KafkaCluster/*, states: [{ state: PROVISIONING, for: 40m }, { state: PROVISIONED }] }] }";
    let apply = project.run_under(slow, "apply --yes -v --wait timeout=24h").succeeds();
    let apply = apply.never_says("simulated-identity").never_says("simulated-exchanged").never_says("stand-in-for");
    assert!(apply.requests().iter().filter(|request| *request == EXCHANGE).count() > 2, "{apply}");
    assert_eq!(apply.writes().len(), 5);
    project.assert_converged();
}

#[test]
fn a_rejected_token_is_replaced_once() {
    let project = signing_in_with(CLIENT);
    let sign_ins = |scenario: &str| {
        let plan = project.run_under(scenario, "plan --target KafkaTopic/orders").succeeds();
        plan.requests().iter().filter(|request| request.ends_with("/token")).count()
    };
    assert_eq!(sign_ins("speed: 1"), 1);
    assert_eq!(sign_ins("{ speed: 1, faults: [{ path: '/kafka/*', times: 1, status: 401 }] }"), 2);
}

#[test]
fn a_refused_sign_in_makes_everything_unknown_and_shows_no_secret() {
    let project = signing_in_with(CLIENT);
    let refused = "faults: [{ path: '*/v2.0/token', status: 404, echo: true }]";
    project
        .run_under(refused, "apply --yes")
        .exits(3)
        .says("cannot sign in")
        .never_says("stand-in-for")
        .changes_nothing();
}

#[test]
fn a_token_file_is_read_and_its_token_is_what_is_sent() {
    let project = signing_in_with("token_file: token");
    let server = project.serve("speed: 1");
    project.change("http://127.0.0.1:9", &server.url);
    project.run_direct("plan").exits(3).says("cannot use the token_file");
    project.write("specs/token", "simulated-identity.1\n");
    project.run_direct("plan").exits(3).says("HTTP 401").says("Invalid token exchange");
    project.write("specs/token", format!("simulated-identity.{}\n", i64::MAX));
    project.run_direct("apply --yes").succeeds();
}

#[test]
fn half_a_credential_or_two_are_mistakes() {
    signing_in_with("client_id: ci").run("validate").exits(1).says("give either `token_file`");
    let both = signing_in_with("token_file: token");
    both.change("oauth:", "api_key: key, oauth:");
    both.run("validate").exits(1).says("either `oauth` or an API key");
}
