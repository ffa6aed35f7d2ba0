//! Deleting a subject, which the registry refuses while any version of any subject refers to it.

use std::collections::{BTreeMap, BTreeSet};

use futures::future::try_join_all;
use reqwest::Method;

use super::client::{
    NO_SUBJECT, NO_VERSION, REFERRED_TO, SchemaRegistry, Version, lacks_route, unless, unless_unserved,
};
use super::schema::Schema;
use super::subject;
use crate::gate::DeletePermit;
use crate::resource::{Cascade, Dependent, Kind, ProviderError};

impl SchemaRegistry {
    /// The other subjects that refer to it.
    pub async fn referrers(&self, name: &str) -> Result<Cascade, ProviderError> {
        let ids = match self.referring_ids(name).await {
            Err(error) if lacks_route(&error) => {
                let notes = vec!["the registry does not say whether other subjects refer to it".into()];
                return Ok(Cascade { notes, ..Cascade::default() });
            }
            ids => ids?,
        };
        if ids.is_empty() {
            return Ok(Cascade::default());
        }
        // Each context counts its own ids, so only the references themselves tell whose they are.
        let refers = |row: &&Version| {
            let mut references = row.content.references.iter();
            ids.contains(&row.id) && references.any(|it| subject::resolve(&it.subject, &row.subject) == name)
        };
        let rows: Vec<_> = self.referring().await?.iter().filter(refers).collect();
        let mut numbers: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for row in rows.iter().filter(|row| row.subject != name) {
            numbers.entry(&row.subject).or_default().push(row.version.to_string());
        }
        let unseen =
            ids.iter().filter(|id| rows.iter().all(|row| row.id != **id)).map(|id| format!("with the id {id}"));
        let names = numbers.keys().map(|name| (*name).to_owned()).chain(unseen);
        let note =
            |(name, numbers): (&&str, &Vec<String>)| format!("`{name}` refers to it in version {}", numbers.join(", "));
        Ok(Cascade {
            objects: names.map(|name| Dependent { kind: Schema::INFO.name, id: name.clone(), name }).collect(),
            notes: numbers.iter().map(note).collect(),
            ..Cascade::default()
        })
    }

    async fn referring_ids(&self, name: &str) -> Result<BTreeSet<u64>, ProviderError> {
        let reads = self.numbers(name, false).await?.into_iter().map(|number| async move {
            let route = ["subjects", name, "versions", &number.to_string(), "referencedby"];
            let reply = unless(&[NO_SUBJECT, NO_VERSION], self.http.request(Method::GET, &route).send().await)?;
            reply.map_or(Ok(Vec::new()), |reply| reply.json::<Vec<u64>>())
        });
        Ok(try_join_all(reads.collect::<Vec<_>>()).await?.into_iter().flatten().collect())
    }

    async fn referring(&self) -> Result<&Vec<Version>, ProviderError> {
        let list = || async {
            let mut versions = unless_unserved(self.versions(true, false).await)?;
            versions.retain(|version| !version.content.references.is_empty());
            Ok(versions)
        };
        self.referring.get_or_try_init(list).await
    }

    pub async fn remove(&self, name: &str, permit: &DeletePermit) -> Result<(), ProviderError> {
        let refusal = match self.delete(name, permit).await {
            Err(error) if error.has_code(REFERRED_TO) => error,
            answer => return answer,
        };
        let Cascade { objects, notes, .. } = self.referrers(name).await?;
        if !objects.is_empty() || !notes.is_empty() {
            return Err(refusal.advising("delete the subjects that refer to it first"));
        }
        // Only its own later versions refer to it.
        for number in self.numbers(name, false).await?.into_iter().rev() {
            self.delete_version(name, number, permit).await?;
        }
        Ok(())
    }
}
