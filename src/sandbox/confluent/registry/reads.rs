//! Lists, and reads of one version.

use std::collections::BTreeSet;

use serde_json::Value;

use super::store::{Answer, Registry, Subject, Version, canonical, context_of, no_subject, no_version};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;

const LARGEST_PAGE: usize = 1000;

impl Registry<'_> {
    /// Of the prefix's context. `:*:` stands for all contexts.
    fn under_prefix(&self, usual: &str) -> impl Iterator<Item = (String, Subject)> + use<> {
        let prefix = self.request.parameter("subjectPrefix").unwrap_or_else(|| usual.to_owned());
        self.all(View::Lagging).into_iter().filter(move |(name, _)| match prefix.strip_prefix(":*:") {
            Some(prefix) => name[context_of(name).len()..].starts_with(prefix),
            None => context_of(name) == context_of(canonical(&prefix)) && name.starts_with(canonical(&prefix)),
        })
    }

    pub fn list_subjects(&self) -> Value {
        let subjects = self.under_prefix(":*:");
        subjects
            .filter(|(_, subject)| !subject.versions(self.flag("deleted")).is_empty())
            .map(|(name, _)| name)
            .collect()
    }

    /// A context begins with its first schema, and not with its settings.
    pub fn list_contexts(&self) -> Value {
        let used = self.all(View::Lagging).into_iter().filter(|(_, subject)| subject.last_number > 0);
        let contexts = used.map(|(name, _)| context_of(&name).trim_matches(':').to_owned()).filter(|it| !it.is_empty());
        BTreeSet::from_iter(contexts.chain([".".into()])).into_iter().collect()
    }

    pub fn list_versions(&self) -> Value {
        let number = |name: &str| self.request.parameter(name).and_then(|text| text.parse::<usize>().ok());
        let (with_deleted, latest_only) = (self.flag("deleted"), self.flag("latestOnly"));
        let rows = self.under_prefix("").flat_map(|(name, subject)| {
            let versions = subject.versions(with_deleted);
            let skipped = if latest_only { versions.len().saturating_sub(1) } else { 0 };
            Vec::from_iter(versions.into_iter().skip(skipped).map(|version| version.row(&name)))
        });
        rows.skip(number("offset").unwrap_or(0)).take(number("limit").unwrap_or(usize::MAX).min(LARGEST_PAGE)).collect()
    }

    pub fn numbers(&self, name: &str) -> Answer {
        let subject = self.subject(name, View::Lagging);
        let versions = subject.versions(self.flag("deleted"));
        if versions.is_empty() { Err(no_subject(name)) } else { Ok(versions.iter().map(|it| it.number).collect()) }
    }

    fn find(&self, name: &str, number: &str, with_deleted: bool) -> Result<(String, Version), Reply> {
        let reach = self.reach(name);
        let found = reach.iter().find_map(|(name, it)| Some((name.clone(), it.version(number, with_deleted)?.clone())));
        found.ok_or_else(|| {
            if reach[0].1.versions(with_deleted).is_empty() { no_subject(name) } else { no_version(number) }
        })
    }

    pub fn read(&self, name: &str, number: &str) -> Answer {
        self.find(name, number, self.flag("deleted")).map(|(name, version)| version.row(&name))
    }

    pub fn referenced_by(&self, name: &str, number: &str) -> Answer {
        let (name, version) = self.find(name, number, true)?;
        Ok(self.referring_ids(&name, version.number, View::Lagging).into())
    }
}
