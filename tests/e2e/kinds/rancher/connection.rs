use super::*;
use crate::harness::Server;

const TEAM: &str = "{ kind: RancherProject, name: team, spec: { cluster: local } }";

#[test]
fn an_expired_token_is_explained_and_changes_nothing() {
    let project = applied(&[CREDENTIAL, TEAM]);
    project.change("first", "second");
    let expired = "faults: [{ status: 401, reply: { type: error, status: '401', message: 'Unauthorized 401: must authenticate' } }]";
    let records = project.records();
    let run = project.run_under(expired, "apply --yes --prune").exits(3).changes_nothing();
    run.says("check the credentials of the connection `rancher`").says("a Rancher token expires");
    assert_eq!(project.records(), records);
}

#[test]
fn a_respelled_or_pinned_endpoint_plans_nothing() {
    let project = applied(&[TEAM]);
    project.change("https://rancher.invalid", "https://Rancher.invalid:443/v3/");
    project.assert_converged();
    project.change("type: rancher,", "type: rancher, scope: 'https://rancher.invalid/v3',");
    project.change("https://Rancher.invalid:443/v3/", "https://moved.invalid");
    assert_eq!(
        project.run("plan -o json").actions(),
        ["blocked RancherProject/team@rancher"],
        "the record matches, and the other server lacks it"
    );
}

#[test]
fn a_private_ca_is_trusted_only_when_it_is_named() {
    let project = declared(&[TEAM]);
    let server = Server::start(project.command("sandbox serve --tls specs/ca.pem"));
    project.change("https://rancher.invalid", &server.url);
    project.run_direct("plan").exits(1).says("set RANCHER_TOKEN_KEY");
    project.set_env("RANCHER_ACCESS_KEY", "token-abc12");
    project.set_env("RANCHER_SECRET_KEY", "s3cret");
    project.run_direct("apply --yes").exits(3).says("if it uses a private CA, set `ca_file`");

    project.set_env("RANCHER_CA_CERTS", "specs/ca.pem");
    project.run_direct("plan").exits(1).says("RANCHER_CA_CERTS holds no PEM certificate");
    project.set_env("RANCHER_CA_CERTS", &project.read("specs/ca.pem"));
    project.run_direct("apply --yes").succeeds();
    project.set_env("RANCHER_CA_CERTS", "");
    project.change("type: rancher,", "type: rancher, ca_file: ca.pem,");
    project.run_direct("plan --detailed-exitcode").succeeds();
}
