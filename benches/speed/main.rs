//! Times reconcile, a bare HTTP client and Terraform against the same served sandbox. See docs/benchmarks.md.

mod azure;
mod estate;
mod every_kind;
mod floor;
mod kafka;
mod measure;
mod no_change;
mod rancher;
mod report;
mod site;
mod terraform;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

type Row = fn(&Options) -> Outcome;

const ROWS: &[(&str, Row)] = &[
    ("rancher-plan", rancher::plan),
    ("azure-plan", azure::plan),
    ("every-kind-plan", every_kind::plan),
    ("kafka-plan", kafka::plan),
    ("kafka-create", kafka::create),
    ("kafka-limited", kafka::limited),
    ("kafka-scale", kafka::scale),
    ("kafka-secrets", kafka::secrets),
    ("kafka-rule", kafka::rule),
    ("kafka-platform", kafka::platform),
    ("kafka-flapping", kafka::flapping),
];

#[derive(Parser)]
pub struct Options {
    /// Only the rows whose names contain one of these
    rows: Vec<String>,

    /// The reconcile to measure, which also serves the sandbox
    #[arg(long, value_name = "PATH", default_value = env!("CARGO_BIN_EXE_reconcile"))]
    binary: PathBuf,

    /// How many times each contender runs
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,

    /// Multiplies the numbers of resources. Targets are judged only at 1
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0)]
    size: f64,

    /// The folder that holds bin/terraform and plugins/, as tests/real/terraform/run installs them
    #[arg(long, value_name = "DIR", default_value = "target/real/terraform/env")]
    terraform: PathBuf,

    /// Terraform's -parallelism
    #[arg(long, value_name = "N", default_value_t = 10)]
    parallelism: u16,

    /// A binary of Confluent's Terraform provider
    #[arg(long, value_name = "PATH")]
    confluent_provider: Option<PathBuf>,

    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

impl Options {
    pub fn scaled(&self, count: usize) -> usize {
        ((count as f64 * self.size).round() as usize).max(1)
    }
}

fn main() -> ExitCode {
    let options = Options::parse();
    if !options.bench {
        eprintln!("This is a benchmark: run `cargo bench --bench speed`.");
        return ExitCode::SUCCESS;
    }
    let wanted = |name: &str| options.rows.is_empty() || options.rows.iter().any(|part| name.contains(part));
    let rows: Vec<_> = ROWS.iter().filter(|(name, _)| wanted(name)).collect();
    if rows.is_empty() {
        eprintln!("No such row. There are {}.", ROWS.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", "));
        return ExitCode::FAILURE;
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    println!("{}: medians of {} runs, size {}, {cores} cores", options.binary.display(), options.runs, options.size);
    let mut exit = ExitCode::SUCCESS;
    for (name, row) in rows {
        println!("\n## {name}\n");
        if let Err(error) = row(&options) {
            println!("FAILED: {error}");
            exit = ExitCode::FAILURE;
        }
    }
    exit
}
