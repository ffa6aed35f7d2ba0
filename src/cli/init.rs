use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::exit::{Exit, Failure};
use super::flags::{Format, Shared};
use crate::report::Ui;
use crate::report::json::document;
use crate::report::style::{GOOD, paint};
use crate::text_file;
use crate::words::inert;
use crate::yaml::Diagnostic;

const STARTER: [(&str, &str); 4] = [
    ("reconcile.yaml", include_str!("starter/project.yaml")),
    ("specs/connections.yaml", include_str!("starter/connections.yaml")),
    ("specs/topics.yaml", include_str!("starter/topics.yaml")),
    ("specs/rules.yaml", include_str!("starter/rules.yaml")),
];
const SCHEMA: &str = "reconcile.schema.json";
const IGNORE_FILE: &str = ".gitignore";
const IGNORED: [&str; 3] = [".reconcile/", "*.state.json.lock", "*.state.json.backup"];

#[derive(Args)]
pub struct Arguments {
    /// Where to write it [default: the working directory]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

pub fn run(shared: &Shared, ui: &Ui, arguments: &Arguments) -> Result<Exit, Failure> {
    let root = arguments.folder.clone().unwrap_or_default();
    // Starter specs beside real ones would be applied with them.
    let mut in_the_way = ["reconcile.yaml", "specs", SCHEMA].into_iter().map(|name| root.join(name));
    let is_empty = |path: &Path| path.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    if let Some(path) = in_the_way.find(|path| path.symlink_metadata().is_ok() && !is_empty(path)) {
        let problem = Diagnostic::general(format!("nothing was written: {} exists", path.display()));
        return Err(problem.help("name a new folder, as in `reconcile init my-project`").into());
    }
    let schema = format!("{:#}\n", crate::spec::json_schema(&crate::providers::registry()));
    let ignored = missing_patterns(&root.join(IGNORE_FILE));
    let files = STARTER.into_iter().chain([(SCHEMA, schema.as_str()), (IGNORE_FILE, ignored.as_str())]);
    let mut written = Vec::new();
    for (name, text) in files.filter(|(_, text)| !text.is_empty()) {
        let path = root.join(name);
        append(&path, text)
            .map_err(|error| Diagnostic::general(format!("cannot write {}: {error}", path.display())))?;
        written.push(path.to_string_lossy().into_owned());
    }
    if shared.output == Format::Json {
        ui.json(&document(json!({ "files": written })));
    } else {
        let lines: String = written.iter().map(|path| format!("{} {}\n", paint(GOOD, "wrote"), inert(path))).collect();
        let place = arguments.folder.as_ref().map(|it| format!(", in {}", inert(&it.to_string_lossy())));
        ui.result(&format!("{lines}\nTry it{}: reconcile apply --sandbox", place.unwrap_or_default()));
    }
    Ok(Exit::Done)
}

/// The text to add to the ignore file.
fn missing_patterns(path: &Path) -> String {
    let text = text_file::read(path).unwrap_or_default();
    let ends_its_line = text.ends_with('\n') || !path.metadata().is_ok_and(|file| file.len() > 0);
    let missing = IGNORED.iter().filter(|pattern| !text.lines().any(|line| line.trim() == **pattern));
    let lines: String = missing.map(|pattern| format!("{pattern}\n")).collect();
    if lines.is_empty() || ends_its_line { lines } else { format!("\n{lines}") }
}

fn append(path: &Path, text: &str) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    std::fs::File::options().append(true).create(true).open(path)?.write_all(text.as_bytes())
}
