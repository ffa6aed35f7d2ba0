//! Rows as Azure has them: the reading of replies, and the bodies of writes.

use serde_json::Value;

use super::{Row, Spec, Type};
use crate::providers::azure::arm::text;
use crate::providers::azure::pointer::{put, remove};
use crate::providers::table::row::Count;
use crate::resource::{AnySpec, Change, Health, Level, Live, LiveValue, Target};

/// One write.
pub struct Edit<'a> {
    pub name: &'a str,
    pub spec: &'a Spec,
    pub changes: &'a [Change],
    /// The resource as it was just read. Null for a create.
    pub before: &'a Value,
}

impl Edit<'_> {
    pub fn is_create(&self) -> bool {
        self.before.is_null()
    }

    pub fn changes(&self, path: &str) -> bool {
        self.changes.iter().any(|change| change.path == path)
    }

    /// Sets what changes. A create also sets the defaults.
    pub fn overlay(&self, rows: &[&Row], body: &mut Value) {
        for row in rows {
            let Some(pointer) = row.at else { continue };
            let declared = self.spec.values.get(row.key).filter(|value| **value != "").cloned();
            let value = match row.of {
                Type::OpenMap => self.entries(row, pointer),
                _ if self.is_create() => declared.or_else(|| row.spelt(row.default?)),
                _ if self.changes(row.key) => declared.or_else(|| row.spelt(row.default.unwrap_or_default())),
                _ => None,
            };
            if let Some(value) = value {
                put(body, pointer, row.written(&value));
            }
        }
    }

    /// The whole map, with the entries of other owners. An empty one is sent too, since Azure keeps what is left out.
    fn entries(&self, row: &Row, pointer: &str) -> Option<Value> {
        let mut entries = self.before.pointer(pointer).and_then(Value::as_object).cloned().unwrap_or_default();
        let mut names = self.changes.iter().filter_map(|change| entry_of(row, &change.path)).peekable();
        names.peek()?;
        for name in names {
            entries.retain(|other, _| !is_same_name(row, other, name));
            entries.extend(self.spec.get(row.key).get(name).map(|value| (name.to_owned(), value.clone())));
        }
        Some(entries.into())
    }
}

/// The name of the entry at this path, if that is in the row's map.
pub fn entry_of<'p>(row: &Row, path: &'p str) -> Option<&'p str> {
    path.strip_prefix(row.key)?.strip_prefix('.').filter(|_| row.of == Type::OpenMap)
}

pub fn touches(rows: &[&Row], changes: &[Change]) -> bool {
    changes.iter().any(|change| rows.iter().any(|row| row.key == change.path || entry_of(row, &change.path).is_some()))
}

/// Azure ignores the case of a tag's name.
fn is_same_name(row: &Row, one: &str, other: &str) -> bool {
    one == other || (row.key.ends_with("tags") && one.eq_ignore_ascii_case(other))
}

/// A tag, a label or a taint that Azure's own services set.
pub fn is_azures_own(name: &str) -> bool {
    ["hidden-", "aks-managed-", "kubernetes.azure.com/"].iter().any(|start| name.to_lowercase().starts_with(start))
}

pub fn read(rows: &[&Row], body: &Value, target: Option<&Target<'_, AnySpec>>, live: &mut Live) {
    let owned = target.map(Target::paths).unwrap_or_default();
    for row in rows {
        let Some(pointer) = row.at else { continue };
        let found = body.pointer(pointer).filter(|value| !value.is_null());
        if row.of == Type::OpenMap {
            for (name, value) in found.and_then(Value::as_object).into_iter().flatten() {
                let mut own_names = owned.iter().filter_map(|path| entry_of(row, path));
                let name = own_names.find(|own| is_same_name(row, own, name)).unwrap_or(name);
                live.set(format!("{}.{name}", row.key), value.as_str().unwrap_or_default());
            }
            live.mark_automatic(row.key, is_azures_own);
            continue;
        }
        let seen = found.and_then(|value| row.read(value)).map(|value| row.shown(&value));
        let unset = row.default.or((row.count == Count::Set).then_some(""));
        let value = match (seen, unset) {
            (Some(seen), _) if !unset.is_some_and(|unset| row.form().same(unset, &seen)) => LiveValue::Set(seen),
            (_, Some(unset)) => LiveValue::Inherited(unset.to_owned()),
            _ => continue,
        };
        live.fields.insert(row.key.to_owned(), value);
    }
}

/// A resource that is written without an operation has no state, and is ready.
pub fn health(body: &Value) -> Health {
    let state = text(body, "/properties/provisioningState").unwrap_or("Succeeded");
    let said = text(body, "/properties/status/provisioningError/message").unwrap_or_default();
    match state {
        "Succeeded" => Health::new(Level::Ready, state),
        "Failed" | "Canceled" => Health { lasting: true, ..Health::new(Level::Failed, state).saying(said) },
        _ => Health::new(Level::Pending, state),
    }
}

/// A reply as the body of a PUT. Only the server knows all that it holds, so the rest goes back as it came.
pub fn returned(reply: &Value, never_sent: &[&str]) -> Value {
    let mut body = without_nulls(reply);
    let everywhere =
        ["/id", "/name", "/type", "/systemData", "/eTag", "/properties/eTag", "/properties/provisioningState"];
    everywhere.iter().chain(never_sent).for_each(|pointer| remove(&mut body, pointer));
    body
}

fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Object(members) => {
            members.iter().filter(|(_, it)| !it.is_null()).map(|(key, it)| (key.clone(), without_nulls(it))).collect()
        }
        Value::Array(items) => items.iter().map(without_nulls).collect(),
        other => other.clone(),
    }
}
