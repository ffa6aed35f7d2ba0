//! One timed run, and the median of several.

use std::process::{Command, Stdio};
use std::time::Instant;

use crate::Outcome;

/// GNU time. The standard library does not tell what a child used.
const TIME: &str = "/usr/bin/time";
const MIB: f64 = 1024.0 * 1024.0;

#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub seconds: f64,
    /// In user mode and in the kernel, to a hundredth.
    pub cpu_seconds: f64,
    pub requests: f64,
    /// Answered with a 429.
    pub refused: f64,
    /// Of the largest process.
    pub peak_mib: f64,
    pub written_mib: f64,
}

impl Sample {
    /// Field by field.
    pub fn median(samples: &[Self]) -> Self {
        let of = |field: fn(&Self) -> f64| median(samples.iter().map(field).collect());
        Self {
            seconds: of(|sample| sample.seconds),
            cpu_seconds: of(|sample| sample.cpu_seconds),
            requests: of(|sample| sample.requests),
            refused: of(|sample| sample.refused),
            peak_mib: of(|sample| sample.peak_mib),
            written_mib: of(|sample| sample.written_mib),
        }
    }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

/// Runs a command with no environment but its own. A run that fails is no measurement.
pub fn run(command: &Command) -> Outcome<Sample> {
    let mut timed = Command::new(TIME);
    timed.args(["--format", "\n%M %O %U %S"]).arg(command.get_program()).args(command.get_args()).stdin(Stdio::null());
    timed.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    if let Some(folder) = command.get_current_dir() {
        timed.current_dir(folder);
    }
    let started = Instant::now();
    let output = timed.output().map_err(|error| format!("cannot run {TIME}, which must be GNU time: {error}"))?;
    let seconds = started.elapsed().as_secs_f64();
    let stderr = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        let ending =
            |text: &str| text.lines().skip(text.lines().count().saturating_sub(30)).collect::<Vec<_>>().join("\n");
        let (arguments, stdout) = (command.get_args().collect::<Vec<_>>(), String::from_utf8_lossy(&output.stdout));
        let program = command.get_program().display();
        return Err(
            format!("{program} {arguments:?}: {}\n{}\n{}", output.status, ending(&stdout), ending(&stderr)).into()
        );
    }
    let figures =
        stderr.lines().last().unwrap_or_default().split(' ').map(str::parse).collect::<Result<Vec<f64>, _>>()?;
    let [kib, blocks, user, kernel] = figures[..] else { return Err("time printed no figures".into()) };
    let (peak_mib, written_mib) = (kib * 1024.0 / MIB, blocks * 512.0 / MIB);
    Ok(Sample { seconds, cpu_seconds: user + kernel, peak_mib, written_mib, ..Sample::default() })
}
