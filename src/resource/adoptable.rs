//! What a provider implements, beside `Kind`, so that `adopt` can write specs for a kind.

use std::collections::HashSet;

use async_trait::async_trait;
use serde_json::Value;

use super::any_kind::Erased;
use super::{
    Change, Clients, Conversion, Convertible, Desired, Draft, Import, Live, ProviderError, Released, TerraformState,
};

/// Registered with `Registry::add_adoptable`. Identity, references, files, the check against the live
/// object and the records are all done for it.
#[async_trait]
pub trait Adoptable: Convertible {
    /// The paths, besides `KindInfo::parents`, whose text is or holds another resource's id, as
    /// `User:sa-abc123` does. Such an id is written as `$(Kind/name.id)`.
    const MENTIONS: &'static [&'static str] = &[];

    /// Listing it takes a right that a credential for the connection's other kinds may well lack. Discovery then
    /// skips it, unless it was asked for by name.
    const NEEDS_FURTHER_RIGHT: bool = false;

    /// Everything that the client reaches, as a person would declare it: no defaults. What is built in or
    /// internal is not given, or is given as `Draft::left_out`.
    ///
    /// `managed` holds the keys, ids and entries that are taken. Only an `Entries` kind must heed it.
    async fn discover(&self, client: &Self::Client, managed: &HashSet<String>) -> Result<Vec<Draft>, ProviderError>;

    /// The canonical value of a field as a spec writes it: `7d` for `604800000`, a list for a joined one.
    /// `None` if it cannot be copied into a spec.
    fn spell(&self, _path: &str, value: &str) -> Option<Value> {
        Some(value.into())
    }

    /// The edits that make a spec say what is live. Override it only where fields are not the spec's own paths.
    fn rewrite(&self, _spec: &Self::Spec, live: &Live, changes: &[Change]) -> Vec<Rewrite> {
        Rewrite::each(live, changes, |path, value| self.spell(path, value))
    }
}

/// A new value at a dotted path of a spec. Null removes what is there.
#[derive(Clone, Debug)]
pub struct Rewrite {
    pub path: String,
    pub value: Value,
}

impl Rewrite {
    /// For a kind whose fields are the spec's own paths. `spell` is as `Adoptable::spell`.
    pub fn each(live: &Live, changes: &[Change], spell: impl Fn(&str, &str) -> Option<Value>) -> Vec<Self> {
        let rewrite = |Change { path, .. }: &Change| {
            let value = match live.fields.contains_key(path) {
                true => spell(path, live.value(path)?)?,
                false => Value::Null,
            };
            Some(Self { path: path.clone(), value })
        };
        changes.iter().filter_map(rewrite).collect()
    }
}

/// `Adoptable`, with its types erased.
#[async_trait]
pub trait AnyAdoptable: Send + Sync {
    fn kind_name(&self) -> &'static str;
    fn mentions(&self, path: &str) -> bool;
    fn needs_further_right(&self) -> bool;
    async fn discover(&self, clients: &Clients, managed: &HashSet<String>) -> Result<Vec<Draft>, ProviderError>;
    /// The types that `convert` takes, for the manual.
    #[cfg(test)]
    fn terraform_types(&self) -> Vec<&'static str>;
    fn convert(&self, state: &TerraformState) -> Vec<Conversion>;
    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String>;
    fn rewrite(&self, desired: &Desired, live: &Live, changes: &[Change]) -> Vec<Rewrite>;
}

#[async_trait]
impl<K: Adoptable> AnyAdoptable for Erased<K> {
    fn kind_name(&self) -> &'static str {
        K::INFO.name
    }

    fn mentions(&self, path: &str) -> bool {
        K::MENTIONS.contains(&path)
    }

    fn needs_further_right(&self) -> bool {
        K::NEEDS_FURTHER_RIGHT
    }

    async fn discover(&self, clients: &Clients, managed: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        self.0.discover(clients.client()?, managed).await
    }

    #[cfg(test)]
    fn terraform_types(&self) -> Vec<&'static str> {
        K::TYPES.iter().flat_map(|declared| declared.names).copied().collect()
    }

    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        super::Instances::convert_all(state, K::TYPES, |instances| self.0.convert(instances))
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        self.0.imports(released)
    }

    fn rewrite(&self, desired: &Desired, live: &Live, changes: &[Change]) -> Vec<Rewrite> {
        desired.spec.downcast_ref().map_or_else(Vec::new, |spec| self.0.rewrite(spec, live, changes))
    }
}
