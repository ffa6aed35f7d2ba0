use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

/// `Kind/name@connection`: how people name a resource. It is a label, not an identity.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Address {
    pub kind: String,
    pub name: String,
    pub connection: String,
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}@{}", self.kind, self.name, self.connection)
    }
}

impl From<Address> for String {
    fn from(address: Address) -> Self {
        address.to_string()
    }
}

impl TryFrom<String> for Address {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match Self::split(&text) {
            Some((kind, name, Some(connection))) => {
                Ok(Self { kind: kind.into(), name: name.into(), connection: connection.into() })
            }
            _ => Err(format!("`{text}` is not of the form Kind/name@connection")),
        }
    }
}

impl Address {
    /// Kind, name and, if it is given, connection.
    pub fn split(text: &str) -> Option<(&str, &str, Option<&str>)> {
        let (kind, rest) = text.split_once('/')?;
        let (name, connection) =
            rest.rsplit_once('@').map_or((rest, None), |(name, connection)| (name, Some(connection)));
        (!kind.is_empty() && !name.is_empty()).then_some((kind, name, connection))
    }

    /// That of the same kind and connection under another name, such as its remote one.
    pub fn named(&self, name: &str) -> Self {
        Self { kind: self.kind.clone(), name: name.to_owned(), connection: self.connection.clone() }
    }

    /// `Kind/name`.
    pub fn short(&self) -> String {
        format!("{}/{}", self.kind, self.name)
    }
}

/// An address or a glob from the command line. `@connection` may be left out.
#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    glob: WildMatch,
}

impl Pattern {
    pub fn matches(&self, address: &Address) -> bool {
        self.glob.matches(&address.short()) || (self.text.contains('@') && self.glob.matches(&address.to_string()))
    }

    pub fn any_matches(patterns: &[Self], address: &Address) -> bool {
        patterns.iter().any(|pattern| pattern.matches(address))
    }

    /// Whether it is meant to name one resource.
    pub fn is_exact(&self) -> bool {
        !self.text.contains(['*', '?'])
    }
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if !text.contains(['/', '*']) {
            return Err(format!("write Kind/name or a glob, such as 'KafkaTopic/{text}' or '{text}/*'"));
        }
        Ok(Self { text: text.to_owned(), glob: WildMatch::new(text) })
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}
