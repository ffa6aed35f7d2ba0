//! Real Terraform, with its providers from a folder and no way out but the sandbox.

use std::path::{Path, PathBuf, absolute};
use std::process::Command;

use crate::measure::{self, Sample};
use crate::site::{CA_FILE, Site};
use crate::{Options, Outcome};

pub const NOT_INSTALLED: &str = "Terraform is not installed: run tests/real/terraform/run, or pass --terraform";

/// Any version will do for a binary that the user supplies.
const CONFLUENT_MIRROR: &str = "mirror/registry.terraform.io/confluentinc/confluent/2.0.0";

pub struct Terraform {
    program: PathBuf,
    parallelism: u16,
}

impl Terraform {
    /// Initialised with this configuration, or `None` if it is not installed.
    pub fn configure(options: &Options, site: &Site, configuration: &str) -> Outcome<Option<Self>> {
        let prefix = absolute(&options.terraform)?;
        let terraform = Self { program: prefix.join("bin/terraform"), parallelism: options.parallelism };
        if !terraform.program.exists() {
            return Ok(None);
        }
        let mut mirrors = vec![prefix.join("plugins")];
        if let Some(provider) = &options.confluent_provider {
            add_confluent(site, provider)?;
            mirrors.push(site.path("mirror"));
        }
        let mirrors: String =
            mirrors.iter().map(|path| format!("  filesystem_mirror {{ path = {path:?} }}\n")).collect();
        site.write("terraformrc", &format!("provider_installation {{\n{mirrors}}}\n"))?;
        site.write("terraform/main.tf", configuration)?;
        terraform.run(site, "init")?;
        Ok(Some(terraform))
    }

    /// Fails unless the plan is empty.
    pub fn plan(&self, site: &Site) -> Outcome<Sample> {
        self.run(site, &format!("plan -detailed-exitcode -parallelism={}", self.parallelism))
    }

    pub fn apply(&self, site: &Site) -> Outcome<Sample> {
        self.run(site, &format!("apply -auto-approve -parallelism={}", self.parallelism))
    }

    /// An apply that is not measured, and so may hurry through the providers' fixed sleeps.
    pub fn prepare(&self, site: &Site) -> Outcome {
        self.run(site, "apply -auto-approve -parallelism=200").map(drop)
    }

    /// Has it fill a state in from the objects, which is not measured either.
    pub fn refresh(&self, site: &Site, state: &serde_json::Value) -> Outcome {
        site.write("terraform/terraform.tfstate", &state.to_string())?;
        self.run(site, "apply -refresh-only -auto-approve -parallelism=32").map(drop)
    }

    fn run(&self, site: &Site, arguments: &str) -> Outcome<Sample> {
        let mut command = Command::new(&self.program);
        command.args(arguments.split_whitespace()).arg("-no-color").current_dir(site.path("terraform"));
        command.envs([("CHECKPOINT_DISABLE", "1"), ("TF_IN_AUTOMATION", "1"), ("TF_INPUT", "0")]);
        // Otherwise azurerm asks for lists of locations and providers, which the sandbox does not have.
        command.env("ARM_PROVIDER_ENHANCED_VALIDATION", "false");
        let files = [("HOME", "terraform"), ("TF_CLI_CONFIG_FILE", "terraformrc"), ("SSL_CERT_FILE", CA_FILE)];
        command.envs(files.map(|(name, file)| (name, site.path(file))));
        // Loopback is exempt from a proxy, so a request to any other host ends at the sandbox.
        command.envs([("HTTP_PROXY", &site.url), ("HTTPS_PROXY", &site.url)]);
        site.counting(|| measure::run(&command))
    }
}

fn add_confluent(site: &Site, provider: &Path) -> Outcome {
    let processor = if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" };
    let folder = site.path(&format!("{CONFLUENT_MIRROR}/linux_{processor}"));
    std::fs::create_dir_all(&folder)?;
    let copied = std::fs::copy(provider, folder.join("terraform-provider-confluent"));
    copied.map(drop).map_err(|error| format!("cannot use {}: {error}", provider.display()).into())
}
