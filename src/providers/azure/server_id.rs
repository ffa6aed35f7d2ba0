use std::fmt;

use super::arm::{POSTGRES, Route};
use crate::resource::{FieldError, Parent, ProviderError};

/// The ARM id of a flexible server.
#[derive(Clone)]
pub struct ServerId {
    pub subscription: String,
    pub group: String,
    /// In lower case. It is unique across Azure.
    pub name: String,
}

impl ServerId {
    pub fn new(subscription: &str, group: &str, name: &str) -> Self {
        Self { subscription: subscription.to_lowercase(), group: group.to_owned(), name: name.to_lowercase() }
    }

    /// The server of an id, and the segments that follow it.
    fn split(id: &str) -> Option<(Self, usize)> {
        let segments: Vec<_> = id.trim().trim_end_matches('/').strip_prefix('/')?.split('/').collect();
        let [first, subscription, second, group, third, provider, fourth, name, ref rest @ ..] = segments[..] else {
            return None;
        };
        let words = [first, second, third, provider, fourth];
        let expected = ["subscriptions", "resourceGroups", "providers", POSTGRES, "flexibleServers"];
        let fits = words.iter().zip(expected).all(|(word, expected)| word.eq_ignore_ascii_case(expected));
        (fits && !segments.contains(&"")).then(|| (Self::new(subscription, group, name), rest.len()))
    }

    pub fn parse(id: &str) -> Option<Self> {
        Self::split(id).filter(|(_, rest)| *rest == 0).map(|(server, _)| server)
    }

    /// The server that a database, a rule or an endpoint is under.
    pub fn above(child: &str) -> Option<Self> {
        Self::split(child).map(|(server, _)| server)
    }

    pub fn require(id: &str) -> Result<Self, ProviderError> {
        Self::parse(id).ok_or_else(|| ProviderError::refused(format!("`{id}` is not the id of a server")))
    }

    pub fn route(&self) -> Route {
        Route::subscription(&self.subscription).group(&self.group).postgres().join(&["flexibleServers", &self.name])
    }

    pub fn child(&self, collection: &str, name: &str) -> Route {
        self.route().join(&[collection, name])
    }
}

impl PartialEq for ServerId {
    fn eq(&self, other: &Self) -> bool {
        (&self.subscription, &self.name) == (&other.subscription, &other.name)
            && self.group.to_lowercase() == other.group.to_lowercase()
    }
}

impl fmt::Display for ServerId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.route().id())
    }
}

/// A field that takes a `PostgresServer`'s name or a server's id.
pub const fn server_field(path: &'static str) -> Parent {
    Parent { path, kind: "PostgresServer", output: "id" }
}

pub fn check_server(path: &str, value: &str) -> Option<FieldError> {
    ServerId::parse(value).is_none().then(|| {
        let form = ServerId::new("…", "…", "…");
        FieldError::new(
            path,
            format!("`{value}` is neither a PostgresServer in the specs nor an id of the form {form}"),
        )
    })
}

/// The key of something that a server holds.
pub fn child_key(server: &str, name: &str) -> String {
    format!("{}/{name}", ServerId::parse(server).map_or_else(|| server.to_owned(), |server| server.name))
}
