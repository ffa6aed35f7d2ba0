//! The ARM id of a table's resource.

use std::fmt;

use super::{Place, TABLES, Table};
use crate::providers::azure::arm::Route;
use crate::resource::Dependent;

#[derive(Clone)]
pub struct Id {
    pub table: &'static Table,
    pub subscription: String,
    pub group: String,
    /// The name of the resource that it is a child of.
    above: Option<String>,
    pub name: String,
}

impl Id {
    pub fn in_group(table: &'static Table, subscription: &str, group: &str, name: &str) -> Self {
        Self { table, subscription: subscription.to_lowercase(), group: group.into(), above: None, name: name.into() }
    }

    pub fn child(&self, table: &'static Table, name: &str) -> Self {
        Self { table, above: Some(self.name.clone()), name: name.into(), ..self.clone() }
    }

    /// `holder` is the name of a group, or the id of a parent.
    pub fn within(table: &'static Table, subscription: &str, holder: &str, name: &str) -> Option<Self> {
        match table.parent() {
            Some(parent) => Some(Self::parse(parent, holder)?.child(table, name)),
            None => Some(Self::in_group(table, subscription, holder, name)),
        }
    }

    pub fn parse(table: &'static Table, id: &str) -> Option<Self> {
        let segments: Vec<_> = id.split('/').collect();
        let parsed = match (table.parent(), &segments[..]) {
            (None, ["", _, subscription, _, group, _, _, _, name]) => Self::in_group(table, subscription, group, name),
            (Some(parent), ["", _, subscription, _, group, _, _, _, above, _, name]) => {
                Self::in_group(parent, subscription, group, above).child(table, name)
            }
            _ => return None,
        };
        (!segments[1..].contains(&"") && parsed.is(id)).then_some(parsed)
    }

    pub fn of_any_table(id: &str) -> Option<Self> {
        TABLES.iter().find_map(|table| Self::parse(table, id))
    }

    pub fn is(&self, id: &str) -> bool {
        self.to_string().to_lowercase() == id.to_lowercase()
    }

    pub fn parent(&self) -> Option<Self> {
        Some(Self::in_group(self.table.parent()?, &self.subscription, &self.group, self.above.as_deref()?))
    }

    /// The value of its table's first row.
    pub fn holder(&self) -> String {
        self.parent().map_or_else(|| self.group.clone(), |parent| parent.to_string())
    }

    /// The list that it is in.
    pub fn collection(&self) -> Route {
        let service = self.table.service;
        let above = match self.parent() {
            Some(parent) => parent.route(),
            None => {
                Route::subscription(&self.subscription).group(&self.group).service(service.name, service.api_version)
            }
        };
        above.join(&[self.table.collection])
    }

    pub fn route(&self) -> Route {
        self.collection().join(&[&self.name])
    }

    /// What tells it from others of its kind in a subscription.
    pub fn key(&self) -> String {
        let key = match self.parent() {
            Some(parent) => format!("{}/{}", parent.key(), self.name),
            None if matches!(self.table.place, Place::GloballyNamed) => self.name.clone(),
            None => format!("{}/{}", self.group, self.name),
        };
        key.to_lowercase()
    }

    /// Azure takes one write at a time to a resource and its children.
    pub fn lane(&self) -> String {
        self.parent().as_ref().unwrap_or(self).to_string().to_lowercase()
    }

    pub fn dependent(&self) -> Dependent {
        Dependent { kind: self.table.kind, id: self.key(), name: self.name.clone() }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.route().id())
    }
}
