//! Finds or makes the connection for each place that Terraform's instances live in.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Value, json};

use super::needs::{Need, Needs};
use super::{Unset, declared};
use crate::adopt::documents::{ascii_words, reserve};
use crate::adopt::tree;
use crate::engine::Engine;
use crate::environment;
use crate::resource::{Credential, Inheritance, Placeholder, Site};
use crate::secret::Text;
use crate::spec::ConnectionSpec;
use crate::yaml::{Offline, Span};

/// A connection with this field needs no other credential.
const OAUTH: &str = "oauth";

pub struct Connection {
    pub name: String,
    pub scope: Option<String>,
    /// Its spec, unless it is declared already.
    pub new: Option<Value>,
    pub unset: Vec<Unset>,
    /// The values with which it signs in, as far as they are known.
    pub credentials: Vec<String>,
}

pub struct Sites<'e> {
    engine: &'e Engine<'e>,
    needs: &'e Needs,
    /// The ids of the keys that a spec can refer to.
    key_ids: HashSet<&'e str>,
    names: HashSet<String>,
    qualifiers: HashSet<String>,
    /// By the position of the need.
    connections: BTreeMap<usize, Connection>,
}

impl<'e> Sites<'e> {
    /// One connection for each need, in their order.
    pub fn resolve(engine: &'e Engine<'e>, needs: &'e Needs, key_ids: HashSet<&'e str>) -> Vec<Connection> {
        let names = engine.specs.connections.keys().cloned().collect();
        let mut sites =
            Self { engine, needs, key_ids, names, qualifiers: HashSet::new(), connections: BTreeMap::new() };
        let mut heirs_last: Vec<_> = needs.0.iter().enumerate().collect();
        heirs_last.sort_by_key(|(_, Need { site, .. })| {
            site.inherits.as_ref().is_some_and(|it| it.from != site.connection_type)
        });
        for (at, need) in heirs_last {
            let connection = sites.connection(need);
            sites.connections.insert(at, connection);
        }
        sites.connections.into_values().collect()
    }

    fn connection(&mut self, need: &Need) -> Connection {
        let site = &need.site;
        // Different blocks, such as a module and an alias of one name, may come to the same words.
        let qualifier = self.needs.qualifier(need).map(|words| {
            let own = reserve(&variable(&[&site.name, &words]), "_", &mut self.qualifiers);
            own[variable(&[&site.name]).len()..].to_owned()
        });
        let (mut spec, unset) = self.with_settings(site, qualifier.as_deref());
        let scope = site.scope.clone().or_else(|| self.scope_of(site, &spec).filter(|_| unset.is_empty()));
        if let Some(found) = self.declared(need, scope.as_ref(), qualifier.is_none()) {
            return self.reuse(found, need);
        }
        need.credentials().for_each(|(field, value)| spec[field] = value.clone());
        let ancestor = site.inherits.as_ref().and_then(|inheritance| self.inherited(inheritance));
        for (field, value) in ancestor.iter().flatten() {
            if spec.get(field).is_none() && (*field != OAUTH || need.credentials().next().is_none()) {
                spec[field] = value.clone();
            }
        }
        let name = reserve(&self.needs.name(need), "-", &mut self.names);
        let mut connection = Connection { name, scope, new: None, unset, credentials: Vec::new() };
        let qualifier = qualifier.filter(|_| ancestor.is_none() || !need.inherits_sign_in());
        self.sign_in(need, qualifier.as_deref(), &mut spec, &mut connection);
        Connection { new: Some(spec), ..connection }
    }

    /// The spec with what the variables say of the place, and those of them that are not set.
    fn with_settings(&self, site: &Site, qualifier: Option<&str>) -> (Value, Vec<Unset>) {
        let (mut spec, mut unset) = (json!({ "type": site.connection_type }), Vec::new());
        for (key, value) in site.spec.as_object().into_iter().flatten() {
            spec[key] = match Placeholder::of(value) {
                Some(Placeholder::Setting { variable: usual, example }) => {
                    let name = variable(&[usual, qualifier.unwrap_or_default()]);
                    environment::variable(&name).map(Value::from).unwrap_or_else(|| {
                        // Two places that are still unnamed must not pass for one.
                        let example = example.replacen(".invalid", &format!("-{}.invalid", self.names.len()), 1);
                        unset.push(Unset::Place(name.clone()));
                        Placeholder::setting(&name, &example)
                    })
                }
                _ => value.clone(),
            };
        }
        (spec, unset)
    }

    fn of_type(&self, connection_type: &str) -> impl Iterator<Item = &'e ConnectionSpec> {
        self.engine.specs.connections.values().filter(move |it| it.connection_type.name() == connection_type)
    }

    /// `may_be_any` says that nothing tells the place from others of its type.
    fn declared(&self, need: &Need, scope: Option<&String>, may_be_any: bool) -> Option<&'e ConnectionSpec> {
        let of_its_type = || self.of_type(need.site.connection_type);
        if let Some(scope) = scope {
            let scopes = self.engine.scopes(&[]);
            let serving = need.types.iter().flat_map(|served| self.of_type(served));
            return of_its_type().chain(serving).find(|connection| scopes.scope(connection).as_ref() == Some(scope));
        }
        let name = self.needs.name(need);
        let names_its_id = |it: &&ConnectionSpec| {
            need.site.id.is_some()
                && it.spec.entries().iter().any(|entry| entry.node.as_str() == need.site.id.as_deref())
        };
        of_its_type().find(names_its_id).or_else(|| of_its_type().find(|it| it.name == name)).or_else(|| {
            let is_anothers = |it: &ConnectionSpec| self.needs.0.iter().any(|other| self.needs.name(other) == it.name);
            let free: Vec<_> = of_its_type().filter(|connection| !is_anothers(connection)).collect();
            // Where the state says nothing at all about the place, a declared connection beats a new one.
            free.first().copied().filter(|_| may_be_any && (free.len() == 1 || need.site.spec.is_null()))
        })
    }

    fn reuse(&self, found: &ConnectionSpec, need: &Need) -> Connection {
        let (name, scope) = (found.name.clone(), self.engine.scopes(&[]).scope(found));
        let mut connection = Connection { name, scope, new: None, unset: Vec::new(), credentials: Vec::new() };
        let mut variables = declared::secret_names(&found.spec);
        let falls_back = found.connection_type.name() == need.site.connection_type && found.spec.get(OAUTH).is_none();
        for (field, usual) in need.site.credentials {
            match found.spec.get(field) {
                Some(node) => connection.credentials.extend(node.as_str().map(String::from)),
                None if falls_back => variables.push(first_set(usual).to_owned()),
                None => {}
            }
        }
        for variable in variables {
            connection.credentials.extend(self.read(&variable, &mut connection.unset));
        }
        if connection.credentials.is_empty() && found.spec.get(OAUTH).is_none() {
            let in_state = need.credentials().filter_map(|(_, value)| match Placeholder::of(value)? {
                Placeholder::Secret(value) => value.map(String::from),
                _ => None,
            });
            connection.credentials.extend(in_state);
        }
        connection
    }

    /// The fields of the connection for the same provider block, or else of the only one of that type.
    fn inherited(&self, Inheritance { from, provider, fields }: &Inheritance) -> Option<Vec<(&'static str, Value)>> {
        let is_its = |Need { site, .. }: &Need| site.connection_type == *from && site.provider == *provider;
        let ancestor = self.needs.0.iter().position(is_its).and_then(|at| self.connections.get(&at));
        let of_declared =
            |found| fields.iter().filter_map(|field| Some((*field, declared::copy(found, field)?))).collect();
        match ancestor {
            Some(Connection { new: Some(spec), .. }) => {
                Some(fields.iter().filter_map(|field| Some((*field, spec.get(field)?.clone()))).collect())
            }
            Some(Connection { name, .. }) => self.engine.specs.connections.get(name).map(of_declared),
            None => self.of_type(from).next().filter(|_| self.of_type(from).count() == 1).map(of_declared),
        }
    }

    /// Settles where a new connection gets the credentials that the state lacks.
    fn sign_in(&self, need: &Need, qualifier: Option<&str>, spec: &mut Value, connection: &mut Connection) {
        let is_lacking = |(field, _): &&Credential| spec.get(field).is_none() && spec.get(OAUTH).is_none();
        let lacking: Vec<_> = need.site.credentials.iter().filter(is_lacking).collect();
        let mut values = Vec::new();
        for (field, usual) in lacking {
            let own = qualifier.map(|qualifier| variable(&[&need.site.name, qualifier, field]));
            values.extend(
                self.read(own.as_deref().unwrap_or(first_set(usual)), &mut connection.unset).map(|it| (field, it)),
            );
            own.into_iter().for_each(|own| spec[field] = Placeholder::Variable(&own).into());
        }
        // The variables hold a key that is managed too, and would not follow its rotation.
        let is_managed = values.iter().any(|(_, value)| self.key_ids.contains(value.as_str()));
        if is_managed && need.site.id.is_some() && !need.inherits_sign_in() {
            values.iter().for_each(|(field, value)| spec[field] = Placeholder::secret(Some(value)));
        }
        connection.credentials.extend(values.into_iter().map(|(_, value)| value));
    }

    /// The sandbox needs no credential.
    fn read(&self, variable: &str, unset: &mut Vec<Unset>) -> Option<String> {
        let value = Text::from_environment(variable).reveal().ok().map(String::from);
        unset.extend(
            (value.is_none() && self.engine.context.sandbox.is_none()).then(|| Unset::Credential(variable.to_owned())),
        );
        value
    }

    fn scope_of(&self, site: &Site, spec: &Value) -> Option<String> {
        let connection_type =
            self.engine.registry.connection_types.iter().find(|known| known.name() == site.connection_type)?;
        let mut node = tree::to_node(spec, &Span::nowhere());
        node.take("type");
        connection_type.scope(connection_type.decode(&node, &Offline).ok()?.as_ref())
    }
}

fn variable(words: &[&str]) -> String {
    ascii_words(&words.join(" "), "_").to_uppercase()
}

/// The first of these variables that is set, or else the first.
fn first_set<'v>(variables: &[&'v str]) -> &'v str {
    let set = variables.iter().find(|variable| Text::from_environment(variable).reveal().is_ok());
    set.or(variables.first()).copied().unwrap_or_default()
}
