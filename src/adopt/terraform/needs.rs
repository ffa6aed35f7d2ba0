//! Tells apart the places that Terraform's instances live in, and names them.

use serde_json::{Map, Value};

use crate::adopt::documents::{ascii_words, document_name};
use crate::adopt::tree;
use crate::resource::{KindInfo, Placeholder, Site};

/// The places that need a connection.
#[derive(Default)]
pub struct Needs(pub Vec<Need>);

/// One place that needs a connection, such as a cluster.
pub struct Need {
    /// Its spec has no credentials.
    pub site: Site,
    /// The connection types that serve every kind found there.
    pub types: Vec<&'static str>,
    /// Each set of credentials that the state has for it, and how many drafts use that.
    sign_ins: Vec<(Map<String, Value>, usize)>,
}

/// Where a draft is, and how it signs in there.
#[derive(Clone, Copy)]
pub struct Ticket {
    pub need: usize,
    sign_in: Option<usize>,
}

impl Needs {
    /// Sites of one place fill each other's gaps.
    pub fn add(&mut self, mut site: Site, info: &KindInfo) -> Ticket {
        let mut spec = tree::pruned(site.spec.take()).as_object().cloned().unwrap_or_default();
        let credentials = site.credentials.iter().filter_map(|(field, _)| spec.shift_remove_entry(*field));
        let credentials: Map<_, _> = credentials.collect();
        let is_same = |Need { site: other, .. }: &Need| {
            (other.connection_type, &other.id, &other.scope) == (site.connection_type, &site.id, &site.scope)
                && (site.scope.is_some() || other.provider == site.provider)
        };
        let at = self.0.iter().position(is_same).unwrap_or_else(|| {
            self.0.push(Need { site, types: info.connections.to_vec(), sign_ins: Vec::new() });
            self.0.len() - 1
        });
        let need = &mut self.0[at];
        need.types.retain(|served| info.connections.contains(served));
        for (key, value) in spec {
            if need.site.spec.get(&key).is_none_or(is_setting) {
                need.site.spec[key] = value;
            }
        }
        Ticket { need: at, sign_in: (!credentials.is_empty()).then(|| need.count(credentials)) }
    }

    /// Whether the draft has other credentials than those that its connection gets.
    pub fn is_outvoted(&self, ticket: Ticket) -> bool {
        ticket.sign_in.is_some() && ticket.sign_in != self.0[ticket.need].most_used()
    }

    fn others<'n>(&'n self, need: &'n Need) -> impl Iterator<Item = &'n Need> {
        self.0
            .iter()
            .filter(|other| !std::ptr::eq(*other, need) && other.site.connection_type == need.site.connection_type)
    }

    /// The words that tell its variables from those of other places. Without them it reads the provider's own.
    pub fn qualifier(&self, need: &Need) -> Option<String> {
        let Site { provider, label, id, scope, .. } = &need.site;
        let shares_block = |other: &Need| other.site.provider == *provider;
        let rivals = self.others(need).filter(|other| other.is_incomplete());
        let rivals: Vec<_> = rivals.filter(|other| !(shares_block(other) && need.inherits_sign_in())).collect();
        if rivals.iter().any(|other| shares_block(other)) {
            return label.clone().or_else(|| id.clone());
        }
        // Nothing would show that the provider's own variable names another server than the alias does.
        let is_unchecked_alias = provider.alias.is_some() && scope.is_none() && need.lacks_a_setting();
        need.block_words().filter(|_| !rivals.is_empty() || is_unchecked_alias)
    }

    pub fn name(&self, need: &Need) -> String {
        let Site { name, label, id, scope, provider, .. } = &need.site;
        let is_one_of_several = self.others(need).next().is_some();
        let block_tells = self.others(need).all(|other| other.site.provider != *provider)
            && (is_one_of_several || (provider.alias.is_some() && (id.is_some() || need.lacks_a_setting())));
        let after_name = |words: &str| format!("{name}-{words}");
        let name = (label.as_ref().map(|label| label.to_lowercase()))
            .or_else(|| need.block_words().filter(|_| block_tells).map(|words| after_name(&words)))
            .or_else(|| id.clone())
            .or_else(|| scope.as_deref().filter(|_| is_one_of_several).map(after_name))
            .unwrap_or_else(|| name.clone());
        document_name(&name)
    }
}

impl Need {
    fn count(&mut self, credentials: Map<String, Value>) -> usize {
        let at = self.sign_ins.iter().position(|(other, _)| *other == credentials).unwrap_or_else(|| {
            self.sign_ins.push((credentials, 0));
            self.sign_ins.len() - 1
        });
        self.sign_ins[at].1 += 1;
        at
    }

    fn most_used(&self) -> Option<usize> {
        (0..self.sign_ins.len()).rev().max_by_key(|at| self.sign_ins[*at].1)
    }

    /// The fields with which most of its instances sign in.
    pub fn credentials(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.most_used().into_iter().flat_map(|at| &self.sign_ins[at].0)
    }

    pub fn inherits_sign_in(&self) -> bool {
        let inherited = self.site.inherits.as_ref().map_or(&[][..], |inheritance| inheritance.fields);
        self.site.credentials.iter().any(|(field, _)| inherited.contains(field))
    }

    fn lacks_a_setting(&self) -> bool {
        self.site.spec.as_object().into_iter().flatten().any(|(_, value)| is_setting(value))
    }

    fn is_incomplete(&self) -> bool {
        self.lacks_a_setting() || (self.sign_ins.is_empty() && !self.site.credentials.is_empty())
    }

    fn block_words(&self) -> Option<String> {
        let provider = &self.site.provider;
        let words = provider.modules.iter().chain(&provider.alias);
        let words: Vec<_> =
            words.map(|word| if word.contains('[') { ascii_words(word, "-") } else { word.clone() }).collect();
        (!words.is_empty()).then(|| words.join("-"))
    }
}

fn is_setting(value: &Value) -> bool {
    matches!(Placeholder::of(value), Some(Placeholder::Setting { .. }))
}
