use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::harness::{Project, Run, Server};

/// Set by `tests/real/terraform/run`: holds `bin/terraform` and the mirror `plugins/`.
const INSTALLED_IN: &str = "RECONCILE_TEST_TERRAFORM";

/// A project with Terraform's files in `terraform/`, and its sandbox served over https under `ca.pem`.
pub struct Terraform {
    pub project: Project,
    /// Such as `https://127.0.0.1:40000`.
    pub url: String,
    program: PathBuf,
    environment: BTreeMap<String, String>,
    _server: Server,
}

impl Terraform {
    pub fn serve(scenario: &str) -> Self {
        let prefix = PathBuf::from(std::env::var_os(INSTALLED_IN).expect("run tests/real/terraform/run"));
        let project = Project::empty();
        project.write("served.yaml", scenario);
        let server = Server::start(
            project.command("sandbox serve --tls ca.pem --scenario served.yaml --traffic-log served.jsonl"),
        );
        Self::against(server, project, prefix.join("bin/terraform"), &prefix.join("plugins"))
    }

    /// With a sandbox that is served already, and a filesystem mirror of providers.
    pub fn against(server: Server, project: Project, program: PathBuf, mirror: &Path) -> Self {
        project.write(
            "terraformrc",
            format!("provider_installation {{\n  filesystem_mirror {{\n    path = {mirror:?}\n  }}\n}}\n"),
        );
        let path = |file: &str| project.path(file).display().to_string();
        let environment = [
            ("CHECKPOINT_DISABLE", "1".to_owned()),
            ("HOME", path("terraform")),
            ("TF_CLI_CONFIG_FILE", path("terraformrc")),
            ("TF_IN_AUTOMATION", "1".to_owned()),
            ("TF_INPUT", "0".to_owned()),
            ("TF_CLI_ARGS", "-no-color".to_owned()),
            ("SSL_CERT_FILE", path("ca.pem")),
            // Loopback is exempt from a proxy, so a request to any other host ends at the sandbox.
            ("HTTP_PROXY", server.url.clone()),
            ("HTTPS_PROXY", server.url.clone()),
        ];
        let environment = environment.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        Self { project, url: server.url.clone(), program, environment, _server: server }
    }

    /// From now on, OpenTofu from this folder beside Terraform's runs in its place.
    pub fn switch_to(&mut self, opentofu: &str) {
        let prefix = PathBuf::from(std::env::var_os(INSTALLED_IN).expect("run tests/real/terraform/run"));
        self.program = prefix.with_file_name(opentofu).join("bin/tofu");
    }

    /// Runs a shell script in Terraform's folder, with `TERRAFORM` naming the program.
    pub fn run_script(&self, script: &str) -> Run {
        let mut shell = Command::new("/bin/sh");
        self.output(shell.arg(self.project.path(script)), script)
    }

    pub fn set_env(&mut self, name: &str, value: &str) {
        self.environment.insert(name.to_owned(), value.to_owned());
    }

    /// Writes `main.tf`, and installs the providers that it uses from the mirror.
    #[track_caller]
    pub fn configure(&self, configuration: &str) {
        self.project.write("terraform/main.tf", configuration);
        self.run("init").succeeds();
    }

    /// `terraform` with these arguments, which are split at spaces.
    pub fn run(&self, arguments: &str) -> Run {
        self.output(Command::new(&self.program).args(arguments.split_whitespace()), arguments)
    }

    fn output(&self, command: &mut Command, arguments: &str) -> Run {
        command.current_dir(self.project.path("terraform")).stdin(Stdio::null());
        let output = command.env_clear().envs(&self.environment).env("TERRAFORM", &self.program).output().unwrap();
        Run {
            arguments: format!("(terraform {arguments})"),
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
            traffic: self.project.take_traffic("served.jsonl"),
        }
    }

    /// `reconcile`, whose connections must name `url` and `ca.pem`.
    pub fn reconcile(&self, arguments: &str) -> Run {
        let run = self.project.run_direct(arguments);
        Run { traffic: self.project.take_traffic("served.jsonl"), ..run }
    }
}
