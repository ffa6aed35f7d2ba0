//! How a run introduces itself to those that find the state locked.

use crate::ci;
use crate::environment::variable;

pub const UNKNOWN: &str = "another run";

pub fn this_run() -> String {
    let user = ci::actor().or_else(|| ["USER", "USERNAME"].into_iter().find_map(variable));
    let host = gethostname::gethostname().to_string_lossy().into_owned();
    let details = [("of", user), ("on", Some(host)), ("in", ci::job_url())];
    let details: String =
        details.iter().filter_map(|(word, detail)| Some(format!(" {word} {}", detail.as_ref()?))).collect();
    format!("process {}{details}, since {:.0}", std::process::id(), jiff::Timestamp::now())
}
