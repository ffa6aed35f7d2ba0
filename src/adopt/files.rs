//! The files that `adopt` writes. Each appears whole or not at all.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use tempfile::NamedTempFile;

use super::documents::{ascii_words, unique};
use crate::address::Address;
use crate::paths::{whole, with_slashes};
use crate::text_file;
use crate::yaml::{Diagnostic, Source};

/// A kind with more documents than this is split by the first word of their names.
const LARGE_FILE: usize = 100;
const SMALLEST_PART: usize = 10;
const LONGEST_STEM: usize = 120;

pub struct NewFile {
    pub path: PathBuf,
    pub text: String,
}

/// Hands out names that no file has. They are ASCII words alone, so none leads out of the folder.
pub struct OutFolder<'a> {
    folder: &'a Path,
    given: HashSet<PathBuf>,
}

impl<'a> OutFolder<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, given: HashSet::new() }
    }

    pub(super) fn path(&self) -> &'a Path {
        self.folder
    }

    pub(super) fn file(&mut self, stem: &str, ending: &str, text: String) -> NewFile {
        let [file] = self.files(stem, [(ending, text)]);
        file
    }

    /// Files whose names differ only in their endings.
    pub(super) fn files<const N: usize>(&mut self, stem: &str, texts: [(&str, String); N]) -> [NewFile; N] {
        let stem: String = ascii_words(stem, "-").to_lowercase().chars().take(LONGEST_STEM).collect();
        let path_of = |stem: &str, ending: &str| self.folder.join(format!("{stem}.{ending}"));
        let is_taken = |path: PathBuf, text: &str| {
            self.given.contains(&path) || (path.symlink_metadata().is_ok() && !holds(&path, text))
        };
        let stem = unique(&stem, "-", |stem| texts.iter().any(|(ending, text)| is_taken(path_of(stem, ending), text)));
        let files = texts.map(|(ending, text)| NewFile { path: path_of(&stem, ending), text });
        self.given.extend(files.iter().map(|file| file.path.clone()));
        files
    }

    /// One file for the connections, and one for each kind on each connection.
    pub(super) fn spec_files(&mut self, connections: &[&str], resources: &[(&Address, &str)]) -> Vec<NewFile> {
        let group = |address: &Address| format!("{} {}s", address.connection, kind_words(address));
        let part = |address: &Address| {
            format!("{} {}", group(address), address.name.split(['.', '-', '_']).next().unwrap_or_default())
        };
        let mut counts: HashMap<String, usize> = HashMap::new();
        for stem in resources.iter().flat_map(|(address, _)| [group(address), part(address)]) {
            *counts.entry(stem).or_default() += 1;
        }
        let mut sorted = resources.to_vec();
        sorted.sort();
        let mut stems: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for (address, text) in sorted {
            let apart = counts[&group(address)] > LARGE_FILE && counts[&part(address)] >= SMALLEST_PART;
            stems.entry(if apart { part(address) } else { group(address) }).or_default().push(text);
        }
        let connections = (!connections.is_empty()).then(|| ("connections".to_owned(), connections.to_vec()));
        let all = connections.into_iter().chain(stems);
        all.map(|(stem, documents)| self.file(&stem, "yaml", documents.join("---\n"))).collect()
    }
}

/// Whether an earlier run wrote just this.
fn holds(path: &Path, text: &str) -> bool {
    path.is_file() && text_file::read(path).is_ok_and(|content| content == text)
}

/// `Kafka Topic` for a `KafkaTopic`, and `Topic` if the name of its connection says `kafka` already.
fn kind_words(Address { kind, connection, .. }: &Address) -> String {
    let spaced = kind.chars().flat_map(|letter| letter.is_uppercase().then_some(' ').into_iter().chain([letter]));
    let words = spaced.collect::<String>().trim_start().to_owned();
    let is_said = |first: &str| ascii_words(connection, " ").split(' ').any(|word| word.eq_ignore_ascii_case(first));
    words.split_once(' ').filter(|(first, _)| is_said(first)).map_or(words.as_str(), |(_, rest)| rest).to_owned()
}

/// The way from a folder to a file, so that a spec in that folder finds it in any copy of the project.
pub(super) fn relative_to(folder: &Path, file: &Path) -> PathBuf {
    let is_plain = |path: &PathBuf| path.components().all(|step| step != Component::ParentDir);
    let Some(folder) = whole(folder).filter(is_plain) else {
        return file.to_owned();
    };
    let shared = folder.components().zip(file.components()).take_while(|(one, other)| one == other).count();
    let way = folder.components().skip(shared).map(|_| Component::ParentDir).chain(file.components().skip(shared));
    with_slashes(&way.collect::<PathBuf>())
}

impl NewFile {
    /// Writes all of them, or none.
    pub fn create_all(files: &[Self]) -> Result<(), Diagnostic> {
        let files: Vec<_> = files.iter().filter(|file| !holds(&file.path, &file.text)).collect();
        for (at, file) in files.iter().enumerate() {
            file.create().map_err(|error| {
                files[..at].iter().for_each(|written| drop(fs::remove_file(&written.path)));
                unwritable(&file.path, &error)
            })?;
        }
        Ok(())
    }

    fn create(&self) -> io::Result<()> {
        self.path.parent().map(fs::create_dir_all).transpose()?;
        staged(&self.path, self.text.as_bytes())?.persist_noclobber(&self.path)?;
        Ok(())
    }
}

/// Stages every file before it replaces any. A link is followed, and stays a link.
pub(super) fn replace_all(files: &[(Arc<Source>, Arc<Source>)]) -> Result<(), Diagnostic> {
    let stage = |before: &Source, after: &Source| {
        let path = before.path.canonicalize()?;
        let on_disk = fs::read(&path)?;
        let unchanged = text_file::decode(&on_disk).is_ok_and(|text| text == before.text);
        // What comes before the text is its byte order mark, which stays.
        let mark = on_disk.strip_suffix(before.text.as_bytes()).filter(|_| unchanged);
        let mark = mark.ok_or_else(|| io::Error::other("it is not UTF-8, or it changed during this run"))?;
        let file = staged(&path, &[mark, after.text.as_bytes()].concat())?;
        file.as_file().set_permissions(fs::metadata(&path)?.permissions())?;
        Ok((file, path))
    };
    let ready =
        files.iter().map(|(before, after)| stage(before, after).map_err(|error| unwritable(&before.path, &error)));
    for (file, path) in ready.collect::<Result<Vec<_>, _>>()? {
        file.persist(&path).map_err(|failure| unwritable(&path, &failure.error))?;
    }
    Ok(())
}

/// A hidden file beside `path`, with the permissions that any new file gets.
fn staged(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}

fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::general(format!("cannot write {}: {error}", path.display()))
        .help("fix that, and run this command again")
}
