//! Every YAML example in the README and the manual is valid.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use serde::Deserialize;
use serde_yaml::Value;

use crate::harness::{Project, Run};

pub fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).sort_by_file_name();
    let paths = entries.into_iter().flatten().map(walkdir::DirEntry::into_path);
    paths.filter(|path| path.extension().is_some_and(|ending| ending == extension)).collect()
}

/// The language and the text of each fenced block.
pub fn code_blocks(markdown: &str) -> Vec<(String, String)> {
    let mut blocks = Vec::new();
    let mut open = None;
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(it))) => open = Some((it.into_string(), String::new())),
            Event::Text(text) => open.iter_mut().for_each(|(_, block)| *block += &text),
            Event::End(TagEnd::CodeBlock) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

pub fn yaml_blocks(page: &Path) -> Vec<String> {
    let blocks = code_blocks(&fs::read_to_string(page).unwrap()).into_iter();
    blocks.filter(|(language, _)| ["yaml", "yml"].contains(&language.as_str())).map(|(_, text)| text).collect()
}

/// A document that an example may rely on without showing it.
struct Document {
    text: String,
    kind: String,
    name: String,
    connection_type: Option<String>,
}

fn documents(text: &str) -> Vec<Document> {
    let document = |text: &str| {
        let value: Value = serde_yaml::from_str(text).ok()?;
        let word = |value: &Value| value.as_str().map(String::from);
        let (kind, name) = (word(&value["kind"])?, word(&value["name"])?);
        let connection_type = word(&value["spec"]["type"]).filter(|_| kind == "Connection");
        Some(Document { text: text.to_owned(), kind, name, connection_type })
    };
    text.split("\n---\n").filter_map(document).collect()
}

impl Document {
    fn is_missed_in(&self, error: &str) -> bool {
        let types = error.split_once("needs a Connection of type ").map(|(_, types)| types.split(" or "));
        let named = [format!("`{}`", self.name), format!("/{}`", self.name), format!("/{} ", self.name)];
        types.is_some_and(|mut types| types.any(|it| Some(it) == self.connection_type.as_deref()))
            || (error.contains(&self.kind) && named.iter().any(|name| format!("{error} ").contains(name)))
    }
}

/// Adds what the example refers to, from the nearest other example that declares it.
fn validate_specs(block: &str, others: &[&Document]) -> Run {
    let project = Project::with(block);
    project.write("reconcile.yaml", "environments: { prod: {} }");
    let mut present: Vec<_> = documents(block).into_iter().map(|it| (it.kind, it.name)).collect();
    loop {
        let run = project.run_direct("validate -o json");
        let errors = run.json()["errors"].as_array().unwrap().clone();
        let missed = |other: &&&Document| {
            !present.contains(&(other.kind.clone(), other.name.clone()))
                && errors.iter().any(|error| other.is_missed_in(error["message"].as_str().unwrap()))
        };
        let Some(other) = others.iter().find(missed) else { return run };
        project.write(format!("specs/other-{}.yaml", present.len()), &other.text);
        present.push((other.kind.clone(), other.name.clone()));
    }
}

/// A pipeline's `reconcile` commands exist, with their flags.
fn check_pipeline(block: &str) -> Vec<Run> {
    let commands = block.lines().filter_map(|line| {
        let line = line.trim().trim_start_matches("- ").trim_start_matches("run: ");
        let of_the_action = line.strip_prefix("arguments: ").map(|arguments| format!("plan {arguments}"));
        of_the_action.or_else(|| Some(line.strip_prefix("reconcile ")?.split(['>', '|']).next()?.to_owned()))
    });
    commands.map(|command| Project::empty().run_direct(&format!("{command} --help"))).collect()
}

fn check(block: &str, others: &[&Document]) -> Result<(), String> {
    let first = serde_yaml::Deserializer::from_str(block).next().unwrap();
    let first = Value::deserialize(first).map_err(|error| error.to_string())?;
    let has = |keys: &[&str]| keys.iter().any(|key| first.get(key).is_some());
    let minimal = || Project::with("kind: Preset\nname: unused");
    let runs = if has(&["kind"]) {
        vec![validate_specs(block, others)]
    } else if has(&["vars", "environments"]) {
        let project = minimal();
        project.write("reconcile.yaml", block);
        vec![project.run_direct("validate")]
    } else if has(&["jobs", "stages"]) {
        check_pipeline(block)
    } else if has(&["speed", "latency", "lag", "rate_limit", "scripts", "faults", "edits"]) {
        // Edits may need objects that only the page's own specs make, so the scenario only has to load.
        let run = minimal().run_under(block, "status -o json");
        if run.json()["errors"][0]["line"].is_null() { return Ok(()) } else { vec![run] }
    } else {
        return Err("it is no spec, project file, scenario or pipeline".into());
    };
    match runs.iter().find(|run| run.code != Some(0)) {
        Some(failed) => Err(failed.stderr.clone()),
        None if runs.is_empty() => Err("it runs no reconcile command".into()),
        None => Ok(()),
    }
}

#[test]
fn every_yaml_example_is_valid() {
    let pages = [files("README.md", "md"), files("docs", "md")].concat();
    let blocks: Vec<_> =
        pages.iter().flat_map(|page| yaml_blocks(page).into_iter().map(move |block| (page, block))).collect();
    assert!(blocks.len() > 10, "found only {} examples", blocks.len());
    let shown: Vec<_> = blocks.iter().map(|(page, block)| (*page, documents(block))).collect();
    let shipped: Vec<_> =
        files("specs", "yaml").iter().flat_map(|file| documents(&fs::read_to_string(file).unwrap())).collect();

    let failures = blocks.iter().filter_map(|(page, block)| {
        let (near, far): (Vec<_>, Vec<_>) = shown.iter().partition(|(other, _)| other == page);
        let others: Vec<_> = near.into_iter().chain(far).flat_map(|(_, documents)| documents).chain(&shipped).collect();
        check(block, &others).err().map(|reason| format!("{}:\n{block}\n{reason}", page.display()))
    });
    let failures: Vec<_> = failures.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_wrong_example_is_noticed() {
    for block in [
        "kind: WaitPolicy\nname: p\nspec: { timeuot: 1m }",
        "kind: KafkaTopic\nname: t\nspec: { partitions: 1 }",
        "environments: { prod: { stat: x } }",
        "faults: [{ efect: drop }]",
        "stages: [a]\nplan:\n  script:\n    - reconcile plan --no-such-flag",
        "something: else",
    ] {
        assert!(check(block, &[]).is_err(), "{block}");
    }
}
