//! `docs/tutorial.md`, block by block, with Java in the place of Docker and a bare repository in that of GitHub.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use rustix::process::Signal;

use super::servers::{brokers, file, listener, port, start_server, stop_server, wrapped};
use super::wire::catch_up;
use crate::harness::Project;
use crate::review::examples::code_blocks;

/// The name of the broker's files. As Docker's image does, it runs without an authorizer.
const BROKER: &str = "tutorial";
const WORKFLOW: &str = ".github/workflows/plan.yml";

const STAND_INS: &str = r#"
trap 'pwd >"$HOME/folder"' EXIT
docker() {
  case "$1 $2 $3" in
    'exec kafka /opt/kafka/bin/kafka-configs.sh') class=kafka.admin.ConfigCommand ;;
    'exec kafka /opt/kafka/bin/kafka-topics.sh') class=org.apache.kafka.tools.TopicCommand ;;
    *) return 1 ;;
  esac
  java -XX:TieredStopAtLevel=1 -cp "$JARS" "$class" "${@:4}"
}
gh() {
  case "$1 $2" in
    'repo create') git init --bare "$HOME/github" && git remote add origin "$HOME/github" ;;
    'pr create') git -C "$HOME/github" branch pull-request "$(git branch --show-current)" ;;
    *) return 1 ;;
  esac
}
"#;

struct Terminal(Project);

impl Terminal {
    fn open() -> Self {
        let home = Project::empty();
        home.write("folder", home.path("").to_str().unwrap());
        home.write(".gitconfig", "[user]\nname = you\nemail = you@example.com\n");
        fs::create_dir(home.path("bin")).unwrap();
        std::os::unix::fs::symlink(home.command("").get_program(), home.path("bin/reconcile")).unwrap();
        Self(home)
    }

    fn folder(&self) -> PathBuf {
        self.0.read("folder").trim_end().into()
    }

    fn run(&self, commands: &str) -> Output {
        let mut bash = wrapped(&self.0, "bash", &["-ec", &format!("{STAND_INS}PATH=$HOME/bin:$PATH\n{commands}")]);
        bash.current_dir(self.folder()).env("HOME", self.0.path("")).env("JARS", file("../libs/*"));
        let output = bash.output().unwrap();
        catch_up(&listener("TUTORIAL"));
        output
    }
}

fn start_empty_broker(cluster_id: &str) {
    fs::remove_dir_all(file(&format!("{BROKER}-data"))).ok();
    let mut format = Command::new("java");
    format.current_dir(file("")).args(["-XX:TieredStopAtLevel=1", "-cp", "../libs/*", "kafka.tools.StorageTool"]);
    let output = format.args(["format", "-c", &format!("{BROKER}.properties"), "-t", cluster_id]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    start_server(BROKER);
}

/// The words of each line, but for the time that a change took and the spacing that follows from it.
fn words(text: &str) -> Vec<Vec<&str>> {
    let is_result = |line: &str| line.starts_with("created ") || line.starts_with("updated ");
    text.lines()
        .map(|line| line.split_whitespace().take(if is_result(line) { 2 } else { usize::MAX }).collect())
        .collect()
}

/// The page shows a command's result, or its error. Progress lines are left out, as they are in a terminal.
#[track_caller]
fn assert_shows(commands: &str, output: &Output, shown: Option<&str>) {
    let fails = shown.is_some_and(|text| text.starts_with("error:"));
    assert_eq!(output.status.code(), Some(fails.into()), "{commands}{output:?}");
    if let Some(shown) = shown {
        let printed = String::from_utf8_lossy(if fails { &output.stderr } else { &output.stdout });
        assert_eq!(words(&printed), words(shown), "{commands}printed:\n{printed}");
    }
}

/// The workflow's scripts and the plan that the Action makes, in a checkout like a runner's.
fn job(workflow: &str) -> (String, String) {
    let workflow: serde_yaml::Value = serde_yaml::from_str(workflow).unwrap();
    let steps = workflow["jobs"]["plan"]["steps"].as_sequence().unwrap();
    let scripts: String = steps.iter().filter_map(|step| step["run"].as_str()).collect();
    let checkout = "git clone --branch pull-request ~/github ~/runner && cd ~/runner\n\
                    GITHUB_BASE_REF=main GITHUB_SHA=$(git rev-parse HEAD)";
    let arguments = steps.last().unwrap()["with"]["arguments"].as_str().unwrap();
    (format!("{checkout}\n{scripts}"), format!("reconcile plan {arguments} -o markdown\n"))
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn the_tutorial_works_as_written() {
    let page = include_str!("../../../../docs/tutorial.md").replace("localhost:9092", &listener("TUTORIAL"));
    let mut blocks = code_blocks(&page).into_iter().peekable();
    let terminal = Terminal::open();
    let mut last_shown = None;
    while let Some((language, text)) = blocks.next() {
        match language.as_str() {
            "sh" if text.starts_with("docker run ") => start_empty_broker("cmVjb25jaWxlLWxhcHRvcA"),
            "sh" if text.starts_with("docker rm ") => stop_server(BROKER, Signal::KILL),
            "sh" => {
                let shown = blocks.next_if(|(language, _)| language == "text").map(|(_, text)| text);
                assert_shows(&text, &terminal.run(&text), shown.as_deref());
                last_shown = shown.or(last_shown);
            }
            "yaml" => {
                let name = text.lines().next().unwrap().strip_prefix("# ").expect("the first line names the file");
                fs::write(terminal.folder().join(name), &text).unwrap();
            }
            _ => panic!("no step checks this block:\n{text}"),
        }
    }

    let comment = last_shown.filter(|text| text.starts_with("### Plan")).expect("the last output is the comment");
    let (scripts, plan) = job(&fs::read_to_string(terminal.folder().join(WORKFLOW)).unwrap());
    start_empty_broker("cmVjb25jaWxlLXJ1bm5lcg");
    assert_shows(&scripts, &terminal.run(&scripts), None);
    assert_shows(&plan, &terminal.run(&plan), Some(&comment));
    stop_server(BROKER, Signal::KILL);
}

#[test]
#[ignore = "needs the servers of tests/real/kafka/run"]
fn a_broker_without_an_authorizer_has_no_acls_to_discover_and_takes_none() {
    start_empty_broker("cmVjb25jaWxlLWxhcHRvcA");
    let connection = brokers(port("TUTORIAL"), "");
    let project = Project::with(&connection);
    project.run_direct("adopt --discover").succeeds().never_says("KafkaAcl");
    project.run_direct("plan --unmanaged --detailed-exitcode").succeeds().never_says("KafkaAcl");

    let rules = "[{ resource: topic, name: orders, operations: [read] }]";
    project
        .specs(&format!("{connection}kind: KafkaAcl\nname: app\nspec: {{ principal: 'User:app', rules: {rules} }}\n"));
    for command in ["plan", "adopt --discover"] {
        project.run_direct(command).exits(3).says("set `authorizer.class.name` on its brokers");
    }
    stop_server(BROKER, Signal::KILL);
}
