//! The steps of `action.yml`, with the real `gh`, a GitHub on loopback, and an archive that `release/package` made.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Output};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::pipelines::{pipeline, step};
use crate::core::raw_server::{Request, serve};
use crate::harness::Project;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const VERSION: &str = env!("CARGO_PKG_VERSION");
const PROGRAM: &str = env!("CARGO_BIN_EXE_reconcile");
const LINUX: &str = "x86_64-unknown-linux-musl";
/// `gh` speaks plain HTTP to this host, and reaches it through the proxy that is the loopback server.
const API: &str = "http://api.github.localhost";
const BOT: &str = "github-actions[bot]";

#[derive(Default)]
struct GitHub {
    assets: HashMap<String, Vec<u8>>,
    /// A comment's id is its place. Each is a page of its own.
    comments: Vec<(&'static str, String)>,
    refuses_comments: bool,
}

impl GitHub {
    fn answer(&mut self, request: &Request, stream: &mut TcpStream) {
        // `gh` looks for a release and for a draft at once, and hangs up on the slower of the two.
        let Some(line) = request.head.first() else { return };
        let words: Vec<_> = line.split(' ').collect();
        let path = words[1].trim_start_matches(API);
        let (path, query) = path.split_once('?').unwrap_or((path, ""));
        let body = || serde_json::from_slice::<Value>(&request.body).unwrap()["body"].as_str().unwrap().to_owned();
        let mut link = String::new();
        let reply = match (words[0], &path.split('/').collect::<Vec<_>>()[1..]) {
            _ if !request.head.iter().any(|line| line == "Authorization: token of-the-job") => None,
            ("GET", ["repos", "tools", "reconcile", "releases", "tags", tag]) if *tag == format!("v{VERSION}") => {
                let asset = |name| json!({ "name": name, "url": format!("{API}/assets/{name}") });
                Some(json!({ "assets": Vec::from_iter(self.assets.keys().map(asset)) }).to_string().into_bytes())
            }
            ("POST", ["graphql"]) => Some(br#"{ "data": { "repository": { "release": null } } }"#.into()),
            ("GET", ["assets", name]) => self.assets.get(*name).cloned(),
            (_, ["repos", "team", "platform", ..]) if self.refuses_comments => None,
            ("GET", ["repos", "team", "platform", "issues", "7", "comments"]) => {
                let id = query.split('&').find_map(|pair| pair.strip_prefix("page=")?.parse().ok()).unwrap_or(0);
                if id + 1 < self.comments.len() {
                    link = format!("link: <{API}{path}?page={}>; rel=\"next\"\r\n", id + 1);
                }
                let page = self.comments.get(id).map(|it| json!({ "id": id, "user": { "login": it.0 }, "body": it.1 }));
                Some(json!(page.as_slice()).to_string().into_bytes())
            }
            ("POST", ["repos", "team", "platform", "issues", "7", "comments"]) => {
                self.comments.push((BOT, body()));
                Some(b"{}".into())
            }
            ("PATCH", ["repos", "team", "platform", "issues", "comments", id]) => {
                self.comments[id.parse::<usize>().unwrap()].1 = body();
                Some(b"{}".into())
            }
            _ => None,
        };
        let (status, reply) = reply.map_or(("404 Not Found", b"{}".into()), |reply| ("200 OK", reply));
        let format = if path.starts_with("/assets/") { "octet-stream" } else { "json" };
        let headers = format!("content-type: application/{format}\r\ncontent-length: {}\r\n{link}", reply.len());
        write!(stream, "HTTP/1.1 {status}\r\n{headers}connection: close\r\n\r\n").ok();
        stream.write_all(&reply).ok();
    }
}

/// A job of a pull request, in a checkout of the starter project.
struct Job {
    project: Project,
    github: Arc<Mutex<GitHub>>,
    url: String,
    action: Value,
    context: HashMap<String, String>,
}

impl Job {
    fn new() -> Self {
        let action: Value = serde_yaml::from_str(include_str!("../../../action.yml")).unwrap();
        let github = Arc::<Mutex<GitHub>>::default();
        let served = Arc::clone(&github);
        let url = serve(move |request, stream| served.lock().unwrap().answer(request, stream));
        let mut job = Self { project: Project::empty(), github, url, action, context: HashMap::new() };
        job.project.run_direct("init").succeeds();
        job.project.write("runner/path", "");
        job.set("github.token", "of-the-job").set("github.action_repository", "tools/reconcile");
        job.set("github.event.pull_request.number", "7");
        job.set("github.event.pull_request.head.repo.full_name", "team/platform");
        for (name, input) in job.action["inputs"].as_object().unwrap().clone() {
            let default = job.evaluate(&input["default"]);
            job.set(&format!("inputs.{name}"), &default);
        }
        job
    }

    fn set(&mut self, name: &str, value: &str) -> &mut Self {
        self.context.insert(name.to_owned(), value.to_owned());
        self
    }

    /// Plain text, or an expression of names and `||`.
    fn evaluate(&self, text: &Value) -> String {
        let text = text.as_str().unwrap();
        let Some(names) = text.strip_prefix("${{ ").and_then(|rest| rest.strip_suffix(" }}")) else {
            return text.into();
        };
        names
            .split(" || ")
            .filter_map(|name| self.context.get(name))
            .find(|it| !it.is_empty())
            .cloned()
            .unwrap_or_default()
    }

    /// Returns what the step said, as an error if it failed.
    fn run(&mut self, id: &str) -> Result<String, String> {
        let step = self.action["runs"]["steps"].as_array().unwrap().iter().find(|step| step["id"] == id).unwrap();
        self.project.write("runner/output", "");
        let [tools, others] = ["RECONCILE_TEST_GH", "PATH"].map(|name| std::env::var(name).unwrap());
        let mut bash = Command::new("bash");
        bash.args(["-c", step["run"].as_str().unwrap()]).current_dir(self.project.path("")).env_clear();
        bash.env("PATH", format!("{}{tools}:{others}", self.project.read("runner/path").replace('\n', ":")));
        bash.envs(["HOME", "RUNNER_TEMP"].map(|name| (name, self.project.path("runner"))));
        bash.env("GITHUB_PATH", self.project.path("runner/path"))
            .env("GITHUB_OUTPUT", self.project.path("runner/output"));
        bash.envs(["HTTP_PROXY", "HTTPS_PROXY"].map(|name| (name, &self.url)));
        bash.envs([
            ("DO_NOT_TRACK", "1"),
            ("GH_NO_UPDATE_NOTIFIER", "1"),
            ("RUNNER_OS", "Linux"),
            ("RUNNER_ARCH", "X64"),
        ]);
        bash.envs([("GITHUB_SERVER_URL", "http://github.localhost"), ("GITHUB_REPOSITORY", "team/platform")]);
        bash.env("GITHUB_ACTION_PATH", ROOT);
        bash.envs(step["env"].as_object().unwrap().iter().map(|(name, value)| (name, self.evaluate(value))));
        let output = bash.output().unwrap();
        for (name, value) in self.project.read("runner/output").lines().filter_map(|line| line.split_once('=')) {
            self.set(&format!("steps.{id}.outputs.{name}"), value);
        }
        outcome(output)
    }

    /// As if the install step had run.
    fn with_the_program() -> Self {
        let mut job = Self::new();
        job.project.write("runner/path", format!("{}\n", Path::new(PROGRAM).parent().unwrap().display()));
        job.set("inputs.arguments", "--sandbox");
        job
    }

    fn plan_and_comment(&mut self) -> Result<String, String> {
        let planned = self.run("plan");
        self.run("comment").unwrap();
        planned
    }

    fn comments(&self) -> Vec<String> {
        self.github.lock().unwrap().comments.iter().map(|(_, body)| body.clone()).collect()
    }
}

fn outcome(output: Output) -> Result<String, String> {
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    if output.status.success() { Ok(said) } else { Err(said) }
}

fn package(binary: &Path, folder: &Path, largest: Option<u64>) -> Result<String, String> {
    let mut script = Command::new(format!("{ROOT}/release/package"));
    script.arg(LINUX).args([binary, folder]).envs(largest.map(|bytes| ("LARGEST_BINARY", bytes.to_string())));
    outcome(script.output().unwrap())
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}

#[test]
fn a_binary_of_more_than_35_mb_is_not_packed() {
    let project = Project::empty();
    fs::File::create(project.path("large")).unwrap().set_len(35_000_001).unwrap();
    assert_has(&package(&project.path("large"), &project.path("out"), None).unwrap_err(), "the limit is 35000000");
    assert!(!project.path("out").exists());
}

#[test]
fn the_plan_gets_no_token_and_the_comment_follows_a_failure() {
    let action: Value = serde_yaml::from_str(include_str!("../../../action.yml")).unwrap();
    let [_, plan, comment] = &action["runs"]["steps"].as_array().unwrap()[..] else { panic!("not three steps") };
    assert!(plan["id"] == "plan" && !plan["env"].to_string().contains("token"));
    assert_has(comment["if"].as_str().unwrap(), "!cancelled()");
}

#[test]
#[ignore = "needs gh: run tests/real/actionlint/run"]
fn an_archive_is_installed_only_if_its_checksum_fits_and_then_runs_the_manuals_plan() {
    let mut job = Job::new();
    // A development build is far over the limit.
    package(Path::new(PROGRAM), &job.project.path("out"), Some(1 << 30)).unwrap();
    let archive = format!("reconcile-{VERSION}-{LINUX}.tar.gz");
    let checksum = format!("{archive}.sha256");
    let github = Arc::clone(&job.github);
    let publish = |name: &str, bytes: Vec<u8>| github.lock().unwrap().assets.insert(name.to_owned(), bytes);

    assert_has(&job.run("install").unwrap_err(), "cannot download");
    publish(&archive, b"another file".into());
    assert_has(&job.run("install").unwrap_err(), "give the input 'checksum'");
    publish(&checksum, job.project.read(&format!("out/{checksum}")).into());
    assert_has(&job.run("install").unwrap_err(), "so it was not installed");
    publish(&archive, fs::read(job.project.path(format!("out/{archive}"))).unwrap());
    assert_has(&job.set("inputs.checksum", &"0".repeat(64)).run("install").unwrap_err(), "so it was not installed");
    assert_has(
        &job.set("inputs.version", "v99.0.0").run("install").unwrap_err(),
        "the release v99.0.0 of tools/reconcile",
    );
    assert_has(&job.set("inputs.version", "latest").run("install").unwrap_err(), "must name one release");
    assert_eq!(job.project.read("runner/path"), "");

    let installed = job.set("inputs.version", "").set("inputs.checksum", "").run("install").unwrap();
    assert_has(&installed, &format!("reconcile {VERSION}"));
    let folder = job.project.read("runner/path");
    for file in ["LICENSE", "completions/_reconcile", "completions/reconcile.ps1", "man/reconcile-plan.1"] {
        assert!(Path::new(folder.trim_end()).join(file).is_file(), "{file}");
    }

    let inputs = &step("check", "Plan")["with"];
    job.set("inputs.environment", inputs["environment"].as_str().unwrap());
    job.set("inputs.arguments", &format!("{} --sandbox", inputs["arguments"].as_str().unwrap()));
    job.plan_and_comment().unwrap();
    assert_has(&job.comments()[0], "KafkaTopic/orders@main");
    job.project.run("apply --env prod --plan plan.json").succeeds();

    // GitLab's pipeline installs the same archive without the Action.
    let gitlab = pipeline("stages");
    let lines = gitlab["default"]["before_script"].as_array().unwrap().iter().map(|line| line.as_str().unwrap());
    let script = Vec::from_iter(lines.chain(["command -v reconcile"])).join("\n");
    let install = |digest: &str| {
        let mut bash = Command::new("bash");
        bash.args(["-eo", "pipefail", "-c", &script]).current_dir(job.project.path(""));
        bash.env("RECONCILE_URL", format!("file://{}/{archive}", job.project.path("out").display()));
        outcome(bash.env("RECONCILE_SHA256", digest).env("TMPDIR", job.project.path("runner")).output().unwrap())
    };
    assert_has(&install(&"0".repeat(64)).unwrap_err(), "FAILED");
    assert_has(&install(&job.project.read(&format!("out/{checksum}"))[..64]).unwrap(), "/runner/tmp.");
}

#[test]
#[ignore = "needs gh: run tests/real/actionlint/run"]
fn the_comment_replaces_only_its_own_predecessor() {
    let mut job = Job::with_the_program();
    let coverage = (BOT, "Coverage is up.".to_owned());
    job.github.lock().unwrap().comments.push(coverage.clone());
    job.set("inputs.environment", "prod").plan_and_comment().unwrap();
    let first = job.comments()[1].clone();
    assert!(first.contains("2 to create") && first.ends_with("\n<!-- reconcile prod -->"), "{first}");
    job.github.lock().unwrap().comments.extend([("ada", first.clone()), coverage]);

    job.set("inputs.environment", "").plan_and_comment().unwrap();
    job.project.run_direct("init other").succeeds();
    job.set("inputs.environment", "prod").set("inputs.working-directory", "other").plan_and_comment().unwrap();
    let mut expected = job.comments();
    assert_eq!((expected.len(), &expected[1]), (6, &first), "each environment and folder has its own");
    job.set("inputs.working-directory", "./other/").plan_and_comment().unwrap();
    assert_eq!(job.comments().len(), 6, "another spelling of a folder finds its comment");

    job.project.run("apply --env prod --yes").succeeds();
    job.set("inputs.working-directory", ".").plan_and_comment().unwrap();
    expected[1] = job.comments()[1].clone();
    assert_has(&expected[1], "No changes");
    assert_eq!(job.comments(), expected);
}

#[test]
#[ignore = "needs gh: run tests/real/actionlint/run"]
fn a_plan_that_fails_or_never_starts_fails_the_step_and_says_so_in_the_comment() {
    let mut job = Job::with_the_program();
    job.set("inputs.arguments", "--sandbox --detailed-exitcode\n--exclude 'KafkaAcl/*' --exclude \"$(touch ran) *\"");
    job.plan_and_comment().unwrap_err();
    assert_eq!(job.evaluate(&job.action["outputs"]["exit-code"]["value"]), "2");
    assert_has(&job.comments()[0], "1 to create");
    assert!(!job.project.path("ran").exists());

    for (arguments, comment) in
        [("--no-such-flag", "did not run"), ("-f missing", "no specs"), ("'open", "did not run")]
    {
        job.set("inputs.arguments", &format!("--sandbox {arguments}")).plan_and_comment().unwrap_err();
        assert_has(&job.comments()[0], comment);
    }
    assert_eq!(job.comments().len(), 1);
}

#[test]
#[ignore = "needs gh: run tests/real/actionlint/run"]
fn only_a_planned_pull_request_of_this_repository_gets_a_comment() {
    let mut job = Job::with_the_program();
    job.run("comment").unwrap();
    job.set("github.event.pull_request.number", "").plan_and_comment().unwrap();
    job.set("github.event.pull_request.number", "7");
    assert_has(
        &job.set("github.event.pull_request.head.repo.full_name", "ada/platform").run("comment").unwrap(),
        "fork",
    );
    job.github.lock().unwrap().refuses_comments = true;
    let refused = job.set("github.event.pull_request.head.repo.full_name", "team/platform").run("comment");
    assert_has(&refused.unwrap_err(), "pull-requests: write");
    assert_eq!(job.comments(), Vec::<String>::new());
}
