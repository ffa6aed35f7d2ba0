//! What GitHub Actions, GitLab CI and Azure Pipelines say about the job that they run.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::environment::variable;

const IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

pub fn actor() -> Option<String> {
    ["GITHUB_ACTOR", "GITLAB_USER_LOGIN", "BUILD_REQUESTEDFOR", "BUILD_REQUESTEDFOREMAIL"]
        .into_iter()
        .find_map(variable)
}

/// The one that started the job.
pub fn commit() -> Option<String> {
    ["GITHUB_SHA", "CI_COMMIT_SHA", "BUILD_SOURCEVERSION"].into_iter().find_map(variable)
}

pub fn job_url() -> Option<String> {
    let github = || {
        let (server, repository) = (variable("GITHUB_SERVER_URL")?, variable("GITHUB_REPOSITORY")?);
        Some(format!("{server}/{repository}/actions/runs/{}", variable("GITHUB_RUN_ID")?))
    };
    let azure = || {
        let server = variable("SYSTEM_COLLECTIONURI").or_else(|| variable("SYSTEM_TEAMFOUNDATIONCOLLECTIONURI"))?;
        let (project, build) = (variable("SYSTEM_TEAMPROJECT")?, variable("BUILD_BUILDID")?);
        let project = utf8_percent_encode(&project, IN_A_PATH);
        Some(format!("{}/{project}/_build/results?buildId={build}", server.trim_end_matches('/')))
    };
    ["CI_JOB_URL", "CI_PIPELINE_URL"].into_iter().find_map(variable).or_else(github).or_else(azure)
}
