use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::project::PROJECT_FILE;
use crate::yaml::{Diagnostic, Node, Source, parse};

/// The documents of every spec file under the paths, each file once.
pub fn read(paths: &[PathBuf], problems: &mut Vec<Diagnostic>) -> Vec<Node> {
    let mut seen = HashSet::new();
    let mut documents = Vec::new();
    for path in paths {
        let (earlier_documents, earlier_problems) = (documents.len(), problems.len());
        let mut repeated = false;
        for file in list(path, problems) {
            if !seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())) {
                repeated = true;
                continue;
            }
            match Source::read(&file) {
                Ok(source) => documents.extend(parse(&source, problems)),
                Err(problem) => problems.push(problem),
            }
        }
        if documents.len() == earlier_documents && problems.len() == earlier_problems && !repeated {
            let problem = Diagnostic::general(format!("no specs in {}", path.display()));
            problems.push(
                problem.help("specs are *.yaml or *.yml files; to delete what is managed, use `reconcile destroy`"),
            );
        }
    }
    documents
}

pub fn holds_specs(path: &Path) -> bool {
    !list(path, &mut Vec::new()).is_empty()
}

fn list(path: &Path, problems: &mut Vec<Diagnostic>) -> Vec<PathBuf> {
    if !path.exists() {
        let problem = Diagnostic::general(format!("no specs: {} does not exist", path.display()));
        problems.push(problem.help("run from the project's folder, or name the specs with -f PATH"));
        return Vec::new();
    }
    if !path.is_dir() {
        return vec![path.to_owned()];
    }
    let visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let mut files = Vec::new();
    for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(visible) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_spec(entry.path()) => files.push(entry.into_path()),
            Ok(_) => {}
            Err(error) => problems.push(Diagnostic::general(format!("cannot read the specs: {error}"))),
        }
    }
    files
}

fn is_spec(path: &Path) -> bool {
    let yaml = path
        .extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("yaml") || ending.eq_ignore_ascii_case("yml"));
    yaml && !path.ends_with(PROJECT_FILE)
}
