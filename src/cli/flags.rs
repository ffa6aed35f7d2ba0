//! Flags that several commands take.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ColorChoice, ValueEnum};

use crate::address::Pattern;
use crate::engine::{Guards, Selection};
use crate::selector::Selector;
use crate::units::{parse_duration, seconds};

#[derive(Args)]
#[command(next_help_heading = "Shared options")]
pub struct Shared {
    /// A spec file or folder; may be repeated [default: specs]
    #[arg(short = 'f', long, global = true, value_name = "PATH")]
    pub specs: Vec<PathBuf>,

    /// Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]
    #[arg(long, global = true, value_name = "PATH|URL")]
    pub state: Option<String>,

    /// How long to wait if another run holds the state's lock
    #[arg(long, global = true, value_name = "DURATION", default_value = "0s", value_parser = parse_duration)]
    pub lock_timeout: Duration,

    /// How long the lock on a shared state outlives this run, should it die
    #[arg(long, global = true, value_name = "DURATION", default_value = "60s", value_parser = lease)]
    pub lock_lease: Duration,

    /// An environment from reconcile.yaml: its specs, variables and state
    #[arg(long, global = true, value_name = "NAME")]
    pub env: Option<String>,

    /// Set a variable
    #[arg(long, global = true, value_name = "NAME=VALUE", value_parser = assignment)]
    pub var: Vec<(String, String)>,

    /// Work only on these addresses, and on what they depend on
    #[arg(long, global = true, value_name = "GLOB")]
    pub target: Vec<Pattern>,

    /// Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match
    #[arg(long, global = true, value_name = "KEY=GLOB")]
    pub select: Vec<Selector>,

    /// Leave these addresses alone
    #[arg(long, global = true, value_name = "GLOB")]
    pub exclude: Vec<Pattern>,

    /// Override one field of every wait policy, such as timeout=10m
    #[arg(long, global = true, value_name = "FIELD=VALUE", value_parser = assignment)]
    pub wait: Vec<(String, String)>,

    /// How many requests each connection may have in flight
    #[arg(long, global = true, value_name = "N", default_value_t = 32, value_parser = clap::value_parser!(u16).range(1..=4096))]
    pub concurrency: u16,

    /// The format of the result
    #[arg(short, long, global = true, value_name = "FORMAT", default_value = "text")]
    pub output: Format,

    /// Use a simulated cloud, with a state of its own
    #[arg(long, global = true)]
    pub sandbox: bool,

    /// A file that makes the sandbox slow or unreliable
    #[arg(long, global = true, value_name = "FILE")]
    pub scenario: Option<PathBuf>,

    /// Append the sandbox's requests and replies to this file
    #[arg(long, global = true, value_name = "FILE")]
    pub traffic_log: Option<PathBuf>,

    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,

    /// Log each request, and list every resource where similar ones would be grouped
    #[arg(short, long, global = true)]
    pub verbose: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Markdown,
}

impl Shared {
    pub fn choose_colour(&self) {
        match self.color {
            ColorChoice::Auto => anstream::ColorChoice::Auto,
            ColorChoice::Always => anstream::ColorChoice::Always,
            ColorChoice::Never => anstream::ColorChoice::Never,
        }
        .write_global();
    }

    pub fn selection(&self) -> Selection {
        Selection {
            targets: self.target.clone(),
            selectors: self.select.clone(),
            excludes: self.exclude.clone(),
            ..Selection::default()
        }
    }
}

fn lease(text: &str) -> Result<Duration, String> {
    Some(parse_duration(text)?).filter(|length| *length >= seconds(2)).ok_or_else(|| "a lease is 2s or longer".into())
}

fn assignment(text: &str) -> Result<(String, String), String> {
    let pair = text.split_once('=').filter(|(name, _)| !name.is_empty());
    pair.map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or_else(|| "write a name, `=` and a value".into())
}

#[derive(Args)]
#[command(next_help_heading = "Guards")]
pub struct GuardFlags {
    /// Delete resources that have left the specs
    #[arg(long)]
    prune: bool,

    /// Allow deleting or replacing the matching resources, although they hold data
    #[arg(long, value_name = "GLOB")]
    allow_data_loss: Vec<Pattern>,

    /// Allow deleting the matching resources and creating them again, where a change needs that
    #[arg(long, value_name = "GLOB")]
    replace: Vec<Pattern>,

    /// Take over declared resources that exist but are not in the state
    #[arg(long)]
    adopt: bool,

    /// Allow changes that restart a server
    #[arg(long)]
    allow_restart: bool,

    /// Restart or retry what has failed, such as a connector
    #[arg(long)]
    restart_failed: bool,

    /// Allow undoing an apply whose commit this checkout lacks
    #[arg(long)]
    allow_stale: bool,
}

impl GuardFlags {
    pub fn guards(&self) -> Guards {
        Guards {
            prune: self.prune,
            adopt: self.adopt,
            allow_data_loss: self.allow_data_loss.clone(),
            replace: self.replace.clone(),
            allow_restart: self.allow_restart,
            restart_failed: self.restart_failed,
            allow_stale: self.allow_stale,
            destroy: false,
        }
    }
}
