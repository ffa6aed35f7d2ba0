//! Confluent's own Terraform provider makes its types in the sandbox. We adopt them, and then make them anew.
//! No registry carries the provider, so no script runs these tests: see `docs/architecture.md`.

mod replies;
mod requests;

use std::env;

use serde_json::Value;

use crate::harness::{Project, Run};
use crate::real::terraform::workspace::Terraform;

const PROVIDER: &str = "RECONCILE_TEST_CONFLUENT_PROVIDER";
const CREDENTIALS: [(&str, &str); 2] =
    [("CONFLUENT_CLOUD_API_KEY", "OPERATOR"), ("CONFLUENT_CLOUD_API_SECRET", "the-operators-secret")];
const AT_ONCE: &str = "--wait stable_for=0s --wait interval=20ms --wait max_interval=50ms";

/// The provider's types that have no kind.
const STAYING: &[&str] = &[
    "business_metadata",
    "business_metadata_binding",
    "catalog_entity_attributes",
    "invitation",
    "provider_integration_authorization",
    "provider_integration_setup",
    "schema_registry_dek",
    "tag",
    "tag_binding",
    "tf_importer",
];

/// The secrets in the configurations, by how their fields' names end.
const SECRETS: [(&str, &str); 4] = [
    ("client_id", "the-catalogs-id"),
    ("client_secret", "the-catalogs-secret"),
    ("api_key", "any-made-up-key"),
    ("secret", "the-far-registrys-secret"),
];

macro_rules! configurations {
    ($($name:ident),*) => {
        const CONFIGURATIONS: &[&str] = &["base", $(stringify!($name)),*];
        $(
            #[test]
            #[ignore = "needs Confluent's provider in RECONCILE_TEST_CONFLUENT_PROVIDER"]
            fn $name() {
                judge(stringify!($name));
            }
        )*
    };
}

configurations!(identity, networks, gateways, services, kafka, registry, flink, uploads, tableflow);

fn read(file: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/e2e/judge/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Over plain HTTP, so that the sandbox gives its own address as every endpoint.
fn workspace(configuration: &str) -> Terraform {
    let provider = std::fs::canonicalize(env::var_os(PROVIDER).expect(PROVIDER)).unwrap();
    let folders = env::var_os("PATH").unwrap_or_default();
    let program = env::split_paths(&folders).map(|folder| folder.join("terraform")).find(|file| file.is_file());
    let project = Project::empty();
    let system = env::consts::OS.replace("macos", "darwin");
    let processor = env::consts::ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64");
    let mirror = project.path("mirror");
    let folder = mirror.join(format!("registry.terraform.io/confluentinc/confluent/2.66.0/{system}_{processor}"));
    std::fs::create_dir_all(&folder).unwrap();
    std::os::unix::fs::symlink(provider, folder.join("terraform-provider-confluent")).unwrap();

    let authority = rcgen::generate_simple_self_signed(["tills.example.com".to_owned()]).unwrap().cert.pem();
    project.write("terraform/authority.pem", authority);
    // Import looks for the file from where it runs.
    ["terraform/code.jar", "code.jar"].into_iter().for_each(|path| project.write(path, "PK, and then the code"));
    project.write("terraform/base.tf", read("base.tf"));
    let server = project.serve("speed: 100000");
    let mut terraform = Terraform::against(server, project, program.expect("terraform is on the PATH"), &mirror);
    let url = terraform.url.clone();
    // `TF_ACC` shortens the provider's sleeps.
    for (name, value) in CREDENTIALS.into_iter().chain([("TF_ACC", "1"), ("TF_VAR_endpoint", &url)]) {
        terraform.set_env(name, value);
    }
    terraform.configure(configuration);
    terraform
}

fn items<'v>(object: &'v Value, key: &str) -> impl Iterator<Item = &'v Value> {
    object[key].as_array().unwrap().iter()
}

fn adopt(terraform: &Terraform) -> Run {
    let (project, url) = (&terraform.project, &terraform.url);
    project.specs(&format!("kind: Connection\nname: cloud\nspec: {{ type: confluent-cloud, endpoint: '{url}' }}\n"));
    project.set_env("RECONCILE_STATE_KEY", project.run_direct("state keygen").stdout.trim());
    for (name, value) in CREDENTIALS {
        project.set_env(name, value);
    }
    let adoption = terraform.reconcile("adopt --from-terraform terraform/terraform.tfstate --out specs -o json");
    let adoption = adoption.succeeds().changes_nothing().never_says("simulated-secret");
    for secret in items(&adoption.json(), "secrets") {
        let chain = project.read("terraform/authority.pem");
        let known = SECRETS
            .into_iter()
            .chain([("certificate_chain", chain.as_str())])
            .find(|(field, _)| secret["field"].as_str().unwrap().ends_with(field));
        project.set_env(secret["variable"].as_str().unwrap(), known.unwrap_or_else(|| panic!("{secret}")).1);
    }
    adoption
}

fn judge(name: &str) {
    let terraform = workspace(&read(&format!("{name}.tf")));
    let theirs = terraform.run("apply -auto-approve").succeeds();
    terraform.run("plan -detailed-exitcode").succeeds();

    let report = adopt(&terraform).json();
    let left = items(&report, "resources").filter(|entry| entry["result"] != "adopted");
    let left: Vec<_> = left.map(|entry| format!("{}: {}", entry["terraform"], entry["reason"])).collect();
    assert!(left.is_empty(), "{}", left.join("\n"));
    let adopted: usize = items(&report, "resources").map(|entry| items(entry, "terraform").count()).sum();
    let theirs = theirs.says(&format!("Resources: {adopted} added"));
    terraform.reconcile("plan --detailed-exitcode").succeeds();

    terraform.run("destroy -auto-approve").succeeds();
    terraform.reconcile("sandbox reset").succeeds();
    let ours = terraform.reconcile(&format!("apply --yes --state anew.json {AT_ONCE}")).succeeds();
    let found = requests::differences(&theirs.traffic, &ours.traffic);
    assert_eq!(found, explained(name), "\n{}\n", found.join("\n"));
}

/// The lines of `differences.txt` under this heading, without their reasons.
fn explained(name: &str) -> Vec<String> {
    let text = read("differences.txt");
    let lines = text.lines().skip_while(|line| *line != format!("[{name}]")).skip(1);
    lines.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with('#')).map(String::from).collect()
}

#[test]
#[ignore = "needs Confluent's provider in RECONCILE_TEST_CONFLUENT_PROVIDER"]
fn every_type_is_made_or_known_to_stay() {
    let schemas = workspace("").run("providers schema -json").succeeds().json();
    let types = &schemas["provider_schemas"]["registry.terraform.io/confluentinc/confluent"]["resource_schemas"];
    let all: String = CONFIGURATIONS.iter().map(|name| read(&format!("{name}.tf"))).collect();
    let unmade = types.as_object().unwrap().keys().filter(|name| !all.contains(&format!("resource \"{name}\"")));
    assert_eq!(unmade.map(|name| name.trim_start_matches("confluent_")).collect::<Vec<_>>(), STAYING);
}
