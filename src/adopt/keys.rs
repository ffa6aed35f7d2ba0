//! Credentials that are a managed key's become references to it, so that a rotation reaches what uses them.

use serde_json::Value;

use super::references::{Directory, literal};
use super::tree;
use crate::address::Address;
use crate::resource::Placeholder;
use crate::secret::{Text, is_secret};

/// The words of a JAAS setting, besides the name of its class.
const JAAS_WORDS: [&str; 3] = ["required", "username", "password"];

pub struct Key {
    pub address: Address,
    pub id: String,
    /// The name of the output that is its secret.
    pub output: String,
    /// Withheld if it is sealed, and the state key is not at hand.
    pub secret: Text,
}

#[derive(Default)]
pub struct Keys(pub Vec<Key>);

impl Keys {
    /// The spec of `user`, with references in place of the keys whose secrets it holds. An id without its secret stays
    /// as it is, or a rotation would part the two. So does anything on the key's own connection, which the key may need.
    pub fn referred_to(&self, user: &Address, spec: &Value, directory: &Directory) -> Value {
        let connection = if user.connection.is_empty() { &user.name } else { &user.connection };
        let on_another = |key: &&Key| key.address.connection != *connection;
        let references = self.0.iter().filter(on_another).filter_map(|key| {
            let secret = key.secret.reveal().ok().filter(|secret| tree::holds(spec, secret))?;
            let (to_secret, to_id) =
                (directory.reference(&key.address, &key.output)?, directory.reference(&key.address, "id")?);
            Some([(secret, to_secret), (key.id.as_str(), to_id)])
        });
        let references: Vec<_> = references.flatten().collect();
        let mut spec = spec.clone();
        if !references.is_empty() {
            replace_in(&mut spec, &references);
        }
        spec
    }
}

fn replace_in(spec: &mut Value, references: &[(&str, String)]) {
    for value in spec.as_object_mut().into_iter().flat_map(|map| map.values_mut()) {
        let written = match (Placeholder::of(value), value.as_str()) {
            (Some(Placeholder::Secret(Some(text))), _) => expression(text, references, is_scaffolding),
            (None, Some(text)) => expression(text, references, |rest| !is_secret("", rest)),
            (None, None) => {
                replace_in(value, references);
                None
            }
            (Some(_), _) => None,
        };
        if let Some(written) = written {
            *value = Placeholder::Expression(&written).into();
        } else if let Some(text) = value.as_str().filter(|text| references.iter().any(|(it, _)| text.contains(it))) {
            *value = Placeholder::secret(Some(text));
        }
    }
}

/// The text with each value replaced by its reference, if it holds any and all the rest of it may be written.
fn expression(text: &str, references: &[(&str, String)], may_be_written: fn(&str) -> bool) -> Option<String> {
    let first_in = |rest: &str| {
        let found =
            references.iter().filter_map(|(value, reference)| Some((rest.find(value)?, value.len(), reference)));
        found.min_by_key(|(at, length, _)| (*at, std::cmp::Reverse(*length)))
    };
    let (mut written, mut rest) = (String::new(), text);
    while let Some((at, length, reference)) = first_in(rest) {
        let before = Some(&rest[..at]).filter(|before| may_be_written(before) && !before.ends_with('$'))?;
        written += &(literal(before) + reference);
        rest = &rest[at + length..];
    }
    (!written.is_empty() && may_be_written(rest)).then(|| written + &literal(rest))
}

/// Whether this part of a secret value is known to be no secret itself: a separator, or the frame of a JAAS setting.
fn is_scaffolding(text: &str) -> bool {
    let mut words = text.split(|letter: char| letter.is_whitespace() || ":=;,\"'".contains(letter));
    words.all(|word| word.is_empty() || JAAS_WORDS.contains(&word) || word.ends_with("LoginModule"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_value_is_written_only_if_all_of_it_is_accounted_for() {
        let references = [("KEY-secret", "$(k.secret)".to_owned()), ("KEY", "$(k.id)".to_owned())];
        for (text, written) in [
            ("KEY-secret", Some("$(k.secret)")),
            ("KEY:KEY-secret", Some("$(k.id):$(k.secret)")),
            (
                "a.PlainLoginModule required username='KEY' password=\"KEY-secret\";",
                Some("a.PlainLoginModule required username='$(k.id)' password=\"$(k.secret)\";"),
            ),
            ("KEY:KEY-secret,other:hunter2", None),
            ("hunter2", None),
            ("password", None),
        ] {
            assert_eq!(expression(text, &references, is_scaffolding).as_deref(), written);
        }
    }
}
