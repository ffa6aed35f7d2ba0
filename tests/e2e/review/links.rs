//! Every relative link in the repository's Markdown leads to a file, and to a heading if it names one.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::examples::files;
use crate::harness::Project;

#[derive(Default)]
struct Page {
    anchors: BTreeSet<String>,
    links: Vec<String>,
}

impl Page {
    fn read(path: &Path) -> Self {
        let mut page = Self::default();
        let mut heading = None;
        for event in Parser::new_ext(&fs::read_to_string(path).unwrap(), Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. }) => heading = Some(String::new()),
                Event::Text(text) | Event::Code(text) => heading.iter_mut().for_each(|heading| *heading += &text),
                Event::End(TagEnd::Heading(_)) => page.add_anchor(&heading.take().unwrap()),
                _ => {}
            }
        }
        page
    }

    /// GitHub drops a heading's punctuation, and numbers its repeats.
    fn add_anchor(&mut self, heading: &str) {
        let mut anchor = heading.to_lowercase().replace(' ', "-");
        anchor.retain(|it| it.is_alphanumeric() || "-_".contains(it));
        let repeats = (1..).map(|number| format!("{anchor}-{number}"));
        let free = std::iter::once(anchor.clone()).chain(repeats).find(|it| !self.anchors.contains(it));
        self.anchors.extend(free);
    }
}

/// `PAGE: LINK` for each link that leads nowhere.
fn broken_links(paths: &[PathBuf]) -> Vec<String> {
    let pages: BTreeMap<_, _> = paths.iter().map(|path| (path.canonicalize().unwrap(), Page::read(path))).collect();
    let resolves = |from: &Path, link: &str| {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let target = if file.is_empty() { Ok(from.to_owned()) } else { from.with_file_name(file).canonicalize() };
        target.is_ok_and(|it| anchor.is_empty() || pages.get(&it).is_some_and(|page| page.anchors.contains(anchor)))
    };
    let links = pages.iter().flat_map(|(path, page)| page.links.iter().map(move |link| (path, link)));
    let broken = links.filter(|(path, link)| !link.contains("://") && !resolves(path, link));
    broken.map(|(path, link)| format!("{}: {link}", path.display())).collect()
}

#[test]
fn every_relative_link_resolves() {
    let places = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "SECURITY.md", "docs", "specs", "benches", "tests"];
    let pages = places.map(|place| files(place, "md")).concat();
    assert!(pages.len() > 40, "found only {} pages", pages.len());
    let broken = broken_links(&pages);
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn a_missing_file_or_heading_is_noticed() {
    let folder = Project::empty();
    folder.write("a.md", "# A\n[1](#a) [2](b.md#the---flag-1) [3](b.md#a) ![4](c.svg) [5](https://example.com/#x)");
    folder.write("b.md", "# The `--flag`\n## The `--flag`?\n```\n# A\n```");
    let broken = broken_links(&[folder.path("a.md"), folder.path("b.md")]);
    let links: Vec<_> = broken.iter().map(|line| line.rsplit(' ').next().unwrap()).collect();
    assert_eq!(links, ["b.md#a", "c.svg"]);
}
