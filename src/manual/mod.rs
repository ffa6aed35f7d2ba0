//! The parts of the manual that come from the code. `UPDATE_MANUAL=1 cargo test manual` rewrites them.

mod commands;
mod fields;
mod kinds;
mod terraform;

use std::fs;
use std::path::{Path, PathBuf};

const END: &str = "<!-- end -->";

/// A text that one page under `docs/` has between `<!-- name -->` and `<!-- end -->`.
struct Section {
    name: String,
    text: String,
}

struct Page {
    /// From `docs/`.
    path: String,
    text: String,
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("docs")
}

/// The text of each file under the folder that has this extension.
fn files(folder: &Path, extension: &str) -> Vec<(PathBuf, String)> {
    let paths = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(|it| it.unwrap().into_path());
    let paths = paths.filter(|path| path.extension().is_some_and(|ending| ending == extension));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn pages() -> Vec<Page> {
    let page = |(path, text): (PathBuf, String)| Page {
        path: path.strip_prefix(folder()).unwrap().to_string_lossy().replace('\\', "/"),
        text,
    };
    files(&folder(), "md").into_iter().map(page).collect()
}

fn opening(name: &str) -> String {
    format!("<!-- {name} -->\n")
}

/// The page as it should be.
fn filled(page: &Page, sections: &[Section]) -> String {
    let mut text = page.text.clone();
    let mut known = 0;
    for section in sections {
        let opening = opening(&section.name);
        let Some(start) = text.find(&opening).map(|at| at + opening.len()) else { continue };
        let length = text[start..].find(END).unwrap_or_else(|| panic!("{} lacks an {END}", page.path));
        text.replace_range(start..start + length, &section.text);
        known += 1;
    }
    let ends = text.lines().filter(|line| *line == END).count();
    assert_eq!(ends, known, "docs/{} has a generated section that the code does not know", page.path);
    text
}

fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| {
        let cells = cells.iter().map(|cell| cell.replace('\n', " ").replace('|', "\\|"));
        format!("| {} |\n", Vec::from_iter(cells).join(" | "))
    };
    let rows: String = rows.into_iter().map(line).collect();
    format!("| {} |\n|{}\n{rows}", header.join(" | "), "---|".repeat(header.len()))
}

#[test]
fn the_manual_says_what_the_code_does() {
    let (registry, pages) = (crate::providers::registry(), pages());
    let mut undescribed = Vec::new();
    let mut sections = kinds::sections(&registry, &mut undescribed);
    sections.extend(commands::sections(&mut undescribed));
    sections.extend(terraform::sections(&registry, &pages));

    let mut problems = Vec::from_iter(undescribed.iter().map(|it| format!("{it} has no description in the code")));
    for opening in sections.iter().map(|section| opening(&section.name)) {
        if pages.iter().filter(|page| page.text.contains(&opening)).count() != 1 {
            problems.push(format!("exactly one page under docs/ needs the lines {} and {END}", opening.trim()));
        }
    }
    for page in &pages {
        let text = filled(page, &sections);
        if text != page.text && std::env::var_os("UPDATE_MANUAL").is_some() {
            fs::write(folder().join(&page.path), text).unwrap();
        } else if text != page.text {
            problems.push(format!("docs/{} is stale: run UPDATE_MANUAL=1 cargo test manual", page.path));
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}
