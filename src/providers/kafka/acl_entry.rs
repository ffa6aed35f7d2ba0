//! One ACL entry, and the sentence that stands for it in plans and in the state.

use std::borrow::Cow;
use std::fmt;

/// The four enumerated fields hold Kafka's own upper-case words, such as `TRANSACTIONAL_ID`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AclEntry {
    pub resource_type: String,
    pub resource_name: String,
    pub pattern_type: String,
    pub principal: String,
    pub host: String,
    pub operation: String,
    pub permission: String,
}

/// Reads as `allow User:sa-1 to read prefixed topic orders from 10.0.0.1`. A literal pattern and any host go unsaid.
impl fmt::Display for AclEntry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{} {} to {} ",
            self.permission.to_lowercase(),
            quoted(&self.principal),
            self.operation.to_lowercase()
        )?;
        if self.pattern_type != "LITERAL" {
            write!(f, "{} ", self.pattern_type.to_lowercase())?;
        }
        write!(f, "{} {}", self.resource_type.to_lowercase(), quoted(&self.resource_name))?;
        if self.host == "*" { Ok(()) } else { write!(f, " from {}", quoted(&self.host)) }
    }
}

impl AclEntry {
    pub fn parse(sentence: &str) -> Option<Self> {
        let words = words(sentence)?;
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let [permission, principal, "to", operation, rest @ ..] = words.as_slice() else { return None };
        let (pattern, resource, name, host) = match *rest {
            [resource, name] => ("literal", resource, name, "*"),
            [pattern, resource, name] => (pattern, resource, name, "*"),
            [resource, name, "from", host] => ("literal", resource, name, host),
            [pattern, resource, name, "from", host] => (pattern, resource, name, host),
            _ => return None,
        };
        Some(Self {
            resource_type: resource.to_uppercase(),
            resource_name: name.to_owned(),
            pattern_type: pattern.to_uppercase(),
            principal: (*principal).to_owned(),
            host: host.to_owned(),
            operation: operation.to_uppercase(),
            permission: permission.to_uppercase(),
        })
    }

    /// Whether its principal is like `User:12345`.
    pub fn is_for_a_number(&self) -> bool {
        self.principal.strip_prefix("User:").is_some_and(|name| name.parse::<u64>().is_ok())
    }

    /// Whether it concerns making delegation tokens for other users.
    pub fn is_about_tokens(&self) -> bool {
        self.resource_type == "USER" || self.operation.ends_with("_TOKENS")
    }

    /// A delete takes a filter, in which an empty field or one of these words matches other entries too.
    pub fn names_only_itself(&self) -> bool {
        let words = [&self.resource_type, &self.pattern_type, &self.operation, &self.permission];
        let exact_words = words.iter().all(|word| !matches!(word.as_str(), "" | "ANY" | "MATCH" | "UNKNOWN"));
        let exact_names = [&self.resource_name, &self.principal, &self.host].iter().all(|name| !name.trim().is_empty());
        exact_words && exact_names && !self.principal.starts_with("UserV2:")
    }
}

fn quoted(word: &str) -> Cow<'_, str> {
    let bare = !word.is_empty()
        && !word.contains(|letter: char| letter.is_whitespace() || letter.is_control() || letter == '"');
    if bare { word.into() } else { serde_json::Value::from(word).to_string().into() }
}

fn words(mut rest: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    while !rest.is_empty() {
        let length = if rest.starts_with('"') {
            let mut stream = serde_json::Deserializer::from_str(rest).into_iter::<String>();
            words.push(stream.next()?.ok()?);
            stream.byte_offset()
        } else {
            let word = rest.split(' ').next()?;
            words.push(word.to_owned());
            word.len()
        };
        rest = rest[length..].trim_start_matches(' ');
    }
    Some(words)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_entry_survives_its_sentence(
            principal in "(.|[ \"\\\\]){0,8}",
            resource_name in "from|to|(.|[ \"\n]){0,8}",
            host in "\\*|from|.{0,6}",
            pattern_type in "LITERAL|PREFIXED",
        ) {
            let [resource_type, operation, permission] = ["TRANSACTIONAL_ID", "READ", "DENY"].map(String::from);
            let entry = AclEntry { resource_type, resource_name, pattern_type, principal, host, operation, permission };
            prop_assert_eq!(AclEntry::parse(&entry.to_string()), Some(entry));
        }
    }
}
