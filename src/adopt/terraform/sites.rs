//! Finds or makes the connection for each place that Terraform's instances live in.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use crate::adopt::documents::{ascii_words, document_name, reserve};
use crate::adopt::tree;
use crate::engine::Engine;
use crate::environment;
use crate::resource::{Draft, KindInfo, Placeholder, Site, TerraformState};
use crate::spec::ConnectionSpec;
use crate::yaml::{Offline, Span};

pub struct Sites<'e> {
    engine: &'e Engine<'e>,
    /// By the address of an instance.
    aliases: HashMap<&'e str, &'e str>,
    needs: Vec<Need>,
}

struct Need {
    site: Site,
    /// The provider block, where nothing else tells one place from another.
    alias: Option<String>,
    /// The connection types that serve every kind found there.
    types: Vec<&'static str>,
}

pub struct Connection {
    pub name: String,
    pub scope: Option<String>,
    /// Its spec, unless it is declared already.
    pub new: Option<Value>,
    /// The variables that its spec needs and that are not set.
    pub unset: Vec<String>,
}

impl<'e> Sites<'e> {
    pub fn new(engine: &'e Engine<'e>, state: &'e TerraformState) -> Self {
        let instances = state.instances.iter();
        let aliases =
            instances.filter_map(|instance| Some((instance.address.as_str(), instance.provider_alias.as_deref()?)));
        Self { engine, aliases: aliases.collect(), needs: Vec::new() }
    }

    /// The site's position in what `resolve` returns.
    pub fn add(&mut self, mut site: Site, info: &KindInfo, draft: &Draft) -> usize {
        site.spec = tree::pruned(site.spec);
        let is_vague = site.scope.is_none() && fields(&site.spec).any(|(_, value)| is_setting(value));
        let alias = draft.sources.first().and_then(|source| self.aliases.get(source.as_str())).filter(|_| is_vague);
        let alias = alias.map(|alias| (*alias).to_owned());
        let is_same = |need: &Need| {
            let other = &need.site;
            (other.connection_type, &other.name, &other.scope, &need.alias)
                == (site.connection_type, &site.name, &site.scope, &alias)
        };
        let Some(at) = self.needs.iter().position(is_same) else {
            self.needs.push(Need { site, alias, types: info.connections.to_vec() });
            return self.needs.len() - 1;
        };
        let need = &mut self.needs[at];
        need.types.retain(|served| info.connections.contains(served));
        for (key, value) in fields(&site.spec) {
            if need.site.spec.get(key).is_none_or(is_setting) {
                need.site.spec[key] = value.clone();
            }
        }
        at
    }

    pub fn resolve(self) -> Vec<Connection> {
        let mut names: HashSet<_> = self.engine.specs.connections.keys().cloned().collect();
        self.needs.iter().map(|need| self.connection(need, &mut names)).collect()
    }

    fn connection(&self, need: &Need, names: &mut HashSet<String>) -> Connection {
        let Need { site, alias, types } = need;
        let name = document_name(&alias.iter().fold(site.name.clone(), |name, alias| format!("{name}-{alias}")));
        let mut unset = Vec::new();
        let mut spec = json!({ "type": site.connection_type });
        for (key, value) in fields(&site.spec) {
            spec[key] = match Placeholder::of(value) {
                Some(Placeholder::Setting { variable, example }) => {
                    let variable = ascii_words(&format!("{variable} {}", alias.as_deref().unwrap_or_default()), "_")
                        .to_uppercase();
                    environment::variable(&variable).map(Value::from).unwrap_or_else(|| {
                        // Two places that are still unnamed must not pass for one.
                        let example = example.replacen(".invalid", &format!("-{}.invalid", names.len()), 1);
                        let setting = Placeholder::setting(&variable, &example);
                        unset.push(variable);
                        setting
                    })
                }
                _ => value.clone(),
            };
        }
        let scope = site.scope.clone().or_else(|| self.scope_of(site, &spec).filter(|_| unset.is_empty()));

        let scopes = self.engine.scopes(&[]);
        let declared = || self.engine.specs.connections.values();
        let of_its_type = || declared().filter(|connection| connection.connection_type.name() == site.connection_type);
        let found: Option<&ConnectionSpec> = match &scope {
            Some(scope) => of_its_type()
                .chain(declared().filter(|connection| types.contains(&connection.connection_type.name())))
                .find(|connection| scopes.scope(connection).as_ref() == Some(scope)),
            None => of_its_type().find(|connection| connection.name == name).or_else(|| {
                let is_the_only = alias.is_none() && !unset.is_empty() && of_its_type().count() == 1;
                // Where the state says nothing at all about the place, a declared connection beats a new one.
                of_its_type().next().filter(|_| is_the_only || fields(&site.spec).next().is_none())
            }),
        };
        match found {
            Some(connection) => Connection {
                name: connection.name.clone(),
                scope: scopes.scope(connection),
                new: None,
                unset: Vec::new(),
            },
            None => Connection { name: reserve(&name, "-", names), scope, new: Some(spec), unset },
        }
    }

    fn scope_of(&self, site: &Site, spec: &Value) -> Option<String> {
        let connection_type =
            self.engine.registry.connection_types.iter().find(|known| known.name() == site.connection_type)?;
        let mut node = tree::to_node(spec, &Span::nowhere());
        node.take("type");
        connection_type.scope(connection_type.decode(&node, &Offline).ok()?.as_ref())
    }
}

fn fields(spec: &Value) -> impl Iterator<Item = (&String, &Value)> {
    spec.as_object().into_iter().flatten()
}

fn is_setting(value: &Value) -> bool {
    matches!(Placeholder::of(value), Some(Placeholder::Setting { .. }))
}
