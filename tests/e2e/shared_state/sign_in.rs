//! Which credential a store is asked with. The store and every issuer are one loopback server.

use std::collections::HashMap;
use std::os::unix::fs::PermissionsExt;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::gateway::{Fate, Gateway, Message};
use super::remote::with_stores_at;
use crate::harness::Project;

const APPLICATION: [(&str, &str); 2] = [("ARM_TENANT_ID", "tenant"), ("ARM_CLIENT_ID", "client")];

struct Stage {
    project: Project,
    server: Gateway,
    seen: Arc<Mutex<Vec<Message>>>,
}

impl Stage {
    /// In a value, `@` is the server's URL. `az` is signed in.
    fn with(variables: &[(&str, &str)]) -> Self {
        let (server, seen) = (Gateway::start(None), Arc::<Mutex<Vec<_>>>::default());
        let log = Arc::clone(&seen);
        server.follow(move |request| {
            log.lock().unwrap().push(request.clone());
            match request.path.split('?').next().unwrap() {
                "/tenant/oauth2/v2.0/token" | "/sts" => Fate::Answer(json!({ "access_token": "granted" })),
                "/" => Fate::Answer(json!({ "access_token": "of-the-machine" })),
                "/github" => Fate::Answer(json!({ "value": "of-the-job" })),
                "/robot:generateAccessToken" => {
                    Fate::Answer(json!({ "accessToken": "of-the-robot", "expireTime": "2100-01-01T00:00:00Z" }))
                }
                "/unknown/oauth2/v2.0/token" => Fate::Refuse(401, "AADSTS90002"),
                _ => Fate::Pass,
            }
        });
        let project = with_stores_at(&server.url);
        project.write("bin/az", "#!/bin/sh\necho \"$@\" > asked; echo '{\"accessToken\": \"of-the-user\"}'\n");
        std::fs::set_permissions(project.path("bin/az"), PermissionsExt::from_mode(0o755)).unwrap();
        project.set_env("PATH", project.path("bin").to_str().unwrap());
        project.write("token", "in-the-file\n");
        variables.iter().for_each(|(name, value)| project.set_env(name, &value.replace('@', &server.url)));
        Self { project, server, seen }
    }

    /// The requests of a read of the state, of which the store's is the last.
    #[track_caller]
    fn read(&self, scheme: &str) -> Vec<Message> {
        self.project.run_direct(&format!("state list --state {scheme}://states/prod.json")).succeeds();
        std::mem::take(&mut self.seen.lock().unwrap())
    }

    fn with_external_account(more: &Value) -> Self {
        let stage = Self::with(&[("GOOGLE_APPLICATION_CREDENTIALS", "account.json")]);
        let mut account = json!({ "type": "external_account", "audience": "//pool", "subject_token_type": "jwt", "token_url": "@/sts" });
        account.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        stage.project.write("account.json", account.to_string().replace('@', &stage.server.url));
        stage
    }
}

fn credentials(requests: &[Message]) -> Vec<&str> {
    requests.iter().map(|request| request.header("authorization").unwrap_or_default()).collect()
}

fn form(request: &Message) -> HashMap<String, String> {
    url::form_urlencoded::parse(&request.body).into_owned().collect()
}

#[test]
fn a_state_in_azure_uses_the_command_lines_login() {
    let stage = Stage::with(&[]);
    assert_eq!(credentials(&stage.read("az")), ["Bearer of-the-user"]);
    assert!(stage.project.read("asked").contains("--scope https://storage.azure.com/.default"));
}

#[test]
fn a_state_in_azure_signs_in_as_the_application_that_the_provider_would() {
    let github = [("ACTIONS_ID_TOKEN_REQUEST_URL", "@/github?a=b"), ("ACTIONS_ID_TOKEN_REQUEST_TOKEN", "runner")];
    for (variables, field, proof) in [
        (&github[..], "client_assertion", "of-the-job"),
        (&[("ARM_OIDC_TOKEN", "given")], "client_assertion", "given"),
        (&[("ARM_OIDC_TOKEN_FILE_PATH", "token")], "client_assertion", "in-the-file"),
        (&[("AZURE_FEDERATED_TOKEN_FILE", "token")], "client_assertion", "in-the-file"),
        (&[("AZURE_CLIENT_SECRET", "hush\n")], "client_secret", "hush"),
        (&[("ARM_CLIENT_SECRET_FILE_PATH", "token")], "client_secret", "in-the-file"),
    ] {
        let requests = Stage::with(&[&APPLICATION, variables].concat()).read("az");
        let [.., grant, read] = &requests[..] else { panic!("no grant for {variables:?}") };
        let grant = form(grant);
        assert_eq!(
            [&grant[field], &grant["client_id"], &grant["scope"]],
            [proof, "client", "https://storage.azure.com/.default"]
        );
        assert_eq!(read.header("authorization"), Some("Bearer granted"));
    }
    let requests = Stage::with(&[("ARM_USE_MSI", "true")]).read("az");
    assert_eq!(credentials(&requests), ["", "Bearer of-the-machine"]);
    assert!(requests[0].path.contains("resource=https://storage.azure.com&"));
}

#[test]
fn a_credential_for_storage_alone_comes_before_the_providers_application() {
    let beside = |name, value| {
        Stage::with(&[&APPLICATION[..], &[("ARM_CLIENT_SECRET", "hush"), (name, value)]].concat()).read("az")
    };
    for name in ["ARM_SAS_TOKEN", "AZURE_STORAGE_SAS_TOKEN"] {
        let requests = beside(name, "?sv=1&sig=signed");
        assert_eq!(credentials(&requests), [""]);
        assert!(requests[0].path.ends_with("sig=signed"));
    }
    assert!(credentials(&beside("ARM_ACCESS_KEY", "a2V5"))[0].starts_with("SharedKey account:"));
    assert_eq!(credentials(&beside("AZURE_STORAGE_TOKEN", "given")), ["Bearer given"]);

    let own = [
        ("AZURE_STORAGE_CLIENT_ID", "keeper"),
        ("AZURE_STORAGE_CLIENT_SECRET", "its-own"),
        ("ARM_CLIENT_SECRET", "hush"),
    ];
    let grant = form(&Stage::with(&[&APPLICATION[..], &own].concat()).read("az")[0]);
    assert_eq!([&grant["client_id"], &grant["client_secret"]], ["keeper", "its-own"]);
}

#[test]
fn a_state_in_azure_falls_back_on_the_machines_identity() {
    let stage = Stage::with(&[]);
    std::fs::remove_file(stage.project.path("bin/az")).unwrap();
    assert_eq!(credentials(&stage.read("az")), ["", "Bearer of-the-machine"]);

    let stage = Stage::with(&[("AZURE_CLIENT_ID", "assigned")]);
    let requests = stage.read("az");
    assert_eq!(credentials(&requests), ["", "Bearer of-the-machine"]);
    assert!(requests[0].path.contains("client_id=assigned"));
    stage.server.follow(|_| Fate::Refuse(400, "invalid_request"));
    let run = stage.project.run_direct("state list --state az://states/prod.json");
    run.exits(1).says("no credential; set ARM_CLIENT_SECRET").says("no managed identity gave a token");
    assert!(!stage.project.path("asked").exists());
}

#[test]
fn microsofts_variables_serve_the_state_beside_terraforms_for_the_provider() {
    let both = [("ARM_CLIENT_SECRET", "hush"), ("AZURE_CLIENT_ID", "keeper")];
    for (variable, field, expected) in [
        (("AZURE_CLIENT_SECRET", "its-own"), "client_secret", ["keeper", "its-own"]),
        (("AZURE_FEDERATED_TOKEN_FILE", "token"), "client_assertion", ["keeper", "in-the-file"]),
        (("AZURE_CLIENT_SECRET", ""), "client_secret", ["client", "hush"]),
    ] {
        let grant = form(&Stage::with(&[&APPLICATION[..], &both, &[variable]].concat()).read("az")[0]);
        assert_eq!([&grant["client_id"], &grant[field]], expected);
    }
}

#[test]
fn a_sign_in_to_azure_that_fails_is_no_empty_state_and_nobody_elses_turn() {
    for (variables, message) in [
        (&[("ARM_CLIENT_SECRET", ""), ("ARM_USE_MSI", "false")][..], "no credential; set ARM_CLIENT_SECRET"),
        (&[("ARM_CLIENT_CERTIFICATE_PATH", "token")], "token holds no PEM certificate"),
        (&[("ARM_USE_OIDC", "true")], "id-token: write"),
        (&[("ARM_CLIENT_SECRET", "hush"), ("ARM_TENANT_ID", "unknown")], "cannot sign in"),
    ] {
        let stage = Stage::with(&[&APPLICATION, variables].concat());
        let run = stage.project.run_direct("state list --state az://states/prod.json");
        run.exits(1).says(message).never_says("connection").never_says("hush");
        assert!(!stage.project.path("asked").exists());
        assert!(stage.seen.lock().unwrap().iter().all(|request| request.method == "POST"));
    }
}

#[test]
fn googles_external_account_exchanges_the_token_in_a_file() {
    let stage = Stage::with_external_account(&json!({ "credential_source": { "file": "token" } }));
    let requests = stage.read("gs");
    assert_eq!(credentials(&requests), ["", "Bearer granted"]);
    let exchange = form(&requests[0]);
    assert_eq!(
        ["subject_token", "subject_token_type", "audience"].map(|field| &exchange[field]),
        ["in-the-file", "jwt", "//pool"]
    );
    stage.project.set_env("GOOGLE_BEARER_TOKEN", "given");
    assert_eq!(credentials(&stage.read("gs")), ["Bearer given"]);
}

#[test]
fn googles_external_account_asks_github_and_impersonates_a_service_account() {
    let stage = Stage::with_external_account(&json!({
        "service_account_impersonation_url": "@/robot:generateAccessToken",
        "credential_source": {
            "url": "@/github?audience=pool",
            "headers": { "Authorization": "Bearer runner" },
            "format": { "type": "json", "subject_token_field_name": "value" },
        },
    }));
    let requests = stage.read("gs");
    assert_eq!(credentials(&requests), ["Bearer runner", "", "Bearer granted", "Bearer of-the-robot"]);
    assert_eq!([&requests[0].path, &form(&requests[1])["subject_token"]], ["/github?audience=pool", "of-the-job"]);
}

#[test]
fn an_external_account_that_cannot_be_used_says_why() {
    for (source, message) in [
        (json!({ "environment_id": "aws1", "url": "@/role" }), "set GOOGLE_BEARER_TOKEN"),
        (json!({ "executable": { "command": "bin/az" } }), "set GOOGLE_BEARER_TOKEN"),
        (json!({ "url": "@/github", "headers": "hush" }), "a sound `credential_source`"),
        (json!({ "file": "absent" }), "cannot read absent"),
        (json!({ "file": "token", "format": { "subject_token_field_name": "id" } }), "gave no `id`"),
    ] {
        let stage = Stage::with_external_account(&json!({ "credential_source": source }));
        stage.project.run_direct("state list --state gs://states/prod.json").exits(1).says(message).never_says("hush");
        assert!(stage.seen.lock().unwrap().is_empty());
    }
}
