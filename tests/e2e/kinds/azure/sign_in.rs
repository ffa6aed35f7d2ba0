//! Each way to sign in, against a sandbox on loopback and with no variable but those set here.

use std::os::unix::fs::PermissionsExt;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use p12_keystore::{Certificate, KeyStore, KeyStoreEntry, PrivateKey, PrivateKeyChain};
use rcgen::{CertificateParams, KeyPair};
use sha1::{Digest, Sha1};
use tokio_rustls::rustls::SignatureScheme;
use tokio_rustls::rustls::crypto::aws_lc_rs;

use super::*;
use crate::harness::Server;
use crate::shared_state::gateway::{Fate, Gateway};

const GROUP: &str = "---\nkind: ResourceGroup\nname: central\nspec: { location: centralus }\n";

/// `fields` are further fields of the connection.
fn served(scenario: &str, fields: &str) -> (Project, Server) {
    let project = Project::empty();
    let server = project.serve(scenario);
    let url = &server.url;
    project.specs(&format!(
        "kind: Connection\nname: azure\nspec: {{ type: azure, endpoint: '{url}', login_endpoint: '{url}', {fields} }}\n{GROUP}"
    ));
    project.set_env("ARM_SUBSCRIPTION_ID", "00000000-0000-0000-0000-000000000001");
    project.set_env("ARM_MSI_ENDPOINT", &format!("{url}/metadata/identity/oauth2/token"));
    project.set_env("PATH", &project.path("bin").display().to_string());
    (project, server)
}

/// Plans, and gives the requests that led to the first one to Resource Manager.
fn sign_in(project: &Project) -> Vec<Value> {
    project.run_direct("plan --detailed-exitcode").exits(2);
    let traffic = project.take_traffic("served.jsonl").into_iter();
    traffic.take_while(|line| !line["path"].as_str().unwrap().starts_with("/subscriptions")).collect()
}

fn install_cli(project: &Project, script: &str) {
    project.write("bin/az", format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(project.path("bin/az"), std::fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_client_secret_comes_from_either_family_of_variables_and_names_its_cloud() {
    let clouds = [("ARM", "cloud: china", "management.chinacloudapi.cn"), ("AZURE", "", "management.azure.com")];
    for (family, fields, manager) in clouds {
        let (project, _server) = served("", fields);
        for (name, value) in [("TENANT_ID", "tenant"), ("CLIENT_ID", "client"), ("CLIENT_SECRET", "hunter2")] {
            project.set_env(&format!("{family}_{name}"), value);
        }
        let [grant] = &sign_in(&project)[..] else { panic!("not one grant") };
        assert_eq!(grant["path"], "/tenant/oauth2/v2.0/token");
        assert_eq!(grant["request"]["client_id"], "client");
        assert_eq!(grant["request"]["scope"], format!("https://{manager}/.default"));
    }
}

#[test]
fn a_federated_token_is_read_from_its_file() {
    let (project, _server) = served("", "tenant_id: tenant, client_id: client");
    project.set_env("AZURE_FEDERATED_TOKEN_FILE", "token");
    project.run_direct("plan").exits(3).says("cannot sign in: cannot read token");
    project.write("token", "from-the-file\n");
    assert_eq!(sign_in(&project)[0]["request"]["client_assertion"], "from-the-file");
}

#[test]
fn github_actions_is_asked_for_an_assertion() {
    let github = "faults: [{ path: /github, status: 200, reply: { value: from-github } }]";
    let (project, server) = served(github, "tenant_id: tenant, client_id: client, sign_in: github_actions");
    project.run_direct("plan").exits(1).says("id-token: write");
    project.change(", sign_in: github_actions", "");
    project.set_env("ACTIONS_ID_TOKEN_REQUEST_URL", &format!("{}/github?api-version=2.0", server.url));
    project.set_env("ACTIONS_ID_TOKEN_REQUEST_TOKEN", "of-the-job");
    project.run_direct("plan --detailed-exitcode").exits(2);
    // Read directly, since GitHub's route is in no vendor's contract.
    let log = project.read("served.jsonl");
    assert!(log.contains("api-version=2.0&audience=api%3A%2F%2FAzureADTokenExchange"), "{log}");
    assert!(log.contains(r#""client_assertion":"from-github""#), "{log}");
}

#[test]
fn the_cli_is_used_unless_the_spec_names_an_application() {
    let (project, _server) = served("", "tenant_id: tenant");
    project.run_direct("plan").exits(3).says("cannot run `az`");
    install_cli(&project, "echo 'ERROR: Not signed in' >&2; exit 1");
    project.run_direct("plan").exits(3).says("Not signed in; run `az login`");
    install_cli(&project, r#"echo "$@" > asked; echo '{"accessToken": "scenario", "expiresOn": "2030-01-01 00:00"}'"#);
    assert_eq!(sign_in(&project), Vec::<Value>::new());
    let asked = "account get-access-token --scope https://management.azure.com/.default -o json --tenant tenant\n";
    assert_eq!(project.read("asked"), asked);
    project.change("tenant_id: tenant", "tenant_id: tenant, client_id: client");
    project.run_direct("plan").exits(1).says("give `client_secret` in the connection");
}

#[test]
fn a_client_id_alone_in_the_environment_leads_to_the_cli_with_a_warning() {
    for name in ["ARM_CLIENT_ID", "AZURE_CLIENT_ID"] {
        let (project, _server) = served("", "tenant_id: tenant");
        install_cli(&project, r#"echo '{"accessToken": "scenario"}'"#);
        project.set_env(name, "client");
        project.run_direct("plan").succeeds().says("whoever ran `az login`");
        project.set_env("ARM_USE_CLI", "true");
        project.run_direct("plan").succeeds().never_says("az login");
        project.set_env("ARM_USE_CLI", "false");
        project.run_direct("plan").exits(1).says("the client id comes with no credential");
    }
}

#[test]
fn variables_that_ask_for_another_way_never_lead_to_the_cli() {
    for (name, value, message) in [
        ("ARM_CLIENT_CERTIFICATE_PATH", "empty", "empty holds no PEM certificate"),
        ("AZURE_CLIENT_CERTIFICATE_PATH", "absent", "cannot read absent"),
        ("ARM_CLIENT_CERTIFICATE", "MAA=", "ARM_CLIENT_CERTIFICATE is damaged"),
        ("ARM_USE_OIDC", "true", "id-token: write"),
        ("ARM_USE_AKS_WORKLOAD_IDENTITY", "true", "AZURE_FEDERATED_TOKEN_FILE"),
        ("ARM_USE_CLI", "false", "the Azure CLI is ruled out"),
    ] {
        let (project, _server) = served("", "tenant_id: tenant");
        install_cli(&project, r#"echo > asked; echo '{"accessToken": "scenario"}'"#);
        project.write("empty", "");
        project.set_env(name, value);
        project.run_direct("plan").exits(1).says(message);
        assert!(!project.path("asked").exists(), "{name}");
    }
}

#[test]
fn a_certificate_signs_an_assertion_for_the_token_endpoint() {
    let key = KeyPair::generate_for(&rcgen::PKCS_RSA_SHA256).unwrap();
    let certificate = CertificateParams::default().self_signed(&key).unwrap();
    let (private, public) = (PrivateKey::from_der(&key.serialize_der()), Certificate::from_der(certificate.der()));
    let mut store = KeyStore::new();
    store.add_entry(
        "app",
        KeyStoreEntry::PrivateKeyChain(PrivateKeyChain::new(vec![1], private.unwrap(), [public.unwrap()])),
    );
    let store = store.writer("hunter2").write().unwrap();
    let encoded = BASE64_STANDARD.encode(&store);
    // The sandbox's log masks an assertion.
    let (issuer, (asked, grants)) = (Gateway::start(None), std::sync::mpsc::channel());
    issuer.follow(move |request| {
        asked.send(request.body.clone()).unwrap();
        Fate::Answer(json!({ "access_token": "scenario" }))
    });
    for (fields, variables) in [
        ("", &[("ARM_CLIENT_CERTIFICATE_PATH", "app.pfx"), ("ARM_CLIENT_CERTIFICATE_PASSWORD", "hunter2")][..]),
        ("", &[("ARM_CLIENT_CERTIFICATE", &encoded), ("ARM_CLIENT_CERTIFICATE_PASSWORD", "hunter2")]),
        ("", &[("AZURE_CLIENT_CERTIFICATE_PATH", "app.pem")]),
        ("client_certificate_file: ../app.pfx, client_certificate_password: $(secret.WORD)", &[("WORD", "hunter2")]),
    ] {
        let (project, server) = served("", &format!("tenant_id: tenant, client_id: client, {fields}"));
        project.write("app.pfx", &store);
        project.write("app.pem", key.serialize_pem() + &certificate.pem());
        variables.iter().for_each(|(name, value)| project.set_env(name, value));
        project.change(&format!("login_endpoint: '{}'", server.url), &format!("login_endpoint: '{}'", issuer.url));
        project.run_direct("plan --detailed-exitcode").exits(2);
        let grant: Vec<u8> = grants.try_recv().unwrap();
        let (_, assertion) = url::form_urlencoded::parse(&grant).find(|(name, _)| name == "client_assertion").unwrap();
        let (signed, signature) = assertion.rsplit_once('.').unwrap();
        let decoded = |part| BASE64_URL_SAFE_NO_PAD.decode(part).unwrap();
        let algorithms = aws_lc_rs::default_provider().signature_verification_algorithms.mapping;
        let rs256 = algorithms.iter().find(|(scheme, _)| *scheme == SignatureScheme::RSA_PKCS1_SHA256).unwrap().1[0];
        assert!(rs256.verify_signature(key.public_key_raw(), signed.as_bytes(), &decoded(signature)).is_ok());
        let parts: Vec<Value> = signed.split('.').map(|part| serde_json::from_slice(&decoded(part)).unwrap()).collect();
        assert_eq!(parts[0]["x5t"], BASE64_URL_SAFE_NO_PAD.encode(Sha1::digest(certificate.der())));
        let audience = format!("{}/tenant/oauth2/v2.0/token", issuer.url);
        assert_eq!(["iss", "sub", "aud"].map(|claim| &parts[1][claim]), ["client", "client", &audience]);
        if let Some((name, _)) = variables.iter().find(|(_, value)| *value == "hunter2") {
            project.set_env(name, "hunter3");
            project.run_direct("plan").exits(1).says("the password does not open it").never_says("hunter");
        }
    }
}

#[test]
fn a_managed_identity_is_used_only_when_asked_for() {
    let (project, _server) = served("", "client_id: client");
    project.run_direct("plan").exits(1);
    assert_eq!(project.take_traffic("served.jsonl"), Vec::<Value>::new());
    project.set_env("ARM_USE_MSI", "true");
    let query = "resource=https%3A%2F%2Fmanagement.azure.com&client_id=client&api-version=";
    assert_eq!(sign_in(&project)[0]["query"], format!("{query}2018-02-01"));
    project.set_env("IDENTITY_HEADER", "of-the-app");
    assert_eq!(sign_in(&project)[0]["query"], format!("{query}2019-08-01"));
}

#[test]
fn the_sandbox_touches_no_real_credential() {
    for method in ["cli", "managed_identity", "github_actions", "federated_token"] {
        let (project, _server) = served("", &format!("sign_in: {method}, federated_token_file: missing"));
        install_cli(&project, "echo > asked");
        let run = project.run("plan --detailed-exitcode").exits(2);
        assert_eq!(run.requests()[0], "POST /sandbox/oauth2/v2.0/token");
        assert!(!project.path("asked").exists());
    }
}

#[test]
fn a_bad_credential_or_subscription_says_so_and_changes_nothing() {
    let project = applied(&[WITH_PRIMARY]);
    project.specs(&[WITH_PRIMARY, GROUP, DATABASE].concat());
    let entra =
        |text| format!("path: '*/token', status: 401, reply: {{ error: invalid_client, error_description: '{text}' }}");
    let arm = |status, code| {
        format!("path: '/subscriptions/*', status: {status}, reply: {{ error: {{ code: {code}, message: No }} }}")
    };
    let cases = [
        (entra("AADSTS7000222: The secret has expired"), "cannot sign in: AADSTS7000222: The secret has expired"),
        (entra("AADSTS7000215: Invalid client secret"), "check the credentials of the connection `azure`"),
        (arm(401, "InvalidAuthenticationToken"), "check the credentials of the connection `azure`"),
        (arm(403, "AuthorizationFailed"), "lack a right"),
        (arm(404, "SubscriptionNotFound"), "check `subscription_id` in the connection"),
    ];
    let before = project.records();
    for (fault, message) in cases {
        let run = project.run_under(&format!("faults: [{{ {fault} }}]"), "apply --yes --replace * --allow-data-loss *");
        run.exits(3).says(message).changes_nothing();
        assert_eq!(project.records(), before);
    }
}
