//! Prints a row's figures as Markdown, and holds them against its targets.

use tabled::builder::Builder;
use tabled::settings::Style;

use crate::measure::Sample;
use crate::{Options, Outcome};

/// The medians of one job done three ways.
pub struct Contest {
    pub reconcile: Sample,
    pub floor: Sample,
    pub terraform: Option<Sample>,
}

pub enum Target {
    AtMost(f64),
    AtLeast(f64),
}

impl Contest {
    /// Each round runs the contenders in turn, so that a busy spell of the machine falls on them all.
    pub fn hold(options: &Options, mut round: impl FnMut() -> Outcome<Self>) -> Outcome<Self> {
        let rounds = (0..options.runs).map(|_| round()).collect::<Outcome<Vec<_>>>()?;
        let median = |pick: fn(&Self) -> Option<Sample>| {
            rounds.iter().map(pick).collect::<Option<Vec<_>>>().map(|samples| Sample::median(&samples))
        };
        Ok(Self {
            reconcile: median(|round| Some(round.reconcile)).unwrap_or_default(),
            floor: median(|round| Some(round.floor)).unwrap_or_default(),
            terraform: median(|round| round.terraform),
        })
    }

    /// `absence` says why Terraform was not measured, should that be so.
    pub fn print(&self, title: &str, absence: &str) {
        let ours = [("reconcile".into(), self.reconcile), ("floor".into(), self.floor)];
        table(title, ours.into_iter().chain(self.terraform.map(|sample| ("Terraform".into(), sample))));
        match self.times_faster() {
            Some(ratio) => {
                println!("- {:.2} times the floor, and {ratio:.1} times faster than Terraform", self.times_the_floor())
            }
            None => println!("- {:.2} times the floor. Terraform: not measured ({absence})", self.times_the_floor()),
        }
    }

    pub fn times_the_floor(&self) -> f64 {
        self.reconcile.seconds / self.floor.seconds
    }

    pub fn times_faster(&self) -> Option<f64> {
        Some(self.terraform?.seconds / self.reconcile.seconds)
    }
}

pub fn table(title: &str, rows: impl IntoIterator<Item = (String, Sample)>) {
    let mut table = Builder::new();
    table.push_record(["", "Seconds", "CPU seconds", "Requests", "Refused", "Peak MiB", "MiB written"]);
    for (name, Sample { seconds, cpu_seconds, requests, refused, peak_mib, written_mib }) in rows {
        // The floor is no process of its own.
        let of_process = |figure: String| if peak_mib > 0.0 { figure } else { String::new() };
        table.push_record([
            name,
            format!("{seconds:.3}"),
            of_process(format!("{cpu_seconds:.2}")),
            format!("{requests:.0}"),
            format!("{refused:.0}"),
            of_process(format!("{peak_mib:.1}")),
            of_process(format!("{written_mib:.2}")),
        ]);
    }
    println!("{title}\n\n{}\n", table.build().with(Style::markdown()));
}

impl Target {
    pub fn judge(self, options: &Options, what: &str, figure: f64) {
        let (bound, met) = match self {
            Self::AtMost(limit) => (format!("at most {limit}"), figure <= limit),
            Self::AtLeast(limit) => (format!("at least {limit}"), figure >= limit),
        };
        let verdict = match met {
            _ if options.size != 1.0 => "not judged at this size",
            true => "met",
            false => "MISSED",
        };
        println!("- {what}: {figure:.2} (target {bound}: {verdict})");
    }
}
