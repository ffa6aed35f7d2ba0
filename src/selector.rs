//! Labels, and `KEY=GLOB`, which picks resources by a label or by their file.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use wildmatch::WildMatch;

/// The key that stands for a resource's file.
pub const FILE: &str = "file";

pub type Labels = BTreeMap<String, String>;

#[derive(Clone, Debug)]
pub struct Selector {
    pub key: String,
    glob: WildMatch,
}

impl Selector {
    /// `file` is relative to the project, with `/`. A folder stands for all that is under it.
    pub fn fits(&self, labels: &Labels, file: &str) -> bool {
        if self.key != FILE {
            return labels.get(&self.key).is_some_and(|value| self.glob.matches(value));
        }
        let folders = file.match_indices('/').map(|(at, _)| &file[..at]);
        !file.is_empty() && folders.chain([file]).any(|path| self.glob.matches(path))
    }

    pub fn all_fit(selectors: &[Self], labels: &Labels, file: &str) -> bool {
        selectors.iter().all(|selector| selector.fits(labels, file))
    }
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let pair = text.split_once('=').filter(|(key, _)| !key.trim().is_empty());
        let (key, glob) = pair.ok_or("write KEY=GLOB, such as team=payments or file=specs/payments")?;
        let (key, glob) = (key.trim(), glob.trim());
        // On every system, so that an overlay written on Windows picks the same files in CI.
        let path = glob.replace('\\', "/");
        let glob = if key == FILE { path.trim_start_matches("./").trim_end_matches('/') } else { glob };
        Ok(Self { key: key.to_owned(), glob: WildMatch::new(glob) })
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}={}", self.key, self.glob)
    }
}
