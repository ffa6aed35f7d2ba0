//! How a run introduces itself to those that find the state locked.

use crate::environment::variable;

pub const UNKNOWN: &str = "another run";

fn ci_job() -> Option<String> {
    variable("CI_JOB_URL").or_else(|| {
        let (server, repository) = (variable("GITHUB_SERVER_URL")?, variable("GITHUB_REPOSITORY")?);
        Some(format!("{server}/{repository}/actions/runs/{}", variable("GITHUB_RUN_ID")?))
    })
}

pub fn this_run() -> String {
    let user = ["GITHUB_ACTOR", "GITLAB_USER_LOGIN", "USER", "USERNAME"].into_iter().find_map(variable);
    let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
    let details = [("of", user), ("on", Some(host)), ("in", ci_job())];
    let details: String =
        details.iter().filter_map(|(word, detail)| Some(format!(" {word} {}", detail.as_ref()?))).collect();
    format!("process {}{details}, since {:.0}", std::process::id(), jiff::Timestamp::now())
}
