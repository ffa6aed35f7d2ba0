//! Several working directories, one simulated cloud and one store.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::gateway::Gateway;
use crate::harness::{Process, Project, Server};

pub const STORE_SECRET: &str = "not-a-secret";

#[derive(Clone, Copy)]
pub enum Backend {
    ImitatedS3,
    ImitatedGoogle,
    Moto,
    Minio,
    Azurite,
}

pub struct Cloud {
    folder: Project,
    server: Server,
}

pub struct Team {
    pub cloud: Cloud,
    pub store: Gateway,
    /// The state's URL.
    pub url: String,
    backend: Backend,
}

#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn start(project: &Project, arguments: &str) -> Process {
    Process::spawn(project.command(arguments))
}

/// The status of each record, as `state list` gives it.
#[track_caller]
pub fn statuses(project: &Project, flags: &str) -> Vec<Value> {
    let list = project.run_direct(&format!("state list -o json {flags}")).succeeds().json();
    list["resources"].as_array().unwrap().iter().map(|record| record["status"].clone()).collect()
}

pub fn recovery_files(project: &Project, folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(project.path(folder)).into_iter().flatten();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.starts_with("recovery-")).collect()
}

impl Cloud {
    pub fn serve(scenario: &str) -> Self {
        let folder = Project::empty();
        Self { server: folder.serve(&format!("speed: 1\n{scenario}")), folder }
    }

    pub fn specs(&self, prefix: &str, topics: usize) -> String {
        let (url, keys) = (&self.server.url, (0..topics).collect::<Vec<_>>());
        format!(
            "kind: Connection\nname: main\n\
             spec: {{ type: kafka-rest, endpoint: '{url}', cluster_id: lkc-a, api_key: key, api_secret: secret }}\n---\n\
             kind: KafkaTopic\nname: {prefix}-$(each.key)\nfor_each: {keys:?}\nspec: {{ partitions: 1 }}\n"
        )
    }

    /// How many requests have changed something.
    pub fn writes(&self) -> usize {
        self.folder.read("served.jsonl").matches("\"acted\":true").count()
    }
}

impl Team {
    pub fn new(backend: Backend, scenario: &str) -> Self {
        let server = |variable| Some(std::env::var(variable).expect("run tests/real/stores/run"));
        let (scheme, upstream) = match backend {
            Backend::ImitatedS3 => ("s3", None),
            Backend::ImitatedGoogle => ("gs", None),
            Backend::Moto => ("s3", server("RECONCILE_TEST_MOTO")),
            Backend::Minio => ("s3", server("RECONCILE_TEST_MINIO")),
            Backend::Azurite => ("az", server("RECONCILE_TEST_AZURITE")),
        };
        let url = format!("{scheme}://states/team-{}/prod.json", getrandom::u64().unwrap());
        Self { cloud: Cloud::serve(scenario), store: Gateway::start(upstream), url, backend }
    }

    /// A working directory that declares topics of its own, and whose environment `prod` has the shared state.
    pub fn member(&self, prefix: &str, topics: usize) -> Project {
        let project = Project::with(&self.cloud.specs(prefix, topics));
        project.write("reconcile.yaml", format!("environments: {{ prod: {{ state: '{}' }} }}", self.url));
        project.set_env("USER", prefix);
        // An endpoint and fixed credentials, so that nothing looks for a cloud or a metadata service.
        let endpoint = &self.store.url;
        match self.backend {
            Backend::ImitatedS3 | Backend::Moto | Backend::Minio => {
                project.set_env("AWS_ENDPOINT_URL", endpoint);
                project.set_env("AWS_METADATA_ENDPOINT", endpoint);
                project.set_env("AWS_ACCESS_KEY_ID", "test");
                project.set_env("AWS_SECRET_ACCESS_KEY", STORE_SECRET);
            }
            Backend::ImitatedGoogle => {
                let account = json!({ "gcs_base_url": endpoint, "disable_oauth": true, "client_email": "", "private_key": "", "private_key_id": "" });
                project.set_env("GOOGLE_SERVICE_ACCOUNT_KEY", &account.to_string());
            }
            Backend::Azurite => {
                use base64::prelude::{BASE64_STANDARD, Engine};
                project.set_env("AZURE_STORAGE_ENDPOINT", &format!("{endpoint}/reconcile"));
                project.set_env("AZURE_STORAGE_ACCOUNT_NAME", "reconcile");
                project.set_env("AZURE_STORAGE_ACCOUNT_KEY", &BASE64_STANDARD.encode(STORE_SECRET));
            }
        }
        project
    }
}
